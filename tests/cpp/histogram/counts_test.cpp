// Exact counts: the bin rule, the seams of the readers, and every method.
#include <numeric>

#include "histogram/cases.h"

namespace millrace::testing::histogram {
namespace {

class HistogramCounts : public DeviceTest {};
MILLRACE_ON_BOTH_DEVICES(HistogramCounts);

constexpr std::array kSources{Bins::kOptions, Bins::kRange, Bins::kEdges};

// Each edge, and the values of type T on either side of it.
template <class T>
Values around(const Values& edges) {
  Values samples;
  for (const double edge : edges) {
    const auto near = static_cast<T>(edge);
    const T infinity = std::numeric_limits<T>::infinity();
    samples.insert(samples.end(),
                   {std::nextafter(near, -infinity), near, std::nextafter(near, infinity)});
  }
  return samples;
}

TEST_P(HistogramCounts, TheEdgesDecide) {
  const Case test{.type = kF64, .samples = {0.6, 0, 1, 1.5, -1e-300}, .bins = {5}};
  EXPECT_EQ(counts_of(test, where()), (Values{1, 0, 1, 0, 1}));
}

TEST_P(HistogramCounts, SamplesOnAnEdgeAndOneStepToEitherSide) {
  struct Range {
    double lower;
    double upper;
    int64_t bins;
  };
  for (const auto [lower, upper, bins] :
       std::initializer_list<Range>{{0, 1, 1000},
                                    {-3.7, 12.9, 777},
                                    {0.1, 0.7, 70001},
                                    {-1e38, 1e39, 100},
                                    {1e9, 1e9 + 1e-2, 1000},            // 80 ulps to a bin
                                    {1, 1 + 100 * 0x1p-52, 100},        // one
                                    {1, 1 + 113 * 0x1p-52, 100},        // and a little more
                                    {1 - 9 * 0x1p-53, 1 + 0x1p-52, 7},  // less than one, at the top
                                    {-1e-310, 3e-310, 33},              // subnormal
                                    {-8e307, 8e307, 50}}) {
    const Values edges = uniform_edges(lower, upper, bins);
    for (const bool awkward : {false, true}) {
      for (const Bins source : {Bins::kOptions, Bins::kRange}) {
        Case test{.type = kF64,
                  .samples = around<f64>(edges),
                  .bins = {bins},
                  .source = source,
                  .lower = lower,
                  .upper = upper,
                  .awkward = awkward};
        EXPECT_TRUE(matches_oracle(test, where())) << lower << " to " << upper;
        test.type = kF32;
        test.samples = around<f32>(edges);
        EXPECT_TRUE(matches_oracle(test, where())) << lower << " to " << upper;
      }
    }
  }
}

Case every_value_of_sixteen_bits(const Type& type) {
  Case test{.type = type, .lower = -3, .upper = 1021};
  for (u32 bits = 0; bits < 1 << 16; ++bits) test.samples.push_back(type.decode(&bits));
  return test;
}

TEST_P(HistogramCounts, EveryValueOfSixteenBits) {
  for (const Type& type : {kF16, kBf16, kU16, kI16}) {
    Case test = every_value_of_sixteen_bits(type);
    for (const int64_t bins : {300, 4096, 65536}) {
      test.bins = {bins};
      EXPECT_TRUE(matches_oracle(test, where()));
    }
  }
}

TEST_P(HistogramCounts, EveryDtypeAndSourceOfBins) {
  for (const Type& type : kSampleTypes) {
    for (const Sizes& bins : {Sizes{37}, {60000}, {5, 7}, {3, 4, 5}}) {
      for (const Bins source : kSources) {
        EXPECT_TRUE(matches_oracle({.type = type,
                                    .samples = random_values<f64>(2 * 1500, -20, 250),
                                    .batch = {2},
                                    .bins = bins,
                                    .source = source,
                                    .lower = 1.5,
                                    .upper = 200,
                                    .count_type = kI32,
                                    .offset = 2},
                                   where()));
      }
    }
  }
}

TEST_P(HistogramCounts, EveryDtypeOfBincount) {
  for (const Type& type : kIntegerTypes) {
    for (const int64_t bins : {1, 200, 256, 65536, 200000}) {
      for (const bool awkward : {false, true}) {
        Values samples = skewed_keys(Skew::kZipf, 3001, bins);
        samples.insert(samples.end(), {-1, 0x1p31, 0x1p32, 0x1p32 + 1, -0x1p32, -0x1p63});
        EXPECT_TRUE(matches_oracle({.type = type,
                                    .samples = samples,
                                    .bins = {bins},
                                    .source = Bins::kIntegers,
                                    .awkward = awkward},
                                   where()));
      }
    }
  }
}

TEST_P(HistogramCounts, LengthsAndOffsetsAroundEverySeam) {
  for (const int64_t n : {0, 1, 3, 4, 15, 16, 17, 33, 255, 257, 513, 2049, 8193, 16385, 70001}) {
    for (const int64_t offset : {0, 1, 3}) {
      for (const int64_t dims : {1, 2, 3}) {
        EXPECT_TRUE(matches_oracle({.samples = random_values<f64>(n * dims, -0.1, 1.1),
                                    .bins = Sizes(dims, 6),
                                    .offset = offset},
                                   where()));
      }
      EXPECT_TRUE(matches_oracle({.type = kU8,
                                  .samples = random_values<f64>(n, 0, 256),
                                  .bins = {256},
                                  .source = Bins::kIntegers,
                                  .offset = offset},
                                 where()));
    }
  }
}

TEST_P(HistogramCounts, OneToEightDimensions) {
  for (int64_t dims = 1; dims <= 8; ++dims) {
    for (const Bins source : kSources) {
      Case test{.samples = random_values<f64>(1000 * dims, -0.05, 1.05),
                .source = source,
                .awkward = dims % 2 == 0,
                .as_histogramdd = true};
      for (int64_t dim = 0; dim < dims; ++dim) test.bins.push_back(1 + (dim + dims) % 4);
      EXPECT_TRUE(matches_oracle(test, where()));
    }
  }
}

// Such points are read whole, by each method in turn, up to a ragged last tile.
TEST_P(HistogramCounts, WidePoints) {
  int turn = 0;
  for (const auto& [type, dims] :
       {std::pair{kF64, 3}, {kI64, 4}, {kF64, 5}, {kF32, 6}, {kI32, 8}}) {
    for (const double bins : {300, 80'000, 500'000}) {
      Case test{.type = type,
                .samples = random_values<f64>(int64_t{20'011} * dims, -10, 1010),
                .bins = Sizes(dims, std::lround(std::pow(bins, 1.0 / dims))),
                .source = kSources[(turn + turn / 3) % kSources.size()],
                .upper = 1000,
                .offset = turn++ % 2};
      EXPECT_TRUE(matches_oracle(test, where()));
      test.weights = random_values<f64>(20'011, 0, 1);
      test.count_type = kF64;
      EXPECT_TRUE(matches_oracle(test, where()));
    }
  }
}

// In 32-bit counters with and without copies, in 16-bit counters, and in global memory.
TEST_P(HistogramCounts, AnySkewAtAnyNumberOfBins) {
  for (const int64_t bins : {2, 1000, 20000, 65537, 150000}) {
    for (const Skew skew : kSkews) {
      EXPECT_TRUE(matches_oracle({.type = kI32,
                                  .samples = skewed_keys(skew, 100003, bins),
                                  .bins = {bins},
                                  .source = Bins::kIntegers,
                                  .threads = 3},
                                 where()));
    }
  }
}

TEST_P(HistogramCounts, RowsLongEnoughToPartition) {
  constexpr int64_t kCount = 3150001;
  constexpr int64_t kBins = 1200007;
  Values keys = skewed_keys(Skew::kHalfEqual, kCount, kBins);
  for (const double key : skewed_keys(Skew::kSorted, kCount, kBins / 2)) keys.push_back(key);
  for (int64_t i = 0; i < kCount / 2; i += 3)
    keys[i] = static_cast<double>(i % 2 == 0 ? -1 : kBins + i % 9000);
  EXPECT_TRUE(matches_oracle({.type = kI32,
                              .samples = keys,
                              .batch = {2},
                              .bins = {kBins},
                              .source = Bins::kIntegers,
                              .count_type = kI32,
                              .threads = 5},
                             where()));
}

// The values change on the way, and one is outside the bins.
TEST_P(HistogramCounts, ADozenFrequentValuesAmongManyBins) {
  constexpr int64_t kRows = 2;
  constexpr int64_t kCount = 60000;
  Values keys = random_values<f64>(kRows * kCount, 0, 13);
  for (int64_t i = 0; i < kRows * kCount; ++i)
    keys[i] = 5003 * std::floor(keys[i]) + (i % kCount < 50000 ? 0 : 1);
  EXPECT_TRUE(matches_oracle(
      {.type = kU16, .samples = keys, .batch = {kRows}, .bins = {60001}, .source = Bins::kIntegers},
      where()));
}

TEST_P(HistogramCounts, BytesByValue) {
  for (const Bins source : kSources) {
    EXPECT_TRUE(matches_oracle({.type = kU8,
                                .samples = random_values<f64>(4 * 5003, 0, 256),
                                .batch = {2, 2},
                                .bins = {19000},
                                .source = source,
                                .lower = 3,
                                .upper = source == Bins::kRange ? 30000.0 : 250.0,
                                .accumulate = source == Bins::kEdges,
                                .awkward = source == Bins::kRange},
                               where()));
  }
}

// Every value once, and then so many of one that they go by value.
Case sixteen_bits_in_more_bins(const Type& type) {
  Case test = every_value_of_sixteen_bits(type);
  test.bins = {150001};
  test.samples.resize((1 << 23) + 6, 7);
  return test;
}

TEST_P(HistogramCounts, SixteenBitsByValue) {
  EXPECT_TRUE(matches_oracle(sixteen_bits_in_more_bins(kF16), where()));
}

class HistogramCountsHuge : public DeviceTest {};
MILLRACE_ON_CUDA(HistogramCountsHuge);

TEST_P(HistogramCountsHuge, SixteenBitsByValueInEveryDtypeAndSourceOfBins) {
  for (const auto& [type, source] : {std::pair{kBf16, Bins::kRange},
                                     {kI16, Bins::kEdges},
                                     {kU16, Bins::kOptions},
                                     {kU16, Bins::kIntegers}}) {
    Case test = sixteen_bits_in_more_bins(type);
    test.batch = {2};
    test.source = source;
    test.accumulate = source == Bins::kEdges;
    test.awkward = source == Bins::kRange;
    EXPECT_TRUE(matches_oracle(test, where())) << type.name;
  }
}

TEST_P(HistogramCounts, ManySamplesAmongExplicitEdges) {
  Values edges{-kInfinity, -5, 0};
  for (int i = -300; i < 20; ++i) edges.push_back(std::exp2(i / 8.0));
  edges.push_back(kInfinity);
  Case test{.type = kF64,
            .samples = random_values<f64>(530000, -6, 6),
            .bins = {std::ssize(edges) - 1},
            .source = Bins::kEdges,
            .edges = edges};
  for (const double x : around<f64>(edges)) test.samples.push_back(x);
  EXPECT_TRUE(matches_oracle(test, where()));
  EXPECT_TRUE(matches_oracle({.samples = random_values<f64>(3 * 530000, -0.1, 1.1),
                              .bins = {1, 2, 50},
                              .source = Bins::kEdges,
                              .awkward = true},
                             where()));
}

TEST_P(HistogramCounts, BatchesStridesAndAccumulation) {
  for (const Sizes& bins : {Sizes{9}, {70000}, {4, 5}, {400, 400}}) {
    for (const int64_t n : {10, 20000}) {
      for (const bool accumulate : {false, true}) {
        EXPECT_TRUE(
            matches_oracle({.samples = random_values<f64>(4 * n * std::ssize(bins), -0.1, 1.3),
                            .batch = {2, 2},
                            .bins = bins,
                            .source = Bins::kRange,
                            .accumulate = accumulate,
                            .awkward = true},
                           where()));
      }
    }
  }
  EXPECT_TRUE(matches_oracle(
      {.samples = random_values<f64>(66000 * 3, 0, 1), .batch = {66000}, .bins = {2}}, where()));
}

TEST_P(HistogramCounts, NonFiniteSamplesAreDropped) {
  const Values samples{kNan, kInfinity, -kInfinity, 0.5, kNan, -kInfinity, kInfinity, -0.0};
  for (const Type& type : {kF16, kBf16, kF32, kF64}) {
    EXPECT_EQ(counts_of({.type = type, .samples = samples, .bins = {2}}, where()), (Values{1, 1}));
    EXPECT_EQ(counts_of({.type = type,
                         .samples = samples,
                         .bins = {2},
                         .source = Bins::kEdges,
                         .edges = {-kInfinity, 0, kInfinity}},
                        where()),
              (Values{0, 2}));
  }
}

TEST_P(HistogramCounts, EqualEndsOfARangeTensorWiden) {
  const Case test{
      .samples = {7, 6.5, 7.5, 7.6}, .bins = {4}, .source = Bins::kRange, .lower = 7, .upper = 7};
  EXPECT_EQ(counts_of(test, where()), (Values{1, 0, 1, 1}));
}

class HistogramOnDevice : public DeviceTest {};
MILLRACE_ON_CUDA(HistogramOnDevice);

// Rows outnumber the multiprocessors, so each block counts enough to wrap 16 bits: in a low
// counter, in a high one, and in a low one whose neighbour is full.
TEST_P(HistogramOnDevice, SixteenBitCountersWrap) {
  constexpr int64_t kRows = 800;
  constexpr int64_t kBins = 60001;
  std::vector<u16> keys(0xffff, 11);
  keys.insert(keys.end(), 8192, kBins);
  keys.insert(keys.end(), 0x10003, 10);
  keys.insert(keys.end(), 0x10001, 21);
  keys.insert(keys.end(), 0x10002, kBins - 1);
  const auto row = Tensor<u16>::of(keys, where(), {std::ssize(keys)});
  millrace_tensor samples = *row.get();
  const std::array<int64_t, 2> shape{kRows, std::ssize(keys)};
  const std::array<int64_t, 2> strides{0, 1};
  samples.ndim = 2;
  samples.shape = shape.data();
  samples.strides = strides.data();
  const Tensor<i32> counts(where(), {kRows, kBins});
  ASSERT_TRUE(succeeded(run(MILLRACE_OP(bincount), {}, &samples, kAbsent, counts)));

  std::vector<i32> wanted(kBins + 1);
  for (const u16 key : keys) ++wanted[key];
  for (const int64_t bin : {9, 10, 11, 12, 20, 21, 22, 60000}) {
    EXPECT_EQ(counts.at(bin), wanted[bin]) << bin;
    EXPECT_EQ(counts.at((kRows - 1) * kBins + bin), wanted[bin]) << bin;
  }
}

TEST_P(HistogramOnDevice, ARangeThatDescribesNoBinsCountsNothing) {
  for (const auto& [lower, upper] :
       {std::pair{1.0, 0.0}, {kNan, 1.0}, {0.0, kInfinity}, {-1e308, 1e308}}) {
    const auto samples = Tensor<f32>::of(random_values<f32>(1000, -1, 2), where(), {1000});
    const auto range = Tensor<f64>::of({lower, upper}, where(), {1, 2});
    const Tensor<i32> counts(where(), {3});
    ASSERT_TRUE(
        succeeded(run(MILLRACE_OP(histogram), {}, samples, kAbsent, range, kAbsent, counts)));
    EXPECT_EQ(counts.read(), (std::vector<i32>{0, 0, 0}));
  }
}

TEST_P(HistogramOnDevice, DisorderedEdgesCountEachSampleBetweenTheOuterOnesOnce) {
  for (const int64_t n : {1000, 530000}) {
    Values edges = random_values<f64>(101, -5, 5);
    edges[0] = 0;
    edges[50] = kNan;
    edges[100] = 1;
    const Values counts = counts_of({.samples = random_values<f64>(n, 0, 1),
                                     .bins = {100},
                                     .source = Bins::kEdges,
                                     .edges = edges},
                                    where());
    EXPECT_EQ(std::accumulate(counts.begin(), counts.end(), 0.0), n);
  }
}

}  // namespace
}  // namespace millrace::testing::histogram
