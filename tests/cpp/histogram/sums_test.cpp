// Weighted sums: their error bound, their local scale and their bits.
#include <algorithm>
#include <numeric>

#include "histogram/cases.h"

namespace millrace::testing::histogram {
namespace {

class HistogramSums : public DeviceTest {};
MILLRACE_ON_BOTH_DEVICES(HistogramSums);

// In shared memory with copies and without, and in slices.
constexpr std::array<int64_t, 3> kBinsOfEachMethod{7, 2000, 120000};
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

// One scale suits weights of a few octaves. Others need one for each bin.
constexpr std::array<double, 2> kOctaves{4, 80};

TEST_P(HistogramSums, AnySkewAtAnyNumberOfBins) {
  for (const double octaves : kOctaves) {
    const Values weights = wild_weights(kSamples, octaves);
    for (const int64_t bins : kBinsOfEachMethod) {
      for (const Skew skew : kSkews) {
        for (const Type& type : {kF32, kF64}) {
          EXPECT_TRUE(matches_oracle(
              weighted(skewed_keys(skew, kSamples, bins), bins, weights, type), where()))
              << type.name << " with skew " << static_cast<int>(skew);
        }
      }
    }
  }
}

// Bins 0 to 2 get nothing but the odd weights, which are as many as a block can list, or one more.
TEST_P(HistogramSums, AFewWeightsFarFromTheOthers) {
  constexpr int64_t kCount = 8192;
  for (const int64_t odd : {1, 2, 7, 256, 257}) {
    for (const auto& [weight_type, count_type] :
         {std::pair{kF32, kF64}, {kF64, kF32}, {kF64, kF64}}) {
      Case test = weighted(random_values<f64>(kCount, 3, 40), 40,
                           random_values<f64>(kCount, 0.5, 1), weight_type);
      test.count_type = count_type;
      for (int64_t i = 0; i < odd; ++i) {
        test.samples[29 * i + 9] = static_cast<double>(i % 5);
        test.weights[29 * i + 9] *= i % 2 == 0 ? 1e-25 : -1e-30;
      }
      EXPECT_TRUE(matches_oracle(test, where())) << odd << " " << weight_type.name;
    }
  }
}

// Each bin has one weight, so its sum must be that weight, whatever its octave.
TEST_P(HistogramSums, NoBitOfALoneWeightIsLost) {
  for (const Type& type : {kF32, kF64}) {
    Case test = weighted(Values(4096), 4096, random_values<f64>(4096, 1, 2), type);
    std::iota(test.samples.begin(), test.samples.end(), 0);
    for (int i = 0; i < 120; ++i)
      test.weights[31 * i + 9] *= i % 2 == 0 ? std::exp2(-i / 2) : -std::exp2(-i / 2);
    test.count_type = kF64;
    EXPECT_EQ(counts_of(test, where()), type.rounded(test.weights)) << type.name;
  }
}

// Eight copies of these just fill 64 and 99 KB, and the careful table's four have aliases too.
TEST_P(HistogramSums, CopiesThatFillASmallCard) {
  for (const int64_t bins : {768, 1312}) {
    const int64_t count = 4400 * bins;
    EXPECT_TRUE(matches_oracle(weighted(skewed_keys(Skew::kUniform, count, bins), bins,
                                        random_values<f64>(count, 0, 1), kF32),
                               where()));
  }
}

TEST_P(HistogramSums, RowsLongEnoughToPartition) {
  constexpr int64_t kCount = 1050001;
  for (const double octaves : kOctaves) {
    Case test = weighted(skewed_keys(Skew::kHalfEqual, kCount, 700000), 700000,
                         wild_weights(kCount, octaves), kF32);
    test.weights[12345] = kNan;
    EXPECT_TRUE(matches_oracle(test, where()));

    // Every other stripe of bins is left empty, and so half of the buckets are.
    test = weighted(skewed_keys(Skew::kUniform, kCount, 1 << 20), 1 << 20,
                    wild_weights(kCount, octaves), kF64);
    for (double& key : test.samples) key = static_cast<double>(static_cast<int64_t>(key) & ~32);
    test.accumulate = true;
    EXPECT_TRUE(matches_oracle(test, where()));
  }
}

// Each block takes one whole bucket, or several. The last stripe of bins is short, or just whole.
TEST_P(HistogramSums, EvenBuckets) {
  constexpr int64_t kCount = 600011;
  for (const auto& [bins, type] : {std::pair{300007, kF64}, {422400, kF32}, {2500001, kF64}}) {
    for (const int64_t rows : {1, 2}) {
      Case test = weighted(skewed_keys(Skew::kUniform, rows * kCount, bins), bins,
                           wild_weights(rows * kCount, 4), type);
      test.samples.back() = bins - 1;
      test.batch = {rows};
      EXPECT_TRUE(matches_oracle(test, where())) << rows << " rows of " << bins;
    }
  }
}

TEST_P(HistogramSums, BatchesLongEnoughToPartition) {
  constexpr int64_t kCount = 300007;
  constexpr int64_t kBins = 400009;
  Values keys;
  for (const Skew skew : kSkews)
    std::ranges::copy(skewed_keys(skew, kCount, kBins), std::back_inserter(keys));
  Case test = weighted(keys, kBins, wild_weights(std::ssize(keys), 4), kF64);
  test.batch = {2, 3};
  test.awkward = true;
  EXPECT_TRUE(matches_oracle(test, where()));
}

TEST_P(HistogramSums, BytesByValue) {
  for (const Bins source : {Bins::kIntegers, Bins::kRange, Bins::kEdges}) {
    EXPECT_TRUE(matches_oracle({.type = kU8,
                                .samples = random_values<f64>(3 * kSamples, 0, 256),
                                .batch = {3},
                                .bins = {19000},
                                .source = source,
                                .lower = 2.5,
                                .upper = source == Bins::kRange ? 30000.0 : 250.0,
                                .weights = wild_weights(3 * kSamples, 4),
                                .count_type = kF32,
                                .accumulate = source == Bins::kEdges},
                               where()));
  }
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
  for (const int64_t bins : {7, 9000, 1000000}) {
    for (const double octaves : {4, 24, 80}) {
      Case test = weighted(skewed_keys(Skew::kHalfEqual, kCount, bins), bins,
                           wild_weights(kCount, octaves), kF64);
      test.threads = 1;
      const Values first = counts_of(test, where());
      for (const int other : {2, 7}) {
        test.threads = other;
        test.offset = other;
        EXPECT_TRUE(same_bits(counts_of(test, where()), first)) << bins << " bins";
      }
    }
  }
}

}  // namespace
}  // namespace millrace::testing::histogram
