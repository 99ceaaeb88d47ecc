// The tuned constants of the resize kernels, measured on an H100.
#pragma once

#include <algorithm>

#include "../core/portable.h"

namespace millrace::resize {

// Small blocks wait less at barriers, and let an SM overlap more of them in different phases.
inline constexpr int kTileThreads = 128;
// On an SM. That leaves a thread 64 registers, for its sums and the loads that it has in flight.
inline constexpr int kResidentTiles = 8;
// In f64, whose packs are short. A fourth would spill.
inline constexpr int kMostTapsInFlight = 3;

// 1-D problems with no more lines than this would spend most of their time on tables.
inline constexpr int kMostLines = 8;

inline constexpr int kDirectThreads = 256;
inline constexpr int kSlabsInFlight = 4;
// On an SM: the most whose registers hold those loads.
constexpr int resident_direct_blocks(int element_bytes) { return element_bytes == 8 ? 3 : 6; }
inline constexpr int kBoxSide = 3;
constexpr int resident_box_blocks(int element_bytes) { return element_bytes == 8 ? 2 : 4; }
// A box beats a blend from this many sources for each target on.
constexpr int least_box_area(int element_bytes) { return element_bytes == 2 ? 3 : 2; }
inline constexpr int kSegmentTaps = 3;  // in flight, for each slab

inline constexpr int kTeamThreads = 256;
inline constexpr int kResidentTeamBlocks = 3;  // on an SM: 64-bit coordinates take many registers
inline constexpr int kColumnsInFlight = 8;

inline constexpr int kCopyThreads = 256;
// On an SM. Each element of a word takes a register for its offset.
constexpr int resident_copy_blocks(int word_items) {
  return word_items == 16 ? 3 : (word_items == 8 ? 4 : 8);
}
// Stores that start on a whole line of this many bytes touch the fewest sectors.
inline constexpr int kLineBytes = 128;

// Words whose loads a copying thread has in flight. Each element takes a register.
MILLRACE_HOST_DEVICE constexpr int words_in_flight(int element_bytes, int word_items) {
  if (word_items == 1 && element_bytes < 16) return element_bytes <= 2 ? 8 : 4;
  return element_bytes == 2 ? 4 : 2;
}
// Words that it makes, at most. Narrow elements have more offsets to share; more words than
// this scatter the writes.
MILLRACE_HOST_DEVICE constexpr int copy_repeats(int element_bytes, int word_items) {
  return std::max(8 / element_bytes, words_in_flight(element_bytes, word_items));
}
// From this many sources to a target, words of one element are faster, if a thread passes enough
// bytes of all the planes to repay finding its element.
inline constexpr double kLeastFarStep = 2;
inline constexpr double kLeastFarBytes = 16;

struct Tuning {
  int least_period_words = 4096;  // so that a period's last block wastes few threads

  // A blend has this many quads over the element's size, within the limits below. Wide elements
  // need the room for L1, which shares it, and narrow ones need fewer barriers per byte.
  int blend_bytes = 2048;
  int most_blend_quads = 1536;   // eight blocks still fit an SM
  int least_blend_quads = 512;   // a pack for each thread
  int cubic_blend_quads = 1024;  // at least, when enlarging: more rows share a column's weights
  int small_blend_quads = 256;   // for problems that would otherwise leave SMs idle

  int band_groups = 2;             // to share a column's weights, and the source rows of a window
  int busy_band_groups = 4;        // for u8 and the gradient of shrinking, bound by instructions
  int target_ratio = 2;            // a band's targets over its blend's size, at most
  int most_rows = 256;             // a tile's rows take time to tabulate
  int most_column_weights = 1024;  // and so do its columns, of which cubic takes fewer
  int most_row_taps = 2048;        // 16 KB of lists
  int most_channels = 128;         // whole cache lines, yet room for several pixels
  int least_windows = 2;           // across a blend, even at the cost of channels
  int wanted_windows = 4;          // and at the cost of groups, or much of it is the tiles' overlap

  // Bands that share a block's tables, at most. Writes are fastest from short-lived blocks, which
  // take just enough rows to pay for their columns' tables.
  int reading_repeats = 16;
  int writing_repeats = 4;
  int writing_rows_per_tap = 24;
  int most_even_waves = 4;     // of blocks, up to which repeats give way to filling the last
  int wave_bytes = 192 << 10;  // of the larger tensor, that a multiprocessor moves in one of those

  // The separable kernel swaps height and width for 1-D problems of many channels and few planes,
  int least_upright_channels = 16;
  int most_upright_planes = 7;
  // and for rows that are at most a pack long in one tensor, if columns are much longer.
  int short_row = 4;
  int least_aspect = 4;
  int most_load_stride = 48;  // in bytes; beyond these, each thread has sectors of its own
  int most_store_stride = 24;

  // The direct kernel takes problems with this few targets for each SM. It also takes those with
  // this many sources for each target, or more where the blend would load them in packs.
  int few_direct_targets = 8192;
  double least_shrink = 1.3;
  double least_packed_shrink = 3;
  double planes_per_search = 2;  // finding a target's taps adds as much as this many planes do
  int least_slab_size = 4096;    // so that a slab's last block wastes few threads
  int most_slabs = 8;            // for a thread; more scatter the accesses
  int least_direct_blocks = 4;   // for each SM, below which threads take fewer slabs

  // It takes a nearest mode's gradient with up to this many sources for each target along a line.
  int most_segment_taps = 32;

  // The general kernel takes lists of taps longer than this, if an SM would have fewer packs.
  int long_list = 64;
  int least_packs = 64;
  // It also takes windows longer than this, or than this many for each tap in a row's list.
  int most_column_taps = 1024;
  int column_taps_per_row_tap = 256;
  int most_line_taps = 64;  // of the lines kernel, whose loads spread out as windows grow

  int most_team_channels = 16;  // at least a sector of any float
  int least_member_taps = 48;   // fewer do not pay for finding the windows
  int least_part_taps = 256;    // for each member: fewer do not pay for a second launch
  int team_waves = 2;           // of blocks, which cutting windows into parts aims for
};

inline constexpr Tuning kTuning;

}  // namespace millrace::resize
