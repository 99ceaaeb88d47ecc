// Known values, wild coordinates, and calls that must be refused.
#include <cmath>
#include <limits>

#include "cases.h"

namespace millrace::testing::sampling {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

class SampleEdges : public DeviceTest {};
MILLRACE_ON_BOTH_DEVICES(SampleEdges);

TEST_P(SampleEdges, AClampedPositionHasNoGridGradient) {
  const Trial trial(
      where(), {.input = {1, 1, 1, 4}, .target = {1, 3}, .padding = kBorder, .align_corners = 1});
  trial.input.write({10, 20, 30, 40});
  trial.grid.write({-1, 0, 0, 0, 1, 0});
  trial.grad_output.write({1, 1, 1});
  ASSERT_TRUE(succeeded(trial.backward()));
  EXPECT_EQ(trial.grad_grid.read(), (Values{0, 0, 15, 0, 0, 0}));
}

TEST_P(SampleEdges, CubicPadsEachTap) {
  const Trial trial(where(), {.input = {1, 1, 1, 4},
                              .target = {1, 2},
                              .mode = kCubic,
                              .padding = kBorder,
                              .coordinates = kPixel});
  trial.input.write({10, 20, 30, 40});
  trial.grid.write({-0.5, 0, 2, 0});
  ASSERT_TRUE(succeeded(trial.forward()));
  EXPECT_EQ(trial.output.read(), (Values{9.0625, 30}));
}

// The first pixel has three taps, one of them negative, and the second has one that is.
TEST_P(SampleEdges, CubicWeighsAnInfinityOnceInEachPixel) {
  const Trial trial(where(), {.input = {1, 1, 1, 4},
                              .target = {1, 1},
                              .mode = kCubic,
                              .padding = kBorder,
                              .coordinates = kPixel});
  trial.grid.write({-0.5, 0});
  trial.grad_output.write({kInfinity});
  ASSERT_TRUE(succeeded(trial.backward(true, false)));
  EXPECT_EQ(trial.grad_input.read(), (Values{kInfinity, -kInfinity, 0, 0}));
}

// On so few pixels, a cubic's taps are outside at both ends at once.
TEST_P(SampleEdges, CubicPadsTheShortestAxes) {
  for (const int padding : {kBorder, kReflection}) {
    for (const int align_corners : {0, 1}) {
      for (const Sizes& input : {Sizes{1, 2, 1, 2}, Sizes{1, 1, 3, 4}}) {
        check(where(), {.input = input,
                        .target = {31, 33},
                        .type = Type::kF64,
                        .mode = kCubic,
                        .padding = padding,
                        .align_corners = align_corners});
      }
    }
  }
}

TEST_P(SampleEdges, NonFiniteCoordinates) {
  for (int i = 0; i < 36; ++i) {
    const size_t rank = 2 + i / 18;
    const Sizes ones(rank - 1, 1);
    const Trial trial(where(), {.input = joined({1, 1}, Sizes(rank, 5)),
                                .target = joined(ones, {3}),
                                .mode = i % 3,
                                .padding = i / 3 % 3,
                                .align_corners = i / 9 % 2});
    SCOPED_TRACE(::testing::PrintToString(trial.setup));
    Values grid;
    for (const double g : {kNan, kInfinity, -kInfinity}) grid.insert(grid.end(), rank, g);
    trial.grid.write(grid);
    ASSERT_TRUE(succeeded(trial.forward()));
    ASSERT_TRUE(succeeded(trial.backward()));

    const Values input = trial.input.read();
    Values wanted(3, trial.setup.padding == kZeros ? 0 : input.front());
    if (trial.setup.padding == kBorder) wanted[1] = input.back();
    EXPECT_EQ(trial.output.read(), wanted);
    EXPECT_EQ(trial.grad_grid.read(), Values(grid.size(), 0));
  }
}

TEST_P(SampleEdges, HugeCoordinatesStayInsideTheImage) {
  const Values huge{1e8, -1e8, 2147483648.0, -2147483904.0, 1e19, -1e30, 3e38, 0.25};
  Values grid;
  for (const double y : huge) {
    for (const double x : huge) grid.insert(grid.end(), {x, y});
  }
  for (int i = 0; i < 27; ++i) {
    const Trial trial(where(), {.input = {1, 1, 3, 5},
                                .target = {8, 8},
                                .mode = i % 3,
                                .padding = i / 3 % 3,
                                .coordinates = i / 9});
    SCOPED_TRACE(::testing::PrintToString(trial.setup));
    trial.input.write(Values(15, 1));
    trial.grid.write(grid);
    ASSERT_TRUE(succeeded(trial.forward()));
    ASSERT_TRUE(succeeded(trial.backward()));
    Values output = trial.output.read();
    output.pop_back();  // the one ordinary point
    EXPECT_TRUE(all_near(output, Values(63, trial.setup.padding == kZeros ? 0 : 1), 1e-6));
  }
}

TEST_P(SampleEdges, ANanPixelReachesOnlyThePointsThatReadIt) {
  const Trial trial(where(), {.input = {1, 1, 6, 6}, .target = {20, 20}});
  Values input = trial.input.read();
  input.front() = input.back() = kNan;
  trial.input.write(input);
  check_forward(trial, trial.answers().output);
}

TEST_P(SampleEdges, AnInfiniteGradientReachesOnlyItsOwnPoint) {
  for (const Type type : kFloats) {
    for (const int64_t channels : {1, 4, 5}) {
      for (const Order order : kOrders) {
        const Trial trial(
            where(),
            {.input = {1, channels, 5, 5}, .target = {1, 2}, .type = type, .order = order});
        trial.input.write(Values(channels * 25, 3));
        trial.grid.write({-1, -1, 1, 1});
        Values gradients(channels * 2, 1);
        gradients[0] = kInfinity;
        trial.grad_output.write(gradients);
        ASSERT_TRUE(succeeded(trial.backward()));
        const Values got = trial.grad_grid.read();
        EXPECT_FALSE(std::isfinite(got[0]) || std::isfinite(got[1]));
        EXPECT_EQ(Values(got.begin() + 2, got.end()),
                  Values(2, -3.75 * static_cast<double>(channels)));
      }
    }
  }
}

TEST_P(SampleEdges, BadCallsAreRefusedAndWriteNothing) {
  const Trial trial(where(), {.input = {4, 3, 8, 8}, .target = {8, 8}});
  const auto refuses = [&](const AnyTensor& input, const AnyTensor& grid, int status,
                           std::string_view text) {
    EXPECT_TRUE(
        refused(run(MILLRACE_OP(grid_sample), {}, input, grid, trial.output), status, text));
    EXPECT_TRUE(refused(run(MILLRACE_OP(grid_sample_backward), {}, trial.grad_output, input, grid,
                            kAbsent, trial.grad_grid),
                        status, ""));
  };
  constexpr int kInvalid = MILLRACE_STATUS_INVALID_PROBLEM;
  refuses(trial.input, Array(where(), Type::kF32, {4, 8, 8, 3}), kInvalid, "got [4, 8, 8, 3]");
  refuses(trial.input, Array(where(), Type::kF32, {3, 8, 8, 2}), kInvalid, "got [3, 8, 8, 2]");
  refuses(trial.input, Array(where(), Type::kF32, {4, 64, 2}), kInvalid, "grid must");
  refuses(Array(where(), Type::kF32, {4, 3, 0, 8}), trial.grid, kInvalid, "at least one pixel");
  const Tensor<f32> endless(where(), {4, 3, 1, (int64_t{1} << 30) + 1}, {{0, 0, 0, 0}});
  refuses(endless, trial.grid, MILLRACE_STATUS_UNSUPPORTED, "no axis longer than 1073741824");
  EXPECT_TRUE(trial.output.memory().untouched());
  EXPECT_TRUE(trial.grad_grid.memory().untouched());
}

class GridSampleHuge : public DeviceTest {};
MILLRACE_ON_CUDA(GridSampleHuge);

TEST_P(GridSampleHuge, ReadsAndWritesPast32Bits) {
  constexpr int64_t kSide = 66000;
  const Tensor<u8> input(where(), {1, 1, kSide, kSide});
  const Tensor<u8> output(where(), {1, 1, kSide, kSide});
  const std::vector<u8> pattern{10, 20, 30, 40, 50, 60, 70};
  input.memory().repeat(pattern.data(), pattern.size());
  const Tensor<f32> flow(where(), {1, kSide, kSide, 2}, {{0, 0, 0, 1}});
  const std::array<f32, 2> shift{-0.5, -1};
  flow.memory().write(0, shift.data(), sizeof shift);
  ASSERT_TRUE(succeeded(
      run(MILLRACE_OP(grid_sample), {0, kLinear, kZeros, 0, kFlow}, input, flow, output)));
  for (const int64_t at :
       {kSide + 1, (int64_t{1} << 31) + 5, (int64_t{1} << 32) + 5, kSide * kSide - 1}) {
    EXPECT_EQ(output.at(at), (pattern[(at - kSide) % 7] + pattern[(at - kSide - 1) % 7]) / 2) << at;
  }
}

TEST_P(GridSampleHuge, ScattersPast32Bits) {
  constexpr int64_t kSide = 66000;
  const Tensor<f16> input(where(), {1, 1, kSide, kSide}, {{0, 0, 0, 0}});
  const Tensor<f16> grad_input(where(), {1, 1, kSide, kSide});
  const auto grid = Tensor<f32>::of({kSide - 1.25, kSide - 1}, where(), {1, 1, 1, 2});
  const auto grad_output = Tensor<f16>::of({narrow<f16>(8.0F)}, where(), {1, 1, 1, 1});
  ASSERT_TRUE(succeeded(run(MILLRACE_OP(grid_sample_backward), {0, kLinear, kZeros, 0, kPixel},
                            grad_output, input, grid, grad_input, kAbsent)));
  EXPECT_EQ(widen(grad_input.at(kSide * kSide - 1)), 6);
  EXPECT_EQ(widen(grad_input.at(kSide * kSide - 2)), 2);
  EXPECT_EQ(widen(grad_input.at(kSide * kSide - 3)), 0);
  EXPECT_EQ(widen(grad_input.at(int64_t{1} << 32)), 0);
}

}  // namespace
}  // namespace millrace::testing::sampling
