// Large gradients with few terms to a point, whose lists hold parcels on CUDA.
#include "cases.h"

namespace millrace::testing::sampling {
namespace {

constexpr std::array kFilters{kNearest, kLinear};

// Tiles and batches are both ragged.
Case flat(int mode, int64_t channels = 1) {
  return {.input = {2, channels, 150, 259},
          .target = {257, 523},
          .mode = mode,
          .route = Route::kParcels};
}

Case deep(int mode, int64_t channels = 1) {
  return {.input = {2, channels, 27, 31, 57},
          .target = {47, 53, 59},
          .mode = mode,
          .route = Route::kParcels};
}

// More than a block has bins for, as most are nearly empty.
Case countless_tiles() {
  return {.input = {1, 1, 17, 17, 19000},
          .target = {8, 64, 520},
          .type = Type::kF64,
          .mode = kNearest,
          .has_awkward_gradient = true,
          .route = Route::kParcels};
}

// The workspace's bound has room for parcels in only some of its tiles.
Case short_of_room() {
  return {.input = {1, 1, 76, 76, 76},
          .target = {111, 111, 111},
          .type = Type::kF64,
          .route = Route::kParcels};
}

class SampleParcels : public DeviceTest {};
MILLRACE_ON_CUDA(SampleParcels);

TEST_P(SampleParcels, NearestInPlanes) { check_every_dtype(where(), flat(kNearest)); }
TEST_P(SampleParcels, LinearInPlanes) { check_every_dtype(where(), flat(kLinear)); }
TEST_P(SampleParcels, NearestInVolumes) { check_every_dtype(where(), deep(kNearest)); }
TEST_P(SampleParcels, LinearInVolumes) { check_every_dtype(where(), deep(kLinear)); }

TEST_P(SampleParcels, SeveralChannels) {
  check(where(), {.input = {1, 2, 250, 289},
                  .target = {521, 523},
                  .type = Type::kF64,
                  .mode = kNearest,
                  .has_awkward_gradient = true,
                  .route = Route::kParcels});
  Case c = deep(kNearest, 3);
  c.type = Type::kF16;
  c.has_f32_grid = true;
  c.order = Order::kChannelsLast;
  c.offset = 1;
  check(where(), c);
}

TEST_P(SampleParcels, MoreTilesThanBinsInARaggedVolume) { check(where(), countless_tiles()); }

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

// On an H100, these tiles are stretched or squeezed to heights that are no power of two.
TEST_P(SampleParcelsHuge, TilesThatAreFittedToTheWaves) {
  for (const Warp warp : {Warp::kRandom, Warp::kRotated}) {
    for (Case c : {Case{.input = {4, 2, 600, 500}, .target = {401, 333}, .mode = kNearest},
                   Case{.input = {1, 1, 1500, 1500}, .target = {701, 703}, .mode = kLinear},
                   Case{.input = {1, 1, 132, 132, 132}, .target = {71, 73, 75}, .mode = kLinear}}) {
      c.route = Route::kParcels;
      c.warp = warp;
      check(where(), c);
    }
  }
}

TEST_P(SampleParcelsHuge, WideOnesThatAreTooDenseToGatherAndTooManyToPool) {
  check(where(), {.input = {1, 5, 53, 67},
                  .target = {2049, 2049},
                  .mode = kNearest,
                  .route = Route::kParcels});
}

TEST_P(SampleParcelsHuge, NumbersInTheTilesThatHaveNoRoomForParcels) {
  for (const Warp warp : {Warp::kRandom, Warp::kSmooth, Warp::kZoomedIn}) {
    Case c = short_of_room();
    c.warp = warp;
    check(where(), c);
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

TEST_P(SampleParcelsHuge, TheSameBitsOnEveryRun) {
  for (const Warp warp : {Warp::kRandom, Warp::kZoomedIn, Warp::kCollapsed}) {
    int turn = static_cast<int>(warp);
    for (Case c : {flat(kNearest, 2), flat(kLinear), deep(kNearest), deep(kLinear)}) {
      c.warp = warp;
      c.type = kFloats[turn++ % kFloats.size()];
      SCOPED_TRACE(::testing::PrintToString(c));
      const Trial trial(where(), c);
      ASSERT_TRUE(succeeded(trial.backward()));
      expect_the_same_bits_again(trial);
    }
  }
}

// A tile that missed the news of its one large gradient would overflow.
TEST_P(SampleParcelsHuge, AnyPointInAnyChannelMaySetItsTilesScale) {
  for (const Case& c :
       {flat(kNearest, 2), flat(kLinear), deep(kLinear), countless_tiles(), short_of_room()}) {
    check_lone_gradients(Trial(where(), c), 2003);
  }
}

// On an H100, each is in the lists of four or eight tiles: the most that the workspace allows for.
TEST_P(SampleParcelsHuge, AllPointsOnACornerBetweenTiles) {
  check(where(), {.input = {4, 1, 256, 256},
                  .target = {256, 256},
                  .warp = Warp::kCollapsed,
                  .route = Route::kParcels});
  check(where(), {.input = {1, 1, 64, 64, 64},
                  .target = {70, 70, 70},
                  .warp = Warp::kCollapsed,
                  .route = Route::kParcels});
}

// Their offsets in the largest tiles take over 16 bits.
TEST_P(SampleParcelsHuge, PointsOutsideAThinRaggedVolume) {
  check(where(), {.input = {1, 1, 1, 65, 131072},
                  .target = {3, 300, 300},
                  .mode = kNearest,
                  .has_awkward_gradient = true,
                  .route = Route::kParcels});
}

TEST_P(SampleParcelsHuge, MoreTilesThanBins) {
  for (const int mode : kFilters) {
    for (const Warp warp : {Warp::kRandom, Warp::kZoomedIn}) {
      check(where(), {.input = {1, 1, 4097, 4097},
                      .target = {512, 520},
                      .type = Type::kF64,
                      .warp = warp,
                      .mode = mode,
                      .align_corners = 1,
                      .has_awkward_gradient = true,
                      .route = mode == kNearest ? Route::kParcels : Route::kNumbers});
    }
  }
}

// The workspace leaves the last case only pages that an even grid overflows.
TEST_P(SampleParcelsHuge, WideParcelsWherePlanesOfGradientsOverflowTheCache) {
  for (Case c : {Case{.input = {1, 5, 500, 510}, .target = {1100, 1200}},
                 Case{.input = {1, 3, 300, 310},
                      .target = {900, 1000},
                      .type = Type::kF64,
                      .warp = Warp::kRotated,
                      .padding = kBorder},
                 Case{.input = {1, 6, 500, 510}, .target = {2500, 2550}}}) {
    c.mode = kNearest;
    c.route = Route::kParcels;
    check(where(), c);
  }
}

TEST_P(SampleParcelsHuge, StillWiderGradientsAreGathered) {
  for (Case c : {Case{.input = {1, 7, 500, 510}, .target = {1100, 1200}},
                 Case{.input = {1, 4, 400, 410}, .target = {900, 1000}, .type = Type::kF64}}) {
    c.mode = kNearest;
    c.route = Route::kGather;
    check(where(), c);
  }
}

TEST_P(SampleParcelsHuge, AGridGradientThatBlocksOfItsOwnClear) {
  check(where(), {.input = {1, 1, 67, 69, 132},
                  .target = {101, 103, 107},
                  .offset = 1,
                  .mode = kNearest,
                  .route = Route::kParcels});
}

TEST_P(SampleParcelsHuge, AGridGradientWithOtherStridesThanTheGrids) {
  for (const int mode : kFilters) check_awkward_grid_gradient(where(), flat(mode));
}

}  // namespace
}  // namespace millrace::testing::sampling
