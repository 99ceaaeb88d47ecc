// histogram and bincount on CUDA, for one type of samples.
#pragma once

#include "count_shared.cuh"
#include "dense_reader.cuh"
#include "methods.h"

namespace millrace::histogram {

template <class T, Rule kRule>
Status run_one_axis(const Problem& problem, const Plan& plan, const Context& context) {
  if (plan.by_value) return run_by_value(problem, plan, *plan.by_value, context);
  if (!plan.is_dense) return run_strided(problem, plan, context);
  if constexpr (sizeof(T) > 1) {  // bytes in so many bins go by value
    using Reader = DenseReader<T, kRule, 1, kPackedWords>;
    if (plan.method == Method::kPackedCounts)
      return launch_count_in_shared<Reader, PackedCounters>(problem, plan, context);
  }
  return launch_count_in_shared<DenseReader<T, kRule, 1>, WideCounters>(problem, plan, context);
}

}  // namespace millrace::histogram
