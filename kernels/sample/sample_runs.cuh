// Sampling channels-last images whose pixels are not whole, aligned vectors.
//
// A block takes a run of points, which is one stretch of the output. Its threads first find a
// stencil for each point and leave it in shared memory. Then they stride over the stretch, an
// element each, so that no lane is idle and stores are whole lines for any number of channels.
#pragma once

#include "sampling.cuh"

namespace millrace::sample {

template <class T, int kRank, int kTaps>
using RunStencil = Stencils<T, kRank, kTaps, Access::kStrided, 1>;

template <class T, int kRank, int kTaps>
__global__ void __launch_bounds__(tuning::kPatchThreads, tuning::sampling_patches(sizeof(T), kTaps))
    sample_runs(const __grid_constant__ Sampling<T> call, const Runs runs) {
  using Stencil = RunStencil<T, kRank, kTaps>;
  constexpr u32 kThreads = tuning::kPatchThreads;
  constexpr int kAtOnce = tuning::points_at_once(sizeof(T), kRank, kTaps);
  auto* stencils = dynamic_shared<Stencil>();
  const u32 first_point = blockIdx.x * runs.points;
  const u32 points = min(runs.points, runs.all_points - first_point);

#pragma unroll 1
  for (u32 i = threadIdx.x; i < points; i += kThreads) {
    const auto [image, number] = runs.image_points.divmod(first_point + i);
    const std::array<Index, 1> index{call.numbering.template index_of<kRank>(number)};
    stencils[i] = Stencil(call.sampler, call.input, call.input.start(image),
                          call.template points_at<kRank>(image, index, 1), index, 1);
  }
  __syncthreads();

  const u32 elements = points * runs.channels.value;
  const Address results = call.output.data + u64{first_point} * runs.channels.value * sizeof(T);
#pragma unroll 1
  for (u32 first = threadIdx.x; first < elements; first += kAtOnce * kThreads) {
    std::array<typename Stencil::Pack, kAtOnce> values;
    MILLRACE_UNROLL
    for (int k = 0; k < kAtOnce; ++k) {
      const auto [point, channel] = runs.channels.divmod(min(first + k * kThreads, elements - 1));
      Stencil stencil = stencils[point];
      stencil.move(channel * sizeof(T));
      values[k] = stencil.read(call.input)[0];
    }
    const Address to = results + u64{first} * sizeof(T);
    MILLRACE_UNROLL
    for (int k = 0; k < kAtOnce; ++k) {
      if (first + k * kThreads < elements) store_at(to + k * kThreads * sizeof(T), values[k]);
    }
  }
}

}  // namespace millrace::sample
