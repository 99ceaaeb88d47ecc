// The one scan kernel, for every shape.
//
// A block copies its tile into shared memory as it lies in global memory, so that the traffic is
// coalesced whichever axis is scanned. Each thread then owns a run: consecutive elements of one
// line. It reduces the run, learns the total of everything before it (prefix.cuh), and walks the
// run again to write results. Serial walks need two combines an element and no communication. Where
// each line is a single run, only the second walk remains.
#pragma once

#include "prefix.cuh"
#include "run.cuh"
#include "tuning.h"

namespace millrace::scan {

struct Tile {
  Box<int> extent;
  Offsets origin;    // of its lowest corner in each operand
  int64_t position;  // of that corner along the axis
  int chain;         // which lines it has
  int link;          // how many tiles of those lines are visited before it
};

// A block waits only for tiles with lower numbers. Taking numbers in order of arrival ensures that
// those are running, however the hardware schedules blocks.
MILLRACE_DEVICE unsigned take_ticket(uint64_t* board) {
  __shared__ unsigned ticket;
  if (threadIdx.x == 0) ticket = atomicAdd(reinterpret_cast<unsigned*>(board), 1);
  __syncthreads();
  return ticket;
}

// Consecutive tiles are neighbours in memory, which suits DRAM.
MILLRACE_DEVICE Tile locate_tile(const Tiling& tiling, unsigned number) {
  const Problem& problem = tiling.problem;
  const auto [rows, strip] = tiling.tiles.inner.divmod(number);
  const auto [slabs, link] = tiling.tiles.along.divmod(rows);
  const auto [batch, slab] = tiling.tiles.outer.divmod(slabs);
  Box<int64_t> first{int64_t{slab} * tiling.extent.outer, int64_t{link} * tiling.extent.along,
                     int64_t{strip} * tiling.extent.inner};
  const auto clip = [](int full, int64_t left) {
    return left < full ? static_cast<int>(left) : full;
  };

  Tile tile;
  tile.extent = {clip(tiling.extent.outer, problem.outer.size - first.outer),
                 clip(tiling.extent.along, problem.along.size - first.along),
                 clip(tiling.extent.inner, problem.inner.size - first.inner)};
  if (problem.reverse) first.along = problem.along.size - first.along - tile.extent.along;
  tile.position = first.along;
  tile.chain = static_cast<int>(slabs * tiling.tiles.inner.value + strip);
  tile.link = static_cast<int>(link);
  MILLRACE_UNROLL
  for (int k = 0; k < kOperands; ++k) {
    tile.origin[k] = first.outer * problem.outer.strides[k] +
                     first.along * problem.along.strides[k] +
                     first.inner * problem.inner.strides[k];
  }
  // Batch indices are below 2^31, which spares the 64-bit divisions of Axes::offsets.
  unsigned rest = batch;
#pragma unroll 1
  for (int axis = problem.batch.rank - 1; axis >= 0; --axis) {
    const auto size = static_cast<unsigned>(problem.batch.sizes[axis]);
    MILLRACE_UNROLL
    for (int k = 0; k < kOperands; ++k)
      tile.origin[k] += rest % size * problem.batch.strides[axis][k];
    rest /= size;
  }
  return tile;
}

// Where a run begins. Consecutive threads take neighbouring columns, then runs, then slabs.
struct RunPlace {
  Box<int> start;  // of its first element, within the tile
  int count;       // 0 past the tile's edges
  int slot;        // among the totals
  bool has_line;
  bool ends_line;

  MILLRACE_DEVICE RunPlace(const Tiling& tiling, const Tile& tile, int number) {
    const auto [rest, column] = tiling.columns.divmod(number);
    const auto [slab, run] = tiling.runs_per_line.divmod(rest);
    const int visited = static_cast<int>(run) * tiling.run_length;
    const int left = tile.extent.along - visited;
    start = {static_cast<int>(slab), tiling.problem.reverse ? left - 1 : visited,
             static_cast<int>(column)};
    has_line = start.outer < tile.extent.outer && start.inner < tile.extent.inner;
    count = has_line ? max(min(left, tiling.run_length), 0) : 0;
    slot =
        static_cast<int>((slab * tiling.columns.value + column) * tiling.runs_per_line.value + run);
    ends_line = tile.link + 1 == tiling.tiles.along.value && left <= tiling.run_length &&
                (left > 0 || run == 0);
  }

  [[nodiscard]] MILLRACE_DEVICE int in_shared(const Tiling& tiling) const {
    return start.outer * tiling.pitch.outer + start.along * tiling.pitch.along + start.inner;
  }

  [[nodiscard]] MILLRACE_DEVICE int64_t in_global(const Problem& problem, Operand operand) const {
    return start.outer * problem.outer.strides[operand] +
           start.along * problem.along.strides[operand] +
           start.inner * problem.inner.strides[operand];
  }
};

// An operand's tile in both memories.
template <class T>
struct Staged {
  T* global;
  std::remove_const_t<T>* shared;
  Operand operand;
  Form form;

