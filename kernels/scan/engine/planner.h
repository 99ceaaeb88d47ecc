// Chooses a tiling. In order of preference a tile holds whole slabs (every line of an `outer`
// index), a strip of whole lines, or a stretch of a few lines, chained to the tiles before it.
#pragma once

#include <bit>
#include <limits>
#include <numeric>

#include "../../core/status.h"
#include "tiling.h"
#include "tuning.h"

namespace millrace::scan {

class Planner {
 public:
  Planner(const Problem& problem, const ElementSizes& sizes, const Device& device)
      : problem_(problem),
        sizes_(sizes),
        device_(device),
        length_(std::max<int64_t>(problem.along.size, 1)),
        word_(kWordBytes / std::gcd(kWordBytes, sizes.input)) {
    if (barely_spills_over()) residence_ = tuning::kSpillingResidence;
  }

  Status plan(CudaPlan& plan) const {
    plan = {};
    if (problem_.lines() == 0) return {};

    // The workspace holds a total for each line of a tile. Where totals are large beside the
    // input, tiles grow taller: first into the room for results, then by giving up lines.
    int width = std::clamp(tuning::kStripBytes / sizes_.input, 1, tuning::kStripLines);
    if (is_idle()) width = std::min(width, kWarpSize);
    const auto is_too_large = [&] { return std::cmp_greater(plan.workspace.bytes(), allowance()); };
    MILLRACE_TRY(attempt(width, /*may_stage=*/true, plan));
    if (is_too_large() && splits_sectors() && width > 1) {
      MILLRACE_TRY(attempt(width / 2, /*may_stage=*/true, plan));
    }
    for (; width > 0 && is_too_large(); width /= 2) {
      MILLRACE_TRY(attempt(width, /*may_stage=*/false, plan));
    }
    if (plan.shared_bytes > device_.shared_bytes_per_block) {
      return unsupported("the operator needs ", plan.shared_bytes,
                         " bytes of shared memory, and the device has ",
                         device_.shared_bytes_per_block);
    }
    return {};
  }

 private:
  static constexpr int64_t kMostTiles = std::numeric_limits<int32_t>::max();

  // `width` is the most lines that a chained tile may have.
  Status attempt(int width, bool may_stage, CudaPlan& plan) const {
    plan = {};
    Tiling& tiling = plan.tiling;
    tiling.problem = problem_;
    const int64_t row_bytes = std::min<int64_t>(problem_.inner.size, width) * sizes_.output;
    const bool stages = may_stage && (has_short_lines() || row_bytes < tuning::kDirectStoreBytes ||
                                      splits_sectors());
    cut_tiles(width, stages, /*in_passes=*/false, tiling);
    const bool in_passes = stages && tiling.extent.along < length_ && gains_from_passes();
    if (in_passes) cut_tiles(width, stages, in_passes, tiling);

    const Box<int64_t> tiles{ceil_div(problem_.outer.size, tiling.extent.outer),
                             ceil_div(length_, tiling.extent.along), tiling.strips()};
    const int64_t chains = problem_.batch.count() * tiles.outer * tiles.inner;
    plan.blocks = chains * tiles.along;
    if (plan.blocks > kMostTiles) {
      return unsupported("input must fit in 2^31 - 1 tiles, got ", plan.blocks);
    }
    tiling.tiles = {Divisor(tiles.outer), Divisor(tiles.along), Divisor(tiles.inner)};

    tiling.is_clustered = may_cluster() && tiling.is_chained() && tiles.along <= kMostClusterBlocks;

    cut_runs(stages, in_passes, plan);
    place_operands(stages, plan);

    measure_input(tiling);
    tiling.has_short_lines = has_short_lines() && !tiling.has_prefixes() && stages;
    tiling.wave = static_cast<unsigned>(wave());
    tiling.lookahead = plan.blocks > wave() ? lookahead(tiling) : 0;
    if (tiling.is_chained() && plan.blocks > wave()) pace_first_wave(tiling);
    reserve_board(chains, plan);
    return {};
  }

  void reserve_board(int64_t chains, CudaPlan& plan) const {
    Tiling& tiling = plan.tiling;
    tiling.totals_per_line = tiling.tiles.along.value - 1;
    const int64_t chain_words = tiling.lines() * tiling.totals_per_line * packets_for(sizes_.value);

    // If all rows begin alike within a sector, a launch can cut strips at the output's sectors.
    const int64_t more_chains = chains + chains / tiling.tiles.inner.value;
    plan.may_shift_strips =
        tiling.tiles.inner.value > 1 && tiling.halo == 0 && has_dense_rows(kOutput) &&
        fills_sectors(tiling.extent.inner) && rows_begin_alike() &&
        more_chains * tiling.tiles.along.value <= kMostTiles &&
        more_chains * chain_words * int64_t{sizeof(uint64_t)} <= allowance() - 1024;
    if (!tiling.is_chained()) return;
    plan.board = plan.workspace.reserve<uint64_t>(
        kTicketWords + (plan.may_shift_strips ? more_chains : chains) * chain_words);
  }

