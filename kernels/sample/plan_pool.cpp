// Planning nearest's gradient as one pool of sums.
#include "planners.h"

namespace millrace::sample {

using namespace tuning;

namespace {

// Up to this size, a pool is faster than tiles.
i64 most_pool_bytes(const Problem& problem, i64 columns, const Device& device) {
  const i64 points = volume(problem.target);
  const i64 pixels = volume(problem.source);
  const bool fills_sectors = columns >= kLeastPooledWords;
  if (fills_sectors && points >= kPooledDensity * pixels)
    return i64{device.l2_bytes} * kPoolPercent / 100;
  if (problem.channels <= kThinPoolChannels && points * kThinPoolPixelsPerPoint >= pixels &&
      problem.all_points() >= kLeastThinPoolPoints)
    return kThinPoolBytes;
  return fills_sectors && points >= kLeastPooledDensity * pixels ? kSmallPoolBytes : 0;
}

bool pays_to_pool(const Problem& problem, i64 columns, const Device& device) {
  const i64 sums = most_pool_bytes(problem, columns, device) / i64{sizeof(u64)};
  return volume(problem.source) <= sums / columns / problem.batch;
}

}  // namespace

std::optional<Pooling> plan_pool(const GridSampleBackwardArgs& args, const Problem& problem,
                                 const Device& device, Workspace& workspace) {
  const i64 points = volume(problem.target);
  const i64 columns = i64{problem.channels} * pooled_words(args.grad_output.element_bytes);
  if (problem.mode != SampleMode::kNearest ||
      points > most_pooled_terms(args.grad_output.element_bytes) ||
      !pays_to_pool(problem, columns, device))
    return std::nullopt;
  const i64 image_seats = round_up(points, kPooledRun);
  const i64 seats = problem.batch * image_seats;
  const auto steps = steps_of(args, problem);
  if (!steps || seats > kMaxPoints / columns) return std::nullopt;

  const i64 pixels = problem.batch * volume(problem.source);
  const i64 adders = std::min(columns, round_up(ceil_div(columns, kAddedColumns), kAddingTeam));
  const i64 blocks = ceil_div(seats / kPooledRun * adders, kPoolThreads);
  const bool writes_pixels = has_adjacent_channels(args.grad_input);
  return Pooling{
      .points = static_cast<u32>(points),
      .seats = static_cast<u32>(seats),
      .image_seats = Divisor(image_seats),
      .image_pixels = Divisor(volume(problem.source)),
      .source = {Divisor(problem.source[0]), Divisor(problem.source[1])},
      .lane_bits = lane_bits_for(problem, args.grad_output, kPoolLaneBits),
      .adding_blocks = std::min(blocks, i64{device.multiprocessors} * kAddingBlocks),
      .columns = static_cast<u32>(columns),
      .adders = Divisor(adders),
      .writing = {Divisor(writes_pixels ? chunks_of(problem) : pixels), writes_pixels},
      .steps = *steps,
      .exponents = workspace.reserve<u32>(pixels),
      .rows = reserve_rows(pixels, problem.channels, args.grad_input.element_bytes, workspace),
      .pixels = workspace.reserve<u32>(seats)};
}

}  // namespace millrace::sample
