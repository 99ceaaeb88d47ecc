// Generated from spec/ by `./run generate`. Do not edit.
//
// The flat, per-dtype symbols of the baracuda kernel library, served by Millrace's kernels. Link
// with -lmillrace_baracuda. Tensors are dense NCHW data on the current CUDA device.
//
// Each returns 0 success, 1 misaligned operand, 2 invalid problem, 3 unsupported or 5 launch
// failure. The workspace may be NULL. A _can_implement twin needs no device and reads no pointer.
#ifndef MILLRACE_BARACUDA_H_
#define MILLRACE_BARACUDA_H_

#include "millrace.h"

#ifdef __cplusplus
extern "C" {
#endif

// ---- upsample_nearest_2d_fw, through millrace_resize_run ----

MILLRACE_API int32_t baracuda_kernels_upsample_nearest_2d_fw_f32_run(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* input,
    void* output, void* workspace, size_t workspace_bytes, void* stream);
MILLRACE_API int32_t baracuda_kernels_upsample_nearest_2d_fw_f32_can_implement(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* input,
    void* output);

MILLRACE_API int32_t baracuda_kernels_upsample_nearest_2d_fw_f64_run(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* input,
    void* output, void* workspace, size_t workspace_bytes, void* stream);
MILLRACE_API int32_t baracuda_kernels_upsample_nearest_2d_fw_f64_can_implement(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* input,
    void* output);

MILLRACE_API int32_t baracuda_kernels_upsample_nearest_2d_fw_f16_run(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* input,
    void* output, void* workspace, size_t workspace_bytes, void* stream);
MILLRACE_API int32_t baracuda_kernels_upsample_nearest_2d_fw_f16_can_implement(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* input,
    void* output);

MILLRACE_API int32_t baracuda_kernels_upsample_nearest_2d_fw_bf16_run(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* input,
    void* output, void* workspace, size_t workspace_bytes, void* stream);
MILLRACE_API int32_t baracuda_kernels_upsample_nearest_2d_fw_bf16_can_implement(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* input,
    void* output);

// ---- upsample_nearest_2d_bw, through millrace_resize_backward_run ----

MILLRACE_API int32_t baracuda_kernels_upsample_nearest_2d_bw_f32_run(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* dout,
    void* dinput, void* workspace, size_t workspace_bytes, void* stream);
MILLRACE_API int32_t baracuda_kernels_upsample_nearest_2d_bw_f32_can_implement(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* dout,
    void* dinput);

MILLRACE_API int32_t baracuda_kernels_upsample_nearest_2d_bw_f64_run(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* dout,
    void* dinput, void* workspace, size_t workspace_bytes, void* stream);
MILLRACE_API int32_t baracuda_kernels_upsample_nearest_2d_bw_f64_can_implement(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* dout,
    void* dinput);

MILLRACE_API int32_t baracuda_kernels_upsample_nearest_2d_bw_f16_run(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* dout,
    void* dinput, void* workspace, size_t workspace_bytes, void* stream);
MILLRACE_API int32_t baracuda_kernels_upsample_nearest_2d_bw_f16_can_implement(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* dout,
    void* dinput);

MILLRACE_API int32_t baracuda_kernels_upsample_nearest_2d_bw_bf16_run(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* dout,
    void* dinput, void* workspace, size_t workspace_bytes, void* stream);
MILLRACE_API int32_t baracuda_kernels_upsample_nearest_2d_bw_bf16_can_implement(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* dout,
    void* dinput);

// ---- interpolate_bilinear_2d, through millrace_resize_run ----

MILLRACE_API int32_t baracuda_kernels_interpolate_bilinear_2d_f32_run(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* input,
    void* output, void* workspace, size_t workspace_bytes, int32_t align_corners, double scale_h,
    double scale_w, void* stream);
MILLRACE_API int32_t baracuda_kernels_interpolate_bilinear_2d_f32_can_implement(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* input,
    void* output, int32_t align_corners, double scale_h, double scale_w);
static inline int32_t baracuda_kernels_upsample_bilinear_2d_fw_f32_run(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* input,
    void* output, void* workspace, size_t workspace_bytes, int32_t align_corners, double scale_h,
    double scale_w, void* stream) {
  return baracuda_kernels_interpolate_bilinear_2d_f32_run(N, C, IH, IW, OH, OW, input, output,
                                                          workspace, workspace_bytes, align_corners,
                                                          scale_h, scale_w, stream);
}

MILLRACE_API int32_t baracuda_kernels_interpolate_bilinear_2d_f64_run(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* input,
    void* output, void* workspace, size_t workspace_bytes, int32_t align_corners, double scale_h,
    double scale_w, void* stream);
MILLRACE_API int32_t baracuda_kernels_interpolate_bilinear_2d_f64_can_implement(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* input,
    void* output, int32_t align_corners, double scale_h, double scale_w);
static inline int32_t baracuda_kernels_upsample_bilinear_2d_fw_f64_run(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* input,
    void* output, void* workspace, size_t workspace_bytes, int32_t align_corners, double scale_h,
    double scale_w, void* stream) {
  return baracuda_kernels_interpolate_bilinear_2d_f64_run(N, C, IH, IW, OH, OW, input, output,
                                                          workspace, workspace_bytes, align_corners,
                                                          scale_h, scale_w, stream);
}

MILLRACE_API int32_t baracuda_kernels_interpolate_bilinear_2d_f16_run(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* input,
    void* output, void* workspace, size_t workspace_bytes, int32_t align_corners, double scale_h,
    double scale_w, void* stream);
MILLRACE_API int32_t baracuda_kernels_interpolate_bilinear_2d_f16_can_implement(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* input,
    void* output, int32_t align_corners, double scale_h, double scale_w);
static inline int32_t baracuda_kernels_upsample_bilinear_2d_fw_f16_run(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* input,
    void* output, void* workspace, size_t workspace_bytes, int32_t align_corners, double scale_h,
    double scale_w, void* stream) {
  return baracuda_kernels_interpolate_bilinear_2d_f16_run(N, C, IH, IW, OH, OW, input, output,
                                                          workspace, workspace_bytes, align_corners,
                                                          scale_h, scale_w, stream);
}

MILLRACE_API int32_t baracuda_kernels_interpolate_bilinear_2d_bf16_run(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* input,
    void* output, void* workspace, size_t workspace_bytes, int32_t align_corners, double scale_h,
    double scale_w, void* stream);
MILLRACE_API int32_t baracuda_kernels_interpolate_bilinear_2d_bf16_can_implement(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* input,
    void* output, int32_t align_corners, double scale_h, double scale_w);
static inline int32_t baracuda_kernels_upsample_bilinear_2d_fw_bf16_run(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* input,
    void* output, void* workspace, size_t workspace_bytes, int32_t align_corners, double scale_h,
    double scale_w, void* stream) {
  return baracuda_kernels_interpolate_bilinear_2d_bf16_run(N, C, IH, IW, OH, OW, input, output,
                                                           workspace, workspace_bytes,
                                                           align_corners, scale_h, scale_w, stream);
}

// ---- interpolate_bilinear_2d_backward, through millrace_resize_backward_run ----

MILLRACE_API int32_t baracuda_kernels_interpolate_bilinear_2d_backward_f32_run(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* dout,
    void* dinput, void* workspace, size_t workspace_bytes, int32_t align_corners, double scale_h,
    double scale_w, void* stream);
MILLRACE_API int32_t baracuda_kernels_interpolate_bilinear_2d_backward_f32_can_implement(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* dout,
    void* dinput, int32_t align_corners, double scale_h, double scale_w);
static inline int32_t baracuda_kernels_upsample_bilinear_2d_bw_f32_run(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* dout,
    void* dinput, void* workspace, size_t workspace_bytes, int32_t align_corners, double scale_h,
    double scale_w, void* stream) {
  return baracuda_kernels_interpolate_bilinear_2d_backward_f32_run(
      N, C, IH, IW, OH, OW, dout, dinput, workspace, workspace_bytes, align_corners, scale_h,
      scale_w, stream);
}

MILLRACE_API int32_t baracuda_kernels_interpolate_bilinear_2d_backward_f64_run(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* dout,
    void* dinput, void* workspace, size_t workspace_bytes, int32_t align_corners, double scale_h,
    double scale_w, void* stream);
MILLRACE_API int32_t baracuda_kernels_interpolate_bilinear_2d_backward_f64_can_implement(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* dout,
    void* dinput, int32_t align_corners, double scale_h, double scale_w);
static inline int32_t baracuda_kernels_upsample_bilinear_2d_bw_f64_run(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* dout,
    void* dinput, void* workspace, size_t workspace_bytes, int32_t align_corners, double scale_h,
    double scale_w, void* stream) {
  return baracuda_kernels_interpolate_bilinear_2d_backward_f64_run(
      N, C, IH, IW, OH, OW, dout, dinput, workspace, workspace_bytes, align_corners, scale_h,
      scale_w, stream);
}

MILLRACE_API int32_t baracuda_kernels_interpolate_bilinear_2d_backward_f16_run(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* dout,
    void* dinput, void* workspace, size_t workspace_bytes, int32_t align_corners, double scale_h,
    double scale_w, void* stream);
MILLRACE_API int32_t baracuda_kernels_interpolate_bilinear_2d_backward_f16_can_implement(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* dout,
    void* dinput, int32_t align_corners, double scale_h, double scale_w);
static inline int32_t baracuda_kernels_upsample_bilinear_2d_bw_f16_run(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* dout,
    void* dinput, void* workspace, size_t workspace_bytes, int32_t align_corners, double scale_h,
    double scale_w, void* stream) {
  return baracuda_kernels_interpolate_bilinear_2d_backward_f16_run(
      N, C, IH, IW, OH, OW, dout, dinput, workspace, workspace_bytes, align_corners, scale_h,
      scale_w, stream);
}

MILLRACE_API int32_t baracuda_kernels_interpolate_bilinear_2d_backward_bf16_run(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* dout,
    void* dinput, void* workspace, size_t workspace_bytes, int32_t align_corners, double scale_h,
    double scale_w, void* stream);
MILLRACE_API int32_t baracuda_kernels_interpolate_bilinear_2d_backward_bf16_can_implement(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* dout,
    void* dinput, int32_t align_corners, double scale_h, double scale_w);
static inline int32_t baracuda_kernels_upsample_bilinear_2d_bw_bf16_run(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* dout,
    void* dinput, void* workspace, size_t workspace_bytes, int32_t align_corners, double scale_h,
    double scale_w, void* stream) {
  return baracuda_kernels_interpolate_bilinear_2d_backward_bf16_run(
      N, C, IH, IW, OH, OW, dout, dinput, workspace, workspace_bytes, align_corners, scale_h,
      scale_w, stream);
}

// ---- grid_sample_2d, through millrace_grid_sample_run ----

MILLRACE_API int32_t baracuda_kernels_grid_sample_2d_f32_run(int32_t N, int32_t C, int32_t IH,
                                                             int32_t IW, int32_t OH, int32_t OW,
                                                             const void* input, const void* grid,
                                                             void* output, void* workspace,
                                                             size_t workspace_bytes, void* stream);
MILLRACE_API int32_t baracuda_kernels_grid_sample_2d_f32_can_implement(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* input,
    const void* grid, void* output);

MILLRACE_API int32_t baracuda_kernels_grid_sample_2d_f64_run(int32_t N, int32_t C, int32_t IH,
                                                             int32_t IW, int32_t OH, int32_t OW,
                                                             const void* input, const void* grid,
                                                             void* output, void* workspace,
                                                             size_t workspace_bytes, void* stream);
MILLRACE_API int32_t baracuda_kernels_grid_sample_2d_f64_can_implement(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* input,
    const void* grid, void* output);

// ---- grid_sample_2d_backward, through millrace_grid_sample_backward_run ----

MILLRACE_API int32_t baracuda_kernels_grid_sample_2d_backward_f32_run(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* dout,
    const void* input, const void* grid, void* dinput, void* dgrid, void* workspace,
    size_t workspace_bytes, void* stream);
MILLRACE_API int32_t baracuda_kernels_grid_sample_2d_backward_f32_can_implement(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* dout,
    const void* input, const void* grid, void* dinput, void* dgrid);

MILLRACE_API int32_t baracuda_kernels_grid_sample_2d_backward_f64_run(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* dout,
    const void* input, const void* grid, void* dinput, void* dgrid, void* workspace,
    size_t workspace_bytes, void* stream);
MILLRACE_API int32_t baracuda_kernels_grid_sample_2d_backward_f64_can_implement(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* dout,
    const void* input, const void* grid, void* dinput, void* dgrid);

// ---- affine_grid_2d, through millrace_affine_grid_run ----

MILLRACE_API int32_t baracuda_kernels_affine_grid_2d_f32_run(int32_t N, int32_t OH, int32_t OW,
                                                             const void* theta, void* grid,
                                                             void* workspace,
                                                             size_t workspace_bytes, void* stream);
MILLRACE_API int32_t baracuda_kernels_affine_grid_2d_f32_can_implement(int32_t N, int32_t OH,
                                                                       int32_t OW,
                                                                       const void* theta,
                                                                       void* grid);

MILLRACE_API int32_t baracuda_kernels_affine_grid_2d_f64_run(int32_t N, int32_t OH, int32_t OW,
                                                             const void* theta, void* grid,
                                                             void* workspace,
                                                             size_t workspace_bytes, void* stream);
MILLRACE_API int32_t baracuda_kernels_affine_grid_2d_f64_can_implement(int32_t N, int32_t OH,
                                                                       int32_t OW,
                                                                       const void* theta,
                                                                       void* grid);

// ---- histogram, through millrace_histogram_run ----

MILLRACE_API int32_t baracuda_kernels_histogram_f32_run(int64_t n, int32_t num_bins, double lo,
                                                        double hi, const void* x, void* output,
                                                        void* workspace, size_t workspace_bytes,
                                                        void* stream);
MILLRACE_API int32_t baracuda_kernels_histogram_f32_can_implement(int64_t n, int32_t num_bins,
                                                                  double lo, double hi,
                                                                  const void* x, void* output);

MILLRACE_API int32_t baracuda_kernels_histogram_f64_run(int64_t n, int32_t num_bins, double lo,
                                                        double hi, const void* x, void* output,
                                                        void* workspace, size_t workspace_bytes,
                                                        void* stream);
MILLRACE_API int32_t baracuda_kernels_histogram_f64_can_implement(int64_t n, int32_t num_bins,
                                                                  double lo, double hi,
                                                                  const void* x, void* output);

// ---- bincount, through millrace_bincount_run ----

MILLRACE_API int32_t baracuda_kernels_bincount_i32_run(int64_t n, int32_t num_bins, const void* x,
                                                       void* output, void* workspace,
                                                       size_t workspace_bytes, void* stream);
MILLRACE_API int32_t baracuda_kernels_bincount_i32_can_implement(int64_t n, int32_t num_bins,
                                                                 const void* x, void* output);

MILLRACE_API int32_t baracuda_kernels_bincount_i64_run(int64_t n, int32_t num_bins, const void* x,
                                                       void* output, void* workspace,
                                                       size_t workspace_bytes, void* stream);
MILLRACE_API int32_t baracuda_kernels_bincount_i64_can_implement(int64_t n, int32_t num_bins,
                                                                 const void* x, void* output);

#ifdef __cplusplus
}
#endif

#endif  // MILLRACE_BARACUDA_H_
