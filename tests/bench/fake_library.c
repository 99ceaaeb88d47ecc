// A library with known faults, which also shows the tests what the harness hands it.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "millrace/millrace.h"

typedef const millrace_tensor* Tensor;

static size_t bytes_of(Tensor tensor) {
  size_t bytes = tensor->dtype.bits / 8;
  for (int axis = 0; axis < tensor->ndim; ++axis) bytes *= (size_t)tensor->shape[axis];
  return bytes;
}

// Writes the tensor's address and elements to the file that DUMP names.
static int32_t dump(Tensor tensor) {
  const char* path = getenv("DUMP");
  FILE* file = path ? fopen(path, "wb") : NULL;
  if (file == NULL) return MILLRACE_STATUS_LAUNCH_FAILURE;
  fwrite((const void*)&tensor->data, sizeof tensor->data, 1, file);
  fwrite(tensor->data, 1, bytes_of(tensor), file);
  return fclose(file);
}

const char* millrace_version(void) { return "0.0.0"; }

int32_t millrace_cuda_device_count(char* reason, size_t reason_bytes) {
  snprintf(reason, reason_bytes, "this library is a fake");
  return 0;
}

// Leaves the last byte unwritten.
int32_t millrace_permute_run(Tensor input, Tensor output, const millrace_permute_options* options,
                             const millrace_exec* exec) {
  memcpy(output->data, input->data, bytes_of(input) - 1);
  return 0;
}

int32_t millrace_permute_workspace_size(Tensor input, Tensor output,
                                        const millrace_permute_options* options,
                                        const millrace_exec* exec, size_t* bytes) {
  *bytes = 0;
  return 0;
}

int32_t millrace_bincount_run(Tensor samples, Tensor weights, Tensor counts,
                              const millrace_bincount_options* options, const millrace_exec* exec) {
  return dump(samples);
}

int32_t millrace_bincount_workspace_size(Tensor samples, Tensor weights, Tensor counts,
                                         const millrace_bincount_options* options,
                                         const millrace_exec* exec, size_t* bytes) {
  *bytes = 0;
  return 0;
}

int32_t millrace_grid_sample_run(Tensor input, Tensor grid, Tensor output,
                                 const millrace_grid_sample_options* options,
                                 const millrace_exec* exec) {
  return dump(grid);
}

int32_t millrace_grid_sample_workspace_size(Tensor input, Tensor grid, Tensor output,
                                            const millrace_grid_sample_options* options,
                                            const millrace_exec* exec, size_t* bytes) {
  *bytes = 0;
  return 0;
}
