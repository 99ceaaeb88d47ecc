// Histograms with too many bins for shared memory, in two passes that both work there.
//
// The bins are cut into buckets that fit. The first pass sorts each tile's keys by bucket and
// writes them as 16 bits each, with a note of where each bucket's piece of the tile lies. The
// second gives every multiprocessor an equal share of the keys, bucket after bucket. That moves
// about twice the bytes, and is still several times faster than global atomics.
#pragma once

#include <cub/block/block_scan.cuh>

#include "../core/vec.cuh"
#include "crowds.cuh"
#include "plan.h"

namespace millrace::histogram {

inline constexpr int kWordKeys = kVecSize<u16>;

using BlockScan = cub::BlockScan<u32, kMaxThreads, cub::BLOCK_SCAN_WARP_SCANS>;

// The samples of one row that the workspace holds at a time.
struct Round {
  int64_t row;
  int64_t first_tile;
  u32 tiles;
  u32 buckets;
  int shift;
  u16* keys;    // [tiles, kPartitionTile]
  u32* pieces;  // [buckets, tiles]: where a piece begins in its tile, and above that where it ends
  u32* totals;  // [buckets]

  Round(const Problem& problem, const PartitionPlan& plan, const Context& context, int64_t row,
        int64_t first)
      : row(row),
        first_tile(first / kPartitionTile),
        tiles(static_cast<u32>(ceil_div(std::min(plan.round, problem.n - first), kPartitionTile))),
        buckets(plan.buckets),
        shift(plan.shift),
        keys(context.at(plan.keys)),
        pieces(context.at(plan.pieces)),
        totals(context.at(plan.totals)) {}

  [[nodiscard]] MILLRACE_HOST_DEVICE u32 bucket_bins() const { return 1U << shift; }

  // Returns the piece's length.
  [[nodiscard]] MILLRACE_DEVICE u32 note_piece(u32 bucket, u32 tile, u32 begin, u32 end) const {
    pieces[bucket * tiles + tile] = begin | end << 16;
    return end - begin;
  }
};

// The keys of a bucket that one block takes: as many of every kStrands consecutive tiles, which is
// fair however the bucket's keys are spread over the row.
struct Share {
  static constexpr u32 kStrands = 128;

  u32 bucket;
  u32 first_strand;
  u32 strands;
  bool is_first;  // of the blocks that share the bucket
  bool is_last;

  // The block takes its tiles kMaxThreads at a time, from turn 0 up to this.
  [[nodiscard]] MILLRACE_DEVICE u32 turns(const Round& round) const {
    return ceil_div(round.tiles, kStrands) * strands;
  }
};

// The buckets' costs are laid end to end, and each block takes an equal stretch. The whole block
// calls this, and calls body(share) for each bucket that its stretch meets.
template <class Body>
MILLRACE_DEVICE void for_each_share(const Round& round, Body body) {
  __shared__ BlockScan::TempStorage scan;
  __shared__ u32 starts[kMaxBuckets + 1];

  // A bucket's bins and pieces cost about as much as this many keys.
  const u32 overhead = 2 * round.bucket_bins() + kWordKeys * round.tiles;
  const u32 total = threadIdx.x < round.buckets ? round.totals[threadIdx.x] : 0;
  u32 start = 0;
  BlockScan(scan).ExclusiveSum(total == 0 ? 0 : total + overhead, start);
  if (threadIdx.x <= round.buckets) starts[threadIdx.x] = start;
  __syncthreads();

  const u64 cost = starts[round.buckets];
  const auto mine_from = static_cast<u32>(cost * blockIdx.x / gridDim.x);
  const auto mine_to = static_cast<u32>(cost * (blockIdx.x + 1) / gridDim.x);
  for (u32 bucket = 0; bucket < round.buckets && starts[bucket] < mine_to; ++bucket) {
    const u32 from = starts[bucket];
    const u32 to = starts[bucket + 1];
    if (to <= max(from, mine_from)) continue;
    const auto strand_at = [&](u32 position) {
      return static_cast<u32>(u64{std::clamp(position, from, to) - from} * Share::kStrands /
                              (to - from));
    };
    const u32 first = strand_at(mine_from);
    body(Share{bucket, first, strand_at(mine_to) - first, mine_from <= from, to <= mine_to});
    __syncthreads();
  }
}

// A warp's 32 pieces, one to each lane. Pieces have any length, so the 16-byte words that hold
// their keys are numbered through, to be dealt out evenly. The whole warp uses this together.
class Pieces {
 public:
  struct Word {
    u32 at;      // in the round's keys
    u32 wanted;  // a bit for each of its keys that belongs to the piece
  };

  MILLRACE_DEVICE Pieces(const Round& round, const Share& share, u32 first_turn) {
    const u32 turn = first_turn + threadIdx.x / kWarpSize + lane_id() * (kMaxThreads / kWarpSize);
    const u32 tile =
        turn / share.strands * Share::kStrands + share.first_strand + turn % share.strands;
    if (tile < round.tiles) {
      const u32 piece = round.pieces[share.bucket * round.tiles + tile];
      begin_ = tile * kPartitionTile + (piece & 0xffff);
      end_ = tile * kPartitionTile + (piece >> 16);
    }
    const u32 mine = begin_ == end_ ? 0 : ceil_div(end_, kWordKeys) - begin_ / kWordKeys;
    cub::WarpScan<u32>::TempStorage unused;  // a whole warp scans by shuffles
    cub::WarpScan<u32>(unused).ExclusiveSum(mine, before_, words_);
  }

  [[nodiscard]] MILLRACE_DEVICE u32 words() const { return words_; }

  // The lane's one of the 32 words from `first` on. Past the last word, nothing is wanted.
  [[nodiscard]] MILLRACE_DEVICE Word word(u32 first) const {
    const u32 index = first + lane_id();
    int owner = 0;
    MILLRACE_UNROLL
    for (int step = kWarpSize / 2; step > 0; step /= 2) {
      if (__shfl_sync(kFullWarp, before_, owner + step) <= index) owner += step;
    }
    const u32 from = __shfl_sync(kFullWarp, begin_, owner);
    const u32 to = __shfl_sync(kFullWarp, end_, owner);
    const u32 at = (from / kWordKeys + index - __shfl_sync(kFullWarp, before_, owner)) * kWordKeys;
    if (index >= words_) return {};
    return {at, (1U << min(to - at, kWordKeys)) - (1U << (max(from, at) - at))};
  }

 private:
  u32 begin_ = 0;
  u32 end_ = 0;
  u32 before_ = 0;  // the words of the lanes before this one
  u32 words_ = 0;
};

// A word's keys, as they travel.
struct KeyWord {
  Vec<u32, kWordKeys / 2> pairs;
  u32 wanted;

  static MILLRACE_DEVICE KeyWord load(const Round& round, const Pieces::Word& word) {
    KeyWord keys{{}, word.wanted};
    if (word.wanted != 0)
      keys.pairs = load_streaming<4>(reinterpret_cast<const u32*>(round.keys + word.at));
    return keys;
  }

  // Key i as a bin of its bucket, or `spare` if it belongs to another piece.
  [[nodiscard]] MILLRACE_DEVICE u32 bin(const Round& round, int i, u32 spare) const {
    return (wanted >> i & 1) != 0 ? pairs[i / 2] >> i % 2 * 16 & (round.bucket_bins() - 1) : spare;
  }
};

}  // namespace millrace::histogram
