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

template <class T>
__global__ void __launch_bounds__(kThreads)
    lines_kernel(const ShortAxis axis, const __grid_constant__ Lines from,
                 const __grid_constant__ Lines to, int lines, const Divisor groups,
                 const T* __restrict__ source, T* __restrict__ target) {
  using R = Real<T>;
  const auto [block, group] = groups.divmod(blockIdx.x);
  const int x = block * kThreads + threadIdx.x;
  if (x >= axis.targets()) return;
  const int first = group * kGroupLines;

  const Taps<R, int> taps(axis, x);
  R sums[kGroupLines] = {};
  MILLRACE_ROLLED
  for (int j = taps.window.first; j < taps.window.end; ++j) {
    T values[kGroupLines] = {};
    MILLRACE_UNROLL
    for (int i = 0; i < kGroupLines; ++i) {
      if (first + i < lines) values[i] = source[from.starts[first + i] + j * from.stride];
    }
    const R weight = taps.weight(axis, x, j);
    MILLRACE_UNROLL
    for (int i = 0; i < kGroupLines; ++i) {
      if (weight != 0) sums[i] += weight * widen(values[i]);
    }
  }
  MILLRACE_UNROLL
  for (int i = 0; i < kGroupLines; ++i) {
    if (first + i < lines) target[to.starts[first + i] + x * to.stride] = narrow<T>(sums[i]);
  }
}

}  // namespace

template <class T>
Status launch_lines(const Problem& problem, const T* source, T* target, const Context& context) {
  const Axis& axis = problem.axes[kWidth];
  const auto lines = static_cast<int>(problem.lines());
  const Divisor groups(ceil_div(lines, kGroupLines));
  return launch(context, lines_kernel<T>,
                {ceil_div(axis.targets(), kThreads) * groups.value, kThreads}, shorten(axis),
                lines_of(problem, problem.source), lines_of(problem, problem.target), lines, groups,
                source, target);
}

#define MILLRACE_LINES(T) \
  template Status launch_lines(const Problem&, const T*, T*, const Context&);
MILLRACE_FOR_FILTERED_TYPES(MILLRACE_LINES)

}  // namespace millrace::resize
