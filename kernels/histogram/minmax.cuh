#pragma once

#include "plan.h"

namespace millrace::histogram {

// Compiled for every dtype in minmax.cu, so that CUB is parsed once.
template <class T>
Status find_ends(const MinmaxArgs& args, const MinmaxPlan& plan, const Context& context);

template <class T>
Status run_cuda(const MinmaxArgs& args, const MinmaxPlan& plan, const Context& context) {
  return find_ends<T>(args, plan, context);
}

}  // namespace millrace::histogram
