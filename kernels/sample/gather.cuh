// Reading a footprint's pixels for a chunk of channels, from global or shared memory.
//
// A footprint is cut into slabs of four taps: a 2 x 2 square of a linear filter, or one row of a
// cubic. All loads of a slab are issued before the first is used. The arithmetic is the same for
// every kind of access, so alignment never changes a result.
#pragma once

#include "../core/vec.cuh"
#include "footprint.h"
#include "tuning.h"

namespace millrace::sample {

using tuning::kChunk;

enum class Access : u8 {
  kStrided,
  kRows,    // neighbours along x are adjacent, so their offsets are constants
  kPixels,  // chunks of channels are whole, aligned vectors
};

template <class T>
using Chunk = Vec<T, kChunk>;

// Whether every chunk of these images is an aligned vector.
template <class T>
bool has_vector_chunks(const Strided<T>& images, int channels) {
  return images.channel == 1 && is_aligned(images.data, alignof(Chunk<std::remove_const_t<T>>)) &&
         (channels | images.batch | images.axis[0] | images.axis[1] | images.axis[2]) % kChunk == 0;
}

// The first `count` channels at `from`, and zeros for the others.
template <Access kAccess, class T, class Offset>
MILLRACE_DEVICE Chunk<T> load_chunk(const T* from, Offset stride, int count) {
  if constexpr (kAccess == Access::kPixels) {
    return *reinterpret_cast<const Chunk<T>*>(from);
  } else {
    Chunk<T> chunk{};
    MILLRACE_UNROLL
    for (int j = 0; j < kChunk; ++j) {
      if (j == 0 || j < count) chunk[j] = from[j * stride];
    }
    return chunk;
  }
}

template <Access kAccess, class T>
MILLRACE_DEVICE void store_chunk(T* to, i64 stride, int count, const Chunk<Real<T>>& values) {
  if constexpr (kAccess == Access::kPixels) {
    *reinterpret_cast<Chunk<T>*>(to) = narrow_each<T>(values);
  } else {
    MILLRACE_UNROLL
    for (int j = 0; j < kChunk; ++j) {
      if (j == 0 || j < count) to[j * stride] = narrow<T>(values[j]);
    }
  }
}

// items[i] for a run-time i, without moving the array out of its registers.
template <class R, size_t kSize>
MILLRACE_DEVICE R pick(const std::array<R, kSize>& items, int i) {
  R item = items[0];
  MILLRACE_UNROLL
  for (int k = 1; k < static_cast<int>(kSize); ++k) item = i == k ? items[k] : item;
  return item;
}

// A row of a footprint: its taps along y and z, and the product of their weights.
template <class R, int kRank>
struct Row {
  int y, z;
  R weight;
  std::array<R, kRank - 1> slope;  // of that product, along y and z
};

template <int kTaps>
inline constexpr int kSlabRows = kTaps == 2 ? 2 : 1;

template <class R, int kRank, int kTaps>
using Slab = std::array<Row<R, kRank>, kSlabRows<kTaps>>;

template <int kRank, int kTaps, class R, class Visit>
MILLRACE_DEVICE void for_each_slab(const Footprint<R, kRank, kTaps>& footprint, Visit visit) {
  constexpr int kRows = kRank == 2 ? kTaps : kTaps * kTaps;
  constexpr int kUnrolled = kTaps == 4 ? 1 : 2;  // a cubic's rows would make the code large
#pragma unroll kUnrolled
  for (int first = 0; first < kRows; first += kSlabRows<kTaps>) {
    Slab<R, kRank, kTaps> slab;
    MILLRACE_UNROLL
    for (int r = 0; r < kSlabRows<kTaps>; ++r) {
      const int y = kRank == 2 ? first + r : (first + r) % kTaps;
      const R weight = pick(footprint[1].weight, y);
      const R slope = pick(footprint[1].slope, y);
      if constexpr (kRank == 2) {
        slab[r] = {y, 0, weight, {slope}};
      } else {
        const int z = first / kTaps;
        const R z_weight = pick(footprint[2].weight, z);
        slab[r] = {
            y, z, weight * z_weight, {slope * z_weight, weight * pick(footprint[2].slope, z)}};
      }
    }
    visit(slab);
  }
}

// A footprint laid over one image.
template <class T, int kRank, int kTaps, Access kAccess, class Offset = i64>
struct Window {
  using R = Real<T>;
  using Values = std::array<std::array<Chunk<T>, kTaps>, kSlabRows<kTaps>>;

  Footprint<R, kRank, kTaps> footprint;
  Index size;
  Offset channel;
  std::array<Offset, 3> axis;

  // Of the first tap, which may lie outside the image.
  [[nodiscard]] MILLRACE_DEVICE Offset offset() const {
    Offset sum = footprint[0].first * x_stride();
    MILLRACE_UNROLL
    for (int a = 1; a < kRank; ++a) sum += footprint[a].first * axis[a];
    return sum;
  }

