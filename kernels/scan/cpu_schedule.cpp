#include "cpu_schedule.h"

#include <bit>
#include <vector>

#include "../core/threads.h"

namespace millrace::scan {
namespace {

// Lines that are walked one by one are grouped up to this many elements, to spread a panel's cost.
constexpr int64_t kPanelElements = 4096;
constexpr int64_t kShortestChunk = 256;

class Schedule {
 public:
  Schedule(const Problem& problem, const PanelLoops& loops, int value_bytes)
      : problem_(problem),
        loops_(loops),
        in_lockstep_(problem.inner.size > 1),
        across_(in_lockstep_ ? problem.inner : problem.outer),
        rest_(problem.batch),
        length_(std::max<int64_t>(problem.along.size, 1)),
        width_(
            std::min<int64_t>({in_lockstep_ ? Panel::kMaxWidth : ceil_div(kPanelElements, length_),
                               Panel::kMaxWidth, across_.size})),
        row_bytes_(width_ * value_bytes),
        chunk_(std::max(kShortestChunk,
                        int64_t{1} << std::bit_width(static_cast<uint64_t>(length_)) / 2)),
        chunks_(ceil_div(problem.along.size, chunk_)) {
    if (in_lockstep_) rest_.push(problem.outer.size, problem.outer.strides);
    groups_ = rest_.count() * ceil_div(across_.size, width_);
  }

  void run(const Context& context) const {
    // Two passes pay only when one would leave over half of the threads idle.
    if (chunks_ > 1 && 2 * groups_ < thread_count(context, problem_.lines() * length_)) {
      share_lines(context);
    } else {
      share_groups(context);
    }
  }

 private:
  [[nodiscard]] Panel panel(int64_t group, int64_t chunk) const {
    const int64_t groups_across = ceil_div(across_.size, width_);
    const int64_t line = group % groups_across * width_;
    const int64_t visited = chunk * chunk_;
    Panel panel{.origin = rest_.offsets(group / groups_across),
                .across = across_.strides,
                .along = problem_.along.strides,
                .position = problem_.reverse ? problem_.along.size - 1 - visited : visited,
                .direction = problem_.reverse ? -1 : 1,
                .length = std::min(chunk_, problem_.along.size - visited),
                .width = static_cast<int>(std::min(width_, across_.size - line)),
                .in_lockstep = in_lockstep_,
                .exclusive = problem_.exclusive};
    for (int k = 0; k < kOperands; ++k) {
      panel.origin[k] += line * panel.across[k] + panel.position * panel.along[k];
      panel.along[k] *= panel.direction;
    }
    return panel;
  }

  void share_groups(const Context& context) const {
    parallel_for(context, groups_, width_ * length_, [&](int64_t begin, int64_t end) {
      std::vector<std::byte> carries(row_bytes_);
      for (int64_t group = begin; group < end; ++group) {
        const Panel first = panel(group, 0);
        loops_.start(first, carries.data());
        for (int64_t chunk = 0; chunk < chunks_; ++chunk) {
          loops_.scan(chunk == 0 ? first : panel(group, chunk), carries.data());
        }
        loops_.finish(first, carries.data());
      }
    });
  }

  void share_lines(const Context& context) const {
    std::vector<std::byte> table(groups_ * chunks_ * row_bytes_);
    const auto for_each_panel = [&](auto loop) {
      parallel_for(context, groups_ * chunks_, width_ * chunk_, [&](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i) {
          (loops_.*loop)(panel(i / chunks_, i % chunks_), &table[i * row_bytes_]);
        }
      });
    };

    for_each_panel(&PanelLoops::reduce);
    std::vector<std::byte> carries(row_bytes_);
    for (int64_t group = 0; group < groups_; ++group) {
      const Panel first = panel(group, 0);
      loops_.start(first, carries.data());
      for (int64_t chunk = 0; chunk < chunks_; ++chunk) {
        loops_.skip(first, carries.data(), &table[(group * chunks_ + chunk) * row_bytes_]);
      }
      loops_.finish(first, carries.data());
    }
    for_each_panel(&PanelLoops::scan);
  }

  const Problem& problem_;
  const PanelLoops& loops_;
  bool in_lockstep_;
  Axis across_;           // the axis that a panel spans
  Axes<kOperands> rest_;  // the lines' other axes
  int64_t length_;
  int64_t width_;
  int64_t row_bytes_;  // of a Value for each line of a panel
  int64_t chunk_;
  int64_t chunks_;
  int64_t groups_ = 0;  // of `width_` lines
};

}  // namespace

void run_panels(const Problem& problem, const PanelLoops& loops, int value_bytes,
                const Context& context) {
  Schedule(problem, loops, value_bytes).run(context);
}

}  // namespace millrace::scan
