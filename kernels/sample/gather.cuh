// Reading a footprint's pixels for a chunk of channels, from global or shared memory.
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

enum class Access : u8 {
  kStrided,
  kRows,      // neighbours along x are adjacent, so their offsets are constants
  kThinRows,  // the same, and one thread takes all of a point's channels in one chunk
  kPixels,    // chunks of channels are whole, aligned vectors
  kShared,    // rows in shared memory
};

template <class T>
using Chunk = Vec<T, kChunk>;

// The first `count` channels at `from`, and zeros for the others.
template <class T>
MILLRACE_DEVICE Chunk<Fetched<T>> fetch_chunk(Address from, i64 stride, int count) {
  Chunk<Fetched<T>> chunk;
  MILLRACE_UNROLL
  for (int j = 0; j < kChunk; ++j) {
    if (j > 0) from = advance(from, stride);
    chunk[j] = load_if<T, Fetched<T>>(j < count, from);
  }
  return chunk;
}

template <class T>
MILLRACE_DEVICE Chunk<Real<T>> values_of(const Chunk<Fetched<T>>& fetched) {
  Chunk<Real<T>> values;
  MILLRACE_UNROLL
  for (int j = 0; j < kChunk; ++j) values[j] = value_of<T>(fetched[j]);
  return values;
}

template <Access kAccess, class T>
MILLRACE_DEVICE Chunk<Real<T>> load_chunk(Address from, i64 stride, int count) {
  if constexpr (kAccess == Access::kPixels) {
    const auto chunk = load_if<Chunk<T>>(count > 0, from);
    return {widen(chunk[0]), widen(chunk[1]), widen(chunk[2]), widen(chunk[3])};
  } else {
    return values_of<T>(fetch_chunk<T>(from, stride, count));
  }
}

