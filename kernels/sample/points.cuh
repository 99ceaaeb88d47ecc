// Finding a thread's points, and reading and writing a grid whose dtype is known only at run time.
#pragma once

#include "addressing.cuh"
#include "footprint.h"
#include "plan.h"

namespace millrace::sample {

// A thread's place in the patches of plan.h.
struct Seat {
  int image;
  Index index;  // of its first point
  int lane;     // among those that share the point
};

// `images` counts patches along the batch. A thread that is left over gets an image past its end.
template <int kRank>
MILLRACE_DEVICE Seat take_seat(const Problem& problem, const Patches& patches, u32 images,
                               u32 patch) {
  const auto digit = [](u32& number, const Divisor& base) {
    const auto [rest, last] = base.divmod(number);
    number = rest;
    return static_cast<int>(last);
  };
  u32 thread = threadIdx.x;
  keep(thread);
  Seat seat{};
  seat.lane = digit(thread, patches.lanes);
  seat.index[0] = digit(thread, patches.low_x);
  seat.index[1] = digit(thread, patches.rows);
  seat.index[0] += digit(thread, patches.high_x) * patches.low_x.value;
  if constexpr (kRank == 3) seat.index[2] = digit(thread, patches.slices);
  MILLRACE_UNROLL
  for (int a = 0; a < kRank; ++a) {
    seat.index[a] += (a + 1 < kRank ? digit(patch, patches.counts[a]) : patch) * patches.extent[a];
  }
  seat.image = thread < patches.images ? images * patches.images + thread : problem.batch;
  keep(seat.lane, seat.index[0], seat.index[1], seat.image);
  return seat;
}

// How many of its steps a thread takes before it leaves the problem.
template <int kRank>
MILLRACE_DEVICE int steps_inside(const Problem& problem, const Patches& patches, const Seat& seat) {
  bool is_inside = seat.image < problem.batch;
  int room = 0;
  MILLRACE_UNROLL
  for (int a = 0; a < kRank; ++a) {
    const int left = problem.target[a] - 1 - seat.index[a];
    is_inside &= left >= 0;
    if (a == patches.step_axis) room = left;
  }
  return is_inside ? min(static_cast<int>(patches.step_length.divide(room)) + 1, patches.steps) : 0;
}

// A grid of T or of Real<T>.
template <class T>
struct Grid : Layout {
  using R = Real<T>;

  bool is_half;
  bool is_paired;  // x and y are one aligned vector

  explicit Grid(const View& view)
      : Layout(grid_of<std::byte>(view), view.element_bytes),
        is_half(view.element_bytes == 2),
        is_paired(view.present && channel == view.element_bytes &&
                  is_aligned_to(2 * view.element_bytes)) {}

  // Loading and decoding are apart so that a point can be fetched long before it is needed.
  [[nodiscard]] MILLRACE_DEVICE R fetch_one(Address from) const {
    if constexpr (kIsHalf<T>) {
      if (is_half) return load_if<T, R>(true, from);
    }
    return load_at<R>(from);
  }

  [[nodiscard]] MILLRACE_DEVICE R decode_one(R fetched) const {
    if constexpr (kIsHalf<T>) {
      if (is_half) return value_of<T>(bit_cast<u32>(fetched));
    }
    return fetched;
  }

  template <int kRank>
  [[nodiscard]] MILLRACE_DEVICE Point<R, kRank> fetch(Address from) const {
    Point<R, kRank> point;
    MILLRACE_UNROLL
    for (int a = 0; a < kRank; ++a) {
      if (a > 0) from = advance(from, channel);
      point[a] = fetch_one(from);
    }
    return point;
  }

  template <int kRank>
  [[nodiscard]] MILLRACE_DEVICE Point<R, kRank> decode(Point<R, kRank> point) const {
    MILLRACE_UNROLL
    for (int a = 0; a < kRank; ++a) point[a] = decode_one(point[a]);
    return point;
  }

  // The first `count` points at these addresses.
  template <int kRank, size_t kCount>
  [[nodiscard]] MILLRACE_DEVICE auto read(const std::array<Address, kCount>& from,
                                          int count) const {
    if constexpr (kIsHalf<T>) {
      if (is_half) return read_as<T, kRank>(from, count);
    }
    return read_as<R, kRank>(from, count);
  }

  template <int kRank>
  MILLRACE_DEVICE void write(Address to, const Point<R, kRank>& point) const {
    if constexpr (kRank == 2) {
      if (is_paired && !is_half) return store_at(to, Vec<R, 2>{point[0], point[1]});
    }
    MILLRACE_UNROLL
    for (int a = 0; a < kRank; ++a) {
      if (a > 0) to = advance(to, channel);
      if (kIsHalf<T> && is_half) {
        store_at(to, narrow<T>(point[a]));
      } else {
        store_at(to, point[a]);
      }
    }
  }

 private:
  template <class G, int kRank, size_t kCount>
  [[nodiscard]] MILLRACE_DEVICE auto read_as(std::array<Address, kCount> from, int count) const {
    std::array<Point<R, kRank>, kCount> points;
    if (kRank == 2 && is_paired) {
      MILLRACE_UNROLL
      for (int k = 0; k < kCount; ++k) {
        const auto pair = load_if<Vec<G, 2>>(k < count, from[k]);
        points[k] = {widen(pair[0]), widen(pair[1])};
      }
      return points;
    }
    MILLRACE_UNROLL
    for (int i = 0; i < kCount * kRank; ++i) {
      const int k = i / kRank;
      if (i % kRank > 0) from[k] = advance(from[k], channel);
      points[k][i % kRank] = widen(load_if<G>(k < count, from[k]));
    }
    return points;
  }
};

}  // namespace millrace::sample
