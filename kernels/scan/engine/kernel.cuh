// The one scan kernel, for every shape.
//
// A block copies its tile into shared memory as it lies in global memory, so that the traffic is
// coalesced whichever axis is scanned. Each thread then owns a run: consecutive elements of one
// line. It reduces the run, learns the total of everything before it (prefix.cuh), and walks the
// run again to write results. Serial walks need two combines an element and no communication. Where
// each line is a single run, only the second walk remains.
//
// Results that cannot take their inputs' place would crowd them out of shared memory. A thread then
// owns several runs, and the second walk goes in passes that reuse the room for results.
#pragma once

#include "../../core/clear.cuh"
#include "../../core/cluster.cuh"
#include "prefix.cuh"
#include "tile.cuh"
#include "tuning.h"

namespace millrace::scan {

// A block waits only for tiles with lower numbers. Taking numbers in order of arrival ensures that
// those are running, however the hardware schedules blocks. That takes a tenth of a single
// wave's time, so one that the device can hold whole relies on blocks starting in order, as CUB
// does.
MILLRACE_DEVICE unsigned take_ticket(uint64_t* board) {
  __shared__ unsigned ticket;
  wait_for_kernel_ahead();
  if (threadIdx.x == 0) ticket = atomicAdd(reinterpret_cast<unsigned*>(board), 1);
  __syncthreads();
  return ticket;
}

// Blocks that started together would all load, and then all wait for one another while DRAM idled.
// So the first wave starts at the pace that DRAM can serve it, and later ones keep that spacing.
MILLRACE_DEVICE void await_turn(const Tiling& tiling, unsigned number) {
  if (number >= tiling.wave) return;
  const unsigned delay = number * tiling.clocks_per_tile;
  const auto now = [] { return static_cast<unsigned>(clock64()); };
  for (const unsigned start = now(); now() - start < delay;)
    __nanosleep(tuning::kPacingNapNanoseconds);
}

// The blocks of a cluster all run at once, so they need no tickets, and the first can clear the
// totals of their chain. Returns the number of the block's tile.
MILLRACE_DEVICE unsigned join_cluster(const Tiling& tiling, uint64_t* board, int packets) {
  const auto [chain, link] = tiling.tiles.along.divmod(blockIdx.x);
  const int words = static_cast<int>(tiling.totals_per_line) * tiling.lines() * packets;
#pragma unroll 1
  for (int i = thread_index(); link == 0 && i < words; i += block_threads()) {
    board[kTicketWords + int64_t{chain} * words + i] = 0;
  }
  arrive_in_cluster();
  const auto [slabs, strip] = tiling.tiles.inner.divmod(chain);
  return (slabs * tiling.tiles.along.value + link) * tiling.tiles.inner.value + strip;
}

template <Operator Op>
class TileScan {
 public:
  MILLRACE_DEVICE TileScan(const Op& op, const Buffers<Op>& buffers, const Tiling& tiling,
                           unsigned number)
      : op_(op),
        buffers_(buffers),
        tiling_(tiling),
        problem_(tiling.problem),
        number_(number),
        tile_(locate_tile(tiling, number)),
        input_(buffers.input, tile_, kInput, tiling.input),
        prefixes_(tiling) {}

  MILLRACE_DEVICE void load() const {
    if (tiling_.input.form == Form::kElements) {
      start_gathering({tiling_, tiling_.input.order, tile_.extent}, input_.global, input_.shared);
    } else if (tile_.extent.along > 0) {
      start_loading(input_.pieces(tiling_, tile_), buffers_.input + tiling_.input_begin,
                    buffers_.input + tiling_.input_end);
      look_ahead();
    }
    commit_copies();
    wait_for_copies();
  }

  MILLRACE_DEVICE void reduce_runs() const {
#pragma unroll 1
    for (int number = thread_index(); number < tiling_.runs(); number += block_threads()) {
      const RunPlace place(tiling_, tile_, number);
      prefixes_.set_total(place.line, place.run, reduce_run(op_, run_at(place)));
      if constexpr (!kHasPasses) break;
    }
  }

  MILLRACE_DEVICE void find_prefixes(uint64_t* board) const {
    prefixes_.find(op_, board, tile_.chain, tile_.link);
  }

