// The first pass of grid_sample_backward where the lists hold parcels. It also writes the grid's
// gradient, which is zero for nearest; a linear filter has only one channel here.
//
// A block takes a batch of consecutive points, and sorts them by tile in shared memory, a column at
// a time. However scattered the grid is, a warp then writes runs of neighbouring entries. Where
// nearest's gradients will be gathered, a point's number takes their place.
#pragma once

#include "survey.cuh"
#include "tally.cuh"
#include "zeros.cuh"

namespace millrace::sample {

// The work of one block, as one of its threads sees it.
template <class T, int kRank, int kTaps>
class Batch {
  using R = Real<T>;
  using Part = Place<T, kRank, kTaps>::Part;
  static constexpr int kParts = Place<T, kRank, kTaps>::kParts;
  static constexpr int kPoints = tuning::sorted_points(sizeof(T), kTaps);

 public:
  MILLRACE_DEVICE Batch(const Backward<T>& call, const Batches& batches, u32 image, u32 batch)
      : call_(call),
        batches_(batches),
        tally_(call.tiles, call.lists, batches, image, buffer(2)),
        image_(image),
        first_(batch * kPoints * blockDim.x) {}

  MILLRACE_DEVICE void run(const Zeros& zeros) {
    if constexpr (kTaps > 1) fetch_gradients(0);
    const auto points = read_points();
    if constexpr (kTaps == 1) zeros.write();
    if (has_bins()) tally_.clear();
    locate(points);
    // Nearest does not need its gradients until the lists have answered.
    if (kTaps == 1 && batches_.has_parcels()) fetch_gradients(0);
    wait_for_kernel_ahead();
    if (has_bins() && !take_slots()) return;
    const PerPoint<Seat> seats = has_bins() ? seat_in_bins() : seat_directly();
    if (kTaps == 1 && !batches_.has_parcels()) return send_numbers(seats);
    send_residents(seats);
    if (has_bins()) tally_.finish();
    if constexpr (kTaps > 1) send_visitors();
  }

 private:
  template <class Value>
  using PerPoint = std::array<Value, kPoints>;
  using Seat = Tally::Seat;

  template <class Visit>
  static MILLRACE_DEVICE void for_each_point(Visit visit) {
    MILLRACE_UNROLL
    for (int k = 0; k < kPoints; ++k) visit(k);
  }

  [[nodiscard]] MILLRACE_DEVICE bool has_bins() const { return kTaps > 1 || batches_.has_bins; }

  static MILLRACE_DEVICE u32 own_slot(int k) { return k * blockDim.x + threadIdx.x; }

  // Two lie ahead of the tally in shared memory.
  static MILLRACE_DEVICE R* buffer(int number) {
    return dynamic_shared<R>() + number * kPoints * blockDim.x;
  }

  // Past the end of the image, a thread reads the last point again.
  [[nodiscard]] MILLRACE_DEVICE bool exists(int k) const {
    return first_ + own_slot(k) <= batches_.last_point;
  }
  [[nodiscard]] MILLRACE_DEVICE u32 number(int k) const {
    return min(first_ + own_slot(k), batches_.last_point);
  }

  [[nodiscard]] MILLRACE_DEVICE bool touches(int k) const { return (touching_ >> k & 1) != 0; }

  // A linear filter asks for them before it knows which points touch the image.
  MILLRACE_DEVICE void fetch_gradients(int channel) {
    const auto is_wanted = [&](int k) { return kTaps > 1 ? exists(k) : touches(k); };
    keep(touching_);
    const u64 step = batches_.steps.grad_output;
    Address from = call_.grad_output.start(image_, channel) + (first_ + threadIdx.x) * step;
    for_each_point([&](int k) {
      if (k > 0) from = advance(from, blockDim.x * step);
      gradients_[k] = load_if<T, Fetched<T>>(is_wanted(k), from);
    });
  }

  [[nodiscard]] MILLRACE_DEVICE PerPoint<Point<R, kRank>> read_points() const {
    const Address start = call_.grid.start(image_);
    PerPoint<Address> from;
    for_each_point([&](int k) { from[k] = start + u64{number(k)} * batches_.steps.grid; });
    return call_.grid.template read<kRank>(from, kPoints);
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
        pixel = pixel * tiles.extent[a] + tiles.sides[a].divmod(footprint[a].first).remainder;
        if constexpr (kTaps > 1) places_[a][k] = positions[k][a].value;
      }
      if constexpr (kTaps == 1) places_[0][k] = pixel;
      const bool is_inside = touches_image<kRank, kTaps>(call_.sampler, footprint) & exists(k);
      const Note note = note_of<kRank, kTaps>(call_.problem, tiles, 0, footprint, 0);
      notes_[k] = is_inside ? note : Note{tally_.nowhere(), 0};
      touching_ |= u32{is_inside} << k;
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

