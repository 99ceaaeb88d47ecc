#include <cuda_runtime.h>

#include <algorithm>
#include <string>

#include "error.h"
#include "machine.h"

namespace millrace::bench {
namespace {

void check(cudaError_t status, std::string_view doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  throw Error("CUDA failed while ", doing, ": ", cudaGetErrorString(status));
}

int attribute(cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, 0), "describing the device");
  return value;
}

std::string dotted(int major, int minor) {
  return std::to_string(major) + "." + std::to_string(minor);
}

__global__ void generate_data(const __grid_constant__ Fill fill, void* elements, int64_t count) {
  const int64_t step = int64_t{gridDim.x} * blockDim.x;
  for (int64_t index = int64_t{blockIdx.x} * blockDim.x + threadIdx.x; index < count;
       index += step) {
    write_element(fill, elements, index);
  }
}

__global__ void do_nothing() {}

class CudaMachine final : public Machine {
 public:
  CudaMachine() {
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "starting");
    check(cudaEventCreate(&start_), "starting");
    check(cudaEventCreate(&stop_), "starting");
  }

  ~CudaMachine() override {
    cudaEventDestroy(stop_);
    cudaEventDestroy(start_);
    cudaStreamDestroy(stream_);
  }

  [[nodiscard]] Hardware hardware() const override {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, 0), "describing the device");
    char bus_id[32] = {};
    check(cudaDeviceGetPCIBusId(bus_id, sizeof bus_id, 0), "describing the device");
    return {
        .name = properties.name,
        .processors = properties.multiProcessorCount,
        .memory_bytes = static_cast<int64_t>(properties.totalGlobalMem),
        .l2_bytes = properties.l2CacheSize,
        .compute_capability = dotted(properties.major, properties.minor),
        .pci_bus_id = bus_id,
        .toolkit = dotted(CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10),
        .max_sm_mhz = attribute(cudaDevAttrClockRate) / 1000,
        .max_memory_mhz = attribute(cudaDevAttrMemoryClockRate) / 1000,
    };
  }

  [[nodiscard]] millrace_device device() const override { return {MILLRACE_DEVICE_CUDA, 0}; }
  [[nodiscard]] void* stream() const override { return stream_; }

  Memory allocate(int64_t bytes) override {
    std::byte* memory = nullptr;
    check(cudaMalloc(&memory, bytes), "allocating " + std::to_string(bytes) + " bytes");
    return {memory, cudaFree};
  }

  Memory allocate_host(int64_t bytes) override {
    std::byte* memory = nullptr;
    check(cudaMallocHost(&memory, bytes), "pinning " + std::to_string(bytes) + " bytes");
    return {memory, cudaFreeHost};
  }

  void generate(const Fill& fill, std::byte* elements, int64_t count) override {
    constexpr int kThreads = 256;
    constexpr int64_t kMaxBlocks = 8192;
    const auto blocks = static_cast<int>(std::min(ceil_div(count, kThreads), kMaxBlocks));
    generate_data<<<blocks, kThreads, 0, stream_>>>(fill, elements, count);
    check(cudaGetLastError(), "generating data");
  }

  void set(std::byte* to, uint8_t value, int64_t bytes) override {
    check(cudaMemsetAsync(to, value, bytes, stream_), "setting memory");
  }

  void copy(std::byte* to, const std::byte* from, int64_t bytes) override {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), "copying");
  }

  void wait() override { check(cudaStreamSynchronize(stream_), "running"); }

  double time(const Work& work) override {
    check(cudaEventRecord(start_, stream_), "timing");
    work();
    check(cudaEventRecord(stop_, stream_), "timing");
    wait();
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start_, stop_), "timing");
    return 1e3 * milliseconds;
  }

  Graph capture(const Work& work) override {
    check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal), "capturing a graph");
    cudaGraph_t graph = nullptr;
    try {
      work();
    } catch (const Error&) {
      if (cudaStreamEndCapture(stream_, &graph) == cudaSuccess) cudaGraphDestroy(graph);
      throw;
    }
    check(cudaStreamEndCapture(stream_, &graph), "capturing a graph");
    cudaGraphExec_t instance = nullptr;
    size_t nodes = 0;
    cudaError_t status = cudaGraphGetNodes(graph, nullptr, &nodes);
    if (status == cudaSuccess) status = cudaGraphInstantiate(&instance, graph);
    cudaGraphDestroy(graph);
    check(status, "instantiating a graph");
    const auto replay = [stream = stream_,
                         owner = std::shared_ptr<CUgraphExec_st>(instance, cudaGraphExecDestroy)] {
      check(cudaGraphLaunch(owner.get(), stream), "replaying a graph");
    };
    return {replay, static_cast<int64_t>(nodes)};
  }

  void launch_nothing() override {
    do_nothing<<<1, 1, 0, stream_>>>();
    check(cudaGetLastError(), "launching an empty kernel");
  }

 private:
  cudaStream_t stream_ = nullptr;
  cudaEvent_t start_ = nullptr;
  cudaEvent_t stop_ = nullptr;
};

}  // namespace

std::unique_ptr<Machine> make_cuda_machine() { return std::make_unique<CudaMachine>(); }

}  // namespace millrace::bench
