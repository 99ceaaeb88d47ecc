// A block's two steps in moving a tile. Both touch global memory in aligned words of 16 bytes,
// whatever the element's width and wherever the runs start.
//
// load_tile: a team of threads starts asynchronous copies of consecutive words of an input run. The
// words at its ends bring some of its neighbours along, which nobody looks at.
//
// store_tile: a thread gathers one word of an output run from shared memory, an element at a time.
// A team writes whole cache lines, and the teams of a warp take neighbouring runs, whose elements
// are neighbours in shared memory too. Fringes too short for a word go element by element.
#pragma once

#include "../core/async_copy.cuh"
#include "../core/vec.cuh"
#include "tile_layout.h"

namespace millrace::permute {

struct Tile {
  const std::byte* from;  // its first element
  std::byte* to;
  Reach reach;
  bool is_first;  // along the output's runs
};

MILLRACE_DEVICE Tile find_tile(const TileGrid& grid, const std::byte* from, std::byte* to,
                               uint32_t number) {
#pragma unroll 1
  for (int i = 0; i < grid.depth; ++i) {
    const uint32_t times = grid.wraps[i].period.divide(number);
    from += times * grid.wraps[i].from;
    to += times * grid.wraps[i].to;
  }
  const auto& [along, across] = grid.cuts;
  const uint32_t position = along.period.divmod(number).remainder;
  const int edges = (position >= along.last_begin ? 1 : 0) +
                    (across.period.divmod(number).remainder >= across.last_begin ? 2 : 0);
  return {from, to, grid.reaches[edges], position < along.first_end};
}

MILLRACE_DEVICE Place place_of(const Walk& walk, uint32_t index) {
  Place place{index * walk.step.global, static_cast<int>(index) * walk.step.shared};
#pragma unroll 1
  for (int i = 0; i < walk.depth; ++i) {
    const uint32_t times = __umulhi(index, walk.wraps[i].reciprocal);
    place.global += times * walk.wraps[i].global;
    place.shared += static_cast<int>(times) * walk.wraps[i].shared;
  }
  return place;
}

// Calls visit(place of the run, this thread's lane on it) for each of this thread's runs.
template <class Visit>
MILLRACE_DEVICE void for_each_run(const Teams& teams, const Walk& walk, uint32_t runs,
                                  Visit visit) {
  const uint32_t member = threadIdx.x & ((1U << teams.shift) - 1);
#pragma unroll 1
  for (int team = threadIdx.x >> teams.shift; team < teams.count;
       team += blockDim.x >> teams.shift) {
    const auto [nth_team, run] = teams.runs.divmod(team);
    if (run < runs)
      visit(place_of(walk, run), static_cast<int>((nth_team << teams.shift) + member));
  }
}

MILLRACE_DEVICE uint32_t low_bits(const void* pointer) {
  return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(pointer));
}

// The first offset from `offset` on at which the address has none of the bits of `mask`.
MILLRACE_DEVICE int align_up(const void* base, int offset, int mask) {
  return offset + static_cast<int>(-(low_bits(base) + offset) & mask);
}

MILLRACE_DEVICE int shared_origin(const TileLayout& layout, const Tile& tile) {
  return layout.shared_origin + static_cast<int>(low_bits(tile.from) % kWordBytes);
}

// For a word that may stick out of the input, which is [begin, end).
MILLRACE_DEVICE void copy_with_care(std::byte* to, const std::byte* from, const std::byte* begin,
                                    const std::byte* end) {
  if (from >= begin && from + kWordBytes <= end) {
    copy_async<kWordBytes>(to, from);
    return;
  }
#pragma unroll 1
  for (int i = 0; i < kWordBytes; ++i) {
    if (from + i >= begin && from + i < end) to[i] = from[i];
  }
}

// The caller waits for the copies.
MILLRACE_DEVICE void load_tile(const TileLayout& layout, const Tile& tile, std::byte* shared) {
  const int origin = shared_origin(layout, tile);
  const int stride = layout.loaders.lanes * kWordBytes;
  // Tiles seldom come near an end of the input, so most need not look at each word.
  const bool is_inside = tile.from + layout.lowest >= layout.input_begin &&
                         tile.from + layout.highest <= layout.input_end;

  for_each_run(layout.loaders, layout.input_runs, tile.reach.input_runs, [&](Place run, int lane) {
    const int first = origin + run.shared;
    const int end = first + tile.reach.above;
    int offset = ((first - tile.reach.below) & -kWordBytes) + lane * kWordBytes;
    const std::byte* from = tile.from + run.global + (offset - first);
    if (is_inside) {
#pragma unroll 1
      for (; offset < end; offset += stride, from += stride) {
        copy_async<kWordBytes>(shared + layout.swizzle(offset), from);
      }
    } else {
#pragma unroll 1
      for (; offset < end; offset += stride, from += stride) {
        copy_with_care(shared + layout.swizzle(offset), from, layout.input_begin, layout.input_end);
      }
    }
  });
}

// The 16 bytes at any offset, from five aligned reads.
MILLRACE_DEVICE uint4 read_unaligned_word(const std::byte* shared, int offset) {
  const auto* parts = reinterpret_cast<const uint32_t*>(shared + (offset & -4));
  const uint32_t shift = offset * 8;
  return {__funnelshift_r(parts[0], parts[1], shift), __funnelshift_r(parts[1], parts[2], shift),
          __funnelshift_r(parts[2], parts[3], shift), __funnelshift_r(parts[3], parts[4], shift)};
}

