// An image's points by their numbers, with their gradients in one thread's channels.
#pragma once

#include "tile_cells.cuh"

namespace millrace::sample {

template <class T, int kRank, int kTaps, int kWidth>
class PointReader {
  using R = Real<T>;
  using Cells = TileCells<T, kRank, kTaps, kWidth>;
  using Taps = Cells::Taps;

 public:
  MILLRACE_DEVICE PointReader(const Backward<T>& call, const Cells& cells)
      : call_(call),
        cells_(cells),
        grid_(call.grid.start(cells.image())),
        gradients_(call.grad_output.start(cells.image(), cells.first_channel())) {}

  [[nodiscard]] MILLRACE_DEVICE Index index_of(u32 number) const {
    return call_.numbering.template index_of<kRank>(number);
  }

  [[nodiscard]] MILLRACE_DEVICE Point<R, kRank> fetch_point(const Index& index) const {
    return call_.grid.template fetch<kRank>(call_.grid.template at<kRank>(grid_, index));
  }

  // Zeros, unless they are wanted.
  [[nodiscard]] MILLRACE_DEVICE Cells::Gradients fetch_gradients(const Index& index,
                                                                 bool are_wanted = true) const {
    const Layout& from = call_.grad_output;
    return fetch_chunk<T, kWidth>(from.at<kRank>(gradients_, index),
                                  from.channel << cells_.lane_bits(),
                                  are_wanted ? cells_.depth() : 0);
  }

  [[nodiscard]] MILLRACE_DEVICE Taps footprint_of(const Point<R, kRank>& fetched,
                                                  const Index& index) const {
    return locate<kRank, kTaps>(call_.sampler, call_.grid.template decode<kRank>(fetched), index);
  }

  [[nodiscard]] MILLRACE_DEVICE bool touches(const Taps& footprint) const {
    return touches_image<kRank, kTaps>(call_.sampler, footprint);
  }

  // A bit for each of these points that touches the image.
  template <size_t kCount>
  [[nodiscard]] MILLRACE_DEVICE u32 find_touching(const std::array<u32, kCount>& numbers) const {
    std::array<Point<R, kRank>, kCount> points;
    MILLRACE_UNROLL
    for (size_t k = 0; k < kCount; ++k) points[k] = fetch_point(index_of(numbers[k]));
    u32 touching = 0;
    MILLRACE_UNROLL
    for (size_t k = 0; k < kCount; ++k)
      touching |= u32{touches(footprint_of(points[k], index_of(numbers[k])))} << k;
    return touching;
  }

  // Among the finite gradients of those that have a bit in `wanted`.
  template <size_t kCount>
  [[nodiscard]] MILLRACE_DEVICE u32 largest_exponent(const std::array<u32, kCount>& numbers,
                                                     u32 wanted) const {
    std::array<typename Cells::Gradients, kCount> gradients;
    MILLRACE_UNROLL
    for (size_t k = 0; k < kCount; ++k)
      gradients[k] = fetch_gradients(index_of(numbers[k]), (wanted >> k & 1) != 0);
    R largest = 0;
    MILLRACE_UNROLL
    for (size_t k = 0; k < kCount; ++k)
      largest = largest_finite(largest, values_of<T>(gradients[k]));
    return exponent_of(largest);
  }

 private:
  const Backward<T>& call_;
  const Cells& cells_;
  Address grid_;
  Address gradients_;
};

}  // namespace millrace::sample
