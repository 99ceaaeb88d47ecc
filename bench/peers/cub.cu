// CUB's scan and histogram behind C functions, for cub.py. As in CUB, a call with no workspace only
// sets `bytes`. They run on the default stream.
#include <cstdint>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_scan.cuh>

#define EXPORT extern "C" __attribute__((visibility("default")))

#define SCAN(name, T)                                                                            \
  EXPORT int scan_##name(void* workspace, size_t* bytes, const T* input, T* output, int count) { \
    return cub::DeviceScan::InclusiveSum(workspace, *bytes, input, output, count);               \
  }

#define HISTOGRAM(name, T, Level)                                                            \
  EXPORT int histogram_##name(void* workspace, size_t* bytes, const T* samples, int* counts, \
                              int count, int bins, double lower, double upper) {             \
    return cub::DeviceHistogram::HistogramEven(workspace, *bytes, samples, counts, bins + 1, \
                                               static_cast<Level>(lower),                    \
                                               static_cast<Level>(upper), count);            \
  }

EXPORT int version() { return CUB_VERSION; }

SCAN(float32, float)
SCAN(float64, double)
SCAN(int32, int32_t)
SCAN(int64, int64_t)

HISTOGRAM(float32, float, float)
HISTOGRAM(float64, double, double)
HISTOGRAM(uint8, uint8_t, int32_t)
HISTOGRAM(int32, int32_t, int32_t)
HISTOGRAM(int64, int64_t, int64_t)
