// How many passes a call makes over its samples, as the launches that a graph captures.
#include <cuda_runtime.h>

#include "histogram/cases.h"

namespace millrace::testing::histogram {
namespace {

size_t launches_to_count(const Tensor<i32>& samples, int64_t bins) {
  const Tensor<i32> counts(Where::kCuda, {bins});
  millrace_exec exec = MILLRACE_EXEC_INIT;
  EXPECT_EQ(millrace_bincount_workspace_size(samples.get(), kAbsent, counts.get(), nullptr, nullptr,
                                             &exec.workspace_bytes),
            0);
  const Memory workspace(Where::kCuda, exec.workspace_bytes);
  exec.workspace = workspace.data();
  exec.stream = cudaStreamPerThread;

  cudaGraph_t graph = nullptr;
  size_t launches = 0;
  EXPECT_EQ(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal), cudaSuccess);
  EXPECT_EQ(millrace_bincount_run(samples.get(), kAbsent, counts.get(), nullptr, &exec), 0);
  EXPECT_EQ(cudaStreamEndCapture(cudaStreamPerThread, &graph), cudaSuccess);
  EXPECT_EQ(cudaGraphGetNodes(graph, nullptr, &launches), cudaSuccess);
  EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
  return launches;
}

class HistogramLaunchesHuge : public DeviceTest {};
MILLRACE_ON_CUDA(HistogramLaunchesHuge);

TEST_P(HistogramLaunchesHuge, BinsThatJustFitOneRoundTakeNoMore) {
  cudaDeviceProp card{};
  ASSERT_EQ(cudaGetDeviceProperties(&card, 0), cudaSuccess);
  if (card.sharedMemPerBlockOptin < 160 << 10) GTEST_SKIP() << "a bucket holds under 2^15 bins";
  const Tensor<i32> samples(where(), {1 << 23});
  EXPECT_EQ(launches_to_count(samples, 1 << 25), launches_to_count(samples, 1 << 20));
  EXPECT_GT(launches_to_count(samples, 1 << 26), launches_to_count(samples, 1 << 25));
}

}  // namespace
}  // namespace millrace::testing::histogram