  // Sets a tile's extent and pitch.
  void cut_tiles(int width, bool stages, bool in_passes, Tiling& tiling) const {
    const int64_t columns = problem_.inner.size;
    const int element_bytes = shared_bytes_per_element(stages);
    const int64_t largest = in_passes ? most_elements_in_passes() : tile_bytes() / element_bytes;
    const int64_t fair_share = std::max<int64_t>(problem_.lines() * length_ / wave(),
                                                 tuning::kSmallestTileBytes / element_bytes);
    const int64_t whole =
        std::min({fair_share, largest, int64_t{tuning::kWholeTileBytes / element_bytes}});

    // An input that is transposed against the output gets some depth in its own dense direction.
    const int depth = is_transposed() ? static_cast<int>(std::min<int64_t>(
                                            {problem_.outer.size, columns > 1 ? 8 : 32, width}))
                                      : 1;
    const int strip = width / depth;
    const int sector = std::max(kSectorBytes / sizes_.input, 1);
    const bool slabs_fit = depth * length_ * columns <= largest;
    const bool lines_fit = depth * length_ * (strip + word_) <= largest && columns > strip;

    Box<int>& extent = tiling.extent;
    Box<int>& pitch = tiling.pitch;
    const int64_t widest = lines_fit ? std::max<int64_t>(whole / (depth * length_), strip) : strip;
    const bool keeps_columns = slabs_fit && (columns <= strip || length_ * columns <= whole);
    extent.inner = keeps_columns ? static_cast<int>(columns) : even_cut(columns, widest, sector);
    const int halo = kSectorBytes / sizes_.output;
    const bool overlaps = stages && splits_sectors() && extent.inner < columns &&
                          widest >= tuning::kLeastStripPerHalo * halo;
    tiling.halo = overlaps ? halo : 0;
    if (overlaps) extent.inner = even_cut(columns - halo, widest - halo, halo) + halo;
    pitch.inner = 1;
    pitch.along = row_pitch(extent.inner, stages);
    const int64_t row = int64_t{depth} * pitch.along;

    // A cluster can chain the tiles of a small problem without a second launch.
    const int64_t in_cluster = ceil_div(length_, kMostClusterBlocks);
    const int64_t cluster_tile =
        std::min<int64_t>(largest, tuning::kClusterTileBytes / element_bytes);
    const bool suits_cluster = may_cluster() && is_idle() && depth * extent.inner <= width &&
                               in_cluster * row <= cluster_tile;
    const int64_t tallest = std::min(fair_share, largest) / row;
    if (suits_cluster && length_ * row > cluster_tile) {
      extent.along = even_cut(length_, std::max(tallest, in_cluster), 1);
    } else if (slabs_fit || lines_fit) {
      extent.along = static_cast<int>(length_);
    } else {
      const int unit = kLineBytes / std::gcd(kLineBytes, extent.inner * sizes_.input);
      // Cutting rounds down to a unit, which must not make a fair share spill over one wave.
      extent.along = even_cut(length_, std::min(tallest + unit, largest / row), unit);
    }
    pitch.outer = slab_pitch(extent, pitch.along);
    extent.outer = depth;
    if (extent.along == length_ && extent.inner == columns && !in_passes) {
      const int64_t slabs = std::max<int64_t>(whole / pitch.outer, depth);
      extent.outer = even_cut(problem_.outer.size, slabs, kWarpSize);
    }
  }

  [[nodiscard]] int64_t input_bytes() const { return problem_.lines() * length_ * sizes_.input; }

  // The tiles that the device holds at once.
  [[nodiscard]] int64_t wave() const {
    return int64_t{residence_.blocks} * device_.multiprocessors;
  }

  // Whether one line of plain elements needs a second wave of tiles, but would leave it mostly
  // idle.
  [[nodiscard]] bool barely_spills_over() const {
    const int64_t held = wave() * tile_bytes();
    const bool is_plain =
        !sizes_.is_indexed && sizes_.overwrites_input && sizes_.input == sizes_.value;
    return is_plain && problem_.lines() == 1 && input_bytes() > held &&
           input_bytes() <= held * tuning::kMostSpillingPercent / 100;
  }

