// The driver's version and the GPU's clock, from NVML, which comes with the driver.
#pragma once

#include <string>

namespace millrace::bench {

// Where NVML is missing or refuses, the answers are empty and zero.
class Monitor {
 public:
  explicit Monitor(const std::string& pci_bus_id);

  [[nodiscard]] std::string driver() const;
  [[nodiscard]] int sm_mhz() const;

 private:
  void* nvml_ = nullptr;
  void* device_ = nullptr;
};

}  // namespace millrace::bench
