#include "monitor.h"

#include <dlfcn.h>

namespace millrace::bench {
namespace {

constexpr int kSmClock = 1;  // NVML_CLOCK_SM

// Whether the NVML function exists and succeeds.
template <class... Arguments>
bool call(void* nvml, const char* name, Arguments... arguments) {
  void* function = nvml ? dlsym(nvml, name) : nullptr;
  return function && reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

}  // namespace

Monitor::Monitor(const std::string& pci_bus_id) {
  if (pci_bus_id.empty()) return;
  nvml_ = dlopen("libnvidia-ml.so.1", RTLD_NOW);
  if (!call(nvml_, "nvmlInit_v2")) nvml_ = nullptr;
  if (!call(nvml_, "nvmlDeviceGetHandleByPciBusId_v2", pci_bus_id.c_str(), &device_))
    device_ = nullptr;
}

std::string Monitor::driver() const {
  char version[80] = {};
  return call(nvml_, "nvmlSystemGetDriverVersion", &version[0], unsigned{sizeof version}) ? version
                                                                                          : "";
}

int Monitor::sm_mhz() const {
  unsigned mhz = 0;
  return device_ && call(nvml_, "nvmlDeviceGetClockInfo", device_, kSmClock, &mhz)
             ? static_cast<int>(mhz)
             : 0;
}

}  // namespace millrace::bench
