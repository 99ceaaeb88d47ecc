// The bin rule of one dimension, for both devices: bins are [left, right), the last one includes
// its right edge, and the edges decide.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "../core/element.h"

namespace millrace::histogram {

// A sample's key is its row-major bin. Any key from the number of bins up means "in no bin".
inline constexpr u32 kDropped = 0xffffffffU;

inline constexpr f64 kLargest = std::numeric_limits<f64>::max();

MILLRACE_HOST_DEVICE bool is_finite(f64 x) { return std::fabs(x) <= kLargest; }

struct Axis {
  u32 bins = 0;
  f64 lower = 1;  // samples outside [lower, upper] are dropped: by default, all of them
  f64 upper = 0;
  f64 step = 0;  // of uniform bins
  f64 root = 0;  // 1 / sqrt(step): unlike 1 / step, it is finite for subnormal steps too

  // Bounds that describe no bins give an axis that drops every sample.
  static MILLRACE_HOST_DEVICE Axis uniform(u32 bins, f64 lower, f64 upper) {
    const f64 step = (upper - lower) / bins;
    if (!(step > 0 && is_finite(step))) return {bins};
    return {bins, lower, upper, step, 1 / std::sqrt(step)};
  }

  // The axis of explicit edges. They may be infinite, but infinite samples are still dropped.
  static MILLRACE_HOST_DEVICE Axis between(u32 bins, f64 first, f64 last) {
    return {bins, first < -kLargest ? -kLargest : first, last > kLargest ? kLargest : last};
  }

  [[nodiscard]] MILLRACE_HOST_DEVICE bool contains(f64 x) const {
    return (x >= lower) & (x <= upper);
  }

  // The left edge of a uniform bin, rounded twice as numpy.linspace rounds it.
  [[nodiscard]] MILLRACE_HOST_DEVICE f64 edge(f64 bin) const {
#ifdef __CUDA_ARCH__
    return __dadd_rn(__dmul_rn(bin, step), lower);
#else
    return bin * step + lower;
#endif
  }

  // The uniform bin of a sample that the axis contains. Arithmetic finds an edge next to the
  // sample, and one comparison with that edge picks the side, so samples that lie on edges cost no
  // more than others. The quarter bin of bias keeps this exact down to bins one ulp wide, whose
  // edges may have been rounded down by half a bin or more.
  [[nodiscard]] MILLRACE_HOST_DEVICE u32 uniform_bin(f64 x) const {
    constexpr f64 kWhole = 0x1p52;  // adding it rounds to an integer, in the low bits of the sum
    const f64 shifted = ((x - lower) * root * root + 0.25) + kWhole;
    const u32 bin = static_cast<u32>(bit_cast<u64>(shifted)) - (x < edge(shifted - kWhole) ? 1 : 0);
    return bin < bins - 1 ? bin : bins - 1;
  }

  // Moves found[i] to the bin of x[i] among explicit edges, given that it is one of `count` bins
  // from there on. The N bisections run side by side. Whatever the edges hold, they stay in those
  // bins.
  template <int N>
  static MILLRACE_HOST_DEVICE void search(const f64* edges, int64_t stride, u32 count, const f64* x,
                                          u32* found) {
    for (u32 left = count; left > 1; left -= left / 2) {
      MILLRACE_UNROLL
      for (int i = 0; i < N; ++i) {
        const u32 middle = found[i] + left / 2;
        found[i] = x[i] >= edges[middle * stride] ? middle : found[i];
      }
    }
  }

  // Extends a key over the dimensions before this one by a sample's bin in this one.
  [[nodiscard]] MILLRACE_HOST_DEVICE u32 extend(u32 key, f64 x, u32 bin) const {
    return ((key != kDropped) & contains(x)) ? key * bins + bin : kDropped;
  }
};

template <class T>
MILLRACE_HOST_DEVICE f64 to_f64(T sample) {
  return static_cast<f64>(widen(sample));
}

// The key of a bincount sample. Negative ones become keys above any number of bins.
template <class T>
MILLRACE_HOST_DEVICE u32 integer_key(T sample) {
  if constexpr (sizeof(T) == 8) {
    return static_cast<u64>(sample) >> 32 == 0 ? static_cast<u32>(sample) : kDropped;
  } else {
    return static_cast<u32>(sample);
  }
}

}  // namespace millrace::histogram
