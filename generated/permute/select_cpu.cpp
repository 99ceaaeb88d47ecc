// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/instantiate.h"
#include "kernels/permute/cpu.h"

namespace millrace::permute {

MILLRACE_INSTANTIATE(run_cpu, Select, any8);
MILLRACE_INSTANTIATE(run_cpu, Select, any16);
MILLRACE_INSTANTIATE(run_cpu, Select, any32);
MILLRACE_INSTANTIATE(run_cpu, Select, any64);
MILLRACE_INSTANTIATE(run_cpu, Select, any128);

}  // namespace millrace::permute
