// The ends of each column of samples.
//
// A team of threads takes a part of a row in a band of dimensions: one thread for the shortest
// rows, and up to a block for long ones. Its threads are laid out as the samples are, dimension
// first, so loads coalesce and each thread stays in one column. A contiguous column is read in
// 16-byte words. The threads then meet in shared memory, column by column, and warps reduce the
// columns. If rows were cut into parts, the same kernel runs again on the parts' ends. Many
// columns of a few samples have a kernel of their own.
#include "minmax.cuh"

#include <cub/warp/warp_reduce.cuh>

#include "../core/instantiate.h"
#include "../core/launch.cuh"
#include "../core/overlap.cuh"
#include "../core/vec.cuh"
#include "minmax_plan.h"

namespace millrace::histogram {
namespace {

struct Hull {
  template <class T>
  MILLRACE_DEVICE Ends<T> operator()(Ends<T> a, Ends<T> b) const {
    return {std::min(a.lowest, b.lowest), std::max(a.highest, b.highest)};
  }
};

// Takes in kCount units of N samples. For those that are not `wanted` it reads the first again,
// which changes nothing.
template <int N, int kCount, class T, class Wanted>
MILLRACE_DEVICE void take_round(Ends<T>& ends, const T* from, int64_t jump, Wanted wanted) {
  Vec<T, N> units[kCount];
  MILLRACE_UNROLL
  for (int i = 0; i < kCount; ++i) {
    const T* unit = wanted(i) ? from + i * jump : from;
    // The parts' ends are f64, and are written after the launch that reads them has begun.
    units[i] = std::is_same_v<T, f64> ? load<N>(unit) : load_readonly<N>(unit);
  }
  // Words of bytes would be unpacked first, and spill.
  if constexpr (sizeof(T) > 1 || N == 1) finish_issuing_loads();
  MILLRACE_UNROLL
  for (int i = 0; i < kCount * N; ++i) ends.add(units[i / N][i % N]);
}

// Takes in units first, first + step, ... below `count`, each of N samples and `stride` apart.
template <int N, int kInFlight, class T>
MILLRACE_DEVICE void take(Ends<T>& ends, const T* samples, int64_t stride, int64_t first, int step,
                          int64_t count) {
  constexpr int kLast = std::min(kInFlight, kLastMinmaxLoads);
  const T* from = samples + first * stride;
  const int64_t jump = step * stride;
  int64_t left = count - first;
#pragma unroll 1
  for (; left >= kInFlight * step; left -= kInFlight * step, from += kInFlight * jump)
    take_round<N, kInFlight>(ends, from, jump, [](int) { return true; });
#pragma unroll 1
  for (int rest = static_cast<int>(left); rest > 0; rest -= kLast * step, from += kLast * jump)
    take_round<N, kLast>(ends, from, jump, [=](int i) { return i * step < rest; });
}

template <class T>
MILLRACE_DEVICE Ends<T> read_column(const T* column, const Columns& columns, int first, int step) {
  Ends<T> ends;
  const int64_t n = columns.n;
  if (columns.point_stride != 1) {
    take<1, minmax_samples(sizeof(T))>(ends, column, columns.point_stride, first, step, n);
    return ends;
  }
  constexpr int kWide = kVecSize<T>;
  const auto skew = static_cast<int64_t>(reinterpret_cast<std::uintptr_t>(column) % 16 / sizeof(T));
  const int64_t head = std::min(n, (kWide - skew) % kWide);
  const int64_t words = (n - head) / kWide;
  take<kWide, kMinmaxWords>(ends, column + head, kWide, first, step, words);
  const auto fringe = static_cast<int>(n - words * kWide);
  for (int i = first; i < fringe; i += step) ends.add(column[i < head ? i : i + words * kWide]);
  return ends;
}

struct Place {
  int64_t row;
  int64_t dim;
  int part;
};

// Where a column of one of this block's teams lies. There is none if `dim` is past the last.
MILLRACE_DEVICE Place locate(const Columns& columns, const Teams& teams, u32 member, u32 dim) {
  const int64_t team = int64_t{blockIdx.x} * teams.per_block + member;
  if (member >= static_cast<u32>(teams.per_block) || team >= teams.count) {
    return {0, columns.dims, 0};
  }
  if (teams.bands * teams.parts == 1) return {team, dim, 0};
  const int64_t whole = team / teams.bands;
  return {whole / teams.parts, team % teams.bands * teams.width.value + dim,
          static_cast<int>(whole % teams.parts)};
}

// A part with no finite sample leaves NaNs, which the second pass drops in turn.
template <class T>
MILLRACE_DEVICE void write(const Columns& columns, const Teams& teams, const Place& place,
                           Ends<T> ends, f64* results) {
  if (teams.parts == 1) return columns.write(results, place.row, place.dim, ends.range());
  const auto lowest = static_cast<f64>(ends.lowest);
  const auto highest = static_cast<f64>(ends.highest);
  constexpr f64 kNone = std::numeric_limits<f64>::quiet_NaN();
  store(results + 2 * ((place.row * columns.dims + place.dim) * teams.parts + place.part),
        lowest <= highest ? Vec<f64, 2>{lowest, highest} : Vec<f64, 2>{kNone, kNone});
}

template <class T>
__global__ void __launch_bounds__(kMinmaxThreads,
                                  resident_blocks(kMinmaxThreads, kResidentMinmaxBlocks))
    reduce_columns(const __grid_constant__ Columns columns, const __grid_constant__ Teams teams,
                   const T* samples, f64* results) {
  auto* found = dynamic_shared<Ends<T>>();
  const u32 depth = 1U << teams.depth_bits;
  if (teams.parts > 1) admit_next_kernel();

  // Read. A thread that has a column to itself is then done.
  const auto [line, dim] = teams.width.divmod(threadIdx.x);
  const u32 member = line >> teams.depth_bits;
  if (const Place place = locate(columns, teams, member, dim); place.dim < columns.dims) {
    const T* column =
        samples + columns.batch.offsets(place.row)[0] + place.dim * columns.dim_stride;
    const u32 phase = line & (depth - 1);
    wait_for_kernel_ahead();
    const Ends<T> ends = read_column(column, columns, static_cast<int>(place.part * depth + phase),
                                     static_cast<int>(teams.parts * depth));
    if (depth == 1) return write(columns, teams, place, ends, results);
    found[(member * teams.width.value + dim) * depth + phase] = ends;
  }
  if (depth == 1) return;
  __syncthreads();

  // Reduce, with up to a warp of neighbouring threads on each column.
  const int lane_bits = min(teams.depth_bits, 5);
  const u32 column = threadIdx.x >> lane_bits;
  const u32 lane = threadIdx.x - (column << lane_bits);
  const auto [team, band_dim] = teams.width.divmod(column);
  const Place place = locate(columns, teams, team, band_dim);
  const bool exists = place.dim < columns.dims;
  Ends<T> ends;
  for (u32 i = lane; exists && i < depth; i += kWarpSize) {
    ends = Hull{}(ends, found[column * depth + i]);
  }
  typename cub::WarpReduce<Ends<T>>::TempStorage unused;  // a whole warp reduces by shuffles
  ends = cub::WarpReduce<Ends<T>>(unused).HeadSegmentedReduce(ends, lane == 0, Hull{});
  if (exists && lane == 0) write(columns, teams, place, ends, results);
}

// Short columns leave a thread too little to wait for, so it takes several, a block apart.
template <class T>
__global__ void __launch_bounds__(kMinmaxThreads,
                                  resident_blocks(kMinmaxThreads, kResidentMinmaxBlocks))
    reduce_short_columns(const __grid_constant__ Columns columns, const ShortColumns layout,
                         const T* samples, f64* results) {
  const u32 first = blockIdx.x * kShortColumns * kMinmaxThreads + threadIdx.x;
  const T* starts[kShortColumns];
  MILLRACE_UNROLL
  for (int k = 0; k < kShortColumns; ++k) {
    const auto [row, dim] = layout.dims.divmod(min(first + k * kMinmaxThreads, layout.count - 1));
    starts[k] = samples + row * columns.batch.strides[0][0] + dim * columns.dim_stride;
  }

  // Past a column's end, its last sample is read again.
  Ends<T> ends[kShortColumns];
  const auto n = static_cast<int>(columns.n);
#pragma unroll 1
  for (int point = 0; point < n; point += kShortColumnLoads) {
    T values[kShortColumnLoads][kShortColumns];
    MILLRACE_UNROLL
    for (int i = 0; i < kShortColumnLoads; ++i) {
      const int64_t offset = min(point + i, n - 1) * columns.point_stride;
      MILLRACE_UNROLL
      for (int k = 0; k < kShortColumns; ++k)
        values[i][k] = load_readonly<1>(starts[k] + offset)[0];
    }
    MILLRACE_UNROLL
    for (int i = 0; i < kShortColumnLoads * kShortColumns; ++i)
      ends[i % kShortColumns].add(values[i / kShortColumns][i % kShortColumns]);
  }

  MILLRACE_UNROLL
  for (int k = 0; k < kShortColumns; ++k) {
    const u32 column = first + k * kMinmaxThreads;
    const auto [lowest, highest] = ends[k].range();
    if (column < layout.count) store(results + 2 * u64{column}, Vec<f64, 2>{lowest, highest});
  }
}

template <class T>
Status reduce(const Context& context, const Columns& columns, const Teams& teams, const T* samples,
              f64* results, bool overlaps = false) {
  const int members = teams.per_block * static_cast<int>(teams.width.value << teams.depth_bits);
  const LaunchShape shape{.blocks = ceil_div(teams.count, teams.per_block),
                          .threads = round_up(members, kWarpSize),
                          .shared_bytes = members * sizeof(Ends<T>),
                          .overlaps = overlaps};
  return launch(context, reduce_columns<T>, shape, columns, teams, samples, results);
}

}  // namespace

template <class T>
Status find_ends(const MinmaxArgs& args, const MinmaxPlan& plan, const Context& context) {
  const T* samples = args.samples.as<const T>();
  f64* range = args.range.as<f64>();
  const ShortColumns& layout = plan.short_columns;
  if (layout.count > 0 && is_aligned(range, sizeof(Vec<f64, 2>))) {
    return launch(context, reduce_short_columns<T>,
                  {ceil_div(layout.count, kShortColumns * kMinmaxThreads), kMinmaxThreads},
                  plan.columns, layout, samples, range);
  }
  if (plan.teams.parts == 1) return reduce(context, plan.columns, plan.teams, samples, range);
  f64* partials = context.at(plan.partials);
  MILLRACE_TRY(reduce(context, plan.columns, plan.teams, samples, partials));
  return reduce<f64>(context, plan.partial_columns, plan.partial_teams, partials, range,
                     /*overlaps=*/true);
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
