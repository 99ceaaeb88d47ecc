// Generated from spec/ by `./run generate`. Do not edit.
//
// The arguments of the resize family's ops, after the entry has checked them against the spec.
#pragma once

#include "../../kernels/core/view.h"

namespace millrace::resize {

enum class ResizeMode : std::int32_t {
  kNearest = 0,
  kNearestExact = 1,
  kLinear = 2,
  kCubic = 3,
  kArea = 4,
};

constexpr const char* name_of(ResizeMode value) {
  switch (value) {
    case ResizeMode::kNearest:
      return "nearest";
    case ResizeMode::kNearestExact:
      return "nearest_exact";
    case ResizeMode::kLinear:
      return "linear";
    case ResizeMode::kCubic:
      return "cubic";
    case ResizeMode::kArea:
      return "area";
  }
  return "unknown";
}

constexpr auto values_of(ResizeMode /*tag*/) {
  return std::array{ResizeMode::kNearest, ResizeMode::kNearestExact, ResizeMode::kLinear,
                    ResizeMode::kCubic, ResizeMode::kArea};
}

// Resamples the spatial axes of a batch of images to the output's size.
struct ResizeArgs {
  View input;   // [N, C, *source]
  View output;  // [N, C, *target]
  ResizeMode mode{};
  bool align_corners{};
  bool antialias{};
  List<double, 3> step{};
};

// The gradient of resize with respect to its input, which is its exact adjoint.
struct ResizeBackwardArgs {
  View grad_output;  // [N, C, *target]
  View grad_input;   // [N, C, *source]
  ResizeMode mode{};
  bool align_corners{};
  bool antialias{};
  List<double, 3> step{};
};

}  // namespace millrace::resize
