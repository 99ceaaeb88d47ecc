// The library leaves its host's CUDA state as it found it, and runs wherever the host says.
#include <cuda.h>
#include <cuda_runtime.h>

#include <numeric>
#include <thread>

#include "support/harness.h"

namespace millrace::testing {
namespace {

#define ASSERT_CUDA(call) ASSERT_EQ(static_cast<int>(call), 0)

template <class Function>
Function* driver_function(const char* name) {
  void* function = nullptr;
  EXPECT_EQ(cudaGetDriverEntryPointByVersion(name, &function, 11000, cudaEnableDefault),
            cudaSuccess);
  return reinterpret_cast<Function*>(function);
}

CUcontext current_context() {
  static const auto get = driver_function<CUresult(CUcontext*)>("cuCtxGetCurrent");
  CUcontext context = nullptr;
  EXPECT_EQ(get(&context), CUDA_SUCCESS);
  return context;
}

// A scan that is long enough to need a workspace and many blocks.
class Ramp {
 public:
  static constexpr int64_t kCount = 300000;

  explicit Ramp(i32 step) : workspace_(Where::kCuda, workspace_bytes()) { set_step(step); }

  void set_step(i32 step) {
    step_ = step;
    input_.write(std::vector<i32>(kCount, step));
  }

  int32_t enqueue(void* stream) const {
    millrace_exec exec = MILLRACE_EXEC_INIT;
    exec.stream = stream;
    exec.workspace = workspace_.data();
    exec.workspace_bytes = workspace_.size();
    return millrace_scan_run(input_.get(), nullptr, output_.get(), nullptr, nullptr, nullptr,
                             &exec);
  }

  [[nodiscard]] bool is_right() const {
    synchronize(Where::kCuda);
    std::vector<i32> wanted(kCount, step_);
    std::partial_sum(wanted.begin(), wanted.end(), wanted.begin());
    return output_.read() == wanted;
  }

 private:
  [[nodiscard]] size_t workspace_bytes() const {
    size_t bytes = 0;
    EXPECT_EQ(millrace_scan_workspace_size(input_.get(), nullptr, output_.get(), nullptr, nullptr,
                                           nullptr, nullptr, &bytes),
              0);
    return bytes;
  }

  Tensor<i32> input_{Where::kCuda, {kCount}};
  Tensor<i32> output_{Where::kCuda, {kCount}};
  Memory workspace_;
  i32 step_ = 0;
};

class Guest : public DeviceTest {};
MILLRACE_ON_CUDA(Guest);

TEST_P(Guest, IsCapturedInAGraphAndReplayedOnNewData) {
  Ramp ramp(1);
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  ASSERT_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  ASSERT_EQ(ramp.enqueue(stream), 0);
  ASSERT_CUDA(cudaStreamEndCapture(stream, &graph));
  ASSERT_CUDA(cudaGraphInstantiate(&replay, graph));
  for (const i32 step : {2, 3}) {
    ramp.set_step(step);
    ASSERT_CUDA(cudaGraphLaunch(replay, stream));
    EXPECT_TRUE(ramp.is_right());
  }
  ASSERT_CUDA(cudaGraphExecDestroy(replay));
  ASSERT_CUDA(cudaGraphDestroy(graph));
  ASSERT_CUDA(cudaStreamDestroy(stream));
}

TEST_P(Guest, PassesTheSpecialStreamHandlesThrough) {
  for (cudaStream_t stream : {cudaStream_t{}, cudaStreamLegacy, cudaStreamPerThread}) {
    const Ramp ramp(5);
    ASSERT_EQ(ramp.enqueue(stream), 0);
    EXPECT_TRUE(ramp.is_right());
  }
}

TEST_P(Guest, ServesThreadsThatHaveNoContextAndLeavesThemSo) {
  std::vector<std::unique_ptr<Ramp>> ramps;
  std::vector<cudaStream_t> streams(8);
  for (cudaStream_t& stream : streams) {
    ASSERT_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    ramps.push_back(std::make_unique<Ramp>(static_cast<i32>(ramps.size())));
  }
  ASSERT_NE(current_context(), nullptr);
  std::vector<std::jthread> threads;
  threads.reserve(streams.size());
  for (size_t i = 0; i < streams.size(); ++i) {
    threads.emplace_back([&, i] {
      for (int call = 0; call < 4; ++call) EXPECT_EQ(ramps[i]->enqueue(streams[i]), 0);
      EXPECT_EQ(current_context(), nullptr);
    });
  }
  threads.clear();
  for (size_t i = 0; i < streams.size(); ++i) {
    EXPECT_TRUE(ramps[i]->is_right());
    ASSERT_CUDA(cudaStreamDestroy(streams[i]));
  }
}

TEST_P(Guest, RunsInTheCallersOwnContext) {
  CUcontext own = nullptr;
  ASSERT_CUDA(driver_function<CUresult(CUcontext*, unsigned, CUdevice)>("cuCtxCreate")(&own, 0, 0));
  {
    const Ramp ramp(7);
    EXPECT_EQ(ramp.enqueue(nullptr), 0);
    EXPECT_EQ(current_context(), own);
    EXPECT_TRUE(ramp.is_right());
  }
  ASSERT_CUDA(driver_function<CUresult(CUcontext)>("cuCtxDestroy")(own));
}

}  // namespace
}  // namespace millrace::testing
