// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/instantiate.h"
#include "kernels/histogram/cpu.h"

namespace millrace::histogram {

MILLRACE_INSTANTIATE(run_cpu, Bincount, u8);
MILLRACE_INSTANTIATE(run_cpu, Bincount, u16);
MILLRACE_INSTANTIATE(run_cpu, Bincount, i32);
MILLRACE_INSTANTIATE(run_cpu, Bincount, u32);
MILLRACE_INSTANTIATE(run_cpu, Bincount, i64);

}  // namespace millrace::histogram
