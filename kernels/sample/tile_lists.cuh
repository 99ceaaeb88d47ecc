// For each tile of grad_input, the list of the points that touch it.
//
// The lists are built in one pass, with no count beforehand. A list is made of pages. Every tile
// owns its first, which is all that a fairly even grid needs. The further pages of a crowded tile
// are the slots of a hash table keyed by tile and page, so whichever thread needs one first claims
// it, and none has to wait. The order within a list varies from run to run; fixed-point sums do not
// care.
#pragma once

#include <cuda/atomic>

#include "../core/overlap.cuh"
#include "fixed_point.cuh"
#include "footprint.h"

namespace millrace::sample {

struct PageName {
  u32 tile;
  u32 page;  // never 0 in the table, so that an empty slot is all zeros
};

// The entries of a list that one block sums. They lie in one page, and there may be none.
struct Stint {
  u32 tile;
  Standing list;
  u32 page;  // of all the lists'
  u32 first;
  u32 points;

  [[nodiscard]] MILLRACE_DEVICE bool is_whole() const { return points == list.points; }

  [[nodiscard]] MILLRACE_DEVICE u32 first_entry(const Tiles& tiles) const {
    return page * tiles.page.value + first;
  }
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

inline constexpr u32 kNoTile = ~0U;

// What the lists need to know of a point.
struct alignas(8) Note {
  u32 home;  // the first tile that it touches
  u32 facts;

  // A bit for each axis along which its footprint extends into the next tile.
  [[nodiscard]] MILLRACE_DEVICE u32 crossings() const { return facts & 7; }
  // Its place among the notes of its warp.
  [[nodiscard]] MILLRACE_DEVICE u32 author() const { return facts >> 3 & 0x1fff; }
  // Of its largest finite gradient.
  [[nodiscard]] MILLRACE_DEVICE u32 exponent() const { return facts >> 16; }

  [[nodiscard]] MILLRACE_DEVICE Note signed_by(u32 author) const {
    return {home, facts | author << 3};
  }
};

using WarpNotes = std::array<Note, tuning::kMaxSteps * kWarpSize>;

// For a footprint that touches the image.
template <int kRank, int kTaps, class R>
MILLRACE_DEVICE Note note_of(const Problem& problem, const Tiles& tiles, int image,
                             const Footprint<R, kRank, kTaps>& footprint, u32 exponent) {
  u32 home = image;
  u32 crossings = 0;
  MILLRACE_UNROLL
  for (int a = kRank - 1; a >= 0; --a) {
    const int tap = footprint[a].first;
    const u32 first = tiles.sides[a].divide(kTaps > 1 ? max(tap, 0) : tap);
    const u32 last = tiles.sides[a].divide(min(tap + kTaps - 1, problem.source[a] - 1));
    home = home * tiles.counts[a].value + first;
    crossings = 2 * crossings + (kTaps > 1 ? last - first : 0);
  }
  return {home, crossings + (exponent << 16)};
}

// Calls visit(tile) with the further tiles that a point touches, as often as any lane of the warp
// has one. The other lanes pass kNoTile.
template <int kRank, class Visit>
MILLRACE_DEVICE void for_each_neighbour(const Tiles& tiles, const Note& note, Visit visit) {
  // `corner` runs through the subsets of the crossings.
  for (u32 corner = note.crossings(); __any_sync(kFullWarp, corner != 0);
       corner = corner == 0 ? 0 : (corner - 1) & note.crossings()) {
    u32 offset = 0;
    MILLRACE_UNROLL
    for (int a = kRank - 1; a >= 0; --a)
      offset = offset * tiles.counts[a].value + (corner >> a & 1);
    visit(corner == 0 ? kNoTile : note.home + offset);
  }
}

// A lane's place in a list, before it is known.
struct Ticket {
  u32 tile;
  u32 peers;        // the lanes with the same tile
  Standing before;  // in the last of them
};

// Whole warps call reserve, redeem and enter_all.
struct TileLists {
  Claims* claims;
  TileRecord* records;  // null if there are no lists
  u32 record_bytes;     // from one to the next
  u64* page_keys;
  u32* crowded_pages;  // all those of crowded tiles, in no order
  u32* entries;        // the first pages, then the table's; less those that hold parcels
  u32* merged;         // for each crowded tile, its sums and a count of arrivals per channel group

  [[nodiscard]] MILLRACE_DEVICE TileRecord& record(u32 tile) const {
    return *reinterpret_cast<TileRecord*>(reinterpret_cast<std::byte*>(records) +
                                          u64{tile} * record_bytes);
  }

  [[nodiscard]] MILLRACE_DEVICE u32* page(const Tiles& tiles, u32 number) const {
    return entries + u64{number} * tiles.page.value;
  }

  [[nodiscard]] MILLRACE_DEVICE u32 crowded_parts(const Tiles& tiles) const {
    return claims->pages * tiles.parts.value;
  }

