// The second pass of grid_sample_backward: the images' gradient.
//
// A block owns one tile for a group of channels. A crowded tile's list is cut into parts, each
// for a block of its own. Those merge their sums in global memory, and the last to arrive writes
// the tile.
#pragma once

#include "blank_tiles.cuh"
#include "tile_sum.cuh"
#include "whole_image.cuh"

namespace millrace::sample {

// Every thread of the block must call this.
template <class T, int kRank, int kTaps, int kWidth>
MILLRACE_DEVICE void scatter_stint(const Backward<T>& call, Stint stint, u32 group) {
  const TileCells<T, kRank, kTaps, kWidth> cells(call, stint.tile, group);
  if (!call.tiles.is_listed) stint = search_image(call, cells, stint.tile);
  if (stint.list.points == 0) return clear_tile(call, cells.box(), group);
  const FixedPoint<T> fixed(stint.list.largest_exponent, call.tiles.depth);
  if (stint.points > 0) TileSum<T, kRank, kTaps, kWidth>(call, cells, stint).sum(fixed);
  if (stint.is_whole()) {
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
  const auto exists = [&](u32 job) {
    const u32 groups = tiles.groups.value;
    return job < whole * groups ||
           (tiles.is_listed && job < (whole + lists.crowded_parts(tiles)) * groups);
  };
#pragma unroll 1
  for (u32 job = blockIdx.x; exists(job); job += gridDim.x) {
    if (job != blockIdx.x) __syncthreads();
    const bool is_part = job >= whole * tiles.groups.value;
    const auto [turn, group] = tiles.job_of(job, is_part ? Divisor() : tiles.stretch);
    Stint stint{.tile = whole - 1 - turn};
    if (is_part) {
      stint = lists.crowded_part(tiles, turn - whole);
      if (stint.points == 0) continue;  // its page is not full
    } else if (tiles.is_listed) {
      stint = lists.lone_stint(tiles, stint.tile);
    }
    scatter_stint<T, kRank, kTaps, kWidth>(call, stint, group);
  }
}

}  // namespace millrace::sample
