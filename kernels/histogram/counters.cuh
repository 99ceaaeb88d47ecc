// Two ways to count keys in a block's shared memory, which starts out zeroed. The whole warp calls
// add(), and then finish(). Samples in no bin come with keys up to spare(), which have counters
// too: that is cheaper than branching around them.
#pragma once

#include "../core/vec.cuh"
#include "crowds.cuh"
#include "output.cuh"
#include "plan.h"

namespace millrace::histogram {

// The whole block zeroes the start of its dynamic shared memory.
MILLRACE_DEVICE void clear_shared(int bytes) {
#pragma unroll 1
  for (u32 i = threadIdx.x; i < bytes / sizeof(uint4); i += blockDim.x) {
    dynamic_shared<uint4>()[i] = {};
  }
}

// 32-bit counters, in as many copies as pay: lanes that use different copies never share a bank.
// The hardware merges a warp's increments of one address, so skew costs nothing.
class WideCounters {
 public:
  MILLRACE_DEVICE WideCounters(u32 bins, int copies, const Output& /*output*/)
      : bins_(bins),
        copies_(copies),
        mine_(dynamic_shared<char>() + (lane_id() & (copies - 1)) * 4) {}

  [[nodiscard]] MILLRACE_DEVICE u32 spare() const { return bins_; }

  template <int N>
  MILLRACE_DEVICE void add(u32 (&keys)[N]) const {
    MILLRACE_UNROLL
    for (int i = 0; i < N; ++i) {
      atomicAdd(reinterpret_cast<u32*>(mine_ + padded(keys[i]) * (copies_ * 4)), 1);
    }
  }

  MILLRACE_DEVICE void finish() const {}

  [[nodiscard]] MILLRACE_DEVICE u32 count(u32 bin) const {
    const u32* copies = dynamic_shared<u32>() + padded(bin) * copies_;
    u32 total = 0;
#pragma unroll 1
    for (u32 i = 0; i < copies_; ++i) total += copies[(bin + i) & (copies_ - 1)];
    return total;
  }

 private:
  u32 bins_;
  u32 copies_;
  char* mine_;  // in bytes, so that an address is one multiply-add
};

// Two 16-bit counters to a word, for twice the bins. The thread whose addition wraps a counter sees
// so in the word's old value, and makes up for it in the output. Each lane has a spare word.
class PackedCounters {
 public:
  MILLRACE_DEVICE PackedCounters(u32 bins, int /*copies*/, const Output& output)
      : bins_(bins), spare_(bins + 2 * lane_id()), output_(output) {}

  [[nodiscard]] MILLRACE_DEVICE u32 spare() const { return spare_; }

  template <int N>
  MILLRACE_DEVICE void add(u32 (&keys)[N]) {
    if constexpr (N > 1) {
      const u32 pairs = paired_lanes(keys[0]);
      if (pairs == kFullWarp && add_if_all_equal(keys)) return;
      if (pairs != 0 && tally_crowds(keys, pairs)) return;
    }

    u32 old[N];
    u32 any = 0;
    MILLRACE_UNROLL
    for (int i = 0; i < N; ++i) {
      old[i] = atomicAdd(word(keys[i]), unit(keys[i]));
      any |= old[i];
    }
    if ((any & 0x80008000U) == 0) return;
    MILLRACE_UNROLL
    for (int i = 0; i < N; ++i) check_wrap(keys[i], old[i], 1);
  }

  // Moves the tallies to their counters.
  MILLRACE_DEVICE void finish() const {
    __syncwarp();
    const u32 tally = std::exchange(tallies()[lane_id()], 0);
    __syncwarp();
    if ((tally & kFull) != 0) add_many(adopted_, tally & kFull);
    if (tally > kFull && adopted_ < bins_) output_.add(adopted_, tally & ~kFull);
  }

  [[nodiscard]] MILLRACE_DEVICE u32 count(u32 bin) const {
    return *word(bin) >> bin % 2 * 16 & kFull;
  }

 private:
  static constexpr u32 kFull = 0xffff;

  static MILLRACE_DEVICE u32* word(u32 key) {
    return dynamic_shared<u32>() + kPackedTallies + padded(key / 2);
  }

