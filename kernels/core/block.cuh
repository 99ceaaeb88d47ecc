// What the threads of a warp or a block do together. Blocks have any whole number of warps.
#pragma once

#include <cub/warp/warp_scan.cuh>

#include "vec.cuh"
#include "warp.cuh"

namespace millrace {

MILLRACE_DEVICE int floor_log2(u32 value) { return 31 - __clz(static_cast<int>(value)); }

struct Prefix {
  u32 before;
  u32 total;
};

MILLRACE_DEVICE Prefix warp_prefix(u32 value) {
  Prefix prefix{};
  cub::WarpScan<u32>::TempStorage unused;  // a whole warp scans by shuffles
  cub::WarpScan<u32>(unused).ExclusiveSum(value, prefix.before, prefix.total);
  return prefix;
}

// Hands lane i of every warp the value of warp i, or zero. A barrier must lie between two calls.
MILLRACE_DEVICE u32 share_among_warps(u32 value) {
  __shared__ u32 values[kWarpSize];
  if (lane_id() == 0) values[warp_id()] = value;
  __syncthreads();
  return lane_id() * kWarpSize < blockDim.x ? values[lane_id()] : 0;
}

MILLRACE_DEVICE u32 block_max(u32 value) { return warp_max(share_among_warps(warp_max(value))); }

MILLRACE_DEVICE Prefix block_prefix(u32 value) {
  const Prefix lanes = warp_prefix(value);
  const Prefix warps = warp_prefix(share_among_warps(lanes.total));
  return {__shfl_sync(kFullWarp, warps.before, warp_id()) + lanes.before, warps.total};
}

// Reads a word of shared memory that others may be changing.
MILLRACE_DEVICE u32 peek_shared(const u32& word) {
  u32 value = 0;
  asm volatile("ld.relaxed.cta.shared.u32 %0, [%1];"
               : "=r"(value)
               : "r"(static_cast<u32>(__cvta_generic_to_shared(&word))));
  return value;
}

// Zeroes the start of the dynamic shared memory, in 16-byte words.
MILLRACE_DEVICE void clear_shared(u32 bytes) {
  constexpr u32 kWordBytes = sizeof(uint4);
  auto* memory = reinterpret_cast<std::byte*>(dynamic_shared<uint4>());
#pragma unroll 2
  for (u32 at = threadIdx.x * kWordBytes; at < bytes; at += blockDim.x * kWordBytes)
    *reinterpret_cast<uint4*>(memory + at) = {};
}

}  // namespace millrace
