// The entry points that belong to no op.
#include <cstdio>
#include <exception>

#include "cuda_device.h"
#include "millrace/millrace.h"

namespace millrace::entry {
namespace {

// Gives the last reason found for a device that cannot be used.
Status count_usable_devices(int& usable) {
  int count = 0;
  Status reason = count_cuda_devices(count);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    Device device;
    if (Status status = find_cuda_device(ordinal, device); status.ok()) {
      ++usable;
    } else {
      reason = std::move(status);
    }
  }
  return reason;
}

void write_text(const char* text, char* buffer, size_t bytes) {
  if (buffer != nullptr) static_cast<void>(std::snprintf(buffer, bytes, "%s", text));
}

}  // namespace
}  // namespace millrace::entry

const char* millrace_version(void) { return MILLRACE_VERSION; }

int32_t millrace_abi_version(void) { return MILLRACE_ABI_VERSION; }

const char* millrace_status_name(int32_t status) {
  return name_of(static_cast<millrace::Code>(status));
}

int32_t millrace_cuda_device_count(char* reason, size_t reason_bytes) {
  using namespace millrace::entry;
  int usable = 0;
  try {
    write_text(count_usable_devices(usable).message.c_str(), reason, reason_bytes);
  } catch (const std::exception& error) {
    write_text(error.what(), reason, reason_bytes);
  }
  return usable;
}
