// grid_sample_backward on the CPU.
//
// For the grid's gradient, threads take runs of points. For the images', they take groups of
// planes, and add each pixel's terms in f64 in the order of the points. Neither order depends on
// the threads.
#pragma once

#include "../core/threads.h"
#include "cpu_stencils.h"
#include "plan.h"

namespace millrace::sample {

template <class T, int kRank, int kTaps>
void differentiate_runs(const GridSampleBackwardArgs& args, const Problem& problem, i64 begin,
                        i64 end) {
  using R = Real<T>;
  constexpr int kCount = tap_count(kRank, kTaps);
  const auto sampler = make_sampler<R>(problem);
  const auto input = images_of<const T>(args.input);
  const auto grad_output = images_of<const T>(args.grad_output);
  const int channels = kTaps == 1 ? 0 : problem.channels;  // nearest is flat
  std::vector<Stencil<R, kCount, kRank>> stencils(kRunLength);
  std::vector<std::array<R, kCount>> products(kRunLength);  // of each tap with the gradient
  Run<R> run;
  for (i64 number = begin; number < end; ++number) {
    start_run(problem, number, run);
    read_grid<T>(args.grid, run);
    make_stencils<kRank, kTaps>(sampler, run, input.axis, stencils.data());
    std::ranges::fill(products, std::array<R, kCount>{});
    if (channels > 0) {
      const auto gradients = addresses_of(grad_output, run);
      // Adjacent channels are taken a cache line at a time, and separate planes one at a time.
      const int together = input.channel == 1 ? 16 : 1;
      for (int first = 0; first < channels; first += together) {
        const int last = std::min(first + together, channels);
        for (int i = 0; i < run.length; ++i) {
          const auto& stencil = stencils[i];
          for (int c = first; c < last; ++c) {
            const T* plane = input.at(run.image, {}) + c * input.channel;
            const R gradient = widen(gradients[i][c * grad_output.channel]);
            stencil.for_each([&](int tap) {
              products[i][tap] += gradient * widen(plane[stencil.offsets[tap]]);
            });
          }
        }
      }
    }
    for (int i = 0; i < run.length; ++i) {
      const auto& stencil = stencils[i];
      for (int a = 0; a < kRank; ++a) {
        R sum = 0;
        for (int tap = 0; tap < stencil.count; ++tap) {
          sum += stencil.weights[tap][a] * products[i][tap];
        }
        run.coordinates[a][i] = apply_gain(stencil.gains[a], sum);
      }
    }
    write_grid<T>(run, args.grad_grid);
  }
}

// Planes of one image that are summed together, interleaved, so that they share their stencils.
struct PlaneGroup {
  int image;
  int first_channel;
  int channels;
};

template <class T, int kRank, int kTaps>
void sum_planes(const GridSampleBackwardArgs& args, const Problem& problem, const PlaneGroup& group,
                f64* sums) {
  using R = Real<T>;
  const auto sampler = make_sampler<R>(problem);
  const auto grad_output = images_of<const T>(args.grad_output);
  const i64 row = i64{group.channels} * problem.source[0];
  const std::array<i64, 3> strides{group.channels, row, row * problem.source[1]};
  std::vector<Stencil<R, tap_count(kRank, kTaps), 1>> stencils(kRunLength);
  Run<R> run;
  const i64 runs = runs_per_image(problem);
  for (i64 number = group.image * runs; number < (group.image + 1) * runs; ++number) {
    start_run(problem, number, run);
    read_grid<T>(args.grid, run);
    make_stencils<kRank, kTaps>(sampler, run, strides, stencils.data());
    const auto gradients = addresses_of(grad_output, run);
    for (int i = 0; i < run.length; ++i) {
      const auto& stencil = stencils[i];
      for (int c = 0; c < group.channels; ++c) {
        const R gradient = widen(gradients[i][(group.first_channel + c) * grad_output.channel]);
        stencil.for_each(
            [&](int tap) { sums[stencil.offsets[tap] + c] += stencil.weights[tap][0] * gradient; });
      }
    }
  }
}

template <class T>
void write_planes(const f64* sums, const Problem& problem, const PlaneGroup& group,
                  const Strided<T>& grad_input) {
  const int width = problem.source[0];
  for (int z = 0; z < problem.source[2]; ++z) {
    for (int y = 0; y < problem.source[1]; ++y, sums += i64{width} * group.channels) {
      for (int c = 0; c < group.channels; ++c) {
        T* row =
            grad_input.at(group.image, {0, y, z}) + (group.first_channel + c) * grad_input.channel;
        for (i64 x = 0; x < width; ++x) {
          row[x * grad_input.axis[0]] =
              narrow<T>(static_cast<Real<T>>(sums[x * group.channels + c]));
        }
      }
    }
  }
}

template <class T>
void find_image_gradients(const GridSampleBackwardArgs& args, const Problem& problem,
                          const Context& context) {
  constexpr int kMostChannels = 8;  // a cache line of sums
  const auto sum = with_filter(problem, []<int kRank, int kTaps>(Filter<kRank, kTaps>) {
    return &sum_planes<T, kRank, kTaps>;
  });
  const i64 pixels = volume(problem.source);
  const i64 cost = pixels + volume(problem.target) * tap_count(problem.rank, taps_of(problem.mode));
  parallel_for(context, i64{problem.batch} * problem.channels, cost, [&](i64 begin, i64 end) {
    std::vector<f64> sums;
    while (begin < end) {
      const auto first = static_cast<int>(begin % problem.channels);
      const auto channels = std::min<i64>({end - begin, problem.channels - first, kMostChannels});
      const PlaneGroup group{static_cast<int>(begin / problem.channels), first,
                             static_cast<int>(channels)};
      sums.assign(pixels * channels, 0);
      sum(args, problem, group, sums.data());
      write_planes(sums.data(), problem, group, images_of<T>(args.grad_input));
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
    const auto differentiate = with_filter(problem, []<int kRank, int kTaps>(Filter<kRank, kTaps>) {
      return &differentiate_runs<T, kRank, kTaps>;
    });
    const i64 taps = tap_count(problem.rank, taps_of(problem.mode));
    parallel_for(context, problem.batch * runs_per_image(problem),
                 kRunLength * taps * (problem.channels + 1),
                 [&](i64 begin, i64 end) { differentiate(args, problem, begin, end); });
  }
  return {};
}

}  // namespace millrace::sample
