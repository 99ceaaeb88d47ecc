// For each tile of grad_input, the list of the points that touch it.
//
// The lists are built in one pass, with no count beforehand. A list is made of pages. Every tile
// owns its first, which is all that a fairly even grid needs. The further pages of a crowded tile
// are the slots of a hash table keyed by tile and page, so whichever thread needs one first claims
// it, and none has to wait. The order within a list varies from run to run; fixed-point sums do not
// care.
#pragma once

#include "fixed_point.cuh"
#include "footprint.h"

namespace millrace::sample {

struct PageName {
  u32 tile;
  u32 page;  // never 0 in the table, so that an empty slot is all zeros
};

// Where a tile lies.
struct TileBox {
  int image;
  Index origin;
  Index extent;  // less than the plan's at the image's far edges
};

MILLRACE_DEVICE TileBox box_of(const Problem& problem, const Tiles& tiles, u32 tile) {
  TileBox box;
  MILLRACE_UNROLL
  for (int a = 0; a < 3; ++a) {
    const auto [rest, position] = tiles.counts[a].divmod(tile);
    tile = rest;
    box.origin[a] = static_cast<int>(position) * tiles.extent[a];
    box.extent[a] = min(tiles.extent[a], problem.source[a] - box.origin[a]);
  }
  box.image = static_cast<int>(tile);
  return box;
}

struct TileLists {
  Claims* claims;
  TileRecord* records;  // null if there are no lists
  u64* page_keys;
  u32* claimed_pages;  // slots of the table, in the order of their claims
  u32* entries;        // the first pages, then the table's
  u32* merged;         // for each crowded tile, its sums and a count of arrivals per channel group

  [[nodiscard]] MILLRACE_DEVICE u32* page(const Tiles& tiles, u32 number) const {
    return entries + u64{number} * tiles.page.value;
  }

  // The slot of a further page, which is claimed if need be.
  MILLRACE_DEVICE u32 find_slot(const Tiles& tiles, const PageName& name) const {
    const auto key = bit_cast<unsigned long long>(name);
    const auto hash = static_cast<u32>(key * 0x9e3779b97f4a7c15 >> 32);
    const u32 slots = tiles.spare_pages;
    for (u32 slot = __umulhi(hash, slots);; slot = slot + 1 == slots ? 0 : slot + 1) {
      auto* cell = reinterpret_cast<unsigned long long*>(page_keys + slot);
      unsigned long long found = __ldcg(cell);
      if (found == 0) found = atomicCAS(cell, 0, key);
      if (found == 0) claimed_pages[atomicAdd(&claims->pages, 1)] = slot;
      if (found == 0 || found == key) return slot;
    }
  }

  // Appends each active lane's point to a list. Lanes with the same tile share their atomics.
  MILLRACE_DEVICE void append(const Tiles& tiles, bool is_active, u32 tile, u32 number,
                              u32 exponent) const {
    const u32 lane = threadIdx.x % kWarpSize;
    const u32 peers = __match_any_sync(kFullWarp, is_active ? tile : ~0U);
    const u32 rank = __popc(peers & ((1U << lane) - 1));
    u32 start = 0;
    if (is_active && rank == 0) start = atomicAdd(&records[tile].points, __popc(peers));

    // Peers that hold the warp's largest exponent report it once; any others each report their own.
    const u32 top = warp_max(is_active ? exponent : 0);
    const bool holds_top = (__ballot_sync(kFullWarp, exponent == top) & peers) != 0;
    if (is_active && (rank == 0 || !holds_top)) {
      atomicMax(&records[tile].largest_exponent, holds_top ? top : exponent);
    }

    u32 position = __shfl_sync(kFullWarp, start, __ffs(static_cast<int>(peers)) - 1) + rank;
    if (!is_active) return;
    if (position >= tiles.page.value) {
      const auto [further, rest] = tiles.page.divmod(position);
      tile = static_cast<u32>(tiles.count) + find_slot(tiles, {tile, further});
      position = rest;
    }
    page(tiles, tile)[position] = number;
  }

  // Enters a point in the list of every tile that it touches. The whole warp must call this.
  template <int kRank, int kTaps, class R>
  MILLRACE_DEVICE void enter(const Problem& problem, const Tiles& tiles, bool is_active, int image,
                             const Footprint<R, kRank, kTaps>& footprint, u32 number,
                             u32 exponent) const {
    u32 home = image;
    u32 crossings = 0;  // a bit for each axis along which the footprint reaches the next tile
    MILLRACE_UNROLL
    for (int a = kRank - 1; a >= 0; --a) {
      const int first = max(footprint[a].first, 0) >> tiles.bits[a];
      const int last = min(footprint[a].first + kTaps - 1, problem.source[a] - 1) >> tiles.bits[a];
      home = home * tiles.counts[a].value + first;
      crossings |= (last > first ? 1U : 0U) << a;
    }
    u32 corner = 0;  // runs through the subsets of the crossings
    while (__any_sync(kFullWarp, is_active)) {
      u32 tile = 0;
      MILLRACE_UNROLL
      for (int a = kRank - 1; a >= 0; --a) tile = tile * tiles.counts[a].value + (corner >> a & 1);
      append(tiles, is_active, home + tile, number, exponent);
      corner = (corner - crossings) & crossings;
      is_active &= corner != 0;
    }
  }
};

inline TileLists lists_of(const GridSampleBackwardPlan& plan, const Context& context) {
  return {context.at(plan.claims),        context.at(plan.records), context.at(plan.page_keys),
          context.at(plan.claimed_pages), context.at(plan.entries), context.at(plan.merged)};
}

// Empties the lists.
Status clear_lists(const GridSampleBackwardPlan& plan, const Context& context);

// Once the lists are complete, gives each crowded tile its zeroed part of `merged`.
Status prepare_merging(const GridSampleBackwardPlan& plan, int words_per_sum,
                       const Context& context);

}  // namespace millrace::sample
