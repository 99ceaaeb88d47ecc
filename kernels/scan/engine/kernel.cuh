// The one scan kernel, for every shape.
//
// A block copies its tile into shared memory as it lies in global memory, so that the traffic is
// coalesced whichever axis is scanned. Each thread then owns a run: consecutive elements of one
// line. It reduces the run, learns the total of everything before it (prefix.cuh), and walks the
// run again to write results. Serial walks need two combines an element and no communication. Where
// each line is a single run, only the second walk remains.
#pragma once

#include "prefix.cuh"
#include "tile.cuh"
#include "tuning.h"

namespace millrace::scan {

// A block waits only for tiles with lower numbers. Taking numbers in order of arrival ensures that
// those are running, however the hardware schedules blocks.
MILLRACE_DEVICE unsigned take_ticket(uint64_t* board) {
  __shared__ unsigned ticket;
  if (threadIdx.x == 0) ticket = atomicAdd(reinterpret_cast<unsigned*>(board), 1);
  __syncthreads();
  return ticket;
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
        output_(buffers.output, tile_, kOutput, tiling.output),
        indices_(buffers.indices, tile_, kIndices, tiling.indices),
        prefixes_(tiling) {
    if constexpr (kSizesOf<Op>.overwrites_input) {
      output_.shared = reinterpret_cast<typename Op::Output*>(input_.shared);
    }
  }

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

  // There is then at most one run to a thread.
  MILLRACE_DEVICE void reduce_runs() const {
    if (thread_index() >= tiling_.runs()) return;
    const RunPlace place(tiling_, tile_, thread_index());
    prefixes_.set_total(place.line, place.run, reduce_run(op_, run_at(place)));
  }

  MILLRACE_DEVICE void find_prefixes(uint64_t* board) const {
    prefixes_.find(op_, board, tile_.chain, tile_.link);
  }

  MILLRACE_DEVICE void scan_runs() const {
#pragma unroll 1
    for (int number = thread_index(); number < tiling_.runs(); number += block_threads()) {
      const RunPlace place(tiling_, tile_, number);
      if (!place.has_line) continue;
      Value prefix = load_initial(op_, buffers_, line_offset(kInitial, place.start));
      if (tiling_.has_prefixes())
        prefix = op_.combine(prefix, prefixes_.before(op_, place.line, place.run));
      const Results<Op> results{output_.cursor(tiling_, place, direction()),
                                indices_.cursor(tiling_, place, direction())};
      const Value total = scan_run(op_, run_at(place), results, prefix, problem_.exclusive);
      if (place.ends_line) store_final(op_, buffers_, line_offset(kFinal, place.start), total);
    }
  }

  // Does the work of scan_runs where setting up a run would cost more than walking it.
  MILLRACE_DEVICE void scan_short_lines() const {
#pragma unroll 1
    for (int line = thread_index(); line < tiling_.lines(); line += block_threads()) {
      const auto [slab, column] = tiling_.columns.divmod(line);
      Box<int> at{static_cast<int>(slab), problem_.reverse ? tile_.extent.along - 1 : 0,
                  static_cast<int>(column)};
      if (at.outer >= tile_.extent.outer || at.inner >= tile_.extent.inner) continue;
      Value running = load_initial(op_, buffers_, line_offset(kInitial, at));
#pragma unroll 1
      for (int left = tile_.extent.along; left > 0; --left, at.along += direction()) {
        const int i = tiling_.in_shared(at);
        const Value next = op_.combine(running, load_at(op_, input_.shared[i], at.along));
        const Value result = problem_.exclusive ? running : next;
        output_.shared[i] = op_.store(result);
        if constexpr (Indexed<Op>) indices_.shared[i] = op_.index(result);
        running = next;
      }
      store_final(op_, buffers_, line_offset(kFinal, at), running);
    }
  }

  // Writes the results that went to shared memory.
  MILLRACE_DEVICE void store() const {
    if (tile_.extent.along == 0) return;
    output_.write_back(tiling_, tile_);
    if constexpr (Indexed<Op>) indices_.write_back(tiling_, tile_);
  }

 private:
  using Value = typename Op::Value;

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
  Staged<typename Op::Output> output_;
  Staged<int64_t> indices_;
  Prefixes<Op> prefixes_;
};

template <Operator Op>
__global__ void __launch_bounds__(tuning::kThreads, tuning::kResidentBlocks + kIsCheap<Op>)
    scan_kernel(const Op op, const Buffers<Op> buffers, const __grid_constant__ Tiling tiling,
                uint64_t* board) {
  const TileScan<Op> tile(op, buffers, tiling,
                          tiling.is_chained() ? take_ticket(board) : blockIdx.x);
  tile.load();
  __syncthreads();

  if (tiling.has_prefixes()) {
    tile.reduce_runs();
    __syncthreads();

    tile.find_prefixes(board);
    __syncthreads();
  }

  if (tiling.has_short_lines) {
    tile.scan_short_lines();
  } else {
    tile.scan_runs();
  }
  __syncthreads();
  tile.store();
}

template <Operator Op>
Status launch_scan(const Op& op, const Buffers<Op>& buffers, const CudaPlan& plan,
                   const Context& context) {
  // Which strip a line falls in has no say in its results, so that alone may follow a pointer.
  Tiling tiling = plan.tiling;
  if (plan.may_shift_strips) {
    const auto address = reinterpret_cast<uintptr_t>(buffers.output);
    tiling.strip_shift = static_cast<int>(address % kSectorBytes / sizeof(typename Op::Output));
    tiling.tiles.inner =
        Divisor(ceil_div(tiling.problem.inner.size + tiling.strip_shift, tiling.extent.inner));
  }
  const int64_t blocks = plan.blocks / plan.tiling.tiles.inner.value * tiling.tiles.inner.value;

  uint64_t* board = context.at(plan.board);
  MILLRACE_TRY(fill_bytes(context, board, 0, plan.board.bytes));
  return launch(context, scan_kernel<Op>,
                {blocks, plan.threads, static_cast<size_t>(plan.shared_bytes)}, op, buffers, tiling,
                board);
}

}  // namespace millrace::scan
