// The seams of the CPU path: runs of points, and groups of planes that follow the thread count.
#include <cmath>
#include <limits>

#include "cases.h"

namespace millrace::testing::sampling {
namespace {

TEST(SampleOnCpu, RunsOfPointsEndInsideRowsAndSlices) {
  for (const Order order : kOrders) {
    for (const Sizes& target : {Sizes{1, 127}, Sizes{128, 1}, Sizes{3, 43}, Sizes{2, 257}}) {
      check(Where::kCpu, {.input = {2, 17, 9, 7}, .target = target, .order = order});
    }
    check(Where::kCpu, {.input = {2, 3, 4, 9, 7}, .target = {9, 5, 6}, .order = order});
  }
}

TEST(SampleOnCpu, GroupsOfPlanesAgreeEvenOnNans) {
  Trial trial(Where::kCpu, {.input = {1, 11, 16, 16}, .target = {96, 96}, .threads = 1});
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  constexpr std::array kOddities{kInfinity, -kInfinity, double{NAN}, -double{NAN}};
  Values gradients = trial.grad_output.read();
  for (size_t i = 0; i < gradients.size(); i += 61) gradients[i] = kOddities[i % kOddities.size()];
  trial.grad_output.write(gradients);
  ASSERT_TRUE(succeeded(trial.backward()));
  const Values alone = trial.grad_input.read();
  for (const int threads : {2, 4, 11}) {
    trial.setup.threads = threads;
    ASSERT_TRUE(succeeded(trial.backward()));
    EXPECT_TRUE(same_bits(trial.grad_input.read(), alone));
  }
}

}  // namespace
}  // namespace millrace::testing::sampling
