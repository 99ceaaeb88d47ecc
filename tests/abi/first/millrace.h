// Generated from spec/ by `./run generate`. Do not edit.
//
// Millrace's C ABI. Each op has three functions, which take the same arguments:
//
//   _run             checks the problem, then computes it (CPU) or enqueues it (CUDA)
//   _can_implement   makes the same checks; data pointers may be NULL
//   _workspace_size  makes them too, and gives the bytes that exec->workspace must hold
//
// All return a status and are thread-safe. After statuses 1 to 4 nothing was written or enqueued.
// On CUDA, _run never allocates, synchronises or reads back, so a graph can capture it.
#ifndef MILLRACE_MILLRACE_H_
#define MILLRACE_MILLRACE_H_

#include <stddef.h>
#include <stdint.h>

#define MILLRACE_VERSION "0.1.0"
#define MILLRACE_ABI_VERSION 1

#define MILLRACE_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/// What a call returns.
enum {
  /// The call succeeded.
  MILLRACE_STATUS_SUCCESS = 0,
  /// A data pointer is not aligned to its element.
  MILLRACE_STATUS_MISALIGNED_OPERAND = 1,
  /// A shape, stride, pointer, device or option is wrong.
  MILLRACE_STATUS_INVALID_PROBLEM = 2,
  /// The problem is well formed, but its dtype, device or size is not offered.
  MILLRACE_STATUS_UNSUPPORTED = 3,
  /// The workspace is smaller than the op's workspace size.
  MILLRACE_STATUS_WORKSPACE_TOO_SMALL = 4,
  /// CUDA or the host refused the work. Outputs may be partly written.
  MILLRACE_STATUS_LAUNCH_FAILURE = 5,
  /// There is no usable CUDA device or driver.
  MILLRACE_STATUS_NO_DEVICE = 6
};

/// The kinds of memory, for millrace_device.type.
enum {
  /// Ordinary host memory.
  MILLRACE_DEVICE_CPU = 1,
  /// The memory of a CUDA device.
  MILLRACE_DEVICE_CUDA = 2,
  /// Pinned host memory, which goes with any device.
  MILLRACE_DEVICE_CUDA_HOST = 3,
  /// Managed memory, which goes with any device.
  MILLRACE_DEVICE_CUDA_MANAGED = 13
};

/// Where memory lies. It has the layout of DLPack's DLDevice.
typedef struct millrace_device {
  /// One of the device constants.
  int32_t type;
  /// The CUDA device's ordinal.
  int32_t id;
} millrace_device;

/// The type of an element. It has the layout of DLPack's DLDataType.
typedef struct millrace_dtype {
  /// 0 signed, 1 unsigned, 2 float, 4 bfloat, 5 complex, 6 bool.
  uint8_t code;
  /// The width of one lane.
  uint8_t bits;
  /// 1, except in ops that only move elements.
  uint16_t lanes;
} millrace_dtype;

/// A strided array. It has the layout of DLPack's DLTensor.
typedef struct millrace_tensor {
  /// With byte_offset, the element at index 0. May be NULL when empty.
  void* data;
  /// Where the data lies.
  millrace_device device;
  /// The number of axes.
  int32_t ndim;
  /// The type of an element.
  millrace_dtype dtype;
  /// The size of each axis, in host memory.
  const int64_t* shape;
  /// Each axis's step in elements, in host memory. NULL: compact and row-major.
  const int64_t* strides;
  /// Added to data.
  uint64_t byte_offset;
} millrace_tensor;

/// Where and with what a call runs. NULL means all defaults.
typedef struct millrace_exec {
  /// The size of the caller's struct.
  uint32_t struct_size;
  /// The most CPU threads to use. 0: the library chooses.
  int32_t threads;
  /// A CUstream or cudaStream_t. NULL: the legacy stream.
  void* stream;
  /// Scratch memory on the call's device, with any contents and alignment.
  void* workspace;
  /// Its size.
  size_t workspace_bytes;
  /// Receives the cause of a failure, cut to fit and NUL-terminated. May be NULL.
  char* message;
  /// Its size.
  size_t message_bytes;
  /// Where to run when every tensor is pinned or managed. Zero: the CPU.
  millrace_device device;
} millrace_exec;

#define MILLRACE_EXEC_INIT {sizeof(millrace_exec), 0, NULL, NULL, 0, NULL, 0, {0, 0}}

// Initialisers for millrace_dtype.
#define MILLRACE_BOOL {6, 8, 1}
#define MILLRACE_I8 {0, 8, 1}
#define MILLRACE_I16 {0, 16, 1}
#define MILLRACE_I32 {0, 32, 1}
#define MILLRACE_I64 {0, 64, 1}
#define MILLRACE_U8 {1, 8, 1}
#define MILLRACE_U16 {1, 16, 1}
#define MILLRACE_U32 {1, 32, 1}
#define MILLRACE_U64 {1, 64, 1}
#define MILLRACE_F16 {2, 16, 1}
#define MILLRACE_BF16 {4, 16, 1}
#define MILLRACE_F32 {2, 32, 1}
#define MILLRACE_F64 {2, 64, 1}

/// The library's version, such as "0.1.0".
MILLRACE_API const char* millrace_version(void);

