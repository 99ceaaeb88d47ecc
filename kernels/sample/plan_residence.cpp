// Planning the kernels that hold whole planes in shared memory.
#include <algorithm>

#include "planners.h"

namespace millrace::sample {

using namespace tuning;

namespace {

// Whether the axes from `first` on are compact and in row-major order.
bool is_dense_from(const View& images, int first) {
  i64 stride = 1;
  for (int a = images.rank - 1; a >= first; stride *= images.shape[a--]) {
    if (images.shape[a] > 1 && images.strides[a] != stride) return false;
  }
  return true;
}

// How many planes, of those that there are, fit each of the blocks that share a multiprocessor.
// They take room `width` at a time.
int fitting_planes(const Problem& problem, const View& input, const Device& device, int sharing,
                   int width = 1) {
  constexpr int kSystemBytes = 1024;
  constexpr int kSkewBytes = 16;
  const int bytes = std::min(device.shared_bytes_per_multiprocessor / sharing - kSystemBytes,
                             device.shared_bytes_per_block);
  const i64 planes = (bytes - kSkewBytes) / input.element_bytes / volume(problem.source);
  return static_cast<int>(std::min<i64>(planes / width * width, problem.channels));
}

// Holds at most `channels` at once, in groups of even size.
Residence grouped(const Problem& problem, int channels, int width = 1) {
  Residence residence;
  residence.width = width;
  residence.channels =
      width * even_piece(ceil_div(problem.channels, width), ceil_div(channels, width));
  residence.groups = Divisor(ceil_div(problem.channels, residence.channels));
  return residence;
}

bool pays_to_weave(const Problem& problem, const View& input, const Device& device) {
  return can_weave(input.element_bytes, taps_of(problem.mode)) &&
         problem.channels >= kLeastWovenChannels &&
         fitting_planes(problem, input, device, 1, kWovenPlanes) > 0;
}

// Each point is then located anew for every channel.
bool pays_to_stage_singly(const Problem& problem, const View& input) {
  if (problem.mode == SampleMode::kCubic)
    return problem.rank == 3 || 2 * volume(problem.target) <= volume(problem.source);
  return problem.mode == SampleMode::kLinear && is_oversampled(problem, input) &&
         problem.channels <= most_single_planes(input.element_bytes);
}

}  // namespace

bool is_oversampled(const Problem& problem, const View& images) {
  return problem.rank == 2 && !has_adjacent_channels(images) &&
         volume(problem.target) >= kResidentDensity * volume(problem.source);
}

Residence plan_forward_residence(const Problem& problem, const View& input, const View& output,
                                 const Device& device) {
  const i64 pixels = volume(problem.source);
  const i64 points = volume(problem.target);
  if (!is_dense_from(input, 1) || !is_dense_from(output, 2) || points > kMaxPoints / 2 ||
      output.count() < kLeastResidentValues ||
      points * most_pixels_per_point(input.element_bytes, taps_of(problem.mode)) < pixels) {
    return {};
  }
  // With one load for each point, staging gains only on a scattered grid, and little.
  if (problem.mode == SampleMode::kNearest && problem.channels == 1) return {};
  const int width = pays_to_weave(problem, input, device) ? kWovenPlanes : 1;
  int sharing = kMostResidentBlocks;
  const int ample = std::min(problem.channels, kAmpleChannels * (width > 1 ? 2 : 1));
  while (sharing > 1 && fitting_planes(problem, input, device, sharing, width) < ample)
    sharing /= 2;
  const int fitting = fitting_planes(problem, input, device, sharing, width);
  const int fewest = pays_to_stage_singly(problem, input)
                         ? 1
                         : fewest_channels(input.element_bytes, taps_of(problem.mode));
  if (fitting < std::min(problem.channels, fewest)) return {};

  // A part is one turn of the block. Threads that its points leave over take other channels.
  const int threads = resident_threads(input.element_bytes) / sharing;
  const int at_once = points_at_once(input.element_bytes, problem.rank, taps_of(problem.mode));
  const i64 turns = ceil_div(points, i64{threads} * at_once);
  int slots = static_cast<int>(ceil_div(points, turns * at_once));
  if (slots > threads / 2) slots = round_up(slots, 32);
  const i64 parts = ceil_div(points, i64{slots} * at_once);

  // There should be enough parts to share out evenly.
  const i64 wave = i64{device.multiprocessors} * sharing;
  const i64 plane_parts = parts * problem.batch * problem.channels;
  const i64 least = std::min<i64>(kAmpleChannels * (threads / slots), ceil_div(plane_parts, wave));
  const auto channels = static_cast<int>(
      std::min<i64>(fitting, std::max(plane_parts / (kPartsPerBlock * wave), least)));

  Residence residence = grouped(problem, channels, width);
  const i64 all_parts = parts * problem.batch * residence.groups.value;
  if (all_parts > kMaxGrid) return {};
  // Blocks that each stage all of a few large planes, for some of their points, mostly wait.
  const bool is_restaged = fitting < ample && 2 * residence.channels > fitting &&
                           all_parts / parts * kMostStagings <= std::min(all_parts, wave);
  if (is_restaged && problem.rank == 2 && problem.mode != SampleMode::kCubic &&
      !is_oversampled(problem, input))
    return {};
  residence.parts = Divisor(parts);
  residence.part_points = slots * at_once;
  residence.slots = Divisor(slots);
  residence.run = Divisor(slots % kWarpSize == 0 ? kWarpSize : slots);
  residence.lanes = std::min(threads / slots, residence.channels / width);
  residence.blocks = turns == 1 ? all_parts : std::min(all_parts, wave);
  residence.block_parts = static_cast<u32>(all_parts / residence.blocks);
  residence.longer_blocks = static_cast<u32>(all_parts % residence.blocks);
  return residence;
}

Residence plan_backward_residence(const Problem& problem, const View& input, const Device& device) {
  if (input.empty() || problem.mode != SampleMode::kLinear || !is_oversampled(problem, input) ||
      !is_dense_from(input, 1)) {
    return {};
  }
  const int channels = std::min(fitting_planes(problem, input, device, 1), kChunk);
  if (channels == 0) return {};
  const int threads = resident_threads(input.element_bytes);
  const auto is_worth_staging = [&](i64 parts) {
    const i64 points = ceil_div(volume(problem.target), parts);
    return 2 * points >= volume(problem.source) && points >= 4 * i64{threads};
  };
  // In points' time, with one block on each multiprocessor.
  const auto time = [&](i64 parts) {
    return ceil_div(problem.batch * parts, device.multiprocessors) *
           (ceil_div(volume(problem.target), parts) +
            volume(problem.source) / kStagedPixelsPerPoint);
  };
  const i64 fewest = std::max(device.multiprocessors / problem.batch, 1);
  if (!is_worth_staging(fewest)) return {};
  i64 parts = fewest;
  for (i64 more = fewest + 1; more <= kMostResidentWaves * fewest && is_worth_staging(more);
       ++more) {
    if (time(more) < time(parts)) parts = more;
  }
  const i64 points = ceil_div(volume(problem.target), parts);
  Residence residence = grouped(problem, channels);
  residence.parts = Divisor(parts);
  residence.part_points = static_cast<int>(points);
  residence.slots = Divisor(threads);
  residence.blocks = problem.batch * parts;
  return residence;
}

}  // namespace millrace::sample
