// Planning the pages of the tiles' lists, within the workspace that is promised.
#include <algorithm>

#include "planners.h"

namespace millrace::sample {

using namespace tuning;

namespace {

// Reserves pages of this size for the worst grid: one whose every point lies on a corner between
// tiles. For a linear filter that makes so many further pages that they have no room for parcels.
void reserve_pages(i64 page, i64 parcel_tiles, const View& grad_input,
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
  const bool is_gathered = plan.gathering.has_value();
  const i64 parcel_pages = is_nearest && parcel_tiles > 0 ? pages : parcel_tiles;
  const i64 place_bytes = is_nearest ? 2 : problem.rank * std::max(grad_input.element_bytes, 4);
  const i64 crowded = std::min(tiles.count, most_claimed);
  const i64 sums = std::min(grad_input.count(), crowded * volume(tiles.extent) * problem.channels);

  Workspace& workspace = plan.workspace = {};
  plan.claims = workspace.reserve<Claims>(1);
  plan.records = workspace.reserve<TileRecord>(tiles.count * plan.record_spacing);
  plan.page_keys = workspace.reserve<u64>(spare_pages);
  plan.claimed_pages = workspace.reserve<u32>(spare_pages);
  plan.leftovers = workspace.reserve<u32>(is_gathered ? tiles.count : 0);
  plan.entries = workspace.reserve<u32>((pages - parcel_pages) * page);
  plan.places = workspace.reserve((is_gathered ? pages : parcel_pages) * page * place_bytes);
  plan.gradients =
      workspace.reserve(parcel_pages * page * problem.channels * grad_input.element_bytes);
  plan.merged = workspace.reserve<u32>(sums * merged_words(grad_input.element_bytes) +
                                       crowded * (tiles.groups.value + kMergedGrain));
  plan.tiles.page = Divisor(page);
  plan.tiles.spare_pages = static_cast<u32>(std::min(spare_pages, kMaxGrid));
  plan.batches.pages = static_cast<u32>(parcel_pages);
}

}  // namespace

i64 mean_share(const GridSampleBackwardPlan& plan) {
  return ceil_div(plan.problem.all_points(), plan.tiles.count);
}

i64 whole_share(const GridSampleBackwardPlan& plan) {
  const Problem& problem = plan.problem;
  return ceil_div(volume(problem.target) * volume(plan.tiles.extent), volume(problem.source));
}

i64 whole_list(const GridSampleBackwardPlan& plan) {
  const int margin = taps_of(plan.problem.mode) - 1;
  i64 points = whole_share(plan);
  for (int a = 0; a < 3; ++a) {
    if (plan.tiles.counts[a].value > 1) points += points * margin / plan.tiles.extent[a];
  }
  return points;
}

bool fit_pages(i64 least, i64 most, const View& grad_input, GridSampleBackwardPlan& plan,
               i64 parcel_tiles) {
  constexpr i64 kGrain = 32;  // a warp's worth, or its lanes with no tile would claim further pages
  const auto shortened = [](i64 page) { return page * 7 / 8 / kGrain * kGrain; };
  const i64 promised = 16 * grad_input.count() + 64 * plan.problem.all_points() + 16'000'000;
  const i64 points = volume(plan.problem.target);
  least = std::max(least, ceil_div(points * points, i64{1} << kMergedCountBits));
  const i64 wanted =
      std::min(std::max<i64>({kPageSlack * whole_share(plan), least, kMinPage}), most);
  for (const int spacing : {kRecordSpacing, 1}) {
    plan.record_spacing = spacing;
    for (i64 page = round_up(wanted, kGrain); page >= least; page = shortened(page)) {
      reserve_pages(page, parcel_tiles, grad_input, plan);
      if (static_cast<i64>(plan.workspace.bytes()) <= promised) return true;
    }
  }
  return false;
}

bool is_countable(const Tiles& tiles) {
  return (tiles.count + tiles.spare_pages) * tiles.page.value <= kNoEntry;
}

}  // namespace millrace::sample
