#include "tile_layout.h"

#include <bit>
#include <cstdlib>

namespace millrace::permute {
namespace {

constexpr int kBankBytes = 128;  // across all banks of shared memory
constexpr int kWidestTeam = 32;  // a warp
constexpr int kBankWords = kBankBytes / kWordBytes;

int word_phase(int64_t bytes) { return static_cast<int>(bytes & (kWordBytes - 1)); }

int word_phase(const void* pointer) { return word_phase(reinterpret_cast<intptr_t>(pointer)); }

// An output run that is long enough already gives up its outer axes to the input's run. Threads
// that write side by side then read elements that lie side by side.
void trim_output_run(const Copy& copy, Box& box) {
  AxisList& run = box.output_run;
  while (run.size > 1 && box.input_run.contains(run[run.size - 1])) {
    const int64_t inner_bytes = copy.axes[run[run.size - 1]].to;
    if (inner_bytes < (inner_bytes % kSectorBytes == 0 ? kLineBytes : kRaggedRunBytes)) break;
    --run.size;
  }
}

Teams form_teams(int runs, int items, int team_size, int threads) {
  const int shift = ceil_log2(std::min(items, team_size));
  const int passes = ceil_div(items, 1 << shift);
  const int most_per_run = std::clamp((threads >> shift) / runs, 1, passes);
  const int per_run = even_piece(passes, most_per_run);
  return {Divisor(runs), runs * per_run, shift, per_run << shift};
}

// A team's threads read a multiple of 16 bytes apart, so they use every fourth bank. With an odd
// pitch, the next run's first word starts so many rows away that it may well use the same ones.
bool needs_stagger(const TileLayout& layout) {
  const int pitch = layout.along_output_run.step.shared;
  const Place& next_run = layout.output_runs.step;
  return pitch > kWordBytes && pitch % 2 != 0 &&
         word_phase(next_run.shared - word_phase(next_run.global) * pitch) == 0;
}

class Tiler {
 public:
  Tiler(const Transfer& transfer, const Box& box)
      : transfer_(transfer),
        box_(box),
        tuning_(tile_tuning(transfer.element_bytes)),
        held_(box.extents) {
    for (const int axis : box.input_run) {
      if (!box.output_run.contains(axis)) output_rows_.push(axis);
    }
    for (int axis = 0; axis < transfer.rank; ++axis) {
      if (box.extents[axis] == 1 || box.input_run.contains(axis)) continue;
      input_rows_.push(axis);
      if (!box.output_run.contains(axis)) output_rows_.push(axis);
    }
  }

  // Where tiles would meet inside a sector, and the halo is small beside them.
  void add_halo() {
    const int axis = box_.output_run[box_.output_run.size - 1];
    const Axis& along = transfer_.axes[axis];
    const int extent = box_.extents[axis];
    if (extent == along.size || transfer_.axes[0].to != transfer_.element_bytes) return;

    int64_t starts = reinterpret_cast<intptr_t>(transfer_.to) | along.to * extent;
    for (int outer = axis + 1; outer < transfer_.rank; ++outer) starts |= transfer_.axes[outer].to;
    if (starts % kSectorBytes == 0) return;
    const int grain = 1 << std::countr_zero(static_cast<uint64_t>(starts));
    const auto halo = static_cast<int>(ceil_div(kSectorBytes - grain, along.to));
    if (halo * kLeastExtentPerHalo > extent || extent + halo >= along.size) return;
    held_[axis] += halo;
    halo_mask_ = kSectorBytes - 1;
  }

  void lay_out(Tiling& tiling) {
    lay_out_grid(tiling.grid);
    bound_input(tiling.layout);
    lay_out_input(tiling.grid.reaches[0], tiling.layout);
    lay_out_output(tiling.grid, tiling.layout);
    choose_swizzle(tiling.layout);
    tiling.layout.staggers = needs_stagger(tiling.layout);
  }

 private:
  [[nodiscard]] Reach reach_of(const Extents& extents) const {
    const auto count = [&](const AxisList& axes) {
      int product = 1;
      for (const int axis : axes) product *= extents[axis];
      return product;
    };
    Reach reach{
        0, transfer_.element_bytes, count(input_rows_), count(output_rows_), count(box_.output_run),
        0};
    for (const int axis : box_.input_run) {
      const auto span = static_cast<int>(transfer_.axes[axis].from * (extents[axis] - 1));
      (span < 0 ? reach.below : reach.above) += std::abs(span);
    }
    return reach;
  }

