#include "histogram/cases.h"

#include <algorithm>
#include <optional>

namespace millrace::testing::histogram {
namespace {

constexpr double kAlreadyThere = 3;

Sizes joined(Sizes first, const Sizes& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

int64_t points_of(const Case& test) {
  return std::ssize(test.samples) / count_of(test.batch) / std::ssize(test.bins);
}

// Each row of a range tensor is a little wider than the one before.
double upper_of(const Case& test, int64_t row) {
  return test.source == Bins::kRange ? test.upper + (test.upper - test.lower) * row / 8
                                     : test.upper;
}

Values edges_of(const Case& test, int64_t row, int64_t bins) {
  if (test.source != Bins::kEdges) return uniform_edges(test.lower, upper_of(test, row), bins);
  if (!test.edges.empty()) return test.edges;
  Values edges = uniform_edges(0, 1, bins);
  for (double& edge : edges) edge = test.lower + (test.upper - test.lower) * edge * edge * edge;
  return edges;
}

// Each point's row-major place in the counts, or -1.
std::vector<int64_t> places_of(const Case& test) {
  const Values samples = test.type.rounded(test.samples);
  const int64_t n = points_of(test);
  const int64_t dims = std::ssize(test.bins);
  std::vector<int64_t> places;
  for (int64_t row = 0; row < count_of(test.batch); ++row) {
    places.insert(places.end(), n, row);
    for (int64_t dim = 0; dim < dims; ++dim) {
      const int64_t bins = test.bins[dim];
      const Values edges = test.source == Bins::kIntegers ? Values{} : edges_of(test, row, bins);
      for (int64_t point = row * n; point < (row + 1) * n; ++point) {
        const double x = samples[point * dims + dim];
        int64_t bin = -1;
        if (test.source == Bins::kIntegers) {
          if (x >= 0 && x < bins) bin = static_cast<int64_t>(x);
        } else if (std::isfinite(x) && x <= edges.back()) {
          bin = std::upper_bound(edges.begin(), edges.end() - 1, x) - edges.begin() - 1;
        }
        places[point] = places[point] < 0 || bin < 0 ? -1 : places[point] * bins + bin;
      }
    }
  }
  return places;
}

}  // namespace

AnyTensor Type::tensor(const Values& values, Where where, const Sizes& shape,
                       const Layout& layout) const {
  const size_t bytes = dtype.bits / 8;
  std::vector<std::byte> elements(values.size() * bytes);
  for (size_t i = 0; i < values.size(); ++i) encode(values[i], &elements[i * bytes]);
  AnyTensor result(where, dtype, shape, layout);
  result.write_elements(elements.data());
  return result;
}

Values Type::read(const AnyTensor& tensor) const {
  const size_t bytes = dtype.bits / 8;
  std::vector<std::byte> elements(tensor.count() * bytes);
  tensor.read_elements(elements.data());
  Values values(tensor.count());
  for (size_t i = 0; i < values.size(); ++i) values[i] = decode(&elements[i * bytes]);
  return values;
}

Values Type::rounded(Values values) const {
  for (double& value : values) {
    alignas(8) std::array<std::byte, 8> element{};
    encode(value, element.data());
    value = decode(element.data());
  }
  return values;
}

Values uniform_edges(double lower, double upper, int64_t bins) {
  Values edges(bins + 1, upper);
  for (int64_t i = 0; i < bins; ++i) edges[i] = i * ((upper - lower) / bins) + lower;
  return edges;
}

Values counts_of(const Case& test, Where where) {
  const auto dims = static_cast<int32_t>(test.bins.size());
  const bool is_dd = dims > 1 || test.as_histogramdd;
  const auto layout = [&](const Sizes& shape, int64_t offset = 0) {
    return Layout{test.awkward ? awkward_strides(shape) : Sizes{}, offset};
  };
  const auto make = [&](const Type& type, const Values& values, const Sizes& shape) {
    return type.tensor(values, where, shape, layout(shape));
  };

  const Sizes points = joined(test.batch, {points_of(test)});
  const Sizes shape = is_dd ? joined(points, {dims}) : points;
  const AnyTensor samples =
      test.type.tensor(test.samples, where, shape, layout(shape, test.offset));
  std::optional<AnyTensor> weights;
  if (!test.weights.empty()) weights = make(test.weight_type, test.weights, points);

  std::optional<AnyTensor> range;
  std::optional<AnyTensor> edges;
  Values values;
  if (test.source == Bins::kRange) {
    for (int64_t i = 0; i < count_of(test.batch) * dims; ++i) {
      values.insert(values.end(), {test.lower, upper_of(test, i / dims)});
    }
    range = make(kF64, values, joined(test.batch, {dims, 2}));
  } else if (test.source == Bins::kEdges) {
    for (const int64_t bins : test.bins) {
      for (const double edge : edges_of(test, 0, bins)) values.push_back(edge);
    }
    edges = make(kF64, values, {std::ssize(values)});
  }

  const Sizes result = joined(test.batch, test.bins);
  const AnyTensor counts =
      test.accumulate ? make(test.count_type, Values(count_of(result), kAlreadyThere), result)
                      : AnyTensor(where, test.count_type.dtype, result, layout(result));
  const auto given = [](const std::optional<AnyTensor>& tensor) {
    return tensor ? tensor->get() : kAbsent;
  };
  const auto call = [&](const auto& op, auto options, const auto&... bins) {
    options.accumulate = test.accumulate;
    EXPECT_TRUE(succeeded(
        run(op.on_threads(test.threads), options, samples, given(weights), bins..., counts)));
  };

  const bool has_bounds = test.source == Bins::kOptions;
  if (test.source == Bins::kIntegers) {
    call(MILLRACE_OP(bincount), millrace_bincount_options{});
  } else if (is_dd) {
    millrace_histogramdd_options options{};
    options.lower_count = options.upper_count = has_bounds ? dims : 0;
    std::fill_n(options.lower, options.lower_count, test.lower);
    std::fill_n(options.upper, options.upper_count, test.upper);
    call(MILLRACE_OP(histogramdd), options, given(range), given(edges));
  } else {
    millrace_histogram_options options{};
    options.lower = has_bounds ? test.lower : 0;
    options.upper = has_bounds ? test.upper : 0;
    call(MILLRACE_OP(histogram), options, given(range), given(edges));
  }
  return test.count_type.read(counts);
}

::testing::AssertionResult matches_oracle(const Case& test, Where where) {
  const Values got = counts_of(test, where);
  const std::vector<int64_t> places = places_of(test);
  const Values weights = test.weight_type.rounded(test.weights);
  std::vector<long double> sums(got.size(), test.accumulate ? kAlreadyThere : 0);
  std::vector<int32_t> terms(got.size());
  Values largest(got.size());
  Values magnitude(got.size());
  for (size_t i = 0; i < places.size(); ++i) {
    if (places[i] < 0) continue;
    sums[places[i]] += weights.empty() ? 1 : weights[i];
    if (weights.empty()) continue;
    ++terms[places[i]];
    magnitude[places[i]] += std::fabs(weights[i]);
    largest[places[i]] = std::max(largest[places[i]], std::fabs(weights[i]));
  }

  const bool is_f32 = test.count_type.dtype.bits == 32;
  const double rounding = weights.empty() ? 0
                          : is_f32        ? rounding_of<f32>()
                                          : 2 * rounding_of<f64>();
  for (size_t bin = 0; bin < got.size(); ++bin) {
    const auto wanted = static_cast<double>(sums[bin]);
    const double per_term = where == Where::kCpu ? rounding_of<f64>() * magnitude[bin]
                                                 : (is_f32 ? 0x1p-40 : 0x1p-50) * largest[bin];
    const double allowed = terms[bin] * per_term + rounding * std::fabs(wanted);
    if (got[bin] == wanted || (std::isnan(got[bin]) && std::isnan(wanted))) continue;
    if (std::isfinite(wanted) && std::fabs(got[bin] - wanted) <= allowed) continue;
    return ::testing::AssertionFailure()
           << "place " << bin << " is " << got[bin] << ", not " << wanted << ", for "
           << points_of(test) << " " << test.type.name << " points at offset " << test.offset
           << " in " << ::testing::PrintToString(test.bins) << " bins";
  }
  return ::testing::AssertionSuccess();
}

Values skewed_keys(Skew skew, int64_t count, int64_t bins) {
  Values keys = random_values<f64>(count, 0, 1, bins);
  for (int64_t i = 0; i < count; ++i) {
    const double u = keys[i];
    double key = u * (bins + 2) - 1;
    if (skew == Skew::kEqual || (skew == Skew::kHalfEqual && u < 0.5)) key = bins - 1;
    if (skew == Skew::kFewValues) key = std::floor(u * 5) - 1;
    if (skew == Skew::kZipf) key = std::pow(bins + 2, u) - 1;
    if (skew == Skew::kSorted) key = static_cast<double>(i) / count * bins;
    keys[i] = std::floor(key);
  }
  return keys;
}

}  // namespace millrace::testing::histogram
