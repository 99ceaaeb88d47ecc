// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/instantiate.h"
#include "kernels/scan/scan.cuh"

namespace millrace::scan {

MILLRACE_INSTANTIATE(run_cuda, Scan, bf16, bf16);

}  // namespace millrace::scan
