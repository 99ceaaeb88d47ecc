// Counts whose bins fit in shared memory.
//
// A block clears its counters, counts its part of a row with shared-memory atomics, and adds what
// it found to the output. A block that has a row to itself writes the output instead, so small
// calls and large batches take one launch.
#pragma once

#include "counters.cuh"

namespace millrace::histogram {

template <class Reader, class Counters>
__global__ void __launch_bounds__(kMaxThreads)
    count_in_shared(const __grid_constant__ Problem problem, Split split, int copies,
                    bool owns_row) {
  for (int64_t item = blockIdx.x; item < problem.rows * split.parts; item += gridDim.x) {
    const int64_t index = item / split.parts;
    const Row row = problem.row(index);
    const Output output(problem, row);
    Counters counters(problem.bins, copies, output);
    const Reader reader(problem, row);
    clear_shared(split.shared_bytes);
    __syncthreads();

    reader.read(item - index * split.parts, split.parts, counters.spare(),
                [&](auto& keys) { counters.add(keys); });
    counters.finish();
    __syncthreads();

#pragma unroll 1
    for (u32 bin = threadIdx.x; bin < problem.bins; bin += blockDim.x) {
      const int64_t count = counters.count(bin);
      if (owns_row) {
        output.write(bin, count);
      } else if (count != 0) {
        output.add(bin, count);
      }
    }
    __syncthreads();
  }
}

template <class Reader, class Counters>
Status launch_count_in_shared(const Problem& problem, const Plan& plan, const Context& context) {
  const Split& split = plan.split;
  const bool can_wrap = plan.method == Method::kPackedCounts && problem.n > 0xffff;
  const bool owns_row = split.parts == 1 && !can_wrap;
  if (!owns_row) MILLRACE_TRY(clear_counts(problem, context));
  return launch(context, count_in_shared<Reader, Counters>,
                shape_for(problem.rows * split.parts, split.threads, split.shared_bytes), problem,
                split, plan.copies, owns_row);
}

}  // namespace millrace::histogram
