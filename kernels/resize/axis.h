// The arithmetic of one axis, which the CPU and CUDA paths share.
//
// Resizing an axis multiplies it by a banded matrix, whose row d holds the weights of output d. A
// mode only says where that band lies and what it holds. The gradient multiplies by the transpose,
// which is banded too, so both directions are one gather: each target element sums a window of
// source elements. Forward, the source is the input; backward, it is the output's gradient.
#pragma once

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "../core/portable.h"

// Keeps the device compiler from unrolling the next loop.
#ifdef __CUDA_ARCH__
#define MILLRACE_ROLLED _Pragma("unroll 1")
#else
#define MILLRACE_ROLLED
#endif

namespace millrace::resize {

enum class Filter : std::uint8_t { kNearest, kArea, kLinear, kCubic, kSmoothLinear, kSmoothCubic };

// The indices [first, end).
template <class Index>
struct WindowOf {
  Index first;
  Index end;

  [[nodiscard]] MILLRACE_HOST_DEVICE Index size() const { return end - first; }
};

// The two taps of `linear`. Where an output has only one, the second repeats it with no weight.
template <class R, class Index>
struct Neighbours {
  Index inputs[2];
  R weights[2];
};

// A product that is never fused with an addition, so that host and device find the same windows.
MILLRACE_HOST_DEVICE double product(double a, double b) {
#ifdef __CUDA_ARCH__
  return __dmul_rn(a, b);
#else
  return a * b;
#endif
}

// floor(x), held to [0, limit].
template <class Index>
MILLRACE_HOST_DEVICE Index floor_within(double x, Index limit) {
#ifndef __CUDA_ARCH__  // where the conversion saturates by itself
  x = std::clamp(x, 0.0, static_cast<double>(limit));
#endif
  return std::clamp<Index>(static_cast<Index>(x), 0, limit);
}

// Keys' cubic at a distance t >= 0, factored so that it is exactly 0 at 1 and 2.
template <class R>
MILLRACE_HOST_DEVICE R keys(R t, R a) {
  if (t >= 2) return 0;
  return (t - 1) * (t <= 1 ? ((a + 2) * t - 1) * t - 1 : a * (t - 2) * (t - 2));
}

template <class Index>
struct AxisOf {
  using Window = WindowOf<Index>;

  static constexpr double kCubicA = -0.75;
  static constexpr double kSmoothCubicA = -0.5;

  Index inputs = 1;
  Index outputs = 1;
  double step = 1;          // inputs per output
  double inverse_step = 1;  // only for estimates and weights: windows never depend on it
  double shift = 0;         // 0.5 where elements are sampled at their centres
  Filter filter = Filter::kNearest;
  bool is_rational = true;  // the step is inputs / outputs, and boxes are found in integers
  bool is_transposed = false;

  [[nodiscard]] MILLRACE_HOST_DEVICE Index sources() const {
    return is_transposed ? outputs : inputs;
  }
  [[nodiscard]] MILLRACE_HOST_DEVICE Index targets() const {
    return is_transposed ? inputs : outputs;
  }

  [[nodiscard]] MILLRACE_HOST_DEVICE bool is_single() const { return inputs == 1 && outputs == 1; }
  [[nodiscard]] MILLRACE_HOST_DEVICE bool is_identity() const {
    return filter == Filter::kNearest && inputs == outputs && step == 1;
  }

  // The sources of one target. Neither end ever moves back as the target rises.
  [[nodiscard]] MILLRACE_HOST_DEVICE Window window(Index target) const {
    if (!is_transposed) return inputs_of(target);
    return {first_output_past(target, true), first_output_past(target, false)};
  }

  // The input that a nearest mode copies to output d.
  [[nodiscard]] MILLRACE_HOST_DEVICE Index nearest(Index d) const {
    const Index estimate = floor_within(centre(d), inputs - 1);
    if (!is_rational) return estimate;
    const Index excess = remainder(2 * d + (shift > 0 ? 1 : 0), 2 * estimate);
    return estimate + (excess >= 2 * outputs ? 1 : 0) - (excess < 0 ? 1 : 0);
  }

  // The window and the weights that `linear` gives output d, in a few instructions.
  template <class R>
  [[nodiscard]] MILLRACE_HOST_DEVICE Neighbours<R, Index> neighbours(Index d) const {
    const double x = centre(d) - shift;
    const Index below = floor_within(x, inputs - 1);
    const double beyond = x - static_cast<double>(below);
    if (beyond <= 0 || below == inputs - 1) return {{below, below}, {1, 0}};
    return {{below, below + 1}, {static_cast<R>(1 - beyond), static_cast<R>(beyond)}};
  }

