// Copies that go through shared memory. A block moves one tile, and ends.
// Blocks start in order, so neighbouring tiles stay close in time.
#include "../core/launch.cuh"
#include "kernels.h"
#include "tile.cuh"

namespace millrace::permute {
namespace {

MILLRACE_DEVICE uint32_t tile_number(const TileGrid& grid) {
  const uint32_t burst = blockIdx.x / kBurstTiles;
  if (burst >= kStreams * grid.stream_bursts) return blockIdx.x;
  return (burst % kStreams * grid.stream_bursts + burst / kStreams) * kBurstTiles +
         blockIdx.x % kBurstTiles;
}

template <int kBytes>
__global__ void __launch_bounds__(tile_tuning(kBytes).threads,
                                  resident_blocks(tile_tuning(kBytes).threads, kResidentTiles))
    tile_kernel(const std::byte* from, std::byte* to, const __grid_constant__ Tiling tiling) {
  const auto& [layout, grid] = tiling;
  const Tile tile = find_tile(grid, from, to, tile_number(grid));
  auto* shared = dynamic_shared<std::byte>();
  load_tile(layout, tile, shared);
  wait_for_tiles();
  store_tile<kBytes>(layout, tile, shared);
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

Status launch_tiles(const Transfer& transfer, const Context& context) {
  const Box box = choose_box(transfer, tile_budget(transfer, context.device));
  const Tiling tiling = lay_out_tiles(transfer, box);
  const auto kernel =
      with_width(transfer.element_bytes, [](auto bytes) { return tile_kernel<bytes.value>; });
  const LaunchShape shape{tiling.grid.count, tile_tuning(transfer.element_bytes).threads,
                          static_cast<size_t>(tiling.layout.shared_bytes)};
  return launch(context, kernel, shape, transfer.from, transfer.to, tiling);
}

}  // namespace

// Tiles that run together follow the output's rows, and so read down a column of the input. Unless
// its rows are aligned, the next column needs the rest of what they fetch. Then the copy goes in
// bands of rows, so that this is still in the cache.
Status copy_by_tiles(const Transfer& transfer, const Context& context) {
  const Axis& rows = transfer.axes[0];
  const int64_t pitch = std::abs(rows.from);
  const bool has_aligned_rows =
      pitch % kFetchedBytes == 0 && is_aligned(transfer.from, kFetchedBytes);
  if (has_aligned_rows || pitch < kLeastBandedPitch) return launch_tiles(transfer, context);
  const int64_t bands =
      std::max<int64_t>(rows.size / std::max(kBandSpanBytes / pitch, kLeastBandRows), 1);
  const auto start_of = [&](int64_t band) {
    return band == bands ? rows.size : band * rows.size / bands / kBandUnit * kBandUnit;
  };
  for (int64_t band = 0; band < bands; ++band) {
    Transfer part = transfer;
    part.axes[0].size = start_of(band + 1) - start_of(band);
    part.from += start_of(band) * rows.from;
    part.to += start_of(band) * rows.to;
    MILLRACE_TRY(launch_tiles(part, context));
  }
  return {};
}

}  // namespace millrace::permute
