// The path of every call: check against the spec, plan, and run the unit for the dtypes.
#pragma once

#include <algorithm>
#include <exception>

#include "../element.h"
#include "checks.h"
#include "cuda_device.h"
#include "options.h"

#if MILLRACE_CUDA
#define MILLRACE_UNIT(...) {run_cpu<__VA_ARGS__>, run_cuda<__VA_ARGS__>}
#else
#define MILLRACE_UNIT(...) {run_cpu<__VA_ARGS__>, nullptr}
#endif

namespace millrace::entry {

enum class Verb : uint8_t { kRun, kCanImplement, kWorkspaceSize };

// An op compiled for one list of element types.
template <class Args, class Plan>
struct Unit {
  using Run = Status (*)(const Args&, const Plan&, const Context&);

  Run cpu;
  Run cuda;
};

template <class Op>
using Tensors = std::array<const millrace_tensor*, Op::kViews.size()>;

Status read_exec(const millrace_exec* given, millrace_exec& exec);

// Writes "op: message" to the caller's buffer, as far as it fits, and returns the code.
int32_t report(const char* op, Code code, std::string_view message,
               const millrace_exec& exec) noexcept;

bool has_elements_to_write(Operands operands);

// All three verbs go the same way for as long as they can, so they cannot disagree.
template <class Op>
Status dispatch(Verb verb, const Tensors<Op>& tensors, const typename Op::Options* given,
                const millrace_exec& exec, size_t* bytes) {
  constexpr const Signature& kSignature = Op::kSignature;
  static_assert(kSignature.parameters.size() <= kMaxTensors &&
                kSignature.symbols.size() <= kMaxSymbols);
  if (verb == Verb::kWorkspaceSize && bytes == nullptr) return invalid("bytes must not be NULL");

  typename Op::Args args;
  std::array<Operand, Op::kViews.size()> operands;
  for (size_t i = 0; i < operands.size(); ++i) {
    operands[i] = {&kSignature.parameters[i], tensors[i], &(args.*Op::kViews[i])};
  }

  typename Op::Options options{};
  Context context{.device = {}, .stream = exec.stream, .threads = exec.threads};
  int unit = 0;
  MILLRACE_TRY(read_struct("options", given, options, Op::kOptionEnds));
  MILLRACE_TRY(read_layouts(kSignature, operands));
  MILLRACE_TRY(Op::read_options(options, args));
  MILLRACE_TRY(match_dtypes(kSignature, operands, unit));
  MILLRACE_TRY(match_shapes(kSignature, operands, Op::axis(args)));
  MILLRACE_TRY(check_outputs_are_distinct(operands));
  MILLRACE_TRY(place(operands, exec, context.device));

  typename Op::Plan plan{};
  MILLRACE_TRY(make_plan(std::as_const(args), context.device, plan));
  MILLRACE_TRY(bind_data(operands, verb == Verb::kRun));
  const bool has_work = has_elements_to_write(operands);
  const size_t workspace_bytes = has_work ? plan.workspace.bytes() : 0;
  if (verb == Verb::kWorkspaceSize) *bytes = workspace_bytes;
  if (verb != Verb::kRun || !has_work) return {};

  MILLRACE_TRY(bind_workspace(operands, exec, workspace_bytes, context.workspace));
  if (!context.device.is_cuda) return Op::kUnits[unit].cpu(args, plan, context);
  DeviceScope scope;
  MILLRACE_TRY(scope.enter(context.device.ordinal));
  return Op::kUnits[unit].cuda(args, plan, context);
}

template <class Op>
int32_t call(Verb verb, const Tensors<Op>& tensors, const typename Op::Options* options,
             const millrace_exec* given, size_t* bytes = nullptr) noexcept {
  millrace_exec exec{};
  try {
    Status status = read_exec(given, exec);
    if (status.ok()) status = dispatch<Op>(verb, tensors, options, exec, bytes);
    return report(Op::kSignature.name, status.code, status.message, exec);
  } catch (const std::bad_alloc&) {
    return report(Op::kSignature.name, Code::kLaunchFailure, "the host is out of memory", exec);
  } catch (const std::exception& error) {
    return report(Op::kSignature.name, Code::kLaunchFailure, error.what(), exec);
  }
}

}  // namespace millrace::entry
