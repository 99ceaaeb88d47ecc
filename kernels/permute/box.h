// The shape of a tile, on either device.
//
// Memory is quick only in runs of neighbouring bytes. The input's runs lie along some axes and the
// output's along others, so a tile is a box that takes in enough of both. That one rule gives a
// square for a matrix, a strip of pixels for three channels, and a hypercube for many short axes.
#pragma once

#include <algorithm>

#include "copy.h"

namespace millrace::permute {

// Some of a copy's axes, innermost first.
struct AxisList : List<uint8_t, kMaxAxes> {
  void push(int axis) { items[size++] = static_cast<uint8_t>(axis); }
  [[nodiscard]] bool contains(int axis) const { return std::find(begin(), end(), axis) != end(); }
};

inline constexpr int kNoAxis = -1;

using Extents = std::array<int, kMaxAxes>;

// At most two axes are cut, that is, have an extent above 1 and below their size. On each side, a
// cut axis is the outermost of the run, or else the outermost of those that count the runs.
struct Box {
  Extents extents;
  AxisList input_run;             // it may have small gaps, go backwards or repeat elements
  AxisList output_run;            // its elements are evenly spaced, by the stride of axis 0
  int next_input_axis = kNoAxis;  // along which the next tile continues the input's runs
};

// The axes along which the input is close to contiguous. None, if its elements lie far apart.
AxisList input_chain(const Copy& copy);

// The most bytes that a box's input may take up. An axis that is taken whole has no ragged last
// tile, and lets the run go on into the next axis, which may be worth more.
struct Budget {
  int usual;
  int to_finish_axis;
};

// The largest box within the budget that has runs of similar length.
Box choose_box(const Copy& copy, const Budget& budget);

}  // namespace millrace::permute
