// Which kernel serves a problem, and how its work is cut up.
#pragma once

#include "../core/context.h"
#include "minmax_plan.h"
#include "problem.h"
#include "tuning.h"

namespace millrace::histogram {

enum class Method : u8 {
  kSharedCounts,       // count_shared.cuh, with 32-bit counters
  kPackedCounts,       // count_shared.cuh, with 16-bit counters
  kPartitionedCounts,  // count_partition.cu
  kGlobalCounts,       // global.cu
  kSharedSums,         // sum_shared.cu
  kPartitionedSums,    // sum_partition.cu
  kGlobalSums,         // global.cu
};

// Each row's tiles are dealt out in turn to `parts` blocks.
struct Split {
  int64_t parts = 1;
  int threads = 0;
  int shared_bytes = 0;
};

// Where a bin's word lies in shared memory. The gaps spread quantised samples, which fill only
// every second, fourth or eighth bin, over all the banks.
MILLRACE_HOST_DEVICE u32 padded(u32 bin) { return bin + bin / 32; }

// The slots of SharedSums: one for each bin, then for each alias, then a spare one for each lane.
struct SumTable {
  u32 bins = 0;
  u32 first_spare = 0;
  u32 slots = 0;
  u32 copies = 1;  // of each slot's fixed-point words

  static SumTable of(u32 bins, u32 aliases) {
    return {bins, bins + aliases, padded(bins + aliases + 32)};
  }

  [[nodiscard]] MILLRACE_HOST_DEVICE bool has_aliases() const { return first_spare > bins; }
};

// Words before the 16-bit counters, in which each warp merges its crowded keys.
inline constexpr int kPackedTallies = kMaxThreads / 32 * 33;

struct PartitionPlan {
  int shift = 0;  // a bucket holds 2^shift bins
  int buckets = 0;
  int shared_bytes = 0;  // of the second pass
  int64_t round = 0;     // samples that the workspace holds at a time
  Slot<u16> keys;
  Slot<u32> pieces;
  Slot<u32> totals;
  SumTable table;  // of a bucket's sums
  Slot<std::byte> weights;
  Slot<f64> tables;
  Slot<u64> spans;
};

struct SharedSumsPlan {
  u32 slices = 1;
  SumTable slice;
  Slot<f64> partials;
};

struct GlobalSumsPlan {
  int limbs = 0;
  int limb_bits = 0;
  Slot<u64> words;  // each limb of all bins in turn, then the bins' 32-bit scales
};

struct Plan {
  Workspace workspace;
  Problem problem;
  Method method{};
  Split split;
  bool is_dense = false;  // whether the dense reader can feed the shared counters
  int copies = 1;         // of the counters in shared memory
  int merge_slots = 0;    // of the global methods
  Slot<u64> guides;
  PartitionPlan partition;
  SharedSumsPlan shared_sums;
  GlobalSumsPlan global_sums;
};

using HistogramPlan = Plan;
using HistogramddPlan = Plan;
using BincountPlan = Plan;

Status make_plan(const HistogramArgs& args, const Device& device, Plan& plan);
Status make_plan(const HistogramddArgs& args, const Device& device, Plan& plan);
Status make_plan(const BincountArgs& args, const Device& device, Plan& plan);

}  // namespace millrace::histogram
