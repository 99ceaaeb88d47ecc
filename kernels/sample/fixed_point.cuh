// Sums whose bits do not depend on the order of their terms.
//
// A sum is a signed integer in several 32-bit words, since only those have native atomics in shared
// memory. A term is added to the lowest word, and whoever sees a word wrap carries into the next.
// The top word counts in fours, which leaves its two low bits to record infinities of each sign; a
// NaN sets both.
#pragma once

#include <limits>

#include "../core/launch.cuh"
#include "plan.h"

namespace millrace::sample {

using i128 = __int128;

template <class R>
MILLRACE_DEVICE bool is_finite(R x) {
  return fabs(x) <= std::numeric_limits<R>::max();
}

// The biased exponent of a finite value, and 0 for any other.
template <class R>
MILLRACE_DEVICE u32 exponent_of(R x) {
  if (!is_finite(x)) return 0;
  if constexpr (std::is_same_v<R, f32>) {
    return bit_cast<u32>(fabs(x)) >> 23;
  } else {
    return static_cast<u32>(bit_cast<u64>(fabs(x)) >> 52);
  }
}

// The largest finite magnitude of `largest` and x.
template <class R>
MILLRACE_DEVICE R larger_finite(R largest, R x) {
  return is_finite(x) ? fmax(largest, fabs(x)) : largest;
}

MILLRACE_DEVICE u32 warp_max(u32 value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(kFullWarp, value);
#else
  for (int distance = 1; distance < kWarpSize; distance *= 2) {
    value = max(value, __shfl_xor_sync(kFullWarp, value, distance));
  }
  return value;
#endif
}

template <class T>
class FixedPoint {
  using R = Real<T>;
  static constexpr bool kIsShort = std::is_same_v<T, f16>;
  static constexpr int kExponentBias = std::numeric_limits<R>::max_exponent - 1;
  static constexpr int kFlagBits = 2;
  static constexpr u32 kPositive = 1;
  static constexpr u32 kNegative = 2;

 public:
  static constexpr int kWords = sum_words(sizeof(T));
  static constexpr int kMergedWords = merged_words(sizeof(T));
  // The largest gradient becomes at least 2^kBits. With under 2^(kBits + 2) for a term, that leaves
  // room for kMaxBlockTerms in a block's sum and kMaxPoints in a merged one.
  static constexpr int kBits = kIsShort ? 22 : (kWords == 2 ? 40 : 72);
  // Short terms start from the middle of the lowest word, and so hardly ever carry.
  static constexpr u32 kLowestStart = kIsShort ? 1U << 31 : 0;

  struct Sum {
    std::conditional_t<kWords == 2, i64, i128> value;
    u32 flags;
  };

  // The scale is in two factors, since it may be beyond the range of one.
  MILLRACE_DEVICE explicit FixedPoint(u32 largest_exponent)
      : shift_(kBits + kExponentBias - static_cast<int>(max(largest_exponent, 1U))) {}

  [[nodiscard]] MILLRACE_DEVICE R scale(R gradient) const { return shifted(gradient, shift_); }

  // Adds finite, scaled terms to the sums at `words` + offsets, whose words are `stride` apart. All
  // the lowest words go first, so that their latencies overlap.
  template <size_t kCount>
  static MILLRACE_DEVICE void add(u32* words, int stride, const std::array<int, kCount>& offsets,
                                  const std::array<R, kCount>& terms) {
    std::array<i64, kCount> rest;
    MILLRACE_UNROLL
    for (size_t i = 0; i < kCount; ++i) {
      if constexpr (kWords == 3) {
        const f64 upper = rint(terms[i] * 0x1p-32);
        const i64 lower = __double2ll_rn(fma(upper, -0x1p32, terms[i]));
        rest[i] = add_two_words(words + offsets[i], __double2ll_rn(upper), lower, stride);
      } else {
        const i64 term = kIsShort ? __float2int_rn(terms[i]) : __float2ll_rn(terms[i]);
        rest[i] = term + atomicAdd(words + offsets[i], static_cast<u32>(term));
      }
    }
    u32* top = words + (kWords - 1) * stride;
    u32 any = kIsShort ? 0 : 1;
    MILLRACE_UNROLL
    for (size_t i = 0; i < kCount; ++i) any |= static_cast<u32>(rest[i] >> 32);
    if (any == 0) return;
    MILLRACE_UNROLL
    for (size_t i = 0; i < kCount; ++i) {
      atomicAdd(top + offsets[i], static_cast<u32>(rest[i] >> 32) << kFlagBits);
    }
  }

