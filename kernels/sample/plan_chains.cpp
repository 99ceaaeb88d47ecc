// Planning nearest's gradient as a chain of points for each pixel.
#include <algorithm>
#include <bit>

#include "planners.h"

namespace millrace::sample {

using namespace tuning;

namespace {

bool pays_to_chain(const Problem& problem) {
  const i64 points = volume(problem.target);
  const bool is_large = problem.all_points() > kFewChainedValues / problem.channels;
  return problem.mode == SampleMode::kNearest && points <= (is_large ? kLongChain : kShortChain) &&
         volume(problem.source) <= std::max<i64>(kChainedPixelsPerPoint * points, kChainThreads);
}

i64 chain_bytes(const Problem& problem) {
  return volume(problem.target) * Chains::kPointBytes + volume(problem.source) * i64{sizeof(u16)};
}

// As many chunks of channels as a block usually stages, while that leaves the card enough blocks.
// But they should fill its threads, and make long runs where channels are adjacent.
i64 lanes_for(const Problem& problem, const View& grad_input, const Device& device) {
  const i64 points = volume(problem.target);
  const i64 chunk_bytes = kChunk * i64{grad_input.element_bytes};
  const i64 share = i64{chunks_of(problem)} * problem.batch / kChainBlocks / device.multiprocessors;
  const i64 filling = kChainThreads / std::max(points, volume(problem.source));
  const i64 most = std::min(kStagedBytes / (points * chunk_bytes), std::max(share, filling));
  const i64 least = has_adjacent_channels(grad_input)
                        ? chained_run_bytes(grad_input.element_bytes) / chunk_bytes
                        : 1;
  const i64 fitting =
      (tile_bytes(kLeastResidentChains, device) - chain_bytes(problem)) / (points * chunk_bytes);
  return even_piece(chunks_of(problem), std::max<i64>(std::min(std::max(most, least), fitting), 1));
}

}  // namespace

std::optional<Chains> plan_chains(const GridSampleBackwardArgs& args, const Problem& problem,
                                  const Device& device) {
  const bool reads_pixels = has_adjacent_channels(args.grad_output);
  const bool writes_pixels = has_adjacent_channels(args.grad_input);
  if (args.grad_output.empty() || !pays_to_chain(problem)) return std::nullopt;
  const auto steps = steps_of(args, problem);
  const auto points = static_cast<u32>(volume(problem.target));
  const auto pixels = static_cast<u32>(volume(problem.source));
  const auto lanes = static_cast<u32>(lanes_for(problem, args.grad_input, device));
  const u32 channels = lanes * kChunk;
  const i64 groups = ceil_div(problem.channels, channels);
  const i64 shared_bytes =
      i64{points} * channels * args.grad_output.element_bytes + chain_bytes(problem);
  if (!steps || groups * problem.batch > kMaxGrid || shared_bytes > device.shared_bytes_per_block)
    return std::nullopt;

  const u32 threads =
      std::bit_ceil(std::clamp<u32>(std::max(points, pixels) * lanes, kWarpSize, kChainThreads));
  return Chains{.blocks = groups * problem.batch,
                .threads = static_cast<int>(threads),
                .shared_bytes = static_cast<size_t>(shared_bytes),
                .points = points,
                .pixels = pixels,
                .channels = channels,
                .lanes = Divisor(lanes),
                .groups = Divisor(groups),
                .source = {Divisor(problem.source[0]), Divisor(problem.source[1])},
                .steps = *steps,
                .staging = {Divisor(reads_pixels ? channels : points), reads_pixels},
                .summing = {Divisor(writes_pixels ? lanes : pixels), writes_pixels}};
}

}  // namespace millrace::sample
