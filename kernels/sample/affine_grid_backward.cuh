// The gradient of affine_grid: for each image, the sums of its points' gradients times their bases.
//
// A block sums one part of an image: each thread a few dozen points, with several loads in flight,
// and then the block in a fixed tree. If an image has several parts, a second kernel adds them in
// f64, with a warp for each coefficient. No order depends on timing or on alignment.
#pragma once

#include "affine_grid.cuh"

namespace millrace::sample {

template <class R>
MILLRACE_DEVICE R warp_sum(R value) {
  MILLRACE_UNROLL
  for (int distance = 1; distance < kWarpSize; distance *= 2) {
    value += __shfl_xor_sync(kFullWarp, value, distance);
  }
  return value;
}

template <class T>
MILLRACE_DEVICE void write_coefficient(const Strided<T>& grad_theta, int rank, int image,
                                       int number, f64 sum) {
  T* row = grad_theta.template at<1>(image, {number / (rank + 1)});
  row[number % (rank + 1) * grad_theta.channel] = narrow<T>(static_cast<Real<T>>(sum));
}

template <class T, int kRank, bool kIsPaired>
__global__ void __launch_bounds__(tuning::kReduceThreads)
    sum_affine_parts(const Strided<const T> grad_grid, const Strided<T> grad_theta,
                     const Rulers<Real<T>> rulers, const Numbering numbering, u32 points,
                     const Divisor parts, f64* partial_sums) {
  using R = Real<T>;
  using tuning::kReduceLoads, tuning::kReduceThreads;
  constexpr int kCoefficients = kRank * (kRank + 1);
  constexpr int kWarps = kReduceThreads / kWarpSize;
  const auto [image, part] = parts.divmod(blockIdx.x);
  const u32 end = min(points, (part + 1) * tuning::kReducePoints);

  std::array<AffineRow<R, kRank>, kRank> sums{};
#pragma unroll 1
  for (u32 first = part * tuning::kReducePoints + threadIdx.x; first < end;
       first += kReduceThreads * kReduceLoads) {
    std::array<std::array<T, kRank>, kReduceLoads> gradients{};
    MILLRACE_UNROLL
    for (int i = 0; i < kReduceLoads; ++i) {
      const u32 number = first + i * kReduceThreads;
      if (number >= end) continue;
      const T* from = grad_grid.template at<kRank>(image, numbering.index_of<kRank>(number));
      if constexpr (kIsPaired) {
        gradients[i] = bit_cast<std::array<T, 2>>(load<2>(from));
      } else {
        MILLRACE_UNROLL
        for (int a = 0; a < kRank; ++a) gradients[i][a] = from[a * grad_grid.channel];
      }
    }
    MILLRACE_UNROLL
    for (int i = 0; i < kReduceLoads; ++i) {
      const Index index = numbering.index_of<kRank>(first + i * kReduceThreads);
      MILLRACE_UNROLL
      for (int a = 0; a < kRank; ++a) {
        const R gradient = widen(gradients[i][a]);
        MILLRACE_UNROLL
        for (int k = 0; k < kRank; ++k) {
          sums[a][k] = multiply_add(gradient, rulers[k].at(index[k]), sums[a][k]);
        }
        sums[a][kRank] += gradient;
      }
    }
  }

  __shared__ R warp_sums[kWarps][kCoefficients];
  MILLRACE_UNROLL
  for (int number = 0; number < kCoefficients; ++number) {
    const R sum = warp_sum(sums[number / (kRank + 1)][number % (kRank + 1)]);
    if (threadIdx.x % kWarpSize == 0) warp_sums[threadIdx.x / kWarpSize][number] = sum;
  }
  __syncthreads();
  const int number = threadIdx.x;
  if (number >= kCoefficients) return;
  f64 sum = 0;
  for (const auto& warp : warp_sums) sum += warp[number];
  if (parts.value == 1) {
    write_coefficient(grad_theta, kRank, image, number, sum);
  } else {
    partial_sums[(i64{image} * kCoefficients + number) * parts.value + part] = sum;
  }
}

template <class T>
__global__ void add_affine_parts(const f64* partial_sums, const Strided<T> grad_theta, int rank,
                                 int parts) {
  const int number = threadIdx.x / kWarpSize;
  partial_sums += (i64{blockIdx.x} * rank * (rank + 1) + number) * parts;
  f64 sum = 0;
  for (int part = threadIdx.x % kWarpSize; part < parts; part += kWarpSize)
    sum += partial_sums[part];
  sum = warp_sum(sum);
  if (threadIdx.x % kWarpSize == 0) write_coefficient(grad_theta, rank, blockIdx.x, number, sum);
}

template <class T>
Status run_cuda(const AffineGridBackwardArgs& args, const AffineGridBackwardPlan& plan,
                const Context& context) {
  const Problem& problem = plan.problem;
  const auto grad_grid = grid_of<const T>(args.grad_grid);
  const auto grad_theta = transforms_of<T>(args.grad_theta);
  f64* partial_sums = context.at(plan.partial_sums);
  auto kernel = problem.rank == 2 ? sum_affine_parts<T, 2, false> : sum_affine_parts<T, 3, false>;
  if (has_aligned_pairs(grad_grid, problem.rank)) kernel = sum_affine_parts<T, 2, true>;
  MILLRACE_TRY(launch(context, kernel, {i64{problem.batch} * plan.parts, tuning::kReduceThreads},
                      grad_grid, grad_theta, make_rulers<Real<T>>(problem), plan.numbering,
                      static_cast<u32>(volume(problem.target)), Divisor(plan.parts), partial_sums));
  if (plan.parts == 1) return {};
  return launch(context, add_affine_parts<T>,
                {problem.batch, problem.rank * (problem.rank + 1) * kWarpSize}, partial_sums,
                grad_theta, problem.rank, plan.parts);
}

}  // namespace millrace::sample
