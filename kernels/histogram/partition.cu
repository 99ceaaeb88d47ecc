// The second pass of partition.h, and the rounds.
//
// A block that has a bucket to itself writes the bucket's results. Blocks that share one each leave
// a table, and a third kernel adds those in order.
#include "partition.h"

#include "../core/overlap.cuh"
#include "methods.h"
#include "output.cuh"
#include "pieces.cuh"
#include "shared_sums.cuh"
#include "strided_reader.cuh"

namespace millrace::histogram {
namespace {

// Where the results of a round go. Partial is what a table holds.
template <class Partial>
struct Results {
  using Total = std::conditional_t<std::is_integral_v<Partial>, int64_t, f64>;

  Partial* tables;  // block b leaves its table of bucket k at b + k, which no other pair has
  Span* notes;      // of the bucket that each block took over from the block before it
  Total* carry;     // between the rounds of a long row, so that its results are rounded once
  bool is_first;    // of those rounds
  bool is_last;

  [[nodiscard]] MILLRACE_DEVICE Partial* table(const Round& round, u32 block, u32 bucket) const {
    return tables + size_t{block + bucket} * round.bucket_bins;
  }
};

// The results of one bucket.
template <class Partial>
class Bucket {
 public:
  MILLRACE_DEVICE Bucket(const Problem& problem, const Round& round,
                         const Results<Partial>& results, const Span& span)
      : round_(round),
        results_(results),
        row_(problem.row(round.first_row + round.buckets.divide(span.bucket))),
        output_(problem, row_),
        first_bin_(round.buckets.divmod(span.bucket).remainder * kStripeBins),
        table_(span.first == span.last ? nullptr : results.table(round, blockIdx.x, span.bucket)) {}

  [[nodiscard]] MILLRACE_DEVICE const Row& row() const { return row_; }
  [[nodiscard]] MILLRACE_DEVICE u32 bins() const {
    const u32 stripes = round_.buckets.divide((round_.bins - first_bin_) / kStripeBins);
    const u32 whole = stripes * kStripeBins;
    return whole + min(round_.bins - first_bin_ - whole * round_.buckets.value, kStripeBins);
  }

  MILLRACE_DEVICE void write_total(u32 bin, typename Results<Partial>::Total total) const {
    bin = first_bin_ + spread_out(bin, gap());
    if (!results_.is_first) total += results_.carry[bin];
    if (results_.is_last) {
      output_.write(round_.first_bin + bin, total);
    } else {
      results_.carry[bin] = total;
    }
  }

  // What this block found.
  MILLRACE_DEVICE void write(u32 bin, Partial partial) const {
    if (table_ == nullptr) {
      write_total(bin, partial);
    } else {
      table_[bin] = partial;
    }
  }

  [[nodiscard]] MILLRACE_DEVICE PlainSums plain() const {
    if (table_ != nullptr) return {table_};
    if (!results_.is_first || !results_.is_last) return {};
    return output_.plain_from(round_.first_bin + first_bin_, gap());
  }

 private:
  // The other buckets' stripes.
  [[nodiscard]] MILLRACE_DEVICE u32 gap() const { return round_.buckets.value - 1; }

