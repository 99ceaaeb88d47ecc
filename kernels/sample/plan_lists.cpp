// Choosing what the tiles' lists hold, and the kernels that write and read that.
#include <algorithm>
#include <bit>
#include <limits>
#include <optional>

#include "planners.h"

namespace millrace::sample {

using namespace tuning;

namespace {

bool is_dense(const Problem& problem) {
  return volume(problem.target) >= kDensePoints * volume(problem.source);
}

// It takes many points, with few terms to each. A filter's parcels in f64 are so wide that only a
// dense grid repays them.
bool pays_to_sort(const Problem& problem, const Tiles& tiles, int element_bytes) {
  if (volume(problem.target) < kLeastImageParcels ||
      problem.all_points() < least_parcels(taps_of(problem.mode)))
    return false;
  if (problem.mode == SampleMode::kNearest) return tiles.lane_bits == 0;
  return problem.mode == SampleMode::kLinear && problem.channels == 1 &&
         (element_bytes < 8 || is_dense(problem));
}

// The bytes from each point to the next, if that is the same all over the image.
std::optional<u32> step_of(const Index& target, const std::array<i64, 3>& strides,
                           int element_bytes) {
  const auto first_long = std::ranges::find_if(target, [](int n) { return n > 1; });
  if (first_long == target.end()) return 0;
  const i64 step = strides[first_long - target.begin()];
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
                     const Device& device, int least_pieces = 1) {
  const int bytes = args.grad_output.element_bytes;
  const auto steps = steps_of(args, problem);
  const auto grad_grid_step = step_in(problem, args.grad_grid);
  if (!steps) return {};

  const int taps = taps_of(problem.mode);
  const i64 image_tiles = tiles.count / problem.batch;
  const int most_threads = sorting_threads(bytes, problem.rank, taps);
  const i64 room = most_threads * sorted_points(bytes, taps) / kSortedPointsPerTile / image_tiles;
  const auto pieces =
      static_cast<int>(std::bit_floor(std::clamp<u64>(room, least_pieces, kMostSortingPieces)));
  const int threads = most_threads / pieces;
  const int points = threads * sorted_points(bytes, taps);
  const i64 count = ceil_div(volume(problem.target), points);
  const int buffer_bytes = 2 * points * std::max(bytes, 4);
  const i64 bytes_with_bins = buffer_bytes + tally_bytes(image_tiles);
  const bool has_bins =
      image_tiles <= kMostBins && bytes_with_bins <= device.shared_bytes_per_block;
  if (!has_bins && (taps > 1 || image_tiles >= 1 << kParcelTileBits)) return {};
  const i64 blocks = count * problem.batch;
  const i64 wave = i64{kSortingBlocks} * pieces * device.multiprocessors;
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

// Where the workspace is short, a linear filter's later tiles make do with numbers. Nearest's all
// get shorter pages, which crowds them, if their sums are few beside their points.
bool fit_parcels(i64 least, const View& grad_input, const Device& device,
                 GridSampleBackwardPlan& plan) {
  const i64 tiles = plan.tiles.count;
  if (plan.problem.mode == SampleMode::kNearest) {
    const i64 shortest =
        std::max<i64>(plan.batches.points, volume(plan.tiles.extent) * kLeastPagePoints);
    return fit_pages(least, grad_input, device, plan, tiles) ||
           (shortest < least && fit_pages(shortest, grad_input, device, plan, tiles));
  }
  for (i64 count = tiles; count * 100 >= tiles * kLeastParcelTilesPercent;
       count -= ceil_div(count, 8)) {
    if (fit_pages(least, grad_input, device, plan, count)) return true;
  }
  return false;
}

// Whether a volume has so many points that tiles fitted to the waves would be little but faces.
bool teems(const Problem& problem, const Device& device) {
  return problem.rank == 3 && volume(problem.target) >= kTeemingPoints * volume(problem.source) &&
         problem.all_points() > i64{kMostFittedPoints} * device.multiprocessors;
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
  // Nearest gains more from few tiles than from even ones, unless they are ragged on three sides.
  const bool is_flat = problem.mode == SampleMode::kNearest && problem.rank == 2;
  if (is_flat || teems(problem, device) ||
      !fit_tiles_to_waves(problem, args.grad_output, device, tiles))
    fit_height_to_waves(problem, args.grad_output.dtype, {threads / tiles.threads}, device, tiles);
  trial.batches = plan_batches(args, problem, tiles, device);
  if (trial.batches.blocks == 0) return;

  i64 least = std::max(mean_share(trial) * kLeastParcelPagePercent,
                       full_share(trial) * kLeastWholePagePercent) /
              100;
  // Tiles that are too few to fill the card are shared by several blocks, whatever the grid.
  if (2 * tiles.blocks < device.multiprocessors)
    least = std::min(least, most_lone_points(trial, device));
  least = std::clamp<i64>(least, trial.batches.points,
                          most_block_terms(args.grad_output.dtype, tiles.depth));
  if (fit_parcels(least, args.grad_input, device, trial) && is_countable(tiles)) plan = trial;
}

// Of an image's planes of gradients, how many fit this much of L2.
i64 cached_planes(const Problem& problem, int element_bytes, const Device& device,
                  int percent = kGatheredPlanesPercent) {
  return i64{device.l2_bytes} * percent / 100 / element_bytes / volume(problem.target);
}

bool has_thin_parcels(const Problem& problem, int element_bytes) {
  const bool is_doubled = is_dense(problem) && (problem.channels <= kDoubledChannels ||
                                                volume(problem.target) > kDoubledPoints);
  return i64{problem.channels} * element_bytes <= kThinParcelBytes * (is_doubled ? 2 : 1);
}

// Thin ones do. Wider ones do where a scattered grid would have a gather fetch most of its
// gradients from memory, one by one.
bool parcels_beat_gather(const Problem& problem, const View& grad_output, const Device& device) {
  const int bytes = grad_output.element_bytes;
  if (has_thin_parcels(problem, bytes)) return true;
  const bool is_enlarged = volume(problem.target) * 2 >= volume(problem.source) * 3;
  return !has_adjacent_channels(grad_output) &&
         problem.channels <= kWideParcelBytes / std::max(bytes, 4) &&
         cached_planes(problem, bytes, device, most_gathered_percent(is_enlarged)) <
             std::min(problem.channels, kChunk);
}

// Blocks that run together have the same planes, which a scattered grid needs to find in the cache,
// or else the same pixels, whose sectors they each write a part of.
Divisor stretch_of(const Problem& problem, const View& grad_output, const Tiles& tiles) {
  return Divisor(has_adjacent_channels(grad_output) ? 1 : tiles.count / problem.batch);
}

// Whether only some of an image's planes of gradients fit the cache. Otherwise, a tile's groups are
// better off together: they share its list, and a full tile's go to different multiprocessors.
bool caches_some_planes(const Problem& problem, int element_bytes, const Device& device) {
  const i64 cached = cached_planes(problem, element_bytes, device);
  return cached > 0 && cached < problem.channels;
}

i64 gathering_wave(int threads, const Device& device) {
  return i64{device.multiprocessors} * kGatheringThreads / threads;
}

// Tiles with as many points of an even grid as a block of this size holds.
std::optional<Tiles> gathered_tiles(const Problem& problem, const View& grad_output, int threads,
                                    const Device& device) {
  Tiles tiles;
  tiles.lane_bits = lane_bits_for(problem, grad_output, kMaxTileLaneBits);
  i64 depth = kChunk;
  if (is_dense(problem) && !has_adjacent_channels(grad_output)) {
    depth = std::clamp<i64>(cached_planes(problem, grad_output.element_bytes, device), 1, kChunk);
  }
  tiles.depth = even_piece(ceil_div(problem.channels, 1 << tiles.lane_bits), depth);
  const i64 held = i64{gathered_points(grad_output.element_bytes)} * (threads >> tiles.lane_bits);
  TileLimits limits{
      kGatheringThreads / threads,
      std::max<i64>(pixels_with(problem, held * kGatheredPercent / 100), kLeastGatheredPixels)};
  const auto fit = [&] {
    if (!plan_listed_tiles(problem, grad_output, limits, device, tiles).ok()) return false;
    fit_height(problem, grad_output.dtype, limits, device, tiles);
    return true;
  };
  if (!fit()) return std::nullopt;
  // Reading points twice costs less than a first pass without bins.
  if (ceil_div(tiles.count / problem.batch, kMostBins) == 2) {
    limits.pixels *= 2;
    if (!fit()) return std::nullopt;
  }
  tiles.threads = 0;
  widen_blocks(problem, threads, tiles);
  const i64 wave = gathering_wave(threads, device);
  if (tiles.blocks <= kMostFittedGathers * wave)
    fit_height_to_waves(problem, grad_output.dtype, limits, device, tiles);
  return tiles;
}

// Changes the plan to one that gathers, if the strides and the workspace allow it.
void try_gathering(const GridSampleBackwardArgs& args, const Device& device,
                   GridSampleBackwardPlan& plan) {
  const Problem& problem = plan.problem;
  auto tiles = gathered_tiles(problem, args.grad_output, kLargeGather, device);
  if (!tiles) return;
  const bool are_few = tiles->blocks <= gathering_wave(kLargeGather, device);
  if ((are_few || tiles->lane_bits > 0) && !is_dense(problem))
    tiles = gathered_tiles(problem, args.grad_output, kSmallGather, device);
  if (!tiles) return;

  GridSampleBackwardPlan trial = plan;
  trial.tiles = *tiles;
  trial.tiles.are_gathered = true;
  trial.tiles.stretch = stretch_of(problem, args.grad_output, *tiles);
  // A page holds a whole batch, so many tiles may leave room only for small ones.
  const auto fits = [&](int least_pieces) {
    trial.batches = plan_batches(args, problem, *tiles, device, least_pieces);
    const i64 points = std::min<i64>(trial.batches.points, volume(problem.target));
    return trial.batches.blocks > 0 && fit_pages(points, args.grad_input, device, trial);
  };
  if (!fits(1) && !fits(kMostSortingPieces)) return;
  trial.route = Gathering{trial.tiles};
  trial.tiles.blocks = i64{kBlocksAfterGather} * device.multiprocessors;
  trial.tiles.threads = 0;
  widen_blocks(
      problem,
      most_scatter_threads(args.grad_input.element_bytes, problem.rank) / kBlocksAfterGather,
      trial.tiles);
  if (is_countable(trial.tiles)) plan = trial;
}

}  // namespace

std::optional<PointSteps> steps_of(const GridSampleBackwardArgs& args, const Problem& problem) {
  const auto grad_output = step_of(problem.target, images_of<void>(args.grad_output).axis,
                                   args.grad_output.element_bytes);
  const auto grid = step_in(problem, args.grid);
  if (!grad_output || !grid) return std::nullopt;
  return PointSteps{*grad_output, *grid};
}

bool lists_beat_pool(const GridSampleBackwardPlan& plan, int element_bytes, const Device& device) {
  const Problem& problem = plan.problem;
  if (pays_to_sort(problem, plan.tiles, element_bytes) && has_thin_parcels(problem, element_bytes))
    return problem.all_points() > kMostPooledParcels;
  return pays_to_gather(problem, plan.tiles.lane_bits) &&
         problem.all_points() > kMostPooledGathers &&
         problem.channels <= cached_planes(problem, element_bytes, device);
}

Status plan_lists(const GridSampleBackwardArgs& args, const Device& device,
                  GridSampleBackwardPlan& plan) {
  const Problem& problem = plan.problem;
  const bool sorts = pays_to_sort(problem, plan.tiles, args.grad_input.element_bytes);
  const bool come_first = sorts && parcels_beat_gather(problem, args.grad_output, device);
  if (come_first) try_parcels(args, device, plan);
  if (plan.batches.blocks == 0 && pays_to_gather(problem, plan.tiles.lane_bits))
    try_gathering(args, device, plan);
  if (plan.batches.blocks == 0 && sorts && !come_first) try_parcels(args, device, plan);
  if (plan.batches.blocks == 0 && problem.mode != SampleMode::kNearest)
    fit_tiles_to_waves(problem, args.grad_output, device, plan.tiles);
  const bool fits = plan.batches.blocks > 0 || fit_pages(1, args.grad_input, device, plan);

  Tiles& tiles = plan.tiles;
  if (!args.grid.empty() && caches_some_planes(problem, args.grad_output.element_bytes, device))
    tiles.stretch = stretch_of(problem, args.grad_output, tiles);
  const i64 parts = plan.most_crowded_pages * tiles.parts.value;
  MILLRACE_TRY(check_blocks(std::min(tiles.count + parts, kMaxGrid + 1) * tiles.groups.value));
  if (!fits) {
    return unsupported("grad_input of ", args.grad_input.sizes(), " at ", volume(problem.target),
                       " points per image needs more workspace than its bound allows; pass fewer "
                       "channels or points at a time");
  }
  // Blocks take on the crowded tiles' parts in turn, and must be enough to fill the card.
  const i64 enough =
      std::min(i64{device.multiprocessors} * kClaimingBlocks, parts * tiles.groups.value);
  if (!tiles.are_gathered) tiles.blocks = std::max(tiles.blocks, enough);
  return {};
}

}  // namespace millrace::sample
