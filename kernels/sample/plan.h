// Which kernels serve a call, and how its work is cut up for them.
#pragma once

#include <variant>

#include "../core/context.h"
#include "../core/divisor.h"
#include "../core/status.h"
#include "links/plan.h"
#include "numbering.h"
#include "plan_affine.h"
#include "pool_rows.h"
#include "problem.h"
#include "sparse/plan.h"
#include "tuning.h"

namespace millrace::sample {

// How a kernel reads the images.
enum class Access : u8 {
  kStrided,
  kRows,         // neighbours along x are adjacent, so their offsets are constants
  kThinRows,     // the same, and one thread takes all of a point's channels in one chunk
  kTwoRows,      // the same, for up to two channels
  kThinPixels,   // one chunk of adjacent channels, at any alignment
  kLoosePixels,  // several chunks of them
  kPixels,       // runs of channels are whole, aligned vectors
  kPairs,        // a pixel is one aligned vector of two channels
  kLoosePairs,   // two adjacent channels, at any alignment
  kShared,       // rows in shared memory
  kWoven,        // the same, with a pixel of several planes in one vector
};

// How the kernels that read images deal points to threads. From the lowest up, the digits of a
// thread's index give its lane among those that share a point, then x, y, more of x, z and the
// image. Each thread takes `steps` points along one axis. A block's digits give its patch, its
// group of channels and its images.
struct Patches {
  Divisor lanes, low_x, rows, high_x, slices;
  int images = 1;
  int threads = 0;
  int steps = 1;
  Index step{};  // from one of those points to the next
  int step_axis = 0;
  Divisor step_length;
  Index extent{};
  std::array<Divisor, 3> counts;
  Divisor count;           // in an image
  int round_channels = 0;  // that a point's lanes work on at once
  int group_channels = 0;  // that one block works on
  Divisor groups;
  i64 blocks = 0;
  // If the grid is scattered, a group goes through in this many passes of so many channels. With no
  // passes, the kernel does not look.
  int passes = 0;
  int pass_channels = 0;
  int longest_axis = 0;     // of the image, along which it looks
  bool prefetches = false;  // all the channels, before it reads the first
};

// How the forward kernel for unaligned channels-last images cuts up all the batch's points.
struct Runs {
  i64 blocks = 0;  // 0 if the problem is not of this class
  u32 points = 0;  // in a run
  u32 all_points = 0;
  int width = 1;  // channels that a thread takes at once
  Divisor image_points, pixel_parts;
};

// How the kernels that hold whole planes in shared memory divide an image.
struct Residence {
  i64 blocks = 0;    // 0 if the problem is not of this class
  int width = 1;     // planes that are woven together
  int channels = 0;  // held at once
  Divisor groups;    // of that many channels
  Divisor parts;     // of the points
  int part_points = 0;
  Divisor slots;  // threads with different points
  Divisor run;    // of those, whose points in the forward are one stretch of the output
  int lanes = 1;  // threads with the same points, and different channels
  // In the forward, a block takes this many parts, and the first few blocks take one more.
  u32 block_parts = 0;
  u32 longer_blocks = 0;
};

// Of a volume or a cubic, so many rows fall outside a tile that it pays to leave them out: lanes
// that sit out take no part in the bank conflicts, which are most of the cost.
constexpr bool leaves_rows_out(int rank, int taps) { return rank == 3 || taps == 4; }
// The cells that a tile has beyond its edges along this axis, for the other taps.
constexpr int margin_of(int rank, int taps, int axis) {
  return axis == 0 || !leaves_rows_out(rank, taps) ? taps - 1 : 0;
}

// How grad_input is cut into tiles, each summed in one block's shared memory.
struct Tiles {
  bool is_listed = false;     // otherwise an image is one tile, and its block walks all its points
  bool are_gathered = false;  // unless they are crowded
  Index extent{};
  std::array<Divisor, 3> sides;  // the same, to divide by
  std::array<Divisor, 3> counts;
  i64 count = 0;       // in the whole batch
  int lane_bits = 0;   // threads that share a point
  int depth = 0;       // channels per thread
  Divisor groups;      // of channels, each with blocks of its own
  Divisor stretch;     // of tiles whose blocks go through one group before the next
  int cell_words = 0;  // one thread's sums at one pixel, and their flags
  Index pitch{};       // of the cells in shared memory, in bytes
  i64 blocks = 0;
  int threads = 0;
  int slots = 0;        // points that they work on at once
  int spread_bits = 0;  // a warp's points are 2^spread_bits apart in the list
  int layers = 0;       // of the tile, along its outermost axis, that they write together
  int layer_pixels = 0;
  int shared_bytes = 0;
  Divisor page;         // entries of a list
  u32 lone = 0;         // points that one block sums, a page at most; a tile with more is crowded
  Divisor part, parts;  // of a crowded tile's page: the points that one block sums, and how many
  u32 spare_pages = 0;
  u32 uneven = ~0U;  // in a list of so many points, they may queue at the same sums

