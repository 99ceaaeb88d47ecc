#pragma once

#include "one_axis.cuh"

namespace millrace::histogram {

template <class T>
Status run_cuda(const BincountArgs& args, const Plan& plan, const Context& context) {
  static_assert(std::is_unsigned_v<T> || sizeof(T) >= 4, "the readers do not extend signs");
  return run_one_axis<T, Rule::kInteger>(bind(plan.problem, args), plan, context);
}

}  // namespace millrace::histogram