/// The library serves every program whose MILLRACE_ABI_VERSION is at most this.
MILLRACE_API int32_t millrace_abi_version(void);

/// A status's name, such as "invalid_problem"; "unknown" for any other number.
MILLRACE_API const char* millrace_status_name(int32_t status);

/// The number of usable CUDA devices. `reason`, which may be NULL, receives why there is none, or
/// why one was left out.
MILLRACE_API int32_t millrace_cuda_device_count(char* reason, size_t reason_bytes);

// ---- The histogram family ----

/// The options of histogram. Every default is zero.
typedef struct millrace_histogram_options {
  /// The size of the caller's struct.
  uint32_t struct_size;
  /// Adds to the counts instead of overwriting them.
  int32_t accumulate;
  /// The left edge of uniform bins.
  double lower;
  /// Their right edge. Both bounds are zero when range or edges is given.
  double upper;
} millrace_histogram_options;

#define MILLRACE_HISTOGRAM_OPTIONS_INIT {sizeof(millrace_histogram_options), 0, 0, 0}

/// Counts samples into bins, which exactly one of the bounds, range and edges describes.
///
/// @param[in] samples The samples of each histogram.
///     [*batch, n] of f16, bf16, f32, f64, u8, u16, i16, i32, i64.
/// @param[in] weights What each sample adds in place of 1. May be NULL.
///     [*batch, n] of f32, f64.
/// @param[in] range Bounds of uniform bins, as minmax writes them. Equal ends widen by 0.5. May be
/// NULL.
///     [*batch, 1, 2] of f64.
/// @param[in] edges The bins + 1 edges, in increasing order. May be NULL.
///     [E] of f64.
/// @param[out] counts The counts, or with weights their sums.
///     [*batch, bins] of i32, i64, f32, f64.
MILLRACE_API int32_t millrace_histogram_run(
    const millrace_tensor* samples, const millrace_tensor* weights, const millrace_tensor* range,
    const millrace_tensor* edges, const millrace_tensor* counts,
    const millrace_histogram_options* options, const millrace_exec* exec);
MILLRACE_API int32_t millrace_histogram_can_implement(
    const millrace_tensor* samples, const millrace_tensor* weights, const millrace_tensor* range,
    const millrace_tensor* edges, const millrace_tensor* counts,
    const millrace_histogram_options* options, const millrace_exec* exec);
MILLRACE_API int32_t millrace_histogram_workspace_size(
    const millrace_tensor* samples, const millrace_tensor* weights, const millrace_tensor* range,
    const millrace_tensor* edges, const millrace_tensor* counts,
    const millrace_histogram_options* options, const millrace_exec* exec, size_t* bytes);

/// The options of histogramdd. Every default is zero.
typedef struct millrace_histogramdd_options {
  /// The size of the caller's struct.
  uint32_t struct_size;
  /// Adds to the counts instead of overwriting them.
  int32_t accumulate;
  /// Must be zero.
  uint32_t padding0;
  /// How many items of lower are given.
  int32_t lower_count;
  /// The left edge of uniform bins in each dimension.
  double lower[8];
  /// Must be zero.
  uint32_t padding1;
  /// How many items of upper are given.
  int32_t upper_count;
  /// Their right edges. Both lists are empty when range or edges is given.
  double upper[8];
} millrace_histogramdd_options;

#define MILLRACE_HISTOGRAMDD_OPTIONS_INIT \
  {sizeof(millrace_histogramdd_options), 0, 0, 0, {0}, 0, 0, {0}}

/// Counts points into a grid of bins, which exactly one of the bounds, range and edges describes.
///
/// @param[in] samples The points of each histogram.
///     [*batch, n, rank(bins)] of f16, bf16, f32, f64, u8, u16, i16, i32, i64.
/// @param[in] weights What each sample adds in place of 1. May be NULL.
///     [*batch, n] of f32, f64.
/// @param[in] range Bounds of uniform bins, as minmax writes them. Equal ends widen by 0.5. May be
/// NULL.
///     [*batch, rank(bins), 2] of f64.
/// @param[in] edges Each dimension's bins + 1 edges in turn, in increasing order. May be NULL.
///     [E] of f64.
/// @param[out] counts The counts, or with weights their sums.
///     [*batch, *bins] of i32, i64, f32, f64.
MILLRACE_API int32_t millrace_histogramdd_run(
    const millrace_tensor* samples, const millrace_tensor* weights, const millrace_tensor* range,
    const millrace_tensor* edges, const millrace_tensor* counts,
    const millrace_histogramdd_options* options, const millrace_exec* exec);
MILLRACE_API int32_t millrace_histogramdd_can_implement(
    const millrace_tensor* samples, const millrace_tensor* weights, const millrace_tensor* range,
    const millrace_tensor* edges, const millrace_tensor* counts,
    const millrace_histogramdd_options* options, const millrace_exec* exec);
MILLRACE_API int32_t millrace_histogramdd_workspace_size(
    const millrace_tensor* samples, const millrace_tensor* weights, const millrace_tensor* range,
    const millrace_tensor* edges, const millrace_tensor* counts,
    const millrace_histogramdd_options* options, const millrace_exec* exec, size_t* bytes);

/// The options of bincount. Every default is zero.
typedef struct millrace_bincount_options {
  /// The size of the caller's struct.
  uint32_t struct_size;
  /// Adds to the counts instead of overwriting them.
  int32_t accumulate;
} millrace_bincount_options;

