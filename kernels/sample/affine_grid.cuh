// affine_grid only writes, so all that matters is that a warp's stores are one run of memory.
//
// Consecutive threads take consecutive coordinates, or both of a 2-D point where those are an
// aligned pair. A block's size is a multiple of the rank, so a thread keeps its row of theta for
// all its steps.
#pragma once

#include "../core/launch.cuh"
#include "../core/vec.cuh"
#include "affine.h"
#include "plan_affine.h"

namespace millrace::sample {

template <class T>
bool has_aligned_pairs(const Strided<T>& grid, int rank) {
  return rank == 2 && grid.channel == 1 && (grid.batch | grid.axis[0] | grid.axis[1]) % 2 == 0 &&
         is_aligned(grid.data, 2 * sizeof(T));
}

// kWidth is the number of coordinates that a thread writes at once.
template <class T, int kRank, int kWidth>
__global__ void __launch_bounds__(tuning::kAffineThreads)
    fill_affine_grid(const Strided<const T> theta, const Strided<T> grid,
                     const Rulers<Real<T>> rulers, const Numbering numbering, u32 points,
                     const Divisor parts) {
  using R = Real<T>;
  constexpr int kSharers = kRank / kWidth;
  constexpr int kStride = tuning::kAffineThreads / kSharers;
  const auto [image, part] = parts.divmod(blockIdx.x);
  const int coordinate = threadIdx.x % kSharers;
  std::array<AffineRow<R, kRank>, kWidth> rows;
  MILLRACE_UNROLL
  for (int k = 0; k < kWidth; ++k)
    rows[k] = read_affine_row<R, kRank>(theta, image, coordinate + k);

  u32 number = part * (kStride * tuning::kAffineSteps) + threadIdx.x / kSharers;
#pragma unroll 2
  for (int step = 0; step < tuning::kAffineSteps && number < points; ++step, number += kStride) {
    const Index index = numbering.index_of<kRank>(number);
    Vec<R, kWidth> values;
    MILLRACE_UNROLL
    for (int k = 0; k < kWidth; ++k) values[k] = apply_affine<kRank>(rows[k], rulers, index);
    store(grid.template at<kRank>(image, index) + coordinate * grid.channel,
          narrow_each<T>(values));
  }
}

template <class T>
Status run_cuda(const AffineGridArgs& args, const AffineGridPlan& plan, const Context& context) {
  const Problem& problem = plan.problem;
  const auto grid = grid_of<T>(args.grid);
  const bool is_paired = has_aligned_pairs(grid, problem.rank);
  auto kernel = problem.rank == 2 ? fill_affine_grid<T, 2, 1> : fill_affine_grid<T, 3, 1>;
  if (is_paired) kernel = fill_affine_grid<T, 2, 2>;
  const i64 points = volume(problem.target);
  const i64 parts = ceil_div(points * (is_paired ? 1 : problem.rank),
                             tuning::kAffineThreads * tuning::kAffineSteps);
  return launch(context, kernel, {problem.batch * parts, tuning::kAffineThreads},
                transforms_of<const T>(args.theta), grid, make_rulers<Real<T>>(problem),
                plan.numbering, static_cast<u32>(points), Divisor(parts));
}

}  // namespace millrace::sample
