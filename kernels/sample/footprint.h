// From a point of the grid to the pixels that it reads, and their weights.
//
// Whatever the padding, a point's taps along an axis are consecutive pixels, of which those outside
// the image are left out. Linear and nearest get there by padding the position. Cubic pads each
// tap, but a padded tap always lands on another of the same four, so its weight is folded into that
// one. Past this file, then, no code knows about padding or the kind of coordinates.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "problem.h"

namespace millrace::sample {

// a b + c, rounded once on the GPU. Spelled out so that every kernel rounds alike.
template <class R>
MILLRACE_HOST_DEVICE R multiply_add(R a, R b, R c) {
#ifdef __CUDA_ARCH__
  return fma(a, b, c);
#else
  return a * b + c;
#endif
}

// a b, never fused with an addition that follows, so that both devices find the same position.
template <class R>
MILLRACE_HOST_DEVICE R rounded_product(R a, R b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<R, f32>) {
    return __fmul_rn(a, b);
  } else {
    return __dmul_rn(a, b);
  }
#else
  return a * b;
#endif
}

// floor(x), for an x that fits an int. Baseline x86-64 has no instruction for it.
template <class R>
MILLRACE_HOST_DEVICE int floor_to_int(R x) {
#ifdef __CUDA_ARCH__
  return static_cast<int>(floor(x));
#else
  const int truncated = static_cast<int>(x);
  return truncated - (x < static_cast<R>(truncated) ? 1 : 0);
#endif
}

// NaN becomes `low`.
template <class R>
MILLRACE_HOST_DEVICE R clamp(R x, R low, R high) {
#ifdef __CUDA_ARCH__
  return fmin(fmax(x, low), high);
#else
  x = x > low ? x : low;
  return x < high ? x : high;
#endif
}

// One axis of the image. A coordinate g at output index i is at (g + shift) scale + offset + flow
// i.
template <class R>
struct AxisMap {
  int size;
  R shift, scale, offset, flow;
  R low, high;  // positions are clamped to these; with zeros, they lie where no tap is inside
  R mirror, period, inverse_period;
};

template <class R>
struct Sampler {
  std::array<AxisMap<R>, 3> axes;
  Padding padding;
  bool align_corners;
};

template <class R>
AxisMap<R> make_axis_map(const Problem& problem, int size) {
  const f64 span = problem.align_corners ? size - 1 : size;
  const f64 mirror = problem.align_corners ? 0 : -0.5;
  const bool is_cubic = problem.mode == SampleMode::kCubic;
  f64 low = 0;
  f64 high = size - 1;
  if (problem.padding == Padding::kZeros) {
    low = -4;
    high = size + 4 + size * 0x1p-22;
  } else if (is_cubic) {
    low = problem.padding == Padding::kBorder ? -2 : mirror;
    high = problem.padding == Padding::kBorder ? size : mirror + span;
  }

  AxisMap<R> map{.size = size,
                 .shift = 0,
                 .scale = 1,
                 .offset = 0,
                 .flow = static_cast<R>(problem.coordinates == Coordinates::kFlow),
                 .low = static_cast<R>(low),
                 .high = static_cast<R>(high),
                 .mirror = static_cast<R>(mirror),
                 .period = static_cast<R>(2 * span),
                 .inverse_period = static_cast<R>(span > 0 ? 0.5 / span : 0)};
  if (map.high > high) map.high = std::nextafter(map.high, R{0});
  if (problem.coordinates == Coordinates::kNormalized) {
    map.shift = 1;
    map.scale = static_cast<R>(span / 2);
    map.offset = map.mirror;
  }
  return map;
}

template <class R>
Sampler<R> make_sampler(const Problem& problem) {
  Sampler<R> sampler{{}, problem.padding, problem.align_corners};
  for (int a = 0; a < 3; ++a) sampler.axes[a] = make_axis_map<R>(problem, problem.source[a]);
  return sampler;
}

// A point's taps along one axis.
template <class R, int kTaps>
struct Taps {
  int first;
  R gain;  // d position / d coordinate; 0 where the position is clamped
  std::array<R, kTaps> weight;
  std::array<R, kTaps> slope;  // d weight / d position

  [[nodiscard]] MILLRACE_HOST_DEVICE bool is_inside(int tap, int size) const {
    return static_cast<u32>(first + tap) < static_cast<u32>(size);
  }
};

template <class R, int kRank, int kTaps>
using Footprint = std::array<Taps<R, kTaps>, kRank>;

template <class R, int kRank>
using Point = std::array<R, kRank>;

// Mirrors a position into the image, and turns `gain` with it.
template <class R>
MILLRACE_HOST_DEVICE R reflect(const AxisMap<R>& map, R position, R& gain) {
  const R distance = position - map.mirror;
  const R periods = std::rint(rounded_product(distance, map.inverse_period));
  const R rest = multiply_add(-periods, map.period, distance);
  if (!(std::abs(rest) <= std::numeric_limits<R>::max())) {
    gain = 0;
    return 0;
  }
  if (rest < 0) gain = -gain;
  return std::abs(rest) + map.mirror;
}

