// Turns any points into keys: every dtype, stride, rule and number of dimensions.
//
// A warp takes kItems x 32 consecutive points, lane by lane, so that contiguous samples coalesce
// without any alignment. The dtype and the rule are run-time choices, made once per kItems samples:
// that costs little, and lets every kernel behind this reader be compiled only once. Which thread
// meets which sample depends on nothing but the shape, as reproducible sums require.
#pragma once

#include "../core/block.cuh"
#include "../core/vec.cuh"
#include "guide.cuh"
#include "quick_axis.cuh"
#include "tuning.h"

namespace millrace::histogram {

MILLRACE_DEVICE void prefetch_to_l2(const void* global) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(global));
}

// A thread's share of the block-wide tile that the block has come to.
struct Items {
  int64_t left;  // of the row's points, from the tile's first on
  u32 turn = 0;

  static MILLRACE_DEVICE int tile_points() { return static_cast<int>(blockDim.x) * kItems; }

  // The thread's points are this one of the tile, and every 32nd after it.
  static MILLRACE_DEVICE u32 first() { return warp_id() * (kWarpSize * kItems) + lane_id(); }

  [[nodiscard]] MILLRACE_DEVICE bool exist() const { return left > 0; }
  [[nodiscard]] MILLRACE_DEVICE bool is_full() const { return left >= tile_points(); }

  // Item i exists if 32 i is below this.
  [[nodiscard]] MILLRACE_DEVICE int reach() const {
    return (is_full() ? tile_points() : static_cast<int>(left)) - static_cast<int>(first());
  }
};

// A block's way through its samples or its weights, in bytes.
struct alignas(16) Stream {
  const char* start;
  int64_t hop;     // from a tile to the block's next
  int64_t stride;  // from a point to the next

  // Missing items are zero.
  template <class T>
  MILLRACE_DEVICE void load(const Items& items, int64_t offset, T (&to)[kItems]) const {
    using Bits = Word<sizeof(T)>;
    const char* from = start + items.turn * hop + offset + Items::first() * stride;
    if (items.is_full() && stride == sizeof(T)) {
      MILLRACE_UNROLL
      for (int i = 0; i < kItems; ++i) {
        to[i] = bit_cast<T>(__ldg(reinterpret_cast<const Bits*>(from) + i * kWarpSize));
      }
      return;
    }
    const int reach = items.reach();
    MILLRACE_UNROLL
    for (int i = 0; i < kItems; ++i, from += kWarpSize * stride) {
      to[i] = i * kWarpSize < reach ? bit_cast<T>(__ldg(reinterpret_cast<const Bits*>(from))) : T{};
    }
  }

  // kDimsAtOnce adjacent coordinates, from `dim` on, of the kPointsAtOnce items from `item` on.
  template <class T>
  MILLRACE_DEVICE void load_points(const Items& items, int item, int dim, int dims,
                                   T (&to)[kItems]) const {
    const char* from = start + items.turn * hop + (Items::first() + item * kWarpSize) * stride;
    const int reach = items.reach() - item * kWarpSize;
    MILLRACE_UNROLL
    for (int i = 0; i < kPointsAtOnce; ++i, from += kWarpSize * stride) {
      const auto* point = reinterpret_cast<const Word<sizeof(T)>*>(from) + dim;
      MILLRACE_UNROLL
      for (int d = 0; d < kDimsAtOnce; ++d) {
        const bool exists = i * kWarpSize < reach && dim + d < dims;
        to[d * kPointsAtOnce + i] = exists ? bit_cast<T>(__ldg(point + d)) : T{};
      }
    }
  }

  // Each thread asks the L2 cache for a run of kItems.
  MILLRACE_DEVICE void prefetch(const Items& items) const {
    prefetch_to_l2(start + items.turn * hop + threadIdx.x * kItems * stride);
  }
};

// What is the same for all threads lies in shared memory. The kernels behind this reader have no
// registers to spare for it, and working it out again for each tile would take a third of their
// time.
class StridedReader {
 public:
  MILLRACE_DEVICE StridedReader(const Problem& problem, const Row& row)
      : problem_(problem), row_(row) {}