  // Whether the problem is too small to keep the device busy.
  [[nodiscard]] bool is_idle() const {
    return input_bytes() < int64_t{device_.multiprocessors} * tuning::kWholeTileBytes;
  }

  [[nodiscard]] bool may_cluster() const {
    return device_.architecture >= kClusterArchitecture && (is_idle() || problem_.inner.size == 1);
  }

  // Each block also needs two totals per thread, and the system keeps 1 KB.
  [[nodiscard]] int tile_bytes() const {
    const int room = device_.shared_bytes_per_multiprocessor / residence_.blocks -
                     2 * tuning::kThreads * sizes_.value - 2048;
    return std::clamp(room, tuning::kSmallestTileBytes, residence_.tile_bytes);
  }

  [[nodiscard]] int results_per_pass() const {
    return tile_bytes() * tuning::kPassPercent / 100 / sizes_.output;
  }

  [[nodiscard]] bool gains_from_passes() const {
    return !sizes_.overwrites_input && !sizes_.is_indexed && sizes_.output >= sizes_.input &&
           !is_transposed() && !has_short_lines() && !is_idle() &&
           results_per_pass() >= tuning::kThreads * tuning::kShortLine;
  }

  // Beside its input, each pass needs a total for every thread.
  [[nodiscard]] int64_t most_elements_in_passes() const {
    const int64_t results = results_per_pass();
    const int64_t pass_bytes = results * sizes_.input + int64_t{tuning::kThreads} * sizes_.value;
    return (tile_bytes() - results * sizes_.output) * results / pass_bytes;
  }

  [[nodiscard]] bool fills_sectors(int64_t results) const {
    return results * sizes_.output % kSectorBytes == 0;
  }

  [[nodiscard]] bool rows_begin_alike() const {
    return fills_sectors(problem_.along.strides[kOutput]) &&
           fills_sectors(problem_.outer.strides[kOutput]);
  }

  // Whether warps that wrote their own results would meet inside sectors, however strips are cut.
  [[nodiscard]] bool splits_sectors() const {
    return problem_.inner.size > 1 && has_dense_rows(kOutput) && !rows_begin_alike() &&
           kSectorBytes % sizes_.output == 0 && !sizes_.is_indexed && !is_idle();
  }

  [[nodiscard]] int shared_bytes_per_element(bool stages) const {
    const int results = (sizes_.overwrites_input ? 0 : sizes_.output) + (sizes_.is_indexed ? 8 : 0);
    return sizes_.input + (stages ? results : 0);
  }

  [[nodiscard]] int64_t allowance() const { return input_bytes() / 50 + 1'000'000; }

  static int log2(int x) { return std::bit_width(static_cast<unsigned>(x)) - 1; }

  // The size of the fewest equal parts of at most `limit`: a multiple of `unit` if there is room.
  static int even_cut(int64_t size, int64_t limit, int unit) {
    if (size <= limit) return static_cast<int>(size);
    if (limit < unit) unit = 1;
    const int64_t parts = ceil_div(size, std::max<int64_t>(limit / unit * unit, 1));
    return static_cast<int>(round_up(ceil_div(size, parts), unit));
  }

  [[nodiscard]] bool has_short_lines() const {
    const int64_t bytes = length_ * sizes_.input;
    const bool is_ragged_row = problem_.inner.size == 1 && bytes % kWordBytes != 0;
    return length_ <= tuning::kShortLine || (is_ragged_row && bytes < tuning::kShortRaggedBytes);
  }

  [[nodiscard]] bool is_transposed() const {
    const auto step = [](const Axis& axis) {
      const int64_t stride = std::abs(axis.strides[kInput]);
      return axis.size > 1 && stride > 0 ? stride : std::numeric_limits<int64_t>::max();
    };
    return step(problem_.outer) < std::min(step(problem_.along), step(problem_.inner));
  }

  [[nodiscard]] bool has_dense_rows(Operand operand) const {
    return problem_.inner.size == 1 || problem_.inner.strides[operand] == 1;
  }

  [[nodiscard]] bool has_dense_slabs(Operand operand, int columns) const {
    return columns == problem_.inner.size && has_dense_rows(operand) &&
           (length_ == 1 || problem_.along.strides[operand] == columns);
  }

  // Whether rows of this many elements are worth moving in words.
  [[nodiscard]] bool has_wide_rows(Operand operand, int columns) const {
    return columns > 1 && has_dense_rows(operand) && columns * sizes_.input >= kSectorBytes;
  }

  // The least pitch that leaves a word between pieces of `length`, and puts each at the same place
  // in a word as it has in global memory.
  [[nodiscard]] int matching_pitch(int length, int64_t stride) const {
    const int least = length + word_;
    return least + static_cast<int>((stride - least) & (word_ - 1));
  }

