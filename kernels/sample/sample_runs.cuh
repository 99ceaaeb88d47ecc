// Sampling channels-last images whose pixels are not whole, aligned vectors.
//
// A block takes a run of points, which is one stretch of the output. Its threads first find a
// stencil for each point and leave it in shared memory. Then they stride over the stretch, an
// element each, so that no lane is idle and stores are whole lines for any number of channels. Or
// they take a pair each, and the last pair of an odd number overlaps the one before.
#pragma once

#include "sampling.cuh"

namespace millrace::sample {

template <class T, int kRank, int kTaps, Access kAccess>
__global__ void __launch_bounds__(tuning::kPatchThreads, tuning::sampling_patches(sizeof(T), kTaps))
    sample_runs(const __grid_constant__ Sampling<T> call, const Runs runs) {
  using Stencil = Stencils<T, kRank, kTaps, kAccess, 1>;
  constexpr u32 kWidth = Stencil::kWidth;
  constexpr u32 kThreads = tuning::kPatchThreads;
  constexpr int kAtOnce = tuning::points_at_once(kWidth * sizeof(Fetched<T>), kRank, kTaps);
  auto* stencils = dynamic_shared<Stencil>();
  const u32 first_point = blockIdx.x * runs.points;
  const u32 points = min(runs.points, runs.all_points - first_point);

  // A thread's later points come from L2, while it waits for the first.
  if (const u32 i = kThreads + threadIdx.x * tuning::kPrefetchedPoints;
      i < points && !call.is_affine) {
    const auto [image, number] = runs.image_points.divmod(first_point + i);
    prefetch(call.grid.template at<kRank>(call.grid.start(image),
                                          call.numbering.template index_of<kRank>(number)));
  }
#pragma unroll 1
  for (u32 i = threadIdx.x; i < points; i += kThreads) {
    const auto [image, number] = runs.image_points.divmod(first_point + i);
    const std::array<Index, 1> index{call.numbering.template index_of<kRank>(number)};
    stencils[i] = Stencil(call.sampler, call.input, call.input.start(image),
                          call.template points_at<kRank>(image, index, 1), index, 1);
  }
  __syncthreads();

  const u32 parts = points * runs.pixel_parts.value;
  const u32 channels = call.problem.channels;
  const Address results = call.output.data + u64{first_point} * channels * sizeof(T);
#pragma unroll 1
  for (u32 first = threadIdx.x; first < parts; first += kAtOnce * kThreads) {
    std::array<typename Stencil::Pack, kAtOnce> values;
    std::array<u32, kAtOnce> elements;
    MILLRACE_UNROLL
    for (int k = 0; k < kAtOnce; ++k) {
      const auto [point, part] = runs.pixel_parts.divmod(min(first + k * kThreads, parts - 1));
      const u32 channel = kWidth == 1 ? part : min(kWidth * part, channels - kWidth);
      Stencil stencil = stencils[point];
      stencil.move(channel * sizeof(T));
      values[k] = stencil.read(call.input)[0];
      elements[k] = point * channels + channel;
    }
    MILLRACE_UNROLL
    for (int k = 0; k < kAtOnce; ++k) {
      if (first + k * kThreads >= parts) continue;
      if constexpr (kWidth == 1) {
        store_at(results + u64{first} * sizeof(T) + k * kThreads * sizeof(T), values[k]);
      } else {
        const Address to = results + u64{elements[k]} * sizeof(T);
        store_at(to, values[k][0]);
        store_at(to + sizeof(T), values[k][1]);
      }
    }
  }
}

template <class T, int kRank, int kTaps>
Status launch_runs(const Sampling<T>& call, const Runs& runs, const Context& context) {
  const size_t bytes = runs.points * sizeof(Stencils<T, kRank, kTaps, Access::kStrided, 1>);
  const LaunchShape shape{runs.blocks, tuning::kPatchThreads, bytes};
  if constexpr (kIsHalf<T> && kTaps == 2) {
    if (runs.width == 2)
      return launch(context, sample_runs<T, kRank, kTaps, Access::kLoosePairs>, shape, call, runs);
  }
  return launch(context, sample_runs<T, kRank, kTaps, Access::kStrided>, shape, call, runs);
}

}  // namespace millrace::sample
