// The filter for windows that are too long for a tile's tables, or too few to fill the device.
//
// A team of threads makes one target element. Its members deal out the window's columns and rows,
// work out each weight as they come to it, and add up their sums in a fixed tree. Teams for
// neighbouring channels are interleaved, so that loads coalesce in either layout.
#include <bit>

#include "../core/launch.cuh"
#include "kernels.h"

namespace millrace::resize {
namespace {

constexpr int kThreads = 256;
constexpr int kColumnsInFlight = 8;
constexpr int kLeastTapsPerThread = 48;  // fewer do not pay for finding the windows

// A thread's index, from its fastest digit to its slowest. All are powers of two.
struct Teams {
  int channels;
  int columns;
  int rows;
  int per_block;
  int64_t chunks;  // of `channels` channels
  int64_t count;   // target pixels times chunks
};

// These are called, not inlined: three copies of every filter would leave no registers.
template <class R>
__device__ __noinline__ Taps<R> find_taps(const Axis& axis, int64_t target) {
  return {axis, target};
}

template <class R>
__device__ __noinline__ R find_shaped_weight(Taps<R> taps, const Axis& axis, int64_t target,
                                             int64_t source) {
  return taps.weight(axis, target, source);
}

template <class R>
MILLRACE_DEVICE R find_weight(const Taps<R>& taps, const Axis& axis, int64_t target,
                              int64_t source) {
  const bool is_flat =
      axis.filter == Filter::kNearest || (axis.filter == Filter::kArea && !axis.is_transposed);
  return is_flat ? taps.gain : find_shaped_weight(taps, axis, target, source);
}

// One member's share of the sum. It holds the weights of a few columns while it walks the rows.
// The running total is f64 whatever the dtype, because a long f32 sum stalls.
template <class T>
MILLRACE_DEVICE double sum_share(const Problem& problem, const Teams& teams, const int64_t (&at)[3],
                                 int column, int row, const T* source) {
  using R = Real<T>;
  __shared__ R column_weights[kColumnsInFlight][kThreads];
  const auto& [depth, height, width] = problem.axes;
  const auto& strides = problem.source.spatial;
  const Taps<R> slices = find_taps<R>(depth, at[kDepth]);
  const Taps<R> rows = find_taps<R>(height, at[kHeight]);
  const Taps<R> columns = find_taps<R>(width, at[kWidth]);
  const int64_t spacing = teams.columns * strides[kWidth];
  double total = 0;
  for (int64_t x = columns.window.first + column; x < columns.window.end;) {
    const T* from = source + x * strides[kWidth];
    int count = 0;
    MILLRACE_ROLLED
    for (; count < kColumnsInFlight && x < columns.window.end; ++count, x += teams.columns) {
      column_weights[count][threadIdx.x] = find_weight(columns, width, at[kWidth], x);
    }
    for (int64_t z = slices.window.first; z < slices.window.end; ++z) {
      const R slice_weight = find_weight(slices, depth, at[kDepth], z);
      for (int64_t y = rows.window.first + row; y < rows.window.end; y += teams.rows) {
        const R row_weight = slice_weight * find_weight(rows, height, at[kHeight], y);
        if (row_weight == 0) continue;
        const T* line = from + z * strides[kDepth] + y * strides[kHeight];
        T values[kColumnsInFlight] = {};
        MILLRACE_UNROLL
        for (int i = 0; i < kColumnsInFlight; ++i) {
          if (i < count) values[i] = line[i * spacing];
        }
        R sum = 0;
        MILLRACE_UNROLL
        for (int i = 0; i < kColumnsInFlight; ++i) {
          const R weight = i < count ? column_weights[i][threadIdx.x] : 0;
          if (weight != 0) sum += weight * widen(values[i]);
        }
        total += row_weight * sum;
      }
    }
  }
  return total;
}

template <class T>
__global__ void __launch_bounds__(kThreads, 3)
    general_kernel(const __grid_constant__ Problem problem, const Teams teams,
                   const T* __restrict__ source, T* __restrict__ target) {
  __shared__ double sums[kThreads];
  const int members = teams.columns * teams.rows;
  const int lane = threadIdx.x % teams.channels;
  const int member = threadIdx.x / teams.channels % members;
  const int team = threadIdx.x / teams.channels / members;

  for (int64_t first = int64_t{blockIdx.x} * teams.per_block; first < teams.count;
       first += int64_t{gridDim.x} * teams.per_block) {
    Digits digits{first + team};
    const int64_t channel = digits.next(teams.chunks) * teams.channels + lane;
    int64_t at[3];
    MILLRACE_UNROLL
    for (int axis = kWidth; axis >= kDepth; --axis)
      at[axis] = digits.next(problem.axes[axis].targets());
    const int64_t plane = digits.next(problem.planes);
    const int64_t batch = digits.rest;
    const bool exists = batch < problem.batches && channel < problem.channels;

    double sum = 0;
    if (exists) {
      sum = sum_share(problem, teams, at, member % teams.columns, member / teams.columns,
                      source + problem.source.offset(batch, plane, channel));
    }
    for (int half = members / 2; half > 0; half /= 2) {
      if (member >= half && member < 2 * half) sums[threadIdx.x] = sum;
      __syncthreads();
      if (member < half) sum += sums[threadIdx.x + half * teams.channels];
    }
    if (exists && member == 0) {
      target[problem.target.offset(batch, plane, channel) + problem.target.offset(at)] =
          narrow<T>(static_cast<Real<T>>(sum));
    }
    __syncthreads();
  }
}

Teams form_teams(const Problem& problem) {
  const auto at_most = [](int64_t wanted, int limit) {
    return static_cast<int>(std::bit_floor<uint64_t>(std::clamp<int64_t>(wanted, 1, limit)));
  };
  const int64_t column_taps = max_span(problem.axes[kWidth], 1);
  const int64_t row_taps = max_span(problem.axes[kHeight], 1);
  const int64_t taps = column_taps * row_taps * max_span(problem.axes[kDepth], 1);
  Teams teams{};
  teams.channels = at_most(2 * problem.channels - 1, 16);
  const int members = at_most(taps / kLeastTapsPerThread, kThreads / teams.channels);
  const int64_t coalesced = std::min<int64_t>(column_taps, kWarpSize / teams.channels);
  teams.columns = at_most(std::max(coalesced, column_taps / kColumnsInFlight), members);
  teams.rows = at_most(row_taps, members / teams.columns);
  teams.per_block = kThreads / (teams.channels * teams.columns * teams.rows);
  teams.chunks = ceil_div(problem.channels, teams.channels);
  teams.count = problem.target_rows() * problem.axes[kWidth].targets() * teams.chunks;
  return teams;
}

}  // namespace

template <class T>
Status launch_general(const Problem& problem, const T* source, T* target, const Context& context) {
  const Teams teams = form_teams(problem);
  const int64_t blocks = std::min(ceil_div(teams.count, teams.per_block), kMaxBlocks);
  return launch(context, general_kernel<T>, {blocks, kThreads}, problem, teams, source, target);
}

#define MILLRACE_GENERAL(T) \
  template Status launch_general(const Problem&, const T*, T*, const Context&);
MILLRACE_FOR_FILTERED_TYPES(MILLRACE_GENERAL)

}  // namespace millrace::resize
