// How the separable kernel cuts a problem into tiles, and lays a tile out in shared memory.
#pragma once

#include <optional>

#include "../core/context.h"
#include "../core/divisor.h"
#include "problem.h"

namespace millrace::resize {

// A tile is a box of the target. Its rows are taken a band at a time, and a band is a few groups.
// The band's blend, in shared memory, holds its rows resized in depth and height but not yet in
// width.
//
// A quad is 16 bytes of sums: one column of a group of neighbouring rows. A pack is as many columns
// as a group has rows. Both are 4 in f32 and 2 in f64.
inline constexpr int kQuadBytes = 16;

// Where a column's quad lies in its group. One gap in every eight keeps packs, and shrinking by a
// power of two, free of bank conflicts.
MILLRACE_HOST_DEVICE int quad_index(int column) { return column + (column >> 3); }

struct Tiling {
  std::array<ShortAxis, 3> axes;

  // A tile's extent in the target. Those at the far edges are smaller.
  int planes;
  std::array<int, 3> size;
  int channels;

  std::array<int, 3> taps;  // no window is longer
  bool is_sparse;           // windows leave wide gaps in a row, and only their pixels are blended

  int band_groups;  // groups that are blended at a time
  int pitch;        // quads from one group to the next

  int weight_parts;  // threads that share the weights of one window

  // A block's index, from its fastest digit to its slowest; the batch is what is left. Run r takes
  // the slabs (of `planes` planes) r, r + full_runs, ...; one more run takes any planes left over.
  Divisor chunks;
  std::array<Divisor, 3> tiles;
  Divisor runs;
  int full_runs;
  int64_t slabs;
  int repeats;          // slabs of the shorter runs
  int long_runs;        // that take one more
  int64_t source_leap;  // the offset from one slab of a run to the next
  int64_t target_leap;

  // Byte offsets in shared memory. The blend comes first, and is scratch while tables are built.
  int row_taps_at;
  int row_offsets_at;
  int column_offsets_at;
  int column_windows_at;
  int column_weights_at;
  int shared_bytes;

  int64_t blocks;
};

// Nothing, if the general kernel serves the problem better.
std::optional<Tiling> choose_tiling(const Problem& problem, int element_bytes,
                                    const Device& device);

}  // namespace millrace::resize
