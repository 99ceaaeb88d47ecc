// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/instantiate.h"
#include "kernels/sample/warp_affine.cuh"

namespace millrace::sample {

MILLRACE_INSTANTIATE(run_cuda, WarpAffine, f32);

}  // namespace millrace::sample