// Moves each quarter of a word `turn` places up, and round.
MILLRACE_DEVICE uint4 rotate_quarters(uint4 word, int turn) {
  if ((turn & 1) != 0) word = {word.w, word.x, word.y, word.z};
  if ((turn & 2) != 0) word = {word.z, word.w, word.x, word.y};
  return word;
}

// The word that starts at element `index` of the output run whose first element is at `first`.
template <int kBytes>
MILLRACE_DEVICE uint4 gather_word(const TileLayout& layout, const std::byte* shared, int first,
                                  int index) {
  constexpr int kCount = kWordBytes / kBytes;
  const Walk& walk = layout.along_output_run;
  const int step = walk.step.shared;
  if (kBytes < 4 && walk.depth == 0 && step == kBytes) {
    return read_unaligned_word(shared, first + index * kBytes);  // such a layout has no swizzle
  }

  const bool staggers = kBytes == 1 && layout.staggers;
  constexpr int kTeamSize = tile_tuning(kBytes).store_team;
  const int turn = staggers ? threadIdx.x / kTeamSize % 4 : 0;
  const auto nth = [&](int i) { return index + ((i / 4 + turn) & 3) * 4 + i % 4; };

  // place_of() for all the elements at once.
  int offsets[kCount];
  MILLRACE_UNROLL
  for (int i = 0; i < kCount; ++i) {
    offsets[i] = i % 4 == 0 ? first + nth(i) * step : offsets[i - 1] + step;
  }
#pragma unroll 1
  for (int level = 0; level < walk.depth; ++level) {
    const Walk::Wrap& wrap = walk.wraps[level];
    MILLRACE_UNROLL
    for (int i = 0; i < kCount; ++i) {
      offsets[i] += static_cast<int>(__umulhi(nth(i), wrap.reciprocal)) * wrap.shared;
    }
  }
  if (layout.swizzle.mask != 0) {
    MILLRACE_UNROLL
    for (int& offset : offsets) offset = layout.swizzle(offset);
  }

  Vec<Word<kBytes>, kCount> elements;
  MILLRACE_UNROLL
  for (int i = 0; i < kCount; ++i) {
    elements[i] = *reinterpret_cast<const Word<kBytes>*>(shared + offsets[i]);
  }
  const auto word = bit_cast<uint4>(elements);
  return staggers ? rotate_quarters(word, turn) : word;
}

// A tile's share of one output run, in bytes from the run's first element. The body is whole words.
struct Stretch {
  std::byte* to;
  int first;  // where the first element is in shared memory
  int begin;
  int end;
  int body_begin;
  int body_bytes;
};

template <int kBytes>
MILLRACE_DEVICE Stretch stretch_of(const TileLayout& layout, const Tile& tile, Place run) {
  std::byte* to = tile.to + run.global;
  const int begin = align_up(to, 0, tile.is_first ? 0 : layout.begin_mask);
  const int end = align_up(to, tile.reach.output_length * kBytes, tile.reach.end_mask);
  const int body_begin = align_up(to, begin, layout.body_mask);
  const int body_bytes = max(end - body_begin, 0) & ~layout.body_mask;
  return {to, shared_origin(layout, tile) + run.shared, begin, end, body_begin, body_bytes};
}

// Lane 0 takes the first word that starts a cache line, and the last lanes come round to those
// before it.
template <int kBytes>
MILLRACE_DEVICE void store_bodies(const TileLayout& layout, const Tile& tile,
                                  const std::byte* shared) {
  for_each_run(
      layout.body_storers, layout.output_runs, tile.reach.output_runs, [&](Place run, int lane) {
        const auto [to, first, begin, end, body_begin, bytes] =
            stretch_of<kBytes>(layout, tile, run);
        const int start =
            bytes < kLineBytes ? body_begin : align_up(to, body_begin, kLineBytes - 1);
#pragma unroll 1
        for (int i = lane * kWordBytes; i < bytes; i += layout.body_storers.lanes * kWordBytes) {
          const uint32_t offset = start + i < body_begin + bytes ? start + i : start + i - bytes;
          *reinterpret_cast<uint4*>(to + offset) =
              gather_word<kBytes>(layout, shared, first, offset / kBytes);
        }
      });
}

// The elements before a body and after it, or all where there is none.
template <int kBytes>
MILLRACE_DEVICE void store_fringes(const TileLayout& layout, const Tile& tile,
                                   const std::byte* shared) {
  for_each_run(
      layout.fringe_storers, layout.output_runs, tile.reach.output_runs, [&](Place run, int lane) {
        const auto [to, first, begin, end, body_begin, bytes] =
            stretch_of<kBytes>(layout, tile, run);
#pragma unroll 1
        for (int i = begin + lane * kBytes; i < end - bytes;
             i += layout.fringe_storers.lanes * kBytes) {
          const uint32_t offset = i < body_begin ? i : i + bytes;
          const Place place = place_of(layout.along_output_run, offset / kBytes);
          *reinterpret_cast<Word<kBytes>*>(to + place.global) =
              *reinterpret_cast<const Word<kBytes>*>(shared + layout.swizzle(first + place.shared));
        }
      });
}

template <int kBytes>
MILLRACE_DEVICE void store_tile(const TileLayout& layout, const Tile& tile,
                                const std::byte* shared) {
  const bool is_between_halos = !tile.is_first && tile.reach.end_mask != 0;
  store_bodies<kBytes>(layout, tile, shared);
  if (!is_between_halos) store_fringes<kBytes>(layout, tile, shared);
}

MILLRACE_DEVICE void wait_for_tiles() {
  commit_copies();
  wait_for_copies();
  __syncthreads();
}

}  // namespace millrace::permute
