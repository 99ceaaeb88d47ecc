// A block's tile in the separable kernel: where it lies, and its tables in shared memory.
//
// All that depends on the mode, the rank or the direction ends here, as offsets and weights. A
// block builds its own tables, so a call is one launch and needs no workspace.
#pragma once

#include "../core/vec.cuh"
#include "../core/warp.cuh"
#include "tiling.h"
#include "tuning.h"

namespace millrace::resize {

template <class R>
inline constexpr int kPack = kQuadBytes / sizeof(R);

template <class R>
using Quad = Vec<R, kPack<R>>;

// A divisor that is known only within a block. Its reciprocal is at most 2^-20 too large,
// which is exact while dividends and divisors are below 2^15.
struct SmallDivisor {
  struct Result {
    int quotient;
    int remainder;
  };

  int value;
  uint32_t multiplier;

  MILLRACE_DEVICE explicit SmallDivisor(int divisor) : value(divisor) {
    multiplier = __float2uint_ru(__fdividef(0x1.000008p31F, divisor));
  }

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
  int first[3];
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
  int column_taps;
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
  const auto next_digit = [&index](const Divisor& base) {
    const auto [rest, digit] = base.divmod(index);
    index = rest;
    return static_cast<int>(digit);
  };
  Box box;
  box.channel = int64_t{next_digit(tiling.chunks)} * tiling.channels;
  box.channels = min(int64_t{tiling.channels}, problem.channels - box.channel);
  MILLRACE_UNROLL
  for (int axis = kWidth; axis >= kDepth; --axis) {
    box.first[axis] = next_digit(tiling.tiles[axis]) * tiling.size[axis];
    box.size[axis] = min(tiling.size[axis], tiling.axes[axis].targets() - box.first[axis]);
  }
  const int run = next_digit(tiling.runs);
  const bool is_full = run < tiling.full_runs;
  box.plane = (is_full ? run : tiling.slabs) * tiling.planes;
  box.planes = is_full ? tiling.planes : static_cast<int>(problem.planes - box.plane);
  box.repeats = is_full ? tiling.repeats + (run < tiling.long_runs ? 1 : 0) : 1;
  box.batch = index;
  return box;
}

template <class R>
class TileBuilder {
 public:
  MILLRACE_DEVICE TileBuilder(const Problem& problem, const Tiling& tiling, const Tables<R>& tables)
      : problem_(problem), tiling_(tiling), tables_(tables), box_(locate_block(problem, tiling)) {
    windows_[kWidth] = reinterpret_cast<Window*>(tables.blend);
    windows_[kHeight] = windows_[kWidth] + box_.size[kWidth];
    windows_[kDepth] = windows_[kHeight] + box_.size[kHeight];
    weights_[kWidth] = tables.column_weights;
    weights_[kHeight] = reinterpret_cast<R*>(windows_[kDepth] + box_.size[kDepth]);
    weights_[kDepth] = weights_[kHeight] + box_.size[kHeight] * tiling.taps[kHeight];
  }

  // With `is_packed`, a pack is neighbouring elements of the source that are aligned as one. Row
  // weights are multiplied by `scale`, a power of two, and column weights by `unscale`.
  MILLRACE_DEVICE Tile build(bool is_packed, int batch, R scale, R unscale) const {
    find_taps(scale, unscale);
    __syncthreads();
    Tile tile{};
    tile.source = problem_.source.offset(box_.batch, box_.plane, box_.channel);
    tile.target = problem_.target.offset(box_.batch, box_.plane, box_.channel);
    MILLRACE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      tile.source += windows_[axis][0].first * problem_.source.spatial[axis];
      tile.target += box_.first[axis] * problem_.target.spatial[axis];
    }
    tile.repeats = box_.repeats;
    tile.width = box_.size[kWidth];
    tile.channels = box_.channels;
    // The planner's bound is loose for gradients.
    tile.column_taps = tiling_.axes[kWidth].is_transposed ? longest(kWidth) : tiling_.taps[kWidth];
    list_rows(batch, tile);
    list_columns(is_packed, tile);
    __syncthreads();
    return tile;
  }

 private:
  using Window = ShortAxis::Window;

  // Where target i's window starts, counted from the tile's first source.
  [[nodiscard]] MILLRACE_DEVICE int start(int axis, int i) const {
    return windows_[axis][i].first - windows_[axis][0].first;
  }

  // The longest window of an axis. Every warp finds it for itself.
  [[nodiscard]] MILLRACE_DEVICE int longest(int axis) const {
    if (tiling_.taps[axis] == 1) return 1;
    int length = 1;
    MILLRACE_ROLLED
    for (int i = lane_id(); i < box_.size[axis]; i += kWarpSize) {
      length = max(length, windows_[axis][i].size());
    }
    MILLRACE_UNROLL
    for (int lanes = 1; lanes < kWarpSize; lanes *= 2)
      length = max(length, __shfl_xor_sync(kFullWarp, length, lanes));
    return length;
  }

