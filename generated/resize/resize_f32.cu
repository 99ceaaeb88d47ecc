// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/instantiate.h"
#include "kernels/resize/resize.cuh"

namespace millrace::resize {

MILLRACE_INSTANTIATE(run_cuda, Resize, f32);

}  // namespace millrace::resize
