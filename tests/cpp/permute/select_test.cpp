#include "copy_check.h"

namespace millrace::testing {
namespace {

class Select : public DeviceTest {
 protected:
  static Outcome select(const AnyTensor& input, int axis, int64_t index, const AnyTensor& output) {
    return run(MILLRACE_OP(select), {.struct_size = 0, .axis = axis, .index = index}, input,
               output);
  }

  static void check(int64_t width, const Sizes& shape, int axis, int64_t index, bool is_strided) {
    Sizes rest = shape;
    rest.erase(rest.begin() + axis);
    const millrace_dtype dtype = dtype_of_width(static_cast<int>(width));
    const AnyTensor input(where(), dtype, shape, {is_strided ? awkward_strides(shape) : Sizes{}});
    const AnyTensor output(where(), dtype, rest, {is_strided ? awkward_strides(rest) : Sizes{}});

    const Bytes all = fill_randomly(input);
    const int64_t row = count_of(Sizes(shape.begin() + axis + 1, shape.end())) * width;
    Bytes wanted;
    for (int64_t start = index * row; start < std::ssize(all); start += shape[axis] * row) {
      wanted.insert(wanted.end(), all.begin() + start, all.begin() + start + row);
    }
    ASSERT_TRUE(succeeded(select(input, axis, index, output)));
    EXPECT_TRUE(same_bits(elements_of(output), wanted))
        << "index " << index << " of axis " << axis << " at width " << width;
  }
};
MILLRACE_ON_BOTH_DEVICES(Select);

TEST_P(Select, CountsNegativeAxesAndIndicesFromTheEnd) {
  const auto input = Tensor<i32>::of({1, 2, 3, 4, 5, 6}, where(), {2, 3});
  const Tensor<i32> column(where(), {2});
  ASSERT_TRUE(succeeded(select(input, -1, -3, column)));
  EXPECT_EQ(column.read(), (std::vector{1, 4}));
}

TEST_P(Select, TakesEachEndOfEachAxis) {
  const Sizes shape{5, 7, 9};
  for (const int width : kWidths) {
    for (int axis = 0; axis < 3; ++axis) {
      check(width, shape, axis, 0, false);
      check(width, shape, axis, shape[axis] - 1, true);
    }
    check(width, {7}, 0, 3, false);
  }
}

TEST_P(Select, TakesLargeSlices) {
  for (const int width : kWidths) {
    check(width, {40001, 3}, 1, 2, false);
    check(width, {41, 2, 1001}, 1, 1, false);
    check(width, {200, 2, 201}, 1, 1, true);
  }
}

TEST_P(Select, NamesABadAxisIndexOrShape) {
  const auto input = Tensor<i32>::of({1, 2, 3, 4, 5, 6}, where(), {2, 3});
  const Tensor<i32> empty(where(), {2, 0});
  const Tensor<i32> output(where(), {2});
  constexpr int32_t kInvalid = MILLRACE_STATUS_INVALID_PROBLEM;
  EXPECT_TRUE(refused(select(input, 1, 3, output), kInvalid, "index must be from -3 to 2, got 3"));
  EXPECT_TRUE(refused(select(input, 1, -4, output), kInvalid, "from -3 to 2, got -4"));
  EXPECT_TRUE(refused(select(input, 2, 0, output), kInvalid, "axis must"));
  EXPECT_TRUE(refused(select(input, 0, 0, output), kInvalid, "output must be"));
  EXPECT_TRUE(refused(select(empty, 1, 0, output), kInvalid, "must not be empty along axis 1"));
  EXPECT_TRUE(output.memory().untouched());
}

}  // namespace
}  // namespace millrace::testing
