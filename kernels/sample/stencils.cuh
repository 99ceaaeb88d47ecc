// The values at a few points, channel after channel, from global or shared memory.
//
// Footprints are first turned into what every channel reuses: an address, a weight for each tap,
// and a bit for each tap that is inside the image. The loads of all the points are then issued
// before the first is used. The arithmetic is the same for every kind of access, so neither layout
// nor alignment changes a result.
#pragma once

#include "addressing.cuh"
#include "plan.h"

namespace millrace::sample {

// Whether the lanes of a warp read near each other.
enum class Spread : u8 { kNear, kScattered };

template <class T, Access kAccess>
inline constexpr int kAccessWidth = [] {
  if (kAccess == Access::kPixels) return tuning::vector_width(sizeof(T));
  if (kAccess == Access::kWoven) return tuning::kWovenPlanes;
  return kAccess == Access::kPairs || kAccess == Access::kLoosePairs ? 2 : 1;
}();

template <class T, int kRank, int kTaps, Access kAccess,
          int kPointCount = tuning::points_at_once(kAccessWidth<T, kAccess> * sizeof(T), kRank,
                                                   kTaps)>
class alignas(16) Stencils {
  using R = Real<T>;
  static constexpr bool kIsShared = kAccess == Access::kShared || kAccess == Access::kWoven;
  static constexpr bool kHasRows = kAccess == Access::kRows || kIsShared;
  // A cubic goes through a volume a slice at a time, for want of registers.
  static constexpr bool kIsSliced = kRank == 3 && kTaps == 4;
  static constexpr int kAxes = kIsSliced ? 2 : kRank;
  static constexpr int kCount = kTaps * kTaps * (kAxes == 3 ? kTaps : 1);  // of a point's taps

 public:
  static constexpr int kWidth = kAccessWidth<T, kAccess>;
  static constexpr int kPoints = kPointCount;
  using Place = std::conditional_t<kIsShared, u32, Address>;
  using Pack = Vec<T, kWidth>;
  template <class Value>
  using PerPoint = std::array<Value, kPoints>;

  // For the first `count` points; the others read nothing. `start` is in the layout of `input`.
  MILLRACE_DEVICE Stencils(const Sampler<R>& sampler, const Source& input, Place start,
                           const PerPoint<Point<R, kRank>>& points, const PerPoint<Index>& indices,
                           int count) {
    PerPoint<Footprint<R, kRank, kTaps>> footprints;
    const auto locate_all = [&] {
      MILLRACE_UNROLL
      for (int k = 0; k < kPoints; ++k)
        footprints[k] = locate<kRank, kTaps>(sampler, points[k], indices[k]);
    };
    // Each copy knows the padding, which saves a branch for every axis of every point.
    if (kPoints > 1 && sampler.padding == Padding::kReflection) {  // NOLINT(bugprone-branch-clone)
      locate_all();
    } else {
      locate_all();
    }

    MILLRACE_UNROLL
    for (int k = 0; k < kPoints; ++k) {
      const auto& footprint = footprints[k];
      corners_[k] = static_cast<Place>(input.corner<kRank, kTaps>(start, footprint));
      MILLRACE_UNROLL
      for (int tap = 0; tap < kCount; ++tap) {
        bool is_inside = k < count;
        R weight = 1;
        MILLRACE_UNROLL
        for (int a = kAxes - 1; a >= 0; --a) {
          is_inside &= footprint[a].is_inside(along(a, tap), sampler.axes[a].size);
          weight *= footprint[a].weight[along(a, tap)];
        }
        inside_ |= u32{is_inside} << (k * kCount + tap);
        weights_[k * kCount + tap] = weight;
      }
    }
    if constexpr (kIsSliced) {
      MILLRACE_UNROLL
      for (int z = 0; z < kTaps; ++z) {
        inside_ |= u32{footprints[0][2].is_inside(z, sampler.axes[2].size)} << (kCount + z);
        weights_[kCount + z] = footprints[0][2].weight[z];
      }
    }
    keep(inside_);
  }