  // Sets the block to read every `parts`th tile of the row from `tile` on. It calls this together.
  [[nodiscard]] MILLRACE_DEVICE Items start(int64_t tile, int64_t parts) const {
    const int64_t point = tile * Items::tile_points();
    const int64_t hop = parts * Items::tile_points();
    const auto stream = [&](const void* data, int64_t offset, int64_t stride, int bytes) {
      return Stream{static_cast<const char*>(data) + (offset + point * stride) * bytes,
                    hop * stride * bytes, stride * bytes};
    };
    __syncthreads();
    if (threadIdx.x == blockDim.x - 1) {
      walk() = {
          stream(problem_.samples, row_.samples, problem_.point_stride, problem_.sample_bytes),
          stream(problem_.weights, row_.weights, problem_.weight_stride, problem_.weight_bytes),
          hop};
    }
    const auto dim = static_cast<int>(threadIdx.x);
    if (dim < problem_.dims && problem_.rule != Rule::kInteger) {
      axes()[dim] = problem_.axis(row_, dim);
      quick_axes()[dim] = {QuickAxis<f64>(axes()[dim]), QuickAxis<f64>(axes()[dim]).is_exact()};
      if (problem_.cells != 0) guides()[dim] = Guide::of(problem_, dim);
    }
    __syncthreads();
    return {problem_.n - point};
  }

  static MILLRACE_DEVICE Items next(const Items& items) {
    return {items.left - walk().hop, items.turn + 1};
  }

  MILLRACE_DEVICE void prefetch(const Items& items) const {
    const int bytes = problem_.dims * problem_.sample_bytes + problem_.weight_bytes;
    if (bytes > kMaxPrefetchedBytes || threadIdx.x * kItems >= items.left) return;
    walk().samples.prefetch(items);
    if (problem_.is_weighted()) walk().weights.prefetch(items);
  }

  template <class Weight>
  static MILLRACE_DEVICE void load_weights(const Items& items, Weight (&weights)[kItems]) {
    walk().weights.load(items, 0, weights);
  }

  // A sample in no bin gets a key from the number of bins up.
  MILLRACE_DEVICE void find_keys(const Items& items, u32 (&keys)[kItems]) const {
    if (problem_.rule == Rule::kInteger) {
      read_integers(items, keys);
    } else if (problem_.is_read_by_point) {
      find_bins_by_point(items, keys);
    } else {
      find_bins_by_dim(items, keys);
    }
    if (items.is_full()) return;
    MILLRACE_UNROLL
    for (int i = 0; i < kItems; ++i) keys[i] = i * kWarpSize < items.reach() ? keys[i] : kDropped;
  }

  // Calls sink(keys), the whole block at a time, until this block's part of the row is used up.
  // Samples in no bin get the key `spare`.
  template <class Sink>
  MILLRACE_DEVICE void read(int64_t part, int64_t parts, u32 spare, Sink sink) const {
    for (Items items = start(part, parts); items.exist(); items = next(items)) {
      u32 keys[kItems];
      prefetch(next(items));
      find_keys(items, keys);
      MILLRACE_UNROLL
      for (u32& key : keys) key = min(key, spare);
      sink(keys);
    }
  }

 private:
  struct Walk {
    Stream samples;
    Stream weights;
    int64_t hop;  // in points
  };

  static MILLRACE_DEVICE Walk& walk() {
    __shared__ Walk walk;
    return walk;
  }

  static MILLRACE_DEVICE Axis* axes() {
    __shared__ uint4 words[kMaxDims * sizeof(Axis) / sizeof(uint4)];
    return reinterpret_cast<Axis*>(words);
  }

  struct alignas(16) Shortcut {
    QuickAxis<f64> axis;
    bool is_exact;
  };

  static MILLRACE_DEVICE Shortcut* quick_axes() {
    __shared__ Shortcut each[kMaxDims];
    return each;
  }

  static MILLRACE_DEVICE Guide* guides() {
    __shared__ Guide each[kMaxDims];
    return each;
  }

  MILLRACE_DEVICE void find_bins_by_dim(const Items& items, u32 (&keys)[kItems]) const {
    MILLRACE_UNROLL
    for (u32& key : keys) key = 0;
    for (int dim = 0; dim < problem_.dims; ++dim) {
      f64 x[kItems];
      read_values(x, [&](auto& words) {
        walk().samples.load(items, dim * problem_.dim_stride * int{sizeof words[0]}, words);
      });
      extend(dim, x, keys);
    }
  }

  // For a tile that the L1 cache would not keep from one dimension to the next.
  MILLRACE_DEVICE void find_bins_by_point(const Items& items, u32 (&keys)[kItems]) const {
#pragma unroll 1
    for (int item = 0; item < kItems; item += kPointsAtOnce) {
      u32 found[kPointsAtOnce] = {};
#pragma unroll 1
      for (int dim = 0; dim < problem_.dims; dim += kDimsAtOnce) {
        f64 x[kItems];
        read_values(x, [&](auto& words) {
          walk().samples.load_points(items, item, dim, problem_.dims, words);
        });
        MILLRACE_UNROLL
        for (int d = 0; d < kDimsAtOnce; ++d) {
          if (dim + d < problem_.dims) extend(dim + d, x + d * kPointsAtOnce, found);
        }
      }
      // Keys enter at the end and move down, since registers cannot be indexed.
      constexpr int kKept = kItems - kPointsAtOnce;
      MILLRACE_UNROLL
      for (int i = 0; i < kItems; ++i)
        keys[i] = i < kKept ? keys[i + kPointsAtOnce] : found[i - kKept];
    }
  }

