// What a scan promises beyond its values: the same bits, a small workspace, refusals, huge sizes.
#include <cmath>
#include <limits>

#include "scan/oracle.h"

namespace millrace::testing::scan {
namespace {

class ScanPromises : public DeviceTest {};
MILLRACE_ON_BOTH_DEVICES(ScanPromises);

TEST_P(ScanPromises, SameBitsWhereverThePointersLieAndAtAnyThreadCount) {
  for (const Sizes& shape :
       {Sizes{1, 300001, 1}, Sizes{50, 48, 1}, Sizes{1, 3000, 90}, Sizes{1, 1000, 256}}) {
    const auto values = random_values<f32>(count_of(shape), -1, 1);
    for (const int32_t combine : {MILLRACE_COMBINE_SUM, MILLRACE_COMBINE_LOGSUMEXP}) {
      const auto scanned = [&](int offset) {
        const auto input = Tensor<f32>::of(values, where(), shape, {.offset = offset});
        const Tensor<f32> output(where(), shape, {.offset = 2 * offset});
        EXPECT_TRUE(succeeded(run(MILLRACE_OP(scan).on_threads(offset + 1), {0, 1, combine, 0, 0},
                                  input, kAbsent, output, kAbsent, kAbsent)));
        return output.read();
      };
      const auto first = scanned(0);
      for (const int offset : {1, 3}) EXPECT_TRUE(same_bits(scanned(offset), first));
    }
  }
}

TEST_P(ScanPromises, AnElementThatEqualsTheIdentityKeepsItsIndex) {
  constexpr int64_t kLength = 20001;
  const std::vector<f32> values(kLength, -std::numeric_limits<f32>::infinity());
  const auto input = Tensor<f32>::of(values, where(), {kLength});
  const Tensor<f32> output(where(), {kLength});
  const Tensor<i64> indices(where(), {kLength});
  ASSERT_TRUE(succeeded(run(MILLRACE_OP(scan), {0, 0, MILLRACE_COMBINE_MAX, 1, 0}, input, kAbsent,
                            output, indices, kAbsent)));
  const auto got = indices.read();
  for (int64_t i = 0; i < kLength; ++i) ASSERT_EQ(got[i], i - 1);
}

TEST_P(ScanPromises, WorkspaceIsAtMostTwoPercentAndAMegabyte) {
  for (const Types& types : all_types()) {
    for (const int32_t combine : {MILLRACE_COMBINE_SUM, MILLRACE_COMBINE_MAX}) {
      for (int64_t columns = 1; columns < 3000; columns += 1 + columns / 2) {
        for (const int64_t length : {300, 1100, 5000, 70001, 30'000'001}) {
          std::array<int64_t, 3> shape{ceil_div(1'000'000'000, length * columns), length, columns};
          const auto described = [&](millrace_dtype dtype) {
            millrace_tensor tensor = *AnyTensor(Where::kCpu, dtype, {0, 0, 0}).get();
            tensor.device.type =
                where() == Where::kCpu ? MILLRACE_DEVICE_CPU : MILLRACE_DEVICE_CUDA;
            tensor.data = nullptr;
            tensor.shape = shape.data();
            tensor.strides = nullptr;
            return tensor;
          };
          const auto input = described(types.input.dtype);
          const auto output = described(types.output.dtype);
          const auto indices = described(MILLRACE_I64);
          const millrace_scan_options options{sizeof options, 1, combine, 0, 0};
          size_t bytes = 0;
          ASSERT_EQ(
              millrace_scan_workspace_size(&input, nullptr, &output,
                                           combine == MILLRACE_COMBINE_MAX ? &indices : nullptr,
                                           nullptr, &options, nullptr, &bytes),
              0);
          const int64_t input_bytes = shape[0] * length * columns * types.input.dtype.bits / 8;
          ASSERT_LE(bytes, input_bytes / 50 + 1'000'000)
              << types.input.name << " to " << types.output.name << ", " << length << " x "
              << columns;
        }
      }
    }
  }
}

TEST_P(ScanPromises, RefusesBadCallsAndWritesNothing) {
  const auto input = Tensor<i32>::of({1, 2, 3, 4, 5, 6}, where(), {2, 3});
  const Tensor<i32> output(where(), {2, 3});
  const Tensor<i64> indices(where(), {2, 3});
  const Tensor<i32> total(where(), {2});
  const auto op = MILLRACE_OP(scan);

  for (const int32_t axis : {2, -3}) {
    EXPECT_TRUE(refused(run(op, {0, axis, 0, 0, 0}, input, kAbsent, output, kAbsent, kAbsent),
                        MILLRACE_STATUS_INVALID_PROBLEM, "axis"));
  }
  EXPECT_TRUE(refused(run(op, {0, 0, 5, 0, 0}, input, kAbsent, output, kAbsent, kAbsent),
                      MILLRACE_STATUS_INVALID_PROBLEM, "combine"));
  EXPECT_TRUE(refused(run(op, {}, input, kAbsent, output, indices, kAbsent),
                      MILLRACE_STATUS_INVALID_PROBLEM,
                      "combine must be min or max when indices are given, got sum"));
  EXPECT_TRUE(refused(
      run(op, {0, 0, MILLRACE_COMBINE_LOGSUMEXP, 0, 0}, input, kAbsent, output, kAbsent, kAbsent),
      MILLRACE_STATUS_UNSUPPORTED, "for logsumexp, got i32"));
  EXPECT_TRUE(refused(run(op, {}, input, kAbsent, output, kAbsent, total),
                      MILLRACE_STATUS_INVALID_PROBLEM, "final must be [3]"));
  EXPECT_TRUE(refused(run(op, {0, 1, 0, 0, 0}, input, total, output, kAbsent, total),
                      MILLRACE_STATUS_INVALID_PROBLEM, "final must not overlap initial"));

  millrace_tensor shifted = *indices.get();
  shifted.dtype = MILLRACE_I32;
  EXPECT_TRUE(refused(run(op, {}, &shifted, kAbsent, indices, kAbsent, kAbsent),
                      MILLRACE_STATUS_INVALID_PROBLEM, "output must not overlap input"));
  millrace_tensor behind = shifted;
  shifted.byte_offset += sizeof(i32);
  EXPECT_TRUE(refused(run(op, {}, &behind, kAbsent, &shifted, kAbsent, kAbsent),
                      MILLRACE_STATUS_INVALID_PROBLEM, "output must not overlap input"));

  EXPECT_TRUE(output.memory().untouched());
  EXPECT_TRUE(indices.memory().untouched());
  EXPECT_TRUE(total.memory().untouched());
}

class ScanHuge : public DeviceTest {};
MILLRACE_ON_CUDA(ScanHuge);

// Scans ones in place, and looks at the ends, around 2^31 and 2^32, and at random.
void expect_counts(const Sizes& shape, bool reverse) {
  const int64_t count = count_of(shape);
  const Tensor<i32> tensor(Where::kCuda, shape);
  const i32 one = 1;
  tensor.memory().repeat(&one, sizeof one);
  ASSERT_TRUE(succeeded(
      run(MILLRACE_OP(scan), {0, 1, 0, 0, reverse}, tensor, kAbsent, tensor, kAbsent, kAbsent)));
  Sizes probes = random_values<i64>(500, 0, static_cast<double>(count));
  for (const int64_t edge : {int64_t{1}, int64_t{1} << 31, int64_t{1} << 32, count - 1}) {
    probes.insert(probes.end(), {edge - 1, edge});
  }
  for (const int64_t i : probes) {
    const int64_t position = i / shape[2] % shape[1];
    ASSERT_EQ(tensor.at(i), static_cast<i32>(reverse ? shape[1] - position : position + 1)) << i;
  }
}

TEST_P(ScanHuge, TwentyNineRowsOfOnes) { expect_counts({29, 150'000'000, 1}, false); }
TEST_P(ScanHuge, OneLine) { expect_counts({1, (int64_t{1} << 32) + 77, 1}, true); }
TEST_P(ScanHuge, ShortRows) { expect_counts({100'000'000, 43, 1}, false); }
TEST_P(ScanHuge, Columns) { expect_counts({1, 4'300'000, 1001}, true); }

}  // namespace
}  // namespace millrace::testing::scan
