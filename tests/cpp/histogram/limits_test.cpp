// What is refused, how large the workspace may get, and sizes past 2^32.
#include "histogram/cases.h"

namespace millrace::testing::histogram {
namespace {

constexpr int32_t kInvalid = MILLRACE_STATUS_INVALID_PROBLEM;
constexpr int32_t kUnsupported = MILLRACE_STATUS_UNSUPPORTED;

class HistogramLimits : public DeviceTest {
 protected:
  static Outcome with_bounds(double lower, double upper, const millrace_tensor* range = kAbsent,
                             const millrace_tensor* edges = kAbsent) {
    const auto samples = Tensor<f32>::of({0.5F}, where(), {1});
    const Tensor<i64> counts(where(), {4});
    Outcome outcome =
        run(MILLRACE_OP(histogram), {0, 0, lower, upper}, samples, kAbsent, range, edges, counts);
    EXPECT_TRUE(counts.memory().untouched());
    return outcome;
  }
};
MILLRACE_ON_BOTH_DEVICES(HistogramLimits);

TEST_P(HistogramLimits, BoundsMustDescribeBins) {
  EXPECT_TRUE(refused(with_bounds(1, 1), kInvalid, "must have lower below upper, got [1, 1]"));
  EXPECT_TRUE(refused(with_bounds(2, 1), kInvalid, "must have lower below upper, got [2, 1]"));
  EXPECT_TRUE(refused(with_bounds(0, kInfinity), kInvalid, "must be finite, got [0, inf]"));
  EXPECT_TRUE(refused(with_bounds(kNan, 1), kInvalid, "must be finite"));
  EXPECT_TRUE(refused(with_bounds(-1e308, 1e308), kInvalid, "must have a finite width"));
  EXPECT_TRUE(refused(with_bounds(1, 1 + 3 * 0x1p-52), kInvalid, "too narrow for 4 bins"));
  EXPECT_TRUE(refused(with_bounds(0, 0x1p-1074), kInvalid, "too narrow for 4 bins"));
}

// The first two edges that coincide lie 2^27 bins from either end, or all in the last few.
TEST_P(HistogramLimits, TheNarrowestOfManyBins) {
  const Described samples(where(), MILLRACE_F64, {1});
  const Described counts(where(), MILLRACE_I64, {1 << 28});
  const auto status = [&](double lower, double upper) {
    const millrace_histogram_options options{sizeof options, 0, lower, upper};
    return millrace_histogram_can_implement(samples.get(), kAbsent, kAbsent, kAbsent, counts.get(),
                                            &options, nullptr);
  };
  EXPECT_EQ(status(1, 1 + 0x1p-24 - 0x1p-52), kInvalid);
  EXPECT_EQ(status(1 - 0x1.8p-25, 1 + 0x1p-40), kInvalid);
  EXPECT_EQ(status(1, 1 + 0x1p-24), 0);
  EXPECT_EQ(status(1, 1 + 0x1.1p-24), 0);
}

TEST_P(HistogramLimits, BinsComeFromExactlyOneSource) {
  const auto range = Tensor<f64>::of({0, 1}, where(), {1, 2});
  const auto edges = Tensor<f64>::of({0, 1, 2, 3, 4}, where(), {5});
  const auto too_few = Tensor<f64>::of({0, 1, 2, 3}, where(), {4});
  EXPECT_TRUE(
      refused(with_bounds(0, 0), kInvalid, "need a range tensor, edges, or lower below upper"));
  EXPECT_TRUE(refused(with_bounds(0, 1, range.get()), kInvalid, "only one of"));
  EXPECT_TRUE(refused(with_bounds(0, 0, range.get(), edges.get()), kInvalid, "only one of"));
  EXPECT_TRUE(refused(with_bounds(0, 0, kAbsent, too_few.get()), kInvalid, "edges must be [5]"));
}

TEST_P(HistogramLimits, EachDimensionNeedsBounds) {
  const auto samples = Tensor<f32>::of({0, 0}, where(), {1, 2});
  const Tensor<i64> counts(where(), {2, 2});
  millrace_histogramdd_options options{};
  options.lower_count = options.upper_count = 1;
  options.upper[0] = 1;
  const auto call = [&] {
    return run(MILLRACE_OP(histogramdd), options, samples, kAbsent, kAbsent, kAbsent, counts);
  };
  EXPECT_TRUE(refused(call(), kInvalid, "must each hold 2 bounds"));
  options.lower_count = options.upper_count = 2;
  EXPECT_TRUE(refused(call(), kInvalid, "the range of dimension 1 must have lower below upper"));
}

TEST_P(HistogramLimits, CountsNeedTheRightDtype) {
  const auto samples = Tensor<i32>::of({0, 1}, where(), {2});
  const auto op = MILLRACE_OP(bincount);
  EXPECT_TRUE(refused(run(op, {}, samples, kAbsent, Tensor<f32>(where(), {2})), kUnsupported,
                      "counts must be i32 or i64 without weights, got f32"));
  EXPECT_TRUE(refused(run(op, {0, 1}, samples, kAbsent, Tensor<i32>(where(), {2})), kInvalid,
                      "counts must be i64 to accumulate"));
  const Described many(where(), MILLRACE_U8, {int64_t{1} << 31});
  EXPECT_TRUE(refused(run(op, {}, many.get(), kAbsent, Tensor<i32>(where(), {2})), kInvalid,
                      "counts must be i64 for 2^31 samples or more"));
}

TEST_P(HistogramLimits, ShapesAreChecked) {
  const auto samples = Tensor<i32>::of({0, 1}, where(), {2});
  const auto weights = Tensor<f32>::of({1, 1, 1}, where(), {3});
  const Described too_many(where(), MILLRACE_I64, {(1 << 28) + 1});
  EXPECT_TRUE(refused(run(MILLRACE_OP(bincount), {}, samples, weights, Tensor<f32>(where(), {2})),
                      kInvalid, "weights must be [2]"));
  EXPECT_TRUE(refused(run(MILLRACE_OP(bincount), {}, samples, kAbsent, too_many.get()),
                      kUnsupported, "at most 2^28 bins"));
  EXPECT_TRUE(refused(run(MILLRACE_OP(minmax), {}, samples, Tensor<f64>(where(), {2, 2})), kInvalid,
                      "range must"));
  const auto points = Tensor<i32>::of({0, 1, 2, 3, 4, 5}, where(), {3, 2});
  for (const int64_t dims : {0, 1, 3}) {
    EXPECT_TRUE(refused(run(MILLRACE_OP(minmax), {}, points, Tensor<f64>(where(), {dims, 2})),
                        kInvalid, "range must end in [2, 2] for samples of shape [3, 2]"));
  }
}

TEST_P(HistogramLimits, TheWorkspaceKeepsToItsBound) {
  for (const int64_t rows : {1, 100, 5000}) {
    for (int64_t n = 1; n < int64_t{1} << 35; n *= 7) {
      for (int64_t bins = 1; bins <= 1 << 28; bins *= 4) {
        for (const bool is_weighted : {false, true}) {
          // Bytes in two dimensions are the least input that is sorted.
          const Described samples(where(), MILLRACE_U8, {rows, n, 2});
          const Described weights(where(), MILLRACE_F32, {rows, n});
          const Described edges(where(), MILLRACE_F64, {bins + 3});
          const Described counts(where(), (is_weighted ? kF64 : kI64).dtype, {rows, bins, 1});
          size_t bytes = 0;
          ASSERT_EQ(millrace_histogramdd_workspace_size(
                        samples.get(), is_weighted ? weights.get() : kAbsent, kAbsent, edges.get(),
                        counts.get(), nullptr, nullptr, &bytes),
                    0);
          EXPECT_LE(bytes, rows * (n * (is_weighted ? 6 : 2) + 32 * bins) + 64'000'000)
              << rows << " rows of " << n << " in " << bins << " bins";
        }
      }
    }
  }
}

// Only a run can see the values, so these do not go through run(), which expects all three to
// agree.
TEST(HistogramOnHost, EdgesAndRangesAreCheckedBeforeAnythingIsWritten) {
  const auto samples = Tensor<f32>::of({0.5F, 0.5F}, Where::kCpu, {2, 1});
  const auto outcome = [&](const millrace_tensor* range, const millrace_tensor* edges) {
    const Tensor<i64> counts(Where::kCpu, {2, 2});
    std::array<char, 200> message{};
    millrace_exec exec = MILLRACE_EXEC_INIT;
    exec.message = message.data();
    exec.message_bytes = message.size();
    const int32_t status =
        millrace_histogram_run(samples.get(), kAbsent, range, edges, counts.get(), nullptr, &exec);
    EXPECT_TRUE(counts.memory().untouched());
    return Outcome{status, message.data()};
  };
  const auto edges = [&](const Values& values) {
    return outcome(kAbsent, Tensor<f64>::of(values, Where::kCpu, {3}).get());
  };
  const auto second_range = [&](double lower, double upper) {
    return outcome(Tensor<f64>::of({0, 1, lower, upper}, Where::kCpu, {2, 1, 2}).get(), kAbsent);
  };
  EXPECT_TRUE(refused(edges({0, 2, 1}), kInvalid, "edges must increase, got 1 after 2 at index 2"));
  EXPECT_TRUE(refused(edges({0, 0, 1}), kInvalid, "edges must increase"));
  EXPECT_TRUE(refused(edges({0, kNan, 1}), kInvalid, "edges must increase"));
  EXPECT_TRUE(refused(second_range(1, 0), kInvalid, "lower below upper"));
  EXPECT_TRUE(refused(second_range(0, kInfinity), kInvalid, "must be finite"));
  EXPECT_TRUE(refused(second_range(1, 1 + 0x1p-52), kInvalid, "too narrow"));
}

class HistogramHuge : public DeviceTest {
 protected:
  // 1, 2, 2, 9 again and again, and then one 200.
  static constexpr int64_t kRepeats = (int64_t{1} << 30) + 5;

