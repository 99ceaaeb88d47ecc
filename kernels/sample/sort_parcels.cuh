// The first pass of grid_sample_backward where the lists hold parcels. It also writes the grid's
// gradient, which is zero for nearest; a linear filter has only one channel here.
//
// A block takes a batch of consecutive points, and sorts them by tile in shared memory, a column at
// a time. However scattered the grid is, a warp then writes runs of neighbouring entries.
#pragma once

#include "survey.cuh"
#include "tally.cuh"

namespace millrace::sample {

// Dense memory that the blocks of a launch clear while they wait for their loads.
class Zeros {
 public:
  Zeros() = default;
  // Of at least a word, in elements of two bytes or more.
  Zeros(const View& view, i64 blocks)
      : begin_(reinterpret_cast<Address>(view.data)),
        end_(begin_ + view.count() * view.element_bytes),
        block_bytes_(round_up(ceil_div(view.count() * view.element_bytes, blocks), kLine)) {}

  MILLRACE_DEVICE void write() const {
    const Address first = round_up(begin_, sizeof(Word)) + blockIdx.x * block_bytes_;
    const Address last = std::min(first + block_bytes_, end_ / sizeof(Word) * sizeof(Word));
#pragma unroll 1
    for (Address to = first + threadIdx.x * sizeof(Word); to < last;
         to += blockDim.x * sizeof(Word))
      stream_to(to, Word{});
    if (blockIdx.x == 0 && threadIdx.x < sizeof(Word) / sizeof(u16) && begin_ != end_) {
      store_at(begin_ + threadIdx.x * sizeof(u16), u16{0});
      store_at(end_ - (threadIdx.x + 1) * sizeof(u16), u16{0});
    }
  }

 private:
  using Word = Vec<u32, 4>;

  Address begin_ = 0;
  Address end_ = 0;
  u64 block_bytes_ = 0;
};

// The work of one block, as one of its threads sees it.
template <class T, int kRank, int kTaps>
class Batch {
  using R = Real<T>;
  using Part = Place<T, kRank, kTaps>::Part;
  static constexpr int kParts = Place<T, kRank, kTaps>::kParts;
  static constexpr int kThreads = tuning::sorting_threads(sizeof(T), kRank, kTaps);
  static constexpr int kPoints = tuning::sorted_points(sizeof(T), kTaps);

 public:
  MILLRACE_DEVICE Batch(const Backward<T>& call, const Batches& batches, u32 image, u32 batch)
      : call_(call),
        batches_(batches),
        tally_(call.tiles, call.lists, batches, image, dynamic_shared<Buffer>() + 2),
        image_(image),
        first_(batch * kPoints * kThreads + threadIdx.x) {}

  MILLRACE_DEVICE void run(const Zeros& zeros) {
    const auto points = read(zeros);
    const bool has_bins = kTaps > 1 || batches_.has_bins;
    if (has_bins) tally_.clear();
    locate(points);
    wait_for_kernel_ahead();
    send_residents(has_bins ? seat_in_bins() : seat_directly());
    if constexpr (kTaps > 1) send_visitors();
  }

 private:
  template <class Value>
  using PerPoint = std::array<Value, kPoints>;
  using Buffer = std::array<R, kPoints * kThreads>;

  template <class Visit>
  static MILLRACE_DEVICE void for_each_point(Visit visit) {
    MILLRACE_UNROLL
    for (int k = 0; k < kPoints; ++k) visit(k);
  }

  // Past the end of the image, a thread reads the last point again.
  [[nodiscard]] MILLRACE_DEVICE bool exists(int k) const {
    return first_ + k * kThreads <= batches_.last_point;
  }
  [[nodiscard]] MILLRACE_DEVICE u32 number(int k) const {
    return min(first_ + k * kThreads, batches_.last_point);
  }

  MILLRACE_DEVICE void fetch_gradients(int channel) {
    const Address start = call_.grad_output.start(image_, channel);
    for_each_point([&](int k) {
      const Address from = start + u64{number(k)} * batches_.grad_output_step;
      gradients_[k] = load_if<T, Fetched<T>>(true, from);
    });
  }

  // Returns the points. It goes through the channels backwards, to be left with the first.
  MILLRACE_DEVICE PerPoint<Point<R, kRank>> read(const Zeros& zeros) {
    int channel = kTaps == 1 ? call_.problem.channels - 1 : 0;
    fetch_gradients(channel);
    const Address start = call_.grid.start(image_);
    PerPoint<Address> from;
    for_each_point([&](int k) { from[k] = start + u64{number(k)} * batches_.grid_step; });
    const auto points = call_.grid.template read<kRank>(from, kPoints);
    if constexpr (kTaps == 1) zeros.write();
#pragma unroll 1
    while (true) {
      for_each_point([&](int k) {
        largest_[k] = largest_finite(largest_[k], Vec<R, 1>{value_of<T>(gradients_[k])});
      });
      if (channel == 0) return points;
      fetch_gradients(--channel);
    }
  }

