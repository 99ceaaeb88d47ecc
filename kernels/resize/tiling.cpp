#include "tiling.h"

#include <cstdlib>
#include <limits>
#include <numeric>

#include "tuning.h"

namespace millrace::resize {
namespace {

constexpr int64_t kInt32Max = std::numeric_limits<int32_t>::max();
constexpr int kReservedSharedBytes = 1024;  // by CUDA, for each block
constexpr int kLineElements = 32;  // a warp's stores cover whole sectors at multiples of this

// The smallest multiple of `unit` that covers `total` in as few pieces as `limit` does.
int balanced(int64_t total, int64_t limit, int64_t unit) {
  if (total <= limit) return static_cast<int>(total);
  if (limit < unit) unit = 1;
  const int64_t pieces = ceil_div(total, limit / unit * unit);
  return static_cast<int>(round_up(ceil_div(total, pieces), unit));
}

// The same, along an axis that is cut finely enough for offsets within a tile to fit 32 bits.
int balanced_outer(int64_t total, int64_t limit, int64_t unit, int64_t source, int64_t target) {
  const int64_t stride = std::max({std::abs(source), std::abs(target), int64_t{1}});
  return balanced(total, std::max<int64_t>(std::min(limit, kInt32Max / 16 / stride), 1), unit);
}

double sources_per_target(const Axis& axis) {
  return axis.is_transposed ? axis.inverse_step : std::max(axis.step, 0x1p-30);
}

// Limits stretch by a quarter for a whole row, which has no overlap and no ragged ends.
int with_slack(int limit) { return limit + limit / 4; }

class Tiler {
 public:
  Tiler(const Problem& problem, int element_bytes, const Device& device)
      : problem_(problem),
        width_(problem.axes[kWidth]),
        device_(device),
        element_bytes_(element_bytes),
        real_bytes_(std::max(element_bytes, 4)),
        pack_(kQuadBytes / real_bytes_) {}

  std::optional<Tiling> choose() {
    if (!find_taps()) return std::nullopt;
    choose_columns();
    choose_rows();
    if (!has_short_offsets() || !lay_out() || !count_blocks()) return std::nullopt;
    return tiling_;
  }

 private:
  bool find_taps() {
    if (!std::ranges::all_of(problem_.axes, is_short)) return false;
    std::ranges::transform(problem_.axes, tiling_.axes.begin(), shorten);
    std::array<int64_t, 3> taps{};
    for (int axis = 0; axis < 3; ++axis) taps[axis] = max_span(problem_.axes[axis], 1);
    const int64_t row_taps = taps[kDepth] * taps[kHeight];
    if (row_taps == 0 || row_taps * pack_ > kTuning.most_row_taps) return false;
    const int64_t longest =
        std::min<int64_t>(kTuning.column_taps_per_row_tap * row_taps, kTuning.most_column_taps);
    if (taps[kWidth] == 0 || taps[kWidth] > longest) return false;
    std::ranges::copy(taps, tiling_.taps.begin());

    const double gap = problem_.channels >= kLineElements ? 1 : 2;
    tiling_.is_sparse =
        !width_.is_transposed && !width_.is_smooth() && width_.step > gap * tiling_.taps[kWidth];

    // A thread blends a pack alone, so few packs with long lists would leave the device idle.
    const double pixels = static_cast<double>(blended_pixels(width_.targets()));
    const double quads = pixels * problem_.channels * ceil_div(problem_.target_rows(), pack_);
    const double packs = quads / pack_ / device_.multiprocessors;
    if (row_taps > kTuning.long_list && packs < kTuning.least_packs) return false;

    most_quads_ = std::clamp(kTuning.blend_bytes / element_bytes_, kTuning.least_blend_quads,
                             kTuning.most_blend_quads);
    if (!shrinks() && tiling_.taps[kWidth] > 2)
      most_quads_ = std::max(most_quads_, kTuning.cubic_blend_quads);
    quads_ = static_cast<int>(std::clamp<double>(quads / (kResidentTiles * device_.multiprocessors),
                                                 kTuning.small_blend_quads, most_quads_));
    return true;
  }

