// The sizes and tensors of a call, with spatial axes in the grid's order: x, y, z.
#pragma once

#include <array>
#include <type_traits>

#include "../../generated/sample/args.h"
#include "../core/element.h"

namespace millrace::sample {

// An index or an extent. A 2-D problem has one position along z.
using Index = std::array<int, 3>;

MILLRACE_HOST_DEVICE i64 volume(const Index& extent) {
  return i64{extent[0]} * extent[1] * extent[2];
}

struct Problem {
  int rank = 2;
  int batch = 0;
  int channels = 0;
  Index source{1, 1, 1};  // an image's pixels
  Index target{1, 1, 1};  // an image's points
  SampleMode mode{};
  Padding padding{};
  Coordinates coordinates{};
  bool align_corners = false;

  [[nodiscard]] i64 all_points() const { return batch * volume(target); }
};

// From each point of an image to the next, in bytes.
struct PointSteps {
  u32 grad_output = 0;
  u32 grid = 0;
};

// Elements read along each axis.
constexpr int taps_of(SampleMode mode) {
  if (mode == SampleMode::kNearest) return 1;
  return mode == SampleMode::kLinear ? 2 : 4;
}

constexpr int tap_count(int rank, int taps) { return rank == 2 ? taps * taps : taps * taps * taps; }

// A batch of images, or of grids, whose channels are then a point's coordinates. Offsets are linear
// in the index, so that of an index outside the tensor may be formed, though not used.
template <class T>
struct Strided {
  T* data = nullptr;
  i64 batch = 0;
  i64 channel = 0;
  std::array<i64, 3> axis{};

  template <int kRank = 3>
  [[nodiscard]] MILLRACE_HOST_DEVICE i64 offset(int image, const Index& index) const {
    i64 sum = image * batch;
    MILLRACE_UNROLL
    for (int a = 0; a < kRank; ++a) sum += index[a] * axis[a];
    return sum;
  }

  template <int kRank = 3>
  [[nodiscard]] MILLRACE_HOST_DEVICE T* at(int image, const Index& index) const {
    return data + offset<kRank>(image, index);
  }
};

template <class T>
Strided<T> images_of(const View& view) {
  if (!view.present) return {};
  Strided<T> images{view.as<T>(), view.strides[0], view.strides[1]};
  for (int a = 0; a < view.rank - 2; ++a) images.axis[a] = view.strides[view.rank - 1 - a];
  return images;
}

template <class T>
Strided<T> grid_of(const View& view) {
  if (!view.present) return {};
  Strided<T> grid{view.as<T>(), view.strides[0], view.strides[view.rank - 1]};
  for (int a = 0; a < view.rank - 2; ++a) grid.axis[a] = view.strides[view.rank - 2 - a];
  return grid;
}

// Transforms are grids of one row: the x index picks the coordinate, the channel the coefficient.
template <class T>
Strided<T> transforms_of(const View& view) {
  return grid_of<T>(view);
}

template <int kRank, int kTaps>
struct Filter {};

// Calls body(Filter<kRank, kTaps>) with the problem's rank and taps per axis.
template <class Body>
auto with_filter(const Problem& problem, Body body) {
  const bool is_flat = problem.rank == 2;
  if (problem.mode == SampleMode::kNearest)
    return is_flat ? body(Filter<2, 1>{}) : body(Filter<3, 1>{});
  if (problem.mode == SampleMode::kLinear)
    return is_flat ? body(Filter<2, 2>{}) : body(Filter<3, 2>{});
  return is_flat ? body(Filter<2, 4>{}) : body(Filter<3, 4>{});
}

}  // namespace millrace::sample
