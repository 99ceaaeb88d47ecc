// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/instantiate.h"
#include "kernels/permute/cpu.h"

namespace millrace::permute {

MILLRACE_INSTANTIATE(run_cpu, Permute, any8);
MILLRACE_INSTANTIATE(run_cpu, Permute, any16);
MILLRACE_INSTANTIATE(run_cpu, Permute, any32);
MILLRACE_INSTANTIATE(run_cpu, Permute, any64);
MILLRACE_INSTANTIATE(run_cpu, Permute, any128);

}  // namespace millrace::permute
