#include "cards.h"

#include "kernels/core/entry/cuda_device.h"

namespace millrace::entry {

Status count_cuda_devices(int& count) {
  count = fuzz::kCards.size();
  return {};
}

Status find_cuda_device(int ordinal, Device& device) {
  if (ordinal >= std::ssize(fuzz::kCards)) return failure(Code::kNoDevice, "no such card");
  device = fuzz::kCards.at(ordinal);
  return {};
}

Status DeviceScope::enter(int /*ordinal*/) {
  return failure(static_cast<Code>(fuzz::kReachedLaunch), "the card is made up");
}

void DeviceScope::restore(void* /*context*/) {}

}  // namespace millrace::entry