  // Branches once for all the points, on each of the options that are seldom used.
  MILLRACE_DEVICE auto positions_of(PerPoint<Point<R, kRank>> points) const {
    if (call_.problem.coordinates == Coordinates::kFlow) {
      for_each_point([&](int k) {
        const Index index = call_.numbering.template index_of<kRank>(number(k));
        MILLRACE_UNROLL
        for (int a = 0; a < kRank; ++a) points[k][a] += static_cast<R>(index[a]);
      });
    }
    const auto pad = [&](bool reflects) {
      PerPoint<std::array<Position<R>, kRank>> positions;
      for_each_point([&](int k) {
        MILLRACE_UNROLL
        for (int a = 0; a < kRank; ++a)
          positions[k][a] = position_along(call_.sampler.axes[a], reflects, points[k][a], 0);
      });
      return positions;
    };
    return call_.sampler.padding == Padding::kReflection ? pad(true) : pad(false);
  }

  MILLRACE_DEVICE void locate(const PerPoint<Point<R, kRank>>& points) {
    const Tiles& tiles = call_.tiles;
    const auto positions = positions_of(points);
    PerPoint<Footprint<R, kRank, kTaps>> footprints;
    for_each_point([&](int k) {
      auto& footprint = footprints[k];
      u32 pixel = 0;
      MILLRACE_UNROLL
      for (int a = kRank - 1; a >= 0; --a) {
        footprint[a] = taps_at<kTaps>(call_.sampler, a, positions[k][a]);
        pixel = pixel * tiles.extent[a] + (footprint[a].first & ((1 << tiles.bits[a]) - 1));
        if constexpr (kTaps > 1) places_[a][k] = positions[k][a].value;
      }
      if constexpr (kTaps == 1) places_[0][k] = pixel;
      const bool touches = touches_image<kRank, kTaps>(call_.sampler, footprint) & exists(k);
      const Note note = note_of<kRank, kTaps>(call_.problem, tiles, 0, footprint, 0);
      notes_[k] = {touches ? note.home : kNoTile, touches ? note.facts : 0};
    });
    if constexpr (kTaps > 1) {
      if (batches_.writes_grid) differentiate(footprints);
    }
  }

  // With the bits of survey_patch.
  MILLRACE_DEVICE void differentiate(const PerPoint<Footprint<R, kRank, kTaps>>& footprints) const {
    using Reader = Window<T, kRank, kTaps, Access::kStrided>;
    constexpr int kAtOnce = std::min(tuning::points_at_once(sizeof(T), kRank, kTaps), kPoints);
    const Source& input = call_.input;
    const auto touches = [&](int k) { return notes_[k].home != kNoTile; };
    const auto window = [&](int k) {
      const auto [width, height, depth] = call_.problem.source;
      return Reader{
          footprints[k], {touches(k) ? width : 0, height, depth}, input.channel, input.axis};
    };
    const Address image = input.start(image_);
    const Address results = call_.grad_grid.start(image_);
    MILLRACE_UNROLL
    for (int first = 0; first < kPoints; first += kAtOnce) {
      PerPoint<typename Reader::Cube> cubes;
      MILLRACE_UNROLL
      for (int k = first; k < first + kAtOnce; ++k)
        cubes[k] = window(k).read_cube(input.corner<kRank, kTaps>(image, footprints[k]));
      finish_issuing_loads();
      MILLRACE_UNROLL
      for (int k = first; k < first + kAtOnce; ++k) {
        auto sums = window(k).differentiate(cubes[k], touches(k) ? value_of<T>(gradients_[k]) : 0);
        MILLRACE_UNROLL
        for (int a = 0; a < kRank; ++a) sums[a] = apply_gain(footprints[k][a].gain, sums[a]);
        const Address to = results + u64{number(k)} * batches_.grad_grid_step;
        if (exists(k)) call_.grad_grid.template write<kRank>(to, sums);
      }
    }
  }

