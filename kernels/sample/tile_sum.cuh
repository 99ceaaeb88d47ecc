// Adding points to a tile's sums: a stint of its list, or a stretch of its image's.
#pragma once

#include "point_reader.cuh"

namespace millrace::sample {

// The work of one block at a time, as one of its threads sees it.
template <class T, int kRank, int kTaps, int kWidth>
class TileSum {
  using R = Real<T>;
  using Fixed = FixedPoint<T>;
  using Cells = TileCells<T, kRank, kTaps, kWidth>;
  using Values = Cells::Values;
  using Gradients = Cells::Gradients;
  using Taps = Cells::Taps;
  static constexpr bool kReadsParcels = kTaps == 1 || (kTaps == 2 && kWidth == 1);

 public:
  MILLRACE_DEVICE TileSum(const Backward<T>& call, const Cells& cells, const Stint& stint)
      : call_(call),
        tiles_(call.tiles),
        cells_(cells),
        reader_(call, cells),
        has_parcels_(kReadsParcels && stint.page < call.parcels.pages),
        first_row_(stint.first_entry(call.tiles)),
        numbers_(
            call.lists.page(call.tiles, stint.page - (kReadsParcels ? call.parcels.pages : 0))),
        first_(stint.first),
        points_(stint.points),
        is_uneven_(stint.list.points >= call.tiles.uneven) {
    asm volatile("" : "+l"(numbers_));
  }

  // Every thread of the block must call this.
  MILLRACE_DEVICE void sum(const Fixed& fixed) const {
    if constexpr (kReadsParcels) {
      if (has_parcels_) return sum_parcels(fixed);
    }
    sum_numbered(fixed);
  }

 private:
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
    const u32 end = cells_.depth() > 0 ? first_ + points_ : 0;
    u32 i = first_ + cells_.spread_slot();
    Sample next{};
    u32 number = number_at(i + cells_.slots(), end);
    if (i < end) next = fetch(number_at(i, end));
    cells_.clear();
    __syncthreads();
    // In an even list, a filter's warp looks for streaks only until it finds none.
    bool looks_for_streaks = Cells::kStaggers && (kTaps > 1 || is_uneven_);
#pragma unroll 1
    while (i < end) {
      const auto footprint = reader_.footprint_of(next.point, next.index);
      const Values gradients = Cells::scaled(next.gradients, fixed);
      i += cells_.slots();
      if (i < end) next = fetch(number);
      number = number_at(i + cells_.slots(), end);
      if (!reader_.touches(footprint)) continue;
      if (looks_for_streaks) [[unlikely]] {
        if (cells_.add_staggered(footprint, gradients, fixed)) continue;
        looks_for_streaks = is_uneven_;
      }
      cells_.add(footprint, gradients, fixed);
    }
    __syncthreads();
  }

  MILLRACE_DEVICE void sum_parcels(const Fixed& fixed) const {
    constexpr int kInFlight = tuning::parcels_in_flight(sizeof(T), kTaps, kWidth);
    const u32 end = first_row_ + points_;
    std::array<Parcel, kInFlight> parcels;
    u32 row = first_row_ + cells_.spread_slot();
    MILLRACE_UNROLL
    for (int k = 0; k < kInFlight; ++k) parcels[k] = fetch_parcel(row + k * cells_.slots(), end);
    cells_.clear();
    __syncthreads();
#pragma unroll 1
    while (row < end) {
      MILLRACE_UNROLL
      for (int k = 0; k < kInFlight; ++k, row += cells_.slots()) {
        if (row < end) add(parcels[k], fixed);
      }
      MILLRACE_UNROLL
      for (int k = 0; k < kInFlight; ++k) parcels[k] = fetch_parcel(row + k * cells_.slots(), end);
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
      const bool is_wanted = row < end && (j == 0 || j < cells_.depth());
      parcel.gradients[j] =
          call_.parcels.gradients(cells_.first_channel() + j).fetch_if(is_wanted, row);
    }
    return parcel;
  }

  [[nodiscard]] MILLRACE_DEVICE u32 number_at(u32 i, u32 end) const {
    u32 number = i;
    if (tiles_.is_listed && i < end) number = __ldg(numbers_ + i);
    return number;
  }

  [[nodiscard]] MILLRACE_DEVICE Sample fetch(u32 number) const {
    const Index index = reader_.index_of(number);
    return {index, reader_.fetch_point(index), reader_.fetch_gradients(index)};
  }

  MILLRACE_DEVICE void add(const Parcel& parcel, const Fixed& fixed) const {
    const auto& parts = parcel.place.parts;
    const Values gradients = Cells::scaled(parcel.gradients, fixed);
    if constexpr (kTaps == 1) {
      cells_.add_at(parts[0], gradients, fixed, is_uneven_);
    } else {
      Taps footprint;
      MILLRACE_UNROLL
      for (int a = 0; a < kRank; ++a)
        footprint[a] = taps_at<kTaps, R>(call_.sampler, a, {parts[a], 0});
      cells_.add(footprint, gradients, fixed);
    }
  }

  const Backward<T>& call_;
  const Tiles& tiles_;
  const Cells& cells_;
  PointReader<T, kRank, kTaps, kWidth> reader_;
  bool has_parcels_;
  u32 first_row_;  // of those
  const u32* numbers_;
  u32 first_;  // of those, or of a whole image's points
  u32 points_;
  bool is_uneven_;
};

}  // namespace millrace::sample
