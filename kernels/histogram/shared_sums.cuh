// A block's weighted sums in shared memory.
//
// Terms are added in fixed point, where the order of the atomics does not matter. Each bin has its
// own scale. Before a tile is added, the block checks its weights against their bins' scales; a bin
// that is outgrown moves what it holds into an f64 total and starts again on a larger scale. Scales
// leave some slack, so after the first tiles that is rare, and a tile costs one barrier. The sums
// are the same every run if each thread meets the same terms in the same tiles.
#pragma once

#include "../core/vec.cuh"
#include "aliases.cuh"
#include "plan.h"
#include "scale.cuh"

namespace millrace::histogram {

// A unit is 2^42 in the upper two words, and the largest weight is at least 2^(1 - kSlack) units,
// so rounding a term errs by at most 2^-40 of that weight.
inline constexpr int kUnitBits = 42;
inline constexpr u32 kSlack = 4;
// A term has 44 bits, so the words have room for fewer than 2^19.
inline constexpr u32 kTilesPerSettling = (1 << 19) / (kMaxThreads * kItems) - 1;
static_assert(kTilesPerSettling % kTilesPerElection == 0);

// A bin's slot holds its total, its scale and its fixed-point words. f64 results have a third word,
// for a fraction below the other two. The words come in `copies` copies, each for some of the
// lanes. Past the last bin come the aliases, if any, and then a slot for each lane's samples that
// are dropped or peeled off: that is cheaper than a branch. The whole block calls every public
// function but sum() together.
template <bool kHasFraction>
class SharedSums {
 public:
  MILLRACE_DEVICE explicit SharedSums(const SumTable& table) : table_(table) {
#pragma unroll 1
    for (u32 slot = threadIdx.x; slot < table.slots; slot += blockDim.x) reset(slot);
    Aliases::dismiss();
    __syncthreads();
  }

  // Adds a tile. Every key is a bin or kDropped.
  MILLRACE_DEVICE void add(u32 (&keys)[kItems], f64 (&terms)[kItems]) {
    if (tiles_ % kTilesPerElection == 0) renew(*this, keys[0]);
    ++tiles_;
    if (Aliases::are_in_use()) {
      MILLRACE_UNROLL
      for (u32& key : keys) key = Aliases::translate(key, table_.bins);
    }

    u32 scales[kItems];
    bool is_outgrown = false;
    MILLRACE_UNROLL
    for (int i = 0; i < kItems; ++i) {
      terms[i] = keys[i] == kDropped ? 0 : terms[i];
      scales[i] = scale(slot_of(keys[i]));
      is_outgrown |= exponent_of(terms[i]) >= scales[i];
    }
    if (__syncthreads_or(is_outgrown) != 0) rescale(keys, terms, scales);

    MILLRACE_UNROLL
    for (int i = 0; i < kItems; ++i) terms[i] = to_units(terms[i], scales[i]);
    peel_crowds(
        keys, kCrowd * static_cast<int>(table_.copies), [&](int i) { return terms[i]; }, Plus{},
        [this](u32 key, f64 units) { add_units<1>(&key, &units); });
    add_units<kItems>(keys, terms);
  }

  // Comes between the last add() and the first sum(). Moves the aliases' sums to their bins.
  MILLRACE_DEVICE void finish() const {
    __syncthreads();
    if (!Aliases::are_in_use()) return;
#pragma unroll 1
    for (u32 alias = threadIdx.x; alias < kAliases; alias += blockDim.x) {
      f64 together = sum(table_.bins + alias);
      reset(padded(table_.bins + alias));
      MILLRACE_UNROLL
      for (int distance = kAliasesPerKey / 2; distance > 0; distance /= 2) {
        together += __shfl_xor_sync(kFullWarp, together, distance);
      }
      const u32 key = Aliases::key_of(alias);
      if (key != kDropped && alias % kAliasesPerKey == 0) total(padded(key)) += together;
    }
    __syncthreads();
    Aliases::dismiss();
  }

  [[nodiscard]] MILLRACE_DEVICE f64 sum(u32 bin) const {
    return sum_at(padded(bin), scale(padded(bin)));
  }

 private:
  enum Field : u8 { kHigh, kLow, kFraction };

  [[nodiscard]] MILLRACE_DEVICE u32 slot_of(u32 key) const {
    return padded(min(key, table_.first_spare + lane_id()));
  }

  [[nodiscard]] static MILLRACE_DEVICE f64& total(u32 slot) { return dynamic_shared<f64>()[slot]; }

  [[nodiscard]] MILLRACE_DEVICE u32& scale(u32 slot) const {
    return dynamic_shared<u32>()[2 * table_.slots + slot];
  }

  // The lane's own copy, or the one `turn` after it.
  [[nodiscard]] MILLRACE_DEVICE u32& word(Field field, u32 slot, u32 turn = 0) const {
    const u32 copy = (lane_id() + turn) & (table_.copies - 1);
    return dynamic_shared<u32>()[3 * table_.slots + field * table_.slots * table_.copies + copy +
                                 slot * table_.copies];
  }

  MILLRACE_DEVICE void clear_words(u32 slot) const {
#pragma unroll 1
    for (u32 turn = 0; turn < table_.copies; ++turn) {
      word(kHigh, slot, turn) = 0;
      word(kLow, slot, turn) = 0;
      if constexpr (kHasFraction) word(kFraction, slot, turn) = 0;
    }
  }

