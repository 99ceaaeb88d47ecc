// The CPU path. Its loops are compiled once, in cpu_copy.cpp and cpu_filter.cpp.
#pragma once

#include "../core/element.h"
#include "plan.h"

namespace millrace::resize {

void copy_on_cpu(const Problem& problem, const View& source, const View& target,
                 const Context& context);

template <class T>
void filter_on_cpu(const Problem& problem, const T* source, T* target, const Context& context);

template <class T>
Status run_cpu(const ResizeArgs& args, const Plan& plan, const Context& context) {
  if (plan.kernel == Kernel::kCopy) {
    copy_on_cpu(plan.problem, args.input, args.output, context);
  } else if constexpr (kIsFloat<T> || std::is_same_v<T, u8>) {
    filter_on_cpu(plan.problem, args.input.as<const T>(), args.output.as<T>(), context);
  }
  return {};
}

template <class T>
Status run_cpu(const ResizeBackwardArgs& args, const Plan& plan, const Context& context) {
  filter_on_cpu(plan.problem, args.grad_output.as<const T>(), args.grad_input.as<T>(), context);
  return {};
}

}  // namespace millrace::resize
