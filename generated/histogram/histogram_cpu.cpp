// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/instantiate.h"
#include "kernels/histogram/cpu.h"

namespace millrace::histogram {

MILLRACE_INSTANTIATE(run_cpu, Histogram, f16);
MILLRACE_INSTANTIATE(run_cpu, Histogram, bf16);
MILLRACE_INSTANTIATE(run_cpu, Histogram, f32);
MILLRACE_INSTANTIATE(run_cpu, Histogram, f64);
MILLRACE_INSTANTIATE(run_cpu, Histogram, u8);
MILLRACE_INSTANTIATE(run_cpu, Histogram, u16);
MILLRACE_INSTANTIATE(run_cpu, Histogram, i16);
MILLRACE_INSTANTIATE(run_cpu, Histogram, i32);
MILLRACE_INSTANTIATE(run_cpu, Histogram, i64);

}  // namespace millrace::histogram
