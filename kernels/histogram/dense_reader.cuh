// Turns contiguous points into keys at the speed of memory, for uniform bins and for bincount.
//
// A thread loads groups: the kDims 16-byte words that hold a whole number of points. A warp's
// groups are adjacent. The few points before the first aligned group and after the last are loose,
// and read one by one. Which thread meets which sample depends on the pointer, so only counts may
// use this reader.
#pragma once

#include "../core/block.cuh"
#include "../core/vec.cuh"
#include "problem.h"
#include "quick_axis.cuh"
#include "tuning.h"

namespace millrace::histogram {

template <class T, Rule kRule, int kDims, int kWords = kDenseWords>
class DenseReader {
 public:
  MILLRACE_DEVICE DenseReader(const Problem& problem, const Row& row)
      : problem_(problem),
        row_(row),
        points_(static_cast<const T*>(problem.samples) + row.samples) {}

  // Calls sink(keys), a whole warp at a time, until this block's part of the row is used up.
  // Samples in no bin get keys from the number of bins up to `spare`.
  template <class Sink>
  MILLRACE_DEVICE void read(int64_t part, int64_t parts, u32 spare, Sink sink) const {
    const int64_t threads = parts * blockDim.x;
    const int64_t warp_start = part * blockDim.x + threadIdx.x - lane_id();

    // Points of an even size never reach a 16-byte boundary from some addresses. They are all
    // loose, and so are those whose axes need the careful rule.
    int head = 0;
#pragma unroll 1
    while (head < kPoints && !is_aligned(points_ + head * kDims, 16)) ++head;
    bool has_groups = head < kPoints && head < problem_.n;
    QuickAxis<T> axes[kDims];
    if constexpr (kRule == Rule::kUniform) {
      MILLRACE_UNROLL
      for (int dim = 0; dim < kDims; ++dim) {
        axes[dim] = QuickAxis<T>(problem_.uniform_axis(row_, dim));
        has_groups &= axes[dim].is_exact();
      }
    }
    const int64_t groups = has_groups ? (problem_.n - head) / kPoints : 0;

    const uint4* words = reinterpret_cast<const uint4*>(points_ + head * kDims) +
                         (warp_start * kGroups + lane_id()) * kDims;
#pragma unroll 1
    for (int64_t left = groups - warp_start * kGroups; left > 0; left -= threads * kGroups) {
      const auto reach = static_cast<int>(std::min<int64_t>(left, kGroups * kWarpSize));
      read_groups(words, reach - static_cast<int>(lane_id()), axes, spare, sink);
      words += threads * kGroups * kDims;
    }

    const int64_t loose = problem_.n - groups * kPoints;
#pragma unroll 1
    for (int64_t start = warp_start; start < loose; start += threads) {
      const int64_t i = start + lane_id();
      u32 keys[1] = {spare};
      if (i < loose) keys[0] = min(loose_key(i < head ? i : i + groups * kPoints), spare);
      sink(keys);
    }
  }

 private:
  static constexpr int kPoints = kVecSize<T>;  // of a group
  static constexpr int kGroups = kWords / kDims;
  static constexpr int kBatch = std::min(kItems, kGroups* kPoints);
  // A sample of all one bits is a NaN, or a key too large for any bin.
  static constexpr bool kDropsOnes = kIsFloat<T> || (kRule == Rule::kInteger && sizeof(T) >= 4);

  // The thread's group g exists if 32 g is below `reach`.
  template <class Sink>
  static MILLRACE_DEVICE void read_groups(const uint4* words, int reach,
                                          const QuickAxis<T> (&axes)[kDims], u32 spare,
                                          Sink& sink) {
    // The branch also keeps the compiler from putting off each load until its first use.
    Vec<uint4, kGroups * kDims> loaded;
    const auto load_word = [&](int i) {
      return __ldg(words + i / kDims * kWarpSize * kDims + i % kDims);
    };
    if ((kGroups - 1) * kWarpSize < reach) {
      MILLRACE_UNROLL
      for (int i = 0; i < kGroups * kDims; ++i) loaded[i] = load_word(i);
    } else {
      MILLRACE_UNROLL
      for (int i = 0; i < kGroups * kDims; ++i) {
        loaded[i] = i / kDims * kWarpSize < reach ? load_word(i) : uint4{~0U, ~0U, ~0U, ~0U};
      }
    }
    __syncwarp();

    const auto samples = bit_cast<Vec<T, kGroups * kPoints * kDims>>(loaded);
    MILLRACE_UNROLL
    for (int start = 0; start < kGroups * kPoints; start += kBatch) {
      u32 keys[kBatch];
      MILLRACE_UNROLL
      for (int i = 0; i < kBatch; ++i) {
        const bool exists = kDropsOnes || (start + i) / kPoints * kWarpSize < reach;
        keys[i] = quick_key(&samples[(start + i) * kDims], exists, axes, spare);
      }
      sink(keys);
    }
  }

  static MILLRACE_DEVICE u32 quick_key(const T* point, bool counts,
                                       const QuickAxis<T> (&axes)[kDims], u32 spare) {
    u32 key = 0;
    if constexpr (kRule == Rule::kInteger) {
      key = min(integer_key(*point), spare);
    } else {
      MILLRACE_UNROLL
      for (int dim = 0; dim < kDims; ++dim) {
        counts &= axes[dim].contains(point[dim]);
        key = key * axes[dim].bins() + axes[dim].bin(point[dim]);
      }
    }
    return counts ? key : spare;
  }

  [[nodiscard]] MILLRACE_DEVICE u32 loose_key(int64_t point) const {
    u32 key = 0;
    if constexpr (kRule == Rule::kInteger) {
      key = integer_key(points_[point]);
    } else {
#pragma unroll 1
      for (int dim = 0; dim < kDims; ++dim) {
        const f64 x = to_f64(points_[point * kDims + dim]);
        const Axis axis = problem_.uniform_axis(row_, dim);
        key = axis.extend(key, x, axis.uniform_bin(x));
      }
    }
    return key;
  }

  const Problem& problem_;
  Row row_;
  const T* points_;
};

}  // namespace millrace::histogram
