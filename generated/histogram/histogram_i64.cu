// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/instantiate.h"
#include "kernels/histogram/histogram.cuh"

namespace millrace::histogram {

MILLRACE_INSTANTIATE(run_cuda, Histogram, i64);

}  // namespace millrace::histogram
