// The derivatives by position at one point, for a chunk of channels in global or shared memory.
//
// A footprint is cut into slabs of four taps: a 2 x 2 square of a linear filter, or one row of a
// cubic. All loads of a slab are issued before the first is used. The arithmetic is the same for
// every kind of access, so alignment never changes a result.
#pragma once

#include "addressing.cuh"
#include "footprint.h"
#include "plan.h"

namespace millrace::sample {

using tuning::kChunk;

template <class T, int kWidth = kChunk>
using Chunk = Vec<T, kWidth>;

constexpr int chunk_width(Access access) {
  return access == Access::kTwoRows || access == Access::kPairs ? 2 : kChunk;
}
constexpr bool has_vectors(Access access) {
  return access == Access::kPixels || access == Access::kPairs;
}
constexpr bool has_pixels(Access access) {
  return access == Access::kThinPixels || access == Access::kLoosePixels || has_vectors(access);
}
constexpr bool has_rows(Access access) { return access != Access::kStrided && !has_pixels(access); }
// Whether one chunk holds all of a point's channels.
constexpr bool is_thin(Access access) {
  return access == Access::kThinRows || access == Access::kThinPixels || chunk_width(access) == 2;
}

// The first `count` channels at `from`, and zeros for the others.
template <class T, int kWidth = kChunk>
MILLRACE_DEVICE Chunk<Fetched<T>, kWidth> fetch_chunk(Address from, i64 stride, int count) {
  Chunk<Fetched<T>, kWidth> chunk;
  MILLRACE_UNROLL
  for (int j = 0; j < kWidth; ++j) {
    if (j > 0) from = advance(from, stride);
    chunk[j] = load_if<T, Fetched<T>>(j < count, from);
  }
  return chunk;
}

template <class T, int kWidth>
MILLRACE_DEVICE Chunk<Real<T>, kWidth> values_of(const Chunk<Fetched<T>, kWidth>& fetched) {
  Chunk<Real<T>, kWidth> values;
  MILLRACE_UNROLL
  for (int j = 0; j < kWidth; ++j) values[j] = value_of<T>(fetched[j]);
  return values;
}

template <Access kAccess, class T, int kWidth = chunk_width(kAccess)>
MILLRACE_DEVICE Chunk<Real<T>, kWidth> load_chunk(Address from, i64 stride, int count) {
  if constexpr (has_vectors(kAccess)) {
    const auto chunk = load_if<Chunk<T, kWidth>>(count > 0, from);
    Chunk<Real<T>, kWidth> values;
    MILLRACE_UNROLL
    for (int j = 0; j < kWidth; ++j) values[j] = widen(chunk[j]);
    return values;
  } else {
    return values_of<T>(fetch_chunk<T, kWidth>(from, stride, count));
  }
}

template <class T, int kWidth>
MILLRACE_DEVICE void store_chunk(Address to, i64 stride, int count,
                                 const Chunk<Real<T>, kWidth>& values) {
  MILLRACE_UNROLL
  for (int j = 0; j < kWidth; ++j) {
    if (j > 0) to = advance(to, stride);
    if (j == 0 || j < count) store_at(to, narrow<T>(values[j]));
  }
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

// For a visit that works on kWidth channels.
template <int kWidth, int kRank, int kTaps, class R, class Visit>
MILLRACE_DEVICE void for_each_slab(const Footprint<R, kRank, kTaps>& footprint, Visit visit) {
  constexpr int kRows = kRank == 2 ? kTaps : kTaps * kTaps;
  constexpr int kUnrolled = tuning::unrolled_slabs(kTaps, kWidth);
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

// With the bits of a row's weight times that along x.
template <int kRank, int kTaps, class R>
MILLRACE_DEVICE R weight_at(const Footprint<R, kRank, kTaps>& footprint, const Index& tap) {
  R weight = pick(footprint[1].weight, tap[1]);
  if constexpr (kRank == 3) weight *= pick(footprint[2].weight, tap[2]);
  return weight * pick(footprint[0].weight, tap[0]);
}

// A footprint laid over one image.
template <class T, int kRank, int kTaps, Access kAccess>
struct Window {
  using R = Real<T>;
  static constexpr bool kIsShared = kAccess == Access::kShared;
  static constexpr bool kHasRows = has_rows(kAccess);
  static constexpr int kChannels = chunk_width(kAccess);
  static constexpr Reach kReach = kHasRows ? kLine : kHalfLine;
  static constexpr int kRows = kSlabRows<kTaps>;
  using Place = std::conditional_t<kIsShared, int, Address>;
  using Stride = std::conditional_t<kIsShared, int, i64>;
  template <class Value>
  using PerTap = std::array<std::array<Value, kTaps>, kRows>;
  template <int kWidth>
  using SlabValues = std::array<PerTap<T>, size_t{kWidth}>;

  Footprint<R, kRank, kTaps> footprint;
  Index size;
  Stride channel;
  std::array<Stride, 3> axis;

  // Adds the derivatives of `count` channels whose first tap is at `corner`, weighted by
  // `gradients`.
  MILLRACE_DEVICE void differentiate(Place corner, int count, const Chunk<R, kChannels>& gradients,
                                     Point<R, kRank>& sums) const {
    for_each_slab<kChannels, kRank, kTaps>(footprint, [&](const Slab<R, kRank, kTaps>& slab) {
      add_slab(slab, read_slab<kChannels>(corner, slab, count), gradients, sums);
    });
  }

  // The same in two steps, for one channel and a linear filter, so that several points' loads can
  // be in flight together.
  using Cube = std::array<SlabValues<1>, kRank - 1>;

  [[nodiscard]] MILLRACE_DEVICE Cube read_cube(Place corner) const {
    Cube cube;
    for_each_slab<1, kRank, kTaps>(footprint, [&](const Slab<R, kRank, kTaps>& slab) {
      cube[slab[0].z] = read_slab<1>(corner, slab, 1);
    });
    return cube;
  }

  [[nodiscard]] MILLRACE_DEVICE Point<R, kRank> differentiate(const Cube& cube, R gradient) const {
    Point<R, kRank> sums{};
    for_each_slab<1, kRank, kTaps>(footprint, [&](const Slab<R, kRank, kTaps>& slab) {
      add_slab(slab, cube[slab[0].z], Chunk<R, 1>{gradient}, sums);
    });
    return sums;
  }

 private:
  template <int kWidth>
  MILLRACE_DEVICE void add_slab(const Slab<R, kRank, kTaps>& slab, const SlabValues<kWidth>& values,
                                const Chunk<R, kWidth>& gradients, Point<R, kRank>& sums) const {
    PerTap<R> products{};
    MILLRACE_UNROLL
    for (int j = 0; j < kWidth; ++j) {
      for_each_tap([&](int r, int x) {
        products[r][x] = multiply_add<R>(gradients[j], widen(values[j][r][x]), products[r][x]);
      });
    }
    std::array<R, kRows> levels{};
    std::array<R, kRows> slopes{};
    for_each_tap([&](int r, int x) {
      levels[r] = multiply_add(footprint[0].weight[x], products[r][x], levels[r]);
      slopes[r] = multiply_add(footprint[0].slope[x], products[r][x], slopes[r]);
    });
    MILLRACE_UNROLL
    for (int r = 0; r < kRows; ++r) {
      sums[0] = multiply_add(slab[r].weight, slopes[r], sums[0]);
      MILLRACE_UNROLL
      for (int a = 1; a < kRank; ++a)
        sums[a] = multiply_add(slab[r].slope[a - 1], levels[r], sums[a]);
    }
  }

  template <class Visit>
  static MILLRACE_DEVICE void for_each_tap(Visit visit) {
    MILLRACE_UNROLL
    for (int tap = 0; tap < kRows * kTaps; ++tap) visit(tap / kTaps, tap % kTaps);
  }

  static MILLRACE_DEVICE Place step(Place place, Stride stride) {
    if constexpr (kIsShared) {
      return place + stride;
    } else {
      return advance(place, stride);
    }
  }

  [[nodiscard]] MILLRACE_DEVICE bool is_inside(const Row<R, kRank>& row, int x) const {
    bool inside = footprint[0].is_inside(x, size[0]);
    inside &= footprint[1].is_inside(row.y, size[1]);
    if constexpr (kRank == 3) inside &= footprint[2].is_inside(row.z, size[2]);
    return inside;
  }

  // The slab's taps in each channel: zeros for those outside the image, and for channels past
  // `count`. It has no branch, at which the compiler would wait for the loads.
  template <int kWidth>
  [[nodiscard]] MILLRACE_DEVICE SlabValues<kWidth> read_slab(Place place,
                                                             const Slab<R, kRank, kTaps>& slab,
                                                             int count) const {
    place += slab[0].y * axis[1] + slab[0].z * axis[2];
    SlabValues<kWidth> values;
    MILLRACE_UNROLL
    for (int j = 0; j < (has_pixels(kAccess) ? 1 : kWidth); ++j) {
      if (j > 0) place = step(place, channel);
      Place tap = place;
      for_each_tap([&](int r, int x) {
        const bool is_wanted = is_inside(slab[r], x) && (j == 0 || j < count);
        if (x == 0 && r > 0) tap = step(place, axis[1]);
        if (x > 0 && !kHasRows) tap = step(tap, axis[0]);
        if constexpr (kIsShared) {
          values[j][r][x] = is_wanted ? dynamic_shared<T>()[tap + x] : T{};
        } else if constexpr (has_vectors(kAccess)) {
          const auto chunk = load_if<Chunk<T, kWidth>>(is_wanted, tap);
          MILLRACE_UNROLL
          for (int k = 0; k < kWidth; ++k) values[k][r][x] = chunk[k];
        } else if constexpr (has_pixels(kAccess)) {
          MILLRACE_UNROLL
          for (int k = 0; k < kWidth; ++k)
            values[k][r][x] = load_if<T, T, kReach>(is_wanted && k < count, tap + k * sizeof(T));
        } else {
          values[j][r][x] = load_if<T, T, kReach>(is_wanted, kHasRows ? tap + x * sizeof(T) : tap);
        }
      });
    }
    return values;
  }
};

}  // namespace millrace::sample
