// The points of an affine transform's grid.
#pragma once

#include "footprint.h"

namespace millrace::sample {

// The base coordinates of an axis of n points: (2 i + 1 - n) / span.
template <class R>
struct Ruler {
  int size;
  R span;
  R inverse, inverse_rest;  // 1 / span in two parts, so that aligned ends are exactly -1 and 1

  [[nodiscard]] MILLRACE_HOST_DEVICE R at(int index) const {
    return scale(static_cast<R>(index - (size - 1 - index)));
  }

  [[nodiscard]] MILLRACE_HOST_DEVICE R scale(R steps) const {
#ifdef __CUDA_ARCH__
    return multiply_add(steps, inverse, rounded_product(steps, inverse_rest));
#else
    return steps / span;
#endif
  }
};

template <class R>
using Rulers = std::array<Ruler<R>, 3>;

template <class R>
Rulers<R> make_rulers(const Problem& problem) {
  Rulers<R> rulers;
  for (int a = 0; a < 3; ++a) {
    const int size = problem.target[a];
    const auto span = static_cast<R>(std::max(problem.align_corners ? size - 1 : size, 1));
    const R inverse = 1 / span;
    rulers[a] = {size, span, inverse, std::fma(-inverse, span, R{1}) / span};
  }
  return rulers;
}

// The coefficients of one coordinate: one for each axis, then the translation.
template <class R, int kRank>
using AffineRow = std::array<R, kRank + 1>;

template <class R, int kRank, class G>
MILLRACE_HOST_DEVICE AffineRow<R, kRank> read_affine_row(const Strided<const G>& theta, int image,
                                                         int coordinate) {
  const G* from = theta.template at<1>(image, {coordinate});
  AffineRow<R, kRank> row;
  MILLRACE_UNROLL
  for (int k = 0; k <= kRank; ++k) row[k] = widen(from[k * theta.channel]);
  return row;
}

// The translation plus the term of each axis, in the order that every caller keeps. The CPU fuses
// them too: on a long axis, the last bit of a coordinate is a good part of a pixel.
template <int kRank, class R>
MILLRACE_HOST_DEVICE R apply_affine(const AffineRow<R, kRank>& row, const Rulers<R>& rulers,
                                    const Index& index) {
  R sum = row[kRank];
  MILLRACE_UNROLL
  for (int a = 0; a < kRank; ++a) sum = std::fma(row[a], rulers[a].at(index[a]), sum);
  return sum;
}

}  // namespace millrace::sample