  // Starts bringing the next `channels` to L2. The lanes of a warp share out the rows.
  MILLRACE_DEVICE void prefetch_ahead(const Layout& input, int channels) const {
    const u32 k = threadIdx.x % kPoints;
    const u32 row = threadIdx.x / kPoints % (kCount / kTaps);
    if ((inside_ >> (k * kCount + row * kTaps) & 1) == 0) return;
    const Index tap{0, static_cast<int>(row % kTaps), static_cast<int>(row / kTaps)};
    Address address = input.at<kAxes>(pick(corners_, k), tap);
#pragma unroll 1
    for (; channels > 0; --channels) prefetch(address = advance(address, input.channel));
  }

  // The values in the present channels. For a scattered grid, the whole warp must call this.
  template <Spread kSpread = Spread::kNear>
  [[nodiscard]] MILLRACE_DEVICE PerPoint<Pack> read(const Layout& input) const {
    PerPoint<Pack> packs;
    if constexpr (kTaps == 1) {
      PerPoint<Loaded> loaded;
      MILLRACE_UNROLL
      for (int k = 0; k < kPoints; ++k) loaded[k] = fetch(k, corners_[k]);
      MILLRACE_UNROLL
      for (int k = 0; k < kPoints; ++k) packs[k] = pack_of(loaded[k]);
    } else if constexpr (kIsSliced) {
      Sums sums{};
#pragma unroll 1
      for (int z = 0; z < kTaps; ++z) {
        if ((inside_ >> (kCount + z) & 1) == 0) continue;
        const auto corner = static_cast<Place>(corners_[0] + z * input.axis[2]);
        const Sums slice = weigh(input, {corner})[0];
        const R weight = pick<kCount>(weights_, kCount + z);
        MILLRACE_UNROLL
        for (int j = 0; j < kWidth; ++j) sums[j] = multiply_add(weight, slice[j], sums[j]);
      }
      packs[0] = narrow_each<T>(sums);
    } else {
      PerPoint<Sums> sums;
      if constexpr (kSpread == Spread::kScattered) {
        sums = weigh_in_pairs(input);
      } else {
        sums = weigh(input, corners_);
      }
      MILLRACE_UNROLL
      for (int k = 0; k < kPoints; ++k) packs[k] = narrow_each<T>(sums[k]);
    }
    return packs;
  }

  // On to other channels.
  MILLRACE_DEVICE void move(i64 bytes) {
    MILLRACE_UNROLL
    for (int k = 0; k < kPoints; ++k) corners_[k] = advance(corners_[k], bytes);
    keep(inside_);  // as bits: there are too few predicate registers to hold them
  }

 private:
  using Sums = Vec<R, kWidth>;
  // Channels are loaded one by one, or as a whole pack.
  static constexpr bool kIsLoose = kWidth == 1 || kAccess == Access::kLoosePairs;
  using Loaded = std::conditional_t<kIsLoose, Vec<Fetched<T>, kWidth>, Pack>;
  static constexpr int kAllTaps = kPoints * kCount;
  static constexpr int kInFlight =
      std::min<int>(kAllTaps, tuning::kWordsInFlight * 4 / sizeof(Loaded));

  static MILLRACE_DEVICE int along(int axis, int tap) {
    return (axis == 0 ? tap : (axis == 1 ? tap / kTaps : tap / kTaps / kTaps)) % kTaps;
  }

  // Of tap `number` among those of all the points.
  [[nodiscard]] MILLRACE_DEVICE Loaded fetch(int number, Place place) const {
    const u32 is_inside = inside_ & 1U << number;
    if constexpr (kAccess == Access::kShared) {
      return {load_shared_if<T>(is_inside, place)};
    } else if constexpr (kAccess == Access::kWoven) {
      return bit_cast<Pack>(load_shared_if<Word<sizeof(Pack)>>(is_inside, place));
    } else if constexpr (kIsLoose) {
      Loaded loaded;
      MILLRACE_UNROLL
      for (int j = 0; j < kWidth; ++j)
        loaded[j] = load_if<T, Fetched<T>>(is_inside, place + j * sizeof(T));
      return loaded;
    } else {
      return load_if<Pack>(is_inside, place);
    }
  }

  static MILLRACE_DEVICE Pack pack_of(const Loaded& loaded) {
    if constexpr (kIsLoose) {
      return elements_of<T>(loaded);
    } else {
      return loaded;
    }
  }

