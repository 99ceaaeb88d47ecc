// Planning the pages of the tiles' lists, within the workspace that is promised.
#include <algorithm>

#include "planners.h"

namespace millrace::sample {

using namespace tuning;

namespace {

// Of a page and of a part: a warp's worth.
constexpr i64 kGrain = 32;

// Reserves pages of this size for the worst grid: one whose every point lies on a corner between
// tiles. For a linear filter that makes so many further pages that they have no room for parcels.
void reserve_pages(i64 page, i64 lone, i64 parcel_tiles, const View& grad_input,
                   GridSampleBackwardPlan& plan) {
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
  const i64 parcel_pages = is_nearest && parcel_tiles > 0 ? pages : parcel_tiles;
  const i64 place_bytes = is_nearest ? 2 : problem.rank * std::max(grad_input.element_bytes, 4);
  const i64 crowded = volume(problem.target) > lone ? std::min(tiles.count, entries / lone) : 0;
  const i64 sums = std::min(grad_input.count(), crowded * volume(tiles.extent) * problem.channels);

  Workspace& workspace = plan.workspace = {};
  plan.claims = workspace.reserve<Claims>(1);
  plan.records = workspace.reserve<TileRecord>(tiles.count * plan.record_spacing);
  plan.page_keys = workspace.reserve<u64>(spare_pages);
  plan.most_crowded_pages = crowded + spare_pages;
  plan.crowded_pages = workspace.reserve<u32>(plan.most_crowded_pages);
  plan.entries = workspace.reserve<u32>((pages - parcel_pages) * page);
  plan.places = workspace.reserve((tiles.are_gathered ? pages : parcel_pages) * page * place_bytes);
  plan.gradients =
      workspace.reserve(parcel_pages * page * problem.channels * grad_input.element_bytes);
  plan.merged = workspace.reserve<u32>(sums * merged_words(grad_input.element_bytes) +
                                       crowded * (tiles.groups.value + kMergedGrain));
  plan.tiles.page = Divisor(page);
  plan.tiles.lone = static_cast<u32>(lone);
  if (tiles.lane_bits <= kMostStaggeredLaneBits)
    plan.tiles.uneven =
        static_cast<u32>(std::min(full_share(plan) * kUnevenPercent / 100, kMaxPoints));
  plan.tiles.spare_pages = static_cast<u32>(std::min(spare_pages, kMaxGrid));
  plan.batches.pages = static_cast<u32>(parcel_pages);
}

// Points that each multiprocessor sums, counted once for every group of channels.
i64 load_of(const GridSampleBackwardPlan& plan, const Device& device) {
  const i64 points = std::min(plan.problem.all_points(), kMaxPoints);
  return points * plan.tiles.groups.value / device.multiprocessors;
}

// Cuts each page of a crowded tile into even parts of at least `wanted` points.
void cut_pages(i64 wanted, Tiles& tiles) {
  const i64 page = tiles.page.value;
  tiles.part = Divisor(round_up(ceil_div(page, std::max<i64>(page / wanted, 1)), kGrain));
  tiles.parts = Divisor(ceil_div(page, tiles.part.value));
}

}  // namespace

i64 most_lone_points(const GridSampleBackwardPlan& plan, const Device& device) {
  const i64 load = load_of(plan, device);
  return std::clamp<i64>(load * kLoneLoadPercent / 100, least_lone_points(plan.tiles.lane_bits),
                         std::max<i64>(long_page(plan.problem.rank), load / kLongPagesPerLoad));
}

i64 mean_share(const GridSampleBackwardPlan& plan) {
  return ceil_div(plan.problem.all_points(), plan.tiles.count);
}

i64 full_share(const GridSampleBackwardPlan& plan) {
  const Problem& problem = plan.problem;
  const int margin = taps_of(problem.mode) - 1;
  i64 points = ceil_div(volume(problem.target) * volume(plan.tiles.extent), volume(problem.source));
  for (int a = 0; a < 3; ++a) {
    if (plan.tiles.counts[a].value > 1) points += points * margin / plan.tiles.extent[a];
  }
  return points;
}

bool fit_pages(i64 least, const View& grad_input, const Device& device,
               GridSampleBackwardPlan& plan, i64 parcel_tiles) {
  const Problem& problem = plan.problem;
  const auto shortened = [](i64 page) { return page * 7 / 8 / kGrain * kGrain; };
  const i64 promised = 16 * grad_input.count() + 64 * problem.all_points() + 16'000'000;
  const i64 points = volume(problem.target);
  const i64 least_part = ceil_div(points * points, i64{1} << kMergedCountBits);
  least = std::max(least, least_part);

  const i64 load = load_of(plan, device);
  const i64 roomy = std::max<i64>(page_slack(problem.rank) * full_share(plan),
                                  least_lone_points(plan.tiles.lane_bits));
  const i64 room = most_block_terms(grad_input.dtype, plan.tiles.depth);
  const i64 lone = std::min({roomy, most_lone_points(plan, device), points, room});
  // Parcels are too wide for long first pages, and their tiles are crowded only past one.
  const i64 ample = std::min(
      {kLongPageSlack * full_share(plan), kLongPageEntries / plan.tiles.count, points, room});
  const i64 wanted =
      std::max({lone, least, parcel_tiles > 0 ? 0 : ample / kLeastPart * kLeastPart});
  const i64 uncrowded = round_up(parcel_tiles > 0 ? wanted : lone, kGrain);
  for (const int spacing : {kRecordSpacing, 1}) {
    plan.record_spacing = spacing;
    for (i64 page = round_up(wanted, kGrain); page >= least; page = shortened(page)) {
      reserve_pages(page, std::min(page, uncrowded), parcel_tiles, grad_input, plan);
      if (static_cast<i64>(plan.workspace.bytes()) > promised) continue;
      cut_pages(std::max(std::clamp<i64>(load / kPartsPerLoad, kLeastPart, kMostPart), least_part),
                plan.tiles);
      return true;
    }
  }
  return false;
}

bool is_countable(const Tiles& tiles) {
  return (tiles.count + tiles.spare_pages) * tiles.page.value <= kNoEntry;
}

}  // namespace millrace::sample
