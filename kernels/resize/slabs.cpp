#include "slabs.h"

#include <bit>
#include <cstdlib>
#include <limits>

#include "tuning.h"

namespace millrace::resize {
namespace {

constexpr int64_t kMostOffset = std::numeric_limits<int32_t>::max() / 2;

int64_t plane_size(const Problem& problem) {
  return problem.axes[kHeight].outputs * problem.target_row_size();
}

bool is_served(const Problem& problem) {
  const auto has_two_taps = [&](int index) {
    const Axis& axis = problem.axes[index];
    const bool is_linear = axis.filter == Filter::kLinear && !axis.is_transposed;
    return (is_linear || axis.is_identity()) && is_short(axis) &&
           (axis.inputs - 1) * std::abs(problem.source.spatial[index]) <= kMostOffset;
  };
  return problem.batches == 1 && problem.axes[kDepth].is_single() && has_two_taps(kHeight) &&
         has_two_taps(kWidth) && plane_size(problem) <= kMostOffset;
}

bool beats_a_blend(const Problem& problem, const Device& device) {
  if (problem.planes * plane_size(problem) <=
      int64_t{kTuning.few_direct_targets} * device.multiprocessors)
    return true;
  const Axis& width = problem.axes[kWidth];
  const bool has_packs = width.inputs * problem.channels % 4 == 0;
  const double least = has_packs ? kTuning.least_packed_shrink : kTuning.least_shrink;
  const double finding_taps = kTuning.planes_per_search / static_cast<double>(problem.planes);
  return problem.axes[kHeight].step * width.step >= least * (1 + finding_taps);
}

}  // namespace

std::optional<Slabs> choose_slabs(const Problem& problem, const Device& device) {
  if (!is_served(problem) || !beats_a_blend(problem, device)) return std::nullopt;
  const int64_t planes =
      std::min(ceil_div(kTuning.least_slab_size, plane_size(problem)), problem.planes);
  const int64_t size = planes * plane_size(problem);
  const int64_t slab_blocks = ceil_div(size, kDirectThreads);
  const int64_t count = ceil_div(problem.planes, planes);
  const int64_t wanted_blocks = int64_t{kTuning.least_direct_blocks} * device.multiprocessors;
  const auto repeats = static_cast<int64_t>(std::bit_floor<uint64_t>(
      std::clamp<int64_t>(slab_blocks * count / wanted_blocks, 1, kTuning.most_slabs)));
  return Slabs{.height = shorten(problem.axes[kHeight]),
               .width = shorten(problem.axes[kWidth]),
               .channels = Divisor(problem.channels),
               .columns = Divisor(problem.axes[kWidth].outputs),
               .rows = Divisor(problem.axes[kHeight].outputs),
               .planes = static_cast<int>(planes),
               .size = static_cast<int>(size),
               .slab_blocks = Divisor(slab_blocks),
               .run_planes = static_cast<int>(repeats * planes),
               .source_leap = planes * problem.source.plane,
               .target_leap = planes * problem.target.plane,
               .blocks = slab_blocks * ceil_div(count, repeats)};
}

}  // namespace millrace::resize
