#include "tiling.h"

#include <cstdlib>
#include <limits>
#include <numeric>

#include "tuning.h"

namespace millrace::resize {
namespace {

constexpr int64_t kInt32Max = std::numeric_limits<int32_t>::max();
constexpr int kBlocksPerMultiprocessor = 4;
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

class Tiler {
 public:
  Tiler(const Problem& problem, int real_bytes, const Device& device)
      : problem_(problem),
        width_(problem.axes[kWidth]),
        device_(device),
        real_bytes_(real_bytes),
        pack_(kQuadBytes / real_bytes) {}

  std::optional<Tiling> choose() {
    if (!find_taps()) return std::nullopt;
    choose_columns();
    choose_rows();
    if (!has_short_offsets() || !lay_out() || !count_blocks()) return std::nullopt;
    return tiling_;
  }

 private:
  bool find_taps() {
    std::array<int64_t, 3> taps{};
    for (int axis = 0; axis < 3; ++axis) taps[axis] = max_span(problem_.axes[axis], 1);
    const int64_t row_taps = taps[kDepth] * taps[kHeight];
    if (row_taps == 0 || row_taps * pack_ > kTuning.most_row_taps) return false;
    if (taps[kWidth] == 0 || taps[kWidth] > std::min<int64_t>(256 * row_taps, 1024)) return false;
    std::ranges::copy(taps, tiling_.taps.begin());

    const double gap = problem_.channels >= kLineElements ? 1 : 2;
    tiling_.is_sparse = !width_.is_transposed && width_.step > gap * tiling_.taps[kWidth];

    // A thread blends a pack alone, so few packs with long lists would leave the device idle.
    const double pixels = static_cast<double>(blended_pixels(width_.targets()));
    const double quads = pixels * problem_.channels * ceil_div(problem_.target_rows(), pack_);
    if (row_taps > 64 && quads < 64.0 * pack_ * device_.multiprocessors) return false;
    quads_ = static_cast<int>(std::clamp<double>(quads / (2 * device_.multiprocessors),
                                                 kTuning.least_blend_quads, kTuning.blend_quads));
    return true;
  }

  [[nodiscard]] int64_t blended_pixels(int64_t targets) const {
    return tiling_.is_sparse ? targets * tiling_.taps[kWidth] : max_span(width_, targets);
  }

  // The columns of the blend, which may start up to a pack early in order to be aligned.
  [[nodiscard]] int64_t blended_columns() const {
    const bool starts_aligned =
        tiling_.size[kWidth] == width_.targets() || tiling_.channels % pack_ == 0;
    const int64_t columns = blended_pixels(tiling_.size[kWidth]) * tiling_.channels;
    return round_up(columns + (starts_aligned ? 0 : pack_ - 1), pack_);
  }

  // As many columns as leave room for the least number of groups.
  void choose_columns() {
    const int taps = tiling_.taps[kWidth];
    const int64_t groups = std::min<int64_t>(
        {ceil_div(problem_.target_rows(), pack_), kTuning.least_groups,
         kTuning.most_row_taps / (pack_ * tiling_.taps[kDepth] * tiling_.taps[kHeight])});
    const int64_t room = quads_ / groups;
    // Several windows must fit, or most of the blend is the overlap between tiles.
    const int64_t least_pixels = std::min<int64_t>(width_.sources(), 2 * taps);
    const int64_t channels =
        std::clamp<int64_t>(quads_ / least_pixels, pack_, kTuning.most_channels);
    tiling_.channels = balanced(problem_.channels, std::bit_floor<uint64_t>(channels), 2 * pack_);

    const int64_t pixels = std::max<int64_t>(
        room / tiling_.channels, std::min<int64_t>(4 * taps, quads_ / tiling_.channels));
    int64_t limit = width_.targets();
    if (tiling_.is_sparse) {
      limit = pixels / taps;
    } else if (pixels < width_.sources()) {
      const double step = width_.is_transposed ? width_.inverse_step : width_.step;
      const int slack = taps + (tiling_.channels % pack_ == 0 ? 0 : (pack_ - 1) / tiling_.channels);
      limit =
          1 + floor_within(static_cast<double>(pixels - slack) / std::max(step, 0x1p-30), limit);
    }
    const int unit = kLineElements / std::gcd(kLineElements, tiling_.channels);
    limit = std::clamp<int64_t>(limit, 1, kTuning.most_columns);
    tiling_.size[kWidth] = balanced(width_.targets(), limit, limit < 4 * unit ? 1 : unit);
  }

