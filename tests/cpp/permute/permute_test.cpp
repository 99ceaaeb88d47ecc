// Most shapes here have more than 2^15 elements, below which a GPU makes no tiles.
#include <algorithm>
#include <numeric>

#include "copy_check.h"

namespace millrace::testing {
namespace {

class Permute : public DeviceTest {
 protected:
  // At every width, on aligned pointers and on pointers that are off by a few elements.
  static void check(const Sizes& shape, const Order& perm, const Sizes& from = {},
                    const Sizes& to = {}) {
    for (const int width : kWidths) {
      const millrace_dtype dtype = dtype_of_width(width);
      EXPECT_TRUE(permutes(where(), {dtype, shape, perm, {from}, {to}}));
      EXPECT_TRUE(permutes(where(), {dtype, shape, perm, {from, 1}, {to, 3}}));
    }
  }
};
MILLRACE_ON_BOTH_DEVICES(Permute);

Order reversed_axes(int rank) {
  Order perm(rank);
  std::iota(perm.rbegin(), perm.rend(), 0);
  return perm;
}

TEST_P(Permute, ReversesTheAxesByDefault) {
  const auto input = Tensor<i32>::of({1, 2, 3, 4, 5, 6}, where(), {2, 3});
  const Tensor<i32> output(where(), {3, 2});
  ASSERT_TRUE(succeeded(run(MILLRACE_OP(permute), {}, input, output)));
  EXPECT_EQ(output.read(), (std::vector{1, 4, 2, 5, 3, 6}));
}

TEST_P(Permute, CountsNegativeAxesFromTheEnd) { check({3, 4, 5}, {-1, 0, -2}); }

TEST_P(Permute, TakesScalarsAndEmptyTensors) {
  check({}, {});
  check({1, 1}, {1, 0});
  check({5, 0, 3}, {2, 0, 1});
}

TEST_P(Permute, TakesEveryOrderOfFourAxes) {
  Order perm{0, 1, 2, 3};
  do {
    EXPECT_TRUE(permutes(where(), {MILLRACE_F32, {3, 2, 5, 4}, perm}));
    EXPECT_TRUE(permutes(where(), {MILLRACE_F16, {13, 16, 9, 22}, perm}));
  } while (std::ranges::next_permutation(perm).found);
}

TEST_P(Permute, TransposesAcrossTileSeams) {
  for (const Sizes& shape : {Sizes{31, 33}, {256, 256}, {255, 257}, {257, 129}, {33, 1025}}) {
    check(shape, {1, 0});
  }
}

TEST_P(Permute, TransposesWithTheLargestTiles) {
  EXPECT_TRUE(permutes(where(), {MILLRACE_F16, {161, 40001}, {1, 0}}));
  EXPECT_TRUE(permutes(where(), {MILLRACE_F32, {2048, 1536}, {1, 0}}));
  EXPECT_TRUE(permutes(where(), {MILLRACE_U8, {3001, 4099}, {1, 0}, {{}, 1}, {{}, 7}}));
}

// At this size a GPU's tiles hold 32 rows of floats and a halo of 7, so the last has 8 to 39.
TEST_P(Permute, TransposesWhereTheLastTileIsWithinTheHalo) {
  for (int64_t rows = 416; rows <= 425; ++rows) {
    EXPECT_TRUE(permutes(where(), {MILLRACE_F32, {rows, 100}, {1, 0}, {}, {{}, 1}}));
  }
}

TEST_P(Permute, PacksAndUnpacksFewChannels) {
  for (const int64_t channels : {2, 3, 4, 7, 17}) {
    const int64_t pixels = 20000 / channels;
    check({2, pixels, channels}, {0, 2, 1});
    check({2, channels, pixels}, {0, 2, 1});
  }
}

TEST_P(Permute, KeepsRowsWhole) {
  check({600001}, {0});
  check({120, 101, 3}, {1, 0, 2});
  check({19, 21, 101}, {1, 0, 2});
  check({9, 8, 512}, {1, 0, 2});
  check({5, 7, 1001}, {1, 0, 2});
}

TEST_P(Permute, ShufflesWithinShortRuns) {
  check({1009, 13, 5}, {0, 2, 1});
  check({31, 29, 3, 4, 7}, {1, 0, 4, 2, 3});
}

TEST_P(Permute, ReordersManyShortAxes) {
  check({6, 5, 7, 11, 4, 13}, {5, 2, 0, 4, 1, 3});
  check({70, 90, 2, 3}, {1, 0, 3, 2});
  check(Sizes(10, 3), {3, 8, 0, 6, 9, 1, 5, 2, 7, 4});
}

TEST_P(Permute, ReversesEighteenAxesOfTwo) { check(Sizes(18, 2), reversed_axes(18)); }

TEST_P(Permute, TakesThirtyTwoAxes) {
  Sizes shape(32, 1);
  for (size_t axis = 0; axis < shape.size(); axis += 2) shape[axis] = 2;
  check(shape, reversed_axes(32));
}

TEST_P(Permute, PassesTheLimitOfALaunchsSecondAxis) {
  EXPECT_TRUE(permutes(where(), {MILLRACE_F32, {1048561, 4}, {1, 0}}));
  EXPECT_TRUE(permutes(where(), {MILLRACE_F32, {4, 1048561}, {1, 0}}));
}

TEST_P(Permute, ReadsStridedViews) {
  const Sizes shape{3, 110, 130};
  for (const Sizes& strides : {
           Sizes{15000, 135, 1},  // padded rows
           Sizes{-14300, -130, -1},
           Sizes{14300, 130, -1},
           Sizes{42900, 390, 3},
           Sizes{1, 3, 4400},  // rows far apart
           Sizes{0, 0, 1},
           Sizes{110, 1, 0},
           Sizes{0, 0, 0},
           Sizes{7, 2, 1},  // windows that overlap
           awkward_strides(shape),
       }) {
    check(shape, {0, 1, 2}, strides);
    check(shape, {2, 0, 1}, strides);
  }
  check({200, 170}, {1, 0}, {6800, 40});  // no two elements share a sector
}

TEST_P(Permute, WritesStridedViews) {
  const Sizes shape{130, 3, 110};
  for (const Sizes& strides : {Sizes{15000, 135, 1}, Sizes{-14300, 130, -1}, Sizes{28600, 260, 2},
                               Sizes{1, 520, 4}, awkward_strides({3, 110, 130})}) {
    check(shape, {1, 2, 0}, {}, strides);
  }
}

// The elements start one component past a boundary of their whole width.
TEST_P(Permute, NeedsOnlyTheAlignmentOfAComponent) {
  for (const millrace_dtype dtype :
       {millrace_dtype{5, 128, 1}, {5, 64, 1}, {2, 16, 4}, {1, 8, 16}}) {
    const int64_t parts = dtype.code == 5 ? 2 : dtype.lanes;
    const millrace_dtype part = dtype_of_width(width_of(dtype) / static_cast<int>(parts));
    const AnyTensor input(where(), part, {150, 130, parts}, {{}, 1});
    const AnyTensor output(where(), part, {130, 150, parts}, {{}, 1});
    const Bytes wanted = permuted(fill_randomly(input), input.shape(), {1, 0, 2});

    const auto whole = [&](const AnyTensor& tensor) {
      return millrace_tensor{
          tensor.get()->data, tensor.get()->device, 2, dtype, tensor.shape().data(), nullptr, 0};
    };
    const millrace_tensor from = whole(input);
    const millrace_tensor to = whole(output);
    ASSERT_TRUE(succeeded(run(MILLRACE_OP(permute), {}, &from, &to)));
    EXPECT_TRUE(same_bits(elements_of(output), wanted)) << parts << " parts";
  }
}

// Strides in a random order, some reversed and some with gaps.
Layout random_layout(const Sizes& shape, std::mt19937& engine) {
  Order order = reversed_axes(static_cast<int>(shape.size()));
  if (engine() % 2 == 0) std::ranges::shuffle(order, engine);
  Layout layout{Sizes(shape.size()), static_cast<int64_t>(engine() % 2 * (engine() % 16))};
  int64_t stride = engine() % 8 == 0 ? 2 : 1;
  for (const int axis : order) {
    layout.strides[axis] = engine() % 8 == 0 ? -stride : stride;
    stride = stride * shape[axis] + static_cast<int64_t>(engine() % 8 == 0 ? engine() % 40 : 0);
  }
  return layout;
}

TEST_P(Permute, TakesRandomLayouts) {
  std::mt19937 engine(::testing::UnitTest::GetInstance()->random_seed() * GTEST_FLAG_GET(shuffle));
  for (int trial = 0; trial < 100; ++trial) {
    Sizes shape;
    while (count_of(shape) < 40000) {
      const int64_t most = std::min(int64_t{4} << engine() % 8, 160000 / count_of(shape));
      shape.push_back(1 + static_cast<int64_t>(engine()) % most);
    }
    Order perm = reversed_axes(static_cast<int>(shape.size()));
    std::ranges::shuffle(shape, engine);
    std::ranges::shuffle(perm, engine);
    ASSERT_TRUE(permutes(
        where(), {dtype_of_width(kWidths[trial % 5]), shape, perm, random_layout(shape, engine),
                  random_layout(reordered(shape, perm), engine), 1 + trial % 3}));
  }
}

TEST_P(Permute, NamesWhatIsWrongWithPerm) {
  const auto input = Tensor<u8>::of(std::vector<u8>(24), where(), {2, 3, 4});
  const Tensor<u8> output(where(), {4, 3, 2});
  const auto refuses = [&](const Order& perm, std::string_view text) {
    return refused(run(MILLRACE_OP(permute), options_of(perm), input, output),
                   MILLRACE_STATUS_INVALID_PROBLEM, text);
  };
  EXPECT_TRUE(refuses({1, 0}, "permute: perm must list the input's 3 axes, got [1, 0]"));
  EXPECT_TRUE(refuses({3, 1, 0}, "perm must hold axes from -3 to 2, got [3, 1, 0]"));
  EXPECT_TRUE(refuses({2, 1, -4}, "perm must hold axes from -3 to 2, got [2, 1, -4]"));
  EXPECT_TRUE(refuses({2, -1, 0}, "must be a permutation, got [2, -1, 0], which repeats axis 2"));
  EXPECT_TRUE(refuses({2, 0, 1}, "output must be [4, 2, 3], got [4, 3, 2]"));
  EXPECT_TRUE(output.memory().untouched());
}

TEST_P(Permute, RefusesOverlap) {
  const Tensor<f32> matrix(where(), {4, 4});
  const Tensor<f32> folded(where(), {4, 4}, {{2, 1}});
  EXPECT_TRUE(refused(run(MILLRACE_OP(permute), {}, matrix, matrix),
                      MILLRACE_STATUS_INVALID_PROBLEM, "output must not overlap input"));
  EXPECT_TRUE(refused(run(MILLRACE_OP(permute), {}, matrix, folded),
                      MILLRACE_STATUS_INVALID_PROBLEM, "output must not overlap itself"));
  EXPECT_TRUE(matrix.memory().untouched());
}

}  // namespace
}  // namespace millrace::testing
