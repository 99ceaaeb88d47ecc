#include <algorithm>

#include "histogram/cases.h"

namespace millrace::testing::histogram {
namespace {

class Minmax : public DeviceTest {
 protected:
  // `shape` is [rows, n, D].
  static void check(const Type& type, const Values& values, const Sizes& shape,
                    const Layout& layout) {
    const AnyTensor samples = type.tensor(values, where(), shape, layout);
    const Sizes result{shape[0], shape[2], 2};
    const Tensor<f64> range(where(), result,
                            {layout.strides.empty() ? Sizes{} : awkward_strides(result)});
    ASSERT_TRUE(succeeded(run(MILLRACE_OP(minmax).on_threads(3), {}, samples, range)));

    const Values stored = type.rounded(values);
    Values wanted;
    for (int64_t column = 0; column < shape[0] * shape[2]; ++column) {
      Values finite;
      for (int64_t i = 0; i < shape[1]; ++i) {
        const double x = stored[(column / shape[2] * shape[1] + i) * shape[2] + column % shape[2]];
        if (std::isfinite(x)) finite.push_back(x);
      }
      if (finite.empty()) finite = {0, 1};
      wanted.insert(wanted.end(), {std::ranges::min(finite), std::ranges::max(finite)});
    }
    EXPECT_EQ(range.read(), wanted) << type.name << " " << ::testing::PrintToString(shape);
  }
};
MILLRACE_ON_BOTH_DEVICES(Minmax);

TEST_P(Minmax, EveryDtypeAndLayout) {
  for (const Type& type : {kF16, kBf16, kF32, kF64, kU8, kU16, kI16, kI32, kU32, kI64}) {
    for (const Sizes& shape : {Sizes{3, 70, 1}, {2, 50, 3}, {1, 9, 70}, {2, 0, 2}, {1, 70001, 1}}) {
      const Values values = random_values<f64>(count_of(shape), -30000, 30000);
      check(type, values, shape, {.offset = 1});
      check(type, values, shape, {awkward_strides(shape)});
      check(type, values, shape, {strides_in_order(shape, {0, 2, 1})});
    }
  }
}

TEST_P(Minmax, LongRowsOfPoints) {
  for (const Sizes& shape : {Sizes{2, 100001, 3}, {1, 5000, 33}}) {
    check(kF32, random_values<f64>(count_of(shape), -1, 1), shape, {});
  }
}

// Only a second pass needs one.
TEST_P(Minmax, AFewThousandPointsNeedNoWorkspace) {
  for (const int64_t n : {700, 1100, 2200}) {
    const auto samples = Tensor<f32>::of(random_values<f32>(3 * n, -1, 1), where(), {n, 3});
    const Outcome outcome = run(MILLRACE_OP(minmax), {}, samples, Tensor<f64>(where(), {3, 2}));
    ASSERT_TRUE(succeeded(outcome));
    EXPECT_EQ(outcome.workspace_bytes, 0) << n << " points";
  }
}

TEST_P(Minmax, ManyRowsOfEveryLength) {
  for (const int64_t n : {1, 2, 15, 47, 129, 700, 2500}) {
    for (const int64_t dims : {1, 3, 8, 35}) {
      const Sizes shape{60000 / (n * dims + 100) + 2, n, dims};
      const Values values = random_values<f64>(count_of(shape), 0, 250);
      for (const Type& type : {kU8, kF64}) check(type, values, shape, {.offset = 1});
    }
  }
}

TEST_P(Minmax, ManyShortColumnsInEveryDtype) {
  const Sizes shapes[]{{140001, 1, 1}, {47001, 3, 3}, {4001, 4, 35}};
  int turn = 0;
  for (const Type& type : {kF16, kBf16, kF32, kF64, kU8, kU16, kI16, kI32, kU32, kI64}) {
    const Sizes& shape = shapes[turn++ % 3];
    check(type, random_values<f64>(count_of(shape), 0, 250), shape, {.offset = 1});
  }
}

TEST_P(Minmax, ManyShortColumnsWithNoFiniteSample) {
  for (const int64_t n : {0, 2, 8}) {
    const Sizes shape{70001, n, 2};
    Values values = random_values<f64>(count_of(shape), -1, 1);
    for (double& value : values) value = value < -0.5 ? kNan : (value > 0.5 ? kInfinity : value);
    check(kF32, values, shape, {});
  }
}

TEST_P(Minmax, PartsWithNoFiniteSampleAreDropped) {
  constexpr int64_t kLength = 100000;
  Values values(2 * kLength, kNan);
  values[kLength / 3] = 7;
  check(kF32, values, {2, kLength, 1}, {});
}

TEST_P(Minmax, AnEndAtEveryPlace) {
  constexpr int64_t kLength = 75;
  Values values(kLength * kLength, 5);
  for (int64_t i = 0; i < kLength; ++i) {
    values[i * kLength + i] = 9;
    values[i * kLength + (i + 1) % kLength] = 2;
  }
  for (const Type& type : {kU8, kF32}) check(type, values, {kLength, kLength, 1}, {});
}

TEST_P(Minmax, OnlyFiniteSamplesCount) {
  const Values values{kNan, -kInfinity, kInfinity, kNan, kInfinity, 3, -kInfinity, kNan};
  for (const Type& type : {kF16, kBf16, kF32, kF64}) check(type, values, {2, 4, 1}, {});
}

TEST_P(Minmax, TheEndsOfTheType) {
  check(kI32, {0x1p31 - 1, -0x1p31}, {2, 1, 1}, {});
  check(kU32, {0x1p32 - 1, 0}, {2, 1, 1}, {});
  check(kF64, {std::numeric_limits<f64>::max(), std::numeric_limits<f64>::lowest()}, {2, 1, 1}, {});
}

TEST_P(Minmax, ZeroHasNoSign) {
  const auto samples = Tensor<f32>::of({-0.0F, 0.0F, -0.0F}, where(), {3});
  const Tensor<f64> range(where(), {1, 2});
  ASSERT_TRUE(succeeded(run(MILLRACE_OP(minmax), {}, samples, range)));
  EXPECT_TRUE(same_bits(range.read(), {0.0, 0.0}));
}

}  // namespace
}  // namespace millrace::testing::histogram
