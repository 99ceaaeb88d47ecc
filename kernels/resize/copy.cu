// The nearest modes, which move elements bit for bit and so are compiled once for each width.
//
// A compact target is one flat run of aligned 16-byte words, whatever its width or its offset, and
// a thread gathers one word. The pattern of source offsets repeats after a period of a few planes,
// so the thread works its offsets out once and then makes the same word of further periods.
// Where sources lie far apart, a word is a single element, so that a warp's load spans fewer lines.
// A target that is not compact has a kernel of its own.
#include "../core/launch.cuh"
#include "address.cuh"
#include "kernels.h"
#include "periods.h"
#include "tuning.h"

namespace millrace::resize {
namespace {

static_assert(kCopyThreads >= kLineBytes + kWordBytes, "one block copies both ragged ends");

// The origins of the rows of a period, and of the columns of a row.
template <Mapping kMapping>
MILLRACE_DEVICE Origin row_origin(const Periods& periods, uint32_t row) {
  const auto [slice, y] = periods.axes[kHeight].targets.divmod(row);
  const auto [image, z] = periods.axes[kDepth].targets.divmod(slice);
  const auto [batch, plane] = periods.planes.divmod(image);
  return Origin{static_cast<int>(batch * periods.batch_stride + plane * periods.plane_stride)} +
         periods.axes[kDepth].origin<kMapping>(z) + periods.axes[kHeight].origin<kMapping>(y);
}

template <Mapping kMapping>
MILLRACE_DEVICE Origin column_origin(const Periods& periods, uint32_t column) {
  const auto [x, channel] = periods.channels.divmod(column);
  return periods.axes[kWidth].origin<kMapping>(x) +
         Origin{static_cast<int>(channel * periods.channel_stride)};
}

template <class T>
MILLRACE_DEVICE T fetch(const T* source, Origin origin) {
  const T* from = advance(source, origin.offset);
  return origin.exists ? load_readonly<1>(from)[0] : T{};
}

// The elements before the first word and after the last.
template <Mapping kMapping, class T>
MILLRACE_DEVICE void copy_ends(const Periods& periods, const T* source, T* target) {
  const int i = threadIdx.x;
  Digits digits{i < periods.head ? i : i + periods.words * kVecSize<T>};
  if (digits.rest >= periods.total) return;
  T* to = target + digits.rest;
  const auto [row, column] =
      periods.row_size.divmod(digits.next(periods.period_words * kVecSize<T>));
  *to = fetch(source + digits.rest * periods.source_stride,
              row_origin<kMapping>(periods, row) + column_origin<kMapping>(periods, column));
}

// Makes kCount words a period apart, with all their loads in flight together.
template <int kCount, class T, int kItems>
MILLRACE_DEVICE void gather_words(const Periods& periods, const Origin (&origins)[kItems],
                                  const T*& source, T*& target) {
  Vec<T, kItems> words[kCount];
  MILLRACE_UNROLL
  for (int k = 0; k < kCount; ++k, source += periods.source_stride) {
    MILLRACE_UNROLL
    for (int i = 0; i < kItems; ++i) words[k][i] = fetch(source, origins[i]);
  }
  MILLRACE_UNROLL
  for (int k = 0; k < kCount; ++k, target += periods.period_words * kItems)
    store_streaming(target, words[k]);
}

template <class T, int kItems, Mapping kMapping>
__global__ void __launch_bounds__(kCopyThreads,
                                  resident_blocks(kCopyThreads, resident_copy_blocks(kItems)))
    copy_words_kernel(const __grid_constant__ Periods periods, const T* source, T* target) {
  constexpr int kInFlight = words_in_flight(sizeof(T), kItems);
  const int repeats = kInFlight == copy_repeats(sizeof(T), kItems) ? kInFlight : periods.repeats;
  if (kItems == kVecSize<T> && blockIdx.x == 0) copy_ends<kMapping>(periods, source, target);

  const auto [run, block] = periods.period_blocks.divmod(blockIdx.x);
  const int index = block * kCopyThreads + threadIdx.x;
  if (index >= periods.period_words) return;

  Origin origins[kItems];
  auto [row, column] = periods.row_size.divmod(periods.head + index * kItems);
  Origin row_start = row_origin<kMapping>(periods, row);
  MILLRACE_UNROLL
  for (int i = 0; i < kItems; ++i, ++column) {
    if (i > 0 && column == periods.row_size.value) {
      column = 0;
      row_start = row_origin<kMapping>(periods, ++row);
    }
    origins[i] = row_start + column_origin<kMapping>(periods, column);
  }

  const int64_t period = int64_t{run} * repeats;
  const int64_t word = period * periods.period_words + index;
  source += period * periods.source_stride;
  target += periods.head + word * kItems;
  if (word + int64_t{repeats - 1} * periods.period_words < periods.words) {
    MILLRACE_ROLLED
    for (int k = 0; k < repeats; k += kInFlight)
      gather_words<kInFlight>(periods, origins, source, target);
    return;
  }
  MILLRACE_ROLLED
  for (int64_t at = word, k = 0; at < periods.words && k < repeats; at += periods.period_words, ++k)
    gather_words<1>(periods, origins, source, target);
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
    bool exists = true;
    MILLRACE_UNROLL
    for (int axis = kWidth; axis >= kDepth; --axis) {
      Axis nearest = problem.axes[axis];
      nearest.filter = Filter::kNearest;  // as it is: this leaves out the other filters' code
      to[axis] = digits.next(nearest.targets());
      const Axis::Window window = nearest.window(to[axis]);
      from[axis] = window.first;
      exists = exists && window.size() > 0;
    }
    const int64_t run = digits.next(runs);
    const T* column =
        source + problem.source.offset(digits.rest, 0, channel) + problem.source.offset(from);
    T* copy = target + problem.target.offset(digits.rest, 0, channel) + problem.target.offset(to);
#pragma unroll 8
    for (int64_t plane = run; plane < problem.planes; plane += runs) {
      copy[plane * problem.target.plane] = exists ? column[plane * problem.source.plane] : T{};
    }
  }
}

// The pointers are at the first of `words` aligned words, with `head` bytes before and `tail`
// after.
__global__ void __launch_bounds__(kCopyThreads)
    copy_plainly_kernel(int head, int64_t words, int tail, const u8* __restrict__ source,
                        u8* __restrict__ target) {
  const int64_t word = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (word < words)
    store(target + word * kWordBytes, load_readonly<kWordBytes>(source + word * kWordBytes));
  if (word < head + tail) {
    const int64_t at = word - head + (word < head ? 0 : words * kWordBytes);
    target[at] = source[at];
  }
}

Status copy_plainly(const View& source, const View& target, const Context& context) {
  const int64_t bytes = target.count() * target.element_bytes;
  const int head = bytes_to_line(target.data, bytes);
  const int64_t words = (bytes - head) / kWordBytes;
  return launch(context, copy_plainly_kernel, {words / kCopyThreads + 1, kCopyThreads}, head, words,
                static_cast<int>((bytes - head) % kWordBytes), source.as<const u8>() + head,
                target.as<u8>() + head);
}

template <class T>
using WordsKernel = void (*)(Periods, const T*, T*);

template <class T, int kItems = kVecSize<T>>
WordsKernel<T> words_kernel(const Periods& periods) {
  if constexpr (kItems > 1) {
    if (periods.word_items == 1) return words_kernel<T, 1>(periods);
  }
  // Bytes have no gradients, and a gradient's sources are never far apart.
  if constexpr (sizeof(T) > 1 && kItems == kVecSize<T>) {
    if (periods.mapping == Mapping::kInverse)
      return copy_words_kernel<T, kItems, Mapping::kInverse>;
  }
  return periods.mapping == Mapping::kRule ? copy_words_kernel<T, kItems, Mapping::kRule>
                                           : copy_words_kernel<T, kItems, Mapping::kFixedPoint>;
}

template <class T>
Status copy_elements(const Problem& problem, const T* source, T* target, const Context& context) {
  const int64_t total = problem.target_count();
  const int64_t runs = ceil_div(problem.planes, kVecSize<T> * copy_repeats(sizeof(T), kVecSize<T>));
  const int64_t count = total / problem.planes * runs;
  return launch(context, copy_elements_kernel<T>,
                {std::min(ceil_div(count, kCopyThreads), kMaxBlocks), kCopyThreads}, problem, runs,
                count, source, target);
}

template <class T>
Status copy(const Problem& problem, const void* from, void* to, const Context& context) {
  const auto* source = static_cast<const T*>(from);
  auto* target = static_cast<T*>(to);
  if (const auto periods = find_periods(problem, sizeof(T), target, context.device)) {
    return launch(context, words_kernel<T>(*periods), {periods->blocks, kCopyThreads}, *periods,
                  source, target);
  }
  const int64_t length = slice_length(problem, sizeof(T));
  if (length == 0) return copy_elements(problem, source, target, context);

  const auto [size, stride] = outer_axis(problem);
  Problem slice = problem;
  for (int64_t first = 0; first < problem.*size; first += length) {
    slice.*size = std::min(length, problem.*size - first);
    MILLRACE_TRY(copy<T>(slice, source + first * (problem.source.*stride),
                         target + first * (problem.target.*stride), context));
  }
  return {};
}

}  // namespace

Status launch_copy(Problem problem, const View& source, const View& target,
                   const Context& context) {
  if (is_plain_copy(problem, source, target)) return copy_plainly(source, target, context);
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
