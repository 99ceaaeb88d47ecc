// Matching the tensors' dtypes against the spec's combinations.
#include <algorithm>
#include <vector>

#include "checks.h"

namespace millrace::entry {
namespace {

DType recognise(millrace_dtype dtype, bool by_width) {
  for (const DTypeInfo& info : kDTypes) {
    const bool matches =
        by_width ? info.code == kAnyCode && info.bits == dtype.bits * dtype.lanes
                 : info.code == dtype.code && info.bits == dtype.bits && dtype.lanes == 1;
    if (matches) return info.dtype;
  }
  return DType::kNone;
}

std::string describe(const Operand& operand) {
  const millrace_dtype dtype = operand.tensor->dtype;
  if (const DType known = recognise(dtype, false); known != DType::kNone) return name_of(known);
  return concat("{code ", dtype.code, ", bits ", dtype.bits, ", lanes ", dtype.lanes, "}");
}

// Whether the combination allows the first `count` operands.
bool allows(const Combination& combination, Operands operands, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    const DType dtype = operands[i].view->dtype;
    if (operands[i].present() && (dtype == DType::kNone || dtype != combination.dtypes[i]))
      return false;
  }
  return true;
}

// The dtypes that operand `index` may have, given the first `given` operands.
std::vector<DType> choices(const Signature& signature, Operands operands, size_t index,
                           size_t given) {
  std::vector<DType> result;
  for (const Combination& combination : signature.combinations) {
    const DType dtype = combination.dtypes[index];
    if (dtype != DType::kNone && allows(combination, operands, given) &&
        std::ranges::find(result, dtype) == result.end()) {
      result.push_back(dtype);
    }
  }
  return result;
}

// Blames the first operand that no combination allows.
Status explain(const Signature& signature, Operands operands) {
  size_t index = 0;
  while (std::ranges::any_of(signature.combinations, [&](const Combination& combination) {
    return allows(combination, operands, index + 1);
  })) {
    ++index;
  }
  const std::vector<DType> allowed = choices(signature, operands, index, index);
  std::string expected = allowed.empty() ? "left out" : "";
  for (size_t i = 0; i < allowed.size(); ++i) {
    if (i > 0) expected += i + 1 == allowed.size() ? " or " : ", ";
    append(expected, allowed[i]);
  }
  if (allowed != choices(signature, operands, index, 0)) {
    const char* joint = " with ";
    for (const Operand& earlier : operands.first(index)) {
      if (earlier.present())
        expected += concat(std::exchange(joint, " and "), describe(earlier), " ", earlier.name());
    }
  }
  return unsupported(operands[index].name(), " must be ", expected, ", got ",
                     describe(operands[index]));
}

}  // namespace

Status match_dtypes(const Signature& signature, Operands operands, int& unit) {
  for (const Operand& operand : operands) {
    if (!operand.present()) continue;
    operand.view->dtype = recognise(operand.tensor->dtype, signature.by_width);
    if (operand.parameter->same_dtype_as == kNoIndex) continue;
    const Operand& model = operands[operand.parameter->same_dtype_as];
    if (model.present() &&
        bit_cast<uint32_t>(model.tensor->dtype) != bit_cast<uint32_t>(operand.tensor->dtype)) {
      return invalid(operand.name(), " must be ", describe(model), " like ", model.name(), ", got ",
                     describe(operand));
    }
  }
  for (const Combination& combination : signature.combinations) {
    if (allows(combination, operands, operands.size())) {
      unit = combination.unit;
      return {};
    }
  }
  return explain(signature, operands);
}

}  // namespace millrace::entry
