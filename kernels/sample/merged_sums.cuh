// The sums of a crowded tile in global memory, to which each of its parts' blocks adds its own.
//
// A sum has an upper and a lower part. The lower takes so few bits of each block's that it never
// carries, so no thread waits for an atomic's answer. The upper counts in fours, which leaves its
// low bits to the flags.
#pragma once

#include "../core/block.cuh"
#include "fixed_point.cuh"

namespace millrace::sample {

template <class T>
class MergedSums {
  using Fixed = FixedPoint<T>;
  using Upper = unsigned long long;
  using Lower = std::conditional_t<sizeof(T) == 8, Upper, u32>;

  // Those of the upper part, less its sign and its flags, that are left for counting terms.
  static constexpr int kSpareBits = 63 - Fixed::kFlagBits - (Fixed::kBits + 2);
  static_assert(8 * int{sizeof(Lower)} + kSpareBits > kMergedCountBits);

 public:
  static constexpr int kWords = (sizeof(Upper) + sizeof(Lower)) / sizeof(u32);
  static_assert(kWords == merged_words(sizeof(T)));

  // `words` holds `count` sums, of a list with so many points.
  MILLRACE_DEVICE MergedSums(u32* words, i64 count, u32 points)
      : uppers_(reinterpret_cast<Upper*>(words)),
        lowers_(reinterpret_cast<Lower*>(uppers_ + count)),
        lower_bits_(max(floor_log2(points) + 1 - kSpareBits, 0)) {
    __builtin_assume(__isGlobal(words));
  }

  MILLRACE_DEVICE void add(i64 index, typename Fixed::Sum sum, u32 flags) const {
    const auto upper = static_cast<Upper>(sum >> lower_bits_) << Fixed::kFlagBits;
    const Lower lower = static_cast<Lower>(sum) & ((Lower{1} << lower_bits_) - 1);
    if (upper != 0) atomicAdd(uppers_ + index, upper);
    if (lower != 0) atomicAdd(lowers_ + index, lower);
    if (flags != 0) atomicOr(uppers_ + index, flags);
  }

  // The whole block writes the values of `count` sums.
  MILLRACE_DEVICE void read(i64 first, u32 count, const Fixed& fixed, Real<T>* values) const {
    constexpr int kInFlight = tuning::kMergedInFlight;
#pragma unroll 1
    for (u32 i = threadIdx.x; i < count;) {
      std::array<Upper, kInFlight> uppers;
      std::array<Lower, kInFlight> lowers;
      MILLRACE_UNROLL
      for (int k = 0; k < kInFlight; ++k) {
        const u32 wanted = min(i + k * blockDim.x, count - 1);
        uppers[k] = __ldcg(uppers_ + first + wanted);
        lowers[k] = __ldcg(lowers_ + first + wanted);
      }
      MILLRACE_UNROLL
      for (int k = 0; k < kInFlight && i < count; ++k, i += blockDim.x)
        values[i] = value_of(uppers[k], lowers[k], fixed);
    }
  }

 private:
  [[nodiscard]] MILLRACE_DEVICE Real<T> value_of(Upper upper, Lower lower,
                                                 const Fixed& fixed) const {
    if ((upper | lower) == 0) return 0;
    if (const u32 flags = upper & Fixed::kFlags; flags != 0) return Fixed::flagged_value(flags);
    const i128 fours = static_cast<i64>(upper) >> Fixed::kFlagBits;
    return fixed.unscale((fours << lower_bits_) + lower);
  }

  Upper* uppers_;
  Lower* lowers_;
  int lower_bits_;
};

}  // namespace millrace::sample
