// One tile of the images' gradient, for a group of channels, in one block's shared memory.
//
// The block's threads stride over the tile's points and add their terms to fixed-point sums, scaled
// by the tile's largest gradient. Then it writes the tile, once: nothing is zeroed beforehand, and
// no float is added atomically. Taps beyond the tile fall into a margin that is never read, so the
// inner loop has no bounds to test.
#pragma once

#include "survey.cuh"

namespace millrace::sample {

// The work of one block at a time, as one of its threads sees it. That has up to kWidth channels.
template <class T, int kRank, int kTaps, int kWidth>
class TileSum {
  using R = Real<T>;
  using Fixed = FixedPoint<T>;
  using Values = Chunk<R, kWidth>;
  using Gradients = Chunk<Fetched<T>, kWidth>;
  static constexpr bool kReadsParcels = kTaps == 1 || kWidth == 1;

 public:
  // `page` holds the points, if the tiles are listed.
  MILLRACE_DEVICE TileSum(const Backward<T>& call, u32 tile, u32 group, u32 page, u32 points)
      : call_(call),
        tiles_(call.tiles),
        box_(box_of(call.problem, call.tiles, tile)),
        page_(page),
        numbers_(call.lists.page(call.tiles, kReadsParcels ? page - call.parcels.pages : page)),
        points_(points) {
    const int lane = threadIdx.x & ((1 << lane_bits()) - 1);
    first_channel_ = (group * tiles_.depth << lane_bits()) + lane;
    depth_ = min(tiles_.depth, ((call.problem.channels - 1 - first_channel_) >> lane_bits()) + 1);
    grid_ = call.grid.start(box_.image);
    gradients_ = call.grad_output.start(box_.image, first_channel_);
    first_cell_ = shared_address(dynamic_shared<u32>() + lane * tiles_.cell_words);
    MILLRACE_UNROLL
    for (int a = 0; a < kRank; ++a) first_cell_ += (kTaps - 1) * tiles_.pitch[a];
    keep(depth_, first_cell_);
    asm volatile("" : "+l"(numbers_));
  }

  // For a tile that the first pass did not survey. Every thread of the block must call this.
  MILLRACE_DEVICE u32 find_largest_exponent(u32& shared) const {
    constexpr int kInFlight = 4;
    if (threadIdx.x == 0) shared = 0;
    __syncthreads();
    u32 largest = 0;
    for (u32 first = 0; first < points_; first += kInFlight * slots()) {
      const auto number = [&](int k) { return first + k * slots() + first_slot(); };
      std::array<Gradients, kInFlight> gradients;
      MILLRACE_UNROLL
      for (int k = 0; k < kInFlight; ++k) {
        gradients[k] = fetch_gradients(index_of(number(k)), number(k) < points_ ? depth_ : 0);
      }
      std::array<u32, kInFlight> exponents;
      u32 candidate = 0;
      MILLRACE_UNROLL
      for (int k = 0; k < kInFlight; ++k) {
        exponents[k] = exponent_of(largest_finite(R{0}, values_of<T>(gradients[k])));
        candidate = max(candidate, exponents[k]);
      }
      // A new record is rare, so only then are the points located.
      if (!__any_sync(kFullWarp, candidate > largest)) continue;
#pragma unroll 1
      for (int k = 0; k < kInFlight; ++k) {
        if (pick(exponents, k) <= largest) continue;
        const Index index = index_of(number(k));
        if (touches(footprint_of(fetch_point(index), index))) largest = pick(exponents, k);
      }
      largest = warp_max(largest);
    }
    if (lane_id() == 0) atomicMax(&shared, largest);
    __syncthreads();
    return shared;
  }

  // Every thread of the block must call this.
  MILLRACE_DEVICE void sum(const Fixed& fixed) const {
    if constexpr (kReadsParcels) {
      if (page_ < call_.parcels.pages) return sum_parcels(fixed);
    }
    sum_numbered(fixed);
  }

  MILLRACE_DEVICE void write_zeros() const {
    write_pixels([](const u32*) { return Values{}; });
  }

