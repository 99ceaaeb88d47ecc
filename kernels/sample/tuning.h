// The tuned constants of the sample family. They were chosen on an H100.
#pragma once

#include <algorithm>

#include "../core/element.h"

namespace millrace::sample::tuning {

// Channels that a thread works on at once. Four keep 16 loads in flight for a linear filter, cover
// an RGB or RGBA pixel in one go, and make one vector of a channels-last image.
inline constexpr int kChunk = 4;

// Channels in one vector of the forward kernels.
constexpr int vector_width(int element_bytes) { return element_bytes == 8 ? 2 : 4; }
// Registers that a forward thread loads into before it uses any.
inline constexpr int kWordsInFlight = 16;
// It takes as many points at once as fill them.
constexpr int points_at_once(int load_bytes, int rank, int taps) {
  const int words = (load_bytes + 3) / 4 * taps * taps * (rank == 3 ? taps : 1);
  return std::clamp(kWordsInFlight / words, 1, 8);
}

// Slabs of the backward's taps that are written out. A cubic's rows of a whole chunk would make the
// code large.
constexpr int unrolled_slabs(int taps, int width) {
  return taps == 4 ? (width < kChunk ? 4 : 1) : 2;
}

// --- Sampling from global memory ---

inline constexpr int kPatchThreads = 256;
// A block holds its registers until its last warp ends, so a filter's smaller ones keep more warps
// at work. Nearest's end too soon to repay starting twice as many, and a cubic's points in a volume
// share too few of their pixels.
inline constexpr int kSmallPatchThreads = 128;
// Blocks per multiprocessor that the registers must allow: the most that cause no spills. A thread
// with a single chunk of channels has no loop over them to keep.
constexpr int sampling_patches(int element_bytes, int taps) {
  return element_bytes == 8 ? (taps == 4 ? 2 : 3) : 4;
}
constexpr int surveying_patches(int element_bytes, int rank, int taps, bool is_thin, int width) {
  const bool has_spare = taps < 4 && (element_bytes == 8 ? width == 2 : is_thin);
  return (rank == 3 ? 3 : 4) - (element_bytes == 8 ? 1 : 0) + (has_spare ? 1 : 0);
}
// A patch's width in separate planes. DRAM prefers long rows, and the cache prefers height.
inline constexpr int kSamplingRow = 64;
inline constexpr int kTurnedRow = 32;  // where rows are likely to be turned
inline constexpr int kVolumeRow = 32;
constexpr int surveying_row(int threads) { return threads / 2; }
inline constexpr int kWholeRow = 256;       // ragged rows up to this length are not cut
inline constexpr int kWholeTurnedRow = 24;  // the same, where turned rows would cost much
// A warp is 32 x 1 points, or 16 x 2 where that still fills a line, or rows are likely to be
// turned.
inline constexpr int kWarpRow = 32;
inline constexpr int kShortWarpRow = 16;
// Bytes of a channels-last pixel that the lanes of one point read together: a cache line.
inline constexpr int kLaneGroupBytes = 128;
// A filter's lanes each take this many vectors of a pixel, to spread the cost of its weights.
inline constexpr int kVectorsPerLane = 2;

// The forward splits channels until a multiprocessor has this many full blocks, but leaves a thread
// enough rounds of them to spread locating its points, and few enough to stay near its neighbours.
inline constexpr int kSamplingBlocks = 24;
inline constexpr int kLeastRounds = 4;
inline constexpr int kMostRounds = 32;
// Neighbouring points are scattered if they are further apart than the image over this.
inline constexpr int kScatteredShare = 16;
// The planes of one pass over a scattered grid take this much of L2, which keeps a copy in each of
// its halves and the grid and the results too.
inline constexpr int kPassPercent = 20;

// Points per thread in the backward. They spread the cost of finding the patch, and let the next
// point's coordinates load while this one's pixels do.
inline constexpr int kMaxSteps = 4;
// Blocks per multiprocessor below which threads take fewer steps, to shorten the last wave.
inline constexpr int kBlocksToFill = 48;
// The same, for threads with one round, or a linear filter's few in a channels-last pixel. With
// more steps, more images are read at once, so these take care that a scattered grid still finds
// them in L2.
constexpr int blocks_to_step(bool are_cached) { return are_cached ? 3 : 16; }
inline constexpr int kFewPixelRounds = 4;
inline constexpr int kCachedImagesPercent = 50;
// Except for a cubic, a channels-last pixel has a lane for about so many bytes, until a round reads
// this many. More lanes would serve a scattered grid better, and any other worse.
inline constexpr int kSurveyedLaneBytes = 32;
inline constexpr int kSurveyedRoundBytes = 64;
// Few points get more lanes each, until they fill a multiprocessor's threads over this.
inline constexpr int kSpreadShare = 4;

// --- Sampling runs of unaligned pixels ---

// A run's results and its stencils take up to these. Long runs wait less at their barrier, but
// blocks that run together then read further apart.
constexpr int run_bytes(int element_bytes) { return element_bytes < 4 ? 64 << 10 : 32 << 10; }
inline constexpr int kRunStencilBytes = 32 << 10;
// From this many channels on, a linear filter takes halves in pairs, which share their addresses.
inline constexpr int kLeastPairedChannels = 16;
inline constexpr int kPrefetchedPoints = 8;  // of a grid, for each thread
inline constexpr int kLeastRuns = 4;         // per multiprocessor

// --- Sampling from planes held in shared memory ---

// Threads per multiprocessor, and the most blocks that they are divided among.
constexpr int resident_threads(int element_bytes) { return element_bytes == 8 ? 512 : 1024; }
inline constexpr int kMostResidentBlocks = 4;
// A point is located once for the channels that are held. Blocks grow until they hold the first
// of these, and do not pay with fewer than the second.
inline constexpr int kAmpleChannels = 8;
constexpr int fewest_channels(int element_bytes, int taps) {
  return element_bytes == 8 && taps == 1 ? kAmpleChannels : 2;
}
inline constexpr int kPartsPerBlock = 4;  // so that an odd one matters little
// Staging does not pay for fewer results than this, or for more pixels to a point. Nearest leaves
// whole sectors of wide elements unread.
inline constexpr int kLeastResidentValues = 1 << 16;
constexpr int most_pixels_per_point(int element_bytes, int taps) {
  return taps > 1 ? 9 : (element_bytes >= 4 ? 4 : 5);
}
inline constexpr int kMostStagings = 2;  // of a stack that takes most of the shared memory
// Points per pixel from which a linear filter repays staging one plane at a time, and the channels
// up to which it does.
inline constexpr int kResidentDensity = 2;
constexpr int most_single_planes(int element_bytes) { return element_bytes == 8 ? 16 : 4; }
// A cubic weaves narrow planes together, so many at a time, with so many pixels in flight for a
// thread. That pays from so many channels on, and makes twice as many channels ample.
constexpr bool can_weave(int element_bytes, int taps) { return element_bytes <= 2 && taps == 4; }
inline constexpr int kWovenPlanes = 4;
inline constexpr int kWovenPixels = 4;
inline constexpr int kLeastWovenChannels = 8;
// The backward cuts an image's points into up to this many times more parts than fill the card, to
// even out its waves. Each part stages the planes anew, this many pixels in the time of a point.
inline constexpr int kMostResidentWaves = 4;
inline constexpr int kStagedPixelsPerPoint = 8;

// --- Scattering into tiles ---

// Threads per multiprocessor. Volumes and f64 need more registers.
constexpr int most_scatter_threads(int element_bytes, int rank) {
  return element_bytes == 8 || rank == 3 ? 768 : 1024;
}
// Tiles are as large as lets this many share a multiprocessor and hide each other's barriers. In a
// volume, more points lie on a tile's faces and are summed twice.
constexpr int resident_tiles(int rank) { return rank == 3 ? 2 : 3; }
// Smaller blocks spend too long starting up, or on a volume's fullest tiles.
constexpr int most_resident_tiles(int rank) { return rank == 3 ? 2 : 4; }
// Whole images may be so many, if that saves them a second wave.
inline constexpr int kMostResidentImages = 6;
inline constexpr int kLeastTileBytes = 48 << 10;
// Nearest's tiles take whole rows of up to this length, if that makes at most so many more of them.
inline constexpr int kWholeTileRow = 512;
inline constexpr int kFlatTilesPercent = 133;
// Up to this many gradients, a filter's listed tiles take a chunk of planes in two pairs.
inline constexpr int kMostPairedValues = 10'000'000;
inline constexpr int kWideLaneBits = 2;  // a pixel that so many lanes share is wide
// More lanes leave fewer groups of channels to find each point again, but make the tile smaller.
inline constexpr int kMaxTileLaneBits = 3;
// With a row of points this long beside the image's, neighbours mostly add to the same pixels.
inline constexpr int kEnlargedPercent = 175;
// In writing a tile, finding a pixel costs as much as this many steps from one to the next.
inline constexpr int kStepsPerStart = 2;
// One block sums a list of up to this many times an even grid's, which allows for zooming in twice,
// unless that is over so much of a multiprocessor's load.
constexpr int page_slack(int rank) { return rank == 3 ? 10 : 5; }
inline constexpr int kLoneLoadPercent = 250;
// A first page holds this many times an even grid's list, while all of them stay within so many
// entries. A small problem has no other work to hide the search for further pages behind.
inline constexpr int kLongPageSlack = 12;
inline constexpr int kLongPageEntries = 3'000'000;
// Fewer points never pay for merging. Those with many lanes take more turns of a block.
constexpr int least_lone_points(int lane_bits) { return std::min(2048, 4096 >> lane_bits); }
// From this many points on merging costs little, and a list may be only a small share of the load.
constexpr int long_page(int rank) { return rank == 3 ? 32768 : 16384; }
inline constexpr int kLongPagesPerLoad = 4;
// Longer lists are cut into so many parts for each multiprocessor's load, within these bounds.
inline constexpr int kPartsPerLoad = 2;
inline constexpr int kLeastPart = 512;
inline constexpr int kMostPart = 8192;
// Points that a thread reads at once in search of a whole image's scale.
inline constexpr int kSearchedPoints = 4;
// In a list with this much of an even grid's points, warps keep looking out for streaks of them
// on the same pixels. Staggering costs as much as a queue of four, and more beside one-word sums,
// so it pays if no more of a warp's lanes than this lead a streak.
inline constexpr int kUnevenPercent = 150;
constexpr int most_streaks(int sum_words) { return sum_words == 1 ? 2 : 4; }
inline constexpr int kMostStaggeredLaneBits = 2;  // with more, a warp has only four points
// An empty tile is cleared by few threads, each with so many bytes, since finding a run takes many
// instructions. They come in teams that write whole lines.
inline constexpr int kClearedBytes = 128;
inline constexpr int kClearingLanes = 8;
// Sums, for each thread that writes a crowded tile. More would spill registers in all tiles.
inline constexpr int kMergedInFlight = 6;
// Tiles shrink until a multiprocessor has this many blocks, but keep this many points of an even
// grid. A cubic's keep so many pixels, or most of its points would lie in several.
inline constexpr int kLeastTileBlocks = 2;
inline constexpr int kLeastTilePoints = 512;
constexpr int least_cubic_pixels(int rank) { return rank == 3 ? 8192 : 1024; }
// Where a filter's tiles would shrink to so few pixels, each channel gets larger ones of its own,
// if there are no more gradients than this. Each point is then found once for every channel.
constexpr int most_split_pixels(int rank, int taps) { return rank == 2 && taps == 2 ? 300 : 600; }
// A thinner volume's tiles are like a plane's, and share few of a linear filter's points.
inline constexpr int kLeastSplitSide = 4;
// A linear filter's wide pixels lose more by being read a channel at a time.
constexpr int most_split_values(int taps, bool is_wide) {
  return taps == 2 && is_wide ? 1 << 20 : 1 << 22;
}
// Neighbouring tiles' records are contended at the same time. So many records apart, they are in
// different slices of the L2 cache.
inline constexpr int kRecordSpacing = 16;
// Blocks per multiprocessor that stand ready for crowded tiles. Idle ones cost time too.
inline constexpr int kClaimingBlocks = 4;
// Points that one block may walk alone, even if that leaves the rest of the card idle: they take
// no longer than the launches that would list them. So do more, while their terms are this small.
inline constexpr int kFewPoints = 1024;
inline constexpr int kMostFewPoints = 4096;
inline constexpr int kFewTermBytes = 112 << 10;
inline constexpr int kLeastPointTerms = 2;  // in each channel; finding a point costs as much as one
// Up to this many sums of those, a point has fewer lanes if that lets a block hold a whole image.
inline constexpr int kFewSums = 1 << 20;
// In one launch, nearest finds this many points again and again sooner than it lists them.
inline constexpr int kFewNearestPoints = 8192;
// A block that takes a whole multiprocessor for such an image has at least this many channels.
inline constexpr int kLeastWholeDepth = 3;
// A linear filter's grid is taken to be scattered with more points to a pixel than this, as in
// deformable attention. With fewer rows, a plane is a signal, whose points come in order.
inline constexpr int kScatteredDensity = 4;
inline constexpr int kLeastScatteredRows = 4;
// Up to this many gradients, sharing a launch saves the first pass more than its fastest access.
inline constexpr int kMostValuesInOneLaunch = 1 << 22;
// It also bounds the points: that kernel spends a whole chunk on each, however few its channels.
constexpr int most_points_in_one_launch(int channels) { return channels == 1 ? 1 << 17 : 1 << 18; }

// --- Fitting tiles to whole waves ---

// Beyond so many waves of tiles, a ragged last one matters little. A gather's blocks end more
// unevenly.
inline constexpr int kMostFittedWaves = 4;
inline constexpr int kMostFittedGathers = 3;
// Even tiles end together, so few share a multiprocessor. A filter in a volume sums so many points
// twice that its tiles take a whole one, and gain from fitting over more waves.
struct Fitting {
  int sharing, most_waves;
};
constexpr Fitting fitting(int rank, int taps) {
  return rank == 3 && taps > 1 ? Fitting{1, 3 * kMostFittedWaves} : Fitting{2, kMostFittedWaves};
}
// In the time of one point: starting a tile, writing a pixel, and beginning a row of them.
inline constexpr double kTileCost = 500;
inline constexpr double kTilePixelCost = 0.3;
constexpr double tile_row_cost(int rank, int lane_bits) {
  return lane_bits > 0 ? 1 : (rank == 3 ? 3 : 8);
}
inline constexpr int kLeastFittedLoad = 512;     // in that unit; with less, the host is the limit
inline constexpr int kMostFittedPoints = 12000;  // in a tile, or an uneven grid would crowd it
// From so many points to a pixel on, that would leave a volume's tiles little but their faces.
inline constexpr int kTeemingPoints = 8;
inline constexpr int kMostTileStretch = 8;  // of a tile's rows over its other sides
inline constexpr int kTileRowGrain = 8;     // pixels, which keep aligned rows on whole sectors

// --- Sorting points into parcels ---

// A thread's points, and a block's most threads. A large batch has long runs of points in each
// tile, but a linear filter's points take many registers.
constexpr int sorted_points(int element_bytes, int taps) {
  return taps == 1 && element_bytes < 8 ? 8 : 4;
}
constexpr int sorting_threads(int element_bytes, int rank, int taps) {
  if (taps == 1) return 512;
  return element_bytes == 8 ? 256 : (rank == 3 ? 384 : 512);
}
inline constexpr int kSortingBlocks = 2;  // per multiprocessor
// Smaller blocks hide each other's barriers. One is cut into up to so many, while a scattered batch
// keeps this many points for each tile. Twice as many would take 4% from a large scattered grid's
// time, and add as much to a smooth one's.
inline constexpr int kMostSortingPieces = 4;
inline constexpr int kSortedPointsPerTile = 16;
inline constexpr int kMostBins = 2048;  // with more, few points of a scattered batch share one
// Tiles grow while an image has more than the first of these, and each multiprocessor has the
// second. That lengthens a scattered batch's runs, but fewer tiles hide each other's barriers. With
// several channels, smooth grids cannot afford to go below the third on a multiprocessor.
inline constexpr int kFewBins = 128;
inline constexpr int kManyTiles = 3;
inline constexpr int kLargeTiles = 2;
// That a thread of the second pass loads at once.
constexpr int parcels_in_flight(int element_bytes, int taps, int width) {
  return sorted_points(element_bytes, taps) / (width > 1 ? 2 : 1);
}
// Parcels need this many points in an image and in all. Their pages need this much of the mean
// tile's share, and this much of a whole tile's.
inline constexpr int kLeastImageParcels = 2048;
constexpr int least_parcels(int taps) { return taps == 1 ? 1 << 17 : 1 << 16; }
inline constexpr int kLeastParcelPagePercent = 150;
inline constexpr int kLeastWholePagePercent = 115;
// Where those do not fit, a linear filter still gains with them for this many of its tiles.
inline constexpr int kLeastParcelTilesPercent = 25;
// Nearest's may be shorter, down to this many points for each pixel of a tile. With fewer, merging
// the tile's parts costs more than gathering would.
inline constexpr int kLeastPagePoints = 10;
// With up to this many waves of batches, as many waves of blocks follow that only clear the grid's
// gradient, and fill the last.
inline constexpr int kClearingWaves = 4;

// --- Gathering nearest's gradient ---

// It takes this many elements in either gradient to repay a launch for the crowded tiles.
inline constexpr int kLeastGatheredValues = 3 << 18;
// An image needs as many points as for parcels. Fewer do if its pixels are wide, or if it is a
// volume, while it has gradients enough to repay a sorting block.
inline constexpr int kLeastImageValues = 1 << 13;
inline constexpr int kLeastGatheredPoints = 512;
inline constexpr int kDensestGather = 64;  // points to a pixel; more would crowd the smallest tile
// A scattered grid is faster with parcels, and a smooth one not much slower, while they hold up to
// this many bytes of gradients. That doubles from this many points to a pixel on, for so few
// channels, or for an image with so many points that a gather's tiles would outnumber the bins.
inline constexpr int kThinParcelBytes = 8;
inline constexpr int kDensePoints = 3;
inline constexpr int kDoubledChannels = 3;
inline constexpr int kDoubledPoints = 1 << 22;
// Parcels up to this wide, with a word or two for each channel, win where a chunk of an image's
// planes of gradients takes this much of L2. A grid with half as many points again as pixels has
// smaller tiles, which share more sectors. Wider ones cost a smooth grid more than they save.
inline constexpr int kWideParcelBytes = 24;
constexpr int most_gathered_percent(bool is_enlarged) { return is_enlarged ? 40 : 90; }
// Large blocks find more of each sector in use, but need more than a wave to end together.
inline constexpr int kGatheringThreads = 1024;  // per multiprocessor
inline constexpr int kSmallGather = 256;
inline constexpr int kLargeGather = 512;
// That a thread holds in its registers. An even grid fills this much of them, since a tile with
// more points reads the others twice.
constexpr int gathered_points(int element_bytes) { return element_bytes == 8 ? 3 : 6; }
inline constexpr int kGatheredPercent = 84;
inline constexpr int kLeastGatheredPixels = 64;  // or a scattered batch has too few points for each
// A dense grid's planes of gradients are many times the size of their images. Those that a block
// gathers take at most this much of L2, where a scattered grid must find them.
inline constexpr int kGatheredPlanesPercent = 50;
// Per multiprocessor, for the crowded tiles. Usually there are none.
inline constexpr int kBlocksAfterGather = 2;

// --- Pooling nearest's gradient ---

// A pixel's sums must fill most of a sector, or parcels are faster.
inline constexpr int kLeastPooledWords = 3;
// From so many points to a pixel on, the pool may take this much of L2. With fewer, it beats tiles
// only while it is small.
inline constexpr int kPooledDensity = 12;
inline constexpr int kPoolPercent = 30;
inline constexpr int kLeastPooledDensity = 4;
inline constexpr int kSmallPoolBytes = 2 << 20;
// With few channels, a pool of this size takes any grid with no more pixels to a point than this,
// if the points are enough to hide its extra launch from the host.
inline constexpr int kThinPoolChannels = 8;
inline constexpr int kThinPoolBytes = 4 << 20;
inline constexpr int kThinPoolPixelsPerPoint = 3;
inline constexpr int kLeastThinPoolPoints = 1 << 16;
// With more points than these, thin parcels are faster, or a gather whose planes are in the cache.
inline constexpr int kMostPooledParcels = 1 << 18;
inline constexpr int kMostPooledGathers = 1 << 19;
inline constexpr int kPoolThreads = 256;
// Per multiprocessor. More would take long to start, where few points touch the images.
inline constexpr int kAddingBlocks = 32;
// A thread adds to up to so many words of a pixel, so that few of them look at a point in vain.
// Those that share the words come in teams, which fill whole lines.
inline constexpr int kAddedColumns = 4;
inline constexpr int kAddingTeam = 16;
inline constexpr int kPoolLaneBits = 2;  // lanes that share a point's adjacent channels
// Points for a thread: in finding their pixels, and in adding their terms.
inline constexpr int kFoundPoints = 2;
inline constexpr int kPooledRun = 4;

// --- Chaining nearest's points ---

// One thread adds all of a pixel's points, so an image may have only this many. It may have more
// where there are enough gradients to keep the card busy meanwhile.
inline constexpr int kShortChain = 256;
inline constexpr int kFewChainedValues = 1 << 20;
inline constexpr int kLongChain = 512;
inline constexpr int kChainedPixelsPerPoint = 10;  // with more, the gradient is sparse
inline constexpr int kChainThreads = 256;
inline constexpr int kChainBlocks = 4;  // per multiprocessor
// A block stages about this much, with so many loads in flight for a thread. It takes more to write
// runs this long of adjacent channels, while so many blocks still share a multiprocessor.
inline constexpr int kStagedBytes = 24 << 10;
inline constexpr int kStagedInFlight = 8;
constexpr int chained_run_bytes(int element_bytes) { return element_bytes == 8 ? 256 : 128; }
inline constexpr int kLeastResidentChains = 2;

// --- Linking nearest's points ---

// A pixel must have so many bytes to repay its head, and is wide with twice as many. Between these
// numbers of points for 100 pixels, links beat both sorting terms and gathering them. A border
// makes crowds of the points outside the image, which a gather sums sooner in separate planes.
inline constexpr int kLeastLinkedBytes = 32;
struct Percents {
  int least, most;
};
constexpr Percents linked_percents(bool is_wide, bool has_adjacent_channels, bool gathers_border) {
  if (has_adjacent_channels) return is_wide ? Percents{4, 80} : Percents{10, 30};
  return {is_wide ? 4 : 10, gathers_border ? 20 : 30};
}
inline constexpr int kMostLinkedChannels = 1 << 16;  // a block clears all of a pixel's
inline constexpr int kLinkThreads = 256;
inline constexpr int kLinkedPoints = 2;  // for a thread
// One thread follows a chain, and waits for each link.
inline constexpr int kLongestChain = 16;
// Smaller slices cannot keep memory busy while they wait for their heads, and larger ones take
// their chains in too many turns.
inline constexpr int kSliceBytes = 16 << 10;
inline constexpr int kSlicePixels = 1024;
inline constexpr int kResidentSlices = 4;  // with more, finding the crowds' scales spills registers
// Blocks per multiprocessor for the crowds.
inline constexpr int kCrowdBlocks = 3;
inline constexpr int kDrainingBlocks = 2;
// Their points come so many to a thread, in up to so many rounds for a turn.
constexpr int crowd_points(int element_bytes) { return element_bytes == 8 ? 2 : 4; }
inline constexpr int kMostCrowdRounds = 8;
inline constexpr int kCrowdLaneBits = 3;  // lanes that share a point, and the sectors of its sums
inline constexpr int kSharedRaises = 4;   // as many crowds as meet at a corner, in a plane
// A crowd has up to so many rows, while all the rows have no more sums than this.
inline constexpr int kMostCrowdRows = 8;
inline constexpr int kSpreadSums = 1 << 16;

// --- Sparse gradients ---

// Sorting terms beats summing whole tiles up to this many for 100 elements. One channel, which
// shares its points with no other in a tile, may have so many terms more in all. A gather for
// several chunks of channels is harder to beat.
constexpr int most_terms_percent(int taps) { return taps == 1 ? 12 : 10; }
inline constexpr int kMostGatherableTermsPercent = 8;
inline constexpr int kExtraPlaneTerms = 750'000;
// For nearest with several chunks of channels, it also beats summing whole images of this many
// elements, with so many in all.
inline constexpr int kLeastSparseImage = 1 << 12;
inline constexpr int kLeastSparseBatch = 1 << 21;
// That a thread of either kernel holds.
constexpr int terms_per_thread(int element_bytes) { return element_bytes == 8 ? 4 : 8; }
inline constexpr int kTermSortingThreads = 512;
inline constexpr int kOwnerCounters = 2048;  // an image has fewer owners
// A warp merges its terms if so many lanes have the same element as a neighbour.
inline constexpr int kLeastTwins = 8;
inline constexpr int kOwnerThreads = 256;
inline constexpr int kSummingThreads = kOwnerThreads - kWarpSize;
// On a multiprocessor: as many as the registers allow, and as many as small problems are cut into.
inline constexpr int kResidentOwners = 5;
inline constexpr int kLeastOwners = 3;
// An owner has at most so many stripes, and terms for this much of its registers on average.
inline constexpr int kStripeBytes = 2048;
inline constexpr int kOwnerStripes = 32;
inline constexpr int kHeldTermsPercent = 85;
inline constexpr int kCellsPercent = 125;  // of the terms that it holds
// Stripes that an owner has under way while it sums. One with very many is faster with none.
inline constexpr int kStripesInFlight = 2;
inline constexpr int kMostEarlyStripes = 64;
// The grid's gradient goes last, with the little cache that owners leave, up to so many for a
// point.
inline constexpr int kMostLateLoads = 12;

// --- Affine grids ---

inline constexpr int kAffineThreads = 256;
// Points per thread in a tile, which then takes 16 or 24 KB, so that a multiprocessor holds eight.
constexpr int affine_steps(int element_bytes) { return 32 / element_bytes; }
// Points that one block sums. Several tiles spread the cost of its reduction.
inline constexpr int kReducePoints = 8192;

}  // namespace millrace::sample::tuning
