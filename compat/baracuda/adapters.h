// What each group of flat symbols means in terms of Millrace's ops.
#pragma once

#include "request.h"

#define MILLRACE_SUBMIT(request, op, ...) \
  submit(request, millrace_##op##_run, millrace_##op##_workspace_size, __VA_ARGS__)

namespace millrace::baracuda {

inline constexpr millrace_tensor* kAbsent = nullptr;

struct Dims {
  int32_t N, C, IH, IW, OH, OW;

  [[nodiscard]] std::array<int64_t, 4> input() const { return {N, C, IH, IW}; }
  [[nodiscard]] std::array<int64_t, 4> output() const { return {N, C, OH, OW}; }
  [[nodiscard]] std::array<int64_t, 4> grid() const { return {N, OH, OW, 2}; }
};

// Input elements per output element. A scale of 0 means "from the sizes".
inline double step_of(double scale, int32_t in, int32_t out, bool align_corners) {
  if (scale != 0) return 1 / scale;
  if (!align_corners) return in > 0 && out > 0 ? static_cast<double>(in) / out : 1;
  // Any step reads only element 0 when either side has one element.
  return in > 1 && out > 1 ? static_cast<double>(in - 1) / (out - 1) : 1;
}

template <class Options>
Options bilinear(const Dims& dims, int32_t align_corners, double scale_h, double scale_w) {
  Options options{};
  options.struct_size = sizeof options;
  options.mode = MILLRACE_RESIZE_MODE_LINEAR;
  options.align_corners = align_corners != 0 ? 1 : 0;
  if (scale_h != 0 || scale_w != 0) {
    options.step_count = 2;
    options.step[0] = step_of(scale_h, dims.IH, dims.OH, align_corners != 0);
    options.step[1] = step_of(scale_w, dims.IW, dims.OW, align_corners != 0);
  }
  return options;
}

inline int32_t resize(const Request& request, const millrace_resize_options& options,
                      const Dims& dims, const void* input, void* output) {
  Dense x(request.dtype, input, dims.input());
  Dense y(request.dtype, output, dims.output());
  return MILLRACE_SUBMIT(request, resize, 1, options, x.get(), y.get());
}

inline int32_t resize_backward(const Request& request,
                               const millrace_resize_backward_options& options, const Dims& dims,
                               const void* dout, void* dinput) {
  Dense dy(request.dtype, dout, dims.output());
  Dense dx(request.dtype, dinput, dims.input());
  return MILLRACE_SUBMIT(request, resize_backward, 1, options, dy.get(), dx.get());
}

inline int32_t upsample_nearest_2d_fw(const Request& request, const Dims& dims, const void* input,
                                      void* output) {
  return resize(request, MILLRACE_RESIZE_OPTIONS_INIT, dims, input, output);
}

inline int32_t upsample_nearest_2d_bw(const Request& request, const Dims& dims, const void* dout,
                                      void* dinput) {
  return resize_backward(request, MILLRACE_RESIZE_BACKWARD_OPTIONS_INIT, dims, dout, dinput);
}

inline int32_t interpolate_bilinear_2d(const Request& request, const Dims& dims, const void* input,
                                       void* output, int32_t align_corners, double scale_h,
                                       double scale_w) {
  const auto options = bilinear<millrace_resize_options>(dims, align_corners, scale_h, scale_w);
  return resize(request, options, dims, input, output);
}

inline int32_t interpolate_bilinear_2d_backward(const Request& request, const Dims& dims,
                                                const void* dout, void* dinput,
                                                int32_t align_corners, double scale_h,
                                                double scale_w) {
  const auto options =
      bilinear<millrace_resize_backward_options>(dims, align_corners, scale_h, scale_w);
  return resize_backward(request, options, dims, dout, dinput);
}

inline int32_t grid_sample_2d(const Request& request, const Dims& dims, const void* input,
                              const void* grid, void* output) {
  Dense x(request.dtype, input, dims.input());
  Dense g(request.dtype, grid, dims.grid());
  Dense y(request.dtype, output, dims.output());
  const millrace_grid_sample_options options = MILLRACE_GRID_SAMPLE_OPTIONS_INIT;
  return MILLRACE_SUBMIT(request, grid_sample, 1, options, x.get(), g.get(), y.get());
}

inline int32_t grid_sample_2d_backward(const Request& request, const Dims& dims, const void* dout,
                                       const void* input, const void* grid, void* dinput,
                                       void* dgrid) {
  Dense dy(request.dtype, dout, dims.output());
  Dense x(request.dtype, input, dims.input());
  Dense g(request.dtype, grid, dims.grid());
  Dense dx(request.dtype, dinput, dims.input());
  Dense dg(request.dtype, dgrid, dims.grid());
  const millrace_grid_sample_backward_options options = MILLRACE_GRID_SAMPLE_BACKWARD_OPTIONS_INIT;
  return MILLRACE_SUBMIT(request, grid_sample_backward, 2, options, dy.get(), x.get(), g.get(),
                         dx.get(), dg.get());
}

inline int32_t affine_grid_2d(const Request& request, int32_t N, int32_t OH, int32_t OW,
                              const void* theta, void* grid) {
  Dense t(request.dtype, theta, std::array<int64_t, 3>{N, 2, 3});
  Dense g(request.dtype, grid, std::array<int64_t, 4>{N, OH, OW, 2});
  const millrace_affine_grid_options options = MILLRACE_AFFINE_GRID_OPTIONS_INIT;
  return MILLRACE_SUBMIT(request, affine_grid, 1, options, t.get(), g.get());
}

inline int32_t histogram(const Request& request, int64_t n, int32_t num_bins, double lo, double hi,
                         const void* x, void* output) {
  const auto as_sample = [&](double bound) {
    return request.dtype.bits == 32 ? static_cast<float>(bound) : bound;
  };
  millrace_histogram_options options = MILLRACE_HISTOGRAM_OPTIONS_INIT;
  // With no samples the bounds are not looked at.
  options.lower = n == 0 ? 0 : as_sample(lo);
  options.upper = n == 0 ? 1 : as_sample(hi);
  if (n >= 0 && num_bins == 0)
    return options.lower < options.upper ? MILLRACE_STATUS_SUCCESS
                                         : MILLRACE_STATUS_INVALID_PROBLEM;
  Dense samples(request.dtype, x, std::array{n});
  Dense counts(MILLRACE_I32, output, std::array{int64_t{num_bins}});
  return MILLRACE_SUBMIT(request, histogram, 1, options, samples.get(), kAbsent, kAbsent, kAbsent,
                         counts.get());
}

inline int32_t bincount(const Request& request, int64_t n, int32_t num_bins, const void* x,
                        void* output) {
  if (n >= 0 && num_bins == 0) return MILLRACE_STATUS_SUCCESS;
  Dense samples(request.dtype, x, std::array{n});
  Dense counts(MILLRACE_I32, output, std::array{int64_t{num_bins}});
  const millrace_bincount_options options = MILLRACE_BINCOUNT_OPTIONS_INIT;
  return MILLRACE_SUBMIT(request, bincount, 1, options, samples.get(), kAbsent, counts.get());
}

}  // namespace millrace::baracuda
