// Weighted sums by the two passes of partition.cuh. The weights travel with their keys.
//
// The sort is stable here, so the second pass meets the same terms in the same order every run, as
// SharedSums requires. A block leaves a table of sums for each bucket that it had a share of, and a
// third kernel adds each bucket's tables in order.
#include "methods.h"
#include "output.cuh"
#include "partition.cuh"
#include "shared_sums.cuh"
#include "strided_reader.cuh"

namespace millrace::histogram {
namespace {

constexpr int kBucketBits = 7;
static_assert(kMaxSumBuckets == 1 << kBucketBits && kMaxSumBuckets * kWarpSize == kRankCounters);

// The blocks that shared a bucket.
struct Span {
  u32 first;
  u32 end;
};

struct Sums {
  std::byte* weights;  // beside Round::keys, in their own dtype
  f64* tables;         // block b leaves its table of bucket k at b + k, which no other pair has
  Span* spans;

  [[nodiscard]] MILLRACE_DEVICE f64* table(const Round& round, u32 block, u32 bucket) const {
    return tables + ((block + bucket) << round.shift);
  }
};

// Each warp has its own counter for each bucket. Their order turns with the bucket, so that a
// warp's counters lie in different banks.
MILLRACE_DEVICE u32 counter_of(u32 bucket) {
  return bucket * kWarpSize + (threadIdx.x / kWarpSize + bucket) % kWarpSize;
}

// A key's rank among those of its bucket that the warp has met so far.
MILLRACE_DEVICE u32 stable_rank(u32* counters, u32 key, int shift) {
  const u32 peers =
      cub::MatchAny<kBucketBits>(key >> shift) & __ballot_sync(kFullWarp, key != kDropped);
  const u32 peers_before = __popc(peers & ((1U << lane_id()) - 1));
  u32 before = 0;
  if (key != kDropped && peers_before == 0) {
    before = atomicAdd(counters + counter_of(key >> shift), __popc(peers));
  }
  return __shfl_sync(kFullWarp, before, __ffs(static_cast<int>(peers)) - 1) + peers_before;
}

__global__ void __launch_bounds__(kMaxThreads)
    sort_weighted_tiles(const __grid_constant__ Problem problem, Round round, Sums sums) {
  __shared__ BlockScan::TempStorage scan;
  __shared__ Vec<u32, 4> counter_words[kMaxThreads];
  __shared__ Vec<u32, 4> place_words[kMaxThreads];
  const u32* places = &place_words[0][0];
  u16* sorted_keys = dynamic_shared<u16>();
  void* sorted_weights = sorted_keys + kPartitionTile;
  const u32 weight_bytes = problem.weight_bytes;

  const u32 bucket = threadIdx.x;  // whose pieces this thread notes
  u32 bucket_total = 0;
  u32 tile = blockIdx.x;
  counter_words[threadIdx.x] = {};
  __syncthreads();

  const auto sort_tile = [&](const u32(&keys)[kItems], const f64(&weights)[kItems]) {
    u32 ranks[kItems];
    MILLRACE_UNROLL
    for (int i = 0; i < kItems; ++i)
      ranks[i] = stable_rank(&counter_words[0][0], keys[i], round.shift);
    __syncthreads();

    Vec<u32, 4> counts = std::exchange(counter_words[threadIdx.x], {});
    u32 kept = 0;
    BlockScan(scan).ExclusiveSum(counts.items, counts.items, kept);
    place_words[threadIdx.x] = counts;
    __syncthreads();

    MILLRACE_UNROLL
    for (int i = 0; i < kItems; ++i) {
      if (keys[i] == kDropped) continue;
      const u32 place = places[counter_of(keys[i] >> round.shift)] + ranks[i];
      sorted_keys[place] = static_cast<u16>(keys[i]);
      if (weight_bytes == sizeof(f64)) {
        static_cast<f64*>(sorted_weights)[place] = weights[i];
      } else {
        static_cast<f32*>(sorted_weights)[place] = static_cast<f32>(weights[i]);
      }
    }
    if (bucket < round.buckets) {
      const u32 end = bucket + 1 < round.buckets ? places[(bucket + 1) * kWarpSize] : kept;
      bucket_total += round.note_piece(bucket, tile, places[bucket * kWarpSize], end);
    }
    __syncthreads();

    const auto write = [&](void* to, const void* from, u32 bytes) {
      const u32 tile_words = kPartitionTile / sizeof(uint4) * bytes;
#pragma unroll 1
      for (u32 i = threadIdx.x; i < round_up(kept, kWordKeys) * bytes / sizeof(uint4);
           i += kMaxThreads) {
        static_cast<uint4*>(to)[tile * tile_words + i] = static_cast<const uint4*>(from)[i];
      }
    };
    write(round.keys, sorted_keys, sizeof(u16));
    write(sums.weights, sorted_weights, weight_bytes);
    tile += gridDim.x;
  };
  WeightedReader(problem, problem.row(round.row)).read(blockIdx.x, gridDim.x, sort_tile);
  if (bucket_total != 0) atomicAdd(round.totals + bucket, bucket_total);
}

template <class Weight>
MILLRACE_DEVICE void load_terms(const Sums& sums, u32 at, f64 (&terms)[kItems]) {
  constexpr int kWide = kVecSize<Weight>;
  MILLRACE_UNROLL
  for (int first = 0; first < kItems; first += kWide) {
    const auto weights =
        load_readonly<kWide>(reinterpret_cast<const Weight*>(sums.weights) + at + first);
    MILLRACE_UNROLL
    for (int i = 0; i < kWide; ++i) terms[first + i] = weights[i];
  }
}

template <bool kHasFraction>
__global__ void __launch_bounds__(kMaxThreads)
    sum_buckets(Round round, Sums sums, const __grid_constant__ SumTable bucket, u32 weight_bytes) {
  static_assert(kItems == kWordKeys);
  for_each_share(round, [&](const Share& share) {
    SharedSums<kHasFraction> bins(bucket);
    for (u32 turn = 0; turn < share.turns(round); turn += kMaxThreads) {
      const Pieces pieces(round, share, turn);
      Pieces::Word next = pieces.word(0);
      for (u32 first = 0; __syncthreads_or(first < pieces.words()) != 0; first += kWarpSize) {
        const Pieces::Word word = std::exchange(next, pieces.word(first + kWarpSize));
        if (next.wanted != 0) {
          prefetch_to_l2(round.keys + next.at);
          prefetch_to_l2(sums.weights + size_t{next.at} * weight_bytes);
        }
        const KeyWord loaded = KeyWord::load(round, word);
        f64 terms[kItems] = {};
        if (word.wanted != 0 && weight_bytes == sizeof(f64)) load_terms<f64>(sums, word.at, terms);
        if (word.wanted != 0 && weight_bytes == sizeof(f32)) load_terms<f32>(sums, word.at, terms);
        u32 keys[kItems];
        MILLRACE_UNROLL
        for (int i = 0; i < kItems; ++i) keys[i] = loaded.bin(round, i, kDropped);
        bins.add(keys, terms);
      }
    }
    bins.finish();

    f64* table = sums.table(round, blockIdx.x, share.bucket);
#pragma unroll 1
    for (u32 bin = threadIdx.x; bin < round.bucket_bins(); bin += kMaxThreads)
      table[bin] = bins.sum(bin);
    if (threadIdx.x == 0 && share.is_first) sums.spans[share.bucket].first = blockIdx.x;
    if (threadIdx.x == 0 && share.is_last) sums.spans[share.bucket].end = blockIdx.x + 1;
  });
}

// A thread takes one bin.
__global__ void add_tables(const __grid_constant__ Problem problem, Round round, Sums sums) {
  const u32 bin = blockIdx.x * blockDim.x + threadIdx.x;
  if (bin >= problem.bins) return;
  const u32 bucket = bin >> round.shift;
  const Span span = round.totals[bucket] == 0 ? Span{} : sums.spans[bucket];
  f64 sum = 0;
  for (u32 block = span.first; block < span.end; ++block) {
    sum += sums.table(round, block, bucket)[bin & (round.bucket_bins() - 1)];
  }
  Output(problem, problem.row(round.row)).write(bin, sum);
}

}  // namespace

Status sum_by_partition(const Problem& problem, const Plan& plan, const Context& context) {
  const PartitionPlan& partition = plan.partition;
  const Sums sums{context.at(partition.weights), context.at(partition.tables),
                  reinterpret_cast<Span*>(context.at(partition.spans))};
  const int blocks = context.device.multiprocessors;
  const int sorted_bytes = kPartitionTile * (int{sizeof(u16)} + problem.weight_bytes);
  const auto second = problem.count_type == DType::kF64 ? sum_buckets<true> : sum_buckets<false>;
  for (int64_t row = 0; row < problem.rows; ++row) {
    const Round round(problem, partition, context, row, 0);
    MILLRACE_TRY(fill_bytes(context, round.totals, 0, partition.totals.bytes));
    MILLRACE_TRY(launch(context, sort_weighted_tiles, shape_for(blocks, kMaxThreads, sorted_bytes),
                        problem, round, sums));
    MILLRACE_TRY(launch(context, second, shape_for(blocks, kMaxThreads, partition.shared_bytes),
                        round, sums, partition.table, problem.weight_bytes));
    MILLRACE_TRY(launch(context, add_tables, {ceil_div(problem.bins, kUsualThreads), kUsualThreads},
                        problem, round, sums));
  }
  return {};
}

}  // namespace millrace::histogram
