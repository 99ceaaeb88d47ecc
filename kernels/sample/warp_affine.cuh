// warp_affine runs grid_sample's kernels, which compute their points when the plan says so.
#pragma once

#include "plan.h"

namespace millrace::sample {

// Compiled in grid_sample's unit for the same dtype.
template <class T>
Status run_cuda(const GridSampleArgs& args, const GridSamplePlan& plan, const Context& context);

template <class T>
Status run_cuda(const WarpAffineArgs& args, const WarpAffinePlan& plan, const Context& context) {
  return run_cuda<T>(as_grid_sample(args), plan, context);
}

}  // namespace millrace::sample
