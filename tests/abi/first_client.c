// A program built against the first header, which every later library must serve. It calls each of
// that header's functions on the CPU, with options that change the results.
#include <stdio.h>
#include <string.h>

#include "first/millrace.h"

static int failures;

static void expect(int holds, const char* what, int line) {
  failures += !holds;
  if (!holds) printf("FAILED at line %d: %s\n", line, what);
}
#define EXPECT(condition) expect(condition, #condition, __LINE__)

#define ARRAY(type, ...) ((type[]){__VA_ARGS__})
#define COUNT(type, ...) (sizeof ARRAY(type, __VA_ARGS__) / sizeof(type))
#define TENSOR(data, dtype, ...)                   \
  (&(millrace_tensor){data,                        \
                      {MILLRACE_DEVICE_CPU, 0},    \
                      COUNT(int64_t, __VA_ARGS__), \
                      MILLRACE_##dtype,            \
                      ARRAY(int64_t, __VA_ARGS__), \
                      NULL,                        \
                      0})
#define F64(data, ...) TENSOR(data, F64, __VA_ARGS__)
#define VALUES(...) ARRAY(double, __VA_ARGS__)

static int are_near(const double* got, const double* wanted, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    if (!(got[i] - wanted[i] < 1e-12 && wanted[i] - got[i] < 1e-12)) return 0;
  }
  return 1;
}
#define EXPECT_VALUES(got, ...) \
  EXPECT(are_near(got, VALUES(__VA_ARGS__), COUNT(double, __VA_ARGS__)))

static char workspace[1024];
static char message[128];
static millrace_exec exec = MILLRACE_EXEC_INIT;

