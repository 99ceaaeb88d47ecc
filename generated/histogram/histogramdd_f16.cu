// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/instantiate.h"
#include "kernels/histogram/histogramdd.cuh"

namespace millrace::histogram {

MILLRACE_INSTANTIATE(run_cuda, Histogramdd, f16);

}  // namespace millrace::histogram
