// The largest problems of this family, and how their points are numbered.
#pragma once

#include <algorithm>

#include "../core/divisor.h"
#include "../core/status.h"
#include "problem.h"

namespace millrace::sample {

inline constexpr i64 kMaxAxis = i64{1} << 30;          // leaves an int room for taps past the edge
inline constexpr i64 kMaxPoints = (i64{1} << 31) - 1;  // of one image, where they are numbered

// Turns a point's number within its image back into its index.
struct Numbering {
  Divisor width, height;

  template <int kRank>
  [[nodiscard]] MILLRACE_HOST_DEVICE Index index_of(u32 number) const {
    const auto [row, x] = width.divmod(number);
    if constexpr (kRank == 2) return {static_cast<int>(x), static_cast<int>(row), 0};
    const auto [z, y] = height.divmod(row);
    return {static_cast<int>(x), static_cast<int>(y), static_cast<int>(z)};
  }
};

inline constexpr i64 kMaxGrid = (i64{1} << 31) - 1;  // blocks in a launch

inline Status check_blocks(i64 blocks) {
  if (blocks <= kMaxGrid) return {};
  return unsupported("the problem must fit ", kMaxGrid, " thread blocks, got ", blocks);
}

inline Status check_axes(const char* name, const View& view) {
  if (std::ranges::max(view.sizes()) <= kMaxAxis) return {};
  return unsupported(name, " must have no axis longer than ", kMaxAxis, ", got ", view.sizes());
}

// The `rank` axes that end before axis `end`, innermost first.
inline Index extent_of(const View& view, int end, int rank) {
  Index extent{1, 1, 1};
  for (int a = 0; a < rank; ++a) extent[a] = static_cast<int>(view.shape[end - 1 - a]);
  return extent;
}

inline Status number_points(const char* name, const Index& target, Numbering& numbering) {
  if (volume(target) > kMaxPoints) {
    return unsupported(name, " must have at most ", kMaxPoints, " points per image, got ",
                       volume(target));
  }
  numbering = {Divisor(std::max(target[0], 1)), Divisor(std::max(target[1], 1))};
  return {};
}

}  // namespace millrace::sample
