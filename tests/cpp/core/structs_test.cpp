// Options and exec from callers that are older or newer than the library.
#include <array>

#include "support/harness.h"

namespace millrace::testing {
namespace {

class Structs : public ::testing::Test {
 protected:
  int32_t scan(const millrace_scan_options* options, const millrace_exec* exec = nullptr) {
    return millrace_scan_run(input_.get(), nullptr, output_.get(), nullptr, nullptr, options, exec);
  }

  Tensor<i32> input_ = Tensor<i32>::of({1, 2, 4}, Where::kCpu, {3});
  Tensor<i32> output_{Where::kCpu, {3}};
};

TEST_F(Structs, NullAndInitMeanTheDefaults) {
  const millrace_scan_options options = MILLRACE_SCAN_OPTIONS_INIT;
  for (const millrace_scan_options* each : {&options, static_cast<decltype(&options)>(nullptr)}) {
    output_.memory().fill(kPoison);
    ASSERT_EQ(scan(each), 0);
    EXPECT_EQ(output_.read(), (std::vector<i32>{1, 3, 7}));
  }
}

TEST_F(Structs, AShorterOneIsZeroExtended) {
  millrace_scan_options options{.struct_size = offsetof(millrace_scan_options, reverse),
                                .axis = 0,
                                .combine = 0,
                                .exclusive = 1,
                                .reverse = 1};
  ASSERT_EQ(scan(&options), 0);
  EXPECT_EQ(output_.read(), (std::vector<i32>{0, 1, 3}));
}

TEST_F(Structs, ALongerOneNeedsAZeroExcess) {
  struct {
    millrace_scan_options known = MILLRACE_SCAN_OPTIONS_INIT;
    int32_t newer = 1;
  } longer;
  longer.known.struct_size = sizeof longer;
  EXPECT_EQ(scan(&longer.known), MILLRACE_STATUS_UNSUPPORTED);
  EXPECT_TRUE(output_.memory().untouched());
  longer.newer = 0;
  EXPECT_EQ(scan(&longer.known), 0);
}

TEST_F(Structs, ASizeThatNoStructHasIsRefused) {
  millrace_exec exec = MILLRACE_EXEC_INIT;
  for (const uint32_t size : {0U, 3U, 12U, 4097U, 0xffffffffU}) {
    exec.struct_size = size;
    EXPECT_EQ(scan(nullptr, &exec), MILLRACE_STATUS_INVALID_PROBLEM) << size;
  }
  EXPECT_TRUE(output_.memory().untouched());
}

TEST_F(Structs, TheMessageIsCutToFitAndClearedOnSuccess) {
  std::array<char, 16> message;
  message.fill('#');
  millrace_exec exec = MILLRACE_EXEC_INIT;
  exec.message = message.data();
  exec.message_bytes = 11;
  exec.threads = -1;
  EXPECT_EQ(scan(nullptr, &exec), MILLRACE_STATUS_INVALID_PROBLEM);
  EXPECT_STREQ(message.data(), "scan: exec");
  EXPECT_EQ(message[11], '#');
  exec.threads = 0;
  EXPECT_EQ(scan(nullptr, &exec), 0);
  EXPECT_STREQ(message.data(), "");
}

TEST_F(Structs, PinnedTensorsRunOnTheCpuUnlessExecNamesADevice) {
  input_.descriptor().device = {MILLRACE_DEVICE_CUDA_HOST, 0};
  output_.descriptor().device = {MILLRACE_DEVICE_CUDA_MANAGED, 0};
  ASSERT_EQ(scan(nullptr), 0);
  EXPECT_EQ(output_.read(), (std::vector<i32>{1, 3, 7}));
  millrace_exec exec = MILLRACE_EXEC_INIT;
  exec.device = {MILLRACE_DEVICE_CUDA, 70};
  EXPECT_EQ(scan(nullptr, &exec), MILLRACE_STATUS_NO_DEVICE);
  output_.descriptor().device = {MILLRACE_DEVICE_CPU, 0};
  EXPECT_EQ(scan(nullptr, &exec), 0) << "a tensor that names a device decides";
}

}  // namespace
}  // namespace millrace::testing
