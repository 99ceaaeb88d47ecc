// Resizing listed tiles, so that blocks which take only a few waves leave none of them half empty.
#include <algorithm>
#include <cmath>
#include <limits>

#include "planners.h"

namespace millrace::sample {

using namespace tuning;

namespace {

// Finds the even tiles that take least time, counted in points.
class TileSearch {
 public:
  TileSearch(const Problem& problem, DType dtype, int sharing, const Device& device,
             const Tiles& tiles)
      : problem_(problem),
        dtype_(dtype),
        trial_(tiles),
        most_bytes_(tile_bytes(sharing, device)),
        wave_(i64{sharing} * device.multiprocessors),
        planes_(i64{problem.batch} * tiles.groups.value),
        margin_(taps_of(problem.mode) - 1),
        pixels_(static_cast<double>(volume(problem.source))),
        density_(static_cast<double>(volume(problem.target)) / pixels_),
        row_cost_(tile_row_cost(problem.rank, tiles.lane_bits)) {}

  // Of the fewest waves in which any tiles fit, and one more. Zeros, if that is over `most`.
  Index best_extent(int most) {
    const double sums = pixels_ * static_cast<double>(planes_ * trial_.pitch[0]);
    const double points = pixels_ * density_ * static_cast<double>(planes_);
    const double fewest =
        std::max(sums / most_bytes_, points / kMostFittedPoints) / static_cast<double>(wave_);
    for (int waves = static_cast<int>(std::min<double>(fewest, most)) + 1; waves <= most; ++waves) {
      const bool has_found = best_[0] > 0;
      try_cuts(static_cast<int>(waves * wave_ / planes_));
      if (has_found) break;
    }
    return best_;
  }

 private:
  // Calls visit(count) for the three counts up to `most` that are nearest to an ideal one.
  template <class Visit>
  static void for_counts_near(double ideal, int most, Visit visit) {
    const int middle = static_cast<int>(std::min<double>(ideal + 0.5, most));
    const int first = std::max(middle - 1, 1);
    for (int count = first; count <= std::min(first + 2, most); ++count) visit(count);
  }

  // Into at most so many tiles. The ideal one is a square or a cube, but for its longer rows.
  void try_cuts(int count) {
    if (count == 0) return;
    const Index& size = problem_.source;
    const double stretch = std::min<double>(1 + row_cost_ / (margin_ * density_), kMostTileStretch);
    const double face = pixels_ / count / stretch;
    const double side = problem_.rank == 2 ? std::sqrt(face) : std::cbrt(face);
    for_counts_near(size[0] / (stretch * side), count, [&](int columns) {
      const int rest = count / columns;
      if (problem_.rank == 2) return try_counts({columns, rest, 1});
      for_counts_near(std::sqrt(1.0 * rest * size[1] / size[2]), rest,
                      [&](int rows) { try_counts({columns, rows, rest / rows}); });
    });
  }

  void try_counts(const Index& counts) {
    double listed = density_;
    i64 blocks = planes_;
    for (int a = 0; a < problem_.rank; ++a) {
      const int size = problem_.source[a];
      int extent = std::max(ceil_div(size, counts[a]), 1 << least_tile_bits(problem_));
      if (a == 0 && size % kTileRowGrain == 0 && trial_.lane_bits == 0)
        extent = round_up(extent, kTileRowGrain);
      trial_.extent[a] = std::min(extent, size);
      listed *= extent < size ? extent + margin_ : size;
      blocks *= ceil_div(size, extent);
    }
    const double writing = static_cast<double>(volume(trial_.extent)) *
                           (kTilePixelCost + row_cost_ / trial_.extent[0]);
    const double cost =
        static_cast<double>(ceil_div(blocks, wave_)) * (listed + writing + kTileCost);
    if (cost >= least_cost_ || listed > kMostFittedPoints ||
        lay_out_sums(problem_, dtype_, trial_) > most_bytes_)
      return;
    least_cost_ = cost;
    best_ = trial_.extent;
  }

  const Problem& problem_;
  DType dtype_;
  Tiles trial_;
  int most_bytes_;
  i64 wave_;
  i64 planes_;  // a group of channels of an image
  int margin_;
  double pixels_;
  double density_;
  double row_cost_;
  Index best_{};
  double least_cost_ = std::numeric_limits<double>::infinity();
};

}  // namespace

void fit_height_to_waves(const Problem& problem, DType dtype, TileLimits limits,
                         const Device& device, Tiles& tiles) {
  const i64 wave = i64{limits.sharing} * device.multiprocessors;
  const i64 waves = ceil_div(tiles.blocks, wave);
  if (tiles.blocks <= device.multiprocessors || waves > kMostFittedWaves) return;
  const i64 abreast = tiles.blocks / tiles.counts[1].value;
  for (const i64 wanted : {waves - 1, waves}) {
    const i64 rows = wanted * wave / abreast;
    if (rows == 0) continue;
    Tiles fitted = tiles;
    fitted.extent[1] = static_cast<int>(ceil_div(problem.source[1], rows));
    if (fitted.extent[1] < 1 << least_tile_bits(problem) || volume(fitted.extent) > limits.pixels ||
        lay_out_sums(problem, dtype, fitted) > tile_bytes(limits.sharing, device))
      continue;
    count_tiles(problem, dtype, fitted);
    widen_blocks(problem, fitted.threads, fitted);
    tiles = fitted;
    return;
  }
}

bool fit_tiles_to_waves(const Problem& problem, const View& grad_output, const Device& device,
                        Tiles& tiles) {
  const double work = static_cast<double>(volume(problem.target)) +
                      kTilePixelCost * static_cast<double>(volume(problem.source));
  if (work * problem.batch * tiles.groups.value < 1.0 * kLeastFittedLoad * device.multiprocessors)
    return false;
  const auto [sharing, most_waves] = fitting(problem.rank, taps_of(problem.mode));
  const Index extent =
      TileSearch(problem, grad_output.dtype, sharing, device, tiles).best_extent(most_waves);
  if (extent[0] == 0) return false;
  tiles.extent = extent;
  count_tiles(problem, grad_output.dtype, tiles);
  const int threads = most_scatter_threads(grad_output.element_bytes, problem.rank);
  tiles.threads = 0;
  widen_blocks(problem, tiles.blocks > device.multiprocessors ? threads / sharing : threads, tiles);
  return true;
}

}  // namespace millrace::sample