#define MILLRACE_BINCOUNT_OPTIONS_INIT {sizeof(millrace_bincount_options), 0}

/// Counts how often each integer from 0 to bins - 1 occurs.
///
/// @param[in] samples The samples of each histogram.
///     [*batch, n] of u8, u16, i32, u32, i64.
/// @param[in] weights What each sample adds in place of 1. May be NULL.
///     [*batch, n] of f32, f64.
/// @param[out] counts The counts, or with weights their sums.
///     [*batch, bins] of i32, i64, f32, f64.
MILLRACE_API int32_t millrace_bincount_run(const millrace_tensor* samples,
                                           const millrace_tensor* weights,
                                           const millrace_tensor* counts,
                                           const millrace_bincount_options* options,
                                           const millrace_exec* exec);
MILLRACE_API int32_t millrace_bincount_can_implement(const millrace_tensor* samples,
                                                     const millrace_tensor* weights,
                                                     const millrace_tensor* counts,
                                                     const millrace_bincount_options* options,
                                                     const millrace_exec* exec);
MILLRACE_API int32_t millrace_bincount_workspace_size(const millrace_tensor* samples,
                                                      const millrace_tensor* weights,
                                                      const millrace_tensor* counts,
                                                      const millrace_bincount_options* options,
                                                      const millrace_exec* exec, size_t* bytes);

/// The options of minmax. Every default is zero.
typedef struct millrace_minmax_options {
  /// The size of the caller's struct.
  uint32_t struct_size;
} millrace_minmax_options;

#define MILLRACE_MINMAX_OPTIONS_INIT {sizeof(millrace_minmax_options)}

/// Finds the smallest and the largest finite sample, or 0 and 1 where there is none.
///
/// @param[in] samples Samples as histogram takes them (D = 1), or points as histogramdd does.
///     [*batch, n, *point] of f16, bf16, f32, f64, u8, u16, i16, i32, u32, i64.
/// @param[out] range The two ends in each dimension.
///     [*batch, D, 2] of f64.
MILLRACE_API int32_t millrace_minmax_run(const millrace_tensor* samples,
                                         const millrace_tensor* range,
                                         const millrace_minmax_options* options,
                                         const millrace_exec* exec);
MILLRACE_API int32_t millrace_minmax_can_implement(const millrace_tensor* samples,
                                                   const millrace_tensor* range,
                                                   const millrace_minmax_options* options,
                                                   const millrace_exec* exec);
MILLRACE_API int32_t millrace_minmax_workspace_size(const millrace_tensor* samples,
                                                    const millrace_tensor* range,
                                                    const millrace_minmax_options* options,
                                                    const millrace_exec* exec, size_t* bytes);

// ---- The permute family ----

/// The options of permute. Every default is zero.
typedef struct millrace_permute_options {
  /// The size of the caller's struct.
  uint32_t struct_size;
  /// How many items of perm are given.
  int32_t perm_count;
  /// The input axis of each output axis; a negative one counts from the end. Empty: the axes
  /// reversed.
  int32_t perm[32];
} millrace_permute_options;

#define MILLRACE_PERMUTE_OPTIONS_INIT {sizeof(millrace_permute_options), 0, {0}}

/// Copies a tensor with its axes reordered, bit for bit.
///
/// @param[in] input The tensor.
///     [*source] of any8, any16, any32, any64, any128.
/// @param[out] output The copy, whose axis i is the input's axis perm[i].
///     [*target] of any8, any16, any32, any64, any128.
MILLRACE_API int32_t millrace_permute_run(const millrace_tensor* input,
                                          const millrace_tensor* output,
                                          const millrace_permute_options* options,
                                          const millrace_exec* exec);
MILLRACE_API int32_t millrace_permute_can_implement(const millrace_tensor* input,
                                                    const millrace_tensor* output,
                                                    const millrace_permute_options* options,
                                                    const millrace_exec* exec);
MILLRACE_API int32_t millrace_permute_workspace_size(const millrace_tensor* input,
                                                     const millrace_tensor* output,
                                                     const millrace_permute_options* options,
                                                     const millrace_exec* exec, size_t* bytes);

/// The options of transpose_in_place. Every default is zero.
typedef struct millrace_transpose_in_place_options {
  /// The size of the caller's struct.
  uint32_t struct_size;
} millrace_transpose_in_place_options;

#define MILLRACE_TRANSPOSE_IN_PLACE_OPTIONS_INIT {sizeof(millrace_transpose_in_place_options)}

/// Turns a dense rows x cols matrix into its dense cols x rows transpose in the same memory.
///
/// @param[in,out] matrix The row-major matrix. A square one needs no workspace.
///     [rows, cols] of any8, any16, any32, any64, any128.
MILLRACE_API int32_t millrace_transpose_in_place_run(
    const millrace_tensor* matrix, const millrace_transpose_in_place_options* options,
    const millrace_exec* exec);
MILLRACE_API int32_t millrace_transpose_in_place_can_implement(
    const millrace_tensor* matrix, const millrace_transpose_in_place_options* options,
    const millrace_exec* exec);
MILLRACE_API int32_t millrace_transpose_in_place_workspace_size(
    const millrace_tensor* matrix, const millrace_transpose_in_place_options* options,
    const millrace_exec* exec, size_t* bytes);

