// resize_backward on CUDA.
#pragma once

#include "kernels.h"

namespace millrace::resize {

template <class T>
Status run_cuda(const ResizeBackwardArgs& args, const Plan& plan, const Context& context) {
  return launch_filter<T>(plan, args.grad_output, args.grad_input, context);
}

}  // namespace millrace::resize
