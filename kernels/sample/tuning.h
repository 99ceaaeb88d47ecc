// The tuned constants of the sample family. They were chosen on an H100.
#pragma once

#include "../core/element.h"

namespace millrace::sample::tuning {

// Channels that a thread works on at once. Four keep 16 loads in flight for a linear filter, cover
// an RGB or RGBA pixel in one go, and make one vector of a channels-last image.
inline constexpr int kChunk = 4;

// --- Gathering from global memory ---

inline constexpr int kPatchBits = 8;  // 256 threads
inline constexpr int kPatchThreads = 1 << kPatchBits;
#if __CUDA_ARCH__ == 750
inline constexpr int kThinPatchBonus = 0;  // a multiprocessor holds only 1,024 threads
#else
inline constexpr int kThinPatchBonus = 1;
#endif
// Blocks per multiprocessor that the registers must allow: the most that cause no spills. A thread
// with a single chunk of channels has no loop over them to keep.
constexpr int resident_patches(int element_bytes, int rank, bool is_thin) {
  if (element_bytes == 8) return rank == 3 ? 2 : 3;
  return (rank == 3 ? 3 : 4) + (is_thin ? kThinPatchBonus : 0);
}
// Points per thread. They spread the cost of finding the patch, and let the next point's
// coordinates load while this one's pixels do.
inline constexpr int kMaxSteps = 4;
inline constexpr int kMaxAffineSteps = 8;  // a thread has its transform to load as well
// A patch's width in separate planes. DRAM prefers long rows; a volume needs height for its cache.
inline constexpr int kFlatRowBits = 7;
inline constexpr int kThinRowBits = 8;  // few channels leave the cache room for the rows above
inline constexpr int kVolumeRowBits = 5;
// A warp is 32 x 1 points, or 16 x 2 where that still fills a line, or rows are likely to be
// turned.
inline constexpr int kWarpRowBits = 5;
inline constexpr int kShortWarpRowBits = 4;
// Bytes of a channels-last pixel that the lanes of one point read together: a cache line.
inline constexpr int kLaneGroupBytes = 128;
// Neighbouring points that read this many rows apart share no cache lines.
inline constexpr int kScatteredPixels = 8;
// Blocks per multiprocessor below which work is split more finely, to shorten the last wave.
inline constexpr int kBlocksToFill = 48;
inline constexpr int kBlocksToStep = 16;  // and below which threads take fewer steps
// Chunks of channels that a thread should be left with when they are split, to spread locating its
// points.
inline constexpr int kLeastRounds = 3;

// --- Gathering from planes held in shared memory ---

inline constexpr int kResidentThreads = 1024;  // the planes leave room for one block only
// Points per pixel from which staging a plane pays even if the grid turns out to be smooth.
inline constexpr int kResidentDensity = 2;

// --- Scattering into tiles ---

// Threads per multiprocessor. Volumes and f64 need more registers.
constexpr int most_scatter_threads(int element_bytes, int rank) {
  return element_bytes == 8 || rank == 3 ? 768 : 1024;
}
// Tiles are as large as lets this many share a multiprocessor and hide each other's barriers. In a
// volume, more points lie on a tile's faces and are summed twice.
constexpr int resident_tiles(int rank) { return rank == 3 ? 2 : 3; }
inline constexpr int kMostResidentTiles = 4;  // smaller blocks spend too long starting up
inline constexpr int kLeastTileBytes = 48 << 10;
inline constexpr int kMaxTileLaneBits = 3;  // a channel more for each lane, a smaller tile for all
// A tile's list holds this many times its even share of the points before it needs a second page.
inline constexpr int kPageSlack = 4;
inline constexpr int kMinPage = 2048;   // fewer points do not pay for merging a tile
inline constexpr int kMaxPage = 16384;  // more would leave a crowded tile to too few blocks
// Points that one block may walk alone, even if that leaves the rest of the card idle: they take
// no longer than the launches that would list them.
inline constexpr int kFewPoints = 4096;

// --- Affine grids ---

inline constexpr int kAffineThreads = 256;
// Points per thread in a tile, which then takes 16 or 24 KB, so that a multiprocessor holds eight.
constexpr int affine_steps(int element_bytes) { return 32 / element_bytes; }
// Points that one block sums. Several tiles spread the cost of its reduction.
inline constexpr int kReducePoints = 8192;

}  // namespace millrace::sample::tuning
