// select on CUDA. The kernels are compiled once, for all ops and dtypes.
#pragma once

#include "kernels.h"
#include "plan.h"

namespace millrace::permute {

template <class T>
Status run_cuda(const SelectArgs& args, const SelectPlan& plan, const Context& context) {
  return copy_on_cuda(make_transfer(plan.copy, args.input.data, args.output.data), context);
}

}  // namespace millrace::permute
