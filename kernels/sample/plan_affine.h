// How affine_grid and its gradient cut up their work.
#pragma once

#include "../core/context.h"
#include "numbering.h"

namespace millrace::sample {

namespace tuning {
// --- Affine grids ---

inline constexpr int kAffineThreads = 384;  // a multiple of both ranks
inline constexpr int kAffineSteps = 8;      // stores per thread, to spread the loads of theta
inline constexpr int kReduceThreads = 256;
inline constexpr int kReduceLoads = 8;    // points in flight per thread
inline constexpr int kReduceBatches = 4;  // of such loads, to spread the block's reduction
inline constexpr int kReducePoints = kReduceThreads * kReduceLoads * kReduceBatches;

}  // namespace tuning

struct AffineGridPlan {
  Workspace workspace;
  Problem problem;
  Numbering numbering;
};

struct AffineGridBackwardPlan {
  Workspace workspace;
  Problem problem;
  Numbering numbering;
  int parts = 1;  // blocks per image
  Slot<f64> partial_sums;
};

Status make_plan(const AffineGridArgs& args, const Device& device, AffineGridPlan& plan);
Status make_plan(const AffineGridBackwardArgs& args, const Device& device,
                 AffineGridBackwardPlan& plan);

}  // namespace millrace::sample
