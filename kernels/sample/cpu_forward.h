// grid_sample and warp_affine on the CPU. Threads take whole runs of points.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "../core/threads.h"
#include "cpu_stencils.h"
#include "plan.h"

namespace millrace::sample {

// One plane at a time, so that its rows stay in the cache for the whole run.
template <class T, int kTaps>
void interpolate_planes(const Strided<const T>& input, const Strided<T>& output, int channels,
                        const Run& run, const Stencils<Real<T>, kTaps>& stencils) {
  TapRow<T, kTaps> pixels;
  alignas(32) PerPoint<Real<T>> sums;
  for (int c = 0; c < channels; ++c) {
    const T* plane = input.at(run.image, {}) + c * input.channel;
    stencils.prefetch_below(plane);
    if constexpr (std::is_same_v<T, Real<T>>) {
      if (input.axis[0] == 1) {
        stencils.interpolate(plane, sums);
        write_channel(sums, output, run, c);
        continue;
      }
    }
    const auto pixels_of = [&](int row) -> const auto& {
      stencils.fetch(plane, row, pixels);
      return pixels;
    };
    stencils.sum(pixels_of, sums);
    write_channel(sums, output, run, c);
  }
}

// One pixel at a time, in vectors along the channels, which are adjacent in both tensors.
template <class T, int kTaps>
void interpolate_pixels(const Strided<const T>& input, const Strided<T>& output, int channels,
                        const Run& run, const Stencils<Real<T>, kTaps>& stencils) {
  const T* image = input.at(run.image, {});
  std::vector<Real<T>> buffer(channels);
  with_wide_vectors([&, image, channels, sums = buffer.data()] {
    for (int i = 0; i < run.length; ++i) {
      stencils.for_each_tap(i, [&](int row, int k, i64 offset) {
        const Real<T> weight = stencils.weight(i, row, k);
        for (int c = 0; c < channels; ++c) sums[c] += weight * widen(image[offset + c]);
      });
      T* result = output.at(run.image, run.index(i));
      for (int c = 0; c < channels; ++c) result[c] = narrow<T>(std::exchange(sums[c], 0));
    }
  });
}

template <class T, int kTaps>
void sample_runs(const GridSampleArgs& args, const GridSamplePlan& plan, i64 begin, i64 end) {
  using R = Real<T>;
  const Problem& problem = plan.problem;
  const auto rulers = make_rulers<R>(problem);
  const auto input = images_of<const T>(args.input);
  const auto output = images_of<T>(args.output);
  const auto interpolate = has_vectors_of_channels(problem, input, output)
                               ? interpolate_pixels<T, kTaps>
                               : interpolate_planes<T, kTaps>;
  const auto stencils = std::make_unique<Stencils<R, kTaps>>(problem, input.axis);
  Points<R> points;
  for (i64 number = begin; number < end; ++number) {
    const Run run(problem, number);
    plan.is_affine ? apply_transform<T>(args.grid, rulers, run, points)
                   : read_grid<T>(args.grid, run, points);
    stencils->locate(run, points);
    stencils->weigh();
    interpolate(input, output, problem.channels, run, *stencils);
  }
}

template <class T>
Status run_cpu(const GridSampleArgs& args, const GridSamplePlan& plan, const Context& context) {
  const Problem& problem = plan.problem;
  const i64 cost =
      i64{kRunLength} * tap_count(problem.rank, taps_of(problem.mode)) * problem.channels;
  parallel_for(context, problem.batch * runs_per_image(problem), cost, [&](i64 begin, i64 end) {
    with_taps(problem, [&]<int kTaps>() { sample_runs<T, kTaps>(args, plan, begin, end); });
  });
  return {};
}

// These are compiled once, in grid_sample's unit.
extern template Status run_cpu<f16>(const GridSampleArgs&, const GridSamplePlan&, const Context&);
extern template Status run_cpu<bf16>(const GridSampleArgs&, const GridSamplePlan&, const Context&);
extern template Status run_cpu<f32>(const GridSampleArgs&, const GridSamplePlan&, const Context&);
extern template Status run_cpu<f64>(const GridSampleArgs&, const GridSamplePlan&, const Context&);
extern template Status run_cpu<u8>(const GridSampleArgs&, const GridSamplePlan&, const Context&);

template <class T>
Status run_cpu(const WarpAffineArgs& args, const WarpAffinePlan& plan, const Context& context) {
  return run_cpu<T>(as_grid_sample(args), plan, context);
}

}  // namespace millrace::sample
