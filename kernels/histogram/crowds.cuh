// What keeps skewed data as fast as uniform data.
//
// Atomics of one warp on one address run one after another; only a plain increment is merged by the
// hardware. So before any other kind, the warp looks for keys that many of its lanes hold, and
// combines their samples in registers. Data without such keys pays for two shuffles and a vote.
#pragma once

#include "../core/block.cuh"
#include "axis.h"
#include "tuning.h"

namespace millrace::histogram {

// 2^32 over it: the multiplier that spreads consecutive keys most evenly.
inline constexpr u32 kGoldenRatio = 0x9e3779b1U;

// The lanes whose key one of two other lanes holds too. Neighbours catch runs; lanes 12 apart catch
// keys that recur every 2, 3, 4 or 6 samples.
MILLRACE_DEVICE u32 paired_lanes(u32 key) {
  const u32 near = __shfl_sync(kFullWarp, key, lane_id() + 1);
  const u32 far = __shfl_sync(kFullWarp, key, lane_id() + 12);
  return __ballot_sync(kFullWarp, key != kDropped && (key == near || key == far));
}

// Sorted keys come in runs, which put a warp's lanes on one address at each step. If so, every four
// lanes start at a different one of their terms. The whole warp calls this.
template <class Weight>
MILLRACE_DEVICE void stagger_runs(u32 (&keys)[kItems], Weight (&weights)[kItems]) {
  const bool has_twin = keys[0] == __shfl_xor_sync(kFullWarp, keys[0], 1);
  if (__popc(__ballot_sync(kFullWarp, has_twin && keys[0] != keys[kItems - 1])) < kRunPairs) return;
  MILLRACE_UNROLL
  for (int step = 1; step < kItems; step *= 2) {
    const bool swaps = (lane_id() / (kWarpSize / kItems) & step) != 0;
    MILLRACE_UNROLL
    for (int i = 0; i < kItems; ++i) {
      if ((i & step) != 0 || !swaps) continue;
      keys[i] = std::exchange(keys[i + step], keys[i]);
      weights[i] = std::exchange(weights[i + step], weights[i]);
    }
  }
}

// Removes from `keys` those that kCrowd lanes hold, and has one lane call take(key, count) for
// each. The whole warp calls this.
template <int N, class Take>
MILLRACE_DEVICE void peel_crowds(u32 (&keys)[N], Take take) {
  for (u32 nominee = keys[0];;) {
    const u32 pairs = paired_lanes(nominee);
    if (pairs == 0) return;
    const u32 crowd = __shfl_sync(kFullWarp, nominee, __ffs(static_cast<int>(pairs)) - 1);
    if (__popc(__ballot_sync(kFullWarp, nominee == crowd)) < kCrowd) return;

    u32 count = 0;
    nominee = kDropped;
    MILLRACE_UNROLL
    for (int i = N - 1; i >= 0; --i) {
      count += __popc(__ballot_sync(kFullWarp, keys[i] == crowd));
      keys[i] = keys[i] == crowd ? kDropped : keys[i];
      nominee = keys[i] == kDropped ? nominee : keys[i];
    }
    if (lane_id() == 0) take(crowd, count);
  }
}

}  // namespace millrace::histogram
