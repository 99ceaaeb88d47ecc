// Weighted sums whose bins fit in shared memory, whole or in a few slices, in one pass.
//
// A block adds one part of a row into one slice of the bins. Which tiles it meets depends only on
// the shape, so its sums are the same every run. A second kernel adds the parts' sums in order.
#include "methods.h"
#include "output.cuh"
#include "shared_sums.cuh"
#include "strided_reader.cuh"

namespace millrace::histogram {
namespace {

// The slices of one part are neighbouring blocks, so all but one of them read it from the L2 cache.
template <bool kHasFraction>
__global__ void __launch_bounds__(kMaxThreads)
    sum_parts(const __grid_constant__ Problem problem, int64_t parts, u32 slices,
              const __grid_constant__ SumTable slice, f64* partials) {
  for (int64_t item = blockIdx.x; item < problem.rows * parts * slices; item += gridDim.x) {
    const int64_t part = item / slices;
    const u32 first_bin = static_cast<u32>(item - part * slices) * slice.bins;
    const u32 bins = min(slice.bins, problem.bins - first_bin);
    const Row row = problem.row(part / parts);
    const WeightedReader reader(problem, row);
    SharedSums<kHasFraction> sums(slice);

    reader.read(part % parts, parts, [&](u32(&keys)[kItems], f64(&weights)[kItems]) {
      MILLRACE_UNROLL
      for (u32& key : keys) key = key - first_bin < bins ? key - first_bin : kDropped;
      sums.add(keys, weights);
    });
    sums.finish();

    const Output output(problem, row);
#pragma unroll 1
    for (u32 bin = threadIdx.x; bin < bins; bin += blockDim.x) {
      if (parts == 1) {
        output.write(first_bin + bin, sums.sum(bin));
      } else {
        partials[part * problem.bins + first_bin + bin] = sums.sum(bin);
      }
    }
    __syncthreads();
  }
}

// A block takes 32 bins of a row. Its warps share out the parts, and the first adds up the warps.
__global__ void __launch_bounds__(kMaxThreads)
    add_parts(const __grid_constant__ Problem problem, int64_t parts, const f64* partials) {
  __shared__ f64 warp_sums[kMaxThreads];
  const u32 blocks_per_row = ceil_div(problem.bins, kWarpSize);
  const u32 row = blockIdx.x / blocks_per_row;
  const u32 bin = blockIdx.x % blocks_per_row * kWarpSize + lane_id();

  f64 sum = 0;
  for (int64_t part = threadIdx.x / kWarpSize; bin < problem.bins && part < parts;
       part += blockDim.x / kWarpSize) {
    sum += partials[(row * parts + part) * problem.bins + bin];
  }
  warp_sums[threadIdx.x] = sum;
  __syncthreads();
  if (threadIdx.x >= kWarpSize || bin >= problem.bins) return;
  for (u32 i = threadIdx.x + kWarpSize; i < blockDim.x; i += kWarpSize) sum += warp_sums[i];
  Output(problem, problem.row(row)).write(bin, sum);
}

}  // namespace

Status sum_in_shared(const Problem& problem, const Plan& plan, const Context& context) {
  const SharedSumsPlan& sums = plan.shared_sums;
  const Split& split = plan.split;
  f64* partials = context.at(sums.partials);
  MILLRACE_TRY(
      launch(context, problem.count_type == DType::kF64 ? sum_parts<true> : sum_parts<false>,
             shape_for(problem.rows * split.parts * sums.slices, split.threads, split.shared_bytes),
             problem, split.parts, sums.slices, sums.slice, partials));
  if (split.parts == 1) return {};
  const auto warps =
      static_cast<int>(std::min<int64_t>(ceil_div(split.parts, 4), kMaxThreads / kWarpSize));
  return launch(context, add_parts,
                {problem.rows * ceil_div(problem.bins, kWarpSize), warps * kWarpSize}, problem,
                split.parts, partials);
}

}  // namespace millrace::histogram
