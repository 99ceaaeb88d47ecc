// A block's count of its points by tile, with which it asks each list for room only once.
//
// A point is a resident of the first tile that it touches, and a visitor of the others. The block
// counts both in bins in shared memory, settles with the lists, and then knows each one's entry.
// Residents also get slots, which order them by tile.
#pragma once

#include "tile_lists.cuh"

namespace millrace::sample {

// Neighbouring lanes with the same tile, which share their atomics.
class Streak {
 public:
  MILLRACE_DEVICE explicit Streak(u32 tile) {
    const u32 heads = __ballot_sync(kFullWarp, tile != __shfl_up_sync(kFullWarp, tile, 1)) | 1;
    const u32 up_to_mine = 2 * lower_lanes() + 1;
    const u32 later = heads & ~up_to_mine;
    first_ = kWarpSize - 1 - __clz(static_cast<int>(heads & up_to_mine));
    lanes_ = (later - 1) & ~later & kFullWarp << first_;
  }

  [[nodiscard]] MILLRACE_DEVICE bool leads() const { return first_ == lane_index(); }
  [[nodiscard]] MILLRACE_DEVICE u32 length() const { return __popc(lanes_); }

  // Numbers the lanes from the leader's `start` on.
  [[nodiscard]] MILLRACE_DEVICE u32 count_from(u32 start) const {
    return __shfl_sync(kFullWarp, start - first_, first_) + lane_index();
  }

  // Values with the same maximum over the streak, of which most are zero.
  [[nodiscard]] MILLRACE_DEVICE u32 thin_out(u32 value) const {
    const u32 top = warp_max(value);
    const bool has_top = (__ballot_sync(kFullWarp, value == top) & lanes_) != 0;
    return has_top ? (leads() ? top : 0) : value;
  }

 private:
  u32 first_;
  u32 lanes_;
};

// Tiles are numbered within the image. An entry is counted from the start of the first page.
class Tally {
 public:
  struct Seat {
    u32 slot;
    u32 entry;
  };

  MILLRACE_DEVICE Tally(const Tiles& tiles, const TileLists& lists, const Batches& batches,
                        u32 image, void* bins)
      : tiles_(tiles),
        lists_(lists),
        bins_(shared_address(bins)),
        count_(batches.image_tiles),
        first_tile_(image * batches.image_tiles) {
    keep(bins_);
  }

  // Every thread of the block must call this.
  MILLRACE_DEVICE void clear() const {
#pragma unroll 1
    for (u32 tile = threadIdx.x; tile <= count_; tile += blockDim.x) bin_of(tile) = {};
    __syncthreads();
  }

  // Returns its rank in the bin. Whole warps call this.
  [[nodiscard]] MILLRACE_DEVICE u32 count_resident(u32 tile, u32 exponent) const {
    const Streak streak(tile);
    Bin& bin = bin_of(tile);
    exponent = streak.thin_out(exponent);
    if (exponent > 0) atomicMax(&bin.largest_exponent, exponent);
    const u32 length = streak.length();
    return streak.count_from(streak.leads() ? atomicAdd(&bin.counts, length) & kLowHalf : 0);
  }

  MILLRACE_DEVICE void count_visitor(u32 tile, u32 exponent) const {
    Bin& bin = bin_of(tile);
    atomicMax(&bin.largest_exponent, exponent);
    atomicAdd(&bin.counts, 1 << kHalfBits);
  }

  // Every thread of the block must call this. The last bin's `second` counts the slots given out.
  MILLRACE_DEVICE void settle() const {
    __syncthreads();
#pragma unroll 1
    for (u32 tile = threadIdx.x; tile <= count_; tile += blockDim.x) {
      Bin& bin = bin_of(tile);
      const u32 residents = bin.counts & kLowHalf;
      const u32 points = residents + (bin.counts >> kHalfBits);
      if (points == 0) continue;
      bin.counts = atomicAdd(&bin_of(kNoTile).second, residents) | residents << kHalfBits;
      if (tile == count_) {
        bin.room = points;
        bin.first = kNoEntry;
        continue;
      }
      const u32 start = lists_.claim(first_tile_ + tile, points, bin.largest_exponent);
      const u32 room = tiles_.page.value - tiles_.page.divmod(start).remainder;
      bin.room = room;
      bin.first = entry_at(tile, start);
      if (points > room) bin.second = entry_at(tile, start + room) - room;
    }
    __syncthreads();
  }

  [[nodiscard]] MILLRACE_DEVICE Seat seat_resident(u32 tile, u32 rank) const {
    const Bin bin = bin_of(tile);
    return {(bin.counts & kLowHalf) + rank, entry_of(bin, rank)};
  }

  // Returns its entry. All residents must have been seated.
  [[nodiscard]] MILLRACE_DEVICE u32 seat_visitor(u32 tile) const {
    Bin& bin = bin_of(tile);
    return entry_of(bin, atomicAdd(&bin.counts, 1 << kHalfBits) >> kHalfBits);
  }

  // Returns an entry straight from the list, where there are no bins. Whole warps call this.
  [[nodiscard]] MILLRACE_DEVICE u32 seat_directly(u32 tile, u32 exponent) const {
    const Streak streak(tile);
    const u32 points = streak.leads() ? streak.length() : 0;
    exponent = streak.thin_out(exponent);
    const bool asks = tile != kNoTile && (points | exponent) != 0;
    const u32 position =
        streak.count_from(asks ? lists_.claim(first_tile_ + tile, points, exponent) : 0);
    return tile == kNoTile ? kNoEntry : entry_at(tile, position);
  }

 private:
  static constexpr int kHalfBits = 16;
  static constexpr u32 kLowHalf = (1 << kHalfBits) - 1;

  // The last is for the points that touch no tile.
  [[nodiscard]] MILLRACE_DEVICE Bin& bin_of(u32 tile) const {
    return *shared_at<Bin>(bins_ + min(tile, count_) * sizeof(Bin));
  }

  [[nodiscard]] MILLRACE_DEVICE u32 entry_at(u32 tile, u32 position) const {
    const auto [page, rest] = lists_.find(tiles_, first_tile_ + tile, position);
    return page * tiles_.page.value + rest;
  }

  static MILLRACE_DEVICE u32 entry_of(const Bin& bin, u32 rank) {
    return (rank < bin.room ? bin.first : bin.second) + rank;
  }

  const Tiles& tiles_;
  const TileLists& lists_;
  u32 bins_;  // in shared memory
  u32 count_;
  u32 first_tile_;
};

}  // namespace millrace::sample
