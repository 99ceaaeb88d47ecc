// affine_grid, its gradient, and warp_affine.
#include <cmath>

#include "cases.h"

namespace millrace::testing::sampling {
namespace {

class Affine : public DeviceTest {};
MILLRACE_ON_BOTH_DEVICES(Affine);

void check_affine(Where where, Type type, const Sizes& target, int align_corners, Order order,
                  int64_t offset, int64_t batch = 2) {
  SCOPED_TRACE(::testing::PrintToString(Case{.input = {},
                                             .target = target,
                                             .type = type,
                                             .order = order,
                                             .offset = offset,
                                             .align_corners = align_corners}));
  const int64_t rank = std::ssize(target);
  const Sizes grid_shape = joined(joined({batch}, target), {rank});
  const Array theta(where, type, {batch, rank, rank + 1}, order, offset);
  const Array grad_theta(where, type, theta.shape(), order, offset);
  const Array grid(where, type, grid_shape, order, offset);
  const Array grad_grid(where, type, grid_shape, order, offset);
  const Values coefficients = theta.write(random_values<f64>(theta.count(), -1, 1));
  const Values gradients = grad_grid.write(random_values<f64>(grid.count(), -1, 1));

  const std::vector<Values> bases = bases_of(target, align_corners != 0);
  Expected points(grid.count());
  Expected sums(theta.count());
  for (int64_t i = 0; i < grid.count(); ++i) {
    const int64_t image = i / rank / std::ssize(bases);
    for (int64_t k = 0; k <= rank; ++k) {
      const int64_t at = (image * rank + i % rank) * (rank + 1) + k;
      const double base = bases[i / rank % std::ssize(bases)][k];
      points.values[i] += coefficients[at] * base;
      points.magnitudes[i] += std::abs(coefficients[at]);
      sums.values[at] += gradients[i] * base;
      sums.magnitudes[at] += std::abs(gradients[i]);
    }
  }
  ASSERT_TRUE(succeeded(run(MILLRACE_OP(affine_grid), {0, align_corners}, theta, grid)));
  EXPECT_TRUE(grid.matches(points));
  ASSERT_TRUE(
      succeeded(run(MILLRACE_OP(affine_grid_backward), {0, align_corners}, grad_grid, grad_theta)));
  EXPECT_TRUE(grad_theta.matches(sums));
}

TEST_P(Affine, GridAndGradientInEveryDtypeAndLayout) {
  for (const Type type : kFloats) {
    for (const Sizes& target : {Sizes{5, 7}, {91, 93}, {3, 1, 5}, {19, 21, 23}}) {
      check_affine(where(), type, target, 0, Order::kDense, 0);
      check_affine(where(), type, target, 1, Order::kDense, 1);
      check_affine(where(), type, target, 0, Order::kAwkward, 0);
    }
  }
}

TEST_P(Affine, ManySmallImagesShareBlocks) {
  for (const Type type : {Type::kF16, Type::kF64}) {
    for (const Sizes& target : {Sizes{1, 1}, {2, 1, 2}, {3, 11}, {5, 5, 5}, {25, 41}}) {
      const int64_t batch = 3000 / count_of(target) / 5 + 3;
      check_affine(where(), type, target, 0, Order::kDense, 1, batch);
      check_affine(where(), type, target, 1, Order::kAwkward, 0, batch);
    }
  }
}

TEST_P(Affine, DegenerateTargets) {
  for (const Sizes& target : {Sizes{1, 1}, {1, 8193}, {3073, 1}, {0, 4}, {2, 0, 2}}) {
    check_affine(where(), Type::kF32, target, 1, Order::kDense, 0);
  }
}

TEST_P(Affine, AlignedCornersAreExactlyOne) {
  const auto theta = Tensor<f32>::of({1, 0, 0, 0, 1, 0}, where(), {1, 2, 3});
  for (const int64_t side :
       {42, 48, 56, 62}) {  // (side - 1) / (side - 1) by a reciprocal is under 1
    const Tensor<f32> grid(where(), {1, 2, side, 2});
    ASSERT_TRUE(succeeded(run(MILLRACE_OP(affine_grid), {0, 1}, theta, grid)));
    EXPECT_EQ(grid.at(0), -1);
    EXPECT_EQ(grid.at(2 * (side - 1)), 1);
  }
}

// The last bit of a coordinate is a thirtieth of a pixel here, so the devices must agree on it.
TEST_P(Affine, EachTermOfAnF32PointRoundsOnce) {
  constexpr int64_t kHeight = 916417;
  const std::vector<f32> turn{0.866F, -0.5F, 0.01F, 0.5F, 0.866F, -0.02F};
  const auto theta = Tensor<f32>::of(turn, where(), {1, 2, 3});
  const Tensor<f32> grid(where(), {1, kHeight, 1, 2});
  ASSERT_TRUE(succeeded(run(MILLRACE_OP(affine_grid), {0, 1}, theta, grid)));
  std::vector<f32> wanted;
  for (int64_t y = 0; y < kHeight; ++y) {
    const f32 base = static_cast<f32>(2 * y + 1 - kHeight) / (kHeight - 1);
    wanted.insert(wanted.end(),
                  {std::fma(turn[1], base, turn[2]), std::fma(turn[4], base, turn[5])});
  }
  EXPECT_TRUE(same_bits(grid.read(), wanted));
}

TEST_P(Affine, TheGradientsBitsDependOnNeitherThreadsNorAlignment) {
  const Sizes shape{2, 200, 301, 2};
  const auto values = random_values<f32>(count_of(shape), -1, 1);
  std::vector<std::vector<f32>> results;
  for (const int variant : {0, 1, 2}) {
    const auto grad_grid = Tensor<f32>::of(values, where(), shape, {{}, variant});
    const Tensor<f32> grad_theta(where(), {2, 2, 3});
    ASSERT_TRUE(succeeded(
        run(MILLRACE_OP(affine_grid_backward).on_threads(1 + variant), {}, grad_grid, grad_theta)));
    results.push_back(grad_theta.read());
    EXPECT_TRUE(same_bits(results.back(), results.front()));
  }
}

TEST_P(Affine, TooManyPointsAreRefused) {
  const Tensor<f32> grad_grid(where(), {1, 65536, 32768, 2}, {{0, 0, 0, 0}});
  const Tensor<f32> grad_theta(where(), {1, 2, 3});
  EXPECT_TRUE(refused(run(MILLRACE_OP(affine_grid_backward), {}, grad_grid, grad_theta),
                      MILLRACE_STATUS_UNSUPPORTED, "at most 2147483647 points per image"));
}

// Half and u8 images are sampled at an f32 grid's points, whatever theta's dtype.
TEST_P(Affine, WarpHasTheBitsOfSamplingTheGrid) {
  int turn = 0;
  for (Case c : {Case{{2, 4, 9, 11}, {13, 35}}, Case{{2, 3, 5, 6, 7}, {4, 9, 10}}}) {
    for (const Type type : {Type::kF16, Type::kBf16, Type::kF32, Type::kF64, Type::kU8}) {
      for (const int mode : {kLinear, kNearest, kCubic}) {
        c.type = type;
        c.mode = mode;
        c.has_f32_grid = type != Type::kF64;
        c.order = kOrders[++turn / 3 % 3];
        c.padding = turn / 2 % 3;
        c.align_corners = turn % 2;
        SCOPED_TRACE(::testing::PrintToString(c));
        const Trial trial(where(), c);
        const Sizes shape{2, std::ssize(c.target), std::ssize(c.target) + 1};
        const Type wide = c.has_f32_grid ? Type::kF32 : Type::kF64;
        const Array theta(where(), type == Type::kU8 || mode == kCubic ? wide : type, shape);
        const Array wide_theta(where(), wide, shape);
        wide_theta.write(theta.write(random_values<f64>(theta.count(), -1, 1)));
        ASSERT_TRUE(
            succeeded(run(MILLRACE_OP(affine_grid), {0, c.align_corners}, wide_theta, trial.grid)));
        ASSERT_TRUE(succeeded(trial.forward()));

        const Array warped(where(), type, trial.output.shape(), c.order);
        ASSERT_TRUE(succeeded(run(MILLRACE_OP(warp_affine), {0, mode, c.padding, c.align_corners},
                                  trial.input, theta, warped)));
        EXPECT_TRUE(same_bits(warped.read(), trial.output.read()));
      }
    }
  }
}

}  // namespace
}  // namespace millrace::testing::sampling
