// Turns any points into keys: every dtype, stride, rule and number of dimensions.
//
// A warp takes kItems x 32 consecutive points, lane by lane, so that contiguous samples coalesce
// without any alignment. The dtype and the rule are run-time choices, made once per kItems samples:
// that costs little, and lets every kernel behind this reader be compiled only once. Which thread
// meets which sample depends on nothing but the shape, as reproducible sums require.
#pragma once

#include "../core/vec.cuh"
#include "crowds.cuh"
#include "guide.cuh"

namespace millrace::histogram {

MILLRACE_DEVICE void prefetch_to_l2(const void* global) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(global));
}

// A thread's share of one block-wide tile.
struct Items {
  int64_t first;  // its points are first + 32 i
  int reach;      // and exist while 32 i is below this

  MILLRACE_DEVICE Items(int64_t tile, int64_t n)
      : first(tile * tile_points() + (threadIdx.x - lane_id()) * kItems + lane_id()),
        reach(static_cast<int>(std::clamp<int64_t>(n - first, 0, kItems * kWarpSize))) {}

  static MILLRACE_DEVICE int tile_points() { return static_cast<int>(blockDim.x) * kItems; }

  [[nodiscard]] MILLRACE_DEVICE bool has(int i) const { return i * kWarpSize < reach; }

  // Missing items are zero.
  template <class T>
  MILLRACE_DEVICE void load(const void* data, int64_t offset, int64_t stride,
                            T (&to)[kItems]) const {
    const auto* from = static_cast<const Word<sizeof(T)>*>(data) + offset + first * stride;
    if (stride == 1 && has(kItems - 1)) {
      MILLRACE_UNROLL
      for (int i = 0; i < kItems; ++i) to[i] = bit_cast<T>(__ldg(from + i * kWarpSize));
      return;
    }
    MILLRACE_UNROLL
    for (int i = 0; i < kItems; ++i, from += kWarpSize * stride) {
      to[i] = has(i) ? bit_cast<T>(__ldg(from)) : T{};
    }
  }

  // Asks the L2 cache for the warp's items: each lane for a run of kItems.
  MILLRACE_DEVICE void prefetch(const void* data, int64_t offset, int64_t stride, int bytes) const {
    const int skip = lane_id() * (kItems - 1);
    if (skip >= reach) return;
    prefetch_to_l2(static_cast<const char*>(data) + (offset + (first + skip) * stride) * bytes);
  }
};

class StridedReader {
 public:
  // The whole block constructs this together.
  MILLRACE_DEVICE StridedReader(const Problem& problem, const Row& row)
      : problem_(problem), row_(row.samples) {
    if (problem.rule == Rule::kInteger) return;
    __syncthreads();
    if (const int dim = static_cast<int>(threadIdx.x); dim < problem.dims) {
      axes()[dim] = problem.axis(row, dim);
      if (problem.cells != 0) guides()[dim] = Guide::of(problem, dim);
    }
    __syncthreads();
  }

  // Every key is a bin or kDropped.
  MILLRACE_DEVICE void find_keys(const Items& items, u32 (&keys)[kItems]) const {
    if (problem_.rule == Rule::kInteger) {
      read_integers(items, keys);
      return;
    }
    MILLRACE_UNROLL
    for (int i = 0; i < kItems; ++i) keys[i] = items.has(i) ? 0 : kDropped;
    for (int dim = 0; dim < problem_.dims; ++dim) {
      f64 x[kItems];
      read_values(items, dim, x);
      if (problem_.rule == Rule::kEdges) {
        extend_by_edges(dim, x, keys);
        continue;
      }
      const Axis axis = axes()[dim];
      MILLRACE_UNROLL
      for (int i = 0; i < kItems; ++i) keys[i] = axis.extend(keys[i], x[i], axis.uniform_bin(x[i]));
    }
  }

  MILLRACE_DEVICE void prefetch(const Items& items) const {
    items.prefetch(problem_.samples, row_, problem_.point_stride, problem_.sample_bytes);
  }