  // As many rows as the blend and the lists have room for: a box of planes, slices and rows.
  void choose_rows() {
    const int64_t target_columns = int64_t{tiling_.size[kWidth]} * tiling_.channels;
    const int64_t groups = std::min(quads_ / blended_columns(),
                                    int64_t{quads_} * kTuning.target_ratio / target_columns);
    const int list = tiling_.taps[kDepth] * tiling_.taps[kHeight];
    const int64_t rows = std::min<int64_t>({std::max<int64_t>(groups, 1) * pack_, kTuning.most_rows,
                                            kTuning.most_row_taps / list / pack_ * pack_});
    const auto cut = [&](int axis, int64_t limit, int unit) {
      tiling_.size[axis] =
          balanced_outer(problem_.axes[axis].targets(), limit, unit, problem_.source.spatial[axis],
                         problem_.target.spatial[axis]);
    };
    const int64_t slices = std::min<int64_t>(problem_.axes[kDepth].targets(), kTuning.slices);
    cut(kHeight, std::max<int64_t>(rows / slices, pack_), pack_);
    cut(kDepth, rows / tiling_.size[kHeight], 1);
    tiling_.planes =
        balanced_outer(problem_.planes, rows / (tiling_.size[kHeight] * tiling_.size[kDepth]),
                       pack_, problem_.source.plane, problem_.target.plane);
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

    const int scratch = (size[kDepth] + size[kHeight] + size[kWidth]) * sizeof(Taps<double>) +
                        (size[kDepth] * taps[kDepth] + size[kHeight] * taps[kHeight]) * real_bytes_;
    int end = std::max(groups * tiling_.pitch * kQuadBytes, scratch);
    const auto place = [&end](int bytes) {
      const int at = round_up(end, kQuadBytes);
      end = at + bytes;
      return at;
    };
    tiling_.row_taps_at =
        place(groups * round_up(taps[kDepth] * taps[kHeight], 2) * 2 * kQuadBytes);
    tiling_.row_offsets_at = place(groups * pack_ * 4);
    tiling_.column_offsets_at = place(columns * 4);
    tiling_.column_windows_at = place(size[kWidth] * 4);
    tiling_.column_weights_at = place(size[kWidth] * std::max(taps[kWidth], 2) * real_bytes_);
    tiling_.shared_bytes = end;
    constexpr int kStaticBytes = 64;
    return end + kStaticBytes <= device_.shared_bytes_per_block;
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
    const int wave = kBlocksPerMultiprocessor * device_.multiprocessors;
    const int64_t repeats =
        std::clamp<int64_t>(per_run * tiling_.slabs / (kTuning.waves * wave), 1, kTuning.repeats);
    const int64_t full_runs = ceil_div(tiling_.slabs, repeats);
    const int64_t runs = full_runs + (problem_.planes % tiling_.planes == 0 ? 0 : 1);
    tiling_.blocks = per_run * runs;
    if (tiling_.blocks > kInt32Max) return false;

    tiling_.chunks = Divisor(chunks);
    for (int axis = 0; axis < 3; ++axis) tiling_.tiles[axis] = Divisor(tiles[axis]);
    tiling_.runs = Divisor(runs);
    tiling_.full_runs = static_cast<int>(full_runs);
    tiling_.threads = kTuning.threads;
    tiling_.groups_per_item = kTuning.groups_per_item;
    tiling_.rotate = kTuning.rotate;
    return true;
  }

  const Problem& problem_;
  const Axis& width_;
  const Device& device_;
  int real_bytes_;
  int pack_;
  int quads_ = 0;  // the size of blend to aim for
  Tiling tiling_{};
};

}  // namespace

std::optional<Tiling> choose_tiling(const Problem& problem, int real_bytes, const Device& device) {
  return Tiler(problem, real_bytes, device).choose();
}

}  // namespace millrace::resize