  [[nodiscard]] int64_t blended_pixels(int64_t targets) const {
    return tiling_.is_sparse ? targets * tiling_.taps[kWidth] : max_span(width_, targets);
  }

  // The columns of the blend, which may start up to a pack early in order to be aligned.
  [[nodiscard]] int64_t blended_columns() const {
    const int64_t columns = blended_pixels(tiling_.size[kWidth]) * tiling_.channels;
    if (tiling_.is_sparse || tiling_.channels % pack_ == 0) return round_up(columns, pack_);
    return round_up(std::min(columns + pack_ - 1, width_.sources() * tiling_.channels), pack_);
  }

  // Whole rows if they fit, and otherwise as many columns as leave room for a few groups.
  void choose_columns() {
    const int taps = tiling_.taps[kWidth];
    const auto windows = [&](int count) {
      return std::min<int64_t>(width_.sources(), count * taps);
    };
    const int64_t channels = std::clamp<int64_t>(most_quads_ / windows(kTuning.least_windows),
                                                 2 * pack_, kTuning.most_channels);
    tiling_.channels = balanced(problem_.channels, std::bit_floor<uint64_t>(channels), 2 * pack_);

    const bool is_busy = element_bytes_ == 1 || (width_.is_transposed && !shrinks());
    int wanted_groups = is_busy ? kTuning.busy_band_groups : kTuning.band_groups;
    if (tiling_.channels >= kLineElements) wanted_groups = 1;
    const int64_t groups = std::min<int64_t>(
        {ceil_div(problem_.target_rows(), pack_), wanted_groups, listed_rows() / pack_});
    const int64_t room = std::max(
        quads_ / groups,
        std::min<int64_t>(windows(kTuning.wanted_windows) * tiling_.channels, most_quads_));
    const int64_t pixels = room / tiling_.channels;
    int64_t limit = width_.targets();
    if (tiling_.is_sparse) {
      limit = pixels / taps;
    } else if (width_.sources() > pixels &&
               width_.sources() * tiling_.channels > with_slack(quads_)) {
      const int lead = tiling_.channels % pack_ == 0 ? 0 : ceil_div(pack_ - 1, tiling_.channels);
      const double spare = static_cast<double>(pixels - lead) - width_support();
      limit = floor_within(std::ceil(spare / sources_per_target(width_)), limit);
    }
    const int by_weights = kTuning.most_column_weights / column_cost();
    int most = std::min(by_weights * quads_ / most_quads_,
                        quads_ * kTuning.target_ratio / tiling_.channels);
    if (width_.targets() <= with_slack(most)) most = with_slack(most);
    limit = std::clamp<int64_t>(limit, 1, most);
    const int unit = kLineElements / std::gcd(kLineElements, tiling_.channels);
    tiling_.size[kWidth] = balanced(width_.targets(), limit, limit < 4 * unit ? 1 : unit);
  }

  // What a column's table costs, in taps. Longer windows come with more work to set it against.
  [[nodiscard]] int column_cost() const { return std::clamp(tiling_.taps[kWidth], 2, 4); }

  [[nodiscard]] double width_support() const {
    return width_.support() * (width_.is_transposed ? width_.inverse_step : 1);
  }

  // The most rows whose lists of taps fit.
  [[nodiscard]] int64_t listed_rows() const {
    const int list = tiling_.taps[kDepth] * tiling_.taps[kHeight];
    return std::min(kTuning.most_rows, kTuning.most_row_taps / list) / pack_ * pack_;
  }

  [[nodiscard]] bool shrinks() const {
    double ratio = 1;
    for (const Axis& axis : problem_.axes) ratio *= sources_per_target(axis);
    return ratio > 1;
  }

