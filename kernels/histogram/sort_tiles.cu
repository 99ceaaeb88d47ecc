// The first pass of partition.h. A block sorts every so many tiles of one row.
//
// A key's rank in its bucket comes from a shared counter. There is a copy for every lane, or for
// every few, so that skewed keys do not queue; a scan of all the copies turns ranks into places.
// The order within a piece is left to chance, since nothing depends on it.
#include "../core/clear.cuh"
#include "output.cuh"
#include "partition.h"
#include "strided_reader.cuh"

namespace millrace::histogram {
namespace {

// One array of the sorted tile in shared memory. Equal keys put the lanes' places a 32nd of the
// tile apart, and a gap after each such stretch spreads them over the banks.
template <class T>
class Sorted {
 public:
  MILLRACE_DEVICE explicit Sorted(void* memory)
      : items_(static_cast<T*>(memory)), shift_(floor_log2(Items::tile_points() / kWarpSize)) {}

  [[nodiscard]] MILLRACE_DEVICE T& operator[](u32 place) const {
    return items_[place + (place >> shift_) * kVecSize<T>];
  }

  [[nodiscard]] MILLRACE_DEVICE void* end() const { return &(*this)[Items::tile_points()]; }

  // Writes the words of keys that the first `count` places touch.
  MILLRACE_DEVICE void write(T* tile, u32 count) const {
    MILLRACE_UNROLL
    for (int i = 0; i < kItems / kVecSize<T>; ++i) {
      const u32 place = (threadIdx.x + i * blockDim.x) * kVecSize<T>;
      if (place / kWordKeys * kWordKeys < count)
        store(tile + place, load<kVecSize<T>>(&(*this)[place]));
    }
  }

 private:
  T* items_;
  int shift_;
};

constexpr int kBinBits = 16;

// Turns a key into its bucket, above its bin in that bucket. Keys that the round drops get one more
// bucket, which sorts last and is not written.
class Splitter {
 public:
  explicit Splitter(const Round& round) : dropped_(round.buckets.value << kBinBits) {
    const u32 buckets = round.buckets.value;
    if (buckets == 1) return;
    reciprocal_ = ~0U / buckets + 1;
    per_stripe_ = (1U << kBinBits) - kStripeBins;
    per_lap_ = kStripeBins - dropped_;
  }

  // Each stripe goes to the next bucket, and each lap of the buckets one stripe further into them.
  [[nodiscard]] MILLRACE_DEVICE u32 split(const Round& round, u32 key) const {
    key -= round.first_bin;
    const u32 stripe = key / kStripeBins;
    const u32 split = key + stripe * per_stripe_ + __umulhi(stripe, reciprocal_) * per_lap_;
    return key < round.bins ? split : dropped_;
  }

 private:
  // So that the reciprocal divides exactly.
  static_assert(u64{kMaxBucketBins} / kStripeBins * kMaxThreads * kMaxThreads <= u64{1} << 32);

  u32 dropped_;
  u32 reciprocal_ = 0;
  u32 per_stripe_ = 0;
  u32 per_lap_ = 0;
};

// Weight is void for counts.
template <class Weight>
__global__ void __launch_bounds__(kMaxThreads)
    sort_by_bucket(const __grid_constant__ Problem problem, const __grid_constant__ Round round,
                   const Splitter splitter, u32 parts, u32 copies) {
  constexpr bool kIsWeighted = !std::is_void_v<Weight>;
  using Load = std::conditional_t<kIsWeighted, Weight, f32>;
  using Counters = Vec<u32, kCountersPerThread>;
  Counters* counter_words = dynamic_shared<Counters>();
  Counters* place_words = counter_words + blockDim.x;
  u32* counters = &counter_words[0][0];
  const u32* places = &place_words[0][0];
  const Sorted<u16> sorted_keys(place_words + blockDim.x);
  const Sorted<Load> sorted_weights(sorted_keys.end());

  admit_next_kernel();
  const u32 index = blockIdx.x / parts;
  const Row row = problem.row(round.first_row + index);
  const StridedReader reader(problem, row);
  const auto counter_of = [&](u32 key) {
    return (key >> kBinBits) * copies + (lane_id() & (copies - 1));
  };
  const u32 bucket = threadIdx.x;  // whose pieces this thread notes
  u32 bucket_words = 0;
  counter_words[threadIdx.x] = {};
  Items items = reader.start(round.first_tile + blockIdx.x % parts, parts);

  for (u32 tile = blockIdx.x % parts; tile < round.tiles; tile += parts) {
    reader.prefetch(StridedReader::next(items));
    u32 keys[kItems];
    u32 ranks[kItems];
    [[maybe_unused]] Load weights[kItems];
    reader.find_keys(items, keys);
    if constexpr (kIsWeighted) StridedReader::load_weights(items, weights);
    items = StridedReader::next(items);
    MILLRACE_UNROLL
    for (int i = 0; i < kItems; ++i) {
      keys[i] = splitter.split(round, keys[i]);
      ranks[i] = atomicAdd(counters + counter_of(keys[i]), 1);
    }
    __syncthreads();

    Counters counts = std::exchange(counter_words[threadIdx.x], {});
    u32 mine = 0;
    MILLRACE_UNROLL
    for (u32& count : counts.items) count = std::exchange(mine, mine + count);
    const u32 before = block_prefix(mine).before;
    MILLRACE_UNROLL
    for (u32& count : counts.items) count += before;
    place_words[threadIdx.x] = counts;
    __syncthreads();

    MILLRACE_UNROLL
    for (int i = 0; i < kItems; ++i) ranks[i] += places[counter_of(keys[i])];
    MILLRACE_UNROLL
    for (int i = 0; i < kItems; ++i) {
      sorted_keys[ranks[i]] = static_cast<u16>(keys[i]);
      if constexpr (kIsWeighted) sorted_weights[ranks[i]] = weights[i];
    }
    if (bucket < round.buckets.value) {
      const Piece piece{places[bucket * copies], places[(bucket + 1) * copies]};
      round.pieces[(index * round.buckets.value + bucket) * round.tiles + tile] = piece.pack();
      bucket_words += piece.words();
    }
    const u32 kept = places[round.buckets.value * copies];
    __syncthreads();

    const u32 first = (index * round.tiles + tile) * round.tile_keys;
    sorted_keys.write(round.keys + first, kept);
    if constexpr (kIsWeighted)
      sorted_weights.write(static_cast<Weight*>(round.weights) + first, kept);
  }
  wait_for_kernel_ahead();
  if (bucket_words != 0)
    atomicAdd(round.totals + index * round.buckets.value + bucket, bucket_words);
}

}  // namespace

Status sort_tiles(const Problem& problem, const Plan& plan, const Round& round,
                  const Context& context) {
  const Split& split = plan.split;
  const auto parts = static_cast<u32>(std::min<int64_t>(split.parts, round.tiles));
  const auto kernel = !problem.is_weighted()                ? sort_by_bucket<void>
                      : problem.weight_bytes == sizeof(f32) ? sort_by_bucket<f32>
                                                            : sort_by_bucket<f64>;
  MILLRACE_TRY(clear_ahead(context, round.totals, int64_t{round.rows} * round.buckets.value));
  LaunchShape shape = shape_for(int64_t{round.rows} * parts, split.threads, split.shared_bytes);
  shape.overlaps = true;
  return launch(context, kernel, shape, problem, round, Splitter(round), parts, plan.copies);
}

}  // namespace millrace::histogram
