// The second pass of grid_sample_backward: the images' gradient.
//
// A block owns one tile for a group of channels. Each page of a crowded tile has a block of its
// own. Those merge their sums in global memory, and the last to arrive writes the tile.
#pragma once

#include "tile_sum.cuh"

namespace millrace::sample {

// Jobs are the tiles' first pages and then the claimed ones, each for every group of channels. The
// last tile comes first, while what the first pass left of it is still in the cache. After
// gather.cuh, the tiles are only those that it left over.
template <class T, int kRank, int kTaps, int kWidth>
MILLRACE_DEVICE void scatter_tiles(const Backward<T>& call) {
  __shared__ u32 shared_exponent;
  const Tiles& tiles = call.tiles;
  const TileLists& lists = call.lists;
  wait_for_kernel_ahead();
  const bool follows_gather = kTaps == 1 && lists.leftovers != nullptr;
  const u32 first_pages = follows_gather ? lists.claims->leftovers : static_cast<u32>(tiles.count);
  const u32 pages = first_pages + (tiles.is_listed ? lists.claims->pages : 0);
  u32 job = blockIdx.x;
  do {
    const auto [turn, group] = tiles.groups.divmod(job);
    Page page{};
    if (turn < first_pages) {
      page = first_page(follows_gather ? lists.leftovers[turn] : first_pages - 1 - turn);
    } else {
      if (turn >= pages) return;
      page = lists.claimed_page(tiles, turn - first_pages);
    }
    const PageName name = page.name;
    Standing record{static_cast<u32>(volume(call.problem.target)), 0};
    u32 points = record.points;
    if (tiles.is_listed) {
      record = lists.record(name.tile).standing;
      points = page.points(tiles, record.points);
    }

    const TileCells<T, kRank, kTaps, kWidth> cells(call, name.tile, group);
    const TileSum<T, kRank, kTaps, kWidth> tile(call, cells, page.number, points);
    const FixedPoint<T> fixed(
        tiles.is_listed ? record.largest_exponent : tile.find_largest_exponent(shared_exponent),
        tiles.depth);
    if (points > 0) tile.sum(fixed);
    if (points == 0) {
      cells.write_zeros();
    } else if (points == record.points) {
      cells.write(fixed);
    } else {
      cells.merge(fixed, name.tile, group, record.points);
    }
    job += gridDim.x;
    if (job >= pages * tiles.groups.value) return;
    __syncthreads();
  } while (true);
}

}  // namespace millrace::sample
