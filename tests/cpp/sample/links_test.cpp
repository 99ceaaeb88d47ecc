// Gradients of nearest with wide pixels and few points, which CUDA sums along links.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "cases.h"

namespace millrace::testing::sampling {
namespace {

// The last slice, the last warp of points and the last chunk of channels are ragged.
Case flat(int64_t channels = 19) {
  return {.input = {2, channels, 131, 137},
          .target = {65, 67},
          .mode = kNearest,
          .route = Route::kLinks};
}

Case deep() {
  return {.input = {2, 17, 31, 33, 35},
          .target = {15, 17, 17},
          .mode = kNearest,
          .route = Route::kLinks};
}

// For a test that places the points itself.
Case with_pixel_coordinates(Type type, int64_t channels = 19) {
  Case c = flat(channels);
  c.type = type;
  c.coordinates = kPixel;
  return c;
}

size_t pixels_in(const Case& c) { return static_cast<size_t>(c.input[2] * c.input[3]); }

// For pixel coordinates. Pixel n of each image gets n points, for as long as there are any: next to
// each other, or far apart. Returns each point's pixel.
std::vector<size_t> heap_up(const Trial& trial, bool are_adjacent) {
  const auto points = static_cast<size_t>(count_of(trial.setup.target));
  const size_t step = are_adjacent ? 1 : 37;
  EXPECT_EQ(std::gcd(step, points), 1);
  std::vector<size_t> pixels(points);
  for (size_t i = 0, pixel = 1; i < points; ++pixel) {
    for (const size_t end = std::min(i + pixel, points); i < end; ++i)
      pixels[i * step % points] = pixel;
  }
  Values grid(trial.grid.count(), 0);
  for (size_t i = 0; i < grid.size() / 2; ++i)
    grid[2 * i] = static_cast<double>(pixels[i % points]);
  trial.grid.write(grid);
  return pixels;
}

// The images' gradient, where each image's points have these pixels.
Values sums_of(const Trial& trial, const std::vector<size_t>& pixels, const Values& gradients) {
  Values sums(trial.grad_input.count(), 0);
  for (size_t i = 0; i < gradients.size(); ++i)
    sums[i / pixels.size() * pixels_in(trial.setup) + pixels[i % pixels.size()]] += gradients[i];
  return sums;
}

class SampleLinks : public DeviceTest {};
MILLRACE_ON_CUDA(SampleLinks);

TEST_P(SampleLinks, EveryDtypeInPlanes) { check_every_dtype(where(), flat()); }
TEST_P(SampleLinks, EveryDtypeInVolumes) { check_every_dtype(where(), deep()); }

TEST_P(SampleLinks, EveryDtypeInOddPixelsAtAnOffset) {
  Case c = flat(37);
  c.order = Order::kChannelsLast;
  c.offset = 1;
  c.padding = kBorder;
  c.warp = Warp::kRotated;
  check_every_dtype(where(), c);
}

TEST_P(SampleLinks, TheTwoGradientsMayHaveDifferentLayouts) {
  Case c = flat();
  c.warp = Warp::kRotated;
  c.padding = kBorder;
  check_mixed_layouts(where(), c);
}

// The gradients are small whole numbers, so a point that is lost or counted twice shows.
TEST_P(SampleLinks, ChainsOfEveryLengthAndCrowdsJustPastThem) {
  for (const bool are_adjacent : {true, false}) {
    for (const Type type : {Type::kF32, Type::kF64}) {
      const Case c = with_pixel_coordinates(type);
      const Trial trial(where(), c);
      const auto pixels = heap_up(trial, are_adjacent);
      Values gradients(trial.grad_output.count());
      for (size_t i = 0; i < gradients.size(); ++i)
        gradients[i] = static_cast<double>(i % 1021) + 1;
      trial.grad_output.write(gradients);
      ASSERT_TRUE(succeeded(trial.backward()));
      EXPECT_EQ(trial.grad_input.read(), sums_of(trial, pixels, gradients)) << c;
    }
  }
}

// Even pixels have the largest gradients that can be added up, and odd ones subnormal gradients.
TEST_P(SampleLinks, EachPixelHasItsOwnScale) {
  for (const Type type : {Type::kF32, Type::kF64}) {
    const Case c = with_pixel_coordinates(type);
    const Trial trial(where(), c);
    const auto pixels = heap_up(trial, false);
    const auto terms =
        type == Type::kF32 ? std::array{0x1p121, -0x1p-149} : std::array{0x1p1017, -0x1p-1074};
    Values gradients(trial.grad_output.count());
    for (size_t i = 0; i < gradients.size(); ++i)
      gradients[i] = terms.at(pixels[i % pixels.size()] % 2);
    trial.grad_output.write(gradients);
    ASSERT_TRUE(succeeded(trial.backward()));
    EXPECT_EQ(trial.grad_input.read(), sums_of(trial, pixels, gradients)) << c;
  }
}

// In the last image, a pixel's first point has an infinity in two channels. Its last has the
// opposite one in the second of those, and all have NaNs with payloads of their own in a third.
TEST_P(SampleLinks, ANanOrAnInfinityReachesOnlyItsPixelAndChannel) {
  constexpr size_t kSigned = 70 + 9;
  constexpr size_t kOpposed = 70 + 61;
  constexpr size_t kNans = 70 + 69;
  for (const Type type : {Type::kF16, Type::kF32, Type::kF64}) {
    const Case c = with_pixel_coordinates(type, 70);
    const Trial trial(where(), c);
    const auto pixels = heap_up(trial, true);
    const size_t points = pixels.size();
    Values gradients(trial.grad_output.count(), 1);
    for (size_t i = 0; i < points; ++i) {
      if (i == 0 || pixels[i - 1] != pixels[i])
        gradients[kSigned * points + i] = gradients[kOpposed * points + i] = INFINITY;
      if (i + 1 == points || pixels[i + 1] != pixels[i])
        gradients[kOpposed * points + i] = -INFINITY;
      gradients[kNans * points + i] = std::bit_cast<double>(0x7ff8'0000'0000'0000 + (i << 32));
    }
    trial.grad_output.write(gradients);
    ASSERT_TRUE(succeeded(trial.backward()));

    const Values sums = trial.grad_input.read();
    const auto sum = [&](size_t plane, size_t pixel) { return sums[plane * pixels_in(c) + pixel]; };
    for (size_t pixel = 2; pixel < pixels.back(); ++pixel) {
      EXPECT_EQ(sum(kSigned, pixel), INFINITY) << pixel;
      EXPECT_EQ(sum(kSigned + 1, pixel), pixel);
      EXPECT_TRUE(std::isnan(sum(kOpposed, pixel))) << pixel;
      EXPECT_TRUE(std::isnan(sum(kNans, pixel))) << pixel;
    }
    for (size_t pixel = 2; pixel <= 16; ++pixel)
      EXPECT_TRUE(same_bits(Values{sum(kNans, pixel)}, Values{sum(kNans, 1)})) << pixel;
    const auto is_finite = [](double value) { return std::isfinite(value); };
    EXPECT_EQ(sums.size() - std::ranges::count_if(sums, is_finite), 3 * pixels.back());
  }
}

// Each pixel gets the same three terms, of which two cancel, in another order.
TEST_P(SampleLinks, TheOrderOfAChainNeverChangesItsSum) {
  for (const Type type : {Type::kF32, Type::kF64}) {
    for (const double small : {0x1p-30, 0x1p-60, 0x1p-100}) {
      const Case c = with_pixel_coordinates(type);
      const Trial trial(where(), c);
      Values grid(trial.grid.count(), -9);
      Values gradients(trial.grad_output.count(), 0);
      std::array terms{-1.0, small, 1.0};
      size_t orders = 0;
      for (bool has_more = true; has_more; has_more = std::ranges::next_permutation(terms).found) {
        for (size_t point = 3 * orders; const double term : terms) {
          grid[2 * point] = static_cast<double>(orders);
          grid[2 * point + 1] = 0;
          gradients[point++] = term;
        }
        ++orders;
      }
      trial.grid.write(grid);
      trial.grad_output.write(gradients);
      ASSERT_TRUE(succeeded(trial.backward()));
      const Values sums = trial.grad_input.read();
      EXPECT_EQ(Values(&sums[0], &sums[orders]), Values(6, sums[0])) << small;
      EXPECT_NEAR(sums[0], small, type == Type::kF32 ? 0x1p-40 : 0x1p-72);
    }
  }
}

// A point of a crowd then has one lane, or two.
TEST_P(SampleLinks, TheNarrowestPixels) {
  for (const Warp warp : {Warp::kRandom, Warp::kZoomedIn}) {
    for (Case c : {flat(4), flat(8)}) {
      c.type = c.input[1] == 4 ? Type::kF64 : Type::kF32;
      c.warp = warp;
      check(where(), c);
    }
  }
}

// The gradient of a sum over all the output has no strides.
TEST_P(SampleLinks, OneGradientForAllThePoints) {
  const Case c = with_pixel_coordinates(Type::kF32);
  const Trial trial(where(), c);
  const auto pixels = heap_up(trial, false);
  const Tensor<f32> grad_output(where(), trial.grad_output.shape(), {{0, 0, 0, 0}});
  constexpr f32 kGradient = 3;
  grad_output.memory().write(0, &kGradient, sizeof kGradient);
  ASSERT_EQ(route_of(c.mode, c.padding, grad_output, trial.grid, trial.grad_input), Route::kLinks);
  const millrace_grid_sample_backward_options options{sizeof options, kNearest, kZeros, 0, kPixel};
  ASSERT_TRUE(succeeded(run(MILLRACE_OP(grid_sample_backward), options, grad_output, trial.input,
                            trial.grid, trial.grad_input, kAbsent)));
  EXPECT_EQ(trial.grad_input.read(),
            sums_of(trial, pixels, Values(trial.grad_output.count(), kGradient)));
}

TEST_P(SampleLinks, AGridGradientWithOtherStridesThanTheGrids) {
  check_awkward_grid_gradient(where(), flat());
}

class SampleLinksHuge : public DeviceTest {};
MILLRACE_ON_CUDA(SampleLinksHuge);

TEST_P(SampleLinksHuge, EveryWarpPaddingAndKindOfCoordinates) {
  int turn = 0;
  for (const Warp warp : kWarps) {
    for (const int padding : {kZeros, kBorder, kReflection}) {
      for (Case c : {flat(), deep()}) {
        c.warp = warp;
        c.padding = padding;
        c.type = kFloats[(turn + turn / 4) % kFloats.size()];
        c.coordinates = std::array{kNormalized, kPixel, kFlow}[(turn + turn / 6) % 3];
        c.order = turn % 5 < 2 ? Order::kChannelsLast : Order::kDense;
        c.offset = turn++ / 3 % 2;
        check(where(), c);
      }
    }
  }
}

// Slices of several chunks of small planes, slices of one pixel, and images too small for a crowd.
TEST_P(SampleLinksHuge, ExtremeShapes) {
  for (const Warp warp : {Warp::kRandom, Warp::kCollapsed}) {
    for (Case c :
         {Case{.input = {23, 331, 17, 19}, .target = {3, 9}, .offset = 1},
          Case{.input = {23, 331, 17, 19}, .target = {2, 7}, .type = Type::kF16},
          Case{.input = {2, 4099, 17, 19}, .target = {3, 9}, .order = Order::kChannelsLast}}) {
      c.warp = warp;
      c.mode = kNearest;
      c.route = Route::kLinks;
      check(where(), c);
    }
  }
}

// Each has one row of sums only, and the blocks that add to them take several turns.
TEST_P(SampleLinksHuge, ThousandsOfCrowds) {
  for (const Order order : {Order::kDense, Order::kChannelsLast}) {
    const Case c{.input = {3, 70, 600, 500},
                 .target = {300, 290},
                 .order = order,
                 .mode = kNearest,
                 .coordinates = kPixel,
                 .route = Route::kLinks};
    const Trial trial(where(), c);
    Values grid(trial.grid.count());
    for (size_t i = 0; i < grid.size() / 2; ++i) {
      const size_t column = i % 290 / 5;
      const size_t row = i / 290 % 300 / 4;
      grid[2 * i] = static_cast<double>(column);
      grid[2 * i + 1] = static_cast<double>(row);
    }
    trial.grid.write(grid);
    ASSERT_TRUE(succeeded(trial.backward()));
    EXPECT_TRUE(trial.grad_input.matches(trial.answers().grad_input));
  }
}

// A crowd that missed the news of its one large gradient would overflow.
TEST_P(SampleLinksHuge, AnyPointInAnyChannelMaySetItsPixelsScale) {
  for (const bool are_adjacent : {true, false}) {
    const Case c = with_pixel_coordinates(Type::kF32, 70);
    const Trial trial(where(), c);
    heap_up(trial, are_adjacent);
    check_lone_gradients(trial, 1009);
  }
}

// Sums of these depend on their order. The points of a pixel come from blocks that race each other.
TEST_P(SampleLinksHuge, TheSameBitsOnEveryRun) {
  for (const Type type : {Type::kF32, Type::kF64}) {
    for (const double zoom : {1, 7}) {
      const Trial trial(where(), {.input = {2, 9, 601, 503},
                                  .target = {290, 301},
                                  .type = type,
                                  .mode = kNearest,
                                  .route = Route::kLinks});
      Values grid = trial.grid.read();
      for (double& coordinate : grid) coordinate /= zoom;
      trial.grid.write(grid);
      spread_gradients(trial);
      ASSERT_TRUE(succeeded(trial.backward()));
      expect_the_same_bits_again(trial);
    }
  }
}

}  // namespace
}  // namespace millrace::testing::sampling