  static MILLRACE_DEVICE void add_non_finite(u32* words, int stride, R term) {
    atomicOr(words + (kWords - 1) * stride,
             (term < 0 ? 0 : kPositive) | (term > 0 ? 0 : kNegative));
  }

  static MILLRACE_DEVICE Sum read(const u32* words, int stride) {
    const u32 top = words[(kWords - 1) * stride];
    Sum sum{static_cast<i32>(top) >> kFlagBits, top & (kPositive | kNegative)};
    MILLRACE_UNROLL
    for (int w = kWords - 2; w >= 0; --w) sum.value = sum.value << 32 | words[w * stride];
    sum.value -= kLowestStart;
    return sum;
  }

  [[nodiscard]] MILLRACE_DEVICE T round(const Sum& sum) const {
    if constexpr (kWords == 2) {
      return finish(static_cast<R>(sum.value), sum.flags);
    } else {
      return finish(to_f64(sum.value), sum.flags);
    }
  }

  // Adds a block's sum to a merged one in global memory, which starts as zeros.
  static MILLRACE_DEVICE void merge(u32* words, i64 stride, const Sum& sum) {
    i128 rest = sum.value;
    MILLRACE_UNROLL
    for (int w = 0; w < kMergedWords - 1; ++w, words += stride, rest >>= 32) {
      if (static_cast<u32>(rest) != 0) rest += atomicAdd(words, static_cast<u32>(rest));
    }
    if (rest != 0) atomicAdd(words, static_cast<u32>(rest) << kFlagBits);
    if (sum.flags != 0) atomicOr(words, sum.flags);
  }

  [[nodiscard]] MILLRACE_DEVICE T round_merged(const u32* words, i64 stride) const {
    const u32 top = __ldcg(words + (kMergedWords - 1) * stride);
    i128 value = static_cast<i32>(top) >> kFlagBits;
    MILLRACE_UNROLL
    for (int w = kMergedWords - 2; w >= 0; --w) value = value << 32 | __ldcg(words + w * stride);
    return finish(static_cast<R>(to_f64(value)), top & (kPositive | kNegative));
  }

 private:
  // Adds upper 2^32 + lower to two words, and returns what is left in its high half.
  static MILLRACE_DEVICE i64 add_two_words(u32* words, i64 upper, i64 lower, int stride) {
    upper += (lower + atomicAdd(words, static_cast<u32>(lower))) >> 32;
    return upper + atomicAdd(words + stride, static_cast<u32>(upper));
  }

  static MILLRACE_DEVICE R shifted(R x, int shift) {
    const auto power = [](int exponent) {
      using Bits = std::conditional_t<sizeof(R) == 4, u32, u64>;
      return bit_cast<R>(static_cast<Bits>(exponent + kExponentBias)
                         << (std::numeric_limits<R>::digits - 1));
    };
    return x * power(shift >> 1) * power(shift - (shift >> 1));
  }

  static MILLRACE_DEVICE f64 to_f64(i128 value) {
    const auto low = static_cast<i64>(value & ((i64{1} << 52) - 1));
    return fma(static_cast<f64>(static_cast<i64>(value >> 52)), 0x1p52, static_cast<f64>(low));
  }

  [[nodiscard]] MILLRACE_DEVICE T finish(R value, u32 flags) const {
    constexpr R kInfinity = std::numeric_limits<R>::infinity();
    value = shifted(value, -shift_);
    if (flags != 0)
      value = (flags & kPositive ? kInfinity : 0) - (flags & kNegative ? kInfinity : 0);
    return narrow<T>(value);
  }

  int shift_;
};

}  // namespace millrace::sample
