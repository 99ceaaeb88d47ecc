// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/instantiate.h"
#include "kernels/sample/affine_grid.cuh"

namespace millrace::sample {

MILLRACE_INSTANTIATE(run_cuda, AffineGrid, bf16);

}  // namespace millrace::sample
