// Summing a chunk of one pixel's channels in registers, with the same bits every run.
//
// Neighbouring lanes share the pixel's points, and the first of them gets the result. read(visit)
// calls visit(gradients) for each of a lane's points.
#pragma once

#include "fixed_point.cuh"
#include "window.cuh"

namespace millrace::sample {

// For a team whose points come in a fixed order.
template <class R, int kTeam, class Read>
MILLRACE_DEVICE Chunk<R> sum_in_order(Read read) {
  Chunk<f64> sums{};
  read([&](const Chunk<R>& gradients) {
    MILLRACE_UNROLL
    for (int j = 0; j < kChunk; ++j) sums[j] += gradients[j];
  });
  const u32 team = ((1U << kTeam) - 1) << (lane_id() / kTeam * kTeam);
  Chunk<R> values;
  MILLRACE_UNROLL
  for (int j = 0; j < kChunk; ++j) {
    MILLRACE_UNROLL
    for (int apart = kTeam / 2; apart > 0; apart /= 2)
      sums[j] += __shfl_xor_sync(team, sums[j], apart);
    values[j] = static_cast<R>(sums[j]);
  }
  return values;
}

// For a whole warp. It reads the points twice: for their scale, and to add them in fixed point.
template <class R, class Read>
MILLRACE_DEVICE Chunk<R> sum_in_any_order(Read read) {
  using Fixed = FixedPoint<R>;
  using Sum = Fixed::Sum;
  R largest = 0;
  read([&](const Chunk<R>& gradients) { largest = largest_finite(largest, gradients); });
  const Fixed fixed(warp_max(exponent_of(largest)), kChunk);

  std::array<Sum, kChunk> sums{};
  u32 notes = 0;
  read([&](const Chunk<R>& gradients) {
    MILLRACE_UNROLL
    for (int j = 0; j < kChunk; ++j) {
      if (isfinite(gradients[j])) [[likely]] {
        sums[j] += fixed.term_of(gradients[j]);
      } else {
        notes |= Fixed::note_of(j, gradients[j]);
      }
    }
  });

#pragma unroll 1
  for (int apart = kWarpSize / 2; apart > 0; apart /= 2) {
    const auto other = [&](auto word) { return __shfl_xor_sync(kFullWarp, word, apart); };
    notes |= other(notes);
    MILLRACE_UNROLL
    for (Sum& sum : sums) {
      if constexpr (sizeof(Sum) > sizeof(u64)) {
        sum += (Sum{other(static_cast<i64>(sum >> 64))} << 64) + other(static_cast<u64>(sum));
      } else {
        sum += other(sum);
      }
    }
  }
  Chunk<R> values;
  MILLRACE_UNROLL
  for (int j = 0; j < kChunk; ++j) values[j] = fixed.read(sums[j], notes, j);
  return values;
}

}  // namespace millrace::sample