  // The value at the point, for `count` channels whose first tap is at `corner`.
  MILLRACE_DEVICE Chunk<R> interpolate(const T* corner, int count) const {
    Chunk<R> sums{};
    for_each_slab<kRank, kTaps>(footprint, [&](const Slab<R, kRank, kTaps>& slab) {
      const Values values = load_slab(corner, slab, count);
      MILLRACE_UNROLL
      for (int r = 0; r < kSlabRows<kTaps>; ++r) {
        MILLRACE_UNROLL
        for (int x = 0; x < kTaps; ++x) {
          const R weight = slab[r].weight * footprint[0].weight[x];
          MILLRACE_UNROLL
          for (int j = 0; j < kChunk; ++j) {
            sums[j] = multiply_add<R>(weight, widen(values[r][x][j]), sums[j]);
          }
        }
      }
    });
    return sums;
  }

  // Adds the derivatives by position of those values, weighted by `gradients`.
  MILLRACE_DEVICE void differentiate(const T* corner, int count, const Chunk<T>& gradients,
                                     Point<R, kRank>& sums) const {
    for_each_slab<kRank, kTaps>(footprint, [&](const Slab<R, kRank, kTaps>& slab) {
      const Values values = load_slab(corner, slab, count);
      MILLRACE_UNROLL
      for (int r = 0; r < kSlabRows<kTaps>; ++r) {
        R level = 0;
        R slope = 0;
        MILLRACE_UNROLL
        for (int x = 0; x < kTaps; ++x) {
          R product = 0;
          MILLRACE_UNROLL
          for (int j = 0; j < kChunk; ++j) {
            product = multiply_add<R>(widen(gradients[j]), widen(values[r][x][j]), product);
          }
          if (!is_inside(slab[r], x)) product = 0;  // an infinite gradient would make it NaN
          level = multiply_add(footprint[0].weight[x], product, level);
          slope = multiply_add(footprint[0].slope[x], product, slope);
        }
        sums[0] = multiply_add(slab[r].weight, slope, sums[0]);
        MILLRACE_UNROLL
        for (int a = 1; a < kRank; ++a)
          sums[a] = multiply_add(slab[r].slope[a - 1], level, sums[a]);
      }
    });
  }

 private:
  [[nodiscard]] MILLRACE_DEVICE Offset x_stride() const {
    return kAccess == Access::kRows ? 1 : axis[0];
  }

  [[nodiscard]] MILLRACE_DEVICE bool is_inside(const Row<R, kRank>& row, int x) const {
    bool inside = footprint[0].is_inside(x, size[0]) && footprint[1].is_inside(row.y, size[1]);
    if constexpr (kRank == 3) inside = inside && footprint[2].is_inside(row.z, size[2]);
    return inside;
  }

  MILLRACE_DEVICE Values load_slab(const T* corner, const Slab<R, kRank, kTaps>& slab,
                                   int count) const {
    Values values{};
    MILLRACE_UNROLL
    for (int j = 0; j < (kAccess == Access::kPixels ? 1 : kChunk); ++j, corner += channel) {
      if (j > 0 && j >= count) break;
      MILLRACE_UNROLL
      for (int r = 0; r < kSlabRows<kTaps>; ++r) {
        const T* row = corner + (slab[r].y * axis[1] + slab[r].z * axis[2]);
        MILLRACE_UNROLL
        for (int x = 0; x < kTaps; ++x) {
          if (!is_inside(slab[r], x)) continue;
          if constexpr (kAccess == Access::kPixels) {
            values[r][x] = load_chunk<kAccess>(row + x * x_stride(), 1, kChunk);
          } else {
            values[r][x][j] = row[x * x_stride()];
          }
        }
      }
    }
    return values;
  }
};

template <int kRank, int kTaps, Access kAccess>
struct Reader {};

// Calls body(Reader<kRank, kTaps, kAccess>) for the fastest access that the images allow.
template <class T, class Other, class Body>
auto with_reader(const Problem& problem, const Strided<const T>& input, const Strided<Other>& other,
                 Body body) {
  const bool has_vectors =
      has_vector_chunks(input, problem.channels) && has_vector_chunks(other, problem.channels);
  return with_filter(problem, [&]<int kRank, int kTaps>(Filter<kRank, kTaps>) {
    if (has_vectors) return body(Reader<kRank, kTaps, Access::kPixels>{});
    if constexpr (kTaps > 1) {
      if (input.axis[0] == 1) return body(Reader<kRank, kTaps, Access::kRows>{});
    }
    return body(Reader<kRank, kTaps, Access::kStrided>{});
  });
}

}  // namespace millrace::sample
