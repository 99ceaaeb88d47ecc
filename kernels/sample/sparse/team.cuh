// The warps of an owner that sum its terms: all but the last, which fills stripes meanwhile.
#pragma once

#include "terms.cuh"

namespace millrace::sample {

struct Team {
  static constexpr u32 kThreads = tuning::kSummingThreads;
  static constexpr u32 kWarps = kThreads / kWarpSize;

  static MILLRACE_DEVICE void sync() { asm volatile("bar.sync 1, %0;" ::"n"(kThreads) : "memory"); }

  // The last warp calls the first of these, and the team the second. Each does so once.
  static MILLRACE_DEVICE void hand_over() {
    asm volatile("bar.arrive 2, %0;" ::"n"(tuning::kOwnerThreads) : "memory");
  }
  static MILLRACE_DEVICE void take_over() {
    asm volatile("bar.sync 2, %0;" ::"n"(tuning::kOwnerThreads) : "memory");
  }

  // A barrier must lie between two calls.
  static MILLRACE_DEVICE Prefix prefix(u32 value) {
    __shared__ u32 totals[kWarps];
    const Prefix lanes = warp_prefix(value);
    if (lane_id() == 0) totals[warp_id()] = lanes.total;
    sync();
    Prefix prefix{lanes.before, 0};
    MILLRACE_UNROLL
    for (u32 warp = 0; warp < kWarps; ++warp) {
      prefix.before += warp < warp_id() ? totals[warp] : 0;
      prefix.total += totals[warp];
    }
    return prefix;
  }
};

}  // namespace millrace::sample