  MILLRACE_DEVICE Staged(T* data, const Tile& tile, Operand operand, const Staging& staging)
      : global(data + tile.origin[operand]),
        shared(reinterpret_cast<std::remove_const_t<T>*>(dynamic_shared<std::byte>() +
                                                         staging.offset + phase_of(global))),
        operand(operand),
        form(staging.form) {}

  [[nodiscard]] MILLRACE_DEVICE auto pieces(const Tiling& tiling, const Tile& tile) const {
    return pieces_of(tiling, tile.extent, operand, form, global, shared);
  }

  // Where a run writes its results.
  [[nodiscard]] MILLRACE_DEVICE Cursor<T, int64_t> cursor(const Tiling& tiling,
                                                          const RunPlace& place,
                                                          int direction) const {
    if (form != Form::kScattered) {
      return {shared + place.in_shared(tiling), direction * tiling.pitch.along};
    }
    return {global + place.in_global(tiling.problem, operand),
            direction * tiling.problem.along.strides[operand]};
  }

  MILLRACE_DEVICE void write_back(const Tiling& tiling, const Tile& tile) const {
    if (form != Form::kScattered) store_pieces<T>(pieces(tiling, tile));
  }
};

template <Operator Op>
__global__ void __launch_bounds__(kMaxThreads, 3)
    scan_kernel(const Op op, const Buffers<Op> buffers, const __grid_constant__ Tiling tiling,
                uint64_t* board) {
  using Value = typename Op::Value;
  const Problem& problem = tiling.problem;
  const Tile tile = locate_tile(tiling, tiling.is_chained() ? take_ticket(board) : blockIdx.x);
  const Staged input(buffers.input, tile, kInput, tiling.input);
  Staged output(buffers.output, tile, kOutput, tiling.output);
  const Staged indices(buffers.indices, tile, kIndices, tiling.indices);
  if constexpr (kSizesOf<Op>.overwrites_input) {
    output.shared = reinterpret_cast<typename Op::Output*>(input.shared);
  }

  // Load the tile.
  if (input.form == Form::kScattered) {
    start_gathering(tiling, tile.extent, input.global, input.shared);
  } else if (tile.extent.along > 0) {
    start_loading(input.pieces(tiling, tile), buffers.input + tiling.input_begin,
                  buffers.input + tiling.input_end);
  }
  commit_copies();
  wait_for_copies();
  __syncthreads();

  const int runs = tiling.lines() * static_cast<int>(tiling.runs_per_line.value);
  const int direction = problem.reverse ? -1 : 1;
  const auto run_at = [&](const RunPlace& place) {
    return Run<Op>{
        .input = {input.shared + place.in_shared(tiling), direction * tiling.pitch.along},
        .count = place.count,
        .position = tile.position + place.start.along,
        .direction = direction,
        .in_words = tiling.pitch.along == 1 && output.form != Form::kScattered};
  };

  // Find what comes before each run. There is then at most one to a thread.
  Value* const prefixes = dynamic_shared<Value>();
  if (tiling.has_prefixes()) {
    if (thread_index() < runs) {
      const RunPlace place(tiling, tile, thread_index());
      prefixes[place.slot] = reduce_run(op, run_at(place));
    }
    __syncthreads();
    find_prefixes(op, tiling, board, tile.chain, tile.link, prefixes);
    __syncthreads();
  }

  // Scan the runs.
#pragma unroll 1
  for (int number = thread_index(); number < runs; number += block_threads()) {
    const RunPlace place(tiling, tile, number);
    if (!place.has_line) continue;
    Value prefix =
        load_initial(op, buffers, tile.origin[kInitial] + place.in_global(problem, kInitial));
    if (tiling.has_prefixes()) prefix = op.combine(prefix, prefixes[place.slot]);
    const Results<Op> results{output.cursor(tiling, place, direction),
                              indices.cursor(tiling, place, direction)};
    const Value total = scan_run(op, run_at(place), results, prefix, problem.exclusive);
    if (place.ends_line) {
      store_final(op, buffers, tile.origin[kFinal] + place.in_global(problem, kFinal), total);
    }
  }

  // Store the results that went to shared memory.
  if (tile.extent.along == 0) return;
  __syncthreads();
  output.write_back(tiling, tile);
  if constexpr (Indexed<Op>) indices.write_back(tiling, tile);
}

template <Operator Op>
Status launch_scan(const Op& op, const Buffers<Op>& buffers, const CudaPlan& plan,
                   const Context& context) {
  uint64_t* board = context.at(plan.board);
  MILLRACE_TRY(fill_bytes(context, board, 0, plan.board.bytes));
  return launch(context, scan_kernel<Op>,
                {plan.blocks, plan.threads, static_cast<size_t>(plan.shared_bytes)}, op, buffers,
                plan.tiling, board);
}

}  // namespace millrace::scan
