// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/instantiate.h"
#include "kernels/sample/affine_grid_backward.cuh"

namespace millrace::sample {

MILLRACE_INSTANTIATE(run_cuda, AffineGridBackward, f32);

}  // namespace millrace::sample
