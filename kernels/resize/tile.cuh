// A block's tile in the separable kernel: where it lies, and its tables in shared memory.
//
// All that depends on the mode, the rank or the direction ends here, as offsets and weights. A
// block builds its own tables, so a call is one launch and needs no workspace.
#pragma once

#include "../core/vec.cuh"
#include "tiling.h"

namespace millrace::resize {

template <class R>
inline constexpr int kPack = kQuadBytes / sizeof(R);

template <class R>
using Quad = Vec<R, kPack<R>>;

// A divisor that is known only within a block. Exact while dividend * divisor is below 2^31.
struct SmallDivisor {
  struct Result {
    int quotient;
    int remainder;
  };

  int value;
  uint32_t multiplier;

  MILLRACE_DEVICE explicit SmallDivisor(int divisor)
      : value(divisor), multiplier(0x80000000U / max(divisor, 1) + 1) {}

  [[nodiscard]] MILLRACE_DEVICE Result divmod(int n) const {
    const auto quotient = static_cast<int>(__umulhi(2 * n, multiplier));
    return {quotient, n - quotient * value};
  }
};

// One tap of each row of a group: a source row, and its weight.
template <class R>
struct RowTap {
  Vec<int, kPack<R>> offsets;
  Quad<R> weights;
};

// The taps of a target pixel, as columns of the blend.
struct alignas(4) ColumnWindow {
  u16 first;
  u16 count;
};

template <class R>
struct Tables {
  Quad<R>* blend;                   // [group][quad_index(column)]
  RowTap<R>* row_taps;              // [group][tap]
  Vec<int, kPack<R>>* row_offsets;  // [group], in the target
  int* column_offsets;              // [column of the blend], in the source
  ColumnWindow* column_windows;     // [target pixel]
  R* column_weights;                // [tap][target pixel]

  MILLRACE_DEVICE explicit Tables(const Tiling& tiling) {
    const auto at = [](int offset) -> void* { return dynamic_shared<std::byte>() + offset; };
    blend = static_cast<Quad<R>*>(at(0));
    row_taps = static_cast<RowTap<R>*>(at(tiling.row_taps_at));
    row_offsets = static_cast<Vec<int, kPack<R>>*>(at(tiling.row_offsets_at));
    column_offsets = static_cast<int*>(at(tiling.column_offsets_at));
    column_windows = static_cast<ColumnWindow*>(at(tiling.column_windows_at));
    column_weights = static_cast<R*>(at(tiling.column_weights_at));
  }
};

// A block's share of the target.
struct Box {
  int64_t batch;
  int64_t plane;
  int64_t channel;
  int64_t first[3];
  int planes;
  int channels;
  int size[3];
  int repeats;
};

// What the passes need to know of a tile.
struct Tile {
  int64_t source;  // the offsets that those in the tables are relative to
  int64_t target;
  int repeats;
  int groups;
  int row_taps;
  int packs;
  int width;
  int channels;
};

// items[axis], without the local memory that indexing registers at run time costs.
template <class T>
MILLRACE_DEVICE T pick(const T (&items)[3], int axis) {
  return axis == kWidth ? items[kWidth] : (axis == kHeight ? items[kHeight] : items[kDepth]);
}

MILLRACE_DEVICE Box locate_block(const Problem& problem, const Tiling& tiling) {
  uint32_t index = blockIdx.x;
  const auto next_digit = [&index](const Divisor& base) -> int64_t {
    const auto [rest, digit] = base.divmod(index);
    index = rest;
    return digit;
  };
  const auto clip = [](int size, int64_t left) {
    return static_cast<int>(min(int64_t{size}, left));
  };
  Box box;
  box.channel = next_digit(tiling.chunks) * tiling.channels;
  box.channels = clip(tiling.channels, problem.channels - box.channel);
  MILLRACE_UNROLL
  for (int axis = kWidth; axis >= kDepth; --axis) {
    box.first[axis] = next_digit(tiling.tiles[axis]) * tiling.size[axis];
    box.size[axis] = clip(tiling.size[axis], problem.axes[axis].targets() - box.first[axis]);
  }
  const int64_t run = next_digit(tiling.runs);
  const int64_t slab = run < tiling.full_runs ? run : tiling.slabs;
  box.plane = slab * tiling.planes;
  box.planes = clip(tiling.planes, problem.planes - box.plane);
  box.repeats = 1;
  while (slab + int64_t{box.repeats} * tiling.full_runs < tiling.slabs) ++box.repeats;
  box.batch = index;
  return box;
}

template <class R>
class TileBuilder {
 public:
  MILLRACE_DEVICE TileBuilder(const Problem& problem, const Tiling& tiling, const Tables<R>& tables)
      : problem_(problem), tiling_(tiling), tables_(tables), box_(locate_block(problem, tiling)) {
    taps_[kWidth] = reinterpret_cast<Taps<R>*>(tables.blend);
    taps_[kHeight] = taps_[kWidth] + box_.size[kWidth];
    taps_[kDepth] = taps_[kHeight] + box_.size[kHeight];
    weights_[kWidth] = tables.column_weights;
    weights_[kHeight] = reinterpret_cast<R*>(taps_[kDepth] + box_.size[kDepth]);
    weights_[kDepth] = weights_[kHeight] + box_.size[kHeight] * tiling.taps[kHeight];
  }

