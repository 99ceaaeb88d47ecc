// Large gradients with few terms to a point, whose lists hold parcels on CUDA.
#include "cases.h"

namespace millrace::testing::sampling {
namespace {

constexpr std::array kFilters{kNearest, kLinear};

// Tiles and batches are both ragged.
Case flat(int mode, int64_t channels = 1) {
  return {.input = {2, channels, 150, 259}, .target = {257, 523}, .mode = mode};
}

Case deep(int mode, int64_t channels = 1) {
  return {.input = {2, channels, 35, 41, 67}, .target = {47, 53, 59}, .mode = mode};
}

void check_every_dtype(Where where, Case c) {
  for (const Type type : kFloats) {
    c.type = type;
    check(where, c);
  }
}

class SampleParcels : public DeviceTest {};
MILLRACE_ON_CUDA(SampleParcels);

TEST_P(SampleParcels, NearestInPlanes) { check_every_dtype(where(), flat(kNearest)); }
TEST_P(SampleParcels, LinearInPlanes) { check_every_dtype(where(), flat(kLinear)); }
TEST_P(SampleParcels, NearestInVolumes) { check_every_dtype(where(), deep(kNearest)); }
TEST_P(SampleParcels, LinearInVolumes) { check_every_dtype(where(), deep(kLinear)); }

TEST_P(SampleParcels, SeveralChannels) {
  check(where(), flat(kNearest, 6));
  Case c = deep(kNearest, 3);
  c.type = Type::kF16;
  c.has_f32_grid = true;
  c.order = Order::kChannelsLast;
  c.offset = 1;
  check(where(), c);
}

class SampleParcelsHuge : public DeviceTest {};
MILLRACE_ON_CUDA(SampleParcelsHuge);

TEST_P(SampleParcelsHuge, EveryWarp) {
  for (const Warp warp : kWarps) {
    for (Case c : {flat(kNearest, 2), flat(kLinear), deep(kNearest), deep(kLinear)}) {
      c.warp = warp;
      check(where(), c);
    }
  }
}

TEST_P(SampleParcelsHuge, EveryPaddingAndKindOfCoordinates) {
  for (const int mode : kFilters) {
    for (const int padding : {kZeros, kBorder, kReflection}) {
      for (const int coordinates : {kNormalized, kPixel, kFlow}) {
        Case c = padding == kBorder ? deep(mode) : flat(mode);
        c.padding = padding;
        c.coordinates = coordinates;
        c.align_corners = coordinates == kPixel ? 1 : 0;
        check(where(), c);
      }
    }
  }
}

// Each is in the lists of four or eight tiles, which is the most that the workspace allows for.
TEST_P(SampleParcelsHuge, AllPointsOnACornerBetweenTiles) {
  check(where(), {.input = {1, 1, 512, 512}, .target = {600, 600}, .warp = Warp::kCollapsed});
  check(where(), {.input = {1, 1, 64, 64, 64}, .target = {70, 70, 70}, .warp = Warp::kCollapsed});
}

TEST_P(SampleParcelsHuge, MoreTilesThanBins) {
  for (const int mode : kFilters) {
    for (const Warp warp : {Warp::kRandom, Warp::kZoomedIn}) {
      check(where(), {.input = {1, 1, 4097, 4097},
                      .target = {512, 520},
                      .warp = warp,
                      .mode = mode,
                      .align_corners = 1});
    }
  }
}

TEST_P(SampleParcelsHuge, AGridGradientWithOtherStridesThanTheGrids) {
  for (const int mode : kFilters) {
    Trial trial(where(), flat(mode));
    ASSERT_TRUE(succeeded(trial.backward()));
    const Array awkward(where(), Type::kF32, trial.grid.shape(), Order::kAwkward);
    const Array grad_input(where(), Type::kF32, trial.setup.input);
    const millrace_grid_sample_backward_options options{sizeof options, mode, kZeros, 0,
                                                        kNormalized};
    ASSERT_TRUE(succeeded(run(MILLRACE_OP(grid_sample_backward), options, trial.grad_output,
                              trial.input, trial.grid, grad_input, awkward)));
    EXPECT_TRUE(same_bits(awkward.read(), trial.grad_grid.read()));
    EXPECT_TRUE(same_bits(grad_input.read(), trial.grad_input.read()));
  }
}

}  // namespace
}  // namespace millrace::testing::sampling
