// The nearest modes, which move elements bit for bit and so are compiled once for each width.
//
// A compact target is one flat run of aligned 16-byte words, whatever its width or its offset, and
// a thread gathers one word. The pattern of source offsets repeats after a period of a few planes,
// so the thread works its offsets out once and then makes the same word of further periods.
// Any other target gets the same treatment one element at a time.
#include <bit>
#include <numeric>

#include "../core/divisor.h"
#include "../core/launch.cuh"
#include "../core/vec.cuh"
#include "kernels.h"
#include "tuning.h"

namespace millrace::resize {
namespace {

constexpr int kThreads = 256;
constexpr int64_t kInt32Max = 0x7fffffff;

// Axis::nearest for indices below 2^31, as one product in fixed point wherever that is exact.
struct ShortAxis {
  Axis axis;
  Divisor outputs;
  uint64_t step = 0;  // times 2^32, or 0
  uint64_t start = 0;
  int stride;

  ShortAxis(const Axis& whole, int64_t source_stride)
      : axis(whole), outputs(whole.outputs), stride(static_cast<int>(source_stride)) {
    const double scaled = axis.step * 0x1p31;
    if (axis.is_rational) {
      // Rounding up adds less than outputs / 2^32, and positions are multiples of 1 / (2 outputs).
      if (2 * axis.outputs * axis.outputs >= int64_t{1} << 32) return;
      step = ceil_div(static_cast<uint64_t>(axis.inputs) << 32, axis.outputs);
    } else if (scaled == std::floor(scaled) &&
               scaled * static_cast<double>(axis.outputs) < 0x1p52) {
      step = 2 * static_cast<uint64_t>(scaled);
    }
    if (axis.shift > 0) start = ceil_div(step, 2);
  }

  [[nodiscard]] MILLRACE_DEVICE int offset(uint32_t d) const {
    if (step == 0) return static_cast<int>(axis.nearest(d)) * stride;
    return min(static_cast<int>((d * step + start) >> 32), static_cast<int>(axis.inputs) - 1) *
           stride;
  }
};

// The source's offset for each element of a period of the target.
struct Pattern {
  ShortAxis depth;
  ShortAxis height;
  ShortAxis width;
  Divisor planes;
  Divisor channels;
  Divisor row_size;
  int batch_stride;
  int plane_stride;
  int channel_stride;

  [[nodiscard]] MILLRACE_DEVICE int row_offset(uint32_t row) const {
    const auto [slice, y] = height.outputs.divmod(row);
    const auto [image, z] = depth.outputs.divmod(slice);
    const auto [batch, plane] = planes.divmod(image);
    return batch * batch_stride + plane * plane_stride + depth.offset(z) + height.offset(y);
  }