/// The options of select. Every default is zero.
typedef struct millrace_select_options {
  /// The size of the caller's struct.
  uint32_t struct_size;
  /// The axis to index. A negative one counts from the end.
  int32_t axis;
  /// The position along it. A negative one counts from the end.
  int64_t index;
} millrace_select_options;

#define MILLRACE_SELECT_OPTIONS_INIT {sizeof(millrace_select_options), 0, 0}

/// Copies out one index of one axis, bit for bit.
///
/// @param[in] input The tensor.
///     [*outer, B, *inner] of any8, any16, any32, any64, any128.
/// @param[out] output The slice.
///     [*outer, *inner] of any8, any16, any32, any64, any128.
MILLRACE_API int32_t millrace_select_run(const millrace_tensor* input,
                                         const millrace_tensor* output,
                                         const millrace_select_options* options,
                                         const millrace_exec* exec);
MILLRACE_API int32_t millrace_select_can_implement(const millrace_tensor* input,
                                                   const millrace_tensor* output,
                                                   const millrace_select_options* options,
                                                   const millrace_exec* exec);
MILLRACE_API int32_t millrace_select_workspace_size(const millrace_tensor* input,
                                                    const millrace_tensor* output,
                                                    const millrace_select_options* options,
                                                    const millrace_exec* exec, size_t* bytes);

// ---- The resize family ----

/// How an output element is formed from the input. Per axis, I is the input size, O the output size
/// and d the output index.
enum {
  /// The element at d I / O, rounded down.
  MILLRACE_RESIZE_MODE_NEAREST = 0,
  /// The element at (d + 0.5) I / O, rounded down.
  MILLRACE_RESIZE_MODE_NEAREST_EXACT = 1,
  /// Linear interpolation between two elements per axis.
  MILLRACE_RESIZE_MODE_LINEAR = 2,
  /// Keys' cubic over four elements per axis, with A = -0.75 (-0.5 with antialias).
  MILLRACE_RESIZE_MODE_CUBIC = 3,
  /// The mean of the elements that the output element covers.
  MILLRACE_RESIZE_MODE_AREA = 4
};

/// The options of resize. Every default is zero.
typedef struct millrace_resize_options {
  /// The size of the caller's struct.
  uint32_t struct_size;
  /// The filter. Integers other than u8 take the nearest modes only.
  int32_t mode;
  /// Maps the first and last elements onto each other. For linear and cubic only.
  int32_t align_corners;
  /// Widens the filter when shrinking. For linear and cubic without align_corners.
  int32_t antialias;
  /// Must be zero.
  uint32_t padding0;
  /// How many items of step are given.
  int32_t step_count;
  /// Input elements per output element, for each spatial axis. Empty: from the sizes.
  double step[3];
} millrace_resize_options;

#define MILLRACE_RESIZE_OPTIONS_INIT {sizeof(millrace_resize_options), 0, 0, 0, 0, 0, {0}}

/// Resamples the spatial axes of a batch of images to the output's size.
///
/// @param[in] input The images.
///     [N, C, *source] of f16, bf16, f32, f64, u8, bool, i8, i16, u16, i32, u32, i64, u64.
/// @param[out] output The resized images.
///     [N, C, *target] of f16, bf16, f32, f64, u8, bool, i8, i16, u16, i32, u32, i64, u64.
MILLRACE_API int32_t millrace_resize_run(const millrace_tensor* input,
                                         const millrace_tensor* output,
                                         const millrace_resize_options* options,
                                         const millrace_exec* exec);
MILLRACE_API int32_t millrace_resize_can_implement(const millrace_tensor* input,
                                                   const millrace_tensor* output,
                                                   const millrace_resize_options* options,
                                                   const millrace_exec* exec);
MILLRACE_API int32_t millrace_resize_workspace_size(const millrace_tensor* input,
                                                    const millrace_tensor* output,
                                                    const millrace_resize_options* options,
                                                    const millrace_exec* exec, size_t* bytes);

/// The options of resize_backward. Every default is zero.
typedef struct millrace_resize_backward_options {
  /// The size of the caller's struct.
  uint32_t struct_size;
  /// The filter. Integers other than u8 take the nearest modes only.
  int32_t mode;
  /// Maps the first and last elements onto each other. For linear and cubic only.
  int32_t align_corners;
  /// Widens the filter when shrinking. For linear and cubic without align_corners.
  int32_t antialias;
  /// Must be zero.
  uint32_t padding0;
  /// How many items of step are given.
  int32_t step_count;
  /// Input elements per output element, for each spatial axis. Empty: from the sizes.
  double step[3];
} millrace_resize_backward_options;

#define MILLRACE_RESIZE_BACKWARD_OPTIONS_INIT \
  {sizeof(millrace_resize_backward_options), 0, 0, 0, 0, 0, {0}}

/// The gradient of resize with respect to its input, which is its exact adjoint.
///
/// @param[in] grad_output The gradient of the resized images.
///     [N, C, *target] of f16, bf16, f32, f64.
/// @param[out] grad_input The gradient of the images.
///     [N, C, *source] of f16, bf16, f32, f64.
MILLRACE_API int32_t millrace_resize_backward_run(const millrace_tensor* grad_output,
                                                  const millrace_tensor* grad_input,
                                                  const millrace_resize_backward_options* options,
                                                  const millrace_exec* exec);
