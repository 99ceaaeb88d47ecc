// Planning nearest's gradient as chains of points in global memory.
#include <algorithm>

#include "../planners.h"

namespace millrace::sample {

using namespace tuning;

namespace {

bool pays_to_link(const Problem& problem, const View& grad_input) {
  const i64 bytes = i64{problem.channels} * grad_input.element_bytes;
  const bool gathers_border = problem.padding == Padding::kBorder && pays_to_gather(problem, 0);
  const auto [least, most] = linked_percents(bytes >= 2 * kLeastLinkedBytes,
                                             has_adjacent_channels(grad_input), gathers_border);
  const i64 percent = volume(problem.target) * 100 / volume(problem.source);
  return bytes >= kLeastLinkedBytes && percent >= least && percent < most;
}

Slices cut_slices(const Problem& problem, const View& grad_input) {
  const i64 pixels = volume(problem.source);
  const i64 elements = kSliceBytes / grad_input.element_bytes;
  const bool has_pixels = has_adjacent_channels(grad_input);
  // Each run of a slice needs a lane for every element that it may have outside whole sectors.
  const i64 most_runs = kLinkThreads * grad_input.element_bytes / kSectorBytes;
  const i64 planes = std::min(elements / std::min<i64>(pixels, kSlicePixels), most_runs);
  const i64 chunks = has_pixels ? chunks_of(problem)
                                : even_piece(chunks_of(problem), std::max<i64>(planes / kChunk, 1));
  const i64 channels = std::min<i64>(problem.channels, chunks * kChunk);
  const i64 stretch = even_piece(pixels, std::clamp<i64>(elements / channels, 1, kSlicePixels));
  const i64 stretches = ceil_div(pixels, stretch);
  const i64 groups = ceil_div(problem.channels, channels);
  return {.count = problem.batch * groups * stretches,
          .has_pixels = has_pixels,
          .pixels = static_cast<u32>(stretch),
          .channels = static_cast<u32>(channels),
          .pixel_step = static_cast<u32>((has_pixels ? channels : 1) * grad_input.element_bytes),
          .stretches = Divisor(stretches),
          .groups = Divisor(groups),
          .plane_lanes = Divisor(kLinkThreads / (has_pixels ? 1 : channels)),
          .chunks = Divisor(chunks),
          .apart = Divisor(has_pixels ? chunks : 1)};
}

Crowds plan_crowds(const Problem& problem, int element_bytes, const Device& device) {
  constexpr int kWarps = kLinkThreads / kWarpSize;
  const i64 points = volume(problem.target);
  const int lane_bits = std::min(ceil_log2(chunks_of(problem)), kCrowdLaneBits);
  const i64 groups = ceil_div(chunks_of(problem), 1 << lane_bits);
  const i64 warps = i64{device.multiprocessors} * kCrowdBlocks * kWarps;
  const i64 round = (kWarpSize >> lane_bits) * i64{crowd_points(element_bytes)};
  const i64 rounds = ceil_div(points, round) * groups * problem.batch;
  const i64 stretch = round * std::min<i64>(ceil_div(rounds, warps), kMostCrowdRounds);
  const i64 turns = ceil_div(points, stretch) * groups * problem.batch;
  const i64 most = problem.batch * (points / (kLongestChain + 1));
  return {
      .blocks = static_cast<u32>(most > 0 ? ceil_div(std::min(turns, warps), kWarps) : 0),
      .draining_blocks = static_cast<u32>(most > 0 ? kDrainingBlocks * device.multiprocessors : 0),
      .turns = static_cast<u32>(turns),
      .points = static_cast<u32>(stretch),
      .lane_bits = lane_bits,
      .stretches = Divisor(ceil_div(points, stretch)),
      .groups = Divisor(groups),
      .most = static_cast<u32>(most),
      .spread_rows = static_cast<u32>(kSpreadSums / problem.channels)};
}

}  // namespace

std::optional<Linking> plan_links(const GridSampleBackwardArgs& args, const Problem& problem,
                                  const Device& device, Workspace& workspace) {
  const View& grad_input = args.grad_input;
  const int bytes = grad_input.element_bytes;
  const i64 points = volume(problem.target);
  if (problem.mode != SampleMode::kNearest || points > most_pooled_terms(bytes) ||
      grad_input.count() > kMaxPoints || problem.channels > kMostLinkedChannels ||
      !pays_to_link(problem, grad_input))
    return std::nullopt;
  const auto steps = steps_of(args, problem);
  if (!steps || (!grad_input.is_dense() && !grad_input.is_channels_last())) return std::nullopt;

  const Crowds crowds = plan_crowds(problem, bytes, device);
  const i64 rows = std::max(crowds.most, crowds.spread_rows);
  return Linking{.points = static_cast<u32>(points),
                 .pixels = Divisor(volume(problem.source)),
                 .linking_blocks = Divisor(ceil_div(points, kLinkedPoints * kLinkThreads)),
                 .steps = *steps,
                 .slices = cut_slices(problem, grad_input),
                 .crowds = crowds,
                 .crowd_count = workspace.reserve<u32>(1),
                 .heads = workspace.reserve<u32>(problem.batch * volume(problem.source)),
                 .nexts = workspace.reserve<u32>(problem.all_points()),
                 .followers = workspace.reserve<u32>(problem.all_points()),
                 .exponents = workspace.reserve<u32>(i64{crowds.most} * crowds.groups.value),
                 .point_pixels = workspace.reserve<u32>(problem.all_points()),
                 .crowd_pixels = workspace.reserve<u32>(crowds.most),
                 .rows = reserve_rows(rows, problem.channels, bytes, workspace)};
}

}  // namespace millrace::sample
