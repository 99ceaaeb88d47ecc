#pragma once

#include "one_axis.cuh"

namespace millrace::histogram {

template <class T>
Status run_cuda(const HistogramArgs& args, const Plan& plan, const Context& context) {
  static_assert(kIsReadable<T>);
  return run_one_axis<T, Rule::kUniform>(bind(plan.problem, args), plan, context);
}

}  // namespace millrace::histogram