MILLRACE_API int32_t millrace_resize_backward_can_implement(
    const millrace_tensor* grad_output, const millrace_tensor* grad_input,
    const millrace_resize_backward_options* options, const millrace_exec* exec);
MILLRACE_API int32_t millrace_resize_backward_workspace_size(
    const millrace_tensor* grad_output, const millrace_tensor* grad_input,
    const millrace_resize_backward_options* options, const millrace_exec* exec, size_t* bytes);

// ---- The sample family ----

/// How a value is read at a position between elements.
enum {
  /// Linear interpolation between two elements per axis.
  MILLRACE_SAMPLE_MODE_LINEAR = 0,
  /// The nearest element, with halves rounded to even.
  MILLRACE_SAMPLE_MODE_NEAREST = 1,
  /// Keys' cubic over four elements per axis, with A = -0.75.
  MILLRACE_SAMPLE_MODE_CUBIC = 2
};

/// What lies outside the image.
enum {
  /// Zero.
  MILLRACE_PADDING_ZEROS = 0,
  /// The nearest element of the image.
  MILLRACE_PADDING_BORDER = 1,
  /// The image, mirrored about its edges.
  MILLRACE_PADDING_REFLECTION = 2
};

/// What the grid's numbers mean.
enum {
  /// -1 and 1 are the two edges of the image.
  MILLRACE_COORDINATES_NORMALIZED = 0,
  /// The position itself, in elements.
  MILLRACE_COORDINATES_PIXEL = 1,
  /// An offset from the output's index, in elements.
  MILLRACE_COORDINATES_FLOW = 2
};

/// The options of grid_sample. Every default is zero.
typedef struct millrace_grid_sample_options {
  /// The size of the caller's struct.
  uint32_t struct_size;
  /// The filter.
  int32_t mode;
  /// What lies outside the image.
  int32_t padding;
  /// -1 and 1 are the centres of the corner elements, not their outer edges.
  int32_t align_corners;
  /// What the grid's numbers mean.
  int32_t coordinates;
} millrace_grid_sample_options;

#define MILLRACE_GRID_SAMPLE_OPTIONS_INIT {sizeof(millrace_grid_sample_options), 0, 0, 0, 0}

/// Reads a batch of images at the points of a grid.
///
/// @param[in] input The images.
///     [N, C, *source] of f16, bf16, f32, f64, u8.
/// @param[in] grid The points, in (x, y, z) order.
///     [N, *target, rank(source)] of f16, bf16, f32, f64.
/// @param[out] output The values at the points.
///     [N, C, *target] of f16, bf16, f32, f64, u8.
MILLRACE_API int32_t millrace_grid_sample_run(const millrace_tensor* input,
                                              const millrace_tensor* grid,
                                              const millrace_tensor* output,
                                              const millrace_grid_sample_options* options,
                                              const millrace_exec* exec);
MILLRACE_API int32_t millrace_grid_sample_can_implement(const millrace_tensor* input,
                                                        const millrace_tensor* grid,
                                                        const millrace_tensor* output,
                                                        const millrace_grid_sample_options* options,
                                                        const millrace_exec* exec);
MILLRACE_API int32_t millrace_grid_sample_workspace_size(
    const millrace_tensor* input, const millrace_tensor* grid, const millrace_tensor* output,
    const millrace_grid_sample_options* options, const millrace_exec* exec, size_t* bytes);

/// The options of grid_sample_backward. Every default is zero.
typedef struct millrace_grid_sample_backward_options {
  /// The size of the caller's struct.
  uint32_t struct_size;
  /// The filter.
  int32_t mode;
  /// What lies outside the image.
  int32_t padding;
  /// -1 and 1 are the centres of the corner elements, not their outer edges.
  int32_t align_corners;
  /// What the grid's numbers mean.
  int32_t coordinates;
} millrace_grid_sample_backward_options;

#define MILLRACE_GRID_SAMPLE_BACKWARD_OPTIONS_INIT \
  {sizeof(millrace_grid_sample_backward_options), 0, 0, 0, 0}

/// The gradients of grid_sample with respect to its images and its grid.
///
/// @param[in] grad_output The gradient of the values.
///     [N, C, *target] of f16, bf16, f32, f64.
/// @param[in] input The images.
///     [N, C, *source] of f16, bf16, f32, f64.
/// @param[in] grid The points, in (x, y, z) order.
///     [N, *target, rank(source)] of f16, bf16, f32, f64.
/// @param[out] grad_input The gradient of the images. May be NULL.
///     [N, C, *source] of f16, bf16, f32, f64.
/// @param[out] grad_grid The gradient of the points. May be NULL.
///     [N, *target, rank(source)] of f16, bf16, f32, f64.
MILLRACE_API int32_t millrace_grid_sample_backward_run(
    const millrace_tensor* grad_output, const millrace_tensor* input, const millrace_tensor* grid,
    const millrace_tensor* grad_input, const millrace_tensor* grad_grid,
    const millrace_grid_sample_backward_options* options, const millrace_exec* exec);