// Keys' kernel with A = -0.75, at a fraction t past the second tap.
template <class R>
MILLRACE_HOST_DEVICE void weigh_cubic(R t, Taps<R, 4>& taps) {
  constexpr R kA = -0.75;
  const auto inner = [](R x) {
    return multiply_add(multiply_add(kA + 2, x, -kA - 3), x * x, R{1});
  };
  const auto inner_slope = [](R x) {
    return rounded_product(multiply_add(3 * kA + 6, x, -2 * kA - 6), x);
  };
  const auto outer_slope = [](R x, R y) {
    return rounded_product(kA * y, multiply_add(R{-2}, x, y));
  };
  const R u = 1 - t;
  taps.weight = {rounded_product(kA * t, u * u), inner(t), inner(u),
                 rounded_product(kA * u, t * t)};
  taps.slope = {outer_slope(t, u), inner_slope(t), -inner_slope(u), -outer_slope(u, t)};
}

// Moves the weight of each tap outside the image to the tap that the padding puts in its place.
template <class R>
MILLRACE_HOST_DEVICE void fold_outer_taps(const Sampler<R>& sampler, int size, Taps<R, 4>& taps) {
  const bool clamps = (sampler.padding == Padding::kBorder) | (size == 1);
  const bool mirrors_at_edge = !clamps & !sampler.align_corners;
  const bool mirrors_at_centre = !clamps & sampler.align_corners;
  MILLRACE_UNROLL
  for (int end = 0; end < 2; ++end) {
    // Taps are counted from this end, where so many of them are outside.
    const int outside = end == 0 ? -taps.first : taps.first + 4 - size;
    const auto tap = [end](int count) { return end == 0 ? count : 3 - count; };
    const auto move = [&](int from, int to, bool is_due) {
      taps.weight[tap(to)] += is_due ? taps.weight[tap(from)] : 0;
      taps.slope[tap(to)] += is_due ? taps.slope[tap(from)] : 0;
    };
    move(0, 1, (clamps & (outside >= 1)) | (mirrors_at_edge & (outside == 1)));
    move(1, 2, !mirrors_at_centre & (outside >= 2));
    move(2, 3, outside == 3);  // a mirrored position is never so far out
    move(0, 3, mirrors_at_edge & (outside == 2));
    move(0, 2, mirrors_at_centre & (outside == 1));
    move(1, 3, mirrors_at_centre & (outside == 2));  // on the last pixel, where tap 0 is nothing
  }
}

// Along one axis, in pixels, after padding.
template <class R>
struct Position {
  R value;
  R gain;
};

template <class R>
MILLRACE_HOST_DEVICE Position<R> position_along(const AxisMap<R>& map, bool reflects, R coordinate,
                                                int index) {
  R gain = map.scale;
  R position = rounded_product(coordinate + map.shift, map.scale) +
               multiply_add(map.flow, static_cast<R>(index), map.offset);
  if (reflects) position = reflect(map, position, gain);
  if (!(position > map.low && position < map.high)) gain = 0;
  return {clamp(position, map.low, map.high), gain};
}

template <int kTaps, class R>
MILLRACE_HOST_DEVICE Taps<R, kTaps> taps_at(const Sampler<R>& sampler, int axis,
                                            const Position<R>& position) {
  Taps<R, kTaps> taps;
  if constexpr (kTaps == 1) {
    taps = {static_cast<int>(std::rint(position.value)), 0, {1}, {0}};
  } else {
    const int cell = floor_to_int(position.value);
    const R t = position.value - static_cast<R>(cell);
    taps.gain = position.gain;
    taps.first = cell - (kTaps / 2 - 1);
    if constexpr (kTaps == 2) {
      taps.weight = {1 - t, t};
      taps.slope = {-1, 1};
    } else {
      weigh_cubic(t, taps);
      const int size = sampler.axes[axis].size;
      const bool is_interior = taps.first >= 0 && taps.first + 3 < size;
      if (sampler.padding != Padding::kZeros && !is_interior) fold_outer_taps(sampler, size, taps);
    }
  }
  return taps;
}

template <int kTaps, class R>
MILLRACE_HOST_DEVICE Taps<R, kTaps> locate_along(const Sampler<R>& sampler, int axis, R coordinate,
                                                 int index) {
  const bool reflects = sampler.padding == Padding::kReflection;
  return taps_at<kTaps>(sampler, axis,
                        position_along(sampler.axes[axis], reflects, coordinate, index));
}

// The footprint of the point at output position `index`.
template <int kRank, int kTaps, class R>
MILLRACE_HOST_DEVICE Footprint<R, kRank, kTaps> locate(const Sampler<R>& sampler,
                                                       const Point<R, kRank>& point,
                                                       const Index& index) {
  Footprint<R, kRank, kTaps> footprint;
  MILLRACE_UNROLL
  for (int a = 0; a < kRank; ++a)
    footprint[a] = locate_along<kTaps>(sampler, a, point[a], index[a]);
  return footprint;
}

// Whether any tap is inside the image.
template <int kRank, int kTaps, class R>
MILLRACE_HOST_DEVICE bool touches_image(const Sampler<R>& sampler,
                                        const Footprint<R, kRank, kTaps>& footprint) {
  bool touches = true;
  MILLRACE_UNROLL
  for (int a = 0; a < kRank; ++a) {
    touches &= footprint[a].is_inside(kTaps - 1, sampler.axes[a].size + kTaps - 1);
  }
  return touches;
}

// A derivative by position as one by coordinate. A clamped position gets 0, even from a NaN.
template <class R>
MILLRACE_HOST_DEVICE R apply_gain(R gain, R derivative) {
  return gain == 0 ? 0 : gain * derivative;
}

}  // namespace millrace::sample
