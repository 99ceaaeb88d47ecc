#include "routes.h"

#include <algorithm>
#include <array>

#include "kernels/sample/plan.h"
#include "tests/fuzz/cards.h"

namespace millrace::testing::sampling {
namespace {

View view_of(const AnyTensor& tensor) {
  const millrace_tensor& descriptor = *tensor.get();
  const auto* type = std::ranges::find_if(kDTypes, [&](const DTypeInfo& info) {
    return info.code == descriptor.dtype.code && info.bits == descriptor.dtype.bits;
  });
  View view{};
  view.present = true;
  view.dtype = type->dtype;
  view.element_bytes = type->bits / 8;
  view.rank = descriptor.ndim;
  view.elements = tensor.count();
  std::copy_n(descriptor.shape, view.rank, view.shape.begin());
  std::copy_n(descriptor.strides, view.rank, view.strides.begin());
  return view;
}

}  // namespace

std::ostream& operator<<(std::ostream& out, Route route) {
  constexpr std::array kNames{"any route", "whole images", "lists of numbers",
                              "parcels",   "the gather",   "the pool",
                              "chains",    "sparse terms", "links"};
  return out << kNames.at(static_cast<size_t>(route));
}

Route route_of(int mode, int padding, const AnyTensor& grad_output, const AnyTensor& grid,
               const AnyTensor& grad_input) {
  sample::GridSampleBackwardArgs args{};
  args.grad_output = view_of(grad_output);
  args.input = args.grad_input = view_of(grad_input);
  args.grid = args.grad_grid = view_of(grid);
  args.mode = static_cast<sample::SampleMode>(mode);
  args.padding = static_cast<sample::Padding>(padding);
  sample::GridSampleBackwardPlan plan;
  if (const Status status = make_plan(args, fuzz::kH100, plan); !status.ok())
    throw std::invalid_argument(status.message);

  if (plan.takes<sample::Chains>()) return Route::kChains;
  if (plan.takes<sample::Linking>()) return Route::kLinks;
  if (plan.takes<sample::SparsePlan>()) return Route::kSparse;
  if (plan.takes<sample::Pooling>()) return Route::kPool;
  if (plan.takes<sample::Gathering>()) return Route::kGather;
  if (plan.batches.has_parcels()) return Route::kParcels;
  return plan.tiles.is_listed ? Route::kNumbers : Route::kWholeImages;
}

}  // namespace millrace::testing::sampling