  // Entry (d, j) of the matrix is gain(d) * shape(d, j), for j in inputs_of(d).
  template <class R>
  [[nodiscard]] MILLRACE_HOST_DEVICE R gain(Index d) const {
    if (filter != Filter::kArea && !is_smooth()) return 1;
    const Window taps = inputs_of(d);
    // A filter that is neither stretched nor cut short sums to 1.
    if (is_smooth() && step <= 1 && taps.size() == 2 * radius()) return 1;
    const R total = filter == Filter::kArea ? static_cast<R>(taps.size()) : smooth_sum<R>(d, taps);
    return total == 0 ? 0 : 1 / total;
  }

  template <class R>
  [[nodiscard]] MILLRACE_HOST_DEVICE R shape(Index d, Index j) const {
    if (filter == Filter::kNearest || filter == Filter::kArea) return 1;
    if (is_smooth()) return smooth(smooth_distance<R>(d, static_cast<double>(j)));
    const double offset = static_cast<double>(j) - position(d);
    if (filter == Filter::kLinear) return static_cast<R>(1 - std::abs(offset));
    // Taps beyond an end are clamped to it, so an end element takes their weights too.
    const int before = j == 0 ? 2 : 0;
    const int after = j == inputs - 1 ? 3 : 0;
    R sum = 0;
    MILLRACE_ROLLED
    for (int k = -before; k <= after; ++k) {
      sum += keys(std::abs(static_cast<R>(offset) + static_cast<R>(k)), static_cast<R>(kCubicA));
    }
    return sum;
  }

  // The length of the interval of inputs that one output can touch.
  [[nodiscard]] MILLRACE_HOST_DEVICE double support() const {
    if (filter == Filter::kNearest) return 1;
    if (filter == Filter::kArea) return step + 1;
    return 2 * radius() * (is_smooth() ? stretch() : 1);
  }

  [[nodiscard]] MILLRACE_HOST_DEVICE bool is_smooth() const {
    return filter == Filter::kSmoothLinear || filter == Filter::kSmoothCubic;
  }

 private:
  [[nodiscard]] MILLRACE_HOST_DEVICE int radius() const {
    return filter == Filter::kCubic || filter == Filter::kSmoothCubic ? 2 : 1;
  }

  [[nodiscard]] MILLRACE_HOST_DEVICE double stretch() const { return step > 1 ? step : 1; }

  // Where output d lies, on a scale where input j covers [j, j + 1).
  [[nodiscard]] MILLRACE_HOST_DEVICE double centre(Index d) const {
    return product(static_cast<double>(d) + shift, step);
  }

  // Where output d lies, on a scale where input j is at j. It is held to where every tap is
  // clamped.
  [[nodiscard]] MILLRACE_HOST_DEVICE double position(Index d) const {
    const double x = centre(d) - shift;
    if (filter == Filter::kCubic) return std::min(x, static_cast<double>(inputs));
    return std::clamp(x, 0.0, static_cast<double>(inputs - 1));
  }

  // d * inputs - j * outputs, for j near d * step. The products may wrap; the difference is small.
  [[nodiscard]] MILLRACE_HOST_DEVICE Index remainder(Index d, Index j) const {
    using Unsigned = std::make_unsigned_t<Index>;
    return static_cast<Index>(static_cast<Unsigned>(d) * inputs -
                              static_cast<Unsigned>(j) * outputs);
  }

  [[nodiscard]] MILLRACE_HOST_DEVICE Window inputs_of(Index d) const {
    if (filter == Filter::kNearest || filter == Filter::kArea) {
      const Index first = nearest(d);
      if (filter == Filter::kNearest) return {first, first + 1};
      if (d + 1 == outputs) return {first, inputs};
      const Index last = nearest(d + 1);
      return {first, last + (remainder(d + 1, last) > 0 ? 1 : 0)};
    }
    if (is_smooth()) {
      const double reach = radius() * stretch();
      return {floor_within(centre(d) - reach + 0.5, inputs),
              floor_within(centre(d) + reach + 0.5, inputs)};
    }
    const double x = position(d);
    const auto below = static_cast<Index>(std::floor(x));
    if (filter == Filter::kLinear) return {below, below + (x > static_cast<double>(below) ? 2 : 1)};
    return {std::max<Index>(below - 1, 0), std::min(below + 3, inputs)};
  }

  // The first output whose window ends (or else begins) beyond input j. Where rounding could decide
  // that, the forward rule itself is asked, which makes the transpose exact.
  [[nodiscard]] MILLRACE_HOST_DEVICE Index first_output_past(Index j, bool by_end) const {
    if (by_end && j == 0) return 0;
    if (!by_end && j == inputs - 1 && !is_smooth()) return outputs;
    auto crossing = static_cast<double>(j);
    if (filter == Filter::kNearest || filter == Filter::kArea) {
      crossing += by_end ? 1 - support() : 1;
    } else {
      crossing += shift + (by_end ? -0.5 : 0.5) * support();
    }
    constexpr double kDoubt = 0x1p-10;
    const double estimate = crossing * inverse_step - shift + (1 - kDoubt);
    Index d = floor_within(estimate, outputs);
    if (estimate - static_cast<double>(d) < 1 - 2 * kDoubt) return d;
    MILLRACE_ROLLED
    while (d < outputs) {
      const Window taps = inputs_of(d);
      if ((by_end ? taps.end : taps.first) > j) break;
      ++d;
    }
    return d;
  }

