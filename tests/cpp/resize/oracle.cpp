#include "resize/oracle.h"

#include <algorithm>
#include <cmath>

namespace millrace::testing {
namespace {

struct Entry {
  int64_t output;
  int64_t input;
  double weight;
};

double cubic(double t, double a) {
  t = std::abs(t);
  if (t < 1) return (a + 2) * t * t * t - (a + 3) * t * t + 1;
  return t < 2 ? a * (t * t * t - 5 * t * t + 8 * t - 4) : 0;
}

// The entries of one axis's matrix. `given` is its explicit step, or 0.
std::vector<Entry> matrix(int64_t inputs, int64_t outputs, const Method& method, double given) {
  double step = 1.0 * inputs / outputs;
  if (method.align_corners) step = outputs > 1 ? (inputs - 1.0) / (outputs - 1.0) : 0;
  if (given > 0) step = given;
  const bool is_linear = method.mode == kLinear.mode;

  std::vector<Entry> entries;
  for (int64_t d = 0; d < outputs; ++d) {
    const auto add = [&](double j, double weight) {
      entries.push_back({d, static_cast<int64_t>(std::clamp(j, 0.0, inputs - 1.0)), weight});
    };
    const double centre = (d + 0.5) * step;
    const double x = method.align_corners ? d * step : centre - 0.5;
    if (method.mode == kNearest.mode) {
      const int64_t exact = d * inputs / outputs;
      add(given > 0 ? d * step : exact, 1);
    } else if (method.mode == kNearestExact.mode) {
      const int64_t exact = (2 * d + 1) * inputs / (2 * outputs);
      add(given > 0 ? centre : exact, 1);
    } else if (method.mode == kArea.mode) {
      const int64_t first = d * inputs / outputs;
      const int64_t end = ((d + 1) * inputs + outputs - 1) / outputs;
      for (int64_t j = first; j < end; ++j) add(j, 1.0 / (end - first));
    } else if (method.antialias) {
      const double stretch = std::max(step, 1.0);
      const double reach = (is_linear ? 1 : 2) * stretch;
      const size_t start = entries.size();
      double total = 0;
      for (int64_t j = 0; j < inputs; ++j) {
        if (j < std::trunc(centre - reach + 0.5) || j >= std::trunc(centre + reach + 0.5)) continue;
        const double t = (j + 0.5 - centre) / stretch;
        add(j, is_linear ? 1 - std::abs(t) : cubic(t, -0.5));
        total += entries.back().weight;
      }
      for (size_t i = start; i < entries.size() && total != 0; ++i) entries[i].weight /= total;
    } else if (is_linear) {
      add(std::floor(x), 1 - (x - std::floor(x)));
      add(std::floor(x) + 1, x - std::floor(x));
    } else {
      for (int k = -1; k <= 2; ++k) add(std::floor(x) + k, cubic(x - std::floor(x) - k, -0.75));
    }
  }
  return entries;
}

// One axis at a time. The gradient scatters, where the library gathers.
std::vector<double> apply(std::vector<double> values, const Sizes& input_shape,
                          const Sizes& output_shape, const Method& method, bool is_gradient) {
  Sizes shape = is_gradient ? output_shape : input_shape;
  for (size_t axis = 2; axis < shape.size(); ++axis) {
    const double given = method.steps.empty() ? 0 : method.steps[axis - 2];
    const auto entries = matrix(input_shape[axis], output_shape[axis], method, given);
    const int64_t before = shape[axis];
    const int64_t after = shape[axis] = is_gradient ? input_shape[axis] : output_shape[axis];
    const int64_t outer = count_of(Sizes(shape.begin(), shape.begin() + axis));
    const int64_t inner = count_of(Sizes(shape.begin() + axis + 1, shape.end()));
    std::vector<double> result(count_of(shape));
    for (int64_t a = 0; a < outer; ++a) {
      for (const Entry& entry : entries) {
        const int64_t from = (a * before + (is_gradient ? entry.output : entry.input)) * inner;
        const int64_t to = (a * after + (is_gradient ? entry.input : entry.output)) * inner;
        if (entry.weight == 0) continue;
        for (int64_t b = 0; b < inner; ++b) result[to + b] += entry.weight * values[from + b];
      }
    }
    values = std::move(result);
  }
  return values;
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Method& method) {
  out << "mode " << method.mode << (method.align_corners ? ", aligned" : "")
      << (method.antialias ? ", antialiased" : "");
  for (const double step : method.steps) out << ", step " << step;
  return out;
}

std::vector<double> expected_output(std::vector<double> input, const Sizes& input_shape,
                                    const Sizes& output_shape, const Method& method) {
  return apply(std::move(input), input_shape, output_shape, method, false);
}

std::vector<double> expected_gradient(std::vector<double> grad_output, const Sizes& input_shape,
                                      const Sizes& output_shape, const Method& method) {
  return apply(std::move(grad_output), input_shape, output_shape, method, true);
}

}  // namespace millrace::testing
