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

// Any dtype of DLPack, such as f32, complex64, float8_e5m2 or, for a vector, u8x4.
std::string describe(const Operand& operand) {
  // By DLDataTypeCode. The narrow floats that follow these have their widths in their names.
  constexpr std::array kStems{"i", "u", "f", "opaque", "bf", "complex", "bool"};
  constexpr std::array kNarrowFloats{"float8_e3m4",     "float8_e4m3",     "float8_e4m3b11fnuz",
                                     "float8_e4m3fn",   "float8_e4m3fnuz", "float8_e5m2",
                                     "float8_e5m2fnuz", "float8_e8m0fnu",  "float6_e2m3fn",
                                     "float6_e3m2fn",   "float4_e2m1fn"};
  const millrace_dtype dtype = operand.tensor->dtype;
  if (const DType known = recognise(dtype, false); known != DType::kNone) return name_of(known);
  const std::string lanes = dtype.lanes == 1 ? "" : concat("x", dtype.lanes);
  if (dtype.code < kStems.size()) return concat(kStems[dtype.code], dtype.bits, lanes);
  if (const size_t index = dtype.code - kStems.size(); index < kNarrowFloats.size()) {
    const std::string_view name = kNarrowFloats[index];
    if (name.starts_with(concat("float", dtype.bits, "_"))) return concat(name, lanes);
  }
  return concat("an unknown type of ", dtype.bits, lanes, " bits with DLPack code ", dtype.code);
}

int bytes_of(DType dtype) { return kDTypes[static_cast<int>(dtype) - 1].bits / 8; }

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
    expected += signature.by_width ? concat(bytes_of(allowed[i])) : name_of(allowed[i]);
  }
  if (signature.by_width && !allowed.empty()) expected = "of a type of " + expected + " bytes";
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
