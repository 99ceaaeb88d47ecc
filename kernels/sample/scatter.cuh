// The second pass of grid_sample_backward: the images' gradient.
//
// A block owns one tile for a group of channels. A crowded tile's list is cut into parts, each
// for a block of its own. Those merge their sums in global memory, and the last to arrive writes
// the tile.
#pragma once

#include "tile_sum.cuh"

namespace millrace::sample {

// Every thread of the block must call this.
template <class T, int kRank, int kTaps, int kWidth>
MILLRACE_DEVICE void scatter_stint(const Backward<T>& call, const Stint& stint, u32 group) {
  __shared__ u32 shared_exponent;
  const Tiles& tiles = call.tiles;
  const TileCells<T, kRank, kTaps, kWidth> cells(call, stint.tile, group);
  const TileSum<T, kRank, kTaps, kWidth> tile(call, cells, stint);
  const FixedPoint<T> fixed(
      tiles.is_listed ? stint.list.largest_exponent : tile.find_largest_exponent(shared_exponent),
      tiles.depth);
  if (stint.points > 0) tile.sum(fixed);
  if (stint.list.points == 0) {
    cells.write_zeros(stint.tile, group);
  } else if (stint.is_whole()) {
    cells.write(fixed);
  } else {
    cells.merge(fixed, stint, group);
  }
}

// Jobs are the tiles and then the parts of the crowded ones, each for every group of channels. The
// last tile comes first, while what the first pass left of it is still in the cache. After
// gather.cuh, only the parts are left.
template <class T, int kRank, int kTaps, int kWidth>
MILLRACE_DEVICE void scatter_tiles(const Backward<T>& call) {
  const Tiles& tiles = call.tiles;
  const TileLists& lists = call.lists;
  wait_for_kernel_ahead();
  const u32 whole = kTaps == 1 && tiles.are_gathered ? 0 : static_cast<u32>(tiles.count);
  const u32 turns = whole + (tiles.is_listed ? lists.crowded_parts(tiles) : 0);
  u32 job = blockIdx.x;
  do {
    const auto [turn, group] = tiles.groups.divmod(job);
    const auto all_points = static_cast<u32>(volume(call.problem.target));
    Stint stint{.tile = whole - 1 - turn, .list = {all_points}, .points = all_points};
    if (turn >= whole) {
      if (turn >= turns) return;
      stint = lists.crowded_part(tiles, turn - whole);
    } else if (tiles.is_listed) {
      stint = lists.lone_stint(tiles, stint.tile);
    }

    // A page that is not full has parts with no points.
    if (turn < whole || stint.points > 0)
      scatter_stint<T, kRank, kTaps, kWidth>(call, stint, group);
    job += gridDim.x;
    if (job >= turns * tiles.groups.value) return;
    __syncthreads();
  } while (true);
}

}  // namespace millrace::sample
