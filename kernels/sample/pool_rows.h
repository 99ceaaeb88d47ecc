// Room in the workspace for fixed-point sums that atomics add to: a row of them for each pixel.
#pragma once

#include "../core/context.h"
#include "../core/element.h"

namespace millrace::sample {

// 64-bit words of a sum, and the terms that they have room for.
constexpr int pooled_words(int element_bytes) { return element_bytes == 8 ? 2 : 1; }
constexpr i64 most_pooled_terms(int element_bytes) {
  return (1 << (element_bytes == 8 ? 26 : 22)) - 1;
}
inline constexpr u32 kFlaggedSums = 16;  // that share a word of flags

struct PoolRows {
  u32 channels = 0;
  u32 pitch = 0;  // in words
  Slot<u32> flags;
  Slot<u64> words;
};

inline PoolRows reserve_rows(i64 rows, int channels, int element_bytes, Workspace& workspace) {
  const i64 columns = i64{channels} * pooled_words(element_bytes);
  const i64 pitch = columns + (columns % 4 == 3 ? 1 : 0);  // a word more fills their last sector
  return {.channels = static_cast<u32>(channels),
          .pitch = static_cast<u32>(pitch),
          .flags = workspace.reserve<u32>(ceil_div(rows * channels, kFlaggedSums)),
          .words = workspace.reserve<u64>(rows * pitch)};
}

}  // namespace millrace::sample
