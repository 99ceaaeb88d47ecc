// The tuned constants of the resize kernels, measured on an H100.
#pragma once

namespace millrace::resize {

struct Tuning {
  // The copying kernel.
  int copy_repeats = 4;         // planes per thread: enough to hide the index arithmetic
  int copy_least_words = 4096;  // in a period, so that its last block wastes few threads

  // The separable kernel.
  int threads = 256;
  int blend_quads = 1024;       // 16 KB, which is one pack for each thread
  int least_blend_quads = 256;  // small problems take smaller tiles, to reach every SM
  int least_groups = 4;         // fewer rows read too many source rows twice
  int most_rows = 256;          // each row costs a window and a list of taps
  int most_columns = 256;       // and each column too
  int most_row_taps = 2048;     // 16 KB of lists
  int most_channels = 64;       // whole cache lines, yet room for several pixels
  int target_ratio = 4;         // a tile's targets over its blend's size, when enlarging
  int slices = 4;               // of a 3-D tile, whose neighbours in depth share rows through L1
  int repeats = 8;              // planes that share one set of tables
  int waves = 4;                // of blocks, below which repeats give way to an even finish
  int groups_per_item = 4;      // that share one reading of a column's weights
  int rotate = 0;
};

inline constexpr Tuning kTuning;

}  // namespace millrace::resize
