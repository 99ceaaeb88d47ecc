#pragma once

#include "count_shared.cuh"
#include "dense_reader.cuh"
#include "methods.h"

namespace millrace::histogram {

template <class T>
Status run_cuda(const HistogramArgs& args, const Plan& plan, const Context& context) {
  static_assert(kIsReadable<T>);
  const Problem problem = bind(plan.problem, args);
  if (!plan.is_dense) return run_strided(problem, plan, context);
  return count_in_shared_with<DenseReader<T, Rule::kUniform, 1>,
                              DenseReader<T, Rule::kUniform, 1, kPackedWords>>(problem, plan,
                                                                               context);
}

}  // namespace millrace::histogram
