// Generated from spec/ by `./run generate`. Do not edit.
//
// The arguments of the permute family's ops, after the entry has checked them against the spec.
#pragma once

#include "../../kernels/core/view.h"

namespace millrace::permute {

// Copies a tensor with its axes reordered, bit for bit.
struct PermuteArgs {
  View input;   // [*source]
  View output;  // [*target]
  List<int32_t, 32> perm{};
};

// Turns a dense rows x cols matrix into its dense cols x rows transpose in the same memory.
struct TransposeInPlaceArgs {
  View matrix;  // [rows, cols]
};

// Copies out one index of one axis, bit for bit.
struct SelectArgs {
  View input;   // [*outer, B, *inner]
  View output;  // [*outer, *inner]
  int axis{};
  int64_t index{};
};

}  // namespace millrace::permute
