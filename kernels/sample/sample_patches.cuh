// Sampling from global memory, a patch of points to a block.
//
// A thread finds the stencils of a few points once, and then goes through its channels. In separate
// planes, a warp's lanes are neighbouring points; in a channels-last image, several lanes share a
// point and read neighbouring vectors of its channels.
//
// A patch's footprints overlap in the cache if the grid is smooth. If it is scattered, every block
// reads all over the planes. Then the blocks deal out their work anew, in passes, so that those
// that run together read only as many planes as L2 holds.
#pragma once

#include "sampling.cuh"

namespace millrace::sample {

// Whether many of an image's first points are inside it, and far from their neighbours. A whole
// warp asks, and all warps agree.
template <int kRank, class T>
MILLRACE_DEVICE bool is_scattered(const Sampling<T>& call, int image, int axis) {
  const Grid<T>& grid = call.grid;
  const Index index = call.numbering.template index_of<kRank>(lane_id());
  const Address from = grid.template at<kRank>(grid.start(image, axis), index);
  const Real<T> mine = grid.decode_one(grid.fetch_one(from));
  const auto& map = call.sampler.axes[axis];
  const Real<T> position = (mine + map.shift) * map.scale;
  const Real<T> apart = fabs(position - __shfl_xor_sync(kFullWarp, position, 1));
  const auto size = static_cast<Real<T>>(map.size);
  const bool is_far = position > 0 && position < size && apart * tuning::kScatteredShare > size;
  return __popc(__ballot_sync(kFullWarp, is_far)) > kWarpSize / 4;
}

template <class T, int kRank, int kTaps, Access kAccess>
__global__ void __launch_bounds__(tuning::kPatchThreads, tuning::sampling_patches(sizeof(T), kTaps))
    sample_patches(const __grid_constant__ Sampling<T> call,
                   const __grid_constant__ Patches patches, const Strides strides) {
  using Reader = Stencils<T, kRank, kTaps, kAccess>;
  constexpr bool kIsLinearInRows = kTaps == 2 && kAccess == Access::kRows;
  const auto [stack, own_patch] = patches.count.divmod(blockIdx.x);
  const auto [images, group] = patches.groups.divmod(stack);
  // A linear filter gains even from one pass, by its loads in pairs.
  constexpr bool kMayPass = kIsLinearInRows || (Reader::kWidth == 1 && sizeof(T) <= 2);
  const bool has_passes = kMayPass && patches.passes > (kIsLinearInRows ? 0 : 1) &&
                          is_scattered<kRank>(call, images, patches.longest_axis);
  const u32 passes = has_passes ? patches.passes : 1;
  const int pass_channels = has_passes ? patches.pass_channels : patches.group_channels;
  const int group_start = group * patches.group_channels;
  const int group_end = min(group_start + patches.group_channels, call.problem.channels);

  u32 turn = 0;
#pragma unroll 1
  do {
    // Find the points. With a scattered grid, a thread that has none stays to help its neighbour.
    const auto [pass, patch] = has_passes ? patches.count.divmod(own_patch * passes + turn)
                                          : Divisor::Result{0, own_patch};
    const Seat seat = take_seat<kRank>(call.problem, patches, images, patch);
    const int count = steps_inside<kRank>(call.problem, patches, seat);
    const int pass_start = group_start + pass * pass_channels;
    const int first_channel = pass_start + seat.lane * Reader::kWidth;
    int left = min(pass_start + pass_channels, group_end) - first_channel;
    if (left <= 0 || (count == 0 && !(kIsLinearInRows && has_passes))) continue;
    std::array<Index, Reader::kPoints> indices;
    MILLRACE_UNROLL
    for (int i = 0; i < Reader::kPoints * 3; ++i)
      indices[i / 3][i % 3] = seat.index[i % 3] + i / 3 * patches.step[i % 3];
    Address point_at = 0;
    const auto points =
        call.template points_at<kRank>(seat.image, indices, count, [&](Address start, int k) {
          return point_at = k == 0 ? call.grid.template at<kRank>(start, seat.index)
                                   : advance(point_at, strides.grid_step);
        });
    Reader stencils(call.sampler, call.input, call.input.start(seat.image, first_channel), points,
                    indices, count);
    Address results =
        call.output.template at<kRank>(call.output.start(seat.image, first_channel), seat.index);

    // Go through the channels.
    if constexpr (kIsLinearInRows) {
      if (has_passes) {
#pragma unroll 1
        for (; left > 0; --left)
          write_round<Spread::kScattered>(stencils, call.input, count, strides, results);
        continue;
      }
      if (patches.prefetches) stencils.prefetch_ahead(call.input, left - 1);
    }
#pragma unroll 1
    do {
      write_round<Spread::kNear>(stencils, call.input, count, strides, results);
      left -= patches.round_channels;
    } while (left > 0);
  } while (++turn < passes);
}

}  // namespace millrace::sample
