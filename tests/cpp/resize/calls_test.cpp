// What resize refuses, and what it makes of empty tensors.
#include <limits>

#include "resize/oracle.h"

namespace millrace::testing {
namespace {

class ResizeCalls : public DeviceTest {
 protected:
  static void expect_refused(const Method& method, std::string_view text) {
    const Tensor<f32> small(where(), {1, 1, 2, 2});
    const Tensor<f32> large(where(), {1, 1, 4, 4});
    EXPECT_TRUE(refused(resize(small, large, method), MILLRACE_STATUS_INVALID_PROBLEM, text));
    EXPECT_TRUE(
        refused(resize_backward(large, small, method), MILLRACE_STATUS_INVALID_PROBLEM, text));
  }
};
MILLRACE_ON_BOTH_DEVICES(ResizeCalls);

TEST_P(ResizeCalls, RefusesContradictoryOptions) {
  expect_refused({kNearest.mode, true}, "align_corners needs mode linear or cubic, got nearest");
  expect_refused({kArea.mode, false, true}, "antialias needs mode linear or cubic, got area");
  expect_refused({kLinear.mode, true, true}, "antialias and align_corners must not both be set");
}

TEST_P(ResizeCalls, RefusesBadSteps) {
  expect_refused(with_steps(kLinear, {0.5}), "each of the 2 spatial axes, got 1");
  for (const double step : {0.0, -1.0, std::numeric_limits<double>::infinity(), std::nan("")}) {
    expect_refused(with_steps(kLinear, {0.5, step}), "step must be positive and finite");
  }
}

TEST_P(ResizeCalls, RefusesToFilterLabels) {
  const Tensor<i32> input(where(), {1, 1, 2});
  const Tensor<i32> output(where(), {1, 1, 4});
  EXPECT_TRUE(refused(resize(input, output, kLinear), MILLRACE_STATUS_UNSUPPORTED,
                      "nearest or nearest_exact for input of dtype i32, got linear"));
}

TEST_P(ResizeCalls, RefusesToMakeSomethingOfNothing) {
  const Tensor<f32> input(where(), {1, 2, 0, 3});
  const Tensor<f32> output(where(), {1, 2, 4, 4});
  EXPECT_TRUE(refused(resize(input, output, kNearest), MILLRACE_STATUS_INVALID_PROBLEM,
                      "input must not be empty"));
  EXPECT_TRUE(refused(resize_backward(output, input, kNearest), MILLRACE_STATUS_INVALID_PROBLEM,
                      "grad_input must not be empty"));
  EXPECT_TRUE(output.memory().untouched());
}

TEST_P(ResizeCalls, AnEmptyOutputSucceedsAndHasZeroGradient) {
  for (const Sizes& shape : {Sizes{1, 2, 0, 5}, Sizes{1, 2, 5, 0}}) {
    for (const Method& method : kMethods) {
      const Tensor<f32> input(where(), {1, 2, 3, 4});
      const Tensor<f32> output(where(), shape);
      EXPECT_TRUE(succeeded(resize(input, output, method)));
      ASSERT_TRUE(succeeded(resize_backward(output, input, method)));
      EXPECT_EQ(input.read(), std::vector<f32>(24, 0));
    }
  }
}

TEST_P(ResizeCalls, NeedsNoWorkspace) {
  const auto input = Tensor<f32>::of(std::vector<f32>(512, 1), where(), {1, 1, 8, 8, 8});
  const Tensor<f32> output(where(), {1, 1, 20, 3, 9});
  for (const Method& method : kMethods) {
    const Outcome outcome = resize(input, output, method);
    EXPECT_TRUE(succeeded(outcome));
    EXPECT_EQ(outcome.workspace_bytes, 0U);
  }
}

}  // namespace
}  // namespace millrace::testing
