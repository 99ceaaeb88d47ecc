// Generated from spec/ by `./run generate`. Do not edit.
#include "compat/baracuda/adapters.h"
#include "millrace/baracuda.h"

using namespace millrace::baracuda;

int32_t baracuda_kernels_upsample_nearest_2d_fw_f32_run(int32_t N, int32_t C, int32_t IH,
                                                        int32_t IW, int32_t OH, int32_t OW,
                                                        const void* input, void* output,
                                                        void* workspace, size_t workspace_bytes,
                                                        void* stream) {
  const Request request{MILLRACE_F32, Verb::kRun, workspace, workspace_bytes, stream};
  return upsample_nearest_2d_fw(request, {N, C, IH, IW, OH, OW}, input, output);
}

int32_t baracuda_kernels_upsample_nearest_2d_fw_f32_can_implement(int32_t N, int32_t C, int32_t IH,
                                                                  int32_t IW, int32_t OH,
                                                                  int32_t OW, const void* /*input*/,
                                                                  void* /*output*/) {
  const Request request{MILLRACE_F32, Verb::kCanImplement};
  return upsample_nearest_2d_fw(request, {N, C, IH, IW, OH, OW}, {}, {});
}

int32_t baracuda_kernels_upsample_nearest_2d_fw_f64_run(int32_t N, int32_t C, int32_t IH,
                                                        int32_t IW, int32_t OH, int32_t OW,
                                                        const void* input, void* output,
                                                        void* workspace, size_t workspace_bytes,
                                                        void* stream) {
  const Request request{MILLRACE_F64, Verb::kRun, workspace, workspace_bytes, stream};
  return upsample_nearest_2d_fw(request, {N, C, IH, IW, OH, OW}, input, output);
}

int32_t baracuda_kernels_upsample_nearest_2d_fw_f64_can_implement(int32_t N, int32_t C, int32_t IH,
                                                                  int32_t IW, int32_t OH,
                                                                  int32_t OW, const void* /*input*/,
                                                                  void* /*output*/) {
  const Request request{MILLRACE_F64, Verb::kCanImplement};
  return upsample_nearest_2d_fw(request, {N, C, IH, IW, OH, OW}, {}, {});
}

int32_t baracuda_kernels_upsample_nearest_2d_fw_f16_run(int32_t N, int32_t C, int32_t IH,
                                                        int32_t IW, int32_t OH, int32_t OW,
                                                        const void* input, void* output,
                                                        void* workspace, size_t workspace_bytes,
                                                        void* stream) {
  const Request request{MILLRACE_F16, Verb::kRun, workspace, workspace_bytes, stream};
  return upsample_nearest_2d_fw(request, {N, C, IH, IW, OH, OW}, input, output);
}

int32_t baracuda_kernels_upsample_nearest_2d_fw_f16_can_implement(int32_t N, int32_t C, int32_t IH,
                                                                  int32_t IW, int32_t OH,
                                                                  int32_t OW, const void* /*input*/,
                                                                  void* /*output*/) {
  const Request request{MILLRACE_F16, Verb::kCanImplement};
  return upsample_nearest_2d_fw(request, {N, C, IH, IW, OH, OW}, {}, {});
}

int32_t baracuda_kernels_upsample_nearest_2d_fw_bf16_run(int32_t N, int32_t C, int32_t IH,
                                                         int32_t IW, int32_t OH, int32_t OW,
                                                         const void* input, void* output,
                                                         void* workspace, size_t workspace_bytes,
                                                         void* stream) {
  const Request request{MILLRACE_BF16, Verb::kRun, workspace, workspace_bytes, stream};
  return upsample_nearest_2d_fw(request, {N, C, IH, IW, OH, OW}, input, output);
}

int32_t baracuda_kernels_upsample_nearest_2d_fw_bf16_can_implement(int32_t N, int32_t C, int32_t IH,
                                                                   int32_t IW, int32_t OH,
                                                                   int32_t OW,
                                                                   const void* /*input*/,
                                                                   void* /*output*/) {
  const Request request{MILLRACE_BF16, Verb::kCanImplement};
  return upsample_nearest_2d_fw(request, {N, C, IH, IW, OH, OW}, {}, {});
}

