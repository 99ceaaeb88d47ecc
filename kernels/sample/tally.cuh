// A block's count of its points by tile, with which it asks each list for room only once.
//
// A point is a resident of the first tile that it touches, and a visitor of the others. The block
// counts both in shared memory, and settles with the lists. Residents then get slots, which order
// them by tile, and each slot has an entry of a list.
#pragma once

#include "halves.cuh"
#include "streaks.cuh"
#include "tile_lists.cuh"

namespace millrace::sample {

// A tile of an image, and an exponent that its gradients reach. From the highest bits down, a mark
// holds the exponent, whether the tile's record is known to have it, and the tile.
class Mark {
 public:
  Mark() = default;
  MILLRACE_DEVICE explicit Mark(u32 bits) : bits_(bits) {}

  static MILLRACE_DEVICE Mark on_record(u32 tile, u32 exponent) {
    return Mark(exponent << kExponentShift | kOnRecord | tile);
  }
  static MILLRACE_DEVICE Mark of_no_tile() { return Mark(~0U); }

  MILLRACE_DEVICE void raise(u32 exponent) {
    bits_ = max(bits_, exponent << kExponentShift | tile());
  }

  [[nodiscard]] MILLRACE_DEVICE u32 bits() const { return bits_; }
  [[nodiscard]] MILLRACE_DEVICE u32 tile() const { return bits_ & (kOnRecord - 1); }
  [[nodiscard]] MILLRACE_DEVICE u32 exponent() const { return bits_ >> kExponentShift; }
  [[nodiscard]] MILLRACE_DEVICE bool is_news() const { return (bits_ & kOnRecord) == 0; }

 private:
  static constexpr int kExponentShift = kParcelTileBits + 1;
  static constexpr u32 kOnRecord = 1U << kParcelTileBits;

  u32 bits_;
};

// Tiles are numbered within the image. An entry is counted from the start of the first page.
class Tally {
 public:
  struct Seat {
    u32 entry;
    Mark mark;
  };

  // `memory` is shared, and holds tally_bytes.
  MILLRACE_DEVICE Tally(const Tiles& tiles, const TileLists& lists, const Batches& batches,
                        u32 image, void* memory)
      : tiles_(tiles),
        lists_(lists),
        bins_(shared_address(memory)),
        counts_(bins_ + (batches.image_tiles + 1) * sizeof(Bin)),
        nowhere_(batches.image_tiles),
        first_tile_(image * batches.image_tiles) {
    keep(bins_, counts_);
  }

  // Stands for the tile of the points that touch none.
  [[nodiscard]] MILLRACE_DEVICE u32 nowhere() const { return nowhere_; }

  // Every thread of the block must call this.
  MILLRACE_DEVICE void clear() const {
#pragma unroll 1
    for (u32 tile = threadIdx.x; tile <= nowhere_; tile += blockDim.x)
      counts_of(tile) = exponent_in(tile) = 0;
    __syncthreads();
  }

  // Returns its rank among the tile's. Whole warps call this.
  [[nodiscard]] MILLRACE_DEVICE u32 count_resident(u32 tile) const {
    const Streaks streaks(tile);
    const u32 length = streaks.length();
    return streaks.count_from(streaks.leads() ? low_of(atomicAdd(&counts_of(tile), length)) : 0);
  }

  MILLRACE_DEVICE void count_visitor(u32 tile, u32 exponent) const {
    atomicMax(&exponent_in(tile), exponent);
    atomicAdd(&counts_of(tile), halves(1, 0));
  }

  // Every thread of the block must call this, after a barrier.
  MILLRACE_DEVICE void settle() const {
#pragma unroll 1
    for (u32 tile = threadIdx.x; tile <= nowhere_; tile += blockDim.x) {
      const u32 residents = low_of(counts_of(tile));
      const u32 points = residents + high_of(counts_of(tile));
      if (points == 0) continue;
      const u32 slot = atomicAdd(&slots_given(), residents);
      counts_of(tile) = halves(slot + residents, slot);
      bin_of(tile) = tile == nowhere_ ? Bin{kNoEntry, kNoEntry, 0, Mark::of_no_tile().bits()}
                                      : claim(tile, slot, points);
    }
    __syncthreads();
  }

  [[nodiscard]] MILLRACE_DEVICE u32 slot_of(u32 tile, u32 rank) const {
    return low_of(counts_of(tile)) + rank;
  }