#define CALL(op, ...)                                                           \
  do {                                                                          \
    size_t bytes = SIZE_MAX;                                                    \
    EXPECT(millrace_##op##_can_implement(__VA_ARGS__, &exec) == 0);             \
    EXPECT(millrace_##op##_workspace_size(__VA_ARGS__, &exec, &bytes) == 0);    \
    EXPECT(bytes <= sizeof workspace);                                          \
    EXPECT(millrace_##op##_run(__VA_ARGS__, &exec) == MILLRACE_STATUS_SUCCESS); \
  } while (0)

// The options of an op, with the fields that are named set and the others zero.
#define OPTIONS(op, ...) \
  (&(millrace_##op##_options){.struct_size = sizeof(millrace_##op##_options), __VA_ARGS__})

static double out[8];

static void resize(void) {
  const millrace_tensor* row = F64(VALUES(0, 4), 1, 1, 2);
  const millrace_tensor* three = F64(out, 1, 1, 3);
  CALL(resize, row, three, &(millrace_resize_options)MILLRACE_RESIZE_OPTIONS_INIT);
  EXPECT_VALUES(out, 0, 0, 4);
  CALL(resize, row, three,
       OPTIONS(resize, .mode = MILLRACE_RESIZE_MODE_LINEAR, .align_corners = 1, .step_count = 1,
               .step = {0.25}));
  EXPECT_VALUES(out, 0, 1, 2);
  CALL(resize, F64(VALUES(7, 0, 0, 14), 1, 1, 4), F64(out, 1, 1, 2),
       OPTIONS(resize, .mode = MILLRACE_RESIZE_MODE_LINEAR, .antialias = 1));
  EXPECT_VALUES(out, 3, 6);
  CALL(resize_backward, F64(VALUES(1, 2, 4), 1, 1, 3), F64(out, 1, 1, 2),
       OPTIONS(resize_backward, .mode = MILLRACE_RESIZE_MODE_NEAREST_EXACT));
  EXPECT_VALUES(out, 1, 6);
}

static void sample(void) {
  const millrace_tensor* image = F64(VALUES(8, 16), 1, 1, 1, 2);
  const millrace_tensor* points = F64(VALUES(0.75, 0, 3, 0), 1, 1, 2, 2);
  const millrace_tensor* two = F64(out, 1, 1, 1, 2);
  CALL(grid_sample, image, points, two, NULL);
  EXPECT_VALUES(out, 12, 0);
  CALL(grid_sample, image, points, two,
       OPTIONS(grid_sample, .padding = MILLRACE_PADDING_BORDER,
               .coordinates = MILLRACE_COORDINATES_PIXEL));
  EXPECT_VALUES(out, 14, 16);
  CALL(grid_sample_backward, F64(VALUES(8, 1), 1, 1, 1, 2), image, points, two,
       F64(out + 2, 1, 1, 2, 2), OPTIONS(grid_sample_backward, .align_corners = 1));
  EXPECT_VALUES(out, 1, 7, 32, 0, 0, 0);

  const millrace_tensor* theta = F64(VALUES(0.5, 0, 0, 0, 1, 0), 1, 2, 3);
  CALL(affine_grid, theta, F64(out, 1, 1, 2, 2), OPTIONS(affine_grid, .align_corners = 1));
  EXPECT_VALUES(out, -0.5, 0, 0.5, 0);
  CALL(affine_grid_backward, points, F64(out, 1, 2, 3), NULL);
  EXPECT_VALUES(out, 1.125, 0, 3.75, 0, 0, 0);
  CALL(warp_affine, image, theta, two, NULL);
  EXPECT_VALUES(out, 10, 14);
  CALL(warp_affine, image, theta, two, OPTIONS(warp_affine, .mode = MILLRACE_SAMPLE_MODE_NEAREST));
  EXPECT_VALUES(out, 8, 16);
}

static void count(void) {
  double samples[] = {1, 2, 5, 3};
  const millrace_tensor* weights = F64(VALUES(1, 10, 100, 1000), 4);
  CALL(minmax, F64(samples, 4), F64(out, 1, 2), NULL);
  EXPECT_VALUES(out, 1, 5);
  CALL(histogram, F64(samples, 4), weights, NULL, NULL, F64(out, 2),
       OPTIONS(histogram, .accumulate = 1, .lower = 2, .upper = 4));
  EXPECT_VALUES(out, 11, 1005);
  CALL(histogramdd, F64(samples, 2, 2), F64(VALUES(1, 10), 2), NULL, NULL, F64(out, 2, 2),
       OPTIONS(histogramdd, .lower_count = 2, .lower = {0, 1}, .upper_count = 2, .upper = {6, 4}));
  EXPECT_VALUES(out, 1, 0, 0, 10);
  CALL(bincount, TENSOR(ARRAY(int32_t, 2, 0, 2, 7), I32, 4), weights, F64(out, 3),
       OPTIONS(bincount, .accumulate = 1));
  EXPECT_VALUES(out, 11, 0, 101);
}

static void scan_and_move(void) {
  const millrace_tensor* matrix = F64(VALUES(1, 2, 3, 4, 5, 6), 2, 3);
  CALL(scan, matrix, F64(VALUES(1, 10), 2), F64(out, 2, 3), NULL, F64(out + 6, 2),
       OPTIONS(scan, .axis = 1, .combine = MILLRACE_COMBINE_PROD, .exclusive = 1, .reverse = 1));
  EXPECT_VALUES(out, 6, 3, 1, 300, 60, 10, 6, 1200);
  CALL(permute, matrix, F64(out, 2, 3), OPTIONS(permute, .perm_count = 2, .perm = {0, 1}));
  EXPECT_VALUES(out, 1, 2, 3, 4, 5, 6);
  CALL(transpose_in_place, F64(out, 2, 3), NULL);
  EXPECT_VALUES(out, 1, 4, 2, 5, 3, 6);
  CALL(select, matrix, F64(out, 2), OPTIONS(select, .axis = 1, .index = -1));
  EXPECT_VALUES(out, 3, 6);

  const int32_t status = millrace_select_run(matrix, F64(out, 2), NULL, &exec);
  EXPECT(status == MILLRACE_STATUS_INVALID_PROBLEM);
  EXPECT(strcmp(millrace_status_name(status), "invalid_problem") == 0);
  EXPECT(strstr(message, "select: ") == message);
}

int main(void) {
  exec.workspace = workspace;
  exec.workspace_bytes = sizeof workspace;
  exec.message = message;
  exec.message_bytes = sizeof message;
  EXPECT(millrace_abi_version() >= MILLRACE_ABI_VERSION);
  EXPECT(strlen(millrace_version()) > 0);
  EXPECT(millrace_cuda_device_count(message, sizeof message) > 0 || strlen(message) > 0);
  resize();
  sample();
  count();
  scan_and_move();
  return failures > 0;
}
