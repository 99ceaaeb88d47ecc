// Gives every GPU of a list its own feature-major copy of one sample matrix, as k-means wants it,
// and takes one sample back out of each copy.
//
//   multi_gpu_transpose [--managed] [GPU...]
//
// The samples lie in pinned memory, or in managed memory, and each GPU reads them where they are.
// With no list, all GPUs take part. The exit status is 77 where there is none.
#include <cuda_runtime.h>
#include <millrace/millrace.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace {

constexpr int64_t kSamples = 10007;
constexpr int64_t kFeatures = 96;
constexpr int64_t kCount = kSamples * kFeatures;
constexpr std::array<int64_t, 2> kSampleMajor{kSamples, kFeatures};
constexpr std::array<int64_t, 2> kFeatureMajor{kFeatures, kSamples};
constexpr int kNoGpu = 77;

using Floats = std::unique_ptr<float, cudaError_t (*)(void*)>;
using Stream = std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)>;

void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

// Memory that the host and every GPU can reach.
Floats allocate_shared(int64_t count, bool is_managed) {
  float* data = nullptr;
  check(is_managed ? cudaMallocManaged(&data, count * sizeof(float))
                   : cudaHostAlloc(&data, count * sizeof(float), cudaHostAllocPortable));
  return {data, is_managed ? cudaFree : cudaFreeHost};
}

// One GPU's copy of the matrix, and the sample that it takes from there.
class Replica {
 public:
  Replica(int gpu, int64_t index) : gpu_(gpu), index_(index) {
    check(cudaSetDevice(gpu));
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    stream_.reset(stream);
    float* features = nullptr;
    check(cudaMalloc(&features, kCount * sizeof(float)));
    features_.reset(features);
  }

  // Only enqueues. Each call runs where `features` is, whichever device is current.
  void start(const millrace_tensor& samples) const {
    const millrace_tensor features{features_.get(),
                                   {MILLRACE_DEVICE_CUDA, gpu_},
                                   2,
                                   MILLRACE_F32,
                                   kFeatureMajor.data(),
                                   nullptr,
                                   0};
    const millrace_tensor sample{
        sample_.get(), {MILLRACE_DEVICE_CUDA_HOST, 0}, 1, MILLRACE_F32, &kFeatures, nullptr, 0};

    std::array<char, 256> message{};
    millrace_exec exec = MILLRACE_EXEC_INIT;
    exec.stream = stream_.get();
    exec.message = message.data();
    exec.message_bytes = message.size();
    millrace_select_options column = MILLRACE_SELECT_OPTIONS_INIT;
    column.axis = 1;
    column.index = index_;

    // With no options, permute reverses the axes.
    if (millrace_permute_run(&samples, &features, nullptr, &exec) != MILLRACE_STATUS_SUCCESS ||
        millrace_select_run(&features, &sample, &column, &exec) != MILLRACE_STATUS_SUCCESS) {
      throw std::runtime_error(message.data());
    }
  }

  void wait() const { check(cudaStreamSynchronize(stream_.get())); }

  void verify(const float* samples) const {
    std::vector<float> features(kCount);
    check(cudaMemcpy(features.data(), features_.get(), kCount * sizeof(float), cudaMemcpyDefault));
    bool is_right =
        std::equal(sample_.get(), sample_.get() + kFeatures, samples + index_ * kFeatures);
    for (int64_t i = 0; i < kCount; ++i) {
      is_right = is_right && features[i % kFeatures * kSamples + i / kFeatures] == samples[i];
    }
    if (!is_right) throw std::runtime_error("GPU " + std::to_string(gpu_) + " has wrong values");
    std::printf("GPU %d holds the transpose, and gave back sample %ld\n", gpu_, index_);
  }

 private:
  int gpu_;
  int64_t index_;
  Stream stream_{nullptr, cudaStreamDestroy};
  Floats features_{nullptr, cudaFree};
  Floats sample_ = allocate_shared(kFeatures, false);
};

void transpose_onto(const std::vector<int>& gpus, bool is_managed) {
  const Floats data = allocate_shared(kCount, is_managed);
  std::iota(data.get(), data.get() + kCount, 0.0F);
  const millrace_device memory{
      is_managed ? MILLRACE_DEVICE_CUDA_MANAGED : MILLRACE_DEVICE_CUDA_HOST, 0};
  const millrace_tensor samples{data.get(),          memory,  2, MILLRACE_F32,
                                kSampleMajor.data(), nullptr, 0};

  std::vector<Replica> replicas;
  replicas.reserve(gpus.size());
  for (const int gpu : gpus)
    replicas.emplace_back(gpu, (std::ssize(replicas) + 1) * 1234 % kSamples);
  for (const Replica& replica : replicas) replica.start(samples);
  for (const Replica& replica : replicas) replica.wait();
  for (const Replica& replica : replicas) replica.verify(data.get());
}

int parse_gpu(std::string_view text) {
  int count = 0;
  check(cudaGetDeviceCount(&count));
  int gpu = -1;
  const char* const end = std::to_address(text.end());
  if (std::from_chars(std::to_address(text.begin()), end, gpu).ptr != end || gpu < 0 ||
      gpu >= count) {
    throw std::runtime_error("expected --managed or a GPU from 0 to " + std::to_string(count - 1) +
                             ", got " + std::string(text));
  }
  return gpu;
}

}  // namespace

int main(int argc, char** argv) try {
  std::array<char, 256> reason{};
  const int usable = millrace_cuda_device_count(reason.data(), reason.size());
  if (usable == 0) {
    std::printf("no GPU: %s\n", reason.data());
    return kNoGpu;
  }

  bool is_managed = false;
  std::vector<int> gpus;
  for (int i = 1; i < argc; ++i) {
    if (std::string_view(argv[i]) == "--managed") {
      is_managed = true;
    } else {
      gpus.push_back(parse_gpu(argv[i]));
    }
  }
  if (gpus.empty()) {
    gpus.resize(usable);
    std::iota(gpus.begin(), gpus.end(), 0);
  }
  transpose_onto(gpus, is_managed);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "multi_gpu_transpose: %s\n", error.what());
  return 1;
}