  // All of a tile's list, or none of it if the tile is crowded.
  [[nodiscard]] MILLRACE_DEVICE Stint lone_stint(const Tiles& tiles, u32 tile) const {
    const Standing list = record(tile).standing;
    return {tile, list, tile, 0, list.points <= tiles.lone ? list.points : 0};
  }

  [[nodiscard]] MILLRACE_DEVICE Stint crowded_part(const Tiles& tiles, u32 number) const {
    const auto [claim, part] = tiles.parts.divmod(number);
    const u32 page = crowded_pages[claim];
    const auto first_pages = static_cast<u32>(tiles.count);
    const PageName name =
        page < first_pages ? PageName{page, 0} : bit_cast<PageName>(page_keys[page - first_pages]);
    const Standing list = record(name.tile).standing;
    const u32 filled = min(tiles.page.value, list.points - name.page * tiles.page.value);
    const u32 first = min(part * tiles.part.value, filled);
    return {name.tile, list, page, first, min(tiles.part.value, filled - first)};
  }

  MILLRACE_DEVICE void note_crowded(u32 page) const {
    crowded_pages[atomicAdd(&claims->pages, 1)] = page;
  }

  // For each run of positions that is taken in a list. One of them may make the tile crowded.
  MILLRACE_DEVICE void note_taken(const Tiles& tiles, u32 tile, u32 first, u32 count) const {
    if (tiles.lone - first < count) note_crowded(tile);
  }

  // The slot of a further page, which is claimed if need be.
  [[nodiscard]] MILLRACE_DEVICE u32 find_slot(const Tiles& tiles, PageName name) const {
    const auto key = bit_cast<unsigned long long>(name);
    const auto hash = static_cast<u32>(key * 0x9e3779b97f4a7c15 >> 32);
    const u32 slots = tiles.spare_pages;
    for (u32 slot = __umulhi(hash, slots);; slot = slot + 1 == slots ? 0 : slot + 1) {
      auto* cell = reinterpret_cast<unsigned long long*>(page_keys + slot);
      unsigned long long found = __ldcg(cell);
      if (found == 0) found = atomicCAS(cell, 0, key);
      if (found == 0) note_crowded(static_cast<u32>(tiles.count) + slot);
      if (found == 0 || found == key) return slot;
    }
  }

  // The page that holds this position of a tile's list, and the position within that page.
  [[nodiscard]] MILLRACE_DEVICE std::array<u32, 2> find(const Tiles& tiles, u32 tile,
                                                        u32 position) const {
    if (position < tiles.page.value) [[likely]]
      return {tile, position};
    const auto [further, rest] = tiles.page.divmod(position);
    // One lane searches for all that want the same page, or they would queue at its slot.
    const PageName name{tile, further};
    const u32 peers = __match_any_sync(__activemask(), bit_cast<unsigned long long>(name));
    const u32 slot = (peers & lower_lanes()) == 0 ? find_slot(tiles, name) : 0;
    return {static_cast<u32>(tiles.count) + __shfl_sync(peers, slot, __ffs(peers) - 1), rest};
  }

  // Takes places for one thread's points, and returns how the list stood before. Written in PTX, it
  // does not wait for the answer.
  [[nodiscard]] MILLRACE_DEVICE Standing claim_if(bool is_wanted, u32 tile, u32 points) const {
    u64 before = 0;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %3, 0; @p atom.global.add.u64 %0, [%1], %2; }"
                 : "+l"(before)
                 : "l"(__cvta_generic_to_global(&record(tile).standing)), "l"(u64{points}),
                   "r"(u32{is_wanted}));
    return bit_cast<Standing>(before);
  }

  MILLRACE_DEVICE void raise(u32 tile, u32 exponent) const {
    atomicMax(&record(tile).standing.largest_exponent, exponent);
  }

  // Asks for a place in a list for each lane whose tile is not kNoTile. Lanes with the same tile
  // share one atomic, whose answer is not yet needed.
  [[nodiscard]] MILLRACE_DEVICE Ticket reserve(u32 tile) const {
    const u32 peers = __match_any_sync(kFullWarp, tile);
    return {tile, peers, claim_if(tile != kNoTile && peers >> lane_id() == 1, tile, __popc(peers))};
  }

  // Returns the lane's position in its list, and reports the exponent of its largest gradient if
  // that is news.
  [[nodiscard]] MILLRACE_DEVICE u32 redeem(const Ticket& ticket, u32 exponent) const {
    const int leader = kWarpSize - 1 - __clz(static_cast<int>(ticket.peers));
    const u32 start = __shfl_sync(kFullWarp, ticket.before.points, leader);
    const u32 known = __shfl_sync(kFullWarp, ticket.before.largest_exponent, leader);
    const bool is_news = ticket.tile != kNoTile && exponent > known;
    if (const u32 top = warp_max(is_news ? exponent : 0); top > 0) {
      // If a peer holds the warp's largest, the leader reports it; if not, each its own.
      const bool has_top =
          (__ballot_sync(kFullWarp, is_news && exponent == top) & ticket.peers) != 0;
      if (has_top ? lane_id() == leader : is_news) raise(ticket.tile, has_top ? top : exponent);
    }
    return start + __popc(ticket.peers & lower_lanes());
  }

