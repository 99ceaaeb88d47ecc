// Axis::uniform_bin in four f64 instructions instead of ten, for the axes that allow it: all but
// those whose bins are a few ulps wide, or near the ends of f64's range, or that have 2^20 bins.
#pragma once

#include "axis.h"

namespace millrace::histogram {

template <class T>
class QuickAxis {
 public:
  QuickAxis() = default;

  explicit MILLRACE_DEVICE QuickAxis(const Axis& axis)
      : bins_(axis.bins),
        scale_(axis.root * axis.root),
        offset_(fma(-axis.lower, scale_, kBase + 0.5)),
        step_(axis.step),
        base_steps_(-kBase * axis.step),
        origin_(axis.lower) {
    if constexpr (std::is_same_v<Bound, f32>) {
      lower_ = __double2float_ru(axis.lower);
      upper_ = __double2float_rd(axis.upper);
    } else {
      lower_ = axis.lower;
      upper_ = axis.upper;
    }
  }

  // Whether positions and edges are good to 1/16 of a bin, and nothing overflows.
  [[nodiscard]] MILLRACE_DEVICE bool is_exact() const {
    return bins_ < kBase && fabs(offset_) < 0x1p48 && is_finite(base_steps_);
  }

  [[nodiscard]] MILLRACE_DEVICE u32 bins() const { return bins_; }

  [[nodiscard]] MILLRACE_DEVICE bool contains(T sample) const {
    const auto x = static_cast<Bound>(widen(sample));
    return (x >= lower_) & (x <= upper_);
  }

  // The upper word of kBase + position holds the nearest edge's index, and with a lower word of
  // zero it is that index as an f64. The fused multiply-add takes kBase off again without rounding.
  [[nodiscard]] MILLRACE_DEVICE u32 bin(T sample) const {
    const f64 x = to_f64(sample);
    const int nearest = __double2hiint(fma(x, scale_, offset_));
    const f64 edge = __dadd_rn(fma(__hiloint2double(nearest, 0), step_, base_steps_), origin_);
    return min(static_cast<u32>(nearest) - (x < edge ? kBaseWord + 1 : kBaseWord), bins_ - 1);
  }

 private:
  using Bound = std::conditional_t<kIsFloat<T>, Real<T>, f64>;

  static constexpr f64 kBase = 0x1p20;
  static constexpr u32 kBaseWord = (1023 + 20) << 20;

  u32 bins_;
  f64 scale_;
  f64 offset_;
  f64 step_;
  f64 base_steps_;
  f64 origin_;
  Bound lower_;
  Bound upper_;
};

}  // namespace millrace::histogram
