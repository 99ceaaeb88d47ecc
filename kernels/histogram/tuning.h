// The family's tuned constants.
#pragma once

#include "../core/portable.h"

namespace millrace::histogram {

// ---- Reading samples on CUDA

// Kernels are compiled for this many threads on a multiprocessor, which leaves each 64 registers:
// room for the samples in flight beside the f64 bin rule.
inline constexpr int kMaxThreads = 1024;
// With many rows, two blocks to a multiprocessor: one reads while the other starts or ends.
inline constexpr int kUsualThreads = 512;
// 16-byte loads that a thread of the dense reader keeps in flight.
inline constexpr int kDenseWords = 4;
// Fewer before 16-bit counters, whose longer work then overlaps the loads better.
inline constexpr int kPackedWords = 2;
// Points that a thread of the strided reader takes at once.
inline constexpr int kItems = 8;
// A tile of points this wide outgrows the L1 cache. They go so many at a time, in so many of their
// dimensions.
inline constexpr int kWidePointBytes = 24;
inline constexpr int kPointsAtOnce = 2;
inline constexpr int kDimsAtOnce = kItems / kPointsAtOnce;
// The next tile is asked for ahead if a point and its weight take no more. Wider ones keep enough
// bytes in flight as it is, and their next tiles would crowd the L2 cache.
inline constexpr int kMaxPrefetchedBytes = 6;
// A row is not split into parts smaller than this. Shorter rows take one launch.
inline constexpr int64_t kMinPartBytes = 64 << 10;
// Shared memory set aside for the kernels' static arrays and the driver's reserve.
inline constexpr int kStaticSharedBytes = 2 << 10;

// ---- Explicit edges

// A guide costs a launch, which fewer samples do not repay.
inline constexpr int64_t kMinGuidedSamples = 1 << 19;
// With this many cells to a bin, few samples share a cell with an edge.
inline constexpr int kCellsPerBin = 32;
inline constexpr int kMaxCells = 1 << 18;

// ---- Narrow samples, by value

// Fewer samples do not repay the launch that takes the values to their bins.
inline constexpr int64_t kMinSamplesByValue = 1 << 22;
// Any number do with this many bins, which would otherwise need a large table.
inline constexpr u32 kMinBinsByValue = 1 << 14;
// Of 16 bits, it takes this many to repay adding up the blocks' large tables.
inline constexpr int64_t kMinHalvesByValue = 1 << 23;
inline constexpr int kGatheredBins = 4096;

// ---- Counting in shared memory

// One copy of the counters per bank ends all bank conflicts.
inline constexpr int kMaxCopies = 32;
// Copies beyond this size would take from the L1 cache, which holds the loads in flight.
inline constexpr int kMaxCopiesBytes = 32 << 10;
// Lanes that share a key are summed in registers from this many on; fewer replay faster.
inline constexpr int kCrowd = 5;
// A warp is crowded when this many lanes find a twin, as with 16 values or fewer.
inline constexpr int kCrowdedPairs = 4;
// With this many tallies to a warp, one hash in five keeps 20 keys apart.
inline constexpr int kTallyBits = 7;
inline constexpr int kTallies = 1 << kTallyBits;

// ---- Partitioning

// Rank counters of a tile, over all buckets and copies: one 16-byte word per thread.
inline constexpr int kCountersPerThread = 4;
// Over all rows of a round: two to a thread of the second pass, at most.
inline constexpr int kMaxBuckets = 1024;
// Of that pass, for sums. Its tables leave the L1 cache no room for spilled registers.
inline constexpr int kSumThreads = 768;
// Fewer buckets have longer pieces, but each block that shares one has a table of it to clear and
// to join. That takes so many samples a bin to repay.
inline constexpr int kSamplesPerSharedBin = 16;
inline constexpr int kMostBucketBlocks = 4;
// Bins are dealt to the buckets in stripes of this many, so that a smooth peak fills them evenly.
inline constexpr u32 kStripeBins = 32;
inline constexpr u32 kMinBucketBins = 256;
inline constexpr u32 kMaxBucketBins = 1 << 15;
// Starting a bucket costs as much as this many keys, and each of its bins as this many. Starting a
// piece costs as much as this many words of keys.
inline constexpr int kBucketOverhead = 8192;
inline constexpr int kKeysPerBin = 2;
inline constexpr int kWordsPerPiece = 2;
// Those that add up shared tables make one wave.
inline constexpr int kBlocksPerNote = 3;
// Below this many samples, global atomics have counted them before the two passes would have.
inline constexpr int64_t kMinPartitionSamples = 3 << 20;

// ---- Adding in global memory

// Slots of the table that merges a block's equal keys. Keys that fail to claim one are too rare to
// queue at the L2 cache.
inline constexpr int kMaxMergeSlots = 4096;
// The table is emptied after this many tiles, to follow data that drifts.
inline constexpr int kTilesPerDrain = 8;

// ---- Weighted sums

// Beyond this, copies cost more in L1 cache than they save in conflicts.
inline constexpr int kMaxSumCopiesBytes = 128 << 10;
// A copy of a bin is cleared and added up, which takes this many terms to repay.
inline constexpr int kTermsPerCopiedBin = 4;
// With this many copies, equal keys queue no longer than random ones do for their banks.
inline constexpr u32 kCalmCopies = 8;
// With fewer, this many frequent keys can have aliases. Few among a dozen then share a seat.
inline constexpr int kSeatBits = 6;
inline constexpr u32 kSeats = 1 << kSeatBits;
// From this many lanes with a twin on, a warp is taken to hold runs of keys.
inline constexpr int kRunPairs = 28;
// Each doubling of a block's terms takes an octave from the weights that it adds exactly.
inline constexpr int64_t kMaxBlockTerms = 1 << 21;
// One in this many of those octaves lies above the largest weight that the block has seen.
inline constexpr int kOctavesPerSlack = 12;
// Strays are sorted in quadratic time.
inline constexpr int kMaxStrays = 256;

// ---- Choosing how to sum
//
// Costs are times on an H100, as the bytes that a multiprocessor could read meanwhile.

inline constexpr double kF32TermCost = 5.5;
inline constexpr double kF64TermCost = 7;
inline constexpr double kAxisCost = 1.7;  // of finding a sample's bin
inline constexpr double kBinCost = 8;     // of clearing it, and writing its sum
inline constexpr double kCachedByteCost = 0.67;
inline constexpr double kMovedByteCost = 1.25;       // in a partition
inline constexpr double kPartitionCost = 400 << 10;  // its launches and tables

// ---- minmax

inline constexpr int kMinmaxThreads = 256;
inline constexpr int kResidentMinmaxBlocks = 4;  // on a multiprocessor
inline constexpr int kMinmaxWords = 4;           // in flight per thread, of 16 bytes
constexpr int minmax_samples(int element_bytes) { return element_bytes > 2 ? 8 : 16; }  // or singly
inline constexpr int kLastMinmaxLoads = 8;  // at a column's end, where some are wasted
// Dimensions that one team takes side by side.
inline constexpr int64_t kWidestBand = 32;
// Rounds of loads that a thread should have, to spread the cost of reducing over its team.
inline constexpr int kLeastRounds = 2;
inline constexpr int kLeastStridedRounds = 4;  // which take fewer samples each
// Rounds that take no longer than a second launch does.
inline constexpr int kRoundsOfALaunch = 4;
// Of columns up to this long, a thread takes so many, with so many loads in flight from each.
constexpr int longest_short_column(int element_bytes) {
  return element_bytes == 1 ? 16 : 32 / element_bytes;
}
inline constexpr int kShortColumns = 4;
inline constexpr int kShortColumnLoads = 4;

// ---- CPU

// Keys are found a block at a time, in vectorised loops over arrays that stay in the L1 cache.
inline constexpr int kCpuBlock = 512;
// Rows are cut into at most this many parts, of at least this many samples.
inline constexpr int64_t kMaxCpuParts = 64;
inline constexpr int64_t kMinCpuPart = 1 << 16;
// Up to this many bins are kept in several copies, so that equal samples do not wait for each
// other.
inline constexpr int kCpuCopies = 4;
inline constexpr int kMaxCpuCopiedBins = 1024;
// For the same reason, dropped samples take turns among this many bins after the last.
inline constexpr u32 kCpuSpareBins = 64;
// A table of this many bins fits the second-level cache, where clearing and adding it cost little.
inline constexpr int64_t kMaxCpuCachedBins = 1 << 18;

}  // namespace millrace::histogram
