// The second pass of grid_sample_backward: the images' gradient.
//
// A block owns one tile for a group of channels. Its threads stride over the tile's points and add
// their terms to fixed-point sums in shared memory, scaled by the tile's largest gradient. Then it
// writes the tile, once: nothing is zeroed beforehand, and no float is added atomically. Taps
// beyond the tile fall into a margin that is never read, so the inner loop has no bounds to test.
//
// Each page of a crowded tile has a block of its own. Those merge their sums in global memory, and
// the last to arrive writes the tile.
#pragma once

#include "survey.cuh"

namespace millrace::sample {

// The work of one block at a time, as one of its threads sees it.
template <class T, int kRank, int kTaps>
class TileSum {
  using R = Real<T>;
  using Fixed = FixedPoint<T>;

 public:
  // `numbers` lists the points, or is null for all points of the image.
  MILLRACE_DEVICE TileSum(const Backward<T>& call, u32 tile, u32 group, const u32* numbers,
                          u32 points)
      : call_(call),
        tiles_(call.tiles),
        box_(box_of(call.problem, call.tiles, tile)),
        numbers_(numbers),
        points_(points),
        lane_(threadIdx.x & ((1 << tiles_.lane_bits) - 1)),
        first_channel_((group * tiles_.depth << tiles_.lane_bits) + lane_),
        depth_(min(tiles_.depth,
                   ((call.problem.channels - 1 - first_channel_) >> tiles_.lane_bits) + 1)) {}

  // For a tile that the first pass did not survey. Every thread of the block must call this.
  MILLRACE_DEVICE u32 find_largest_exponent(u32& shared) const {
    if (threadIdx.x == 0) shared = 0;
    __syncthreads();
    u32 largest = 0;
    for (u32 i = first_slot(); __any_sync(kFullWarp, i < points_); i += slots()) {
      const Index index = call_.numbering.template index_of<kRank>(i);
      R magnitude = 0;
      if (i < points_ && depth_ > 0) {
        const Chunk<T> gradients = fetch_gradients(index);
        MILLRACE_UNROLL
        for (int j = 0; j < kChunk; ++j)
          magnitude = larger_finite<R>(magnitude, widen(gradients[j]));
      }
      // A new record is rare, so only then is the point located.
      const u32 exponent = exponent_of(magnitude);
      if (!__any_sync(kFullWarp, exponent > largest)) continue;
      if (exponent > largest && touches(footprint_of(fetch_point(index), index)))
        largest = exponent;
      largest = warp_max(largest);
    }
    if (threadIdx.x % kWarpSize == 0) atomicMax(&shared, largest);
    __syncthreads();
    return shared;
  }

  // Every thread of the block must call this.
  MILLRACE_DEVICE void sum(const Fixed& fixed) const {
    // A point's number is loaded two turns ahead, and its data one turn ahead.
    const u32 end = depth_ > 0 ? points_ : 0;
    u32 i = first_slot();
    Sample next{};
    u32 number = i + slots() < end ? number_at(i + slots()) : 0;
    if (i < end) next = fetch(number_at(i));
    clear();
    __syncthreads();
#pragma unroll 1
    while (i < end) {
      const Sample sample = next;
      i += slots();
      if (i < end) next = fetch(number);
      if (i + slots() < end) number = number_at(i + slots());
      add(sample, fixed);
    }
    __syncthreads();
  }

  MILLRACE_DEVICE void write(const Fixed& fixed) const {
    for_each_pixel([&](const Index& pixel) {
      const u32* words = sums_at(pixel);
      T* to = result_at(pixel);
      MILLRACE_UNROLL
      for (int j = 0; j < kChunk; ++j) {
        if (j >= depth_) break;
        *to = fixed.round(Fixed::read(words + j * channel_stride(), word_stride()));
        to += call_.grad_input.channel * (1 << tiles_.lane_bits);
      }
    });
  }