int32_t baracuda_kernels_upsample_nearest_2d_bw_f32_run(int32_t N, int32_t C, int32_t IH,
                                                        int32_t IW, int32_t OH, int32_t OW,
                                                        const void* dout, void* dinput,
                                                        void* workspace, size_t workspace_bytes,
                                                        void* stream) {
  const Request request{MILLRACE_F32, Verb::kRun, workspace, workspace_bytes, stream};
  return upsample_nearest_2d_bw(request, {N, C, IH, IW, OH, OW}, dout, dinput);
}

int32_t baracuda_kernels_upsample_nearest_2d_bw_f32_can_implement(int32_t N, int32_t C, int32_t IH,
                                                                  int32_t IW, int32_t OH,
                                                                  int32_t OW, const void* /*dout*/,
                                                                  void* /*dinput*/) {
  const Request request{MILLRACE_F32, Verb::kCanImplement};
  return upsample_nearest_2d_bw(request, {N, C, IH, IW, OH, OW}, {}, {});
}

int32_t baracuda_kernels_upsample_nearest_2d_bw_f64_run(int32_t N, int32_t C, int32_t IH,
                                                        int32_t IW, int32_t OH, int32_t OW,
                                                        const void* dout, void* dinput,
                                                        void* workspace, size_t workspace_bytes,
                                                        void* stream) {
  const Request request{MILLRACE_F64, Verb::kRun, workspace, workspace_bytes, stream};
  return upsample_nearest_2d_bw(request, {N, C, IH, IW, OH, OW}, dout, dinput);
}

int32_t baracuda_kernels_upsample_nearest_2d_bw_f64_can_implement(int32_t N, int32_t C, int32_t IH,
                                                                  int32_t IW, int32_t OH,
                                                                  int32_t OW, const void* /*dout*/,
                                                                  void* /*dinput*/) {
  const Request request{MILLRACE_F64, Verb::kCanImplement};
  return upsample_nearest_2d_bw(request, {N, C, IH, IW, OH, OW}, {}, {});
}

int32_t baracuda_kernels_upsample_nearest_2d_bw_f16_run(int32_t N, int32_t C, int32_t IH,
                                                        int32_t IW, int32_t OH, int32_t OW,
                                                        const void* dout, void* dinput,
                                                        void* workspace, size_t workspace_bytes,
                                                        void* stream) {
  const Request request{MILLRACE_F16, Verb::kRun, workspace, workspace_bytes, stream};
  return upsample_nearest_2d_bw(request, {N, C, IH, IW, OH, OW}, dout, dinput);
}

int32_t baracuda_kernels_upsample_nearest_2d_bw_f16_can_implement(int32_t N, int32_t C, int32_t IH,
                                                                  int32_t IW, int32_t OH,
                                                                  int32_t OW, const void* /*dout*/,
                                                                  void* /*dinput*/) {
  const Request request{MILLRACE_F16, Verb::kCanImplement};
  return upsample_nearest_2d_bw(request, {N, C, IH, IW, OH, OW}, {}, {});
}

int32_t baracuda_kernels_upsample_nearest_2d_bw_bf16_run(int32_t N, int32_t C, int32_t IH,
                                                         int32_t IW, int32_t OH, int32_t OW,
                                                         const void* dout, void* dinput,
                                                         void* workspace, size_t workspace_bytes,
                                                         void* stream) {
  const Request request{MILLRACE_BF16, Verb::kRun, workspace, workspace_bytes, stream};
  return upsample_nearest_2d_bw(request, {N, C, IH, IW, OH, OW}, dout, dinput);
}

int32_t baracuda_kernels_upsample_nearest_2d_bw_bf16_can_implement(int32_t N, int32_t C, int32_t IH,
                                                                   int32_t IW, int32_t OH,
                                                                   int32_t OW, const void* /*dout*/,
                                                                   void* /*dinput*/) {
  const Request request{MILLRACE_BF16, Verb::kCanImplement};
  return upsample_nearest_2d_bw(request, {N, C, IH, IW, OH, OW}, {}, {});
}