  // With `is_packed`, a pack is neighbouring elements of the source that are aligned as one.
  MILLRACE_DEVICE Tile build(bool is_packed) const {
    __shared__ int longest[3];
    if (threadIdx.x < 3) longest[threadIdx.x] = 0;
    find_windows();
    __syncthreads();
    find_weights(longest);
    __syncthreads();
    Tile tile{};
    tile.source = problem_.source.offset(box_.batch, box_.plane, box_.channel);
    tile.target = problem_.target.offset(box_.batch, box_.plane, box_.channel);
    tile.repeats = box_.repeats;
    tile.width = box_.size[kWidth];
    tile.channels = box_.channels;
    MILLRACE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      tile.source += taps_[axis][0].window.first * problem_.source.spatial[axis];
      tile.target += box_.first[axis] * problem_.target.spatial[axis];
    }
    list_rows(longest[kDepth], longest[kHeight], tile);
    list_columns(is_packed, tile);
    __syncthreads();
    return tile;
  }

 private:
  // Where target i's window starts, counted from the tile's first source.
  [[nodiscard]] MILLRACE_DEVICE int start(int axis, int i) const {
    return static_cast<int>(taps_[axis][i].window.first - taps_[axis][0].window.first);
  }

  // A thread for each target index of each axis.
  MILLRACE_DEVICE void find_windows() const {
    const int width = box_.size[kWidth];
    const int flat = width + box_.size[kHeight];
    for (int i = threadIdx.x; i < flat + box_.size[kDepth]; i += blockDim.x) {
      const int axis = i < width ? kWidth : (i < flat ? kHeight : kDepth);
      const int index = i - (i < width ? 0 : (i < flat ? width : flat));
      taps_[kWidth][i] = Taps<R>(problem_.axes[axis], pick(box_.first, axis) + index);
    }
  }

  // A thread for each tap of those. Short windows are padded with zeros.
  MILLRACE_DEVICE void find_weights(int* longest) const {
#pragma unroll 1
    for (int axis = 0; axis < 3; ++axis) {
      const SmallDivisor size(pick(box_.size, axis));
      const int count = axis == kWidth ? max(tiling_.taps[axis], 2) : tiling_.taps[axis];
      for (int i = threadIdx.x; i < size.value * count; i += blockDim.x) {
        const auto [k, index] = size.divmod(i);
        const Taps<R> taps = pick(taps_, axis)[index];
        R weight = 0;
        if (k < taps.window.size()) {
          weight = taps.weight(problem_.axes[axis], pick(box_.first, axis) + index,
                               taps.window.first + k);
        }
        pick(weights_, axis)[i] = weight;
        if (k == 0 && axis != kWidth)
          atomicMax(longest + axis, static_cast<int>(taps.window.size()));
      }
    }
  }

