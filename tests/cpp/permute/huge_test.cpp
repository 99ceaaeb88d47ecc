// More than 2^32 bytes. The inputs repeat a pattern of prime length, so that each byte is known.
#include "copy_check.h"

namespace millrace::testing {
namespace {

class PermuteHuge : public DeviceTest {
 protected:
  [[nodiscard]] Tensor<u8> patterned(const Sizes& shape) const {
    Tensor<u8> tensor(where(), shape);
    tensor.memory().repeat(pattern_.data(), pattern_.size());
    return tensor;
  }

  // Compares stretches from all over `output` with the input's bytes at source(position).
  template <class Source>
  void expect_from(const AnyTensor& output, Source source) const {
    constexpr int64_t kStretches = 64;
    Bytes got(1 << 16);
    for (int64_t stretch = 0; stretch <= kStretches; ++stretch) {
      const int64_t start = (output.count() - std::ssize(got)) * stretch / kStretches;
      output.memory().read(start, got.data(), got.size());
      for (int64_t i = 0; i < std::ssize(got); ++i) {
        ASSERT_EQ(got[i], pattern_[source(start + i) % kPeriod]) << "at " << start + i;
      }
    }
  }

  void expect_transpose(const AnyTensor& output, int64_t rows, int64_t cols) const {
    expect_from(output, [=](int64_t at) { return at % rows * cols + at / rows; });
  }

 private:
  static constexpr int64_t kPeriod = 1000003;
  Bytes pattern_ = random_bytes(kPeriod);
};
MILLRACE_ON_CUDA(PermuteHuge);

TEST_P(PermuteHuge, Transposes) {
  constexpr int64_t kLong = (int64_t{1} << 32) / 3 + 1001;
  for (const auto& [rows, cols] :
       {std::pair<int64_t, int64_t>{65599, 65539}, {kLong, 3}, {3, kLong}}) {
    const Tensor<u8> input = patterned({rows, cols});
    const Tensor<u8> output(where(), {cols, rows});
    ASSERT_TRUE(succeeded(run(MILLRACE_OP(permute), {}, input, output)));
    expect_transpose(output, rows, cols);
  }
}

// The tiles run in interleaved streams, but for the few that are left over.
TEST_P(PermuteHuge, TransposesIntoRowsThatCollideInMemory) {
  for (const auto& [rows, cols] : {std::pair<int64_t, int64_t>{5 << 16, 601}, {35 << 16, 480}}) {
    const Tensor<u8> input = patterned({rows, cols});
    const Tensor<u8> output(where(), {cols, rows});
    ASSERT_TRUE(succeeded(run(MILLRACE_OP(permute), {}, input, output)));
    expect_transpose(output, rows, cols);
  }
}

TEST_P(PermuteHuge, ReversesThirtyTwoAxesOfTwo) {
  const Tensor<u8> input = patterned(Sizes(32, 2));
  const Tensor<u8> output(where(), Sizes(32, 2));
  ASSERT_TRUE(succeeded(run(MILLRACE_OP(permute), {}, input, output)));
  expect_from(output, [](int64_t at) {
    int64_t reversed = 0;
    for (int bit = 0; bit < 32; ++bit) reversed = reversed << 1 | (at >> bit & 1);
    return reversed;
  });
}

TEST_P(PermuteHuge, RefusesASquareOfMoreThanATerabyte) {
  const Sizes shape(2, (1 << 20) + 1);
  const millrace_tensor matrix{
      nullptr, {MILLRACE_DEVICE_CUDA, 0}, 2, MILLRACE_U8, shape.data(), nullptr, 0};
  EXPECT_EQ(millrace_transpose_in_place_can_implement(&matrix, nullptr, nullptr),
            MILLRACE_STATUS_UNSUPPORTED);
}

TEST_P(PermuteHuge, TransposesInPlace) {
  for (const int64_t cols : {65599, 65539}) {
    const Tensor<u8> matrix = patterned({65599, cols});
    ASSERT_TRUE(succeeded(run(MILLRACE_OP(transpose_in_place), {}, matrix)));
    expect_transpose(matrix, 65599, cols);
  }
}

// Two, three and four bands, in wide, tall and thin matrices.
TEST_P(PermuteHuge, TransposesInPlaceBandByBand) {
  for (const auto& [rows, cols] : {std::pair<int64_t, int64_t>{9001, 15013},
                                   {30011, 10240},
                                   {601, 900001},
                                   {1000003, 601},
                                   {37, 4000037}}) {
    const Tensor<u8> matrix = patterned({rows, cols});
    ASSERT_TRUE(succeeded(run(MILLRACE_OP(transpose_in_place), {}, matrix)));
    expect_transpose(matrix, rows, cols);
  }
}

TEST_P(PermuteHuge, Selects) {
  constexpr int64_t kRows = 70001;
  constexpr int64_t kCols = 65539;
  const Tensor<u8> input = patterned({kRows, kCols});
  const Tensor<u8> column(where(), {kRows});
  ASSERT_TRUE(succeeded(
      run(MILLRACE_OP(select), {.struct_size = 0, .axis = 1, .index = -1}, input, column)));
  expect_from(column, [](int64_t at) { return at * kCols + kCols - 1; });
}

}  // namespace
}  // namespace millrace::testing
