// The first pass of grid_sample_backward: the grid's gradient, and the lists for the second pass.
//
// Points are dealt to threads as in the forward kernel. Both jobs need each point's footprint and
// all of its gradients, so one pass reads them for both. Lanes that share a point add their sums in
// a fixed tree, and stay until the warp is done, since they take part in its shuffles.
#pragma once

#include "gather.cuh"
#include "points.cuh"
#include "tile_lists.cuh"

namespace millrace::sample {

// What both passes are given.
template <class T>
struct Backward {
  Problem problem;
  Patches patches;
  Tiles tiles;
  Numbering numbering;
  Sampler<Real<T>> sampler;
  TileLists lists;
  Strided<const T> grad_output, input;
  Grid<T> grid;
  Strided<T> grad_input;
  Grid<T> grad_grid;
};

template <class T, int kRank, int kTaps, Access kAccess>
__global__ void __launch_bounds__(tuning::kPatchThreads, sizeof(T) == 8 ? 2 : 4)
    survey_patches(const __grid_constant__ Backward<T> call) {
  using R = Real<T>;
  constexpr int kOuter = kRank - 1;
  const Problem& problem = call.problem;
  const Patches& patches = call.patches;
  const bool makes_lists = call.lists.records != nullptr;
  const bool differentiates = kTaps > 1 && call.grad_grid.data != nullptr;  // nearest is flat
  Seat seat = take_seat<kRank>(patches);
  const int first_channel = seat.lane * kChunk;
  const int channels = makes_lists || differentiates ? problem.channels - first_channel : 0;
  const int stride = kChunk << patches.lane_bits;
  const auto fetch = [&](const Index& index) {
    return call.grid.template fetch<kRank>(call.grid.template at<kRank>(seat.image, index));
  };

  int steps = steps_inside<kRank>(problem, patches, seat);
  Point<R, kRank> point{};
  if (steps > 0) point = fetch(seat.index);
#pragma unroll 1
  for (; __any_sync(kFullWarp, steps > 0); --steps) {
    const Index index = seat.index;
    const Window<T, kRank, kTaps, kAccess> window{
        locate<kRank, kTaps>(call.sampler, call.grid.template decode<kRank>(point), index),
        problem.source, call.input.channel, call.input.axis};
    seat.index[kOuter] += 1 << patches.bits[kOuter];
    if (steps > 1) point = fetch(seat.index);
    const bool touches = steps > 0 && touches_image<kRank, kTaps>(call.sampler, window.footprint);

    // This lane's channels.
    Point<R, kRank> sums{};
    R largest = 0;
    const T* corner = call.input.template at<0>(seat.image, {}) +
                      first_channel * call.input.channel + window.offset();
    const T* from = call.grad_output.template at<kRank>(seat.image, index) +
                    first_channel * call.grad_output.channel;
#pragma unroll 1
    for (int left = touches ? channels : 0; left > 0; left -= stride) {
      const Chunk<T> gradients = load_chunk<kAccess>(from, call.grad_output.channel, left);
      if (differentiates) window.differentiate(corner, left, gradients, sums);
      MILLRACE_UNROLL
      for (int j = 0; j < kChunk; ++j) largest = larger_finite<R>(largest, widen(gradients[j]));
      corner += stride * call.input.channel;
      from += stride * call.grad_output.channel;
    }

    // The point's.
    u32 exponent = exponent_of(largest);
#pragma unroll 1
    for (int distance = 1; distance < 1 << patches.lane_bits; distance *= 2) {
      exponent = max(exponent, __shfl_xor_sync(kFullWarp, exponent, distance));
      MILLRACE_UNROLL
      for (int a = 0; a < kRank; ++a) sums[a] += __shfl_xor_sync(kFullWarp, sums[a], distance);
    }
    if (call.grad_grid.data != nullptr && steps > 0 && seat.lane == 0) {
      MILLRACE_UNROLL
      for (int a = 0; a < kRank; ++a) sums[a] = apply_gain(window.footprint[a].gain, sums[a]);
      call.grad_grid.template write<kRank>(call.grad_grid.template at<kRank>(seat.image, index),
                                           sums);
    }
    if (makes_lists) {
      u32 number = 0;
      MILLRACE_UNROLL
      for (int a = kOuter; a >= 0; --a) number = number * problem.target[a] + index[a];
      call.lists.template enter<kRank, kTaps>(problem, call.tiles, touches && seat.lane == 0,
                                              seat.image, window.footprint, number, exponent);
    }
  }
}

}  // namespace millrace::sample
