#include "copy_check.h"

namespace millrace::testing {
namespace {

class TransposeInPlace : public DeviceTest {
 protected:
  // Gives the size of the workspace.
  static size_t check(int width, const Sizes& shape, int64_t offset, int threads = 0) {
    const AnyTensor matrix(where(), dtype_of_width(width), shape, {{}, offset});
    const Bytes wanted = permuted(fill_randomly(matrix), shape, {1, 0});
    const Outcome outcome = run(MILLRACE_OP(transpose_in_place).on_threads(threads), {}, matrix);
    EXPECT_TRUE(succeeded(outcome));
    EXPECT_TRUE(same_bits(elements_of(matrix), wanted))
        << shape[0] << " x " << shape[1] << " of width " << width << " at offset " << offset;
    return outcome.workspace_bytes;
  }
};
MILLRACE_ON_BOTH_DEVICES(TransposeInPlace);

TEST_P(TransposeInPlace, TurnsRowsIntoColumns) {
  const auto matrix = Tensor<i32>::of({1, 2, 3, 4, 5, 6}, where(), {2, 3});
  ASSERT_TRUE(succeeded(run(MILLRACE_OP(transpose_in_place), {}, matrix)));
  EXPECT_EQ(matrix.read(), (std::vector{1, 4, 2, 5, 3, 6}));
}

TEST_P(TransposeInPlace, NeedsNoWorkspaceForASquare) {
  for (const int width : kWidths) {
    for (const int64_t side : {2, 3, 31, 32, 33, 64, 65, 128, 129, 300}) {
      EXPECT_EQ(check(width, {side, side}, 0), 0);
      EXPECT_EQ(check(width, {side, side}, 1), 0);
    }
  }
}

TEST_P(TransposeInPlace, SwapsTheLargestTiles) {
  check(1, {3001, 3001}, 5, 2);
  check(2, {3011, 3011}, 0, 1);
  check(4, {2177, 2177}, 0, 3);
  check(8, {1633, 1633}, 1, 2);
  check(16, {1089, 1089}, 0, 2);
}

TEST_P(TransposeInPlace, NeedsOneCopyOfAnyOtherShape) {
  constexpr size_t kAlignmentSlack = 255;
  for (const int width : kWidths) {
    for (const Sizes& shape : {Sizes{2, 3}, {257, 130}, {3, 12000}, {12000, 4}}) {
      EXPECT_LE(check(width, shape, 0), count_of(shape) * width + kAlignmentSlack);
      check(width, shape, 1);
    }
  }
}

TEST_P(TransposeInPlace, TakesSmallMatricesOfAnyShape) {
  for (const int width : kWidths) {
    const int64_t most = (24 << 10) / std::max(width, 2);  // that one block holds
    for (const Sizes& shape : {Sizes{7, 31}, {32, most / 32}, {most / 2, 2}, {2, most / 2 + 1}}) {
      check(width, shape, 0);
      check(width, shape, 1);
    }
  }
}

TEST_P(TransposeInPlace, LeavesVectorsAndEmptyMatricesAlone) {
  for (const Sizes& shape : {Sizes{1, 1}, {1, 100}, {100, 1}, {0, 7}, {7, 0}}) {
    EXPECT_EQ(check(4, shape, 0), 0);
  }
}

TEST_P(TransposeInPlace, NeedsOnlyTheAlignmentOfAComponent) {
  for (const int64_t cols : {9, 70, 90}) {
    AnyTensor matrix(where(), MILLRACE_F64, {70, cols, 2}, {{}, 1});
    const Bytes wanted = permuted(fill_randomly(matrix), matrix.shape(), {1, 0, 2});
    const millrace_tensor complex{matrix.get()->data,
                                  matrix.get()->device,
                                  2,
                                  dtype_of<any128>(),
                                  matrix.shape().data(),
                                  nullptr,
                                  0};
    ASSERT_TRUE(succeeded(run(MILLRACE_OP(transpose_in_place), {}, &complex)));
    EXPECT_TRUE(same_bits(elements_of(matrix), wanted)) << cols << " columns";
  }
}

TEST_P(TransposeInPlace, RefusesAMatrixThatIsNotDense) {
  const Tensor<f32> matrix(where(), {3, 4}, {{5, 1}});
  EXPECT_TRUE(refused(run(MILLRACE_OP(transpose_in_place), {}, matrix),
                      MILLRACE_STATUS_INVALID_PROBLEM,
                      "matrix must be dense and row-major, got shape [3, 4] with strides [5, 1]"));
}

TEST_P(TransposeInPlace, RefusesToRunWithoutItsWorkspace) {
  const std::vector values{1, 2, 3, 4, 5, 6};
  const auto matrix = Tensor<i32>::of(values, where(), {2, 3});
  EXPECT_EQ(millrace_transpose_in_place_run(matrix.get(), nullptr, nullptr),
            MILLRACE_STATUS_WORKSPACE_TOO_SMALL);
  EXPECT_EQ(matrix.read(), values);
}

}  // namespace
}  // namespace millrace::testing
