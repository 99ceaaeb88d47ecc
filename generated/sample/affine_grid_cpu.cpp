// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/instantiate.h"
#include "kernels/sample/cpu.h"

namespace millrace::sample {

MILLRACE_INSTANTIATE(run_cpu, AffineGrid, f16);
MILLRACE_INSTANTIATE(run_cpu, AffineGrid, bf16);
MILLRACE_INSTANTIATE(run_cpu, AffineGrid, f32);
MILLRACE_INSTANTIATE(run_cpu, AffineGrid, f64);

}  // namespace millrace::sample
