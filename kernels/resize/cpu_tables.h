// The weights of an axis as the CPU path holds them, and the filtering of a row along its width.
#pragma once

#include <cstring>
#include <span>
#include <vector>

#include "../core/element.h"
#include "../core/wide_vectors.h"
#include "axis.h"

namespace millrace::resize {

// The matrix of one axis, without its zeros.
template <class Sum>
class Table {
 public:
  struct Tap {
    int64_t source;
    Sum weight;
  };

  explicit Table(const Axis& axis) : starts_(axis.targets() + 1) {
    for (int64_t target = 0; target < axis.targets(); ++target) {
      const Taps<Sum> taps(axis, target);
      for (int64_t source = taps.window.first; source < taps.window.end; ++source) {
        const Sum weight = taps.weight(axis, target, source);
        if (weight != 0) taps_.push_back({source, weight});
      }
      starts_[target + 1] = taps_.size();
    }
  }

  std::span<const Tap> operator[](int64_t target) const {
    return {taps_.data() + starts_[target], taps_.data() + starts_[target + 1]};
  }

 private:
  std::vector<size_t> starts_;
  std::vector<Tap> taps_;
};

// A pixel's last vector of channels may reach into the next pixel, which is written in its turn.
// So rows that are filtered are followed by this many elements, which are zero in the source.
constexpr int kSlack = kWideVectorBytes / sizeof(f32);

// Filters a row along its width.
template <class Sum>
class RowFilter {
 public:
  RowFilter(const Axis& axis, int64_t channels)
      : table_(axis), width_(axis.targets()), channels_(channels) {
    if (channels > kLanes / 2) return;
    size_t most = 0;
    for (int64_t x = 0; x < width_; ++x) most = std::max(most, table_[x].size());
    if (most > kFewTaps) return;
    even_count_ = most <= kFewTaps / 2 ? kFewTaps / 2 : kFewTaps;
    even_taps_.assign(width_ * even_count_, {axis.sources(), 0});
    for (int64_t x = 0; x < width_; ++x) std::ranges::copy(table_[x], &even_taps_[x * even_count_]);
  }

  [[gnu::noinline]] void operator()(const Sum* from, Sum* to) const {
    const auto filter_with = [=, this](auto taps_of) {
      with_wide_vectors([=, width = width_, channels = channels_] {
        if (channels == 1) return filter<1>(taps_of, width, 1, from, to);
        if (channels <= kLanes / 2) return filter<kLanes / 2>(taps_of, width, channels, from, to);
        filter<kLanes>(taps_of, width, channels, from, to);
      });
    };
    if (even_count_ == 0) return filter_with([this](int64_t x) { return table_[x]; });
    if (even_count_ == kFewTaps) return filter_with(even_taps<kFewTaps>());
    filter_with(even_taps<kFewTaps / 2>());
  }

 private:
  using Tap = typename Table<Sum>::Tap;
  static constexpr int kLanes = kWideVectorBytes / sizeof(Sum);
  static constexpr size_t kFewTaps = 4;

  template <size_t kCount>
  [[nodiscard]] auto even_taps() const {
    return [taps = even_taps_.data()](int64_t x) {
      return std::span<const Tap, kCount>(taps + x * kCount, kCount);
    };
  }

  template <int kWidth>
  static void filter(auto taps_of, int64_t width, int64_t channels, const Sum* from, Sum* to) {
    using Vector = typename VectorOf<Sum, kWidth>::Type;
    for (int64_t x = 0; x < width; ++x) {
      const auto taps = taps_of(x);
      for (int64_t c = 0; c < (kWidth < kLanes ? 1 : channels); c += kWidth) {
        Vector sums{};
        for (const Tap& tap : taps) {
          Vector pixel;
          std::memcpy(&pixel, from + tap.source * channels + c, sizeof pixel);
          sums += tap.weight * pixel;
        }
        std::memcpy(to + x * channels + c, &sums, sizeof sums);
      }
    }
  }

  Table<Sum> table_;
  int64_t width_;
  int64_t channels_;
  // Small pixels with few taps get the same number each, so that their loop has no branch. The
  // spare taps read the slack.
  size_t even_count_ = 0;
  std::vector<Tap> even_taps_;
};

}  // namespace millrace::resize
