// What the two kernels of a sparse gradient share: the sorted terms, and where their sums go.
#pragma once

#include "../../core/block.cuh"
#include "../../core/overlap.cuh"
#include "../fixed_point.cuh"

namespace millrace::sample {

template <class T>
struct Terms {
  static constexpr u32 kPerThread = tuning::terms_per_thread(sizeof(T));
  static constexpr u32 kPerStripe = tuning::kStripeBytes / sizeof(T);

  SparsePlan plan;
  Layout grad_input;
  Term<Real<T>>* sorted;
  u16* starts;

  Terms(const SparsePlan& sparse, const View& gradient, const Context& context)
      : plan(sparse),
        grad_input(gradient),
        sorted(reinterpret_cast<Term<Real<T>>*>(context.at(sparse.sorted))),
        starts(context.at(sparse.starts)) {}

  [[nodiscard]] MILLRACE_DEVICE Term<Real<T>>* of_image(u32 image) const {
    return sorted + u64{image} * plan.terms;
  }

  // Where each owner's terms start in a batch, and where the last one's end.
  [[nodiscard]] MILLRACE_DEVICE u16* starts_in(u32 image, u32 batch) const {
    return starts + u64{image * plan.batches.value + batch} * (plan.owners.value + 1);
  }

  // The bytes by which an image's first stripe begins before it, so as to begin a line.
  [[nodiscard]] MILLRACE_DEVICE u32 lead(u32 image) const {
    return grad_input.start(image) % kLine;
  }
};

}  // namespace millrace::sample
