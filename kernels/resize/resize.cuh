// resize on CUDA.
#pragma once

#include "kernels.h"

namespace millrace::resize {

template <class T>
Status run_cuda(const ResizeArgs& args, const Plan& plan, const Context& context) {
  if constexpr (kIsFloat<T> || std::is_same_v<T, u8>) {
    if (plan.kernel != Kernel::kCopy)
      return launch_filter<T>(plan, args.input, args.output, context);
  }
  return launch_copy(plan.problem, args.input, args.output, context);
}

}  // namespace millrace::resize
