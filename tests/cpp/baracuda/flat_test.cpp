// The flat symbols, called as programs written for baracuda call them.
#include <cmath>

#include "millrace/baracuda.h"
#include "support/harness.h"

// Some callers declare the bilinear twins with nothing after the sizes.
extern "C" int32_t short_twin(
    int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH,
    int32_t OW) __asm__("baracuda_kernels_interpolate_bilinear_2d_f32_can_implement");

#define FLAT(name) baracuda_kernels_##name
#define NO_WORKSPACE nullptr, 0

namespace millrace::testing {
namespace {

void* data(const AnyTensor& tensor) { return tensor.get()->data; }

template <class T>
Tensor<T> on_gpu(const std::vector<T>& values) {
  return Tensor<T>::of(values, Where::kCuda, {std::ssize(values)});
}

TEST(FlatChecks, TwinsNeedNoDeviceAndIgnoreTheirPointers) {
  char byte = 0;
  EXPECT_EQ(FLAT(upsample_nearest_2d_fw_f16_can_implement)(1, 2, 3, 4, 5, 6, nullptr, &byte), 0);
  EXPECT_EQ(FLAT(grid_sample_2d_f64_can_implement)(1, 2, 3, 4, 5, 6, &byte, &byte, &byte), 0);
  EXPECT_EQ(FLAT(interpolate_bilinear_2d_f32_can_implement)(1, 2, 3, 4, 5, 6, nullptr, nullptr, 7,
                                                            -1, NAN),
            0);
  EXPECT_EQ(short_twin(1, 2, 3, 4, 5, 6), 0);
  EXPECT_EQ(short_twin(1, 2, -3, 4, 5, 6), 2);
  EXPECT_EQ(FLAT(upsample_nearest_2d_fw_f32_can_implement)(1, 1, 0, 4, 5, 6, nullptr, nullptr), 2);
  EXPECT_EQ(FLAT(affine_grid_2d_f32_can_implement)(1, -1, 4, nullptr, nullptr), 2);
  EXPECT_EQ(FLAT(bincount_i64_can_implement)(5, -1, nullptr, nullptr), 2);
}

TEST(FlatChecks, BoundsAreCastToTheSamplesTypeFirst) {
  EXPECT_EQ(FLAT(histogram_f64_can_implement)(5, 2, 1, 1 + 1e-9, nullptr, nullptr), 0);
  EXPECT_EQ(FLAT(histogram_f32_can_implement)(5, 2, 1, 1 + 1e-9, nullptr, nullptr), 2);
  EXPECT_EQ(FLAT(histogram_f32_can_implement)(0, 2, 1, 0, nullptr, nullptr), 0);
}

TEST(FlatChecks, RunsRefuseNullTensorsAndAcceptEmptyOutputs) {
  EXPECT_EQ(FLAT(upsample_nearest_2d_fw_f32_run)(1, 1, 2, 2, 4, 4, nullptr, nullptr, NO_WORKSPACE,
                                                 nullptr),
            2);
  EXPECT_EQ(FLAT(upsample_nearest_2d_fw_f32_run)(0, 1, 2, 2, 4, 4, nullptr, nullptr, NO_WORKSPACE,
                                                 nullptr),
            0);
  EXPECT_EQ(FLAT(histogram_f32_run)(5, 0, 0, 1, nullptr, nullptr, NO_WORKSPACE, nullptr), 0);
  EXPECT_EQ(FLAT(bincount_i32_run)(5, 0, nullptr, nullptr, NO_WORKSPACE, nullptr), 0);
}

class Flat : public DeviceTest {};
MILLRACE_ON_CUDA(Flat);

TEST_P(Flat, Nearest) {
  const auto input = on_gpu<f64>({1, 2});
  const Tensor<f64> output(where(), {6});
  ASSERT_EQ(FLAT(upsample_nearest_2d_fw_f64_run)(1, 1, 1, 2, 2, 3, data(input), data(output),
                                                 NO_WORKSPACE, nullptr),
            0);
  EXPECT_EQ(output.read(), (std::vector<f64>{1, 1, 2, 1, 1, 2}));
  ASSERT_EQ(FLAT(upsample_nearest_2d_bw_f64_run)(1, 1, 1, 2, 2, 3, data(output), data(input),
                                                 NO_WORKSPACE, nullptr),
            0);
  EXPECT_EQ(input.read(), (std::vector<f64>{4, 4}));
}

TEST_P(Flat, BilinearTakesAScalePerAxisEvenWithAlignedCorners) {
  const auto input = on_gpu<f32>({0, 4});
  const Tensor<f32> output(where(), {3});
  const auto enlarge = [&](int32_t align_corners, double scale_w) {
    EXPECT_EQ(
        FLAT(upsample_bilinear_2d_fw_f32_run)(1, 1, 1, 2, 1, 3, data(input), data(output),
                                              NO_WORKSPACE, align_corners, 0, scale_w, nullptr),
        0);
    return output.read();
  };
  EXPECT_EQ(enlarge(1, 0), (std::vector<f32>{0, 2, 4}));
  EXPECT_EQ(enlarge(1, 4), (std::vector<f32>{0, 1, 2}));
  EXPECT_EQ(enlarge(0, 2), (std::vector<f32>{0, 1, 3}));
  ASSERT_EQ(FLAT(upsample_bilinear_2d_bw_f32_run)(1, 1, 1, 2, 1, 3, data(output), data(input),
                                                  NO_WORKSPACE, 1, 0, 0, nullptr),
            0);
  EXPECT_EQ(input.read(), (std::vector<f32>{0.5F, 3.5F}));
}

TEST_P(Flat, GridSampleAndItsGradientsNeedNoWorkspace) {
  const auto theta = on_gpu<f32>({0.5F, 0, 0, 0, 1, 0});
  const Tensor<f32> grid(where(), {4});
  ASSERT_EQ(FLAT(affine_grid_2d_f32_run)(1, 1, 2, data(theta), data(grid), NO_WORKSPACE, nullptr),
            0);
  EXPECT_EQ(grid.read(), (std::vector<f32>{-0.25F, 0, 0.25F, 0}));

  const auto input = on_gpu<f32>({8, 16});
  const Tensor<f32> output(where(), {2});
  ASSERT_EQ(FLAT(grid_sample_2d_f32_run)(1, 1, 1, 2, 1, 2, data(input), data(grid), data(output),
                                         NO_WORKSPACE, nullptr),
            0);
  EXPECT_EQ(output.read(), (std::vector<f32>{10, 14}));

  const auto dout = on_gpu<f32>({4, 8});
  const Tensor<f32> dinput(where(), {2});
  const Tensor<f32> dgrid(where(), {4});
  ASSERT_EQ(
      FLAT(grid_sample_2d_backward_f32_run)(1, 1, 1, 2, 1, 2, data(dout), data(input), data(grid),
                                            data(dinput), data(dgrid), NO_WORKSPACE, nullptr),
      0);
  EXPECT_EQ(dinput.read(), (std::vector<f32>{5, 7}));
  EXPECT_EQ(dgrid.read(), (std::vector<f32>{32, -20, 64, -56}));
}

TEST_P(Flat, CountsOverwriteTheirOutputAndDropNan) {
  const auto samples = on_gpu<f64>({0, 0.6, 1, NAN, 2});
  const Tensor<i32> counts(where(), {5});
  ASSERT_EQ(FLAT(histogram_f64_run)(5, 5, 0, 1, data(samples), data(counts), NO_WORKSPACE, nullptr),
            0);
  EXPECT_EQ(counts.read(), (std::vector<i32>{1, 0, 1, 0, 1}));
  const auto labels = on_gpu<i64>({3, 3, -1, 5, 0});
  ASSERT_EQ(FLAT(bincount_i64_run)(5, 5, data(labels), data(counts), NO_WORKSPACE, nullptr), 0);
  EXPECT_EQ(counts.read(), (std::vector<i32>{1, 0, 0, 2, 0}));
  ASSERT_EQ(FLAT(histogram_f32_run)(0, 5, 1, 0, nullptr, data(counts), NO_WORKSPACE, nullptr), 0);
  EXPECT_EQ(counts.read(), std::vector<i32>(5));
}

}  // namespace
}  // namespace millrace::testing
