#include "support/harness.h"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace millrace::testing {

std::ostream& operator<<(std::ostream& out, Where where) {
  return out << (where == Where::kCpu ? "cpu" : "cuda");
}

void DeviceTest::SetUp() {
  std::array<char, 256> reason{};
  if (where() == Where::kCpu || millrace_cuda_device_count(reason.data(), reason.size()) > 0)
    return;
  const char* required = std::getenv("MILLRACE_REQUIRE_GPU");
  if (required != nullptr && std::string_view(required) == "1")
    FAIL() << "a GPU is required: " << reason.data();
  GTEST_SKIP() << "no GPU: " << reason.data();
}

Outcome run_bound(const BoundOp& op, std::initializer_list<const millrace_tensor*> tensors,
                  int threads) {
  const bool on_cuda = std::ranges::any_of(tensors, [](const millrace_tensor* tensor) {
    return tensor != nullptr && tensor->device.type == MILLRACE_DEVICE_CUDA;
  });
  std::array<char, 512> message{};
  millrace_exec exec = MILLRACE_EXEC_INIT;
  exec.threads = threads;
  exec.message = message.data();
  exec.message_bytes = message.size();

  size_t bytes = 0;
  const int32_t verdict = op.can_implement(&exec);
  EXPECT_EQ(op.workspace_size(&exec, &bytes), verdict);
  const Where where = on_cuda && verdict == MILLRACE_STATUS_SUCCESS ? Where::kCuda : Where::kCpu;
  const Memory workspace(where, bytes, 1);
  exec.workspace = bytes == 0 ? nullptr : workspace.data();
  exec.workspace_bytes = bytes;
  const int32_t status = op.run(&exec);
  // A run also sees NULL data, and values in host memory, so it alone may refuse.
  if (verdict != MILLRACE_STATUS_SUCCESS) {
    EXPECT_EQ(status, verdict);
  }
  synchronize(where);
  return {status, message.data(), bytes};
}

::testing::AssertionResult succeeded(const Outcome& outcome) {
  return refused(outcome, MILLRACE_STATUS_SUCCESS, "");
}

::testing::AssertionResult refused(const Outcome& outcome, int32_t status, std::string_view text) {
  if (outcome.status == status && outcome.message.find(text) != std::string::npos)
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure()
         << "got " << millrace_status_name(outcome.status) << ": " << outcome.message;
}

::testing::AssertionResult all_near(const std::vector<double>& got,
                                    const std::vector<double>& wanted, double absolute,
                                    double relative) {
  if (got.size() != wanted.size())
    return ::testing::AssertionFailure()
           << "got " << got.size() << " values, wanted " << wanted.size();
  size_t wrong = 0;
  size_t first = 0;
  for (size_t i = got.size(); i-- > 0;) {
    const bool same = got[i] == wanted[i] || (std::isnan(got[i]) && std::isnan(wanted[i]));
    if (same || (std::isfinite(wanted[i]) &&
                 std::abs(got[i] - wanted[i]) <= absolute + relative * std::abs(wanted[i])))
      continue;
    ++wrong;
    first = i;
  }
  if (wrong == 0) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure()
         << wrong << " of " << got.size() << " values differ, first at " << first << ": got "
         << got[first] << ", wanted " << wanted[first];
}

}  // namespace millrace::testing