  [[nodiscard]] MILLRACE_DEVICE int column_offset(uint32_t column) const {
    const auto [x, channel] = channels.divmod(column);
    return width.offset(x) + channel * channel_stride;
  }
};

struct Periods {
  int64_t total;          // elements in the target
  int64_t words;          // whole aligned words in it
  int64_t source_stride;  // from one period to the next
  int head;               // elements before the first word
  int period_words;
  Divisor blocks;  // in a period
  int repeats;
};

// The elements before the first word and after the last.
template <class T>
MILLRACE_DEVICE void copy_ends(const Pattern& pattern, const Periods& periods, const T* source,
                               T* target) {
  const int i = threadIdx.x;
  Digits digits{i < periods.head ? i : i + periods.words * kVecSize<T>};
  if (digits.rest >= periods.total) return;
  T* to = target + digits.rest;
  const auto [row, column] =
      pattern.row_size.divmod(digits.next(periods.period_words * kVecSize<T>));
  *to = source[digits.rest * periods.source_stride + pattern.row_offset(row) +
               pattern.column_offset(column)];
}

template <class T>
__global__ void __launch_bounds__(kThreads)
    copy_words_kernel(const __grid_constant__ Pattern pattern, const Periods periods,
                      const T* __restrict__ source, T* __restrict__ target) {
  constexpr int kItems = kVecSize<T>;
  constexpr int kInFlight = kItems > 4 ? 16 / kItems : 4;
  if (kItems > 1 && blockIdx.x == 0) copy_ends(pattern, periods, source, target);

  const auto [run, block] = periods.blocks.divmod(blockIdx.x);
  const int index = block * kThreads + threadIdx.x;
  if (index >= periods.period_words) return;

  int offsets[kItems];
  auto [row, column] = pattern.row_size.divmod(periods.head + index * kItems);
  int row_offset = pattern.row_offset(row);
  MILLRACE_UNROLL
  for (int i = 0; i < kItems; ++i, ++column) {
    if (i > 0 && column == pattern.row_size.value) {
      column = 0;
      row_offset = pattern.row_offset(++row);
    }
    offsets[i] = row_offset + pattern.column_offset(column);
  }

  const int64_t period = int64_t{run} * periods.repeats;
  int64_t word = period * periods.period_words + index;
  const int64_t end = min(periods.words, word + int64_t{periods.repeats} * periods.period_words);
  source += period * periods.source_stride;
  target += periods.head;
#pragma unroll 1
  for (; word < end; word += int64_t{kInFlight} * periods.period_words) {
    Vec<T, kItems> words[kInFlight];
    MILLRACE_UNROLL
    for (int k = 0; k < kInFlight; ++k, source += periods.source_stride) {
      if (word + int64_t{k} * periods.period_words >= end) break;
      MILLRACE_UNROLL
      for (int i = 0; i < kItems; ++i) words[k][i] = load_readonly<1>(source + offsets[i])[0];
    }
    MILLRACE_UNROLL
    for (int k = 0; k < kInFlight; ++k) {
      const int64_t at = word + int64_t{k} * periods.period_words;
      if (at < end) store(target + at * kItems, words[k]);
    }
  }
}

template <class T>
__global__ void __launch_bounds__(kThreads)
    copy_elements_kernel(const __grid_constant__ Problem problem, int64_t runs, int64_t count,
                         const T* __restrict__ source, T* __restrict__ target) {
  for (int64_t i = int64_t{blockIdx.x} * kThreads + threadIdx.x; i < count;
       i += int64_t{gridDim.x} * kThreads) {
    Digits digits{i};
    const int64_t channel = digits.next(problem.channels);
    int64_t from[3];
    int64_t to[3];
    MILLRACE_UNROLL
    for (int axis = kWidth; axis >= kDepth; --axis) {
      to[axis] = digits.next(problem.axes[axis].outputs);
      from[axis] = problem.axes[axis].nearest(to[axis]);
    }
    const int64_t run = digits.next(runs);
    const T* column =
        source + problem.source.offset(digits.rest, 0, channel) + problem.source.offset(from);
    T* copy = target + problem.target.offset(digits.rest, 0, channel) + problem.target.offset(to);
#pragma unroll 4
    for (int64_t plane = run; plane < problem.planes; plane += runs) {
      copy[plane * problem.target.plane] = column[plane * problem.source.plane];
    }
  }
}

int64_t plane_size(const Problem& problem) {
  return problem.axes[kDepth].outputs * problem.axes[kHeight].outputs * problem.target_row_size();
}

bool has_compact_target(const Problem& problem) {
  const Strides& strides = problem.target;
  int64_t expected = 1;
  const auto follows = [&expected](int64_t size, int64_t stride) {
    return std::exchange(expected, expected * size) == stride || size == 1;
  };
  bool is_compact = follows(problem.channels, strides.channel);
  for (int axis = kWidth; axis >= kDepth; --axis) {
    is_compact = is_compact && follows(problem.axes[axis].outputs, strides.spatial[axis]);
  }
  return is_compact && follows(problem.planes, strides.plane) &&
         follows(problem.batches, strides.batch);
}

// The planes in a period: enough for whole words and for several blocks. 0 if offsets within it, or
// in the start of the next, which its last word may reach, do not fit 32 bits.
int64_t period_planes(const Problem& problem, int word_items) {
  const int64_t least = problem.batches > 1 ? problem.planes : 1;
  const int64_t size = least * plane_size(problem);
  const int64_t whole = word_items / std::gcd(size, int64_t{word_items});
  const int64_t count = whole * ceil_div(kTuning.copy_least_words * word_items, whole * size);
  const Strides& strides = problem.source;
  const int64_t outer = problem.batches > 1 ? strides.batch : strides.plane;
  auto reach =
      static_cast<double>(count + word_items / size + 1) * static_cast<double>(std::abs(outer));
  reach += static_cast<double>((least - 1) * std::abs(strides.plane) +
                               (problem.channels - 1) * std::abs(strides.channel));
  for (int axis = 0; axis < 3; ++axis) {
    if (problem.axes[axis].inputs > kInt32Max) return 0;
    reach += static_cast<double>((problem.axes[axis].inputs - 1) * std::abs(strides.spatial[axis]));
  }
  return reach <= kInt32Max && count * size + word_items <= kInt32Max ? count * least : 0;
}

// Fewer repeats where they would leave the device short of threads.
int64_t repeats_for(int64_t threads, const Device& device) {
  const int resident = device.multiprocessors * device.threads_per_multiprocessor;
  return std::clamp<int64_t>(threads / resident, 1, kTuning.copy_repeats);
}

template <class T>
Status copy(const Problem& problem, const void* from, void* to, const Context& context) {
  constexpr int kItems = kVecSize<T>;
  const auto* source = static_cast<const T*>(from);
  auto* target = static_cast<T*>(to);
  const int64_t total = problem.batches * problem.planes * plane_size(problem);
  const int64_t planes = has_compact_target(problem) ? period_planes(problem, kItems) : 0;
  if (planes == 0) {
    const int64_t runs =
        ceil_div(problem.planes, kItems * repeats_for(total / kItems, context.device));
    const int64_t count = total / problem.planes * runs;
    return launch(context, copy_elements_kernel<T>,
                  {std::min(ceil_div(count, kThreads), kMaxBlocks), kThreads}, problem, runs, count,
                  source, target);
  }

  const Strides& strides = problem.source;
  const bool has_batches = problem.batches > 1;
  const auto short_axis = [&](int axis) {
    return ShortAxis(problem.axes[axis], strides.spatial[axis]);
  };
  const Pattern pattern{
      .depth = short_axis(kDepth),
      .height = short_axis(kHeight),
      .width = short_axis(kWidth),
      .planes = Divisor(has_batches ? problem.planes : 1),
      .channels = Divisor(problem.channels),
      .row_size = Divisor(problem.target_row_size()),
      .batch_stride = static_cast<int>(has_batches ? strides.batch : strides.plane),
      .plane_stride = static_cast<int>(strides.plane),
      .channel_stride = static_cast<int>(strides.channel)};
  Periods periods{};
  periods.total = total;
  periods.head =
      std::min<int64_t>(-reinterpret_cast<uintptr_t>(target) / sizeof(T) % kItems, total);
  periods.words = (total - periods.head) / kItems;
  periods.source_stride = planes / pattern.planes.value * pattern.batch_stride;
  periods.period_words = planes * plane_size(problem) / kItems;
  periods.blocks =
      Divisor(ceil_div(std::clamp<int64_t>(periods.words, 1, periods.period_words), kThreads));
  periods.repeats = repeats_for(periods.words, context.device);
  const int64_t runs = ceil_div(total, int64_t{periods.repeats} * periods.period_words * kItems);
  return launch(context, copy_words_kernel<T>, {runs * periods.blocks.value, kThreads}, pattern,
                periods, source, target);
}

// Joins adjacent channels into the widest element that their count and alignment allow.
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

}  // namespace

Status launch_copy(Problem problem, const View& source, const View& target,
                   const Context& context) {
  switch (join_channels(problem, source, target)) {
    case 1:
      return copy<any8>(problem, source.data, target.data, context);
    case 2:
      return copy<any16>(problem, source.data, target.data, context);
    case 4:
      return copy<any32>(problem, source.data, target.data, context);
    case 8:
      return copy<any64>(problem, source.data, target.data, context);
    default:
      return copy<any128>(problem, source.data, target.data, context);
  }
}

}  // namespace millrace::resize
