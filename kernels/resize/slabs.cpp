#include "slabs.h"

#include <bit>
#include <cstdlib>
#include <limits>

#include "tuning.h"

namespace millrace::resize {
namespace {

constexpr int64_t kMostOffset = std::numeric_limits<int32_t>::max() / 2;

int64_t plane_size(const Problem& problem) {
  return problem.axes[kHeight].targets() * problem.target_row_size();
}

bool has_two_taps(const Axis& axis) {
  return (axis.filter == Filter::kLinear && !axis.is_transposed) || axis.is_identity();
}

// Whether it is the gradient of a nearest mode that made at most so many copies of an input.
bool sums_copies(const Axis& axis, int64_t most) {
  return axis.filter == Filter::kNearest && axis.is_transposed && axis.is_rational &&
         axis.outputs <= most * axis.inputs;
}

bool has_stencil(const Problem& problem) {
  const Axis& height = problem.axes[kHeight];
  const Axis& width = problem.axes[kWidth];
  if (!width.is_transposed) return has_two_taps(height) && has_two_taps(width);
  if (height.is_single()) return sums_copies(width, kTuning.most_segment_taps);
  return sums_copies(height, kBoxSide) && sums_copies(width, kBoxSide);
}

bool is_served(const Problem& problem) {
  const auto serves = [&](int index) {
    const Axis& axis = problem.axes[index];
    return is_short(axis) &&
           (axis.sources() + kBoxSide) * std::abs(problem.source.spatial[index]) <= kMostOffset;
  };
  return has_stencil(problem) && problem.batches == 1 && problem.axes[kDepth].is_single() &&
         serves(kHeight) && serves(kWidth) && plane_size(problem) <= kMostOffset;
}

bool has_packs(const Problem& problem) {
  return problem.axes[kWidth].inputs * problem.channels % 4 == 0;
}

// Halves gain most from a blend, where it loads them in packs.
bool copies_beat_a_blend(const Problem& problem, int element_bytes) {
  const Axis& height = problem.axes[kHeight];
  const Axis& width = problem.axes[kWidth];
  const bool is_half = element_bytes == 2;
  if (height.is_single())
    return !is_half || problem.channels % 4 != 0 || sums_copies(width, kSegmentTaps);
  return !(is_half && has_packs(problem)) &&
         height.outputs * width.outputs >=
             least_box_area(element_bytes) * height.inputs * width.inputs;
}

bool beats_a_blend(const Problem& problem, int element_bytes, const Device& device) {
  if (problem.axes[kWidth].is_transposed) return copies_beat_a_blend(problem, element_bytes);
  if (problem.planes * plane_size(problem) <=
      int64_t{kTuning.few_direct_targets} * device.multiprocessors)
    return true;
  const Axis& width = problem.axes[kWidth];
  const double least = has_packs(problem) ? kTuning.least_packed_shrink : kTuning.least_shrink;
  const double finding_taps = kTuning.planes_per_search / static_cast<double>(problem.planes);
  return problem.axes[kHeight].step * width.step >= least * (1 + finding_taps);
}

}  // namespace

std::optional<Slabs> choose_slabs(const Problem& problem, int element_bytes, const Device& device) {
  if (!is_served(problem) || !beats_a_blend(problem, element_bytes, device)) return std::nullopt;
  const int64_t planes =
      std::min(ceil_div(kTuning.least_slab_size, plane_size(problem)), problem.planes);
  const int64_t size = planes * plane_size(problem);
  const int64_t slab_blocks = ceil_div(size, kDirectThreads);
  const int64_t count = ceil_div(problem.planes, planes);
  const int64_t wanted_blocks = int64_t{kTuning.least_direct_blocks} * device.multiprocessors;
  const auto repeats = static_cast<int64_t>(std::bit_floor<uint64_t>(
      std::clamp<int64_t>(slab_blocks * count / wanted_blocks, 1, kTuning.most_slabs)));
  const auto inverse_of = [&](int axis) {
    return problem.axes[kWidth].is_transposed ? InverseAxis(problem.axes[axis]) : InverseAxis();
  };
  return Slabs{.height = shorten(problem.axes[kHeight]),
               .width = shorten(problem.axes[kWidth]),
               .inverse_height = inverse_of(kHeight),
               .inverse_width = inverse_of(kWidth),
               .channels = Divisor(problem.channels),
               .columns = Divisor(problem.axes[kWidth].targets()),
               .rows = Divisor(problem.axes[kHeight].targets()),
               .planes = static_cast<int>(planes),
               .size = static_cast<int>(size),
               .slab_blocks = Divisor(slab_blocks),
               .run_planes = static_cast<int>(repeats * planes),
               .source_leap = planes * problem.source.plane,
               .target_leap = planes * problem.target.plane,
               .blocks = slab_blocks * ceil_div(count, repeats)};
}

}  // namespace millrace::resize
