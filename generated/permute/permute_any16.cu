// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/instantiate.h"
#include "kernels/permute/permute.cuh"

namespace millrace::permute {

MILLRACE_INSTANTIATE(run_cuda, Permute, any16);

}  // namespace millrace::permute
