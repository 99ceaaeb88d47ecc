// Counts and weighted sums with more bins than any other method takes, by atomics in global memory.
//
// Atomics on one address queue at the L2 cache, so a frequent key would hold up the whole device.
// Keys therefore pass through a small table in shared memory, whose slots go to the first that ask:
// frequent keys are nearly always among them, and reach global memory only when it is emptied.
//
// Weights take two passes. The first finds each bin's scale, and the second adds them in fixed
// point, in two or three 64-bit limbs with enough room that none ever carries.
#include "methods.h"
#include "output.cuh"
#include "scale.cuh"
#include "strided_reader.cuh"

namespace millrace::histogram {
namespace {

using Limb = unsigned long long;

// Each slot holds a key and `width` amounts.
template <class Amount>
class MergeTable {
 public:
  // The whole block constructs this together.
  MILLRACE_DEVICE MergeTable(u32 slots, int width) : slots_(slots), width_(width) {
    for (u32 slot = threadIdx.x; slot < slots; slot += blockDim.x) {
      owner(slot) = kDropped;
      for (int i = 0; i < width; ++i) amount(slot, i) = 0;
    }
    __syncthreads();
  }

  // The key's slot, or kDropped if another key has it.
  [[nodiscard]] MILLRACE_DEVICE u32 claim(u32 key) const {
    const u32 slot = __umulhi(key * kGoldenRatio, slots_);
    const u32 before = atomicCAS(&owner(slot), kDropped, key);
    return before == kDropped || before == key ? slot : kDropped;
  }

  [[nodiscard]] MILLRACE_DEVICE Amount& amount(u32 slot, int i) const {
    return reinterpret_cast<Amount*>(&owner(slots_))[i * slots_ + slot];
  }

  // The whole block empties the table, through add(key, i, amount).
  template <class Add>
  MILLRACE_DEVICE void drain(Add add) const {
    __syncthreads();
#pragma unroll 1
    for (u32 slot = threadIdx.x; slot < slots_; slot += blockDim.x) {
      const u32 key = std::exchange(owner(slot), u32{kDropped});
#pragma unroll 1
      for (int i = 0; i < width_; ++i) {
        if (amount(slot, i) != 0) add(key, i, std::exchange(amount(slot, i), 0));
      }
    }
    __syncthreads();
  }

 private:
  static MILLRACE_DEVICE u32& owner(u32 slot) { return dynamic_shared<u32>()[slot]; }

  u32 slots_;
  int width_;
};

__global__ void __launch_bounds__(kMaxThreads)
    add_counts(const __grid_constant__ Problem problem, int64_t parts, u32 slots) {
  const MergeTable<u32> table(slots, 1);
  for (int64_t item = blockIdx.x; item < problem.rows * parts; item += gridDim.x) {
    const Row row = problem.row(item / parts);
    const Output output(problem, row);
    const auto add = [&](u32 key, u32 count) {
      if (const u32 slot = table.claim(key); slot != kDropped) {
        atomicAdd(&table.amount(slot, 0), count);
      } else {
        output.add(key, count);
      }
    };
    const auto pass_on = [&](u32 key, int /*i*/, u32 count) { output.add(key, count); };
    u32 tiles = 0;
    StridedReader(problem, row).read(item % parts, parts, kDropped, [&](u32(&keys)[kItems]) {
      peel_crowds(keys, kCrowd, [](int /*i*/) { return 1U; }, Plus{}, add);
      MILLRACE_UNROLL
      for (const u32 key : keys) {
        if (key != kDropped) add(key, 1);
      }
      if (++tiles % kTilesPerDrain == 0) table.drain(pass_on);
    });
    table.drain(pass_on);
  }
}

// The workspace of weighted sums. Limbs lie apart, because most weights fit the first one whole.
struct FixedSums {
  Limb* words;
  int64_t bins;  // of all rows
  int limbs;
  int limb_bits;

