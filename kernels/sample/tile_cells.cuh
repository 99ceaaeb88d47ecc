// One tile of the images' gradient, for a group of channels, in one block's shared memory.
//
// The block's threads add their points' terms to fixed-point sums, scaled by the tile's largest
// gradient. Then it writes the tile, once: nothing is zeroed beforehand, and no float is added
// atomically. Taps beyond the tile fall into a margin that is never read, so the inner loop tests
// no bounds but those of whole rows.
#pragma once

#include <cuda/std/bit>

#include "merged_sums.cuh"
#include "streaks.cuh"
#include "survey.cuh"

namespace millrace::sample {

// The sums as one thread sees them. It has up to kWidth channels, and a slot among the points that
// its block takes at once.
template <class T, int kRank, int kTaps, int kWidth>
class TileCells {
  using R = Real<T>;
  using Fixed = FixedPoint<T>;
  using Merged = MergedSums<T>;
  using TapSet = std::conditional_t<tap_count(kRank, kTaps) <= 32, u32, u64>;  // a bit for each
  static constexpr bool kLeavesRows = leaves_rows_out(kRank, kTaps);

 public:
  using Values = Chunk<R, kWidth>;
  using Gradients = Chunk<Fetched<T>, kWidth>;
  using Taps = Footprint<R, kRank, kTaps>;
  // Nearest has only its channels to stagger, and one-word sums of those queue too briefly.
  static constexpr bool kStaggers = kTaps > 1 || (kWidth > 1 && Fixed::kWords > 1);

  MILLRACE_DEVICE TileCells(const Backward<T>& call, u32 tile, u32 group)
      : call_(call), tiles_(call.tiles), box_(box_of(call.problem, call.tiles, tile)) {
    const int lane = threadIdx.x & ((1 << lane_bits()) - 1);
    first_channel_ = (group * tiles_.depth << lane_bits()) + lane;
    depth_ = min(tiles_.depth, ((call.problem.channels - 1 - first_channel_) >> lane_bits()) + 1);
    first_cell_ = shared_address(dynamic_shared<u32>() + lane * tiles_.cell_words);
    MILLRACE_UNROLL
    for (int a = 0; a < kRank; ++a) first_cell_ += margin_of(kRank, kTaps, a) * tiles_.pitch[a];
    keep(depth_, first_cell_);
  }

  [[nodiscard]] MILLRACE_DEVICE const TileBox& box() const { return box_; }
  [[nodiscard]] MILLRACE_DEVICE int image() const { return box_.image; }
  [[nodiscard]] MILLRACE_DEVICE int first_channel() const { return first_channel_; }
  [[nodiscard]] MILLRACE_DEVICE int depth() const { return depth_; }
  [[nodiscard]] MILLRACE_DEVICE int lane_bits() const { return kWidth > 1 ? tiles_.lane_bits : 0; }
  [[nodiscard]] MILLRACE_DEVICE u32 first_slot() const { return threadIdx.x >> lane_bits(); }
  [[nodiscard]] MILLRACE_DEVICE u32 slots() const { return tiles_.slots; }

  // Pairs of warps may interleave their slots, where neighbouring points would queue at the same
  // sums.
  [[nodiscard]] MILLRACE_DEVICE u32 spread_slot() const {
    const int bits = tiles_.spread_bits;
    const u32 slot = ((warp_id() >> bits) * kWarpSize + lane_id()) >> lane_bits();
    return (slot << bits) + (warp_id() & ((1U << bits) - 1));
  }

  // A barrier must follow.
  MILLRACE_DEVICE void clear() const { clear_shared(tiles_.shared_bytes); }

  static MILLRACE_DEVICE Values scaled(const Gradients& fetched, const Fixed& fixed) {
    Values gradients = values_of<T>(fetched);
    MILLRACE_UNROLL
    for (int j = 0; j < kWidth; ++j) gradients[j] = fixed.scale(gradients[j]);
    return gradients;
  }

