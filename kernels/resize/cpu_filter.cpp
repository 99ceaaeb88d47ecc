// Every filter on the CPU, in both directions. Threads share out the target's rows.
//
// A target row takes two passes: blending whole rows, which vectorises, and filtering along a row,
// which gathers. The gather goes on the side with fewer rows. So shrinking blends source rows and
// filters the blend; enlarging filters source rows, keeps the latest, and blends those.
#include <bit>
#include <limits>
#include <utility>
#include <vector>

#include "../core/threads.h"
#include "../core/wide_vectors.h"
#include "cpu.h"
#include "cpu_rows.h"
#include "cpu_tables.h"

namespace millrace::resize {
namespace {

// A running f32 sum of more terms than this loses too many digits, so it is kept in f64.
constexpr int64_t kLongestShortSum = 1024;

template <class Sum>
struct Filters {
  Table<Sum> depth;
  Table<Sum> height;
  RowFilter<Sum> width;
};

// The elements of a row, in a tensor or in a buffer.
struct RowLayout {
  int64_t width;
  int64_t channels;
  Strides strides;

  [[nodiscard]] int64_t size() const { return width * channels; }
  [[nodiscard]] RowLayout compacted() const {
    return {width, channels, {.spatial = {0, 0, channels}, .channel = 1}};
  }

  // Calls visit(index, offset) for each element, in one flat loop if the row is compact.
  template <class Visit>
  void for_each(Visit visit) const {
    if (has_compact_rows(strides, width, channels)) {
      return with_wide_vectors([visit, count = size()] {
        MILLRACE_INDEPENDENT
        for (int64_t i = 0; i < count; ++i) visit(i, i);
      });
    }
    for (int64_t x = 0; x < width; ++x) {
      for (int64_t c = 0; c < channels; ++c) {
        visit(x * channels + c, x * strides.spatial[kWidth] + c * strides.channel);
      }
    }
  }
};

// A weighted row.
template <class T, class Sum>
struct Term {
  const T* row;
  Sum weight;

  Sum operator[](int64_t offset) const { return weight * static_cast<Sum>(widen(row[offset])); }
};

// Sums weighted rows. It takes them in pairs, which halves the passes over the sums.
template <class T, class Sum>
class Blend {
 public:
  Blend(const RowLayout& layout, Sum* sums) : layout_(layout), sums_(sums) {}

  void add(Term<T, Sum> term) {
    if (++count_ % 2 == 1) {
      held_ = term;
    } else {
      accumulate(count_ == 2, [held = held_, term](int64_t at) { return held[at] + term[at]; });
    }
  }

  void finish() {
    if (count_ == 0) std::fill_n(sums_, layout_.size(), 0);
    if (count_ % 2 == 1) accumulate(count_ == 1, [held = held_](int64_t at) { return held[at]; });
  }

 private:
  [[gnu::noinline]] void accumulate(bool is_first, auto value_at) const {
    if (is_first) {
      layout_.for_each([=, sums = sums_](int64_t i, int64_t at) { sums[i] = value_at(at); });
    } else {
      layout_.for_each([=, sums = sums_](int64_t i, int64_t at) { sums[i] += value_at(at); });
    }
  }

  const RowLayout& layout_;
  Sum* sums_;
  int64_t count_ = 0;
  Term<T, Sum> held_{};
};

// One thread's buffers, and the making of a row with them.
template <class T, class Sum>
class RowMaker {
 public:
  RowMaker(const Problem& problem, const Filters<Sum>& filters, const T* source)
      : filters_(filters),
        source_(source),
        from_{problem.axes[kWidth].sources(), problem.channels, problem.source},
        to_{problem.axes[kWidth].targets(), problem.channels, problem.target},
        kept_layout_(to_.compacted()),
        pitch_(round_up(to_.size() + kSlack, kSlack)),
        source_row_(from_.size() + kSlack),
        target_row_(pitch_) {
    const Axis& depth = problem.axes[kDepth];
    const Axis& height = problem.axes[kHeight];
    if (depth.targets() * height.targets() <= depth.sources() * height.sources()) return;
    kept_slices_ = std::bit_ceil<uint64_t>(max_span(depth, 1));
    kept_rows_ = std::bit_ceil<uint64_t>(max_span(height, 1));
    kept_offsets_.assign(kept_slices_ * kept_rows_, std::numeric_limits<int64_t>::min());
    kept_.resize(kept_offsets_.size() * pitch_);
  }

  void make(const TargetRow& row, T* to) {
    if (kept_.empty()) {
      Blend<T, Sum> blend(from_, source_row_.data());
      for_each_tap(row, [&](int64_t offset, uint64_t /*slot*/, Sum weight) {
        blend.add({source_ + offset, weight});
      });
      blend.finish();
      filters_.width(source_row_.data(), target_row_.data());
    } else {
      Blend<Sum, Sum> blend(kept_layout_, target_row_.data());
      for_each_tap(row, [&](int64_t offset, uint64_t slot, Sum weight) {
        blend.add({filtered(offset, slot), weight});
      });
      blend.finish();
    }
    to_.for_each([to, sums = target_row_.data()](int64_t i, int64_t at) {
      to[at] = narrow<T>(static_cast<Real<T>>(sums[i]));
    });
  }

 private:
  // Calls visit(offset, slot, weight) for each source row. No two of them are kept in one slot.
  void for_each_tap(const TargetRow& row, auto visit) const {
    const auto& strides = from_.strides.spatial;
    for (const auto& z : filters_.depth[row.z]) {
      for (const auto& y : filters_.height[row.y]) {
        visit(row.source_plane + z.source * strides[kDepth] + y.source * strides[kHeight],
              (z.source & (kept_slices_ - 1)) * kept_rows_ + (y.source & (kept_rows_ - 1)),
              z.weight * y.weight);
      }
    }
  }

  // The source row at `offset`, filtered along its width.
  const Sum* filtered(int64_t offset, uint64_t slot) {
    Sum* kept = &kept_[slot * pitch_];
    if (std::exchange(kept_offsets_[slot], offset) != offset && from_.width > 0) {
      from_.for_each([row = source_ + offset, wide = source_row_.data()](int64_t i, int64_t at) {
        wide[i] = static_cast<Sum>(widen(row[at]));
      });
      filters_.width(source_row_.data(), kept);
    }
    return kept;
  }

  const Filters<Sum>& filters_;
  const T* source_;
  RowLayout from_;
  RowLayout to_;
  RowLayout kept_layout_;
  int64_t pitch_;  // of the kept rows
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
  const Filters<Sum> filters{Table<Sum>(axes[kDepth]), Table<Sum>(axes[kHeight]),
                             RowFilter<Sum>(axes[kWidth], problem.channels)};
  const int64_t cost =
      problem.target_row_size() + row_taps * axes[kWidth].sources() * problem.channels;
  parallel_for(context, problem.target_rows(), cost, [&](int64_t begin, int64_t end) {
    RowMaker<T, Sum> maker(problem, filters, source);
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