  template <class R>
  [[nodiscard]] MILLRACE_HOST_DEVICE R smooth_distance(Index d, double j) const {
    return std::abs(static_cast<R>((j + 0.5 - centre(d)) * (step > 1 ? inverse_step : 1)));
  }

  template <class R>
  [[nodiscard]] MILLRACE_HOST_DEVICE R smooth(R t) const {
    if (filter == Filter::kSmoothCubic) return keys(t, static_cast<R>(kSmoothCubicA));
    return t < 1 ? 1 - t : 0;
  }

  // The sum of an antialiasing filter over its taps, in constant time. Between whole distances the
  // filter is a cubic p, and n values of it, h apart around t, sum to
  // n (p(t) + p''(t) h^2 (n^2 - 1) / 24).
  template <class R>
  [[nodiscard]] MILLRACE_HOST_DEVICE R smooth_sum(Index d, const Window& taps) const {
    const auto a = static_cast<R>(kSmoothCubicA);
    const auto h = static_cast<R>(step > 1 ? inverse_step : 1);
    R sum = 0;
    Index first = taps.first;
    MILLRACE_ROLLED
    for (int piece = 1 - radius(); piece <= radius(); ++piece) {
      const Index end =
          std::max(first, floor_within(centre(d) + piece * stretch() + 0.5, taps.end));
      const auto n = static_cast<R>(end - first);
      const R t = smooth_distance<R>(d, 0.5 * static_cast<double>(first + end - 1));
      const R bend = t <= 1 ? 6 * (a + 2) * t - 2 * (a + 3) : a * (6 * t - 10);
      const R spread = filter == Filter::kSmoothCubic ? (n - 1) * h * (n + 1) * h / 24 : 0;
      if (end > first) sum += n * (smooth(t) + bend * spread);
      first = end;
    }
    return sum;
  }
};

using Axis = AxisOf<int64_t>;

// Kernels work several times faster in 32 bits, which serve axes up to kShortAxisLimit.
using ShortAxis = AxisOf<int32_t>;
inline constexpr int64_t kShortAxisLimit = int64_t{1} << 28;

inline bool is_short(const Axis& axis) {
  return std::max(axis.inputs, axis.outputs) <= kShortAxisLimit;
}

inline ShortAxis shorten(const Axis& axis) {
  return {static_cast<int32_t>(axis.inputs),
          static_cast<int32_t>(axis.outputs),
          axis.step,
          axis.inverse_step,
          axis.shift,
          axis.filter,
          axis.is_rational,
          axis.is_transposed};
}

// The sources of one target and their weights, in the float type R. A source whose weight is zero
// is never added, so NaN and infinity reach only the targets in which they have weight.
template <class R, class Index = int64_t>
struct Taps {
  WindowOf<Index> window;
  R gain;

  MILLRACE_HOST_DEVICE Taps(const AxisOf<Index>& axis, Index target)
      : window(axis.window(target)), gain(axis.is_transposed ? 1 : axis.template gain<R>(target)) {}

  [[nodiscard]] MILLRACE_HOST_DEVICE R weight(const AxisOf<Index>& axis, Index target,
                                              Index source) const {
    const Index d = axis.is_transposed ? source : target;
    const Index j = axis.is_transposed ? target : source;
    return (axis.is_transposed ? axis.template gain<R>(d) : gain) * axis.template shape<R>(d, j);
  }
};

// At least as many sources as the windows of any `targets` neighbouring targets span.
inline int64_t max_span(const Axis& axis, int64_t targets) {
  const double slack = static_cast<double>(std::max(axis.inputs, axis.outputs)) * 0x1p-48;
  const auto between = static_cast<double>(targets - 1);
  if (!axis.is_transposed) {
    const bool has_fixed_taps = axis.filter != Filter::kArea && !axis.is_smooth();
    const double span = has_fixed_taps && targets == 1
                            ? axis.support()
                            : between * axis.step + axis.support() + slack + 1;
    return floor_within(span, axis.inputs);
  }
  // With an explicit step, any number of outputs may lie beyond the last input and be clamped to
  // it.
  const int64_t tail = axis.outputs - axis.window(axis.inputs - targets).first;
  const double span = (between + axis.support()) * axis.inverse_step + slack + 1;
  return std::max(floor_within(span, axis.outputs), tail);
}

}  // namespace millrace::resize
