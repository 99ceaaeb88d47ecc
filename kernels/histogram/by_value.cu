// Bytes have only 256 values, so long rows of them are counted or summed by value, whatever the
// bins are. So are 16-bit samples counted, where the bins far outnumber their values. These kernels
// then take each value's result to its bin.
#include "count_shared.cuh"
#include "dense_reader.cuh"
#include "methods.h"

namespace millrace::histogram {
namespace {

MILLRACE_DEVICE f64 sample_of(DType type, u16 bits) {
  if (type == DType::kF16) return to_f64(bit_cast<f16>(bits));
  if (type == DType::kBf16) return to_f64(bit_cast<bf16>(bits));
  return type == DType::kI16 ? to_f64(bit_cast<i16>(bits)) : to_f64(bits);
}

MILLRACE_DEVICE u32 key_of(const Problem& problem, const Row& row, u16 value) {
  if (problem.rule == Rule::kInteger) return value;
  const f64 x = sample_of(problem.sample_type, value);
  const Axis axis = problem.axis(row, 0);
  u32 bin = 0;
  if (problem.rule == Rule::kEdges) {
    Axis::search<1>(problem.edges_of(0), problem.edge_stride, axis.bins, &x, &bin);
  } else {
    bin = axis.uniform_bin(x);
  }
  return axis.extend(0, x, bin);
}

// A block takes kGatheredBins bins of a row, and a thread one value.
template <class Total>
__global__ void gather_values(const __grid_constant__ Problem problem, const Total* totals) {
  __shared__ u32 keys[kByteValues];
  __shared__ Total each[kByteValues];
  const u32 blocks_per_row = ceil_div(problem.bins, kGatheredBins);
  const u32 index = blockIdx.x / blocks_per_row;
  const u32 first = blockIdx.x % blocks_per_row * kGatheredBins;
  const u32 end = min(first + kGatheredBins, problem.bins);
  const Row row = problem.row(index);
  const Output output(problem, row);
  const u32 key = key_of(problem, row, threadIdx.x);
  keys[threadIdx.x] = key;
  each[threadIdx.x] = totals[int64_t{index} * kByteValues + threadIdx.x];
  for (u32 bin = first + threadIdx.x; bin < end && !problem.accumulate; bin += kByteValues) {
    output.write(bin, Total{});
  }
  __syncthreads();

  // A larger value never has a smaller bin, so a bin's values are consecutive.
  if (key < first || key >= end || (threadIdx.x > 0 && keys[threadIdx.x - 1] == key)) return;
  Total total = 0;
  for (u32 value = threadIdx.x; value < kByteValues && keys[value] == key; ++value)
    total += each[value];
  output.write(key, total);
}

// A thread takes one value. Those of a bin need not be consecutive, but counts add in any order.
__global__ void scatter_values(const __grid_constant__ Problem problem, const int64_t* totals) {
  const int64_t i = int64_t{blockIdx.x} * kUsualThreads + threadIdx.x;
  if (totals[i] == 0) return;
  const Row row = problem.row(i / values_of(2));
  const u32 key = key_of(problem, row, i % values_of(2));
  if (key < problem.bins) Output(problem, row).add(key, totals[i]);
}

template <class Reader, class Counters>
Status total_by_value(const Problem& values, const Plan& plan, const Context& context) {
  return plan.is_dense ? launch_count_in_shared<Reader, Counters>(values, plan, context)
                       : run_strided(values, plan, context);
}

Status scatter(const Problem& problem, const void* totals, const Context& context) {
  MILLRACE_TRY(clear_counts(problem, context));
  return launch(context, scatter_values,
                {problem.rows * values_of(2) / kUsualThreads, kUsualThreads}, problem,
                static_cast<const int64_t*>(totals));
}

template <class Total>
Status gather(const Problem& problem, const void* totals, const Context& context) {
  return launch(context, gather_values<Total>,
                {problem.rows * ceil_div(problem.bins, kGatheredBins), kByteValues}, problem,
                static_cast<const Total*>(totals));
}

}  // namespace

Status run_by_value(const Problem& problem, const Plan& plan, const ByValuePlan& by_value,
                    const Context& context) {
  Problem values = by_value.problem;
  values.samples = problem.samples;
  values.weights = problem.weights;
  values.counts = context.at(by_value.totals);
  if (problem.sample_bytes == 2) {
    using Halves = DenseReader<u16, Rule::kInteger, 1, kPackedWords>;
    MILLRACE_TRY((total_by_value<Halves, PackedCounters>(values, plan, context)));
    return scatter(problem, values.counts, context);
  }
  using Bytes = DenseReader<u8, Rule::kInteger, 1>;
  MILLRACE_TRY((total_by_value<Bytes, WideCounters>(values, plan, context)));
  return problem.is_weighted() ? gather<f64>(problem, values.counts, context)
                               : gather<int64_t>(problem, values.counts, context);
}

}  // namespace millrace::histogram
