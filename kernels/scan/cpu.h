// The scan's inner loops on the CPU. cpu_schedule.h decides which thread runs them on what.
#pragma once

#include <utility>

#include "../core/status.h"
#include "cpu_schedule.h"
#include "operators.h"
#include "plan.h"

namespace millrace::scan {

// Which of two NaNs an operation returns depends on how the compiler ordered its operands in that
// loop, and the thread count decides which loops run. So every result holds the same NaN.
template <class Value>
Value with_plain_nan(Value value) {
  if constexpr (std::is_floating_point_v<Value>) {
    if (std::isnan(value)) value = std::numeric_limits<Value>::quiet_NaN();
  } else if constexpr (requires { value.rest; }) {
    value.rest = with_plain_nan(value.rest);
  }
  return value;
}

template <class Op>
class LoopsOf final : public PanelLoops {
 public:
  using Value = typename Op::Value;

  LoopsOf(const Op& op, const Buffers<Op>& buffers) : op_(op), buffers_(buffers) {}

  void start(const Panel& panel, void* carries) const override {
    for (int line = 0; line < panel.width; ++line) {
      static_cast<Value*>(carries)[line] =
          load_initial(op_, buffers_, offset(panel, kInitial, line));
    }
  }

  void scan(const Panel& panel, void* carries) const override {
    walk<true>(panel, static_cast<Value*>(carries));
  }

  void reduce(const Panel& panel, void* totals) const override {
    walk<false>(panel, static_cast<Value*>(totals));
  }

  void skip(const Panel& panel, void* carries, void* totals) const override {
    for (int line = 0; line < panel.width; ++line) {
      Value& carry = static_cast<Value*>(carries)[line];
      Value& total = static_cast<Value*>(totals)[line];
      total = std::exchange(carry, op_.combine(carry, total));
    }
  }

  void finish(const Panel& panel, const void* carries) const override {
    for (int line = 0; line < panel.width; ++line) {
      store_final(op_, buffers_, offset(panel, kFinal, line),
                  with_plain_nan(static_cast<const Value*>(carries)[line]));
    }
  }

 private:
  static int64_t offset(const Panel& panel, Operand operand, int64_t line, int64_t step = 0) {
    return panel.origin[operand] + line * panel.across[operand] + step * panel.along[operand];
  }

  template <bool kWrites>
  void walk(const Panel& panel, Value* carries) const {
    if (panel.in_lockstep) return walk_together<kWrites>(panel, op_, buffers_, carries);
    for (int line = 0; line < panel.width; ++line) {
      const Value total = walk_line<kWrites>(panel, op_, buffers_, line, carries[line]);
      carries[line] = kWrites ? op_.combine(carries[line], total) : total;
    }
  }

  // These take copies, which the compiler knows that no store can change.
  template <bool kWrites>
  static void walk_together(const Panel panel, const Op op, const Buffers<Op> buffers,
                            Value* __restrict carries) {
    Value running[Panel::kMaxWidth];
    std::fill_n(running, panel.width, op.identity());
    for (int64_t step = 0; step < panel.length; ++step) {
      for (int line = 0; line < panel.width; ++line) {
        const Value before = running[line];
        running[line] = op.combine(before, read(panel, op, buffers, line, step));
        if constexpr (kWrites) {
          write(panel, op, buffers, line, step,
                op.combine(carries[line], panel.exclusive ? before : running[line]));
        }
      }
    }
    for (int line = 0; line < panel.width; ++line) {
      carries[line] = kWrites ? op.combine(carries[line], running[line]) : running[line];
    }
  }

  // Returns the line's total. Each running value waits for the one before, so a block of them is
  // found first, with nothing else in the loop. Making results of them then vectorises.
  template <bool kWrites>
  static Value walk_line(const Panel panel, const Op op, const Buffers<Op> buffers, int line,
                         const Value carry) {
    constexpr int64_t kBlock = 64;
    Value running = op.identity();
    for (int64_t first = 0; first < panel.length; first += kBlock) {
      const int64_t count = std::min(kBlock, panel.length - first);
      Value prefixes[kBlock + 1];
      prefixes[0] = running;
#pragma GCC unroll 4
      for (int64_t i = 1; i <= count; ++i)
        prefixes[i] = running = op.combine(running, read(panel, op, buffers, line, first + i - 1));
      if constexpr (kWrites) {
        const Value* own = prefixes + (panel.exclusive ? 0 : 1);
        for (int64_t i = 0; i < count; ++i) {
          write(panel, op, buffers, line, first + i, op.combine(carry, own[i]));
        }
      }
    }
    return running;
  }

  static Value read(const Panel& panel, const Op& op, const Buffers<Op>& buffers, int line,
                    int64_t step) {
    return load_at(op, buffers.input[offset(panel, kInput, line, step)],
                   panel.position + step * panel.direction);
  }

  static void write(const Panel& panel, const Op& op, const Buffers<Op>& buffers, int line,
                    int64_t step, const Value& result) {
    buffers.output[offset(panel, kOutput, line, step)] = op.store(with_plain_nan(result));
    if constexpr (Indexed<Op>) {
      buffers.indices[offset(panel, kIndices, line, step)] = op.index(result);
    }
  }

  Op op_;
  Buffers<Op> buffers_;
};

template <class T, class Out>
Status run_cpu(const ScanArgs& args, const ScanPlan& plan, const Context& context) {
  with_operator<T, Out>(args, [&]<class Op>(const Op& op) {
    run_panels(plan.tiling.problem, LoopsOf<Op>(op, buffers_of<Op>(args)),
               sizeof(typename Op::Value), context);
  });
  return {};
}

}  // namespace millrace::scan
