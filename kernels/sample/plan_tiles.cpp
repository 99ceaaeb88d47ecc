// Planning the tiles that grad_input is summed in.
#include <algorithm>
#include <utility>

#include "planners.h"

namespace millrace::sample {

using namespace tuning;

namespace {

// The most shared memory that a block's sums may take, beside its own and the system's.
int most_tile_bytes(const Device& device) { return device.shared_bytes_per_block - 256; }
constexpr int kReservedBytes = 1024 + 256;

i64 groups_of(const Problem& problem, const Tiles& tiles) {
  return ceil_div(problem.channels, tiles.depth << tiles.lane_bits);
}

// Whether one block walks an image's points in no longer than it takes to list them.
bool has_few_points(const Problem& problem, const View& grad_output, const Tiles& tiles) {
  const i64 points = volume(problem.target);
  if (points <= kFewPoints || points > kMostFewPoints) return points <= kFewPoints;
  const int channels = std::min(problem.channels, tiles.depth << tiles.lane_bits);
  const int taps = std::max<int>(tap_count(problem.rank, taps_of(problem.mode)), kLeastPointTerms);
  const i64 terms = points * taps * channels;
  return terms * std::max(grad_output.element_bytes, 4) <= kFewTermBytes;
}

// Makes each image one tile, if that fits and gives the card enough to do.
bool plan_whole_images(const Problem& problem, const View& grad_output, const Device& device,
                       Tiles& tiles) {
  if (volume(problem.source) > most_tile_bytes(device)) return false;
  const i64 points = volume(problem.target);
  tiles.extent = problem.source;
  const auto fits = [&](int limit) {
    return lay_out_sums(problem, grad_output.dtype, tiles) <= limit &&
           points <= most_block_terms(grad_output.dtype, tiles.depth);
  };
  const bool is_few = has_few_points(problem, grad_output, tiles);
  const bool is_deep = problem.mode == SampleMode::kNearest && tiles.lane_bits == 0 &&
                       problem.channels > kChunk && points <= kFewNearestPoints;
  // Past one launch, gathering beats holding images whole, which reads every gradient twice, for
  // wide pixels, volumes of many channels, and deep images in f64.
  const bool is_dense = points >= kResidentDensity * volume(problem.source);
  const bool gathers = !has_few_values(problem) && pays_to_gather(problem, tiles.lane_bits);
  const bool is_slow_whole = tiles.lane_bits >= kWideLaneBits ||
                             (problem.rank == 3 && chunks_of(problem) > 1) ||
                             (is_deep && !is_dense && grad_output.element_bytes == 8);
  if (gathers && is_slow_whole) return false;

  const auto blocks = [&] { return groups_of(problem, tiles) * problem.batch; };
  const auto is_busy = [&] { return is_few || 2 * blocks() >= device.multiprocessors; };
  const int share = tile_bytes(resident_tiles(problem.rank), device);
  const bool has_planes = tiles.lane_bits == 0;
  if (is_few && i64{problem.batch} * problem.channels * volume(problem.source) <= kFewSums) {
    while (tiles.lane_bits > 0 && !fits(share)) --tiles.lane_bits;
  }
  if (fits(share) && is_busy()) return true;
  if (!has_planes || gathers) return false;

  // A block may also take a whole multiprocessor, and fewer channels. It then finds each point
  // more often, which beats listing only a scattered grid, or few points in one wave.
  const bool is_scattered = problem.mode == SampleMode::kLinear && problem.rank == 2 &&
                            !has_adjacent_channels(grad_output) &&
                            points > kScatteredDensity * volume(problem.source) &&
                            problem.source[1] >= kLeastScatteredRows;
  const int least_depth = is_scattered ? 1 : std::min(tiles.depth, kLeastWholeDepth);
  const int most = most_tile_bytes(device);
  while (tiles.depth > least_depth && !(fits(most) && is_busy())) --tiles.depth;
  if (!fits(most) || !is_busy()) return false;
  if (is_scattered) return blocks() >= device.multiprocessors;
  const int sharing = fits(tile_bytes(2, device)) ? 2 : 1;
  return (is_few || is_deep) && blocks() <= i64{sharing} * device.multiprocessors;
}

enum class Growth : u8 { kCompact, kRowsFirst };

// Doubles the tile for as long as its sums fit: along its shortest axis, or the first that is not
// yet whole. Rows of separate planes are kept longer anyway, as each is a run in memory.
void grow_tile(const Problem& problem, DType dtype, int most_bytes, i64 most_pixels, Growth growth,
               Tiles& tiles) {
  Index bits{};
  const auto fits = [&] {
    for (int a = 0; a < 3; ++a) tiles.extent[a] = std::min(1 << bits[a], problem.source[a]);
    return lay_out_sums(problem, dtype, tiles) <= most_bytes;
  };
  bits.fill(least_tile_bits(problem));
  while (!fits() && tiles.lane_bits > 0) --tiles.lane_bits;
  const int row_bias = tiles.lane_bits == 0 ? 1 : 0;
  const auto length = [&](int a) {
    return growth == Growth::kRowsFirst ? a : bits[a] - (a == 0 ? row_bias : 0);
  };
  while (true) {
    int shortest = -1;
    for (int a = 0; a < problem.rank; ++a) {
      const bool can_grow = (1 << bits[a]) < problem.source[a];
      if (can_grow && (shortest < 0 || length(a) < length(shortest))) shortest = a;
    }
    if (shortest < 0) return;
    ++bits[shortest];
    if (!fits() || volume(tiles.extent) > most_pixels) {
      --bits[shortest];
      fits();
      return;
    }
  }
}

i64 image_tiles(const Problem& problem, const Tiles& tiles) {
  i64 count = 1;
  for (int a = 0; a < 3; ++a) count *= ceil_div(problem.source[a], tiles.extent[a]);
  return count;
}

// A thread starts on a few pixels, and steps on from each. Too few starts leave threads idle.
void choose_layers(int all_layers, Tiles& tiles) {
  tiles.layer_pixels = static_cast<int>(volume(tiles.extent) / all_layers);
  const auto filled_by = [&](int starts) {
    return std::clamp(starts * tiles.slots / tiles.layer_pixels, 1, all_layers);
  };
  const auto cost = [&](int layers) {
    return ceil_div(layers * tiles.layer_pixels, tiles.slots) *
           (kStepsPerStart + ceil_div(all_layers, layers));
  };
  tiles.layers =
      std::ranges::min({filled_by(1), filled_by(2), filled_by(3), filled_by(4)}, {}, cost);
}

// Counts tiles of the chosen shape, and gives them blocks.
Status deal_tiles(const Problem& problem, const View& grad_output, const Device& device,
                  Tiles& tiles) {
  count_tiles(problem, grad_output.dtype, tiles);
  // A multiprocessor's threads are divided among the blocks that share it.
  const i64 fitting =
      device.shared_bytes_per_multiprocessor / (tiles.shared_bytes + kReservedBytes);
  const i64 filled = ceil_div(tiles.blocks, device.multiprocessors);
  const i64 busy = tiles.is_listed && filled > 1 ? fitting : filled;
  const bool is_one_wave =
      !tiles.is_listed && filled <= std::min<i64>(fitting, kMostResidentImages);
  const i64 sharing =
      std::clamp<i64>(std::min(fitting, busy), 1,
                      is_one_wave ? kMostResidentImages : most_resident_tiles(problem.rank));
  const i64 share = most_scatter_threads(grad_output.element_bytes, problem.rank) / 32 / sharing;
  const i64 work = std::max(volume(problem.target), volume(tiles.extent)) << tiles.lane_bits;
  widen_blocks(problem, static_cast<int>(32 * std::min(ceil_div(work, 32), share)), tiles);
  return check_blocks(tiles.blocks);
}

// Of a tile. Smaller ones share out few or dense points, but more of those then lie in several.
i64 most_listed_pixels(const Problem& problem, const Tiles& tiles, const Device& device) {
  const i64 blocks = i64{device.multiprocessors} * kLeastTileBlocks;
  const i64 share = std::min(problem.all_points(), kMaxPoints) * groups_of(problem, tiles) / blocks;
  return pixels_with(problem, std::max<i64>(share, kLeastTilePoints));
}

bool pays_to_split_channels(const Problem& problem, const Tiles& tiles, const Device& device) {
  const int taps = taps_of(problem.mode);
  const int most_values = most_split_values(taps, tiles.lane_bits >= kWideLaneBits);
  const bool is_thin =
      problem.rank == 3 && taps == 2 && std::ranges::min(problem.source) < kLeastSplitSide;
  return taps > 1 && !is_thin && problem.all_points() <= most_values / problem.channels &&
         most_listed_pixels(problem, tiles, device) <= most_split_pixels(problem.rank, taps);
}

// Planes in a listed tile. With few gradients, a filter takes more than three in pairs, to have
// more blocks. A cubic's kernel for two is always faster than that for a chunk, unless its sums are
// so short that finding the points is most of the work.
int listed_depth(const Problem& problem, DType dtype) {
  if (problem.mode == SampleMode::kCubic && sum_words(dtype) > 1) return 2;
  const bool pairs = problem.mode != SampleMode::kNearest && problem.channels >= kChunk &&
                     problem.all_points() <= kMostPairedValues / problem.channels;
  return pairs ? 2 : kChunk;
}

// With a chunk of channels for each lane, or as many as there are.
Tiles with_lanes(const Problem& problem, int lane_bits) {
  Tiles tiles;
  tiles.lane_bits = lane_bits;
  tiles.depth = std::min(kChunk, ceil_div(problem.channels, 1 << lane_bits));
  return tiles;
}

}  // namespace

int tile_bytes(int sharing, const Device& device) {
  const int share = device.shared_bytes_per_multiprocessor / sharing;
  return std::min(std::max(share - kReservedBytes, kLeastTileBytes), most_tile_bytes(device));
}

// A footprint may hang over any edge by all its taps but one.
// That margin is shared between the end of one row and the start of the next.
i64 lay_out_sums(const Problem& problem, DType dtype, Tiles& tiles) {
  // An odd number of words puts the cells of consecutive pixels in different banks.
  tiles.cell_words = (tiles.depth * sum_words(dtype) + 1) | 1;
  i64 pitch = (4 * tiles.cell_words) << tiles.lane_bits;
  i64 lead = 0;
  for (int a = 0; a < problem.rank; ++a) {
    const int margin = margin_of(problem.rank, taps_of(problem.mode), a);
    tiles.pitch[a] = static_cast<int>(pitch);
    lead += margin * pitch;
    pitch *= tiles.extent[a] + margin;
  }
  return round_up(lead + pitch, 16);
}

void count_tiles(const Problem& problem, DType dtype, Tiles& tiles) {
  tiles.shared_bytes = static_cast<int>(lay_out_sums(problem, dtype, tiles));
  for (int a = 0; a < 3; ++a) {
    tiles.sides[a] = Divisor(tiles.extent[a]);
    tiles.counts[a] = Divisor(ceil_div(problem.source[a], tiles.extent[a]));
  }
  tiles.count = problem.batch * image_tiles(problem, tiles);
  tiles.groups = Divisor(groups_of(problem, tiles));
  tiles.blocks = tiles.count * tiles.groups.value;
}

Status plan_tiles(const Problem& problem, const View& grad_output, const Device& device,
                  Tiles& tiles) {
  const int lane_bits = problem.mode == SampleMode::kCubic
                            ? std::min(cubic_lane_bits(problem, grad_output), kMaxTileLaneBits)
                            : lane_bits_for(problem, grad_output, kMaxTileLaneBits);
  const Tiles usual = with_lanes(problem, lane_bits);
  tiles = usual;
  if (plan_whole_images(problem, grad_output, device, tiles))
    return deal_tiles(problem, grad_output, device, tiles);

  const bool splits = pays_to_split_channels(problem, usual, device);
  tiles = splits ? with_lanes(problem, 0) : usual;
  // Even groups of planes are no more in number, and leave more of the L1 cache to their loads.
  if (tiles.lane_bits == 0)
    tiles.depth =
        splits ? 1 : even_piece(problem.channels, listed_depth(problem, grad_output.dtype));
  TileLimits limits{resident_tiles(problem.rank), most_listed_pixels(problem, tiles, device)};
  if (problem.mode == SampleMode::kCubic)
    limits.pixels = std::max<i64>(limits.pixels, least_cubic_pixels(problem.rank));
  return plan_listed_tiles(problem, grad_output, limits, device, tiles);
}

Status plan_listed_tiles(const Problem& problem, const View& grad_output, TileLimits limits,
                         const Device& device, Tiles& tiles) {
  tiles.is_listed = true;
  tiles.threads = 0;
  const int most_bytes = tile_bytes(limits.sharing, device);
  grow_tile(problem, grad_output.dtype, most_bytes, limits.pixels, Growth::kCompact, tiles);
  // Nearest sums no point twice, so its tiles may be flat, and hold whole rows. Zooming in then
  // crowds them less.
  if (problem.mode == SampleMode::kNearest && problem.source[0] <= kWholeTileRow) {
    Tiles flat = tiles;
    grow_tile(problem, grad_output.dtype, most_bytes, limits.pixels, Growth::kRowsFirst, flat);
    if (flat.extent[0] == problem.source[0] &&
        image_tiles(problem, flat) * 100 <= image_tiles(problem, tiles) * kFlatTilesPercent)
      tiles = flat;
  }
  return deal_tiles(problem, grad_output, device, tiles);
}

void fit_height(const Problem& problem, DType dtype, TileLimits limits, const Device& device,
                Tiles& tiles) {
  // One tile's room is left to the L1 cache, which a scattered grid's loads need.
  const i64 pixels =
      std::min<i64>(limits.pixels, tile_bytes(limits.sharing + 1, device) / tiles.pitch[0]);
  const i64 rows = std::max<i64>(pixels / tiles.extent[0] / tiles.extent[2], tiles.extent[1]);
  tiles.extent[1] = static_cast<int>(even_piece(problem.source[1], rows));
  count_tiles(problem, dtype, tiles);
}

Blanks plan_blanks(const Problem& problem, const View& grad_input, const Tiles& tiles) {
  Blanks blanks;
  // A tile's lanes are numbered in 31 bits, and so are the threads of all its groups.
  constexpr i64 kMostThreads = 1024;
  blanks.has_pixels = has_adjacent_channels(grad_input) &&
                      std::max(volume(tiles.extent), kMostThreads) * problem.channels < 1 << 29;
  const auto strides = images_of<void>(grad_input).axis;
  i64 run = blanks.has_pixels ? problem.channels : 1;
  Index starts = tiles.extent;
  for (int a = 0; a < 3 && (problem.source[a] == 1 || strides[a] == run); ++a) {
    run *= std::exchange(starts[a], 1);
    ++blanks.axes;
    if (tiles.extent[a] < problem.source[a]) break;
  }
  const i64 lanes = ceil_div(run * grad_input.element_bytes, kClearedBytes);
  const int loose = kSectorBytes / grad_input.element_bytes;  // each needs a lane
  blanks.lanes = Divisor(std::min(round_up(lanes, std::max(kClearingLanes, loose)), run));
  blanks.runs = Divisor(volume(starts));
  blanks.starts = {Divisor(starts[0]), Divisor(starts[1])};
  return blanks;
}

void widen_blocks(const Problem& problem, int least_threads, Tiles& tiles) {
  tiles.threads = std::max(tiles.threads, least_threads);
  tiles.slots = tiles.threads >> tiles.lane_bits;
  const bool is_enlarged =
      i64{problem.target[0]} * 100 >= i64{problem.source[0]} * kEnlargedPercent;
  tiles.spread_bits = is_enlarged && tiles.threads / 32 % 2 == 0 ? 1 : 0;
  choose_layers(tiles.extent[problem.rank - 1], tiles);
}

}  // namespace millrace::sample
