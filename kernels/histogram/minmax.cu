// The ends of each column of samples.
//
// A block takes a part of a row and `width` neighbouring dimensions. Its threads are laid out as
// the samples are, dimension first, so loads coalesce and each thread stays in one column. A single
// contiguous column is read in 16-byte words. Warps then reduce one column each. If rows were cut
// into parts, a second kernel reduces those.
#include "minmax.cuh"

#include <cub/warp/warp_reduce.cuh>

#include "../core/instantiate.h"
#include "../core/vec.cuh"
#include "crowds.cuh"
#include "output.cuh"
#include "plan.h"

namespace millrace::histogram {
namespace {

struct alignas(16) Interval {
  f64 lowest;
  f64 highest;
};

struct Hull {
  MILLRACE_DEVICE Interval operator()(Interval a, Interval b) const {
    return {a.lowest < b.lowest ? a.lowest : b.lowest,
            a.highest > b.highest ? a.highest : b.highest};
  }
};

// The hull of `count` intervals that lie `stride` apart, for the warp's first lane.
MILLRACE_DEVICE Interval warp_hull(const Interval* intervals, int64_t count, int stride) {
  Interval hull{kLargest, -kLargest};
  for (int64_t i = lane_id(); i < count; i += kWarpSize) hull = Hull{}(hull, intervals[i * stride]);
  cub::WarpReduce<Interval>::TempStorage unused;  // a whole warp reduces by shuffles
  return cub::WarpReduce<Interval>(unused).Reduce(hull, Hull{});
}

// Takes in units first, first + step, ... below `count`, each of N samples and `stride` apart. Past
// the end it reads its first unit again, which changes nothing and spares the loop a tail.
template <int N, int kInFlight, class T>
MILLRACE_DEVICE void take(Ends<T>& ends, const T* samples, int64_t stride, int64_t first,
                          int64_t step, int64_t count) {
#pragma unroll 1
  for (; first < count; first += kInFlight * step) {
    Vec<T, N> units[kInFlight];
    const T* from = samples + first * stride;
    MILLRACE_UNROLL
    for (int i = 0; i < kInFlight; ++i) {
      units[i] = load_readonly<N>(first + i * step < count ? from + i * step * stride : from);
    }
    MILLRACE_UNROLL
    for (int i = 0; i < kInFlight * N; ++i) ends.add(units[i / N][i % N]);
  }
}

template <class T>
MILLRACE_DEVICE Interval read_column(const T* column, const Columns& columns, int64_t first,
                                     int64_t step) {
  Ends<T> ends;
  const int64_t n = columns.n;
  if (columns.point_stride == 1) {
    constexpr int kWide = kVecSize<T>;
    const auto skew =
        static_cast<int64_t>(reinterpret_cast<std::uintptr_t>(column) % 16 / sizeof(T));
    const int64_t head = std::min(n, (kWide - skew) % kWide);
    const int64_t words = (n - head) / kWide;
    take<kWide, kDenseWords>(ends, column + head, kWide, first, step, words);
    for (int64_t i = first; i < n - words * kWide; i += step) {
      ends.add(column[i < head ? i : i + words * kWide]);
    }
  } else {
    take<1, kItems>(ends, column, columns.point_stride, first, step, n);
  }
  if (ends.lowest > ends.highest) return {kLargest, -kLargest};
  return {static_cast<f64>(ends.lowest), static_cast<f64>(ends.highest)};
}

template <class T>
__global__ void __launch_bounds__(kMaxThreads)
    reduce_parts(const __grid_constant__ Columns columns, const T* samples, int64_t parts,
                 u32 width, Interval* partials, f64* range) {
  Interval* found = dynamic_shared<Interval>();
  const u32 depth = blockDim.x / width;  // threads to a column
  const int64_t bands = ceil_div(columns.dims, width);
  for (int64_t item = blockIdx.x; item < columns.rows * parts * bands; item += gridDim.x) {
    const int64_t first_dim = item % bands * width;
    const int64_t part = item / bands % parts;
    const int64_t row = item / bands / parts;
    const auto dims = static_cast<u32>(std::min<int64_t>(width, columns.dims - first_dim));

    if (threadIdx.x % width < dims && threadIdx.x / width < depth) {
      const T* column = samples + columns.batch.offsets(row)[0] +
                        (first_dim + threadIdx.x % width) * columns.dim_stride;
      found[threadIdx.x] =
          read_column(column, columns, part * depth + threadIdx.x / width, parts * depth);
    }
    __syncthreads();

    for (u32 i = threadIdx.x / kWarpSize; i < dims; i += blockDim.x / kWarpSize) {
      const Interval hull = warp_hull(found + i, depth, static_cast<int>(width));
      if (lane_id() != 0) continue;
      if (parts == 1) {
        columns.write(range, row, first_dim + i, hull.lowest, hull.highest);
      } else {
        partials[(row * columns.dims + first_dim + i) * parts + part] = hull;
      }
    }
    __syncthreads();
  }
}

// A block is one warp, and takes one column.
__global__ void join_parts(const __grid_constant__ Columns columns, int64_t parts,
                           const Interval* partials, f64* range) {
  const int64_t column = blockIdx.x;
  const Interval hull = warp_hull(partials + column * parts, parts, 1);
  if (lane_id() != 0) return;
  columns.write(range, column / columns.dims, column % columns.dims, hull.lowest, hull.highest);
}

}  // namespace

template <class T>
Status find_ends(const MinmaxArgs& args, const MinmaxPlan& plan, const Context& context) {
  const Columns& columns = plan.columns;
  const Split& split = plan.split;
  auto* partials = reinterpret_cast<Interval*>(context.at(plan.partials));
  f64* range = args.range.as<f64>();
  const int64_t items = columns.rows * split.parts * ceil_div(columns.dims, plan.width);
  MILLRACE_TRY(launch(context, reduce_parts<T>,
                      shape_for(items, split.threads, split.threads * int{sizeof(Interval)}),
                      columns, args.samples.as<const T>(), split.parts, plan.width, partials,
                      range));
  if (split.parts == 1) return {};
  return launch(context, join_parts, {columns.rows * columns.dims, kWarpSize}, columns, split.parts,
                partials, range);
}

MILLRACE_INSTANTIATE(find_ends, Minmax, f16);
MILLRACE_INSTANTIATE(find_ends, Minmax, bf16);
MILLRACE_INSTANTIATE(find_ends, Minmax, f32);
MILLRACE_INSTANTIATE(find_ends, Minmax, f64);
MILLRACE_INSTANTIATE(find_ends, Minmax, u8);
MILLRACE_INSTANTIATE(find_ends, Minmax, u16);
MILLRACE_INSTANTIATE(find_ends, Minmax, i16);
MILLRACE_INSTANTIATE(find_ends, Minmax, i32);
MILLRACE_INSTANTIATE(find_ends, Minmax, u32);
MILLRACE_INSTANTIATE(find_ends, Minmax, i64);

}  // namespace millrace::histogram
