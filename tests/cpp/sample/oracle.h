// Sampling as the manual words it, in f64, one tap at a time. It shares no code with the library.
#pragma once

#include <array>
#include <vector>

#include "support/harness.h"

namespace millrace::testing::sampling {

using Values = std::vector<double>;

// Results, each with the sum of its terms' magnitudes, which bounds its rounding error.
struct Expected {
  Values values;
  Values magnitudes;

  explicit Expected(int64_t count) : values(count), magnitudes(count) {}
};

struct Answers {
  Expected output;
  Expected grad_input;
  Expected grad_grid;
};

// All tensors are row-major.
Answers sample(const millrace_grid_sample_options& options, const Sizes& input_shape,
               const Sizes& target, const Values& input, const Values& grid,
               const Values& grad_output);

// For each point of `target`: its base coordinates in (x, y, z) order, then 1.
std::vector<Values> bases_of(const Sizes& target, bool align_corners);

// Each point's index, in (x, y, z) order.
Sizes index_of(int64_t point, const Sizes& target);

}  // namespace millrace::testing::sampling
