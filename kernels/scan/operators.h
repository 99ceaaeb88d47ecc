// The library's five operators, for both devices.
#pragma once

#include <cmath>
#include <limits>

#include "../../generated/scan/args.h"
#include "../core/element.h"
#include "engine/operator.h"

namespace millrace::scan {

// The type of `initial` and `final`.
template <class Out>
using Accumulator = std::conditional_t<kIsHalf<Out>, f32, Out>;

template <class T>
using Bits = std::conditional_t<sizeof(T) == 8, u64, u32>;

// Unsigned in place of signed integers, so that they wrap.
template <class T>
using Wrapping = std::conditional_t<kIsFloat<T>, T, Bits<T>>;

template <class T, class Out>
struct Arithmetic {
  using Input = T;
  using Output = Out;
  using Value = Wrapping<Accumulator<Out>>;

  [[nodiscard]] MILLRACE_HOST_DEVICE Value load(T x) const { return static_cast<Value>(widen(x)); }
  [[nodiscard]] MILLRACE_HOST_DEVICE Out store(Value x) const { return narrow<Out>(x); }
};

template <class T, class Out>
struct Sum : Arithmetic<T, Out> {
  using Value = typename Arithmetic<T, Out>::Value;

  [[nodiscard]] MILLRACE_HOST_DEVICE Value identity() const { return 0; }
  [[nodiscard]] MILLRACE_HOST_DEVICE Value combine(Value a, Value b) const { return a + b; }
};

template <class T, class Out>
struct Product : Arithmetic<T, Out> {
  using Value = typename Arithmetic<T, Out>::Value;

  [[nodiscard]] MILLRACE_HOST_DEVICE Value identity() const { return 1; }
  [[nodiscard]] MILLRACE_HOST_DEVICE Value combine(Value a, Value b) const { return a * b; }
};

// Max, and min too: flipping a float's sign bit, or all of an integer's bits, reverses their order
// exactly, so one kernel serves both.
template <class T, class Out>
struct Extremum {
  using Input = T;
  using Output = Out;
  using Total = Accumulator<Out>;
  using Value = Total;

  static constexpr Bits<Total> kReversal = ~Bits<Total>{}
                                           << (kIsFloat<Total> ? 8 * sizeof(Total) - 1 : 0);
  static constexpr Value kLowest = kIsFloat<Total> ? -std::numeric_limits<Total>::infinity()
                                                   : std::numeric_limits<Total>::lowest();

  Bits<Total> flip;  // 0 for max, kReversal for min

  // The later of equals wins, and so does the later NaN.
  MILLRACE_HOST_DEVICE static bool wins(Value next, Value so_far) {
    if constexpr (kIsFloat<Total>) {
      return next >= so_far || std::isnan(next);
    } else {
      return next >= so_far;
    }
  }

  [[nodiscard]] MILLRACE_HOST_DEVICE Value identity() const { return kLowest; }
  [[nodiscard]] MILLRACE_HOST_DEVICE Value combine(Value so_far, Value next) const {
    return wins(next, so_far) ? next : so_far;
  }
  [[nodiscard]] MILLRACE_HOST_DEVICE Value load_total(Total x) const {
    return bit_cast<Value>(bit_cast<Bits<Total>>(x) ^ flip);
  }
  [[nodiscard]] MILLRACE_HOST_DEVICE Total store_total(Value x) const { return load_total(x); }
  [[nodiscard]] MILLRACE_HOST_DEVICE Value load(T x) const { return load_total(widen(x)); }
  [[nodiscard]] MILLRACE_HOST_DEVICE Out store(Value x) const {
    return narrow<Out>(store_total(x));
  }
};

template <class T, class Out>
struct IndexedExtremum {
  using Input = T;
  using Output = Out;
  using Total = Accumulator<Out>;
  struct Value {
    Total key;
    int64_t index;  // -1 for the identity and for `initial`
  };

