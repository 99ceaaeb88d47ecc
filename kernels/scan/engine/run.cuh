// One thread's serial walk over its run: a stretch of one line, in shared memory.
#pragma once

#include "transfer.cuh"

namespace millrace::scan {

// Elements in visiting order.
template <class T, class Step>
struct Cursor {
  T* at;
  Step step;

  MILLRACE_DEVICE T& next() {
    T& element = *at;
    at += step;
    return element;
  }
};

template <class Op>
struct Run {
  Cursor<typename Op::Input, int> input;
  int count;
  int64_t position;  // of the first element, along the axis
  int direction;     // 1 or -1
  bool in_words;     // whether it is contiguous, and its results stay in shared memory
};

// Where a run's results go: in shared memory with an int Step, and in global memory otherwise.
template <class Op, class Step>
struct Results {
  Cursor<typename Op::Output, Step> output;
  Cursor<int64_t, Step> indices;
};

// The word with its elements of kBytes in visiting order. Doing it twice restores them.
template <int kBytes>
MILLRACE_DEVICE Vec<u32, 4> in_visiting_order(const Vec<u32, 4>& word, int direction) {
  constexpr int kMirror = kBytes <= 4 ? 3 : kBytes == 8 ? 2 : 0;
  constexpr unsigned kReversed = kBytes == 1 ? 0x4567 : kBytes == 2 ? 0x5476 : 0x7654;
  Vec<u32, 4> ordered;
  MILLRACE_UNROLL
  for (int i = 0; i < 4; ++i) {
    ordered[i] = __byte_perm(word[i], word[i ^ kMirror], direction > 0 ? 0x3210 : kReversed);
  }
  return ordered;
}

// Feeds a run's values to `visit` in order, and with kWrites stores what it returns. Alignment
// decides which elements are read as words, and has no say in the order.
template <bool kWrites, class Op, class Step, class Visit>
MILLRACE_DEVICE void walk(const Op& op, Run<Op> run, [[maybe_unused]] Results<Op, Step> results,
                          Visit visit) {
  using Input = typename Op::Input;
  const auto step = [&](const Input& input) {
    [[maybe_unused]] const auto result = visit(load_at(op, input, run.position));
    run.position += run.direction;
    if constexpr (kWrites) {
      results.output.next() = op.store(result);
      if constexpr (Indexed<Op>) results.indices.next() = op.index(result);
    }
  };

  if constexpr (scans_words(kSizesOf<Op>) && alignof(Input) == sizeof(Input) &&
                std::is_same_v<Step, int>) {
    constexpr int kItems = kVecSize<Input>;
    if (run.in_words) {
      const int lowest = run.direction > 0 ? 0 : 1 - kItems;  // of a word, from its first visited
#pragma unroll 1
      for (; run.count > 0 && phase_of(run.input.at + lowest) != 0; --run.count) {
        step(run.input.next());
      }
      // Each word is read while the one before it is worked on.
      const auto word_at = [&](int items) {
        return reinterpret_cast<u32*>(run.input.at + lowest + run.direction * items);
      };
      Vec<u32, 4> ahead{};
      if (run.count >= kItems) ahead = load<4>(word_at(0));
#pragma unroll 1
      for (; run.count >= kItems; run.count -= kItems, run.input.at += run.direction * kItems) {
        const auto inputs =
            bit_cast<Vec<Input, kItems>>(in_visiting_order<sizeof(Input)>(ahead, run.direction));
        if (run.count >= 2 * kItems) ahead = load<4>(word_at(kItems));
        [[maybe_unused]] Vec<typename Op::Output, kItems> outputs;
        MILLRACE_UNROLL
        for (int i = 0; i < kItems; ++i) {
          [[maybe_unused]] const auto result = visit(op.load(inputs[i]));
          if constexpr (kWrites) outputs[i] = op.store(result);
        }
        if constexpr (kWrites) {
          store(word_at(0),
                in_visiting_order<sizeof(Input)>(bit_cast<Vec<u32, 4>>(outputs), run.direction));
        }
      }
      if constexpr (kWrites)
        results.output.at = reinterpret_cast<typename Op::Output*>(run.input.at);
    }
  }

  // Results may overwrite inputs, so the compiler cannot move loads ahead of stores by itself.
  constexpr int kBatch = !kIsCheap<Op> ? 2 : sizeof(Input) < 4 ? 8 : 4;
#pragma unroll 1
  for (; run.count >= kBatch; run.count -= kBatch) {
    Input inputs[kBatch];
    MILLRACE_UNROLL
    for (Input& input : inputs) input = run.input.next();
    MILLRACE_UNROLL
    for (const Input& input : inputs) step(input);
  }
#pragma unroll 1
  for (; run.count > 0; --run.count) step(run.input.next());
}

template <class Op>
MILLRACE_DEVICE typename Op::Value reduce_run(const Op& op, const Run<Op>& run) {
  auto total = op.identity();
  walk<false>(op, run, Results<Op, int>{},
              [&](const auto& value) { return total = op.combine(total, value); });
  return total;
}

// Writes the run's results, given all that came before it, and returns the line's total so far.
template <class Op, class Step, class Value = typename Op::Value>
MILLRACE_DEVICE Value scan_run(const Op& op, const Run<Op>& run, const Results<Op, Step>& results,
                               const Value& prefix, bool exclusive) {
  // A float's terms are gathered apart from the prefix, which could round each of them away.
  constexpr bool kApart = std::is_floating_point_v<Value> && !HasTotal<Op>;
  const auto whole = [&](const Value& value) { return kApart ? op.combine(prefix, value) : value; };
  Value running = kApart ? op.identity() : prefix;
  walk<true>(op, run, results, [&](const Value& value) {
    const Value before = running;
    running = op.combine(running, value);
    return whole(exclusive ? before : running);
  });
  return whole(running);
}

}  // namespace millrace::scan