  // Each row's taps in depth and height become one list, whose length is even. The last group is
  // filled up with copies of the last row, so the passes need no bounds.
  MILLRACE_DEVICE void list_rows(int depth_taps, int height_taps, Tile& tile) const {
    const SmallDivisor height(box_.size[kHeight]);
    const SmallDivisor depth(box_.size[kDepth]);
    const SmallDivisor per_slice(height_taps);
    const int rows = box_.planes * depth.value * height.value;
    tile.groups = ceil_div(rows, kPack<R>);
    tile.row_taps = depth_taps * height_taps;
    const SmallDivisor length(round_up(max(tile.row_taps, 1), 2));
    const auto offset = [](const Strides& strides, int plane, int z, int y) {
      return plane * static_cast<int>(strides.plane) +
             z * static_cast<int>(strides.spatial[kDepth]) +
             y * static_cast<int>(strides.spatial[kHeight]);
    };
    for (unsigned i = threadIdx.x; i < tile.groups * length.value * kPack<R>; i += blockDim.x) {
      const int lane = i % kPack<R>;
      const auto [group, k] = length.divmod(i / kPack<R>);
      const auto [slice, y] = height.divmod(min(group * kPack<R> + lane, rows - 1));
      const auto [plane, z] = depth.divmod(slice);
      auto [kz, ky] = per_slice.divmod(k);
      RowTap<R>& tap = tables_.row_taps[i / kPack<R>];
      tap.weights[lane] = 0;
      if (k < tile.row_taps) {
        if (tiling_.rotate) {
          ky = per_slice.divmod(ky + height_taps - per_slice.divmod(start(kHeight, y)).remainder)
                   .remainder;
          if (tiling_.rotate > 1)
            kz = (kz + depth_taps - start(kDepth, z) % depth_taps) % depth_taps;
        }
        tap.offsets[lane] =
            offset(problem_.source, plane, start(kDepth, z) + kz, start(kHeight, y) + ky);
        tap.weights[lane] =
            weights_[kDepth][kz * depth.value + z] * weights_[kHeight][ky * height.value + y];
      }
      if (k == 0) tables_.row_offsets[group][lane] = offset(problem_.target, plane, z, y);
    }
  }

  // The blend's columns are the channels of every source pixel from the first window to the last,
  // or of each window in turn if they are sparse.
  MILLRACE_DEVICE void list_columns(bool is_packed, Tile& tile) const {
    const Taps<R>* taps = taps_[kWidth];
    const int64_t origin = taps[0].window.first;
    const SmallDivisor channels(tiling_.channels);
    const SmallDivisor window(tiling_.taps[kWidth]);
    const int pixels = tiling_.is_sparse
                           ? tile.width * window.value
                           : static_cast<int>(taps[tile.width - 1].window.end - origin);
    // Packs that straddle pixels lie in compact rows, and start at the aligned element before.
    const bool straddles = is_packed && channels.value % kPack<R> != 0;
    const int lead = straddles ? static_cast<uint64_t>(origin * channels.value) % kPack<R> : 0;
    tile.packs = pixels == 0 ? 0 : ceil_div(lead + pixels * channels.value, kPack<R>);

    for (int x = threadIdx.x; x < tile.width; x += blockDim.x) {
      const int pixel = tiling_.is_sparse ? x * window.value : start(kWidth, x);
      tables_.column_windows[x] = {static_cast<u16>(lead + pixel * channels.value),
                                   static_cast<u16>(taps[x].window.size())};
    }
    // Columns that no window holds repeat one that exists.
    const int spacing = is_packed ? kPack<R> : 1;
    for (int i = threadIdx.x; i * spacing < tile.packs * kPack<R>; i += blockDim.x) {
      auto [pixel, channel] = channels.divmod(i * spacing);
      pixel = min(pixel, pixels - 1);
      if (tiling_.is_sparse) {
        const auto [x, k] = window.divmod(pixel);
        pixel = start(kWidth, x) + (k < taps[x].window.size() ? k : 0);
      }
      if (channel >= box_.channels) channel = 0;
      tables_.column_offsets[i] = straddles
                                      ? i * spacing - lead
                                      : pixel * static_cast<int>(problem_.source.spatial[kWidth]) +
                                            channel * static_cast<int>(problem_.source.channel);
    }
  }

  const Problem& problem_;
  const Tiling& tiling_;
  const Tables<R>& tables_;
  Box box_;
  Taps<R>* taps_[3];  // [target]
  R* weights_[3];     // [tap][target]
};

}  // namespace millrace::resize
