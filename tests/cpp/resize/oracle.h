// What resize computes, from the manual's rules, in f64 and with no regard for speed.
#pragma once

#include <algorithm>
#include <vector>

#include "support/harness.h"

namespace millrace::testing {

struct Method {
  int32_t mode;
  bool align_corners = false;
  bool antialias = false;
  std::vector<double> steps = {};

  template <class Options>
  [[nodiscard]] Options as() const {
    Options options{};
    options.mode = mode;
    options.align_corners = align_corners;
    options.antialias = antialias;
    options.step_count = static_cast<int32_t>(steps.size());
    std::ranges::copy(steps, options.step);
    return options;
  }
};

inline const Method kNearest{MILLRACE_RESIZE_MODE_NEAREST};
inline const Method kNearestExact{MILLRACE_RESIZE_MODE_NEAREST_EXACT};
inline const Method kLinear{MILLRACE_RESIZE_MODE_LINEAR};
inline const Method kCubic{MILLRACE_RESIZE_MODE_CUBIC};
inline const Method kArea{MILLRACE_RESIZE_MODE_AREA};
inline const Method kAlignedLinear{MILLRACE_RESIZE_MODE_LINEAR, true};
inline const Method kAlignedCubic{MILLRACE_RESIZE_MODE_CUBIC, true};
inline const Method kSmoothLinear{MILLRACE_RESIZE_MODE_LINEAR, false, true};
inline const Method kSmoothCubic{MILLRACE_RESIZE_MODE_CUBIC, false, true};
inline const std::vector<Method> kMethods{kNearest,      kNearestExact, kLinear,
                                          kCubic,        kArea,         kAlignedLinear,
                                          kAlignedCubic, kSmoothLinear, kSmoothCubic};

inline Method with_steps(Method method, std::vector<double> steps) {
  method.steps = std::move(steps);
  return method;
}

std::ostream& operator<<(std::ostream& out, const Method& method);

std::vector<double> expected_output(std::vector<double> input, const Sizes& input_shape,
                                    const Sizes& output_shape, const Method& method);
std::vector<double> expected_gradient(std::vector<double> grad_output, const Sizes& input_shape,
                                      const Sizes& output_shape, const Method& method);

inline Outcome resize(const AnyTensor& input, const AnyTensor& output, const Method& method,
                      int threads = 0) {
  return run(MILLRACE_OP(resize).on_threads(threads), method.as<millrace_resize_options>(), input,
             output);
}

inline Outcome resize_backward(const AnyTensor& grad_output, const AnyTensor& grad_input,
                               const Method& method, int threads = 0) {
  return run(MILLRACE_OP(resize_backward).on_threads(threads),
             method.as<millrace_resize_backward_options>(), grad_output, grad_input);
}

}  // namespace millrace::testing
