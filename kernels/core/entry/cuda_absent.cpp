// Takes the place of cuda_device.cu in a build without the CUDA Toolkit.
#include "cuda_device.h"

namespace millrace::entry {
namespace {

Status absent() {
  return failure(Code::kNoDevice, "this build has no CUDA path (MILLRACE_CUDA=OFF)");
}

}  // namespace

Status count_cuda_devices(int& count) {
  count = 0;
  return absent();
}

Status find_cuda_device(int /*ordinal*/, Device& /*device*/) { return absent(); }

Status DeviceScope::enter(int /*ordinal*/) { return absent(); }

void DeviceScope::restore(void* /*context*/) {}

}  // namespace millrace::entry
