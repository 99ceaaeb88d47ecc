// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/instantiate.h"
#include "kernels/histogram/cpu.h"

namespace millrace::histogram {

MILLRACE_INSTANTIATE(run_cpu, Histogramdd, f16);
MILLRACE_INSTANTIATE(run_cpu, Histogramdd, bf16);
MILLRACE_INSTANTIATE(run_cpu, Histogramdd, f32);
MILLRACE_INSTANTIATE(run_cpu, Histogramdd, f64);
MILLRACE_INSTANTIATE(run_cpu, Histogramdd, u8);
MILLRACE_INSTANTIATE(run_cpu, Histogramdd, u16);
MILLRACE_INSTANTIATE(run_cpu, Histogramdd, i16);
MILLRACE_INSTANTIATE(run_cpu, Histogramdd, i32);
MILLRACE_INSTANTIATE(run_cpu, Histogramdd, i64);

}  // namespace millrace::histogram
