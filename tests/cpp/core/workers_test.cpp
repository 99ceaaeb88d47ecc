// The threads that the CPU path keeps between calls, as the program around it sees them.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cfenv>
#include <csignal>
#include <filesystem>
#include <set>
#include <thread>

#include "support/harness.h"

namespace millrace::testing {
namespace {

namespace fs = std::filesystem;

constexpr int kThreads = 4;

template <class Scan = decltype(MILLRACE_OP(scan))>
std::vector<f32> running_sums(int threads, const Scan& scan = MILLRACE_OP(scan)) {
  const Sizes shape{64, 4096};
  static const std::vector<f32> kValues = random_values<f32>(count_of(shape), 0, 1);
  const auto input = Tensor<f32>::of(kValues, Where::kCpu, shape);
  const Tensor<f32> sums(Where::kCpu, shape);
  EXPECT_TRUE(succeeded(
      run(scan.on_threads(threads), {0, -1, 0, 0, 0}, input, kAbsent, sums, kAbsent, kAbsent)));
  return sums.read();
}

using Threads = std::set<fs::path>;

Threads live_threads() {
  return {fs::directory_iterator("/proc/self/task"), fs::directory_iterator()};
}

int64_t count_besides(const Threads& known) {
  return std::ranges::count_if(live_threads(),
                               [&](const fs::path& id) { return !known.contains(id); });
}

// The kernel may list a thread for a moment after it has been joined.
bool soon_has_only(const Threads& known) {
  for (int tries = 0; tries < 3000 && count_besides(known) > 0; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return count_besides(known) == 0;
}

TEST(Workers, RoundAsTheirCallerDoes) {
  const std::vector<f32> nearest = running_sums(kThreads);
  std::fesetround(FE_UPWARD);
  const std::vector<f32> alone = running_sums(1);
  const std::vector<f32> shared = running_sums(kThreads);
  std::fesetround(FE_TONEAREST);
  EXPECT_FALSE(same_bits(alone, nearest));
  EXPECT_TRUE(same_bits(shared, alone));
  EXPECT_TRUE(same_bits(running_sums(kThreads), nearest));
}

class WorkersAfterFork : public ::testing::Test {
 protected:
  // The tests are linked with a sanitizer but not compiled with it, so no macro tells of one.
  void SetUp() override {
    if (dlsym(RTLD_DEFAULT, "__tsan_init")) GTEST_SKIP() << "TSan forbids threads in such a child";
  }

  static bool holds_in_child(const std::function<bool()>& check) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      _exit(check() ? 0 : 1);
    }
    int status = -1;
    return waitpid(child, &status, 0) == child && status == 0;
  }
};

TEST_F(WorkersAfterFork, AreStartedAnew) {
  const std::vector<f32> wanted = running_sums(kThreads);
  EXPECT_TRUE(holds_in_child(
      [&] { return same_bits(running_sums(kThreads), wanted) && count_besides({}) == kThreads; }));
}

TEST_F(WorkersAfterFork, EndWhenIdleAndComeBack) {
  EXPECT_TRUE(holds_in_child([] {
    const Threads own = live_threads();
    const std::vector<f32> wanted = running_sums(kThreads);
    return soon_has_only(own) && same_bits(running_sums(kThreads), wanted) &&
           count_besides(own) == kThreads - 1;
  }));
}

// In a child, since it has no other threads. A worker that took the signal would end it.
TEST_F(WorkersAfterFork, LeaveSignalsToTheProgram) {
  EXPECT_TRUE(holds_in_child([] {
    running_sums(kThreads);
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    kill(getpid(), SIGUSR1);
    int received = 0;
    return sigwait(&signals, &received) == 0;
  }));
}

// Of a second copy of the library, since this program holds on to the first.
TEST(Workers, AreReusedAndEndWhenTheLibraryIsUnloaded) {
  Dl_info loaded;
  ASSERT_NE(dladdr(dlsym(RTLD_DEFAULT, "millrace_scan_run"), &loaded), 0);
  const fs::path copy = ::testing::TempDir() + "millrace-" + std::to_string(getpid()) + ".so";
  fs::copy_file(loaded.dli_fname, copy);
  void* library = dlopen(copy.c_str(), RTLD_NOW);
  fs::remove(copy);
  ASSERT_NE(library, nullptr) << dlerror();
  auto scan = MILLRACE_OP(scan);
  scan.run = reinterpret_cast<decltype(scan.run)>(dlsym(library, "millrace_scan_run"));

  const std::vector<f32> wanted = running_sums(kThreads);
  const Threads before = live_threads();
  EXPECT_TRUE(same_bits(running_sums(1, scan), wanted));
  EXPECT_EQ(count_besides(before), 0);
  for (int call = 0; call < 3; ++call) EXPECT_TRUE(same_bits(running_sums(kThreads, scan), wanted));
  EXPECT_EQ(count_besides(before), kThreads - 1);

  ASSERT_EQ(dlclose(library), 0);
  EXPECT_TRUE(soon_has_only(before));
}

}  // namespace
}  // namespace millrace::testing
