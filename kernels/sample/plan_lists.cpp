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
  if (volume(problem.target) < kLeastImageParcels || problem.all_points() < kLeastParcels)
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

// No blocks, if the tensors' strides do not allow it or it would not pay.
Batches plan_batches(const GridSampleBackwardArgs& args, const Problem& problem, const Tiles& tiles,
                     const Device& device) {
  const int bytes = args.grad_output.element_bytes;
  const auto step_in = [&](const View& grid) {
    return step_of(problem.target, grid_of<void>(grid).axis, grid.element_bytes);
  };
  const auto grad_output_step =
      step_of(problem.target, images_of<void>(args.grad_output).axis, bytes);
  const auto grid_step = step_in(args.grid);
  const auto grad_grid_step = step_in(args.grad_grid);
  if (!grad_output_step || !grid_step) return {};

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
          .grad_output_step = *grad_output_step,
          .grid_step = *grid_step,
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
    if (!plan_listed_tiles(problem, args.grad_output, {sharing}, device, tiles).ok()) return;
  }
  const int threads = most_scatter_threads(args.grad_output.element_bytes, problem.rank);
  if (tiles.count < kLargeTiles * device.multiprocessors)
    widen_blocks(problem, threads / kLargeTiles, tiles);
  const int sharing = threads / tiles.threads;
  fit_waves(problem, args.grad_output.dtype, {sharing}, i64{sharing} * device.multiprocessors,
            tiles.groups.value, device, tiles);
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
  return i64{problem.channels} * element_bytes <= kMostParcelBytes * (is_dense(problem) ? 2 : 1);
}

i64 gathering_wave(int threads, const Device& device) {
  return i64{device.multiprocessors} * kGatheringThreads / threads;
}

// As many as a block holds, with their points.
i64 held_pixels(const Problem& problem, int threads) {
  const i64 pixels = volume(problem.source);
  return i64{kRosterPixels} * threads * pixels / std::max(pixels, volume(problem.target));
}

// Of a tile. Wide pixels are fewer than a block holds, to make up blocks.
i64 most_gathered_pixels(const Problem& problem, const View& grad_output, const Device& device) {
  const i64 pixels = volume(problem.source);
  const i64 larger = std::max(pixels, volume(problem.target));
  const bool is_large = larger > i64{kMostSmallTiles} * kRosterPixels * kSmallGather ||
                        (is_dense(problem) && !has_adjacent_channels(grad_output));
  const i64 held = held_pixels(problem, is_large ? kLargeGather : kSmallGather);
  if (!has_adjacent_channels(grad_output)) return held;
  const i64 share = problem.batch * pixels / (i64{device.multiprocessors} * kWideTiles);
  const i64 least = kLeastWideTileBytes / (i64{problem.channels} * grad_output.element_bytes);
  return std::min(held, std::max({share, least, i64{kLeastWideTilePixels}}));
}

// The channels that one block gathers. Adjacent ones are cut only where they must be, since blocks
// that share a sector each write a part of it.
int gathered_channels(const Problem& problem, const View& grad_output, i64 tiles, i64 wave) {
  const int channels = problem.channels;
  if (!has_adjacent_channels(grad_output)) {
    return even_piece(channels, std::clamp<i64>(tiles * channels / wave, kLeastGatheredPlanes,
                                                kMostGatheredPlanes));
  }
  const int bytes = grad_output.element_bytes;
  const i64 to_fill = std::min<i64>(wave / tiles, channels / (kSectorBytes / bytes));
  const i64 groups = std::max<i64>(to_fill, ceil_div(channels, kMostGatheredChannels));
  const i64 even = round_up(ceil_div(channels, groups), kSectorBytes / bytes);
  return static_cast<int>(std::min<i64>(even, channels));
}