  [[nodiscard]] Walk walk_of(const AxisList& axes, int64_t Axis::* stride) const {
    Walk walk;
    Place end{};
    uint32_t period = 1;
    for (const int axis : axes) {
      const Place step{transfer_.axes[axis].*stride, pitches_[axis]};
      if (period == 1) {
        walk.step = step;
      } else if (step.global != end.global || step.shared != end.shared) {
        walk.wraps[walk.depth++] = {step.global - end.global, step.shared - end.shared,
                                    UINT32_MAX / period + 1};
      }
      end = {step.global * held_[axis], step.shared * held_[axis]};
      period *= held_[axis];
    }
    return walk;
  }

  [[nodiscard]] bool is_tiled(int axis) const {
    return box_.extents[axis] < transfer_.axes[axis].size;
  }

  [[nodiscard]] bool follows_input() const {
    const int axis = box_.next_input_axis;
    return axis != kNoAxis && transfer_.axes[axis].size <= kFewTiles * box_.extents[axis];
  }

  [[nodiscard]] bool has_colliding_rows() const {
    return follows_input() && transfer_.axes[box_.next_input_axis].to % kCollidingPitch == 0;
  }

  // Tiles that share sectors or pages should run at about the same time. That matters more for the
  // output, unless a few tiles are enough to finish a run of the input.
  [[nodiscard]] AxisList order_of_tiles() const {
    AxisList order;
    const auto add = [&](int axis) {
      if (is_tiled(axis) && !order.contains(axis)) order.push(axis);
    };
    const int input = box_.next_input_axis;
    if (follows_input()) add(input);
    for (int axis = 0; axis < transfer_.rank; ++axis) {
      add(axis);
      if (input != kNoAxis && is_tiled(axis)) add(input);
    }
    return order;
  }

  void lay_out_grid(TileGrid& grid) const {
    const int run_axis = box_.output_run[box_.output_run.size - 1];
    std::array<Extents, 4> extents{held_, held_, held_, held_};
    Axis end{};
    for (const int axis : order_of_tiles()) {
      const auto [size, from, to] = transfer_.axes[axis];
      const int step = box_.extents[axis];
      const int64_t tiles = ceil_div(size - (held_[axis] - step), step);
      grid.wraps[grid.depth++] = {from * step - end.from, to * step - end.to, Divisor(grid.count)};
      end = {tiles, from * step * tiles, to * step * tiles};
      if (step > 1) {
        const int cut = axis == run_axis || grid.cuts[1].first_end != 0 ? 0 : 1;
        grid.cuts[cut] = {Divisor(grid.count * tiles), static_cast<uint32_t>(grid.count),
                          static_cast<uint32_t>(grid.count * (tiles - 1))};
        extents[1 << cut][axis] = extents[3][axis] = static_cast<int>(size - (tiles - 1) * step);
      }
      grid.count *= tiles;
    }
    if (has_colliding_rows())
      grid.stream_bursts = static_cast<uint32_t>(grid.count / kBurstTiles / kStreams);
    for (int edges = 0; edges < 4; ++edges) {
      Reach& reach = grid.reaches[edges] = reach_of(extents[edges]);
      if (halo_mask_ == 0 || edges % 2 == 1) continue;
      reach.output_length = reach.output_length / held_[run_axis] * box_.extents[run_axis];
      reach.end_mask = halo_mask_;
    }
  }

  void bound_input(TileLayout& layout) const {
    layout.lowest = -kWordBytes;
    layout.highest = 2 * kWordBytes;
    layout.input_begin = transfer_.from;
    layout.input_end = transfer_.from + transfer_.element_bytes;
    for (int axis = 0; axis < transfer_.rank; ++axis) {
      const int64_t span = transfer_.axes[axis].from * (transfer_.axes[axis].size - 1);
      (span < 0 ? layout.input_begin : layout.input_end) += span;
      const int64_t tile_span = transfer_.axes[axis].from * (held_[axis] - 1);
      (tile_span < 0 ? layout.lowest : layout.highest) += tile_span;
    }
  }

