// Which device a call runs on.
#include "checks.h"
#include "cuda_device.h"

namespace millrace::entry {
namespace {

bool goes_anywhere(millrace_device device) {
  return device.type == MILLRACE_DEVICE_CUDA_HOST || device.type == MILLRACE_DEVICE_CUDA_MANAGED;
}

bool same_place(millrace_device a, millrace_device b) {
  return a.type == b.type && (a.type == MILLRACE_DEVICE_CPU || a.id == b.id);
}

std::string describe(millrace_device device) {
  return device.type == MILLRACE_DEVICE_CPU ? "the CPU" : concat("CUDA device ", device.id);
}

// The first device that is named decides, and all others must agree with it.
struct Placement {
  millrace_device device{MILLRACE_DEVICE_CPU, 0};
  const char* decided_by = nullptr;

  Status add(const char* name, millrace_device candidate) {
    if (candidate.type != MILLRACE_DEVICE_CPU && candidate.type != MILLRACE_DEVICE_CUDA) {
      return unsupported(name, " must be on the CPU or a CUDA device, got device type ",
                         candidate.type);
    }
    if (candidate.type == MILLRACE_DEVICE_CUDA && candidate.id < 0) {
      return invalid(name, " must have a device id of 0 or more, got ", candidate.id);
    }
    if (decided_by == nullptr) *this = {candidate, name};
    if (same_place(device, candidate)) return {};
    return invalid(name, " must be on ", describe(device), " like ", decided_by, ", got ",
                   describe(candidate));
  }
};

}  // namespace

Status place(Operands operands, const millrace_exec& exec, Device& device) {
  Placement placement;
  for (const Operand& operand : operands) {
    if (operand.present() && !goes_anywhere(operand.tensor->device)) {
      MILLRACE_TRY(placement.add(operand.name(), operand.tensor->device));
    }
  }
  if (placement.decided_by == nullptr && exec.device.type != 0) {
    MILLRACE_TRY(placement.add("exec.device", exec.device));
  }
  if (placement.device.type == MILLRACE_DEVICE_CPU) return {};
  return find_cuda_device(placement.device.id, device);
}

}  // namespace millrace::entry
