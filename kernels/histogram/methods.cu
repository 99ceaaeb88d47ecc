#include "methods.h"

#include "count_shared.cuh"
#include "strided_reader.cuh"

namespace millrace::histogram {
namespace {

__global__ void clear_strided(const __grid_constant__ Problem problem) {
  const int64_t threads = int64_t{gridDim.x} * blockDim.x;
  for (int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x; i < problem.rows * problem.bins;
       i += threads) {
    Output(problem, problem.row(i / problem.bins)).write(i % problem.bins, int64_t{0});
  }
}

// A thread finds the first bin of one cell, and how many the cell reaches.
__global__ void fill_guides(const __grid_constant__ Problem problem) {
  const u32 index = blockIdx.x * blockDim.x + threadIdx.x;
  const auto dim = static_cast<int>(index / problem.cells);
  if (dim >= problem.dims) return;
  const Guide guide = Guide::of(problem, dim);
  const auto inner_edges_before = [&](u32 cell) {
    u32 found = 0;
    for (u32 left = problem.axes[dim].bins; left > 1; left -= left / 2) {
      const f64 edge = problem.edges_of(dim)[(found + left / 2) * problem.edge_stride];
      found += guide.cell(edge, problem.cells) < cell ? left / 2 : 0;
    }
    return found;
  };
  const u32 first = inner_edges_before(index % problem.cells);
  const u32 last = max(first, inner_edges_before(index % problem.cells + 1));
  guide_table(problem, 0)[index] = {first, last - first + 1};
}

}  // namespace

Status clear_counts(const Problem& problem, const Context& context) {
  if (problem.accumulate) return {};
  const int64_t bins = problem.rows * problem.bins;
  if (problem.counts_are_dense) {
    return fill_bytes(context, problem.counts, 0,
                      bins * (problem.count_type == DType::kI32 ? 4 : 8));
  }
  return launch(context, clear_strided, shape_for(ceil_div(bins, kUsualThreads), kUsualThreads),
                problem);
}

Status run_strided(Problem problem, const Plan& plan, const Context& context) {
  problem.guides = context.at(plan.guides);
  MILLRACE_TRY(launch(context, fill_guides,
                      {ceil_div(problem.dims * problem.cells, kUsualThreads), kUsualThreads},
                      problem));
  switch (plan.method) {
    case Method::kPartition:
      return run_partitioned(problem, plan, context);
    case Method::kGlobalCounts:
      return count_in_global(problem, plan, context);
    case Method::kSharedSums:
      return sum_in_shared(problem, plan, context);
    case Method::kPackedCounts:
      return launch_count_in_shared<StridedReader, PackedCounters>(problem, plan, context);
    default:
      return launch_count_in_shared<StridedReader, WideCounters>(problem, plan, context);
  }
}

}  // namespace millrace::histogram
