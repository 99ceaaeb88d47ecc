// A block's weighted sums. They depend on which terms it meets, but not on their order.
//
// The quick way puts all bins on one fixed-point scale, guessed from a few of the weights. Those
// within some twenty octaves of the largest are added exactly. The others are strays, and wait in
// a short list. If that overflows, the block starts again the careful way: one pass finds a scale
// for each bin, and another adds.
#pragma once

#include "fixed_table.cuh"
#include "output.cuh"

namespace millrace::histogram {

// What a block is to sum.
struct SumTask {
  u32 bins;
  u32 terms;           // at most
  u32 terms_per_copy;  // of the quick table
};

inline constexpr u32 kNotFinite = 2047;

// Biased.
MILLRACE_DEVICE u32 exponent_of(f64 weight) { return __double2hiint(weight) >> 20 & kNotFinite; }

// The list lies behind the tables, and the whole block calls all but add() and sum() together.
class Strays {
 public:
  MILLRACE_DEVICE explicit Strays(const SumTables& tables)
      : weights_(reinterpret_cast<f64*>(dynamic_shared<std::byte>() + tables.bytes)) {
    if (threadIdx.x == 0) count() = 0;
  }

  // Returns whether there was room.
  MILLRACE_DEVICE bool add(u32 key, f64 weight) const {
    const u32 place = atomicAdd(&count(), 1);
    if (place >= capacity()) return false;
    keys()[place] = key;
    weights_[place] = weight;
    return true;
  }

  // Puts the strays in an order that does not depend on when they came. Returns whether all fit.
  MILLRACE_DEVICE bool sort() {
    size_ = count();
    if (size_ > capacity()) return false;
    if (size_ < 2) return true;
    const u32 mine = min(threadIdx.x, size_ - 1);
    const u32 key = keys()[mine];
    const f64 weight = weights_[mine];
    u32 rank = 0;
#pragma unroll 1
    for (u32 i = 0; i < size_ && threadIdx.x < size_; ++i) {
      const auto bits = bit_cast<u64>(weights_[i]);
      const bool is_less = bits != bit_cast<u64>(weight) ? bits < bit_cast<u64>(weight) : i < mine;
      rank += (keys()[i] != key ? keys()[i] < key : is_less) ? 1 : 0;
    }
    __syncthreads();
    if (threadIdx.x < size_) {
      keys()[rank] = key;
      weights_[rank] = weight;
    }
    __syncthreads();
    return true;
  }

  [[nodiscard]] MILLRACE_DEVICE bool empty() const { return size_ == 0; }

  [[nodiscard]] MILLRACE_DEVICE f64 sum(u32 key) const {
    u32 i = 0;
#pragma unroll 1
    for (u32 left = size_; left > 0; left /= 2)
      i += keys()[i + left / 2] < key ? (left + 1) / 2 : 0;
    f64 total = 0;
#pragma unroll 1
    for (; i < size_ && keys()[i] == key; ++i) total += weights_[i];
    return total;
  }

 private:
  static MILLRACE_DEVICE u32 capacity() { return min(blockDim.x, kMaxStrays); }

  static MILLRACE_DEVICE u32& count() {
    __shared__ u32 added;
    return added;
  }

  [[nodiscard]] MILLRACE_DEVICE u32* keys() const {
    return reinterpret_cast<u32*>(weights_ + kMaxStrays);
  }

  f64* weights_;
  u32 size_ = 0;
};

// The weights that a common scale suits: zero, and magnitudes from `least` to below `beyond`.
template <class Weight>
struct Window {
  static constexpr int kWords = sizeof(Weight) / 4 + 1;

  u32 lowest;  // biased exponent
  u32 octaves;
  Weight least;
  Weight beyond;
  int shift;  // from a weight to its term

  // `largest` is a biased exponent, which is kept from the ends of f64's range.
  MILLRACE_DEVICE Window(u32 largest, u32 terms, int precision) {
    const int bits = term_bits(terms);
    const int width = bits + 32 * (kWords - 2) - precision + 1;
    const int top =
        std::clamp(static_cast<int>(largest) - 1022, -900, 900) + width / kOctavesPerSlack;
    lowest = 1023 + top - width;
    octaves = width;
    least = static_cast<Weight>(power_of_two(top - width));
    beyond = static_cast<Weight>(power_of_two(top));
    shift = bits - top;
  }

  [[nodiscard]] MILLRACE_DEVICE bool holds(Weight weight) const {
    return exponent_of(weight) - lowest < octaves || weight == 0;
  }

