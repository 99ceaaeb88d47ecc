// The nearest modes, which move elements bit for bit and so are compiled once for each width.
//
// A compact target is one flat run of aligned 16-byte words, whatever its width or its offset, and
// a thread gathers one word. The pattern of source offsets repeats after a period of a few planes,
// so the thread works its offsets out once and then makes the same word of further periods.
// Any other target gets the same treatment one element at a time.
#include "../core/launch.cuh"
#include "address.cuh"
#include "kernels.h"
#include "periods.h"
#include "tuning.h"

namespace millrace::resize {
namespace {

static_assert(kCopyThreads >= kLineBytes + kWordBytes, "one block copies both ragged ends");

// The source's offsets for the rows of a period, and for the columns of a row.
template <bool kIsFixedPoint>
MILLRACE_DEVICE int row_offset(const Periods& periods, uint32_t row) {
  const auto [slice, y] = periods.axes[kHeight].outputs.divmod(row);
  const auto [image, z] = periods.axes[kDepth].outputs.divmod(slice);
  const auto [batch, plane] = periods.planes.divmod(image);
  return batch * periods.batch_stride + plane * periods.plane_stride +
         periods.axes[kDepth].offset<kIsFixedPoint>(z) +
         periods.axes[kHeight].offset<kIsFixedPoint>(y);
}

template <bool kIsFixedPoint>
MILLRACE_DEVICE int column_offset(const Periods& periods, uint32_t column) {
  const auto [x, channel] = periods.channels.divmod(column);
  return periods.axes[kWidth].offset<kIsFixedPoint>(x) + channel * periods.channel_stride;
}

// The elements before the first word and after the last.
template <bool kIsFixedPoint, class T>
MILLRACE_DEVICE void copy_ends(const Periods& periods, const T* source, T* target) {
  const int i = threadIdx.x;
  Digits digits{i < periods.head ? i : i + periods.words * kVecSize<T>};
  if (digits.rest >= periods.total) return;
  T* to = target + digits.rest;
  const auto [row, column] =
      periods.row_size.divmod(digits.next(periods.period_words * kVecSize<T>));
  *to = source[digits.rest * periods.source_stride + row_offset<kIsFixedPoint>(periods, row) +
               column_offset<kIsFixedPoint>(periods, column)];
}

// Makes kCount words a period apart, with all their loads in flight together.
template <int kCount, class T>
MILLRACE_DEVICE void gather_words(const Periods& periods, const int (&offsets)[kVecSize<T>],
                                  const T*& source, T*& target) {
  Vec<T, kVecSize<T>> words[kCount];
  MILLRACE_UNROLL
  for (int k = 0; k < kCount; ++k, source += periods.source_stride) {
    MILLRACE_UNROLL
    for (int i = 0; i < kVecSize<T>; ++i)
      words[k][i] = load_readonly<1>(advance(source, offsets[i]))[0];
  }
  MILLRACE_UNROLL
  for (int k = 0; k < kCount; ++k, target += periods.period_words * kVecSize<T>)
    store_word(target, bit_cast<uint4>(words[k]));
}

template <class T, bool kIsFixedPoint>
__global__ void __launch_bounds__(kCopyThreads, sizeof(T) == 1 ? 3 : 4)
    copy_words_kernel(const __grid_constant__ Periods periods, const T* source, T* target) {
  constexpr int kItems = kVecSize<T>;
  constexpr int kRepeats = copy_repeats(sizeof(T));
  constexpr int kInFlight = std::min(kRepeats, 32 / kItems);  // each element takes a register
  if (blockIdx.x == 0) copy_ends<kIsFixedPoint>(periods, source, target);

  const auto [run, block] = periods.period_blocks.divmod(blockIdx.x);
  const int index = block * kCopyThreads + threadIdx.x;
  if (index >= periods.period_words) return;

  int offsets[kItems];
  auto [row, column] = periods.row_size.divmod(periods.head + index * kItems);
  int row_start = row_offset<kIsFixedPoint>(periods, row);
  MILLRACE_UNROLL
  for (int i = 0; i < kItems; ++i, ++column) {
    if (i > 0 && column == periods.row_size.value) {
      column = 0;
      row_start = row_offset<kIsFixedPoint>(periods, ++row);
    }
    offsets[i] = row_start + column_offset<kIsFixedPoint>(periods, column);
  }

  const int64_t period = int64_t{run} * kRepeats;
  const int64_t word = period * periods.period_words + index;
  source += period * periods.source_stride;
  target += periods.head + word * kItems;
  if (word + int64_t{kRepeats - 1} * periods.period_words < periods.words) {
    MILLRACE_ROLLED
    for (int k = 0; k < kRepeats; k += kInFlight)
      gather_words<kInFlight>(periods, offsets, source, target);
    return;
  }
  MILLRACE_ROLLED
  for (int64_t at = word; at < periods.words; at += periods.period_words)
    gather_words<1>(periods, offsets, source, target);
}

template <class T>
__global__ void __launch_bounds__(kCopyThreads)
    copy_elements_kernel(const __grid_constant__ Problem problem, int64_t runs, int64_t count,
                         const T* __restrict__ source, T* __restrict__ target) {
  for (int64_t i = int64_t{blockIdx.x} * kCopyThreads + threadIdx.x; i < count;
       i += int64_t{gridDim.x} * kCopyThreads) {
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

template <class T>
Status copy(const Problem& problem, const void* from, void* to, const Context& context) {
  const auto* source = static_cast<const T*>(from);
  auto* target = static_cast<T*>(to);
  if (const auto periods = find_periods(problem, sizeof(T), target)) {
    return launch(
        context,
        periods->is_fixed_point() ? copy_words_kernel<T, true> : copy_words_kernel<T, false>,
        {periods->blocks, kCopyThreads}, *periods, source, target);
  }
  const int64_t total = problem.target_rows() * problem.target_row_size();
  const int64_t runs = ceil_div(problem.planes, kVecSize<T> * copy_repeats(sizeof(T)));
  const int64_t count = total / problem.planes * runs;
  return launch(context, copy_elements_kernel<T>,
                {std::min(ceil_div(count, kCopyThreads), kMaxBlocks), kCopyThreads}, problem, runs,
                count, source, target);
}

}  // namespace

Status launch_copy(Problem problem, const View& source, const View& target,
                   const Context& context) {
  split_planes(problem);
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
