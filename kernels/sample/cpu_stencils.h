// The pixels and weights of a run's points, which are worked out once and applied to every channel.
//
// A point's taps lie in rows of kTaps neighbours along x. A channel is taken one such row at a
// time: its pixels are first copied side by side, each point's with one load, and then weighed in
// whole vectors. That is quicker than a gather for each tap, and serves every dtype.
#pragma once

#include <cstring>
#include <span>

#include "cpu_runs.h"

namespace millrace::sample {

// Whether both tensors have enough adjacent channels for vectors to run along those instead.
template <class A, class B>
bool has_vectors_of_channels(const Problem& problem, const Strided<A>& a, const Strided<B>& b) {
  constexpr int kFewestChannels = 16;
  return a.channel == 1 && b.channel == 1 && problem.channels >= kFewestChannels;
}

// Calls body.operator()<kTaps>() with the problem's taps per axis.
template <class Body>
void with_taps(const Problem& problem, Body body) {
  with_filter(problem, [&]<int kRank, int kTaps>(Filter<kRank, kTaps>) {
    body.template operator()<kTaps>();
  });
}

// Planes that are scattered into are interleaved, and padded to whole vectors of f64 sums.
inline constexpr int kScatterVector = kWideVectorBytes / sizeof(f64);
inline constexpr int kMaxScatterLanes = 2 * kScatterVector;

constexpr int scatter_lanes(int planes) {
  return planes == 1 ? 1 : round_up(planes, kScatterVector);
}

// One row of taps of every point: tap k of point i is at i kTaps + k.
template <class Value, int kTaps>
struct alignas(32) TapRow : std::array<Value, size_t{kRunLength} * kTaps> {};

template <class R, int kTaps>
class Stencils {
 public:
  static constexpr int kMaxRows = kTaps * kTaps;

  // `strides` are those of the image, along x, y and z.
  Stencils(const Problem& problem, const std::array<i64, 3>& strides);

  void locate(const Run& run, const Points<R>& points);
  void weigh() { fill_weights(kNoAxis); }
  // What fetch() and sum() give, in one pass, for rows of adjacent pixels that need no widening.
  void interpolate(const R* plane, PerPoint<R>& sums) const;
  // Adds each point's weighted gradients to its taps, in as many interleaved planes.
  void scatter(std::span<const PerPoint<R>> gradients, f64* sums) const;
  // The derivative of sum() by one coordinate. It leaves the weights to be worked out again.
  void differentiate(int axis, const TapRow<R, kTaps>* values, PerPoint<R>& derivatives);

  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] R weight(int i, int row, int k) const { return weights_[row][i * kTaps + k]; }

  // Calls visit(row, k, offset) for the taps of point i that are inside the image, in order.
  template <class Visit>
  void for_each_tap(int i, Visit visit) const {
    const i64 origin = origins_[i];
    const i64 step = strides_[0];
    u64 inside = inside_[i];
    for (int row = 0; inside != 0; ++row, inside >>= kTaps) {
      const i64 first = origin + row_offsets_[row];
      for (int k = 0; k < kTaps; ++k) {
        if ((inside >> k & 1) != 0) visit(row, k, first + k * step);
      }
    }
  }

  // Most grids take their next row of points from just below this one.
  template <class T>
  [[gnu::always_inline]] void prefetch_below(const T* plane) const {
    constexpr int kPointsPerLine = 8;
    for (int i = 0; i < length_; i += kPointsPerLine) prefetch_below(plane, i);
  }

