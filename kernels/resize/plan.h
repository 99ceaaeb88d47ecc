// Checks a resize's options, brings it into the form of problem.h and picks its kernel.
#pragma once

#include "../../generated/resize/args.h"
#include "../core/context.h"
#include "../core/status.h"
#include "problem.h"
#include "tiling.h"

namespace millrace::resize {

// The CPU path tells only copying from filtering.
enum class Kernel : std::uint8_t { kCopy, kSeparable, kLines, kGeneral };

struct Plan {
  Workspace workspace;  // always empty: threads work out their own weights
  Problem problem;
  Kernel kernel = Kernel::kGeneral;
  Tiling tiling{};  // of the separable kernel
};

using ResizePlan = Plan;
using ResizeBackwardPlan = Plan;

Status make_plan(const ResizeArgs& args, const Device& device, Plan& plan);
Status make_plan(const ResizeBackwardArgs& args, const Device& device, Plan& plan);

}  // namespace millrace::resize
