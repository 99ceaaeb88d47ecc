// What grid_sample_backward promises beyond its values: the same bits, local scales, no overflow.
#include <cmath>
#include <limits>

#include "cases.h"

namespace millrace::testing::sampling {
namespace {

class SampleBackward : public DeviceTest {};
MILLRACE_ON_BOTH_DEVICES(SampleBackward);

// One image per block, listed tiles, nearly empty ones, tiles so crowded that several blocks share
// each, two kinds of parcels, gathered points, pooled sums, chains, and sparse terms, spread and
// merged. Each has four planes, or four times as many.
std::array<Case, 11> each_path(Type type) {
  std::array cases{
      Case{.input = {2, 2, 8, 8}, .target = {16, 16}, .route = Route::kWholeImages},
      Case{.input = {2, 2, 128, 128}, .target = {70, 70}, .route = Route::kNumbers},
      Case{.input = {2, 2, 200, 300},
           .target = {30, 40},
           .has_awkward_gradient = true,
           .route = Route::kNumbers},
      Case{.input = {2, 2, 128, 128},
           .target = {100, 100},
           .warp = Warp::kZoomedIn,
           .route = Route::kNumbers},
      Case{.input = {4, 1, 128, 128}, .target = {256, 256}, .route = Route::kParcels},
      Case{.input = {2, 2, 256, 520},
           .target = {256, 512},
           .mode = kNearest,
           .route = Route::kParcels},
      Case{.input = {2, 8, 128, 400},
           .target = {128, 200},
           .mode = kNearest,
           .route = Route::kGather},
      Case{.input = {2, 8, 16, 32}, .target = {96, 100}, .mode = kNearest, .route = Route::kPool},
      Case{.input = {2, 8, 8, 8}, .target = {16, 16}, .mode = kNearest, .route = Route::kChains},
      Case{.input = {2, 2, 200, 300}, .target = {30, 40}, .route = Route::kSparse},
      Case{.input = {4, 1, 200, 300},
           .target = {30, 40},
           .warp = Warp::kZoomedIn,
           .route = Route::kSparse}};
  for (Case& c : cases) c.type = type;
  return cases;
}

TEST_P(SampleBackward, TheSameBitsOnEveryRunAndThreadCount) {
  for (const Warp warp : kWarps) {
    Trial trial(where(), {.input = {2, 3, 64, 128},
                          .target = {64, 80},
                          .warp = warp,
                          .padding = kReflection,
                          .threads = 1});
    ASSERT_TRUE(succeeded(trial.backward()));
    const Values grad_input = trial.grad_input.read();
    const Values grad_grid = trial.grad_grid.read();
    for (const int threads : {2, 5}) {
      trial.setup.threads = threads;
      ASSERT_TRUE(succeeded(trial.backward()));
      EXPECT_TRUE(same_bits(trial.grad_input.read(), grad_input));
      EXPECT_TRUE(same_bits(trial.grad_grid.read(), grad_grid));
    }
  }
}

// On an H100, each channel has tiles of its own. The volumes get the smallest, and several blocks
// share each of the cubic's.
TEST_P(SampleBackward, ManyPointsInAFewSmallImages) {
  check(where(), {.input = {3, 3, 8, 12, 14},
                  .target = {20, 29, 13},
                  .warp = Warp::kSmooth,
                  .padding = kBorder});
  check(where(), {.input = {2, 5, 19, 23}, .target = {91, 97}, .type = Type::kF16, .mode = kCubic});
  for (const int64_t images : {1, 9}) {
    check(where(), {.input = {images, 9, 11, 6, 14},
                    .target = {21, 13, 29},
                    .type = Type::kF64,
                    .order = Order::kChannelsLast});
  }
}

TEST_P(SampleBackward, FarFewerPointsThanPixels) {
  int turn = 0;
  for (Case c : {Case{.input = {2, 1, 40, 50}, .target = {3, 5}},
                 Case{.input = {2, 5, 203, 301}, .target = {17, 19}},
                 Case{.input = {1, 3, 37, 41, 43}, .target = {3, 5, 7}}}) {
    for (const int mode : {kNearest, kLinear, kCubic}) {
      for (const Order order : kOrders) {
        c.mode = mode;
        c.order = order;
        c.type = kFloats[++turn % kFloats.size()];
        c.padding = turn / 2 % 3;
        check(where(), c);
      }
    }
  }
}

TEST_P(SampleBackward, WholeImagesInGroupsOfThreeChannels) {
  check(where(), {.input = {23, 8, 83, 85},
                  .target = {35, 37},
                  .mode = kNearest,
                  .route = Route::kWholeImages});
  check(where(), {.input = {3, 5, 17, 19, 21},
                  .target = {7, 9, 11},
                  .type = Type::kBf16,
                  .route = Route::kWholeImages});
}

// Their groups have three channels and two.
TEST_P(SampleBackward, ListedTilesOfFewerThanFourChannels) {
  for (Case c : {Case{.input = {3, 9, 21, 17, 16}, .target = {21, 17, 16}, .mode = kNearest},
                 Case{.input = {2, 9, 101, 103}, .target = {97, 99}, .mode = kNearest},
                 Case{.input = {1, 5, 101, 103}, .target = {97, 99}, .warp = Warp::kZoomedIn}}) {
    c.route = Route::kNumbers;
    check_every_dtype(where(), c);
  }
}

// The first pass reads their gradients in vectors.
TEST_P(SampleBackward, NearestListsOfWholeChunksOfAdjacentChannels) {
  for (Case c : {Case{.input = {1, 8, 101, 103}, .target = {97, 99}},
                 Case{.input = {1, 8, 21, 23, 25}, .target = {21, 23, 25}}}) {
    c.order = Order::kChannelsLast;
    c.mode = kNearest;
    c.route = Route::kNumbers;
    check_every_dtype(where(), c);
  }
}

// The first pass gives a pixel one lane or several, which take rounds of unaligned chunks. The
// points are too many to be spread over more.
TEST_P(SampleBackward, ListedTilesOfOddAdjacentChannels) {
  for (const int64_t channels : {5, 17}) {
    for (Case c : {Case{.input = {1, channels, 128, 131}, .target = {190, 181}},
                   Case{.input = {1, channels, 33, 35, 37}, .target = {31, 33, 35}}}) {
      c.order = Order::kChannelsLast;
      c.route = Route::kNumbers;
      check_every_dtype(where(), c);
    }
  }
}

// Ragged rows of up to 128 points are taken whole, and others are cut up for smaller blocks.
TEST_P(SampleBackward, RowsAroundASmallPatch) {
  for (const int64_t row : {96, 127, 128, 129, 255, 257}) {
    for (const Order order : {Order::kDense, Order::kChannelsLast}) {
      check(where(), {.input = {2, 12, 150, 170},
                      .target = {23, row},
                      .order = order,
                      .route = Route::kNumbers});
    }
  }
}

// Listed tiles of two channels, and each way in which the first pass reads so few.
TEST_P(SampleBackward, TwoOrThreeChannels) {
  const auto check_with = [&](int64_t channels, Order order, int mode) {
    for (Case c : {Case{.input = {1, channels, 128, 131}, .target = {70, 73}},
                   Case{.input = {1, channels, 33, 35, 37}, .target = {19, 21, 23}}}) {
      c.order = order;
      c.mode = mode;
      check_every_dtype(where(), c);
    }
  };
  check_with(2, Order::kDense, kNearest);
  for (const int64_t channels : {2, 3}) {
    for (const Order order : {Order::kDense, Order::kChannelsLast})
      check_with(channels, order, kLinear);
  }
}

// Both passes have kernels of their own for so few.
TEST_P(SampleBackward, CubicsOfOneOrTwoChannels) {
  for (const int64_t channels : {1, 2}) {
    for (Case c : {Case{.input = {1, channels, 128, 131}, .target = {70, 73}},
                   Case{.input = {1, channels, 33, 35, 37}, .target = {9, 11, 13}}}) {
      c.mode = kCubic;
      check_every_dtype(where(), c);
    }
  }
}

TEST_P(SampleBackward, EachGradientAloneHasTheSameBits) {
  for (const Case& c : each_path(Type::kF32)) {
    const Trial both(where(), c);
    const Trial single(where(), c);
    ASSERT_TRUE(succeeded(both.backward()));
    const Outcome grid_only = single.backward(false, true);
    ASSERT_TRUE(succeeded(grid_only));
    EXPECT_EQ(grid_only.workspace_bytes, 0);
    EXPECT_TRUE(single.grad_input.memory().untouched());
    ASSERT_TRUE(succeeded(single.backward(true, false)));
    EXPECT_TRUE(same_bits(single.grad_input.read(), both.grad_input.read()));
    EXPECT_TRUE(same_bits(single.grad_grid.read(), both.grad_grid.read()));
  }
}

TEST_P(SampleBackward, NonFiniteGradientsReachOnlyThePixelsTheyTouch) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  for (const Type type : kFloats) {
    for (const Case& c : each_path(type)) {
      SCOPED_TRACE(::testing::PrintToString(c));
      const Trial trial(where(), c);
      Values gradients = trial.grad_output.read();
      const size_t plane = gradients.size() / 4;
      for (size_t i = 0; i < 12; ++i) {
        gradients[7 * i] = kInfinity;
        gradients[plane + 7 * i] = i % 2 == 0 ? kInfinity : -kInfinity;
        gradients[2 * plane + 7 * i] = std::nan("");
      }
      trial.grad_output.write(gradients);
      ASSERT_TRUE(succeeded(trial.backward(true, false)));
      Expected expected = trial.answers().grad_input;
      for (double& magnitude : expected.magnitudes) magnitude += 1;  // the tile's scale
      EXPECT_TRUE(trial.grad_input.matches(expected));
    }
  }
}

TEST_P(SampleBackward, OneImagesHugeGradientLeavesAnothersTinyOne) {
  for (const Type type : {Type::kBf16, Type::kF32, Type::kF64}) {
    for (const Case& c : each_path(type)) {
      SCOPED_TRACE(::testing::PrintToString(c));
      const Trial trial(where(), c);
      double scale = type == Type::kF64 ? 1e300 : 1e33;
      // Among the many sums of a large image, some would be subnormal in bf16.
      if (type == Type::kBf16 && c.input.back() > 128) scale = 1e28;
      Values gradients = trial.grad_output.read();
      for (size_t i = 0; i < gradients.size(); ++i) {
        gradients[i] *= i < gradients.size() / 2 ? scale : 1 / scale;
      }
      trial.grad_output.write(gradients);
      ASSERT_TRUE(succeeded(trial.backward(true, false)));
      EXPECT_TRUE(trial.grad_input.matches(trial.answers().grad_input));
    }
  }
}

TEST_P(SampleBackward, APointOutsideTheImageDoesNotSetTheScale) {
  for (const Case& c : each_path(Type::kF32)) {
    const Trial trial(where(), c);
    Values grid = trial.grid.read();
    Values gradients = trial.grad_output.read();
    grid[0] = 9;
    gradients[0] = 1e35;
    trial.grid.write(grid);
    trial.grad_output.write(gradients);
    ASSERT_TRUE(succeeded(trial.backward(true, false)));
    EXPECT_TRUE(trial.grad_input.matches(trial.answers().grad_input));
  }
}

TEST_P(SampleBackward, ManyEqualTermsOnOnePixelSumExactly) {
  for (const Type type : kFloats) {
    for (const int64_t side : {64, 128, 256}) {
      const Trial trial(
          where(),
          {.input = {1, 4, 1, 3}, .target = {side, side}, .type = type, .warp = Warp::kCollapsed});
      Values gradients;
      Values sums;
      for (const double term : {-255.0 / 1024, 255.0 / 1024, -129.0 / 1024, -1.0 / 1024}) {
        gradients.insert(gradients.end(), side * side, term);
        sums.insert(sums.end(), {0, term * static_cast<double>(side * side), 0});
      }
      trial.grad_output.write(gradients);
      ASSERT_TRUE(succeeded(trial.backward(true, false)));
      EXPECT_EQ(trial.grad_input.read(), sums);
    }
  }
}

// Of a cubic in f64, whose merged sums alone could take a pixel's whole allowance.
void check_workspace_bound(Where where, const Sizes& shape, const Sizes& target) {
  SCOPED_TRACE(::testing::PrintToString(shape) + " at " + ::testing::PrintToString(target));
  const millrace_grid_sample_backward_options options{sizeof options, kCubic, kZeros, 0,
                                                      kNormalized};
  const Described images(where, MILLRACE_F64, shape);
  const Described values(where, MILLRACE_F64, joined({shape[0], shape[1]}, target));
  const Described grid(where, MILLRACE_F64, joined(joined({shape[0]}, target), {3}));
  size_t bytes = 0;
  ASSERT_EQ(millrace_grid_sample_backward_workspace_size(values.get(), images.get(), grid.get(),
                                                         images.get(), grid.get(), &options,
                                                         nullptr, &bytes),
            MILLRACE_STATUS_SUCCESS);
  EXPECT_LE(bytes, 16 * count_of(shape) + 64 * shape[0] * count_of(target) + 16'000'000);
}

// Their tiles are nearly empty.
TEST_P(SampleBackward, ManyRaggedVolumesKeepToTheWorkspaceBound) {
  for (const Sizes& shape : {Sizes{52288, 5, 5, 17, 9},
                             {4097, 1, 17, 9, 17},
                             {131072, 3, 5, 5, 33},
                             {65536, 1, 9, 9, 257}}) {
    for (int64_t points = 1; points < 20000; points += 1 + points / 8)
      check_workspace_bound(where(), shape, {1, 1, points});
  }
}

TEST_P(SampleBackward, VeryManyChannelsKeepToTheWorkspaceBound) {
  for (const int64_t side : {9, 17, 34})
    check_workspace_bound(where(), {4, 55040, 81, 17, 17}, {81, side, side});
}

class SampleBackwardHuge : public DeviceTest {};
MILLRACE_ON_CUDA(SampleBackwardHuge);

// Two large terms set the scale and cancel. All the others are its least unit, of either sign.
template <class T>
void check_least_units(Where where, int unit_exponent) {
  constexpr int64_t kSide = 1500;
  const T unit = std::ldexp(T{1}, unit_exponent);
  std::vector<T> terms(2 * kSide * kSide, unit);
  std::fill(terms.begin() + kSide * kSide, terms.end(), -unit);
  terms[0] = terms[kSide * kSide] = 1;
  terms[kSide * kSide - 1] = terms.back() = -1;
  const auto grad_output = Tensor<T>::of(terms, where, {1, 2, kSide, kSide});
  const Tensor<T> grid(where, {1, kSide, kSide, 2}, {{0, 0, 0, 0}});
  grid.memory().fill(std::byte{0});
  const auto input = Tensor<T>::of({0, 0}, where, {1, 2, 1, 1});
  const Tensor<T> grad_input(where, {1, 2, 1, 1});
  ASSERT_TRUE(succeeded(
      run(MILLRACE_OP(grid_sample_backward), {}, grad_output, input, grid, grad_input, kAbsent)));
  const T sum = unit * (kSide * kSide - 2);
  EXPECT_EQ(grad_input.read(), (std::vector<T>{sum, -sum}));
}

// On an H100, these tiles' widths are no powers of two.
TEST_P(SampleBackwardHuge, TilesThatAreFittedToTheWaves) {
  int turn = 0;
  for (const Warp warp : {Warp::kRandom, Warp::kRotated, Warp::kZoomedIn}) {
    for (Case c : {Case{.input = {3, 3, 201, 203}, .target = {221, 223}},
                   Case{.input = {3, 3, 201, 203}, .target = {221, 223}, .mode = kCubic},
                   Case{.input = {1, 6, 51, 53, 55},
                        .target = {47, 49, 51},
                        .order = Order::kChannelsLast}}) {
      c.warp = warp;
      c.type = turn++ % 2 == 0 ? Type::kF32 : Type::kF64;
      check(where(), c);
    }
  }
}

// On an H100, blocks then take all of an image's tiles in one group of channels before the next.
TEST_P(SampleBackwardHuge, MorePlanesThanTheCacheHolds) {
  for (const Warp warp : {Warp::kRandom, Warp::kZoomedIn}) {
    check(where(), {.input = {2, 14, 301, 303},
                    .target = {487, 491},
                    .type = Type::kF64,
                    .warp = warp,
                    .route = Route::kNumbers});
  }
}

// The first so many points fall on one pixel, and the others on none.
void check_list_of(const Trial& trial, size_t length) {
  Values grid(trial.grid.count(), -9);
  std::fill_n(grid.begin(), 2 * length, 0);
  trial.grid.write(grid);
  trial.grad_input.write(Values(trial.grad_input.count(), 7));
  ASSERT_TRUE(succeeded(trial.backward(true, false)));
  const Sizes& shape = trial.setup.input;
  Values expected(trial.grad_input.count(), 0);
  for (int64_t channel = 0; channel < shape[1]; ++channel)
    expected[channel * shape[2] * shape[3]] = static_cast<double>(length);
  EXPECT_TRUE(trial.grad_input.read() == expected) << "with " << length << " points";
}

// On an H100, these lists become crowded at a multiple of 512 points, and their parts end at
// others. They hold numbers, parcels, and places for a gather with one lane and with eight.
TEST_P(SampleBackwardHuge, ListsThatEndAroundEachPartAndPage) {
  for (Case c : {Case{.input = {1, 2, 128, 131}, .target = {70, 73}},
                 Case{.input = {1, 1, 500, 500}, .target = {256, 256}},
                 Case{.input = {1, 7, 351, 359}, .target = {150, 150}, .mode = kNearest},
                 Case{.input = {1, 32, 161, 163},
                      .target = {120, 120},
                      .order = Order::kChannelsLast,
                      .mode = kNearest}}) {
    c.coordinates = kPixel;
    SCOPED_TRACE(::testing::PrintToString(c));
    const Trial trial(where(), c);
    trial.grad_output.write(Values(trial.grad_output.count(), 1));
    for (size_t end = 512; end < 5000; end += 512) {
      for (const size_t length : {end - 1, end, end + 1}) check_list_of(trial, length);
    }
  }
}

TEST_P(SampleBackwardHuge, MergedPagesKeepTheirLowestBits) {
  check_least_units<f32>(where(), -40);
  check_least_units<f64>(where(), -72);
}

TEST_P(SampleBackwardHuge, MoreTermsThan64BitsWouldHold) {
  constexpr int64_t kSide = 8192;
  const Tensor<f32> grad_output(where(), {1, 1, kSide, kSide}, {{0, 0, 0, 0}});
  const Tensor<f32> grid(where(), {1, kSide, kSide, 2}, {{0, 0, 0, 0}});
  const auto input = Tensor<f32>::of({0}, where(), {1, 1, 1, 1});
  const Tensor<f32> grad_input(where(), {1, 1, 1, 1});
  const f32 term = -1.75;
  grad_output.memory().write(0, &term, sizeof term);
  grid.memory().fill(std::byte{0});
  ASSERT_TRUE(succeeded(
      run(MILLRACE_OP(grid_sample_backward), {}, grad_output, input, grid, grad_input, kAbsent)));
  EXPECT_EQ(grad_input.at(0), term * kSide * kSide);
}

}  // namespace
}  // namespace millrace::testing::sampling