  static MILLRACE_DEVICE R channel_of(const Loaded& loaded, int j) {
    if constexpr (kIsLoose) {
      return value_of<T>(loaded[j]);
    } else if constexpr (std::is_same_v<T, u8>) {
      // The byte becomes the low bits of 2^23, which is faster than a conversion.
      const u32 bytes = bit_cast<Word<sizeof(Loaded)>>(loaded);
      return bit_cast<f32>(__byte_perm(bytes, 0x4b000000, 0x7440 + j)) - 0x1p23F;
    } else {
      return widen(loaded[j]);
    }
  }

  MILLRACE_DEVICE void add(int number, const Loaded& loaded, PerPoint<Sums>& sums) const {
    MILLRACE_UNROLL
    for (int j = 0; j < kWidth; ++j) {
      R& sum = sums[number / kCount][j];
      sum = multiply_add(weights_[number], channel_of(loaded, j), sum);
    }
  }

  // It has no branch, at which the compiler would wait for the loads.
  [[nodiscard]] MILLRACE_DEVICE PerPoint<Sums> weigh(const Layout& input,
                                                     const PerPoint<Place>& corners) const {
    PerPoint<Sums> sums{};
    Place slice = 0;
    Place row = 0;
    Place place = 0;
    MILLRACE_UNROLL
    for (int first = 0; first < kAllTaps; first += kInFlight) {
      std::array<Loaded, kInFlight> loaded;
      MILLRACE_UNROLL
      for (int i = 0; i < kInFlight; ++i) {
        const int tap = (first + i) % kCount;
        if (along(0, tap) > 0) {
          place =
              kHasRows ? place + static_cast<Place>(sizeof(Pack)) : advance(place, input.axis[0]);
        } else if (along(1, tap) > 0) {
          place = row = advance(row, input.axis[1]);
        } else {
          slice = tap > 0 ? advance(slice, input.axis[2]) : corners[(first + i) / kCount];
          place = row = slice;
        }
        loaded[i] = fetch(first + i, place);
      }
      MILLRACE_UNROLL
      for (int i = 0; i < kInFlight; ++i) add(first + i, loaded[i], sums);
    }
    return sums;
  }

  // The cache looks up each line of each instruction, and scattered lanes share none. So two lanes
  // read a row's two taps for one's point and then for the other's, which halves the look-ups.
  [[nodiscard]] MILLRACE_DEVICE PerPoint<Sums> weigh_in_pairs(const Layout& input) const {
    static_assert(kHasRows && kTaps == 2);
    const u32 side = threadIdx.x % 2;
    using Tap = Fetched<T>;
    std::array<Tap, kAllTaps> loaded;
    MILLRACE_UNROLL
    for (int owner = 0; owner < 2; ++owner) {
      const u32 inside = __shfl_sync(kFullWarp, inside_, owner, 2) >> side;
      Address row = 0;
      MILLRACE_UNROLL
      for (int number = 0; number < kAllTaps; number += 2) {
        const int tap = number % kCount;
        if (tap == 0) {
          row = __shfl_sync(kFullWarp, corners_[number / kCount], owner, 2) + side * sizeof(T);
        } else {
          row = advance(row, along(1, tap) > 0 ? input.axis[1] : input.axis[2] - input.axis[1]);
        }
        loaded[number + owner] = load_if<T, Tap, kHalfLine>(inside & 1U << number, row);
      }
    }

    PerPoint<Sums> sums{};
    MILLRACE_UNROLL
    for (int number = 0; number < kAllTaps; number += 2) {
      const Tap for_even = loaded[number];
      const Tap for_odd = loaded[number + 1];
      const Tap swapped = __shfl_xor_sync(kFullWarp, side == 0 ? for_odd : for_even, 1);
      add(number, {side == 0 ? for_even : swapped}, sums);
      add(number + 1, {side == 0 ? swapped : for_odd}, sums);
    }
    return sums;
  }

  PerPoint<Place> corners_;
  u32 inside_ = 0;  // here and in the weights, slices follow the taps
  alignas(kTaps > 1 ? 16 : sizeof(R)) std::array<R, kAllTaps + (kIsSliced ? kTaps : 0)> weights_;
};

}  // namespace millrace::sample
