// The CUDA kernels. Each is compiled once, in a file of its own, and serves both directions.
#pragma once

#include "../core/element.h"
#include "plan.h"

namespace millrace::resize {

Status launch_copy(Problem problem, const View& source, const View& target, const Context& context);

template <class T>
Status launch_separable(const Problem& problem, const Tiling& tiling, const T* source, T* target,
                        const Context& context);

template <class T>
Status launch_general(const Problem& problem, const T* source, T* target, const Context& context);

template <class T>
Status launch_filter(const Plan& plan, const View& source, const View& target,
                     const Context& context) {
  if (plan.tiling) {
    return launch_separable(plan.problem, *plan.tiling, source.as<const T>(), target.as<T>(),
                            context);
  }
  return launch_general(plan.problem, source.as<const T>(), target.as<T>(), context);
}

}  // namespace millrace::resize
