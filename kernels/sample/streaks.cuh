// Neighbouring lanes whose atomics would take turns at one address.
#pragma once

#include "../core/warp.cuh"

namespace millrace::sample {

// As one lane sees them. A point has 2^lane_bits lanes, and each follows its like in the point
// before if they have the same key. The whole warp makes one, and calls what shuffles.
class Streaks {
 public:
  MILLRACE_DEVICE explicit Streaks(u32 key, int lane_bits = 0) : lanes_(1U << lane_bits) {
    const u32 point = (1U << lanes_) - 1;
    leaders_ = __ballot_sync(kFullWarp, key != __shfl_up_sync(kFullWarp, key, lanes_)) | point;
  }

  [[nodiscard]] MILLRACE_DEVICE int count() const { return __popc(leaders_); }
  [[nodiscard]] MILLRACE_DEVICE bool leads() const { return first() == lane_id(); }

  // Over this lane and those that follow it, part by part.
  template <class Parts>
  [[nodiscard]] MILLRACE_DEVICE Parts sum(Parts parts) const {
    const u32 reach = end() - lane_id();
#pragma unroll 1
    for (u32 apart = lanes_; apart < kWarpSize; apart *= 2) {
      MILLRACE_UNROLL
      for (auto& part : parts) {
        const auto other = __shfl_down_sync(kFullWarp, part, apart);
        if (apart < reach) part += other;
      }
    }
    return parts;
  }

  // The rest is for points with one lane.
  [[nodiscard]] MILLRACE_DEVICE u32 length() const { return end() - first(); }

  [[nodiscard]] MILLRACE_DEVICE u32 from_leader(u32 value) const {
    return __shfl_sync(kFullWarp, value, first());
  }

  // Numbers the lanes from the leader's `start` on.
  [[nodiscard]] MILLRACE_DEVICE u32 count_from(u32 start) const {
    return from_leader(start - first()) + lane_id();
  }

 private:
  // The last lane up to this one that leads.
  [[nodiscard]] MILLRACE_DEVICE u32 first() const {
    return kWarpSize - 1 - __clz(static_cast<int>(leaders_ & (2 * lower_lanes() + 1)));
  }

  // The first lane of a later point that does.
  [[nodiscard]] MILLRACE_DEVICE u32 end() const {
    const u32 later = leaders_ & ~1U << (lane_id() | (lanes_ - 1));
    return __popc((later - 1) & ~later);
  }

  u32 lanes_;
  u32 leaders_;
};

}  // namespace millrace::sample