  // Every thread of the block must call this.
  MILLRACE_DEVICE void merge(const Fixed& fixed, u32* merged, u32 group, u32 pages) const {
    const i64 plane = volume(box_.extent);
    const i64 stride = plane * call_.problem.channels;
    const auto merged_at = [&](const Index& pixel, int j) {
      const int number = (pixel[2] * box_.extent[1] + pixel[1]) * box_.extent[0] + pixel[0];
      return merged + (first_channel_ + (j << tiles_.lane_bits)) * plane + number;
    };
    for_each_pixel([&](const Index& pixel) {
#pragma unroll 1
      for (int j = 0; j < depth_; ++j) {
        const u32* words = sums_at(pixel) + j * channel_stride();
        Fixed::merge(merged_at(pixel, j), stride, Fixed::read(words, word_stride()));
      }
    });

    __threadfence();
    __syncthreads();
    u32* arrivals = merged + Fixed::kMergedWords * stride + group;
    const bool is_last = threadIdx.x == 0 && atomicAdd(arrivals, 1) == pages - 1;
    if (__syncthreads_or(is_last) == 0) return;
    __threadfence();

    for_each_pixel([&](const Index& pixel) {
#pragma unroll 1
      for (int j = 0; j < depth_; ++j) {
        result_at(pixel)[(j << tiles_.lane_bits) * call_.grad_input.channel] =
            fixed.round_merged(merged_at(pixel, j), stride);
      }
    });
  }

 private:
  struct Sample {
    Index index;
    Point<R, kRank> point;
    Chunk<T> gradients;
  };

  // The sums are laid out as [word][channel of a thread][cell][lane].
  [[nodiscard]] MILLRACE_DEVICE int channel_stride() const { return tiles_.channel_stride; }
  [[nodiscard]] MILLRACE_DEVICE int word_stride() const { return tiles_.word_stride; }

  // The first channel's sum at a pixel of the tile or its margin.
  [[nodiscard]] MILLRACE_DEVICE u32* sums_at(const Index& pixel) const {
    int offset = lane_;
    MILLRACE_UNROLL
    for (int a = 0; a < kRank; ++a) offset += (pixel[a] + kTaps - 1) * tiles_.pitch[a];
    return dynamic_shared<u32>() + offset;
  }

  [[nodiscard]] MILLRACE_DEVICE T* result_at(const Index& pixel) const {
    Index index{};
    MILLRACE_UNROLL
    for (int a = 0; a < kRank; ++a) index[a] = box_.origin[a] + pixel[a];
    return call_.grad_input.template at<kRank>(box_.image, index) +
           first_channel_ * call_.grad_input.channel;
  }

  [[nodiscard]] MILLRACE_DEVICE u32 first_slot() const { return threadIdx.x >> tiles_.lane_bits; }
  [[nodiscard]] MILLRACE_DEVICE u32 slots() const { return blockDim.x >> tiles_.lane_bits; }

  [[nodiscard]] MILLRACE_DEVICE u32 number_at(u32 i) const {
    return numbers_ == nullptr ? i : numbers_[i];
  }

  [[nodiscard]] MILLRACE_DEVICE Point<R, kRank> fetch_point(const Index& index) const {
    return call_.grid.template fetch<kRank>(call_.grid.template at<kRank>(box_.image, index));
  }

  [[nodiscard]] MILLRACE_DEVICE Chunk<T> fetch_gradients(const Index& index) const {
    const Strided<const T>& from = call_.grad_output;
    return load_chunk<Access::kStrided>(
        from.template at<kRank>(box_.image, index) + first_channel_ * from.channel,
        from.channel * (1 << tiles_.lane_bits), depth_);
  }

  [[nodiscard]] MILLRACE_DEVICE Sample fetch(u32 number) const {
    const Index index = call_.numbering.template index_of<kRank>(number);
    return {index, fetch_point(index), fetch_gradients(index)};
  }

  [[nodiscard]] MILLRACE_DEVICE Footprint<R, kRank, kTaps> footprint_of(
      const Point<R, kRank>& fetched, const Index& index) const {
    return locate<kRank, kTaps>(call_.sampler, call_.grid.template decode<kRank>(fetched), index);
  }

  [[nodiscard]] MILLRACE_DEVICE bool touches(const Footprint<R, kRank, kTaps>& footprint) const {
    return touches_image<kRank, kTaps>(call_.sampler, footprint);
  }

  MILLRACE_DEVICE void clear() const {
    const int vectors = word_stride() / 4;
#pragma unroll 1
    for (int i = threadIdx.x; i < vectors; i += blockDim.x) {
      MILLRACE_UNROLL
      for (int w = 0; w < Fixed::kWords; ++w) {
        const u32 start = w == 0 ? Fixed::kLowestStart : 0;
        dynamic_shared<uint4>()[w * vectors + i] = {start, start, start, start};
      }
    }
  }

