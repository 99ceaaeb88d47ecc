// Putting work on the caller's stream.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <array>

#include "context.h"
#include "status.h"

namespace millrace {

inline constexpr unsigned kFullWarp = 0xffffffffU;
inline constexpr int64_t kMaxBlocks = 0x7fffffff;

// For __launch_bounds__: `wanted` blocks, or as many as a multiprocessor has threads for.
constexpr int resident_blocks(int threads, int wanted) {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
  constexpr int kResidentThreads = 2048;
#elif __CUDA_ARCH__ == 750
  constexpr int kResidentThreads = 1024;
#else
  constexpr int kResidentThreads = 1536;
#endif
  return std::min(wanted, kResidentThreads / threads);
}

// Grids have one axis, because CUDA limits the other two to 65,535 blocks.
struct LaunchShape {
  int64_t blocks;
  int threads;
  size_t shared_bytes = 0;
  int cluster_blocks = 1;  // see cluster.cuh
  bool overlaps = false;   // see overlap.cuh
  // The shared memory that a kernel which overlaps this one needs on a multiprocessor. That is
  // divided from the L1 cache only while the multiprocessor is idle, so it must be asked for here.
  int room_bytes = 0;
};

inline cudaStream_t stream_of(const Context& context) {
  return static_cast<cudaStream_t>(context.stream);
}

inline Status check(cudaError_t error) {
  if (error == cudaSuccess) return {};
  // CUB reads the runtime's last error, so one left standing would fail a later call.
  static_cast<void>(cudaGetLastError());
  return failure(Code::kLaunchFailure, cudaGetErrorName(error), ": ", cudaGetErrorString(error));
}

// Lifts the 48 KB limit on a kernel's shared memory. It is always lifted to the device's own, so
// that threads launching one kernel with different sizes cannot undo each other's setting.
inline Status allow_large_shared_memory(const Device& device, const void* kernel) {
  cudaFuncAttributes attributes;
  MILLRACE_TRY(check(cudaFuncGetAttributes(&attributes, kernel)));
  const int limit = device.shared_bytes_per_block - static_cast<int>(attributes.sharedSizeBytes);
  if (attributes.maxDynamicSharedSizeBytes >= limit) return {};
  return check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, limit));
}

inline Status launch_erased(const Context& context, const void* kernel, const LaunchShape& shape,
                            void** arguments) {
  // Below this, a kernel's static shared memory (at most 16 KB beside dynamic) still fits 48 KB.
  constexpr size_t kAlwaysAllowed = size_t{32} << 10;
  if (shape.blocks == 0) return {};
  if (shape.blocks > kMaxBlocks) {
    return failure(Code::kLaunchFailure, "the problem needs ", shape.blocks,
                   " blocks, more than one launch holds");
  }
  if (shape.shared_bytes > kAlwaysAllowed)
    MILLRACE_TRY(allow_large_shared_memory(context.device, kernel));
  const dim3 grid(static_cast<unsigned>(shape.blocks));
  const dim3 block(shape.threads);
  std::array<cudaLaunchAttribute, 3> attributes{};
  unsigned count = 0;
  if (shape.cluster_blocks > 1) {
    attributes[count].id = cudaLaunchAttributeClusterDimension;
    attributes[count++].val.clusterDim = {static_cast<unsigned>(shape.cluster_blocks), 1, 1};
  }
  if (shape.overlaps && context.device.architecture >= kOverlapArchitecture) {
    attributes[count].id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attributes[count++].val.programmaticStreamSerializationAllowed = 1;
  }
  if (shape.room_bytes > 0 && context.device.architecture >= kOverlapArchitecture) {
    attributes[count].id = cudaLaunchAttributePreferredSharedMemoryCarveout;
    attributes[count++].val.sharedMemCarveout =
        std::min(100 * shape.room_bytes / context.device.shared_bytes_per_multiprocessor, 100);
  }
  if (count == 0) {
    return check(
        cudaLaunchKernel(kernel, grid, block, arguments, shape.shared_bytes, stream_of(context)));
  }
  const cudaLaunchConfig_t config{
      grid, block, shape.shared_bytes, stream_of(context), attributes.data(), count};
  return check(cudaLaunchKernelExC(&config, kernel, arguments));
}

template <class... Parameters>
Status launch(const Context& context, void (*kernel)(Parameters...), const LaunchShape& shape,
              const std::type_identity_t<Parameters>&... arguments) {
  // CUDA only reads them.
  void* pointers[] = {const_cast<void*>(static_cast<const void*>(&arguments))...};
  return launch_erased(context, reinterpret_cast<const void*>(kernel), shape, pointers);
}

inline Status fill_bytes(const Context& context, void* data, int value, size_t bytes) {
  return bytes == 0 ? Status{} : check(cudaMemsetAsync(data, value, bytes, stream_of(context)));
}

}  // namespace millrace
