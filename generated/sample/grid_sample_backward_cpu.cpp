// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/instantiate.h"
#include "kernels/sample/cpu.h"

namespace millrace::sample {

MILLRACE_INSTANTIATE(run_cpu, GridSampleBackward, f16);
MILLRACE_INSTANTIATE(run_cpu, GridSampleBackward, bf16);
MILLRACE_INSTANTIATE(run_cpu, GridSampleBackward, f32);
MILLRACE_INSTANTIATE(run_cpu, GridSampleBackward, f64);

}  // namespace millrace::sample
