// Input data. An element is a function of its index, so each device generates its own, the same
// way.
#pragma once

#include <cmath>
#include <cstdint>

#include "../../kernels/core/element.h"
#include "ops.h"

namespace millrace::bench {

enum class Pattern : uint8_t {
  kNoise,  // floats uniform on [-1, 1]; random bits otherwise
  // Samples on [0, 1], and the bins that they are counted into.
  kUniform,
  kNormal,
  kConstant,
  kZipf,
  kFourValues,
  kTwelveValues,
  kSorted,
  kOctaves,
  kRange,
  kEdges,
  // Grids; from kRotate on, affine transforms too.
  kFlow,
  kRandom,
  kRotate,
  kIdentity,
  kMagnify,
  kZoomIn,
  kZoomOut,
  kCollapse,
};

enum class Layout : uint8_t { kElements, kGrid, kTransform };

// The values of the spec's `coordinates`.
enum class Coordinates : uint8_t { kNormalized, kPixel, kFlow };

struct Fill {
  static constexpr int kMaxAxes = 8;

  Pattern pattern = Pattern::kNoise;
  Layout layout = Layout::kElements;
  int code = 0;
  int bits = 0;
  uint64_t seed = 0;
  int64_t points = 1;  // of each histogram
  double scale = 1;    // of samples, ranges and edges
  int rank = 1;
  int64_t extents[kMaxAxes] = {1};  // the bins, or a grid's points, in (x, y, z) order
  int64_t image[3] = {};            // the extents of what a grid reads
  bool align_corners = false;
  Coordinates coordinates = Coordinates::kNormalized;
};

namespace data {

inline constexpr double kPi = 3.14159265358979323846;
inline constexpr double kOctaves = 100;
inline constexpr double kMagnification = 3;
inline constexpr double kZoom = 100;
inline constexpr double kFlowDeviation = 4;  // pixels
inline constexpr int64_t kFlowSpacing = 32;  // pixels between the field's random points

// SplitMix64's output at position `index`.
MILLRACE_HOST_DEVICE uint64_t random_bits(uint64_t seed, uint64_t index) {
  uint64_t x = (index + 1 + (seed << 48)) * 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

MILLRACE_HOST_DEVICE double uniform(uint64_t seed, uint64_t index) {
  return static_cast<double>(random_bits(seed, index) >> 11) * 0x1p-53;
}

MILLRACE_HOST_DEVICE double normal(uint64_t seed, uint64_t index) {
  const double radius = std::sqrt(-2 * std::log(1 - uniform(seed, 2 * index)));
  return radius * std::cos(2 * kPi * uniform(seed, 2 * index + 1));
}

// Each axis's bins + 1 edges in turn.
MILLRACE_HOST_DEVICE double edge(const Fill& fill, int64_t index) {
  int axis = 0;
  while (axis + 1 < fill.rank && index > fill.extents[axis]) index -= fill.extents[axis++] + 1;
  return static_cast<double>(index) / static_cast<double>(fill.extents[axis]);
}

// One of `count` equally frequent values, which are scattered over [0, 1].
MILLRACE_HOST_DEVICE double one_of(int count, uint64_t seed, uint64_t index) {
  return uniform(0, random_bits(seed, index) % count);
}

MILLRACE_HOST_DEVICE double sample(const Fill& fill, int64_t index) {
  const auto bins = static_cast<double>(fill.extents[index % fill.rank]);
  switch (fill.pattern) {
    case Pattern::kUniform:
      return uniform(fill.seed, index);
    case Pattern::kNormal:
      return 0.5 + normal(fill.seed, index) / 8;
    case Pattern::kConstant:
      return 0.5;
    case Pattern::kZipf:
      return (std::floor(std::exp(uniform(fill.seed, index) * std::log(bins + 1))) - 0.5) / bins;
    case Pattern::kFourValues:
      return one_of(4, fill.seed, index);
    case Pattern::kTwelveValues:
      return one_of(12, fill.seed, index);
    case Pattern::kSorted:
      return static_cast<double>(index / fill.rank % fill.points) /
             static_cast<double>(fill.points);
    case Pattern::kOctaves:
      return std::exp2(-kOctaves * uniform(fill.seed, index));
    case Pattern::kRange:
      return static_cast<double>(index % 2);
    case Pattern::kEdges:
      return edge(fill, index);
    default:
      return 2 * uniform(fill.seed, index) - 1;
  }
}

// An entry of the pattern's affine transform. Column `rank` is the shift.
MILLRACE_HOST_DEVICE double transform(const Fill& fill, int row, int column) {
  const double identity = row == column ? 1 : 0;
  switch (fill.pattern) {
    case Pattern::kRotate:  // by 30 degrees
      if (row > 1 || column > 1) return identity;
      return row == column ? std::sqrt(0.75) : 0.5 * (row - column);
    case Pattern::kMagnify:
      return identity / kMagnification;
    case Pattern::kZoomIn:
      return identity / kZoom;
    case Pattern::kZoomOut:
      return identity * kZoom;
    case Pattern::kCollapse:
      return 0;
    default:
      return identity;
  }
}

// A smooth field: normal values on a coarse lattice, enlarged linearly.
MILLRACE_HOST_DEVICE double smooth_field(const Fill& fill, const int64_t* point, int64_t field) {
  double sum = 0;
  for (int corner = 0; corner < 1 << fill.rank; ++corner) {
    double weight = 1;
    int64_t node = field;
    for (int axis = 0; axis < fill.rank; ++axis) {
      const int64_t cells = fill.extents[axis] / kFlowSpacing + 1;
      const double position = static_cast<double>(point[axis] * cells) /
                              std::fmax(static_cast<double>(fill.extents[axis] - 1), 1);
      const double cell = std::floor(position);
      const int side = corner >> axis & 1;
      weight *= side == 1 ? position - cell : 1 - (position - cell);
      node = node * (cells + 2) + static_cast<int64_t>(cell) + side;
    }
    sum += weight * normal(fill.seed, node);
  }
  return sum;
}

// The pixels between normalized coordinates 0 and 1.
MILLRACE_HOST_DEVICE double half_span(const Fill& fill, int64_t extent) {
  return static_cast<double>(fill.align_corners && extent > 1 ? extent - 1 : extent) / 2;
}

MILLRACE_HOST_DEVICE double centre(int64_t extent) { return static_cast<double>(extent - 1) / 2; }

MILLRACE_HOST_DEVICE double grid_coordinate(const Fill& fill, int64_t index) {
  const auto axis = static_cast<int>(index % fill.rank);
  int64_t point[3] = {};
  int64_t rest = index / fill.rank;
  double value = 0;
  for (int a = 0; a < fill.rank; ++a) {
    point[a] = rest % fill.extents[a];
    rest /= fill.extents[a];
    const double base = static_cast<double>(point[a]) - centre(fill.extents[a]);
    value += transform(fill, axis, a) * base / half_span(fill, fill.extents[a]);
  }
  const double pixels = half_span(fill, fill.image[axis]);
  if (fill.pattern == Pattern::kRandom) value = 2 * uniform(fill.seed, index) - 1;
  if (fill.pattern == Pattern::kFlow) {
    value += kFlowDeviation * smooth_field(fill, point, rest * fill.rank + axis) / pixels;
  }
  if (fill.coordinates == Coordinates::kNormalized) return value;
  const double position = value * pixels + centre(fill.image[axis]);
  return fill.coordinates == Coordinates::kPixel ? position
                                                 : position - static_cast<double>(point[axis]);
}

MILLRACE_HOST_DEVICE double real_value(const Fill& fill, int64_t index) {
  if (fill.layout == Layout::kGrid) return grid_coordinate(fill, index);
  if (fill.layout == Layout::kElements) return sample(fill, index) * fill.scale;
  const int columns = fill.rank + 1;
  return transform(fill, static_cast<int>(index / columns % fill.rank),
                   static_cast<int>(index % columns));
}

// An element's bits, in the low end of a word.
MILLRACE_HOST_DEVICE uint64_t element_bits(const Fill& fill, int64_t index) {
  if (fill.code == kFloatCode || fill.code == kBfloatCode) {
    const double value = real_value(fill, index);
    if (fill.bits == 64) return bit_cast<u64>(value);
    const auto single = static_cast<f32>(value);
    if (fill.bits == 32) return bit_cast<u32>(single);
    return fill.code == kFloatCode ? round_to_f16(single).bits : round_to_bf16(single).bits;
  }
  if (fill.code == kBoolCode) return random_bits(fill.seed, index) & 1;
  if (fill.pattern == Pattern::kNoise) return random_bits(fill.seed, index);
  return static_cast<u64>(std::fmin(std::fmax(real_value(fill, index), 0), fill.scale - 1));
}

}  // namespace data

MILLRACE_HOST_DEVICE void write_element(const Fill& fill, void* elements, int64_t index) {
  const uint64_t bits = data::element_bits(fill, index);
  switch (fill.bits) {
    case 8:
      static_cast<u8*>(elements)[index] = static_cast<u8>(bits);
      break;
    case 16:
      static_cast<u16*>(elements)[index] = static_cast<u16>(bits);
      break;
    case 32:
      static_cast<u32*>(elements)[index] = static_cast<u32>(bits);
      break;
    case 64:
      static_cast<u64*>(elements)[index] = bits;
      break;
    default:
      static_cast<any128*>(elements)[index] = {{bits, data::random_bits(fill.seed, bits)}};
  }
}

}  // namespace millrace::bench
