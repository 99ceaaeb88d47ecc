// minmax's kernels are compiled for every dtype in minmax.cu, so that CUB is parsed once.
#pragma once

#include "../core/context.h"
#include "../core/status.h"

namespace millrace::histogram {

struct MinmaxArgs;
struct MinmaxPlan;

template <class T>
Status find_ends(const MinmaxArgs& args, const MinmaxPlan& plan, const Context& context);

template <class T>
Status run_cuda(const MinmaxArgs& args, const MinmaxPlan& plan, const Context& context) {
  return find_ends<T>(args, plan, context);
}

}  // namespace millrace::histogram
