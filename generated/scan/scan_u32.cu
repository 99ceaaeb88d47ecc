// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/instantiate.h"
#include "kernels/scan/scan.cuh"

namespace millrace::scan {

MILLRACE_INSTANTIATE(run_cuda, Scan, u32, u32);

}  // namespace millrace::scan
