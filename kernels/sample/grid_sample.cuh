// grid_sample and warp_affine: launching the kernel that the plan and the pointers allow.
#pragma once

#include "sample_patches.cuh"
#include "sample_resident.cuh"
#include "sample_runs.cuh"

namespace millrace::sample {

template <class T, int kRank, int kTaps>
Status launch_sampling(const Sampling<T>& call, const View& input_view, const GridSamplePlan& plan,
                       const Context& context) {
  const Layout& input = call.input;
  const Layout& output = call.output;
  if (plan.residence.blocks > 0)
    return launch_resident<T, kRank, kTaps>(call, plan.residence, input_view, context);

  const auto launch_patches = [&](auto kernel, const Patches& patches) {
    return launch(
        context, kernel, {patches.blocks, patches.threads}, call, patches,
        {call.grid.bytes_of(patches.step), output.bytes_of(patches.step),
         patches.round_channels * input.channel, patches.round_channels * output.channel});
  };
  constexpr int kWidth = tuning::vector_width(sizeof(T));
  const auto has_vectors = [&](int width) {
    return plan.vector_patches.blocks > 0 && plan.problem.channels % width == 0 &&
           input.has_vectors<T>(width) && output.has_vectors<T>(width);
  };
  if (has_vectors(kWidth))
    return launch_patches(sample_patches<T, kRank, kTaps, Access::kPixels>, plan.vector_patches);
  if constexpr (kWidth > 2) {
    if (plan.problem.channels == 2 && has_vectors(2))
      return launch_patches(sample_patches<T, kRank, kTaps, Access::kPairs>, plan.vector_patches);
  }
  if (plan.runs.blocks > 0) return launch_runs<T, kRank, kTaps>(call, plan.runs, context);
  if constexpr (kTaps > 1) {
    if (input.axis[0] == sizeof(T))
      return launch_patches(sample_patches<T, kRank, kTaps, Access::kRows>, plan.patches);
  }
  return launch_patches(sample_patches<T, kRank, kTaps, Access::kStrided>, plan.patches);
}

template <class T>
Status run_cuda(const GridSampleArgs& args, const GridSamplePlan& plan, const Context& context) {
  if (args.output.empty()) return {};
  const Problem& problem = plan.problem;
  const Sampling<T> call{problem,
                         {Divisor(problem.target[0]), Divisor(problem.target[1])},
                         make_sampler<Real<T>>(problem),
                         make_rulers<Real<T>>(problem),
                         plan.is_affine,
                         Source(args.input),
                         Grid<T>(args.grid),
                         Layout(args.output)};
  return with_filter(problem, [&]<int kRank, int kTaps>(Filter<kRank, kTaps>) {
    return launch_sampling<T, kRank, kTaps>(call, args.input, plan, context);
  });
}

}  // namespace millrace::sample