  // Gives the residents their slots. Returns false, in the whole block, if no point touches a tile.
  MILLRACE_DEVICE bool take_slots() {
    for_each_point([&](int k) {
      slots_[k] = tally_.count_resident(notes_[k].home);
      if constexpr (kTaps > 1) {
        for_each_neighbour<kRank>(call_.tiles, notes_[k], [&](u32 tile) {
          if (tile != kNoTile) tally_.count_visitor(tile, finite_exponent(gradients_[k]));
        });
      }
    });
    if (__syncthreads_or(touching_) == 0) return false;
    tally_.settle();
    for_each_point([&](int k) { slots_[k] = tally_.slot_of(notes_[k].home, slots_[k]); });
    return true;
  }

  // Both of these send the labels, and return the seats of this thread's share of the slots.
  MILLRACE_DEVICE PerPoint<Seat> seat_in_bins() {
    PerPoint<u32> keys;
    for_each_point([&](int k) { keys[k] = halves(notes_[k].home, label(k)); });
    keys = sort(keys);
    PerPoint<Seat> seats;
    for_each_point([&](int k) {
      seats[k] = tally_.seat_at(high_of(keys[k]), own_slot(k));
      send_label(seats[k].entry, low_of(keys[k]));
    });
    return seats;
  }

  MILLRACE_DEVICE PerPoint<Seat> seat_directly() {
    PerPoint<Standing> answers;
    for_each_point([&](int k) { answers[k] = tally_.ask_directly(notes_[k].home); });
    PerPoint<Seat> seats;
    for_each_point([&](int k) {
      slots_[k] = own_slot(k);
      seats[k] = tally_.seat_directly(notes_[k].home, answers[k]);
      send_label(seats[k].entry, label(k));
    });
    return seats;
  }

  // Returns the values of this thread's share of the slots. Two buffers take turns, so that one
  // barrier is enough.
  template <class Value>
  MILLRACE_DEVICE PerPoint<Value> sort(PerPoint<Value> values) {
    auto* sorted = reinterpret_cast<Value*>(buffer(turn_ ^= 1));
    for_each_point([&](int k) { sorted[slots_[k]] = values[k]; });
    __syncthreads();
    for_each_point([&](int k) { values[k] = sorted[own_slot(k)]; });
    return values;
  }

  // What is sorted along with a point's tile: for nearest its place, or else its number in the
  // batch, which enters it if its entry is past the parcels.
  [[nodiscard]] MILLRACE_DEVICE u32 label(int k) const {
    // The place of a point outside the image may be larger.
    if constexpr (kTaps == 1) return static_cast<u16>(places_[0][k]);
    return own_slot(k);
  }

  MILLRACE_DEVICE void send_label(u32 entry, u32 label) const {
    const u32 rows = call_.parcels.rows;
    if constexpr (kTaps == 1) {
      call_.parcels.template places<u16>(0).store_if(entry < kNoEntry, entry, label);
    } else if (entry - rows < kNoEntry - rows) {
      call_.lists.entries[entry - rows] = first_ + label;
    }
  }

  MILLRACE_DEVICE void send_numbers(const PerPoint<Seat>& seats) {
    const Column<u32> column = numbers_of(call_.lists);
    PerPoint<u32> numbers;
    for_each_point([&](int k) { numbers[k] = first_ + own_slot(k); });
    numbers = sort(numbers);
    for_each_point(
        [&](int k) { column.store_if(seats[k].entry < kNoEntry, seats[k].entry, numbers[k]); });
  }

  MILLRACE_DEVICE void send_residents(PerPoint<Seat> seats) {
    const Parcels<T>& parcels = call_.parcels;
    const auto send = [&]<class Value>(Column<Value> column, const auto& values) {
      for_each_point([&](int k) {
        column.store_if(seats[k].entry < parcels.rows, seats[k].entry, values[k]);
      });
    };
    if constexpr (kTaps > 1) {
      MILLRACE_UNROLL
      for (int a = 0; a < kParts; ++a) send(parcels.template places<Part>(a), sort(places_[a]));
    }
    const int channels = kTaps > 1 ? 1 : call_.problem.channels;
#pragma unroll 1
    for (int channel = 0; channel < channels; ++channel) {
      const auto gradients = sort(gradients_);
      if (channel + 1 < channels) fetch_gradients(channel + 1);
      send(parcels.gradients(channel), gradients);
      for_each_point([&](int k) { seats[k].mark.raise(finite_exponent(gradients[k])); });
    }
    for_each_point([&](int k) { tally_.report(seats[k].mark, has_bins()); });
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
        send_label(entry, label(k));
      });
    });
  }

  static MILLRACE_DEVICE u32 finite_exponent(Fetched<T> gradient) {
    return exponent_of(largest_finite(R{0}, Vec<R, 1>{value_of<T>(gradient)}));
  }

  const Backward<T>& call_;
  const Batches& batches_;
  Tally tally_;
  u32 image_;
  u32 first_;         // of the batch's points
  u32 touching_ = 0;  // a bit for each of this thread's points that touches the image
  int turn_ = 0;
  PerPoint<Fetched<T>> gradients_;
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
  if (kTaps == 1 && blockIdx.x >= batches.blocks) return zeros.write();
  const auto [image, batch] = batches.count.divmod(blockIdx.x);
  Batch<T, kRank, kTaps>(call, batches, image, batch).run(zeros);
}

}  // namespace millrace::sample
