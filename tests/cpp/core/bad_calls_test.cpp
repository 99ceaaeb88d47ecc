// Bad calls get their status and a message that names the cause, and write nothing.
#include <array>
#include <limits>

#include "support/harness.h"

namespace millrace::testing {
namespace {

constexpr int kMisaligned = MILLRACE_STATUS_MISALIGNED_OPERAND;
constexpr int kInvalid = MILLRACE_STATUS_INVALID_PROBLEM;
constexpr int kUnsupported = MILLRACE_STATUS_UNSUPPORTED;

// A valid grid_sample, which each test spoils in one way.
class BadCall : public DeviceTest {
 protected:
  struct Problem {
    Tensor<f32> input = Tensor<f32>::of(std::vector<f32>(4 * 3 * 5 * 5), where(), {4, 3, 5, 5});
    Tensor<f32> grid = Tensor<f32>::of(std::vector<f32>(4 * 8 * 8 * 2), where(), {4, 8, 8, 2});
    Tensor<f32> output{where(), {4, 3, 8, 8}};
    millrace_grid_sample_options options{};

    [[nodiscard]] ::testing::AssertionResult gives(int status, std::string_view text) const {
      const Outcome outcome = run(MILLRACE_OP(grid_sample), options, input, grid, output);
      EXPECT_TRUE(output.memory().untouched());
      return refused(outcome, status, text);
    }
  };
};
MILLRACE_ON_BOTH_DEVICES(BadCall);

TEST_P(BadCall, WrongShape) {
  Problem problem;
  problem.grid = Tensor<f32>(where(), {4, 8, 8, 3});
  EXPECT_TRUE(problem.gives(kInvalid, "grid_sample: grid must be [4, H, W, 2], got [4, 8, 8, 3]"));
  problem.grid = Tensor<f32>(where(), {4, 8, 7, 2});
  EXPECT_TRUE(problem.gives(kInvalid, "output must be [4, 3, 8, 7], got [4, 3, 8, 8]"));
  problem.input = Tensor<f32>(where(), {4, 3, 5});
  EXPECT_TRUE(problem.gives(
      kInvalid, "input must be [N, C, *source] with 2 or 3 source axes, got [4, 3, 5]"));
}

TEST_P(BadCall, WrongDtype) {
  Problem problem;
  problem.grid.descriptor().dtype = MILLRACE_F16;
  EXPECT_TRUE(problem.gives(kUnsupported, "grid must be f32 with f32 input, got f16"));
  problem.input.descriptor().dtype = MILLRACE_I32;
  EXPECT_TRUE(problem.gives(kInvalid, "output must be i32 like input, got f32"));
  problem.output.descriptor().dtype = MILLRACE_I32;
  EXPECT_TRUE(problem.gives(kUnsupported, "input must be f16, bf16, f32, f64 or u8, got i32"));
  const std::initializer_list<std::pair<millrace_dtype, const char*>> foreign{
      {{2, 32, 4}, "got f32x4"},
      {{5, 64, 1}, "got complex64"},
      {{12, 8, 1}, "got float8_e5m2"},
      {{17, 4, 2}, "got float4_e2m1fnx2"},
      {{12, 16, 1}, "got an unknown type of 16 bits with DLPack code 12"},
      {{200, 8, 1}, "got an unknown type of 8 bits with DLPack code 200"}};
  for (const auto& [dtype, text] : foreign) {
    problem.input.descriptor().dtype = problem.output.descriptor().dtype = dtype;
    EXPECT_TRUE(problem.gives(kUnsupported, text));
  }
}

TEST_P(BadCall, WrongDevice) {
  Problem problem;
  problem.grid.descriptor().device = {MILLRACE_DEVICE_CUDA, 70};
  EXPECT_TRUE(problem.gives(kInvalid, "like input, got CUDA device 70"));
  problem.input.descriptor().device =
      problem.output.descriptor().device = {MILLRACE_DEVICE_CUDA, 70};
  EXPECT_TRUE(problem.gives(MILLRACE_STATUS_NO_DEVICE, millrace_cuda_device_count(nullptr, 0) > 0
                                                           ? "there is no CUDA device 70"
                                                           : "grid_sample: "));
  problem.input.descriptor().device = {MILLRACE_DEVICE_CUDA, -1};
  EXPECT_TRUE(problem.gives(kInvalid, "device id of 0 or more, got -1"));
  problem.input.descriptor().device = {8, 0};
  EXPECT_TRUE(
      problem.gives(kUnsupported, "input must be on the CPU or a CUDA device, got device type 8"));
}

TEST_P(BadCall, Nulls) {
  Problem problem;
  EXPECT_TRUE(refused(run(MILLRACE_OP(grid_sample), {}, problem.input, kAbsent, problem.output),
                      kInvalid, "grid must be a tensor, got NULL"));
  EXPECT_EQ(millrace_grid_sample_workspace_size(problem.input.get(), problem.grid.get(),
                                                problem.output.get(), nullptr, nullptr, nullptr),
            kInvalid);
  problem.grid.descriptor().data = nullptr;
  EXPECT_EQ(millrace_grid_sample_can_implement(problem.input.get(), problem.grid.get(),
                                               problem.output.get(), nullptr, nullptr),
            0);
  EXPECT_TRUE(problem.gives(kInvalid, "grid is not empty, so its data must not be NULL"));
  problem.grid.descriptor().shape = nullptr;
  EXPECT_TRUE(problem.gives(kInvalid, "its shape must not be NULL"));
}

TEST_P(BadCall, MisalignedPointer) {
  Problem problem;
  problem.input.descriptor().byte_offset = 2;
  EXPECT_TRUE(problem.gives(kMisaligned, "input must be aligned to 4 bytes"));
}

TEST_P(BadCall, SizesPastTheLimits) {
  Problem problem;
  millrace_tensor& input = problem.input.descriptor();
  input.byte_offset = std::numeric_limits<uint64_t>::max() - 3;
  EXPECT_TRUE(problem.gives(kInvalid, "byte_offset of at most 2^48"));
  const Sizes strides{std::numeric_limits<int64_t>::min(), 1, 1, 1};
  input.strides = strides.data();
  EXPECT_TRUE(problem.gives(kInvalid, "input must span at most 2^48 bytes"));
  const Sizes huge{4, 3, int64_t{1} << 62, int64_t{1} << 62};
  input.shape = huge.data();
  EXPECT_TRUE(problem.gives(kInvalid, "input must have at most 2^48 elements"));
  const Sizes negative{4, 3, -5, 5};
  input.shape = negative.data();
  EXPECT_TRUE(problem.gives(kInvalid, "no negative size, got [4, 3, -5, 5]"));
  input.ndim = 9;
  EXPECT_TRUE(problem.gives(kInvalid, "input must have at most 8 axes, got 9"));
  input.ndim = -1;
  EXPECT_TRUE(problem.gives(kInvalid, "input must have an ndim of 0 or more, got -1"));
}

TEST_P(BadCall, ASpanCountsStridesOfBothSigns) {
  Problem problem;
  millrace_tensor& input = problem.input.descriptor();
  constexpr int64_t kElements = int64_t{1} << 46;  // of four bytes
  Sizes strides{-(kElements - 4) / 3, 1, 0, 0};    // spans one element less than that
  input.strides = strides.data();
  input.data = nullptr;
  EXPECT_TRUE(problem.gives(kInvalid, "its data must not be NULL"));
  strides[1] = 2;
  EXPECT_TRUE(problem.gives(kInvalid, "input must span at most 2^48 bytes"));
}

TEST_P(BadCall, NegativeStridesThatReachAddressZero) {
  Problem problem;
  millrace_tensor& input = problem.input.descriptor();
  const Sizes strides{-75, 25, 5, 1};
  input.strides = strides.data();
  input.data = bit_cast<void*>(uintptr_t{3 * 75 * sizeof(f32)});
  EXPECT_TRUE(problem.gives(kInvalid, "input must lie inside the address space, got data at 900"));
}

TEST_P(BadCall, UnknownOptionValues) {
  Problem problem;
  problem.options.align_corners = 2;
  EXPECT_TRUE(problem.gives(kInvalid, "align_corners must be 0 or 1, got 2"));
  problem.options.padding = 3;
  EXPECT_TRUE(problem.gives(kInvalid, "padding must be one of [zeros, border, reflection], got 3"));
}

TEST_P(BadCall, Overlap) {
  Problem problem;
  problem.input.descriptor().data = problem.output.memory().data() + 40;
  EXPECT_TRUE(problem.gives(kInvalid, "output must not overlap input"));
  for (const Sizes& strides : {Sizes{192, 0, 8, 1}, Sizes{192, 64, 7, 1}, Sizes{1000, 200, 6, 4}}) {
    problem.output.descriptor().strides = strides.data();
    EXPECT_TRUE(problem.gives(kInvalid, "output must not overlap itself"));
  }
}

TEST_P(BadCall, AReversedInputLiesBelowItsData) {
  const auto both = Tensor<i32>::of({1, 2, 4, 0, 0, 0}, where(), {6});
  const Sizes shape{3};
  const Sizes backwards{-1};
  millrace_tensor output = *both.get();
  output.shape = shape.data();
  millrace_tensor input = output;
  input.strides = backwards.data();
  const auto scan_at = [&](int input_start, int output_start) {
    input.byte_offset = input_start * sizeof(i32);
    output.byte_offset = output_start * sizeof(i32);
    return run(MILLRACE_OP(scan), {}, &input, kAbsent, &output, kAbsent, kAbsent);
  };
  EXPECT_TRUE(refused(scan_at(4, 0), kInvalid, "output must not overlap input"));
  ASSERT_TRUE(succeeded(scan_at(2, 3)));
  EXPECT_EQ(both.read(), (std::vector<i32>{1, 2, 4, 4, 6, 7}));
}

TEST_P(BadCall, InterleavedTensorsAreNoOverlap) {
  const auto both = Tensor<i32>::of({1, 0, 2, 0, 4, 0}, where(), {6});
  const Sizes shape{3};
  const Sizes strides{2};
  millrace_tensor even = *both.get();
  even.shape = shape.data();
  even.strides = strides.data();
  millrace_tensor odd = even;
  odd.byte_offset = sizeof(i32);
  ASSERT_TRUE(succeeded(run(MILLRACE_OP(scan), {}, &even, kAbsent, &odd, kAbsent, kAbsent)));
  EXPECT_EQ(both.read(), (std::vector<i32>{1, 1, 2, 3, 4, 7}));
}

TEST_P(BadCall, ShortOrOverlappingWorkspace) {
  const std::vector<f32> values = random_values<f32>(300 * 500, 0, 1);
  const auto matrix = Tensor<f32>::of(values, where(), {300, 500});
  std::array<char, 200> message{};
  millrace_exec exec = MILLRACE_EXEC_INIT;
  exec.message = message.data();
  exec.message_bytes = message.size();
  size_t bytes = 0;
  ASSERT_EQ(millrace_transpose_in_place_workspace_size(matrix.get(), nullptr, &exec, &bytes), 0);
  ASSERT_GT(bytes, 0U);
  const Memory workspace(where(), bytes);
  const auto attempt = [&](void* data, size_t size) {
    exec.workspace = data;
    exec.workspace_bytes = size;
    const int32_t status = millrace_transpose_in_place_run(matrix.get(), nullptr, &exec);
    return Outcome{status, message.data()};
  };
  EXPECT_TRUE(
      refused(attempt(workspace.data(), bytes - 1), 4, "bytes, got " + std::to_string(bytes - 1)));
  EXPECT_TRUE(refused(attempt(nullptr, bytes), 4, "got NULL"));
  EXPECT_TRUE(
      refused(attempt(matrix.memory().data() + 8, bytes), kInvalid, "must not overlap matrix"));
  EXPECT_TRUE(workspace.untouched());
  EXPECT_EQ(matrix.read(), values);
}

}  // namespace
}  // namespace millrace::testing