MILLRACE_API int32_t millrace_grid_sample_backward_can_implement(
    const millrace_tensor* grad_output, const millrace_tensor* input, const millrace_tensor* grid,
    const millrace_tensor* grad_input, const millrace_tensor* grad_grid,
    const millrace_grid_sample_backward_options* options, const millrace_exec* exec);
MILLRACE_API int32_t millrace_grid_sample_backward_workspace_size(
    const millrace_tensor* grad_output, const millrace_tensor* input, const millrace_tensor* grid,
    const millrace_tensor* grad_input, const millrace_tensor* grad_grid,
    const millrace_grid_sample_backward_options* options, const millrace_exec* exec, size_t* bytes);

/// The options of affine_grid. Every default is zero.
typedef struct millrace_affine_grid_options {
  /// The size of the caller's struct.
  uint32_t struct_size;
  /// -1 and 1 are the centres of the corner elements, not their outer edges.
  int32_t align_corners;
} millrace_affine_grid_options;

#define MILLRACE_AFFINE_GRID_OPTIONS_INIT {sizeof(millrace_affine_grid_options), 0}

/// Writes the normalized grid of a batch of affine transforms.
///
/// @param[in] theta The transforms, from output to input coordinates.
///     [N, rank(target), rank(target)+1] of f16, bf16, f32, f64.
/// @param[out] grid The points, in (x, y, z) order.
///     [N, *target, rank(target)] of f16, bf16, f32, f64.
MILLRACE_API int32_t millrace_affine_grid_run(const millrace_tensor* theta,
                                              const millrace_tensor* grid,
                                              const millrace_affine_grid_options* options,
                                              const millrace_exec* exec);
MILLRACE_API int32_t millrace_affine_grid_can_implement(const millrace_tensor* theta,
                                                        const millrace_tensor* grid,
                                                        const millrace_affine_grid_options* options,
                                                        const millrace_exec* exec);
MILLRACE_API int32_t millrace_affine_grid_workspace_size(
    const millrace_tensor* theta, const millrace_tensor* grid,
    const millrace_affine_grid_options* options, const millrace_exec* exec, size_t* bytes);

/// The options of affine_grid_backward. Every default is zero.
typedef struct millrace_affine_grid_backward_options {
  /// The size of the caller's struct.
  uint32_t struct_size;
  /// -1 and 1 are the centres of the corner elements, not their outer edges.
  int32_t align_corners;
} millrace_affine_grid_backward_options;

#define MILLRACE_AFFINE_GRID_BACKWARD_OPTIONS_INIT \
  {sizeof(millrace_affine_grid_backward_options), 0}

/// The gradient of affine_grid with respect to its transforms.
///
/// @param[in] grad_grid The gradient of the points.
///     [N, *target, rank(target)] of f16, bf16, f32, f64.
/// @param[out] grad_theta The gradient of the transforms.
///     [N, rank(target), rank(target)+1] of f16, bf16, f32, f64.
MILLRACE_API int32_t millrace_affine_grid_backward_run(
    const millrace_tensor* grad_grid, const millrace_tensor* grad_theta,
    const millrace_affine_grid_backward_options* options, const millrace_exec* exec);
MILLRACE_API int32_t millrace_affine_grid_backward_can_implement(
    const millrace_tensor* grad_grid, const millrace_tensor* grad_theta,
    const millrace_affine_grid_backward_options* options, const millrace_exec* exec);
MILLRACE_API int32_t millrace_affine_grid_backward_workspace_size(
    const millrace_tensor* grad_grid, const millrace_tensor* grad_theta,
    const millrace_affine_grid_backward_options* options, const millrace_exec* exec, size_t* bytes);

/// The options of warp_affine. Every default is zero.
typedef struct millrace_warp_affine_options {
  /// The size of the caller's struct.
  uint32_t struct_size;
  /// The filter.
  int32_t mode;
  /// What lies outside the image.
  int32_t padding;
  /// -1 and 1 are the centres of the corner elements, not their outer edges.
  int32_t align_corners;
} millrace_warp_affine_options;

#define MILLRACE_WARP_AFFINE_OPTIONS_INIT {sizeof(millrace_warp_affine_options), 0, 0, 0}

/// grid_sample of affine_grid, with no grid in memory.
///
/// @param[in] input The images.
///     [N, C, *source] of f16, bf16, f32, f64, u8.
/// @param[in] theta The transforms, from output to input coordinates.
///     [N, rank(source), rank(source)+1] of f16, bf16, f32, f64.
/// @param[out] output The values at the points.
///     [N, C, *target] of f16, bf16, f32, f64, u8.
MILLRACE_API int32_t millrace_warp_affine_run(const millrace_tensor* input,
                                              const millrace_tensor* theta,
                                              const millrace_tensor* output,
                                              const millrace_warp_affine_options* options,
                                              const millrace_exec* exec);
MILLRACE_API int32_t millrace_warp_affine_can_implement(const millrace_tensor* input,
                                                        const millrace_tensor* theta,
                                                        const millrace_tensor* output,
                                                        const millrace_warp_affine_options* options,
                                                        const millrace_exec* exec);
MILLRACE_API int32_t millrace_warp_affine_workspace_size(
    const millrace_tensor* input, const millrace_tensor* theta, const millrace_tensor* output,
    const millrace_warp_affine_options* options, const millrace_exec* exec, size_t* bytes);

