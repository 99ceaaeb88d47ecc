// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/instantiate.h"
#include "kernels/histogram/minmax.cuh"

namespace millrace::histogram {

MILLRACE_INSTANTIATE(run_cuda, Minmax, u32);

}  // namespace millrace::histogram
