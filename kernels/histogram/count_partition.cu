// Counts by the two passes of partition.cuh.
#include "counters.cuh"
#include "methods.h"
#include "partition.cuh"
#include "strided_reader.cuh"

namespace millrace::histogram {
namespace {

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
      bucket_total +=
          round.note_piece(bucket, tile, places[bucket * copies], places[(bucket + 1) * copies]);
    }
    __syncthreads();

    if (threadIdx.x * kWordKeys < places[round.buckets * copies]) {
      store(round.keys + tile * kPartitionTile + threadIdx.x * kWordKeys,
            load<kWordKeys>(dynamic_shared<u16>() + staggered(threadIdx.x * kWordKeys)));
    }
  }
  if (bucket_total != 0) atomicAdd(round.totals + bucket, bucket_total);
}

MILLRACE_DEVICE void count_pieces(const Round& round, const Pieces& pieces) {
  for (u32 first = 0; first < pieces.words(); first += kDenseWords * kWarpSize) {
    KeyWord words[kDenseWords];
    MILLRACE_UNROLL
    for (int i = 0; i < kDenseWords; ++i)
      words[i] = KeyWord::load(round, pieces.word(first + i * kWarpSize));
    MILLRACE_UNROLL
    for (int i = 0; i < kDenseWords * kWordKeys; ++i) {
      const u32 bin = words[i / kWordKeys].bin(round, i % kWordKeys, round.bucket_bins());
      atomicAdd(dynamic_shared<u32>() + padded(bin), 1);
    }
  }
}

__global__ void __launch_bounds__(kMaxThreads)
    count_buckets(const __grid_constant__ Problem problem, Round round) {
  const Output output(problem, problem.row(round.row));
  for_each_share(round, [&](const Share& share) {
    clear_shared(static_cast<int>(padded(round.bucket_bins()) * sizeof(u32)));
    __syncthreads();
    for (u32 turn = 0; turn < share.turns(round); turn += kMaxThreads) {
      count_pieces(round, Pieces(round, share, turn));
    }
    __syncthreads();
#pragma unroll 1
    for (u32 bin = threadIdx.x; bin < round.bucket_bins(); bin += kMaxThreads) {
      const u32 count = dynamic_shared<u32>()[padded(bin)];
      if (count != 0) output.add((share.bucket << round.shift) + bin, count);
    }
  });
}

}  // namespace

Status count_by_partition(const Problem& problem, const Plan& plan, const Context& context) {
  const PartitionPlan& partition = plan.partition;
  const int blocks = context.device.multiprocessors;
  const auto sorted_bytes = static_cast<int>(staggered(kPartitionTile) * sizeof(u16));
  MILLRACE_TRY(clear_counts(problem, context));
  // Its static arrays are too large for launch() to see that this is needed.
  MILLRACE_TRY(
      allow_large_shared_memory(context.device, reinterpret_cast<const void*>(sort_tiles)));
  for (int64_t row = 0; row < problem.rows; ++row) {
    for (int64_t first = 0; first < problem.n; first += partition.round) {
      const Round round(problem, partition, context, row, first);
      MILLRACE_TRY(fill_bytes(context, round.totals, 0, partition.totals.bytes));
      MILLRACE_TRY(launch(context, sort_tiles, shape_for(blocks, kMaxThreads, sorted_bytes),
                          problem, round, plan.copies));
      MILLRACE_TRY(launch(context, count_buckets,
                          shape_for(blocks, kMaxThreads, partition.shared_bytes), problem, round));
    }
  }
  return {};
}

}  // namespace millrace::histogram
