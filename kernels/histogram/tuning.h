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

// ---- Counting in shared memory

// One copy of the counters per bank ends all bank conflicts.
inline constexpr int kMaxCopies = 32;
// Copies beyond this size would take from the L1 cache, which holds the loads in flight.
inline constexpr int kMaxCopiesBytes = 32 << 10;
// Lanes that share a key are summed in registers from this many on; fewer replay faster.
inline constexpr int kCrowd = 5;
// Packed counters merge a warp's keys when this many lanes find a twin, as with 16 values or fewer.
inline constexpr int kCrowdedPairs = 4;
// They keep their choice of keys to merge while it leaves out no more lanes than this.
inline constexpr int kFewOrphans = 5;

// ---- Partitioning

inline constexpr int kPartitionTile = kMaxThreads * kItems;
// Rank counters of a tile, over all buckets and copies: one 16-byte word per thread.
inline constexpr int kRankCounters = 4 * kMaxThreads;
// With more buckets, a tile's piece of each would be shorter than a 32-byte sector.
inline constexpr int kMaxBuckets = 512;
// No card's shared memory holds 2^16 counters.
inline constexpr int kMaxBucketShift = 15;
// Below this many samples in a row, global atomics are done before the two passes would be.
inline constexpr int64_t kMinPartitionSamples = 3 << 20;
// Bounds the workspace. The fixed costs of a round are below 2% at this size.
inline constexpr int64_t kMaxRoundSamples = 1 << 28;

// With weights, each warp ranks into counters of its own.
inline constexpr int kMaxSumBuckets = kRankCounters / 32;
// Larger buckets have longer pieces, but leave too little L1 cache.
inline constexpr int kMinSumBucketShift = 12;
// The other methods for sums are slow enough that a partition pays sooner.
inline constexpr int64_t kMinPartitionedTerms = 1 << 20;
// Sums are rounded once, so they take a single round, whose places must fit 32 bits.
inline constexpr int64_t kMaxPartitionedTerms = 1 << 30;
// Up to this many slices read a row faster than a partition does.
inline constexpr int kQuickSlices = 2;

// ---- Adding in global memory

// Slots of the table that merges a block's equal keys. Keys that fail to claim one are too rare to
// queue at the L2 cache.
inline constexpr int kMaxMergeSlots = 4096;
// The table is emptied after this many tiles, to follow data that drifts.
inline constexpr int kTilesPerDrain = 8;

// ---- Weighted sums

// With this many copies of the words, no key needs peeling.
inline constexpr int kMaxSumCopies = 8;
// Beyond this, copies cost more in L1 cache than they save in conflicts.
inline constexpr int kMaxSumCopiesBytes = 128 << 10;
// With fewer copies than this, frequent keys get aliases: bins that half a warp can add to at once.
inline constexpr int kUnaliasedCopies = 4;
inline constexpr int kAliasesPerKey = 16;
inline constexpr int kAliases = 32 * kAliasesPerKey;
// Shorter rows are over before aliases would repay their clearing.
inline constexpr int kMinAliasedTerms = 1 << 14;
// The frequent keys are elected anew after this many tiles, to follow data that drifts.
inline constexpr int kTilesPerElection = 21;
// From this many lanes with a twin on, a warp is taken to hold runs of keys.
inline constexpr int kRunPairs = 29;
// Each slice of the bins reads all samples. Beyond this many, global atomics are faster.
inline constexpr int kMaxSlices = 8;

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

}  // namespace millrace::histogram
