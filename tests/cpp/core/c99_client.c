/* Compiled as strict C99, to prove that the headers are. */
#include "millrace/baracuda.h"
#include "millrace/millrace.h"

int scan_from_c99(float* sums) {
  float values[3] = {1, 2, 4};
  const int64_t shape[1] = {3};
  millrace_tensor input = {values, {MILLRACE_DEVICE_CPU, 0}, 1, MILLRACE_F32, shape, NULL, 0};
  millrace_tensor output = input;
  millrace_scan_options options = MILLRACE_SCAN_OPTIONS_INIT;
  const millrace_exec exec = MILLRACE_EXEC_INIT;
  output.data = sums;
  options.reverse = 1;
  return millrace_scan_run(&input, NULL, &output, NULL, NULL, &options, &exec);
}
