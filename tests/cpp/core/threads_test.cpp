// Calls from several threads at once, each of which shares its work with others.
#include <thread>

#include "support/harness.h"

namespace millrace::testing {
namespace {

// A call of each family, on inputs that all callers share.
std::vector<f32> call_each_family(const Tensor<f32>& image, const Tensor<f32>& theta, int threads) {
  const Sizes& shape = image.shape();
  const Tensor<f32> resized(Where::kCpu, shape);
  const Tensor<f32> warped(Where::kCpu, shape);
  const Tensor<f32> moved(Where::kCpu, Sizes(shape.rbegin(), shape.rend()));
  const Tensor<f32> sums(Where::kCpu, {shape[0], shape[1], shape[2], 5});
  const millrace_resize_options cubic{0, MILLRACE_RESIZE_MODE_CUBIC, 0, 0, 0, 2, {0.7, 0.9}};
  EXPECT_TRUE(succeeded(run(MILLRACE_OP(resize).on_threads(threads), cubic, image, resized)));
  EXPECT_TRUE(
      succeeded(run(MILLRACE_OP(warp_affine).on_threads(threads), {}, resized, theta, warped)));
  EXPECT_TRUE(succeeded(run(MILLRACE_OP(scan).on_threads(threads), {0, -1, 0, 0, 0}, warped,
                            kAbsent, resized, kAbsent, kAbsent)));
  EXPECT_TRUE(succeeded(run(MILLRACE_OP(histogram).on_threads(threads), {0, 0, 0, 1}, image,
                            resized, kAbsent, kAbsent, sums)));
  EXPECT_TRUE(succeeded(run(MILLRACE_OP(permute).on_threads(threads), {}, resized, moved)));
  std::vector<f32> results = moved.read();
  std::ranges::copy(sums.read(), std::back_inserter(results));
  return results;
}

TEST(Threads, CallersAtOnceGetTheBitsOfOneAlone) {
  const Sizes shape{1, 2, 300, 400};
  const auto image = Tensor<f32>::of(random_values<f32>(count_of(shape), 0, 1), Where::kCpu, shape);
  const auto theta = Tensor<f32>::of({0.8F, 0.3F, 0, -0.3F, 0.8F, 0}, Where::kCpu, {1, 2, 3});
  std::array<std::vector<f32>, 4> results;
  {
    std::vector<std::jthread> callers;
    callers.reserve(results.size());
    for (std::vector<f32>& result : results)
      callers.emplace_back([&] { result = call_each_family(image, theta, 3); });
  }
  const std::vector<f32> alone = call_each_family(image, theta, 1);
  for (const std::vector<f32>& result : results) EXPECT_TRUE(same_bits(result, alone));
}

}  // namespace
}  // namespace millrace::testing
