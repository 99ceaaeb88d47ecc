// Large gradients of nearest with several channels, which each tile gathers on CUDA.
#include <bit>
#include <cmath>

#include "cases.h"

namespace millrace::testing::sampling {
namespace {

// Tiles, batches and the last chunk of channels are all ragged.
Case flat(int64_t channels = 7) {
  return {.input = {2, channels, 151, 531},
          .target = {155, 517},
          .mode = kNearest,
          .route = Route::kGather};
}

Case deep(int64_t channels = 6) {
  return {.input = {2, channels, 43, 53, 41},
          .target = {47, 49, 39},
          .mode = kNearest,
          .route = Route::kGather};
}

// Just too large to be pooled.
Case enlarged() {
  return {.input = {1, 9, 33, 31, 29},
          .target = {55, 51, 49},
          .mode = kNearest,
          .route = Route::kGather};
}

// Moves the first points of a planar case onto so many pixels of its first row, `each` to a pixel.
void pile_up(const Trial& trial, size_t pixels, size_t each) {
  Values grid = trial.grid.read();
  for (size_t i = 0; i < pixels * each; ++i) {
    grid[2 * i] = static_cast<double>(i % pixels);
    grid[2 * i + 1] = 0;
  }
  trial.grid.write(grid);
}

class SampleGather : public DeviceTest {};
MILLRACE_ON_CUDA(SampleGather);

TEST_P(SampleGather, EveryDtype) { check_every_dtype(where(), flat()); }

TEST_P(SampleGather, CrowdedEdgesAndCorners) {
  Case c = flat();
  c.has_awkward_gradient = true;
  c.padding = kBorder;
  check(where(), c);
}

TEST_P(SampleGather, ManyPointsToEveryPixel) { check_every_dtype(where(), enlarged()); }

// Several blocks share each tile's channels, whether it is crowded or not.
TEST_P(SampleGather, AdjacentChannels) {
  for (const Warp warp : {Warp::kRandom, Warp::kZoomedIn}) {
    check(where(), {.input = {1, 141, 79, 83},
                    .target = {131, 133},
                    .order = Order::kChannelsLast,
                    .offset = 1,
                    .warp = warp,
                    .mode = kNearest,
                    .route = Route::kGather});
  }
}

class SampleGatherHuge : public DeviceTest {};
MILLRACE_ON_CUDA(SampleGatherHuge);

TEST_P(SampleGatherHuge, EveryWarpAndLayout) {
  int turn = 0;
  for (const Warp warp : kWarps) {
    for (Case c : {flat(), deep(), flat(38), enlarged()}) {
      c.warp = warp;
      c.type = kFloats[(turn + turn / 4) % kFloats.size()];
      c.padding = turn / 3 % 3;
      c.order = turn % 3 == 0 ? Order::kChannelsLast : Order::kDense;
      c.offset = turn++ % 2;
      check(where(), c);
    }
  }
}

// Each would fit a block whole, and has far fewer points than a batch.
TEST_P(SampleGatherHuge, ManySmallImages) {
  int turn = 0;
  for (const Warp warp : {Warp::kRandom, Warp::kZoomedIn, Warp::kZoomedOut}) {
    for (Case c :
         {Case{.input = {131, 60, 8, 9}, .target = {23, 25}, .order = Order::kChannelsLast},
          Case{.input = {37, 132, 5, 134}, .target = {4, 267}, .order = Order::kChannelsLast},
          Case{.input = {111, 68, 7, 9, 9}, .target = {7, 9, 9}, .order = Order::kChannelsLast},
          Case{.input = {121, 33, 9, 11, 13}, .target = {9, 10, 12}}}) {
      c.route = Route::kGather;
      c.warp = warp;
      c.mode = kNearest;
      c.type = kFloats[(turn + turn / 4) % kFloats.size()];
      ++turn;
      check(where(), c);
    }
  }
}

// With any other padding, links would take them.
TEST_P(SampleGatherHuge, WidePlanesWithFewPointsAndABorder) {
  check(where(), {.input = {1, 8, 490, 346},
                  .target = {245, 173},
                  .warp = Warp::kRotated,
                  .mode = kNearest,
                  .padding = kBorder,
                  .route = Route::kGather});
}

TEST_P(SampleGatherHuge, SmallImagesOfWidePixelsInF64) {
  check(where(), {.input = {30, 17, 44, 42},
                  .target = {43, 41},
                  .type = Type::kF64,
                  .order = Order::kChannelsLast,
                  .mode = kNearest,
                  .route = Route::kGather});
}

TEST_P(SampleGatherHuge, SoManyTilesThatTheirPagesHoldOnlySmallBatches) {
  check(where(), {.input = {12, 17, 3, 2991},
                  .target = {4, 4486},
                  .type = Type::kBf16,
                  .order = Order::kChannelsLast,
                  .mode = kNearest,
                  .route = Route::kGather});
}

TEST_P(SampleGatherHuge, LargeImages) {
  for (const Warp warp : {Warp::kRandom, Warp::kRotated}) {
    check(where(), {.input = {1, 3, 1001, 1003},
                    .target = {700, 900},
                    .warp = warp,
                    .mode = kNearest,
                    .padding = kBorder,
                    .route = Route::kGather});
  }
}

TEST_P(SampleGatherHuge, MoreTilesThanBins) {
  check(where(), {.input = {1, 3, 3301, 3303},
                  .target = {1100, 1100},
                  .mode = kNearest,
                  .has_awkward_gradient = true,
                  .route = Route::kGather});
}

// From tiles whose points a block holds, through those that it reads twice, to too many for a page.
TEST_P(SampleGatherHuge, PilesOfEveryHeightHaveTheirSumAndTheSameBits) {
  Case c = flat();
  c.coordinates = kPixel;
  struct Piles {
    size_t pixels, each;
    Type type = Type::kF64;
  };
  for (const auto& [pixels, each, type] : {Piles{60, 3},
                                           {30, 65, Type::kF32},
                                           {1, 450},
                                           {2, 1000, Type::kF32},
                                           {1, 2100},
                                           {60, 85},
                                           {7, 5000}}) {
    c.type = type;
    SCOPED_TRACE(::testing::Message() << each << " points on each of " << pixels);
    const Trial trial(where(), c);
    pile_up(trial, pixels, each);
    ASSERT_TRUE(succeeded(trial.backward()));
    EXPECT_TRUE(trial.grad_input.matches(trial.answers().grad_input));
    spread_gradients(trial);
    ASSERT_TRUE(succeeded(trial.backward()));
    expect_the_same_bits_again(trial);
  }
}

// The other channels of its chunk, and the next pile, keep their sums.
TEST_P(SampleGather, ANanOrAnInfinityInAPileStaysInItsChannel) {
  for (const Type type : {Type::kF32, Type::kF64}) {
    Case c = flat();
    c.type = type;
    c.coordinates = kPixel;
    const Trial trial(where(), c);
    pile_up(trial, 2, 300);
    const auto points = static_cast<size_t>(count_of(c.target));
    const auto pixels = static_cast<size_t>(c.input[2] * c.input[3]);
    Values gradients = trial.grad_output.read();
    gradients[20] = gradients[points + 14] = INFINITY;
    gradients[points + 598] = gradients[4 * points] = -INFINITY;
    gradients[6 * points + 66] = NAN;
    trial.grad_output.write(gradients);
    ASSERT_TRUE(succeeded(trial.backward(true, false)));
    const Values sums = trial.grad_input.read();
    EXPECT_EQ(sums[0], INFINITY);
    EXPECT_TRUE(std::isnan(sums[pixels]));
    EXPECT_EQ(sums[4 * pixels], -INFINITY);
    EXPECT_TRUE(std::isnan(sums[6 * pixels]));
    EXPECT_TRUE(trial.grad_input.matches(trial.answers().grad_input));
  }
}

// A tile that took its scale from the points that it holds would overflow.
TEST_P(SampleGatherHuge, APointThatIsReadTwiceMaySetItsTilesScale) {
  Case c = flat();
  c.coordinates = kPixel;
  const Trial trial(where(), c);
  pile_up(trial, 10, 300);
  for (size_t lone = 0; lone < 3000; lone += 499)
    check_lone_gradients(trial, /*spacing=*/trial.grad_output.count(), lone);
}

TEST_P(SampleGatherHuge, TwoNansOrTwoNegativeZerosHaveOneSum) {
  Case c = flat();
  c.type = Type::kF64;
  c.coordinates = kPixel;
  const Trial trial(where(), c);
  // Each of some pixels has a point from either half of the first image, and the rest have none.
  const size_t pairs = 39'000;
  const auto width = static_cast<size_t>(c.input[3]);
  const auto points = static_cast<size_t>(count_of(c.target));
  Values grid(trial.grid.count(), -9);
  Values gradients(trial.grad_output.count(), -0.0);
  for (size_t i = 0; i < pairs; ++i) {
    const size_t row = i / width;
    for (const size_t point : {i, points - 1 - i}) {
      grid[2 * point] = static_cast<double>(i % width);
      grid[2 * point + 1] = static_cast<double>(row);
      gradients[point] = std::bit_cast<double>(point == i ? 0x7ff8ULL << 48 : 0xfff8ULL << 48);
    }
  }
  trial.grid.write(grid);
  trial.grad_output.write(gradients);
  ASSERT_TRUE(succeeded(trial.backward()));
  const Values sums = trial.grad_input.read();
  ASSERT_TRUE(std::isnan(sums[0]));
  Values expected(sums.size(), 0.0);
  std::fill_n(expected.begin(), pairs, sums[0]);
  EXPECT_TRUE(same_bits(sums, expected));
}

TEST_P(SampleGatherHuge, TheGradientsMayHaveAnyEvenSteps) {
  const Trial trial(where(), flat());
  const Sizes& shape = trial.setup.input;
  const millrace_grid_sample_backward_options options{sizeof options, kNearest, kZeros, 0,
                                                      kNormalized};
  const auto backward = [&](const AnyTensor& grad_output, const Sizes& strides) {
    const Tensor<f32> grad_input(where(), shape, {strides});
    EXPECT_TRUE(succeeded(run(MILLRACE_OP(grid_sample_backward), options, grad_output, trial.input,
                              trial.grid, grad_input, kAbsent)));
    return as_doubles(grad_input.read());
  };
  const Values dense = backward(trial.grad_output, {});
  EXPECT_TRUE(same_bits(backward(trial.grad_output, channels_last_strides(shape)), dense));
  const int64_t plane = 3 * shape[2] * shape[3] + 1;
  EXPECT_TRUE(
      same_bits(backward(trial.grad_output, {shape[1] * plane, plane, 3 * shape[3], 3}), dense));

  // As the gradient of a sum has.
  const Tensor<f32> broadcast(where(), trial.grad_output.shape(), {{0, 0, 0, 0}});
  const f32 one = 1;
  broadcast.memory().write(0, &one, sizeof one);
  trial.grad_output.write(Values(trial.grad_output.count(), one));
  EXPECT_EQ(backward(broadcast, {}), trial.answers().grad_input.values);
}

// A crowded tile that missed the news of its one large gradient would overflow.
TEST_P(SampleGatherHuge, AnyPageInAnyChannelMaySetACrowdedTilesScale) {
  Case c = flat();
  c.warp = Warp::kZoomedIn;
  const Trial trial(where(), c);
  for (const size_t lone : {size_t{0}, size_t{300'001}, size_t{559'488}}) {
    Values gradients(trial.grad_output.count(), 0);
    gradients[lone] = 1;
    trial.grad_output.write(gradients);
    ASSERT_TRUE(succeeded(trial.backward(true, false)));
    EXPECT_TRUE(trial.grad_input.matches(trial.answers().grad_input));
  }
}

}  // namespace
}  // namespace millrace::testing::sampling
