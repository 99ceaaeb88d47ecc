// Weighted sums whose bins fit in shared memory, whole or in a few slices, in one pass.
//
// A block adds one part of a row into one slice of the bins. Which tiles it meets depends only on
// the shape, so its sums are the same every run. A second kernel adds the parts' sums in order.
#include "../core/overlap.cuh"
#include "methods.h"
#include "output.cuh"
#include "shared_sums.cuh"
#include "strided_reader.cuh"

namespace millrace::histogram {
namespace {

// Where a block's sums go.
struct Slice {
  Output output;
  u32 first_bin;
  f64* partials;  // null if the row has one part

  MILLRACE_DEVICE void write(u32 bin, f64 sum) const {
    if (partials == nullptr) {
      output.write(first_bin + bin, sum);
    } else {
      partials[bin] = sum;
    }
  }

  [[nodiscard]] MILLRACE_DEVICE PlainSums plain() const {
    return partials == nullptr ? output.plain_from(first_bin) : PlainSums{partials};
  }
};

// The slices of one part are neighbouring blocks, so all but one of them read it from the L2 cache.
template <class Weight>
__global__ void __launch_bounds__(kMaxThreads)
    sum_parts(const __grid_constant__ Problem problem, u32 parts,
              const __grid_constant__ SharedSumsPlan plan, f64* partials) {
  if (parts > 1) admit_next_kernel();
  const u32 items_per_row = parts * plan.slices;
  for (int64_t item = blockIdx.x; item < problem.rows * items_per_row; item += gridDim.x) {
    const int64_t index = item / items_per_row;
    const auto within_row = static_cast<u32>(item - index * items_per_row);
    const u32 part = within_row / plan.slices;
    const u32 first_bin = within_row % plan.slices * plan.tables.quick.bins;
    const Row row = problem.row(index);
    const Weight specimen = specimen_weight<Weight>(problem, row);
    const StridedReader reader(problem, row);
    const Items start = reader.start(part, parts);
    reader.prefetch(start);

    const auto read = [&](auto sink) {
      for (Items items = start; items.exist(); items = StridedReader::next(items)) {
        reader.prefetch(StridedReader::next(items));
        u32 keys[kItems];
        Weight weights[kItems];
        reader.find_keys(items, keys);
        StridedReader::load_weights(items, weights);
        if (plan.tables.quick.has_aliases()) stagger_runs(keys, weights);
        MILLRACE_UNROLL
        for (u32& key : keys) key -= first_bin;
        if (!sink(keys, weights)) return;
      }
    };
    f64* partial = partials + (index * parts + part) * problem.bins + first_bin;
    const Slice slice{Output(problem, row), first_bin, parts == 1 ? nullptr : partial};
    const u32 bins = min(plan.tables.quick.bins, problem.bins - first_bin);
    sum_terms(plan.tables, {bins, plan.terms, plan.terms / plan.tables.quick.copies}, specimen,
              read, slice);
  }
}

// A block takes 32 bins of a row. Its warps share out the parts, and the first adds up the warps.
__global__ void __launch_bounds__(kMaxThreads)
    add_parts(const __grid_constant__ Problem problem, int64_t parts, const f64* partials) {
  __shared__ f64 warp_sums[kMaxThreads];
  const u32 blocks_per_row = ceil_div(problem.bins, kWarpSize);
  const u32 row = blockIdx.x / blocks_per_row;
  const u32 bin = blockIdx.x % blocks_per_row * kWarpSize + lane_id();

  wait_for_kernel_ahead();
  f64 sum = 0;
  for (int64_t part = warp_id(); bin < problem.bins && part < parts;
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
      launch(context, problem.weight_bytes == sizeof(f64) ? sum_parts<f64> : sum_parts<f32>,
             shape_for(problem.rows * split.parts * sums.slices, split.threads, split.shared_bytes),
             problem, static_cast<u32>(split.parts), sums, partials));
  if (split.parts == 1) return {};
  const auto warps =
      static_cast<int>(std::min<int64_t>(ceil_div(split.parts, 4), kMaxThreads / kWarpSize));
  return launch(context, add_parts,
                {.blocks = problem.rows * ceil_div(problem.bins, kWarpSize),
                 .threads = warps * kWarpSize,
                 .overlaps = true},
                problem, split.parts, partials);
}

}  // namespace millrace::histogram