  [[nodiscard]] MILLRACE_DEVICE Limb& limb(int64_t bin, int i) const {
    __builtin_assume(__isGlobal(words));
    return words[i * bins + bin];
  }
  [[nodiscard]] MILLRACE_DEVICE u32* scales() const {
    return reinterpret_cast<u32*>(words + limbs * bins);
  }
};

// Reads a scale that others may be raising, through the L1 cache. A stale one can only be too low,
// which costs an atomic that does nothing.
MILLRACE_DEVICE u32 peek(const u32* scale) {
  u32 value = 0;
  asm volatile("ld.global.ca.u32 %0, [%1];" : "=r"(value) : "l"(scale));
  return value;
}

__global__ void __launch_bounds__(kMaxThreads)
    find_scales(const __grid_constant__ Problem problem, int64_t parts, FixedSums sums) {
  for (int64_t item = blockIdx.x; item < problem.rows * parts; item += gridDim.x) {
    u32* scales = sums.scales() + item / parts * problem.bins;
    const auto raise = [&](u32 key, u32 exponent) {
      if (exponent > peek(scales + key)) atomicMax(scales + key, exponent);
    };
    WeightedReader(problem, problem.row(item / parts))
        .read(item % parts, parts, [&](u32(&keys)[kItems], f64(&weights)[kItems]) {
          peel_crowds(
              keys, kCrowd, [&](int i) { return exponent_of(weights[i]); }, Larger{}, raise);
          u32 known[kItems];
          MILLRACE_UNROLL
          for (int i = 0; i < kItems; ++i) {
            known[i] = keys[i] == kDropped ? kNotFinite : peek(scales + keys[i]);
          }
          MILLRACE_UNROLL
          for (int i = 0; i < kItems; ++i) {
            if (exponent_of(weights[i]) > known[i])
              atomicMax(scales + keys[i], exponent_of(weights[i]));
          }
        });
  }
}

// Cuts a term into limbs, each rounded to nearest, and adds those that are not zero.
__device__ __noinline__ void add_term(MergeTable<Limb> table, FixedSums sums, int64_t first_bin,
                                      u32 key, f64 units) {
  const u32 slot = table.claim(key);
  const auto add = [&](int i, Limb amount) {
    if (amount == 0) return;
    if (slot != kDropped) {
      atomicAdd(&table.amount(slot, i), amount);
    } else {
      atomicAdd(&sums.limb(first_bin + key, i), amount);
    }
  };
  if (!is_finite(units)) {
    add(0, pulls_up(units) ? 1 : 0);
    add(1, pulls_down(units) ? 1 : 0);
    return;
  }
  f64 rest = units / 4;
#pragma unroll 1
  for (int i = 0; i < sums.limbs && rest != 0; ++i) {
    rest *= power_of_two(sums.limb_bits);
    add(i, __double2ll_rn(rest));
    rest -= rint(rest);
  }
}

__global__ void __launch_bounds__(kMaxThreads)
    add_weights(const __grid_constant__ Problem problem, int64_t parts, u32 slots, FixedSums sums) {
  const MergeTable<Limb> table(slots, sums.limbs);
  for (int64_t item = blockIdx.x; item < problem.rows * parts; item += gridDim.x) {
    const int64_t first_bin = item / parts * problem.bins;
    const u32* scales = sums.scales() + first_bin;
    const auto pass_on = [&](u32 key, int i, Limb amount) {
      atomicAdd(&sums.limb(first_bin + key, i), amount);
    };
    u32 tiles = 0;
    WeightedReader(problem, problem.row(item / parts))
        .read(item % parts, parts, [&](u32(&keys)[kItems], f64(&terms)[kItems]) {
          MILLRACE_UNROLL
          for (int i = 0; i < kItems; ++i) {
            const u32 scale = keys[i] == kDropped ? 0 : __ldg(scales + keys[i]);
            if (is_finite(terms[i])) terms[i] = to_units(terms[i], max(scale, kMinScale));
          }
          peel_crowds(
              keys, kCrowd, [&](int i) { return terms[i]; }, Plus{},
              [&](u32 key, f64 units) { add_term(table, sums, first_bin, key, units); });
          MILLRACE_UNROLL
          for (int i = 0; i < kItems; ++i) {
            if (keys[i] != kDropped) add_term(table, sums, first_bin, keys[i], terms[i]);
          }
          if (++tiles % kTilesPerDrain == 0) table.drain(pass_on);
        });
    table.drain(pass_on);
  }
}

// A thread takes one bin.
__global__ void write_sums(const __grid_constant__ Problem problem, FixedSums sums) {
  const int64_t bin = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (bin >= sums.bins) return;
  const u32 scale = max(sums.scales()[bin], kMinScale);
  f64 sum = 0;
  if (scale == kNotFinite) {
    sum = pulled(sums.limb(bin, 0) != 0, sums.limb(bin, 1) != 0);
  } else {
    for (int i = sums.limbs - 1; i >= 0; --i) {
      sum = (sum + static_cast<f64>(static_cast<i64>(sums.limb(bin, i)))) *
            power_of_two(-sums.limb_bits);
    }
    sum = from_units(sum * 4, scale);
  }
  Output(problem, problem.row(bin / problem.bins)).write(bin % problem.bins, sum);
}

}  // namespace

Status count_in_global(const Problem& problem, const Plan& plan, const Context& context) {
  const Split& split = plan.split;
  MILLRACE_TRY(clear_counts(problem, context));
  return launch(context, add_counts,
                shape_for(problem.rows * split.parts, split.threads, split.shared_bytes), problem,
                split.parts, plan.merge_slots);
}

Status sum_in_global(const Problem& problem, const Plan& plan, const Context& context) {
  const Split& split = plan.split;
  const GlobalSumsPlan& layout = plan.global_sums;
  const FixedSums sums{reinterpret_cast<Limb*>(context.at(layout.words)),
                       problem.rows * problem.bins, layout.limbs, layout.limb_bits};
  const int64_t items = problem.rows * split.parts;
  MILLRACE_TRY(fill_bytes(context, sums.words, 0, layout.words.bytes));
  MILLRACE_TRY(
      launch(context, find_scales, shape_for(items, split.threads), problem, split.parts, sums));
  MILLRACE_TRY(launch(context, add_weights, shape_for(items, split.threads, split.shared_bytes),
                      problem, split.parts, plan.merge_slots, sums));
  return launch(context, write_sums, {ceil_div(sums.bins, kUsualThreads), kUsualThreads}, problem,
                sums);
}

}  // namespace millrace::histogram