  [[nodiscard]] int most_repeats(int64_t band_groups) const {
    if (shrinks()) return kTuning.reading_repeats;
    return std::clamp<int>(kTuning.writing_rows_per_tap * column_cost() / (band_groups * pack_),
                           kTuning.writing_repeats, kTuning.reading_repeats);
  }

  // The blocks that the device holds at once.
  [[nodiscard]] int64_t wave() const {
    const int by_memory =
        device_.shared_bytes_per_multiprocessor / (tiling_.shared_bytes + kReservedSharedBytes);
    return int64_t{device_.multiprocessors} * std::clamp(by_memory, 1, kResidentTiles);
  }

  // How many blocks to aim for, given the fewest that will do. Each builds its own tables, so more
  // pay only where they fill a wave that would be part empty, or shorten one that would be long.
  [[nodiscard]] int64_t wanted_blocks(int64_t fewest) const {
    const int64_t wave_elements = device_.multiprocessors * (kTuning.wave_bytes / element_bytes_);
    const int64_t elements = std::max(problem_.source_count(), problem_.target_count());
    const int64_t waves = std::max(ceil_div(fewest, wave()), ceil_div(elements, wave_elements));
    return std::clamp<int64_t>(waves, 1, kTuning.most_even_waves) * wave();
  }

  // A band is as many rows as the blend has room for. A tile, which is a box of planes, slices and
  // rows, has several bands where there are too few planes to share its tables.
  void choose_rows() {
    const int64_t target_columns = int64_t{tiling_.size[kWidth]} * tiling_.channels;
    const int64_t by_targets =
        std::max<int64_t>(quads_ * kTuning.target_ratio / target_columns, kTuning.band_groups);
    const int64_t groups = std::clamp<int64_t>(std::min(quads_ / blended_columns(), by_targets), 1,
                                               listed_rows() / pack_);
    const int64_t plane_rows = problem_.axes[kDepth].targets() * problem_.axes[kHeight].targets();
    const int64_t plane_bands = problem_.batches *
                                ceil_div(problem_.target_row_size(), target_columns) * plane_rows /
                                (groups * pack_);
    const int64_t blocks = wanted_blocks(ceil_div(plane_bands, most_repeats(groups)));
    const int64_t bands =
        std::clamp<int64_t>(ceil_div(plane_bands, blocks), 1, most_repeats(groups));
    const int64_t rows = std::min(bands * groups * pack_, listed_rows());

    const auto cut = [&](int axis, int64_t limit, int unit) {
      tiling_.size[axis] =
          balanced_outer(problem_.axes[axis].targets(), limit, unit, problem_.source.spatial[axis],
                         problem_.target.spatial[axis]);
    };
    cut(kHeight, rows, pack_);
    cut(kDepth, rows / tiling_.size[kHeight], 1);
    const int box_rows = tiling_.size[kHeight] * tiling_.size[kDepth];
    tiling_.planes = balanced_outer(problem_.planes, rows / box_rows, pack_, problem_.source.plane,
                                    problem_.target.plane);
    tiling_.band_groups = balanced(ceil_div(tiling_.planes * box_rows, pack_), groups, 1);
  }

  [[nodiscard]] bool has_short_offsets() const {
    const auto reach = [&](const Strides& strides, auto extent) {
      int64_t sum = (tiling_.planes - 1) * std::abs(strides.plane) +
                    (tiling_.channels - 1) * std::abs(strides.channel);
      for (int axis = 0; axis < 3; ++axis)
        sum += (extent(axis) - 1) * std::abs(strides.spatial[axis]);
      return sum + pack_;
    };
    const auto sources = [&](int axis) {
      return max_span(problem_.axes[axis], tiling_.size[axis]);
    };
    const auto targets = [&](int axis) { return tiling_.size[axis]; };
    return reach(problem_.source, sources) <= kInt32Max &&
           reach(problem_.target, targets) <= kInt32Max;
  }

