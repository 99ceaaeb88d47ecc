// Values and both gradients against the oracle, over every option, kernel and seam.
#include "cases.h"

namespace millrace::testing::sampling {
namespace {

class GridSample : public DeviceTest {};
MILLRACE_ON_BOTH_DEVICES(GridSample);

TEST_P(GridSample, EveryCombinationOfOptions) {
  for (Case c : {Case{{2, 3, 5, 7}, {9, 11}}, Case{{1, 2, 3, 4, 5}, {4, 5, 6}}}) {
    for (int i = 0; i < 54; ++i) {
      c.mode = i % 3;
      c.padding = i / 3 % 3;
      c.coordinates = i / 9 % 3;
      c.align_corners = i / 27;
      check(where(), c);
    }
  }
}

TEST_P(GridSample, AxesShorterThanTheFilter) {
  for (const Sizes& input : {Sizes{1, 1, 1, 2}, Sizes{1, 1, 3, 1}, Sizes{1, 1, 2, 4}}) {
    for (int i = 0; i < 18; ++i) {
      check(where(), {.input = input,
                      .target = {8, 16},
                      .mode = i % 3,
                      .padding = i / 3 % 3,
                      .align_corners = i / 9,
                      .coordinates = kPixel});
    }
  }
}

TEST_P(GridSample, EveryDtypeFilterAndLayout) {
  int turn = 0;
  for (Case c : {Case{{2, 8, 6, 7}, {5, 9}}, Case{{2, 4, 3, 4, 5}, {2, 3, 5}}}) {
    for (const Type type : kTypes) {
      for (int i = 0; i < 9; ++i, ++turn) {
        c.type = type;
        c.mode = i % 3;
        c.order = kOrders[i / 3];
        c.padding = turn / 2 % 3;
        c.has_f32_grid = type < Type::kF32 && turn % 2 == 0;
        check(where(), c);
      }
    }
  }
}

TEST_P(GridSample, FewPlanesInEveryDtype) {
  for (const Type type : kTypes) {
    check(where(), {.input = {2, 3, 6, 7}, .target = {5, 9}, .type = type});
    check(where(), {.input = {2, 6, 3, 4, 5}, .target = {2, 3, 5}, .type = type});
  }
}

TEST_P(GridSample, PixelsOfOddChannelsInEveryDtypeAndFilter) {
  for (Case c : {Case{{3, 5, 6, 7}, {5, 9}}, Case{{2, 3, 3, 4, 5}, {3, 7, 5}}}) {
    for (int i = 0; i < 15; ++i) {
      c.type = kTypes[i / 3];
      c.mode = i % 3;
      c.padding = i / 2 % 3;
      c.order = Order::kChannelsLast;
      check(where(), c);
    }
  }
}

TEST_P(GridSample, WideUnalignedPixelsOfHalves) {
  for (const Type type : {Type::kF16, Type::kBf16}) {
    for (const int64_t channels : {16, 17, 18, 531}) {
      for (Case c : {Case{{2, channels, 6, 7}, {5, 9}}, Case{{2, channels, 3, 4, 5}, {3, 2, 5}}}) {
        c.type = type;
        c.order = Order::kChannelsLast;
        c.offset = 1;
        check(where(), c);
      }
    }
  }
}

TEST_P(GridSample, PairsOfChannelsInEveryDtypeAndFilter) {
  for (Case c : {Case{{3, 2, 6, 7}, {9, 37}}, Case{{2, 2, 3, 4, 5}, {3, 7, 5}}}) {
    for (int i = 0; i < 30; ++i) {
      c.type = kTypes[i / 6];
      c.mode = i / 2 % 3;
      c.offset = i % 2;
      c.padding = i / 4 % 3;
      c.order = Order::kChannelsLast;
      check(where(), c);
    }
  }
}

TEST_P(GridSample, ChannelsAroundChunksAndLaneGroups) {
  for (const int64_t channels : {1, 2, 5, 7, 12, 31, 32, 33, 68, 131}) {
    for (const Order order : {Order::kDense, Order::kChannelsLast}) {
      check(where(), {.input = {2, channels, 5, 6}, .target = {3, 7}, .order = order});
    }
  }
}

TEST_P(GridSample, TargetsAroundPatches) {
  for (const Sizes& target :
       {Sizes{1, 1}, {7, 31}, {8, 32}, {9, 33}, {1, 700}, {700, 1}, {130, 4}}) {
    check(where(), {.input = {3, 2, 9, 10}, .target = target});
  }
  for (const Sizes& target : {Sizes{1, 1, 1}, {3, 9, 33}, {70, 2, 3}, {300, 1, 1}}) {
    check(where(), {.input = {3, 2, 4, 5, 6}, .target = target});
  }
}

TEST_P(GridSample, ImagesOfManyTilesUnderEveryKindOfGrid) {
  for (const Warp warp : kWarps) {
    const int padding = warp == Warp::kZoomedOut ? kBorder : kZeros;
    check(where(),
          {.input = {2, 3, 64, 128}, .target = {90, 101}, .warp = warp, .padding = padding});
    check(where(), {.input = {1, 4, 16, 32, 64}, .target = {14, 21, 31}, .warp = warp});
  }
}

TEST_P(GridSample, ListedTilesInEveryDtypeAndFilter) {
  int turn = 0;
  for (const Type type : kFloats) {
    for (const int mode : {kLinear, kNearest, kCubic}) {
      const Warp warp = turn % 2 == 0 ? Warp::kRandom : Warp::kZoomedIn;
      const int padding = turn++ / 2 % 3;
      for (Case c : {Case{{1, 5, 67, 131}, {70, 65}}, Case{{1, 2, 21, 19, 37}, {13, 17, 19}}}) {
        c.type = type;
        c.mode = mode;
        c.warp = warp;
        c.padding = padding;
        c.order = kOrders[turn % 3];
        check(where(), c);
      }
    }
  }
}

TEST_P(GridSample, ListedTilesOfThinPixels) {
  for (const int64_t channels : {2, 3, 4}) {
    check(where(), {.input = {1, channels, 131, 150},
                    .target = {65, 65},
                    .order = Order::kChannelsLast,
                    .offset = channels % 2,
                    .warp = Warp::kZoomedIn});
  }
}

TEST_P(GridSample, ListedTilesOfWidePixels) {
  for (const Warp warp : {Warp::kRotated, Warp::kCollapsed}) {
    for (const int64_t channels : {12, 37}) {
      check(where(), {.input = {1, channels, 64, 64},
                      .target = {65, 65},
                      .order = Order::kChannelsLast,
                      .warp = warp});
    }
  }
}

TEST_P(GridSample, ListedTilesOfVectorsByNearest) {
  for (const Type type : kFloats) {
    for (Case c : {Case{{1, 4, 67, 131}, {70, 65}}, Case{{1, 4, 21, 19, 37}, {13, 17, 19}}}) {
      c.type = type;
      c.mode = kNearest;
      c.order = Order::kChannelsLast;
      check(where(), c);
    }
  }
}

TEST_P(GridSample, AlignmentNeverChangesTheBits) {
  for (const Type type : kFloats) {
    for (const Order order : {Order::kDense, Order::kChannelsLast}) {
      Case c{.input = {2, 16, 9, 8}, .target = {7, 6}, .type = type, .order = order};
      const Trial aligned(where(), c);
      c.offset = 1;
      const Trial shifted(where(), c);
      for (const Trial* trial : {&aligned, &shifted}) {
        ASSERT_TRUE(succeeded(trial->forward()));
        ASSERT_TRUE(succeeded(trial->backward()));
      }
      EXPECT_TRUE(same_bits(aligned.output.read(), shifted.output.read()));
      EXPECT_TRUE(same_bits(aligned.grad_input.read(), shifted.grad_input.read()));
      EXPECT_TRUE(same_bits(aligned.grad_grid.read(), shifted.grad_grid.read()));
    }
  }
}

TEST_P(GridSample, ABatchOf65536SmallImages) {
  check(where(), {.input = {65536, 1, 2, 2}, .target = {1, 1}});
}

TEST_P(GridSample, EmptyProblems) {
  check(where(), {.input = {0, 3, 4, 4}, .target = {5, 5}});
  check(where(), {.input = {2, 0, 4, 4}, .target = {5, 5}});
  check(where(), {.input = {2, 3, 4, 4}, .target = {0, 5}});
  check(where(), {.input = {1, 3, 300, 300}, .target = {5, 0}});
  check(where(), {.input = {2, 3, 0, 4}, .target = {0, 5}});
}

// These need a card's worth of points to reach their kernels.
class GridSampleLarge : public DeviceTest {};
MILLRACE_ON_CUDA(GridSampleLarge);

TEST_P(GridSampleLarge, ResidentPlanesInEveryDtypeAndFilter) {
  for (Case c : {Case{{7, 31, 9, 11}, {13, 25}}, Case{{5, 97, 3, 5, 7}, {3, 5, 11}}}) {
    for (int i = 0; i < 15; ++i) {
      c.type = kTypes[i / 3];
      c.mode = i % 3;
      c.padding = i / 2 % 3;
      c.offset = i % 2;
      check(where(), c);
    }
  }
}

TEST_P(GridSampleLarge, ResidentBlocksRunOnFromOneStackIntoTheNext) {
  check(where(), {.input = {190, 2, 9, 11}, .target = {45, 47}, .type = Type::kU8});
  check(where(), {.input = {11, 7, 101, 103}, .target = {190, 201}, .warp = Warp::kRotated});
}

// From too few channels to weave, through every count of planes in the last sheaf.
TEST_P(GridSampleLarge, ResidentPlanesOfACubicAreWoven) {
  for (const Type type : {Type::kF16, Type::kBf16, Type::kU8}) {
    for (const int64_t channels : {7, 8, 10}) {
      check(where(),
            {.input = {31, channels, 9, 11}, .target = {13, 25}, .type = type, .mode = kCubic});
    }
    check(where(), {.input = {59, 7, 3, 5, 7}, .target = {3, 5, 11}, .type = type, .mode = kCubic});
  }
  // A block goes on into other stacks, and threads that share a point take different sheaves.
  check(where(),
        {.input = {5, 23, 101, 103}, .target = {107, 109}, .type = Type::kBf16, .mode = kCubic});
  check(where(), {.input = {3, 1301, 5, 7}, .target = {3, 11}, .type = Type::kU8, .mode = kCubic});
}

TEST_P(GridSampleLarge, GridGradientsFromResidentPlanes) {
  for (const Type type : kFloats) {
    const int64_t channels = type == Type::kF16 || type == Type::kF32 ? 5 : 1;
    check(where(), {.input = {70, channels, 9, 11}, .target = {1030, 4}, .type = type});
  }
}

TEST_P(GridSampleLarge, ScatteredPointsAreReadInPairsAtEveryEdge) {
  for (const Type type : kTypes) {
    check(where(), {.input = {2, 9, 9000, 5}, .target = {70, 67}, .type = type});
    check(where(), {.input = {2, 9, 3000, 3, 5}, .target = {9, 13, 35}, .type = type});
  }
}

TEST_P(GridSampleLarge, ScatteredPointsTakeLargePlanesInPasses) {
  check(where(), {.input = {1, 3, 1024, 1024}, .target = {741, 750}});
}

// Nearest takes eight points to a thread, so it needs more of them to fill the card.
TEST_P(GridSampleLarge, NarrowElementsTakePassesInEveryMode) {
  const Trial halves(where(), {.input = {1, 3, 2048, 1024},
                               .target = {1101, 1103},
                               .type = Type::kF16,
                               .has_f32_grid = true,
                               .mode = kNearest});
  check_forward(halves, halves.answers().output);
  check(where(),
        {.input = {1, 3, 2048, 2048}, .target = {401, 403}, .type = Type::kU8, .mode = kCubic});
}

TEST_P(GridSampleLarge, LongRunsOfPixels) {
  check(where(), {.input = {3, 3, 64, 64},
                  .target = {301, 307},
                  .type = Type::kU8,
                  .order = Order::kChannelsLast});
  check(where(), {.input = {2, 9001, 2, 3}, .target = {3, 2}, .order = Order::kChannelsLast});
}

TEST_P(GridSampleLarge, SeveralStepsPerThread) {
  check(where(), {.input = {1100, 1, 4, 4}, .target = {33, 32}, .mode = kNearest});
  check(where(), {.input = {3, 1, 200, 300}, .target = {555, 700}, .warp = Warp::kRotated});
  check(where(), {.input = {2, 1, 30, 40, 50},
                  .target = {71, 88, 96},
                  .warp = Warp::kSmooth,
                  .mode = kNearest});
}

}  // namespace
}  // namespace millrace::testing::sampling
