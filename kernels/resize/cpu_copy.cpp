// The nearest modes on the CPU. Threads share out the target's rows. A row is gathered through a
// table of offsets, or copied whole from the row before when the two have the same source.
#include <cstring>
#include <vector>

#include "../core/threads.h"
#include "cpu.h"
#include "cpu_rows.h"

namespace millrace::resize {
namespace {

// From this size on, a call of memcpy for each pixel beats a loop over its channels.
constexpr size_t kLargePixelBytes = 32;

bool has_large_pixels(const Problem& problem, size_t element_bytes) {
  return problem.source.channel == 1 && problem.target.channel == 1 &&
         problem.channels * element_bytes >= kLargePixelBytes;
}

std::vector<int64_t> source_offsets(const Problem& problem, int axis) {
  std::vector<int64_t> offsets(problem.axes[axis].outputs);
  for (int64_t d = 0; d < std::ssize(offsets); ++d) {
    offsets[d] = problem.axes[axis].nearest(d) * problem.source.spatial[axis];
  }
  return offsets;
}

template <class T>
void gather_row(const Problem& problem, const std::vector<int64_t>& columns, const T* from, T* to) {
  const int64_t channels = problem.channels;
  const int64_t source_channel = problem.source.channel;
  const int64_t target_channel = problem.target.channel;
  const int64_t target_pixel = problem.target.spatial[kWidth];
  const int64_t* offsets = columns.data();
  const int64_t width = std::ssize(columns);
  if (channels == 1) {
#pragma GCC unroll 4
    for (int64_t x = 0; x < width; ++x) to[x * target_pixel] = from[offsets[x]];
  } else if (has_large_pixels(problem, sizeof(T))) {
    for (int64_t x = 0; x < width; ++x) {
      std::memcpy(to + x * target_pixel, from + offsets[x], channels * sizeof(T));
    }
  } else {
    for (int64_t c = 0; c < channels; ++c) {
      for (int64_t x = 0; x < width; ++x) {
        to[x * target_pixel + c * target_channel] = from[offsets[x] + c * source_channel];
      }
    }
  }
}

template <class T>
void copy(const Problem& problem, const View& source, const View& target, const Context& context) {
  const std::vector<int64_t> slices = source_offsets(problem, kDepth);
  const std::vector<int64_t> rows = source_offsets(problem, kHeight);
  const std::vector<int64_t> columns = source_offsets(problem, kWidth);
  const int64_t row_size = problem.target_row_size();
  // Large pixels are gathered as fast as a row is copied, and from fewer cache lines.
  const bool repeats_rows =
      has_compact_rows(problem.target, std::ssize(columns), problem.channels) &&
      !has_large_pixels(problem, sizeof(T));

  parallel_for(context, problem.target_rows(), row_size, [&](int64_t begin, int64_t end) {
    const T* last_from = nullptr;
    const T* last_to = nullptr;
    for_each_row(problem, begin, end, [&](const TargetRow& row) {
      const T* from = source.as<const T>() + row.source_plane + slices[row.z] + rows[row.y];
      T* to = target.as<T>() + row.offset;
      if (repeats_rows && last_to != nullptr && from == last_from) {
        std::memcpy(to, last_to, row_size * sizeof(T));
      } else {
        gather_row(problem, columns, from, to);
      }
      last_from = from;
      last_to = to;
    });
  });
}

}  // namespace

void copy_on_cpu(const Problem& problem, const View& source, const View& target,
                 const Context& context) {
  switch (source.element_bytes) {
    case 1:
      return copy<any8>(problem, source, target, context);
    case 2:
      return copy<any16>(problem, source, target, context);
    case 4:
      return copy<any32>(problem, source, target, context);
    default:
      return copy<any64>(problem, source, target, context);
  }
}

}  // namespace millrace::resize
