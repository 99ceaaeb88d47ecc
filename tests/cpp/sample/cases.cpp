#include "cases.h"

#include <algorithm>
#include <cmath>

namespace millrace::testing::sampling {
namespace {

template <class Body>
auto with_type(Type type, Body body) {
  if (type == Type::kF16) return body(f16{});
  if (type == Type::kBf16) return body(bf16{});
  if (type == Type::kF32) return body(f32{});
  return type == Type::kF64 ? body(f64{}) : body(u8{});
}

Sizes strides_of(const Sizes& shape, Order order) {
  if (order == Order::kDense) return {};
  return order == Order::kChannelsLast ? channels_last_strides(shape) : awkward_strides(shape);
}

Array make_images(Where where, const Case& c, const Sizes& shape) {
  return {where, c.type, shape, c.order, c.offset};
}

Array make_values(Where where, const Case& c) {
  return make_images(where, c, joined({c.input[0], c.input[1]}, c.target));
}

Array make_grid(Where where, const Case& c) {
  return {where, c.has_f32_grid || c.type == Type::kU8 ? Type::kF32 : c.type,
          joined(joined({c.input[0]}, c.target), {std::ssize(c.target)}),
          c.order == Order::kAwkward ? Order::kAwkward : Order::kDense, c.offset};
}

double warped(Warp warp, const Values& base, size_t axis, double noise) {
  const double other = base[axis == 0 ? 1 : 0];
  switch (warp) {
    case Warp::kRandom:
      return 1.5 * noise;
    case Warp::kSmooth:
      return base[axis] + 0.1 * std::sin(5 * other);
    case Warp::kRotated:
      return 0.866 * base[axis] + (axis == 0 ? -0.5 : 0.5) * other;
    case Warp::kZoomedIn:
      return base[axis] / 100;
    case Warp::kZoomedOut:
      return base[axis] * 100;
    case Warp::kCollapsed:
      break;
  }
  return 0;
}

Values points_of(const Case& c) {
  const size_t rank = c.target.size();
  const std::vector<Values> bases = bases_of(c.target, false);
  Values grid =
      random_values<f64>(c.input[0] * count_of(c.target) * std::ssize(c.target), -1, 1, 3);
  for (size_t i = 0; i < grid.size(); ++i) {
    const size_t point = i / rank % bases.size();
    const size_t axis = i % rank;
    double g = std::round(warped(c.warp, bases[point], axis, grid[i]) * 512) / 512;
    if (c.coordinates != kNormalized)
      g = (g + 1) * static_cast<double>(c.input[rank + 1 - axis]) / 2;
    if (c.coordinates == kFlow) {
      g -= static_cast<double>(index_of(static_cast<int64_t>(point), c.target)[axis]);
    }
    grid[i] = g;
  }
  return grid;
}

template <class Options>
Options options_of(const Case& c) {
  return {sizeof(Options), c.mode, c.padding, c.align_corners, c.coordinates};
}

}  // namespace

Sizes joined(Sizes front, const Sizes& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

Array::Array(Where where, Type type, const Sizes& shape, Order order, int64_t offset)
    : AnyTensor(where, with_type(type, []<class T>(T) { return dtype_of<T>(); }), shape,
                {strides_of(shape, order), offset}),
      type_(type) {}

Values Array::write(const Values& values) const {
  if (std::ssize(values) != count()) throw std::length_error("the values do not fit the shape");
  return with_type(type_, [&]<class T>(T) {
    std::vector<T> elements(values.size());
    for (size_t i = 0; i < values.size(); ++i)
      elements[i] = narrow<T>(static_cast<Real<T>>(values[i]));
    write_elements(elements.data());
    return as_doubles(elements);
  });
}

Values Array::read() const {
  return with_type(type_, [&]<class T>(T) {
    std::vector<T> elements(count());
    read_elements(elements.data());
    return as_doubles(elements);
  });
}

::testing::AssertionResult Array::matches(const Expected& expected, double roundings) const {
  const Values got = read();
  const double of_result = with_type(type_, []<class T>(T) { return rounding_of<T>(); });
  const double of_terms = roundings * (type_ == Type::kF64 ? 0x1p-53 : 0x1p-24);
  const double of_subnormals = type_ == Type::kF16 ? 0x1p-25 : 0;
  for (size_t i = 0; i < got.size(); ++i) {
    double wanted = expected.values[i];
    double allowed =
        of_result * std::abs(wanted) + of_terms * expected.magnitudes[i] + of_subnormals;
    if (type_ == Type::kU8) {
      wanted = std::clamp(wanted, 0.0, 255.0);
      allowed += 0.5;
    }
    const bool is_same = got[i] == wanted || (std::isnan(got[i]) && std::isnan(wanted));
    if (is_same || (std::isfinite(wanted) && std::abs(got[i] - wanted) <= allowed)) continue;
    return ::testing::AssertionFailure()
           << "element " << i << " is " << got[i] << ", not " << wanted << " within " << allowed;
  }
  return ::testing::AssertionSuccess();
}

std::ostream& operator<<(std::ostream& out, const Case& c) {
  return out << ::testing::PrintToString(c.input) << " to " << ::testing::PrintToString(c.target)
             << ", type " << static_cast<int>(c.type) << (c.has_f32_grid ? " with f32" : "")
             << ", order " << static_cast<int>(c.order) << ", offset " << c.offset << ", warp "
             << static_cast<int>(c.warp) << ", mode " << c.mode << ", padding " << c.padding
             << ", aligned " << c.align_corners << ", coordinates " << c.coordinates;
}

Trial::Trial(Where where, const Case& c)
    : setup(c),
      input(make_images(where, c, c.input)),
      grid(make_grid(where, c)),
      output(make_values(where, c)),
      grad_output(make_values(where, c)),
      grad_input(where, c.type, c.input, c.has_awkward_gradient ? Order::kAwkward : c.order,
                 c.offset),
      grad_grid(make_grid(where, c)) {
  const bool is_u8 = c.type == Type::kU8;
  input.write(random_values<f64>(input.count(), is_u8 ? 0 : -1, is_u8 ? 255 : 1, 1));
  grad_output.write(random_values<f64>(grad_output.count(), -1, 1, 2));
  grid.write(points_of(c));
  if (c.route != Route::kAny) {
    EXPECT_EQ(route_of(c.mode, c.padding, grad_output, grid, grad_input), c.route) << c;
  }
}

Outcome Trial::forward() const {
  return run(MILLRACE_OP(grid_sample).on_threads(setup.threads),
             options_of<millrace_grid_sample_options>(setup), input, grid, output);
}

Outcome Trial::backward(bool needs_input, bool needs_grid) const {
  return run(MILLRACE_OP(grid_sample_backward).on_threads(setup.threads),
             options_of<millrace_grid_sample_backward_options>(setup), grad_output, input, grid,
             needs_input ? grad_input.get() : kAbsent, needs_grid ? grad_grid.get() : kAbsent);
}

Answers Trial::answers() const {
  return sample(options_of<millrace_grid_sample_options>(setup), setup.input, setup.target,
                input.read(), grid.read(), grad_output.read());
}

void check_forward(const Trial& trial, const Expected& output) {
  SCOPED_TRACE(::testing::PrintToString(trial.setup));
  const Outcome forward = trial.forward();
  ASSERT_TRUE(succeeded(forward));
  EXPECT_EQ(forward.workspace_bytes, 0);
  EXPECT_TRUE(trial.output.matches(output));
}

void check_backward(const Trial& trial, Answers answers) {
  const Case& c = trial.setup;
  SCOPED_TRACE(::testing::PrintToString(c));
  const Outcome backward = trial.backward();
  ASSERT_TRUE(succeeded(backward));
  const int64_t points = c.input[0] * count_of(c.target);
  EXPECT_LE(backward.workspace_bytes, 16 * trial.input.count() + 64 * points + 16'000'000);
  // Fixed point may lose this much of the largest gradient, which is under 1, on any term.
  const double lost = c.type == Type::kF16 ? 0x1p-20 : 0x1p-40;
  for (double& magnitude : answers.grad_input.magnitudes) {
    if (magnitude > 0 && c.type != Type::kF64) magnitude += lost / (8 * 0x1p-24);
  }
  EXPECT_TRUE(trial.grad_input.matches(answers.grad_input));
  EXPECT_TRUE(trial.grad_grid.matches(answers.grad_grid));

  // Alone, a small call's grid gradient has other kernels.
  const Values grad_grid = trial.grad_grid.read();
  trial.grad_grid.write(Values(grad_grid.size(), 7));
  ASSERT_TRUE(succeeded(trial.backward(false, true)));
  EXPECT_TRUE(same_bits(trial.grad_grid.read(), grad_grid));
}

void check(Where where, const Case& c) {
  const Trial trial(where, c);
  Answers answers = trial.answers();
  ASSERT_NO_FATAL_FAILURE(check_forward(trial, answers.output));
  if (c.type != Type::kU8) check_backward(trial, std::move(answers));
}

void check_every_dtype(Where where, Case c) {
  for (const Type type : kFloats) {
    c.type = type;
    check(where, c);
  }
}

void spread_gradients(const Trial& trial) {
  Values gradients = trial.grad_output.read();
  for (size_t i = 0; i < gradients.size(); ++i)
    gradients[i] = std::ldexp(gradients[i] / 3, static_cast<int>(i * 7 % 61) - 30);
  trial.grad_output.write(gradients);
}

void check_awkward_grid_gradient(Where where, const Case& c) {
  const Trial trial(where, c);
  ASSERT_TRUE(succeeded(trial.backward()));
  const Array awkward(where, c.type, trial.grid.shape(), Order::kAwkward);
  const Array grad_input(where, c.type, c.input);
  ASSERT_TRUE(succeeded(run(MILLRACE_OP(grid_sample_backward),
                            options_of<millrace_grid_sample_backward_options>(c), trial.grad_output,
                            trial.input, trial.grid, grad_input, awkward)));
  EXPECT_TRUE(same_bits(awkward.read(), trial.grad_grid.read()));
  EXPECT_TRUE(same_bits(grad_input.read(), trial.grad_input.read()));
}

void check_mixed_layouts(Where where, Case c) {
  for (const Order order : {Order::kDense, Order::kChannelsLast}) {
    c.order = order;
    Trial trial(where, c);
    const Order other = order == Order::kDense ? Order::kChannelsLast : Order::kDense;
    trial.grad_input = Array(where, c.type, c.input, other);
    ASSERT_EQ(route_of(c.mode, c.padding, trial.grad_output, trial.grid, trial.grad_input),
              c.route);
    ASSERT_TRUE(succeeded(trial.backward()));
    EXPECT_TRUE(trial.grad_input.matches(trial.answers().grad_input));
  }
}

void check_lone_gradients(const Trial& trial, size_t spacing, size_t first) {
  SCOPED_TRACE(::testing::PrintToString(trial.setup));
  Values gradients(trial.grad_output.count(), 0);
  for (size_t i = first; i < gradients.size(); i += spacing) gradients[i] = 1;
  trial.grad_output.write(gradients);
  ASSERT_TRUE(succeeded(trial.backward(true, false)));
  EXPECT_TRUE(trial.grad_input.matches(trial.answers().grad_input));
}

void expect_the_same_bits_again(const Trial& trial) {
  const Values first = trial.grad_input.read();
  for (int run = 0; run < 3; ++run) {
    ASSERT_TRUE(succeeded(trial.backward()));
    EXPECT_TRUE(same_bits(trial.grad_input.read(), first));
  }
}

}  // namespace millrace::testing::sampling
