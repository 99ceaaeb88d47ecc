// Generated from spec/ by `./run generate`. Do not edit.
#pragma once

#include <array>
#include <cstdint>

namespace millrace {

enum class Code : std::int32_t {
  kSuccess = 0,
  kMisalignedOperand = 1,
  kInvalidProblem = 2,
  kUnsupported = 3,
  kWorkspaceTooSmall = 4,
  kLaunchFailure = 5,
  kNoDevice = 6,
};

constexpr const char* name_of(Code value) {
  switch (value) {
    case Code::kSuccess:
      return "success";
    case Code::kMisalignedOperand:
      return "misaligned_operand";
    case Code::kInvalidProblem:
      return "invalid_problem";
    case Code::kUnsupported:
      return "unsupported";
    case Code::kWorkspaceTooSmall:
      return "workspace_too_small";
    case Code::kLaunchFailure:
      return "launch_failure";
    case Code::kNoDevice:
      return "no_device";
  }
  return "unknown";
}

enum class DType : std::uint8_t {
  kNone,
  kBool,
  kI8,
  kI16,
  kI32,
  kI64,
  kU8,
  kU16,
  kU32,
  kU64,
  kF16,
  kBf16,
  kF32,
  kF64,
  kAny8,
  kAny16,
  kAny32,
  kAny64,
  kAny128,
};

struct DTypeInfo {
  DType dtype;
  const char* name;
  int code;  // DLPack's
  int bits;
};

inline constexpr int kAnyCode = -1;

inline constexpr std::array<DTypeInfo, 18> kDTypes{{
    {DType::kBool, "bool", 6, 8},
    {DType::kI8, "i8", 0, 8},
    {DType::kI16, "i16", 0, 16},
    {DType::kI32, "i32", 0, 32},
    {DType::kI64, "i64", 0, 64},
    {DType::kU8, "u8", 1, 8},
    {DType::kU16, "u16", 1, 16},
    {DType::kU32, "u32", 1, 32},
    {DType::kU64, "u64", 1, 64},
    {DType::kF16, "f16", 2, 16},
    {DType::kBf16, "bf16", 4, 16},
    {DType::kF32, "f32", 2, 32},
    {DType::kF64, "f64", 2, 64},
    {DType::kAny8, "any8", kAnyCode, 8},
    {DType::kAny16, "any16", kAnyCode, 16},
    {DType::kAny32, "any32", kAnyCode, 32},
    {DType::kAny64, "any64", kAnyCode, 64},
    {DType::kAny128, "any128", kAnyCode, 128},
}};

constexpr const char* name_of(DType dtype) {
  return dtype == DType::kNone ? "none" : kDTypes[static_cast<int>(dtype) - 1].name;
}

// The sizes that an older millrace_exec can have.
inline constexpr auto kExecFieldEnds = std::to_array<std::uint32_t>({4, 8, 16, 24, 32, 40, 48, 56});

}  // namespace millrace