int32_t baracuda_kernels_interpolate_bilinear_2d_f32_run(int32_t N, int32_t C, int32_t IH,
                                                         int32_t IW, int32_t OH, int32_t OW,
                                                         const void* input, void* output,
                                                         void* workspace, size_t workspace_bytes,
                                                         int32_t align_corners, double scale_h,
                                                         double scale_w, void* stream) {
  const Request request{MILLRACE_F32, Verb::kRun, workspace, workspace_bytes, stream};
  return interpolate_bilinear_2d(request, {N, C, IH, IW, OH, OW}, input, output, align_corners,
                                 scale_h, scale_w);
}

int32_t baracuda_kernels_interpolate_bilinear_2d_f32_can_implement(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* /*input*/,
    void* /*output*/, int32_t /*align_corners*/, double /*scale_h*/, double /*scale_w*/) {
  const Request request{MILLRACE_F32, Verb::kCanImplement};
  return interpolate_bilinear_2d(request, {N, C, IH, IW, OH, OW}, {}, {}, {}, {}, {});
}

int32_t baracuda_kernels_interpolate_bilinear_2d_f64_run(int32_t N, int32_t C, int32_t IH,
                                                         int32_t IW, int32_t OH, int32_t OW,
                                                         const void* input, void* output,
                                                         void* workspace, size_t workspace_bytes,
                                                         int32_t align_corners, double scale_h,
                                                         double scale_w, void* stream) {
  const Request request{MILLRACE_F64, Verb::kRun, workspace, workspace_bytes, stream};
  return interpolate_bilinear_2d(request, {N, C, IH, IW, OH, OW}, input, output, align_corners,
                                 scale_h, scale_w);
}

int32_t baracuda_kernels_interpolate_bilinear_2d_f64_can_implement(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* /*input*/,
    void* /*output*/, int32_t /*align_corners*/, double /*scale_h*/, double /*scale_w*/) {
  const Request request{MILLRACE_F64, Verb::kCanImplement};
  return interpolate_bilinear_2d(request, {N, C, IH, IW, OH, OW}, {}, {}, {}, {}, {});
}

int32_t baracuda_kernels_interpolate_bilinear_2d_f16_run(int32_t N, int32_t C, int32_t IH,
                                                         int32_t IW, int32_t OH, int32_t OW,
                                                         const void* input, void* output,
                                                         void* workspace, size_t workspace_bytes,
                                                         int32_t align_corners, double scale_h,
                                                         double scale_w, void* stream) {
  const Request request{MILLRACE_F16, Verb::kRun, workspace, workspace_bytes, stream};
  return interpolate_bilinear_2d(request, {N, C, IH, IW, OH, OW}, input, output, align_corners,
                                 scale_h, scale_w);
}

int32_t baracuda_kernels_interpolate_bilinear_2d_f16_can_implement(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* /*input*/,
    void* /*output*/, int32_t /*align_corners*/, double /*scale_h*/, double /*scale_w*/) {
  const Request request{MILLRACE_F16, Verb::kCanImplement};
  return interpolate_bilinear_2d(request, {N, C, IH, IW, OH, OW}, {}, {}, {}, {}, {});
}

int32_t baracuda_kernels_interpolate_bilinear_2d_bf16_run(int32_t N, int32_t C, int32_t IH,
                                                          int32_t IW, int32_t OH, int32_t OW,
                                                          const void* input, void* output,
                                                          void* workspace, size_t workspace_bytes,
                                                          int32_t align_corners, double scale_h,
                                                          double scale_w, void* stream) {
  const Request request{MILLRACE_BF16, Verb::kRun, workspace, workspace_bytes, stream};
  return interpolate_bilinear_2d(request, {N, C, IH, IW, OH, OW}, input, output, align_corners,
                                 scale_h, scale_w);
}

