// Gradients of nearest for small images, which on CUDA are summed along chains of points.
#include <algorithm>
#include <cmath>

#include "cases.h"

namespace millrace::testing::sampling {
namespace {

// The last warp of points and the last chunk of channels are ragged.
Case flat(int64_t channels = 7) {
  return {
      .input = {3, channels, 9, 11}, .target = {13, 17}, .mode = kNearest, .route = Route::kChains};
}

Case deep(int64_t channels = 150) {
  return {.input = {2, channels, 5, 7, 9},
          .target = {3, 5, 7},
          .mode = kNearest,
          .route = Route::kChains};
}

class SampleChains : public DeviceTest {};
MILLRACE_ON_CUDA(SampleChains);

TEST_P(SampleChains, EveryDtypeInPlanes) { check_every_dtype(where(), flat()); }
TEST_P(SampleChains, EveryDtypeInVolumes) { check_every_dtype(where(), deep()); }

// No stride leads from one point to the next.
TEST_P(SampleChains, OnePoint) {
  check(where(),
        {.input = {2, 3, 4, 4}, .target = {1, 1}, .mode = kNearest, .route = Route::kChains});
  check(where(), {.input = {64, 300, 4, 8, 8},
                  .target = {1, 1, 1},
                  .order = Order::kChannelsLast,
                  .mode = kNearest,
                  .route = Route::kChains});
}

TEST_P(SampleChains, TheTwoGradientsMayHaveDifferentLayouts) {
  check_mixed_layouts(where(), flat(70));
}

TEST_P(SampleChains, EveryWarpAndLayout) {
  int turn = 0;
  for (const Warp warp : kWarps) {
    for (Case c : {flat(1), flat(70), deep(),
                   Case{.input = {5, 99, 1, 2}, .target = {1, 3}, .route = Route::kChains}}) {
      c.mode = kNearest;
      c.warp = warp;
      c.type = kFloats[(turn + turn / 4) % kFloats.size()];
      c.padding = turn / 3 % 3;
      c.coordinates = std::array{kNormalized, kPixel, kFlow}[turn / 2 % 3];
      c.order = turn % 3 == 0 ? Order::kChannelsLast : Order::kDense;
      c.has_awkward_gradient = turn % 5 == 0;
      c.offset = turn++ % 2;
      check(where(), c);
    }
  }
}

// These sums depend on the order of their terms, and a scale shared by the image would erase most.
TEST_P(SampleChains, APixelsTermsAreAddedInTheOrderOfItsPoints) {
  for (const Order order : {Order::kDense, Order::kChannelsLast}) {
    Case c = flat();
    c.type = Type::kF64;
    c.order = order;
    c.coordinates = kPixel;
    const Trial trial(where(), c);
    const auto points = static_cast<size_t>(count_of(c.target));
    const auto pixels = static_cast<size_t>(c.input[2] * c.input[3]);
    const auto column_of = [](size_t point) { return point * point % 7; };
    Values grid(trial.grid.count(), 0);
    for (size_t i = 0; i < grid.size() / 2; ++i)
      grid[2 * i] = static_cast<double>(column_of(i % points));
    trial.grid.write(grid);
    spread_gradients(trial);

    const Values gradients = trial.grad_output.read();
    Values expected(trial.grad_input.count(), 0);
    for (size_t i = 0; i < gradients.size(); ++i)
      expected[i / points * pixels + column_of(i % points)] += gradients[i];
    ASSERT_TRUE(succeeded(trial.backward()));
    EXPECT_TRUE(same_bits(trial.grad_input.read(), expected));
  }
}

TEST_P(SampleChains, ANanOrAnInfinityReachesOnlyItsPixelAndChannel) {
  Case c = flat();
  c.coordinates = kPixel;
  const Trial trial(where(), c);
  const auto points = static_cast<size_t>(count_of(c.target));
  const auto pixels = static_cast<size_t>(c.input[2] * c.input[3]);
  Values grid(trial.grid.count(), -9);
  grid[0] = grid[1] = grid[200] = grid[201] = 0;
  Values gradients(trial.grad_output.count(), 1);
  gradients[0] = gradients[points] = INFINITY;
  gradients[points + 100] = -INFINITY;
  gradients[2 * points + 1] = NAN;  // of a point outside
  trial.grid.write(grid);
  trial.grad_output.write(gradients);
  ASSERT_TRUE(succeeded(trial.backward(true, false)));
  const Values sums = trial.grad_input.read();
  EXPECT_EQ(sums[0], INFINITY);
  EXPECT_TRUE(std::isnan(sums[pixels]));
  EXPECT_EQ(sums[2 * pixels], 2);
  EXPECT_EQ(std::ranges::count(sums, 0), std::ssize(sums) - c.input[1]);
}

TEST_P(SampleChains, AGridGradientWithOtherStridesThanTheGrids) {
  check_awkward_grid_gradient(where(), flat());
}

class SampleChainsHuge : public DeviceTest {};
MILLRACE_ON_CUDA(SampleChainsHuge);

// So many gradients allow the longest chains, and fill each block's shared memory.
TEST_P(SampleChainsHuge, ManyImagesOfHundredsOfPoints) {
  int turn = 0;
  for (const Warp warp : {Warp::kRandom, Warp::kZoomedOut, Warp::kCollapsed}) {
    for (Case c :
         {Case{.input = {331, 60, 4, 5}, .target = {12, 13}, .order = Order::kChannelsLast},
          Case{.input = {21, 130, 1, 84}, .target = {2, 256}, .order = Order::kChannelsLast},
          Case{.input = {67, 33, 70, 70}, .target = {16, 32}},
          Case{.input = {131, 33, 7, 9, 11}, .target = {7, 8, 9}}}) {
      c.route = Route::kChains;
      c.warp = warp;
      c.mode = kNearest;
      c.type = kFloats[(turn + turn / 4) % kFloats.size()];
      ++turn;
      check(where(), c);
    }
  }
}

}  // namespace
}  // namespace millrace::testing::sampling
