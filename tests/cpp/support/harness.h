// Fixtures for the two devices, and calling an op as a careful user would.
//
//   class Scan : public DeviceTest {};
//   MILLRACE_ON_BOTH_DEVICES(Scan);
//
//   TEST_P(Scan, Sums) {
//     const auto input = Tensor<f32>::of({1, 2, 4}, where(), {3});
//     const Tensor<f32> output(where(), {3});
//     ASSERT_TRUE(succeeded(run(MILLRACE_OP(scan), {}, input, kAbsent, output, kAbsent, kAbsent)));
//     EXPECT_TRUE(all_near(as_doubles(output.read()), {1, 3, 7}, 0));
//   }
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <string_view>

#include "support/tensor.h"

#define MILLRACE_ON_BOTH_DEVICES(Suite)                                           \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::Values(Where::kCpu, Where::kCuda), \
                           ::testing::PrintToStringParamName())

// For suites named *Huge, and others that make sense on a GPU alone.
#define MILLRACE_ON_CUDA(Suite)                                      \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::Values(Where::kCuda), \
                           ::testing::PrintToStringParamName())

#define MILLRACE_OP(name)                                \
  ::millrace::testing::op_of<millrace_##name##_options>( \
      millrace_##name##_run, millrace_##name##_can_implement, millrace_##name##_workspace_size)

namespace millrace::testing {

std::ostream& operator<<(std::ostream& out, Where where);

// Skips a CUDA case where there is no device, or fails it under MILLRACE_REQUIRE_GPU=1.
class DeviceTest : public ::testing::TestWithParam<Where> {
 protected:
  void SetUp() override;
  [[nodiscard]] static Where where() { return GetParam(); }
};

struct Outcome {
  int32_t status = 0;
  std::string message;
  size_t workspace_bytes = 0;
};

template <class Options, class Run, class Size>
struct Op {
  using OptionsType = Options;

  Run run;
  Run can_implement;
  Size workspace_size;
  int threads = 0;

  [[nodiscard]] Op on_threads(int count) const {
    return {run, can_implement, workspace_size, count};
  }
};

template <class Options, class Run, class Size>
Op<Options, Run, Size> op_of(Run run, Run can_implement, Size workspace_size) {
  return {run, can_implement, workspace_size};
}

inline constexpr const millrace_tensor* kAbsent = nullptr;

inline const millrace_tensor* descriptor_of(const millrace_tensor* tensor) { return tensor; }
inline const millrace_tensor* descriptor_of(const AnyTensor& tensor) { return tensor.get(); }

struct BoundOp {
  std::function<int32_t(const millrace_exec*)> run;
  std::function<int32_t(const millrace_exec*)> can_implement;
  std::function<int32_t(const millrace_exec*, size_t*)> workspace_size;
};

Outcome run_bound(const BoundOp& op, std::initializer_list<const millrace_tensor*> tensors,
                  int threads);

// Asks all three functions, which must agree, and runs with a poisoned, fenced and misaligned
// workspace of exactly the size asked for. Sets options.struct_size, and waits for the device.
template <class AnOp, class... Tensors>
Outcome run(const AnOp& op, typename AnOp::OptionsType options, const Tensors&... tensors) {
  options.struct_size = sizeof options;
  const BoundOp bound{
      [&](const millrace_exec* exec) { return op.run(descriptor_of(tensors)..., &options, exec); },
      [&](const millrace_exec* exec) {
        return op.can_implement(descriptor_of(tensors)..., &options, exec);
      },
      [&](const millrace_exec* exec, size_t* bytes) {
        return op.workspace_size(descriptor_of(tensors)..., &options, exec, bytes);
      }};
  return run_bound(bound, {descriptor_of(tensors)...}, op.threads);
}

::testing::AssertionResult succeeded(const Outcome& outcome);

// Whether the call gave this status, with a message that contains `text`.
::testing::AssertionResult refused(const Outcome& outcome, int32_t status, std::string_view text);

// Whether |got - wanted| <= absolute + relative |wanted| everywhere. NaN matches only NaN, and an
// infinity only itself.
::testing::AssertionResult all_near(const std::vector<double>& got,
                                    const std::vector<double>& wanted, double absolute,
                                    double relative = 0);

// Half a unit in the last place of 1: the most that rounding once to T changes a value, relatively.
template <class T>
constexpr double rounding_of() {
  if (std::is_same_v<T, f16>) return 0x1p-11;
  if (std::is_same_v<T, bf16>) return 0x1p-8;
  if (std::is_same_v<T, f32>) return 0x1p-24;
  return std::is_same_v<T, f64> ? 0x1p-53 : 0;
}

}  // namespace millrace::testing
