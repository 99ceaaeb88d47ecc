// affine_grid: a block fills one tile, and each thread keeps its image's transform in registers.
#pragma once

#include "affine_tile.cuh"

namespace millrace::sample {

template <class T, int kRank>
__global__ void __launch_bounds__(tuning::kAffineThreads)
    fill_affine_grid(const Strided<const T> theta, const Strided<T> grid,
                     const Rulers<Real<T>> rulers, const AffineTeams teams) {
  using R = Real<T>;
  __shared__ alignas(16) T shared[kTileElements<T, kRank>];
  const auto [group, part] = teams.parts.divmod(blockIdx.x);
  const AffineTile<T, kRank> tile(teams, group, part * teams.part_points, grid.data, shared);

  if (tile.has_image()) {
    std::array<AffineRow<R, kRank>, kRank> rows;
    MILLRACE_UNROLL
    for (int a = 0; a < kRank; ++a) rows[a] = read_affine_row<R, kRank>(theta, tile.image(), a);
    // The terms are added in the order of apply_affine.
    const auto write = [&](const Walker<kRank>& walker, T* point, i64 stride) {
      MILLRACE_UNROLL
      for (int a = 0; a < kRank; ++a) {
        R sum = rows[a][kRank];
        MILLRACE_UNROLL
        for (int k = 0; k < kRank; ++k) {
          sum = multiply_add(rows[a][k], rulers[k].scale(walker.steps[k]), sum);
        }
        point[a * stride] = narrow<T>(sum);
      }
    };
    if (teams.is_dense) {
      tile.template for_each_point<4>(
          teams, [&](const auto& walker, T* staged) { write(walker, staged, 1); });
    } else {
      tile.template for_each_point<1>(teams, [&](const auto& walker, T*) {
        write(walker, grid.template at<kRank>(tile.image(), walker.index(teams)), grid.channel);
      });
    }
  }
  if (!teams.is_dense) return;
  __syncthreads();
  tile.for_each_piece([&](int i) { store(tile.span + i, load<kVecSize<T>>(tile.staged + i)); },
                      [&](int i) { tile.span[i] = tile.staged[i]; });
}

template <class T>
Status run_cuda(const AffineGridArgs& args, const AffineGridPlan& plan, const Context& context) {
  const Problem& problem = plan.problem;
  return launch(context, problem.rank == 2 ? fill_affine_grid<T, 2> : fill_affine_grid<T, 3>,
                {plan.teams.blocks(), tuning::kAffineThreads}, transforms_of<const T>(args.theta),
                grid_of<T>(args.grid), make_rulers<Real<T>>(problem), plan.teams);
}

}  // namespace millrace::sample
