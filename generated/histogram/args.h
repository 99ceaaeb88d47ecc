// Generated from spec/ by `./run generate`. Do not edit.
//
// The arguments of the histogram family's ops, after the entry has checked them against the spec.
#pragma once

#include "../../kernels/core/view.h"

namespace millrace::histogram {

// Counts samples into bins, which exactly one of the bounds, range and edges describes.
struct HistogramArgs {
  View samples;  // [*batch, n]
  View weights;  // [*batch, n], optional
  View range;    // [*batch, 1, 2], optional
  View edges;    // [E], optional
  View counts;   // [*batch, bins]
  bool accumulate{};
  double lower{};
  double upper{};
};

// Counts points into a grid of bins, which exactly one of the bounds, range and edges describes.
struct HistogramddArgs {
  View samples;  // [*batch, n, rank(bins)]
  View weights;  // [*batch, n], optional
  View range;    // [*batch, rank(bins), 2], optional
  View edges;    // [E], optional
  View counts;   // [*batch, *bins]
  bool accumulate{};
  List<double, 8> lower{};
  List<double, 8> upper{};
};

// Counts how often each integer from 0 to bins - 1 occurs.
struct BincountArgs {
  View samples;  // [*batch, n]
  View weights;  // [*batch, n], optional
  View counts;   // [*batch, bins]
  bool accumulate{};
};

// Finds the smallest and the largest finite sample, or 0 and 1 where there is none.
struct MinmaxArgs {
  View samples;  // [*batch, n, *point]
  View range;    // [*batch, D, 2]
};

}  // namespace millrace::histogram
