// What the engine asks of an operator.
#pragma once

#include <concepts>
#include <type_traits>

#include "../../core/portable.h"

namespace millrace::scan {

// An operator is passed to the kernel by value, so it may carry parameters. It names three
// trivially copyable types, Input, Value and Output, and has these const device functions:
//
//   Value identity()                         changes nothing, on either side of combine
//   Value combine(Value so_far, Value next)  associative; it need not commute
//   Value load(Input)
//   Output store(Value)
template <class Op>
concept Operator =
    std::is_trivially_copyable_v<Op> && std::is_trivially_copyable_v<typename Op::Input> &&
    std::is_trivially_copyable_v<typename Op::Value> &&
    std::is_trivially_copyable_v<typename Op::Output> &&
    requires(const Op op, typename Op::Value value) {
      { op.identity() } -> std::same_as<typename Op::Value>;
      { op.combine(value, value) } -> std::same_as<typename Op::Value>;
      { op.store(value) } -> std::same_as<typename Op::Output>;
    };

// An operator that also writes `indices` has `int64_t index(Value)`, and its load is
// `Value load(Input, int64_t position)`, given the element's index along the axis.
template <class Op>
concept Indexed = requires(const Op op, typename Op::Value value) { op.index(value); };

// `initial` and `final` hold Values, unless the operator names a type Total for them, with
// `Value load_total(Total)` and `Total store_total(Value)`.
template <class Op>
concept HasTotal = requires { typename Op::Total; };

template <class Op>
struct TotalType : std::type_identity<typename Op::Value> {};
template <HasTotal Op>
struct TotalType<Op> : std::type_identity<typename Op::Total> {};
template <class Op>
using TotalOf = typename TotalType<Op>::type;

// Whether combining is so quick that loads from shared memory are worth batching.
template <class Op>
inline constexpr bool kIsCheap = std::is_arithmetic_v<typename Op::Value>;

// Element 0 of each operand.
template <class Op>
struct Buffers {
  const typename Op::Input* input = nullptr;
  typename Op::Output* output = nullptr;  // may be the input itself
  int64_t* indices = nullptr;             // for an Indexed operator
  const TotalOf<Op>* initial = nullptr;   // optional
  TotalOf<Op>* final = nullptr;           // optional
};

template <class Op>
MILLRACE_HOST_DEVICE auto load_at(const Op& op, const typename Op::Input& input,
                                  [[maybe_unused]] int64_t position) {
  if constexpr (Indexed<Op>) {
    return op.load(input, position);
  } else {
    return op.load(input);
  }
}

// What a line starts from.
template <class Op>
MILLRACE_HOST_DEVICE auto load_initial(const Op& op, const Buffers<Op>& buffers, int64_t offset) {
  if (buffers.initial == nullptr) return op.identity();
  if constexpr (HasTotal<Op>) {
    return op.load_total(buffers.initial[offset]);
  } else {
    return buffers.initial[offset];
  }
}

template <class Op>
MILLRACE_HOST_DEVICE void store_final([[maybe_unused]] const Op& op, const Buffers<Op>& buffers,
                                      int64_t offset, const typename Op::Value& total) {
  if (buffers.final == nullptr) return;
  if constexpr (HasTotal<Op>) {
    buffers.final[offset] = op.store_total(total);
  } else {
    buffers.final[offset] = total;
  }
}

}  // namespace millrace::scan
