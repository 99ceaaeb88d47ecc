// The second pass of grid_sample_backward for nearest, where parcels would be wide.
//
// The lists hold only each point's place and number, so the first pass never reads a gradient. A
// block gathers those of one tile into its registers, for a group of channels, finds their scale
// there, and sums them. A crowded tile is left to scatter.cuh, with the scale that its parts must
// share.
#pragma once

#include "../core/block.cuh"
#include "blank_tiles.cuh"
#include "tile_cells.cuh"

namespace millrace::sample {

// A thread's share of a stint, in its channels. It comes a few points at a time.
template <class T>
class StintReader {
 public:
  static constexpr int kPoints = tuning::gathered_points(sizeof(T));

  // Past the end of the stint, a thread reads its last point again.
  struct Round {
    std::array<u32, kPoints> places;
    std::array<Chunk<Fetched<T>>, kPoints> gradients;

    [[nodiscard]] MILLRACE_DEVICE Real<T> largest(Real<T> so_far) const {
      MILLRACE_UNROLL
      for (int k = 0; k < kPoints; ++k) so_far = largest_finite(so_far, values_of<T>(gradients[k]));
      return so_far;
    }
  };

  template <class Cells>
  MILLRACE_DEVICE StintReader(const Backward<T>& call, const Cells& cells, u32 point_step,
                              u32 image, const Stint& stint)
      : call_(call),
        point_step_(point_step),
        depth_(cells.depth()),
        first_(stint.first_entry(call.tiles) + cells.spread_slot()),
        end_(stint.first_entry(call.tiles) + (cells.depth() > 0 ? stint.points : 0)) {
    const i64 stride = call.grad_output.channel << cells.lane_bits();
    channels_[0] = call.grad_output.start(image, cells.first_channel());
    MILLRACE_UNROLL
    for (int j = 1; j < kChunk; ++j) channels_[j] = advance(channels_[j - 1], stride);
  }

  // A round is named by the entry of its first point.
  [[nodiscard]] MILLRACE_DEVICE u32 first() const { return first_; }
  [[nodiscard]] MILLRACE_DEVICE u32 after(u32 round) const { return entry(round, kPoints); }
  [[nodiscard]] MILLRACE_DEVICE u32 before(u32 round) const { return entry(round, -kPoints); }
  [[nodiscard]] MILLRACE_DEVICE bool has(u32 round, int k = 0) const {
    return entry(round, k) < end_;
  }

  template <bool kHasPlaces>
  [[nodiscard]] MILLRACE_DEVICE Round fetch(u32 round) const {
    Round fetched;
    std::array<u32, kPoints> numbers;
    MILLRACE_UNROLL
    for (int k = 0; k < kPoints; ++k) {
      const u32 row = min(entry(round, k), end_ - 1);
      numbers[k] = numbers_of(call_.lists).fetch(row);
      if constexpr (kHasPlaces)
        fetched.places[k] = call_.parcels.template places<u16>(0).fetch(row);
    }
    MILLRACE_UNROLL
    for (int k = 0; k < kPoints; ++k) {
      MILLRACE_UNROLL
      for (int j = 0; j < kChunk; ++j) {
        const Address from = channels_[j] + u64{numbers[k]} * point_step_;
        fetched.gradients[k][j] = load_if<T, Fetched<T>>(j == 0 || j < depth_, from);
      }
    }
    return fetched;
  }

  [[nodiscard]] MILLRACE_DEVICE Real<T> largest() const {
    Real<T> largest = 0;
#pragma unroll 1
    for (u32 round = first_; has(round); round = after(round))
      largest = fetch<false>(round).largest(largest);
    return largest;
  }

 private:
  [[nodiscard]] MILLRACE_DEVICE u32 entry(u32 round, int k) const {
    return round + k * call_.tiles.slots;
  }

  const Backward<T>& call_;
  std::array<Address, kChunk> channels_;
  u32 point_step_;
  int depth_;
  u32 first_;
  u32 end_;
};

// Sums and writes a tile. Every thread of the block must call this.
template <class T, int kRank>
MILLRACE_DEVICE void gather_stint(const Backward<T>& call,
                                  const TileCells<T, kRank, 1, kChunk>& cells,
                                  const StintReader<T>& reader, bool is_uneven) {
  // Find the scale, and keep the last round.
  u32 round = reader.first();
  Real<T> largest = 0;
  typename StintReader<T>::Round held;
  if (reader.has(round)) {
#pragma unroll 1
    for (;; round = reader.after(round)) {
      held = reader.template fetch<true>(round);
      if (!reader.has(reader.after(round))) break;
      largest = held.largest(largest);
    }
    largest = held.largest(largest);
  }
  const FixedPoint<T> fixed(block_max(exponent_of(largest)), call.tiles.depth);

  // Sum the rounds, from that one back.
#pragma unroll 1
  while (true) {
    MILLRACE_UNROLL
    for (int k = 0; k < StintReader<T>::kPoints; ++k) {
      if (!reader.has(round, k)) break;
      cells.add_at(held.places[k], cells.scaled(held.gradients[k], fixed), fixed, is_uneven);
    }
    if (round == reader.first()) break;
    round = reader.before(round);
    held = reader.template fetch<true>(round);
  }
  __syncthreads();
  cells.write(fixed);
}

// The last tile comes first, while what the first pass left of it is still in the cache.
template <class T, int kRank>
__global__ void __launch_bounds__(tuning::kLargeGather,
                                  resident_blocks(tuning::kLargeGather,
                                                  tuning::kGatheringThreads / tuning::kLargeGather))
    gather_tiles(const __grid_constant__ Backward<T> call, u32 point_step) {
  using Reader = StintReader<T>;
  const TileLists& lists = call.lists;
  const Tiles& tiles = call.tiles;
  const auto [tile, group] = tiles.job_of(gridDim.x - 1 - blockIdx.x, tiles.stretch);
  wait_for_kernel_ahead();
  admit_next_kernel();
  const Stint stint = lists.lone_stint(tiles, tile);
  const TileCells<T, kRank, 1, kChunk> cells(call, tile, group);
  cells.clear();  // while the list is on its way
  if (stint.list.points == 0) {
    clear_tile(call, cells.box(), group);
  } else if (stint.is_whole()) {
    gather_stint(call, cells, Reader(call, cells, point_step, cells.image(), stint),
                 stint.points >= tiles.uneven);
  }

  // All the blocks share in finding the crowded tiles' scales, from those that start first on.
  const u32 parts = lists.crowded_parts(tiles);
  const auto count = static_cast<u32>(tiles.count);
#pragma unroll 1
  for (u32 number = count - 1 - tile; number < parts; number += count) {
    const Stint part = lists.crowded_part(tiles, number);
    const Reader other(call, cells, point_step, box_of(call.problem, tiles, part.tile).image, part);
    const u32 found = warp_max(exponent_of(other.largest()));
    if (lane_id() == 0 && found > part.list.largest_exponent) lists.raise(part.tile, found);
  }
}

}  // namespace millrace::sample