  // Both of these give the residents their slots, and return their entries.
  MILLRACE_DEVICE PerPoint<u32> seat_in_bins() {
    PerPoint<u32> ranks;
    for_each_point([&](int k) {
      const u32 exponent = exponent_of(largest_[k]);
      ranks[k] = tally_.count_resident(notes_[k].home, exponent);
      if constexpr (kTaps > 1) {
        for_each_neighbour<kRank>(call_.tiles, notes_[k], [&](u32 tile) {
          if (tile != kNoTile) tally_.count_visitor(tile, exponent);
        });
      }
    });
    tally_.settle();
    PerPoint<u32> entries;
    for_each_point([&](int k) {
      const Tally::Seat seat = tally_.seat_resident(notes_[k].home, ranks[k]);
      slots_[k] = seat.slot;
      entries[k] = seat.entry;
    });
    return entries;
  }

  MILLRACE_DEVICE PerPoint<u32> seat_directly() {
    PerPoint<u32> entries;
    for_each_point([&](int k) {
      slots_[k] = k * kThreads + threadIdx.x;
      entries[k] = tally_.seat_directly(notes_[k].home, exponent_of(largest_[k]));
    });
    return entries;
  }

  // Returns the values of this thread's share of the slots. Two buffers take turns, so that one
  // barrier is enough.
  template <class Value>
  MILLRACE_DEVICE PerPoint<Value> sort(PerPoint<Value> values) {
    auto* buffer = reinterpret_cast<Value*>(dynamic_shared<Buffer>() + (turn_ ^= 1));
    for_each_point([&](int k) { buffer[slots_[k]] = values[k]; });
    __syncthreads();
    for_each_point([&](int k) { values[k] = buffer[k * kThreads + threadIdx.x]; });
    return values;
  }

  // Enters a point by its number, if its entry is past the parcels.
  MILLRACE_DEVICE void send_number(u32 entry, int k) const {
    const u32 rows = call_.parcels.rows;
    if (entry - rows < kNoEntry - rows) call_.lists.entries[entry - rows] = number(k);
  }

  MILLRACE_DEVICE void send_residents(PerPoint<u32> entries) {
    const Parcels<T>& parcels = call_.parcels;
    if constexpr (kTaps > 1) for_each_point([&](int k) { send_number(entries[k], k); });
    entries = sort(entries);
    const auto send = [&]<class Value>(Column<Value> column, const auto& values) {
      const auto sorted = sort(values);
      for_each_point(
          [&](int k) { column.store_if(entries[k] < parcels.rows, entries[k], sorted[k]); });
    };
    MILLRACE_UNROLL
    for (int a = 0; a < kParts; ++a) send(parcels.template places<Part>(a), places_[a]);
#pragma unroll 1
    for (int channel = 0;; ++channel) {
      const auto gradients = gradients_;
      const bool is_last = kTaps > 1 || channel + 1 == call_.problem.channels;
      if (!is_last) fetch_gradients(channel + 1);
      send(parcels.gradients(channel), gradients);
      if (is_last) return;
    }
  }

  // They are few, and are not sorted.
  MILLRACE_DEVICE void send_visitors() const {
    const Parcels<T>& parcels = call_.parcels;
    for_each_point([&](int k) {
      for_each_neighbour<kRank>(call_.tiles, notes_[k], [&](u32 tile) {
        const u32 entry = tile == kNoTile ? kNoEntry : tally_.seat_visitor(tile);
        const bool is_parcel = entry < parcels.rows;
        MILLRACE_UNROLL
        for (int a = 0; a < kParts; ++a)
          parcels.template places<Part>(a).store_if(is_parcel, entry, places_[a][k]);
        parcels.gradients(0).store_if(is_parcel, entry, gradients_[k]);
        send_number(entry, k);
      });
    });
  }

  const Backward<T>& call_;
  const Batches& batches_;
  Tally tally_;
  u32 image_;
  u32 first_;  // this thread's first point; the others follow one for each thread apart
  int turn_ = 0;
  PerPoint<Fetched<T>> gradients_;
  PerPoint<R> largest_{};
  std::array<PerPoint<Fetched<Part>>, kParts> places_;
  PerPoint<Note> notes_;
  PerPoint<u32> slots_;
};

template <class T, int kRank, int kTaps>
__global__ void __launch_bounds__(tuning::sorting_threads(sizeof(T), kRank, kTaps),
                                  resident_blocks(tuning::sorting_threads(sizeof(T), kRank, kTaps),
                                                  tuning::kSortingBlocks))
    sort_parcels(const __grid_constant__ Backward<T> call, const __grid_constant__ Batches batches,
                 const Zeros zeros) {
  const auto [image, batch] = batches.count.divmod(blockIdx.x);
  Batch<T, kRank, kTaps>(call, batches, image, batch).run(zeros);
}

}  // namespace millrace::sample
