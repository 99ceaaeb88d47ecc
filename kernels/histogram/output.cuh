// Where kernels put their results.
#pragma once

#include "../core/launch.cuh"
#include "problem.h"
#include "tuning.h"

namespace millrace::histogram {

// Where a bin lies, if a gap of so many stripes follows each stripe of bins.
MILLRACE_DEVICE u32 spread_out(u32 bin, u32 gap) {
  return bin + bin / kStripeBins * kStripeBins * gap;
}

// Where sums need only be stored: side by side, but for a gap after each stripe of bins.
struct PlainSums {
  void* data = nullptr;  // null if they need more than that
  bool are_f32 = false;
  u32 gap = 0;  // in stripes

  MILLRACE_DEVICE void write(u32 bin, f64 sum) const {
    __builtin_assume(__isGlobal(data));
    const u32 index = spread_out(bin, gap);
    if (are_f32) {
      static_cast<f32*>(data)[index] = static_cast<f32>(sum);
    } else {
      static_cast<f64*>(data)[index] = sum;
    }
  }
};

// One histogram of the counts tensor.
class Output {
 public:
  MILLRACE_DEVICE Output(const Problem& problem, const Row& row)
      : problem_(problem), row_(row.counts) {}

  // For a thread that holds the bin's whole count or sum.
  template <class Sum>
  MILLRACE_DEVICE void write(u32 bin, Sum sum) const {
    problem_.write(offset(bin), sum);
  }

  [[nodiscard]] MILLRACE_DEVICE PlainSums plain_from(u32 bin, u32 gap = 0) const {
    if (problem_.accumulate || !problem_.counts_are_dense) return {};
    const bool are_f32 = problem_.count_type == DType::kF32;
    const int64_t bytes = (row_ + bin) * (are_f32 ? 4 : 8);
    return {static_cast<std::byte*>(problem_.counts) + bytes, are_f32, gap};
  }

  // For counts that several blocks contribute to, after clear_counts().
  MILLRACE_DEVICE void add(u32 bin, int64_t count) const {
    __builtin_assume(__isGlobal(problem_.counts));
    if (problem_.count_type == DType::kI32) {
      atomicAdd(static_cast<int*>(problem_.counts) + offset(bin), static_cast<int>(count));
    } else {
      atomicAdd(static_cast<unsigned long long*>(problem_.counts) + offset(bin), count);
    }
  }

 private:
  // Axes::offsets, with the 32-bit divisions that at most 2^28 bins allow.
  [[nodiscard]] MILLRACE_DEVICE int64_t offset(u32 bin) const {
    const Axes<1>& grid = problem_.grid;
    int64_t offset = row_;
#pragma unroll 1
    for (int axis = grid.rank - 1; axis > 0; --axis) {
      const auto size = static_cast<u32>(grid.sizes[axis]);
      offset += bin % size * grid.strides[axis][0];
      bin /= size;
    }
    return offset + bin * grid.strides[0][0];
  }

  const Problem& problem_;
  int64_t row_;
};

// Zeroes the counts, unless the call accumulates.
Status clear_counts(const Problem& problem, const Context& context);

// Kernels loop over their items, in case there are more than a launch has blocks.
inline LaunchShape shape_for(int64_t items, int threads, int shared_bytes = 0) {
  return {std::min(items, kMaxBlocks), threads, static_cast<size_t>(shared_bytes)};
}

}  // namespace millrace::histogram
