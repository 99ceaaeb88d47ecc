// Planning the lists of each tile's points, within the workspace that is promised.
#include <algorithm>
#include <limits>
#include <optional>

#include "planners.h"

namespace millrace::sample {

using namespace tuning;

namespace {

// Of the points of an even grid: the mean tile's, and that of one which no edge cuts short.
i64 mean_share(const GridSampleBackwardPlan& plan) {
  return ceil_div(plan.problem.all_points(), plan.tiles.count);
}
i64 whole_share(const GridSampleBackwardPlan& plan) {
  const Problem& problem = plan.problem;
  return ceil_div(volume(problem.target) * volume(plan.tiles.extent), volume(problem.source));
}

// Reserves pages of this size for the worst grid: one whose every point lies on a corner between
// tiles. For a linear filter that makes so many further pages that they have no room for parcels.
void reserve_pages(i64 page, const View& grad_input, GridSampleBackwardPlan& plan) {
  const Problem& problem = plan.problem;
  const Tiles& tiles = plan.tiles;
  const bool is_nearest = problem.mode == SampleMode::kNearest;
  i64 entries = problem.all_points();
  for (const Divisor& count : tiles.counts) {
    if (count.value > 1 && !is_nearest) entries *= 2;
  }
  const i64 most_claimed = volume(problem.target) > page ? ceil_div(entries, page) : 0;
  const i64 spare_pages =
      most_claimed + ceil_div(most_claimed, 8) + 1;  // a hash table is never full
  const i64 pages = tiles.count + spare_pages;
  const bool has_parcels = plan.batches.blocks > 0 && plan.batches.has_parcels;
  const i64 parcel_pages = has_parcels ? (is_nearest ? pages : tiles.count) : 0;
  const i64 place_bytes = is_nearest ? 2 : problem.rank * std::max(grad_input.element_bytes, 4);
  const i64 crowded = std::min(tiles.count, most_claimed);
  const i64 sums = std::min(grad_input.count(), crowded * volume(tiles.extent) * problem.channels);

  Workspace& workspace = plan.workspace = {};
  plan.claims = workspace.reserve<Claims>(1);
  plan.records = workspace.reserve<TileRecord>(tiles.count * plan.record_spacing);
  plan.page_keys = workspace.reserve<u64>(spare_pages);
  plan.claimed_pages = workspace.reserve<u32>(spare_pages);
  plan.entries = workspace.reserve<u32>((pages - parcel_pages) * page);
  plan.places = workspace.reserve(parcel_pages * page * place_bytes);
  plan.gradients =
      workspace.reserve(parcel_pages * page * problem.channels * grad_input.element_bytes);
  plan.merged =
      workspace.reserve<u32>(sums * merged_words(grad_input.dtype) + crowded * tiles.groups.value);
  plan.tiles.page = Divisor(page);
  plan.tiles.spare_pages = static_cast<u32>(std::min(spare_pages, kMaxGrid));
  plan.batches.pages = static_cast<u32>(parcel_pages);
}

// Reserves the largest pages, of `least` to `most` entries, that keep the promise. Returns whether
// any do.
bool fit_pages(i64 least, i64 most, const View& grad_input, GridSampleBackwardPlan& plan) {
  constexpr i64 kGrain = 32;  // a warp's worth, or its lanes with no tile would claim further pages
  const auto shortened = [](i64 page) { return page * 7 / 8 / kGrain * kGrain; };
  const i64 promised = 16 * grad_input.count() + 64 * plan.problem.all_points() + 16'000'000;
  const i64 wanted =
      std::clamp(kPageSlack * whole_share(plan), std::max<i64>(least, kMinPage), most);
  for (const int spacing : {kRecordSpacing, 1}) {
    plan.record_spacing = spacing;
    for (i64 page = round_up(wanted, kGrain); page >= least; page = shortened(page)) {
      reserve_pages(page, grad_input, plan);
      if (static_cast<i64>(plan.workspace.bytes()) <= promised) return true;
    }
  }
  return false;
}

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

// Whether 32 bits number all the entries.
bool is_countable(const Tiles& tiles) {
  return (tiles.count + tiles.spare_pages) * tiles.page.value <= kNoEntry;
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
    tiles = {};
    tiles.depth = plan.tiles.depth;
    if (!plan_listed_tiles(problem, args.grad_output, sharing, device, tiles).ok()) return;
  }
  trial.batches = plan_batches(args, problem, tiles, device);
  if (trial.batches.blocks == 0) return;

  // Tiles that are too few to fill the card are shared by several blocks, whatever the grid.
  const i64 room = most_block_terms(args.grad_output.dtype, tiles.depth);
  const i64 balanced =
      std::max<i64>(problem.all_points() / (kLargeTiles * device.multiprocessors), kMaxPage);
  i64 least = std::max(mean_share(trial) * kLeastParcelPagePercent,
                       whole_share(trial) * kLeastWholePagePercent) /
              100;
  i64 most = std::max(balanced, whole_share(trial) * kLeastParcelPagePercent / 100);
  if (tiles.count < device.multiprocessors) most = balanced;
  least = std::clamp<i64>(std::min(least, most), trial.batches.points, room);
  if (!fit_pages(least, std::clamp(most, least, room), args.grad_input, trial)) return;
  if (tiles.count < kLargeTiles * device.multiprocessors)
    widen_blocks(problem,
                 most_scatter_threads(args.grad_output.element_bytes, problem.rank) / kLargeTiles,
                 tiles);
  if (is_countable(tiles)) plan = trial;
}

// Changes it to one that sorts only the points' numbers, which still spares a scattered grid an
// atomic for each.
void try_sorted_numbers(const GridSampleBackwardArgs& args, const Device& device,
                        GridSampleBackwardPlan& plan) {
  const Problem& problem = plan.problem;
  if (problem.mode != SampleMode::kNearest || problem.channels > kMostSortedChannels) return;
  GridSampleBackwardPlan trial = plan;
  trial.batches = plan_batches(args, problem, trial.tiles, device);
  trial.batches.has_parcels = false;
  if (trial.batches.has_bins && fit_pages(trial.batches.points, kMaxPage, args.grad_input, trial) &&
      is_countable(trial.tiles))
    plan = trial;
}

}  // namespace

Status plan_lists(const GridSampleBackwardArgs& args, const Device& device,
                  GridSampleBackwardPlan& plan) {
  if (pays_to_sort(plan.problem, plan.tiles)) {
    try_parcels(args, device, plan);
    if (plan.batches.blocks == 0) try_sorted_numbers(args, device, plan);
  }
  if (plan.batches.blocks == 0) fit_pages(1, kMaxPage, args.grad_input, plan);

  Tiles& tiles = plan.tiles;
  const i64 spare = tiles.spare_pages;
  MILLRACE_TRY(check_blocks(std::min(tiles.count + spare, kMaxGrid + 1) * tiles.groups.value));
  // Blocks take on the claimed pages in turn, so there must be enough of them to fill the card.
  const i64 enough =
      std::min(i64{device.multiprocessors} * kClaimingBlocks, spare * tiles.groups.value);
  tiles.blocks = std::max(tiles.blocks, enough);
  return {};
}

}  // namespace millrace::sample