  // By the bins of N samples along one more dimension.
  template <int N>
  MILLRACE_DEVICE void extend(int dim, const f64* x, u32 (&keys)[N]) const {
    if (problem_.rule == Rule::kEdges) {
      extend_by_edges(dim, x, keys);
    } else if (quick_axes()[dim].is_exact) {
      const QuickAxis<f64> axis = quick_axes()[dim].axis;
      MILLRACE_UNROLL
      for (int i = 0; i < N; ++i) {
        const u32 key = keys[i] * axis.bins() + axis.bin(x[i]);
        keys[i] = ((keys[i] != kDropped) & axis.contains(x[i])) ? key : kDropped;
      }
    } else {
      const Axis axis = axes()[dim];
      MILLRACE_UNROLL
      for (int i = 0; i < N; ++i) keys[i] = axis.extend(keys[i], x[i], axis.uniform_bin(x[i]));
    }
  }

  // One sample after another: bisections side by side would take the registers that the kernels
  // behind this reader need, whatever their rule.
  template <int N>
  MILLRACE_DEVICE void extend_by_edges(int dim, const f64* x, u32 (&keys)[N]) const {
    const Axis& axis = axes()[dim];
    const u32 cells = problem_.cells;
    MILLRACE_UNROLL
    for (int i = 0; i < N; ++i) {
      Candidates bins{0, axis.bins};
      if (cells != 0)
        bins = load_readonly<1>(guide_table(problem_, dim) + guides()[dim].cell(x[i], cells))[0];
      Axis::search<1>(problem_.edges_of(dim), problem_.edge_stride, bins.count, &x[i], &bins.first);
      keys[i] = axis.extend(keys[i], x[i], bins.first);
    }
  }

  template <class T>
  MILLRACE_DEVICE void read_integers_as(const Items& items, u32 (&keys)[kItems]) const {
    T samples[kItems];
    walk().samples.load(items, 0, samples);
    MILLRACE_UNROLL
    for (int i = 0; i < kItems; ++i) keys[i] = integer_key(samples[i]);
  }

  MILLRACE_DEVICE void read_integers(const Items& items, u32 (&keys)[kItems]) const {
    switch (problem_.sample_bytes) {
      case 1:
        read_integers_as<u8>(items, keys);
        break;
      case 2:
        read_integers_as<u16>(items, keys);
        break;
      case 4:
        read_integers_as<u32>(items, keys);
        break;
      default:
        read_integers_as<u64>(items, keys);
    }
  }

  // load(words) fills an array of the samples' width, so types of one width share their loads.
  template <class Load>
  MILLRACE_DEVICE void read_values(f64 (&x)[kItems], Load load) const {
    const DType type = problem_.sample_type;
    if (problem_.sample_bytes == 1) {
      u8 words[kItems];
      load(words);
      widen_each<u8>(words, x);
    } else if (problem_.sample_bytes == 2) {
      u16 words[kItems];
      load(words);
      if (type == DType::kF16) return widen_each<f16>(words, x);
      if (type == DType::kBf16) return widen_each<bf16>(words, x);
      type == DType::kU16 ? widen_each<u16>(words, x) : widen_each<i16>(words, x);
    } else if (problem_.sample_bytes == 4) {
      u32 words[kItems];
      load(words);
      type == DType::kF32 ? widen_each<f32>(words, x) : widen_each<i32>(words, x);
    } else {
      load(x);
      if (type == DType::kI64) widen_each<i64>(x, x);
    }
  }

  template <class T, class Bits>
  static MILLRACE_DEVICE void widen_each(const Bits (&words)[kItems], f64 (&x)[kItems]) {
    MILLRACE_UNROLL
    for (int i = 0; i < kItems; ++i) x[i] = to_f64(bit_cast<T>(words[i]));
  }

  const Problem& problem_;
  Row row_;
};

// The thread's one of a few weights from all over the row, in runs that share a sector.
template <class Weight>
MILLRACE_DEVICE Weight specimen_weight(const Problem& problem, const Row& row) {
  constexpr u32 kRun = 32 / sizeof(Weight);
  const int64_t spacing = max(problem.n >> floor_log2(blockDim.x), int64_t{1});
  const int64_t at = (threadIdx.x - threadIdx.x % kRun) * spacing + threadIdx.x % kRun;
  const auto* weights = static_cast<const Weight*>(problem.weights) + row.weights;
  return at < problem.n ? __ldg(weights + at * problem.weight_stride) : 0;
}

}  // namespace millrace::histogram
