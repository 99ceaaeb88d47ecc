// Appends the name of each kernel that the library launches to the file $MILLRACE_LAUNCHES, once.
//
// A profiler could list them too, but not in a process that compute-sanitizer has.
#include <cuda_runtime_api.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <unordered_set>

namespace {

cudaError_t note(const void* kernel, cudaError_t outcome) {
  static const char* const path = std::getenv("MILLRACE_LAUNCHES");
  static std::mutex mutex;
  static std::unordered_set<const void*> seen;
  const std::scoped_lock lock(mutex);
  if (path == nullptr || outcome != cudaSuccess || !seen.insert(kernel).second) return outcome;
  const char* name = nullptr;
  if (cudaFuncGetName(&name, kernel) != cudaSuccess) return outcome;
  // A line is one write to the file's end, so that processes can share the file.
  if (std::FILE* file = std::fopen(path, "a")) {
    std::fprintf(file, "%s\n", name);
    std::fclose(file);
  }
  return outcome;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names
extern "C" {

decltype(cudaLaunchKernel) __real_cudaLaunchKernel;
decltype(cudaLaunchKernelExC) __real_cudaLaunchKernelExC;

cudaError_t __wrap_cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                    size_t shared_bytes, cudaStream_t stream) {
  return note(kernel,
              __real_cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream));
}

cudaError_t __wrap_cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel,
                                       void** arguments) {
  return note(kernel, __real_cudaLaunchKernelExC(config, kernel, arguments));
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
