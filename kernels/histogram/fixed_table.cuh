// Integer sums of 64 or 96 bits in shared memory, where the order of the atomics does not matter.
#pragma once

#include "crowds.cuh"
#include "plan.h"

namespace millrace::histogram {

// In two's complement.
template <int kWords>
using Fixed = std::conditional_t<kWords == 2, u64, __uint128_t>;

MILLRACE_DEVICE f64 power_of_two(int exponent) {
  return __hiloint2double((1023 + exponent) << 20, 0);
}

// The bits that a term may have above the point, so that `terms` of them fit 64 bits with a sign.
MILLRACE_DEVICE int term_bits(u32 terms) { return min(31 + __clz(static_cast<int>(terms)), 50); }

// Rounds a product below 2^51. A third word holds 32 bits below the point.
template <int kWords>
MILLRACE_DEVICE Fixed<kWords> to_fixed(f64 weight, f64 factor) {
  constexpr f64 kWhole = 0x1.8p52;  // adding it rounds to an integer, in the low bits of the sum
  const auto low_bits = [](f64 sum) { return bit_cast<i64>(sum) - bit_cast<i64>(f64{kWhole}); };
  const f64 whole = fma(weight, factor, kWhole);
  if constexpr (kWords == 2) {
    return low_bits(whole);
  } else {
    const f64 fraction = fma(fma(weight, factor, kWhole - whole), 0x1p32, kWhole);
    return (static_cast<Fixed<3>>(low_bits(whole)) << 32) + low_bits(fraction);
  }
}

// The table starts the block's dynamic shared memory, zeroed: a plane for each word of the sums,
// lowest first. Lanes that use different copies of a bin never share a bank.
//
// Atomics of a warp on one address run one after another. Where copies are too few for that not to
// matter, a warp whose threads meet keys twice has two remedies. Each thread holds back one such
// key and sums its terms in registers, which suits runs. And the first of them to ask for a seat
// get aliases: several slots after the bins, picked by lane, which suits a few frequent values.
template <int kWords>
class FixedTable {
 public:
  using Term = Fixed<kWords>;

  // A barrier must follow. Keys from `bins` on are dropped: into a spare slot for each lane, which
  // is cheaper than a branch.
  MILLRACE_DEVICE FixedTable(const TableShape& shape, u32 bins)
      : shape_(shape),
        bins_(bins),
        spare_(bins + (lane_id() >> floor_log2(shape.copies))),
        mine_(__cvta_generic_to_shared(dynamic_shared<u32>() + (lane_id() & (shape.copies - 1)))) {
    for (u32 seat = threadIdx.x; seat < kSeats; seat += blockDim.x) seats()[seat] = kNoKey;
  }

  [[nodiscard]] MILLRACE_DEVICE u32 slot_of(u32 key) const { return key < bins_ ? key : spare_; }

  // term(i) belongs to keys[i], which has been through slot_of(). The whole warp calls this.
  template <class TermOf>
  MILLRACE_DEVICE void add(u32 (&keys)[kItems], TermOf term) {
    if (shape_.has_aliases()) thin_crowds(keys, term);
    MILLRACE_UNROLL
    for (int first = 0; first < kItems; first += kAtOnce) {
      u32 some[kAtOnce];
      Term terms[kAtOnce];
      MILLRACE_UNROLL
      for (int i = 0; i < kAtOnce; ++i) {
        some[i] = keys[first + i];
        terms[i] = term(first + i);
      }
      add_at_once(some, terms);
    }
  }

  // The whole block calls this between its last add() and its first sum().
  MILLRACE_DEVICE void finish() const {
    add_at_once<1>({slot_of(held_key_)}, {held_});
    __syncthreads();
    if (!shape_.has_aliases()) return;
#pragma unroll 1
    for (u32 i = threadIdx.x; i < kSeats * kCalmCopies; i += blockDim.x) {
      const u32 key = seats()[i / kCalmCopies];
      if (key == kNoKey) continue;
      const u32 alias = bins_ + kWarpSize + (i >> floor_log2(shape_.copies));
      add_at_once<1>({key}, {static_cast<Term>(read(alias, i & (shape_.copies - 1)))});
    }
    __syncthreads();
  }

  // Rounded once.
  [[nodiscard]] MILLRACE_DEVICE f64 sum(u32 bin) const {
    if (shape_.copies == 1) return only_sum(bin);
    __int128_t total = read(bin, lane_id() & (shape_.copies - 1));
#pragma unroll 1
    for (u32 turn = 1; turn < shape_.copies; ++turn) {
      total += read(bin, (lane_id() + turn) & (shape_.copies - 1));
    }
    return rounded(total);
  }

  // The same, for a table with one copy.
  [[nodiscard]] MILLRACE_DEVICE f64 only_sum(u32 bin) const {
    __builtin_assume(shape_.copies == 1);
    const __int128_t total = read(bin, 0);
    return kWords == 2 ? static_cast<f64>(static_cast<i64>(total)) : rounded(total);
  }

