// grid_sample_backward on the CPU.
//
// For the grid's gradient, threads take runs of points. For the images', they take groups of
// planes, and add each pixel's terms in f64 in the order of the points. Neither order depends on
// the threads.
#pragma once

#include <limits>
#include <memory>
#include <numeric>
#include <vector>

#include "../core/threads.h"
#include "cpu_stencils.h"
#include "plan.h"

namespace millrace::sample {

// For each tap, the sum over channels of its pixel times its point's gradient.
template <class R, int kTaps>
using Products = std::vector<TapRow<R, kTaps>>;

template <class T, int kTaps>
void multiply_planes(const Strided<const T>& input, const Strided<const T>& grad_output,
                     int channels, const Run& run, const Stencils<Real<T>, kTaps>& stencils,
                     Products<Real<T>, kTaps>& products) {
  TapRow<T, kTaps> pixels;
  alignas(32) PerPoint<Real<T>> gradients;
  for (int c = 0; c < channels; ++c) {
    read_channel(grad_output, run, c, gradients);
    const T* plane = input.at(run.image, {}) + c * input.channel;
    stencils.prefetch_below(plane);
    for (int row = 0; row < stencils.rows(); ++row) {
      stencils.fetch(plane, row, pixels);
      with_wide_vectors([&gradients, &pixels, &sums = products[row], length = run.length] {
        for (int i = 0; i < length; ++i) {
          const Real<T> gradient = gradients[i];
          for (int k = 0; k < kTaps; ++k)
            sums[i * kTaps + k] += gradient * widen(pixels[i * kTaps + k]);
        }
      });
    }
  }
  // An infinite gradient has made NaN of their zeros.
  for (int row = 0; row < stencils.rows(); ++row) stencils.clear_outside(row, products[row]);
}

// The lanes are spelled out, since the compiler may not reorder a sum of floats by itself.
template <class T>
Real<T> dot_product(const T* a, const T* b, int count) {
  constexpr int kLanes = 8;
  std::array<Real<T>, kLanes> sums{};
  int c = 0;
  for (; c + kLanes <= count; c += kLanes) {
#pragma GCC unroll 1
    for (int lane = 0; lane < kLanes; ++lane) sums[lane] += widen(a[c + lane]) * widen(b[c + lane]);
  }
  Real<T> sum = std::accumulate(sums.begin(), sums.end(), Real<T>{});
  for (; c < count; ++c) sum += widen(a[c]) * widen(b[c]);
  return sum;
}

template <class T, int kTaps>
void multiply_pixels(const Strided<const T>& input, const Strided<const T>& grad_output,
                     int channels, const Run& run, const Stencils<Real<T>, kTaps>& stencils,
                     Products<Real<T>, kTaps>& products) {
  with_wide_vectors([&, channels, image = input.at(run.image, {})] {
    for (int i = 0; i < run.length; ++i) {
      const T* gradients = grad_output.at(run.image, run.index(i));
      stencils.for_each_tap(i, [&](int row, int k, i64 offset) {
        products[row][i * kTaps + k] = dot_product(gradients, image + offset, channels);
      });
    }
  });
}

template <class T, int kTaps>
void differentiate_runs(const GridSampleBackwardArgs& args, const Problem& problem, i64 begin,
                        i64 end) {
  using R = Real<T>;
  const auto input = images_of<const T>(args.input);
  const auto grad_output = images_of<const T>(args.grad_output);
  const auto stencils = std::make_unique<Stencils<R, kTaps>>(problem, input.axis);
  Products<R, kTaps> products(stencils->rows());
  Points<R> points;
  for (i64 number = begin; number < end; ++number) {
    const Run run(problem, number);
    read_grid<T>(args.grid, run, points);
    stencils->locate(run, points);
    for (auto& row : products) std::fill_n(row.begin(), run.length * kTaps, 0);
    if constexpr (kTaps > 1) {  // nearest is flat
      const auto multiply = has_vectors_of_channels(problem, input, grad_output)
                                ? multiply_pixels<T, kTaps>
                                : multiply_planes<T, kTaps>;
      multiply(input, grad_output, problem.channels, run, *stencils, products);
    }
    for (int a = 0; a < problem.rank; ++a) stencils->differentiate(a, products.data(), points[a]);
    write_grid<T>(points, run, args.grad_grid);
  }
}

// Planes of one image that are summed together, interleaved, so that they share their stencils.
struct PlaneGroup {
  int image;
  int first_channel;
  int channels;