  void lay_out_input(const Reach& reach, TileLayout& layout) {
    // Runs start a multiple of `grain` apart, which limits how far into a word one can start.
    uint64_t distances = kWordBytes;
    for (int axis = 0; axis < transfer_.rank; ++axis) {
      const auto [size, from, to] = transfer_.axes[axis];
      if (!box_.input_run.contains(axis)) {
        distances |= from;
      } else if (box_.extents[axis] < size) {
        distances |= from * box_.extents[axis];
      }
    }
    const int grain = 1 << std::countr_zero(distances);
    const int most_lead = kWordBytes - grain + word_phase(transfer_.from - reach.below) % grain;
    const int words = ceil_div(most_lead + reach.below + reach.above, kWordBytes);

    for (const int axis : box_.input_run) {
      pitches_[axis] = static_cast<int>(transfer_.axes[axis].from);
    }
    // No swizzle suits output words that each start at another place in a short axis. Narrow
    // elements, which cannot afford bank conflicts, then spread their runs with an odd pitch.
    const bool is_irregular = transfer_.element_bytes < 4 && box_.output_run.size > 1 &&
                              box_.extents[0] * transfer_.element_bytes % kWordBytes != 0;
    int bytes = (is_irregular ? words | 1 : words) * kWordBytes;
    for (const int axis : input_rows_) {
      pitches_[axis] = bytes + word_phase(transfer_.axes[axis].from - bytes);
      bytes = pitches_[axis] * held_[axis];
    }
    layout.loaders = form_teams(reach.input_runs, words, tuning_.load_team, tuning_.threads);
    layout.input_runs = walk_of(input_rows_, &Axis::from);
    layout.shared_origin = round_up(reach.below, kWordBytes);
    // The first run may start in the second word, and a read may run on into one more.
    layout.shared_bytes = round_up(bytes + 2 * kWordBytes, kBankBytes);
  }

  void lay_out_output(const TileGrid& grid, TileLayout& layout) const {
    layout.begin_mask = halo_mask_;
    layout.output_runs = walk_of(output_rows_, &Axis::to);
    layout.along_output_run = walk_of(box_.output_run, &Axis::to);

    const Reach reach = reach_of(box_.extents);
    const int bytes = transfer_.element_bytes;
    const auto teams = [&](int items, int team_size) {
      return form_teams(reach.output_runs, items, team_size, tuning_.threads);
    };
    const int words = transfer_.axes[0].to == bytes ? reach.output_length * bytes / kWordBytes : 0;
    if (words == 0) {
      layout.body_mask = kNoBody;
      layout.fringe_storers = teams(reach.output_length, kWidestTeam);
      return;
    }

    int64_t bounds = reinterpret_cast<intptr_t>(transfer_.to);
    for (const Reach& edge : grid.reaches) bounds |= edge.output_length * bytes;
    for (int axis = box_.output_run.size; axis < transfer_.rank; ++axis) {
      bounds |= transfer_.axes[axis].to;
    }
    const bool is_ragged = bounds % kWordBytes != 0;
    layout.body_mask = (is_ragged ? tuning_.body_alignment : kWordBytes) - 1;
    layout.body_storers = teams(words, tuning_.store_team);
    if (is_ragged) layout.fringe_storers = teams(tuning_.body_alignment / bytes, kWidestTeam);
  }

  // Neighbouring threads read 2^k times an odd number of words apart, and so agree in the low k
  // bits of their word's number. Mixing in the higher bits that differ gives eight threads eight
  // banks.
  void choose_swizzle(TileLayout& layout) const {
    int index = kWordBytes / transfer_.element_bytes;
    int distance = 0;
    for (const int axis : box_.output_run) {
      distance += index % box_.extents[axis] * pitches_[axis];
      index /= box_.extents[axis];
    }
    if (distance == 0 || distance % (2 * kWordBytes) != 0) return;
    const int k = std::countr_zero(static_cast<unsigned>(distance / kWordBytes));
    const int bits = std::min(k, ceil_log2(kBankWords));
    layout.swizzle = {std::max(k, ceil_log2(kBankWords)), ((1 << bits) - 1) * kWordBytes};
  }

  const Transfer& transfer_;
  const Box& box_;
  TileTuning tuning_;
  Extents held_;  // the box with its halo
  int halo_mask_ = 0;
  AxisList input_rows_;  // the axes that count each side's runs
  AxisList output_rows_;
  std::array<int, kMaxAxes> pitches_{};  // the strides in shared memory
};

}  // namespace

Tiling lay_out_tiles(const Transfer& transfer, Box box) {
  trim_output_run(transfer, box);
  Tiler tiler(transfer, box);
  tiler.add_halo();
  Tiling tiling{};
  tiler.lay_out(tiling);
  return tiling;
}

}  // namespace millrace::permute