int32_t baracuda_kernels_interpolate_bilinear_2d_bf16_can_implement(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* /*input*/,
    void* /*output*/, int32_t /*align_corners*/, double /*scale_h*/, double /*scale_w*/) {
  const Request request{MILLRACE_BF16, Verb::kCanImplement};
  return interpolate_bilinear_2d(request, {N, C, IH, IW, OH, OW}, {}, {}, {}, {}, {});
}

int32_t baracuda_kernels_interpolate_bilinear_2d_backward_f32_run(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* dout,
    void* dinput, void* workspace, size_t workspace_bytes, int32_t align_corners, double scale_h,
    double scale_w, void* stream) {
  const Request request{MILLRACE_F32, Verb::kRun, workspace, workspace_bytes, stream};
  return interpolate_bilinear_2d_backward(request, {N, C, IH, IW, OH, OW}, dout, dinput,
                                          align_corners, scale_h, scale_w);
}

int32_t baracuda_kernels_interpolate_bilinear_2d_backward_f32_can_implement(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* /*dout*/,
    void* /*dinput*/, int32_t /*align_corners*/, double /*scale_h*/, double /*scale_w*/) {
  const Request request{MILLRACE_F32, Verb::kCanImplement};
  return interpolate_bilinear_2d_backward(request, {N, C, IH, IW, OH, OW}, {}, {}, {}, {}, {});
}

int32_t baracuda_kernels_interpolate_bilinear_2d_backward_f64_run(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* dout,
    void* dinput, void* workspace, size_t workspace_bytes, int32_t align_corners, double scale_h,
    double scale_w, void* stream) {
  const Request request{MILLRACE_F64, Verb::kRun, workspace, workspace_bytes, stream};
  return interpolate_bilinear_2d_backward(request, {N, C, IH, IW, OH, OW}, dout, dinput,
                                          align_corners, scale_h, scale_w);
}

int32_t baracuda_kernels_interpolate_bilinear_2d_backward_f64_can_implement(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* /*dout*/,
    void* /*dinput*/, int32_t /*align_corners*/, double /*scale_h*/, double /*scale_w*/) {
  const Request request{MILLRACE_F64, Verb::kCanImplement};
  return interpolate_bilinear_2d_backward(request, {N, C, IH, IW, OH, OW}, {}, {}, {}, {}, {});
}

int32_t baracuda_kernels_interpolate_bilinear_2d_backward_f16_run(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* dout,
    void* dinput, void* workspace, size_t workspace_bytes, int32_t align_corners, double scale_h,
    double scale_w, void* stream) {
  const Request request{MILLRACE_F16, Verb::kRun, workspace, workspace_bytes, stream};
  return interpolate_bilinear_2d_backward(request, {N, C, IH, IW, OH, OW}, dout, dinput,
                                          align_corners, scale_h, scale_w);
}

int32_t baracuda_kernels_interpolate_bilinear_2d_backward_f16_can_implement(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* /*dout*/,
    void* /*dinput*/, int32_t /*align_corners*/, double /*scale_h*/, double /*scale_w*/) {
  const Request request{MILLRACE_F16, Verb::kCanImplement};
  return interpolate_bilinear_2d_backward(request, {N, C, IH, IW, OH, OW}, {}, {}, {}, {}, {});
}

int32_t baracuda_kernels_interpolate_bilinear_2d_backward_bf16_run(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* dout,
    void* dinput, void* workspace, size_t workspace_bytes, int32_t align_corners, double scale_h,
    double scale_w, void* stream) {
  const Request request{MILLRACE_BF16, Verb::kRun, workspace, workspace_bytes, stream};
  return interpolate_bilinear_2d_backward(request, {N, C, IH, IW, OH, OW}, dout, dinput,
                                          align_corners, scale_h, scale_w);
}

int32_t baracuda_kernels_interpolate_bilinear_2d_backward_bf16_can_implement(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* /*dout*/,
    void* /*dinput*/, int32_t /*align_corners*/, double /*scale_h*/, double /*scale_w*/) {
  const Request request{MILLRACE_BF16, Verb::kCanImplement};
  return interpolate_bilinear_2d_backward(request, {N, C, IH, IW, OH, OW}, {}, {}, {}, {}, {});
}

