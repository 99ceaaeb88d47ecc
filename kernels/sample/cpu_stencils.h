// The CPU path works on runs of consecutive points. It first spells out each one's taps as a list
// of offsets and weights, and then applies those lists to every channel.
#pragma once

#include <vector>

#include "affine.h"

namespace millrace::sample {

// Short enough for a run's stencils and pixels to stay in the first-level cache.
inline constexpr int kRunLength = 128;

constexpr int tap_count(int rank, int taps) { return rank == 2 ? taps * taps : taps * taps * taps; }

// Consecutive points of one image, which may span rows.
template <class R>
struct Run {
  int image = 0;
  int length = 0;
  std::array<Index, kRunLength> indices;
  std::array<std::array<R, kRunLength>, 3> coordinates;
};

inline i64 runs_per_image(const Problem& problem) {
  return ceil_div(volume(problem.target), kRunLength);
}

// Fills in all but the coordinates of the run with this number in the batch.
template <class R>
void start_run(const Problem& problem, i64 number, Run<R>& run) {
  const auto [width, height, depth] = problem.target;
  const i64 first = number % runs_per_image(problem) * kRunLength;
  run.image = static_cast<int>(number / runs_per_image(problem));
  run.length = static_cast<int>(std::min<i64>(kRunLength, volume(problem.target) - first));
  auto x = static_cast<int>(first % width);
  auto y = static_cast<int>(first / width % height);
  auto z = static_cast<int>(first / width / height);
  for (int i = 0; i < run.length; ++i) {
    run.indices[i] = {x, y, z};
    if (++x < width) continue;
    x = 0;
    if (++y < height) continue;
    y = 0;
    ++z;
  }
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
[[gnu::noinline]] void read_grid(const View& view, Run<Real<T>>& run) {
  with_grid_type<T>(view, [&]<class G>() {
    const auto grid = grid_of<const G>(view);
    for (int i = 0; i < run.length; ++i) {
      const G* point = grid.at(run.image, run.indices[i]);
      for (int a = 0; a < view.rank - 2; ++a)
        run.coordinates[a][i] = widen(point[a * grid.channel]);
    }
  });
}

template <class T>
[[gnu::noinline]] void write_grid(const Run<Real<T>>& run, const View& view) {
  with_grid_type<T>(view, [&]<class G>() {
    const auto grid = grid_of<G>(view);
    for (int i = 0; i < run.length; ++i) {
      G* point = grid.at(run.image, run.indices[i]);
      for (int a = 0; a < view.rank - 2; ++a) {
        point[a * grid.channel] = narrow<G>(run.coordinates[a][i]);
      }
    }
  });
}

template <class T>
[[gnu::noinline]] void apply_transform(const View& view, const Rulers<Real<T>>& rulers,
                                       Run<Real<T>>& run) {
  with_grid_type<T>(view, [&]<class G>() {
    const auto fill = [&]<int kRank>() {
      for (int a = 0; a < kRank; ++a) {
        const auto row =
            read_affine_row<Real<T>, kRank>(transforms_of<const G>(view), run.image, a);
        for (int i = 0; i < run.length; ++i) {
          run.coordinates[a][i] = apply_affine<kRank>(row, rulers, run.indices[i]);
        }
      }
    };
    view.shape[1] == 2 ? fill.template operator()<2>() : fill.template operator()<3>();
  });
}

// The taps of one point that lie inside the image. Each has kWeights factors: its weight, or that
// weight's derivative by each coordinate's position.
template <class R, int kCapacity, int kWeights>
struct Stencil {
  int count;
  std::array<R, kWeights> gains;
  std::array<i64, kCapacity> offsets;
  std::array<std::array<R, kWeights>, kCapacity> weights;

  // Calls visit(tap) in order, in a loop of fixed length for all but the points on an edge.
  template <class Visit>
  void for_each(Visit visit) const {
    if (count == kCapacity) {
      for (int tap = 0; tap < kCapacity; ++tap) visit(tap);
    } else {
      for (int tap = 0; tap < count; ++tap) visit(tap);
    }
  }
};

template <int kRank, int kTaps, class R, int kCapacity, int kWeights>
[[gnu::noinline]] void make_stencils(const Sampler<R>& shared_sampler, const Run<R>& run,
                                     const std::array<i64, 3> strides,
                                     Stencil<R, kCapacity, kWeights>* stencils) {
  const Sampler<R> sampler = shared_sampler;  // a copy, which the stores below cannot alias
  for (int i = 0; i < run.length; ++i) {
    Point<R, kRank> point;
    for (int a = 0; a < kRank; ++a) point[a] = run.coordinates[a][i];
    const auto footprint = locate<kRank, kTaps>(sampler, point, run.indices[i]);
    auto& stencil = stencils[i];
    int count = 0;
#pragma GCC unroll 8
    for (int tap = 0; tap < kCapacity; ++tap) {
      const Index along{tap % kTaps, tap / kTaps % kTaps, tap / (kTaps * kTaps)};
      bool is_inside = true;
      i64 offset = 0;
      std::array<R, kWeights> weights;
      weights.fill(1);
      for (int a = 0; a < kRank; ++a) {
        const Taps<R, kTaps>& taps = footprint[a];
        is_inside &= taps.is_inside(along[a], sampler.axes[a].size);
        offset += (taps.first + along[a]) * strides[a];
        for (int w = 0; w < kWeights; ++w) {
          weights[w] *= kWeights > 1 && w == a ? taps.slope[along[a]] : taps.weight[along[a]];
        }
      }
      stencil.offsets[count] = offset;
      stencil.weights[count] = weights;
      count += is_inside ? 1 : 0;
    }
    stencil.count = count;
    for (int w = 0; w < kWeights; ++w) stencil.gains[w] = footprint[w].gain;
  }
}

// Where each point of a run lies in one channel of `images`.
template <class T, class R>
std::array<T*, kRunLength> addresses_of(const Strided<T>& images, const Run<R>& run) {
  std::array<T*, kRunLength> addresses;
  for (int i = 0; i < run.length; ++i) addresses[i] = images.at(run.image, run.indices[i]);
  return addresses;
}

}  // namespace millrace::sample
