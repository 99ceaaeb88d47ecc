// Counts of few samples in many bins, by atomics in global memory.
//
// Atomics on one address queue at the L2 cache, so a frequent key would hold up the whole device.
// Keys therefore pass through a small table in shared memory, whose slots go to the first that ask:
// frequent keys are nearly always among them, and reach global memory only when it is emptied.
#include "crowds.cuh"
#include "methods.h"
#include "output.cuh"
#include "strided_reader.cuh"

namespace millrace::histogram {
namespace {

// The whole block constructs and drains this together.
class MergeTable {
 public:
  MILLRACE_DEVICE MergeTable(u32 slots, const Output& output) : slots_(slots), output_(output) {
    for (u32 slot = threadIdx.x; slot < slots; slot += blockDim.x) {
      owner(slot) = kDropped;
      amount(slot) = 0;
    }
    __syncthreads();
  }

  MILLRACE_DEVICE void add(u32 key, u32 count) const {
    const u32 slot = __umulhi(key * kGoldenRatio, slots_);
    const u32 before = atomicCAS(&owner(slot), kDropped, key);
    if (before == kDropped || before == key) {
      atomicAdd(&amount(slot), count);
    } else {
      output_.add(key, count);
    }
  }

  MILLRACE_DEVICE void drain() const {
    __syncthreads();
#pragma unroll 1
    for (u32 slot = threadIdx.x; slot < slots_; slot += blockDim.x) {
      const u32 key = std::exchange(owner(slot), u32{kDropped});
      if (key != kDropped) output_.add(key, std::exchange(amount(slot), 0));
    }
    __syncthreads();
  }

 private:
  static MILLRACE_DEVICE u32& owner(u32 slot) { return dynamic_shared<u32>()[slot]; }
  [[nodiscard]] MILLRACE_DEVICE u32& amount(u32 slot) const { return owner(slots_ + slot); }

  u32 slots_;
  Output output_;
};

__global__ void __launch_bounds__(kMaxThreads)
    add_counts(const __grid_constant__ Problem problem, int64_t parts, u32 slots) {
  for (int64_t item = blockIdx.x; item < problem.rows * parts; item += gridDim.x) {
    const Row row = problem.row(item / parts);
    const MergeTable table(slots, Output(problem, row));
    u32 tiles = 0;
    StridedReader(problem, row).read(item % parts, parts, kDropped, [&](u32(&keys)[kItems]) {
      MILLRACE_UNROLL
      for (u32& key : keys) key = key < problem.bins ? key : kDropped;
      peel_crowds(keys, [&](u32 key, u32 count) { table.add(key, count); });
      MILLRACE_UNROLL
      for (const u32 key : keys) {
        if (key != kDropped) table.add(key, 1);
      }
      if (++tiles % kTilesPerDrain == 0) table.drain();
    });
    table.drain();
  }
}

}  // namespace

Status count_in_global(const Problem& problem, const Plan& plan, const Context& context) {
  const Split& split = plan.split;
  MILLRACE_TRY(clear_counts(problem, context));
  return launch(context, add_counts,
                shape_for(problem.rows * split.parts, split.threads, split.shared_bytes), problem,
                split.parts, plan.merge_slots);
}

}  // namespace millrace::histogram
