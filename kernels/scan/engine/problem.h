// The shape of a scan: which lines there are, and where each operand keeps them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>

#include "../../core/axes.h"

namespace millrace::scan {

enum Operand : std::uint8_t { kInput, kOutput, kIndices, kInitial, kFinal, kOperands };

// One number for each operand, in elements.
using Offsets = std::array<int64_t, kOperands>;

// An absent operand has stride 0, as `initial` and `final` do along the scan.
struct Axis {
  int64_t size = 1;
  Offsets strides{};
};

// A line is one run of the scan along `along`. The other axes count the lines.
struct Problem {
  Axes<kOperands> batch;  // what strides kept from merging into `outer` or `inner`
  Axis outer;
  Axis along;
  Axis inner;  // of size 1 unless the output's lines are interleaved
  bool exclusive = false;
  bool reverse = false;

  [[nodiscard]] int64_t lines() const { return batch.count() * outer.size * inner.size; }
};

// Compact row-major tensors of shape (outer, length, inner), scanned along `length`.
inline Problem dense_problem(int64_t outer, int64_t length, int64_t inner) {
  const int64_t slab = length * inner;
  return {.batch = {},
          .outer = {outer, {slab, slab, slab, inner, inner}},
          .along = {length, {inner, inner, inner, 0, 0}},
          .inner = {inner, {1, 1, 1, 1, 1}}};
}

// Tensors of any strides, with at most 8 `others` axes, which are reordered. Lines are independent,
// so they may be taken in the order of the output's memory.
inline Problem strided_problem(const Axis& along, std::span<Axis> others) {
  Problem problem;
  problem.along = along;
  const auto spacing = [](const Axis& axis) { return std::abs(axis.strides[kOutput]); };
  for (size_t sorted = 1; sorted < others.size(); ++sorted) {
    for (size_t i = sorted; i > 0 && spacing(others[i - 1]) < spacing(others[i]); --i) {
      std::swap(others[i - 1], others[i]);
    }
  }
  Axes<kOperands> merged;
  for (const Axis& axis : others) merged.push(axis.size, axis.strides);
  const auto axis_at = [&](int i) { return Axis{merged.sizes[i], merged.strides[i]}; };
  const auto step = [&](int i, Operand operand) { return std::abs(merged.strides[i][operand]); };

  int rank = merged.rank;
  if (rank > 0 && (along.size <= 1 || step(rank - 1, kOutput) < std::abs(along.strides[kOutput]))) {
    problem.inner = axis_at(--rank);
  }
  if (rank == 0) return problem;

  // `outer` is where the input is densest, unless that leaves too little to share a block's work.
  constexpr int64_t kEnoughElements = 1024;
  int densest = rank - 1;
  int longest = rank - 1;
  for (int i = rank - 2; i >= 0; --i) {
    if (step(i, kInput) < step(densest, kInput)) densest = i;
    if (merged.sizes[i] > merged.sizes[longest]) longest = i;
  }
  const bool is_enough = merged.sizes[densest] * along.size * problem.inner.size >= kEnoughElements;
  const int outer = is_enough ? densest : longest;
  problem.outer = axis_at(outer);
  for (int i = 0; i < rank; ++i) {
    if (i != outer) problem.batch.push(merged.sizes[i], merged.strides[i]);
  }
  return problem;
}

}  // namespace millrace::scan