  // Which tile, and which group of its channels.
  [[nodiscard]] MILLRACE_HOST_DEVICE std::array<u32, 2> job_of(u32 number,
                                                               const Divisor& together) const {
    const auto [stack, tile] = together.divmod(number);
    const auto [stretches, group] = groups.divmod(stack);
    return {stretches * together.value + tile, group};
  }
};

// How a tile with no points is cut into runs of adjacent elements, to be cleared.
struct Blanks {
  bool has_pixels = false;  // a run holds all their channels; otherwise it lies in one plane
  int axes = 0;             // that it goes along
  Divisor lanes;            // that share it
  Divisor runs;             // in a plane
  Numbering starts;         // of those
};

// How points are dealt to the blocks that sort them into parcels.
struct Batches {
  i64 blocks = 0;           // 0 if the lists come from the other first pass
  i64 clearing_blocks = 0;  // behind those; with none, they clear nearest's grad_grid themselves
  int threads = 0;
  int points = 0;  // in a batch
  int shared_bytes = 0;
  Divisor count;  // in an image
  u32 last_point = 0;
  u32 image_tiles = 0;
  bool has_bins = false;     // unless an image has too many tiles, which only nearest allows
  bool writes_grid = false;  // unless the strides of its gradient call for the other first pass
  PointSteps steps;
  u32 grad_grid_step = 0;
  u32 pages = 0;  // of the lists, that hold parcels

  // Or, to be gathered, only places and numbers.
  [[nodiscard]] MILLRACE_HOST_DEVICE bool has_parcels() const { return pages > 0; }
};

// The plan's tiles are all that scatter.cuh needs.
struct Scattering {};

// How the blocks that gather nearest's gradient share the tiles.
struct Gathering {
  Tiles tiles;  // those of the plan, with other blocks
};

// Numbers the pairs of a place and a channel, in the order of a tensor's memory.
struct Order {
  Divisor inner;
  bool has_inner_channels;

  [[nodiscard]] MILLRACE_HOST_DEVICE std::array<u32, 2> split(u32 number) const {
    const auto [outer, rest] = inner.divmod(number);
    return {has_inner_channels ? outer : rest, has_inner_channels ? rest : outer};
  }

  [[nodiscard]] MILLRACE_HOST_DEVICE u32 number_of(u32 place, u32 channel) const {
    return place * (has_inner_channels ? inner.value : 1) +
           channel * (has_inner_channels ? 1 : inner.value);
  }
};

// How nearest's gradient is summed without tiles. Each point has a seat, and an image's seats are
// whole runs.
struct Pooling {
  u32 points = 0;  // of an image
  u32 seats = 0;   // of the batch
  Divisor image_seats, image_pixels;
  Numbering source;
  int lane_bits = 0;  // threads that read a point's gradients, in finding the scales
  i64 adding_blocks = 0;
  u32 columns = 0;  // the words of a pixel's sums
  Divisor adders;   // threads that share those
  Order writing;    // with a lane for each chunk of channels
  PointSteps steps;
  Slot<u32> exponents;  // from here up to pixels, the workspace starts as zeros
  PoolRows rows;
  Slot<u32> pixels;
};

// How nearest's gradient is summed along chains of points. A block takes one group of an image's
// channels.
struct Chains {
  static constexpr int kPointBytes = 4;

