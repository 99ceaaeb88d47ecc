// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/instantiate.h"
#include "kernels/histogram/bincount.cuh"

namespace millrace::histogram {

MILLRACE_INSTANTIATE(run_cuda, Bincount, u16);

}  // namespace millrace::histogram
