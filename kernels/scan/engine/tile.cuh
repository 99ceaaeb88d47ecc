// Where a block's tile and a thread's run lie, in global and in shared memory.
#pragma once

#include "elements.cuh"
#include "run.cuh"

namespace millrace::scan {

struct Tile {
  Box<int> extent;
  Offsets origin;     // of its lowest corner in each operand
  int64_t position;   // of that corner along the axis
  int chain;          // which lines it has
  int link;           // how many tiles of those lines are visited before it
  bool follows_halo;  // whether the strip before it has its first columns too
  bool has_halo;
};

// Consecutive tiles are neighbours in memory, which suits DRAM.
MILLRACE_DEVICE Tile locate_tile(const Tiling& tiling, unsigned number) {
  const Problem& problem = tiling.problem;
  const auto [rows, strip] = tiling.tiles.inner.divmod(number);
  const auto [slabs, link] = tiling.tiles.along.divmod(rows);
  const auto [batch, slab] = tiling.tiles.outer.divmod(slabs);
  Box<int64_t> first{int64_t{slab} * tiling.extent.outer, int64_t{link} * tiling.extent.along,
                     int64_t{strip} * tiling.strip_step() - tiling.strip_shift};
  const auto clip = [](int full, int64_t left) {
    return left < full ? static_cast<int>(left) : full;
  };

  Tile tile;
  tile.extent = {clip(tiling.extent.outer, problem.outer.size - first.outer),
                 clip(tiling.extent.along, problem.along.size - first.along),
                 clip(tiling.extent.inner, problem.inner.size - first.inner)};
  if (strip == 0) {
    tile.extent.inner -= tiling.strip_shift;
    first.inner = 0;
  }
  if (problem.reverse) first.along = problem.along.size - first.along - tile.extent.along;
  tile.position = first.along;
  tile.chain = static_cast<int>(slabs * tiling.tiles.inner.value + strip);
  tile.link = static_cast<int>(link);
  tile.follows_halo = tiling.halo > 0 && strip > 0;
  tile.has_halo = tiling.halo > 0 && strip + 1 < tiling.tiles.inner.value;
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

// The rows of a tile that the pass from run `first_run` on visits.
MILLRACE_DEVICE Tile rows_of_pass(const Tiling& tiling, Tile tile, int first_run) {
  const int visited = first_run * tiling.run_length;
  const int left = tile.extent.along - visited;
  tile.extent.along = min(left, tiling.runs_per_pass * tiling.run_length);
  const int lowest = tiling.problem.reverse ? left - tile.extent.along : visited;
  tile.position += lowest;
  MILLRACE_UNROLL
  for (int k = 0; k < kOperands; ++k) tile.origin[k] += lowest * tiling.problem.along.strides[k];
  return tile;
}

// Where a run begins. Consecutive threads take neighbouring columns, then runs, then slabs.
struct RunPlace {
  Box<int> start;  // of its first element, within the tile
  int count;       // 0 past the tile's edges
  int line;        // within the tile
  int run;         // within the line
  bool has_line;
  bool ends_line;

  MILLRACE_DEVICE RunPlace(const Tiling& tiling, const Tile& tile, int number) {
    const auto [rest, column] = tiling.columns.divmod(number);
    const auto [slab, rank] = tiling.runs_per_line.divmod(rest);
    line = static_cast<int>(slab * tiling.columns.value + column);
    run = static_cast<int>(rank);
    const int visited = run * tiling.run_length;
    const int left = tile.extent.along - visited;
    start = {static_cast<int>(slab), tiling.problem.reverse ? left - 1 : visited,
             static_cast<int>(column)};
    has_line = start.outer < tile.extent.outer && start.inner < tile.extent.inner;
    count = has_line ? max(min(left, tiling.run_length), 0) : 0;
    ends_line = tile.link + 1 == tiling.tiles.along.value && left <= tiling.run_length &&
                (left > 0 || run == 0);
  }
};

// An operand's tile in both memories.
template <class T>
struct Staged {
  T* global;
  std::remove_const_t<T>* shared;
  Operand operand;
  const Staging& staging;

  MILLRACE_DEVICE Staged(T* data, const Tile& tile, Operand operand, const Staging& staging)
      : global(data + tile.origin[operand]),
        shared(reinterpret_cast<std::remove_const_t<T>*>(dynamic_shared<std::byte>() +
                                                         staging.offset + phase_of(global))),
        operand(operand),
        staging(staging) {}

  [[nodiscard]] MILLRACE_DEVICE auto pieces(const Tiling& tiling, const Tile& tile) const {
    return pieces_of(tiling, tile.extent, operand, staging.form, global, shared);
  }

  // Where a run that begins at `start` writes its results.
  [[nodiscard]] MILLRACE_DEVICE Cursor<T, int> in_shared(const Tiling& tiling,
                                                         const Box<int>& start,
                                                         int direction) const {
    return {shared + tiling.in_shared(start), direction * tiling.pitch.along};
  }

  [[nodiscard]] MILLRACE_DEVICE Cursor<T, int64_t> in_global(const Tiling& tiling,
                                                             const Box<int>& start,
                                                             int direction) const {
    const Problem& problem = tiling.problem;
    return {global + start.outer * problem.outer.strides[operand] +
                start.along * problem.along.strides[operand] +
                start.inner * problem.inner.strides[operand],
            direction * problem.along.strides[operand]};
  }

  MILLRACE_DEVICE void write_back(const Tiling& tiling, const Tile& tile) const {
    if (staging.form == Form::kElements) {
      scatter({tiling, staging.order, tile.extent}, global, shared);
    } else if (staging.form != Form::kDirect) {
      const auto all = pieces(tiling, tile);
      const int step_bytes = tiling.strip_step() * static_cast<int>(sizeof(T));
      store_pieces<T>(all, {tile.follows_halo, tile.has_halo ? step_bytes : all.bytes},
                      tiling.is_chained());
    }
  }
};

}  // namespace millrace::scan
