// How the second pass of partition.h deals out the pieces, to blocks and then to threads.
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
  if (span.first == span.last) {
    __syncthreads();
    return {span, 0, to == 0 ? 0 : round.tiles, to};
  }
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

// The buckets' costs are laid end to end, and each block takes an equal stretch. The whole block
// calls this, and calls body(share) for each bucket that its stretch meets.
template <class Body>
MILLRACE_DEVICE void for_each_share(const Round& round, Body body) {
  __shared__ u32 starts[kMaxBuckets + 1];
  const u32 buckets = round.rows * round.buckets;
  const u32 overhead = (kKeysPerBin * round.bucket_bins.value + kBucketOverhead) / kWordKeys;
  // Looking through a bucket's pieces takes a while, even if few of them hold anything.
  const auto cost_of = [&](u32 bucket) -> u32 {
    if (bucket >= buckets) return 0;
    const u32 words = round.totals[bucket];
    const u32 pieces = min(words, round.tiles);  // that are not empty, at most
    return overhead + words + (words != 0 ? round.tiles : 0) + kWordsPerPiece * pieces;
  };
  static_assert(kMaxBuckets <= 2 * kSumThreads);
  const u32 even = 2 * threadIdx.x;  // a thread takes this bucket and the next
  const u32 even_cost = cost_of(even);
  const u32 odd_cost = cost_of(even + 1);
  const Prefix costs = block_prefix(even_cost + odd_cost);
  if (even < buckets) {
    starts[even + 1] = costs.before + even_cost;
    starts[even + 2] = costs.before + even_cost + odd_cost;
  }
  if (threadIdx.x == 0) starts[0] = 0;

  // A block leaves a bucket to its neighbour if it would get less of it than half the overhead.
  const u32 stretch = ceil_div(costs.total, gridDim.x);
  const auto span_of = [&](u32 bucket, u32 start, u32 length) {
    const u32 half = length / 2;
    const u32 least = overhead / 2;
    return Span{bucket, (start + min(least, half)) / stretch,
                (start + max(length - least, half)) / stretch};
  };
  u32 begin = 0;
  u32 end = 0;
  MILLRACE_UNROLL
  for (u32 k = 0; k < 2; ++k) {
    const u32 cost = k == 0 ? even_cost : odd_cost;
    const Span mine = span_of(even + k, costs.before + k * even_cost, cost);
    begin += __syncthreads_count(cost != 0 && mine.last < blockIdx.x);
    end += __syncthreads_count(cost != 0 && mine.first <= blockIdx.x);
  }

  for (u32 bucket = begin; bucket < end; ++bucket) {
    const u32 start = starts[bucket];
    const u32 length = starts[bucket + 1] - start;
    const Span span = span_of(bucket, start, length);
    const auto first_word = [&](u32 block) {
      const u32 reached = block == span.first ? 0
                          : block > span.last ? length
                                              : block * stretch - start;
      return static_cast<u32>(u64{reached} * round.totals[bucket] / length);
    };
    body(find_share(round, span, first_word(blockIdx.x), first_word(blockIdx.x + 1)));
  }
}

// A word of keys, and the weights beside them.
struct KeyWord {
  u32 at;      // in the round's keys
  u32 wanted;  // a bit for each key that belongs to the piece

  [[nodiscard]] MILLRACE_DEVICE Vec<u32, kWordKeys / 2> load(const Round& round) const {
    if (wanted == 0) return {};
    return load_streaming<4>(reinterpret_cast<const u32*>(round.keys + at));
  }

  // Key i of the loaded word, or `spare` if it belongs to another piece.
  [[nodiscard]] MILLRACE_DEVICE u32 key(const Vec<u32, kWordKeys / 2>& pairs, int i,
                                        u32 spare) const {
    return (wanted >> i & 1) != 0 ? pairs[i / 2] >> i % 2 * 16 & 0xffff : spare;
  }

  // The warp's words are cut into runs of kKeys, and dealt to its lanes in order. This is the
  // lane's run in that turn. The whole warp calls this.
  template <int kKeys>
  [[nodiscard]] MILLRACE_DEVICE KeyWord deal(int turn) const {
    constexpr int kRuns = kWordKeys / kKeys;
    const u32 owner = turn * (kWarpSize / kRuns) + lane_id() / kRuns;
    const u32 first = lane_id() % kRuns * kKeys;
    return {__shfl_sync(kFullWarp, at, owner) + first,
            __shfl_sync(kFullWarp, wanted, owner) >> first & ((1U << kKeys) - 1)};
  }
};

// A warp's 32 pieces, one to each lane. Pieces have any length, so their words are numbered
// through, to be dealt out evenly. The whole warp uses this together.
class Pieces {
 public:
  MILLRACE_DEVICE explicit Pieces(const Piece& mine)
      : mine_(mine), words_(warp_prefix(mine.words())) {}

  [[nodiscard]] MILLRACE_DEVICE u32 words() const { return words_.total; }

  // The lane's one of the 32 words from `first` on. Lanes past the last word get that one, but
  // want none of it.
  [[nodiscard]] MILLRACE_DEVICE KeyWord word(u32 first) const {
    if (first >= words()) return {};
    const u32 index = min(first + lane_id(), words() - 1);
    int owner = 0;
    MILLRACE_UNROLL
    for (int step = kWarpSize / 2; step > 0; step /= 2) {
      if (__shfl_sync(kFullWarp, words_.before, owner + step) <= index) owner += step;
    }
    const u32 from = __shfl_sync(kFullWarp, mine_.begin, owner);
    const u32 to = __shfl_sync(kFullWarp, mine_.end, owner);
    const u32 at =
        (from / kWordKeys + index - __shfl_sync(kFullWarp, words_.before, owner)) * kWordKeys;
    if (first + lane_id() > index) return {at, 0};
    return {at, (1U << min(to - at, kWordKeys)) - (1U << (max(from, at) - at))};
  }

 private:
  Piece mine_;  // in the round's keys
  Prefix words_;
};

// Calls body(pieces) for the warp's pieces of a share, until it returns false. Long pieces are cut
// up, so that a few of them still keep all warps busy.
template <class Body>
MILLRACE_DEVICE void for_each_pieces(const Round& round, const Share& share, Body body) {
  const u32 rounds_per_piece = share.words / max(share.tiles, 1U) / kWarpSize;
  const int cut_bits = min(floor_log2(rounds_per_piece | 1), 5);
  const u32 row = share.span.bucket / round.buckets;
#pragma unroll 1
  for (u32 first = warp_id(); first < share.tiles << cut_bits; first += blockDim.x) {
    const u32 turn = first + lane_id() * (blockDim.x / kWarpSize);
    Piece mine{};
    if (turn >> cut_bits < share.tiles) {
      const u32 tile = share.first_tile + (turn >> cut_bits);
      const Piece piece =
          Piece::unpack(__ldg(round.pieces + share.span.bucket * round.tiles + tile));
      const auto cut = [&](u32 index) {
        const u32 place =
            (piece.begin / kWordKeys + (piece.words() * index >> cut_bits)) * kWordKeys;
        return (row * round.tiles + tile) * round.tile_keys +
               std::clamp(place, piece.begin, piece.end);
      };
      const u32 index = turn & ((1U << cut_bits) - 1);
      mine = {cut(index), cut(index + 1)};
    }
    if (!body(Pieces(mine))) return;
  }
}

}  // namespace millrace::histogram
