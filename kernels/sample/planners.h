// The parts of the CUDA plan: plan_patches.cpp and plan_residence.cpp have the kernels that read
// images, plan_tiles.cpp, plan_waves.cpp, plan_pages.cpp, plan_lists.cpp, plan_pool.cpp,
// plan_chains.cpp and links/plan.cpp those that write their gradient.
#pragma once

#include "plan.h"

namespace millrace::sample {

inline bool has_adjacent_channels(const View& images) {
  return images.shape[1] > 1 && images.strides[1] == 1;
}

inline int chunks_of(const Problem& problem) {
  return std::max(ceil_div(problem.channels, tuning::kChunk), 1);
}

// Few enough gradients for one launch.
inline bool has_few_values(const Problem& problem) {
  return problem.all_points() <= tuning::kMostValuesInOneLaunch / problem.channels;
}

// Of the lanes that share a pixel in the backward, if each has a chunk of adjacent channels.
inline int lane_bits_for(const Problem& problem, const View& images, int most) {
  return has_adjacent_channels(images) ? std::min(ceil_log2(chunks_of(problem)), most) : 0;
}
// The same for a cubic, in both passes: up to a cache line's worth.
int cubic_lane_bits(const Problem& problem, const View& images);

// Small planes that are read many times over, as in deformable attention, whose grids are
// scattered.
bool is_oversampled(const Problem& problem, const View& images);

Runs plan_runs(const Problem& problem, const View& input, const View& output, const Device& device);
Status plan_forward_patches(const View& input, const Device& device, GridSamplePlan& plan);
Status plan_backward_patches(const View& input, const Device& device, GridSampleBackwardPlan& plan);

Residence plan_forward_residence(const Problem& problem, const View& input, const View& output,
                                 const Device& device);
Residence plan_backward_residence(const Problem& problem, const View& input, const Device& device);

Status plan_tiles(const Problem& problem, const View& grad_output, const Device& device,
                  Tiles& tiles);

struct TileLimits {
  int sharing;  // tiles on a multiprocessor
  i64 pixels = kMaxPoints;
};

// The pixels that so many points of an even grid fall on.
inline i64 pixels_with(const Problem& problem, i64 points) {
  const double density =
      static_cast<double>(volume(problem.target)) / static_cast<double>(volume(problem.source));
  return static_cast<i64>(std::min<double>(static_cast<double>(points) / density, kMaxPoints));
}

// For the lanes and the depth that `tiles` comes with.
Status plan_listed_tiles(const Problem& problem, const View& grad_output, TileLimits limits,
                         const Device& device, Tiles& tiles);
// Gives nearest's listed tiles the greatest even height within their limits.
void fit_height(const Problem& problem, DType dtype, TileLimits limits, const Device& device,
                Tiles& tiles);
// Changes only the height of listed tiles.
void fit_height_to_waves(const Problem& problem, DType dtype, TileLimits limits,
                         const Device& device, Tiles& tiles);
// Changes their whole shape, and their blocks. Returns false if that would not pay.
bool fit_tiles_to_waves(const Problem& problem, const View& grad_output, const Device& device,
                        Tiles& tiles);

// No footprint is wider, so none touches over two tiles along an axis.
inline int least_tile_bits(const Problem& problem) {
  return problem.mode == SampleMode::kNearest ? 1 : 2;
}
// Shared memory for each of the blocks that share a multiprocessor.
int tile_bytes(int sharing, const Device& device);
// Sets the pitches for a tile's extent, and returns the bytes of its sums.
i64 lay_out_sums(const Problem& problem, DType dtype, Tiles& tiles);
// Sets all else that follows from the extent, but for the blocks' threads.
void count_tiles(const Problem& problem, DType dtype, Tiles& tiles);
void widen_blocks(const Problem& problem, int least_threads, Tiles& tiles);

Blanks plan_blanks(const Problem& problem, const View& grad_input, const Tiles& tiles);

// The longest list that one block sums sooner than several do.
i64 most_lone_points(const GridSampleBackwardPlan& plan, const Device& device);
// Of the points of an even grid: the mean tile's, and all that reach one which no edge cuts short.
i64 mean_share(const GridSampleBackwardPlan& plan);
i64 full_share(const GridSampleBackwardPlan& plan);
// Reserves pages of `least` entries or more that keep the promise about the workspace. Returns
// whether any do. The first `parcel_tiles` have parcels; for nearest, all or none.
bool fit_pages(i64 least, const View& grad_input, const Device& device,
               GridSampleBackwardPlan& plan, i64 parcel_tiles = 0);
// Whether 32 bits number all the entries.
bool is_countable(const Tiles& tiles);

inline int least_gathered_points(const Problem& problem, int lane_bits) {
  using namespace tuning;
  if (lane_bits < kWideLaneBits && problem.rank == 2) return kLeastImageParcels;
  return std::clamp(ceil_div(kLeastImageValues, problem.channels), kLeastGatheredPoints,
                    kLeastImageParcels);
}
// Whether the problem is one for gather.cuh.
inline bool pays_to_gather(const Problem& problem, int lane_bits) {
  const i64 points = volume(problem.target);
  const i64 larger = problem.batch * std::max(points, volume(problem.source));
  return problem.mode == SampleMode::kNearest &&
         points >= least_gathered_points(problem, lane_bits) &&
         points / tuning::kDensestGather <= volume(problem.source) &&
         larger >= ceil_div(tuning::kLeastGatheredValues, problem.channels);
}
// Whether the points are so many that sorting them costs less than atomics on a scattered grid.
bool lists_beat_pool(const GridSampleBackwardPlan& plan, int element_bytes, const Device& device);
Status plan_lists(const GridSampleBackwardArgs& args, const Device& device,
                  GridSampleBackwardPlan& plan);

// None, unless they are the same all over an image.
std::optional<PointSteps> steps_of(const GridSampleBackwardArgs& args, const Problem& problem);

std::optional<Chains> plan_chains(const GridSampleBackwardArgs& args, const Problem& problem,
                                  const Device& device);
std::optional<Linking> plan_links(const GridSampleBackwardArgs& args, const Problem& problem,
                                  const Device& device, Workspace& workspace);
std::optional<Pooling> plan_pool(const GridSampleBackwardArgs& args, const Problem& problem,
                                 const Device& device, Workspace& workspace);

}  // namespace millrace::sample
