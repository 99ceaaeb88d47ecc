// resize_backward on CUDA.
#pragma once

#include "kernels.h"

namespace millrace::resize {

template <class T>
Status run_cuda(const ResizeBackwardArgs& args, const Plan& plan, const Context& context) {
  if (plan.kernel == Kernel::kCopy)
    return launch_copy(plan.problem, args.grad_output, args.grad_input, context);
  return launch_filter<T>(plan, args.grad_output, args.grad_input, context);
}

}  // namespace millrace::resize
