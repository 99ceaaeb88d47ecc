// Checks a resize's options, brings it into the form of problem.h and picks its kernel.
#pragma once

#include "../../generated/resize/args.h"
#include "../core/context.h"
#include "../core/status.h"
#include "problem.h"
#include "tiling.h"

namespace millrace::resize {

struct Plan {
  Workspace workspace;  // always empty: blocks work out their own weights
  Problem problem;
  bool only_copies = false;      // every target element is one source element
  std::optional<Tiling> tiling;  // if the separable kernel filters it, and not the general one
};

using ResizePlan = Plan;
using ResizeBackwardPlan = Plan;

Status make_plan(const ResizeArgs& args, const Device& device, Plan& plan);
Status make_plan(const ResizeBackwardArgs& args, const Device& device, Plan& plan);

}  // namespace millrace::resize
