// An oracle for the family, which moves one element at a time, and a check against it.
#pragma once

#include "support/harness.h"

namespace millrace::testing {

using Bytes = std::vector<std::byte>;
using Order = std::vector<int>;

inline constexpr int kWidths[] = {1, 2, 4, 8, 16};

// An unsigned integer, or a complex128.
millrace_dtype dtype_of_width(int bytes);
int width_of(millrace_dtype dtype);

Bytes random_bytes(int64_t count, uint64_t seed = 1);

// Fills the whole span of a tensor, gaps too, and gives its elements in row-major order.
Bytes fill_randomly(const AnyTensor& tensor);
Bytes elements_of(const AnyTensor& tensor);

Sizes reordered(const Sizes& shape, const Order& perm);
Bytes permuted(const Bytes& elements, const Sizes& shape, const Order& perm);

millrace_permute_options options_of(const Order& perm);

struct PermuteCase {
  millrace_dtype dtype;
  Sizes shape;
  Order perm;
  Layout input = {};
  Layout output = {};
  int threads = 0;
};

::testing::AssertionResult permutes(Where where, const PermuteCase& problem);

}  // namespace millrace::testing
