// Checks of one tensor's shape and strides.
#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "checks.h"

namespace millrace::entry {
namespace {

std::span<const int64_t> strides_of(const Operand& operand) {
  const View& view = *operand.view;
  return {operand.tensor->strides != nullptr ? operand.tensor->strides : view.strides.data(),
          static_cast<size_t>(view.rank)};
}

// Copies the shape, and gives it compact strides.
Status read_shape(const Operand& operand, int max_rank) {
  const millrace_tensor& tensor = *operand.tensor;
  View& view = *operand.view;
  if (tensor.ndim < 0) {
    return invalid(operand.name(), " must have an ndim of 0 or more, got ", tensor.ndim);
  }
  if (tensor.ndim > max_rank) {
    return invalid(operand.name(), " must have at most ", max_rank, " axes, got ", tensor.ndim);
  }
  if (tensor.ndim > 0 && tensor.shape == nullptr) {
    return invalid(operand.name(), " has ", tensor.ndim, " axes, so its shape must not be NULL");
  }
  view.rank = tensor.ndim;
  std::copy_n(tensor.shape, view.rank, view.shape.begin());

  int64_t count = 1;
  for (int axis = view.rank - 1; axis >= 0; --axis) {
    view.strides[axis] = count;
    if (view.shape[axis] < 0) {
      return invalid(operand.name(), " must have no negative size, got ", view.sizes());
    }
    if (__builtin_mul_overflow(count, std::max<int64_t>(view.shape[axis], 1), &count) ||
        count > kMaxExtent) {
      return invalid(operand.name(), " must have at most 2^48 elements, got ", view.sizes());
    }
    view.elements *= view.shape[axis];
  }
  return {};
}

// Takes the caller's strides on the axes where they matter, and finds how far they reach.
Status read_strides(const Operand& operand) {
  View& view = *operand.view;
  if (view.empty()) return {};
  const std::span<const int64_t> strides = strides_of(operand);
  __extension__ using Wide = __int128;
  Wide lowest = 0;
  Wide highest = 0;
  for (int axis = 0; axis < view.rank; ++axis) {
    if (view.shape[axis] == 1) continue;
    view.strides[axis] = strides[axis];
    const Wide reach = Wide{strides[axis]} * (view.shape[axis] - 1);
    if (reach < 0) {
      lowest += reach;
    } else {
      highest += reach;
    }
  }
  if (highest - lowest + 1 > kMaxExtent / std::max(view.element_bytes, 1)) {
    return invalid(operand.name(), " must span at most 2^48 bytes, got shape ", view.sizes(),
                   " with strides ", strides);
  }
  view.lowest_offset = static_cast<int64_t>(lowest);
  view.highest_offset = static_cast<int64_t>(highest);
  return {};
}

// Deciding overlap in general is NP-hard. This finds it whenever two axes suffice to show it, or
// there are more elements than addresses.
bool overlaps_itself(const View& view) {
  if (view.empty() || view.is_dense()) return false;
  if (view.count() > view.span()) return true;
  for (int a = 0; a < view.rank; ++a) {
    if (view.shape[a] == 1) continue;
    if (view.strides[a] == 0) return true;
    for (int b = 0; b < a; ++b) {
      const int64_t common = std::gcd(view.strides[a], view.strides[b]);
      if (std::abs(view.strides[b]) / common < view.shape[a] &&
          std::abs(view.strides[a]) / common < view.shape[b]) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

Status read_layouts(const Signature& signature, Operands operands) {
  for (const Operand& operand : operands) {
    if (!operand.present()) {
      if (operand.parameter->is_optional) continue;
      return invalid(operand.name(), " must be a tensor, got NULL");
    }
    operand.view->present = true;
    operand.view->element_bytes = operand.tensor->dtype.bits * operand.tensor->dtype.lanes / 8;
    MILLRACE_TRY(read_shape(operand, signature.max_rank));
    MILLRACE_TRY(read_strides(operand));
  }
  return {};
}

Status check_outputs_are_distinct(Operands operands) {
  for (const Operand& operand : operands) {
    if (operand.present() && operand.parameter->is_written && overlaps_itself(*operand.view)) {
      return invalid(operand.name(), " must not overlap itself, got shape ", operand.view->sizes(),
                     " with strides ", strides_of(operand));
    }
  }
  return {};
}

}  // namespace millrace::entry