  bool lay_out() {
    const auto& size = tiling_.size;
    const auto& taps = tiling_.taps;
    if (blended_columns() * kQuadBytes > device_.shared_bytes_per_block) return false;
    const auto columns = static_cast<int>(blended_columns());
    const int groups = ceil_div(tiling_.planes * size[kDepth] * size[kHeight], pack_);
    tiling_.pitch = quad_index(columns);

    const int scratch = (size[kDepth] + size[kHeight] + size[kWidth]) * sizeof(ShortAxis::Window) +
                        (size[kDepth] * taps[kDepth] + size[kHeight] * taps[kHeight]) * real_bytes_;
    int end = std::max(tiling_.band_groups * tiling_.pitch * kQuadBytes, scratch);
    const auto place = [&end](int bytes) {
      const int at = round_up(end, kQuadBytes);
      end = at + bytes;
      return at;
    };
    tiling_.row_taps_at = place(
        groups * (taps[kDepth] * taps[kHeight] + (real_bytes_ == 8 ? kMostTapsInFlight - 1 : 1)) *
        2 * kQuadBytes);
    tiling_.row_offsets_at = place(groups * pack_ * 4);
    tiling_.column_offsets_at = place(columns * 4);
    tiling_.column_windows_at = place(size[kWidth] * 4);
    tiling_.column_weights_at = place(size[kWidth] * taps[kWidth] * real_bytes_);
    tiling_.shared_bytes = end;
    return end <= device_.shared_bytes_per_block;
  }

  bool count_blocks() {
    std::array<int64_t, 3> tiles{};
    const int64_t chunks = ceil_div(problem_.channels, tiling_.channels);
    int64_t per_run = problem_.batches * chunks;
    for (int axis = 0; axis < 3; ++axis) {
      tiles[axis] = ceil_div(problem_.axes[axis].targets(), tiling_.size[axis]);
      per_run *= tiles[axis];
    }
    tiling_.slabs = problem_.planes / tiling_.planes;
    const int64_t short_runs = problem_.planes % tiling_.planes == 0 ? 0 : 1;
    const int64_t fewest = ceil_div(tiling_.slabs, most_repeats(tiling_.band_groups));
    const int64_t wanted = wanted_blocks((fewest + short_runs) * per_run) / per_run;
    const int64_t full_runs = std::clamp(wanted - short_runs, fewest, tiling_.slabs);
    const int64_t runs = full_runs + short_runs;
    tiling_.blocks = per_run * runs;
    if (tiling_.blocks > kInt32Max) return false;

    tiling_.chunks = Divisor(chunks);
    for (int axis = 0; axis < 3; ++axis) tiling_.tiles[axis] = Divisor(tiles[axis]);
    tiling_.runs = Divisor(runs);
    tiling_.full_runs = static_cast<int>(full_runs);
    tiling_.repeats = static_cast<int>(tiling_.slabs / full_runs);
    tiling_.long_runs = static_cast<int>(tiling_.slabs % full_runs);
    tiling_.source_leap = full_runs * tiling_.planes * problem_.source.plane;
    tiling_.target_leap = full_runs * tiling_.planes * problem_.target.plane;

    const int windows = tiling_.size[kDepth] + tiling_.size[kHeight] + tiling_.size[kWidth];
    tiling_.weight_parts = std::max(kTileThreads / windows, 1);
    return true;
  }

  const Problem& problem_;
  const Axis& width_;
  const Device& device_;
  int element_bytes_;
  int real_bytes_;
  int pack_;
  int most_quads_ = 0;
  int quads_ = 0;  // the size of blend to aim for
  Tiling tiling_{};
};

}  // namespace

std::optional<Tiling> choose_tiling(const Problem& problem, int element_bytes,
                                    const Device& device) {
  return Tiler(problem, element_bytes, device).choose();
}

}  // namespace millrace::resize
