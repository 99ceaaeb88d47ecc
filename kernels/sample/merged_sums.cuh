// The sums of a crowded tile in global memory, to which each of its pages' blocks adds its own.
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

  struct Parts {
    Upper upper;
    Lower lower;
  };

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

  [[nodiscard]] MILLRACE_DEVICE Parts fetch(i64 index) const {
    return {__ldcg(uppers_ + index), __ldcg(lowers_ + index)};
  }

  [[nodiscard]] MILLRACE_DEVICE Real<T> value_of(const Parts& parts, const Fixed& fixed) const {
    const u32 flags = parts.upper & Fixed::kFlags;
    const i128 upper = static_cast<i64>(parts.upper) >> Fixed::kFlagBits;
    return flags != 0 ? Fixed::flagged_value(flags)
                      : fixed.unscale((upper << lower_bits_) + parts.lower);
  }

 private:
  Upper* uppers_;
  Lower* lowers_;
  int lower_bits_;
};

}  // namespace millrace::sample
