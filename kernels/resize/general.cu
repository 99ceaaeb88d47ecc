// The filter for windows that are too long for a tile's tables, or too few to fill the device.
//
// A team of threads makes one target element. Its members deal out the window's columns and rows,
// work out each weight as they come to it, and add up their sums in a fixed tree. Teams for
// neighbouring channels are interleaved, so that loads coalesce in either layout.
//
// Where windows are cut into parts, a team sums one part, and a second launch adds those up.
#include "../core/launch.cuh"
#include "kernels.h"
#include "tuning.h"

namespace millrace::resize {
namespace {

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

// The taps of one part of a window.
template <class R>
MILLRACE_DEVICE Taps<R> find_part(const Problem& problem, const Teams& teams, int axis,
                                  int64_t target, int part) {
  Taps<R> taps = find_taps<R>(problem.axes[axis], target);
  if (teams.parts > 1 && axis == teams.cut_axis) {
    const int64_t size = ceil_div(taps.window.size(), teams.parts);
    taps.window.first += part * size;
    taps.window.end = min(taps.window.end, taps.window.first + size);
  }
  return taps;
}

// One member's share of the sum. It holds the weights of a few columns while it walks the rows.
// The running total is f64 whatever the dtype, because a long f32 sum stalls.
template <class T>
MILLRACE_DEVICE double sum_share(const Problem& problem, const Teams& teams, const int64_t (&at)[3],
                                 int part, int column, int row, const T* source) {
  using R = Real<T>;
  __shared__ R column_weights[kColumnsInFlight][kTeamThreads];
  const auto& [depth, height, width] = problem.axes;
  const auto& strides = problem.source.spatial;
  const Taps<R> slices = find_part<R>(problem, teams, kDepth, at[kDepth], part);
  const Taps<R> rows = find_part<R>(problem, teams, kHeight, at[kHeight], part);
  const Taps<R> columns = find_part<R>(problem, teams, kWidth, at[kWidth], part);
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

// Makes `parts` sums of each window. One sum of a window in several parts is that of its parts.
template <class T>
__global__ void __launch_bounds__(kTeamThreads, kResidentTeamBlocks)
    general_kernel(const __grid_constant__ Problem problem, const Teams teams, int parts,
                   double* partial_sums, const T* __restrict__ source, T* __restrict__ target) {
  __shared__ double sums[kTeamThreads];
  const int members = teams.columns * teams.rows;
  const int lane = threadIdx.x % teams.channels;
  const int member = threadIdx.x / teams.channels % members;
  const int team = threadIdx.x / teams.channels / members;

  for (int64_t first = int64_t{blockIdx.x} * teams.per_block; first < teams.count * parts;
       first += int64_t{gridDim.x} * teams.per_block) {
    Digits digits{first + team};
    const auto part = static_cast<int>(digits.next(parts));
    double* partials = partial_sums + (digits.rest * teams.channels + lane) * teams.parts;
    const int64_t channel = digits.next(teams.chunks) * teams.channels + lane;
    int64_t at[3];
    MILLRACE_UNROLL
    for (int axis = kWidth; axis >= kDepth; --axis)
      at[axis] = digits.next(problem.axes[axis].targets());
    const int64_t plane = digits.next(problem.planes);
    const int64_t batch = digits.rest;
    const bool exists = batch < problem.batches && channel < problem.channels;

    double sum = 0;
    if (exists && parts < teams.parts) {
      for (int i = member; i < teams.parts; i += members) sum += partials[i];
    } else if (exists) {
      sum = sum_share(problem, teams, at, part, member % teams.columns, member / teams.columns,
                      source + problem.source.offset(batch, plane, channel));
    }
    for (int half = members / 2; half > 0; half /= 2) {
      if (member >= half && member < 2 * half) sums[threadIdx.x] = sum;
      __syncthreads();
      if (member < half) sum += sums[threadIdx.x + half * teams.channels];
    }
    if (exists && member == 0 && parts > 1) {
      partials[part] = sum;
    } else if (exists && member == 0) {
      target[problem.target.offset(batch, plane, channel) + problem.target.offset(at)] =
          narrow<T>(static_cast<Real<T>>(sum));
    }
    __syncthreads();
  }
}

}  // namespace

template <class T>
Status launch_general(const Problem& problem, const Teams& teams, const T* source, T* target,
                      const Context& context) {
  const auto sum = [&](int parts) {
    const int64_t blocks = std::min(ceil_div(teams.count * parts, teams.per_block), kMaxBlocks);
    return launch(context, general_kernel<T>, {blocks, kTeamThreads}, problem, teams, parts,
                  context.at(teams.partial_sums), source, target);
  };
  if (teams.parts > 1) MILLRACE_TRY(sum(teams.parts));
  return sum(1);
}

#define MILLRACE_GENERAL(T) \
  template Status launch_general(const Problem&, const Teams&, const T*, T*, const Context&);
MILLRACE_FOR_FILTERED_TYPES(MILLRACE_GENERAL)

}  // namespace millrace::resize
