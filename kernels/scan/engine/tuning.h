// The tuned constants of the CUDA scan, measured on an H100.
#pragma once

namespace millrace::scan::tuning {

// With half as many, a large tile's runs take so long that the tiles after it are kept waiting.
inline constexpr int kThreads = 256;

// A tile that waits for its predecessors is large, which spreads the wait over many bytes, but
// leaves room for other blocks to keep memory busy meanwhile.
struct Residence {
  int blocks;  // on a multiprocessor
  int tile_bytes;
};
inline constexpr Residence kUsualResidence{3, 68 << 10};
// Up to this much of a wave of those, smaller tiles end sooner.
inline constexpr int kMostSpillingPercent = 145;
inline constexpr Residence kSpillingResidence{4, 40 << 10};
// A tile of whole lines waits for nobody, and smaller blocks overlap their phases better.
inline constexpr int kWholeTileBytes = 24 << 10;
// Small problems are cut finer to reach every multiprocessor, down to this.
inline constexpr int kSmallestTileBytes = 8 << 10;
// A cluster needs no second launch to clear its totals, which is worth tiles of up to this size.
inline constexpr int kClusterTileBytes = 40 << 10;

// The width of a strip of columns. Any wider, and its totals would outgrow the workspace.
inline constexpr int kStripBytes = 512;
inline constexpr int kStripLines = 128;
// Writing part of a sector costs as much as moving two whole ones. So where rows begin anywhere in
// a sector, a strip also scans a halo of the next one's columns, while that is a small part of it.
inline constexpr int kLeastStripPerHalo = 4;
// From this width on, a warp's own stores fill whole sectors of aligned rows, and results skip
// shared memory.
inline constexpr int kDirectStoreBytes = 128;

// The share of a tile's shared memory that holds results, where those go out in passes. With less,
// runs are too short for their set-up, and with more, tiles are too small for their wait.
inline constexpr int kPassPercent = 40;

// A shorter run would spend more on finding its place and its prefix than on its elements...
inline constexpr int kShortestRunBytes = 192;
// ...unless other tiles are waiting for it, or the device has threads to spare.
inline constexpr int kShortestUrgentRunBytes = 48;
// Lines up to this length take a loop with less to set up. So do rows below this many bytes that
// are no whole number of words, since most of their elements would be leftovers.
inline constexpr int kShortLine = 8;
inline constexpr int kShortRaggedBytes = 96;

// The lanes that look back for one of several lines. Lines that share a warp share its requests.
inline constexpr int kTeamLanes = 8;
// Each level of the look-back tree costs a round trip to L2, and a wider one costs more traffic.
inline constexpr int kRadixBits = 6;

// With more than a wave of chained tiles, the first start in turn, and nap until theirs comes.
inline constexpr int kPacingNapNanoseconds = 100;

// How far ahead blocks prefetch, as a share of L2. Any further, and lines are evicted before use.
inline constexpr int kChainedLookaheadPercent = 15;
inline constexpr int kWholeLookaheadPercent = 10;
// Chained tiles with more lines than this wait so long that prefetching only adds traffic.
inline constexpr int kLookaheadLines = 32;

}  // namespace millrace::scan::tuning
