// Both directions against the oracle, on shapes and layouts that reach every kernel and seam.
#include <algorithm>
#include <limits>
#include <numeric>

#include "resize/oracle.h"

namespace millrace::testing {
namespace {

using Arrangement = Layout (*)(const Sizes&);

Layout dense(const Sizes& /*shape*/) { return {}; }
Layout shifted(const Sizes& /*shape*/) { return {.offset = 1}; }
Layout channels_last(const Sizes& shape) { return {channels_last_strides(shape)}; }
Layout shifted_channels_last(const Sizes& shape) { return {channels_last_strides(shape), 3}; }
Layout awkward(const Sizes& shape) { return {awkward_strides(shape)}; }
// The first channels of a tensor that has more, as when writing into a concatenation.
Layout sliced(const Sizes& shape) {
  Sizes whole = shape;
  whole[1] += 4;
  return {dense_strides(whole)};
}

struct Shapes {
  Sizes input;
  Sizes output;
  Arrangement input_layout = dense;
  Arrangement output_layout = input_layout;
};

// One rounding of the result, and the error of weights and sums in the type that computes. That
// grows with the sum of a result's weights: `gain` for a gradient, and about 1 forward.
template <class T>
::testing::AssertionResult agrees(const Tensor<T>& got, const std::vector<double>& wanted,
                                  double gain) {
  if constexpr (std::is_same_v<T, u8>) {
    std::vector<double> saturated = wanted;
    for (double& value : saturated) value = std::clamp(value, 0.0, 255.0);
    return all_near(as_doubles(got.read()), saturated, 0.5 + 255 * 64 * rounding_of<f32>());
  } else {
    // In f64 the oracle's own sums and polynomials are no better than the library's.
    const double roundings = std::is_same_v<T, f64> ? 512 : 64;
    return all_near(as_doubles(got.read()), wanted, gain * roundings * rounding_of<Real<T>>(),
                    rounding_of<T>());
  }
}

template <class T>
void check(Where where, const Shapes& shapes, const Method& method) {
  SCOPED_TRACE(::testing::Message() << ::testing::PrintToString(shapes.input) << " to "
                                    << ::testing::PrintToString(shapes.output) << ", " << method
                                    << ", " << sizeof(T) << " bytes");
  const Layout input_layout = shapes.input_layout(shapes.input);
  const Layout output_layout = shapes.output_layout(shapes.output);
  const auto x =
      random_values<T>(count_of(shapes.input), kIsFloat<T> ? -1 : 0, kIsFloat<T> ? 1 : 256);
  const Tensor<T> output(where, shapes.output, output_layout);
  ASSERT_TRUE(
      succeeded(resize(Tensor<T>::of(x, where, shapes.input, input_layout), output, method)));
  EXPECT_TRUE(
      agrees(output, expected_output(as_doubles(x), shapes.input, shapes.output, method), 1));

  if constexpr (kIsFloat<T>) {
    const auto g = random_values<T>(count_of(shapes.output), -1, 1, 2);
    const Tensor<T> grad_input(where, shapes.input, input_layout);
    ASSERT_TRUE(succeeded(resize_backward(Tensor<T>::of(g, where, shapes.output, output_layout),
                                          grad_input, method)));
    const double gain = std::max(1.0, 1.0 * output.count() / grad_input.count());
    EXPECT_TRUE(agrees(
        grad_input, expected_gradient(as_doubles(g), shapes.input, shapes.output, method), gain));
  }
}

void check_every_dtype(Where where, const Shapes& shapes, const Method& method) {
  check<f16>(where, shapes, method);
  check<bf16>(where, shapes, method);
  check<f32>(where, shapes, method);
  check<f64>(where, shapes, method);
  check<u8>(where, shapes, method);
}

class ResizeValues : public DeviceTest {};
MILLRACE_ON_BOTH_DEVICES(ResizeValues);

TEST_P(ResizeValues, EveryMethodAndRank) {
  const std::vector<Shapes> cases{
      {{2, 3, 31}, {2, 3, 77}},           {{3, 3, 64}, {3, 3, 9}},
      {{2, 3, 7, 8}, {2, 3, 14, 16}},     {{1, 2, 33, 20}, {1, 2, 12, 47}},
      {{1, 2, 9, 12}, {1, 2, 9, 5}},      {{1, 2, 9, 12}, {1, 2, 13, 12}},
      {{2, 1, 1, 1}, {2, 1, 5, 6}},       {{2, 1, 5, 6}, {2, 1, 1, 1}},
      {{1, 2, 6, 1}, {1, 2, 11, 1}},      {{1, 2, 5, 6}, {1, 2, 5, 6}},
      {{1, 2, 3, 5, 4}, {1, 2, 7, 9, 8}}, {{1, 2, 11, 9, 12}, {1, 2, 4, 13, 5}}};
  for (const Shapes& shapes : cases) {
    for (const Method& method : kMethods) {
      check<f32>(where(), shapes, method);
      check<f64>(where(), shapes, method);
    }
  }
}

TEST_P(ResizeValues, EveryDtypeInEveryLayout) {
  const std::vector<std::pair<Arrangement, Arrangement>> layouts{
      {dense, dense},    {shifted, shifted},     {channels_last, channels_last},
      {sliced, dense},   {dense, sliced},        {shifted_channels_last, shifted_channels_last},
      {awkward, dense},  {channels_last, dense}, {dense, channels_last},
      {awkward, awkward}};
  for (const auto& [from, to] : layouts) {
    for (const int64_t channels : {3, 8}) {
      for (const Method& method : {kNearest, kCubic}) {
        check_every_dtype(where(), {{2, channels, 6, 12}, {2, channels, 11, 20}, from, to}, method);
      }
    }
  }
}

TEST_P(ResizeValues, FewLongLines) {
  check_every_dtype(where(), {{1, 1, 3001}, {1, 1, 7000}}, kLinear);
  check_every_dtype(where(), {{2, 3, 900}, {2, 3, 257}, channels_last}, kSmoothCubic);
  check_every_dtype(where(), {{2, 4, 1, 300}, {2, 4, 1, 513}, sliced}, kCubic);
}

TEST_P(ResizeValues, FewLongLinesOfManyChannels) {
  for (const Method& method : {kNearest, kArea, kSmoothCubic}) {
    check_every_dtype(where(), {{1, 37, 300}, {1, 37, 707}, channels_last}, method);
    check<f32>(where(), {{2, 132, 300}, {2, 132, 77}, channels_last}, method);
  }
}

// Copied as whole words where both tensors are aligned alike, and gathered where they are not.
TEST_P(ResizeValues, SameSize) {
  for (const Sizes& shape : {Sizes{1, 1, 3}, Sizes{2, 3, 7, 5}, Sizes{3, 5, 19, 41}}) {
    for (const Arrangement from : {dense, shifted, awkward}) {
      for (const Arrangement to : {dense, shifted, sliced}) {
        check_every_dtype(where(), {shape, shape, from, to}, kCubic);
      }
    }
  }
}

// The gradient is a copy with gaps, for every width of element and of joined channels.
TEST_P(ResizeValues, ShrinkingByNearest) {
  for (const Method& method : {kNearest, kNearestExact}) {
    for (const Arrangement layout : {dense, shifted, channels_last, awkward}) {
      check_every_dtype(where(), {{3, 8, 26, 19}, {3, 8, 22, 5}, layout}, method);
    }
    check<f32>(where(), {{1, 2, 6, 9, 4}, {1, 2, 4, 9, 1}}, method);
    check<f32>(where(), {{1, 2, 12, 9}, {1, 2, 6, 3}}, with_steps(method, {2, 3}));
    check<f32>(where(), {{1, 1, (1 << 21) - 1}, {1, 1, (1 << 21) - 3}}, method);
  }
}

// Words of bytes and of halves start anywhere in a pixel, and run on into the next row or image.
TEST_P(ResizeValues, NearestOfPixelsThatAreLongerThanAWord) {
  for (const int64_t channels : {9, 16, 17, 75}) {
    const Sizes large{3, channels, 13, 11};
    const Sizes small{3, channels, 9, 7};
    check_every_dtype(where(), {large, small, shifted_channels_last}, kNearest);
    check_every_dtype(where(), {small, large, shifted_channels_last}, kNearestExact);
  }
}

// A thread of the gradient sums one input's copies, a few at a time, in several planes.
TEST_P(ResizeValues, EnlargingLinesByNearest) {
  for (const Method& method : {kNearest, kNearestExact}) {
    for (const int64_t length : {302, 903, 1001, 9632}) {
      check_every_dtype(where(), {{3, 7, 301}, {3, 7, length}, shifted}, method);
    }
    check_every_dtype(where(), {{1, 1, 4999}, {1, 1, 7001}}, method);
    check_every_dtype(where(), {{5, 12, 37}, {5, 12, 100}, channels_last}, method);
    check<f32>(where(), {{9, 37, 4099}, {9, 37, 9001}}, method);
  }
}

// Neighbours in the result lie a line or more apart in the source, along a row or from row to row.
TEST_P(ResizeValues, ShrinkingManyPlanesFarByNearest) {
  for (const Arrangement layout : {dense, shifted}) {
    check_every_dtype(where(), {{2, 9, 5, 100}, {2, 9, 4, 9}, layout}, kNearest);
    check_every_dtype(where(), {{5, 7, 40, 11}, {5, 7, 11, 3}, layout}, kNearestExact);
  }
}

// Too few planes fill a thread's repeats, or they end part of the way through them.
TEST_P(ResizeValues, ShrinkingFarByNearestInAnyNumberOfPlanes) {
  for (const int64_t planes : {1, 3, 11}) {
    for (const Arrangement layout : {dense, shifted}) {
      check_every_dtype(where(), {{1, planes, 61, 1301}, {1, planes, 59, 73}, layout}, kNearest);
    }
  }
  check_every_dtype(where(), {{5, 3, 9, 83}, {5, 3, 7, 10}, channels_last}, kNearestExact);
}

// No step here is exact in fixed point.
TEST_P(ResizeValues, NearestWithInexactSteps) {
  check_every_dtype(where(), {{3, 7, 9, 80}, {3, 7, 7, 17}}, with_steps(kNearest, {1.3, 4.7}));
  check_every_dtype(where(), {{3, 7, 9, 20}, {3, 7, 7, 17}}, with_steps(kNearest, {1.3, 1.1}));
}

// The gradient of many planes sums boxes of one to three outputs along each axis.
TEST_P(ResizeValues, EnlargingByNearest) {
  for (const Method& method : {kNearest, kNearestExact}) {
    for (const Arrangement layout : {dense, channels_last, awkward}) {
      check_every_dtype(where(), {{17, 3, 13, 9}, {17, 3, 22, 25}, layout}, method);
    }
    check<f32>(where(), {{2, 9, 5, 6}, {2, 9, 15, 18}}, method);
    check<f32>(where(), {{2, 9, 40}, {2, 9, 120}}, method);
  }
  check<f32>(where(), {{7, 1203, 8, 8}, {7, 1203, 15, 17}}, kNearest);
}

// Each window is cut into parts, along each axis in turn.
TEST_P(ResizeValues, FewVeryLargeWindows) {
  check<f32>(where(), {{1, 2, 401, 1000}, {1, 2, 1, 2}}, kArea);
  check<f64>(where(), {{1, 1, 500001}, {1, 1, 2}}, kSmoothLinear);
  check<f16>(where(), {{1, 3, 301, 16, 16}, {1, 3, 1, 1, 1}, channels_last}, kArea);
  check<f32>(where(), {{1, 1, 1, 2}, {1, 1, 400, 700}}, kLinear);
}

TEST_P(ResizeValues, AcrossTiles) {
  for (const Method& method : {kNearestExact, kLinear, kSmoothCubic}) {
    check<f32>(where(), {{1, 2, 37, 260}, {1, 2, 70, 513}}, method);
    check<f16>(where(), {{1, 1, 67, 1031}, {1, 1, 33, 257}, shifted}, method);
    check<u8>(where(), {{1, 3, 45, 300}, {1, 3, 30, 200}, channels_last}, method);
    check<f64>(where(), {{1, 1, 9, 18, 40}, {1, 1, 19, 35, 66}}, method);
    check<f32>(where(), {{1, 9, 901}, {1, 9, 2000}}, method);
  }
}

TEST_P(ResizeValues, ManyChannelsOfTinyImages) {
  for (const Arrangement layout : {dense, channels_last}) {
    for (const int64_t channels : {65, 130, 1000}) {
      for (const Method& method : {kNearest, kLinear}) {
        check<bf16>(where(), {{2, channels, 3, 2}, {2, channels, 5, 7}, layout}, method);
      }
      check<f64>(where(), {{1, channels, 7, 7}, {1, channels, 1, 1}, layout}, kArea);
    }
  }
}

// Large enough for a block to take several planes, with some left over.
TEST_P(ResizeValues, RepeatedOverPlanes) {
  check<f16>(where(), {{7, 2503, 8, 8}, {7, 2503, 15, 17}}, kNearest);
}

TEST_P(ResizeValues, ExtremeRatios) {
  for (const Method& method : {kNearest, kLinear, kCubic, kArea, kSmoothLinear}) {
    check<f32>(where(), {{1, 2, 200, 210}, {1, 2, 3, 2}}, method);
    check<f32>(where(), {{1, 5, 2, 3}, {1, 5, 150, 70}, channels_last}, method);
    check<f32>(where(), {{1, 2, 20000}, {1, 2, 3}}, method);
    check<f32>(where(), {{1, 1, 2, 900}, {1, 1, 300, 40}}, method);
    check<f32>(where(), {{1, 36, 4, 100}, {1, 36, 3, 21}, channels_last}, method);
  }
  check_every_dtype(where(), {{1, 3, 20, 30, 40}, {1, 3, 1, 2, 1}, awkward}, kArea);
}

// A row's first window starts inside a pack, so its blend is a pack longer than its windows.
TEST_P(ResizeValues, WindowsThatSkipTheStartOfARow) {
  for (const int64_t width : {12, 20, 24}) {
    check_every_dtype(where(), {{1, 2, 9, width}, {1, 2, 16, 3}}, kLinear);
    check_every_dtype(where(), {{1, 2, 9, width}, {1, 2, 16, 3}}, kCubic);
  }
}

// Steps that no fixed-point number equals, in every width of element.
TEST_P(ResizeValues, NearestByInexactSteps) {
  const Method method = with_steps(kNearest, {1 / 1.7, 1 / 0.3});
  check_every_dtype(where(), {{2, 3, 10, 30}, {2, 3, 17, 9}}, method);
  check<f32>(where(), {{2, 4, 10, 30}, {2, 4, 17, 9}, channels_last}, method);
  check<f32>(where(),
             {{2, 4, 10, 30},
              {2, 4, 17, 9},
              channels_last,
              [](const Sizes&) { return Layout{{1224, 1, 72, 8}}; }},
             method);
}

// Positions come nearer to whole numbers than 32 bits of fraction can tell, or are whole.
TEST_P(ResizeValues, NearestOnLongAxes) {
  for (const Method& method : {kNearest, kNearestExact}) {
    check<u8>(where(), {{1, 1, 300'007}, {1, 1, 600'013}}, method);
    check<u8>(where(), {{1, 1, 700'001}, {1, 1, 700'002}}, method);
    check<u8>(where(), {{1, 17, 40'000}, {1, 17, 60'000}}, method);
  }
}

TEST_P(ResizeValues, ExplicitSteps) {
  // Some leave inputs unread, and some put most outputs beyond the last input.
  for (const double step : {1e-300, 0.1, 0.25, 1 / 1.5, 1.0, 1 / 0.3, 7.0, 1e12}) {
    for (const Method& method : kMethods) {
      check<f64>(where(), {{1, 2, 9, 12}, {1, 2, 14, 31}}, with_steps(method, {0.6, step}));
      check<f64>(where(), {{1, 2, 12, 9}, {1, 2, 12, 5}}, with_steps(method, {step, 1.7}));
    }
  }
}

TEST_P(ResizeValues, NonFiniteValuesStayWhereTheyHaveWeight) {
  const Sizes small{1, 1, 9, 12};
  const Sizes large{1, 1, 25, 34};
  const auto spoiled = [](const Sizes& shape) {
    auto values = random_values<f64>(count_of(shape), -1, 1);
    values[3 * shape[3] + 3] = std::numeric_limits<double>::quiet_NaN();
    values[5 * shape[3] + 8] = -std::numeric_limits<double>::infinity();
    return values;
  };
  for (const Method& method : {kNearest, kLinear, kArea, kAlignedCubic}) {
    SCOPED_TRACE(method);
    const Tensor<f64> output(where(), large);
    ASSERT_TRUE(succeeded(resize(Tensor<f64>::of(spoiled(small), where(), small), output, method)));
    EXPECT_TRUE(agrees(output, expected_output(spoiled(small), small, large, method), 1));
    const Tensor<f64> grad_input(where(), small);
    ASSERT_TRUE(succeeded(
        resize_backward(Tensor<f64>::of(spoiled(large), where(), large), grad_input, method)));
    EXPECT_TRUE(agrees(grad_input, expected_gradient(spoiled(large), small, large, method), 8));
  }
}

TEST_P(ResizeValues, ReadsBroadcastInputs) {
  const auto input =
      Tensor<f32>::of(std::vector<f32>(240, 3), where(), {2, 4, 5, 6}, {{0, 0, 0, 0}});
  for (const Method& method : {kNearest, kLinear}) {
    const Tensor<f32> output(where(), {2, 4, 10, 12});
    ASSERT_TRUE(succeeded(resize(input, output, method)));
    EXPECT_EQ(output.read(), std::vector<f32>(960, 3));
  }
}

// Every bit pattern survives, signalling NaNs and integers beyond 2^53 too.
template <class T, class Bits>
void check_bits_are_copied(Where where, const Shapes& shapes) {
  std::vector<double> indices(count_of(shapes.input));
  std::iota(indices.begin(), indices.end(), 0);
  const auto element = [](double index) {
    return bit_cast<T>(static_cast<Bits>(static_cast<uint64_t>(index) * 0x9e3779b97f4a7c15));
  };
  const auto picked = expected_output(indices, shapes.input, shapes.output, kNearestExact);
  std::vector<T> values(indices.size());
  std::vector<T> wanted(picked.size());
  std::ranges::transform(indices, values.begin(), element);
  std::ranges::transform(picked, wanted.begin(), element);
  const Tensor<T> output(where, shapes.output, shapes.output_layout(shapes.output));
  ASSERT_TRUE(succeeded(
      resize(Tensor<T>::of(values, where, shapes.input, shapes.input_layout(shapes.input)), output,
             kNearestExact)));
  EXPECT_TRUE(same_bits(output.read(), wanted));
}

TEST_P(ResizeValues, NearestCopiesBits) {
  const std::vector<Shapes> cases{
      {{1, 1, 2}, {1, 1, 3}, shifted}, {{3, 5, 19, 23}, {3, 5, 41, 37}, shifted},
      {{1, 1, 9}, {1, 1, 50000}},      {{2, 3, 4, 9}, {2, 3, 5, 7}, awkward},
      {{1, 2, 60, 8}, {1, 2, 40, 19}}, {{2, 16, 5, 6}, {2, 16, 7, 3}, channels_last}};
  for (const Shapes& shapes : cases) {
    check_bits_are_copied<i8, u8>(where(), shapes);
    check_bits_are_copied<f16, u16>(where(), shapes);
    check_bits_are_copied<u32, u32>(where(), shapes);
    check_bits_are_copied<i64, u64>(where(), shapes);
  }
}

TEST_P(ResizeValues, SameBitsAtAnyAlignmentAndThreadCount) {
  const Sizes small{2, 8, 40, 52};
  const Sizes large{2, 8, 90, 132};
  const auto x = random_values<f32>(count_of(small), -1, 1);
  for (const Arrangement arrange : {dense, channels_last}) {
    const auto round_trip = [&](int64_t offset, int threads) {
      const Tensor<f32> output(where(), large, {arrange(large).strides, offset});
      const Tensor<f32> back(where(), small, {arrange(small).strides, offset});
      const auto input = Tensor<f32>::of(x, where(), small, {arrange(small).strides, offset});
      EXPECT_TRUE(succeeded(resize(input, output, kCubic, threads)));
      EXPECT_TRUE(succeeded(resize_backward(output, back, kCubic, threads)));
      return back.read();
    };
    EXPECT_TRUE(same_bits(round_trip(0, 1), round_trip(1, 3)));
  }
}

}  // namespace
}  // namespace millrace::testing
