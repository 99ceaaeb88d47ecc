// Linear sampling from planes held whole in shared memory.
//
// When small planes are read at many scattered points, each load of a warp touches 32 cache lines,
// and the caches rather than memory set the pace. Shared memory serves the same load in about four
// cycles. A block stages a few planes of one image, and its threads stride over a part of the
// points.
#pragma once

#include "../core/async_copy.cuh"
#include "gather.cuh"
#include "points.cuh"

namespace millrace::sample {

template <class T>
struct ResidentPlanes {
  using R = Real<T>;

  Problem problem;
  Residence residence;
  Numbering points, pixels;
  Sampler<R> sampler;
  Layout input;
  Grid<T> grid;

  ResidentPlanes(const Problem& problem, const Residence& residence, const View& input,
                 const View& grid)
      : problem(problem),
        residence(residence),
        points{Divisor(problem.target[0]), {}},
        pixels{Divisor(problem.source[0]), {}},
        sampler(make_sampler<R>(problem)),
        input(input),
        grid(grid) {}

  [[nodiscard]] MILLRACE_HOST_DEVICE int plane() const {
    return problem.source[0] * problem.source[1];
  }

  [[nodiscard]] LaunchShape shape(int groups) const {
    return {i64{problem.batch} * groups * residence.parts, tuning::kResidentThreads,
            sizeof(T) * plane() * residence.channels};
  }

  // Copies the planes from `first_channel` on, and returns how many there are.
  MILLRACE_DEVICE int stage(int image, int first_channel) const {
    const int count = min(residence.channels, problem.channels - first_channel);
    T* planes = dynamic_shared<T>();
    const Address start = input.start(image, first_channel);
#pragma unroll 2
    for (int pixel = threadIdx.x; pixel < plane(); pixel += tuning::kResidentThreads) {
      const Address from = input.at<2>(start, pixels.index_of<2>(pixel));
      Chunk<Fetched<T>> chunk{};
      if constexpr (sizeof(T) < 4) chunk = fetch_chunk<T>(from, input.channel, count);
      MILLRACE_UNROLL
      for (int j = 0; j < kChunk; ++j) {
        if (j >= count) break;
        if constexpr (sizeof(T) < 4) {
          planes[j * plane() + pixel] = bit_cast<T>(static_cast<Word<sizeof(T)>>(chunk[j]));
        } else {
          copy_async<sizeof(T)>(planes + j * plane() + pixel,
                                __cvta_global_to_generic(from + j * input.channel));
        }
      }
    }
    commit_copies();
    wait_for_copies();
    __syncthreads();
    return count;
  }

  // Calls visit(number, index, window, corner, fetched) for this thread's points of a part, where
  // `fetched` is what fetch(number, index) returned one point earlier.
  template <class Fetch, class Visit>
  MILLRACE_DEVICE void for_each_point(int image, int part, Fetch fetch, Visit visit) const {
    const u32 begin = static_cast<u32>(part) * residence.part_points;
    const u32 end = min(begin + residence.part_points, static_cast<u32>(volume(problem.target)));
    u32 number = begin + threadIdx.x;
    if (number >= end) return;
    const Address start = grid.start(image);
    Index index = points.index_of<2>(number);
    auto point = grid.template fetch<2>(grid.template at<2>(start, index));
    auto fetched = fetch(number, index);
    while (number < end) {
      const Window<T, 2, 2, Access::kShared> window{
          locate<2, 2>(sampler, grid.template decode<2>(point), index),
          problem.source,
          plane(),
          {1, problem.source[0], 0}};
      const u32 next = number + tuning::kResidentThreads;
      const Index next_index = points.index_of<2>(next);
      const auto current = fetched;
      if (next < end) {
        point = grid.template fetch<2>(grid.template at<2>(start, next_index));
        fetched = fetch(next, next_index);
      }
      const int corner = window.footprint[1].first * problem.source[0] + window.footprint[0].first;
      visit(number, index, window, corner, current);
      number = next;
      index = next_index;
    }
  }
};

template <class T>
__global__ void __launch_bounds__(tuning::kResidentThreads)
    sample_resident(const __grid_constant__ ResidentPlanes<T> planes, const Layout output) {
  const Residence& residence = planes.residence;
  const int part = blockIdx.x % residence.parts;
  const int first_channel = blockIdx.x / residence.parts % residence.groups * residence.channels;
  const int image = blockIdx.x / residence.parts / residence.groups;
  const int count = planes.stage(image, first_channel);
  const Address results = output.start(image, first_channel);
  planes.for_each_point(
      image, part, [](u32, const Index&) { return 0; },
      [&](u32, const Index& index, const auto& window, int corner, int) {
        store_chunk<Access::kStrided, T>(output.at<2>(results, index), output.channel, count,
                                         window.interpolate(corner, count));
      });
}

// A block goes through all the groups of planes, and keeps its points' sums so far in `partial`.
template <class T>
__global__ void __launch_bounds__(tuning::kResidentThreads)
    differentiate_resident(const __grid_constant__ ResidentPlanes<T> planes,
                           const Layout grad_output, const Grid<T> grad_grid,
                           Vec<Real<T>, 2>* partial) {
  using R = Real<T>;
  struct Inputs {
    Chunk<Fetched<T>> gradients;
    Vec<R, 2> sums;
  };
  const Residence& residence = planes.residence;
  const int part = blockIdx.x % residence.parts;
  const int image = blockIdx.x / residence.parts;
  partial += image * volume(planes.problem.target);
  for (int group = 0; group < residence.groups; ++group) {
    const int first_channel = group * residence.channels;
    const int count = planes.stage(image, first_channel);
    const Address gradients = grad_output.start(image, first_channel);
    const auto fetch = [&](u32 number, const Index& index) {
      const Address from = grad_output.at<2>(gradients, index);
      return Inputs{fetch_chunk<T>(from, grad_output.channel, count),
                    group > 0 ? partial[number] : Vec<R, 2>{}};
    };
    const auto visit = [&](u32 number, const Index& index, const auto& window, int corner,
                           const Inputs& fetched) {
      Point<R, 2> sums{fetched.sums[0], fetched.sums[1]};
      if (touches_image<2, 2>(planes.sampler, window.footprint)) {
        window.differentiate(corner, count, values_of<T>(fetched.gradients), sums);
      }
      if (group + 1 < residence.groups) {
        partial[number] = {sums[0], sums[1]};
      } else {
        for (int a = 0; a < 2; ++a) sums[a] = apply_gain(window.footprint[a].gain, sums[a]);
        grad_grid.template write<2>(grad_grid.template at<2>(grad_grid.start(image), index), sums);
      }
    };
    planes.for_each_point(image, part, fetch, visit);
    __syncthreads();
  }
}

}  // namespace millrace::sample
