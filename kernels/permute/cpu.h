// The CPU path. Elements are only moved, so their type makes no difference here.
#pragma once

#include "plan.h"

namespace millrace::permute {

void copy_on_cpu(const Transfer& transfer, const Context& context);
void transpose_square_on_cpu(const View& matrix, const Context& context);

template <class T>
Status run_cpu(const PermuteArgs& args, const PermutePlan& plan, const Context& context) {
  copy_on_cpu(make_transfer(plan.copy, args.input.data, args.output.data), context);
  return {};
}

template <class T>
Status run_cpu(const SelectArgs& args, const SelectPlan& plan, const Context& context) {
  copy_on_cpu(make_transfer(plan.copy, args.input.data, args.output.data), context);
  return {};
}

template <class T>
Status run_cpu(const TransposeInPlaceArgs& args, const TransposeInPlacePlan& plan,
               const Context& context) {
  using enum TransposeInPlacePlan::Method;
  if (plan.method == kSwap) transpose_square_on_cpu(args.matrix, context);
  if (plan.method == kBounce) {
    copy_on_cpu(make_transfer(plan.backup, args.matrix.data, context.at(plan.spare)), context);
    copy_on_cpu(make_transfer(plan.transpose, context.at(plan.spare), args.matrix.data), context);
  }
  return {};
}

}  // namespace millrace::permute
