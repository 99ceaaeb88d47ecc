// The CPU path works on runs of consecutive points. It keeps each of their properties in an array
// of its own, so that every step is a short loop that vectorises.
#pragma once

#include "../core/wide_vectors.h"
#include "affine.h"

namespace millrace::sample {

// Short enough for a run's stencils and pixels to stay in the first-level cache.
inline constexpr int kRunLength = 128;

template <class Value>
using PerPoint = std::array<Value, kRunLength>;

inline i64 runs_per_image(const Problem& problem) {
  return ceil_div(volume(problem.target), kRunLength);
}

// Consecutive points of one image, which may span rows.
struct Run {
  Index extent;  // of the image's points
  int image = 0;
  int length = 0;
  alignas(32) std::array<PerPoint<int>, 3> indices;

  // The run with this number in the batch.
  Run(const Problem& problem, i64 number);

  [[nodiscard]] Index index(int i) const { return {indices[0][i], indices[1][i], indices[2][i]}; }
};

template <class R>
struct alignas(32) Points : std::array<PerPoint<R>, 3> {};

// Asks for an element that a later run may need, and that need not exist. Otherwise memory would
// stand idle through most of a run's steps.
template <class T>
[[gnu::always_inline]] inline void prefetch(const T* data, i64 offset) {
  __builtin_prefetch(bit_cast<void*>(reinterpret_cast<uintptr_t>(data) + offset * sizeof(T)), 0, 2);
}

// Calls visit(i, element) for each point's element in one channel.
template <class T, class Visit>
void for_each_element(const Strided<T>& tensor, const Run& run, int channel, Visit visit) {
  const auto [width, height, depth] = run.extent;
  const i64 step = tensor.axis[0];
  const bool is_even = (height == 1 || tensor.axis[1] == step * width) &&
                       (depth == 1 || tensor.axis[2] == step * width * height);
  for (int begin = 0; begin < run.length;) {
    const int end =
        is_even ? run.length : std::min(run.length, begin + width - run.indices[0][begin]);
    T* first = tensor.at(run.image, run.index(begin)) + channel * tensor.channel;
    with_wide_vectors([=] {
      const auto walk = [=](i64 pitch) {
        for (int i = begin; i < end; ++i) visit(i, first[(i - begin) * pitch]);
      };
      if (step == 1) return walk(1);
      if (step == 2) return walk(2);  // as in a grid of two coordinates
      walk(step);
    });
    if (is_even && step <= 3) {
      constexpr i64 kLine = 64 / sizeof(T);
      for (i64 i = 0; i < run.length * step; i += kLine) prefetch(first, run.length * step + i);
    }
    begin = end;
  }
}

template <class T, class R>
[[gnu::noinline]] void read_channel(const Strided<const T>& tensor, const Run& run, int channel,
                                    PerPoint<R>& values) {
  for_each_element(tensor, run, channel, [&values](int i, T from) { values[i] = widen(from); });
}

template <class T, class R>
[[gnu::noinline]] void write_channel(const PerPoint<R>& values, const Strided<T>& tensor,
                                     const Run& run, int channel) {
  for_each_element(tensor, run, channel, [&values](int i, T& to) { to = narrow<T>(values[i]); });
}

// Calls body.operator()<G>() with the type of a grid that goes with images of type T.
template <class T, class Body>
void with_grid_type(const View& grid, Body body) {
  if constexpr (kIsHalf<T>) {
    if (grid.element_bytes == sizeof(T)) return body.template operator()<T>();
  }
  body.template operator()<Real<T>>();
}

template <class T>
void read_grid(const View& grid, const Run& run, Points<Real<T>>& points) {
  with_grid_type<T>(grid, [&]<class G>() {
    for (int a = 0; a < grid.rank - 2; ++a) read_channel(grid_of<const G>(grid), run, a, points[a]);
  });
}

template <class T>
void write_grid(const Points<Real<T>>& points, const Run& run, const View& grid) {
  with_grid_type<T>(grid, [&]<class G>() {
    for (int a = 0; a < grid.rank - 2; ++a) write_channel(points[a], grid_of<G>(grid), run, a);
  });
}

template <int kRank, class R>
[[gnu::noinline]] void transform_points(const std::array<AffineRow<R, kRank>, kRank>& rows,
                                        const Rulers<R>& rulers, const Run& run,
                                        Points<R>& points) {
  with_wide_vectors([rows, rulers, &run, &points] {
    for (int i = 0; i < run.length; ++i) {
      const Index index = run.index(i);
      for (int a = 0; a < kRank; ++a) points[a][i] = apply_affine<kRank>(rows[a], rulers, index);
    }
  });
}

template <class T>
void apply_transform(const View& theta, const Rulers<Real<T>>& rulers, const Run& run,
                     Points<Real<T>>& points) {
  with_grid_type<T>(theta, [&]<class G>() {
    const auto fill = [&]<int kRank>() {
      std::array<AffineRow<Real<T>, kRank>, kRank> rows;
      for (int a = 0; a < kRank; ++a) {
        rows[a] = read_affine_row<Real<T>, kRank>(transforms_of<const G>(theta), run.image, a);
      }
      transform_points<kRank>(rows, rulers, run, points);
    };
    theta.shape[1] == 2 ? fill.template operator()<2>() : fill.template operator()<3>();
  });
}

}  // namespace millrace::sample
