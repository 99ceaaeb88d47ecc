// Counts with too many bins for shared memory, in two passes that both count there.
//
// The bins are cut into buckets that fit. The first pass sorts each tile's keys by bucket and
// writes them as 16 bits each, with a note of where each bucket's piece of the tile lies. The
// second gives every multiprocessor an equal share of the keys, bucket after bucket, to count in
// shared memory. That moves 4 bytes more per sample, and is several times faster than global
// atomics.
#include <cub/block/block_scan.cuh>

#include "counters.cuh"
#include "methods.h"
#include "strided_reader.cuh"

namespace millrace::histogram {
namespace {

constexpr int kWarps = kMaxThreads / kWarpSize;
constexpr int kWordKeys = kVecSize<u16>;

using BlockScan = cub::BlockScan<u32, kMaxThreads, cub::BLOCK_SCAN_WARP_SCANS>;

// The samples of one row that the workspace holds at a time.
struct Round {
  int64_t row;
  int64_t first_tile;
  u32 tiles;
  u32 buckets;
  int shift;
  u16* keys;    // [tiles, kPartitionTile]
  u32* pieces;  // [buckets, tiles]: where a piece begins in its tile, and above that where it ends
  u32* totals;  // [buckets]
};

// Where a place of the sorted tile lies in shared memory. Equal keys put the lanes' places 256
// apart, and the gaps keep those in different banks.
MILLRACE_HOST_DEVICE u32 staggered(u32 place) { return place + place / 256 * kWordKeys; }

// A key's rank in its bucket comes from a shared counter. There is a copy for every lane, or for
// every few, so that skewed keys do not queue; a scan of all the copies turns ranks into places.
// Dropped samples are sorted into a bucket after the last, which is not written.
__global__ void __launch_bounds__(kMaxThreads)
    sort_tiles(const __grid_constant__ Problem problem, Round round, u32 copies) {
  __shared__ BlockScan::TempStorage scan;
  __shared__ Vec<u32, 4> counter_words[kMaxThreads];
  __shared__ Vec<u32, 4> place_words[kMaxThreads];
  u32* counters = &counter_words[0][0] + (lane_id() & (copies - 1));
  const u32* places = &place_words[0][0];

  const StridedReader reader(problem, problem.row(round.row));
  const u32 bucket = threadIdx.x;  // whose pieces this thread notes
  u32 bucket_total = 0;
  counter_words[threadIdx.x] = {};
  __syncthreads();

  for (u32 tile = blockIdx.x; tile < round.tiles; tile += gridDim.x) {
    u32 keys[kItems];
    u32 ranks[kItems];
    reader.prefetch(Items(round.first_tile + tile + gridDim.x, problem.n));
    reader.find_keys(Items(round.first_tile + tile, problem.n), keys);
    MILLRACE_UNROLL
    for (int i = 0; i < kItems; ++i) {
      keys[i] = min(keys[i], round.buckets << round.shift);
      ranks[i] = atomicAdd(counters + (keys[i] >> round.shift) * copies, 1);
    }
    __syncthreads();

    Vec<u32, 4> counts = std::exchange(counter_words[threadIdx.x], {});
    BlockScan(scan).ExclusiveSum(counts.items, counts.items);
    place_words[threadIdx.x] = counts;
    __syncthreads();

    MILLRACE_UNROLL
    for (int i = 0; i < kItems; ++i) {
      const u32 place = places[(keys[i] >> round.shift) * copies + (lane_id() & (copies - 1))];
      dynamic_shared<u16>()[staggered(place + ranks[i])] = static_cast<u16>(keys[i]);
    }
    if (bucket < round.buckets) {
      const u32 begin = places[bucket * copies];
      const u32 end = places[(bucket + 1) * copies];
      round.pieces[bucket * round.tiles + tile] = begin | end << 16;
      bucket_total += end - begin;
    }
    __syncthreads();

    if (threadIdx.x * kWordKeys < places[round.buckets * copies]) {
      store(round.keys + tile * kPartitionTile + threadIdx.x * kWordKeys,
            load<kWordKeys>(dynamic_shared<u16>() + staggered(threadIdx.x * kWordKeys)));
    }
  }
  if (bucket_total != 0) atomicAdd(round.totals + bucket, bucket_total);
}

// A warp counts 32 pieces, one named by each lane. Pieces have any length, so their 16-byte words
// are numbered through, and dealt out evenly to the lanes.
MILLRACE_DEVICE void count_pieces(const Round& round, u32 tile, u32 piece) {
  constexpr int kInFlight = 4;
  const u32 begin = tile * kPartitionTile + (piece & 0xffff);
  const u32 end = tile * kPartitionTile + (piece >> 16);
  const u32 words = begin == end ? 0 : ceil_div(end, kWordKeys) - begin / kWordKeys;
  u32 before = 0;
  u32 all = 0;
  cub::WarpScan<u32>::TempStorage unused;  // a whole warp scans by shuffles
  cub::WarpScan<u32>(unused).ExclusiveSum(words, before, all);

  const u32 mask = (1U << round.shift) - 1;
  for (u32 first = 0; first < all; first += kInFlight * kWarpSize) {
    Vec<u32, 4> pairs[kInFlight];
    u32 wanted[kInFlight];  // a bit for each key of the word that belongs to the piece
    MILLRACE_UNROLL
    for (int i = 0; i < kInFlight; ++i) {
      const u32 word = first + i * kWarpSize + lane_id();
      int owner = 0;
      MILLRACE_UNROLL
      for (int step = kWarpSize / 2; step > 0; step /= 2) {
        if (__shfl_sync(kFullWarp, before, owner + step) <= word) owner += step;
      }
      const u32 from = __shfl_sync(kFullWarp, begin, owner);
      const u32 to = __shfl_sync(kFullWarp, end, owner);
      const u32 at = (from / kWordKeys + word - __shfl_sync(kFullWarp, before, owner)) * kWordKeys;
      wanted[i] = 0;
      if (word < all) {
        pairs[i] = load_streaming<4>(reinterpret_cast<const u32*>(round.keys + at));
        wanted[i] = (1U << min(to - at, kWordKeys)) - (1U << (max(from, at) - at));
      }
    }
    MILLRACE_UNROLL
    for (int i = 0; i < kInFlight; ++i) {
      MILLRACE_UNROLL
      for (int k = 0; k < kWordKeys; ++k) {
        const u32 key = pairs[i][k / 2] >> (k % 2 * 16) & mask;
        atomicAdd(dynamic_shared<u32>() + ((wanted[i] >> k & 1) != 0 ? key : mask + 1), 1);
      }
    }
  }
}

// The buckets' costs are laid end to end, and a block takes an equal stretch. Where that is part of
// a bucket, the block takes as many of every kStrands consecutive tiles, which is fair however the
// bucket's keys are spread over the row.
__global__ void __launch_bounds__(kMaxThreads)
    count_buckets(const __grid_constant__ Problem problem, Round round) {
  constexpr u32 kStrands = 128;
  __shared__ BlockScan::TempStorage scan;
  __shared__ u32 starts[kMaxBuckets + 1];

  // A bucket's counters and pieces cost about as much as this many keys.
  const u32 bucket_bins = 1U << round.shift;
  const u32 overhead = 2 * bucket_bins + kWordKeys * round.tiles;
  const u32 total = threadIdx.x < round.buckets ? round.totals[threadIdx.x] : 0;
  u32 start = 0;
  BlockScan(scan).ExclusiveSum(total == 0 ? 0 : total + overhead, start);
  if (threadIdx.x <= round.buckets) starts[threadIdx.x] = start;
  __syncthreads();

  const u64 cost = starts[round.buckets];
  const auto mine_from = static_cast<u32>(cost * blockIdx.x / gridDim.x);
  const auto mine_to = static_cast<u32>(cost * (blockIdx.x + 1) / gridDim.x);
  const Output output(problem, problem.row(round.row));
  for (u32 bucket = 0; bucket < round.buckets && starts[bucket] < mine_to; ++bucket) {
    const u32 from = starts[bucket];
    const u32 to = starts[bucket + 1];
    if (to <= max(from, mine_from)) continue;
    const auto strand_at = [&](u32 position) {
      return static_cast<u32>(u64{std::clamp(position, from, to) - from} * kStrands / (to - from));
    };
    const u32 first_strand = strand_at(mine_from);
    const u32 strands = strand_at(mine_to) - first_strand;
    if (strands == 0) continue;

    clear_shared(static_cast<int>(bucket_bins * sizeof(u32)));
    __syncthreads();
    const u32 turns = ceil_div(round.tiles, kStrands) * strands;
    for (u32 first = threadIdx.x / kWarpSize; first < turns; first += kMaxThreads) {
      const u32 turn = first + lane_id() * kWarps;
      const u32 tile = turn / strands * kStrands + first_strand + turn % strands;
      count_pieces(round, tile, tile < round.tiles ? round.pieces[bucket * round.tiles + tile] : 0);
    }
    __syncthreads();
#pragma unroll 1
    for (u32 bin = threadIdx.x; bin < bucket_bins; bin += kMaxThreads) {
      const u32 count = dynamic_shared<u32>()[bin];
      if (count != 0) output.add(bucket * bucket_bins + bin, count);
    }
    __syncthreads();
  }
}

}  // namespace

Status count_by_partition(const Problem& problem, const Plan& plan, const Context& context) {
  const PartitionPlan& partition = plan.partition;
  const int64_t blocks = context.device.multiprocessors;
  const int64_t tiles = ceil_div(problem.n, kPartitionTile);
  const int64_t round_tiles = partition.round / kPartitionTile;
  const size_t counter_bytes = ((size_t{1} << partition.shift) + 1) * sizeof(u32);
  MILLRACE_TRY(clear_counts(problem, context));
  // Its static arrays are too large for launch() to see that this is needed.
  MILLRACE_TRY(
      allow_large_shared_memory(context.device, reinterpret_cast<const void*>(sort_tiles)));
  for (int64_t row = 0; row < problem.rows; ++row) {
    for (int64_t first = 0; first < tiles; first += round_tiles) {
      const Round round{row,
                        first,
                        static_cast<u32>(std::min(round_tiles, tiles - first)),
                        static_cast<u32>(partition.buckets),
                        partition.shift,
                        context.at(partition.keys),
                        context.at(partition.pieces),
                        context.at(partition.totals)};
      MILLRACE_TRY(fill_bytes(context, round.totals, 0, partition.totals.bytes));
      MILLRACE_TRY(launch(context, sort_tiles,
                          {blocks, kMaxThreads, staggered(kPartitionTile) * sizeof(u16)}, problem,
                          round, partition.copies));
      MILLRACE_TRY(
          launch(context, count_buckets, {blocks, kMaxThreads, counter_bytes}, problem, round));
    }
  }
  return {};
}

}  // namespace millrace::histogram
