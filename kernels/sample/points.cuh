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
  int group;    // of channels
};

template <int kRank>
MILLRACE_DEVICE Seat take_seat(const Patches& patches) {
  u32 block = blockIdx.x;
  u32 thread = threadIdx.x;
  const auto block_digit = [&](const Divisor& count) {
    const auto [rest, digit] = count.divmod(block);
    block = rest;
    return static_cast<int>(digit);
  };
  const auto thread_digit = [&](int bits) {
    const u32 digit = thread & ((1U << bits) - 1);
    thread >>= bits;
    return static_cast<int>(digit);
  };

  Seat seat{};
  seat.lane = thread_digit(patches.lane_bits);
  seat.index[0] = thread_digit(patches.low_x_bits);
  seat.index[1] = thread_digit(patches.bits[1]);
  seat.index[0] += thread_digit(patches.bits[0] - patches.low_x_bits) << patches.low_x_bits;
  if constexpr (kRank == 3) seat.index[2] = thread_digit(patches.bits[2]);
  MILLRACE_UNROLL
  for (int a = 0; a < kRank; ++a) {
    const int steps = a == kRank - 1 ? patches.steps : 1;
    seat.index[a] += block_digit(patches.counts[a]) * steps << patches.bits[a];
  }
  seat.group = block_digit(patches.groups);
  seat.image = static_cast<int>((block << patches.image_bits) + thread);
  keep(seat.lane, seat.index[0], seat.index[1], seat.image);
  return seat;
}

// How many of its steps a thread takes before it leaves the problem.
template <int kRank>
MILLRACE_DEVICE int steps_inside(const Problem& problem, const Patches& patches, const Seat& seat) {
  constexpr int kOuter = kRank - 1;
  bool is_inside = seat.image < problem.batch;
  MILLRACE_UNROLL
  for (int a = 0; a < kOuter; ++a) is_inside &= seat.index[a] < problem.target[a];
  const int left = ((problem.target[kOuter] - 1 - seat.index[kOuter]) >> patches.bits[kOuter]) + 1;
  return is_inside ? min(left, patches.steps) : 0;
}

// A grid of T or of Real<T>.
template <class T>
struct Grid : Layout {
  using R = Real<T>;

  bool is_half;
  bool is_paired;  // x and y can be stored as one aligned vector of R

  explicit Grid(const View& view)
      : Layout(grid_of<std::byte>(view), view.element_bytes),
        is_half(view.element_bytes == 2),
        is_paired(!is_half && channel == sizeof(R) && is_aligned_to(2 * sizeof(R))) {}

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

  template <int kRank>
  MILLRACE_DEVICE void write(Address to, const Point<R, kRank>& point) const {
    if constexpr (kRank == 2) {
      if (is_paired) return store_at(to, Vec<R, 2>{point[0], point[1]});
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
};

}  // namespace millrace::sample
