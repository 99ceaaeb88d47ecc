// Shows the library a card whose blocks have $MILLRACE_SHARED_KB of shared memory.
//
// The planners then take that card's paths. A launch that asks for more fails as it would there,
// since the library lifts a kernel's limit no further than the card's.
#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstdlib>
#include <string>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names
extern "C" {

decltype(cudaGetDeviceProperties) __real_cudaGetDeviceProperties;

cudaError_t __wrap_cudaGetDeviceProperties(cudaDeviceProp* card, int ordinal) {
  const cudaError_t outcome = __real_cudaGetDeviceProperties(card, ordinal);
  const char* kilobytes = std::getenv("MILLRACE_SHARED_KB");
  if (outcome != cudaSuccess || kilobytes == nullptr) return outcome;
  const size_t cap = std::stoul(kilobytes) << 10;
  card->sharedMemPerBlockOptin = std::min(card->sharedMemPerBlockOptin, cap);
  card->sharedMemPerMultiprocessor =
      std::min(card->sharedMemPerMultiprocessor, cap + card->reservedSharedMemPerBlock);
  return outcome;
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
