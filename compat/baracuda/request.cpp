#include "request.h"

#include <cuda_runtime_api.h>

#include <algorithm>

namespace millrace::baracuda {

Dense::Dense(millrace_dtype dtype, const void* data, std::span<const int64_t> shape) {
  std::ranges::copy(shape, shape_.begin());
  tensor_.data = const_cast<void*>(data);
  tensor_.device = {MILLRACE_DEVICE_CPU, 0};
  tensor_.ndim = static_cast<int32_t>(shape.size());
  tensor_.dtype = dtype;
  tensor_.shape = shape_.data();
}

bool is_empty(const millrace_tensor* tensor) {
  return tensor == nullptr || std::count(tensor->shape, tensor->shape + tensor->ndim, 0) > 0;
}

Execution::Execution(const Request& request) {
  exec_.stream = request.stream;
  exec_.workspace = request.workspace;
  exec_.workspace_bytes = request.workspace == nullptr ? 0 : request.workspace_bytes;
}

Execution::~Execution() {
  if (owned_ != nullptr)
    static_cast<void>(cudaFreeAsync(owned_, static_cast<cudaStream_t>(exec_.stream)));
}

int32_t Execution::place(std::span<millrace_tensor* const> tensors) {
  const auto lacks_data = [](const millrace_tensor* tensor) {
    return !is_empty(tensor) && tensor->data == nullptr;
  };
  if (std::ranges::any_of(tensors, lacks_data)) return MILLRACE_STATUS_INVALID_PROBLEM;
  int ordinal = 0;
  if (cudaGetDevice(&ordinal) != cudaSuccess) return MILLRACE_STATUS_LAUNCH_FAILURE;
  for (millrace_tensor* tensor : tensors) {
    if (tensor != nullptr) tensor->device = {MILLRACE_DEVICE_CUDA, ordinal};
  }
  return MILLRACE_STATUS_SUCCESS;
}

int32_t Execution::reserve(size_t bytes) {
  if (bytes <= exec_.workspace_bytes) return MILLRACE_STATUS_SUCCESS;
  if (cudaMallocAsync(&owned_, bytes, static_cast<cudaStream_t>(exec_.stream)) != cudaSuccess) {
    owned_ = nullptr;
    return MILLRACE_STATUS_LAUNCH_FAILURE;
  }
  exec_.workspace = owned_;
  exec_.workspace_bytes = bytes;
  return MILLRACE_STATUS_SUCCESS;
}

}  // namespace millrace::baracuda
