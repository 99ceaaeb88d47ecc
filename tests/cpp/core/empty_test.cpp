// An empty tensor costs nothing, however long its other axes are.
#include "support/harness.h"

namespace millrace::testing {
namespace {

class EmptyInput : public DeviceTest {};
MILLRACE_ON_BOTH_DEVICES(EmptyInput);

TEST_P(EmptyInput, GivesResizeAZeroGradient) {
  constexpr int64_t kLong = int64_t{1} << 40;
  for (const Sizes& shape :
       {Sizes{2, 33, 0}, Sizes{2, 3, 0, kLong}, Sizes{2, 3, kLong, 0}, Sizes{2, 3, kLong, 0, 1}}) {
    Sizes input_shape = shape;
    std::fill(input_shape.begin() + 2, input_shape.end(), 3);
    for (int32_t mode = 0; mode <= MILLRACE_RESIZE_MODE_AREA; ++mode) {
      millrace_resize_backward_options options{};
      options.mode = mode;
      const Tensor<f32> grad_input(where(), input_shape, {channels_last_strides(input_shape)});
      ASSERT_TRUE(succeeded(
          run(MILLRACE_OP(resize_backward), options, Tensor<f32>(where(), shape), grad_input)));
      EXPECT_EQ(grad_input.read(), std::vector<f32>(grad_input.count()));
    }
  }
}

TEST_P(EmptyInput, GivesAffineGridAZeroGradient) {
  const Tensor<f64> grad_grid(where(), {2, 0, 1 << 30, 2});
  const Tensor<f64> grad_theta(where(), {2, 2, 3});
  ASSERT_TRUE(succeeded(run(MILLRACE_OP(affine_grid_backward), {}, grad_grid, grad_theta)));
  EXPECT_EQ(grad_theta.read(), std::vector<f64>(12));
}

}  // namespace
}  // namespace millrace::testing