  [[nodiscard]] int lanes() const { return scatter_lanes(channels); }
};

template <class T, int kTaps>
void sum_planes(const GridSampleBackwardArgs& args, const Problem& problem, const PlaneGroup& group,
                f64* sums) {
  using R = Real<T>;
  const auto grad_output = images_of<const T>(args.grad_output);
  const i64 row = i64{group.lanes()} * problem.source[0];
  const std::array<i64, 3> strides{group.lanes(), row, row * problem.source[1]};
  const auto stencils = std::make_unique<Stencils<R, kTaps>>(problem, strides);
  std::vector<PerPoint<R>> gradients(group.lanes());
  Points<R> points;
  const i64 runs = runs_per_image(problem);
  for (i64 number = group.image * runs; number < (group.image + 1) * runs; ++number) {
    const Run run(problem, number);
    read_grid<T>(args.grid, run, points);
    stencils->locate(run, points);
    stencils->weigh();
    for (int c = 0; c < group.channels; ++c) {
      read_channel(grad_output, run, group.first_channel + c, gradients[c]);
    }
    stencils->scatter(gradients, sums);
  }
}

template <class T>
void write_planes(const f64* sums, const Problem& problem, const PlaneGroup& group,
                  const Strided<T>& grad_input) {
  // Which of two NaNs a sum keeps depends on the group's loop, and so on the thread count.
  static constexpr Real<T> kNan = std::numeric_limits<Real<T>>::quiet_NaN();
  const i64 width = problem.source[0];
  const i64 lanes = group.lanes();
  for (int z = 0; z < problem.source[2]; ++z) {
    for (int y = 0; y < problem.source[1]; ++y, sums += width * lanes) {
      for (int c = 0; c < group.channels; ++c) {
        T* row =
            grad_input.at(group.image, {0, y, z}) + (group.first_channel + c) * grad_input.channel;
        with_wide_vectors([=, step = grad_input.axis[0]] {
          for (i64 x = 0; x < width; ++x) {
            const auto sum = static_cast<Real<T>>(sums[x * lanes + c]);
            row[x * step] = narrow<T>(std::isnan(sum) ? kNan : sum);
          }
        });
      }
    }
  }
}

template <class T>
void find_image_gradients(const GridSampleBackwardArgs& args, const Problem& problem,
                          const Context& context) {
  const i64 pixels = volume(problem.source);
  const i64 cost = pixels + volume(problem.target) * tap_count(problem.rank, taps_of(problem.mode));
  parallel_for(context, i64{problem.batch} * problem.channels, cost, [&](i64 begin, i64 end) {
    std::vector<f64> buffer;
    while (begin < end) {
      const auto first = static_cast<int>(begin % problem.channels);
      const auto channels =
          std::min<i64>({end - begin, problem.channels - first, kMaxScatterLanes});
      const PlaneGroup group{static_cast<int>(begin / problem.channels), first,
                             static_cast<int>(channels)};
      buffer.assign((pixels + 1) * group.lanes(), 0);
      f64* sums = buffer.data();
      while (!is_aligned(sums, group.lanes() * sizeof(f64))) ++sums;
      with_taps(problem, [&]<int kTaps>() { sum_planes<T, kTaps>(args, problem, group, sums); });
      write_planes(sums, problem, group, images_of<T>(args.grad_input));
      begin += channels;
    }
  });
}

template <class T>
Status run_cpu(const GridSampleBackwardArgs& args, const GridSampleBackwardPlan& plan,
               const Context& context) {
  const Problem& problem = plan.problem;
  if (args.grad_input.present && !args.grad_input.empty()) {
    find_image_gradients<T>(args, problem, context);
  }
  if (args.grad_grid.present && !args.grad_grid.empty()) {
    const i64 taps = tap_count(problem.rank, taps_of(problem.mode));
    parallel_for(context, problem.batch * runs_per_image(problem),
                 kRunLength * taps * (problem.channels + 1), [&](i64 begin, i64 end) {
                   with_taps(problem, [&]<int kTaps>() {
                     differentiate_runs<T, kTaps>(args, problem, begin, end);
                   });
                 });
  }
  return {};
}

}  // namespace millrace::sample
