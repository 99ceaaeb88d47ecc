// Sampling problems whose dtype, layout and kind of grid are run-time values.
#pragma once

#include "oracle.h"
#include "routes.h"

namespace millrace::testing::sampling {

enum class Type : std::uint8_t { kF16, kBf16, kF32, kF64, kU8 };
inline constexpr std::array kFloats{Type::kF16, Type::kBf16, Type::kF32, Type::kF64};
inline constexpr std::array kTypes{Type::kF16, Type::kBf16, Type::kF32, Type::kF64, Type::kU8};

enum class Order : std::uint8_t { kDense, kChannelsLast, kAwkward };
inline constexpr std::array kOrders{Order::kDense, Order::kChannelsLast, Order::kAwkward};

enum class Warp : std::uint8_t { kRandom, kSmooth, kRotated, kZoomedIn, kZoomedOut, kCollapsed };
inline constexpr std::array kWarps{Warp::kRandom,   Warp::kSmooth,    Warp::kRotated,
                                   Warp::kZoomedIn, Warp::kZoomedOut, Warp::kCollapsed};

inline constexpr int kLinear = MILLRACE_SAMPLE_MODE_LINEAR;
inline constexpr int kNearest = MILLRACE_SAMPLE_MODE_NEAREST;
inline constexpr int kCubic = MILLRACE_SAMPLE_MODE_CUBIC;
inline constexpr int kZeros = MILLRACE_PADDING_ZEROS;
inline constexpr int kBorder = MILLRACE_PADDING_BORDER;
inline constexpr int kReflection = MILLRACE_PADDING_REFLECTION;
inline constexpr int kNormalized = MILLRACE_COORDINATES_NORMALIZED;
inline constexpr int kPixel = MILLRACE_COORDINATES_PIXEL;
inline constexpr int kFlow = MILLRACE_COORDINATES_FLOW;

// A tensor that is read and written as doubles.
class Array : public AnyTensor {
 public:
  Array(Where where, Type type, const Sizes& shape, Order order = Order::kDense,
        int64_t offset = 0);

  // Returns the values as they were rounded.
  Values write(const Values& values) const;  // NOLINT(modernize-use-nodiscard)
  [[nodiscard]] Values read() const;

  // Allows the rounding of the result, and `roundings` of each term in the type computed in.
  [[nodiscard]] ::testing::AssertionResult matches(const Expected& expected,
                                                   double roundings = 8) const;

 private:
  Type type_;
};

struct Case {
  Sizes input;
  Sizes target;
  Type type = Type::kF32;
  bool has_f32_grid = false;
  Order order = Order::kDense;
  int64_t offset = 0;
  Warp warp = Warp::kRandom;
  int mode = kLinear;
  int padding = kZeros;
  int align_corners = 0;
  int coordinates = kNormalized;
  int threads = 0;
  bool has_awkward_gradient = false;  // of the images, which on CUDA is then never summed as sparse
  Route route = Route::kAny;
};

std::ostream& operator<<(std::ostream& out, const Case& c);

// A case's tensors. Inputs start random, and the grid on a lattice where f32 positions are exact.
class Trial {
 public:
  Trial(Where where, const Case& c);

  [[nodiscard]] Outcome forward() const;
  [[nodiscard]] Outcome backward(bool needs_input = true, bool needs_grid = true) const;
  [[nodiscard]] Answers answers() const;

  Case setup;
  Array input, grid, output, grad_output, grad_input, grad_grid;
};

void check_forward(const Trial& trial, const Expected& output);
// The gradients of the points that touch an image must be under 1.
void check_backward(const Trial& trial, Answers answers);

// Runs the case forward and, for floats, backward, and compares everything with the oracle.
void check(Where where, const Case& c);
void check_every_dtype(Where where, Case c);

// Both gradients must keep their bits when the grid's has awkward strides.
void check_awkward_grid_gradient(Where where, const Case& c);

// Gives a dense case a channels-last gradient of its images, and the reverse. Its route must stay.
void check_mixed_layouts(Where where, Case c);

// Only one gradient in so many is not zero, and a sum that missed it for its scale would overflow.
void check_lone_gradients(const Trial& trial, size_t spacing, size_t first = 0);

// Scales the gradients over so many octaves that their sums depend on their order, even in f64.
void spread_gradients(const Trial& trial);

// Runs the backward a few times more, and compares the images' gradient with what it holds now.
void expect_the_same_bits_again(const Trial& trial);

Sizes joined(Sizes front, const Sizes& back);

}  // namespace millrace::testing::sampling
