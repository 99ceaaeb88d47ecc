// Choosing what the tiles' lists hold, and the kernels that write and read that.
#include <algorithm>
#include <limits>
#include <optional>

#include "planners.h"

namespace millrace::sample {

using namespace tuning;

namespace {

// It takes many points, with few terms to each.
bool pays_to_sort(const Problem& problem, const Tiles& tiles) {
  if (volume(problem.target) < kLeastImageParcels ||
      problem.all_points() < least_parcels(taps_of(problem.mode)))
    return false;
  if (problem.mode == SampleMode::kNearest) return tiles.lane_bits == 0;
  return problem.mode == SampleMode::kLinear && problem.channels == 1;
}

// The bytes from each point to the next, if that is the same all over the image.
std::optional<u32> step_of(const Index& target, const std::array<i64, 3>& strides,
                           int element_bytes) {
  const i64 step =
      strides[std::ranges::find_if(target, [](int n) { return n > 1; }) - target.begin()];
  if (step < 0 || step * element_bytes > std::numeric_limits<u32>::max()) return std::nullopt;
  i64 stride = step;
  for (int a = 0; a < 3; stride *= target[a++]) {
    if (target[a] > 1 && strides[a] != stride) return std::nullopt;
  }
  return step * element_bytes;
}

std::optional<u32> step_in(const Problem& problem, const View& grid) {
  return step_of(problem.target, grid_of<void>(grid).axis, grid.element_bytes);
}

// No blocks, if the tensors' strides do not allow it or it would not pay.
Batches plan_batches(const GridSampleBackwardArgs& args, const Problem& problem, const Tiles& tiles,
                     const Device& device) {
  const int bytes = args.grad_output.element_bytes;
  const auto steps = steps_of(args, problem);
  const auto grad_grid_step = step_in(problem, args.grad_grid);
  if (!steps) return {};

  const int taps = taps_of(problem.mode);
  const int threads = sorting_threads(bytes, problem.rank, taps);
  const int points = threads * sorted_points(bytes, taps);
  const i64 count = ceil_div(volume(problem.target), points);
  const i64 image_tiles = tiles.count / problem.batch;
  const int buffer_bytes = 2 * points * std::max(bytes, 4);
  const i64 bytes_with_bins = buffer_bytes + tally_bytes(image_tiles);
  const bool has_bins =
      image_tiles <= kMostBins && bytes_with_bins <= device.shared_bytes_per_block;
  if (!has_bins && (taps > 1 || image_tiles >= 1 << kParcelTileBits)) return {};
  const i64 blocks = count * problem.batch;
  const i64 wave = i64{kSortingBlocks} * device.multiprocessors;
  const bool writes_grid =
      args.grad_grid.present && (taps > 1 ? grad_grid_step.has_value() : args.grad_grid.is_dense());
  const bool clears_last =
      writes_grid && taps == 1 && blocks > wave && blocks <= kClearingWaves * wave;
  return {.blocks = blocks,
          .clearing_blocks = clears_last ? kClearingWaves * wave : 0,
          .threads = threads,
          .points = points,
          .shared_bytes = has_bins ? static_cast<int>(bytes_with_bins) : buffer_bytes,
          .count = Divisor(count),
          .last_point = static_cast<u32>(volume(problem.target) - 1),
          .image_tiles = static_cast<u32>(image_tiles),
          .has_bins = has_bins,
          .writes_grid = writes_grid,
          .steps = *steps,
          .grad_grid_step = grad_grid_step.value_or(0)};
}

bool has_tiles_to_spare(const Problem& problem, const Tiles& tiles, const Device& device) {
  return tiles.count / problem.batch > kFewBins &&
         tiles.count >= i64{kManyTiles} * device.multiprocessors;
}

// Changes the plan to one with parcels, if there is room for them.
void try_parcels(const GridSampleBackwardArgs& args, const Device& device,
                 GridSampleBackwardPlan& plan) {
  const Problem& problem = plan.problem;
  GridSampleBackwardPlan trial = plan;
  Tiles& tiles = trial.tiles;
  const int fewest = problem.channels == 1 ? 1 : kLargeTiles;
  for (int sharing = kLargeTiles; sharing >= fewest && has_tiles_to_spare(problem, tiles, device);
       --sharing) {
    const TileLimits limits{sharing, 2 * volume(tiles.extent)};
    if (!plan_listed_tiles(problem, args.grad_output, limits, device, tiles).ok()) return;
  }
  const int threads = most_scatter_threads(args.grad_output.element_bytes, problem.rank);
  if (tiles.count < kLargeTiles * device.multiprocessors)
    widen_blocks(problem, threads / kLargeTiles, tiles);
  const int sharing = threads / tiles.threads;
  fit_waves(problem, args.grad_output.dtype, {sharing}, i64{sharing} * device.multiprocessors,
            device, tiles);
  trial.batches = plan_batches(args, problem, tiles, device);
  if (trial.batches.blocks == 0) return;

  // Tiles that are too few to fill the card are shared by several blocks, whatever the grid.
  const i64 room = most_block_terms(args.grad_output.dtype, tiles.depth);
  const i64 balanced =
      std::max<i64>(problem.all_points() / (kLargeTiles * device.multiprocessors), kMaxPage);
  i64 least = std::max(mean_share(trial) * kLeastParcelPagePercent,
                       whole_list(trial) * kLeastWholePagePercent) /
              100;
  i64 most = std::max(balanced, whole_share(trial) * kLeastParcelPagePercent / 100);
  if (tiles.count < device.multiprocessors) most = balanced;
  least = std::clamp<i64>(std::min(least, most), trial.batches.points, room);
  // A linear filter's later tiles can make do with numbers.
  i64 parcel_tiles = tiles.count;
  while (!fit_pages(least, std::clamp(most, least, room), args.grad_input, trial, parcel_tiles)) {
    parcel_tiles -= ceil_div(parcel_tiles, 8);
    if (problem.mode == SampleMode::kNearest ||
        parcel_tiles * 100 < tiles.count * kLeastParcelTilesPercent)
      return;
  }
  if (is_countable(tiles)) plan = trial;
}

bool is_dense(const Problem& problem) {
  return volume(problem.target) >= kDensePoints * volume(problem.source);
}

bool has_thin_parcels(const Problem& problem, int element_bytes) {
  const bool is_doubled = is_dense(problem) && (problem.channels <= kDoubledChannels ||
                                                volume(problem.target) > kDoubledPoints);
  return i64{problem.channels} * element_bytes <= kMostParcelBytes * (is_doubled ? 2 : 1);
}

i64 gathering_wave(int threads, const Device& device) {
  return i64{device.multiprocessors} * kGatheringThreads / threads;
}

// Tiles with as many points of an even grid as a block of this size holds.
std::optional<Tiles> gathered_tiles(const Problem& problem, const View& grad_output, int threads,
                                    const Device& device) {
  Tiles tiles;
  if (has_adjacent_channels(grad_output))
    tiles.lane_bits = std::min(ceil_log2(chunks_of(problem)), kGatheringLaneBits);
  i64 depth = kChunk;
  if (is_dense(problem) && !has_adjacent_channels(grad_output)) {
    const i64 cached =
        i64{device.l2_bytes} * kGatheredPlanesPercent / 100 / grad_output.element_bytes;
    depth = std::clamp<i64>(cached / volume(problem.target), 1, kChunk);
  }
  tiles.depth = even_piece(ceil_div(problem.channels, 1 << tiles.lane_bits), depth);
  const i64 held = i64{gathered_points(grad_output.element_bytes)} * (threads >> tiles.lane_bits);
  TileLimits limits{
      kGatheringThreads / threads,
      std::max<i64>(pixels_with(problem, held * kGatheredPercent / 100), kLeastGatheredPixels)};
  if (!plan_listed_tiles(problem, grad_output, limits, device, tiles).ok()) return std::nullopt;
  // Reading points twice costs less than a first pass without bins.
  if (ceil_div(tiles.count / problem.batch, kMostBins) == 2) {
    limits.pixels *= 2;
    if (!plan_listed_tiles(problem, grad_output, limits, device, tiles).ok()) return std::nullopt;
  }
  fit_height(problem, grad_output.dtype, limits, device, tiles);
  tiles.threads = 0;
  widen_blocks(problem, threads, tiles);
  const i64 wave = gathering_wave(threads, device);
  if (tiles.blocks <= kMostFittedGathers * wave)
    fit_waves(problem, grad_output.dtype, limits, wave, device, tiles);
  return tiles;
}

// Changes the plan to one that gathers, if the strides and the workspace allow it.
void try_gathering(const GridSampleBackwardArgs& args, const Device& device,
                   GridSampleBackwardPlan& plan) {
  const Problem& problem = plan.problem;
  const bool is_planar = !has_adjacent_channels(args.grad_output);
  auto tiles = gathered_tiles(problem, args.grad_output, kLargeGather, device);
  if (!tiles) return;
  const bool are_few = tiles->blocks <= gathering_wave(kLargeGather, device);
  if ((are_few || tiles->lane_bits > 0) && !is_dense(problem))
    tiles = gathered_tiles(problem, args.grad_output, kSmallGather, device);
  if (!tiles) return;

  // Blocks that run together have the same planes, which a scattered grid needs to find in the
  // cache, or else the same pixels, whose sectors they each write a part of.
  GridSampleBackwardPlan trial = plan;
  trial.gathering = {*tiles, Divisor(is_planar ? tiles->count / problem.batch : 1)};
  trial.tiles = *tiles;
  trial.batches = plan_batches(args, problem, *tiles, device);
  if (trial.batches.blocks == 0) return;
  if (!fit_pages(trial.batches.points, kMostGatheredPoints * tiles->threads, args.grad_input,
                 trial))
    return;
  trial.gathering->tiles = trial.tiles;
  // Leftovers are usually few, and each then waits for one block.
  trial.tiles.blocks = device.multiprocessors;
  widen_blocks(problem, most_scatter_threads(args.grad_input.element_bytes, problem.rank),
               trial.tiles);
  if (is_countable(trial.tiles)) plan = trial;
}

// The longest page for lists of numbers. Tiles that leave much of the card idle have several each.
i64 most_listed_points(const GridSampleBackwardPlan& plan, const Device& device) {
  const i64 list = whole_list(plan);
  const i64 parts = std::min(device.multiprocessors / plan.tiles.blocks, list / kLeastPartPoints);
  return parts < kLeastTileParts ? kMaxPage : std::min<i64>(ceil_div(list, parts), kMaxPage);
}

}  // namespace

std::optional<PointSteps> steps_of(const GridSampleBackwardArgs& args, const Problem& problem) {
  const auto grad_output = step_of(problem.target, images_of<void>(args.grad_output).axis,
                                   args.grad_output.element_bytes);
  const auto grid = step_in(problem, args.grid);
  if (!grad_output || !grid) return std::nullopt;
  return PointSteps{*grad_output, *grid};
}

Status plan_lists(const GridSampleBackwardArgs& args, const Device& device,
                  GridSampleBackwardPlan& plan) {
  const Problem& problem = plan.problem;
  const bool sorts = pays_to_sort(problem, plan.tiles);
  const bool is_thin = has_thin_parcels(problem, args.grad_input.element_bytes);
  if (sorts && is_thin) try_parcels(args, device, plan);
  if (plan.batches.blocks == 0 && pays_to_gather(problem)) try_gathering(args, device, plan);
  if (plan.batches.blocks == 0 && sorts && !is_thin) try_parcels(args, device, plan);
  const bool fits = plan.batches.blocks > 0 ||
                    fit_pages(1, most_listed_points(plan, device), args.grad_input, plan);

  Tiles& tiles = plan.tiles;
  const i64 spare = tiles.spare_pages;
  MILLRACE_TRY(check_blocks(std::min(tiles.count + spare, kMaxGrid + 1) * tiles.groups.value));
  if (!fits) {
    return unsupported("grad_input of ", args.grad_input.sizes(), " at ", volume(problem.target),
                       " points per image needs more workspace than its bound allows; pass fewer "
                       "channels or points at a time");
  }
  // Blocks take on the claimed pages in turn, so there must be enough of them to fill the card.
  const i64 enough =
      std::min(i64{device.multiprocessors} * kClaimingBlocks, spare * tiles.groups.value);
  if (!plan.gathering) tiles.blocks = std::max(tiles.blocks, enough);
  return {};
}

}  // namespace millrace::sample