// ---- The scan family ----

/// The operator of a scan.
enum {
  /// Addition. Integers wrap.
  MILLRACE_COMBINE_SUM = 0,
  /// Multiplication. Integers wrap.
  MILLRACE_COMBINE_PROD = 1,
  /// The smaller value. A NaN sticks.
  MILLRACE_COMBINE_MIN = 2,
  /// The larger value. A NaN sticks.
  MILLRACE_COMBINE_MAX = 3,
  /// log(exp(a) + exp(b)), for floats only.
  MILLRACE_COMBINE_LOGSUMEXP = 4
};

/// The options of scan. Every default is zero.
typedef struct millrace_scan_options {
  /// The size of the caller's struct.
  uint32_t struct_size;
  /// The axis to scan along. A negative one counts from the end.
  int32_t axis;
  /// The operator.
  int32_t combine;
  /// Leaves each value out of its own result, so that the first result is the identity or initial.
  int32_t exclusive;
  /// Visits the values from last to first.
  int32_t reverse;
} millrace_scan_options;

#define MILLRACE_SCAN_OPTIONS_INIT {sizeof(millrace_scan_options), 0, 0, 0, 0}

/// Writes the running sum, product, minimum, maximum or logsumexp along one axis.
///
/// @param[in] input The values.
///     [*outer, B, *inner] of f32, f64, i32, i64, u32, f16, bf16, bool, u8.
/// @param[in] initial Combined in before the first value. May be NULL.
///     [*outer, *inner] of f32, f64, i32, i64, u32.
/// @param[out] output The running results. It may be the input itself.
///     [*outer, B, *inner] of f32, f64, i32, i64, u32, f16, bf16.
/// @param[out] indices For min and max, where each result came from; -1 for the identity or
/// initial. May be NULL.
///     [*outer, B, *inner] of i64.
/// @param[out] final The total, to pass on as the next chunk's initial. May be NULL.
///     [*outer, *inner] of f32, f64, i32, i64, u32.
MILLRACE_API int32_t millrace_scan_run(const millrace_tensor* input, const millrace_tensor* initial,
                                       const millrace_tensor* output,
                                       const millrace_tensor* indices, const millrace_tensor* final,
                                       const millrace_scan_options* options,
                                       const millrace_exec* exec);
MILLRACE_API int32_t millrace_scan_can_implement(
    const millrace_tensor* input, const millrace_tensor* initial, const millrace_tensor* output,
    const millrace_tensor* indices, const millrace_tensor* final,
    const millrace_scan_options* options, const millrace_exec* exec);
MILLRACE_API int32_t millrace_scan_workspace_size(
    const millrace_tensor* input, const millrace_tensor* initial, const millrace_tensor* output,
    const millrace_tensor* indices, const millrace_tensor* final,
    const millrace_scan_options* options, const millrace_exec* exec, size_t* bytes);

// ---- The layout that the library was built for. C99 has no static_assert. ----

#define MILLRACE_ASSERT_SIZE(type, size) \
  typedef char type##_has_its_size[sizeof(type) == (size) ? 1 : -1]
#define MILLRACE_ASSERT_OFFSET(type, field, offset) \
  typedef char type##_has_##field##_in_place[offsetof(type, field) == (offset) ? 1 : -1]

MILLRACE_ASSERT_SIZE(millrace_device, 8);
MILLRACE_ASSERT_OFFSET(millrace_device, id, 4);

MILLRACE_ASSERT_SIZE(millrace_dtype, 4);
MILLRACE_ASSERT_OFFSET(millrace_dtype, bits, 1);
MILLRACE_ASSERT_OFFSET(millrace_dtype, lanes, 2);

MILLRACE_ASSERT_SIZE(millrace_tensor, 48);
MILLRACE_ASSERT_OFFSET(millrace_tensor, device, 8);
MILLRACE_ASSERT_OFFSET(millrace_tensor, ndim, 16);
MILLRACE_ASSERT_OFFSET(millrace_tensor, dtype, 20);
MILLRACE_ASSERT_OFFSET(millrace_tensor, shape, 24);
MILLRACE_ASSERT_OFFSET(millrace_tensor, strides, 32);
MILLRACE_ASSERT_OFFSET(millrace_tensor, byte_offset, 40);

MILLRACE_ASSERT_SIZE(millrace_exec, 56);
MILLRACE_ASSERT_OFFSET(millrace_exec, threads, 4);
MILLRACE_ASSERT_OFFSET(millrace_exec, stream, 8);
MILLRACE_ASSERT_OFFSET(millrace_exec, workspace, 16);
MILLRACE_ASSERT_OFFSET(millrace_exec, workspace_bytes, 24);
MILLRACE_ASSERT_OFFSET(millrace_exec, message, 32);
MILLRACE_ASSERT_OFFSET(millrace_exec, message_bytes, 40);
MILLRACE_ASSERT_OFFSET(millrace_exec, device, 48);

MILLRACE_ASSERT_SIZE(millrace_histogram_options, 24);
MILLRACE_ASSERT_OFFSET(millrace_histogram_options, accumulate, 4);
MILLRACE_ASSERT_OFFSET(millrace_histogram_options, lower, 8);
MILLRACE_ASSERT_OFFSET(millrace_histogram_options, upper, 16);

