#include "cpu_stencils.h"

namespace millrace::sample {

template <class R, int kTaps>
Stencils<R, kTaps>::Stencils(const Problem& problem, const std::array<i64, 3>& strides)
    : sampler_(make_sampler<R>(problem)),
      strides_(strides),
      rank_(problem.rank),
      rows_(tap_count(rank_, kTaps) / kTaps) {
  for (int row = 0; row < rows_; ++row) {
    row_offsets_[row] = row % kTaps * strides[1] + row / kTaps * strides[2];
  }
}

template <class R, int kTaps>
void Stencils<R, kTaps>::locate(const Run& run, const Points<R>& points) {
  length_ = run.length;
  for (int a = 0; a < rank_; ++a) locate_axis(a, points[a], run.indices[a]);
  find_origins();
}

template <class R, int kTaps>
void Stencils<R, kTaps>::locate_axis(int axis, const PerPoint<R>& coordinates,
                                     const PerPoint<int>& indices) {
  with_wide_vectors([&, axis, length = length_, &to = axes_[axis]] {
    const auto locate_with = [&](Padding padding) {
      const Sampler<R> sampler{{sampler_.axes[axis]}, padding, sampler_.align_corners};
      MILLRACE_INDEPENDENT
      for (int i = 0; i < length; ++i) {
        const auto taps = locate_along<kTaps>(sampler, 0, coordinates[i], indices[i]);
        to.first[i] = taps.first;
        to.gain[i] = taps.gain;
        for (int k = 0; k < kTaps; ++k) {
          to.weight[k][i] = taps.weight[k];
          to.slope[k][i] = taps.slope[k];
        }
      }
    };
    // A constant padding leaves no branch in the loop.
    if (sampler_.padding == Padding::kZeros) return locate_with(Padding::kZeros);
    if (sampler_.padding == Padding::kBorder) return locate_with(Padding::kBorder);
    locate_with(Padding::kReflection);
  });
}

template <class R, int kTaps>
void Stencils<R, kTaps>::find_origins() {
  constexpr int kSomeOutside = 1;
  constexpr int kAllOutside = 2;
  PerPoint<int> flags;
  int any_flags = 0;
  with_wide_vectors([this, &flags, &any_flags, length = length_] {
    for (int a = 0; a < rank_; ++a) {
      const i64 stride = strides_[a];
      const int size = sampler_.axes[a].size;
      for (int i = 0; i < length; ++i) {
        const int first = axes_[a].first[i];
        origins_[i] = (a == 0 ? 0 : origins_[i]) + first * stride;
        flags[i] = (a == 0 ? 0 : flags[i]) | ((first < 0) | (first > size - kTaps)) * kSomeOutside |
                   ((first <= -kTaps) | (first >= size)) * kAllOutside;
      }
    }
    const u64 all = ~u64{0} >> (64 - rows_ * kTaps);
    int any = 0;
    for (int i = 0; i < length; ++i) {
      const i64 is_interior = flags[i] == 0 ? -1 : 0;
      safe_origins_[i] = origins_[i] & is_interior;
      inside_[i] = all & is_interior;
      any |= flags[i];
    }
    any_flags = any;
  });

  int edges = 0;
  int strays = 0;
  for (int i = 0; any_flags != 0 && i < length_; ++i) {
    if (flags[i] == kSomeOutside) {
      edges_[edges++] = i;
      inside_[i] = taps_inside(i);
    } else if (flags[i] != 0) {
      strays_[strays++] = i;
    }
  }
  edge_count_ = edges;
  stray_count_ = strays;
}

// Each axis spaces its bits a whole block of the axes before apart, so a product joins them.
template <class R, int kTaps>
u64 Stencils<R, kTaps>::taps_inside(int i) const {
  u64 inside = 1;
  for (int a = 0, pitch = 1; a < rank_; ++a, pitch *= kTaps) {
    const Taps<R, kTaps> taps{axes_[a].first[i], 0, {}, {}};
    u64 along = 0;
    for (int k = 0; k < kTaps; ++k)
      along |= u64{taps.is_inside(k, sampler_.axes[a].size)} << k * pitch;
    inside *= along;
  }
  return inside;
}

// With the weights themselves, or with their derivatives by the position along one axis.
template <class R, int kTaps>
void Stencils<R, kTaps>::fill_weights(int sloped_axis) {
  const auto factors = [&](int a) {
    return &(a == sloped_axis ? axes_[a].slope : axes_[a].weight);
  };
  with_wide_vectors([this, x = factors(0), y = factors(1), z = factors(2), length = length_,
                     is_flat = rank_ == 2] {
    for (int row = 0; row < rows_; ++row) {
      const R* along_y = (*y)[row % kTaps].data();
      const R* along_z = (*z)[row / kTaps].data();
      R* weights = weights_[row].data();
      MILLRACE_INDEPENDENT
      for (int i = 0; i < length; ++i) {
        const R across = is_flat ? along_y[i] : along_y[i] * along_z[i];
        for (int k = 0; k < kTaps; ++k) weights[i * kTaps + k] = (*x)[k][i] * across;
      }
    }
  });
}

template <class R, int kTaps>
void Stencils<R, kTaps>::interpolate(const R* plane, PerPoint<R>& sums) const {
  const auto sum_rows = [&]<int kRows>() {
    with_wide_vectors([this, plane, &sums, offsets = row_offsets_, length = safe_length()] {
      using Vector = typename VectorOf<R, kTaps>::Type;
      for (i64 i = 0; i < length; ++i) {
        Vector terms{};
        for (int row = 0; row < kRows; ++row) {
          Vector pixels;
          Vector weights;
          std::memcpy(&pixels, &plane[offsets[row] + safe_origins_[i]], sizeof pixels);
          std::memcpy(&weights, &weights_[row][i * kTaps], sizeof weights);
          terms = row == 0 ? weights * pixels : terms + weights * pixels;
        }
        if constexpr (kTaps == 1) sums[i] = terms;
        if constexpr (kTaps == 2) sums[i] = terms[0] + terms[1];
        if constexpr (kTaps == 4) sums[i] = (terms[0] + terms[2]) + (terms[1] + terms[3]);
      }
    });
  };
  rank_ == 2 ? sum_rows.template operator()<kTaps>() : sum_rows.template operator()<kMaxRows>();
  for (const int i : std::span(strays_).first(stray_count_)) sums[i] = 0;
  for (const int i : std::span(edges_).first(edge_count_)) {
    R sum = 0;
    for_each_tap(i, [&](int row, int k, i64 offset) { sum += weight(i, row, k) * plane[offset]; });
    sums[i] = sum;
  }
}

template <class R, int kTaps>
void Stencils<R, kTaps>::scatter(std::span<const PerPoint<R>> gradients, f64* sums) const {
  const auto scatter_to = [&]<int kLanes>() {
    with_wide_vectors([this, gradients, sums] {
      constexpr int kWidth = std::min(kLanes, kScatterVector);
      using Vector = typename VectorOf<f64, kWidth>::Type;
      const int length = length_;
      alignas(kWideVectorBytes) f64 interleaved[kRunLength][kLanes];
      for (int i = 0; i < length; ++i) {
        for (int c = 0; c < kLanes; ++c) interleaved[i][c] = gradients[c][i];
      }
      for (int i = 0; i < length; ++i) {
        prefetch_below(sums, i);
        for_each_tap(i, [&](int row, int k, i64 offset) {
          const f64 factor = weight(i, row, k);
          for (int c = 0; c < kLanes; c += kWidth) {
            Vector pixel;
            Vector gradient;
            std::memcpy(&pixel, sums + offset + c, sizeof pixel);
            std::memcpy(&gradient, &interleaved[i][c], sizeof gradient);
            pixel += factor * gradient;
            std::memcpy(sums + offset + c, &pixel, sizeof pixel);
          }
        });
      }
    });
  };
  if (gradients.size() == 1) return scatter_to.template operator()<1>();
  if (gradients.size() == kMaxScatterLanes)
    return scatter_to.template operator()<kMaxScatterLanes>();
  scatter_to.template operator()<kScatterVector>();
}

template <class R, int kTaps>
void Stencils<R, kTaps>::differentiate(int axis, const TapRow<R, kTaps>* values,
                                       PerPoint<R>& derivatives) {
  fill_weights(axis);
  sum([values](int row) -> const auto& { return values[row]; }, derivatives);
  for (int i = 0; i < length_; ++i)
    derivatives[i] = apply_gain(axes_[axis].gain[i], derivatives[i]);
}

template class Stencils<f32, 1>;
template class Stencils<f32, 2>;
template class Stencils<f32, 4>;
template class Stencils<f64, 1>;
template class Stencils<f64, 2>;
template class Stencils<f64, 4>;

}  // namespace millrace::sample
