// A thread's place in its block, which has one axis and whole warps.
#pragma once

#include "element.h"
#include "launch.cuh"

namespace millrace {

MILLRACE_DEVICE u32 lane_id() { return threadIdx.x % kWarpSize; }
MILLRACE_DEVICE u32 warp_id() { return threadIdx.x / kWarpSize; }
MILLRACE_DEVICE u32 lower_lanes() { return (1U << lane_id()) - 1; }

// The whole warp calls this.
MILLRACE_DEVICE u32 warp_max(u32 value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(kFullWarp, value);
#else
  for (int distance = 1; distance < kWarpSize; distance *= 2) {
    value = max(value, __shfl_xor_sync(kFullWarp, value, distance));
  }
  return value;
#endif
}

}  // namespace millrace