  [[nodiscard]] MILLRACE_DEVICE Seat seat_at(u32 tile, u32 slot) const {
    const Bin bin = bin_of(tile);
    return {(slot < bin.turn ? bin.first : bin.second) + slot, Mark(bin.mark)};
  }

  // Returns its entry. Visitors are numbered on from the residents' slots, which must all have been
  // looked up.
  [[nodiscard]] MILLRACE_DEVICE u32 seat_visitor(u32 tile) const {
    return seat_at(tile, high_of(atomicAdd(&counts_of(tile), halves(1, 0)))).entry;
  }

  // Where there are no bins, points go straight to the lists in two steps, so that several atomics
  // can be in flight. Whole warps call both.
  [[nodiscard]] MILLRACE_DEVICE Standing ask_directly(u32 tile) const {
    const Streaks streaks(tile);
    return lists_.claim_if(streaks.leads() && tile != nowhere_, first_tile_ + tile,
                           streaks.length());
  }

  [[nodiscard]] MILLRACE_DEVICE Seat seat_directly(u32 tile, const Standing& answer) const {
    const Streaks streaks(tile);
    const u32 position = streaks.count_from(answer.points);
    const Mark mark = Mark::on_record(tile, streaks.from_leader(answer.largest_exponent));
    if (tile == nowhere_) return {kNoEntry, Mark::of_no_tile()};
    lists_.note_taken(tiles_, first_tile_ + tile, position, 1);
    return {entry_at(tile, position), mark};
  }

  // Passes on the marks that are news. Those with the same tile as the highest share an atomic.
  // Whole warps call this.
  MILLRACE_DEVICE void report(Mark mark, bool has_bins) const {
    const Mark top(warp_max(mark.is_news() ? mark.bits() : 0));
    if (top.bits() == 0) return;
    const auto pass_on = [&](Mark news) {
      if (has_bins) {
        atomicMax(&exponent_in(news.tile()), news.exponent());
      } else {
        lists_.raise(first_tile_ + news.tile(), news.exponent());
      }
    };
    if (lane_id() == 0) pass_on(top);
    if (mark.is_news() && mark.tile() != top.tile()) pass_on(mark);
  }

  // Puts the bins' exponents on record. Every thread of the block must call this.
  MILLRACE_DEVICE void finish() const {
    __syncthreads();
#pragma unroll 1
    for (u32 tile = threadIdx.x; tile < nowhere_; tile += blockDim.x) {
      const u32 exponent = exponent_in(tile);
      if (exponent > 0 && exponent > Mark(bin_of(tile).mark).exponent())
        lists_.raise(first_tile_ + tile, exponent);
    }
  }

 private:
  [[nodiscard]] MILLRACE_DEVICE Bin& bin_of(u32 tile) const {
    return *shared_at<Bin>(bins_ + tile * sizeof(Bin));
  }

  // Its residents, and above those its visitors; once settled, the residents' first slot and the
  // next visitor's. They lie apart from the bins, so as to use every bank.
  [[nodiscard]] MILLRACE_DEVICE u32& counts_of(u32 tile) const {
    return *shared_at<u32>(counts_ + tile * sizeof(u32));
  }
  [[nodiscard]] MILLRACE_DEVICE u32& exponent_in(u32 tile) const {
    return counts_of(nowhere_ + 1 + tile);
  }
  // The points that touch no tile have no use for their exponent's word.
  [[nodiscard]] MILLRACE_DEVICE u32& slots_given() const { return exponent_in(nowhere_); }

  [[nodiscard]] MILLRACE_DEVICE Bin claim(u32 tile, u32 slot, u32 points) const {
    const auto [start, exponent] = lists_.claim_if(true, first_tile_ + tile, points);
    lists_.note_taken(tiles_, first_tile_ + tile, start, points);
    const u32 room = tiles_.page.value - tiles_.page.divmod(start).remainder;
    const u32 turn = slot + room;
    return {entry_at(tile, start) - slot, points > room ? entry_at(tile, start + room) - turn : 0,
            turn, Mark::on_record(tile, exponent).bits()};
  }

  [[nodiscard]] MILLRACE_DEVICE u32 entry_at(u32 tile, u32 position) const {
    const auto [page, rest] = lists_.find(tiles_, first_tile_ + tile, position);
    return page * tiles_.page.value + rest;
  }

  const Tiles& tiles_;
  const TileLists& lists_;
  u32 bins_;  // these two in shared memory
  u32 counts_;
  u32 nowhere_;
  u32 first_tile_;
};

}  // namespace millrace::sample
