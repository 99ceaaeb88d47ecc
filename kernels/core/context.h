// What a planner knows of the device, and what a run is given to work with.
#pragma once

#include <cstddef>

#include "portable.h"

namespace millrace {

// From this architecture on, a launch can group up to so many blocks into clusters.
inline constexpr int kClusterArchitecture = 90;
inline constexpr int kMostClusterBlocks = 8;
// From this one on, a kernel can overlap the one ahead of it. Before, they just run in turn.
inline constexpr int kOverlapArchitecture = 90;

// All but `is_cuda` are zero for the CPU.
struct Device {
  bool is_cuda = false;
  int ordinal = 0;
  int architecture = 0;  // of the code that runs, such as 90; under PTX, older than the card's
  int multiprocessors = 0;
  int threads_per_multiprocessor = 0;
  int shared_bytes_per_block = 0;  // the most that a block can ask for
  int shared_bytes_per_multiprocessor = 0;
  int l2_bytes = 0;
  int dram_bytes_per_clock = 0;  // of a multiprocessor's clock, at their peak rates; 0 if unknown
};

// Where an array lies in the workspace.
template <class T>
struct Slot {
  size_t offset = 0;
  size_t bytes = 0;
};

// A planner reserves its arrays here. Every plan has one, named `workspace`.
class Workspace {
 public:
  static constexpr size_t kAlignment = 256;

  template <class T = std::byte>
  Slot<T> reserve(int64_t count) {
    const Slot<T> slot{round_up(end_, kAlignment), static_cast<size_t>(count) * sizeof(T)};
    if (count > 0) end_ = slot.offset + slot.bytes;
    return slot;
  }

  // What the caller must supply, at any alignment.
  [[nodiscard]] size_t bytes() const { return end_ == 0 ? 0 : end_ + kAlignment - 1; }

 private:
  size_t end_ = 0;
};

struct Context {
  Device device;
  void* stream = nullptr;
  std::byte* workspace = nullptr;  // aligned to Workspace::kAlignment, and holding anything
  int threads = 0;                 // on the CPU; 0 lets parallel_for choose

  template <class T>
  [[nodiscard]] T* at(Slot<T> slot) const {
    return slot.bytes == 0 ? nullptr : reinterpret_cast<T*>(workspace + slot.offset);
  }
};

}  // namespace millrace