  const Round& round_;
  const Results<Partial>& results_;
  Row row_;
  Output output_;
  u32 first_bin_;
  Partial* table_;
};

// Calls body(share, bucket) for each share of this block.
template <class Partial, class Body>
MILLRACE_DEVICE void for_each_bucket(const Problem& problem, const Round& round,
                                     const Results<Partial>& results, Body body) {
  wait_for_kernel_ahead();
  if (threadIdx.x == 0) results.notes[blockIdx.x] = {};
  Deal(round).for_each_share([&](const Share& share) {
    if (threadIdx.x == 0 && share.span.first != blockIdx.x) results.notes[blockIdx.x] = share.span;
    body(share, Bucket(problem, round, results, share.span));
  });
}

__global__ void __launch_bounds__(kMaxThreads)
    count_buckets(const __grid_constant__ Problem problem, const __grid_constant__ Round round,
                  const __grid_constant__ Results<u32> results) {
  u32* counters = dynamic_shared<u32>();
  const auto count = [&](const Pieces& pieces) {
    for (u32 first = 0; first < pieces.words(); first += kDenseWords * kWarpSize) {
      KeyWord words[kDenseWords];
      Vec<u32, kWordKeys / 2> loaded[kDenseWords];
      MILLRACE_UNROLL
      for (int i = 0; i < kDenseWords; ++i) {
        words[i] = pieces.word(first + i * kWarpSize);
        loaded[i] = words[i].load(round);
      }
      MILLRACE_UNROLL
      for (int i = 0; i < kDenseWords; ++i) {
        if (first + i * kWarpSize >= pieces.words()) break;
        MILLRACE_UNROLL
        for (int k = 0; k < int{kWordKeys}; ++k) {
          atomicAdd(counters + padded(words[i].key(loaded[i], k, round.bucket_bins)), 1);
        }
      }
    }
    return true;
  };
  for_each_bucket(problem, round, results, [&](const Share& share, const Bucket<u32>& bucket) {
    clear_shared(padded(bucket.bins()) * sizeof(u32));
    __syncthreads();
    for_each_pieces(round, share, count);
    __syncthreads();
#pragma unroll 2
    for (u32 bin = threadIdx.x; bin < bucket.bins(); bin += kMaxThreads) {
      bucket.write(bin, counters[padded(bin)]);
    }
  });
}

// Several lanes share each word of keys, so that a warp's loads of their weights are contiguous.
template <class Weight, class Sink>
MILLRACE_DEVICE bool read_terms(const Round& round, const Pieces& pieces, Sink& sink) {
  static_assert(kItems == kWordKeys);
  constexpr int kRun = kVecSize<Weight>;
  constexpr int kRuns = kItems / kRun;
  const auto* weights = static_cast<const Weight*>(round.weights);
  KeyWord next = pieces.word(0);
#pragma unroll 1
  for (u32 first = 0; first < pieces.words(); first += kWarpSize) {
    std::array<Vec<u32, kRun / 2>, kRuns> loaded;
    Weight terms[kItems];
    u32 wanted = 0;
    MILLRACE_UNROLL
    for (int i = 0; i < kRuns; ++i) {
      const KeyWord run = next.deal<kRun>(i);
      wanted |= run.wanted << i * kRun;
      loaded[i] = load_streaming<kRun / 2>(reinterpret_cast<const u32*>(round.keys + run.at));
      const auto some = load_streaming<kRun>(weights + run.at);
      MILLRACE_UNROLL
      for (int k = 0; k < kRun; ++k) terms[i * kRun + k] = some[k];
    }
    next = pieces.word(first + kWarpSize);  // while the loads are under way
    const auto pairs = millrace::bit_cast<Vec<u32, kWordKeys / 2>>(loaded);
    u32 keys[kItems];
    MILLRACE_UNROLL
    for (int i = 0; i < kItems; ++i) keys[i] = KeyWord{0, wanted}.key(pairs, i, kDropped);
    if (!sink(keys, terms)) return false;
  }
  return true;
}

template <class Weight>
__global__ void __launch_bounds__(kSumThreads, 1)
    sum_buckets(const __grid_constant__ Problem problem, const __grid_constant__ Round round,
                const __grid_constant__ Results<f64> results,
                const __grid_constant__ SumTables tables) {
  for_each_bucket(problem, round, results, [&](const Share& share, const Bucket<f64>& bucket) {
    const u32 terms = share.words * kWordKeys;
    sum_terms(
        tables, {bucket.bins(), terms, terms}, specimen_weight<Weight>(problem, bucket.row()),
        [&](auto sink) {
          for_each_pieces(round, share, [&](const Pieces& pieces) {
            return read_terms<Weight>(round, pieces, sink);
          });
        },
        bucket);
  });
}

// Each note has a few blocks, and those of all the notes of one bucket share its bins.
template <class Partial>
__global__ void add_tables(const __grid_constant__ Problem problem,
                           const __grid_constant__ Round round,
                           const __grid_constant__ Results<Partial> results) {
  wait_for_kernel_ahead();
  const u32 note = blockIdx.x / kBlocksPerNote;
  const Span span = results.notes[note];
  const u32 notes = span.last - span.first;
  if (notes == 0) return;
  const u32 turn = blockIdx.x % kBlocksPerNote * notes + note - span.first - 1;
  const Bucket bucket(problem, round, results, span);
#pragma unroll 1
  for (u32 bin = turn * blockDim.x + threadIdx.x; bin < bucket.bins();
       bin += kBlocksPerNote * notes * blockDim.x) {
    typename Results<Partial>::Total total = 0;
#pragma unroll 16
    for (u32 block = span.first; block <= span.last; ++block) {
      total += __ldg(results.table(round, block, span.bucket) + bin);
    }
    bucket.write_total(bin, total);
  }
}

template <class Partial>
Status run_round(const Problem& problem, const Plan& plan, const Round& round,
                 const Context& context) {
  const PartitionPlan& partition = plan.partition;
  const Results<Partial> results{
      reinterpret_cast<Partial*>(context.at(partition.tables)),
      reinterpret_cast<Span*>(context.at(partition.notes)),
      reinterpret_cast<typename Results<Partial>::Total*>(context.at(partition.carry)),
      round.first_tile == 0, (round.first_tile + round.tiles) * round.tile_keys >= problem.n};
  const int64_t blocks = context.device.multiprocessors;
  const LaunchShape shape{.blocks = blocks,
                          .threads = problem.is_weighted() ? kSumThreads : kMaxThreads,
                          .shared_bytes = static_cast<size_t>(partition.bucket_bytes),
                          .overlaps = true};
  MILLRACE_TRY(sort_tiles(problem, plan, round, context));
  if constexpr (std::is_integral_v<Partial>) {
    MILLRACE_TRY(launch(context, count_buckets, shape, problem, round, results));
  } else {
    MILLRACE_TRY(launch(context,
                        problem.weight_bytes == sizeof(f64) ? sum_buckets<f64> : sum_buckets<f32>,
                        shape, problem, round, results, partition.sums));
  }
  return launch(context, add_tables<Partial>,
                {.blocks = blocks * kBlocksPerNote, .threads = kUsualThreads, .overlaps = true},
                problem, round, results);
}

}  // namespace

Status run_partitioned(const Problem& problem, const Plan& plan, const Context& context) {
  const PartitionPlan& partition = plan.partition;
  const auto run = problem.is_weighted() ? run_round<f64> : run_round<u32>;
  Round round{};
  round.tile_keys = plan.split.threads * kItems;
  round.bucket_bins = partition.bucket_bins;
  round.keys = context.at(partition.keys);
  round.weights = context.at(partition.weights);
  round.pieces = context.at(partition.pieces);
  round.totals = context.at(partition.totals);
  const int64_t tiles = ceil_div(problem.n, round.tile_keys);
  for (round.first_row = 0; round.first_row < problem.rows; round.first_row += round.rows) {
    round.rows = std::min<int64_t>(partition.rows, problem.rows - round.first_row);
    for (round.first_bin = 0; round.first_bin < problem.bins; round.first_bin += round.bins) {
      round.bins =
          std::min(partition.buckets * partition.bucket_bins, problem.bins - round.first_bin);
      round.buckets = Divisor(ceil_div(round.bins, partition.bucket_bins));
      for (round.first_tile = 0; round.first_tile < tiles; round.first_tile += round.tiles) {
        round.tiles = std::min<int64_t>(partition.tiles, tiles - round.first_tile);
        MILLRACE_TRY(run(problem, plan, round, context));
      }
    }
  }
  return {};
}

}  // namespace millrace::histogram