int32_t baracuda_kernels_grid_sample_2d_f32_run(int32_t N, int32_t C, int32_t IH, int32_t IW,
                                                int32_t OH, int32_t OW, const void* input,
                                                const void* grid, void* output, void* workspace,
                                                size_t workspace_bytes, void* stream) {
  const Request request{MILLRACE_F32, Verb::kRun, workspace, workspace_bytes, stream};
  return grid_sample_2d(request, {N, C, IH, IW, OH, OW}, input, grid, output);
}

int32_t baracuda_kernels_grid_sample_2d_f32_can_implement(int32_t N, int32_t C, int32_t IH,
                                                          int32_t IW, int32_t OH, int32_t OW,
                                                          const void* /*input*/,
                                                          const void* /*grid*/, void* /*output*/) {
  const Request request{MILLRACE_F32, Verb::kCanImplement};
  return grid_sample_2d(request, {N, C, IH, IW, OH, OW}, {}, {}, {});
}

int32_t baracuda_kernels_grid_sample_2d_f64_run(int32_t N, int32_t C, int32_t IH, int32_t IW,
                                                int32_t OH, int32_t OW, const void* input,
                                                const void* grid, void* output, void* workspace,
                                                size_t workspace_bytes, void* stream) {
  const Request request{MILLRACE_F64, Verb::kRun, workspace, workspace_bytes, stream};
  return grid_sample_2d(request, {N, C, IH, IW, OH, OW}, input, grid, output);
}

int32_t baracuda_kernels_grid_sample_2d_f64_can_implement(int32_t N, int32_t C, int32_t IH,
                                                          int32_t IW, int32_t OH, int32_t OW,
                                                          const void* /*input*/,
                                                          const void* /*grid*/, void* /*output*/) {
  const Request request{MILLRACE_F64, Verb::kCanImplement};
  return grid_sample_2d(request, {N, C, IH, IW, OH, OW}, {}, {}, {});
}

int32_t baracuda_kernels_grid_sample_2d_backward_f32_run(int32_t N, int32_t C, int32_t IH,
                                                         int32_t IW, int32_t OH, int32_t OW,
                                                         const void* dout, const void* input,
                                                         const void* grid, void* dinput,
                                                         void* dgrid, void* workspace,
                                                         size_t workspace_bytes, void* stream) {
  const Request request{MILLRACE_F32, Verb::kRun, workspace, workspace_bytes, stream};
  return grid_sample_2d_backward(request, {N, C, IH, IW, OH, OW}, dout, input, grid, dinput, dgrid);
}

int32_t baracuda_kernels_grid_sample_2d_backward_f32_can_implement(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* /*dout*/,
    const void* /*input*/, const void* /*grid*/, void* /*dinput*/, void* /*dgrid*/) {
  const Request request{MILLRACE_F32, Verb::kCanImplement};
  return grid_sample_2d_backward(request, {N, C, IH, IW, OH, OW}, {}, {}, {}, {}, {});
}

int32_t baracuda_kernels_grid_sample_2d_backward_f64_run(int32_t N, int32_t C, int32_t IH,
                                                         int32_t IW, int32_t OH, int32_t OW,
                                                         const void* dout, const void* input,
                                                         const void* grid, void* dinput,
                                                         void* dgrid, void* workspace,
                                                         size_t workspace_bytes, void* stream) {
  const Request request{MILLRACE_F64, Verb::kRun, workspace, workspace_bytes, stream};
  return grid_sample_2d_backward(request, {N, C, IH, IW, OH, OW}, dout, input, grid, dinput, dgrid);
}

int32_t baracuda_kernels_grid_sample_2d_backward_f64_can_implement(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW, const void* /*dout*/,
    const void* /*input*/, const void* /*grid*/, void* /*dinput*/, void* /*dgrid*/) {
  const Request request{MILLRACE_F64, Verb::kCanImplement};
  return grid_sample_2d_backward(request, {N, C, IH, IW, OH, OW}, {}, {}, {}, {}, {});
}

