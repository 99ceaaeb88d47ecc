#include "oracle.h"

#include <algorithm>
#include <cmath>

namespace millrace::testing::sampling {
namespace {

struct Tap {
  int64_t pixel;
  double weight;
  double slope;  // by the grid's coordinate
};

// Pads a position or a tap. `slope` turns at each mirror, and ends at 0 where the result is
// clamped.
double pad(double x, double size, const millrace_grid_sample_options& options, double& slope) {
  if (options.padding == MILLRACE_PADDING_ZEROS) return x;
  if (options.padding == MILLRACE_PADDING_REFLECTION && size > 1) {
    const double low = options.align_corners != 0 ? 0 : -0.5;
    const double high = size - 1 - low;
    while (x < low || x > high) {
      x = x < low ? 2 * low - x : 2 * high - x;
      slope = -slope;
    }
  }
  if (x <= 0 || x >= size - 1) slope = 0;
  return std::clamp(x, 0.0, size - 1);
}

Tap keys(double distance, int64_t pixel, double slope) {
  const double a = -0.75;
  const double d = std::abs(distance);
  if (distance < 0) slope = -slope;
  if (d <= 1) {
    return {pixel, (a + 2) * d * d * d - (a + 3) * d * d + 1,
            slope * (3 * (a + 2) * d * d - 2 * (a + 3) * d)};
  }
  return {pixel, a * (d * d * d - 5 * d * d + 8 * d - 4), slope * a * (3 * d * d - 10 * d + 8)};
}

std::vector<Tap> taps_along(double g, int64_t index, int64_t size,
                            const millrace_grid_sample_options& options) {
  const auto n = static_cast<double>(size);
  double x = g;
  double slope = 1;
  if (options.coordinates == MILLRACE_COORDINATES_FLOW) x += static_cast<double>(index);
  if (options.coordinates == MILLRACE_COORDINATES_NORMALIZED) {
    x = options.align_corners != 0 ? (g + 1) * (n - 1) / 2 : ((g + 1) * n - 1) / 2;
    slope = options.align_corners != 0 ? (n - 1) / 2 : n / 2;
  }

  std::vector<Tap> taps;
  if (options.mode == MILLRACE_SAMPLE_MODE_CUBIC) {
    for (int k = -1; k <= 2; ++k) {
      double unused = 0;
      const double tap = std::floor(x) + k;
      taps.push_back(keys(x - tap, std::llround(pad(tap, n, options, unused)), slope));
    }
  } else {
    x = pad(x, n, options, slope);
    const int64_t cell = std::llround(std::floor(x));
    const double t = x - std::floor(x);
    taps = {{cell, 1 - t, -slope}, {cell + 1, t, slope}};
    if (options.mode == MILLRACE_SAMPLE_MODE_NEAREST) taps = {{std::llrint(x), 1, 0}};
  }
  std::erase_if(taps, [&](const Tap& tap) { return tap.pixel < 0 || tap.pixel >= size; });
  return taps;
}

struct Corner {
  int64_t pixel = 0;
  double weight = 1;
  std::array<double, 3> slopes{1, 1, 1};
};

std::vector<Corner> corners_of(const double* point, const Sizes& index, const Sizes& input_shape,
                               const millrace_grid_sample_options& options) {
  std::vector<Corner> corners(1);
  int64_t stride = 1;
  for (size_t a = 0; a < index.size(); ++a) {
    const int64_t size = input_shape[input_shape.size() - 1 - a];
    std::vector<Corner> extended;
    for (const Tap& tap : taps_along(point[a], index[a], size, options)) {
      for (Corner corner : corners) {
        corner.pixel += tap.pixel * stride;
        corner.weight *= tap.weight;
        for (size_t b = 0; b < 3; ++b) corner.slopes[b] *= a == b ? tap.slope : tap.weight;
        extended.push_back(corner);
      }
    }
    corners = std::move(extended);
    stride *= size;
  }
  return corners;
}

void add(Expected& sums, int64_t at, double factor, double value, double factor_bound) {
  sums.values[at] += factor * value;
  sums.magnitudes[at] += std::abs(factor_bound * value);
}

}  // namespace

Sizes index_of(int64_t point, const Sizes& target) {
  Sizes index;
  for (size_t axis = target.size(); axis-- > 0; point /= target[axis]) {
    index.push_back(point % target[axis]);
  }
  return index;
}

Answers sample(const millrace_grid_sample_options& options, const Sizes& input_shape,
               const Sizes& target, const Values& input, const Values& grid,
               const Values& grad_output) {
  const int64_t rank = std::ssize(target);
  const int64_t channels = input_shape[1];
  const int64_t points = count_of(target);
  const int64_t pixels = count_of({input_shape.begin() + 2, input_shape.end()});
  const bool is_normalized = options.coordinates == MILLRACE_COORDINATES_NORMALIZED;
  Answers answers{Expected(std::ssize(grad_output)), Expected(std::ssize(input)),
                  Expected(std::ssize(grid))};
  for (int64_t i = 0; i < input_shape[0] * points; ++i) {
    const Sizes index = index_of(i % points, target);
    for (const Corner& corner : corners_of(&grid[i * rank], index, input_shape, options)) {
      for (int64_t c = 0; c < channels; ++c) {
        const int64_t from = (i / points * channels + c) * pixels + corner.pixel;
        const int64_t to = (i / points * channels + c) * points + i % points;
        add(answers.output, to, corner.weight, input[from], 1);
        add(answers.grad_input, from, corner.weight, grad_output[to], 1);
        for (int64_t a = 0; a < rank; ++a) {
          const double gain =
              is_normalized ? static_cast<double>(input_shape[rank + 1 - a]) / 2 : 1;
          add(answers.grad_grid, i * rank + a, corner.slopes[a], input[from] * grad_output[to],
              gain);
        }
      }
    }
  }
  return answers;
}

std::vector<Values> bases_of(const Sizes& target, bool align_corners) {
  std::vector<Values> bases(count_of(target));
  for (int64_t point = 0; point < std::ssize(bases); ++point) {
    const Sizes index = index_of(point, target);
    for (size_t a = 0; a < index.size(); ++a) {
      const auto i = static_cast<double>(index[a]);
      const auto n = static_cast<double>(target[target.size() - 1 - a]);
      const double base = align_corners ? -1 + 2 * i / (n - 1) : (2 * i + 1) / n - 1;
      bases[point].push_back(n == 1 ? 0 : base);
    }
    bases[point].push_back(1);
  }
  return bases;
}

}  // namespace millrace::testing::sampling
