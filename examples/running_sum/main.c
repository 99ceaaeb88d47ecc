/* A running sum on the CPU. For a GPU, change the device and allocate with cudaMalloc. */
#include <millrace/millrace.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  float values[4] = {1, 2, 4, 8};
  const int64_t shape[1] = {4};
  const millrace_tensor x = {values, {MILLRACE_DEVICE_CPU, 0}, 1, MILLRACE_F32, shape, NULL, 0};

  millrace_scan_options options = MILLRACE_SCAN_OPTIONS_INIT;
  options.combine = MILLRACE_COMBINE_SUM;

  char message[256];
  millrace_exec exec = MILLRACE_EXEC_INIT;
  exec.message = message;
  exec.message_bytes = sizeof message;

  /* input, initial, output (here the input itself), indices, final */
  int32_t status = millrace_scan_workspace_size(&x, NULL, &x, NULL, NULL, &options, &exec,
                                                &exec.workspace_bytes);
  if (status == MILLRACE_STATUS_SUCCESS) {
    exec.workspace = malloc(exec.workspace_bytes);
    status = millrace_scan_run(&x, NULL, &x, NULL, NULL, &options, &exec);
    free(exec.workspace);
  }
  if (status != MILLRACE_STATUS_SUCCESS) {
    fprintf(stderr, "%s: %s\n", millrace_status_name(status), message);
    return 1;
  }
  printf("%g %g %g %g\n", values[0], values[1], values[2], values[3]);
  return 0;
}
