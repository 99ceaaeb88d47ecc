// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/instantiate.h"
#include "kernels/scan/cpu.h"

namespace millrace::scan {

MILLRACE_INSTANTIATE(run_cpu, Scan, f32, f32);
MILLRACE_INSTANTIATE(run_cpu, Scan, f64, f64);
MILLRACE_INSTANTIATE(run_cpu, Scan, i32, i32);
MILLRACE_INSTANTIATE(run_cpu, Scan, i64, i64);
MILLRACE_INSTANTIATE(run_cpu, Scan, u32, u32);
MILLRACE_INSTANTIATE(run_cpu, Scan, f16, f16);
MILLRACE_INSTANTIATE(run_cpu, Scan, f16, f32);
MILLRACE_INSTANTIATE(run_cpu, Scan, bf16, bf16);
MILLRACE_INSTANTIATE(run_cpu, Scan, bf16, f32);
MILLRACE_INSTANTIATE(run_cpu, Scan, boolean, i32);
MILLRACE_INSTANTIATE(run_cpu, Scan, boolean, i64);
MILLRACE_INSTANTIATE(run_cpu, Scan, u8, i32);
MILLRACE_INSTANTIATE(run_cpu, Scan, u8, i64);
MILLRACE_INSTANTIATE(run_cpu, Scan, i32, i64);

}  // namespace millrace::scan