  [[nodiscard]] int row_pitch(int columns, bool stages) const {
    if (has_dense_slabs(kInput, columns)) return columns;
    if (stages && has_dense_slabs(kOutput, columns)) return columns;
    if (!has_wide_rows(kInput, columns)) return columns | 1;
    return matching_pitch(columns, problem_.along.strides[kInput]);
  }

  // Slabs stay packed as in global memory, unless too many would then begin in the same bank.
  [[nodiscard]] int slab_pitch(const Box<int>& extent, int row_pitch) const {
    const int slab = extent.along * row_pitch;
    if (!has_dense_slabs(kInput, extent.inner)) return slab | 1;
    const int64_t stride = problem_.outer.strides[kInput];
    const bool is_narrow = extent.inner * sizes_.input < kLineBytes;
    const bool collides = is_narrow && slab * sizes_.input % (kLineBytes / 2) == 0;
    if (stride == slab && extent.along == length_ && !collides) return slab;
    return matching_pitch(slab + (collides ? std::max(extent.inner - word_, 0) : 0), stride);
  }

  // Shares a tile's lines among threads, in runs whose starts fall in different banks.
  void cut_runs(bool stages, bool in_passes, CudaPlan& plan) const {
    Tiling& tiling = plan.tiling;
    const Box<int>& extent = tiling.extent;
    const int shortest_bytes = is_idle() || tiling.is_chained() ? tuning::kShortestUrgentRunBytes
                                                                : tuning::kShortestRunBytes;
    const int shortest =
        std::max(shortest_bytes / shared_bytes_per_element(stages), tuning::kShortLine);
    const int most_runs = std::min(tuning::kThreads / tiling.lines(), extent.along / shortest);
    int run = ceil_div(extent.along, std::max(most_runs, 1));
    const int abreast = std::max(tuning::kThreads / tiling.lines(), 1);
    if (in_passes) {
      const int longest =
          (std::max(results_per_pass() / (abreast * tiling.pitch.along), 1) - 1) | 1;
      run = ceil_div(extent.along, round_up(ceil_div(extent.along, longest), abreast)) | 1;
    } else if (extent.inner == 1 && stages && scans_words(sizes_)) {
      run = (ceil_div(run, word_) | 1) * word_;
    } else if (extent.inner < kWarpSize &&
               !std::has_single_bit(static_cast<unsigned>(extent.inner))) {
      run = round_up(run - 1, kWarpSize) + 1;
    } else {
      run |= 1;
    }
    const int runs_per_line = ceil_div(extent.along, run);
    tiling.run_length = run;
    tiling.runs_per_line = Divisor(runs_per_line);
    tiling.runs_per_pass = in_passes ? std::min(abreast, runs_per_line) : runs_per_line;
    tiling.columns = Divisor(extent.inner);

    const int busy = tiling.is_chained() ? tuning::kThreads : tiling.lines() * runs_per_line;
    plan.threads = std::clamp(round_up(busy, kWarpSize), 2 * kWarpSize, tuning::kThreads);
    const int team = std::min(plan.threads / tiling.lines(),
                              std::max(kWarpSize / tiling.lines(), tuning::kTeamLanes));
    tiling.team_bits = log2(std::max(team, 1));
    const int share = ceil_div(runs_per_line, 1 << tiling.team_bits);
    tiling.runs_per_lane = Divisor(share > 2 ? share | 1 : share);
    tiling.radix_bits =
        std::min(tiling.team_bits + log2(most_awaited(sizes_.value)), tuning::kRadixBits);
  }

  [[nodiscard]] Form form_of(Operand operand, const Tiling& tiling) const {
    const Box<int>& extent = tiling.extent;
    if (has_dense_slabs(operand, extent.inner) && tiling.pitch.along == extent.inner) {
      const bool is_packed = extent.along == length_ &&
                             tiling.pitch.outer == extent.along * extent.inner &&
                             tiling.pitch.outer == problem_.outer.strides[operand];
      return extent.outer == 1 || is_packed ? Form::kWhole : Form::kSlabs;
    }
    const bool is_spaced = tiling.pitch.along >= extent.inner + word_;
    return extent.outer == 1 && is_spaced && has_wide_rows(operand, extent.inner) ? Form::kRows
                                                                                  : Form::kElements;
  }

