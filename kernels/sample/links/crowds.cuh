// The sums of the pixels with too many points for a chain. Usually there are none.
//
// As in pool.cuh, their scales are found, their terms are added by atomics, and the sums are
// rounded. Where crowds are few, each has several rows of sums, so that atomics do not queue at
// one.
#pragma once

#include "../streaks.cuh"
#include "crowd_reader.cuh"

namespace millrace::sample {

// The rows of each of so many crowds. They lie that many apart.
MILLRACE_DEVICE u32 rows_for(const Crowds& plan, u32 crowds) {
  return std::clamp<u32>(plan.spread_rows / crowds, 1, tuning::kMostCrowdRows);
}

// Passes on the exponents that are news. The whole warp calls this.
template <class T>
MILLRACE_DEVICE void raise_exponents(const typename CrowdReader<T>::Round& round, u32* exponents) {
  constexpr int kPoints = CrowdReader<T>::kPoints;
  std::array<u32, kPoints> news;
  MILLRACE_UNROLL
  for (int k = 0; k < kPoints; ++k) {
    const u32 found = exponent_of(largest_finite(Real<T>{0}, values_of<T>(round.gradients[k])));
    news[k] = found > round.exponents[k] ? found : 0;
  }
  MILLRACE_UNROLL
  for (int k = 0; k < kPoints; ++k) {
    // For a few crowds, one atomic stands for all the warp's points.
#pragma unroll 1
    for (int shared = 0; shared < tuning::kSharedRaises; ++shared) {
      const u32 lanes = __ballot_sync(kFullWarp, news[k] != 0);
      if (lanes == 0) break;
      const u32 crowd = __shfl_sync(kFullWarp, round.crowds[k], __ffs(lanes) - 1);
      u32 top = 0;
      MILLRACE_UNROLL
      for (int later = k; later < kPoints; ++later) {
        if (round.crowds[later] == crowd) top = max(top, std::exchange(news[later], 0));
      }
      top = warp_max(top);
      if (lane_id() == 0) atomicMax(exponents + crowd, top);
    }
    if (news[k] != 0) atomicMax(exponents + round.crowds[k], news[k]);
  }
}

// Also clears their rows.
template <class T>
MILLRACE_DEVICE void scale_crowds(const Backward<T>& call, const Links<T>& links) {
  wait_for_kernel_ahead();
  const u32 crowds = *links.crowd_count;
  if (crowds == 0) return;
  const PoolSums<T>& sums = links.sums;
  const u32 words = crowds * rows_for(links.plan.crowds, crowds) * sums.pitch;
#pragma unroll 1
  for (u32 i = blockIdx.x * blockDim.x + threadIdx.x; i < words;
       i += links.plan.crowds.blocks * blockDim.x) {
    sums.words[i] = 0;
    if (i < ceil_div(crowds * sums.channels, kFlaggedSums)) sums.flags[i] = 0;
  }
  CrowdReader<T>::for_each(call, links, [](CrowdReader<T> reader) {
    typename CrowdReader<T>::Round round;
#pragma unroll 1
    while (reader.fetch(round)) raise_exponents<T>(round, reader.exponents());
  });
}

// A lane holds on to its sums for as long as no lane of its warp moves to another crowd.
template <class T>
MILLRACE_DEVICE void add_turn(CrowdReader<T> reader, const PoolSums<T>& sums, u32 first_row) {
  constexpr int kWords = PoolSums<T>::kWords;
  u32 crowd = kNoCrowd;
  std::array<i64, kChunk * kWords> parts{};
  const auto flush = [&] {
    if (__all_sync(kFullWarp, crowd == kNoCrowd)) return;
    const Streaks streaks(crowd, reader.lane_bits());
    const auto totals = streaks.sum(std::exchange(parts, {}));
    MILLRACE_UNROLL
    for (int i = 0; i < kChunk * kWords; ++i) {
      if (streaks.leads() && totals[i] != 0)
        sums.add(first_row + crowd, reader.channel(i / kWords) * kWords + i % kWords, totals[i]);
    }
  };

  typename CrowdReader<T>::Round round;
#pragma unroll 1
  while (reader.fetch(round)) {
    MILLRACE_UNROLL
    for (int k = 0; k < reader.kPoints; ++k) {
      if (__any_sync(kFullWarp, round.crowds[k] != crowd)) flush();
      crowd = round.crowds[k];
      const typename PoolSums<T>::Fixed fixed(round.exponents[k], 1);
      MILLRACE_UNROLL
      for (int j = 0; j < kChunk; ++j) {
        const Real<T> gradient = value_of<T>(round.gradients[k][j]);
        if (isfinite(gradient)) [[likely]] {
          MILLRACE_UNROLL
          for (int word = 0; word < kWords; ++word)
            parts[j * kWords + word] += sums.part_of(fixed.scale(gradient), word);
        } else {
          sums.add_non_finite(crowd, reader.channel(j), gradient);
        }
      }
    }
  }
  flush();
}

template <class T>
__global__ void __launch_bounds__(tuning::kLinkThreads, tuning::kCrowdBlocks)
    add_crowds(const __grid_constant__ Backward<T> call, const __grid_constant__ Links<T> links) {
  admit_next_kernel();
  wait_for_kernel_ahead();
  const u32 crowds = *links.crowd_count;
  if (crowds == 0) return;
  const u32 first_row = blockIdx.x % rows_for(links.plan.crowds, crowds) * crowds;
  CrowdReader<T>::for_each(
      call, links, [&](const CrowdReader<T>& reader) { add_turn(reader, links.sums, first_row); });
}

template <class T>
__global__ void __launch_bounds__(tuning::kLinkThreads)
    drain_crowds(const __grid_constant__ Backward<T> call, const __grid_constant__ Links<T> links) {
  const Linking& plan = links.plan;
  wait_for_kernel_ahead();
  const u32 crowds = *links.crowd_count;
  const u32 channels = links.sums.channels;
#pragma unroll 1
  for (u32 i = blockIdx.x * blockDim.x + threadIdx.x; i < crowds * channels;
       i += gridDim.x * blockDim.x) {
    const u32 crowd = i / channels;
    const u32 channel = i % channels;
    const auto [image, pixel] = plan.pixels.divmod(links.crowd_pixels[crowd]);
    const u32 group = channel / kChunk >> plan.crowds.lane_bits;
    const typename PoolSums<T>::Fixed fixed(links.exponents_of(group)[crowd], 1);
    const Real<T> value =
        links.sums.read(crowd, channel, fixed, rows_for(plan.crowds, crowds), crowds);
    store_at(call.grad_input.start(image, channel) + u64{pixel} * plan.slices.pixel_step,
             narrow<T>(value));
  }
}

}  // namespace millrace::sample
