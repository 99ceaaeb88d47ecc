// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/instantiate.h"
#include "kernels/histogram/histogram.cuh"

namespace millrace::histogram {

MILLRACE_INSTANTIATE(run_cuda, Histogram, f16);

}  // namespace millrace::histogram