  // Lays out shared memory: the runs' totals, the input, and the results that need their own room.
  void place_operands(bool stages, CudaPlan& plan) const {
    Tiling& tiling = plan.tiling;
    const int totals = plan.threads + std::max(plan.threads, tiling.runs());
    int end = tiling.has_prefixes() ? totals * sizes_.value : 0;
    const auto place = [&](Operand operand, int bytes) {
      const Staging staging = staging_of(operand, tiling, round_up(end, kLineBytes));
      // A tile begins anywhere in its first word, and moves in whole words.
      end = staging.offset + bytes + 2 * kWordBytes;
      return staging;
    };
    const int elements = tiling.extent.outer * tiling.pitch.outer;
    tiling.input = place(kInput, elements * sizes_.input);
    if (stages) {
      const bool is_one_pass = std::cmp_equal(tiling.runs_per_pass, tiling.runs_per_line.value);
      const int results =
          is_one_pass ? elements : tiling.runs_per_pass * tiling.run_length * tiling.pitch.along;
      tiling.output = sizes_.overwrites_input ? staging_of(kOutput, tiling, tiling.input.offset)
                                              : place(kOutput, results * sizes_.output);
      if (sizes_.is_indexed) tiling.indices = place(kIndices, elements * int{sizeof(int64_t)});
    }
    plan.shared_bytes = end;
  }

  [[nodiscard]] int traffic_per_element() const {
    return sizes_.input + sizes_.output + (sizes_.is_indexed ? 8 : 0);
  }

  void pace_first_wave(Tiling& tiling) const {
    if (device_.dram_bytes_per_clock == 0) return;
    const int64_t bytes = int64_t{tiling.lines()} * tiling.extent.along * traffic_per_element();
    tiling.clocks_per_tile = static_cast<unsigned>(bytes / device_.dram_bytes_per_clock);
  }

  // Only tiles that are contiguous in global memory gain from prefetching.
  [[nodiscard]] int lookahead(const Tiling& tiling) const {
    const int64_t slab = int64_t{tiling.extent.along} * tiling.extent.inner;
    const Form form = tiling.input.form;
    const bool is_contiguous =
        form == Form::kWhole ||
        (form == Form::kSlabs && !tiling.is_chained() && problem_.outer.strides[kInput] == slab);
    if (!is_contiguous || (tiling.is_chained() && tiling.lines() > tuning::kLookaheadLines))
      return 0;
    const int traffic = traffic_per_element();  // results pass through L2 as well
    const int percent =
        tiling.is_chained() ? tuning::kChainedLookaheadPercent : tuning::kWholeLookaheadPercent;
    return static_cast<int>(device_.l2_bytes / 100 * percent /
                            (tiling.extent.outer * slab * traffic / 2));
  }

  [[nodiscard]] Staging staging_of(Operand operand, const Tiling& tiling, int offset) const {
    Staging staging{form_of(operand, tiling), offset, {}};
    if (staging.form != Form::kElements) return staging;
    const std::array strides{problem_.outer.strides[operand], problem_.along.strides[operand],
                             problem_.inner.strides[operand]};
    const std::array extents{tiling.extent.outer, tiling.extent.along, tiling.extent.inner};
    const std::array pitches{tiling.pitch.outer, tiling.pitch.along, tiling.pitch.inner};
    ElementOrder& order = staging.order;
    order.axes = {2, 1, 0};
    for (const int i : {0, 1, 0}) {
      if (std::abs(strides[order.axes[i + 1]]) < std::abs(strides[order.axes[i]])) {
        std::swap(order.axes[i], order.axes[i + 1]);
      }
    }
    for (int i = 0; i < 3; ++i) {
      order.strides[i] = strides[order.axes[i]];
      order.pitches[i] = pitches[order.axes[i]];
    }
    order.fast = Divisor(extents[order.axes[0]]);
    order.middle = Divisor(extents[order.axes[1]]);
    return staging;
  }

  void measure_input(Tiling& tiling) const {
    tiling.input_end = 1;
    const auto extend = [&](int64_t size, const Offsets& strides) {
      const int64_t reach = std::max<int64_t>(size - 1, 0) * strides[kInput];
      (reach < 0 ? tiling.input_begin : tiling.input_end) += reach;
    };
    for (const Axis& axis : {problem_.outer, problem_.along, problem_.inner}) {
      extend(axis.size, axis.strides);
    }
    for (int i = 0; i < problem_.batch.rank; ++i) {
      extend(problem_.batch.sizes[i], problem_.batch.strides[i]);
    }
  }

  Problem problem_;
  ElementSizes sizes_;
  Device device_;
  int64_t length_;  // at least 1: empty lines still get a tile, which writes `final`
  int word_;        // the fewest input elements that fill whole words
  tuning::Residence residence_ = tuning::kUsualResidence;
};

}  // namespace millrace::scan
