// The CPU's inner loops: a copy of two axes, small enough for the first-level cache.
#pragma once

#include <cstring>
#include <utility>

#include "../core/element.h"
#include "../core/wide_vectors.h"
#include "copy.h"
#include "tuning.h"

namespace millrace::permute {

// Sixteen bytes in a vector register, which every 64-bit CPU has.
inline constexpr int kVectorBytes = 16;

template <int kBytes>
struct Lanes {
  using Lane = std::conditional_t<
      kBytes == 1, u8,
      std::conditional_t<kBytes == 2, u16, std::conditional_t<kBytes == 4, u32, u64>>>;
  using Vector [[gnu::vector_size(kVectorBytes)]] = Lane;
  static constexpr int kCount = kVectorBytes / kBytes;

  // The lower (kHalf = 0) or the upper halves of a and b, interleaved.
  template <int kHalf, int... kLane>
  static Vector zip(Vector a, Vector b, std::integer_sequence<int, kLane...> /*lanes*/) {
    return __builtin_shufflevector(a, b, (kHalf * kCount + kLane) / 2 + kLane % 2 * kCount...);
  }

  // Transposes kCount x kCount elements. A round of zips rotates the bits of (row, column) by one.
  static void transpose(const std::byte* from, int64_t from_pitch, std::byte* to,
                        int64_t to_pitch) {
    constexpr auto kLanes = std::make_integer_sequence<int, kCount>{};
    Vector rows[kCount];
    for (int i = 0; i < kCount; ++i) std::memcpy(&rows[i], from + i * from_pitch, kVectorBytes);
#pragma GCC unroll 4
    for (int round = 1; round < kCount; round *= 2) {
      Vector zipped[kCount];
      for (int i = 0; i < kCount; i += 2) {
        zipped[i] = zip<0>(rows[i / 2], rows[(i + kCount) / 2], kLanes);
        zipped[i + 1] = zip<1>(rows[i / 2], rows[(i + kCount) / 2], kLanes);
      }
      for (int i = 0; i < kCount; ++i) rows[i] = zipped[i];
    }
    for (int i = 0; i < kCount; ++i) std::memcpy(to + i * to_pitch, &rows[i], kVectorBytes);
  }
};

template <int kBytes>
void copy_elements(const std::byte* from, std::byte* to, Axis inner, Axis outer) {
  if (inner.size < kCpuShortLoop && inner.size < outer.size) std::swap(inner, outer);
  for (int64_t j = 0; j < outer.size; ++j, from += outer.from, to += outer.to) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < inner.size; ++i) {
      std::memcpy(to + i * inner.to, from + i * inner.from, kBytes);
    }
  }
}

// `inner` is contiguous in the output and `outer` in the input, and both fill a vector. The last
// block along each steps back to fit, and so writes some elements a second time.
template <int kBytes>
void transpose_blocks(const std::byte* from, std::byte* to, Axis inner, Axis outer) {
  constexpr int kSide = Lanes<kBytes>::kCount;
  for (int64_t next_j = 0; next_j < outer.size; next_j += kSide) {
    const int64_t j = std::min(next_j, outer.size - kSide);
    for (int64_t next_i = 0; next_i < inner.size; next_i += kSide) {
      const int64_t i = std::min(next_i, inner.size - kSide);
      Lanes<kBytes>::transpose(from + i * inner.from + j * kBytes, inner.from,
                               to + j * outer.to + i * kBytes, outer.to);
    }
  }
}

// Pixels of kWays elements, to or from as many planes. With that count a constant, the compiler
// turns the loop into shuffles. Returns whether the plane has that form.
template <int kBytes, int kWays>
bool copy_pixels(const std::byte* from, std::byte* to, Axis inner, Axis outer) {
  constexpr int64_t kPixel = int64_t{kWays} * kBytes;
  const auto copy = [=](int64_t pixels, auto source, auto target) {
    with_wide_vectors([=] {
      MILLRACE_INDEPENDENT
      for (int64_t i = 0; i < pixels; ++i) {
        for (int k = 0; k < kWays; ++k) std::memcpy(to + target(i, k), from + source(i, k), kBytes);
      }
    });
  };
  const auto in_pixels = [](int64_t i, int64_t k) { return i * kPixel + k * kBytes; };
  const auto in_planes = [](int64_t pitch) {
    return [pitch](int64_t i, int64_t k) { return i * kBytes + k * pitch; };
  };
  if (outer.size == kWays && inner.from == kPixel) {
    copy(inner.size, in_pixels, in_planes(outer.to));
    return true;
  }
  if (inner.size == kWays && outer.to == kPixel) {
    copy(outer.size, in_planes(inner.from), in_pixels);
    return true;
  }
  return false;
}

// Rows that are contiguous on both sides. The last line of a short one steps back to fit.
inline void copy_rows(const std::byte* from, std::byte* to, int64_t bytes, Axis rows) {
  const int64_t last = bytes - kCpuLineBytes;
  for (int64_t j = 0; j < rows.size; ++j, from += rows.from, to += rows.to) {
    if (last < 0 || bytes > kCpuShortRowBytes) {
      std::memcpy(to, from, bytes);
      continue;
    }
    for (int64_t i = 0; i < last; i += kCpuLineBytes) std::memcpy(to + i, from + i, kCpuLineBytes);
    std::memcpy(to + last, from + last, kCpuLineBytes);
  }
}

// `inner` is the output's innermost axis.
template <int kBytes>
void copy_plane(const std::byte* from, std::byte* to, Axis inner, Axis outer) {
  if (inner.from == kBytes && inner.to == kBytes && inner.size >= kCpuShortLoop) {
    return copy_rows(from, to, inner.size * kBytes, outer);
  }
  if constexpr (kBytes < kVectorBytes) {
    if (inner.to == kBytes && outer.from == kBytes) {
      if (std::min(inner.size, outer.size) >= Lanes<kBytes>::kCount) {
        return transpose_blocks<kBytes>(from, to, inner, outer);
      }
      if constexpr (kBytes <= sizeof(u32)) {
        if (copy_pixels<kBytes, 2>(from, to, inner, outer) ||
            copy_pixels<kBytes, 3>(from, to, inner, outer) ||
            copy_pixels<kBytes, 4>(from, to, inner, outer)) {
          return;
        }
      }
    }
  }
  copy_elements<kBytes>(from, to, inner, outer);
}

}  // namespace millrace::permute
