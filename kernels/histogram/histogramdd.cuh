#pragma once

#include "count_shared.cuh"
#include "dense_reader.cuh"
#include "methods.h"

namespace millrace::histogram {

// Compiled in histogram's unit for T.
template <class T>
Status run_cuda(const HistogramArgs& args, const Plan& plan, const Context& context);

template <class T>
Status run_cuda(const HistogramddArgs& args, const Plan& plan, const Context& context) {
  static_assert(kIsReadable<T>);
  if (plan.problem.dims == 1) {
    // The plan holds everything but the pointers, which are all that is read of these views.
    return run_cuda<T>(
        HistogramArgs{args.samples, args.weights, args.range, args.edges, args.counts}, plan,
        context);
  }
  const Problem problem = bind(plan.problem, args);
  // Pairs that begin at odd elements never meet the start of a word.
  const bool has_groups = problem.dims == 3 || is_aligned(problem.samples, 2 * sizeof(T));
  if (!plan.is_dense || !has_groups) return run_strided(problem, plan, context);
  using Pairs = DenseReader<T, Rule::kUniform, 2>;
  using Triples = DenseReader<T, Rule::kUniform, 3>;
  return problem.dims == 2 ? launch_count_in_shared<Pairs, WideCounters>(problem, plan, context)
                           : launch_count_in_shared<Triples, WideCounters>(problem, plan, context);
}

}  // namespace millrace::histogram