  // A point's scaled gradients.
  MILLRACE_DEVICE void add(const Taps& footprint, const Values& gradients,
                           const Fixed& fixed) const {
    constexpr int kRows = kLeavesRows ? 1 : kSlabRows<kTaps>;
    const Index first = first_tap(footprint);
    const u32 corner = cell_address(first);
    const bool is_usual = are_finite(gradients);

    for_each_slab<kWidth, kRank, kTaps>(footprint, [&](const Slab<R, kRank, kTaps>& slab) {
      MILLRACE_UNROLL
      for (int r = 0; r < kSlabRows<kTaps>; r += kRows) {
        // A position that a border clamps has no weight in half of a volume's rows.
        const bool is_weightless = kRank == 3 && kTaps == 2 && slab[r].weight == 0 && is_usual;
        if (is_weightless || is_left_out(1, first[1] + slab[r].y) ||
            is_left_out(2, first[2] + slab[r].z))
          continue;
        std::array<u32*, kRows * kTaps> cells;
        std::array<R, kRows * kTaps> weights;
        MILLRACE_UNROLL
        for (int tap = 0; tap < kRows * kTaps; ++tap) {
          const auto& row = slab[r + tap / kTaps];
          const int x = tap % kTaps;
          cells[tap] = shared_at<u32>(corner + x * tiles_.pitch[0] + row.y * tiles_.pitch[1] +
                                      row.z * tiles_.pitch[2]);
          weights[tap] = row.weight * footprint[0].weight[x];
        }
        add_taps(cells, weights, gradients, is_usual, fixed);
      }
    });
  }

  // The same, but only if the warp's points would queue at a few sums. Each then starts at another
  // channel and tap. Returns whether this one was added.
  [[nodiscard]] MILLRACE_DEVICE bool add_staggered(const Taps& footprint, const Values& gradients,
                                                   const Fixed& fixed) const {
    if (__activemask() != kFullWarp) return false;
    const Index first = first_tap(footprint);
    const Streaks streaks(cell_address(first), lane_bits());
    if (streaks.count() > tuning::most_streaks(Fixed::kWords) || !are_finite(gradients))
      return false;

    const int turn = warp_slot() / kWidth % tap_count(kRank, kTaps);
#pragma unroll 1
    for (TapSet left = cuda::std::rotr(weighty_taps(footprint, first), turn); left != 0;
         left &= left - 1) {
      const int number = (cuda::std::countr_zero(left) + turn) % (8 * sizeof(TapSet));
      const Index tap{number % kTaps, number / kTaps % kTaps, number / kTaps / kTaps};
      const R weight = weight_at<kRank, kTaps>(footprint, tap);
      u32* cell =
          shared_at<u32>(cell_address({first[0] + tap[0], first[1] + tap[1], first[2] + tap[2]}));
      add_in_turn(cell, weight, gradients, fixed);
    }
    return true;
  }

  // For nearest, at this pixel of the tile. Staggering one tap costs less than looking for streaks.
  MILLRACE_DEVICE void add_at(u32 place, const Values& gradients, const Fixed& fixed,
                              bool is_uneven) const {
    u32* cell = shared_at<u32>(first_cell_ + place * tiles_.pitch[0]);
    if (kStaggers && is_uneven && are_finite(gradients)) [[unlikely]]
      return add_in_turn(cell, 1, gradients, fixed);
    add_taps<1>({cell}, {1}, gradients, are_finite(gradients), fixed);
  }

  MILLRACE_DEVICE void write(const Fixed& fixed) const {
    write_pixels([&](const Index&, const u32* cell) {
      Values values{};
      MILLRACE_UNROLL
      for (int j = 0; j < kWidth; ++j) {
        if (j == 0 || j < depth_) values[j] = fixed.read_plain(cell, j);
      }
      if (*cell != 0) [[unlikely]] {
#pragma unroll 1
        for (int j = 0; j < depth_; ++j) {
          const R value = fixed.read(cell, j);
          MILLRACE_UNROLL
          for (int k = 0; k < kWidth; ++k) values[k] = k == j ? value : values[k];
        }
      }
      return values;
    });
  }

