// Every filter on the CPU, in both directions. Threads share out the target's rows.
//
// A target row takes two passes: blending whole rows, which vectorises, and filtering along a row,
// which gathers. The gather goes on the side with fewer rows. So shrinking blends source rows and
// filters the blend; enlarging filters source rows, keeps the latest, and blends those.
#include <bit>
#include <limits>
#include <span>
#include <vector>

#include "../core/threads.h"
#include "cpu.h"
#include "cpu_rows.h"

namespace millrace::resize {
namespace {

// A running f32 sum of more terms than this loses too many digits, so it is kept in f64.
constexpr int64_t kLongestShortSum = 1024;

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

// Filters kLanes neighbouring channels of the pixels [begin, end), with the sums in registers.
template <int kLanes, class Sum>
void filter_channels(const Table<Sum>& table, int64_t begin, int64_t end, int64_t channels,
                     const Sum* __restrict from, Sum* __restrict to) {
  for (int64_t x = begin; x < end; ++x) {
    std::array<Sum, kLanes> sums{};
    for (const auto& tap : table[x]) {
      const Sum* pixel = from + tap.source * channels;
#pragma GCC unroll 16
      for (int c = 0; c < kLanes; ++c) sums[c] += tap.weight * pixel[c];
    }
    std::copy(sums.begin(), sums.end(), to + x * channels);
  }
}

template <class Sum>
void filter_row(const Table<Sum>& table, int64_t width, int64_t channels, const Sum* from,
                Sum* to) {
  if (channels == 1) return filter_channels<1>(table, 0, width, 1, from, to);
  if (channels == 3) return filter_channels<3>(table, 0, width, 3, from, to);
  for (int64_t x = 0; x < width; ++x) {
    int64_t c = 0;
    for (; c + 16 <= channels; c += 16)
      filter_channels<16>(table, x, x + 1, channels, from + c, to + c);
    for (; c + 4 <= channels; c += 4)
      filter_channels<4>(table, x, x + 1, channels, from + c, to + c);
    for (; c < channels; ++c) filter_channels<1>(table, x, x + 1, channels, from + c, to + c);
  }
}

// Calls visit(index, offset) for each element of a row, in one flat loop if the row is compact.
template <class Visit>
void for_each_element(const Strides& strides, int64_t width, int64_t channels, Visit visit) {
  if (has_compact_rows(strides, width, channels)) {
    for (int64_t i = 0; i < width * channels; ++i) visit(i, i);
    return;
  }
  for (int64_t x = 0; x < width; ++x) {
    for (int64_t c = 0; c < channels; ++c) {
      visit(x * channels + c, x * strides.spatial[kWidth] + c * strides.channel);
    }
  }
}

// Adds weight * row to the sums, or starts them with it.
template <class T, class Sum>
void blend(const Strides& strides, int64_t width, int64_t channels, const T* row, Sum weight,
           bool is_first, Sum* sums) {
  const auto term = [=](int64_t offset) { return weight * static_cast<Sum>(widen(row[offset])); };
  if (is_first) {
    for_each_element(strides, width, channels, [=](int64_t i, int64_t at) { sums[i] = term(at); });
  } else {
    for_each_element(strides, width, channels, [=](int64_t i, int64_t at) { sums[i] += term(at); });
  }
}

// One thread's buffers, and the making of a row with them.
template <class T, class Sum>
class RowMaker {
 public:
  RowMaker(const Problem& problem, const std::array<Table<Sum>, 3>& tables, const T* source)
      : problem_(problem),
        tables_(tables),
        source_(source),
        source_width_(problem.axes[kWidth].sources()),
        target_width_(problem.axes[kWidth].targets()),
        source_row_(source_width_ * problem.channels),
        target_row_(problem.target_row_size()) {
    const Axis& depth = problem.axes[kDepth];
    const Axis& height = problem.axes[kHeight];
    if (depth.targets() * height.targets() <= depth.sources() * height.sources()) return;
    kept_slices_ = std::bit_ceil<uint64_t>(max_span(depth, 1));
    kept_rows_ = std::bit_ceil<uint64_t>(max_span(height, 1));
    kept_offsets_.assign(kept_slices_ * kept_rows_, std::numeric_limits<int64_t>::min());
    kept_.resize(kept_offsets_.size() * target_row_.size());
  }