  MILLRACE_DEVICE void enter(const Tiles& tiles, u32 tile, u32 position, u32 number) const {
    if (tile == kNoTile) return;
    if (position >= tiles.lone) [[unlikely]]
      return enter_crowded(tiles, tile, position, number);
    page(tiles, tile)[position] = number;
  }

  // A call keeps unrolled code small.
  __device__ __noinline__ void enter_crowded(const Tiles& tiles, u32 tile, u32 position,
                                             u32 number) const {
    note_taken(tiles, tile, position, 1);
    const auto [list, rest] = find(tiles, tile, position);
    page(tiles, list)[rest] = number;
  }

  // Lists all the points of a warp, whose numbers are `first_number` + step `number_step`. Their
  // atomics are in flight together, and the few that cross into other tiles are gathered into full
  // warps first, in the notes' own memory.
  template <int kRank>
  MILLRACE_DEVICE void enter_all(const Tiles& tiles, WarpNotes& notes, int steps, u32 first_number,
                                 u32 number_step) const {
    std::array<Note, tuning::kMaxSteps> mine;
    std::array<Ticket, tuning::kMaxSteps> tickets;
    const auto for_each_step = [&](auto visit) {
      MILLRACE_UNROLL
      for (int step = 0; step < tuning::kMaxSteps; ++step) {
        if (step > 0 && step >= steps) break;
        visit(step);
      }
    };
    MILLRACE_UNROLL
    for (int step = 0; step < tuning::kMaxSteps; ++step) {
      mine[step] = step < steps ? notes[step * kWarpSize + lane_id()] : Note{kNoTile, 0};
      tickets[step] = reserve(mine[step].home);
    }
    __syncwarp();
    u32 crossers = 0;
    for_each_step([&](int step) {
      const u32 crossing = __ballot_sync(kFullWarp, mine[step].crossings() != 0);
      if (mine[step].crossings() != 0) {
        notes[crossers + __popc(crossing & lower_lanes())] =
            mine[step].signed_by(step * kWarpSize + lane_id());
      }
      crossers += __popc(crossing);
    });
    __syncwarp();
    std::array<u32, tuning::kMaxSteps> positions{};
    for_each_step(
        [&](int step) { positions[step] = redeem(tickets[step], mine[step].exponent()); });
    for_each_step([&](int step) {
      enter(tiles, mine[step].home, positions[step], first_number + step * number_step);
    });
    for (u32 first = 0; first < crossers; first += kWarpSize) {
      const u32 i = first + lane_id();
      const Note note = i < crossers ? notes[i] : Note{kNoTile, 0};
      const u32 number = __shfl_sync(kFullWarp, first_number, note.author() % kWarpSize);
      for_each_neighbour<kRank>(tiles, note, [&](u32 tile) {
        enter(tiles, tile, redeem(reserve(tile), note.exponent()),
              number + note.author() / kWarpSize * number_step);
      });
    }
  }

  // A crowded tile's part of `merged`. The first block to ask for it sets it aside and clears it,
  // while any others wait. Every thread of the block must call this.
  [[nodiscard]] MILLRACE_DEVICE u32* merged_words(u32 tile, u64 count) const {
    using Shared = cuda::atomic_ref<u64, cuda::thread_scope_device>;
    constexpr u64 kClearing = ~u64{0};
    count = round_up(count, kMergedGrain);
    __shared__ u64 shared_end;
    const Shared end(record(tile).merged_end);
    bool is_first = false;
    if (threadIdx.x == 0) {
      u64 found = 0;
      is_first = end.compare_exchange_strong(found, kClearing, cuda::memory_order_acquire);
      if (is_first)
        found = Shared(claims->merged_words).fetch_add(count, cuda::memory_order_relaxed) + count;
      while (found == kClearing) found = end.load(cuda::memory_order_acquire);
      shared_end = found;
    }
    const bool clears = __syncthreads_or(is_first) != 0;
    u32* words = merged + shared_end - count;
    if (!clears) return words;
#pragma unroll 1
    for (u64 i = threadIdx.x * kMergedGrain; i < count; i += blockDim.x * kMergedGrain)
      store(words + i, Vec<u32, kMergedGrain>{});
    __syncthreads();
    if (is_first) end.store(shared_end, cuda::memory_order_release);
    return words;
  }
};

inline TileLists lists_of(const GridSampleBackwardPlan& plan, const Context& context) {
  return {context.at(plan.claims),
          context.at(plan.records),
          plan.record_spacing * u32{sizeof(TileRecord)},
          context.at(plan.page_keys),
          context.at(plan.crowded_pages),
          context.at(plan.entries),
          context.at(plan.merged)};
}

}  // namespace millrace::sample
