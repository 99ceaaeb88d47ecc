// Sums whose bits do not depend on the order of their terms.
//
// A sum is a signed integer in several 32-bit words, since only those have native atomics in shared
// memory. A term is added to the lowest word, and whoever sees a word wrap carries into the next.
// Two flags beside the sum record infinities of each sign; a NaN sets both.
#pragma once

#include <limits>

#include "addressing.cuh"
#include "plan.h"

namespace millrace::sample {

using i128 = __int128;

// x if it is finite, and NaN otherwise.
template <class R>
MILLRACE_DEVICE R finite_or_nan(R x) {
  return fma(x, R{0}, x);
}

// The largest finite magnitude among `largest` and the values.
template <class R, int N>
MILLRACE_DEVICE R largest_finite(R largest, const Vec<R, N>& values) {
  MILLRACE_UNROLL
  for (int i = 0; i < N; ++i) largest = fmax(largest, fabs(finite_or_nan(values[i])));
  return largest;
}

// The biased exponent of a magnitude.
MILLRACE_DEVICE u32 exponent_of(f32 magnitude) { return bit_cast<u32>(magnitude) >> 23; }
MILLRACE_DEVICE u32 exponent_of(f64 magnitude) { return bit_cast<u64>(magnitude) >> 52; }

// A cell in shared memory holds a word of notes, and then the sums of a thread's channels. The
// notes are the flags of each sum and, above those, the carries of sums that have one word only.
template <class T>
class FixedPoint {
  using R = Real<T>;
  static constexpr DType kDType =
      sizeof(T) == 8 ? DType::kF64 : (std::is_same_v<T, f16> ? DType::kF16 : DType::kF32);
  // Terms for f16 are so short that one signed word hardly ever wraps.
  static constexpr bool kIsShort = std::is_same_v<T, f16>;
  static constexpr int kExponentBias = std::numeric_limits<R>::max_exponent - 1;
  static constexpr u32 kPositive = 1;
  static constexpr u32 kNegative = 2;

 public:
  static constexpr int kFlagBits = 2;
  static constexpr u32 kFlags = kPositive | kNegative;
  static constexpr int kWords = sum_words(kDType);
  // The largest gradient becomes at least 2^kBits. With under 2^(kBits + 2) for a term, that leaves
  // room for most_block_terms in a block's sum and kMaxPoints in a merged one.
  static constexpr int kBits = kIsShort ? 20 : (kWords == 3 ? 72 : 40);

  using Sum = std::conditional_t<kWords == 3, i128, i64>;

  MILLRACE_DEVICE FixedPoint(u32 largest_exponent, int depth) : depth_(depth) {
    constexpr u32 kLeast =
        kIsShort ? kExponentBias - 24 : 1;  // the exponent of the smallest gradient
    const int shift = kBits + kExponentBias - static_cast<int>(max(largest_exponent, kLeast));
    up_ = power_of_two(shift);
    down_ = power_of_two(-shift);
  }

  [[nodiscard]] MILLRACE_DEVICE R scale(R gradient) const { return times(gradient, up_); }

  // Adds a finite, scaled gradient times each weight to one channel of each cell. All the lowest
  // words go first, so that their latencies overlap.
  template <size_t kCount>
  MILLRACE_DEVICE void add(const std::array<u32*, kCount>& cells, int channel,
                           const std::array<R, kCount>& weights, R gradient) const {
    const int lowest = 1 + channel * kWords;
    if constexpr (kIsShort) {
      std::array<i32, kCount> terms;
      std::array<i32, kCount> before;
      u32 near_wrapping = 0;
      MILLRACE_UNROLL
      for (size_t i = 0; i < kCount; ++i) {
        terms[i] = term_of(weights[i], gradient)[0];
        before[i] = static_cast<i32>(atomicAdd(cells[i] + lowest, terms[i]));
        near_wrapping |= before[i] + (1U << 30);
      }
      if (near_wrapping >> 31 == 0) [[likely]]
        return;
      MILLRACE_UNROLL
      for (size_t i = 0; i < kCount; ++i) {
        const auto carry = static_cast<u32>((i64{before[i]} + terms[i] + (1U << 31)) >> 32);
        if (carry != 0) atomicAdd(cells[i], carry << (kAllFlagBits + channel * carry_bits(depth_)));
      }
    } else {
      std::array<u32, kCount> carried;
      MILLRACE_UNROLL
      for (size_t i = 0; i < kCount; ++i)
        carried[i] = add_below_top(cells[i] + lowest, term_of(weights[i], gradient));
      MILLRACE_UNROLL
      for (size_t i = 0; i < kCount; ++i) atomicAdd(cells[i] + lowest + kWords - 1, carried[i]);
    }
  }

  // Adds the sum of one channel in another cell, which has the same scale and no notes.
  static MILLRACE_DEVICE void add_cell(u32* cell, const u32* other) {
    static_assert(!kIsShort);
    u64 carried = 0;
    MILLRACE_UNROLL
    for (int w = 1; w <= kWords; ++w) {
      carried += other[w];
      carried = (carried + atomicAdd(cell + w, static_cast<u32>(carried))) >> 32;
    }
  }

