// The sum of a chain's gradients, whose bits do not depend on the order of its points.
#pragma once

#include <limits>

#include "../window.cuh"
#include "links.cuh"

namespace millrace::sample {

// Of a few scaled gradients. They are rounded to whole numbers, which f64 adds exactly.
template <class R>
class WholeSum {
 public:
  MILLRACE_DEVICE void add(R term) {
    if constexpr (sizeof(R) == 4) {
      upper_ += rint(term);
    } else {
      const auto [lower, upper] = split_term(term);
      upper_ += upper * kUpperUnit;
      lower_ += rint(lower);
    }
  }

  [[nodiscard]] MILLRACE_DEVICE R value() const {
    return static_cast<R>(sizeof(R) == 8 && isfinite(upper_) ? upper_ + lower_ : upper_);
  }

 private:
  f64 upper_ = 0;
  f64 lower_ = 0;
};

// `fetch` turns a link into a chunk of its point's gradients.
template <class T, class Fetch>
MILLRACE_DEVICE Chunk<Real<T>> sum_chain(u32 head, const u32* nexts, Fetch fetch) {
  using R = Real<T>;
  // Two points' gradients are on their way at a time.
  const auto follow = [&](auto visit) {
    u32 link = head;
#pragma unroll 1
    do {
      const auto gradients = fetch(link);
      link = nexts[link];
      if (link == kNoLink) return visit(values_of<T>(gradients));
      const auto more = fetch(link);
      link = nexts[link];
      visit(values_of<T>(gradients));
      visit(values_of<T>(more));
    } while (link != kNoLink);
  };

  // Two terms have the same sum in either order.
  Chunk<R> sums{};
  R largest = 0;
  int length = 0;
  follow([&](const Chunk<R>& gradients) {
    ++length;
    largest = largest_finite(largest, gradients);
    MILLRACE_UNROLL
    for (int j = 0; j < kChunk; ++j) sums[j] += gradients[j];
  });

  // More are added again, now that their scale is known.
  if (length > 2) {
    const FixedPoint<R> fixed(exponent_of(largest), 1);
    std::array<WholeSum<R>, kChunk> wholes;
    follow([&](const Chunk<R>& gradients) {
      MILLRACE_UNROLL
      for (int j = 0; j < kChunk; ++j) wholes[j].add(fixed.scale(gradients[j]));
    });
    MILLRACE_UNROLL
    for (int j = 0; j < kChunk; ++j) sums[j] = fixed.unscale(wholes[j].value());
  }

  // In f64, a sum of NaNs has the payload of one of them.
  if constexpr (sizeof(R) == 8) {
    MILLRACE_UNROLL
    for (int j = 0; j < kChunk; ++j)
      sums[j] = isnan(sums[j]) ? std::numeric_limits<R>::quiet_NaN() : sums[j];
  }
  return sums;
}

}  // namespace millrace::sample
