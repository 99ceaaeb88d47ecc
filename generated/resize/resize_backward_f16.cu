// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/instantiate.h"
#include "kernels/resize/resize_backward.cuh"

namespace millrace::resize {

MILLRACE_INSTANTIATE(run_cuda, ResizeBackward, f16);

}  // namespace millrace::resize
