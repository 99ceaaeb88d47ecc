// Gradients with far fewer terms than elements, which CUDA sorts by their place in memory.
#include "cases.h"

namespace millrace::testing::sampling {
namespace {

constexpr std::array kModes{kNearest, kLinear, kCubic};

// Images of an odd size, so that each starts elsewhere in a line.
Case flat() { return {.input = {3, 3, 203, 301}, .target = {13, 11}, .route = Route::kSparse}; }
Case deep() { return {.input = {2, 1, 47, 53, 59}, .target = {3, 5, 7}, .route = Route::kSparse}; }

class SampleSparse : public DeviceTest {};
MILLRACE_ON_CUDA(SampleSparse);

TEST_P(SampleSparse, EveryDtypeAndFilter) {
  int turn = 0;
  for (const Type type : kFloats) {
    for (const int mode : kModes) {
      for (Case c : {flat(), deep()}) {
        c.type = type;
        c.mode = mode;
        c.order = turn / 2 % 2 == 0 ? Order::kDense : Order::kChannelsLast;
        c.offset = turn % 5;
        c.padding = turn++ / 4 % 3;
        check(where(), c);
      }
    }
  }
}

TEST_P(SampleSparse, EveryWarpOfSeveralBatches) {
  for (const Warp warp : kWarps)
    check(where(),
          {.input = {1, 2, 512, 512}, .target = {40, 70}, .warp = warp, .route = Route::kSparse});
}

// Each would fit a block whole.
TEST_P(SampleSparse, ManySmallImages) {
  Case c{
      .input = {173, 33, 7, 7, 9}, .target = {2, 2, 4}, .mode = kNearest, .route = Route::kSparse};
  check(where(), c);
  c.type = Type::kF64;
  c.order = Order::kChannelsLast;
  check(where(), c);
}

TEST_P(SampleSparse, OnePoint) {
  for (const Type type : kFloats)
    check(where(), {.input = {1, 1, 300, 300},
                    .target = {1, 1},
                    .type = type,
                    .mode = kNearest,
                    .route = Route::kSparse});
}

TEST_P(SampleSparse, AlignmentNeverChangesTheBits) {
  Case c = flat();
  c.warp = Warp::kZoomedIn;
  const Trial aligned(where(), c);
  c.offset = 3;
  const Trial shifted(where(), c);
  ASSERT_TRUE(succeeded(aligned.backward()));
  ASSERT_TRUE(succeeded(shifted.backward()));
  EXPECT_TRUE(same_bits(aligned.grad_input.read(), shifted.grad_input.read()));
}

TEST_P(SampleSparse, EachPixelHasItsOwnScale) {
  const Trial trial(where(), {.input = {1, 1, 300, 300},
                              .target = {1, 4},
                              .mode = kNearest,
                              .coordinates = kPixel,
                              .route = Route::kSparse});
  trial.grid.write({0, 0, 0, 0, 1, 0, 1, 0});
  trial.grad_output.write({0x1p100, 0x1p99, 0x1p-140, 0x1p-141});
  ASSERT_TRUE(succeeded(trial.backward()));
  Values expected(trial.grad_input.count(), 0);
  expected[0] = 0x1.8p100;
  expected[1] = 0x1.8p-140;
  EXPECT_EQ(trial.grad_input.read(), expected);
}

// Those of 2^30 are merged in their warps, and those of 2^127 would overflow there.
TEST_P(SampleSparse, TermsThatCancelLeaveTheSmallOnesExactly) {
  for (const Type type : {Type::kBf16, Type::kF32, Type::kF64}) {
    for (const double large : {0x1p30, 0x1p127}) {
      const Trial trial(where(), {.input = {1, 1, 513, 513},
                                  .target = {1, 5000},
                                  .type = type,
                                  .warp = Warp::kCollapsed,
                                  .mode = kNearest,
                                  .route = Route::kSparse});
      const double small = large * 0x1p-30;
      Values gradients;
      for (int i = 0; i < 1000; ++i)
        gradients.insert(gradients.end(), {large, large, small, -large, -large});
      trial.grad_output.write(gradients);
      ASSERT_TRUE(succeeded(trial.backward()));
      EXPECT_EQ(trial.grad_input.read()[513 * 513 / 2], 1000 * small);
    }
  }
}

class SampleSparseHuge : public DeviceTest {};
MILLRACE_ON_CUDA(SampleSparseHuge);

// So many images have three owners each, and the points take the pixels of one, row after row.
TEST_P(SampleSparseHuge, AnOwnerWithMorePixelsThanCells) {
  constexpr int64_t kImages = 400;
  constexpr int64_t kRows = 40;
  constexpr int64_t kStripe = 512;
  constexpr int64_t kPoints = 3900;
  const Trial trial(where(), {.input = {kImages, 1, kRows, kStripe},
                              .target = {1, kPoints},
                              .mode = kNearest,
                              .coordinates = kPixel,
                              .route = Route::kSparse});
  const Values gradients = trial.grad_output.read();
  Values grid;
  Values expected(trial.grad_input.count(), 0);
  for (int64_t i = 0; i < kImages * kPoints; ++i) {
    const int64_t x = i % kPoints % kStripe;
    const int64_t y = i % kPoints / kStripe * 3;
    grid.insert(grid.end(), {static_cast<double>(x), static_cast<double>(y)});
    expected[(i / kPoints * kRows + y) * kStripe + x] = gradients[i];
  }
  trial.grid.write(grid);
  ASSERT_TRUE(succeeded(trial.backward()));
  EXPECT_TRUE(trial.grad_input.read() == expected);
}

TEST_P(SampleSparseHuge, AsManyTermsAsAnImagesOwnersHold) {
  for (const Warp warp : {Warp::kRandom, Warp::kZoomedIn}) {
    check(where(), {.input = {1, 1, 4097, 4097},
                    .target = {670, 670},
                    .type = Type::kF64,
                    .warp = warp,
                    .align_corners = 1,
                    .route = Route::kSparse});
  }
}

}  // namespace
}  // namespace millrace::testing::sampling
