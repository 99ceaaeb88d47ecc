#include "plan.h"

#include <algorithm>
#include <bit>

namespace millrace::sample {
namespace {

using namespace tuning;

constexpr i64 kMaxGrid = (i64{1} << 31) - 1;  // blocks in a launch

int ceil_log2(i64 n) {
  return static_cast<int>(std::bit_width(static_cast<u64>(std::max<i64>(n, 1) - 1)));
}

Status check_axes(const char* name, const View& view) {
  if (std::ranges::max(view.sizes()) <= kMaxAxis) return {};
  return unsupported(name, " must have no axis longer than ", kMaxAxis, ", got ", view.sizes());
}

Status check_blocks(i64 blocks) {
  if (blocks <= kMaxGrid) return {};
  return unsupported("the problem must fit ", kMaxGrid, " thread blocks, got ", blocks);
}

// The `rank` axes that end before axis `end`, innermost first.
Index extent_of(const View& view, int end, int rank) {
  Index extent{1, 1, 1};
  for (int a = 0; a < rank; ++a) extent[a] = static_cast<int>(view.shape[end - 1 - a]);
  return extent;
}

Status number_points(const char* name, const Index& target, Numbering& numbering) {
  if (volume(target) > kMaxPoints) {
    return unsupported(name, " must have at most ", kMaxPoints, " points per image, got ",
                       volume(target));
  }
  numbering = {Divisor(std::max(target[0], 1)), Divisor(std::max(target[1], 1))};
  return {};
}

template <class Args>
Status describe_sampling(const Args& args, const char* values_name, const View& values,
                         Problem& problem) {
  MILLRACE_TRY(check_axes("input", args.input));
  MILLRACE_TRY(check_axes(values_name, values));
  const int rank = values.rank - 2;
  problem = {.rank = rank,
             .batch = static_cast<int>(values.shape[0]),
             .channels = static_cast<int>(values.shape[1]),
             .source = extent_of(args.input, values.rank, rank),
             .target = extent_of(values, values.rank, rank),
             .mode = args.mode,
             .padding = args.padding,
             .coordinates = args.coordinates,
             .align_corners = args.align_corners};
  if (args.input.empty() && !values.empty()) {
    return invalid("input must have at least one pixel to sample, got ", args.input.sizes());
  }
  return {};
}

Status describe_grid(const char* name, const View& grid, bool align_corners, Problem& problem,
                     Numbering& numbering) {
  MILLRACE_TRY(check_axes(name, grid));
  problem.rank = grid.rank - 2;
  problem.batch = static_cast<int>(grid.shape[0]);
  problem.target = extent_of(grid, grid.rank - 1, problem.rank);
  problem.align_corners = align_corners;
  return number_points(name, problem.target, numbering);
}

bool has_adjacent_channels(const View& images) {
  return images.shape[1] > 1 && images.strides[1] == 1;
}

i64 chunks_of(const Problem& problem) { return std::max(ceil_div(problem.channels, kChunk), 1); }

// Lanes that share a channels-last pixel: up to a cache line's worth, of which few are idle.
int lane_bits_for(const Problem& problem, const View& images) {
  if (!has_adjacent_channels(images)) return 0;
  const i64 lanes = kLaneGroupBytes / (kChunk * images.element_bytes);
  return ceil_log2(std::min(chunks_of(problem), lanes));
}

// Up to `most` bits for an axis, but fewer while the last patch would waste over an eighth of it.
int fitting_bits(int size, int least, int most) {
  int bits = std::min(most, ceil_log2(size));
  while (bits > least && round_up(i64{size}, 1 << bits) > size + size / 8) --bits;
  return bits;
}

// Spends the bits of a thread's index that the lanes leave.
void shape_patch(const Problem& problem, Patches& patches) {
  int left = kPatchBits - patches.lane_bits;
  const int row_bits = std::max(5 - patches.lane_bits / 2 * 2, 1);
  patches.bits[0] = fitting_bits(problem.target[0], 3, std::min(row_bits, left));
  left -= patches.bits[0];
  patches.bits[1] = problem.rank == 3 ? std::min(left, 8) : left;
  patches.bits[1] = std::min(patches.bits[1], ceil_log2(problem.target[1]));
  left -= patches.bits[1];
  for (const int a : {2, 0}) {
    const int more = std::min(left, ceil_log2(problem.target[a]) - patches.bits[a]);
    patches.bits[a] += more;
    left -= more;
  }
  patches.image_bits = left;
  patches.low_x_bits = std::min(patches.bits[0], 5);
}

Status plan_patches(const Problem& problem, const Device& device, int lane_bits,
                    bool may_split_channels, Patches& patches) {
  patches.lane_bits = lane_bits;
  shape_patch(problem, patches);
  std::array<i64, 3> counts{};
  for (int a = 0; a < 3; ++a) counts[a] = ceil_div(i64{problem.target[a]}, 1 << patches.bits[a]);
  const i64 images = ceil_div(problem.batch, 1 << patches.image_bits);
  const i64 count = images * counts[0] * counts[1] * counts[2];
  const i64 wanted = i64{device.multiprocessors} * kBlocksToFill;

  i64& outermost = counts[problem.rank - 1];
  patches.steps = static_cast<int>(std::clamp<i64>(count / wanted, 1, kMaxSteps));
  outermost = ceil_div(outermost, patches.steps);
  patches.step = 1 << patches.bits[problem.rank - 1];
  patches.round_channels = kChunk << lane_bits;

  const i64 rounds = ceil_div(chunks_of(problem), 1 << lane_bits);
  const i64 splits = may_split_channels ? std::clamp<i64>(wanted / count, 1, rounds) : 1;
  patches.group_channels = static_cast<int>(ceil_div(rounds, splits) * kChunk << lane_bits);
  const i64 groups = std::max<i64>(ceil_div(i64{problem.channels}, patches.group_channels), 1);
  patches.blocks = images * counts[0] * counts[1] * counts[2] * groups;
  MILLRACE_TRY(check_blocks(patches.blocks));
  patches.groups = Divisor(groups);
  for (int a = 0; a < 3; ++a) patches.counts[a] = Divisor(counts[a]);
  return {};
}

// Small planes that are read many times over, as in deformable attention, whose grids are
// scattered.
bool is_oversampled(const Problem& problem, const View& images) {
  return problem.rank == 2 && !has_adjacent_channels(images) &&
         volume(problem.target) >= kResidentDensity * volume(problem.source);
}

// `blocks_per_group` says whether groups of channels run side by side, or one after another.
Residence plan_residence(const Problem& problem, const View& input, const Device& device,
                         bool blocks_per_group) {
  const i64 pixels = volume(problem.source);
  const i64 points = volume(problem.target);
  if (problem.mode != SampleMode::kLinear || !is_oversampled(problem, input) ||
      problem.channels == 0 || points > kMaxPoints) {
    return {};
  }
  const i64 fitting = device.shared_bytes_per_block / (pixels * input.element_bytes);
  const i64 channels = std::min<i64>({fitting, problem.channels, kChunk});
  if (channels == 0) return {};

  const i64 groups = ceil_div(problem.channels, channels);
  const i64 units = problem.batch * (blocks_per_group ? groups : 1);
  const i64 wanted = i64{device.multiprocessors} * (blocks_per_group ? 4 : 1);
  const i64 parts = std::max<i64>(wanted / units, 1);
  const i64 part_points = ceil_div(points, parts);
  const bool pays = 2 * part_points >= pixels && part_points >= 4 * i64{kResidentThreads};
  if (!pays || units * parts > kMaxGrid) return {};
  return {static_cast<int>(channels), static_cast<int>(groups), static_cast<int>(parts),
          static_cast<int>(part_points)};
}

// Lays out the sums of a tile, and returns their bytes. A footprint may hang over any edge by all
// its taps but one. That margin is shared between the end of one row and the start of the next.
i64 lay_out_sums(const Problem& problem, int element_bytes, Tiles& tiles) {
  const int margin = taps_of(problem.mode) - 1;
  // An odd number of words puts the cells of consecutive pixels in different banks.
  tiles.cell_words = (tiles.depth * sum_words(element_bytes) + 1) | 1;
  i64 pitch = (4 * tiles.cell_words) << tiles.lane_bits;
  i64 lead = 0;
  for (int a = 0; a < problem.rank; ++a) {
    tiles.pitch[a] = static_cast<int>(pitch);
    lead += margin * pitch;
    pitch *= tiles.extent[a] + margin + (a == 0 ? 0 : 0);
  }
  return round_up(lead + pitch, 16);
}

// Makes each image one tile, if that fits and gives the card enough to do.
bool plan_whole_images(const Problem& problem, const View& grad_output, const Device& device,
                       Tiles& tiles) {
  const i64 points = volume(problem.target);
  const int limit = device.shared_bytes_per_block - 256;
  if (points > kMaxBlockTerms || volume(problem.source) > limit) return false;
  tiles.extent = problem.source;
  const auto bytes = [&] { return lay_out_sums(problem, grad_output.element_bytes, tiles); };
  const bool is_small = points <= kFewPoints;
  if (is_small || is_oversampled(problem, grad_output)) {
    while (tiles.lane_bits > 0 && bytes() > kTileBytes) --tiles.lane_bits;
    while (tiles.depth > 1 && bytes() > limit) --tiles.depth;
    if (bytes() > limit) return false;
  } else if (bytes() > std::min(limit, kTileBytes)) {
    return false;
  }
  const i64 groups = ceil_div(problem.channels, tiles.depth << tiles.lane_bits);
  return is_small || problem.batch * groups >= device.multiprocessors;
}

// Doubles the tile along its shortest axis for as long as its sums fit. Rows of separate planes are
// kept longer, as each is a run in memory.
void grow_tile(const Problem& problem, const View& grad_output, const Device& device,
               Tiles& tiles) {
  const int limit = std::min(kTileBytes >> 10 << 10, device.shared_bytes_per_block - 256);
  const auto fits = [&] {
    for (int a = 0; a < 3; ++a) tiles.extent[a] = std::min(1 << tiles.bits[a], problem.source[a]);
    return lay_out_sums(problem, grad_output.element_bytes, tiles) <= limit;
  };
  tiles.bits = {2, 2, 2};  // no footprint is wider, so none touches over two tiles along an axis
  while (!fits() && tiles.lane_bits > 0) --tiles.lane_bits;
  const int row_bias = tiles.lane_bits == 0 ? 1 : 0;
  while (true) {
    int shortest = -1;
    const auto length = [&](int a) { return tiles.bits[a] - (a == 0 ? row_bias : 0); };
    for (int a = 0; a < problem.rank; ++a) {
      const bool can_grow = (1 << tiles.bits[a]) < problem.source[a];
      if (can_grow && (shortest < 0 || length(a) < length(shortest))) shortest = a;
    }
    if (shortest < 0) return;
    ++tiles.bits[shortest];
    if (!fits()) {
      --tiles.bits[shortest];
      fits();
      return;
    }
  }
}

// Reserves the lists for the worst grid: one whose every point lies on a corner between tiles.
Status reserve_lists(const View& grad_input, const Device& device, GridSampleBackwardPlan& plan) {
  const Problem& problem = plan.problem;
  Tiles& tiles = plan.tiles;
  const i64 points = problem.batch * volume(problem.target);
  i64 entries = points;
  for (const Divisor& count : tiles.counts) {
    if (count.value > 1 && problem.mode != SampleMode::kNearest) entries *= 2;
  }
  const i64 page = std::clamp<i64>(kPageSlack * (points / tiles.count), kMinPage, kMaxPage);
  const i64 most_claimed = entries / page;
  const i64 spare_pages = most_claimed + most_claimed / 8 + 1;  // a hash table is never full
  MILLRACE_TRY(check_blocks((tiles.count + spare_pages) * tiles.groups.value));
  tiles.page = Divisor(page);
  tiles.spare_pages = static_cast<u32>(spare_pages);
  // Blocks take on the claimed pages in turn, so there must be enough of them to fill the card.
  const i64 enough =
      std::min(i64{device.multiprocessors} * kBlocksToFill, most_claimed * tiles.groups.value);
  tiles.blocks = std::max(tiles.blocks, enough);

  const i64 crowded = std::min(tiles.count, most_claimed);
  const i64 merged =
      std::min(grad_input.count(), crowded * volume(tiles.extent) * problem.channels);
  Workspace& workspace = plan.workspace;
  plan.claims = workspace.reserve<Claims>(1);
  plan.records = workspace.reserve<TileRecord>(tiles.count);
  plan.page_keys = workspace.reserve<u64>(spare_pages);
  plan.claimed_pages = workspace.reserve<u32>(spare_pages);
  plan.entries = workspace.reserve<u32>((tiles.count + spare_pages) * page);
  plan.merged = workspace.reserve<u32>(merged * merged_words(grad_input.element_bytes) +
                                       crowded * tiles.groups.value);
  return {};
}

Status plan_tiles(const Problem& problem, const View& grad_output, const Device& device,
                  Tiles& tiles) {
  Tiles start;
  start.lane_bits = std::min(lane_bits_for(problem, grad_output), 3);
  start.depth = std::min(kChunk, ceil_div(problem.channels, 1 << start.lane_bits));
  tiles = start;
  if (!plan_whole_images(problem, grad_output, device, tiles)) {
    tiles = start;
    tiles.is_listed = true;
    grow_tile(problem, grad_output, device, tiles);
  }
  tiles.shared_bytes = static_cast<int>(lay_out_sums(problem, grad_output.element_bytes, tiles));
  tiles.pixels = {Divisor(tiles.extent[0]), Divisor(tiles.extent[1])};
  tiles.count = problem.batch;
  for (int a = 0; a < 3; ++a) {
    tiles.counts[a] = Divisor(ceil_div(problem.source[a], tiles.extent[a]));
    tiles.count *= tiles.counts[a].value;
  }
  tiles.groups = Divisor(ceil_div(problem.channels, tiles.depth << tiles.lane_bits));

  const i64 work = std::max(volume(problem.target), volume(tiles.extent)) << tiles.lane_bits;
  const bool is_alone = 2 * tiles.shared_bytes > device.shared_bytes_per_multiprocessor;
  const int most_threads =
      is_alone ? most_scatter_threads(grad_output.element_bytes, problem.rank) : kScatterThreads;
  tiles.threads = static_cast<int>(std::min<i64>(round_up(work, 32), most_threads));
  tiles.blocks = tiles.count * tiles.groups.value;
  return check_blocks(tiles.blocks);
}

Status plan_forward(const GridSampleArgs& args, const Device& device, GridSamplePlan& plan) {
  MILLRACE_TRY(describe_sampling(args, "output", args.output, plan.problem));
  if (!device.is_cuda || args.output.empty()) return {};
  if (!plan.is_affine) plan.residence = plan_residence(plan.problem, args.input, device, true);
  return plan_patches(plan.problem, device, lane_bits_for(plan.problem, args.input), true,
                      plan.patches);
}

}  // namespace

Status make_plan(const GridSampleArgs& args, const Device& device, GridSamplePlan& plan) {
  return plan_forward(args, device, plan);
}

Status make_plan(const WarpAffineArgs& args, const Device& device, WarpAffinePlan& plan) {
  plan.is_affine = true;
  return plan_forward(as_grid_sample(args), device, plan);
}

Status make_plan(const GridSampleBackwardArgs& args, const Device& device,
                 GridSampleBackwardPlan& plan) {
  const Problem& problem = plan.problem;
  MILLRACE_TRY(describe_sampling(args, "grad_output", args.grad_output, plan.problem));
  MILLRACE_TRY(number_points("grid", problem.target, plan.numbering));
  if (!device.is_cuda) return {};

  // Tiles are planned even without grad_input, so that grad_grid's bits do not depend on it.
  if (!args.input.empty()) MILLRACE_TRY(plan_tiles(problem, args.grad_output, device, plan.tiles));
  if (args.grad_input.present && plan.tiles.is_listed) {
    MILLRACE_TRY(reserve_lists(args.grad_input, device, plan));
  }
  if (args.grid.empty()) return {};

  const i64 points = problem.batch * volume(problem.target);
  if (!plan.tiles.is_listed) plan.residence = plan_residence(problem, args.input, device, false);
  if (args.grad_grid.present && plan.residence.groups > 1) {
    const int real_bytes = std::max(args.input.element_bytes, 4);
    plan.partial_gradients = plan.workspace.reserve(points * problem.rank * real_bytes);
  }

  // A point's channels are summed within a warp, so few points are spread over more lanes.
  const i64 resident_threads = i64{device.multiprocessors} * device.threads_per_multiprocessor;
  const i64 spread = std::min({resident_threads / (4 * points), chunks_of(problem), i64{32}});
  const int lane_bits = std::max(lane_bits_for(problem, args.input), ceil_log2(spread));
  return plan_patches(problem, device, lane_bits, false, plan.patches);
}

Status make_plan(const AffineGridArgs& args, const Device& device, AffineGridPlan& plan) {
  MILLRACE_TRY(describe_grid("grid", args.grid, args.align_corners, plan.problem, plan.numbering));
  const i64 parts = ceil_div(args.grid.count(1, args.grid.rank), kAffineThreads * kAffineSteps);
  return device.is_cuda ? check_blocks(plan.problem.batch * parts) : Status{};
}

Status make_plan(const AffineGridBackwardArgs& args, const Device& device,
                 AffineGridBackwardPlan& plan) {
  const Problem& problem = plan.problem;
  MILLRACE_TRY(
      describe_grid("grad_grid", args.grad_grid, args.align_corners, plan.problem, plan.numbering));
  plan.parts = static_cast<int>(std::max<i64>(ceil_div(volume(problem.target), kReducePoints), 1));
  if (!device.is_cuda) return {};
  MILLRACE_TRY(check_blocks(i64{problem.batch} * plan.parts));
  if (plan.parts > 1) {
    plan.partial_sums = plan.workspace.reserve<f64>(args.grad_theta.count() * plan.parts);
  }
  return {};
}

}  // namespace millrace::sample
