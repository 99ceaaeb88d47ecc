// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/instantiate.h"
#include "kernels/resize/cpu.h"

namespace millrace::resize {

MILLRACE_INSTANTIATE(run_cpu, Resize, f16);
MILLRACE_INSTANTIATE(run_cpu, Resize, bf16);
MILLRACE_INSTANTIATE(run_cpu, Resize, f32);
MILLRACE_INSTANTIATE(run_cpu, Resize, f64);
MILLRACE_INSTANTIATE(run_cpu, Resize, u8);
MILLRACE_INSTANTIATE(run_cpu, Resize, boolean);
MILLRACE_INSTANTIATE(run_cpu, Resize, i8);
MILLRACE_INSTANTIATE(run_cpu, Resize, i16);
MILLRACE_INSTANTIATE(run_cpu, Resize, u16);
MILLRACE_INSTANTIATE(run_cpu, Resize, i32);
MILLRACE_INSTANTIATE(run_cpu, Resize, u32);
MILLRACE_INSTANTIATE(run_cpu, Resize, i64);
MILLRACE_INSTANTIATE(run_cpu, Resize, u64);

}  // namespace millrace::resize
