// Plain `linear` in one or two dimensions, where a blend would save no work or its tables would not
// pay: shrinking, and small problems.
//
// A thread finds the four taps of one target element, and makes that element of several slabs.
#include "../core/launch.cuh"
#include "address.cuh"
#include "kernels.h"
#include "tuning.h"

namespace millrace::resize {
namespace {

constexpr int kTaps = 4;

template <class R>
struct Corners {
  int offsets[kTaps];
  R weights[kTaps];

  MILLRACE_DEVICE Corners(const Slabs& slabs, const Strides& strides, int y, int x) {
    const auto rows = slabs.height.neighbours<R>(y);
    const auto columns = slabs.width.neighbours<R>(x);
    MILLRACE_UNROLL
    for (int k = 0; k < kTaps; ++k) {
      offsets[k] = rows.inputs[k / 2] * static_cast<int>(strides.spatial[kHeight]) +
                   columns.inputs[k % 2] * static_cast<int>(strides.spatial[kWidth]);
      weights[k] = rows.weights[k / 2] * columns.weights[k % 2];
    }
  }
};

// Makes an element of kCount slabs, with all their loads in flight together.
template <int kCount, class T, class R>
MILLRACE_DEVICE void filter_slabs(const Slabs& slabs, const Corners<R>& corners, const T*& source,
                                  T*& target) {
  T values[kCount][kTaps];
  MILLRACE_UNROLL
  for (int slab = 0; slab < kCount; ++slab, source += slabs.source_leap) {
    MILLRACE_UNROLL
    for (int k = 0; k < kTaps; ++k)
      values[slab][k] = load_readonly<1>(advance(source, corners.offsets[k]))[0];
  }
  if constexpr (kCount > 1) finish_issuing_loads();
  MILLRACE_UNROLL
  for (int slab = 0; slab < kCount; ++slab, target += slabs.target_leap) {
    R sum = 0;
    MILLRACE_UNROLL
    for (int k = 0; k < kTaps; ++k) {
      const R weight = corners.weights[k];
      if (weight != 0) sum = fma(weight, static_cast<R>(widen(values[slab][k])), sum);
    }
    *target = narrow<T>(sum);
  }
}

template <class T>
__global__ void __launch_bounds__(kDirectThreads,
                                  resident_blocks(kDirectThreads,
                                                  resident_direct_blocks(sizeof(T))))
    direct_kernel(const __grid_constant__ Problem problem, const __grid_constant__ Slabs slabs,
                  const T* source, T* target) {
  const auto [run, block] = slabs.slab_blocks.divmod(blockIdx.x);
  const int index = block * kDirectThreads + threadIdx.x;
  if (index >= slabs.size) return;
  const auto [pixel, channel] = slabs.channels.divmod(index);
  const auto [row, x] = slabs.columns.divmod(pixel);
  const auto [plane, y] = slabs.rows.divmod(row);
  const Corners<Real<T>> corners(slabs, problem.source, y, x);

  const int64_t first = int64_t{run} * slabs.run_planes;
  source += problem.source.offset(0, first + plane, channel);
  target += problem.target.offset(0, first + plane, channel) + problem.target.offset({0, y, x});
  int left = min(int64_t{slabs.run_planes}, problem.planes - first) - plane;
  MILLRACE_ROLLED
  for (; left > (kSlabsInFlight - 1) * slabs.planes; left -= kSlabsInFlight * slabs.planes)
    filter_slabs<kSlabsInFlight>(slabs, corners, source, target);
  MILLRACE_ROLLED
  for (; left > 0; left -= slabs.planes) filter_slabs<1>(slabs, corners, source, target);
}

}  // namespace

template <class T>
Status launch_direct(const Problem& problem, const Slabs& slabs, const T* source, T* target,
                     const Context& context) {
  return launch(context, direct_kernel<T>, {slabs.blocks, kDirectThreads}, problem, slabs, source,
                target);
}

#define MILLRACE_DIRECT(T) \
  template Status launch_direct(const Problem&, const Slabs&, const T*, T*, const Context&);
MILLRACE_FOR_FILTERED_TYPES(MILLRACE_DIRECT)

}  // namespace millrace::resize
