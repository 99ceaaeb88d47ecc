// The first kernel of a sparse gradient. A block sorts one batch of terms by owner.
//
// Each batch has its own part of the workspace, so there is nothing to clear and no global atomic.
#pragma once

#include <utility>

#include "../survey.cuh"
#include "../zeros.cuh"
#include "merge_terms.cuh"

namespace millrace::sample {

// Which point, channel and taps a quad has. Neighbouring numbers are neighbouring points.
template <int kRank, int kTaps>
struct Quad {
  Index index;
  u32 channel;
  u32 first_tap;

  MILLRACE_DEVICE Quad(const Numbering& numbering, const SparsePlan& plan, u32 number) {
    const auto [part, point] = plan.points.divmod(number);
    index = numbering.index_of<kRank>(point);
    channel = part / point_quads(kRank, kTaps);
    first_tap = part % point_quads(kRank, kTaps) * quad_terms(kTaps);
  }
};

// One thread's terms, as yet labelled with their elements, from the start of the first stripe.
template <class T>
using ThreadTerms = std::array<Term<Real<T>>, Terms<T>::kPerThread>;

// Taps outside the image give zeros.
template <class T, int kRank, int kTaps>
MILLRACE_DEVICE void find_terms(const Backward<T>& call, const Quad<kRank, kTaps>& quad,
                                const Point<Real<T>, kRank>& point, Real<T> gradient, u32 lead,
                                Term<Real<T>>* terms) {
  const auto footprint = locate<kRank, kTaps>(call.sampler, point, quad.index);
  const Layout& to = call.grad_input;
  MILLRACE_UNROLL
  for (u32 k = 0; k < quad_terms(kTaps); ++k) {
    const u32 number = quad.first_tap + k;
    const std::array taps{number % kTaps, number / kTaps % kTaps, number / kTaps / kTaps};
    u32 bytes = lead + quad.channel * static_cast<u32>(to.channel);
    Real<T> weight = 1;
    bool is_inside = true;
    MILLRACE_UNROLL
    for (int a = kRank - 1; a >= 0; --a) {
      bytes += (footprint[a].first + taps[a]) * static_cast<u32>(to.axis[a]);
      weight *= pick(footprint[a].weight, taps[a]);
      is_inside &= footprint[a].is_inside(taps[a], call.problem.source[a]);
    }
    terms[k] = {is_inside ? rounded_product(weight, gradient) : 0, bytes / u32{sizeof(T)}};
  }
}

// The first `count` of each lane's terms, less those that are zero. Every thread of the block must
// call this.
template <class T>
MILLRACE_DEVICE void store_by_owner(ThreadTerms<T>& mine, u32 count, const Terms<T>& terms,
                                    u32 image, u32 batch) {
  constexpr int kThreads = tuning::kTermSortingThreads;
  constexpr u32 kPerStripe = Terms<T>::kPerStripe;
  using Counters = Vec<u32, tuning::kOwnerCounters / kThreads>;
  __shared__ Counters counter_groups[kThreads];
  __shared__ Term<Real<T>> staged[kThreads * Terms<T>::kPerThread];
  auto* counters = reinterpret_cast<u32*>(counter_groups);
  const SparsePlan& plan = terms.plan;

  // Rank each term at a counter of its owner.
  counter_groups[threadIdx.x] = {};
  __syncthreads();
  std::array<u32, Terms<T>::kPerThread> counter{}, rank{};
  MILLRACE_UNROLL
  for (u32 k = 0; k < mine.size(); ++k) {
    if (k >= count) continue;
    auto& [value, label] = mine[k];
    const u32 exponent = merge_in_warp(value, label);
    const auto [turn, owner] = plan.owners.divmod(label / kPerStripe);
    label = (exponent << kPlaceBits) + turn * kPerStripe + label % kPerStripe;
    counter[k] = owner << plan.counter_bits | lane_id() % (1U << plan.counter_bits);
    if (value != 0) rank[k] = atomicAdd(counters + counter[k], 1);
  }
  __syncthreads();

  // Turn counts into starts.
  Counters starts = counter_groups[threadIdx.x];
  u32 sum = 0;
  for (u32& start : starts.items) start = std::exchange(sum, sum + start);
  const auto [before, total] = block_prefix(sum);
  for (u32& start : starts.items) start += before;
  counter_groups[threadIdx.x] = starts;
  __syncthreads();

  // Put the terms in order here, so that they leave in whole lines.
  MILLRACE_UNROLL
  for (u32 k = 0; k < mine.size(); ++k) {
    if (mine[k].value != 0) staged[counters[counter[k]] + rank[k]] = mine[k];
  }
  u16* owner_starts = terms.starts_in(image, batch);
#pragma unroll 1
  for (u32 owner = threadIdx.x; owner <= plan.owners.value; owner += kThreads)
    owner_starts[owner] = counters[owner << plan.counter_bits];
  __syncthreads();
  auto* sorted = terms.of_image(image) + batch * plan.batch_terms;
#pragma unroll 2
  for (u32 i = threadIdx.x; i < total; i += kThreads) sorted[i] = staged[i];
}

// Also writes `zeros`, which are the grid's gradient if the filter is nearest.
template <class T, int kRank, int kTaps>
__global__ void __launch_bounds__(tuning::kTermSortingThreads,
                                  resident_blocks(tuning::kTermSortingThreads,
                                                  tuning::kSortingBlocks))
    sort_terms(const __grid_constant__ Backward<T> call, const __grid_constant__ Terms<T> terms,
               const Zeros zeros) {
  constexpr u32 kTerms = quad_terms(kTaps);
  constexpr u32 kQuads = Terms<T>::kPerThread / kTerms;
  constexpr u32 kThreads = tuning::kTermSortingThreads;
  admit_next_kernel();
  const SparsePlan& plan = terms.plan;
  const auto [image, batch] = plan.batches.divmod(blockIdx.x);
  const u32 begin = batch * plan.batch_terms / kTerms;
  const u32 end = min(begin + plan.batch_terms / kTerms, plan.terms / kTerms);
  u32 first = begin + threadIdx.x;
  const auto quad_at = [&](u32 k) {
    return Quad<kRank, kTaps>(call.numbering, plan, first + k * kThreads);
  };

  // All the loads go first.
  const Grid<T>& grid = call.grid;
  const Layout& from = call.grad_output;
  std::array<Point<Real<T>, kRank>, kQuads> points{};
  std::array<Fetched<T>, kQuads> gradients{};
  MILLRACE_UNROLL
  for (u32 k = 0; k < kQuads; ++k) {
    if (first + k * kThreads >= end) continue;
    const auto quad = quad_at(k);
    points[k] = grid.template fetch<kRank>(grid.template at<kRank>(grid.start(image), quad.index));
    gradients[k] =
        load_if<T, Fetched<T>>(true, from.at<kRank>(from.start(image, quad.channel), quad.index));
  }
  zeros.write();

  keep(first);  // or all the quads would stay in registers too
  ThreadTerms<T> mine{};
  MILLRACE_UNROLL
  for (u32 k = 0; k < kQuads; ++k) {
    if (first + k * kThreads >= end) continue;
    find_terms<T, kRank, kTaps>(call, quad_at(k), grid.template decode<kRank>(points[k]),
                                value_of<T>(gradients[k]), terms.lead(image), &mine[k * kTerms]);
  }
  const u32 warp_first = min(first - lane_id(), end);
  store_by_owner(mine, ceil_div(end - warp_first, kThreads) * kTerms, terms, image, batch);
  if (blockIdx.x == 0) wait_for_kernel_ahead();
}

}  // namespace millrace::sample
