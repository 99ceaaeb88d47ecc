// What the kernels of grid_sample and warp_affine share.
#pragma once

#include "affine.h"
#include "points.cuh"
#include "stencils.cuh"

namespace millrace::sample {

template <class T>
struct Sampling {
  using R = Real<T>;

  Problem problem;
  Numbering numbering;
  Sampler<R> sampler;
  Rulers<R> rulers;
  bool is_affine;
  Source input;
  Grid<T> grid;  // or the transforms
  Layout output;

  // The points at these indices, of which only the first `count` need exist. `address_of(start, k)`
  // says where point k lies in a grid whose image begins at `start`.
  template <int kRank, size_t kCount, class AddressOf>
  MILLRACE_DEVICE auto points_at(int image, const std::array<Index, kCount>& indices, int count,
                                 AddressOf address_of) const {
    const Address start = grid.start(image);
    if (!is_affine) {
      std::array<Address, kCount> from;
      MILLRACE_UNROLL
      for (int k = 0; k < kCount; ++k) from[k] = address_of(start, k);
      return grid.template read<kRank>(from, count);
    }
    // A row of a transform lies as a point would, with one more coordinate.
    std::array<AffineRow<R, kRank>, kRank> rows;
    MILLRACE_UNROLL
    for (int a = 0; a < kRank; ++a)
      rows[a] = grid.template fetch<kRank + 1>(advance(start, a * grid.axis[0]));
    std::array<Point<R, kRank>, kCount> points;
    MILLRACE_UNROLL
    for (int a = 0; a < kRank; ++a) {
      const AffineRow<R, kRank> row = grid.template decode<kRank + 1>(rows[a]);
      MILLRACE_UNROLL
      for (int k = 0; k < kCount; ++k) points[k][a] = apply_affine<kRank>(row, rulers, indices[k]);
    }
    return points;
  }

  template <int kRank, size_t kCount>
  MILLRACE_DEVICE auto points_at(int image, const std::array<Index, kCount>& indices,
                                 int count) const {
    return points_at<kRank>(image, indices, count, [&](Address start, int k) {
      return grid.template at<kRank>(start, indices[k]);
    });
  }
};

// In bytes, from one of a thread's points to the next, and from one of its rounds of channels.
struct Strides {
  i64 grid_step, output_step;
  i64 input_round, output_round;
};

// Writes the first `count` points' values in the present channels, and moves on to the next.
template <Spread kSpread, class Reader>
MILLRACE_DEVICE void write_round(Reader& stencils, const Layout& input, int count,
                                 const Strides& strides, Address& results) {
  const auto packs = stencils.template read<kSpread>(input);
  Address to = results;
  MILLRACE_UNROLL
  for (int k = 0; k < Reader::kPoints; ++k) {
    if (k > 0) to = advance(to, strides.output_step);
    if ((k > 0 || kSpread == Spread::kScattered) && k >= count) continue;
    if constexpr (Reader::kWidth > 1 || kSpread == Spread::kScattered) {
      stream_to(to, packs[k]);
    } else {
      store_at(to, packs[k]);
    }
  }
  stencils.move(strides.input_round);
  results = advance(results, strides.output_round);
}

}  // namespace millrace::sample
