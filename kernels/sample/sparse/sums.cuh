// The fixed-point sums of an owner's elements, for a range of their ranks.
//
// A first pass over the terms gives each sum the scale of its largest, and a second adds them.
// Where elements have many terms, each has several cells, so that lanes do not queue at one.
#pragma once

#include "bitmap.cuh"
#include "owned_terms.cuh"

namespace millrace::sample {

template <class T>
class Sums {
  using R = Real<T>;
  using Fixed = FixedPoint<R>;

 public:
  // `cells` is shared memory, with room for `room`. The whole team must call this.
  MILLRACE_DEVICE Sums(OwnedTerms<T>& owned, const Bitmap& bitmap, u32 first, u32 count, u32* cells,
                       u32 room)
      : bitmap_(bitmap),
        first_(first),
        count_(count),
        copy_bits_(copy_bits_for(min(room, owned.count()), count)),
        cells_(cells) {
    auto* words = reinterpret_cast<uint4*>(cells);
#pragma unroll 1
    for (u32 i = threadIdx.x; 4 * i < count * kCellWords << copy_bits_; i += kThreads)
      words[i] = {};
    Team::sync();
    owned.for_each([&](const Handful<T>& terms) { announce(terms); });
    owned.for_each([&](const Handful<T>& terms) { add(terms); });
    if (copy_bits_ > 0) fold_copies();
  }

  // Those in one stripe, by one warp.
  MILLRACE_DEVICE void write(u32 turn, Address stripe) const {
    const u32 begin = max(bitmap_.rank_of(turn * kPerStripe), first_);
    const u32 end = min(bitmap_.rank_of((turn + 1) * kPerStripe), first_ + count_);
#pragma unroll 1
    for (u32 rank = begin + lane_id(); rank < end; rank += kWarpSize) {
      const u32* cell = cell_at(rank - first_);
      store_at(stripe + (*cell >> kPlaceShift) % kPerStripe * u32{sizeof(T)},
               narrow<T>(scale_of(*cell).read(cell, 0)));
    }
  }

 private:
  static constexpr u32 kThreads = Team::kThreads;
  static constexpr u32 kPerStripe = Terms<T>::kPerStripe;
  static constexpr u32 kHandful = std::tuple_size_v<Handful<T>>;
  static constexpr u32 kCellWords = 1 + Fixed::kWords;
  // Above its flags, the notes of a first cell hold its place in the stripe, and then its exponent.
  static constexpr int kPlaceShift = 8;
  static constexpr int kExponentShift = 20;
  static_assert(kPerStripe << kPlaceShift <= 1U << kExponentShift);

  // A term's first cell and its notes, if it has one in this range.
  struct Found {
    bool exists;
    u32* cell;
    u32 notes;
  };

  // So that the copies of all the sums are fewer than `cells`.
  static MILLRACE_DEVICE int copy_bits_for(u32 cells, u32 sums) {
    const int bits = floor_log2(cells | 1) - floor_log2(sums | 1) - 1;
    return max(min(bits, floor_log2(kWarpSize)), 0);
  }

  static MILLRACE_DEVICE Fixed scale_of(u32 notes) { return {notes >> kExponentShift, 1}; }

  [[nodiscard]] MILLRACE_DEVICE u32* cell_at(u32 i) const {
    return cells_ + i * (kCellWords << copy_bits_);
  }

  [[nodiscard]] MILLRACE_DEVICE std::array<Found, kHandful> find(const Handful<T>& terms) const {
    std::array<Found, kHandful> found;
    MILLRACE_UNROLL
    for (u32 k = 0; k < kHandful; ++k) {
      const u32 i = bitmap_.rank_of(terms[k].place()) - first_;
      found[k].exists = terms[k].value != 0 && i < count_;
      found[k].cell = cell_at(found[k].exists ? i : 0);
    }
    MILLRACE_UNROLL
    for (Found& one : found) one.notes = peek_shared(*one.cell);
    return found;
  }

  MILLRACE_DEVICE void announce(const Handful<T>& terms) const {
    const auto found = find(terms);
    MILLRACE_UNROLL
    for (u32 k = 0; k < kHandful; ++k) {
      const u32 notes = terms[k].exponent() << kExponentShift | terms[k].place() % kPerStripe
                                                                    << kPlaceShift;
      if (found[k].exists && found[k].notes < notes) atomicMax(found[k].cell, notes);
    }
  }

  MILLRACE_DEVICE void add(const Handful<T>& terms) const {
    const auto found = find(terms);
    const u32 copy = lane_id() % (1U << copy_bits_) * kCellWords;
    std::array<u32*, kHandful> cells;
    std::array<R, kHandful> scaled;
    MILLRACE_UNROLL
    for (u32 k = 0; k < kHandful; ++k) {
      const bool is_finite = isfinite(terms[k].value);
      if (found[k].exists && !is_finite) [[unlikely]]
        Fixed::add_non_finite(found[k].cell, 0, terms[k].value);
      // A term that does not count adds zero to a cell of the lane's own, which saves a branch.
      const bool counts = found[k].exists && is_finite;
      cells[k] = counts ? found[k].cell + copy : cells_ + lane_id() * kCellWords;
      scaled[k] = counts ? scale_of(found[k].notes).scale(terms[k].value) : 0;
    }
    scale_of(0).add(cells, 0, scaled, 1);
  }

  MILLRACE_DEVICE void fold_copies() const {
#pragma unroll 1
    for (u32 i = threadIdx.x; i < count_ << copy_bits_; i += kThreads) {
      if (i % (1U << copy_bits_) > 0)
        Fixed::add_cell(cell_at(i >> copy_bits_), cells_ + i * kCellWords);
    }
    Team::sync();
  }

  const Bitmap& bitmap_;
  u32 first_;
  u32 count_;
  int copy_bits_;
  u32* cells_;
};

}  // namespace millrace::sample
