// Tensors of more than 2^31 elements.
#include "resize/oracle.h"

namespace millrace::testing {
namespace {

// Its length divides no size here, so an index that wraps around reads another value.
constexpr std::array<u8, 7> kPattern{0, 240, 32, 192, 64, 144, 96};

double source_at(int64_t position) { return kPattern[position % kPattern.size()]; }

class ResizeHuge : public DeviceTest {
 protected:
  // Doubles the last axis, and looks at stretches of the output at its ends and around 2^31 and
  // 2^32.
  static void check_doubled(const Sizes& shape, const Method& method) {
    Sizes doubled = shape;
    doubled.back() *= 2;
    const Tensor<u8> input(where(), shape);
    const Tensor<u8> output(where(), doubled);
    input.memory().repeat(kPattern.data(), kPattern.size());
    ASSERT_TRUE(succeeded(resize(input, output, method)));
    for (const int64_t middle :
         {int64_t{20}, int64_t{1} << 31, int64_t{1} << 32, output.count() - 20}) {
      for (int64_t i = middle - 20; i < middle + 20; ++i) {
        const int64_t x = i % doubled.back();
        const bool is_copy = method.mode == kNearest.mode || x == 0 || x == doubled.back() - 1;
        const int64_t other = is_copy ? i / 2 : i / 2 + 2 * (i % 2) - 1;
        ASSERT_EQ(output.at(i), 0.75 * source_at(i / 2) + 0.25 * source_at(other)) << i;
      }
    }
  }
};
MILLRACE_ON_CUDA(ResizeHuge);

TEST_P(ResizeHuge, ManyPlanes) {
  check_doubled({3, 700, 1024, 1024}, kNearest);
  check_doubled({3, 700, 1024, 1024}, kLinear);
}

TEST_P(ResizeHuge, OneAxis) {
  check_doubled({1, 1, (int64_t{1} << 31) + 1000}, kNearest);
  check_doubled({1, 1, (int64_t{1} << 31) + 1000}, kLinear);
}

// Sixteen of these would make whole words, and even nine are too many for one launch's offsets.
TEST_P(ResizeHuge, FewOddPlanes) {
  constexpr int64_t kPlanes = 9;
  constexpr int64_t kInputs = 101;
  constexpr int64_t kOutputs = 250'000'001;
  const Tensor<u8> input(where(), {1, kPlanes, kInputs});
  const Tensor<u8> output(where(), {1, kPlanes, kOutputs});
  input.memory().repeat(kPattern.data(), kPattern.size());
  ASSERT_TRUE(succeeded(resize(input, output, kNearest)));
  for (int64_t half = 0; half <= 2 * kPlanes; ++half) {
    const int64_t middle = std::clamp<int64_t>(half * kOutputs / 2, 150, output.count() - 150);
    for (int64_t i = middle - 150; i < middle + 150; ++i) {
      ASSERT_EQ(output.at(i), source_at(i / kOutputs * kInputs + i % kOutputs * kInputs / kOutputs))
          << i;
    }
  }
}

TEST_P(ResizeHuge, Gradient) {
  const Tensor<bf16> grad_output(where(), {3, 700, 1024, 2048});
  const Tensor<bf16> grad_input(where(), {3, 700, 256, 512});
  std::vector<bf16> pattern;
  pattern.reserve(kPattern.size());
  for (const u8 value : kPattern) pattern.push_back(narrow<bf16>(static_cast<f32>(value)));
  grad_output.memory().repeat(pattern.data(), pattern.size() * sizeof(bf16));
  ASSERT_TRUE(succeeded(resize_backward(grad_output, grad_input, kNearest)));
  for (int64_t i = grad_input.count() - 20; i < grad_input.count(); ++i) {
    double sum = 0;
    for (int k = 0; k < 16; ++k)
      sum += source_at((i / 512 * 4 + k / 4) * 2048 + i % 512 * 4 + k % 4);
    ASSERT_EQ(widen(grad_input.at(i)), sum) << i;
  }
}

}  // namespace
}  // namespace millrace::testing
