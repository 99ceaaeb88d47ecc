// Which kernel serves a problem, and how its work is cut up.
#pragma once

#include <optional>

#include "../core/context.h"
#include "minmax_plan.h"
#include "problem.h"
#include "tuning.h"

namespace millrace::histogram {

enum class Method : u8 {
  kSharedCounts,  // count_shared.cuh, with 32-bit counters
  kPackedCounts,  // count_shared.cuh, with 16-bit counters
  kGlobalCounts,  // global.cu
  kSharedSums,    // sum_shared.cu
  kPartition,     // partition.h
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

// A FixedTable.
struct TableShape {
  u32 bins = 0;
  u32 copies = 1;
  u32 plane = 0;  // the words of all slots and copies

  // After the bins come a spare word for each lane, and then the aliases.
  static TableShape of(u32 bins, u32 copies) {
    const u32 extra = copies < kCalmCopies ? 32 + kSeats * kCalmCopies / copies : 32 / copies;
    return {bins, copies, padded(bins + extra) * copies};
  }

  [[nodiscard]] MILLRACE_HOST_DEVICE bool has_aliases() const { return copies < kCalmCopies; }
};

// The tables of shared_sums.cuh, which lie in the same memory.
struct SumTables {
  TableShape quick;
  TableShape careful;
  u32 bytes = 0;
  int precision = 0;  // the bits of a weight that must reach its sum
};

// Terms that a block's common scale does not suit, as a key and an f64 each.
inline constexpr int kStrayBytes = kMaxStrays * 12;

// The gaps in each array of a sorted tile in shared memory.
inline constexpr int kStaggerBytes = 32 * 16;

// Words before the 16-bit counters, in which each warp merges its crowded keys.
inline constexpr int kPackedTallies = kMaxThreads / 32 * (kTallies + 1);

struct PartitionPlan {
  u32 bucket_bins = 0;
  // What a round takes at most.
  u32 rows = 0;
  u32 buckets = 0;  // of each row
  u32 tiles = 0;    // of each row
  SumTables sums;   // of a bucket
  int bucket_bytes = 0;
  Slot<u16> keys;
  Slot<std::byte> weights;
  Slot<u32> pieces;
  Slot<u32> totals;
  Slot<u32> notes;
  Slot<std::byte> tables;
  Slot<u64> carry;
};

struct SharedSumsPlan {
  u32 slices = 1;
  u32 terms = 0;  // of a part, at most
  SumTables tables;
  Slot<f64> partials;
};

constexpr int values_of(int sample_bytes) { return 1 << 8 * sample_bytes; }
inline constexpr int kByteValues = values_of(1);

// See by_value.cu.
struct ByValuePlan {
  Problem problem;  // a bincount into the totals
  Slot<u64> totals;
};

struct Plan {
  Workspace workspace;
  Problem problem;
  std::optional<ByValuePlan> by_value;  // if so, the rest of the plan is for its problem
  Method method{};
  Split split;
  bool is_dense = false;  // whether the dense reader can feed the shared counters
  int copies = 1;         // of the counters in shared memory
  int merge_slots = 0;    // of the global method
  Slot<u64> guides;
  PartitionPlan partition;
  SharedSumsPlan shared_sums;
};

using HistogramPlan = Plan;
using HistogramddPlan = Plan;
using BincountPlan = Plan;

Status make_plan(const HistogramArgs& args, const Device& device, Plan& plan);
Status make_plan(const HistogramddArgs& args, const Device& device, Plan& plan);
Status make_plan(const BincountArgs& args, const Device& device, Plan& plan);

}  // namespace millrace::histogram
