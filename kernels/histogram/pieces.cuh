// How the second pass of partition.h deals a block's pieces to its threads.
#pragma once

#include "shares.cuh"

namespace millrace::histogram {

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
  const u32 row = round.buckets.divide(share.span.bucket);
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
