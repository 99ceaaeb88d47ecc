// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/instantiate.h"
#include "kernels/sample/grid_sample_backward.cuh"

namespace millrace::sample {

MILLRACE_INSTANTIATE(run_cuda, GridSampleBackward, f64);

}  // namespace millrace::sample