  MILLRACE_DEVICE void reset(u32 slot) const {
    total(slot) = 0;
    scale(slot) = kMinScale;
    clear_words(slot);
  }

  [[nodiscard]] MILLRACE_DEVICE f64 sum_at(u32 slot, u32 scale) const {
    u64 high = 0;
    u64 low = 0;
    u64 fraction = 0;
#pragma unroll 1
    for (u32 turn = 0; turn < table_.copies; ++turn) {
      high += word(kHigh, slot, turn);
      low += word(kLow, slot, turn);
      if constexpr (kHasFraction) fraction += word(kFraction, slot, turn);
    }
    if (scale == kNotFinite) return total(slot) + pulled(high != 0, low != 0);
    const auto whole = static_cast<i64>((high << 32) + low + (fraction >> 32));
    const f64 fixed = static_cast<f64>(whole) + static_cast<u32>(fraction) * 0x1p-32;
    return total(slot) + from_units(fixed * power_of_two(-kUnitBits), scale);
  }

  // Moves a slot's words, which are on this scale, into its total.
  MILLRACE_DEVICE void empty(u32 slot, u32 scale) const {
    total(slot) = sum_at(slot, scale);
    clear_words(slot);
  }

  // Not inlined, so that what it needs takes no registers from the loop over tiles.
  static __device__ __noinline__ void renew(SharedSums sums, u32 key) {
    if (sums.tiles_ > 0) sums.finish();
    if (sums.tiles_ > 0 && sums.tiles_ % kTilesPerSettling == 0) sums.settle();
    if (sums.table_.has_aliases()) Aliases::elect(key);
  }

  MILLRACE_DEVICE void settle() const {
#pragma unroll 1
    for (u32 slot = threadIdx.x; slot < padded(table_.first_spare); slot += blockDim.x) {
      if (scale(slot) != kNotFinite) empty(slot, scale(slot));
    }
    __syncthreads();
  }

  // A request for a larger scale has a term's exponent in its upper half, and the bin's scale
  // before this tile in its lower. Of the threads that raise a scale, the first one empties the
  // words.
  MILLRACE_DEVICE void grow(u32 bin, u32 request) const {
    const u32 exponent = request >> 16;
    const u32 before = request & 0xffff;
    const u32 wanted = exponent == kNotFinite ? kNotFinite : min(exponent + kSlack, kMaxScale);
    if (wanted > before && atomicMax(&scale(padded(bin)), wanted) == before)
      empty(padded(bin), before);
  }

  // Raises the scales that the tile has outgrown, and takes care of terms that are not finite.
  MILLRACE_DEVICE void rescale(const u32 (&keys)[kItems], f64 (&terms)[kItems],
                               u32 (&scales)[kItems]) const {
    u32 outgrown[kItems];
    MILLRACE_UNROLL
    for (int i = 0; i < kItems; ++i)
      outgrown[i] = exponent_of(terms[i]) >= scales[i] ? keys[i] : kDropped;
    const auto request = [&](int i) { return exponent_of(terms[i]) << 16 | scales[i]; };
    // Sorted keys bring a crowd to a new bin in every tile.
    peel_crowds(outgrown, kCrowd, request, Larger{},
                [this](u32 bin, u32 largest) { grow(bin, largest); });
    MILLRACE_UNROLL
    for (int i = 0; i < kItems; ++i) {
      if (outgrown[i] != kDropped) grow(outgrown[i], request(i));
    }
    __syncthreads();

    MILLRACE_UNROLL
    for (int i = 0; i < kItems; ++i) {
      const u32 slot = slot_of(keys[i]);
      scales[i] = scale(slot);
      if (exponent_of(terms[i]) != kNotFinite) continue;
      if (pulls_up(terms[i])) atomicOr(&word(kHigh, slot), 1);
      if (pulls_down(terms[i])) atomicOr(&word(kLow, slot), 1);
      terms[i] = 0;
    }
  }

  // Shared memory has no 64-bit addition, so each word's carry goes into the next. The N terms go
  // word by word, so that their atomics overlap.
  template <int N>
  MILLRACE_DEVICE void add_units(const u32* keys, const f64* units) const {
    u64 fixed[N];
    MILLRACE_UNROLL
    for (int i = 0; i < N; ++i) {
      const f64 exact = units[i] * power_of_two(kUnitBits);
      if constexpr (kHasFraction) {
        const u32 fraction = __double2uint_rn((exact - floor(exact)) * 0x1p32);
        fixed[i] =
            __double2ll_rd(exact) + add_with_carry(word(kFraction, slot_of(keys[i])), fraction);
      } else {
        fixed[i] = __double2ll_rn(exact);
      }
    }
    u32 high[N];
    MILLRACE_UNROLL
    for (int i = 0; i < N; ++i) {
      high[i] = (fixed[i] >> 32) +
                add_with_carry(word(kLow, slot_of(keys[i])), static_cast<u32>(fixed[i]));
    }
    MILLRACE_UNROLL
    for (int i = 0; i < N; ++i) atomicAdd(&word(kHigh, slot_of(keys[i])), high[i]);
  }

  static MILLRACE_DEVICE u32 add_with_carry(u32& word, u32 term) {
    return atomicAdd(&word, term) + term < term ? 1 : 0;
  }

  const SumTable& table_;
  u32 tiles_ = 0;
};

}  // namespace millrace::histogram