  // The window and the weights of each target index of each axis.
  MILLRACE_DEVICE void find_taps(R scale, R unscale) const {
    const int width = box_.size[kWidth];
    const int flat = width + box_.size[kHeight];
    const SmallDivisor parts(tiling_.weight_parts);
    MILLRACE_ROLLED
    for (int item = threadIdx.x; item < (flat + box_.size[kDepth]) * parts.value;
         item += kTileThreads) {
      const auto [i, part] = parts.divmod(item);
      const int which = i < width ? kWidth : (i < flat ? kHeight : kDepth);
      const int index = i - (i < width ? 0 : (i < flat ? width : flat));
      const ShortAxis axis = tiling_.axes[which];
      const int target = pick(box_.first, which) + index;
      Taps<R, int> taps(axis, target);
      if (part == 0) windows_[kWidth][i] = taps.window;
      const R factor = pick({R{1}, scale, unscale}, which);
      R* weights = pick(weights_, which) + index;
      MILLRACE_ROLLED
      for (int k = part; k < taps.window.size(); k += parts.value) {
        weights[k * pick(box_.size, which)] =
            factor * taps.weight(axis, target, taps.window.first + k);
      }
    }
  }

  // Each row's taps in depth and height become one list, padded with zero weights to whole batches.
  // The last group is filled up with copies of the last row, so the passes need no bounds.
  MILLRACE_DEVICE void list_rows(int batch, Tile& tile) const {
    const SmallDivisor height(box_.size[kHeight]);
    const SmallDivisor depth(box_.size[kDepth]);
    const SmallDivisor depth_taps(longest(kDepth));
    const SmallDivisor height_taps(longest(kHeight));
    const int rows = box_.planes * depth.value * height.value;
    tile.groups = ceil_div(rows, kPack<R>);
    const int taps = depth_taps.value * height_taps.value;
    tile.row_taps = round_up(taps, batch);
    const auto offset = [](const Strides& strides, int plane, int z, int y) {
      return plane * static_cast<int>(strides.plane) +
             z * static_cast<int>(strides.spatial[kDepth]) +
             y * static_cast<int>(strides.spatial[kHeight]);
    };
    MILLRACE_ROLLED
    for (unsigned i = threadIdx.x; i < tile.groups * depth_taps.value * kPack<R>;
         i += kTileThreads) {
      const int lane = i % kPack<R>;
      const auto [group, kz] = depth_taps.divmod(i / kPack<R>);
      const auto [slice, y] = height.divmod(min(group * kPack<R> + lane, rows - 1));
      const auto [plane, z] = depth.divmod(slice);
      RowTap<R>* list = tables_.row_taps + group * tile.row_taps;
      if (kz == 0) {
        tables_.row_offsets[group][lane] = offset(problem_.target, plane, z, y);
        MILLRACE_ROLLED
        for (int k = taps; k < tile.row_taps; ++k) list[k].weights[lane] = 0;
      }
      const int count = kz < windows_[kDepth][z].size() ? windows_[kHeight][y].size() : 0;
      const int first = start(kHeight, y);
      // Rows that share a source row list it at the same place, so L1 still has it for the second.
      int place = static_cast<unsigned>(first) % height_taps.value;
      MILLRACE_ROLLED
      for (int ky = 0; ky < height_taps.value; ++ky) {
        RowTap<R>& tap = list[kz * height_taps.value + place];
        place = place + 1 == height_taps.value ? 0 : place + 1;
        tap.weights[lane] = 0;
        if (ky >= count) continue;
        tap.offsets[lane] = offset(problem_.source, plane, start(kDepth, z) + kz, first + ky);
        tap.weights[lane] =
            weights_[kDepth][kz * depth.value + z] * weights_[kHeight][ky * height.value + y];
      }
    }
  }

  // The blend's columns are the channels of every source pixel from the first window to the last,
  // or of each window in turn if they are sparse.
  MILLRACE_DEVICE void list_columns(bool is_packed, Tile& tile) const {
    const Window* windows = windows_[kWidth];
    const int origin = windows[0].first;
    const SmallDivisor channels(tiling_.channels);
    const SmallDivisor taps(tiling_.taps[kWidth]);
    const int pixels =
        tiling_.is_sparse ? tile.width * taps.value : windows[tile.width - 1].end - origin;
    // Packs that straddle pixels lie in compact rows, and start at the aligned element before.
    const bool straddles = is_packed && channels.value % kPack<R> != 0;
    const int lead = straddles ? static_cast<unsigned>(origin) * channels.value % kPack<R> : 0;
    tile.packs = pixels == 0 ? 0 : ceil_div(lead + pixels * channels.value, kPack<R>);

    MILLRACE_ROLLED
    for (int x = threadIdx.x; x < tile.width; x += kTileThreads) {
      const int pixel = tiling_.is_sparse ? x * taps.value : windows[x].first - origin;
      const int count = windows[x].size();
      tables_.column_windows[x] = {static_cast<u16>(count == 0 ? 0 : lead + pixel * channels.value),
                                   static_cast<u16>(count)};
    }
    // Columns that no window holds repeat one that exists.
    const int spacing = is_packed ? kPack<R> : 1;
    MILLRACE_ROLLED
    for (int i = threadIdx.x; i * spacing < tile.packs * kPack<R>; i += kTileThreads) {
      auto [pixel, channel] = channels.divmod(i * spacing);
      pixel = min(pixel, pixels - 1);
      if (tiling_.is_sparse) {
        const auto [x, k] = taps.divmod(pixel);
        pixel = start(kWidth, x) + (k < windows[x].size() ? k : 0);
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
  Window* windows_[3];  // [target]
  R* weights_[3];       // [tap][target]
};

}  // namespace millrace::resize
