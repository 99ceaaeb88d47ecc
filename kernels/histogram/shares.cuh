// How the second pass of partition.h deals the pieces to blocks.
#pragma once

#include "../core/block.cuh"
#include "partition.h"

namespace millrace::histogram {

// The blocks that share a bucket. Buckets are numbered through all rows of a round.
struct Span {
  u32 bucket;
  u32 first;
  u32 last;
};

// The pieces of a bucket that one block takes: those of some consecutive tiles.
struct Share {
  Span span;
  u32 first_tile;
  u32 tiles;
  u32 words;  // at most
};

// Of the pieces that are not empty, finds those that begin from word `from` to before `to`.
MILLRACE_DEVICE Share find_share(const Round& round, const Span& span, u32 from, u32 to) {
  const u32* pieces = round.pieces + span.bucket * round.tiles;
  const auto words_of = [&](u32 tile) {
    return tile < round.tiles ? Piece::unpack(__ldg(pieces + tile)).words() : 0;
  };
  // Each warp looks at a stretch of the tiles.
  const u32 steps = ceil_div(round.tiles, blockDim.x);
  const u32 begin = warp_id() * steps * kWarpSize + lane_id();
  u32 words = 0;
#pragma unroll 8
  for (u32 step = 0; step < steps; ++step) words += words_of(begin + step * kWarpSize);

  u32 word = __shfl_sync(kFullWarp, block_prefix(words).before, 0);
  const bool is_met = word + warp_prefix(words).total > from;
  u32 from_the_end = 0;
  u32 past_last = 0;
  for (u32 step = 0; step < steps && is_met && word < to; ++step) {
    const u32 tile = begin + step * kWarpSize;
    words = words_of(tile);
    const auto [before, total] = warp_prefix(words);
    if (words != 0 && word + before >= from && word + before < to) {
      from_the_end = max(from_the_end, round.tiles - tile);
      past_last = tile + 1;
    }
    word += total;
  }
  __syncthreads();
  const u32 first = round.tiles - block_max(from_the_end);
  __syncthreads();
  const u32 tiles = max(block_max(past_last), first) - first;
  __syncthreads();
  return {span, first, tiles, to - from + round.tile_keys / kWordKeys};
}

// Deals the buckets of a round to its blocks. The whole block constructs and uses this together.
//
// The buckets' costs are laid end to end, and each block takes an equal stretch. If they are so
// even that sharing a bucket would cost more than it saves, they take whole ones in turn:
// neighbouring buckets share sectors, both of the pieces and of the results.
class Deal {
 public:
  MILLRACE_DEVICE explicit Deal(const Round& round)
      : round_(round), buckets_(round.rows * round.buckets.value) {
    if (!are_even(ceil_div(buckets_, gridDim.x))) {
      cut_stretches();
      return;
    }
    begin_ = blockIdx.x;
    end_ = buckets_;
  }

  // Calls body(share) for each bucket that this block has a part in.
  template <class Body>
  MILLRACE_DEVICE void for_each_share(Body body) const {
    for (u32 bucket = begin_; bucket < end_; bucket += stretch_ == 0 ? gridDim.x : 1)
      body(share_of(bucket));
  }

 private:
  static MILLRACE_DEVICE u32* starts() {
    __shared__ u32 each[kMaxBuckets + 1];
    return each;
  }

  [[nodiscard]] MILLRACE_DEVICE u32 overhead() const {
    return (kKeysPerBin * round_.bucket_bins + kBucketOverhead) / kWordKeys;
  }

  [[nodiscard]] MILLRACE_DEVICE u32 words_of(u32 bucket) const {
    return bucket < buckets_ ? round_.totals[bucket] : 0;
  }

  // Looking through a bucket's pieces takes a while, even if few of them hold anything.
  [[nodiscard]] MILLRACE_DEVICE u32 cost_of(u32 bucket) const {
    if (bucket >= buckets_) return 0;
    const u32 words = words_of(bucket);
    const u32 pieces = min(words, round_.tiles);  // that are not empty, at most
    return overhead() + words + (words != 0 ? round_.tiles : 0) + kWordsPerPiece * pieces;
  }

  // Every warp finds the same answer.
  [[nodiscard]] MILLRACE_DEVICE bool are_even(u32 each) const {
    constexpr int kAtOnce = 5;
    u32 most = 0;
    u32 sum = 0;
#pragma unroll 1
    for (u32 first = lane_id(); first < buckets_; first += kAtOnce * kWarpSize) {
      MILLRACE_UNROLL
      for (int k = 0; k < kAtOnce; ++k) {
        const u32 words = words_of(first + k * kWarpSize);
        most = max(most, words);
        sum += words;
      }
    }
    const u32 even = (warp_prefix(sum).total + buckets_ * overhead()) / gridDim.x;
    return u64{each} * (warp_max(most) + overhead()) <= even + overhead();
  }

  // A block leaves a bucket to its neighbour if it would get less of it than half the overhead.
  [[nodiscard]] MILLRACE_DEVICE Span span_of(u32 bucket, u32 start, u32 length) const {
    const u32 half = length / 2;
    const u32 least = overhead() / 2;
    return {bucket, (start + min(least, half)) / stretch_,
            (start + max(length - least, half)) / stretch_};
  }

  MILLRACE_DEVICE void cut_stretches() {
    static_assert(kMaxBuckets <= 2 * kSumThreads);
    const u32 even = 2 * threadIdx.x;  // a thread takes this bucket and the next
    const u32 even_cost = cost_of(even);
    const u32 odd_cost = cost_of(even + 1);
    const Prefix costs = block_prefix(even_cost + odd_cost);
    if (even < buckets_) {
      starts()[even + 1] = costs.before + even_cost;
      starts()[even + 2] = costs.before + even_cost + odd_cost;
    }
    if (threadIdx.x == 0) starts()[0] = 0;

    stretch_ = ceil_div(costs.total, gridDim.x);
    MILLRACE_UNROLL
    for (u32 k = 0; k < 2; ++k) {
      const u32 cost = k == 0 ? even_cost : odd_cost;
      const Span mine = span_of(even + k, costs.before + k * even_cost, cost);
      begin_ += __syncthreads_count(cost != 0 && mine.last < blockIdx.x);
      end_ += __syncthreads_count(cost != 0 && mine.first <= blockIdx.x);
    }
  }

  [[nodiscard]] MILLRACE_DEVICE Share share_of(u32 bucket) const {
    const u32 words = words_of(bucket);
    Span span{bucket, blockIdx.x, blockIdx.x};
    u32 start = 0;
    u32 length = 0;
    if (stretch_ != 0) {
      start = starts()[bucket];
      length = starts()[bucket + 1] - start;
      span = span_of(bucket, start, length);
    }
    if (span.first == span.last) {
      __syncthreads();
      return {span, 0, words == 0 ? 0 : round_.tiles, words};
    }
    const auto first_word = [&](u32 block) {
      const u32 reached = block == span.first ? 0
                          : block > span.last ? length
                                              : block * stretch_ - start;
      return static_cast<u32>(u64{reached} * words / length);
    };
    return find_share(round_, span, first_word(blockIdx.x), first_word(blockIdx.x + 1));
  }

  const Round& round_;
  u32 buckets_;
  u32 stretch_ = 0;  // 0 if blocks take whole buckets
  u32 begin_ = 0;    // of this block's buckets
  u32 end_ = 0;
};

}  // namespace millrace::histogram
