// What a list would tell of a tile, where the tile is a whole image and has none.
#pragma once

#include "point_reader.cuh"

namespace millrace::sample {

// Returns a stretch of the image's points outside which none touches it, with the largest exponent
// among those that do. Every thread of the block must call this.
//
// A warp takes a round of consecutive points at a time. Once half its lanes have found one that
// touches the image, it reads only the gradients, unless those would set a record. Otherwise it
// locates the points first, and may need no gradient at all.
template <class T, int kRank, int kTaps, int kWidth>
MILLRACE_DEVICE Stint search_image(const Backward<T>& call,
                                   const TileCells<T, kRank, kTaps, kWidth>& cells, u32 tile) {
  constexpr int kPoints = tuning::kSearchedPoints;
  __shared__ u32 begin, end, exponent;
  const PointReader<T, kRank, kTaps, kWidth> reader(call, cells);
  const auto points = static_cast<u32>(volume(call.problem.target));
  if (threadIdx.x == 0) {
    begin = points;
    end = exponent = 0;
  }
  __syncthreads();

  const u32 abreast = kWarpSize >> cells.lane_bits();
  const u32 own = lane_id() >> cells.lane_bits();
  u32 largest = 0;
  u32 own_begin = points;
  u32 own_end = 0;
  bool is_inside = false;
#pragma unroll 1
  for (u32 first = warp_id() * kPoints * abreast; first < points;
       first += kPoints * cells.slots()) {
    // Past the end, a thread takes the last point again.
    std::array<u32, kPoints> numbers;
    MILLRACE_UNROLL
    for (int k = 0; k < kPoints; ++k) numbers[k] = min(first + k * abreast + own, points - 1);

    if (!is_inside || __any_sync(kFullWarp, reader.largest_exponent(numbers, ~0U) > largest)) {
      const u32 touching = reader.find_touching(numbers);
      const u32 lanes = __popc(__ballot_sync(kFullWarp, touching != 0));
      is_inside = lanes >= kWarpSize / 2;
      if (lanes == 0) continue;
      largest = max(largest, warp_max(reader.largest_exponent(numbers, touching)));
      own_begin = min(own_begin, first);
    }
    own_end = first + kPoints * abreast;
  }

  if (lane_id() == 0 && own_end > 0) {
    atomicMin(&begin, own_begin);
    atomicMax(&end, min(own_end, points));
    atomicMax(&exponent, largest);
  }
  __syncthreads();
  const u32 count = end > 0 ? end - begin : 0;
  return {.tile = tile, .list = {count, exponent}, .first = begin, .points = count};
}

}  // namespace millrace::sample
