// How the copying kernel cuts a compact target into aligned words, and those into periods.
#pragma once

#include <optional>

#include "../core/context.h"
#include "../core/divisor.h"
#include "../core/view.h"
#include "problem.h"

namespace millrace::resize {

inline constexpr int kWordBytes = 16;

// The source's offset along one axis of a nearest mode.
struct CopiedAxis {
  ShortAxis axis;
  Divisor outputs;
  uint64_t step;  // times 2^32, where that gives the same indices as `axis` does; otherwise 0
  uint64_t start;
  int stride;

  template <bool kIsFixedPoint>
  [[nodiscard]] MILLRACE_HOST_DEVICE int offset(uint32_t d) const {
    if constexpr (kIsFixedPoint) {
      return std::min(static_cast<int>((d * step + start) >> 32), axis.inputs - 1) * stride;
    } else {
      return axis.nearest(static_cast<int>(d)) * stride;
    }
  }
};

// A period is a whole number of planes and of words, so each has the same pattern of offsets.
struct Periods {
  std::array<CopiedAxis, 3> axes;
  Divisor planes;
  Divisor channels;
  Divisor row_size;
  int batch_stride;
  int plane_stride;
  int channel_stride;
  int64_t source_stride;  // from one period to the next

  int64_t total;  // elements in the target
  int64_t words;  // whole aligned words in it
  int head;       // elements before the first word
  int period_words;
  Divisor period_blocks;

  int64_t blocks;

  [[nodiscard]] bool is_fixed_point() const {
    return std::ranges::all_of(axes, [](const CopiedAxis& axis) { return axis.step != 0; });
  }
};

// Joins adjacent channels into the widest element that their count and alignment allow, and returns
// its size in bytes.
int join_channels(Problem& problem, const View& source, const View& target);

// Where planes are too few to share offsets, cuts them into as many equal ones as the outermost
// axis's ratio allows: 1080 rows to 720 are 360 planes of 3 rows to 2.
void split_planes(Problem& problem);

// Nothing, if the target is not compact or a period is too large for 32-bit offsets.
std::optional<Periods> find_periods(const Problem& problem, int element_bytes, const void* target);

}  // namespace millrace::resize