  MILLRACE_DEVICE void write_results() const {
    if constexpr (kHasPasses) {
#pragma unroll 1
      for (int run = 0;; __syncthreads()) {
        write_results(rows_of_pass(tiling_, tile_, run), run);
        run += tiling_.runs_per_pass;
        if (run * tiling_.run_length >= tile_.extent.along) break;
      }
    } else {
      write_results(tile_, 0);
    }
  }

 private:
  using Value = typename Op::Value;

  static constexpr bool kHasPasses = !kSizesOf<Op>.overwrites_input;

  // Some of the tile's rows, and where their results go.
  struct Pass {
    const Tile& rows;
    Staged<typename Op::Output> output;
    Staged<int64_t> indices;
  };

  MILLRACE_DEVICE void write_results(const Tile& rows, int first_run) const {
    Pass pass{rows,
              {buffers_.output, rows, kOutput, tiling_.output},
              {buffers_.indices, rows, kIndices, tiling_.indices}};
    if constexpr (kSizesOf<Op>.overwrites_input) {
      pass.output.shared = reinterpret_cast<typename Op::Output*>(input_.shared);
    }
    if (tiling_.has_short_lines) {
      scan_short_lines(pass);
    } else {
      scan_runs(pass, first_run);
    }
    __syncthreads();
    if (rows.extent.along == 0) return;
    pass.output.write_back(tiling_, rows);
    if constexpr (Indexed<Op>) pass.indices.write_back(tiling_, rows);
  }

  // A tile of several passes has one slab, so a pass's runs are numbered consecutively.
  MILLRACE_DEVICE void scan_runs(const Pass& pass, int first_run) const {
    const int end = min((first_run + tiling_.runs_per_pass) * tiling_.lines(), tiling_.runs());
#pragma unroll 1
    for (int number = first_run * tiling_.lines() + thread_index(); number < end;
         number += block_threads()) {
      const RunPlace place(tiling_, tile_, number);
      if (!place.has_line) continue;
      Value prefix = load_initial(op_, buffers_, line_offset(kInitial, place.start));
      if (tiling_.has_prefixes())
        prefix = op_.combine(prefix, prefixes_.before(op_, place.line, place.run));
      Box<int> start = place.start;
      start.along -= static_cast<int>(pass.rows.position - tile_.position);
      const auto scan_into = [&](auto output, auto indices) {
        return scan_run(op_, run_at(place), Results<Op, decltype(output.step)>{output, indices},
                        prefix, problem_.exclusive);
      };
      const Value total = tiling_.output.form == Form::kDirect
                              ? scan_into(pass.output.in_global(tiling_, start, direction()),
                                          pass.indices.in_global(tiling_, start, direction()))
                              : scan_into(pass.output.in_shared(tiling_, start, direction()),
                                          pass.indices.in_shared(tiling_, start, direction()));
      if (place.ends_line) store_final(op_, buffers_, line_offset(kFinal, place.start), total);
    }
  }

  // Does the work of scan_runs where setting up a run would cost more than walking it.
  MILLRACE_DEVICE void scan_short_lines(const Pass& pass) const {
#pragma unroll 1
    for (int line = thread_index(); line < tiling_.lines(); line += block_threads()) {
      const auto [slab, column] = tiling_.columns.divmod(line);
      Box<int> at{static_cast<int>(slab), problem_.reverse ? tile_.extent.along - 1 : 0,
                  static_cast<int>(column)};
      if (at.outer >= tile_.extent.outer || at.inner >= tile_.extent.inner) continue;
      Value running = load_initial(op_, buffers_, line_offset(kInitial, at));
      const auto step = [&](auto extend) {
        const int i = tiling_.in_shared(at);
        const Value next = extend(load_at(op_, input_.shared[i], at.along));
        const Value result = problem_.exclusive ? running : next;
        pass.output.shared[i] = op_.store(result);
        if constexpr (Indexed<Op>) pass.indices.shared[i] = op_.index(result);
        running = next;
        at.along += direction();
      };
      int left = tile_.extent.along;
      // Combining with the identity is a waste, which a dear operator feels on lines so short.
      if (!kIsCheap<Op> && buffers_.initial == nullptr && left > 0) {
        step([](Value x) { return x; });
        --left;
      }
#pragma unroll 1
      for (; left > 0; --left) step([&](Value x) { return op_.combine(running, x); });
      if (buffers_.final == nullptr) continue;  // before the offset, which costs a tenth of a line
      store_final(op_, buffers_, line_offset(kFinal, at), running);
    }
  }

