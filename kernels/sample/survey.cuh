// The first pass of grid_sample_backward: the grid's gradient, and the lists for the second pass.
//
// Points are dealt to threads as in the forward kernel. Both jobs need each point's footprint and
// all of its gradients, so one pass reads them for both. Lanes that share a point add their sums in
// a fixed tree, and stay until the warp is done, since they take part in its shuffles.
#pragma once

#include "parcels.cuh"
#include "points.cuh"
#include "window.cuh"

namespace millrace::sample {

// A point's or a pixel's number within its image.
template <int kRank>
MILLRACE_HOST_DEVICE u32 number_of(const Index& extent, const Index& index) {
  u32 number = 0;
  MILLRACE_UNROLL
  for (int a = kRank - 1; a >= 0; --a) number = number * extent[a] + index[a];
  return number;
}

// What both passes are given.
template <class T>
struct Backward {
  Problem problem;
  Patches patches;
  Tiles tiles;
  Numbering numbering;
  Sampler<Real<T>> sampler;
  TileLists lists;
  Layout grad_output;
  Source input;
  Grid<T> grid;
  Layout grad_input;
  Grid<T> grad_grid;
  Parcels<T> parcels;
  Blanks blanks;

  // From one of a thread's points to the next.
  struct Step {
    i64 grad_output, grid, grad_grid;
    u32 number;
  } step{grad_output.bytes_of(patches.step), grid.bytes_of(patches.step),
         grad_grid.bytes_of(patches.step), number_of<3>(problem.target, patches.step)};
};

inline constexpr u32 kNoPixel = ~0U;

// The pixel that nearest reads for a point, numbered through the batch.
template <int kRank, class T>
MILLRACE_DEVICE u32 pixel_of(const Backward<T>& call, const Point<Real<T>, kRank>& point, u32 image,
                             u32 number) {
  Index index{};
  if (call.problem.coordinates == Coordinates::kFlow)
    index = call.numbering.template index_of<kRank>(number);
  const auto footprint = locate<kRank, 1>(call.sampler, point, index);
  u32 pixel = image;
  MILLRACE_UNROLL
  for (int a = kRank - 1; a >= 0; --a) pixel = pixel * call.problem.source[a] + footprint[a].first;
  return touches_image<kRank, 1>(call.sampler, footprint) ? pixel : kNoPixel;
}

inline size_t note_bytes(const Patches& patches) {
  return patches.threads / kWarpSize * sizeof(WarpNotes);
}

// The work of one block, which has note_bytes of shared memory.
template <class T, int kRank, int kTaps, Access kAccess>
MILLRACE_DEVICE void survey_patch(const Backward<T>& call, u32 block) {
  using R = Real<T>;
  constexpr bool kIsThin = is_thin(kAccess);
  WarpNotes& notes = dynamic_shared<WarpNotes>()[warp_id()];
  const auto& [problem, patches, tiles, numbering, sampler, lists, grad_output, input, grid,
               grad_input, grad_grid, parcels, blanks, to_next] = call;
  const bool makes_lists = lists.records != nullptr;
  const bool writes_grid = grad_grid.data != 0;
  const bool differentiates = kTaps > 1 && writes_grid;  // nearest is flat
  // Without lists the pass may run beside the sparse kernels, but never with an access by rows,
  // which has no registers to spare for that.
  const bool is_aside = !has_rows(kAccess) && !makes_lists;
  if (is_aside) admit_next_kernel();

  const auto [images, patch] = patches.count.divmod(block);
  Seat seat = take_seat<kRank>(problem, patches, images, patch);
  const int steps = steps_inside<kRank>(problem, patches, seat);
  const int lane = kIsThin ? 0 : seat.lane;
  const int first_channel = lane * kChunk;
  int channels = makes_lists || differentiates ? problem.channels - first_channel : 0;
  const Address image = input.start(seat.image, first_channel);
  Address point_at = grid.template at<kRank>(grid.start(seat.image), seat.index);
  Address result_at = grad_grid.template at<kRank>(grad_grid.start(seat.image), seat.index);
  Address gradients_at =
      grad_output.template at<kRank>(grad_output.start(seat.image, first_channel), seat.index);

  int width = differentiates && channels > 0 ? problem.source[0] : 0;
  u32 note_at = shared_address(&notes[lane_id()]);
  keep(channels, width, note_at);

  bool has_notes = false;
  Point<R, kRank> point{};
  if (steps > 0) point = grid.template fetch<kRank>(point_at);
#pragma unroll 1
  for (int step = 0; step < patches.steps; ++step) {
    // Find the footprint. A thread with nothing to read sees an image of no width.
    Window<T, kRank, kTaps, kAccess> window{
        locate<kRank, kTaps>(sampler, grid.template decode<kRank>(point), seat.index),
        problem.source, input.channel, input.axis};
    const bool touches = touches_image<kRank, kTaps>(sampler, window.footprint) && step < steps;
    int left = touches ? channels : 0;
    window.size[0] = touches ? width : 0;

    // Go through this lane's channels.
    Point<R, kRank> sums{};
    R largest = 0;
    Address corner = input.template corner<kRank, kTaps>(image, window.footprint);
    Address from = gradients_at;
    point_at = advance(point_at, to_next.grid);
    const bool has_work = __any_sync(kFullWarp, left > 0);
    has_notes |= has_work;
    if (!has_work && step + 1 < steps) point = grid.template fetch<kRank>(point_at);
#pragma unroll 1
    for (; has_work; left -= patches.round_channels) {
      const bool is_last = kIsThin || left <= patches.round_channels;
      // Here, not before the loop, where the compiler would wait for it.
      if (is_last && step + 1 < steps) point = grid.template fetch<kRank>(point_at);
      const auto gradients = load_chunk<kAccess, T>(from, grad_output.channel, left);
      if (kTaps == 2 || differentiates) window.differentiate(corner, left, gradients, sums);
      largest = largest_finite(largest, gradients);
      if (is_last) break;
      corner = advance(corner, patches.round_channels, input.channel);
      from = advance(from, patches.round_channels, grad_output.channel);
    }

    // Combine the point's lanes, and record it.
    u32 exponent = exponent_of(largest);
#pragma unroll 1
    for (int apart = 1; !kIsThin && has_work && apart < patches.lanes.value; apart *= 2) {
      exponent = max(exponent, __shfl_xor_sync(kFullWarp, exponent, apart));
      MILLRACE_UNROLL
      for (int a = 0; a < kRank; ++a) sums[a] += __shfl_xor_sync(kFullWarp, sums[a], apart);
    }
    if (writes_grid && step < steps && lane == 0) {
      MILLRACE_UNROLL
      for (int a = 0; a < kRank; ++a) sums[a] = apply_gain(window.footprint[a].gain, sums[a]);
      grad_grid.template write<kRank>(result_at, sums);
    }
    const Note note = note_of<kRank, kTaps>(problem, tiles, seat.image, window.footprint, exponent);
    *shared_at<Note>(note_at) = touches && lane == 0 ? note : Note{kNoTile, 0};

    note_at += kWarpSize * sizeof(Note);
    MILLRACE_UNROLL
    for (int a = 0; a < kRank; ++a) seat.index[a] += patches.step[a];
    result_at = advance(result_at, to_next.grad_grid);
    gradients_at = advance(gradients_at, to_next.grad_output);
  }

  if (!is_aside || block == 0) wait_for_kernel_ahead();
  if (!makes_lists || !has_notes) return;
  const u32 first_number =
      number_of<kRank>(problem.target, seat.index) - patches.steps * to_next.number;
  lists.template enter_all<kRank>(tiles, notes, patches.steps, first_number, to_next.number);
}

}  // namespace millrace::sample
