#include "plan.h"

#include <bit>
#include <utility>

namespace millrace::histogram {
namespace {

// Of the 64 MB by which a workspace may outgrow its input. The guides and the tables of
// shared buckets take the rest.
constexpr int64_t kSpareWorkspace = 16 << 20;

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
      power_of_two_within(std::max<int64_t>(steps / steps_per_thread, kMaxThreads / fitting),
                          kWarpSize, is_alone ? kMaxThreads : kUsualThreads);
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
  const int64_t repaid = problem.n / 8 / (problem.bins + kWarpSize);
  return static_cast<int>(std::bit_floor<uint64_t>(std::max<int64_t>(1, std::min(most, repaid))));
}

void plan_global_counts(const Device& device, Plan& plan) {
  const Problem& problem = plan.problem;
  plan.method = Method::kGlobalCounts;
  plan.merge_slots = power_of_two_within(problem.n / kItems, kWarpSize, kMaxMergeSlots);
  plan.split = split_rows(device, problem, problem.rows, plan.merge_slots * 8);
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

int64_t wide_bytes(u32 bins) {
  return (padded(bins) + 1) * int64_t{4};  // the last slot takes the dropped samples
}

int64_t packed_bytes(u32 bins) {
  return (kPackedTallies + padded(bins / 2 + kWarpSize) + 1) * int64_t{4};
}

bool plan_shared_counts(const Device& device, Plan& plan) {
  const Problem& problem = plan.problem;
  int64_t bytes = 0;
  if (wide_bytes(problem.bins) <= usable_shared_bytes(device)) {
    plan.method = Method::kSharedCounts;
    plan.copies =
        copies_for(problem, std::min<int64_t>(kMaxCopies, kMaxCopiesBytes / 4 / problem.bins));
    bytes = wide_bytes(problem.bins) * plan.copies;
  } else if (packed_bytes(problem.bins) <= usable_shared_bytes(device)) {
    plan.method = Method::kPackedCounts;
    bytes = packed_bytes(problem.bins);
  } else {
    return false;
  }
  const bool has_reader = plan.method == Method::kSharedCounts
                              ? problem.dims <= 3
                              : problem.dims == 1 && problem.sample_bytes > 1;
  plan.is_dense = has_reader && problem.rule != Rule::kEdges &&
                  problem.point_stride == problem.dims && problem.dim_stride == 1;
  plan.split = split_rows(device, problem, problem.rows, static_cast<int>(round_up(bytes, 16)));
  return true;
}

// ---- Tables of sums

int quick_bin_bytes(const Problem& problem) { return problem.weight_bytes + 4; }

// The most bins that fit in `bytes`, beside the spare slots and aliases of either table.
u32 fitting_sums(const Problem& problem, int bytes) {
  return (bytes - kStrayBytes) / quick_bin_bytes(problem) * 32 / 33 -
         2 * (4 * kWarpSize + kSeats * kCalmCopies);
}

// With as many copies as `terms` repay. The careful table has half the copies, or half the bins.
SumTables sum_tables(const Problem& problem, u32 bins, int64_t terms, int room) {
  const auto shape = TableShape::of;
  const int64_t fitting = fitting_sums(problem, std::min(room, kMaxSumCopiesBytes)) / (bins + 2);
  // One thread adds up a bin's copies, however few the bins are.
  const int64_t repaid =
      std::min(terms / kTermsPerCopiedBin / bins, kCalmCopies + terms / (kMaxThreads * kItems));
  const u32 copies =
      std::bit_floor<u32>(std::clamp<int64_t>(std::min(fitting, repaid), 1, kMaxCopies));
  SumTables tables{shape(bins, copies),
                   copies > 1 ? shape(bins, copies / 2) : shape(ceil_div(bins, 2), 1)};
  tables.bytes = round_up(
      std::max(tables.quick.plane * quick_bin_bytes(problem), tables.careful.plane * 16), 16);
  tables.precision = problem.weight_bytes == sizeof(f32) ? 24
                     : problem.count_type == DType::kF32 ? 41
                                                         : 53;
  return tables;
}

// ---- Partitioning

int sort_bytes(const Problem& problem, int threads) {
  return threads * (2 * 4 * kCountersPerThread + kItems * (2 + problem.weight_bytes)) +
         2 * kStaggerBytes;
}

void plan_buckets(const Device& device, Plan& plan) {
  const Problem& problem = plan.problem;
  PartitionPlan& partition = plan.partition;
  int threads = kMaxThreads;
  while (sort_bytes(problem, threads) > usable_shared_bytes(device)) threads /= 2;
  plan.split = {1, threads, sort_bytes(problem, threads)};

  // A block of the second pass lists the buckets in static shared memory.
  const int room = usable_shared_bytes(device) - 4 * kMaxBuckets;
  const u32 fitting = problem.is_weighted() ? fitting_sums(problem, room) : room / 4 * 32 / 33 - 4;
  // Each share of a bucket has a fixed cost, so with even samples a block's end is a bucket's.
  const auto sharing = static_cast<int>(std::bit_floor<u64>(
      std::clamp<int64_t>(problem.n / kSamplesPerSharedBin / problem.bins, 1, kMostBucketBlocks)));
  const int64_t even = ceil_div(device.multiprocessors, sharing);
  const int64_t fewest =
      ceil_div(problem.bins, std::min(fitting / kStripeBins * kStripeBins, kMaxBucketBins));
  // A round takes a bucket for each thread, and one more round would read the samples again.
  const auto buckets = static_cast<u32>(
      std::min(round_up(problem.rows * fewest, even) / problem.rows, round_up(fewest, threads)));
  const u32 bins = partition.bucket_bins =
      std::max(round_up(ceil_div(problem.bins, buckets), kStripeBins), kMinBucketBins);
  if (problem.is_weighted()) {
    const int64_t terms = std::min(problem.n, problem.rows * problem.n / device.multiprocessors);
    partition.sums = sum_tables(problem, bins, terms / 4, room);
    partition.bucket_bytes = static_cast<int>(partition.sums.bytes) + kStrayBytes;
  } else {
    partition.bucket_bytes = static_cast<int>(padded(bins) + 4) * 4;
  }

  const u32 all_buckets = ceil_div(problem.bins, bins);
  partition.buckets = even_piece(all_buckets, threads);
  plan.copies = std::min<int>(
      kMaxCopies, std::bit_floor<u32>(kCountersPerThread * threads / (partition.buckets + 1)));
}

void plan_partition(const Device& device, Plan& plan) {
  const Problem& problem = plan.problem;
  PartitionPlan& partition = plan.partition;
  plan.method = Method::kPartition;
  plan_buckets(device, plan);

  // Rounds are as few and as equal as the workspace allows.
  const int64_t tile = int64_t{plan.split.threads} * kItems;
  const int64_t tile_bytes = tile * (2 + problem.weight_bytes) + 4 * int64_t{partition.buckets};
  const int64_t most_tiles =
      std::min((problem.rows * row_bytes(problem) + kSpareWorkspace) / tile_bytes,
               device.multiprocessors * kMaxBlockTerms / tile);
  const auto evenly = [](int64_t count, int64_t most) {
    return static_cast<u32>(even_piece(count, std::max<int64_t>(most, 1)));
  };
  const int64_t row_tiles = ceil_div(problem.n, tile);
  partition.tiles = evenly(row_tiles, most_tiles);
  partition.rows = evenly(
      problem.rows, std::min<int64_t>(kMaxBuckets / partition.buckets, most_tiles / row_tiles));
  const int resident = std::min(
      kMaxThreads / plan.split.threads,
      device.shared_bytes_per_multiprocessor / (plan.split.shared_bytes + kStaticSharedBytes));
  plan.split.parts = balanced_parts(partition.rows, partition.tiles * tile_bytes,
                                    int64_t{device.multiprocessors} * resident, 1);

  const int64_t tiles = int64_t{partition.rows} * partition.tiles;
  const int64_t buckets = int64_t{partition.rows} * partition.buckets;
  partition.keys = plan.workspace.reserve<u16>(tiles * tile);
  partition.weights = plan.workspace.reserve(tiles * tile * problem.weight_bytes);
  partition.pieces = plan.workspace.reserve<u32>(tiles * partition.buckets);
  partition.totals = plan.workspace.reserve<u32>(buckets);
  partition.notes = plan.workspace.reserve<u32>(3 * int64_t{device.multiprocessors});
  partition.tables = plan.workspace.reserve(
      (device.multiprocessors + buckets) * partition.bucket_bins * (problem.is_weighted() ? 8 : 4));
  if (partition.tiles < row_tiles)
    partition.carry = plan.workspace.reserve<u64>(buckets * partition.bucket_bins);
}

// ---- Choosing

void plan_counts(const Device& device, Plan& plan) {
  const Problem& problem = plan.problem;
  if (plan_shared_counts(device, plan)) return;
  if (problem.rows * problem.n >= kMinPartitionSamples && problem.n >= problem.bins / 8) {
    plan_partition(device, plan);
  } else {
    plan_global_counts(device, plan);
  }
}

// The costs are those of tuning.h.
double term_cost(const Problem& problem) {
  return (problem.weight_bytes == sizeof(f32) ? kF32TermCost : kF64TermCost) +
         (problem.rule == Rule::kInteger ? 0 : kAxisCost * problem.dims);
}

double partition_cost(const Device& device, const Problem& problem) {
  const int64_t moved = row_bytes(problem) + problem.n * 2 * (2 + problem.weight_bytes);
  const double row_cost = kMovedByteCost * static_cast<double>(moved) + kBinCost * problem.bins;
  return static_cast<double>(problem.rows) * row_cost / device.multiprocessors + kPartitionCost;
}

struct Slicing {
  u32 slices;
  SumTables tables;
  Split split;
  double cost;
};

Slicing slice_bins(const Device& device, const Problem& problem, u32 bins) {
  const u32 slices = ceil_div(problem.bins, bins);
  const int64_t rows = problem.rows * slices;
  // All slices but one read from the L2 cache.
  const double reading =
      static_cast<double>(row_bytes(problem)) * (slices > 1 ? kCachedByteCost : 1);
  const double row_cost = std::max(reading, static_cast<double>(problem.n) * term_cost(problem));
  const int64_t least_parts = std::max<int64_t>(1, ceil_div(problem.n, kMaxBlockTerms));
  const int64_t terms = std::max(problem.n / std::max<int64_t>(1, device.multiprocessors / rows),
                                 std::min<int64_t>(problem.n, kMaxThreads * kItems));
  const SumTables tables = sum_tables(problem, bins, terms, usable_shared_bytes(device));
  const int shared_bytes = static_cast<int>(tables.bytes) + kStrayBytes;
  Split split =
      split_rows(device, rows, static_cast<int64_t>(row_cost),
                 std::max<int64_t>({problem.n / kItems, bins / 4, 1}), shared_bytes, least_parts);
  // Partial sums may not outgrow the input, or the bins' own allowance.
  split.parts = std::min(
      split.parts, (row_bytes(problem) + kSpareWorkspace / problem.rows) / 8 / problem.bins + 4);

  const auto waves = static_cast<double>(ceil_div(rows * split.parts, device.multiprocessors));
  const double partials =
      static_cast<double>(problem.rows * split.parts) * problem.bins * 8 / device.multiprocessors;
  return {slices, tables, split,
          waves * (row_cost / static_cast<double>(split.parts) + kBinCost * bins + kMinPartBytes) +
              (split.parts > 1 ? partials + kMinPartBytes : 0)};
}

void plan_sums(const Device& device, Plan& plan) {
  const Problem& problem = plan.problem;
  const int room = usable_shared_bytes(device);
  const u32 bins = even_piece(problem.bins, fitting_sums(problem, room));
  Slicing best = slice_bins(device, problem, bins);
  for (u32 fewer = ceil_div(bins, 2); fewer >= kMaxThreads; fewer = ceil_div(fewer, 2)) {
    const Slicing other = slice_bins(device, problem, fewer);
    if (other.cost < best.cost) best = other;
  }
  if (best.slices > 1 && problem.n > 0 && partition_cost(device, problem) < best.cost) {
    plan_partition(device, plan);
    return;
  }

  SharedSumsPlan& sums = plan.shared_sums;
  plan.method = Method::kSharedSums;
  plan.split = best.split;
  const int64_t tile = int64_t{plan.split.threads} * kItems;
  sums.slices = best.slices;
  sums.terms = static_cast<u32>(ceil_div(ceil_div(problem.n, tile), plan.split.parts) * tile);
  sums.tables = best.tables;
  if (plan.split.parts > 1) {
    sums.partials = plan.workspace.reserve<f64>(problem.rows * plan.split.parts * problem.bins);
  }
}

void plan_method(const Device& device, Plan& plan) {
  Problem& problem = plan.problem;
  problem.is_read_by_point =
      problem.dim_stride == 1 && problem.dims * problem.sample_bytes >= kWidePointBytes;
  plan_guides(plan);
  if (problem.is_weighted()) {
    plan_sums(device, plan);
  } else {
    plan_counts(device, plan);
  }
}

// Whether packed counters, and only those, hold the values of 16 bits but not the bins.
bool packs_only_values(const Device& device, u32 bins) {
  const int room = usable_shared_bytes(device);
  return packed_bytes(values_of(2)) <= room && wide_bytes(values_of(2)) > room &&
         packed_bytes(bins) > room;
}

bool is_quicker_by_value(const Device& device, const Problem& problem) {
  if (problem.sample_bytes > 2 || problem.dims != 1) return false;
  if (problem.sample_bytes == 2) {
    return !problem.is_weighted() && packs_only_values(device, problem.bins) &&
           problem.n >= 16 * values_of(2) && problem.rows * problem.n >= kMinHalvesByValue;
  }
  if (problem.rule == Rule::kInteger && problem.bins <= kByteValues) return false;
  // The totals then fit the allowance of the bins, or that of the input.
  return problem.bins >= kMinBinsByValue ||
         (problem.n >= 16 * kByteValues && problem.rows * problem.n >= kMinSamplesByValue);
}

Problem bincount_of_values(Problem problem) {
  problem.bins = values_of(problem.sample_bytes);
  problem.rule = Rule::kInteger;
  problem.accumulate = false;
  problem.count_type = problem.is_weighted() ? DType::kF64 : DType::kI64;
  problem.counts_are_dense = true;
  problem.grid = {};
  problem.grid.push(problem.bins, {1});
  int64_t stride = problem.bins;
  for (int axis = problem.batch.rank - 1; axis >= 0; --axis) {
    problem.batch.strides[axis].back() = std::exchange(stride, stride * problem.batch.sizes[axis]);
  }
  return problem;
}

template <class Args>
Status plan_histograms(const Args& args, const Device& device, Plan& plan) {
  MILLRACE_TRY(describe(args, plan.problem));
  if (!device.is_cuda || args.counts.empty()) return {};
  if (is_quicker_by_value(device, plan.problem)) {
    const Problem binned = std::exchange(plan.problem, bincount_of_values(plan.problem));
    plan_method(device, plan);
    plan.by_value = {std::exchange(plan.problem, binned),
                     plan.workspace.reserve<u64>(binned.rows * values_of(binned.sample_bytes))};
  } else {
    plan_method(device, plan);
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
