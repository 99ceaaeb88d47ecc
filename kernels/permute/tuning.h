// The family's tuned constants. Those for CUDA were chosen on an H100.
#pragma once

#include <bit>
#include <cstdint>

namespace millrace::permute {

// ---- Both devices ----

// From this extent on, a power of two fills cache lines and teams of threads so well that a ragged
// last tile costs less than evening the tiles out.
inline constexpr int kLongExtent = 32;

// The rows of tiles that an in-place transpose works on together. From 2 to 16 are much alike.
inline constexpr int kBandTiles = 8;

// ---- The CPU ----

// A tile's input stays in the first-level cache while its output streams past.
inline constexpr int kCpuTileBytes = 24 << 10;
inline constexpr int kCpuLineBytes = 64;

// Below this many elements, a loop or a call to memcpy costs more to start than to run.
inline constexpr int kCpuShortLoop = 8;
// Rows up to this long are copied a line at a time, with no call.
inline constexpr int kCpuShortRowBytes = 2048;
// Distant rows that the hardware's prefetcher follows at once.
inline constexpr int64_t kCpuReadStreams = 8;

// ---- CUDA, without tiles ----

// Up to here a copy takes less time than its launch, and laying out tiles would only add to that.
inline constexpr int64_t kSmallCopyElements = 1 << 15;

// Rows that stay whole gain nothing from tiles once they are two cache lines long.
inline constexpr int kDirectRowBytes = 256;
// Nor do runs up to this long that are shuffled within, which the L1 cache holds meanwhile.
inline constexpr int kMostShuffledBytes = 4096;

// Nor do rows of up to this many elements that lie far from each other.
inline constexpr int kScatteredRowElements = 16;
// Nor do elements that only close up, from this width on or from this many bytes apart.
inline constexpr int kLeastGappedBytes = 4;
inline constexpr int kLeastGappedStride = 8;

// About 16 bytes in flight for each thread: with more, the accesses of neighbouring blocks drift
// apart.
inline constexpr int kDirectThreads = 256;
constexpr int direct_items(int element_bytes) {
  return element_bytes >= 4 ? 16 / element_bytes : 4;
}

// ---- CUDA, with tiles ----

inline constexpr int kLineBytes = 128;

// Room for 32 KB of elements with the slack of their runs, so that runs are 256 bytes or more, and
// four tiles fit a multiprocessor. Small copies take smaller tiles, down to 4 KB of elements.
inline constexpr int kTileBytes = 44 << 10;
inline constexpr int kResidentTiles = 4;
inline constexpr int kLeastTileBytes = 6 << 10;

// The largest tile of which four still fit, for taking an axis whole.
inline constexpr int kStretchedTileBytes = 54 << 10;

// So few tiles along an axis can all be under way at once.
inline constexpr int kFewTiles = 12;

// Those tiles write all the output's rows at one offset. Where rows are a multiple of this apart,
// that slows DRAM by a tenth, unless bursts of tiles take turns among several distant streams.
// Any other copy would lose 2% by them.
inline constexpr int64_t kCollidingPitch = 5 << 16;
inline constexpr uint32_t kStreams = 31;
inline constexpr uint32_t kBurstTiles = 64;

// A halo is read twice, which pays while it is at most a quarter of the tile.
inline constexpr int kLeastExtentPerHalo = 4;

// An output run whose ends split sectors is long enough to stand alone from this length on.
inline constexpr int kRaggedRunBytes = 1024;

// What a miss in the L2 cache fetches.
inline constexpr int kFetchedBytes = 64;
// A band of the input's rows spans at least this much, or its launch would cost more than it saves.
inline constexpr int64_t kBandSpanBytes = 512 << 20;
inline constexpr int64_t kLeastBandRows = 4096;
// With rows any closer, the tiles that run together span less than that.
inline constexpr int64_t kLeastBandedPitch = 8 << 10;
// Bands are cut at multiples of this many rows and columns, which keeps their tiles whole.
inline constexpr int kBandUnit = 256;

struct TileTuning {
  // Short-lived blocks keep memory busiest, but bytes take so many instructions that each thread
  // must spread its set-up over more words.
  int threads;
  // A run is best read by one instruction. Narrow elements have shorter runs.
  int load_team;
  // Two lines at a time are kinder to memory. One line of each of four runs spares bytes a bank
  // conflict that they cannot afford.
  int store_team;
  // A ragged run is written in words between boundaries of this many bytes. With a sector, each end
  // is one partial write instead of two; for bytes, the longer fringes cost more than that saves.
  int body_alignment;
  // The side of a tile that is swapped in place. It can have no halo, so ragged rows want runs of
  // up to 512 bytes. It is cut into slices of which three fit a multiprocessor.
  int swap_side;
  int swap_slices;
};

constexpr TileTuning tile_tuning(int element_bytes) {
  constexpr TileTuning kByWidth[] = {
      {256, 8, 8, 16, 256, 2},    // 1 byte
      {512, 16, 16, 32, 256, 2},  // 2
      {512, 32, 16, 32, 128, 1},  // 4
      {512, 32, 16, 32, 96, 1},   // 8
      {512, 32, 16, 32, 64, 1},   // 16
  };
  return kByWidth[std::countr_zero(static_cast<unsigned>(element_bytes))];
}

// ---- CUDA, in place ----

// One block transposes a matrix of up to this many elements sooner than several can.
constexpr int most_turned_elements(int element_bytes) {
  return (24 << 10) / (element_bytes > 1 ? element_bytes : 2);
}
inline constexpr int kTurningThreads = 1024;

// The threads on one row of a square: two lines at a time.
inline constexpr int kSwapTeam = 16;
inline constexpr int kResidentSwaps = 3;
// With fewer blocks for each multiprocessor, large tiles leave too much of the device idle.
inline constexpr int kLeastClusteredBlocks = 2;

// Any other matrix takes b bands from b^2 times this size on.
inline constexpr int kBytesOfOneBand = 32 << 20;
inline constexpr int kMostBands = 4;

}  // namespace millrace::permute
