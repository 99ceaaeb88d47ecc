// Checks a resize's options, brings it into the form of problem.h and picks its kernel.
#pragma once

#include "../../generated/resize/args.h"
#include "../core/context.h"
#include "../core/status.h"
#include "problem.h"
#include "slabs.h"
#include "teams.h"
#include "tiling.h"

namespace millrace::resize {

// The CPU path tells only copying from filtering.
enum class Kernel : std::uint8_t { kCopy, kSeparable, kDirect, kLines, kGeneral };

struct Plan {
  Workspace workspace;  // for partial sums; threads work out their own weights
  Problem problem;
  Kernel kernel = Kernel::kGeneral;
  Tiling tiling{};  // of the separable kernel
  Slabs slabs{};    // of the direct kernel
  Teams teams{};    // of the general kernel
};

using ResizePlan = Plan;
using ResizeBackwardPlan = Plan;

Status make_plan(const ResizeArgs& args, const Device& device, Plan& plan);
Status make_plan(const ResizeBackwardArgs& args, const Device& device, Plan& plan);

}  // namespace millrace::resize