  [[nodiscard]] MILLRACE_DEVICE bool has_any(int plane, u32 bin) const {
    u32 bits = 0;
#pragma unroll 1
    for (u32 copy = 0; copy < shape_.copies; ++copy) bits |= word(plane, bin, copy);
    return bits != 0;
  }

 private:
  static constexpr int kAtOnce = 4;
  static constexpr u32 kNoKey = 1U << 31;

  static MILLRACE_DEVICE u32* seats() {
    __shared__ u32 keys[kSeats];
    return keys;
  }

  // With 32-bit addresses, each is one multiply-add.
  static MILLRACE_DEVICE u32 add_shared(u32 address, u32 amount) {
    u32 old = 0;
    asm volatile("atom.shared.add.u32 %0, [%1], %2;" : "=r"(old) : "r"(address), "r"(amount));
    return old;
  }

  static MILLRACE_DEVICE f64 rounded(__int128_t total) {
    const auto high = static_cast<f64>(static_cast<i64>(total >> 48));
    const auto low = static_cast<f64>(static_cast<i64>(total) & 0xffffffffffff);
    return fma(high, 0x1p48, low) * (kWords == 2 ? 1 : 0x1p-32);
  }

  static MILLRACE_DEVICE u32 seat_of(u32 key) { return key * kGoldenRatio >> (32 - kSeatBits); }

  [[nodiscard]] MILLRACE_DEVICE u32 word(int plane, u32 bin, u32 copy) const {
    return dynamic_shared<u32>()[plane * shape_.plane + padded(bin) * shape_.copies + copy];
  }

  [[nodiscard]] MILLRACE_DEVICE __int128_t read(u32 bin, u32 copy) const {
    const auto whole =
        static_cast<i64>(u64{word(kWords - 1, bin, copy)} << 32 | word(kWords - 2, bin, copy));
    return kWords == 2 ? whole : (__int128_t{whole} << 32) + word(0, bin, copy);
  }

  template <class TermOf>
  MILLRACE_DEVICE void thin_crowds(u32 (&keys)[kItems], TermOf term) {
    const bool has_twin = (keys[0] < bins_) & ((keys[0] == keys[1]) | (keys[0] == keys[2]));
    const int twins = __popc(__ballot_sync(kFullWarp, has_twin));
    if (twins < kCrowdedPairs) return;
    if (twins >= kRunPairs) {
      if (has_twin && keys[0] != held_key_) {
        add_at_once<1>({slot_of(std::exchange(held_key_, keys[0]))}, {std::exchange(held_, 0)});
      }
      MILLRACE_UNROLL
      for (int i = 0; i < kItems; ++i) {
        if (keys[i] != held_key_) continue;
        held_ += term(i);
        keys[i] = spare_;
      }
      return;
    }

    u32& wanted = seats()[seat_of(keys[0])];
    if (has_twin && peek_shared(wanted) == kNoKey) atomicCAS(&wanted, kNoKey, keys[0]);
    const int copy_bits = floor_log2(shape_.copies);
    const u32 first_alias = bins_ + kWarpSize + (lane_id() % kCalmCopies >> copy_bits);
    MILLRACE_UNROLL
    for (u32& key : keys) {
      const u32 seat = seat_of(key);
      if (peek_shared(seats()[seat]) == key) key = first_alias + seat * (kCalmCopies >> copy_bits);
    }
  }

  // Shared memory has no 64-bit addition, so each word's carry goes into the next. The terms go
  // word by word, so that their atomics overlap.
  template <int N>
  MILLRACE_DEVICE void add_at_once(const u32 (&keys)[N], const Term (&terms)[N]) const {
    u64 upper[N];
    u32 old[N] = {};
    const auto add_word = [&](int plane, int i, u32 amount) {
      const u32 first = mine_ + plane * shape_.plane * 4;
      return add_shared(first + padded(keys[i]) * (shape_.copies * 4), amount);
    };
    const auto carry = [&](int i, u32 amount) { return (u64{old[i]} + amount) >> 32; };
    MILLRACE_UNROLL
    for (int i = 0; i < N; ++i) old[i] = add_word(0, i, static_cast<u32>(terms[i]));
    MILLRACE_UNROLL
    for (int i = 0; i < N; ++i) {
      upper[i] = static_cast<u64>(terms[i] >> 32) + carry(i, static_cast<u32>(terms[i]));
      old[i] = add_word(1, i, static_cast<u32>(upper[i]));
    }
    MILLRACE_UNROLL
    for (int i = 0; kWords == 3 && i < N; ++i) {
      add_word(2, i, static_cast<u32>((upper[i] >> 32) + carry(i, static_cast<u32>(upper[i]))));
    }
  }

  const TableShape& shape_;
  u32 bins_;
  u32 spare_;
  u32 mine_;  // a shared address
  u32 held_key_ = kNoKey;
  Term held_ = 0;
};

}  // namespace millrace::histogram