  template <class T = u16>
  static Tensor<T> make_samples() {
    Tensor<T> samples(where(), {4 * kRepeats + 1});
    const std::array<T, 5> values{1, 2, 2, 9, 200};
    samples.memory().repeat(values.data(), 4 * sizeof(T));
    samples.memory().write(4 * kRepeats * sizeof(T), &values[4], sizeof(T));
    return samples;
  }
};
MILLRACE_ON_CUDA(HistogramHuge);

TEST_P(HistogramHuge, CountsByEveryMethod) {
  const auto check = [](const auto& samples, const Sizes& all_bins) {
    for (const int64_t bins : all_bins) {
      const Tensor<i64> counts(where(), {bins});
      ASSERT_TRUE(succeeded(run(MILLRACE_OP(bincount), {}, samples, kAbsent, counts)));
      EXPECT_EQ((Sizes{counts.at(0), counts.at(1), counts.at(2), counts.at(3), counts.at(200),
                       counts.at(bins - 1)}),
                (Sizes{0, kRepeats, 2 * kRepeats, 0, 1, 0}))
          << bins << " bins";
    }
  };
  check(make_samples(), {256, 65536, 1 << 20});
  check(make_samples<u32>(), {1 << 20, 1 << 28});  // too wide to go by value
}

TEST_P(HistogramHuge, CountsByValue) {
  const Tensor<u8> samples = make_samples<u8>();
  const Tensor<i64> one_bin(where(), {1});
  ASSERT_TRUE(succeeded(
      run(MILLRACE_OP(histogram), {0, 0, 0, 255}, samples, kAbsent, kAbsent, kAbsent, one_bin)));
  EXPECT_EQ(one_bin.at(0), samples.count());
}

TEST_P(HistogramHuge, SumsByEveryMethod) {
  constexpr f32 kWeight = 1.9999999F;
  const Tensor<u16> samples = make_samples();
  const auto weight = Tensor<f32>::of({kWeight}, where(), {1});
  const int64_t stride = 0;
  millrace_tensor weights = *weight.get();
  weights.shape = samples.shape().data();
  weights.strides = &stride;
  for (const int64_t bins : {256, 6000, 1 << 20}) {
    const Tensor<f64> sums(where(), {bins});
    ASSERT_TRUE(succeeded(run(MILLRACE_OP(bincount), {}, samples, &weights, sums)));
    EXPECT_TRUE(all_near({sums.at(0), sums.at(2), sums.at(200)},
                         {0, 2.0 * kRepeats * kWeight, kWeight}, 0, 0x1p-50));
  }
}

TEST_P(HistogramHuge, SumsInMoreBinsThanARoundTakes) {
  constexpr int64_t kCount = 3'000'000;
  constexpr int64_t kBins = 20'000'003;
  EXPECT_TRUE(matches_oracle({.type = kI32,
                              .samples = skewed_keys(Skew::kUniform, kCount, kBins),
                              .bins = {kBins},
                              .source = Bins::kIntegers,
                              .weights = random_values<f64>(kCount, -1, 1),
                              .count_type = kF32},
                             where()));
}

TEST_P(HistogramHuge, SumsOfFrequentValuesThatDrift) {
  constexpr int64_t kCount = 20'000'000;
  Values keys = random_values<f64>(kCount, 0, 4);
  Values weights = random_values<f64>(kCount, -1, 1, 7);
  for (int64_t i = 0; i < kCount; ++i) {
    const int era = static_cast<int>(i / (kCount / 10));
    keys[i] = 900 * std::floor(keys[i]) + 900 * (era % 3);
    weights[i] = std::ldexp(weights[i], 3 * era);
  }
  EXPECT_TRUE(matches_oracle({.type = kI32,
                              .samples = std::move(keys),
                              .bins = {6000},
                              .source = Bins::kIntegers,
                              .weights = std::move(weights),
                              .weight_type = kF64,
                              .count_type = kF64},
                             where()));
}

TEST_P(HistogramHuge, Minmax) {
  const Tensor<f64> range(where(), {1, 2});
  ASSERT_TRUE(succeeded(run(MILLRACE_OP(minmax), {}, make_samples<u8>(), range)));
  EXPECT_EQ(range.read(), (Values{1, 200}));
}

}  // namespace
}  // namespace millrace::testing::histogram
