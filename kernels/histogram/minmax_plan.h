// The columns that minmax reduces, and how they are dealt to threads.
#pragma once

#include <limits>

#include "../../generated/histogram/args.h"
#include "../core/axes.h"
#include "../core/context.h"
#include "../core/divisor.h"
#include "../core/element.h"
#include "../core/status.h"
#include "tuning.h"

namespace millrace::histogram {

// minmax reduces `n` points to two ends in each of `rows` x `dims` columns.
struct Columns {
  int64_t rows = 0;
  int64_t n = 0;
  int64_t dims = 1;
  int64_t point_stride = 0;
  int64_t dim_stride = 0;
  int64_t range_dim_stride = 0;
  int64_t range_end_stride = 0;
  Axes<2> batch;  // of samples and range

  MILLRACE_HOST_DEVICE void write(f64* range, int64_t row, int64_t dim,
                                  const std::array<f64, 2>& ends) const {
    f64* to = range + batch.offsets(row)[1] + dim * range_dim_stride;
    to[0] = ends[0];
    to[range_end_stride] = ends[1];
  }
};

// The smallest and the largest finite sample so far, in the narrowest type with arithmetic.
template <class T>
struct Ends {
  using Value = decltype(+widen(T{}));

  Value lowest = std::numeric_limits<Value>::max();
  Value highest = std::numeric_limits<Value>::lowest();

  MILLRACE_HOST_DEVICE void add(T sample) {
    const Value x = widen(sample);
#ifdef __CUDA_ARCH__
    if constexpr (std::is_same_v<Value, f32>) {
      const f32 finite = fmaf(x, 0, x);  // or NaN, which these two pass over
      lowest = fminf(lowest, finite);
      highest = fmaxf(highest, finite);
      return;
    }
#endif
    bool counts = true;
    if constexpr (kIsFloat<T>) counts = std::fabs(x) <= std::numeric_limits<Value>::max();
    lowest = counts & (x < lowest) ? x : lowest;
    highest = counts & (x > highest) ? x : highest;
  }

  // Ends that are still in the wrong order have met no finite sample. Adding zero takes -0 to +0,
  // so that it does not matter which of the two came first.
  [[nodiscard]] MILLRACE_HOST_DEVICE std::array<f64, 2> range() const {
    if (lowest > highest) return {0, 1};
    return {static_cast<f64>(lowest + 0), static_cast<f64>(highest + 0)};
  }
};

// A team of threads reads one part of one row, in a band of neighbouring dimensions.
struct Teams {
  Divisor width;       // dimensions in a band
  int depth_bits = 0;  // of the threads to a column
  int per_block = 1;
  int64_t bands = 1;
  int64_t parts = 1;
  int64_t count = 0;
};

// Columns that are numbered as the ends of a dense range are.
struct ShortColumns {
  u32 count = 0;  // 0 if the problem is not of this class
  Divisor dims;
};

struct MinmaxPlan {
  Workspace workspace;
  Columns columns;
  Teams teams;
  ShortColumns short_columns;
  // The ends of the parts, if there are several, are the samples of a second pass.
  Slot<f64> partials;
  Columns partial_columns;
  Teams partial_teams;
};

Status make_plan(const MinmaxArgs& args, const Device& device, MinmaxPlan& plan);

}  // namespace millrace::histogram
