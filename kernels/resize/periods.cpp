#include "periods.h"

#include <bit>
#include <cstdlib>
#include <limits>
#include <numeric>
#include <utility>

#include "tuning.h"

namespace millrace::resize {
namespace {

constexpr int64_t kInt32Max = std::numeric_limits<int32_t>::max();

// To give every thread all its repeats, even where a period must be several planes.
constexpr int kPlanesEnough = 16;

uint64_t fixed_point_step(const Axis& axis) {
  if (axis.is_rational) {
    // Rounding up adds less than outputs / 2^32, and positions are multiples of 1 / (2 outputs).
    if (2 * axis.outputs * axis.outputs >= int64_t{1} << 32) return 0;
    return ceil_div(static_cast<uint64_t>(axis.inputs) << 32, axis.outputs);
  }
  // An explicit step qualifies if its products in f64 are exact too.
  const double scaled = axis.step * 0x1p31;
  const bool is_exact =
      scaled == std::floor(scaled) && scaled * static_cast<double>(axis.outputs) < 0x1p52;
  return is_exact ? 2 * static_cast<uint64_t>(scaled) : 0;
}

CopiedAxis inverted_axis(const Axis& axis, int64_t stride) {
  return {shorten(axis), Divisor(axis.inputs), 0, 0, InverseAxis(axis), static_cast<int>(stride)};
}

CopiedAxis copied_axis(const Axis& axis, int64_t stride) {
  const uint64_t step = fixed_point_step(axis);
  return {shorten(axis),
          Divisor(axis.outputs),
          step,
          axis.shift > 0 ? ceil_div(step, 2) : 0,
          {},
          static_cast<int>(stride)};
}

int64_t plane_size(const Problem& problem) {
  return problem.axes[kDepth].targets() * problem.axes[kHeight].targets() *
         problem.target_row_size();
}

// In one step along the outer axis.
int64_t inner_planes(const Problem& problem) { return problem.batches > 1 ? problem.planes : 1; }

// Whether a tensor of the target's sizes with these strides is one run of memory, in order.
bool is_compact(const Problem& problem, const Strides& strides) {
  int64_t expected = 1;
  const auto follows = [&expected](int64_t size, int64_t stride) {
    return std::exchange(expected, expected * size) == stride || size == 1;
  };
  bool all = follows(problem.channels, strides.channel);
  for (int axis = kWidth; axis >= kDepth; --axis) {
    all = all && follows(problem.axes[axis].targets(), strides.spatial[axis]);
  }
  return all && follows(problem.planes, strides.plane) && follows(problem.batches, strides.batch);
}

// Whether a word's elements would come from so far apart that a warp's loads span many lines.
bool has_far_sources(const Problem& problem, int element_bytes) {
  const auto shrink = [&](int axis) {
    return static_cast<double>(problem.axes[axis].sources()) /
           static_cast<double>(problem.axes[axis].targets());
  };
  const bool spans_rows = problem.target_row_size() * element_bytes <= kWordBytes;
  const double step = shrink(kWidth) * (spans_rows ? shrink(kHeight) : 1);
  const auto planes = static_cast<double>(problem.batches * problem.planes);
  return problem.channels * element_bytes < kWordBytes && step >= kLeastFarStep &&
         step * element_bytes * planes >= kLeastFarBytes;
}

int word_items_of(const Problem& problem, int element_bytes) {
  return has_far_sources(problem, element_bytes) ? 1 : kWordBytes / element_bytes;
}

// The planes in a period: enough for whole words and for several blocks, or else all of them. 0 if
// offsets within it, or in the start of the next, which its last word may reach, do not fit 32
// bits.
int64_t period_planes(const Problem& problem, int element_bytes, int word_items) {
  const int64_t least = inner_planes(problem);
  const int64_t size = least * plane_size(problem);
  // Whole lines keep every warp's store aligned, where there are planes enough.
  const int line_items = kLineBytes / kWordBytes * word_items;
  int64_t whole = line_items / std::gcd(size, int64_t{line_items});
  const int64_t available =
      problem.batches * problem.planes / least / copy_repeats(element_bytes, word_items);
  while (whole > available && whole > 1 && whole / 2 * size % word_items == 0) whole /= 2;
  const int64_t count =
      std::min(whole * ceil_div(kTuning.least_period_words * word_items, whole * size),
               problem.batches * problem.planes / least);
  const Strides& strides = problem.source;
  const int64_t outer = strides.*outer_axis(problem).stride;
  const int64_t reached = count + ceil_div(line_items, size);
  auto reach = static_cast<double>(reached) * static_cast<double>(std::abs(outer));
  reach += static_cast<double>((least - 1) * std::abs(strides.plane) +
                               (problem.channels - 1) * std::abs(strides.channel));
  for (int axis = 0; axis < 3; ++axis) {
    if (!is_short(problem.axes[axis])) return 0;
    reach +=
        static_cast<double>((problem.axes[axis].sources() - 1) * std::abs(strides.spatial[axis]));
  }
  return reach <= kInt32Max && count * size + line_items <= kInt32Max ? count * least : 0;
}

}  // namespace

bool has_inverse_mapping(const Problem& problem) {
  return std::ranges::all_of(problem.axes, [](const Axis& axis) {
    const bool is_whole =
        axis.step == std::floor(axis.step) &&
        axis.step * static_cast<double>(axis.outputs) == static_cast<double>(axis.inputs);
    return axis.filter == Filter::kNearest && (axis.is_rational || is_whole) &&
           axis.outputs <= axis.inputs && is_short(axis);
  });
}

int bytes_to_line(const void* data, int64_t bytes) {
  return static_cast<int>(
      std::min<uint64_t>(-reinterpret_cast<uintptr_t>(data) % kLineBytes, bytes));
}

bool is_plain_copy(const Problem& problem, const View& source, const View& target) {
  const auto apart =
      reinterpret_cast<uintptr_t>(source.data) - reinterpret_cast<uintptr_t>(target.data);
  return problem.is_identity() && apart % kWordBytes == 0 && is_compact(problem, problem.source) &&
         is_compact(problem, problem.target);
}

int join_channels(Problem& problem, const View& source, const View& target) {
  if (problem.source.channel != 1 || problem.target.channel != 1) return source.element_bytes;
  const auto for_each_count = [&problem](auto visit) {
    visit(problem.channels);
    for (Strides* strides : {&problem.source, &problem.target}) {
      visit(strides->batch);
      visit(strides->plane);
      for (int64_t& stride : strides->spatial) visit(stride);
    }
  };
  uint64_t bits =
      16 | reinterpret_cast<uintptr_t>(source.data) | reinterpret_cast<uintptr_t>(target.data);
  for_each_count([&](int64_t count) { bits |= count * source.element_bytes; });
  const int bytes = 1 << std::countr_zero(bits);
  for_each_count([&](int64_t& count) { count /= bytes / source.element_bytes; });
  return bytes;
}

void split_planes(Problem& problem) {
  Axis& axis = problem.axes[kDepth].targets() > 1
                   ? problem.axes[kDepth]
                   : problem.axes[problem.axes[kHeight].targets() > 1 ? kHeight : kWidth];
  const auto index = &axis - problem.axes.data();
  const int64_t source_stride = problem.source.spatial[index];
  const int64_t target_stride = problem.target.spatial[index];
  if (problem.batches > 1 || problem.planes >= kPlanesEnough || !is_short(axis)) return;
  if (problem.planes > 1 && (problem.source.plane != axis.sources() * source_stride ||
                             problem.target.plane != axis.targets() * target_stride))
    return;
  if (!axis.is_rational &&
      fixed_point_step(axis) * axis.outputs != static_cast<uint64_t>(axis.inputs) << 32)
    return;
  const int64_t parts = std::gcd(axis.inputs, axis.outputs);
  axis.inputs /= parts;
  axis.outputs /= parts;
  problem.planes *= parts;
  problem.source.plane = axis.sources() * source_stride;
  problem.target.plane = axis.targets() * target_stride;
}

int64_t slice_length(Problem problem, int element_bytes) {
  if (!is_compact(problem, problem.target)) return 0;
  for (int64_t& length = problem.*outer_axis(problem).size; length > 1;) {
    length = ceil_div(length, 2);
    if (period_planes(problem, element_bytes, word_items_of(problem, element_bytes)) > 0)
      return length;
  }
  return 0;
}

std::optional<Periods> find_periods(const Problem& problem, int element_bytes, const void* target,
                                    const Device& device) {
  const int word_items = word_items_of(problem, element_bytes);
  const int64_t planes =
      is_compact(problem, problem.target) ? period_planes(problem, element_bytes, word_items) : 0;
  if (planes == 0) return std::nullopt;

  const Strides& strides = problem.source;
  Periods periods{};
  const bool is_inverse =
      !problem.is_identity() && std::ranges::any_of(problem.axes, &Axis::is_transposed);
  for (int axis = 0; axis < 3; ++axis)
    periods.axes[axis] =
        (is_inverse ? inverted_axis : copied_axis)(problem.axes[axis], strides.spatial[axis]);
  const bool has_steps =
      std::ranges::all_of(periods.axes, [](const CopiedAxis& axis) { return axis.step != 0; });
  periods.mapping =
      is_inverse ? Mapping::kInverse : (has_steps ? Mapping::kFixedPoint : Mapping::kRule);
  periods.planes = Divisor(inner_planes(problem));
  periods.channels = Divisor(problem.channels);
  periods.row_size = Divisor(problem.target_row_size());
  periods.batch_stride = static_cast<int>(strides.*outer_axis(problem).stride);
  periods.plane_stride = static_cast<int>(strides.plane);
  periods.channel_stride = static_cast<int>(strides.channel);
  periods.source_stride = planes / periods.planes.value * periods.batch_stride;

  periods.total = problem.batches * problem.planes * plane_size(problem);
  periods.word_items = word_items;
  if (word_items * element_bytes == kWordBytes)
    periods.head = bytes_to_line(target, periods.total * element_bytes) / element_bytes;
  periods.words = (periods.total - periods.head) / word_items;
  periods.period_words = static_cast<int>(ceil_div(planes * plane_size(problem), word_items));

  periods.period_blocks =
      Divisor(ceil_div(std::clamp<int64_t>(periods.words, 1, periods.period_words), kCopyThreads));
  // Threads make fewer words if that gives every multiprocessor a block.
  const int64_t least_threads = int64_t{device.multiprocessors} * kCopyThreads;
  periods.repeats = copy_repeats(element_bytes, word_items);
  while (periods.repeats > words_in_flight(element_bytes, word_items) &&
         periods.words < periods.repeats * least_threads)
    periods.repeats /= 2;
  periods.blocks =
      periods.period_blocks.value *
      ceil_div(periods.total, int64_t{periods.repeats} * periods.period_words * word_items);
  return periods;
}

}  // namespace millrace::resize
