// The gradient of affine_grid: for each image, the sums of its points' gradients times their bases.
//
// A block sums one part of an image, or several small images, a tile at a time: each thread a few
// dozen points, and then each team in a fixed tree. If an image has several parts, a second kernel
// adds them in f64, with a warp for each coefficient. No order depends on timing or on alignment.
#pragma once

#include "../core/async_copy.cuh"
#include "../core/overlap.cuh"
#include "../core/warp.cuh"
#include "affine_tile.cuh"

namespace millrace::sample {

// Sums over each aligned group of `lanes` lanes.
template <class R>
MILLRACE_DEVICE R warp_sum(R value, int lanes = kWarpSize) {
  MILLRACE_UNROLL
  for (int distance = 1; distance < kWarpSize; distance *= 2) {
    if (distance < lanes) value += __shfl_xor_sync(kFullWarp, value, distance);
  }
  return value;
}

template <class T>
MILLRACE_DEVICE void write_coefficient(const Strided<T>& grad_theta, int rank, int image,
                                       int number, f64 sum) {
  T* row = grad_theta.template at<1>(image, {number / (rank + 1)});
  row[number % (rank + 1) * grad_theta.channel] = narrow<T>(static_cast<Real<T>>(sum));
}

template <class T, int kRank>
__global__ void __launch_bounds__(tuning::kAffineThreads)
    sum_affine_parts(const Strided<const T> grad_grid, const Strided<T> grad_theta,
                     const Rulers<Real<T>> rulers, const AffineTeams teams, f64* partial_sums) {
  using R = Real<T>;
  using Tile = AffineTile<const T, kRank>;
  using tuning::kAffineThreads;
  constexpr int kCoefficients = kRank * (kRank + 1);
  __shared__ alignas(16) union {
    T elements[kTileElements<T, kRank>];
    R sums[kAffineThreads][kCoefficients];
  } shared;
  if (teams.parts.value > 1) admit_next_kernel();
  const auto [group, part] = teams.parts.divmod(blockIdx.x);

  // Each thread's points.
  std::array<AffineRow<R, kRank>, kRank> sums{};
  const auto add = [&](const Walker<kRank>& walker, const T* point, i64 stride) {
    MILLRACE_UNROLL
    for (int a = 0; a < kRank; ++a) {
      const R gradient = widen(point[a * stride]);
      MILLRACE_UNROLL
      for (int k = 0; k < kRank; ++k) {
        sums[a][k] = multiply_add(
            gradient, rounded_product(static_cast<R>(walker.steps[k]), rulers[k].inverse),
            sums[a][k]);
      }
      sums[a][kRank] += gradient;
    }
  };
  Tile tile(teams, group, part * teams.part_points, grad_grid.data, shared.elements);
  const u32 end = min(teams.points, tile.begin + teams.part_points);
  for (; tile.begin < end; tile = Tile(teams, group, tile.end, grad_grid.data, shared.elements)) {
    if (teams.is_dense) {
      tile.for_each_piece([&](int i) { copy_async<16>(tile.staged + i, tile.span + i); },
                          [&](int i) { tile.staged[i] = tile.span[i]; });
      commit_copies();
      wait_for_copies();
      __syncthreads();
      if (tile.has_image()) {
        tile.template for_each_point<4>(
            teams, [&](const auto& walker, T* staged) { add(walker, staged, 1); });
      }
      __syncthreads();
    } else if (tile.has_image()) {
      tile.template for_each_point<4>(teams, [&](const auto& walker, T*) {
        add(walker, grad_grid.template at<kRank>(tile.image(), walker.index(teams)),
            grad_grid.channel);
      });
    }
  }

  // Each team's threads, within a warp and then across warps.
  const int lane_bits = min(teams.lane_bits, 5);
  MILLRACE_UNROLL
  for (int number = 0; number < kCoefficients; ++number) {
    const R sum = warp_sum(sums[number / (kRank + 1)][number % (kRank + 1)], 1 << lane_bits);
    if (threadIdx.x % (1U << lane_bits) == 0) shared.sums[threadIdx.x >> lane_bits][number] = sum;
  }
  __syncthreads();
  const int warps = 1 << (teams.lane_bits - lane_bits);
  for (int i = threadIdx.x; i < tile.images * kCoefficients; i += kAffineThreads) {
    const int member = i / kCoefficients;
    const int number = i % kCoefficients;
    const int image = tile.first_image + member;
    f64 sum = 0;
    for (int warp = 0; warp < warps; ++warp) sum += shared.sums[member * warps + warp][number];
    if (teams.parts.value == 1) {
      write_coefficient(grad_theta, kRank, image, number, sum);
    } else {
      partial_sums[(i64{image} * kCoefficients + number) * teams.parts.value + part] = sum;
    }
  }
}

template <class T>
__global__ void add_affine_parts(const f64* partial_sums, const Strided<T> grad_theta, int rank,
                                 int parts) {
  const int number = warp_id();
  partial_sums += (i64{blockIdx.x} * rank * (rank + 1) + number) * parts;
  wait_for_kernel_ahead();
  f64 sum = 0;
  for (int part = lane_id(); part < parts; part += kWarpSize) sum += partial_sums[part];
  sum = warp_sum(sum);
  if (lane_id() == 0) write_coefficient(grad_theta, rank, blockIdx.x, number, sum);
}

template <class T>
Status run_cuda(const AffineGridBackwardArgs& args, const AffineGridBackwardPlan& plan,
                const Context& context) {
  const Problem& problem = plan.problem;
  const auto grad_grid = grid_of<const T>(args.grad_grid);
  const auto grad_theta = transforms_of<T>(args.grad_theta);
  f64* partial_sums = context.at(plan.partial_sums);
  MILLRACE_TRY(launch(context, problem.rank == 2 ? sum_affine_parts<T, 2> : sum_affine_parts<T, 3>,
                      {plan.teams.blocks(), tuning::kAffineThreads}, grad_grid, grad_theta,
                      make_rulers<Real<T>>(problem), plan.teams, partial_sums));
  if (plan.parts == 1) return {};
  return launch(context, add_affine_parts<T>,
                {.blocks = problem.batch,
                 .threads = problem.rank * (problem.rank + 1) * kWarpSize,
                 .overlaps = true},
                partial_sums, grad_theta, problem.rank, plan.parts);
}

}  // namespace millrace::sample
