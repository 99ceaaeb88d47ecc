// Weighted sums: their error bound, their local scale and their bits.
#include "histogram/cases.h"

namespace millrace::testing::histogram {
namespace {

class HistogramSums : public DeviceTest {};
MILLRACE_ON_BOTH_DEVICES(HistogramSums);

// In shared memory with copies and without, in slices, and in global memory.
constexpr std::array<int64_t, 4> kBinsOfEachMethod{7, 9000, 15000, 120000};
constexpr int64_t kSamples = 17003;

// Of both signs, and over `octaves` powers of two.
Values wild_weights(int64_t count, double octaves) {
  Values weights = random_values<f64>(count, -1, 1, 2);
  const Values exponents = random_values<f64>(count, -octaves / 2, octaves / 2, 3);
  for (int64_t i = 0; i < count; ++i) weights[i] *= std::exp2(exponents[i]);
  return weights;
}

Case weighted(Values keys, int64_t bins, Values weights, const Type& type) {
  return {.type = kI32,
          .samples = std::move(keys),
          .bins = {bins},
          .source = Bins::kIntegers,
          .weights = std::move(weights),
          .weight_type = type,
          .count_type = type};
}

TEST_P(HistogramSums, AnySkewAtAnyNumberOfBins) {
  const Values weights = wild_weights(kSamples, 40);
  for (const int64_t bins : kBinsOfEachMethod) {
    for (const Skew skew : kSkews) {
      const Type& type = static_cast<int>(skew) % 2 == 0 ? kF64 : kF32;
      EXPECT_TRUE(
          matches_oracle(weighted(skewed_keys(skew, kSamples, bins), bins, weights, type), where()))
          << type.name << " with skew " << static_cast<int>(skew);
    }
  }
}

TEST_P(HistogramSums, RowsLongEnoughToPartition) {
  constexpr int64_t kCount = 1050001;
  Case test =
      weighted(skewed_keys(Skew::kHalfEqual, kCount, 70000), 70000, wild_weights(kCount, 40), kF32);
  test.weights[12345] = kNan;
  EXPECT_TRUE(matches_oracle(test, where()));

  // One bucket is left empty, and the last is full.
  test = weighted(skewed_keys(Skew::kUniform, kCount, 1 << 20), 1 << 20, wild_weights(kCount, 40),
                  kF64);
  for (double& key : test.samples) key = key >= 8192 && key < 16384 ? 0 : key;
  test.accumulate = true;
  EXPECT_TRUE(matches_oracle(test, where()));
}

TEST_P(HistogramSums, EveryDtypeOfSamplesWeightsAndSums) {
  for (const Type& type : kSampleTypes) {
    for (const Type& weight_type : {kF32, kF64}) {
      for (const Type& count_type : {kF32, kF64}) {
        EXPECT_TRUE(matches_oracle({.type = type,
                                    .samples = random_values<f64>(777, -20, 250),
                                    .bins = {13},
                                    .upper = 200,
                                    .weights = wild_weights(777, 4),
                                    .weight_type = weight_type,
                                    .count_type = count_type},
                                   where()));
      }
    }
  }
}

TEST_P(HistogramSums, BatchesStridesAndAccumulation) {
  for (const Sizes& bins : {Sizes{4, 5}, {400, 300}}) {
    for (const int64_t n : {1, 257, 20000}) {
      for (const bool accumulate : {false, true}) {
        EXPECT_TRUE(matches_oracle({.samples = random_values<f64>(3 * n * 2, -0.1, 1.1),
                                    .batch = {3},
                                    .bins = bins,
                                    .source = accumulate ? Bins::kEdges : Bins::kRange,
                                    .weights = wild_weights(3 * n, 4),
                                    .count_type = kF32,
                                    .accumulate = accumulate,
                                    .awkward = true},
                                   where()));
      }
    }
  }
}

// The oracle's bound is relative to each bin's own largest weight.
TEST_P(HistogramSums, EachBinHasItsOwnScale) {
  for (const int64_t bins : kBinsOfEachMethod) {
    for (const auto& [type, scales] : {std::pair{kF32, Values{1e30, 1e-30, 1, 0, 1e-36}},
                                       {kF64, Values{1e300, 1e-300, 1, 0, 1e-320}}}) {
      Values keys(kSamples);
      Values weights = random_values<f64>(kSamples, 0.5, 1);
      for (int64_t i = 0; i < kSamples; ++i) {
        keys[i] = static_cast<double>(i % 5);
        weights[i] *= scales[i % 5];
      }
      EXPECT_TRUE(matches_oracle(weighted(keys, bins, weights, type), where())) << type.name;
    }
  }
}

TEST_P(HistogramSums, WeightsThatKeepGrowing) {
  Values weights(300000);
  for (size_t i = 0; i < weights.size(); ++i) weights[i] = std::exp2(i / 300.0 - 500);
  EXPECT_TRUE(matches_oracle(weighted(skewed_keys(Skew::kUniform, 300000, 50), 50, weights, kF64),
                             where()));
}

TEST_P(HistogramSums, TheLargestWeightsDoNotOverflow) {
  const double largest = std::numeric_limits<f64>::max();
  for (const int64_t bins : kBinsOfEachMethod) {
    Case test = weighted(Values(kSamples, 2), bins, Values(kSamples, 0), kF64);
    test.weights[5] = largest;
    test.weights[kSamples - 1] = -largest / 2;
    EXPECT_EQ(counts_of(test, where())[2], largest / 2);
  }
}

TEST_P(HistogramSums, NonFiniteWeightsReachOnlyTheirBins) {
  for (const int64_t bins : kBinsOfEachMethod) {
    for (const Skew skew : {Skew::kUniform, Skew::kFewValues}) {
      for (const Type& type : {kF32, kF64}) {
        Case test =
            weighted(skewed_keys(skew, kSamples, bins), bins, wild_weights(kSamples, 4), type);
        int64_t at = 0;
        for (const auto& [key, weight] : {std::pair{0, kInfinity},
                                          {1, -kInfinity},
                                          {2, kInfinity},
                                          {2, -kInfinity},
                                          {4, kNan},
                                          {0, kInfinity},
                                          {-1, kNan}}) {
          at += kSamples / 8;
          test.samples[at] = key;
          test.weights[at] = weight;
        }
        EXPECT_TRUE(matches_oracle(test, where())) << type.name;
      }
    }
  }
}

TEST_P(HistogramSums, TheSameBitsAtAnyAddressAndThreadCount) {
  constexpr int64_t kCount = 200000;
  for (const int64_t bins : kBinsOfEachMethod) {
    Case test =
        weighted(skewed_keys(Skew::kHalfEqual, kCount, bins), bins, wild_weights(kCount, 60), kF64);
    test.threads = 1;
    const Values first = counts_of(test, where());
    for (const int other : {2, 7}) {
      test.threads = other;
      test.offset = other;
      EXPECT_TRUE(same_bits(counts_of(test, where()), first)) << bins << " bins";
    }
  }
}

}  // namespace
}  // namespace millrace::testing::histogram
