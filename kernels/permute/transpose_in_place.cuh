// transpose_in_place on CUDA. The kernels are compiled once, for all ops and dtypes.
#pragma once

#include "kernels.h"
#include "plan.h"
#include "tuning.h"

namespace millrace::permute {

template <class T>
Status run_cuda(const TransposeInPlaceArgs& args, const TransposeInPlacePlan& plan,
                const Context& context) {
  using enum TransposeInPlacePlan::Method;
  void* const matrix = args.matrix.data;
  if (plan.method == kNothing) return {};
  if (args.matrix.count() <= most_turned_elements(args.matrix.element_bytes))
    return turn_in_one_block(args.matrix, context);
  if (plan.method == kSwap)
    return swap_tiles(make_transfer(plan.transpose, matrix, matrix), context);
  return bounce(args.matrix, context.at(plan.spare), context);
}

}  // namespace millrace::permute
