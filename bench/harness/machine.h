// The device under test: its memory, its queue of work and its clock.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "data.h"

namespace millrace::bench {

using Memory = std::shared_ptr<std::byte>;
using Work = std::function<void()>;

struct Graph {
  Work replay;
  int64_t nodes = 0;
};

// What a record says of the device. A field is zero or empty where it does not apply.
struct Hardware {
  std::string name;
  int processors = 0;  // multiprocessors, or CPU threads
  int64_t memory_bytes = 0;
  int64_t l2_bytes = 0;
  std::string compute_capability;
  std::string pci_bus_id;
  std::string toolkit;
  int max_sm_mhz = 0;
  int max_memory_mhz = 0;
};

class Machine {
 public:
  Machine() = default;
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  virtual ~Machine() = default;

  [[nodiscard]] virtual Hardware hardware() const = 0;
  [[nodiscard]] virtual millrace_device device() const = 0;
  [[nodiscard]] virtual void* stream() const = 0;
  [[nodiscard]] bool is_gpu() const { return device().type == MILLRACE_DEVICE_CUDA; }

  virtual Memory allocate(int64_t bytes) = 0;
  // Host memory that copy() reaches at full speed.
  virtual Memory allocate_host(int64_t bytes) = 0;

  // These enqueue, and wait() returns when all is done.
  virtual void generate(const Fill& fill, std::byte* elements, int64_t count) = 0;
  virtual void set(std::byte* to, uint8_t value, int64_t bytes) = 0;
  virtual void copy(std::byte* to, const std::byte* from, int64_t bytes) = 0;
  virtual void wait() = 0;

  // The microseconds that the device spends on what `work` enqueues.
  virtual double time(const Work& work) = 0;
  // What `work` enqueues, as a graph where the device has them.
  virtual Graph capture(const Work& work) = 0;
  // The least that a call can enqueue: an empty kernel.
  virtual void launch_nothing() = 0;
};

std::unique_ptr<Machine> make_cpu_machine();
// CUDA's device 0. Defined only when MILLRACE_CUDA is set.
std::unique_ptr<Machine> make_cuda_machine();

// Calls body(begin, end) on host threads, for ranges that cover [0, count).
void split_over_threads(int64_t count, const std::function<void(int64_t, int64_t)>& body);

}  // namespace millrace::bench
