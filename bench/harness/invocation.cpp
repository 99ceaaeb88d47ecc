#include "invocation.h"

#include "error.h"

namespace millrace::bench {
namespace {

// A width is passed as an unsigned integer, or as the one DLPack type of 128 bits.
millrace_dtype to_abi(const DType& dtype) {
  const int stand_in = dtype.bits == 128 ? kComplexCode : kUnsignedCode;
  const int code = dtype.code == kAnyCode ? stand_in : dtype.code;
  return {static_cast<uint8_t>(code), static_cast<uint8_t>(dtype.bits), 1};
}

}  // namespace

Invocation::Invocation(const Library& library, const Problem& problem, Machine& machine,
                       std::byte* memory, int threads)
    : op_(*problem.workload.op), run_(library.function(op_, "_run")) {
  for (const Operand& operand : problem.operands) {
    tensors_[operand.position] = {
        .data = memory + operand.place,
        .device = machine.device(),
        .ndim = static_cast<int32_t>(operand.shape.size()),
        .dtype = to_abi(*operand.dtype),
        .shape = operand.shape.data(),
        .strides = operand.strides.data(),
        .byte_offset = 0,
    };
    call_.tensors[operand.position] = &tensors_[operand.position];
  }
  exec_.threads = threads;
  exec_.stream = machine.stream();
  exec_.message = message_.data();
  exec_.message_bytes = message_.size();
  call_.options = problem.options.data();
  call_.exec = &exec_;

  size_t bytes = 0;
  expect_success(op_.workspace_size(library.function(op_, "_workspace_size"), call_, &bytes));
  if (bytes > 0) workspace_ = machine.allocate(static_cast<int64_t>(bytes));
  exec_.workspace = workspace_.get();
  exec_.workspace_bytes = bytes;
}

void Invocation::run() { expect_success(op_.run(run_, call_)); }

void Invocation::expect_success(int32_t status) const {
  if (status != MILLRACE_STATUS_SUCCESS) throw Error("status ", status, ": ", message_.data());
}

}  // namespace millrace::bench
