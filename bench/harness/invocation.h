// A problem bound to memory on one machine, ready to be run any number of times.
#pragma once

#include <array>

#include "library.h"
#include "machine.h"
#include "problem.h"

namespace millrace::bench {

class Invocation {
 public:
  // `memory` holds the problem's footprint. `threads` is as in millrace_exec.
  Invocation(const Library& library, const Problem& problem, Machine& machine, std::byte* memory,
             int threads = 0);
  Invocation(const Invocation&) = delete;
  Invocation& operator=(const Invocation&) = delete;
  ~Invocation() = default;

  void run();
  [[nodiscard]] int64_t workspace_bytes() const {
    return static_cast<int64_t>(exec_.workspace_bytes);
  }

 private:
  void expect_success(int32_t status) const;

  const Op& op_;
  void* run_;
  std::array<millrace_tensor, kMaxTensors> tensors_{};
  std::array<char, 512> message_{};
  millrace_exec exec_ = MILLRACE_EXEC_INIT;
  Call call_;
  Memory workspace_;
};

}  // namespace millrace::bench
