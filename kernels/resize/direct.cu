// Plain `linear` in one or two dimensions, where a blend would save no work or its tables would not
// pay: shrinking, and small problems. Also the gradient of a nearest mode that enlarged.
//
// A thread finds the taps of one target element, and makes that element of several slabs.
#include "../core/launch.cuh"
#include "address.cuh"
#include "kernels.h"
#include "tuning.h"

namespace millrace::resize {
namespace {

// The taps of `linear`.
template <class R>
struct Corners {
  static constexpr int kTaps = 4;
  static constexpr int kResident = resident_direct_blocks(sizeof(R));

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

  [[nodiscard]] MILLRACE_DEVICE static bool has(int /*k*/) { return true; }
  MILLRACE_DEVICE void add(R& sum, int k, R value) const {
    if (weights[k] != 0) sum = fma(weights[k], value, sum);
  }
};

// The outputs that a nearest mode copied one input to, at most kBoxSide along each axis.
template <class R>
struct Box {
  static constexpr int kTaps = kBoxSide * kBoxSide;
  static constexpr int kResident = resident_box_blocks(sizeof(R));

  int offsets[kTaps];
  int height;
  int width;

  MILLRACE_DEVICE Box(const Slabs& slabs, const Strides& strides, int y, int x) {
    const auto rows = slabs.inverse_height.window(y);
    const auto columns = slabs.inverse_width.window(x);
    height = rows.size();
    width = columns.size();
    MILLRACE_UNROLL
    for (int k = 0; k < kTaps; ++k) {
      offsets[k] = (rows.first + k / kBoxSide) * static_cast<int>(strides.spatial[kHeight]) +
                   (columns.first + k % kBoxSide) * static_cast<int>(strides.spatial[kWidth]);
    }
  }

  [[nodiscard]] MILLRACE_DEVICE bool has(int k) const {
    return k / kBoxSide < height && k % kBoxSide < width;
  }
  MILLRACE_DEVICE static void add(R& sum, int /*k*/, R value) { sum += value; }
};

// The same along a single line, where they may be more.
template <class R>
struct Segment {
  static constexpr int kResident = resident_direct_blocks(sizeof(R));

  ShortAxis::Window window;
  int stride;

  MILLRACE_DEVICE Segment(const Slabs& slabs, const Strides& strides, int /*y*/, int x)
      : window(slabs.inverse_width.window(x)), stride(static_cast<int>(strides.spatial[kWidth])) {}
};

// Makes an element of kCount slabs, with all their loads in flight together.
template <int kCount, class T, class Stencil>
MILLRACE_DEVICE void filter_slabs(const Slabs& slabs, const Stencil& stencil, const T*& source,
                                  T*& target) {
  T values[kCount][Stencil::kTaps] = {};
  MILLRACE_UNROLL
  for (int slab = 0; slab < kCount; ++slab, source += slabs.source_leap) {
    MILLRACE_UNROLL
    for (int k = 0; k < Stencil::kTaps; ++k) {
      const T* tap = advance(source, stencil.offsets[k]);
      if (stencil.has(k)) values[slab][k] = load_readonly<1>(tap)[0];
    }
  }
  if constexpr (kCount > 1) finish_issuing_loads();
  MILLRACE_UNROLL
  for (int slab = 0; slab < kCount; ++slab, target += slabs.target_leap) {
    Real<T> sum = 0;
    MILLRACE_UNROLL
    for (int k = 0; k < Stencil::kTaps; ++k)
      stencil.add(sum, k, static_cast<Real<T>>(widen(values[slab][k])));
    *target = narrow<T>(sum);
  }
}

// A segment's taps come kSegmentTaps at a time.
template <int kCount, class T, class R>
MILLRACE_DEVICE void filter_slabs(const Slabs& slabs, const Segment<R>& segment, const T*& source,
                                  T*& target) {
  R sums[kCount] = {};
  MILLRACE_ROLLED
  for (int first = segment.window.first; first < segment.window.end; first += kSegmentTaps) {
    T values[kCount][kSegmentTaps] = {};
    MILLRACE_UNROLL
    for (int k = 0; k < kSegmentTaps; ++k) {
      const T* tap = advance(source, (first + k) * segment.stride);
      MILLRACE_UNROLL
      for (int slab = 0; slab < kCount; ++slab, tap += slabs.source_leap) {
        if (k == 0 || first + k < segment.window.end) values[slab][k] = load_readonly<1>(tap)[0];
      }
    }
    MILLRACE_UNROLL
    for (int i = 0; i < kCount * kSegmentTaps; ++i)
      sums[i % kCount] += widen(values[i % kCount][i / kCount]);
  }
  MILLRACE_UNROLL
  for (int slab = 0; slab < kCount; ++slab, target += slabs.target_leap)
    *target = narrow<T>(sums[slab]);
  source += kCount * slabs.source_leap;
}

template <class T, class Stencil>
__global__ void __launch_bounds__(kDirectThreads,
                                  resident_blocks(kDirectThreads, Stencil::kResident))
    direct_kernel(const __grid_constant__ Problem problem, const __grid_constant__ Slabs slabs,
                  const T* source, T* target) {
  const auto [run, block] = slabs.slab_blocks.divmod(blockIdx.x);
  const int index = block * kDirectThreads + threadIdx.x;
  if (index >= slabs.size) return;
  const auto [pixel, channel] = slabs.channels.divmod(index);
  const auto [row, x] = slabs.columns.divmod(pixel);
  const auto [plane, y] = slabs.rows.divmod(row);
  const Stencil stencil(slabs, problem.source, y, x);

  const int64_t first = int64_t{run} * slabs.run_planes;
  source += problem.source.offset(0, first + plane, channel);
  target += problem.target.offset(0, first + plane, channel) + problem.target.offset({0, y, x});
  int left = min(int64_t{slabs.run_planes}, problem.planes - first) - plane;
  MILLRACE_ROLLED
  for (; left > (kSlabsInFlight - 1) * slabs.planes; left -= kSlabsInFlight * slabs.planes)
    filter_slabs<kSlabsInFlight>(slabs, stencil, source, target);
  MILLRACE_ROLLED
  for (; left > 0; left -= slabs.planes) filter_slabs<1>(slabs, stencil, source, target);
}

}  // namespace

template <class T>
Status launch_direct(const Problem& problem, const Slabs& slabs, const T* source, T* target,
                     const Context& context) {
  const auto go = [&](auto kernel) {
    return launch(context, kernel, {slabs.blocks, kDirectThreads}, problem, slabs, source, target);
  };
  if constexpr (sizeof(T) > 1) {
    if (problem.axes[kWidth].is_transposed) {
      return go(problem.axes[kHeight].is_single() ? direct_kernel<T, Segment<Real<T>>>
                                                  : direct_kernel<T, Box<Real<T>>>);
    }
  }
  return go(direct_kernel<T, Corners<Real<T>>>);
}

#define MILLRACE_DIRECT(T) \
  template Status launch_direct(const Problem&, const Slabs&, const T*, T*, const Context&);
MILLRACE_FOR_FILTERED_TYPES(MILLRACE_DIRECT)

}  // namespace millrace::resize
