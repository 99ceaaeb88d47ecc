// The kernels that go through shared memory. A block moves one tile, or swaps two, and ends.
// Blocks start in order, so neighbouring tiles stay close in time.
#include "../core/launch.cuh"
#include "kernels.h"
#include "square.h"
#include "tile.cuh"

namespace millrace::permute {
namespace {

template <int kBytes>
__global__ void __launch_bounds__(tile_tuning(kBytes).threads)
    tile_kernel(const std::byte* from, std::byte* to, const __grid_constant__ Tiling tiling) {
  const auto& [layout, grid] = tiling;
  const Tile tile = find_tile(grid, from, to, blockIdx.x);
  auto* shared = dynamic_shared<std::byte>();
  load_tile(layout, tile, shared);
  wait_for_tiles();
  store_tile<kBytes>(layout, tile, shared);
}

// A tile and its mirror image are both read before either is written.
template <int kBytes>
__global__ void __launch_bounds__(tile_tuning(kBytes).threads)
    swap_kernel(std::byte* matrix, TilePairs<uint32_t> pairs,
                const __grid_constant__ Tiling tiling) {
  const auto& [layout, grid] = tiling;
  const auto pair = pairs[blockIdx.x];
  if (!pair.exists) return;
  const Tile tile = find_tile(grid, matrix, matrix, pair.row * pairs.tiles + pair.col);
  const Tile mirror = find_tile(grid, matrix, matrix, pair.col * pairs.tiles + pair.row);

  auto* first = dynamic_shared<std::byte>();
  std::byte* second = first + layout.shared_bytes;
  load_tile(layout, tile, first);
  if (pair.row != pair.col) load_tile(layout, mirror, second);
  wait_for_tiles();
  store_tile<kBytes>(layout, tile, first);
  if (pair.row != pair.col) store_tile<kBytes>(layout, mirror, second);
}

// Two tiles for each multiprocessor, if they are not too small. Padding and a halo can nearly
// triple a tile whose runs are a few bytes long, and that must still fit a block.
Budget tile_budget(const Transfer& transfer, const Device& device) {
  const int64_t share = transfer.count() * transfer.element_bytes / (2 * device.multiprocessors);
  const int room = device.shared_bytes_per_block / 3;
  const auto usual =
      static_cast<int>(std::clamp<int64_t>(share, kLeastTileBytes, std::min(kTileBytes, room)));
  return {usual, usual == kTileBytes ? std::min(kStretchedTileBytes, room) : usual};
}

// The tuned side, halved until a pair of tiles fits a block and every multiprocessor gets one.
int swap_side(int64_t size, int element_bytes, const Device& device) {
  const auto bytes_of = [&](int side) { return side * (side * element_bytes + kSectorBytes); };
  const auto pairs_of = [&](int side) { return size / side * (size / side) / 2; };
  int side = tile_tuning(element_bytes).swap_side;
  while (2 * (bytes_of(side) + kLineBytes) > device.shared_bytes_per_block ||
         (bytes_of(side) > kLeastTileBytes && pairs_of(side) < device.multiprocessors)) {
    side /= 2;
  }
  return side;
}

// The last two axes are the rows and the columns. One more comes first if elements move in parts.
Box square_box(const Transfer& transpose, int side) {
  const int rows = transpose.rank - 2;
  const int cols = transpose.rank - 1;
  Box box{};
  if (rows > 0) {
    box.extents[0] = static_cast<int>(transpose.axes[0].size);
    box.input_run.push(0);
    box.output_run.push(0);
  }
  box.extents[rows] = box.extents[cols] =
      static_cast<int>(std::min<int64_t>(side, transpose.axes[rows].size));
  box.input_run.push(cols);
  box.output_run.push(rows);
  return box;
}

}  // namespace

Status copy_by_tiles(const Transfer& transfer, const Context& context) {
  const Box box = choose_box(transfer, tile_budget(transfer, context.device));
  const Tiling tiling = lay_out_tiles(transfer, box, Halo::kAllowed);
  const auto kernel =
      with_width(transfer.element_bytes, [](auto bytes) { return tile_kernel<bytes.value>; });
  const LaunchShape shape{tiling.grid.count, tile_tuning(transfer.element_bytes).threads,
                          static_cast<size_t>(tiling.layout.shared_bytes)};
  return launch(context, kernel, shape, transfer.from, transfer.to, tiling);
}

Status swap_tiles(const Transfer& transpose, const Context& context) {
  const Axis& rows = transpose.axes[transpose.rank - 2];
  const int side = swap_side(rows.size, static_cast<int>(rows.to), context.device);
  const Tiling tiling = lay_out_tiles(transpose, square_box(transpose, side), Halo::kForbidden);
  const TilePairs<uint32_t> pairs{static_cast<uint32_t>(ceil_div(rows.size, side))};

  // Ragged rows cost less with two large blocks on a multiprocessor than with three, so a block
  // that would leave room for two others asks for more than it needs.
  int shared_bytes = 2 * tiling.layout.shared_bytes;
  const int available = context.device.shared_bytes_per_multiprocessor;
  if (shared_bytes > available / 4) shared_bytes = std::max(shared_bytes, available / 3 + 1);

  const auto kernel =
      with_width(transpose.element_bytes, [](auto bytes) { return swap_kernel<bytes.value>; });
  const LaunchShape shape{pairs.count(), tile_tuning(transpose.element_bytes).threads,
                          static_cast<size_t>(shared_bytes)};
  return launch(context, kernel, shape, transpose.to, pairs, tiling);
}

}  // namespace millrace::permute