  // Quicker, but not sure of zeros.
  [[nodiscard]] MILLRACE_DEVICE bool surely_holds(const Weight (&weights)[kItems]) const {
    bool are_inside = true;
    MILLRACE_UNROLL
    for (const Weight weight : weights)
      are_inside &= (fabs(weight) >= least) & (fabs(weight) < beyond);
    return are_inside;
  }
};

// Returns false, with nothing written, if there are too many strays.
template <class Weight, class Read, class Target>
MILLRACE_DEVICE bool sum_quickly(const SumTables& tables, const SumTask& task, Weight specimen,
                                 Read read, const Target& target) {
  constexpr int kWords = Window<Weight>::kWords;
  Strays strays(tables);
  clear_shared(tables.quick.plane * kWords * 4);
  FixedTable<kWords> table(tables.quick, task.bins);
  const Window<Weight> window(block_max(is_finite(specimen) ? exponent_of(specimen) : 0),
                              task.terms_per_copy, tables.precision);

  read([&](u32(&keys)[kItems], const Weight(&weights)[kItems]) {
    MILLRACE_UNROLL
    for (u32& key : keys) key = table.slot_of(key);
    if (__all_sync(kFullWarp, window.surely_holds(weights)) == 0) {
      bool has_room = true;
      MILLRACE_UNROLL
      for (int i = 0; i < kItems; ++i) {
        if (window.holds(weights[i]) | (keys[i] >= task.bins)) continue;
        has_room &= strays.add(std::exchange(keys[i], table.slot_of(kDropped)), weights[i]);
      }
      if (__all_sync(kFullWarp, has_room) == 0) return false;
    }
    const f64 factor = power_of_two(window.shift);
    table.add(keys, [&](int i) { return to_fixed<kWords>(weights[i], factor); });
    return true;
  });
  table.finish();
  if (!strays.sort()) return false;

  const f64 unit = power_of_two(-window.shift);
  const PlainSums plain = target.plain();
  if (plain.data != nullptr && tables.quick.copies == 1 && strays.empty()) {
#pragma unroll 2
    for (u32 bin = threadIdx.x; bin < task.bins; bin += blockDim.x)
      plain.write(bin, table.only_sum(bin) * unit);
    return true;
  }
#pragma unroll 1
  for (u32 bin = threadIdx.x; bin < task.bins; bin += blockDim.x)
    target.write(bin, fma(table.sum(bin), unit, strays.sum(bin)));
  return true;
}

// Sums the bins from `first` on, as many as the careful table holds. A fourth plane has each bin's
// scale: the exponent of its largest weight. A bin that has met a NaN or an infinity only counts
// the terms that pull it up, and above those the ones that pull it down. A NaN does both.
template <class Weight, class Read, class Target>
MILLRACE_DEVICE void sum_carefully(const SumTables& tables, const SumTask& task, u32 first,
                                   Read read, const Target& target) {
  constexpr u32 kMinScale = 2;  // so that a scale's factor and its inverse are both normal
  const u32 bins = min(tables.careful.bins, task.bins - first);
  const int shift = term_bits(task.terms) - 2;
  const auto scale = [&](u32 bin) -> u32& {
    return dynamic_shared<u32>()[3 * tables.careful.plane + padded(bin)];
  };
  const auto inverse = [](u32 exponent) {
    return power_of_two(1024 - static_cast<int>(max(exponent, kMinScale)));
  };
  __syncthreads();
  clear_shared(tables.careful.plane * 4 * 4);
  FixedTable<3> table(tables.careful, bins);

#pragma unroll 1
  for (int pass = 0; pass < 2; ++pass) {
    __syncthreads();
    read([&](u32(&keys)[kItems], const Weight(&weights)[kItems]) {
      MILLRACE_UNROLL
      for (u32& key : keys) key = table.slot_of(key - first);
      if (pass == 0) {
        MILLRACE_UNROLL
        for (int i = 0; i < kItems; ++i) {
          const u32 exponent = exponent_of(weights[i]);
          // A stale scale can only be too low, which costs an atomic that does nothing.
          if (keys[i] < bins && exponent > peek_shared(scale(keys[i])))
            atomicMax(&scale(keys[i]), exponent);
        }
        return true;
      }
      u32 scales[kItems];
      MILLRACE_UNROLL
      for (int i = 0; i < kItems; ++i) scales[i] = scale(min(keys[i], bins - 1));
      table.add(keys, [&](int i) {
        const f64 weight = weights[i];
        const Fixed<3> pulls = (weight < 0 ? 0 : 1) + (weight > 0 ? 0 : i64{1} << 32);
        return is_finite(weight) ? to_fixed<3>(weight * inverse(scales[i]), power_of_two(shift))
                                 : pulls;
      });
      return true;
    });
  }
  table.finish();

#pragma unroll 1
  for (u32 bin = threadIdx.x; bin < bins; bin += blockDim.x) {
    constexpr f64 kInfinity = std::numeric_limits<f64>::infinity();
    const f64 unit = power_of_two(static_cast<int>(max(scale(bin), kMinScale)) - 1024);
    const auto pull = [&](int plane) { return table.has_any(plane, bin) ? kInfinity : 0; };
    target.write(first + bin, scale(bin) == kNotFinite
                                  ? pull(0) - pull(1)
                                  : table.sum(bin) * power_of_two(-shift) * unit);
  }
}

// The whole block calls this. read(sink) calls sink(keys, weights), a warp at a time, for all the
// terms or until it returns false; keys from task.bins on are dropped. target.write(bin, sum)
// takes the results, or target.plain() may. `specimen` is some weight of the row.
template <class Weight, class Read, class Target>
MILLRACE_DEVICE void sum_terms(const SumTables& tables, const SumTask& task, Weight specimen,
                               Read read, const Target& target) {
  if (!sum_quickly(tables, task, specimen, read, target)) {
#pragma unroll 1
    for (u32 first = 0; first < task.bins; first += tables.careful.bins) {
      sum_carefully<Weight>(tables, task, first, read, target);
    }
  }
  __syncthreads();
}

}  // namespace millrace::histogram