Gathering plan_gathering(const GridSampleBackwardPlan& plan, const View& grad_output,
                         i64 pixel_step, const Device& device) {
  const Tiles& tiles = plan.tiles;
  const i64 pixels = volume(tiles.extent);
  const bool is_small = std::max(pixels, whole_share(plan)) <= i64{kRosterPixels} * kSmallGather;
  const int threads = is_small ? kSmallGather : kLargeGather;
  const i64 wave = gathering_wave(threads, device);
  const int channels = gathered_channels(plan.problem, grad_output, tiles.count, wave);
  const int groups = ceil_div(plan.problem.channels, channels);
  // If they can, a pixel's lanes finish it in one turn, and so write its sectors whole.
  const int bytes = grad_output.element_bytes;
  const int most_lanes = has_adjacent_channels(grad_output) ? kLaneGroupBytes / bytes : 1;
  const int lanes = std::min(ceil_div(channels, calm_channels(bytes)), most_lanes);
  const int slots = threads / lanes;
  return {.blocks = tiles.count * groups,
          .threads = threads,
          .image_tiles = Divisor(tiles.count / plan.problem.batch),
          .groups = Divisor(groups),
          .group_channels = static_cast<u32>(channels),
          .lanes = Divisor(lanes),
          .slots = static_cast<u32>(slots),
          .abreast = Divisor(lanes == 1 ? kWarpSize : slots),
          .pixels = static_cast<u32>(pixels),
          .point_step = plan.batches.grad_output_step,
          .pixel_step = pixel_step};
}

// Changes the plan to one that gathers, if the strides and the workspace allow it.
void try_gathering(const GridSampleBackwardArgs& args, const Device& device,
                   GridSampleBackwardPlan& plan) {
  const Problem& problem = plan.problem;
  const int bytes = args.grad_input.element_bytes;
  const auto pixel_step = step_of(problem.source, images_of<void>(args.grad_input).axis, bytes);
  if (!pixel_step || volume(problem.source) > kMaxPoints) return;

  GridSampleBackwardPlan trial = plan;
  Tiles& tiles = trial.tiles;
  const TileLimits limits{kLargeTiles, most_gathered_pixels(problem, args.grad_output, device)};
  if (!plan_listed_tiles(problem, args.grad_output, limits, device, tiles).ok()) return;
  const Gathering first = plan_gathering(trial, args.grad_output, *pixel_step, device);
  const i64 wave = gathering_wave(first.threads, device);
  if (problem.channels <= kMostGatheredPlanes && first.blocks <= kMostFittedGathers * wave) {
    fit_waves(problem, args.grad_output.dtype, {kLargeTiles, held_pixels(problem, first.threads)},
              wave, first.groups.value, device, tiles);
  }
  trial.batches = plan_batches(args, problem, tiles, device);
  if (trial.batches.blocks == 0) return;
  trial.gathering = plan_gathering(trial, args.grad_output, *pixel_step, device);
  const int held = kHeldEntries * trial.gathering.threads;
  if (!fit_pages(trial.batches.points, held, args.grad_input, trial)) return;
  // Leftovers are usually few, and each then waits for one block.
  tiles.blocks = device.multiprocessors;
  widen_blocks(problem, most_scatter_threads(bytes, problem.rank), tiles);
  if (is_countable(tiles) && trial.gathering.blocks <= kMaxGrid) plan = trial;
}

}  // namespace

Status plan_lists(const GridSampleBackwardArgs& args, const Device& device,
                  GridSampleBackwardPlan& plan) {
  const Problem& problem = plan.problem;
  const bool sorts = pays_to_sort(problem, plan.tiles);
  const bool is_thin = has_thin_parcels(problem, args.grad_input.element_bytes);
  if (sorts && is_thin) try_parcels(args, device, plan);
  if (plan.batches.blocks == 0 && pays_to_gather(problem)) try_gathering(args, device, plan);
  if (plan.batches.blocks == 0 && sorts && !is_thin) try_parcels(args, device, plan);
  if (plan.batches.blocks == 0) fit_pages(1, kMaxPage, args.grad_input, plan);

  Tiles& tiles = plan.tiles;
  const i64 spare = tiles.spare_pages;
  MILLRACE_TRY(check_blocks(std::min(tiles.count + spare, kMaxGrid + 1) * tiles.groups.value));
  // Blocks take on the claimed pages in turn, so there must be enough of them to fill the card.
  const i64 enough =
      std::min(i64{device.multiprocessors} * kClaimingBlocks, spare * tiles.groups.value);
  if (plan.gathering.blocks == 0) tiles.blocks = std::max(tiles.blocks, enough);
  return {};
}

}  // namespace millrace::sample