  static MILLRACE_DEVICE u32 unit(u32 key) { return key % 2 * kFull + 1; }

  template <int N>
  MILLRACE_DEVICE bool add_if_all_equal(const u32 (&keys)[N]) const {
    const u32 first = __shfl_sync(kFullWarp, keys[0], 0);
    u32 differences = 0;
    MILLRACE_UNROLL
    for (int i = 0; i < N; ++i) differences |= keys[i] ^ first;
    if (__any_sync(kFullWarp, differences != 0) != 0) return false;
    if (lane_id() == 0) add_many(first, N * kWarpSize);
    return true;
  }

  static MILLRACE_DEVICE u32* tallies() {
    return dynamic_shared<u32>() + threadIdx.x / kWarpSize * (kWarpSize + 1);
  }

  [[nodiscard]] MILLRACE_DEVICE int lane_of(u32 key) const {
    return static_cast<int>(key * multiplier_ >> 27);
  }

  [[nodiscard]] MILLRACE_DEVICE bool is_adopted(u32 key) const {
    return __shfl_sync(kFullWarp, adopted_, lane_of(key)) == key;
  }

  // The counters' additions are not plain increments, so those of equal keys would run one after
  // another. Instead each lane adopts a key, by a hash, and keys that were adopted increment their
  // lane's tally. Returns whether all were.
  template <int N>
  MILLRACE_DEVICE bool tally_crowds(u32 (&keys)[N], u32 pairs) {
    const u32 orphans = __ballot_sync(kFullWarp, !is_adopted(keys[0]));
    const bool is_crowded = __popc(pairs) >= kCrowdedPairs;
    if (!is_crowded && __popc(orphans) > kWarpSize / 2) return false;
    if (is_crowded && (orphans & pairs) != 0 && __popc(orphans) > kFewOrphans)
      adopt(keys[0], pairs);
    bool are_all_adopted = true;
    MILLRACE_UNROLL
    for (u32& key : keys) {
      const bool is_tallied = is_adopted(key);
      atomicAdd(tallies() + (is_tallied ? lane_of(key) : kWarpSize), 1);
      key = is_tallied ? spare_ : key;
      are_all_adopted &= is_tallied;
    }
    return __all_sync(kFullWarp, are_all_adopted) != 0;
  }

  // Deals out the lanes' keys, those with a twin first. The hash changes each time, so that no two
  // keys always collide.
  MILLRACE_DEVICE void adopt(u32 key, u32 pairs) {
    finish();
    multiplier_ *= kGoldenRatio;
    u32 suitors = kFullWarp;
    MILLRACE_UNROLL
    for (int bit = 1; bit < kWarpSize; bit *= 2) {
      const u32 lanes = __ballot_sync(kFullWarp, (lane_of(key) & bit) != 0);
      suitors &= (lane_id() & bit) != 0 ? lanes : ~lanes;
    }
    suitors = (suitors & pairs) != 0 ? suitors & pairs : suitors;
    adopted_ = __shfl_sync(kFullWarp, key, __ffs(static_cast<int>(suitors)) - 1);
  }

  MILLRACE_DEVICE void add_many(u32 key, u32 count) const {
    check_wrap(key, atomicAdd(word(key), count * unit(key)), count);
  }

  MILLRACE_DEVICE void check_wrap(u32 key, u32 old, u32 count) const {
    if ((key % 2 == 0 ? old & kFull : old >> 16) + count > kFull) repay(output_, bins_, key, old);
  }

  // A low counter also carries into its neighbour, which may wrap in turn.
  static __device__ __noinline__ void repay(Output output, u32 bins, u32 key, u32 old) {
    if (key < bins) output.add(key, kFull + 1);
    if (key % 2 == 0 && key + 1 < bins) {
      output.add(key + 1, old >> 16 == kFull ? int64_t{kFull} : -1);
    }
  }

  u32 bins_;
  u32 spare_;
  u32 multiplier_ = 1;
  u32 adopted_ = kDropped;
  Output output_;
};

}  // namespace millrace::histogram