int32_t baracuda_kernels_affine_grid_2d_f32_run(int32_t N, int32_t OH, int32_t OW,
                                                const void* theta, void* grid, void* workspace,
                                                size_t workspace_bytes, void* stream) {
  const Request request{MILLRACE_F32, Verb::kRun, workspace, workspace_bytes, stream};
  return affine_grid_2d(request, N, OH, OW, theta, grid);
}

int32_t baracuda_kernels_affine_grid_2d_f32_can_implement(int32_t N, int32_t OH, int32_t OW,
                                                          const void* /*theta*/, void* /*grid*/) {
  const Request request{MILLRACE_F32, Verb::kCanImplement};
  return affine_grid_2d(request, N, OH, OW, {}, {});
}

int32_t baracuda_kernels_affine_grid_2d_f64_run(int32_t N, int32_t OH, int32_t OW,
                                                const void* theta, void* grid, void* workspace,
                                                size_t workspace_bytes, void* stream) {
  const Request request{MILLRACE_F64, Verb::kRun, workspace, workspace_bytes, stream};
  return affine_grid_2d(request, N, OH, OW, theta, grid);
}

int32_t baracuda_kernels_affine_grid_2d_f64_can_implement(int32_t N, int32_t OH, int32_t OW,
                                                          const void* /*theta*/, void* /*grid*/) {
  const Request request{MILLRACE_F64, Verb::kCanImplement};
  return affine_grid_2d(request, N, OH, OW, {}, {});
}

int32_t baracuda_kernels_histogram_f32_run(int64_t n, int32_t num_bins, double lo, double hi,
                                           const void* x, void* output, void* workspace,
                                           size_t workspace_bytes, void* stream) {
  const Request request{MILLRACE_F32, Verb::kRun, workspace, workspace_bytes, stream};
  return histogram(request, n, num_bins, lo, hi, x, output);
}

int32_t baracuda_kernels_histogram_f32_can_implement(int64_t n, int32_t num_bins, double lo,
                                                     double hi, const void* /*x*/,
                                                     void* /*output*/) {
  const Request request{MILLRACE_F32, Verb::kCanImplement};
  return histogram(request, n, num_bins, lo, hi, {}, {});
}

int32_t baracuda_kernels_histogram_f64_run(int64_t n, int32_t num_bins, double lo, double hi,
                                           const void* x, void* output, void* workspace,
                                           size_t workspace_bytes, void* stream) {
  const Request request{MILLRACE_F64, Verb::kRun, workspace, workspace_bytes, stream};
  return histogram(request, n, num_bins, lo, hi, x, output);
}

int32_t baracuda_kernels_histogram_f64_can_implement(int64_t n, int32_t num_bins, double lo,
                                                     double hi, const void* /*x*/,
                                                     void* /*output*/) {
  const Request request{MILLRACE_F64, Verb::kCanImplement};
  return histogram(request, n, num_bins, lo, hi, {}, {});
}

int32_t baracuda_kernels_bincount_i32_run(int64_t n, int32_t num_bins, const void* x, void* output,
                                          void* workspace, size_t workspace_bytes, void* stream) {
  const Request request{MILLRACE_I32, Verb::kRun, workspace, workspace_bytes, stream};
  return bincount(request, n, num_bins, x, output);
}

int32_t baracuda_kernels_bincount_i32_can_implement(int64_t n, int32_t num_bins, const void* /*x*/,
                                                    void* /*output*/) {
  const Request request{MILLRACE_I32, Verb::kCanImplement};
  return bincount(request, n, num_bins, {}, {});
}

int32_t baracuda_kernels_bincount_i64_run(int64_t n, int32_t num_bins, const void* x, void* output,
                                          void* workspace, size_t workspace_bytes, void* stream) {
  const Request request{MILLRACE_I64, Verb::kRun, workspace, workspace_bytes, stream};
  return bincount(request, n, num_bins, x, output);
}

int32_t baracuda_kernels_bincount_i64_can_implement(int64_t n, int32_t num_bins, const void* /*x*/,
                                                    void* /*output*/) {
  const Request request{MILLRACE_I64, Verb::kCanImplement};
  return bincount(request, n, num_bins, {}, {});
}
