// What keeps skewed data as fast as uniform data.
//
// Atomics of one warp on one address run one after another; only a plain increment is merged by the
// hardware. So before any other kind, the warp looks for keys that many of its lanes hold, and
// combines their samples in registers. Data without such keys pays for two shuffles and a vote.
#pragma once

#include "../core/launch.cuh"
#include "axis.h"
#include "tuning.h"

namespace millrace::histogram {

MILLRACE_DEVICE int lane_id() { return static_cast<int>(threadIdx.x) % kWarpSize; }

// 2^32 over it: the multiplier that spreads consecutive keys most evenly.
inline constexpr u32 kGoldenRatio = 0x9e3779b1U;

struct Larger {
  MILLRACE_DEVICE u32 operator()(u32 a, u32 b) const { return max(a, b); }
};

struct Plus {
  template <class Value>
  MILLRACE_DEVICE Value operator()(Value a, Value b) const {
    return a + b;
  }
};

// The lanes whose key one of two other lanes holds too. Neighbours catch runs; lanes 12 apart catch
// keys that recur every 2, 3, 4 or 6 samples.
MILLRACE_DEVICE u32 paired_lanes(u32 key) {
  const u32 near = __shfl_sync(kFullWarp, key, lane_id() + 1);
  const u32 far = __shfl_sync(kFullWarp, key, lane_id() + 12);
  return __ballot_sync(kFullWarp, key != kDropped && (key == near || key == far));
}

// Removes from `keys` those that `least` lanes hold, and has one lane call take(key, combined
// value) for each. `value(i)` belongs to keys[i], and zero is the identity of `combine`. Values are
// combined in an order that only the keys decide. The whole warp calls this.
template <int N, class ValueOf, class Combine, class Take>
MILLRACE_DEVICE void peel_crowds(u32 (&keys)[N], int least, ValueOf value, Combine combine,
                                 Take take) {
  u32 nominee = keys[0];
  while (least <= kWarpSize) {
    const u32 pairs = paired_lanes(nominee);
    if (pairs == 0) return;
    const u32 crowd = __shfl_sync(kFullWarp, nominee, __ffs(static_cast<int>(pairs)) - 1);
    if (__popc(__ballot_sync(kFullWarp, nominee == crowd)) < least) return;

    decltype(value(0)) total{};
    nominee = kDropped;
    MILLRACE_UNROLL
    for (int i = N - 1; i >= 0; --i) {
      if (keys[i] == crowd) {
        total = combine(total, value(i));
        keys[i] = kDropped;
      }
      nominee = keys[i] == kDropped ? nominee : keys[i];
    }
    MILLRACE_UNROLL
    for (int distance = kWarpSize / 2; distance > 0; distance /= 2) {
      total = combine(total, __shfl_xor_sync(kFullWarp, total, distance));
    }
    if (lane_id() == 0) take(crowd, total);
  }
}

}  // namespace millrace::histogram