  // For a stint of a crowded tile. One without points only sees to it that the merged sums are
  // cleared, while the others are busy. Every thread of the block must call this.
  MILLRACE_DEVICE void merge(const Fixed& fixed, const Stint& stint, u32 group) const {
    const i64 plane = volume(box_.extent);
    const i64 count = plane * call_.problem.channels;
    u32* words = call_.lists.merged_words(stint.tile, Merged::kWords * count + tiles_.groups.value);
    if (stint.points == 0) return;
    const Merged merged(words, count, stint.list.points);
    for_each_pixel([&](const Index& pixel, const u32* cell, Address) {
      if (is_blank(cell)) return;
      const i64 first = first_channel_ * plane + number_of<kRank>(box_.extent, pixel);
#pragma unroll 1
      for (int j = 0; j < depth_; ++j)
        merged.add(first + (j << lane_bits()) * plane, fixed.sum_of(cell, j),
                   Fixed::flags_of(cell, j));
    });

    __threadfence();
    __syncthreads();
    u32* arrivals = words + Merged::kWords * count + group;
    const bool is_last =
        threadIdx.x == 0 && atomicAdd(arrivals, stint.points) + stint.points == stint.list.points;
    if (__syncthreads_or(is_last) == 0) return;
    __threadfence();
    write_merged(merged, fixed, group);
  }

 private:
  [[nodiscard]] MILLRACE_DEVICE int warp_slot() const {
    return static_cast<int>(lane_id() >> lane_bits());
  }

  // Adds finite terms to one cell. Neighbouring points start at different channels.
  MILLRACE_DEVICE void add_in_turn(u32* cell, R weight, const Values& gradients,
                                   const Fixed& fixed) const {
    const int start = min(warp_slot() % kWidth, depth_ - 1);
    int j = start;
#pragma unroll 1
    do {
      fixed.template add<1>({cell}, j, {weight},
                            pick(bit_cast<std::array<R, kWidth>>(gradients), j));
      j = j + 1 < depth_ ? j + 1 : 0;
    } while (kWidth > 1 && j != start);
  }

  // Counted from the tile's origin.
  [[nodiscard]] MILLRACE_DEVICE Index first_tap(const Taps& footprint) const {
    Index first{};
    MILLRACE_UNROLL
    for (int a = 0; a < kRank; ++a) first[a] = footprint[a].first - box_.origin[a];
    return first;
  }

  // Whether taps at this position along an axis are left out, since the tile has no cells there.
  [[nodiscard]] MILLRACE_DEVICE bool is_left_out(int axis, int position) const {
    return kLeavesRows && axis > 0 && axis < kRank &&
           static_cast<u32>(position) >= static_cast<u32>(tiles_.extent[axis]);
  }

  // Those that have a weight, and a cell.
  [[nodiscard]] MILLRACE_DEVICE TapSet weighty_taps(const Taps& footprint,
                                                    const Index& first) const {
    TapSet taps = 1;
    MILLRACE_UNROLL
    for (int a = 0, apart = 1; a < kRank; ++a, apart *= kTaps) {
      const TapSet inner = std::exchange(taps, 0);
      MILLRACE_UNROLL
      for (int tap = 0; tap < kTaps; ++tap) {
        if (footprint[a].weight[tap] != 0 && !is_left_out(a, first[a] + tap))
          taps |= inner << tap * apart;
      }
    }
    return taps;
  }

  // This thread's cell at a pixel of the tile or its margin.
  [[nodiscard]] MILLRACE_DEVICE u32 cell_address(const Index& pixel) const {
    u32 address = first_cell_;
    MILLRACE_UNROLL
    for (int a = 0; a < kRank; ++a) address += pixel[a] * tiles_.pitch[a];
    return address;
  }

  [[nodiscard]] MILLRACE_DEVICE bool is_blank(const u32* cell) const {
    u32 bits = 0;
    MILLRACE_UNROLL
    for (int w = 0; w <= kWidth * Fixed::kWords; ++w) bits |= w < tiles_.cell_words ? cell[w] : 0;
    return bits == 0;
  }

  // Scaled gradients are far too small for their sum to overflow.
  static MILLRACE_DEVICE bool are_finite(const Values& gradients) {
    if constexpr (kWidth == 1) {
      return isfinite(gradients[0]);
    } else if constexpr (kWidth == 2) {
      return isfinite(gradients[0] + gradients[1]);
    } else {
      return isfinite((gradients[0] + gradients[1]) + (gradients[2] + gradients[3]));
    }
  }

