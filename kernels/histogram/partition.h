// Histograms with too many bins for shared memory, in two passes that both work there.
//
// The bins are dealt into buckets that fit. The first pass, in sort_tiles.cu, sorts each tile's
// keys by bucket and writes them as 16 bits each, with their weights and a note of where each
// bucket's piece of the tile lies. The second, in partition.cu, gives every multiprocessor an equal
// share of the pieces, bucket after bucket. That moves two or three times the bytes, and is still
// faster than global atomics.
#pragma once

#include "../core/divisor.h"
#include "../core/status.h"
#include "plan.h"

namespace millrace::histogram {

// Keys travel in words of 16 bytes.
inline constexpr u32 kWordKeys = 8;

// The part of a problem that the workspace holds at a time: some samples and bins of some rows.
struct Round {
  int64_t first_row;
  int64_t first_tile;
  u32 first_bin;
  u32 rows;
  u32 tiles;        // of each row
  u32 bins;         // of each row
  Divisor buckets;  // of each row
  u32 tile_keys;
  u32 bucket_bins;  // at most
  u16* keys;        // [rows, tiles, tile_keys]
  void* weights;    // the same
  u32* pieces;      // [rows, buckets, tiles]
  u32* totals;      // [rows, buckets]: the words of all its pieces
};

// The places of a tile that hold one bucket's keys.
struct Piece {
  u32 begin;
  u32 end;

  static MILLRACE_HOST_DEVICE Piece unpack(u32 word) { return {word & 0xffff, word >> 16}; }
  [[nodiscard]] MILLRACE_HOST_DEVICE u32 pack() const { return begin | end << 16; }

  [[nodiscard]] MILLRACE_HOST_DEVICE u32 words() const {
    return begin >= end ? 0 : ceil_div(end, kWordKeys) - begin / kWordKeys;
  }
};

Status sort_tiles(const Problem& problem, const Plan& plan, const Round& round,
                  const Context& context);

}  // namespace millrace::histogram
