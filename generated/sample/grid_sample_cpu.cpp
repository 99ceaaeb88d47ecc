// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/instantiate.h"
#include "kernels/sample/cpu.h"

namespace millrace::sample {

MILLRACE_INSTANTIATE(run_cpu, GridSample, f16);
MILLRACE_INSTANTIATE(run_cpu, GridSample, bf16);
MILLRACE_INSTANTIATE(run_cpu, GridSample, f32);
MILLRACE_INSTANTIATE(run_cpu, GridSample, f64);
MILLRACE_INSTANTIATE(run_cpu, GridSample, u8);

}  // namespace millrace::sample
