// Gradients of nearest with many points to a pixel, which CUDA sums in one pool.
#include <cmath>
#include <limits>

#include "cases.h"

namespace millrace::testing::sampling {
namespace {

// An image's points are no whole runs, and its channels no whole chunks.
Case flat(int64_t channels = 5) {
  return {.input = {2, channels, 37, 41},
          .target = {131, 149},
          .mode = kNearest,
          .route = Route::kPool};
}

Case deep() {
  return {
      .input = {3, 3, 9, 11, 13}, .target = {21, 27, 29}, .mode = kNearest, .route = Route::kPool};
}

class SamplePool : public DeviceTest {};
MILLRACE_ON_CUDA(SamplePool);

TEST_P(SamplePool, EveryDtypeInPlanes) { check_every_dtype(where(), flat()); }
TEST_P(SamplePool, EveryDtypeInVolumes) { check_every_dtype(where(), deep()); }

TEST_P(SamplePool, AdjacentChannels) {
  for (const int64_t channels : {3, 4, 9, 18}) {
    Case c = flat(channels);
    c.order = Order::kChannelsLast;
    c.type = channels % 2 == 0 ? Type::kF64 : Type::kF16;
    c.has_f32_grid = c.type == Type::kF16;
    c.offset = 1;
    check(where(), c);
  }
}

TEST_P(SamplePool, EveryDtypeWithLanesThatShareAPoint) {
  for (Case c : {flat(), deep()}) {
    c.input[1] = 9;
    c.order = Order::kChannelsLast;
    check_every_dtype(where(), c);
  }
}

// The last chunk of them is ragged.
TEST_P(SamplePool, ManyPlanesOfFewPixels) {
  check_every_dtype(
      where(),
      {.input = {2, 37, 9, 11}, .target = {67, 71}, .mode = kNearest, .route = Route::kPool});
}

TEST_P(SamplePool, FewChannelsAndFewerPointsThanPixels) {
  for (const int64_t channels : {1, 2}) {
    check(where(), {.input = {3, channels, 201, 203},
                    .target = {151, 153},
                    .type = channels == 1 ? Type::kF32 : Type::kF64,
                    .mode = kNearest,
                    .route = Route::kPool});
  }
}

// In a tile, it would erase the others.
TEST_P(SamplePool, AHugeGradientCostsPrecisionOnlyInItsPixel) {
  for (const Type type : {Type::kBf16, Type::kF32, Type::kF64}) {
    Case c = flat();
    c.type = type;
    c.coordinates = kPixel;
    const Trial trial(where(), c);
    const auto points = static_cast<size_t>(count_of(c.target));
    const auto pixels = static_cast<size_t>(c.input[2] * c.input[3]);
    Values grid(trial.grid.count(), -9);
    Values gradients(trial.grad_output.count(), 0x1p-60);
    Values expected(trial.grad_input.count(), 0);
    for (size_t point = 0; point < 3; ++point) {
      grid[2 * point] = static_cast<double>(point);
      grid[2 * point + 1] = 0;
    }
    for (size_t channel = 0; channel < 5; ++channel) {
      gradients[channel * points + 1] = 0x1p60;
      std::ranges::copy(Values{0x1p-60, 0x1p60, 0x1p-60}, &expected[channel * pixels]);
    }
    trial.grid.write(grid);
    trial.grad_output.write(gradients);
    ASSERT_TRUE(succeeded(trial.backward(true, false)));
    EXPECT_EQ(trial.grad_input.read(), expected);
  }
}

class SamplePoolHuge : public DeviceTest {};
MILLRACE_ON_CUDA(SamplePoolHuge);

TEST_P(SamplePoolHuge, EveryWarpPaddingAndKindOfCoordinates) {
  int turn = 0;
  for (const Warp warp : kWarps) {
    for (const int padding : {kZeros, kBorder, kReflection}) {
      for (Case c : {flat(), deep()}) {
        c.warp = warp;
        c.padding = padding;
        c.type = turn / 2 % 2 == 0 ? Type::kF32 : Type::kF64;
        c.coordinates = std::array{kNormalized, kPixel, kFlow}[(turn + turn / 6) % 3];
        c.has_awkward_gradient = turn++ % 5 == 0;
        check(where(), c);
      }
    }
  }
}

// A pixel that missed the news of its one large gradient would overflow.
TEST_P(SamplePoolHuge, AnyPointInAnyChannelMaySetItsPixelsScale) {
  for (const Warp warp : {Warp::kRandom, Warp::kSmooth, Warp::kCollapsed}) {
    for (Case c : {flat(), flat(7), flat(19)}) {
      c.warp = warp;
      c.order = c.input[1] > 5 ? Order::kChannelsLast : Order::kDense;
      check_lone_gradients(Trial(where(), c), 61);
    }
  }
}

// Sums of these depend on their order, and on any scale that a run might have left in a cache.
TEST_P(SamplePoolHuge, TheSameBitsOnEveryRun) {
  for (const Type type : {Type::kF32, Type::kF64}) {
    const Trial trial(where(), {.input = {2, 4, 61, 67},
                                .target = {701, 703},
                                .type = type,
                                .mode = kNearest,
                                .route = Route::kPool});
    spread_gradients(trial);
    ASSERT_TRUE(succeeded(trial.backward()));
    expect_the_same_bits_again(trial);
  }
}

template <class T>
void check_largest_terms(Where where, int64_t points) {
  const T term = 1 - std::numeric_limits<T>::epsilon() / 2;
  const std::array<T, 5> terms{term, -term, term / 4, 0, term};
  const Tensor<T> grad_output(where, {1, 5, 1, points}, {{0, 1, 0, 0}});
  grad_output.memory().write(0, terms.data(), sizeof terms);
  const Tensor<T> grid(where, {1, 1, points, 2}, {{0, 0, 0, 0}});
  grid.memory().fill(std::byte{0});
  const auto input = Tensor<T>::of({0, 0, 0, 0, 0}, where, {1, 5, 1, 1});
  const Tensor<T> grad_input(where, {1, 5, 1, 1});
  const millrace_grid_sample_backward_options options{sizeof options, kNearest, kZeros, 0,
                                                      kNormalized};
  ASSERT_TRUE(succeeded(run(MILLRACE_OP(grid_sample_backward), options, grad_output, input, grid,
                            grad_input, kAbsent)));
  const T sum = term * static_cast<T>(points);
  EXPECT_EQ(grad_input.read(), (std::vector<T>{sum, -sum, sum / 4, 0, sum})) << points;
}

TEST_P(SamplePoolHuge, AsManyOfTheLargestTermsAsASumHoldsAndMore) {
  for (const int64_t more : {-1, 0, 1}) {
    check_largest_terms<f32>(where(), (1 << 22) + more);
    check_largest_terms<f64>(where(), (1 << 26) + more);
  }
}

TEST_P(SamplePoolHuge, AGridGradientWithOtherStridesThanTheGrids) {
  check_awkward_grid_gradient(where(), flat());
}

}  // namespace
}  // namespace millrace::testing::sampling