  static MILLRACE_DEVICE void add_non_finite(u32* cell, int channel, R term) {
    const u32 flags = (term < 0 ? 0 : kPositive) | (term > 0 ? 0 : kNegative);
    atomicOr(cell, flags << channel * kFlagBits);
  }

  // The value of a sum whose cell has no notes, as nearly all do.
  [[nodiscard]] MILLRACE_DEVICE R read_plain(const u32* cell, int channel) const {
    if constexpr (kIsShort) {
      return times(static_cast<R>(static_cast<i32>(cell[1 + channel])), down_);
    } else {
      return unscale(sum_of(cell, channel));
    }
  }

  [[nodiscard]] MILLRACE_DEVICE R read(const u32* cell, int channel) const {
    const u32 flags = flags_of(cell, channel);
    return flags != 0 ? flagged_value(flags) : unscale(sum_of(cell, channel));
  }

  static MILLRACE_DEVICE u32 flags_of(const u32* cell, int channel) {
    return *cell >> channel * kFlagBits & kFlags;
  }

  [[nodiscard]] MILLRACE_DEVICE Sum sum_of(const u32* cell, int channel) const {
    const u32* words = cell + 1 + channel * kWords;
    Sum sum = static_cast<i32>(words[kWords - 1]);
    if constexpr (kIsShort) {
      // The counts are signed, so each has borrowed from the next.
      const int bits = carry_bits(depth_);
      u32 counts = *cell >> kAllFlagBits;
      for (int j = 0; j < channel; ++j) counts = (counts + (1U << (bits - 1))) >> bits;
      sum += i64{static_cast<i32>(counts << (32 - bits)) >> (32 - bits)} << 32;
    } else {
      MILLRACE_UNROLL
      for (int w = kWords - 2; w >= 0; --w) sum = sum << 32 | words[w];
    }
    return sum;
  }

  [[nodiscard]] MILLRACE_DEVICE R unscale(R sum) const { return times(sum, down_); }
  [[nodiscard]] MILLRACE_DEVICE R unscale(i64 sum) const { return unscale(static_cast<R>(sum)); }

  [[nodiscard]] MILLRACE_DEVICE R unscale(i128 sum) const {
    const auto high = static_cast<f64>(static_cast<i64>(sum >> 52));
    const auto low = static_cast<f64>(static_cast<i64>(sum & ((i64{1} << 52) - 1)));
    return times(static_cast<R>(fma(high, 0x1p52, low)), down_);
  }

  // What the flagged terms add up to: zero, an infinity or NaN.
  static MILLRACE_DEVICE R flagged_value(u32 flags) {
    constexpr R kInfinity = std::numeric_limits<R>::infinity();
    return ((flags & kPositive) != 0 ? kInfinity : 0) - ((flags & kNegative) != 0 ? kInfinity : 0);
  }

 private:
  static constexpr int kAllFlagBits = kFlagBits * tuning::kChunk;

  // Its parts count in units of one word after another.
  using Term = std::array<std::conditional_t<kIsShort, i32, i64>, std::max(kWords - 1, 1)>;

  // In two factors, since the scale of a tiny or a huge gradient is beyond the range of one.
  using Power = std::array<R, 2>;

  static MILLRACE_DEVICE Power power_of_two(int exponent) {
    const auto factor = [](int part) {
      using Bits = std::conditional_t<sizeof(R) == 4, u32, u64>;
      return bit_cast<R>(static_cast<Bits>(part + kExponentBias)
                         << (std::numeric_limits<R>::digits - 1));
    };
    if (kIsShort) return {factor(exponent), 1};
    return {factor(exponent >> 1), factor(exponent - (exponent >> 1))};
  }

  static MILLRACE_DEVICE R times(R x, const Power& power) { return x * power[0] * power[1]; }

  // Of a finite, scaled gradient.
  static MILLRACE_DEVICE Term term_of(R weight, R gradient) {
    if constexpr (kIsShort) {
      constexpr f32 kRounder = 0x1.8p23F;  // adding it leaves a whole number in the low bits
      return {bit_cast<i32>(fma(weight, gradient, kRounder)) - bit_cast<i32>(kRounder)};
    } else if constexpr (kWords == 3) {
      const f64 term = weight * gradient;
      const f64 upper = rint(term * 0x1p-32);
      return {__double2ll_rn(fma(upper, -0x1p32, term)), __double2ll_rn(upper)};
    } else {
      return {__float2ll_rn(weight * gradient)};
    }
  }

  // Adds a term to all the words but the top one, and returns what that one must be given.
  static MILLRACE_DEVICE u32 add_below_top(u32* words, const Term& term) {
    i64 carried = 0;
    MILLRACE_UNROLL
    for (int w = 0; w < kWords - 1; ++w) {
      carried += term[w];
      carried = (carried + atomicAdd(words + w, static_cast<u32>(carried))) >> 32;
    }
    return carried;
  }

  int depth_;
  Power up_;
  Power down_;
};

}  // namespace millrace::sample
