// Results against the oracle: every operator, dtype, switch, kind of tile and layout.
#include <algorithm>
#include <numeric>

#include "scan/oracle.h"

namespace millrace::testing::scan {
namespace {

class Scan : public DeviceTest {
 protected:
  // Checks the case with a random operator and random switches.
  void check_somehow(Case scan) {
    do {
      scan.combine = kCombines[engine_() % kCombines.size()];
    } while (!scan.is_offered());
    EXPECT_TRUE(matches_oracle(scan.with_switches(engine_()), where()));
  }

  const Types& any_types() { return all_types()[engine_() % all_types().size()]; }

  std::mt19937_64 engine_;
};
MILLRACE_ON_BOTH_DEVICES(Scan);

// One (A, B, C) for each way of cutting tiles, scanned along B.
const std::vector<Sizes> kKindsOfTile{
    {700, 3, 1},     // short rows, packed
    {70, 48, 1},     // short rows, padded in shared memory
    {5, 1025, 1},    // several runs to a row
    {2, 20001, 1},   // chained rows, few enough tiles for a cluster
    {1, 170001, 1},  // too many
    {90, 5, 3},      // small slabs
    {9, 32, 8},      // slabs, padded in shared memory
    {1, 24001, 3},   // chained narrow columns
    {2, 7, 1301},    // strips of whole columns
    {2, 20, 512},    // the same, following the output's sectors
    {1, 5000, 37},   // chained columns, several levels deep
    {1, 610, 160},   // chained strips, which follow the output's sectors
};

TEST_P(Scan, EveryOperatorAndDtype) {
  for (const Types& types : all_types()) {
    for (const int32_t combine : kCombines) {
      for (const bool indices : {false, true}) {
        Case scan = Case{.types = types, .axis = 1, .combine = combine}.with_switches(engine_());
        scan.indices = indices;
        const bool has_indices = combine == MILLRACE_COMBINE_MIN || combine == MILLRACE_COMBINE_MAX;
        if (!scan.is_offered() || (indices && !has_indices)) continue;
        for (const Sizes& shape : {Sizes{3, 301, 1}, Sizes{1, 1100, 19}}) {
          scan.shape = shape;
          EXPECT_TRUE(matches_oracle(scan, where()));
        }
      }
    }
  }
}

TEST_P(Scan, EveryCombinationOfSwitches) {
  for (uint64_t bits = 0; bits < 64; ++bits) {
    const int32_t combine = bits < 32 ? MILLRACE_COMBINE_SUM : MILLRACE_COMBINE_MAX;
    for (const Sizes& shape : {Sizes{4, 9, 1}, Sizes{1, 18001, 1}, Sizes{2, 150, 5}}) {
      const Case scan{.shape = shape, .axis = 1, .combine = combine};
      EXPECT_TRUE(matches_oracle(scan.with_switches(bits), where()));
    }
  }
}

TEST_P(Scan, EveryKindOfTileInEveryDtype) {
  for (const Sizes& shape : kKindsOfTile) {
    for (const Types& types : all_types()) {
      check_somehow({.types = types,
                     .shape = shape,
                     .axis = 1,
                     .input_layout = {.offset = static_cast<int64_t>(engine_() % 4)},
                     .output_layout = {.offset = static_cast<int64_t>(engine_() % 4)}});
    }
  }
}

const Types& types_named(std::string_view input, std::string_view output) {
  return *std::ranges::find_if(all_types(), [&](const Types& each) {
    return each.input.name == input && each.output.name == output;
  });
}

// Strips get a halo, and wider results go out in passes, only where a GPU has megabytes to scan.
TEST_P(Scan, BusyDevice) {
  constexpr int64_t kInputBytes = 3'600'000;
  for (const auto& [input, output, length, columns] : {
           std::tuple{"f16", "f16", 700, 301},  // chained strips with a halo
           {"f32", "f32", 3, 5001},             // strips of short columns with a halo
           {"f32", "f32", 300, 131},
           {"bf16", "f32", 900, 259},  // a halo and passes
           {"i32", "i64", 70001, 1},   // passes along a row
           {"i32", "i64", 9001, 3},
           {"u8", "i32", 30001, 1},
       }) {
    const Types& types = types_named(input, output);
    const int64_t slabs = ceil_div(kInputBytes, length * columns * types.input.dtype.bits / 8);
    for (const bool reverse : {false, true}) {
      Case scan = Case{.types = types,
                       .shape = {slabs, length, columns},
                       .axis = 1,
                       .output_layout = {.offset = reverse ? 0 : 3}}
                      .with_switches(engine_());
      scan.reverse = scan.in_place = reverse;
      EXPECT_TRUE(matches_oracle(scan, where()));
    }
  }
}

// On an H100, such a line gets smaller tiles.
TEST_P(Scan, ALineThatBarelyNeedsASecondWave) {
  const Types& types = types_named("i64", "i64");
  EXPECT_TRUE(matches_oracle(Case{.types = types, .shape = {3'600'007}, .axis = 0}, where()));
}

TEST_P(Scan, Seams) {
  for (const int64_t seam : {2, 16, 32, 64, 256, 1024, 4096, 17408, 18432}) {
    for (const int64_t size : {seam - 1, seam, seam + 1}) {
      check_somehow({.shape = {2, size}, .axis = 1});
      check_somehow({.shape = {size, 2}, .axis = 0});
      check_somehow({.shape = {size, 2}, .axis = 1});
      check_somehow({.shape = {2, size}, .axis = 0});
    }
  }
}

TEST_P(Scan, EveryPlaceInAWord) {
  for (const Types& types : all_types()) {
    for (int64_t offset = 0; offset < 128 / types.input.dtype.bits; ++offset) {
      for (const Sizes& shape : {Sizes{6, 64, 1}, Sizes{3, 77, 1}}) {
        check_somehow({.types = types,
                       .shape = shape,
                       .axis = 1,
                       .input_layout = {.offset = offset},
                       .output_layout = {.offset = offset / 2}});
      }
    }
  }
}

TEST_P(Scan, AnyStrides) {
  const auto any_layout = [&](const Sizes& shape) {
    std::vector<int> order(shape.size());
    std::iota(order.begin(), order.end(), 0);
    Sizes padded = shape;
    switch (engine_() % 5) {
      case 0:
        return Layout{};
      case 1:
        return Layout{awkward_strides(shape)};
      case 2:
        padded[engine_() % shape.size()] += 3;
        return Layout{dense_strides(padded)};
      case 3: {
        Sizes flipped = dense_strides(shape);
        flipped[engine_() % shape.size()] *= -1;
        return Layout{flipped};
      }
      default:
        std::ranges::shuffle(order, engine_);
        return Layout{strides_in_order(shape, order)};
    }
  };
  for (const Sizes& shape : {Sizes{19001}, Sizes{37, 700}, Sizes{3, 290, 70}, Sizes{4, 5, 6, 41},
                             Sizes{2, 3, 2, 2, 3, 2, 2, 3}}) {
    for (int trial = 0; trial < 30; ++trial) {
      check_somehow({.types = any_types(),
                     .shape = shape,
                     .axis = static_cast<int>(engine_() % shape.size()),
                     .input_layout = any_layout(shape),
                     .output_layout = any_layout(shape),
                     .awkward_totals = trial % 3 == 0});
    }
  }
}

TEST_P(Scan, BroadcastInput) {
  for (const Sizes& strides :
       {Sizes{0, 40, 1}, Sizes{40, 0, 1}, Sizes{600, 1, 0}, Sizes{0, 0, 0}}) {
    for (const int axis : {0, 1, 2}) {
      const Case scan{.shape = {3, 600, 40}, .axis = axis, .input_layout = {strides}};
      EXPECT_TRUE(matches_oracle(scan, where()));
    }
  }
}

TEST_P(Scan, EmptyLinesStillHaveTotals) {
  for (const Sizes& shape : {Sizes{3, 0, 5}, Sizes{700, 0, 1}, Sizes{0, 4, 5}, Sizes{3, 4, 0}}) {
    for (const int32_t combine : kCombines) {
      for (const bool initial : {false, true}) {
        EXPECT_TRUE(matches_oracle({.shape = shape,
                                    .axis = 1,
                                    .combine = combine,
                                    .reverse = initial,
                                    .initial = initial,
                                    .final = true,
                                    .indices = true},
                                   where()));
      }
    }
  }
}

}  // namespace
}  // namespace millrace::testing::scan
