#include <cuda.h>

#include <vector>

#include "../launch.cuh"
#include "cuda_device.h"

namespace millrace::entry {
namespace {

struct Card {
  Status status;
  Device device;
};

// The driver's calls come through the runtime, so that the library does not link to the driver.
struct Driver {
  Status status;
  std::vector<Card> cards;
  decltype(&cuCtxGetCurrent) get_context = nullptr;
  decltype(&cuCtxSetCurrent) set_context = nullptr;
  CUresult (*get_device)(CUdevice*) = nullptr;
};

template <class Function>
cudaError_t find_function(const char* name, Function& function) {
  constexpr unsigned kSignaturesOf = 12000;
  const cudaError_t error = cudaGetDriverEntryPointByVersion(
      name, reinterpret_cast<void**>(&function), kSignaturesOf, cudaEnableDefault);
  // A function that the driver lacks is a success, with NULL.
  return error == cudaSuccess && function == nullptr ? cudaErrorSymbolNotFound : error;
}

std::string spell_version(int version) { return concat(version / 1000, ".", version % 1000 / 10); }

Status explain_no_driver(cudaError_t error) {
  static_cast<void>(cudaGetLastError());
  int version = 0;
  if (cudaDriverGetVersion(&version) != cudaSuccess || version == 0) {
    return failure(Code::kNoDevice, "no NVIDIA driver is installed");
  }
  if (error == cudaErrorInsufficientDriver) {
    return failure(Code::kNoDevice, "the NVIDIA driver is too old: it supports CUDA ",
                   spell_version(version), ", and this build needs ", CUDART_VERSION / 1000, ".0");
  }
  return failure(Code::kNoDevice, "CUDA did not start: ", cudaGetErrorString(error));
}

// The newest architecture of this build that is not newer than the card.
int best_architecture(int card) {
  int best = 0;
  for (const int built : {__CUDA_ARCH_LIST__}) {
    if (built / 10 <= card) best = std::max(best, built / 10);
  }
  return best;
}

int dram_bytes_per_clock(int ordinal, int bus_bits) {
  const auto kilohertz = [&](cudaDeviceAttr clock) {
    int rate = 0;
    return check(cudaDeviceGetAttribute(&rate, clock, ordinal)).ok() ? int64_t{rate} : 0;
  };
  const int64_t core = kilohertz(cudaDevAttrClockRate);
  const int64_t transfers = 2 * kilohertz(cudaDevAttrMemoryClockRate);
  return core > 0 ? static_cast<int>(transfers * bus_bits / 8 / core) : 0;
}

Card inspect(int ordinal) {
  cudaDeviceProp properties;
  if (const Status status = check(cudaGetDeviceProperties(&properties, ordinal)); !status.ok()) {
    return {{Code::kNoDevice, status.message}, {}};
  }
  const int card = properties.major * 10 + properties.minor;
  const int architecture = best_architecture(card);
  // Machine code runs within its major version only; PTX runs on every later card.
  const bool runs = architecture / 10 == properties.major ||
                    (MILLRACE_PTX_ARCHITECTURE > 0 && MILLRACE_PTX_ARCHITECTURE <= card);
  if (!runs) {
    return {failure(Code::kNoDevice, "this build has no kernel image for ",
                    std::string_view(properties.name), " (sm_", card,
                    "); rebuild with -DCMAKE_CUDA_ARCHITECTURES=", card),
            {}};
  }
  return {
      {},
      {.is_cuda = true,
       .ordinal = ordinal,
       .architecture = architecture,
       .multiprocessors = properties.multiProcessorCount,
       .threads_per_multiprocessor = properties.maxThreadsPerMultiProcessor,
       .shared_bytes_per_block = static_cast<int>(properties.sharedMemPerBlockOptin),
       .shared_bytes_per_multiprocessor = static_cast<int>(properties.sharedMemPerMultiprocessor),
       .l2_bytes = properties.l2CacheSize,
       .dram_bytes_per_clock = dram_bytes_per_clock(ordinal, properties.memoryBusWidth)}};
}

Driver load_driver() {
  Driver driver;
  int count = 0;
  cudaError_t error = cudaGetDeviceCount(&count);
  if (error == cudaSuccess) error = find_function("cuCtxGetCurrent", driver.get_context);
  if (error == cudaSuccess) error = find_function("cuCtxSetCurrent", driver.set_context);
  if (error == cudaSuccess) error = find_function("cuCtxGetDevice", driver.get_device);
  if (error != cudaSuccess) {
    driver.status = explain_no_driver(error);
    return driver;
  }
  for (int ordinal = 0; ordinal < count; ++ordinal) driver.cards.push_back(inspect(ordinal));
  return driver;
}

// Never destroyed: another thread may still be in a call while the process exits.
const Driver& driver() {
  static const Driver* const loaded = new Driver(load_driver());
  return *loaded;
}

}  // namespace

Status count_cuda_devices(int& count) {
  count = static_cast<int>(driver().cards.size());
  return driver().status;
}

Status find_cuda_device(int ordinal, Device& device) {
  int count = 0;
  MILLRACE_TRY(count_cuda_devices(count));
  if (ordinal >= count) {
    return failure(Code::kNoDevice, "there is no CUDA device ", ordinal, "; the driver shows ",
                   count);
  }
  const Card& card = driver().cards[ordinal];
  device = card.device;
  return card.status;
}

Status DeviceScope::enter(int ordinal) {
  CUcontext current = nullptr;
  CUdevice device = -1;
  if (driver().get_context(&current) != CUDA_SUCCESS) {
    return failure(Code::kNoDevice, "CUDA is not usable in this process, as happens after fork()");
  }
  if (current != nullptr && driver().get_device(&device) == CUDA_SUCCESS && device == ordinal)
    return {};
  previous_ = current;
  switched_ = true;
  return check(cudaSetDevice(ordinal));
}

void DeviceScope::restore(void* context) { driver().set_context(static_cast<CUcontext>(context)); }

}  // namespace millrace::entry
