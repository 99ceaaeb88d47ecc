// grid_sample and warp_affine on the CPU. Threads take whole runs of points.
#pragma once

#include "../core/threads.h"
#include "cpu_stencils.h"
#include "plan.h"

namespace millrace::sample {

// One plane at a time, so that its rows stay in the cache for the whole run.
template <class T, class Stencils>
void interpolate_planes(const Strided<const T>& input, const Strided<T>& output, int channels,
                        const Run<Real<T>>& run, const Stencils& stencils) {
  const auto results = addresses_of(output, run);
  for (int c = 0; c < channels; ++c) {
    const T* plane = input.at(run.image, {}) + c * input.channel;
    const i64 result_offset = c * output.channel;
    for (int i = 0; i < run.length; ++i) {
      const auto& stencil = stencils[i];
      Real<T> sum = 0;
      stencil.for_each(
          [&](int tap) { sum += stencil.weights[tap][0] * widen(plane[stencil.offsets[tap]]); });
      results[i][result_offset] = narrow<T>(sum);
    }
  }
}

// One pixel at a time, in vectors along the channels, which are adjacent in both tensors.
template <class T, class Stencils>
void interpolate_pixels(const Strided<const T>& input, const Strided<T>& output,
                        std::vector<Real<T>>& sums, const Run<Real<T>>& run,
                        const Stencils& stencils) {
  const T* image = input.at(run.image, {});
  const size_t channels = sums.size();
  Real<T>* sum = sums.data();
  for (int i = 0; i < run.length; ++i) {
    const auto& stencil = stencils[i];
    std::ranges::fill(sums, 0);
    for (int tap = 0; tap < stencil.count; ++tap) {
      const T* pixel = image + stencil.offsets[tap];
      const Real<T> weight = stencil.weights[tap][0];
      for (size_t c = 0; c < channels; ++c) sum[c] += weight * widen(pixel[c]);
    }
    T* result = output.at(run.image, run.indices[i]);
    for (size_t c = 0; c < channels; ++c) result[c] = narrow<T>(sum[c]);
  }
}

template <class T, int kRank, int kTaps>
void sample_runs(const GridSampleArgs& args, const GridSamplePlan& plan, i64 begin, i64 end) {
  using R = Real<T>;
  constexpr int kVectorChannels = 12;  // fewer do not pay for starting the vector loops
  const Problem& problem = plan.problem;
  const auto sampler = make_sampler<R>(problem);
  const auto rulers = make_rulers<R>(problem);
  const auto input = images_of<const T>(args.input);
  const auto output = images_of<T>(args.output);
  const bool by_pixel =
      input.channel == 1 && output.channel == 1 && problem.channels >= kVectorChannels;
  std::vector<R> sums(by_pixel ? problem.channels : 0);
  std::vector<Stencil<R, tap_count(kRank, kTaps), 1>> stencils(kRunLength);
  Run<R> run;
  for (i64 number = begin; number < end; ++number) {
    start_run(problem, number, run);
    plan.is_affine ? apply_transform<T>(args.grid, rulers, run) : read_grid<T>(args.grid, run);
    make_stencils<kRank, kTaps>(sampler, run, input.axis, stencils.data());
    if (by_pixel) {
      interpolate_pixels(input, output, sums, run, stencils);
    } else {
      interpolate_planes(input, output, problem.channels, run, stencils);
    }
  }
}

template <class T>
Status run_cpu(const GridSampleArgs& args, const GridSamplePlan& plan, const Context& context) {
  const Problem& problem = plan.problem;
  const auto sample = with_filter(problem, []<int kRank, int kTaps>(Filter<kRank, kTaps>) {
    return &sample_runs<T, kRank, kTaps>;
  });
  const i64 cost =
      i64{kRunLength} * tap_count(problem.rank, taps_of(problem.mode)) * problem.channels;
  parallel_for(context, problem.batch * runs_per_image(problem), cost,
               [&](i64 begin, i64 end) { sample(args, plan, begin, end); });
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
