// The tuned constants of the sample family. They were chosen on an H100.
#pragma once

#include "../core/element.h"

namespace millrace::sample::tuning {

// Channels that a thread works on at once. Four keep 16 loads in flight for a linear filter, cover
// an RGB or RGBA pixel in one go, and make one vector of a channels-last image.
inline constexpr int kChunk = 4;

// --- Gathering from global memory ---

inline constexpr int kPatchBits = 8;  // 256 threads: a 32 x 8 patch shares most of its cache lines
inline constexpr int kPatchThreads = 1 << kPatchBits;
// Blocks per multiprocessor that the registers must allow, for problems of f64 and volumes and the
// rest.
constexpr int resident_patches(int element_bytes, int rank) {
  if (element_bytes == 8) return rank == 3 ? 2 : 3;
  return rank == 3 ? 3 : 4;
}
// Points per thread. They spread the cost of finding the patch, and let the next point's
// coordinates load while this one's pixels do.
inline constexpr int kMaxSteps = 4;
// Bytes of a channels-last pixel that the lanes of one point read together: a cache line.
inline constexpr int kLaneGroupBytes = 128;
// Blocks per multiprocessor below which work is split more finely, to shorten the last wave.
inline constexpr int kBlocksToFill = 32;

// --- Gathering from planes held in shared memory ---

inline constexpr int kResidentThreads = 1024;  // the planes leave room for one block only
// Points per pixel from which staging a plane pays even if the grid turns out to be smooth.
inline constexpr int kResidentDensity = 2;

// --- Scattering into tiles ---

inline constexpr int kScatterThreads = 256;
// A block that has the multiprocessor to itself is this large, which leaves volumes and f64 the
// registers that they need.
constexpr int most_scatter_threads(int element_bytes, int rank) {
  return element_bytes == 8 || rank == 3 ? 768 : 1024;
}
// Room for a tile's sums: three blocks to a multiprocessor, so that they hide each other's
// barriers.
inline constexpr int kTileBytes = 74 << 10;
// A tile's list holds this many times its even share of the points before it needs a second page.
inline constexpr int kPageSlack = 4;
inline constexpr int kMinPage = 2048;   // fewer points do not pay for merging a tile
inline constexpr int kMaxPage = 16384;  // more would leave a crowded tile to too few blocks
// Points that one block may walk alone, even if that leaves the rest of the card idle: they take
// no longer than the launches that would list them.
inline constexpr int kFewPoints = 4096;

// --- Affine grids ---

inline constexpr int kAffineThreads = 384;  // a multiple of both ranks
inline constexpr int kAffineSteps = 8;      // stores per thread, to spread the loads of theta
inline constexpr int kReduceThreads = 256;
inline constexpr int kReduceLoads = 8;    // points in flight per thread
inline constexpr int kReduceBatches = 4;  // of such loads, to spread the block's reduction
inline constexpr int kReducePoints = kReduceThreads * kReduceLoads * kReduceBatches;

}  // namespace millrace::sample::tuning
