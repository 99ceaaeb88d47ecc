// The fixed-point transpose of the nearest modes, against integer arithmetic.
#include "kernels/resize/inverse.h"

#include <gtest/gtest.h>

namespace millrace::resize {
namespace {

// Output d copies input floor((2 d + twice_shift) inputs / (2 outputs)).
int64_t first_output_from(int64_t input, const Axis& axis, int64_t twice_shift) {
  return (2 * input * axis.outputs - twice_shift * axis.inputs + 2 * axis.inputs - 1) /
         (2 * axis.inputs);
}

// Compares every `step`th input, counting back from the last.
void check(int64_t inputs, int64_t outputs, int64_t step) {
  for (const int64_t twice_shift : {0, 1}) {
    const Axis axis{.inputs = inputs, .outputs = outputs, .shift = twice_shift == 1 ? 0.5 : 0};
    const InverseAxis inverse(axis);
    for (int64_t input = inputs - 1; input >= 0; input -= step) {
      const auto [first, end] = inverse.window(static_cast<uint32_t>(input));
      ASSERT_EQ(first, first_output_from(input, axis, twice_shift)) << inputs << " to " << outputs;
      ASSERT_EQ(end, first_output_from(input + 1, axis, twice_shift));
    }
  }
}

TEST(ResizeInverse, EveryPairOfShortLengths) {
  for (int64_t inputs = 1; inputs <= 70; ++inputs) {
    for (int64_t outputs = 1; outputs <= 70; ++outputs) check(inputs, outputs, 1);
  }
}

// Ties, and near misses by one part in the length, are where rounding would show.
TEST(ResizeInverse, TheLongestAxes) {
  constexpr int64_t kMost = kShortAxisLimit;
  const std::array<int64_t, 8> lengths{kMost,         kMost - 1, kMost - 3, kMost / 3 * 3,
                                       kMost / 3 * 2, kMost / 2, kMost / 7, 1};
  for (const int64_t inputs : lengths) {
    for (const int64_t outputs : lengths) {
      check(inputs, outputs, 7919);
      check(inputs, outputs, std::max<int64_t>(inputs / 2 - 1, 1));
    }
  }
}

}  // namespace
}  // namespace millrace::resize