MILLRACE_ASSERT_SIZE(millrace_histogramdd_options, 152);
MILLRACE_ASSERT_OFFSET(millrace_histogramdd_options, accumulate, 4);
MILLRACE_ASSERT_OFFSET(millrace_histogramdd_options, padding0, 8);
MILLRACE_ASSERT_OFFSET(millrace_histogramdd_options, lower_count, 12);
MILLRACE_ASSERT_OFFSET(millrace_histogramdd_options, lower, 16);
MILLRACE_ASSERT_OFFSET(millrace_histogramdd_options, padding1, 80);
MILLRACE_ASSERT_OFFSET(millrace_histogramdd_options, upper_count, 84);
MILLRACE_ASSERT_OFFSET(millrace_histogramdd_options, upper, 88);

MILLRACE_ASSERT_SIZE(millrace_bincount_options, 8);
MILLRACE_ASSERT_OFFSET(millrace_bincount_options, accumulate, 4);

MILLRACE_ASSERT_SIZE(millrace_minmax_options, 4);

MILLRACE_ASSERT_SIZE(millrace_permute_options, 136);
MILLRACE_ASSERT_OFFSET(millrace_permute_options, perm_count, 4);
MILLRACE_ASSERT_OFFSET(millrace_permute_options, perm, 8);

MILLRACE_ASSERT_SIZE(millrace_transpose_in_place_options, 4);

MILLRACE_ASSERT_SIZE(millrace_select_options, 16);
MILLRACE_ASSERT_OFFSET(millrace_select_options, axis, 4);
MILLRACE_ASSERT_OFFSET(millrace_select_options, index, 8);

MILLRACE_ASSERT_SIZE(millrace_resize_options, 48);
MILLRACE_ASSERT_OFFSET(millrace_resize_options, mode, 4);
MILLRACE_ASSERT_OFFSET(millrace_resize_options, align_corners, 8);
MILLRACE_ASSERT_OFFSET(millrace_resize_options, antialias, 12);
MILLRACE_ASSERT_OFFSET(millrace_resize_options, padding0, 16);
MILLRACE_ASSERT_OFFSET(millrace_resize_options, step_count, 20);
MILLRACE_ASSERT_OFFSET(millrace_resize_options, step, 24);

MILLRACE_ASSERT_SIZE(millrace_resize_backward_options, 48);
MILLRACE_ASSERT_OFFSET(millrace_resize_backward_options, mode, 4);
MILLRACE_ASSERT_OFFSET(millrace_resize_backward_options, align_corners, 8);
MILLRACE_ASSERT_OFFSET(millrace_resize_backward_options, antialias, 12);
MILLRACE_ASSERT_OFFSET(millrace_resize_backward_options, padding0, 16);
MILLRACE_ASSERT_OFFSET(millrace_resize_backward_options, step_count, 20);
MILLRACE_ASSERT_OFFSET(millrace_resize_backward_options, step, 24);

MILLRACE_ASSERT_SIZE(millrace_grid_sample_options, 20);
MILLRACE_ASSERT_OFFSET(millrace_grid_sample_options, mode, 4);
MILLRACE_ASSERT_OFFSET(millrace_grid_sample_options, padding, 8);
MILLRACE_ASSERT_OFFSET(millrace_grid_sample_options, align_corners, 12);
MILLRACE_ASSERT_OFFSET(millrace_grid_sample_options, coordinates, 16);

MILLRACE_ASSERT_SIZE(millrace_grid_sample_backward_options, 20);
MILLRACE_ASSERT_OFFSET(millrace_grid_sample_backward_options, mode, 4);
MILLRACE_ASSERT_OFFSET(millrace_grid_sample_backward_options, padding, 8);
MILLRACE_ASSERT_OFFSET(millrace_grid_sample_backward_options, align_corners, 12);
MILLRACE_ASSERT_OFFSET(millrace_grid_sample_backward_options, coordinates, 16);

MILLRACE_ASSERT_SIZE(millrace_affine_grid_options, 8);
MILLRACE_ASSERT_OFFSET(millrace_affine_grid_options, align_corners, 4);

MILLRACE_ASSERT_SIZE(millrace_affine_grid_backward_options, 8);
MILLRACE_ASSERT_OFFSET(millrace_affine_grid_backward_options, align_corners, 4);

MILLRACE_ASSERT_SIZE(millrace_warp_affine_options, 16);
MILLRACE_ASSERT_OFFSET(millrace_warp_affine_options, mode, 4);
MILLRACE_ASSERT_OFFSET(millrace_warp_affine_options, padding, 8);
MILLRACE_ASSERT_OFFSET(millrace_warp_affine_options, align_corners, 12);

MILLRACE_ASSERT_SIZE(millrace_scan_options, 20);
MILLRACE_ASSERT_OFFSET(millrace_scan_options, axis, 4);
MILLRACE_ASSERT_OFFSET(millrace_scan_options, combine, 8);
MILLRACE_ASSERT_OFFSET(millrace_scan_options, exclusive, 12);
MILLRACE_ASSERT_OFFSET(millrace_scan_options, reverse, 16);

#undef MILLRACE_ASSERT_SIZE
#undef MILLRACE_ASSERT_OFFSET

#ifdef __cplusplus
}
#endif

#endif  // MILLRACE_MILLRACE_H_