  i64 blocks = 0;
  int threads = 0;  // a power of two
  size_t shared_bytes = 0;
  u32 points = 0;  // of an image
  u32 pixels = 0;
  u32 channels = 0;  // of a group
  Divisor lanes;     // each with a chunk of those
  Divisor groups;
  Numbering source;
  PointSteps steps;
  Order staging;
  Order summing;  // of pixels and lanes
};

// Where a block of a batch sends its points of one tile. They reach into a second page at most.
struct alignas(16) Bin {
  u32 first, second;  // in each page, the entry of a point less its slot
  u32 turn;           // the first slot in the second page
  u32 mark;           // the bits of a Mark
};

// Beside a bin, a tile has a word of counts and one for an exponent. So do the points with no tile.
constexpr i64 tally_bytes(i64 tiles) { return (tiles + 1) * i64{sizeof(Bin) + 2 * sizeof(u32)}; }

// An image's tiles are numbered in this many bits.
inline constexpr int kParcelTileBits = 20;
// From here on, entries stand for points that touch no tile.
inline constexpr u32 kNoEntry = 0xffff0000;

// What is known of the points in a tile's list.
struct alignas(8) Standing {
  u32 points;
  u32 largest_exponent;  // of their finite gradients
};

struct TileRecord {
  Standing standing;
  u64 merged_end;  // of its sums, if it is crowded; 0 until a block asks for them
};

// What crowded tiles have claimed.
struct alignas(32) Claims {
  u64 merged_words;
  u32 pages;  // their first ones too
};

// 32-bit words of a fixed-point sum in one block's cells, and of a crowded tile's merged sum.
constexpr int sum_words(DType dtype) {
  if (dtype == DType::kF16) return 1;
  return dtype == DType::kF64 ? 3 : 2;
}
constexpr int merged_words(int element_bytes) { return element_bytes == 8 ? 4 : 3; }

// A merged sum has room for a list's points times its parts, up to two to this.
inline constexpr int kMergedCountBits = 50;
// A crowded tile's merged sums take whole vectors of this many words.
inline constexpr int kMergedGrain = 4;

// The one-word sums of a cell's `depth` channels each count their carries in this many spare bits.
constexpr int carry_bits(int depth) { return 24 / depth; }

// Terms that a block's sum has room for.
constexpr i64 most_block_terms(DType dtype, int depth) {
  return i64{1} << (sum_words(dtype) == 1 ? 9 + carry_bits(depth) : 19);
}

// How terms reach their sums. Only the first two ways have tiles.
using Route = std::variant<Scattering, Gathering, SparsePlan, Pooling, Linking, Chains>;

struct GridSamplePlan {
  Workspace workspace;
  Problem problem;
  bool is_affine = false;  // the grid argument holds transforms
  Patches patches;
  Patches vector_patches;  // if runs of channels turn out to be aligned; no blocks if they cannot
  Runs runs;
  Residence residence;
};

struct GridSampleBackwardPlan {
  Workspace workspace;
  Problem problem;
  Numbering numbering;
  Patches patches;
  Residence residence;
  Tiles tiles;
  Blanks blanks;
  Batches batches;
  Route route;
  bool is_one_launch = false;         // the two passes are independent, and run side by side
  Slot<std::byte> partial_gradients;  // of the grid, between groups of resident channels
  Slot<Claims> claims;  // from here up to crowded_pages, the workspace starts as zeros
  Slot<TileRecord> records;
  u32 record_spacing = 1;  // in records
  Slot<u64> page_keys;
  Slot<u32> crowded_pages;
  i64 most_crowded_pages = 0;
  Slot<u32> entries;
  Slot<std::byte> places, gradients;  // of the parcels; a gather has only places
  Slot<u32> merged;

  template <class Way>
  [[nodiscard]] bool takes() const {
    return std::holds_alternative<Way>(route);
  }
};

using WarpAffinePlan = GridSamplePlan;

// warp_affine runs as a grid_sample whose plan says that the grid holds transforms.
inline GridSampleArgs as_grid_sample(const WarpAffineArgs& args) {
  return {args.input,
          args.theta,
          args.output,
          args.mode,
          args.padding,
          args.align_corners,
          Coordinates::kNormalized};
}

Status make_plan(const GridSampleArgs& args, const Device& device, GridSamplePlan& plan);
Status make_plan(const GridSampleBackwardArgs& args, const Device& device,
                 GridSampleBackwardPlan& plan);
Status make_plan(const WarpAffineArgs& args, const Device& device, WarpAffinePlan& plan);

}  // namespace millrace::sample
