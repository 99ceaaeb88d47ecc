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
constexpr int kRowsInFlight = 4;
constexpr int kLeastTapsPerThread = 16;  // fewer do not pay for finding the windows

// A thread's index, from its fastest digit to its slowest. All are powers of two.
struct Teams {
  int channels;
  int columns;
  int rows;
  int per_block;
  int64_t chunks;  // of `channels` channels
  int64_t count;   // target pixels times chunks
};

// One member's share of the sum. Long sums are f64 whatever the dtype, or they would stall.
template <class T>
MILLRACE_DEVICE double sum_share(const Problem& problem, const Teams& teams, const int64_t (&at)[3],
                                 int column, int row, const T* source) {
  using R = Real<T>;
  const auto& [depth, height, width] = problem.axes;
  const auto& strides = problem.source.spatial;
  const Taps<R> slices(depth, at[kDepth]);
  const Taps<R> rows(height, at[kHeight]);
  const Taps<R> columns(width, at[kWidth]);
  double total = 0;
  for (int64_t z = slices.window.first; z < slices.window.end; ++z) {
    const R slice_weight = slices.weight(depth, at[kDepth], z);
    for (int64_t x = columns.window.first + column; x < columns.window.end; x += teams.columns) {
      const R column_weight = slice_weight * columns.weight(width, at[kWidth], x);
      if (column_weight == 0) continue;
      const T* from = source + z * strides[kDepth] + x * strides[kWidth];
      for (int64_t y = rows.window.first + row; y < rows.window.end;) {
        T values[kRowsInFlight] = {};
        MILLRACE_UNROLL
        for (int i = 0; i < kRowsInFlight; ++i) {
          if (y + i * teams.rows < rows.window.end)
            values[i] = from[(y + i * teams.rows) * strides[kHeight]];
        }
        R sum = 0;
        MILLRACE_UNROLL
        for (int i = 0; i < kRowsInFlight; ++i, y += teams.rows) {
          const R weight =
              y < rows.window.end ? column_weight * rows.weight(height, at[kHeight], y) : 0;
          if (weight != 0) sum += weight * widen(values[i]);
        }
        total += sum;
      }
    }
  }
  return total;
}

template <class T>
__global__ void __launch_bounds__(kThreads)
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
  teams.columns =
      at_most(std::min(column_taps,
                       std::max<int64_t>(kWarpSize / teams.channels,
                                         members * kRowsInFlight / std::max<int64_t>(row_taps, 1))),
              members);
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
