#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <thread>
#include <vector>

#include "error.h"
#include "machine.h"

namespace millrace::bench {
namespace {

int usable_threads() {
  cpu_set_t set;
  return sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 1;
}

std::string processor_name() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "unknown CPU";
}

class CpuMachine final : public Machine {
 public:
  [[nodiscard]] Hardware hardware() const override {
    Hardware hardware;
    hardware.name = processor_name();
    hardware.processors = usable_threads();
    hardware.memory_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    hardware.l2_bytes = std::max(sysconf(_SC_LEVEL2_CACHE_SIZE), 0L);
    return hardware;
  }

  [[nodiscard]] millrace_device device() const override { return {MILLRACE_DEVICE_CPU, 0}; }
  [[nodiscard]] void* stream() const override { return nullptr; }

  Memory allocate(int64_t bytes) override {
    constexpr int64_t kPage = 4096;
    void* memory = std::aligned_alloc(kPage, round_up(bytes, kPage));
    if (memory == nullptr) throw Error("cannot allocate ", bytes, " bytes of host memory");
    return {static_cast<std::byte*>(memory), std::free};
  }

  Memory allocate_host(int64_t bytes) override { return allocate(bytes); }

  void generate(const Fill& fill, std::byte* elements, int64_t count) override {
    split_over_threads(count, [&](int64_t begin, int64_t end) {
      for (int64_t index = begin; index < end; ++index) write_element(fill, elements, index);
    });
  }

  void set(std::byte* to, uint8_t value, int64_t bytes) override {
    split_over_threads(
        bytes, [&](int64_t begin, int64_t end) { std::memset(to + begin, value, end - begin); });
  }

  void copy(std::byte* to, const std::byte* from, int64_t bytes) override {
    split_over_threads(bytes, [&](int64_t begin, int64_t end) {
      std::memcpy(to + begin, from + begin, end - begin);
    });
  }

  void wait() override {}

  double time(const Work& work) override {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
        .count();
  }

  Graph capture(const Work& work) override { return {work}; }
  void launch_nothing() override {}
};

}  // namespace

std::unique_ptr<Machine> make_cpu_machine() { return std::make_unique<CpuMachine>(); }

void split_over_threads(int64_t count, const std::function<void(int64_t, int64_t)>& body) {
  constexpr int64_t kLeastShare = 1 << 18;  // less is not worth starting a thread for
  const int64_t share = std::max(kLeastShare, ceil_div(count, usable_threads()));
  std::vector<std::jthread> threads;
  for (int64_t begin = share; begin < count; begin += share) {
    threads.emplace_back(body, begin, std::min(count, begin + share));
  }
  body(0, std::min(count, share));
}

}  // namespace millrace::bench