  // Fetches a later tile into L2, so that DRAM stays busy while this block is not loading.
  MILLRACE_DEVICE void look_ahead() const {
    const unsigned number = number_ + tiling_.lookahead;
    if (tiling_.lookahead == 0 || number >= gridDim.x || thread_index() >= kWarpSize) return;
    const Tile later = locate_tile(tiling_, number);
    prefetch(buffers_.input + later.origin[kInput],
             later.extent.outer * later.extent.along * later.extent.inner * kSizesOf<Op>.input);
  }

  [[nodiscard]] MILLRACE_DEVICE int direction() const { return problem_.reverse ? -1 : 1; }

  // A line's place in `initial` or `final`.
  [[nodiscard]] MILLRACE_DEVICE int64_t line_offset(Operand operand, const Box<int>& at) const {
    return tile_.origin[operand] + at.outer * problem_.outer.strides[operand] +
           at.inner * problem_.inner.strides[operand];
  }

  [[nodiscard]] MILLRACE_DEVICE Run<Op> run_at(const RunPlace& place) const {
    return {.input = {input_.shared + tiling_.in_shared(place.start),
                      direction() * tiling_.pitch.along},
            .count = place.count,
            .position = tile_.position + place.start.along,
            .direction = direction(),
            .in_words = tiling_.pitch.along == 1 && tiling_.output.form != Form::kDirect};
  }

  const Op& op_;
  const Buffers<Op>& buffers_;
  const Tiling& tiling_;
  const Problem& problem_;
  unsigned number_;
  Tile tile_;
  Staged<const typename Op::Input> input_;
  Prefixes<Op> prefixes_;
};

template <Operator Op>
__global__ void __launch_bounds__(tuning::kThreads, tuning::kUsualResidence.blocks + kIsCheap<Op>)
    scan_kernel(const Op op, const Buffers<Op> buffers, const __grid_constant__ Tiling tiling,
                uint64_t* board) {
  unsigned number = blockIdx.x;
  if (tiling.is_clustered) {
    number = join_cluster(tiling, board, packets_for(sizeof(typename Op::Value)));
  } else if (tiling.is_chained() && gridDim.x > tiling.wave) {
    number = take_ticket(board);
    await_turn(tiling, number);
  }
  const TileScan<Op> tile(op, buffers, tiling, number);
  tile.load();
  __syncthreads();

  if (tiling.has_prefixes()) {
    tile.reduce_runs();
    __syncthreads();

    // Either of these has cleared the board.
    tiling.is_clustered ? wait_for_cluster() : wait_for_kernel_ahead();
    tile.find_prefixes(board);
    __syncthreads();
  }

  tile.write_results();
}

template <Operator Op>
Status launch_scan(const Op& op, const Buffers<Op>& buffers, const CudaPlan& plan,
                   const Context& context) {
  // Which strip a line falls in has no say in its results, so that alone may follow a pointer.
  Tiling tiling = plan.tiling;
  if (plan.may_shift_strips) {
    const auto address = reinterpret_cast<uintptr_t>(buffers.output);
    tiling.strip_shift = static_cast<int>(address % kSectorBytes / sizeof(typename Op::Output));
  }
  // In place, a halo would read what its neighbour has overwritten.
  if (tiling.halo > 0 && static_cast<const void*>(buffers.input) == buffers.output) {
    tiling.halo = 0;
    if (!tiling.has_short_lines) tiling.output.form = Form::kDirect;
  }
  if (tiling.tiles.inner.value > 1) tiling.tiles.inner = Divisor(tiling.strips());
  const int64_t blocks = plan.blocks / plan.tiling.tiles.inner.value * tiling.tiles.inner.value;

  uint64_t* board = context.at(plan.board);
  LaunchShape shape{blocks, plan.threads, static_cast<size_t>(plan.shared_bytes)};
  if (tiling.is_clustered) {
    shape.cluster_blocks = static_cast<int>(tiling.tiles.along.value);
  } else if (tiling.is_chained()) {
    MILLRACE_TRY(
        clear_ahead(context, board, static_cast<int64_t>(plan.board.bytes / sizeof *board)));
    shape.overlaps = true;
  }
  return launch(context, scan_kernel<Op>, shape, op, buffers, tiling, board);
}

}  // namespace millrace::scan
