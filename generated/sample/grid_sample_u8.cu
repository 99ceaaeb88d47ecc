// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/instantiate.h"
#include "kernels/sample/grid_sample.cuh"

namespace millrace::sample {

MILLRACE_INSTANTIATE(run_cuda, GridSample, u8);

}  // namespace millrace::sample
