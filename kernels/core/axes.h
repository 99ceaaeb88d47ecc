// A run of axes that several tensors share, walked by one flat index.
#pragma once

#include <array>

#include "portable.h"

namespace millrace {

// Axes of size 1 are dropped and neighbours that are compact in every operand are merged, so the
// common layouts end with rank 0 or 1 and cost no division. Trivially copyable: kernels take it.
template <int kOperands, int kCapacity = 8>
struct Axes {
  using Offsets = std::array<int64_t, kOperands>;

  int rank = 0;
  std::array<int64_t, kCapacity> sizes{};
  std::array<Offsets, kCapacity> strides{};

  // Adds an axis inside those that are there.
  void push(int64_t size, const Offsets& stride) {
    if (size == 1) return;
    bool merges = rank > 0;
    for (int k = 0; merges && k < kOperands; ++k) merges = strides[rank - 1][k] == stride[k] * size;
    if (!merges) sizes[rank++] = 1;
    sizes[rank - 1] *= size;
    strides[rank - 1] = stride;
  }

  [[nodiscard]] MILLRACE_HOST_DEVICE int64_t count() const {
    int64_t product = 1;
    for (int axis = 0; axis < rank; ++axis) product *= sizes[axis];
    return product;
  }

  // Each operand's offset at a row-major `index` below count().
  [[nodiscard]] MILLRACE_HOST_DEVICE Offsets offsets(int64_t index) const {
    Offsets result{};
    for (int axis = rank - 1; axis >= 0; --axis) {
      const int64_t outer = axis == 0 ? 0 : index / sizes[axis];
      const int64_t position = index - outer * sizes[axis];
      for (int k = 0; k < kOperands; ++k) result[k] += position * strides[axis][k];
      index = outer;
    }
    return result;
  }
};

}  // namespace millrace