  // Calls sink(keys), the whole block at a time, until this block's part of the row is used up.
  // Samples in no bin get the key `spare`.
  template <class Sink>
  MILLRACE_DEVICE void read(int64_t part, int64_t parts, u32 spare, Sink sink) const {
    for (int64_t tile = part; tile * Items::tile_points() < problem_.n; tile += parts) {
      u32 keys[kItems];
      prefetch(Items(tile + parts, problem_.n));
      find_keys(Items(tile, problem_.n), keys);
      MILLRACE_UNROLL
      for (u32& key : keys) key = min(key, spare);
      sink(keys);
    }
  }

 private:
  static MILLRACE_DEVICE Axis* axes() {
    __shared__ uint4 words[kMaxDims * sizeof(Axis) / sizeof(uint4)];
    return reinterpret_cast<Axis*>(words);
  }

  static MILLRACE_DEVICE Guide* guides() {
    __shared__ Guide each[kMaxDims];
    return each;
  }

  // One sample after another: bisections side by side would take the registers that the kernels
  // behind this reader need, whatever their rule.
  MILLRACE_DEVICE void extend_by_edges(int dim, const f64 (&x)[kItems], u32 (&keys)[kItems]) const {
    const Axis& axis = axes()[dim];
    const u32 cells = problem_.cells;
    MILLRACE_UNROLL
    for (int i = 0; i < kItems; ++i) {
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
    items.load(problem_.samples, row_, problem_.point_stride, samples);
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
    MILLRACE_UNROLL
    for (int i = 0; i < kItems; ++i) {
      keys[i] = items.has(i) && keys[i] < problem_.bins ? keys[i] : kDropped;
    }
  }

  template <class T>
  MILLRACE_DEVICE void read_values_as(const Items& items, int dim, f64 (&x)[kItems]) const {
    T samples[kItems];
    items.load(problem_.samples, row_ + dim * problem_.dim_stride, problem_.point_stride, samples);
    MILLRACE_UNROLL
    for (int i = 0; i < kItems; ++i) x[i] = to_f64(samples[i]);
  }

  MILLRACE_DEVICE void read_values(const Items& items, int dim, f64 (&x)[kItems]) const {
    switch (problem_.sample_type) {
      case DType::kF16:
        return read_values_as<f16>(items, dim, x);
      case DType::kBf16:
        return read_values_as<bf16>(items, dim, x);
      case DType::kF32:
        return read_values_as<f32>(items, dim, x);
      case DType::kU8:
        return read_values_as<u8>(items, dim, x);
      case DType::kU16:
        return read_values_as<u16>(items, dim, x);
      case DType::kI16:
        return read_values_as<i16>(items, dim, x);
      case DType::kI32:
        return read_values_as<i32>(items, dim, x);
      case DType::kI64:
        return read_values_as<i64>(items, dim, x);
      default:
        return read_values_as<f64>(items, dim, x);
    }
  }

  const Problem& problem_;
  int64_t row_;
};

// The strided reader with each point's weight beside its key.
class WeightedReader {
 public:
  MILLRACE_DEVICE WeightedReader(const Problem& problem, const Row& row)
      : problem_(problem), keys_(problem, row), row_(row.weights) {}

  // Calls sink(keys, weights), the whole block at a time.
  template <class Sink>
  MILLRACE_DEVICE void read(int64_t part, int64_t parts, Sink sink) const {
    for (int64_t tile = part; tile * Items::tile_points() < problem_.n; tile += parts) {
      const Items ahead(tile + parts, problem_.n);
      keys_.prefetch(ahead);
      ahead.prefetch(problem_.weights, row_, problem_.weight_stride, problem_.weight_bytes);

      const Items items(tile, problem_.n);
      u32 keys[kItems];
      f64 weights[kItems];
      keys_.find_keys(items, keys);
      if (problem_.weight_bytes == sizeof(f64)) {
        items.load(problem_.weights, row_, problem_.weight_stride, weights);
      } else {
        f32 narrow[kItems];
        items.load(problem_.weights, row_, problem_.weight_stride, narrow);
        MILLRACE_UNROLL
        for (int i = 0; i < kItems; ++i) weights[i] = narrow[i];
      }
      sink(keys, weights);
    }
  }

 private:
  const Problem& problem_;
  StridedReader keys_;
  int64_t row_;
};

}  // namespace millrace::histogram
