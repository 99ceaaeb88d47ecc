// Spreads a block's frequent keys over several spare bins each, so that their atomics seldom
// collide.
//
// Peeling suits a warp with one or two crowds, but costs too much for a dozen. So every so often
// the block elects the keys that its warps hold in numbers, one for each of a few hashes. Until the
// next election, their samples go to aliases, picked by lane. Data without such keys pays nothing.
#pragma once

#include "crowds.cuh"

namespace millrace::histogram {

// The whole block calls dismiss(), after a barrier, and elect(). Who is elected depends only on the
// keys.
class Aliases {
 public:
  static MILLRACE_DEVICE void dismiss() {
    if (threadIdx.x < kSeats) seats()[threadIdx.x] = kVacant;
    if (threadIdx.x == 0) in_use() = 0;
  }

  static MILLRACE_DEVICE void elect(u32 key) {
    __syncthreads();
    // Where nearly all lanes have twins the keys come in runs, and will be gone by the next tile.
    const u32 pairs = paired_lanes(key);
    if (__popc(pairs) >= kCrowdedPairs && __popc(pairs) < kRunPairs) {
      if ((pairs >> lane_id() & 1) != 0) atomicMax(&seats()[seat_of(key)], static_cast<i32>(key));
      if (lane_id() == 0) atomicOr(&in_use(), 1);
    }
    __syncthreads();
  }

  static MILLRACE_DEVICE bool are_in_use() { return in_use() != 0; }

  // The aliases are the kAliases bins from `first` on.
  static MILLRACE_DEVICE u32 translate(u32 key, u32 first) {
    const u32 seat = seat_of(key);
    const bool is_elected = seats()[seat] == static_cast<i32>(key);
    return is_elected ? first + seat * kAliasesPerKey + lane_id() % kAliasesPerKey : key;
  }

  // The key that an alias stands for, counting from 0, or kDropped.
  static MILLRACE_DEVICE u32 key_of(u32 alias) {
    const i32 key = seats()[alias / kAliasesPerKey];
    return key == kVacant ? kDropped : key;
  }

 private:
  static constexpr u32 kSeats = kAliases / kAliasesPerKey;
  static constexpr i32 kVacant = std::numeric_limits<i32>::min();
  static_assert(kSeats == kWarpSize);

  static MILLRACE_DEVICE u32 seat_of(u32 key) { return key * kGoldenRatio >> 27; }

  static MILLRACE_DEVICE i32* seats() {
    __shared__ i32 keys[kSeats];
    return keys;
  }

  static MILLRACE_DEVICE u32& in_use() {
    __shared__ u32 flag;
    return flag;
  }
};

}  // namespace millrace::histogram
