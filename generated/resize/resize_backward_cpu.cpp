// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/instantiate.h"
#include "kernels/resize/cpu.h"

namespace millrace::resize {

MILLRACE_INSTANTIATE(run_cpu, ResizeBackward, f16);
MILLRACE_INSTANTIATE(run_cpu, ResizeBackward, bf16);
MILLRACE_INSTANTIATE(run_cpu, ResizeBackward, f32);
MILLRACE_INSTANTIATE(run_cpu, ResizeBackward, f64);

}  // namespace millrace::resize
