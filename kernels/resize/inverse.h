// The transpose of a nearest mode whose step is inputs / outputs, exact in fixed point.
#pragma once

#include "axis.h"

namespace millrace::resize {

// The first output at or beyond input j is the floor of (2 j outputs + lead - 1) / (2 inputs),
// where lead is 2 (1 - shift) inputs. That quotient is a multiple of 1 / (2 inputs), so it may be
// overestimated by anything less.
class InverseAxis {
 public:
  InverseAxis() = default;

  // For a short axis.
  explicit InverseAxis(const Axis& axis) {
    const auto inputs = static_cast<uint64_t>(axis.inputs);
    const auto outputs = static_cast<uint64_t>(axis.outputs) << kFractionBits;
    const uint64_t lead = axis.shift > 0 ? inputs : 2 * inputs;
    step_ = outputs / inputs;
    fine_step_ = static_cast<uint32_t>((outputs % inputs << kFractionBits) / inputs);
    start_ = static_cast<uint32_t>(((lead - 1) << kFractionBits) / (2 * inputs) + kLostUnits);
  }

  // The outputs that copy this input.
  [[nodiscard]] MILLRACE_HOST_DEVICE ShortAxis::Window window(uint32_t input) const {
    const uint64_t at = input * step_ + start_ + (uint64_t{input} * fine_step_ >> kFractionBits);
    return {static_cast<int>(at >> kFractionBits), static_cast<int>((at + step_) >> kFractionBits)};
  }

 private:
  static constexpr int kFractionBits = 32;
  // Each of the four roundings down loses less than one.
  static constexpr uint32_t kLostUnits = 4;
  static_assert(kLostUnits * 2 * kShortAxisLimit < int64_t{1} << kFractionBits);

  uint64_t step_ = 0;
  uint32_t fine_step_ = 0;  // as many bits again of its fraction
  uint32_t start_ = 0;
};

}  // namespace millrace::resize
