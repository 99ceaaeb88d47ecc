#include "plan.h"

#include <bit>

namespace millrace::histogram {
namespace {

constexpr int kWarp = 32;
// Of the 64 MB by which a workspace may outgrow its input. The guides take the rest.
constexpr int64_t kSpareWorkspace = 32 << 20;

int usable_shared_bytes(const Device& device) {
  return device.shared_bytes_per_block - kStaticSharedBytes;
}

int64_t row_bytes(const Problem& problem) {
  return problem.n * (problem.dims * problem.sample_bytes + problem.weight_bytes);
}

int power_of_two_within(int64_t wanted, int least, int most) {
  return static_cast<int>(std::bit_ceil<uint64_t>(std::clamp<int64_t>(wanted, least, most)));
}

// The number of parts, from `least` up, that finishes soonest when blocks run `resident` at a time.
int64_t balanced_parts(int64_t rows, int64_t bytes, int64_t resident, int64_t least) {
  constexpr int kTries = 6;
  const int64_t most = std::max(least, ceil_div(bytes, kMinPartBytes));
  if (most == least || rows >= kTries * resident / least) return least;
  const auto cost = [&](int64_t parts) {
    return ceil_div(rows * parts, resident) * (bytes / parts + kMinPartBytes);
  };
  int64_t best = least;
  for (int waves = 1; waves <= kTries; ++waves) {
    const int64_t parts = std::clamp(waves * resident / rows, least, most);
    if (cost(parts) < cost(best)) best = parts;
  }
  return best;
}

// Cuts up `rows` rows of `bytes` each. A row is `steps` turns of work for one thread.
Split split_rows(const Device& device, int64_t rows, int64_t bytes, int64_t steps, int shared_bytes,
                 int64_t least_parts) {
  const int fitting =
      std::max(1, device.shared_bytes_per_multiprocessor / (shared_bytes + kStaticSharedBytes));
  const bool is_alone = fitting == 1 || rows < device.multiprocessors;
  // Rows that outnumber the threads' room take smaller blocks, whose ends overlap better.
  const int64_t steps_per_thread = rows >= device.multiprocessors * kMaxThreads / steps ? 4 : 1;
  const int threads =
      power_of_two_within(std::max<int64_t>(steps / steps_per_thread, kMaxThreads / fitting), kWarp,
                          is_alone ? kMaxThreads : kUsualThreads);
  const int64_t resident = device.multiprocessors * std::min(fitting, kMaxThreads / threads);
  return {balanced_parts(rows, bytes, resident, least_parts), threads, shared_bytes};
}

Split split_rows(const Device& device, const Problem& problem, int64_t rows, int shared_bytes) {
  constexpr int64_t kMaxPart = int64_t{1} << 31;  // so that 32-bit counters hold a part
  const int64_t steps = std::max<int64_t>({problem.n / kItems, shared_bytes / 32, 1});
  return split_rows(device, rows, row_bytes(problem), steps, shared_bytes,
                    std::max<int64_t>(1, ceil_div(problem.n, kMaxPart)));
}

// A copy must be cleared and summed, which only many samples repay.
int copies_for(const Problem& problem, int64_t most) {
  const int64_t repaid = problem.n / 8 / (problem.bins + kWarp);
  return static_cast<int>(std::bit_floor<uint64_t>(std::max<int64_t>(1, std::min(most, repaid))));
}

void plan_global(const Device& device, int slot_bytes, Plan& plan) {
  const Problem& problem = plan.problem;
  const int fitting =
      static_cast<int>(std::bit_floor<u32>(usable_shared_bytes(device) / slot_bytes));
  plan.merge_slots =
      power_of_two_within(problem.n / kItems, kWarp, std::min(fitting, kMaxMergeSlots));
  plan.split = split_rows(device, problem, problem.rows, plan.merge_slots * slot_bytes);
}

void plan_guides(Plan& plan) {
  Problem& problem = plan.problem;
  if (problem.rule != Rule::kEdges || problem.rows * problem.n < kMinGuidedSamples) return;
  int64_t bins = 0;
  for (const Axis& axis : problem.axes) bins = std::max<int64_t>(bins, axis.bins);
  problem.cells =
      std::min<int64_t>({bins * kCellsPerBin, problem.rows * problem.n / 16, kMaxCells});
  plan.guides = plan.workspace.reserve<u64>(problem.dims * problem.cells);
}

bool plan_shared_counts(const Device& device, Plan& plan) {
  const Problem& problem = plan.problem;
  const int64_t slots = padded(problem.bins) + 1;  // the last one takes the dropped samples
  const int64_t packed_bytes = (kPackedTallies + padded(problem.bins / 2 + kWarp) + 1) * int64_t{4};
  int64_t bytes = 0;
  if (slots * 4 <= usable_shared_bytes(device)) {
    plan.method = Method::kSharedCounts;
    plan.copies =
        copies_for(problem, std::min<int64_t>(kMaxCopies, kMaxCopiesBytes / 4 / problem.bins));
    bytes = slots * 4 * plan.copies;
  } else if (packed_bytes <= usable_shared_bytes(device)) {
    plan.method = Method::kPackedCounts;
    bytes = packed_bytes;
  } else {
    return false;
  }
  plan.is_dense = problem.rule != Rule::kEdges && problem.point_stride == problem.dims &&
                  problem.dim_stride == 1 &&
                  problem.dims <= (plan.method == Method::kSharedCounts ? 3 : 1);
  plan.split = split_rows(device, problem, problem.rows, static_cast<int>(round_up(bytes, 16)));
  return true;
}

// A block of a partition's second pass lists the buckets in static shared memory.
int bucket_shared_bytes(const Device& device) {
  return usable_shared_bytes(device) - 4 * kMaxBuckets;
}

void reserve_round(int64_t samples, Plan& plan) {
  PartitionPlan& partition = plan.partition;
  const int64_t tiles = ceil_div(samples, kPartitionTile);
  partition.round = tiles * kPartitionTile;
  partition.keys = plan.workspace.reserve<u16>(partition.round);
  partition.pieces = plan.workspace.reserve<u32>(tiles * partition.buckets);
  partition.totals = plan.workspace.reserve<u32>(partition.buckets);
}

bool plan_partitioned_counts(const Device& device, Plan& plan) {
  const Problem& problem = plan.problem;
  PartitionPlan& partition = plan.partition;
  partition.shift = std::min<int>(
      kMaxBucketShift, std::bit_width<u32>(bucket_shared_bytes(device) / 4 * 32 / 33 - 1) - 1);
  partition.buckets = static_cast<int>(ceil_div(problem.bins, 1U << partition.shift));
  if (partition.buckets > kMaxBuckets || problem.n < kMinPartitionSamples) return false;

  plan.method = Method::kPartitionedCounts;
  plan.copies =
      std::min<int>(kMaxCopies, std::bit_floor<u32>(kRankCounters / (partition.buckets + 1)));
  partition.shared_bytes = static_cast<int>(padded(1U << partition.shift) + 1) * 4;
  // A sample takes under 3 bytes of workspace.
  const int64_t affordable = (row_bytes(problem) + kSpareWorkspace) / 3;
  const int64_t rounds = ceil_div(problem.n, std::min(affordable, kMaxRoundSamples));
  reserve_round(ceil_div(problem.n, rounds), plan);
  return true;
}

void plan_counts(const Device& device, Plan& plan) {
  if (plan_shared_counts(device, plan) || plan_partitioned_counts(device, plan)) return;
  plan.method = Method::kGlobalCounts;
  plan_global(device, 8, plan);
}

// A bin of SharedSums has a total and a scale, and fixed-point words of which there may be copies.
constexpr int kSumBytes = 12;

int fixed_point_bytes(const Problem& problem) { return problem.count_type == DType::kF32 ? 8 : 12; }

int bytes_of(const SumTable& table, const Problem& problem) {
  return static_cast<int>(table.slots * (kSumBytes + table.copies * fixed_point_bytes(problem)));
}

// With as many copies as pay.
SumTable slice_table(const Device& device, const Problem& problem, u32 bins, u32 aliases) {
  SumTable table = SumTable::of(bins, aliases);
  const int room = std::min(usable_shared_bytes(device), kMaxSumCopiesBytes);
  const int copies =
      (room / static_cast<int>(table.slots) - kSumBytes) / fixed_point_bytes(problem);
  table.copies = copies_for(problem, std::min(copies, kMaxSumCopies));
  return table;
}

u32 fitting_sums(const Device& device, const Problem& problem) {
  return usable_shared_bytes(device) / (kSumBytes + fixed_point_bytes(problem)) * 32 / 33 - kWarp -
         kAliases;
}

bool plan_partitioned_sums(const Device& device, Plan& plan) {
  const Problem& problem = plan.problem;
  PartitionPlan& partition = plan.partition;
  if (problem.bins <= kQuickSlices * fitting_sums(device, problem) ||
      problem.bins > kMaxSumBuckets << kMaxBucketShift || problem.n < kMinPartitionedTerms ||
      problem.n > kMaxPartitionedTerms) {
    return false;
  }
  partition.shift =
      std::max<int>(kMinSumBucketShift, std::bit_width((problem.bins - 1) / kMaxSumBuckets));
  partition.buckets = static_cast<int>(ceil_div(problem.bins, 1U << partition.shift));
  partition.table = SumTable::of(1U << partition.shift, kAliases);
  partition.shared_bytes = bytes_of(partition.table, problem);
  const int sort_bytes = 2 * 4 * kRankCounters + kPartitionTile * (2 + problem.weight_bytes);
  if (std::max(partition.shared_bytes, sort_bytes) > bucket_shared_bytes(device)) return false;

  const Workspace before = plan.workspace;
  reserve_round(problem.n, plan);
  partition.weights = plan.workspace.reserve(partition.round * problem.weight_bytes);
  partition.tables =
      plan.workspace.reserve<f64>((device.multiprocessors + partition.buckets) << partition.shift);
  partition.spans = plan.workspace.reserve<u64>(partition.buckets);
  if (static_cast<int64_t>(plan.workspace.bytes()) > row_bytes(problem) + kSpareWorkspace) {
    plan.workspace = before;
    return false;
  }
  plan.method = Method::kPartitionedSums;
  return true;
}

bool plan_shared_sums(const Device& device, Plan& plan) {
  const Problem& problem = plan.problem;
  SharedSumsPlan& sums = plan.shared_sums;
  const u32 fitting = fitting_sums(device, problem);
  sums.slices = ceil_div(problem.bins, fitting);
  // Reading a short row again costs a slice no more than writing its bins does.
  if (sums.slices > kMaxSlices && problem.n > fitting) return false;

  plan.method = Method::kSharedSums;
  const u32 bins = ceil_div(problem.bins, sums.slices);
  sums.slice = slice_table(device, problem, bins, 0);
  if (sums.slice.copies < kUnaliasedCopies && problem.n >= kMinAliasedTerms) {
    sums.slice = slice_table(device, problem, bins, kAliases);
  }
  plan.split =
      split_rows(device, problem, problem.rows * sums.slices, bytes_of(sums.slice, problem));
  // Partial sums may not outgrow the input, or the bins' own allowance.
  const int64_t affordable =
      (row_bytes(problem) + kSpareWorkspace / problem.rows) / 8 / problem.bins + 4;
  plan.split.parts = std::min(plan.split.parts, affordable);
  if (plan.split.parts > 1) {
    sums.partials = plan.workspace.reserve<f64>(problem.rows * plan.split.parts * problem.bins);
  }
  return true;
}

void plan_sums(const Device& device, Plan& plan) {
  if (plan_partitioned_sums(device, plan) || plan_shared_sums(device, plan)) return;
  const Problem& problem = plan.problem;
  GlobalSumsPlan& sums = plan.global_sums;
  plan.method = Method::kGlobalSums;
  // A limb leaves room for n terms, so that nothing ever carries.
  sums.limb_bits = 63 - static_cast<int>(std::bit_width<uint64_t>(problem.n));
  const int precision = problem.count_type == DType::kF32 ? 41 : 64;
  sums.limbs = 2 * sums.limb_bits >= precision ? 2 : 3;
  const int64_t bins = problem.rows * problem.bins;
  sums.words = plan.workspace.reserve<u64>(bins * sums.limbs + ceil_div(bins, 2));
  plan_global(device, 4 + 8 * sums.limbs, plan);
}

template <class Args>
Status plan_histograms(const Args& args, const Device& device, Plan& plan) {
  MILLRACE_TRY(describe(args, plan.problem));
  if (!device.is_cuda || args.counts.empty()) return {};
  plan_guides(plan);
  if (plan.problem.is_weighted()) {
    plan_sums(device, plan);
  } else {
    plan_counts(device, plan);
  }
  return {};
}

}  // namespace

Status make_plan(const HistogramArgs& args, const Device& device, Plan& plan) {
  return plan_histograms(args, device, plan);
}

Status make_plan(const HistogramddArgs& args, const Device& device, Plan& plan) {
  return plan_histograms(args, device, plan);
}

Status make_plan(const BincountArgs& args, const Device& device, Plan& plan) {
  return plan_histograms(args, device, plan);
}

}  // namespace millrace::histogram
