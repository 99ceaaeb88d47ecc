// Two ways to count keys in a block's shared memory, which starts out zeroed. The whole warp calls
// add(), and then finish(). Samples in no bin come with keys up to spare(), which have counters
// too: that is cheaper than branching around them.
#pragma once

#include "../core/vec.cuh"
#include "crowds.cuh"
#include "output.cuh"
#include "plan.h"

namespace millrace::histogram {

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
      if (is_tallying_ || __popc(pairs) >= kCrowdedPairs) {
        is_tallying_ = tally(keys, pairs);
        if (is_tallying_) return;
      }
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
  MILLRACE_DEVICE void finish() {
    __syncwarp();
#pragma unroll 1
    for (int i = lane_id(); i < kTallies; i += kWarpSize) {
      const u32 tally = std::exchange(tallies()[i], 0);
      if (tally % kTallyUnit != 0) add_many(tally / kTallyUnit, tally % kTallyUnit);
    }
    __syncwarp();
    batches_ = 0;
  }

  [[nodiscard]] MILLRACE_DEVICE u32 count(u32 bin) const {
    return *word(bin) >> bin % 2 * 16 & kFull;
  }

 private:
  static constexpr u32 kFull = 0xffff;
  // A tally has its key above its count. No card has room for 2^17 counters.
  static constexpr u32 kTallyUnit = 1 << 15;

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

  // The warp's own, and after them one that counts the keys that have none.
  static MILLRACE_DEVICE u32* tallies() {
    return dynamic_shared<u32>() + warp_id() * (kTallies + 1);
  }

  [[nodiscard]] MILLRACE_DEVICE u32 tally_of(u32 key) const {
    return key * multiplier_ >> (32 - kTallyBits);
  }

  [[nodiscard]] MILLRACE_DEVICE bool has_tally(u32 key) const {
    return tallies()[tally_of(key)] - key * kTallyUnit < kTallyUnit;
  }

  // The counters' additions are not plain increments, so those of equal keys would run one after
  // another. Instead frequent keys get tallies, by a hash, and increment those. Such keys are
  // replaced by the spare one. Returns whether none is left.
  template <int N>
  MILLRACE_DEVICE bool tally(u32 (&keys)[N], u32 pairs) {
    if (!is_tallying_) claim_tally(keys[0], pairs);
    u32 places[N];
    u32 least = spare_;
    MILLRACE_UNROLL
    for (int i = 0; i < N; ++i) {
      const bool is_tallied = has_tally(keys[i]);
      places[i] = is_tallied ? tally_of(keys[i]) : kTallies;
      keys[i] = is_tallied ? spare_ : keys[i];
      least = min(least, keys[i]);
    }
    __syncwarp();
    MILLRACE_UNROLL
    for (const u32 place : places) atomicAdd(tallies() + place, 1);
    __syncwarp();
    if (++batches_ < (kTallyUnit - 1) / (kItems * kWarpSize))
      return __all_sync(kFullWarp, least >= bins_) != 0;
    finish();
    return false;
  }

  // A key that has a twin, but whose tally is taken, empties them all. The hash then changes, so
  // that no two keys always collide.
  MILLRACE_DEVICE void claim_tally(u32 key, u32 pairs) {
    const bool is_vacant = key < bins_ && tallies()[tally_of(key)] == 0;
    __syncwarp();
    if (is_vacant) atomicCAS(tallies() + tally_of(key), 0, key * kTallyUnit);
    __syncwarp();
    if ((__ballot_sync(kFullWarp, key < bins_ && !has_tally(key)) & pairs) == 0) return;
    finish();
    multiplier_ *= kGoldenRatio;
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
  u32 multiplier_ = kGoldenRatio;
  u32 batches_ = 0;  // since the tallies were emptied
  bool is_tallying_ = false;
  Output output_;
};

}  // namespace millrace::histogram
