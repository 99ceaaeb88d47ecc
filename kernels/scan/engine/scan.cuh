// The scan engine for your own operator: include this header alone, and link nothing but the CUDA
// runtime. operator.h says what an operator is, and problem.h how to describe the tensors.
//
//   Problem problem = dense_problem(batch, time, channels);
//   Scanner<MyOperator> scanner;
//   MILLRACE_TRY(scanner.prepare(problem));
//   MILLRACE_TRY(scanner.run({}, {.input = x, .output = y}, workspace, bytes, stream));
#pragma once

#include "kernel.cuh"
#include "planner.h"

namespace millrace::scan {

template <Operator Op>
class Scanner {
 public:
  // Plans for the current device. The plan serves any number of runs, from any thread.
  Status prepare(const Problem& problem) {
    is_prepared_ = false;
    MILLRACE_TRY(check_sizes(problem));
    MILLRACE_TRY(check(cudaGetDevice(&device_.ordinal)));
    const auto ask = [&](int& value, cudaDeviceAttr attribute) {
      return check(cudaDeviceGetAttribute(&value, attribute, device_.ordinal));
    };
    device_.is_cuda = true;
    MILLRACE_TRY(ask(device_.l2_bytes, cudaDevAttrL2CacheSize));
    MILLRACE_TRY(ask(device_.multiprocessors, cudaDevAttrMultiProcessorCount));
    MILLRACE_TRY(ask(device_.shared_bytes_per_block, cudaDevAttrMaxSharedMemoryPerBlockOptin));
    MILLRACE_TRY(
        ask(device_.shared_bytes_per_multiprocessor, cudaDevAttrMaxSharedMemoryPerMultiprocessor));
    cudaFuncAttributes kernel;
    MILLRACE_TRY(check(cudaFuncGetAttributes(&kernel, scan_kernel<Op>)));
    device_.architecture = kernel.ptxVersion;
    MILLRACE_TRY(Planner(problem, kSizesOf<Op>, device_).plan(plan_));
    is_prepared_ = true;
    return {};
  }

  // The workspace may hold anything and have any alignment. Concurrent runs need one each.
  [[nodiscard]] size_t workspace_bytes() const { return plan_.workspace.bytes(); }

  // Enqueues the scan. It never allocates or waits, so a CUDA graph can capture it.
  Status run(const Op& op, const Buffers<Op>& buffers, void* workspace, size_t bytes,
             cudaStream_t stream) const {
    if (!is_prepared_) return invalid("prepare must succeed before run");
    if (plan_.blocks > 0 && plan_.tiling.problem.along.size > 0) {
      if (buffers.input == nullptr) return invalid("input must not be NULL");
      if (buffers.output == nullptr) return invalid("output must not be NULL");
      if (Indexed<Op> && buffers.indices == nullptr) return invalid("indices must not be NULL");
    }
    const size_t given = workspace == nullptr ? 0 : bytes;
    if (given < workspace_bytes()) {
      return failure(Code::kWorkspaceTooSmall, "workspace must hold ", workspace_bytes(),
                     " bytes, got ", given);
    }
    const auto address = reinterpret_cast<uintptr_t>(workspace);
    const size_t padding = round_up(address, Workspace::kAlignment) - address;
    const Context context{device_, stream, static_cast<std::byte*>(workspace) + padding};
    return launch_scan(op, buffers, plan_, context);
  }

 private:
  static Status check_sizes(const Problem& problem) {
    const std::array sizes{problem.batch.count(), problem.outer.size, problem.along.size,
                           problem.inner.size};
    int64_t room = int64_t{1} << 48;
    for (const int64_t size : sizes) {
      room /= std::max<int64_t>(size, 1);
      if (size < 0 || room == 0) {
        return invalid("sizes must be at least 0, with a product of at most 2^48, got ", sizes);
      }
    }
    return {};
  }

  Device device_;
  CudaPlan plan_;
  bool is_prepared_ = false;
};

}  // namespace millrace::scan
