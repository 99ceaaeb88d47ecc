// How the copying kernel cuts a compact target into aligned words, and those into periods.
#pragma once

#include <optional>

#include "../core/context.h"
#include "../core/divisor.h"
#include "../core/view.h"
#include "inverse.h"
#include "problem.h"

namespace millrace::resize {

inline constexpr int kWordBytes = 16;

// How a target's index gives its source's: in fixed point where that is exact, or else by the
// axis's own rule. The gradient of shrinking inverts the rule, and leaves gaps that have no source.
enum class Mapping : std::uint8_t { kFixedPoint, kRule, kInverse };

// Where an element of the target comes from.
struct Origin {
  int offset;
  bool exists = true;

  MILLRACE_HOST_DEVICE Origin operator+(Origin other) const {
    return {offset + other.offset, exists && other.exists};
  }
};

struct CopiedAxis {
  ShortAxis axis;
  Divisor targets;
  uint64_t step;  // in fixed point, where that gives the same indices as `axis` does; otherwise 0
  uint64_t start;
  InverseAxis inverse;
  int stride;

  template <Mapping kMapping>
  [[nodiscard]] MILLRACE_HOST_DEVICE Origin origin(uint32_t target) const {
    if constexpr (kMapping == Mapping::kFixedPoint) {
      const uint64_t at = target * step + start;
      return {std::min(static_cast<int>(at >> 32), axis.inputs - 1) * stride};
    } else if constexpr (kMapping == Mapping::kRule) {
      return {axis.nearest(static_cast<int>(target)) * stride};
    } else {
      const auto [first, end] = inverse.window(target);
      return {first * stride, end > first};
    }
  }
};

// A period is a whole number of planes and of words, so each has the same pattern of offsets. Only
// one that holds all the planes may end within a word.
struct Periods {
  std::array<CopiedAxis, 3> axes;
  Divisor planes;
  Divisor channels;
  Divisor row_size;
  int batch_stride;
  int plane_stride;
  int channel_stride;
  int64_t source_stride;  // from one period to the next

  int word_items;  // kWordBytes of elements, or a single one
  int64_t total;   // elements in the target
  int64_t words;   // whole aligned words in it
  int head;        // elements before the first word
  int period_words;
  Divisor period_blocks;

  int repeats;  // periods in which a thread makes the same word
  int64_t blocks;
  Mapping mapping;
};

// Whether a gradient only moves elements, and fills the gaps between them with zeros.
bool has_inverse_mapping(const Problem& problem);

// How many of the `bytes` at `data` lie before the first start of a line.
int bytes_to_line(const void* data, int64_t bytes);

// Whether the target's aligned words are the source's, in order.
bool is_plain_copy(const Problem& problem, const View& source, const View& target);

// Joins adjacent channels into the widest element that their count and alignment allow, and returns
// its size in bytes.
int join_channels(Problem& problem, const View& source, const View& target);

// Where planes are too few to share offsets, cuts them into as many equal ones as the outermost
// axis's ratio allows: 1080 rows to 720 are 360 planes of 3 rows to 2.
void split_planes(Problem& problem);

// The axis that periods repeat along. With one batch, the planes take its place.
struct OuterAxis {
  decltype(&Problem::planes) size;
  decltype(&Strides::plane) stride;
};
inline OuterAxis outer_axis(const Problem& problem) {
  return problem.batches > 1 ? OuterAxis{&Problem::batches, &Strides::batch}
                             : OuterAxis{&Problem::planes, &Strides::plane};
}

// For a problem without periods: a length along that axis whose slices have them, or else 0.
int64_t slice_length(Problem problem, int element_bytes);

// Nothing, if the target is not compact or a period is too large for 32-bit offsets.
std::optional<Periods> find_periods(const Problem& problem, int element_bytes, const void* target,
                                    const Device& device);

}  // namespace millrace::resize
