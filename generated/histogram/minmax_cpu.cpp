// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/instantiate.h"
#include "kernels/histogram/cpu.h"

namespace millrace::histogram {

MILLRACE_INSTANTIATE(run_cpu, Minmax, f16);
MILLRACE_INSTANTIATE(run_cpu, Minmax, bf16);
MILLRACE_INSTANTIATE(run_cpu, Minmax, f32);
MILLRACE_INSTANTIATE(run_cpu, Minmax, f64);
MILLRACE_INSTANTIATE(run_cpu, Minmax, u8);
MILLRACE_INSTANTIATE(run_cpu, Minmax, u16);
MILLRACE_INSTANTIATE(run_cpu, Minmax, i16);
MILLRACE_INSTANTIATE(run_cpu, Minmax, i32);
MILLRACE_INSTANTIATE(run_cpu, Minmax, u32);
MILLRACE_INSTANTIATE(run_cpu, Minmax, i64);

}  // namespace millrace::histogram
