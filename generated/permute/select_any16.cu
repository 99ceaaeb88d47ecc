// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/instantiate.h"
#include "kernels/permute/select.cuh"

namespace millrace::permute {

MILLRACE_INSTANTIATE(run_cuda, Select, any16);

}  // namespace millrace::permute
