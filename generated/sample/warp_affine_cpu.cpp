// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/instantiate.h"
#include "kernels/sample/cpu.h"

namespace millrace::sample {

MILLRACE_INSTANTIATE(run_cpu, WarpAffine, f16);
MILLRACE_INSTANTIATE(run_cpu, WarpAffine, bf16);
MILLRACE_INSTANTIATE(run_cpu, WarpAffine, f32);
MILLRACE_INSTANTIATE(run_cpu, WarpAffine, f64);
MILLRACE_INSTANTIATE(run_cpu, WarpAffine, u8);

}  // namespace millrace::sample
