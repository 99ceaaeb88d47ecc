// Where a warp's lanes have many terms of one element, as when zooming in, two stand for all.
//
// Their sum is kept as a rounded value and its error, which loses less than making them integers
// will. Which terms meet in a warp is fixed by the problem's sizes, so the bits still never vary.
#pragma once

#include "terms.cuh"

namespace millrace::sample {

template <class R>
struct LongSum {
  R high;
  R low = 0;

  // Knuth's two-sum.
  MILLRACE_DEVICE void add(const LongSum& other) {
    const R sum = high + other.high;
    const R taken = sum - high;
    low = (low + other.low) + ((high - (sum - taken)) + (other.high - taken));
    high = sum;
  }
};

// Leaves zeros in the other lanes. Returns the exponent of the largest finite term that this lane's
// now stands for. The whole warp calls this.
template <class R>
MILLRACE_DEVICE u32 merge_in_warp(R& value, u32 element) {
  constexpr R kHuge = std::numeric_limits<R>::max() / (2 * kWarpSize);
  u32 exponent = exponent_of(largest_finite(R{0}, Vec<R, 1>{value}));
  const u32 key = value != 0 && fabs(value) < kHuge ? element : ~lane_id();
  const u32 twins = __ballot_sync(kFullWarp, key == __shfl_xor_sync(kFullWarp, key, 1));
  if (__popc(twins) < tuning::kLeastTwins) [[likely]]
    return exponent;

  // Each lane adds the next of its peers, and then looks twice as far.
  const u32 peers = __match_any_sync(kFullWarp, key);
  const auto first_of = [](u32 lanes) { return __ffs(static_cast<int>(lanes)) - 1; };
  const auto from = [](int lane, auto word) { return __shfl_sync(kFullWarp, word, lane); };
  LongSum<R> sum{value};
  for (int next = first_of(peers & ~lower_lanes() << 1); __any_sync(kFullWarp, next >= 0);) {
    const LongSum<R> other{from(next, sum.high), from(next, sum.low)};
    const u32 other_exponent = from(next, exponent);
    const int after = from(next, next);
    if (next < 0) continue;
    sum.add(other);
    exponent = max(exponent, other_exponent);
    next = after;
  }
  const R low = from(first_of(peers), sum.low);
  const int rank = __popc(peers & lower_lanes());
  value = rank == 0 ? sum.high : (rank == 1 ? low : 0);
  return from(first_of(peers), exponent);
}

}  // namespace millrace::sample
