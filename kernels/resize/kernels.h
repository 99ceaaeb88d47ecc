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
Status launch_lines(const Problem& problem, const T* source, T* target, const Context& context);

template <class T>
Status launch_direct(const Problem& problem, const Slabs& slabs, const T* source, T* target,
                     const Context& context);

template <class T>
Status launch_general(const Problem& problem, const Teams& teams, const T* source, T* target,
                      const Context& context);

template <class T>
Status launch_filter(const Plan& plan, const View& source, const View& target,
                     const Context& context) {
  const auto* from = source.as<const T>();
  auto* to = target.as<T>();
  if (plan.kernel == Kernel::kSeparable)
    return launch_separable(plan.problem, plan.tiling, from, to, context);
  if (plan.kernel == Kernel::kLines) return launch_lines(plan.problem, from, to, context);
  if (plan.kernel == Kernel::kDirect)
    return launch_direct(plan.problem, plan.slabs, from, to, context);
  return launch_general(plan.problem, plan.teams, from, to, context);
}

}  // namespace millrace::resize
