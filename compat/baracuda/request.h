// One call of a flat symbol, carried out through the C ABI.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "millrace/millrace.h"

namespace millrace::baracuda {

enum class Verb : uint8_t { kRun, kCanImplement };

struct Request {
  millrace_dtype dtype;
  Verb verb;
  void* workspace = nullptr;
  size_t workspace_bytes = 0;
  void* stream = nullptr;
};

// A dense tensor and its shape. It is on the CPU, where checking needs no device, until it is run.
class Dense {
 public:
  Dense(millrace_dtype dtype, const void* data, std::span<const int64_t> shape);
  Dense(const Dense&) = delete;
  Dense& operator=(const Dense&) = delete;

  [[nodiscard]] millrace_tensor* get() { return &tensor_; }

 private:
  std::array<int64_t, 4> shape_{};
  millrace_tensor tensor_{};
};

// Moves the tensors to the current device, and supplies a workspace for as long as it lives.
class Execution {
 public:
  explicit Execution(const Request& request);
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;
  ~Execution();

  [[nodiscard]] static int32_t place(std::span<millrace_tensor* const> tensors);
  [[nodiscard]] int32_t reserve(size_t bytes);
  [[nodiscard]] const millrace_exec* get() const { return &exec_; }

 private:
  millrace_exec exec_ = MILLRACE_EXEC_INIT;
  void* owned_ = nullptr;
};

bool is_empty(const millrace_tensor* tensor);

// `written` counts the tensors, at the end, that the op writes. Those left out are null.
template <class Run, class Size, class Options, class... Tensors>
int32_t submit(const Request& request, Run run, Size workspace_size, size_t written,
               const Options& options, Tensors... given) {
  const std::array<millrace_tensor*, sizeof...(given)> tensors{given...};
  size_t bytes = 0;
  int32_t status = workspace_size(given..., &options, nullptr, &bytes);
  if (status != MILLRACE_STATUS_SUCCESS || request.verb == Verb::kCanImplement) return status;

  bool has_work = false;
  for (const millrace_tensor* output : std::span(tensors).last(written))
    has_work |= !is_empty(output);
  if (!has_work) return MILLRACE_STATUS_SUCCESS;

  Execution execution(request);
  status = Execution::place(tensors);
  if (status == MILLRACE_STATUS_SUCCESS)
    status = workspace_size(given..., &options, execution.get(), &bytes);
  if (status == MILLRACE_STATUS_SUCCESS) status = execution.reserve(bytes);
  if (status == MILLRACE_STATUS_SUCCESS) status = run(given..., &options, execution.get());
  return status == MILLRACE_STATUS_NO_DEVICE ? MILLRACE_STATUS_LAUNCH_FAILURE : status;
}

}  // namespace millrace::baracuda
