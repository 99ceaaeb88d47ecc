// A resize or its gradient, in the one form that every kernel takes.
#pragma once

#include <array>

#include "axis.h"

namespace millrace::resize {

// The spatial axes. A problem of lower rank has leading axes of size 1.
inline constexpr int kDepth = 0;
inline constexpr int kHeight = 1;
inline constexpr int kWidth = 2;

struct Strides {
  int64_t batch = 0;
  int64_t plane = 0;
  std::array<int64_t, 3> spatial{};
  int64_t channel = 0;
};

// Both tensors are [batches, planes, depth, height, width, channels]. Channels-last images are
// planes with channels; dense ones are N * C planes of one channel. There are several batches only
// where N and C do not merge. A row is the width * channels elements at one depth and height.
struct Problem {
  int64_t batches = 1;
  int64_t planes = 1;
  int64_t channels = 1;
  std::array<Axis, 3> axes{};
  Strides source;
  Strides target;

  [[nodiscard]] int64_t target_rows() const {
    return batches * planes * axes[kDepth].targets() * axes[kHeight].targets();
  }
  [[nodiscard]] int64_t target_row_size() const { return axes[kWidth].targets() * channels; }
};

// Whether the elements of each row are adjacent in memory.
inline bool has_compact_rows(const Strides& strides, int64_t width, int64_t channels) {
  return (channels == 1 || strides.channel == 1) &&
         (width == 1 || strides.spatial[kWidth] == channels);
}

}  // namespace millrace::resize
