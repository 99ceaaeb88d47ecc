// Planning the kernels that read images from global memory, a patch of points to a block.
#include <algorithm>
#include <bit>

#include "planners.h"

namespace millrace::sample {

using namespace tuning;

namespace {

// Whether pieces of this length cover an axis with at most an eighth to spare.
bool fits(int size, int piece) { return round_up(i64{size}, piece) <= size + size / 8; }

// What sets one kernel's patches apart from another's.
struct PatchRules {
  int threads;
  int lanes;
  int lane_channels;  // that each works on at once
  int steps;
  int flat_row;  // a patch's width in separate 2-D planes
  int warp_row;
  int whole_row = kWholeRow;
};

int warp_row_for(const View& images) {
  return images.element_bytes == 8 ? kShortWarpRow : kWarpRow;
}

// Short, ragged rows are taken whole, and a small block would have too few of them to share pixels.
int filtering_threads(const Problem& problem, int warp_row) {
  const int row = problem.target[0];
  return row <= kSmallPatchThreads && row % warp_row != 0 ? kPatchThreads : kSmallPatchThreads;
}

// The outermost axis that the steps fit, or else the longest.
int step_axis_for(const Problem& problem, int steps) {
  for (int a = problem.rank - 1; a >= 0; --a) {
    if (fits(problem.target[a], steps)) return a;
  }
  return static_cast<int>(std::ranges::max_element(problem.target) - problem.target.begin());
}

// A patch of points for all of their channels.
Patches shape_patches(const Problem& problem, const PatchRules& rules) {
  Patches patches;
  patches.steps = rules.steps;
  const int axis = patches.step_axis = step_axis_for(problem, rules.steps);
  Index size = problem.target;  // in threads
  size[axis] = ceil_div(size[axis], rules.steps);

  // Short rows are taken whole, so that a warp runs on from one into the next.
  int left = rules.threads / rules.lanes;
  Index extent{};
  int low_x = 0;
  if (rules.lanes > 1) {
    low_x = extent[0] = even_piece(size[0], std::min(left, left > kVolumeRow ? kVolumeRow : 8));
  } else if (size[0] <= std::min(rules.whole_row, left) && size[0] % rules.warp_row != 0) {
    low_x = extent[0] = size[0];
  } else {
    extent[0] = problem.rank == 2 ? rules.flat_row : kVolumeRow;
    while (extent[0] > rules.warp_row && !fits(size[0], extent[0])) extent[0] /= 2;
    low_x = rules.warp_row;
  }
  for (const int a : {1, 2}) {
    left /= extent[a - 1];
    extent[a] = even_piece(size[a], left);
  }
  left /= extent[2];
  const int widening = even_piece(ceil_div(size[0], extent[0]), left);
  extent[0] *= widening;
  patches.images = std::min(left / widening, problem.batch);
  if (extent[1] == 1) low_x = extent[0];

  patches.lanes = Divisor(rules.lanes);
  patches.low_x = Divisor(low_x);
  patches.rows = Divisor(extent[1]);
  patches.high_x = Divisor(extent[0] / low_x);
  patches.slices = Divisor(extent[2]);
  patches.threads = round_up(rules.lanes * static_cast<int>(volume(extent)) * patches.images, 32);
  patches.step[axis] = extent[axis];
  patches.step_length = Divisor(extent[axis]);
  extent[axis] *= rules.steps;
  patches.extent = extent;
  patches.blocks = ceil_div(problem.batch, patches.images);
  for (int a = 0; a < 3; ++a) {
    patches.counts[a] = Divisor(ceil_div(problem.target[a], extent[a]));
    patches.blocks *= patches.counts[a].value;
  }
  patches.round_channels = rules.lanes * rules.lane_channels;
  return patches;
}

Status number_blocks(const Problem& problem, Patches& patches) {
  MILLRACE_TRY(check_blocks(patches.blocks));
  patches.count =
      Divisor(i64{patches.counts[0].value} * patches.counts[1].value * patches.counts[2].value);
  const i64 groups = std::max<i64>(ceil_div(i64{problem.channels}, patches.group_channels), 1);
  patches.groups = Divisor(groups);
  patches.blocks *= groups;
  return check_blocks(patches.blocks);
}

// Lanes that share the vectors of a pixel: up to a cache line's worth, and evenly loaded.
int vector_lanes(const Problem& problem, const View& input, int width) {
  const int loads = problem.channels / width;
  const int most = kLaneGroupBytes / (width * input.element_bytes);
  const int rounds = problem.mode == SampleMode::kNearest ? 1 : kVectorsPerLane;
  return even_piece(loads, std::min(most, ceil_div(loads, rounds)));
}

// Lanes that share a channels-last pixel in the backward. Each finds the point for itself.
int surveying_lanes(const Problem& problem, const View& input) {
  if (problem.mode == SampleMode::kCubic) return 1 << cubic_lane_bits(problem, input);
  if (!has_adjacent_channels(input)) return 1;
  const i64 wanted = ceil_div(i64{problem.channels} * input.element_bytes, kSurveyedLaneBytes);
  const int most = kSurveyedRoundBytes / (kChunk * input.element_bytes);
  return static_cast<int>(std::bit_floor(std::min<u64>(wanted, most)));
}

Status plan_sampling(const GridSamplePlan& plan, const View& input, const Device& device, int width,
                     Patches& patches) {
  const Problem& problem = plan.problem;
  // Rows are often turned by a transform, and a cubic's 64 loads suffer most if they are.
  const bool is_tricubic = problem.mode == SampleMode::kCubic && problem.rank == 3;
  const bool fears_turns = plan.is_affine || is_tricubic;
  const bool is_nearest = problem.mode == SampleMode::kNearest;
  const bool has_narrow_patches = fears_turns && !is_nearest;
  const int warp_row = fears_turns ? kShortWarpRow : warp_row_for(input);
  const int threads =
      is_nearest || is_tricubic ? kPatchThreads : filtering_threads(problem, warp_row);
  patches = shape_patches(problem, {.threads = threads,
                                    .lanes = width > 1 ? vector_lanes(problem, input, width) : 1,
                                    .lane_channels = width,
                                    .steps = points_at_once(width * input.element_bytes,
                                                            problem.rank, taps_of(problem.mode)),
                                    .flat_row = has_narrow_patches ? kTurnedRow : kSamplingRow,
                                    .warp_row = warp_row,
                                    .whole_row = has_narrow_patches ? kWholeTurnedRow : kWholeRow});

  // Channels are split to make up the blocks, and to keep neighbouring blocks on the same planes.
  const int rounds = ceil_div(problem.channels, patches.round_channels);
  const i64 one_each = i64{device.multiprocessors} * kPatchThreads / threads;
  const i64 wanted = one_each * kSamplingBlocks;
  const i64 resident = one_each * sampling_patches(input.element_bytes, 2);
  const i64 all_rounds = std::min(patches.blocks, kMaxGrid) * rounds;
  const i64 least = std::clamp<i64>(all_rounds / resident, 1, kLeastRounds);
  const i64 most = std::clamp<i64>(all_rounds / wanted, least, kMostRounds);
  patches.group_channels = even_piece(rounds, most) * patches.round_channels;
  patches.prefetches = problem.rank == 2 && problem.channels > 1 && problem.channels <= kChunk;
  MILLRACE_TRY(number_blocks(problem, patches));

  if (plan.is_affine || patches.count.value == 1 || patches.blocks < device.multiprocessors)
    return {};
  const i64 held =
      i64{device.l2_bytes} * kPassPercent / 100 / input.element_bytes / volume(problem.source);
  const bool has_passes = held < patches.group_channels && patches.count.value > resident &&
                          i64{patches.count.value} * patches.group_channels <= kMaxGrid;
  patches.pass_channels = patches.group_channels;
  if (has_passes)
    patches.pass_channels = even_piece(patches.group_channels, std::max<i64>(held, 1));
  patches.passes = ceil_div(patches.group_channels, patches.pass_channels);
  patches.longest_axis =
      static_cast<int>(std::ranges::max_element(problem.source) - problem.source.begin());
  return {};
}

}  // namespace

int cubic_lane_bits(const Problem& problem, const View& images) {
  // Lanes that have no vectors look up each of their lines once for every channel of a chunk.
  const int bytes = problem.channels % kChunk == 0 ? kLaneGroupBytes : kLaneGroupBytes / 2;
  return lane_bits_for(problem, images, ceil_log2(bytes / (kChunk * images.element_bytes)));
}

Status plan_forward_patches(const View& input, const Device& device, GridSamplePlan& plan) {
  const int width = plan.problem.channels == 2 ? 2 : vector_width(input.element_bytes);
  if (has_adjacent_channels(input) && plan.problem.channels % width == 0) {
    MILLRACE_TRY(plan_sampling(plan, input, device, width, plan.vector_patches));
  }
  return plan.runs.blocks > 0 ? Status{} : plan_sampling(plan, input, device, 1, plan.patches);
}

Runs plan_runs(const Problem& problem, const View& input, const View& output,
               const Device& device) {
  const i64 all_points = problem.all_points();
  if (!has_adjacent_channels(input) || !output.is_channels_last() || all_points > kMaxPoints)
    return {};
  const int taps = taps_of(problem.mode);
  const bool has_pairs =
      input.element_bytes == 2 && taps == 2 && problem.channels >= kLeastPairedChannels;
  const int width = has_pairs ? 2 : 1;
  const int parts = ceil_div(problem.channels, width);
  // The size of a Stencils for one point: an address, the flags and the weights.
  const int weights = taps * taps * std::min(problem.rank == 3 ? taps : 1, 2);
  const int bytes = 16 + weights / 2 * 2 * std::max(input.element_bytes, 4);
  const i64 most = std::min(run_bytes(input.element_bytes) / input.element_bytes / problem.channels,
                            kRunStencilBytes / bytes);
  i64 points = std::max<i64>(std::min(most, all_points / (device.multiprocessors * kLeastRuns)),
                             ceil_div(kPatchThreads, parts));
  points = static_cast<i64>(std::bit_floor(static_cast<u64>(points)));
  return {ceil_div(all_points, points),    static_cast<u32>(points),
          static_cast<u32>(all_points),    width,
          Divisor(volume(problem.target)), Divisor(parts)};
}

Status plan_backward_patches(const View& input, const Device& device,
                             GridSampleBackwardPlan& plan) {
  const Problem& problem = plan.problem;
  Patches& patches = plan.patches;
  // A point's channels are summed within a warp, so few points are spread over more lanes.
  const i64 points = problem.all_points();
  const i64 resident_threads = i64{device.multiprocessors} * device.threads_per_multiprocessor;
  const i64 spread =
      std::min<i64>({resident_threads / (kSpreadShare * points), chunks_of(problem), 32});
  const int lanes = std::max(surveying_lanes(problem, input), 1 << ceil_log2(spread));
  const bool are_cached =
      input.count() <= i64{device.l2_bytes} * kCachedImagesPercent / 100 / input.element_bytes;
  // A thread with many rounds has less need of steps to spread its start.
  const bool is_linear = problem.mode == SampleMode::kLinear;
  const int few_rounds = is_linear && has_adjacent_channels(input) ? kFewPixelRounds : 1;
  const int least_blocks =
      chunks_of(problem) > lanes * few_rounds ? kBlocksToFill : blocks_to_step(are_cached);
  const i64 steps = points / kPatchThreads * lanes / least_blocks / device.multiprocessors;
  const bool may_be_small = is_linear && plan.tiles.is_listed;
  const int warp_row = warp_row_for(input);
  const int threads = may_be_small ? filtering_threads(problem, warp_row) : kPatchThreads;
  patches = shape_patches(problem, {.threads = threads,
                                    .lanes = lanes,
                                    .lane_channels = kChunk,
                                    .steps = static_cast<int>(std::clamp<i64>(steps, 1, kMaxSteps)),
                                    .flat_row = surveying_row(threads),
                                    .warp_row = warp_row});
  patches.group_channels = std::max(problem.channels, 1);
  return number_blocks(problem, patches);
}

}  // namespace millrace::sample
