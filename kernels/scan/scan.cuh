// The library's scan on CUDA: the engine, with one of the five operators.
#pragma once

#include "engine/kernel.cuh"
#include "operators.h"
#include "plan.h"

namespace millrace::scan {

template <class T, class Out>
Status run_cuda(const ScanArgs& args, const ScanPlan& plan, const Context& context) {
  return with_operator<T, Out>(args, [&]<class Op>(const Op& op) {
    return launch_scan(op, buffers_of<Op>(args), plan, context);
  });
}

}  // namespace millrace::scan