  Extremum<T, Out> keys;

  [[nodiscard]] MILLRACE_HOST_DEVICE Value identity() const { return {keys.identity(), -1}; }
  [[nodiscard]] MILLRACE_HOST_DEVICE Value combine(Value so_far, Value next) const {
    // The identity must not take the index from an element that equals it.
    const bool is_padding = next.index < 0 && so_far.index >= 0;
    return keys.wins(next.key, so_far.key) && !is_padding ? next : so_far;
  }
  [[nodiscard]] MILLRACE_HOST_DEVICE Value load_total(Total x) const {
    return {keys.load_total(x), -1};
  }
  [[nodiscard]] MILLRACE_HOST_DEVICE Total store_total(Value x) const {
    return keys.store_total(x.key);
  }
  [[nodiscard]] MILLRACE_HOST_DEVICE Value load(T x, int64_t position) const {
    return {keys.load(x), position};
  }
  [[nodiscard]] MILLRACE_HOST_DEVICE Out store(Value x) const { return keys.store(x.key); }
  [[nodiscard]] MILLRACE_HOST_DEVICE int64_t index(Value x) const { return x.index; }
};

// Carries the sum of exponentials as exp(peak) (1 + rest). Combining then takes no logarithm, and
// terms far below the peak are not rounded away.
template <class T, class Out>
struct LogSumExp {
  using Input = T;
  using Output = Out;
  using Total = Accumulator<Out>;
  struct Value {
    Total peak;
    Total rest;
  };

  static constexpr Total kLogOfZero = -std::numeric_limits<Total>::infinity();

  [[nodiscard]] MILLRACE_HOST_DEVICE Value identity() const { return {kLogOfZero, 0}; }
  [[nodiscard]] MILLRACE_HOST_DEVICE Value combine(Value a, Value b) const {
    const Value high = a.peak < b.peak ? b : a;
    const Total low_rest = a.peak < b.peak ? a.rest : b.rest;
    // Equal infinities are no distance apart. A NaN reaches `rest`, and stays there.
    const Total distance = a.peak == b.peak ? 0 : std::abs(a.peak - b.peak);
    return {high.peak, high.rest + (1 + low_rest) * std::exp(-distance)};
  }
  [[nodiscard]] MILLRACE_HOST_DEVICE Value load_total(Total x) const { return {x, 0}; }
  [[nodiscard]] MILLRACE_HOST_DEVICE Total store_total(Value x) const {
    return x.peak + std::log1p(x.rest);
  }
  [[nodiscard]] MILLRACE_HOST_DEVICE Value load(T x) const { return load_total(widen(x)); }
  [[nodiscard]] MILLRACE_HOST_DEVICE Out store(Value x) const {
    return narrow<Out>(store_total(x));
  }
};

// Returns visit(op) for the operator that `args` ask for.
template <class T, class Out, class Visit>
auto with_operator(const ScanArgs& args, Visit visit) {
  if (args.combine == Combine::kSum) return visit(Sum<T, Out>{});
  if (args.combine == Combine::kProd) return visit(Product<T, Out>{});
  if constexpr (kIsFloat<T>) {
    if (args.combine == Combine::kLogsumexp) return visit(LogSumExp<T, Out>{});
  }
  const Extremum<T, Out> keys{args.combine == Combine::kMin ? Extremum<T, Out>::kReversal : 0};
  return args.indices.present ? visit(IndexedExtremum<T, Out>{keys}) : visit(keys);
}

template <class Op>
Buffers<Op> buffers_of(const ScanArgs& args) {
  return {.input = args.input.as<typename Op::Input>(),
          .output = args.output.as<typename Op::Output>(),
          .indices = args.indices.as<int64_t>(),
          .initial = args.initial.as<TotalOf<Op>>(),
          .final = args.final.as<TotalOf<Op>>()};
}

}  // namespace millrace::scan