template <Access kAccess, class T>
MILLRACE_DEVICE void store_chunk(Address to, i64 stride, int count, const Chunk<Real<T>>& values) {
  if constexpr (kAccess == Access::kPixels) {
    store_at(to, narrow_each<T>(values));
  } else {
    MILLRACE_UNROLL
    for (int j = 0; j < kChunk; ++j) {
      if (j > 0) to = advance(to, stride);
      if (j == 0 || j < count) store_at(to, narrow<T>(values[j]));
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

// The images that are sampled. Their layout starts kLead pixels early along each axis, which makes
// the index of every footprint's first tap positive.
struct Source : Layout {
  static constexpr int kLead = 8;

  explicit Source(const View& view) : Layout(view) {
    data -= kLead * (axis[0] + axis[1] + axis[2]);
  }

  // The address of the first tap, which may lie outside the image.
  template <int kRank, int kTaps, class R>
  [[nodiscard]] MILLRACE_DEVICE Address corner(Address start,
                                               const Footprint<R, kRank, kTaps>& footprint) const {
    Index first{};
    MILLRACE_UNROLL
    for (int a = 0; a < kRank; ++a) first[a] = footprint[a].first + kLead;
    return at<kRank>(start, first);
  }
};

// A footprint laid over one image.
template <class T, int kRank, int kTaps, Access kAccess, Spread kSpread = Spread::kNear>
struct Window {
  using R = Real<T>;
  static constexpr bool kIsShared = kAccess == Access::kShared;
  static constexpr bool kHasRows = kAccess != Access::kStrided && kAccess != Access::kPixels;
  static constexpr int kRows = kSlabRows<kTaps>;
  using Place = std::conditional_t<kIsShared, int, Address>;
  using Stride = std::conditional_t<kIsShared, int, i64>;
  template <class Value>
  using PerTap = std::array<std::array<Value, kTaps>, kRows>;

  Footprint<R, kRank, kTaps> footprint;
  Index size;
  Stride channel;
  std::array<Stride, 3> axis;

  // The value at the point, for `count` channels whose first tap is at `corner`.
  [[nodiscard]] MILLRACE_DEVICE Chunk<R> interpolate(Place corner, int count) const {
    Chunk<R> sums{};
    for_each_slab<kRank, kTaps>(footprint, [&](const Slab<R, kRank, kTaps>& slab) {
      PerTap<R> weights;
      for_each_tap([&](int r, int x) { weights[r][x] = slab[r].weight * footprint[0].weight[x]; });
      read_slab(corner, slab, count, [&](int j, const PerTap<T>& values) {
        for_each_tap([&](int r, int x) {
          sums[j] = multiply_add<R>(weights[r][x], widen(values[r][x]), sums[j]);
        });
      });
    });
    return sums;
  }

  // Adds the derivatives by position of those values, weighted by `gradients`.
  MILLRACE_DEVICE void differentiate(Place corner, int count, const Chunk<R>& gradients,
                                     Point<R, kRank>& sums) const {
    for_each_slab<kRank, kTaps>(footprint, [&](const Slab<R, kRank, kTaps>& slab) {
      PerTap<R> products{};
      read_slab(corner, slab, count, [&](int j, const PerTap<T>& values) {
        for_each_tap([&](int r, int x) {
          products[r][x] = multiply_add<R>(gradients[j], widen(values[r][x]), products[r][x]);
        });
      });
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
    });
  }

 private:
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

  // Calls use(j, values) with the slab's taps in each channel: zeros for those outside the image,
  // and for channels past `count`. It has no branch, at which the compiler would wait for the
  // loads.
  template <class Use>
  MILLRACE_DEVICE void read_slab(Place place, const Slab<R, kRank, kTaps>& slab, int count,
                                 Use use) const {
    place += slab[0].y * axis[1] + slab[0].z * axis[2];
    if constexpr (kSpread == Spread::kScattered && kHasRows) {
      read_in_pairs(place, slab, count, use);
    } else {
      read_alone(place, slab, count, use);
    }
  }

  // The cache looks up each line of each instruction, and scattered lanes share none. So two lanes
  // read a pair of taps for one's point and then for the other's, which halves the look-ups.
  template <class Use>
  MILLRACE_DEVICE void read_in_pairs(Address place, const Slab<R, kRank, kTaps>& slab, int count,
                                     Use use) const {
    const int side = static_cast<int>(threadIdx.x % 2);
    u32 inside = 0;
    for_each_tap([&](int r, int x) { inside |= u32{is_inside(slab[r], x)} << (r * kTaps + x); });

    std::array<PerTap<Fetched<T>>, kChunk> fetched;
    MILLRACE_UNROLL
    for (int owner = 0; owner < 2; ++owner) {
      const u32 wanted = __shfl_sync(kFullWarp, inside, owner, 2) >> side;
      Address plane = __shfl_sync(kFullWarp, place, owner, 2) + side * sizeof(T);
      MILLRACE_UNROLL
      for (int j = 0; j < kChunk; ++j) {
        if (j > 0) plane = advance(plane, channel);
        for_each_tap([&](int r, int x) {
          if (x % 2 != 0) return;
          fetched[j][r][x + owner] = load_if<T, Fetched<T>, kSpread>(
              (wanted >> (r * kTaps + x) & 1) != 0 && j < count,
              (r > 0 ? advance(plane, axis[1]) : plane) + x * sizeof(T));
        });
      }
    }

    MILLRACE_UNROLL
    for (int j = 0; j < kChunk; ++j) {
      PerTap<T> values;
      for_each_tap([&](int r, int x) {
        if (x % 2 != 0) return;
        const Fetched<T> for_even = fetched[j][r][x];
        const Fetched<T> for_odd = fetched[j][r][x + 1];
        const Fetched<T> swapped = __shfl_xor_sync(kFullWarp, side == 0 ? for_odd : for_even, 1);
        values[r][x] = element_of<T>(side == 0 ? for_even : swapped);
        values[r][x + 1] = element_of<T>(side == 0 ? swapped : for_odd);
      });
      use(j, values);
    }
  }

  template <class Use>
  MILLRACE_DEVICE void read_alone(Place place, const Slab<R, kRank, kTaps>& slab, int count,
                                  Use use) const {
    std::array<PerTap<T>, kChunk> values;
    MILLRACE_UNROLL
    for (int j = 0; j < (kAccess == Access::kPixels ? 1 : kChunk); ++j) {
      if (j > 0) place = step(place, channel);
      Place tap = place;
      for_each_tap([&](int r, int x) {
        const bool is_wanted = is_inside(slab[r], x) && (j == 0 || j < count);
        if (x == 0 && r > 0) tap = step(place, axis[1]);
        if (x > 0 && !kHasRows) tap = step(tap, axis[0]);
        if constexpr (kIsShared) {
          values[j][r][x] = is_wanted ? dynamic_shared<T>()[tap + x] : T{};
        } else if constexpr (kAccess == Access::kPixels) {
          const auto chunk = load_if<Chunk<T>, Chunk<T>, kSpread>(is_wanted, tap);
          MILLRACE_UNROLL
          for (int k = 0; k < kChunk; ++k) values[k][r][x] = chunk[k];
        } else {
          values[j][r][x] = load_if<T, T, kSpread>(is_wanted, kHasRows ? tap + x * sizeof(T) : tap);
        }
      });
    }
    MILLRACE_UNROLL
    for (int j = 0; j < kChunk; ++j) use(j, values[j]);
  }
};

template <int kRank, int kTaps, Access kAccess>
struct Reader {};

// Calls body(Reader<kRank, kTaps, kAccess>) for the fastest access that the images and the values
// at their points allow.
template <class T, class Body>
auto with_reader(const Problem& problem, const Patches& patches, const Layout& input,
                 const Layout& values, Body body) {
  const auto has_vectors = [&](const Layout& layout) {
    return layout.channel == sizeof(T) && problem.channels % kChunk == 0 &&
           layout.is_aligned_to(alignof(Chunk<T>));
  };
  return with_filter(problem, [&]<int kRank, int kTaps>(Filter<kRank, kTaps>) {
    if (has_vectors(input) && has_vectors(values))
      return body(Reader<kRank, kTaps, Access::kPixels>{});
    if constexpr (kTaps == 2) {
      const bool is_thin = problem.channels <= kChunk && patches.lane_bits == 0;
      if (input.axis[0] == sizeof(T) && is_thin)
        return body(Reader<kRank, kTaps, Access::kThinRows>{});
    }
    if constexpr (kTaps > 1) {
      if (input.axis[0] == sizeof(T)) return body(Reader<kRank, kTaps, Access::kRows>{});
    }
    return body(Reader<kRank, kTaps, Access::kStrided>{});
  });
}

}  // namespace millrace::sample
