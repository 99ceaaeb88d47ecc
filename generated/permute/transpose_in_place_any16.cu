// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/instantiate.h"
#include "kernels/permute/transpose_in_place.cuh"

namespace millrace::permute {

MILLRACE_INSTANTIATE(run_cuda, TransposeInPlace, any16);

}  // namespace millrace::permute