  MILLRACE_DEVICE void write(const Fixed& fixed) const {
    write_pixels([&](const u32* cell) {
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

  // Every thread of the block must call this.
  MILLRACE_DEVICE void merge(const Fixed& fixed, u32 tile, u32 group, u32 pages) const {
    const i64 plane = volume(box_.extent);
    const i64 stride = plane * call_.problem.channels;
    u32* merged =
        call_.lists.merged_words(tile, Fixed::kMergedWords * stride + tiles_.groups.value);
    const auto for_each_sum = [&](auto visit) {
      for_each_pixel([&](const Index& pixel, const u32* cell, Address result) {
        const int number = (pixel[2] * box_.extent[1] + pixel[1]) * box_.extent[0] + pixel[0];
#pragma unroll 1
        for (int j = 0; j < depth_; ++j) {
          visit(cell, result, j, merged + (first_channel_ + (j << lane_bits())) * plane + number);
        }
      });
    };
    for_each_sum(
        [&](const u32* cell, Address, int j, u32* words) { fixed.merge(cell, j, words, stride); });

    __threadfence();
    __syncthreads();
    u32* arrivals = merged + Fixed::kMergedWords * stride + group;
    const bool is_last = threadIdx.x == 0 && atomicAdd(arrivals, 1) == pages - 1;
    if (__syncthreads_or(is_last) == 0) return;
    __threadfence();

    for_each_sum([&](const u32*, Address result, int j, const u32* words) {
      store_at(advance(result, j << lane_bits(), call_.grad_input.channel),
               narrow<T>(fixed.read_merged(words, stride)));
    });
  }

 private:
  using Taps = Footprint<R, kRank, kTaps>;

  struct Parcel {
    Place<T, kRank, kTaps> place;
    Gradients gradients;
  };

  struct Sample {
    Index index;
    Point<R, kRank> point;
    Gradients gradients;
  };

  MILLRACE_DEVICE void sum_numbered(const Fixed& fixed) const {
    // A point's number is loaded two turns ahead, and its data one turn ahead.
    const u32 end = depth_ > 0 ? points_ : 0;
    u32 i = spread_slot();
    Sample next{};
    u32 number = number_at(i + slots(), end);
    if (i < end) next = fetch(number_at(i, end));
    clear();
#pragma unroll 1
    while (i < end) {
      const auto footprint = footprint_of(next.point, next.index);
      const Values gradients = scaled(next.gradients, fixed);
      i += slots();
      if (i < end) next = fetch(number);
      number = number_at(i + slots(), end);
      if (touches(footprint)) add(footprint, gradients, fixed);
    }
    __syncthreads();
  }

  MILLRACE_DEVICE void sum_parcels(const Fixed& fixed) const {
    constexpr int kInFlight = tuning::parcels_in_flight(sizeof(T), kTaps, kWidth);
    const u32 first_row = page_ * tiles_.page.value;
    const u32 end = first_row + points_;
    std::array<Parcel, kInFlight> parcels;
    u32 row = first_row + spread_slot();
    MILLRACE_UNROLL
    for (int k = 0; k < kInFlight; ++k) parcels[k] = fetch_parcel(row + k * slots(), end);
    clear();
#pragma unroll 1
    while (row < end) {
      MILLRACE_UNROLL
      for (int k = 0; k < kInFlight; ++k, row += slots()) {
        if (row < end) add(parcels[k], fixed);
      }
      MILLRACE_UNROLL
      for (int k = 0; k < kInFlight; ++k) parcels[k] = fetch_parcel(row + k * slots(), end);
    }
    __syncthreads();
  }

  [[nodiscard]] MILLRACE_DEVICE Parcel fetch_parcel(u32 row, u32 end) const {
    using Part = decltype(Parcel::place)::Part;
    Parcel parcel;
    MILLRACE_UNROLL
    for (int a = 0; a < parcel.place.kParts; ++a)
      parcel.place.parts[a] = call_.parcels.template places<Part>(a).fetch_if(row < end, row);
    MILLRACE_UNROLL
    for (int j = 0; j < kWidth; ++j) {
      const bool is_wanted = row < end && (j == 0 || j < depth_);
      parcel.gradients[j] = call_.parcels.gradients(first_channel_ + j).fetch_if(is_wanted, row);
    }
    return parcel;
  }

  MILLRACE_DEVICE void clear() const {
    const u32 vectors = static_cast<u32>(tiles_.shared_bytes) / sizeof(uint4);
#pragma unroll 1
    for (u32 k = threadIdx.x; k < vectors; k += blockDim.x) dynamic_shared<uint4>()[k] = {};
    __syncthreads();
  }

  // This thread's cell at a pixel of the tile or its margin.
  [[nodiscard]] MILLRACE_DEVICE u32 cell_address(const Index& pixel) const {
    u32 address = first_cell_;
    MILLRACE_UNROLL
    for (int a = 0; a < kRank; ++a) address += pixel[a] * tiles_.pitch[a];
    return address;
  }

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

  [[nodiscard]] MILLRACE_DEVICE u32 number_at(u32 i, u32 end) const {
    u32 number = i;
    if (tiles_.is_listed && i < end) number = __ldg(numbers_ + i);
    return number;
  }

  [[nodiscard]] MILLRACE_DEVICE Index index_of(u32 number) const {
    return call_.numbering.template index_of<kRank>(number);
  }

  [[nodiscard]] MILLRACE_DEVICE Point<R, kRank> fetch_point(const Index& index) const {
    return call_.grid.template fetch<kRank>(call_.grid.template at<kRank>(grid_, index));
  }

  [[nodiscard]] MILLRACE_DEVICE Gradients fetch_gradients(const Index& index, int count) const {
    const Layout& from = call_.grad_output;
    return fetch_chunk<T, kWidth>(from.at<kRank>(gradients_, index), from.channel << lane_bits(),
                                  count);
  }

  [[nodiscard]] MILLRACE_DEVICE Sample fetch(u32 number) const {
    const Index index = index_of(number);
    return {index, fetch_point(index), fetch_gradients(index, depth_)};
  }

  [[nodiscard]] MILLRACE_DEVICE Taps footprint_of(const Point<R, kRank>& fetched,
                                                  const Index& index) const {
    return locate<kRank, kTaps>(call_.sampler, call_.grid.template decode<kRank>(fetched), index);
  }

  [[nodiscard]] MILLRACE_DEVICE bool touches(const Taps& footprint) const {
    return touches_image<kRank, kTaps>(call_.sampler, footprint);
  }

  static MILLRACE_DEVICE Values scaled(const Gradients& fetched, const Fixed& fixed) {
    Values gradients = values_of<T>(fetched);
    MILLRACE_UNROLL
    for (int j = 0; j < kWidth; ++j) gradients[j] = fixed.scale(gradients[j]);
    return gradients;
  }

  // Scaled gradients are far too small for their sum to overflow.
  static MILLRACE_DEVICE bool are_finite(const Values& gradients) {
    if constexpr (kWidth == 1) {
      return isfinite(gradients[0]);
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

  MILLRACE_DEVICE void add(const Taps& footprint, const Values& gradients,
                           const Fixed& fixed) const {
    // In a volume, so many rows fall in the margin that it pays to go row by row and leave them
    // out: lanes that sit out take no part in the bank conflicts, which are most of the cost.
    constexpr int kRows = kRank == 3 ? 1 : kSlabRows<kTaps>;
    Index first{};
    MILLRACE_UNROLL
    for (int a = 0; a < kRank; ++a) first[a] = footprint[a].first - box_.origin[a];
    const u32 corner = cell_address(first);
    const auto is_margin = [&](int a, int tap) {
      return kRank == 3 && static_cast<u32>(first[a] + tap) >= static_cast<u32>(tiles_.extent[a]);
    };
    const bool is_usual = are_finite(gradients);

    for_each_slab<kRank, kTaps>(footprint, [&](const Slab<R, kRank, kTaps>& slab) {
      MILLRACE_UNROLL
      for (int r = 0; r < kSlabRows<kTaps>; r += kRows) {
        if (is_margin(1, slab[r].y) || is_margin(2, slab[r].z)) continue;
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

  MILLRACE_DEVICE void add(const Parcel& parcel, const Fixed& fixed) const {
    const auto& parts = parcel.place.parts;
    const Values gradients = scaled(parcel.gradients, fixed);
    if constexpr (kTaps == 1) {
      u32* cell = shared_at<u32>(first_cell_ + parts[0] * tiles_.pitch[0]);
      add_taps<1>({cell}, {1}, gradients, are_finite(gradients), fixed);
    } else {
      Taps footprint;
      MILLRACE_UNROLL
      for (int a = 0; a < kRank; ++a)
        footprint[a] = taps_at<kTaps, R>(call_.sampler, a, {parts[a], 0});
      add(footprint, gradients, fixed);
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
      Index pixel = tiles_.pixels.template index_of<kRank>(i);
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

  template <class ValuesOf>
  MILLRACE_DEVICE void write_pixels(ValuesOf values_of_cell) const {
    for_each_pixel([&](const Index&, const u32* cell, Address result) {
      store_chunk<T>(result, call_.grad_input.channel << lane_bits(), depth_, values_of_cell(cell));
    });
  }

  const Backward<T>& call_;
  const Tiles& tiles_;
  TileBox box_;
  u32 page_;
  const u32* numbers_;
  u32 points_;
  int first_channel_;  // this thread's; its others follow one for each lane apart
  int depth_;          // how many it has, which may be none in the last group
  Address grid_;
  Address gradients_;
  u32 first_cell_;  // in shared memory
};

}  // namespace millrace::sample
