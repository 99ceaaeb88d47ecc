// The filter for a few long lines, such as a sound's channels, where no table would be used twice.
//
// A thread makes one position of a group of lines, and works out each weight as it comes to it.
#include "../core/launch.cuh"
#include "kernels.h"
#include "tuning.h"

namespace millrace::resize {
namespace {

constexpr int kThreads = 256;
constexpr int kGroupLines = 4;
constexpr int kPositions = 4;  // of a thread, in forward `linear`

// Where each line starts, and the step along it.
struct Lines {
  std::array<int64_t, kMostLines> starts;
  int64_t stride;
};

Lines lines_of(const Problem& problem, const Strides& strides) {
  Lines lines{.starts = {}, .stride = strides.spatial[kWidth]};
  for (int line = 0; line < problem.lines(); ++line) {
    Digits digits{line};
    const int64_t channel = digits.next(problem.channels);
    const int64_t plane = digits.next(problem.planes);
    lines.starts[line] = strides.offset(digits.rest, plane, channel);
  }
  return lines;
}

// Position x of `count` lines from `first` on.
template <class T>
MILLRACE_DEVICE void filter_lines(const ShortAxis& axis, int x, int first, int count,
                                  const Lines& from, const Lines& to, const T* __restrict__ source,
                                  T* __restrict__ target) {
  using R = Real<T>;
  const Taps<R, int> taps(axis, x);
  R sums[kGroupLines] = {};
  MILLRACE_ROLLED
  for (int j = taps.window.first; j < taps.window.end; j += 2) {
    // Two taps at a time. Past the window, the second repeats the first with no weight.
    const int next = min(j + 1, taps.window.end - 1);
    const T* pair[] = {source + j * from.stride, source + next * from.stride};
    T values[kGroupLines][2] = {};
    MILLRACE_UNROLL
    for (int i = 0; i < kGroupLines; ++i) {
      if (i == count) break;
      values[i][0] = pair[0][from.starts[first + i]];
      values[i][1] = pair[1][from.starts[first + i]];
    }
    const R weights[] = {taps.weight(axis, x, j), next > j ? taps.weight(axis, x, next) : 0};
    MILLRACE_UNROLL
    for (int i = 0; i < kGroupLines; ++i) {
      if (weights[0] != 0) sums[i] += weights[0] * widen(values[i][0]);
      if (weights[1] != 0) sums[i] += weights[1] * widen(values[i][1]);
    }
  }
  MILLRACE_UNROLL
  for (int i = 0; i < kGroupLines; ++i) {
    if (i == count) break;
    target[to.starts[first + i] + x * to.stride] = narrow<T>(sums[i]);
  }
}

template <class T>
__global__ void __launch_bounds__(kThreads)
    lines_kernel(const ShortAxis axis, const __grid_constant__ Lines from,
                 const __grid_constant__ Lines to, int lines, const Divisor groups,
                 const T* __restrict__ source, T* __restrict__ target) {
  const auto [block, group] = groups.divmod(blockIdx.x);
  const int x = block * kThreads + threadIdx.x;
  if (x >= axis.targets()) return;
  const int first = group * kGroupLines;
  if (axis.filter == Filter::kLinear) {
    // Telling the filters apart costs more than linear itself, so it has a copy that does not.
    ShortAxis linear = axis;
    linear.filter = Filter::kLinear;
    filter_lines(linear, x, first, lines - first, from, to, source, target);
  } else {
    filter_lines(axis, x, first, lines - first, from, to, source, target);
  }
}

// Forward `linear` has no loop over taps, so a thread can have several positions' loads in flight.
template <class T>
__global__ void __launch_bounds__(kThreads)
    linear_lines_kernel(const ShortAxis axis, const __grid_constant__ Lines from,
                        const __grid_constant__ Lines to, int lines, const T* __restrict__ source,
                        T* __restrict__ target) {
  using R = Real<T>;
  const int first = blockIdx.x * kThreads * kPositions + threadIdx.x;
  Neighbours<R, int> taps[kPositions];
  MILLRACE_UNROLL
  for (int i = 0; i < kPositions; ++i) taps[i] = axis.neighbours<R>(first + i * kThreads);
  MILLRACE_ROLLED
  for (int line = 0; line < lines; ++line) {
    T values[kPositions][2];
    MILLRACE_UNROLL
    for (int i = 0; i < kPositions; ++i) {
      values[i][0] = source[from.starts[line] + taps[i].inputs[0] * from.stride];
      values[i][1] = source[from.starts[line] + taps[i].inputs[1] * from.stride];
    }
    MILLRACE_UNROLL
    for (int i = 0; i < kPositions; ++i) {
      const int x = first + i * kThreads;
      R sum = taps[i].weights[0] * widen(values[i][0]);
      if (taps[i].weights[1] != 0) sum += taps[i].weights[1] * widen(values[i][1]);
      if (x < axis.outputs) target[to.starts[line] + x * to.stride] = narrow<T>(sum);
    }
  }
}

}  // namespace

template <class T>
Status launch_lines(const Problem& problem, const T* source, T* target, const Context& context) {
  const Axis& axis = problem.axes[kWidth];
  const auto lines = static_cast<int>(problem.lines());
  const Lines from = lines_of(problem, problem.source);
  const Lines to = lines_of(problem, problem.target);
  if (axis.filter == Filter::kLinear && !axis.is_transposed) {
    return launch(context, linear_lines_kernel<T>,
                  {ceil_div(axis.outputs, kThreads * kPositions), kThreads}, shorten(axis), from,
                  to, lines, source, target);
  }
  const Divisor groups(ceil_div(lines, kGroupLines));
  return launch(context, lines_kernel<T>,
                {ceil_div(axis.targets(), kThreads) * groups.value, kThreads}, shorten(axis), from,
                to, lines, groups, source, target);
}

#define MILLRACE_LINES(T) \
  template Status launch_lines(const Problem&, const T*, T*, const Context&);
MILLRACE_FOR_FILTERED_TYPES(MILLRACE_LINES)

}  // namespace millrace::resize
