// Checks a scan's options against its tensors, and plans it.
#pragma once

#include "../../generated/scan/args.h"
#include "../core/status.h"
#include "engine/tiling.h"

namespace millrace::scan {

// The CPU path needs only `tiling.problem`.
using ScanPlan = CudaPlan;

Status make_plan(const ScanArgs& args, const Device& device, ScanPlan& plan);

}  // namespace millrace::scan
