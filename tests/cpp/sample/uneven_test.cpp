// Gradients whose points miss most of the image, or pile up on a few of its pixels.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include "cases.h"

namespace millrace::testing::sampling {
namespace {

class SampleUneven : public DeviceTest {};
MILLRACE_ON_CUDA(SampleUneven);

class SampleUnevenHuge : public DeviceTest {};
MILLRACE_ON_CUDA(SampleUnevenHuge);

void check_zoomed_out(Where where, Order order, std::initializer_list<Case> cases) {
  int turn = 0;
  for (Case c : cases) {
    for (const Type type : {Type::kBf16, Type::kF32, Type::kF64}) {
      c.type = type;
      c.order = order;
      c.offset = turn % 2;
      c.has_awkward_gradient = turn++ == 4;
      c.warp = Warp::kZoomedOut;
      check(where, c);
    }
  }
}

// Their groups of channels are ragged, and so are their rows.
TEST_P(SampleUneven, EmptyTilesOfAdjacentChannels) {
  check_zoomed_out(
      where(), Order::kChannelsLast,
      {{.input = {2, 37, 45, 51}, .target = {61, 63}, .route = Route::kNumbers},
       {.input = {2, 3, 128, 131}, .target = {70, 73}, .route = Route::kNumbers},
       {.input = {1, 19, 21, 23, 25}, .target = {15, 17, 19}, .route = Route::kNumbers},
       {.input = {1, 37, 151, 153},
        .target = {141, 143},
        .mode = kNearest,
        .route = Route::kGather}});
}

// Their runs are parts of rows, whole rows, whole slices, and shorter than a sector.
TEST_P(SampleUneven, EmptyTilesOfPlanes) {
  check_zoomed_out(
      where(), Order::kDense,
      {{.input = {2, 5, 101, 203}, .target = {97, 99}, .route = Route::kNumbers},
       {.input = {2, 3, 2501, 7}, .target = {1001, 9}, .route = Route::kNumbers},
       {.input = {2, 2, 1201, 3, 5}, .target = {601, 3, 5}, .route = Route::kNumbers},
       {.input = {2, 2, 131, 133, 1}, .target = {71, 73, 1}, .route = Route::kNumbers},
       {.input = {2, 7, 151, 531}, .target = {155, 517}, .mode = kNearest, .route = Route::kGather},
       {.input = {3, 9, 1, 3}, .target = {2, 4}, .route = Route::kWholeImages}});
}

// Channels that are a slice of more, and rows and planes with gaps between them.
TEST_P(SampleUneven, EmptyTilesLeaveTheGapsBetweenTheirRuns) {
  const Trial trial(where(), {.input = {2, 5, 101, 203},
                              .target = {97, 99},
                              .warp = Warp::kZoomedOut,
                              .route = Route::kNumbers});
  ASSERT_TRUE(succeeded(trial.backward(true, false)));
  const millrace_grid_sample_backward_options options{sizeof options, kLinear, kZeros, 0,
                                                      kNormalized};
  for (const Sizes& strides :
       {Sizes{150'000, 1, 1421, 7}, Sizes{150'000, 1, 1016, 5}, Sizes{150'000, 21'001, -205, 1}}) {
    const Tensor<f32> grad_input(where(), trial.setup.input, {strides, 1});
    ASSERT_TRUE(succeeded(run(MILLRACE_OP(grid_sample_backward), options, trial.grad_output,
                              trial.input, trial.grid, grad_input, kAbsent)));
    EXPECT_TRUE(same_bits(as_doubles(grad_input.read()), trial.grad_input.read()));
  }
}

// The threads of all its groups of channels are 2^32.
TEST_P(SampleUnevenHuge, AnEmptyPixelOfVeryManyChannels) {
  constexpr int64_t kChannels = 1 << 26;
  const millrace_grid_sample_backward_options options{sizeof options, kLinear, kZeros, 0,
                                                      kNormalized};
  Tensor<f16> grad_output(where(), {1, 1, 16, 16}, {{0, 0, 16, 1}});
  const std::array<int64_t, 4> broadcast{1, kChannels, 16, 16};
  grad_output.descriptor().shape = broadcast.data();
  const auto grid = Tensor<f32>::of(std::vector<f32>(512, 9), where(), {1, 16, 16, 2});
  const Tensor<f16> input(where(), {1, kChannels, 1, 1});
  const Tensor<f16> grad_input(where(), input.shape());
  ASSERT_TRUE(succeeded(run(MILLRACE_OP(grid_sample_backward), options, grad_output, input, grid,
                            grad_input, kAbsent)));
  EXPECT_TRUE(std::ranges::all_of(grad_input.read(), [](f16 sum) { return widen(sum) == 0; }));
}

// Image i keeps only a stretch of its points, which is empty, at either end, or anywhere. All the
// others lie outside, with gradients that would erase theirs.
void check_stretches(Where where, const Case& c) {
  const Trial trial(where, c);
  const int64_t points = count_of(c.target);
  const int64_t rank = std::ssize(c.target);
  Values grid = trial.grid.read();
  Values gradients = trial.grad_output.read();
  for (int64_t image = 0; image < c.input[0]; ++image) {
    const int64_t length = std::array<int64_t, 5>{0, 1, 33, 129, points / 2}[image % 5];
    const int64_t room = points - length;
    const int64_t first = std::array<int64_t, 3>{0, room, image * 127 % room}[image % 3];
    for (int64_t point = 0; point < points; ++point) {
      if (point >= first && point < first + length) continue;
      grid[(image * points + point) * rank] = 9;
      gradients[(image * c.input[1] + point % c.input[1]) * points + point] = 1e30;
    }
  }
  trial.grid.write(grid);
  trial.grad_output.write(gradients);
  check_backward(trial, trial.answers());
}

TEST_P(SampleUneven, WholeImagesThatFewPointsTouch) {
  for (Case c :
       {Case{.input = {70, 3, 23, 31}, .target = {41, 47}, .mode = kNearest},
        Case{.input = {70, 2, 23, 31}, .target = {41, 47}, .mode = kCubic},
        Case{.input = {70, 3, 7, 9, 11}, .target = {13, 15, 17}, .type = Type::kF64},
        Case{.input = {70, 6, 9, 11}, .target = {41, 43}, .order = Order::kChannelsLast}}) {
    c.route = Route::kWholeImages;
    check_stretches(where(), c);
  }
}

// The grid's gradient comes from planes in shared memory, in one, two and three groups. The last
// case's blocks sum one plane each.
TEST_P(SampleUnevenHuge, OversampledPlanesThatFewPointsTouch) {
  for (Case c : {Case{.input = {70, 3, 23, 31}, .target = {61, 97}},
                 Case{.input = {70, 6, 23, 31}, .target = {61, 97}, .type = Type::kF64},
                 Case{.input = {70, 9, 23, 31}, .target = {61, 97}},
                 Case{.input = {22, 6, 100, 150}, .target = {250, 241}}}) {
    c.route = Route::kWholeImages;
    check_stretches(where(), c);
  }
}

// In order, the points come in streaks: around two corners of tiles, and clamped to one of the
// image. Shuffled, a warp's points have too many different pixels to be added that way.
void check_streaks(Where where, Case c, bool has_non_finite) {
  SCOPED_TRACE(::testing::PrintToString(c));
  c.coordinates = kPixel;
  c.padding = kBorder;
  c.has_f32_grid = c.type != Type::kF64;
  if (c.route == Route::kAny) c.route = Route::kNumbers;
  const Trial trial(where, c);
  const auto points = static_cast<size_t>(count_of(c.target));
  const size_t rank = c.target.size();
  constexpr size_t kStreak = 301;
  Values grid = random_values<f64>(trial.grid.count(), 0, 1);
  for (size_t i = 0; i < grid.size(); ++i) {
    const size_t streak = i / rank / kStreak;
    const size_t shift = streak / std::array{3, 9, 2}[i % rank] % 3;
    grid[i] += std::array{14, 30, -5}[streak % 3] + static_cast<double>(shift);
  }
  // A clamped point has taps of no weight, which an infinity must reach too. A cubic gets a NaN,
  // since the oracle would make one of an infinity in its padded taps.
  using Limits = std::numeric_limits<double>;
  Values gradients = trial.grad_output.read();
  if (has_non_finite) {
    gradients[100] = Limits::infinity();
    gradients[2 * kStreak] = c.mode == kCubic ? Limits::quiet_NaN() : Limits::infinity();
  }
  trial.grid.write(grid);
  trial.grad_output.write(gradients);
  ASSERT_TRUE(succeeded(trial.backward(true, false)));
  EXPECT_TRUE(trial.grad_input.matches(trial.answers().grad_input));
  const Values in_streaks = trial.grad_input.read();

  std::vector<size_t> order(points);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::mt19937(points));
  Values shuffled_grid = grid;
  Values shuffled_gradients = gradients;
  for (size_t i = 0; i < grid.size(); ++i)
    shuffled_grid[i] = grid[order[i / rank] * rank + i % rank];
  for (size_t i = 0; i < gradients.size(); ++i)
    shuffled_gradients[i] = gradients[i - i % points + order[i % points]];
  trial.grid.write(shuffled_grid);
  trial.grad_output.write(shuffled_gradients);
  ASSERT_TRUE(succeeded(trial.backward(true, false)));
  EXPECT_TRUE(same_bits(trial.grad_input.read(), in_streaks));
}

// One block has them all, and f16's one word wraps in both directions.
TEST_P(SampleUneven, StreaksCarry) {
  constexpr size_t kPiled = 1920;
  const Trial trial(where(), {.input = {1, 2, 128, 128},
                              .target = {70, 70},
                              .type = Type::kF16,
                              .coordinates = kPixel,
                              .route = Route::kNumbers});
  Values grid(trial.grid.count(), -9);
  std::fill_n(grid.begin(), 2 * kPiled, 0);
  Values gradients(trial.grad_output.count(), 0.875);
  std::fill(gradients.begin() + std::ssize(gradients) / 2, gradients.end(), -0.875);
  trial.grid.write(grid);
  trial.grad_output.write(gradients);
  ASSERT_TRUE(succeeded(trial.backward(true, false)));
  Values sums(trial.grad_input.count(), 0);
  sums[0] = 0.875 * kPiled;
  sums[sums.size() / 2] = -sums[0];
  EXPECT_EQ(trial.grad_input.read(), sums);
}

TEST_P(SampleUneven, StreaksOfPointsHaveTheBitsOfShuffledOnes) {
  int turn = 0;
  for (Case c :
       {Case{.input = {1, 1, 128, 131}, .target = {90, 97}},
        Case{.input = {1, 3, 128, 131}, .target = {190, 197}},
        Case{.input = {1, 7, 256, 259}, .target = {250, 251}, .order = Order::kChannelsLast},
        Case{.input = {1, 14, 256, 259}, .target = {290, 291}, .order = Order::kChannelsLast},
        Case{.input = {1, 3, 33, 35}, .target = {31, 33}, .route = Route::kWholeImages},
        Case{.input = {1, 3, 128, 131}, .target = {190, 197}, .mode = kCubic},
        Case{.input = {1, 2, 35, 37, 39}, .target = {19, 21, 23}},
        Case{.input = {1, 2, 35, 37, 39}, .target = {19, 21, 23}, .mode = kCubic}}) {
    for (const Type type : kFloats) {
      c.type = type;
      check_streaks(where(), c, ++turn % 3 == 0);
    }
  }
}

TEST_P(SampleUneven, StreaksOfNearestPointsToo) {
  const auto check_nearest = [&](Case c, Route route, std::initializer_list<Type> types) {
    c.mode = kNearest;
    c.route = route;
    for (const Type type : types) {
      c.type = type;
      check_streaks(where(), c, /*has_non_finite=*/type == Type::kF32);
    }
  };
  check_nearest({.input = {1, 3, 200, 201}, .target = {190, 197}}, Route::kNumbers,
                {Type::kF16, Type::kF32, Type::kF64});
  check_nearest({.input = {1, 2, 600, 601}, .target = {400, 401}}, Route::kParcels,
                {Type::kBf16, Type::kF32});
  check_nearest({.input = {1, 7, 400, 401}, .target = {290, 291}}, Route::kGather,
                {Type::kF16, Type::kF32, Type::kF64});
  check_nearest({.input = {1, 7, 400, 401}, .target = {390, 391}, .order = Order::kChannelsLast},
                Route::kGather, {Type::kF32});
}

}  // namespace
}  // namespace millrace::testing::sampling
