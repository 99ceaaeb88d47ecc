// Checks of where the tensors and the workspace lie.
#include <algorithm>
#include <cstdlib>

#include "checks.h"

namespace millrace::entry {
namespace {

constexpr uint8_t kComplexCode = 5;  // DLPack's kDLComplex

// A complex number or a vector is aligned as its components are.
uintptr_t alignment_of(millrace_dtype dtype) {
  return std::max(dtype.bits / (dtype.code == kComplexCode ? 16 : 8), 1);
}

// Whether every address from the lowest element to the highest belongs to the view.
bool is_full(const View& view) {
  if (view.count() != view.span()) return false;
  // An input that repeats its elements can have gaps however many it has.
  for (int64_t covered = 1; covered < view.count();) {
    int axis = 0;
    while (axis < view.rank && (view.shape[axis] == 1 || std::abs(view.strides[axis]) != covered))
      ++axis;
    if (axis == view.rank) return false;
    covered *= view.shape[axis];
  }
  return true;
}

// The addresses from an operand's lowest byte to just past its highest.
struct Span {
  uintptr_t begin;
  uintptr_t end;
  const View* view = nullptr;  // null for plain bytes

  [[nodiscard]] bool holds(uintptr_t address) const {
    return begin <= address && address < end && (view == nullptr || is_full(*view));
  }
};

Span span_of(const View& view) {
  const auto origin = reinterpret_cast<uintptr_t>(view.data);
  return {origin + view.lowest_offset * view.element_bytes,
          origin + (view.highest_offset + 1) * view.element_bytes, &view};
}

// A span's first and last bytes are always its own, and a full span owns all between.
bool provably_overlap(const Span& a, const Span& b) {
  return a.begin == b.begin || a.end == b.end || a.holds(b.begin) || a.holds(b.end - 1) ||
         b.holds(a.begin) || b.holds(a.end - 1);
}

bool is_same_tensor(const View& a, const View& b) {
  return a.data == b.data && a.dtype == b.dtype &&
         std::equal(a.strides.begin(), a.strides.begin() + a.rank, b.strides.begin());
}

Status bind(const Operand& operand, bool is_run) {
  const millrace_tensor& tensor = *operand.tensor;
  if (operand.view->empty()) return {};
  if (tensor.data == nullptr) {
    return is_run ? invalid(operand.name(), " is not empty, so its data must not be NULL")
                  : Status{};
  }
  // No real address is this high, and below it no sum with an offset can wrap.
  constexpr uintptr_t kAddressLimit = uintptr_t{1} << 63;
  if (tensor.byte_offset > kMaxExtent) {
    return invalid(operand.name(), " must have a byte_offset of at most 2^48, got ",
                   tensor.byte_offset);
  }
  const auto base = reinterpret_cast<uintptr_t>(tensor.data);
  const auto below =
      static_cast<uintptr_t>(-operand.view->lowest_offset * operand.view->element_bytes);
  if (base >= kAddressLimit || base + tensor.byte_offset <= below) {
    return invalid(operand.name(), " must lie inside the address space, got data at ", base);
  }
  const uintptr_t alignment = alignment_of(tensor.dtype);
  if (const uintptr_t excess = (base + tensor.byte_offset) % alignment; excess != 0) {
    return failure(Code::kMisalignedOperand, operand.name(), " must be aligned to ", alignment,
                   " bytes, got an address that is ", excess, " past that");
  }
  operand.view->data = static_cast<std::byte*>(tensor.data) + tensor.byte_offset;
  return {};
}

Status check_overlap(Operands operands) {
  for (int i = 0; i < std::ssize(operands); ++i) {
    const Operand& later = operands[i];
    if (later.view->data == nullptr) continue;
    for (int j = 0; j < i; ++j) {
      const Operand& earlier = operands[j];
      if (earlier.view->data == nullptr) continue;
      if (!later.parameter->is_written && !earlier.parameter->is_written) continue;
      const bool may_be_in_place = later.parameter->in_place_of == j;
      if (may_be_in_place && is_same_tensor(*later.view, *earlier.view)) continue;
      if (provably_overlap(span_of(*later.view), span_of(*earlier.view))) {
        return invalid(
            later.name(), " must not overlap ", earlier.name(),
            may_be_in_place ? ", unless the two have the same data, dtype and strides" : "");
      }
    }
  }
  return {};
}

}  // namespace

Status bind_data(Operands operands, bool is_run) {
  for (const Operand& operand : operands) {
    if (operand.present()) MILLRACE_TRY(bind(operand, is_run));
  }
  return check_overlap(operands);
}

Status bind_workspace(Operands operands, const millrace_exec& exec, size_t needed,
                      std::byte*& aligned) {
  if (needed == 0) return {};
  if (exec.workspace == nullptr) {
    return failure(Code::kWorkspaceTooSmall, "exec.workspace must hold ", needed,
                   " bytes, got NULL");
  }
  if (exec.workspace_bytes < needed) {
    return failure(Code::kWorkspaceTooSmall, "exec.workspace must hold ", needed, " bytes, got ",
                   exec.workspace_bytes);
  }
  const auto begin = reinterpret_cast<uintptr_t>(exec.workspace);
  for (const Operand& operand : operands) {
    if (operand.view->data != nullptr &&
        provably_overlap({begin, begin + needed}, span_of(*operand.view))) {
      return invalid("exec.workspace must not overlap ", operand.name());
    }
  }
  aligned =
      static_cast<std::byte*>(exec.workspace) + (round_up(begin, Workspace::kAlignment) - begin);
  return {};
}

}  // namespace millrace::entry
