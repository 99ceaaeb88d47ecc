// Finding a CUDA device and borrowing it for one call.
#pragma once

#include "../context.h"
#include "../status.h"

namespace millrace::entry {

// The number of devices that the driver shows, usable or not.
Status count_cuda_devices(int& count);

// Describes a device, or says why it cannot be used. Creates no context.
Status find_cuda_device(int ordinal, Device& device);

// Keeps the caller's current context if it is on the device. Otherwise makes the device's primary
// context current, and puts the caller's back at the end of the scope.
class DeviceScope {
 public:
  DeviceScope() = default;
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope() {
    if (switched_) restore(previous_);
  }

  Status enter(int ordinal);

 private:
  static void restore(void* context);

  void* previous_ = nullptr;
  bool switched_ = false;
};

}  // namespace millrace::entry