  // Copies a row of taps out of a plane. Those outside the image are zero.
  template <class T>
  [[gnu::noinline]] void fetch(const T* plane, int row, TapRow<T, kTaps>& pixels) const {
    const i64 offset = row_offsets_[row];
    const i64 step = strides_[0];
    const int length = safe_length();
    if (step == 1) {
#pragma GCC unroll 8
      for (i64 i = 0; i < length; ++i) {
        std::memcpy(&pixels[i * kTaps], &plane[offset + safe_origins_[i]], kTaps * sizeof(T));
      }
    } else {
      for (i64 i = 0; i < length; ++i) {
        const T* first = &plane[offset + safe_origins_[i]];
        for (int k = 0; k < kTaps; ++k)
          std::memcpy(&pixels[i * kTaps + k], first + k * step, sizeof(T));
      }
    }
    clear_strays(pixels);
    for_each_edge_tap(row, [&](int i, int k, bool is_inside) {
      pixels[i * kTaps + k] = is_inside ? plane[offset + origins_[i] + k * step] : T{};
    });
  }

  void clear_outside(int row, TapRow<R, kTaps>& values) const {
    clear_strays(values);
    for_each_edge_tap(row, [&](int i, int k, bool is_inside) {
      if (!is_inside) values[i * kTaps + k] = 0;
    });
  }

  // Each point's weighted sum of its taps, where values_of(row) gives a TapRow.
  template <class Values>
  void sum(Values values_of, PerPoint<R>& sums) const {
    const int length = length_;
    TapRow<R, kTaps> terms;
    for (int row = 0; row < rows_; ++row) {
      with_wide_vectors([row, length, &terms, &weights = weights_[row], &values = values_of(row)] {
        for (int j = 0; j < length * kTaps; ++j) {
          const R term = weights[j] * widen(values[j]);
          terms[j] = row == 0 ? term : terms[j] + term;
        }
      });
    }
    with_wide_vectors([length, &terms, &sums] {
      for (int i = 0; i < length; ++i) {
        R total = 0;
        for (int k = 0; k < kTaps; ++k) total += terms[i * kTaps + k];
        sums[i] = total;
      }
    });
  }

 private:
  static constexpr int kNoAxis = -1;

  // Taps, for each point.
  struct alignas(32) AxisTaps {
    PerPoint<int> first;
    PerPoint<R> gain;
    std::array<PerPoint<R>, kTaps> weight;
    std::array<PerPoint<R>, kTaps> slope;
  };

  void locate_axis(int axis, const PerPoint<R>& coordinates, const PerPoint<int>& indices);
  void find_origins();
  [[nodiscard]] u64 taps_inside(int i) const;
  void fill_weights(int sloped_axis);

  // The safe origin is only safe in an image that has room for a point's taps.
  [[nodiscard]] int safe_length() const {
    return edge_count_ + stray_count_ < length_ ? length_ : 0;
  }

  template <class T>
  [[gnu::always_inline]] void prefetch_below(const T* plane, int i) const {
    prefetch(plane, safe_origins_[i] + row_offsets_[rows_ - 1] + 2 * strides_[1]);
  }

  template <class T>
  void clear_strays(TapRow<T, kTaps>& values) const {
    for (const int i : std::span(strays_).first(stray_count_)) {
      std::fill_n(&values[i * kTaps], kTaps, T{});
    }
  }

  template <class Visit>
  void for_each_edge_tap(int row, Visit visit) const {
    for (int edge = 0; edge < edge_count_; ++edge) {
      const int i = edges_[edge];
      const u64 inside = inside_[i] >> row * kTaps;
      for (int k = 0; k < kTaps; ++k) visit(i, k, (inside >> k & 1) != 0);
    }
  }

  Sampler<R> sampler_;
  std::array<i64, 3> strides_;
  int rank_;
  int rows_;
  std::array<i64, kMaxRows> row_offsets_{};

  int length_ = 0;
  int edge_count_ = 0;
  int stray_count_ = 0;
  std::array<AxisTaps, 3> axes_;
  PerPoint<i64> origins_;       // the offset of the first tap, which may be outside the image
  PerPoint<i64> safe_origins_;  // the same, but 0 for a point with any tap outside
  PerPoint<u64> inside_;        // a bit for each tap
  PerPoint<int> edges_;         // the points with some taps outside
  PerPoint<int> strays_;        // those with all outside
  std::array<TapRow<R, kTaps>, kMaxRows> weights_;
};

}  // namespace millrace::sample