  // Adds a point's terms for some taps. Its gradients are usual if all are finite.
  template <size_t kCount>
  MILLRACE_DEVICE void add_taps(const std::array<u32*, kCount>& cells,
                                const std::array<R, kCount>& weights, Values gradients,
                                bool is_usual, const Fixed& fixed) const {
    if (!is_usual) [[unlikely]] {
#pragma unroll 1
      for (int j = 0; j < depth_; ++j) {
        const R gradient = pick(bit_cast<std::array<R, kWidth>>(gradients), j);
        if (isfinite(gradient)) continue;
        MILLRACE_UNROLL
        for (size_t tap = 0; tap < kCount; ++tap)
          Fixed::add_non_finite(cells[tap], j, weights[tap] * gradient);
      }
      MILLRACE_UNROLL
      for (int j = 0; j < kWidth; ++j) gradients[j] = isfinite(gradients[j]) ? gradients[j] : 0;
    }
    MILLRACE_UNROLL
    for (int j = 0; j < kWidth; ++j) {
      if (j > 0 && j >= depth_) break;
      fixed.add(cells, j, weights, gradients[j]);
    }
  }

  // Calls visit(pixel, cell, result) for this thread's share of the tile. It finds a pixel in the
  // first few layers along the outermost axis, and from there takes equal steps.
  template <class Visit>
  MILLRACE_DEVICE void for_each_pixel(Visit visit) const {
    constexpr int kOuter = kRank - 1;
    const Layout& to = call_.grad_input;
    const Address results = to.at<kRank>(to.start(box_.image, first_channel_), box_.origin);
    int layers = tiles_.layers;
    u32 cell_step = layers * tiles_.pitch[kOuter];
    const i64 result_step = advance(Address{0}, layers, to.axis[kOuter]);
    keep(layers, cell_step);
    const u32 starts = depth_ > 0 ? tiles_.layer_pixels * layers : 0;
#pragma unroll 1
    for (u32 i = first_slot(); i < starts; i += slots()) {
      Index pixel = Numbering{tiles_.sides[0], tiles_.sides[1]}.index_of<kRank>(i);
      if (pixel[0] >= box_.extent[0] || pixel[1] >= box_.extent[1]) continue;
      u32 cell = cell_address(pixel);
      Address result = to.at<kRank>(results, pixel);
#pragma unroll 1
      for (; pixel[kOuter] < box_.extent[kOuter]; pixel[kOuter] += layers) {
        visit(pixel, shared_at<u32>(cell), result);
        cell += cell_step;
        result = advance(result, result_step);
      }
    }
  }

  template <class ValuesAt>
  MILLRACE_DEVICE void write_pixels(ValuesAt values_at) const {
    for_each_pixel([&](const Index& pixel, const u32* cell, Address result) {
      store_chunk<T>(result, call_.grad_input.channel << lane_bits(), depth_,
                     values_at(pixel, cell));
    });
  }

  // The sums are read in their own order, and their values wait in the cells' memory.
  MILLRACE_DEVICE void write_merged(const Merged& merged, const Fixed& fixed, u32 group) const {
    const int most = tiles_.depth << lane_bits();
    const int first = group * most;
    const auto plane = static_cast<u32>(volume(box_.extent));
    R* planes = dynamic_shared<R>();
    merged.read(i64{first} * plane, min(most, call_.problem.channels - first) * plane, fixed,
                planes);
    __syncthreads();
    write_pixels([&](const Index& pixel, const u32*) {
      const R* own =
          planes + (first_channel_ - first) * plane + number_of<kRank>(box_.extent, pixel);
      Values values{};
      MILLRACE_UNROLL
      for (int j = 0; j < kWidth; ++j) {
        if (j == 0 || j < depth_) values[j] = own[(j << lane_bits()) * plane];
      }
      return values;
    });
  }

  const Backward<T>& call_;
  const Tiles& tiles_;
  TileBox box_;
  int first_channel_;  // this thread's; its others follow one for each lane apart
  int depth_;          // how many it has, which may be none in the last group
  u32 first_cell_;     // in shared memory
};

}  // namespace millrace::sample
