// grid_sample_backward: a pass over the points (survey.cuh), then one over the tiles (scatter.cuh).
#pragma once

#include "resident.cuh"
#include "scatter.cuh"
#include "survey.cuh"

namespace millrace::sample {

template <class T>
Status survey(const Backward<T>& call, const GridSampleBackwardArgs& args,
              const GridSampleBackwardPlan& plan, const Context& context) {
  if (plan.residence.channels > 0) {
    const ResidentPlanes<T> planes(plan.problem, plan.residence, args.input, args.grid);
    return launch(context, differentiate_resident<T>, planes.shape(1), planes, call.grad_output,
                  call.grad_grid,
                  reinterpret_cast<Vec<Real<T>, 2>*>(context.at(plan.partial_gradients)));
  }
  const auto kernel =
      with_reader<T>(plan.problem, plan.patches, call.input, call.grad_output,
                     []<int kRank, int kTaps, Access kAccess>(Reader<kRank, kTaps, kAccess>) {
                       return &survey_patches<T, kRank, kTaps, kAccess>;
                     });
  return launch(context, kernel, {plan.patches.blocks, tuning::kPatchThreads}, call);
}

template <class T>
Status scatter(const Backward<T>& call, const Context& context) {
  const Tiles& tiles = call.tiles;
  const auto kernel = with_filter(call.problem, []<int kRank, int kTaps>(Filter<kRank, kTaps>) {
    return &scatter_tiles<T, kRank, kTaps>;
  });
  return launch(context, kernel,
                {tiles.blocks, tiles.threads, static_cast<size_t>(tiles.shared_bytes)}, call);
}

template <class T>
Status run_cuda(const GridSampleBackwardArgs& args, const GridSampleBackwardPlan& plan,
                const Context& context) {
  const Backward<T> call{plan.problem,
                         plan.patches,
                         plan.tiles,
                         plan.numbering,
                         make_sampler<Real<T>>(plan.problem),
                         lists_of(plan, context),
                         Layout(args.grad_output),
                         Source(args.input),
                         Grid<T>(args.grid),
                         Layout(args.grad_input),
                         Grid<T>(args.grad_grid)};
  const bool makes_lists = call.lists.records != nullptr;
  if (makes_lists) MILLRACE_TRY(clear_lists(plan, context));
  if (makes_lists || args.grad_grid.present) MILLRACE_TRY(survey(call, args, plan, context));
  if (makes_lists) MILLRACE_TRY(prepare_merging(plan, FixedPoint<T>::kMergedWords, context));
  return args.grad_input.present ? scatter(call, context) : Status{};
}

}  // namespace millrace::sample
