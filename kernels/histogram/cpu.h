// The CPU path. Only the reading of samples depends on their type; cpu.cpp does the rest.
#pragma once

#include "../core/wide_vectors.h"
#include "plan.h"

namespace millrace::histogram {

// Converts `count` samples that lie `stride` apart, from element `offset` on.
template <class To>
using Convert = void (*)(const void* samples, int64_t offset, int64_t stride, int count, To* to);

template <class T, class To, To kConvert(T)>
void convert(const void* samples, int64_t offset, int64_t stride, int count, To* to) {
  const T* from = static_cast<const T*>(samples) + offset;
  if (stride == 1) {
    for (int i = 0; i < count; ++i) to[i] = kConvert(from[i]);
  } else {
    for (int i = 0; i < count; ++i) to[i] = kConvert(from[i * stride]);
  }
}

// Whichever the problem's rule needs.
struct Conversion {
  Convert<u32> to_keys = nullptr;
  Convert<f64> to_values = nullptr;
};

Status histograms_on_cpu(const Problem& problem, Conversion conversion, const Context& context);

template <class T>
Status run_cpu(const HistogramArgs& args, const Plan& plan, const Context& context) {
  return histograms_on_cpu(bind(plan.problem, args), {.to_values = convert<T, f64, to_f64<T>>},
                           context);
}

template <class T>
Status run_cpu(const HistogramddArgs& args, const Plan& plan, const Context& context) {
  return histograms_on_cpu(bind(plan.problem, args), {.to_values = convert<T, f64, to_f64<T>>},
                           context);
}

template <class T>
Status run_cpu(const BincountArgs& args, const Plan& plan, const Context& context) {
  return histograms_on_cpu(bind(plan.problem, args), {.to_keys = convert<T, u32, integer_key<T>>},
                           context);
}

// Widens `ends` to take in the finite ones of `count` samples.
using Widen = void (*)(const void* samples, int64_t offset, int64_t stride, int64_t count,
                       Ends<f64>& ends);

template <class T>
void widen_ends(const void* samples, int64_t offset, int64_t stride, int64_t count,
                Ends<f64>& ends) {
  // Independent lanes, since the compiler may not reorder comparisons of floats by itself.
  constexpr int kLanes = 32;
  const T* from = static_cast<const T*>(samples) + offset;
  const auto merge = [&](const Ends<T>& found) {
    if (found.lowest > found.highest) return;
    ends.add(static_cast<f64>(found.lowest));
    ends.add(static_cast<f64>(found.highest));
  };

  const int64_t whole = stride == 1 ? count / kLanes * kLanes : 0;
  const auto take_lanes = [&merge, from, whole] {
    std::array<typename Ends<T>::Value, kLanes> lowest;
    std::array<typename Ends<T>::Value, kLanes> highest;
    lowest.fill(Ends<T>{}.lowest);
    highest.fill(Ends<T>{}.highest);
    for (int64_t first = 0; first < whole; first += kLanes) {
#pragma GCC unroll 1
      for (int lane = 0; lane < kLanes; ++lane) {
        Ends<T> found{lowest[lane], highest[lane]};
        found.add(from[first + lane]);
        lowest[lane] = found.lowest;
        highest[lane] = found.highest;
      }
    }
    merge({std::ranges::min(lowest), std::ranges::max(highest)});
  };
  if (whole > 0) with_wide_vectors(take_lanes);

  Ends<T> rest;
  for (int64_t i = whole; i < count; ++i) rest.add(from[i * stride]);
  merge(rest);
}

void minmax_on_cpu(const MinmaxArgs& args, const Columns& columns, Widen widen,
                   const Context& context);

template <class T>
Status run_cpu(const MinmaxArgs& args, const MinmaxPlan& plan, const Context& context) {
  minmax_on_cpu(args, plan.columns, widen_ends<T>, context);
  return {};
}

}  // namespace millrace::histogram
