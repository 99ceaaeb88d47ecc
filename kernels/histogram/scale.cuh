// The scale of a bin's fixed-point sum: a biased f64 exponent that none of its weights exceeds.
#pragma once

#include "axis.h"

namespace millrace::histogram {

inline constexpr u32 kMinScale = 2;  // so that a scale's factor and its inverse are both normal
inline constexpr u32 kMaxScale = 2046;
inline constexpr u32 kNotFinite = 2047;  // of a bin that has met a NaN or an infinity

MILLRACE_DEVICE u32 exponent_of(f64 weight) { return __double2hiint(weight) >> 20 & kNotFinite; }

MILLRACE_DEVICE f64 from_exponent(u32 biased) {
  return __hiloint2double(static_cast<int>(biased << 20), 0);
}

MILLRACE_DEVICE f64 power_of_two(int exponent) { return from_exponent(1023 + exponent); }

// A finite weight in its bin's units, where it lies within (-4, 4). In a bin of scale kNotFinite it
// is zero.
MILLRACE_DEVICE f64 to_units(f64 weight, u32 scale) { return weight * from_exponent(2047 - scale); }

MILLRACE_DEVICE f64 from_units(f64 units, u32 scale) { return units * from_exponent(scale - 1); }

// A bin of scale kNotFinite only notes whether terms pull it up or down. A NaN does both.
MILLRACE_DEVICE bool pulls_up(f64 term) { return !(term <= kLargest); }
MILLRACE_DEVICE bool pulls_down(f64 term) { return !(term >= -kLargest); }

MILLRACE_DEVICE f64 pulled(bool up, bool down) {
  constexpr f64 kInfinity = std::numeric_limits<f64>::infinity();
  return (up ? kInfinity : 0) - (down ? kInfinity : 0);
}

}  // namespace millrace::histogram