  MILLRACE_DEVICE void add(const Sample& sample, const Fixed& fixed) const {
    constexpr int kCount = kTaps * kSlabRows<kTaps>;
    const auto footprint = footprint_of(sample.point, sample.index);
    if (!touches(footprint)) return;
    Index first{};
    MILLRACE_UNROLL
    for (int a = 0; a < kRank; ++a) first[a] = footprint[a].first - box_.origin[a];
    u32* corner = sums_at(first);

    for_each_slab<kRank, kTaps>(footprint, [&](const Slab<R, kRank, kTaps>& slab) {
      std::array<int, kCount> offsets;
      std::array<R, kCount> weights;
      MILLRACE_UNROLL
      for (int tap = 0; tap < kCount; ++tap) {
        const auto& row = slab[tap / kTaps];
        offsets[tap] =
            tap % kTaps * tiles_.pitch[0] + row.y * tiles_.pitch[1] + row.z * tiles_.pitch[2];
        weights[tap] = row.weight * footprint[0].weight[tap % kTaps];
      }
      MILLRACE_UNROLL
      for (int j = 0; j < kChunk; ++j) {
        if (j > 0 && j >= depth_) break;
        u32* words = corner + j * channel_stride();
        const R gradient = fixed.scale(widen(sample.gradients[j]));
        std::array<R, kCount> terms;
        MILLRACE_UNROLL
        for (int tap = 0; tap < kCount; ++tap) terms[tap] = weights[tap] * gradient;
        if (is_finite(gradient)) [[likely]] {
          Fixed::add(words, word_stride(), offsets, terms);
        } else {
#pragma unroll 1
          for (int tap = 0; tap < kCount; ++tap) {
            Fixed::add_non_finite(words + pick(offsets, tap), word_stride(), pick(terms, tap));
          }
        }
      }
    });
  }

  // Calls visit(pixel) for this thread's share of the tile.
  template <class Visit>
  MILLRACE_DEVICE void for_each_pixel(Visit visit) const {
    const u32 pixels = tiles_.extent[0] * tiles_.extent[1] * tiles_.extent[2];
#pragma unroll 1
    for (u32 i = first_slot(); i < pixels; i += slots()) {
      const Index pixel = tiles_.pixels.template index_of<kRank>(i);
      bool is_inside = true;
      MILLRACE_UNROLL
      for (int a = 0; a < kRank; ++a) is_inside &= pixel[a] < box_.extent[a];
      if (is_inside) visit(pixel);
    }
  }

  const Backward<T>& call_;
  const Tiles& tiles_;
  TileBox box_;
  const u32* numbers_;
  u32 points_;
  int lane_;
  int first_channel_;  // this thread's; its others follow one for each lane apart
  int depth_;          // how many it has, which may be none in the last group
};

// Jobs are the tiles' first pages and then the claimed ones, each for every group of channels.
template <class T, int kRank, int kTaps>
__global__ void __launch_bounds__(tuning::kResidentThreads)
    scatter_tiles(const __grid_constant__ Backward<T> call) {
  __shared__ u32 shared_exponent;
  const Tiles& tiles = call.tiles;
  const TileLists& lists = call.lists;
  const auto first_pages = static_cast<u32>(tiles.count);
  const u32 pages = first_pages + (tiles.is_listed ? lists.claims->pages : 0);
  u32 job = blockIdx.x;
  do {
    auto [page, group] = tiles.groups.divmod(job);
    PageName name{page, 0};
    if (page >= first_pages) {
      if (page >= pages) return;
      const u32 slot = lists.claimed_pages[page - first_pages];
      name = bit_cast<PageName>(lists.page_keys[slot]);
      page = first_pages + slot;
    }
    TileRecord record{static_cast<u32>(volume(call.problem.target)), 0, 0};
    u32 points = record.points;
    if (tiles.is_listed) {
      record = lists.records[name.tile];
      points = min(tiles.page.value, record.points - name.page * tiles.page.value);
    }

    const TileSum<T, kRank, kTaps> tile(
        call, name.tile, group, tiles.is_listed ? lists.page(tiles, page) : nullptr, points);
    const FixedPoint<T> fixed(tiles.is_listed ? record.largest_exponent
                                              : tile.find_largest_exponent(shared_exponent));
    tile.sum(fixed);
    if (points == record.points) {
      tile.write(fixed);
    } else {
      tile.merge(fixed, lists.merged + record.merged_start, group,
                 tiles.page.divide(record.points - 1) + 1);
    }
    job += gridDim.x;
    if (job >= pages * tiles.groups.value) return;
    __syncthreads();
  } while (true);
}

}  // namespace millrace::sample