  void make(const TargetRow& row, T* to) {
    const int64_t channels = problem_.channels;
    const Strides compact{.spatial = {0, 0, channels}, .channel = 1};
    bool is_first = true;
    for (const auto& z : tables_[kDepth][row.z]) {
      for (const auto& y : tables_[kHeight][row.y]) {
        const int64_t offset = row.source_plane + z.source * problem_.source.spatial[kDepth] +
                               y.source * problem_.source.spatial[kHeight];
        if (kept_.empty()) {
          blend(problem_.source, source_width_, channels, source_ + offset, z.weight * y.weight,
                is_first, source_row_.data());
        } else {
          blend(compact, target_width_, channels, filtered(offset, z.source, y.source),
                z.weight * y.weight, is_first, target_row_.data());
        }
        is_first = false;
      }
    }
    if (is_first) {
      std::ranges::fill(target_row_, 0);
    } else if (kept_.empty()) {
      filter_row(tables_[kWidth], target_width_, channels, source_row_.data(), target_row_.data());
    }
    for_each_element(problem_.target, target_width_, channels,
                     [to, sums = target_row_.data()](int64_t i, int64_t at) {
                       to[at] = narrow<T>(static_cast<Real<T>>(sums[i]));
                     });
  }

 private:
  // Source row (z, y), which lies at `offset`, filtered along its width.
  const Sum* filtered(int64_t offset, uint64_t z, uint64_t y) {
    const size_t slot = (z & (kept_slices_ - 1)) * kept_rows_ + (y & (kept_rows_ - 1));
    Sum* row = kept_.data() + slot * target_row_.size();
    if (std::exchange(kept_offsets_[slot], offset) != offset && source_width_ > 0) {
      blend(problem_.source, source_width_, problem_.channels, source_ + offset, Sum{1}, true,
            source_row_.data());
      filter_row(tables_[kWidth], target_width_, problem_.channels, source_row_.data(), row);
    }
    return row;
  }

  const Problem& problem_;
  const std::array<Table<Sum>, 3>& tables_;
  const T* source_;
  int64_t source_width_;
  int64_t target_width_;
  std::vector<Sum> source_row_;
  std::vector<Sum> target_row_;
  uint64_t kept_slices_ = 0;
  uint64_t kept_rows_ = 0;
  std::vector<int64_t> kept_offsets_;
  std::vector<Sum> kept_;
};

template <class Sum, class T>
void filter(const Problem& problem, int64_t row_taps, const T* source, T* target,
            const Context& context) {
  const auto& axes = problem.axes;
  const std::array tables{Table<Sum>(axes[kDepth]), Table<Sum>(axes[kHeight]),
                          Table<Sum>(axes[kWidth])};
  const int64_t cost =
      problem.target_row_size() + row_taps * axes[kWidth].sources() * problem.channels;
  parallel_for(context, problem.target_rows(), cost, [&](int64_t begin, int64_t end) {
    RowMaker<T, Sum> maker(problem, tables, source);
    for_each_row(problem, begin, end,
                 [&](const TargetRow& row) { maker.make(row, target + row.offset); });
  });
}

}  // namespace

template <class T>
void filter_on_cpu(const Problem& problem, const T* source, T* target, const Context& context) {
  const int64_t row_taps = max_span(problem.axes[kDepth], 1) * max_span(problem.axes[kHeight], 1);
  if (std::max(row_taps, max_span(problem.axes[kWidth], 1)) > kLongestShortSum) {
    return filter<f64>(problem, row_taps, source, target, context);
  }
  filter<Real<T>>(problem, row_taps, source, target, context);
}

#define MILLRACE_FILTER(T) \
  template void filter_on_cpu(const Problem&, const T*, T*, const Context&);
MILLRACE_FOR_FILTERED_TYPES(MILLRACE_FILTER)

}  // namespace millrace::resize
