// Fixed-point sums of nearest's terms in global memory, to which any thread may add.
#pragma once

#include "fixed_point.cuh"
#include "pool_rows.h"

namespace millrace::sample {

// A scaled gradient in f64 has too many bits for one word of a sum. Its lower part takes these.
inline constexpr int kLowerBits = FixedPoint<f64>::kBits / 2;
inline constexpr f64 kUpperUnit = i64{1} << kLowerBits;

// Its lower part, not yet rounded, and its upper part as a whole number of units.
MILLRACE_DEVICE std::array<f64, 2> split_term(f64 term) {
  const f64 upper = rint(term / kUpperUnit);
  return {fma(upper, -kUpperUnit, term), upper};
}

// A row holds a pixel's channels side by side, since atomics cost the same for a whole sector as
// for one word of it. Whoever adds to a row or reads it must know its scale.
template <class T>
struct PoolSums {
  using R = Real<T>;
  using Fixed = FixedPoint<R>;
  static constexpr int kWords = pooled_words(sizeof(T));
  static_assert(kFlaggedSums * Fixed::kFlagBits == 32);

  u32 channels;
  u32 pitch;
  u32* flags;
  u64* words;

  PoolSums(const PoolRows& rows, const Context& context)
      : channels(rows.channels),
        pitch(rows.pitch),
        flags(context.at(rows.flags)),
        words(context.at(rows.words)) {}

  // A scaled gradient's part in one word of its sum. No word carries: each has room for all terms.
  static MILLRACE_DEVICE i64 part_of(R term, u32 word) {
    if constexpr (kWords == 1) {
      return __float2ll_rn(term);
    } else {
      const auto [lower, upper] = split_term(term);
      return __double2ll_rn(word == 0 ? lower : upper);
    }
  }

  MILLRACE_DEVICE void add(u32 row, u32 column, i64 parts) const {
    atomicAdd(reinterpret_cast<unsigned long long*>(words + row * pitch + column), parts);
  }

  MILLRACE_DEVICE void add_non_finite(u32 row, u32 channel, R term) const {
    const u32 sum = row * channels + channel;
    Fixed::add_non_finite(flags + sum / kFlaggedSums, sum % kFlaggedSums, term);
  }

  // Of this row and of more, so many apart, which have no flags.
  [[nodiscard]] MILLRACE_DEVICE R read(u32 row, u32 channel, const Fixed& fixed, u32 rows = 1,
                                       u32 apart = 0) const {
    const u32 sum = row * channels + channel;
    Vec<i64, kWords> parts{};
#pragma unroll 8
    for (u32 i = 0; i < rows; ++i, row += apart) {
      const auto own = reinterpret_cast<const Vec<i64, kWords>*>(words + row * pitch)[channel];
      MILLRACE_UNROLL
      for (int w = 0; w < kWords; ++w) parts[w] += own[w];
    }
    const u32 found = Fixed::flags_of(flags + sum / kFlaggedSums, sum % kFlaggedSums);
    typename Fixed::Sum total = parts[kWords - 1];
    if constexpr (kWords == 2) total = (total << kLowerBits) + parts[0];
    return found != 0 ? Fixed::flagged_value(found) : fixed.unscale(total);
  }
};

}  // namespace millrace::sample
