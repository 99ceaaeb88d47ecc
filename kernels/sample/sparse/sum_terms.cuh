// The second kernel of a sparse gradient. A block sums one owner's terms, and writes its stripes.
//
// Only elements with terms take room in shared memory, so a block has many times a tile's pixels.
// Nearly all that it writes is zeros. One warp starts on those at once, even while the terms are
// being sorted, and keeps DRAM busy until the others have their sums. These then take the stripes
// in turn: they fill any that is left, and write its sums over the zeros, still in the cache.
#pragma once

#include "stripes.cuh"
#include "sums.cuh"

namespace millrace::sample {

template <class T>
__global__ void __launch_bounds__(tuning::kOwnerThreads,
                                  resident_blocks(tuning::kOwnerThreads, tuning::kResidentOwners))
    sum_terms(const __grid_constant__ Terms<T> terms) {
  __shared__ u32 has_sums;
  __shared__ u32 filled_early;
  const SparsePlan& plan = terms.plan;
  const auto [image, owner] = plan.owners.divmod(blockIdx.x);
  const Stripes<T> stripes(terms, image, owner);
  auto* marks = dynamic_shared<Marks>();
  auto* segments = reinterpret_cast<Segment*>(marks + plan.marks);
  auto* cells = reinterpret_cast<u32*>(dynamic_shared<std::byte>() + plan.cells_offset);

  admit_next_kernel();
  if (threadIdx.x == 0) has_sums = 0;
  clear_shared(plan.marks * sizeof(Marks));
  __syncthreads();
  if (threadIdx.x >= Team::kThreads) {
    const u32 filled = stripes.fill_until(has_sums);
    if (lane_id() == 0) filled_early = filled;
    return Team::hand_over();
  }

  wait_for_kernel_ahead();
  OwnedTerms<T> owned(terms, image, owner, segments);
  const Bitmap bitmap(marks, plan.marks);
  owned.for_each([&](const Handful<T>& handful) { bitmap.mark(handful); });
  const u32 marked = bitmap.count();

  // An owner with more such elements than cells takes several passes.
#pragma unroll 1
  for (u32 first = 0;; Team::sync()) {
    const Sums<T> sums(owned, bitmap, first, min(marked - first, plan.cells), cells, plan.cells);
    u32 filled = plan.turns;
    if (first == 0) {
      if (threadIdx.x == 0) atomicExch(&has_sums, 1);
      Team::take_over();
      filled = filled_early;
    }
#pragma unroll 1
    for (u32 turn = warp_id(); turn < plan.turns; turn += Team::kWarps) {
      if (turn >= filled) stripes.fill(turn);
      sums.write(turn, stripes.start_of(turn));
    }
    first += plan.cells;
    if (first >= marked) break;
  }
}

}  // namespace millrace::sample
