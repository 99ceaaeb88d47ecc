// Where kernels put their results.
#pragma once

#include "../core/launch.cuh"
#include "problem.h"

namespace millrace::histogram {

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
