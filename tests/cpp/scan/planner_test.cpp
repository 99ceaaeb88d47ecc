// What every plan must satisfy, on cards of every size. No device is needed.
#include "kernels/scan/engine/planner.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace millrace::scan {
namespace {

constexpr Device card(int architecture, int multiprocessors, int block_kb, int multiprocessor_kb,
                      int l2_mb) {
  return {.is_cuda = true,
          .architecture = architecture,
          .multiprocessors = multiprocessors,
          .shared_bytes_per_block = block_kb << 10,
          .shared_bytes_per_multiprocessor = multiprocessor_kb << 10,
          .l2_bytes = l2_mb << 20};
}

// A T4, an A10, an A100, an H100 and an RTX 5090.
constexpr Device kCards[] = {card(75, 40, 64, 64, 4), card(86, 72, 99, 100, 6),
                             card(80, 108, 163, 164, 40), card(90, 132, 227, 228, 50),
                             card(120, 170, 99, 100, 96)};

constexpr ElementSizes kOperators[] = {
    {4, 4, 4, false, true},  {2, 2, 4, false, true},  {2, 2, 8, false, true},
    {8, 8, 16, false, true}, {1, 8, 8, false, false}, {1, 8, 16, true, false},
    {2, 2, 16, true, true},  {2, 4, 4, false, false}, {8, 8, 16, true, true}};

TEST(ScanPlanner, OnlyChainsOfSeveralWavesArePacedAndNeverBehindDram) {
  Device device = kCards[3];
  const auto tiling_for = [&](int64_t outer, int64_t length) {
    CudaPlan plan;
    EXPECT_TRUE(Planner(dense_problem(outer, length, 1), kOperators[0], device).plan(plan).ok());
    return plan.tiling;
  };
  EXPECT_EQ(tiling_for(1, 1 << 26).clocks_per_tile, 0) << "DRAM's rate is not known";

  device.dram_bytes_per_clock = 1700;
  EXPECT_EQ(tiling_for(1, 1 << 20).clocks_per_tile, 0);
  EXPECT_EQ(tiling_for(1 << 16, 1 << 10).clocks_per_tile, 0);
  const Tiling paced = tiling_for(1, 1 << 26);
  EXPECT_EQ(paced.wave, 3 * 132);
  EXPECT_GT(paced.clocks_per_tile, 0);
  EXPECT_LE(paced.clocks_per_tile * 1700, paced.extent.along * 8);
}

TEST(ScanPlanner, AVectorThatFitsOneWaveIsCutIntoNoMore) {
  for (int64_t length = 100'000; length < 6'000'000; length += 9973) {
    CudaPlan plan;
    ASSERT_TRUE(Planner(dense_problem(1, length, 1), kOperators[0], kCards[3]).plan(plan).ok());
    EXPECT_LE(plan.blocks, plan.tiling.wave) << length << " elements";
  }
}

TEST(ScanPlanner, EveryPlanFitsItsCardAndTheWorkspaceBound) {
  std::mt19937_64 engine;
  const auto size_up_to = [&](double bits) {
    return static_cast<int64_t>(std::exp2(std::uniform_real_distribution(0.0, bits)(engine)));
  };
  for (int trial = 0; trial < 200000; ++trial) {
    const Device& device = kCards[engine() % std::size(kCards)];
    const ElementSizes& sizes = kOperators[engine() % std::size(kOperators)];
    const int64_t length = size_up_to(trial % 2 == 0 ? 12 : 32);
    const int64_t inner = trial % 3 == 0 ? 1 : size_up_to(34 - std::log2(length));
    const int64_t outer = size_up_to(34 - std::log2(length * inner));
    Problem problem = dense_problem(outer, length, inner);
    if (trial % 5 == 0) {  // a transposed input
      problem.outer.strides[kInput] = 1;
      problem.along.strides[kInput] = outer;
      problem.inner.strides[kInput] = outer * length;
    }
    const auto name = [&] {
      return concat("trial ", trial, ": ", std::array{outer, length, inner});
    };

    CudaPlan plan;
    ASSERT_EQ(Planner(problem, sizes, device).plan(plan).message, "") << name();
    const Tiling& tiling = plan.tiling;
    ASSERT_LE(plan.workspace.bytes(), outer * length * inner * sizes.input / 50 + 1'000'000)
        << name();
    ASSERT_LT(plan.shared_bytes, device.shared_bytes_per_block) << name();
    ASSERT_GE(tiling.run_length * tiling.runs_per_line.value, tiling.extent.along) << name();
    if (tiling.has_prefixes()) {
      ASSERT_LE(tiling.lines() * tiling.runs_per_pass, plan.threads) << name();
      ASSERT_LE(tiling.lines() << tiling.team_bits, plan.threads) << name();
      ASSERT_GE(tiling.radix_bits, std::max(tiling.team_bits, 1)) << name();
    }
  }
}

TEST(ScanPlanner, SmallScansNeedNothingCleared) {
  for (const ElementSizes& sizes : kOperators) {
    const int element_bytes = sizes.input + sizes.output + (sizes.is_indexed ? 8 : 0);
    for (int64_t columns = 1; columns < 1000; columns += 1 + columns / 4) {
      for (int64_t bytes = 256 << 10; bytes > 0; bytes = bytes * 3 / 4) {
        const Problem problem = dense_problem(1, bytes / element_bytes / columns, columns);
        CudaPlan plan;
        ASSERT_TRUE(Planner(problem, sizes, kCards[3]).plan(plan).ok());
        ASSERT_EQ(plan.tiling.is_chained(), plan.tiling.is_clustered)
            << problem.along.size << " x " << columns << " of " << element_bytes << " bytes";
      }
    }
  }
}

TEST(ScanPlanner, RefusesMoreTilesThanALaunchHolds) {
  CudaPlan plan;
  const Status status =
      Planner(dense_problem(1, int64_t{1} << 46, 1), kOperators[0], kCards[3]).plan(plan);
  EXPECT_EQ(status.code, Code::kUnsupported);
  EXPECT_TRUE(status.message.starts_with("input must fit in 2^31 - 1 tiles"));
}

}  // namespace
}  // namespace millrace::scan
