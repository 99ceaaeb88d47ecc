// Generated from spec/ by `./run generate`. Do not edit.
//
// The arguments of the sample family's ops, after the entry has checked them against the spec.
#pragma once

#include "../../kernels/core/view.h"

namespace millrace::sample {

enum class SampleMode : std::int32_t {
  kLinear = 0,
  kNearest = 1,
  kCubic = 2,
};

constexpr const char* name_of(SampleMode value) {
  switch (value) {
    case SampleMode::kLinear:
      return "linear";
    case SampleMode::kNearest:
      return "nearest";
    case SampleMode::kCubic:
      return "cubic";
  }
  return "unknown";
}

constexpr auto values_of(SampleMode /*tag*/) {
  return std::array{SampleMode::kLinear, SampleMode::kNearest, SampleMode::kCubic};
}

enum class Padding : std::int32_t {
  kZeros = 0,
  kBorder = 1,
  kReflection = 2,
};

constexpr const char* name_of(Padding value) {
  switch (value) {
    case Padding::kZeros:
      return "zeros";
    case Padding::kBorder:
      return "border";
    case Padding::kReflection:
      return "reflection";
  }
  return "unknown";
}

constexpr auto values_of(Padding /*tag*/) {
  return std::array{Padding::kZeros, Padding::kBorder, Padding::kReflection};
}

enum class Coordinates : std::int32_t {
  kNormalized = 0,
  kPixel = 1,
  kFlow = 2,
};

constexpr const char* name_of(Coordinates value) {
  switch (value) {
    case Coordinates::kNormalized:
      return "normalized";
    case Coordinates::kPixel:
      return "pixel";
    case Coordinates::kFlow:
      return "flow";
  }
  return "unknown";
}

constexpr auto values_of(Coordinates /*tag*/) {
  return std::array{Coordinates::kNormalized, Coordinates::kPixel, Coordinates::kFlow};
}

// Reads a batch of images at the points of a grid.
struct GridSampleArgs {
  View input;   // [N, C, *source]
  View grid;    // [N, *target, rank(source)]
  View output;  // [N, C, *target]
  SampleMode mode{};
  Padding padding{};
  bool align_corners{};
  Coordinates coordinates{};
};

// The gradients of grid_sample with respect to its images and its grid.
struct GridSampleBackwardArgs {
  View grad_output;  // [N, C, *target]
  View input;        // [N, C, *source]
  View grid;         // [N, *target, rank(source)]
  View grad_input;   // [N, C, *source], optional
  View grad_grid;    // [N, *target, rank(source)], optional
  SampleMode mode{};
  Padding padding{};
  bool align_corners{};
  Coordinates coordinates{};
};

// Writes the normalized grid of a batch of affine transforms.
struct AffineGridArgs {
  View theta;  // [N, rank(target), rank(target)+1]
  View grid;   // [N, *target, rank(target)]
  bool align_corners{};
};

// The gradient of affine_grid with respect to its transforms.
struct AffineGridBackwardArgs {
  View grad_grid;   // [N, *target, rank(target)]
  View grad_theta;  // [N, rank(target), rank(target)+1]
  bool align_corners{};
};

// grid_sample of affine_grid, with no grid in memory.
struct WarpAffineArgs {
  View input;   // [N, C, *source]
  View theta;   // [N, rank(source), rank(source)+1]
  View output;  // [N, C, *target]
  SampleMode mode{};
  Padding padding{};
  bool align_corners{};
};

}  // namespace millrace::sample
