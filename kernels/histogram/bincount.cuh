#pragma once

#include "count_shared.cuh"
#include "dense_reader.cuh"
#include "methods.h"

namespace millrace::histogram {

template <class T>
Status run_cuda(const BincountArgs& args, const Plan& plan, const Context& context) {
  static_assert(std::is_unsigned_v<T> || sizeof(T) >= 4, "the readers do not extend signs");
  const Problem problem = bind(plan.problem, args);
  if (!plan.is_dense) return run_strided(problem, plan, context);
  return count_in_shared_with<DenseReader<T, Rule::kInteger, 1>,
                              DenseReader<T, Rule::kInteger, 1, kPackedWords>>(problem, plan,
                                                                               context);
}

}  // namespace millrace::histogram
