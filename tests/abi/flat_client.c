// A program as one written for baracuda would be: it declares the 52 flat symbols itself, includes
// no header of Millrace's, and checks every one against plain loops. Without a GPU it exits
// with 77.
#include <cuda_runtime_api.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// ---- The symbols ----

#define DIMS int32_t N, int32_t C, int32_t IH, int32_t IW, int32_t OH, int32_t OW
#define WS void *workspace, size_t workspace_bytes
#define OPT int32_t align_corners, double scale_h, double scale_w
#define IN const void*
#define OUT void*

typedef int32_t NearestRun(DIMS, IN, OUT, WS, void* stream);
typedef int32_t NearestTwin(DIMS, IN, OUT);
typedef int32_t BilinearRun(DIMS, IN, OUT, WS, OPT, void* stream);
typedef int32_t BilinearTwin(DIMS, IN, OUT, OPT);
typedef int32_t SampleRun(DIMS, IN, IN, OUT, WS, void* stream);
typedef int32_t SampleTwin(DIMS, IN, IN, OUT);
typedef int32_t GradientsRun(DIMS, IN, IN, IN, OUT, OUT, WS, void* stream);
typedef int32_t GradientsTwin(DIMS, IN, IN, IN, OUT, OUT);
typedef int32_t AffineRun(int32_t N, int32_t OH, int32_t OW, IN, OUT, WS, void* stream);
typedef int32_t AffineTwin(int32_t N, int32_t OH, int32_t OW, IN, OUT);
typedef int32_t HistogramRun(int64_t n, int32_t bins, double lo, double hi, IN, OUT, WS,
                             void* stream);
typedef int32_t HistogramTwin(int64_t n, int32_t bins, double lo, double hi, IN, OUT);
typedef int32_t BincountRun(int64_t n, int32_t bins, IN, OUT, WS, void* stream);
typedef int32_t BincountTwin(int64_t n, int32_t bins, IN, OUT);

typedef enum { f32, f64, f16, bf16, i32, i64, kTypes } Type;

#define WIDE(apply, Kind, name) apply(Kind, name, f32) apply(Kind, name, f64)
#define FLOATS(apply, Kind, name) \
  WIDE(apply, Kind, name) apply(Kind, name, f16) apply(Kind, name, bf16)
#define INTEGERS(apply, Kind, name) apply(Kind, name, i32) apply(Kind, name, i64)
#define RUN(name, type) baracuda_kernels_##name##_##type##_run
#define TWIN(name, type) baracuda_kernels_##name##_##type##_can_implement
#define DECLARE(Kind, name, type)   \
  extern Kind##Run RUN(name, type); \
  extern Kind##Twin TWIN(name, type);
#define LIST(Kind, name, type) [type] = {RUN(name, type), TWIN(name, type)},

// Declares a function's symbols, and lists them by dtype in a table of its name.
#define IMPORT(Kind, name, TYPES) \
  TYPES(DECLARE, Kind, name)      \
  static const struct {           \
    Kind##Run* run;               \
    Kind##Twin* twin;             \
  } name[kTypes] = {TYPES(LIST, Kind, name)}

IMPORT(Nearest, upsample_nearest_2d_fw, FLOATS);
IMPORT(Nearest, upsample_nearest_2d_bw, FLOATS);
IMPORT(Bilinear, interpolate_bilinear_2d, FLOATS);
IMPORT(Bilinear, interpolate_bilinear_2d_backward, FLOATS);
IMPORT(Sample, grid_sample_2d, WIDE);
IMPORT(Gradients, grid_sample_2d_backward, WIDE);
IMPORT(Affine, affine_grid_2d, WIDE);
IMPORT(Histogram, histogram, WIDE);
IMPORT(Bincount, bincount, INTEGERS);

// ---- Arrays and verdicts ----

// No two sizes are equal, and grid_sample's gradient of such an image needs a workspace.
enum { kN = 2, kC = 3, kIH = 150, kIW = 170, kOH = 97, kOW = 211, kSamples = 100003, kBins = 37 };
enum { kInputs = kN * kC * kIH * kIW, kOutputs = kN * kC * kOH * kOW, kPoints = kN * kOH * kOW };
#define SIZES(batch) batch, kC, kIH, kIW, kOH, kOW
#define NO_WS NULL, 0

// A result may be off by one rounding to its type, and by the error of its sums and coordinates,
// which is relative to the largest result.
static const struct {
  const char* name;
  size_t bytes;
  double rounding, arithmetic;
} kInfo[kTypes] = {{"f32", 4, 0, 1e-5},       {"f64", 8, 0, 1e-12}, {"f16", 2, 0x1p-11, 1e-5},
                   {"bf16", 2, 0x1p-8, 1e-5}, {"i32", 4, 0, 0},     {"i64", 8, 0, 0}};

typedef struct {
  Type type;
  size_t count;
  double* values;  // of an input; or what an output should come to hold
  void* device;
} Array;

typedef union {
  float f32;
  double f64;
  int32_t i32;
  int64_t i64;
  uint16_t half;
  uint32_t word;
} Element;

static cudaStream_t stream;
static int checks, failures;

static void expect(int holds, Type type, const char* what) {
  ++checks;
  failures += !holds;
  if (!holds) printf("FAILED for %s: %s\n", kInfo[type].name, what);
}
#define EXPECT(condition) expect(condition, type, #condition)

static void require(cudaError_t error) {
  if (error == cudaSuccess) return;
  printf("FAILED: %s\n", cudaGetErrorString(error));
  exit(EXIT_FAILURE);
}

// The value must be zero or a normal number of the type.
static Element encode(Type type, double value) {
  Element element = {.f32 = (float)value};
  const uint32_t word = element.word;
  if (type == f64) element.f64 = value;
  if (type == i32) element.i32 = (int32_t)value;
  if (type == i64) element.i64 = (int64_t)value;
  if (type == bf16) element.half = word >> 16;
  if (type == f16 && value != 0)
    element.half = (word >> 16 & 0x8000) | (((word & 0x7fffffff) >> 13) - ((127 - 15) << 10));
  return element;
}

static double decode(Type type, Element element) {
  if (type == f64) return element.f64;
  if (type == i32) return element.i32;
  if (type == bf16) element.word = (uint32_t)element.half << 16;
  if (type != f16) return element.f32;
  const int exponent = element.half >> 10 & 31;
  const int fraction = element.half & 1023;
  const double size = exponent == 0 ? ldexp(fraction, -24) : ldexp(1024 + fraction, exponent - 25);
  return element.half >> 15 ? -size : size;
}

// It should come to hold zeros, and starts with bytes that no result has.
static Array output(Type type, size_t count) {
  Array array = {type, count, calloc(count, sizeof(double)), NULL};
  require(cudaMalloc(&array.device, count * kInfo[type].bytes));
  require(cudaMemsetAsync(array.device, 0x7b, count * kInfo[type].bytes, stream));
  return array;
}

static Array input(Type type, size_t count, double (*draw)(Type)) {
  const size_t bytes = kInfo[type].bytes;
  const Array array = output(type, count);
  char* host = malloc(count * bytes);
  for (size_t i = 0; i < count; ++i) {
    const Element element = encode(type, array.values[i] = draw(type));
    memcpy(host + i * bytes, &element, bytes);
  }
  require(cudaMemcpyAsync(array.device, host, count * bytes, cudaMemcpyHostToDevice, stream));
  require(cudaStreamSynchronize(stream));
  free(host);
  return array;
}

static void release(Array array) {
  free(array.values);
  require(cudaFree(array.device));
}

// Compares an output with what it should hold, and releases it.
static int is_right(Array array) {
  const size_t bytes = kInfo[array.type].bytes;
  char* host = malloc(array.count * bytes);
  require(cudaMemcpyAsync(host, array.device, array.count * bytes, cudaMemcpyDeviceToHost, stream));
  require(cudaStreamSynchronize(stream));
  double largest = 0;
  for (size_t i = 0; i < array.count; ++i) largest = fmax(largest, fabs(array.values[i]));
  int right = 1;
  for (size_t i = 0; right && i < array.count; ++i) {
    Element element = {.i64 = 0};
    memcpy(&element, host + i * bytes, bytes);
    const double got = decode(array.type, element);
    const double wanted = array.values[i];
    right = fabs(got - wanted) <=
            kInfo[array.type].rounding * fabs(wanted) + kInfo[array.type].arithmetic * largest;
    if (!right) printf("element %zu is %.17g, not %.17g\n", i, got, wanted);
  }
  free(host);
  release(array);
  return right;
}

// Eighths, which every float type holds.
static double pixel(Type type) {
  (void)type;
  return (rand() % 64 - 32) / 8.0;
}

// In and around the image, and never on a pixel's centre. An f64 one has bits that f32 lacks.
static double coordinate(Type type) {
  return (2 * (rand() % 600) - 599) / 512.0 + (type == f64 ? 0x1p-30 : 0);
}

// ---- Resizing ----

// An output reads 1 - weight of input `first`, and `weight` of the next.
typedef struct {
  int first;
  double weight;
} Taps;

typedef struct {
  int is_nearest, align_corners;
  double scale_h, scale_w;
} Filter;

static Taps taps_of(Filter filter, double scale, int d, int inputs, int outputs) {
  if (filter.is_nearest) return (Taps){d * inputs / outputs, 0};
  const int ends = filter.align_corners;
  const double step = scale != 0 ? 1 / scale : (double)(inputs - ends) / (outputs - ends);
  const double x = fmin(fmax(ends ? d * step : (d + 0.5) * step - 0.5, 0), inputs - 1);
  return (Taps){(int)x, x - floor(x)};
}

static void check_resize(Type type, Filter filter) {
  const Array x = input(type, kInputs, pixel);
  const Array dy = input(type, kOutputs, pixel);
  const Array y = output(type, kOutputs);
  const Array dx = output(type, kInputs);
  for (int i = 0; i < kOutputs; ++i) {
    const Taps row = taps_of(filter, filter.scale_h, i / kOW % kOH, kIH, kOH);
    const Taps column = taps_of(filter, filter.scale_w, i % kOW, kIW, kOW);
    for (int tap = 0; tap < 4; ++tap) {
      const double weight =
          (tap / 2 ? row.weight : 1 - row.weight) * (tap % 2 ? column.weight : 1 - column.weight);
      if (weight == 0) continue;
      const int j = (i / kOW / kOH * kIH + row.first + tap / 2) * kIW + column.first + tap % 2;
      y.values[i] += weight * x.values[j];
      dx.values[j] += weight * dy.values[i];
    }
  }
  if (filter.is_nearest) {
    EXPECT(upsample_nearest_2d_fw[type].run(SIZES(kN), x.device, y.device, NO_WS, stream) == 0);
    EXPECT(upsample_nearest_2d_bw[type].run(SIZES(kN), dy.device, dx.device, NO_WS, stream) == 0);
  } else {
    EXPECT(interpolate_bilinear_2d[type].run(SIZES(kN), x.device, y.device, NO_WS,
                                             filter.align_corners, filter.scale_h, filter.scale_w,
                                             stream) == 0);
    EXPECT(interpolate_bilinear_2d_backward[type].run(SIZES(kN), dy.device, dx.device, NO_WS,
                                                      filter.align_corners, filter.scale_h,
                                                      filter.scale_w, stream) == 0);
  }
  expect(is_right(y), type, filter.is_nearest ? "nearest's output" : "bilinear's output");
  expect(is_right(dx), type, filter.is_nearest ? "nearest's gradient" : "bilinear's gradient");
  release(x);
  release(dy);
}

// ---- Sampling ----

static void check_grid_sample(Type type) {
  const Array x = input(type, kInputs, pixel);
  const Array grid = input(type, 2 * kPoints, coordinate);
  const Array dy = input(type, kOutputs, pixel);
  const Array sampled = output(type, kOutputs);
  const Array dinput = output(type, kInputs);
  const Array dgrid = output(type, 2 * kPoints);
  for (int i = 0; i < kOutputs; ++i) {
    const int plane = i / (kOH * kOW);
    const int point = plane / kC * kOH * kOW + i % (kOH * kOW);
    const double across = ((grid.values[2 * point] + 1) * kIW - 1) / 2;
    const double down = ((grid.values[2 * point + 1] + 1) * kIH - 1) / 2;
    for (int tap = 0; tap < 4; ++tap) {
      const int column = (int)floor(across) + tap % 2;
      const int row = (int)floor(down) + tap / 2;
      if (column < 0 || column >= kIW || row < 0 || row >= kIH) continue;
      const int j = (plane * kIH + row) * kIW + column;
      const double wx = 1 - fabs(across - column);
      const double wy = 1 - fabs(down - row);
      const double term = x.values[j] * dy.values[i];
      sampled.values[i] += wx * wy * x.values[j];
      dinput.values[j] += wx * wy * dy.values[i];
      dgrid.values[2 * point] += (tap % 2 ? wy : -wy) * term * kIW / 2;
      dgrid.values[2 * point + 1] += (tap / 2 ? wx : -wx) * term * kIH / 2;
    }
  }
  EXPECT(grid_sample_2d[type].run(SIZES(kN), x.device, grid.device, sampled.device, NO_WS,
                                  stream) == 0);
  EXPECT(grid_sample_2d_backward[type].run(SIZES(kN), dy.device, x.device, grid.device,
                                           dinput.device, dgrid.device, NO_WS, stream) == 0);
  EXPECT(is_right(sampled));
  EXPECT(is_right(dinput));
  EXPECT(is_right(dgrid));
  release(x);
  release(grid);
  release(dy);
}

static void check_affine_grid(Type type) {
  const Array theta = input(type, kN * 6, coordinate);
  const Array grid = output(type, 2 * kPoints);
  for (int i = 0; i < 2 * kPoints; ++i) {
    const int column = i / 2 % kOW;
    const int row = i / 2 / kOW % kOH;
    const double* m = &theta.values[i / 2 / kOW / kOH * 6 + i % 2 * 3];
    grid.values[i] =
        m[0] * ((2.0 * column + 1) / kOW - 1) + m[1] * ((2.0 * row + 1) / kOH - 1) + m[2];
  }
  EXPECT(affine_grid_2d[type].run(kN, kOH, kOW, theta.device, grid.device, NO_WS, stream) == 0);
  EXPECT(is_right(grid));
  release(theta);
}

// ---- Counting ----

static const double kLo = 0.1, kHi = 0.7;  // neither is an f32

static double cast(Type type, double value) { return type == f32 ? (float)value : value; }

static double edge(Type type, int k) {
  const double lo = cast(type, kLo);
  const double hi = cast(type, kHi);
  return k == kBins ? hi : k * ((hi - lo) / kBins) + lo;
}

// NaN; as near to an edge as the type allows; or anywhere in and around the range.
static double sample(Type type) {
  const int kind = rand() % 8;
  if (kind == 0) return NAN;
  return cast(type, kind < 4 ? edge(type, rand() % (kBins + 1)) : rand() / (double)RAND_MAX);
}

// Some are outside the bins, and of i64 ones some only in their upper half.
static double label(Type type) {
  return rand() % (kBins + 6) - 3 + (type == i64 && rand() % 8 == 0 ? 0x1p32 : 0);
}

static void check_counts(Type type) {
  const int is_float = type == f32 || type == f64;
  const Array x = input(type, kSamples, is_float ? sample : label);
  const Array counts = output(i32, kBins);
  const Array none = output(i32, kBins);
  for (int k = 0; k < kBins; ++k) {
    const double left = is_float ? edge(type, k) : k;
    const double right = is_float ? edge(type, k + 1) : k + 0.5;
    for (int i = 0; i < kSamples; ++i) {
      const double value = x.values[i];
      counts.values[k] += left <= value && (k == kBins - 1 ? value <= right : value < right);
    }
  }
  if (is_float) {
    EXPECT(histogram[type].run(kSamples, kBins, kLo, kHi, x.device, counts.device, NO_WS, stream) ==
           0);
    EXPECT(histogram[type].run(kSamples, kBins, kHi, kLo, x.device, counts.device, NO_WS, stream) ==
           2);
    EXPECT(histogram[type].run(0, kBins, kHi, kLo, NULL, none.device, NO_WS, stream) == 0);
  } else {
    EXPECT(bincount[type].run(kSamples, kBins, x.device, counts.device, NO_WS, stream) == 0);
    EXPECT(bincount[type].run(0, kBins, NULL, none.device, NO_WS, stream) == 0);
  }
  EXPECT(is_right(counts));
  EXPECT(is_right(none));
  release(x);
}

// ---- What needs no device ----

// With NULL tensors, a twin refuses a negative size alone, and a run takes an empty output alone.
static void check_statuses(Type type, int32_t size) {
  const int32_t twin = size < 0 ? 2 : 0;
  const int32_t run = size == 0 ? 0 : 2;
#define BOTH(name, ...)                                      \
  if (name[type].run != NULL) {                              \
    EXPECT(name[type].twin(__VA_ARGS__) == twin);            \
    EXPECT(name[type].run(__VA_ARGS__, NO_WS, NULL) == run); \
  }
#define BOTH_BILINEAR(name)                                                       \
  if (name[type].run != NULL) {                                                   \
    EXPECT(name[type].twin(SIZES(size), NULL, NULL, -7, NAN, -1) == twin);        \
    EXPECT(name[type].run(SIZES(size), NULL, NULL, NO_WS, 0, 0, 0, NULL) == run); \
  }
  BOTH(upsample_nearest_2d_fw, SIZES(size), NULL, NULL)
  BOTH(upsample_nearest_2d_bw, SIZES(size), NULL, NULL)
  BOTH_BILINEAR(interpolate_bilinear_2d)
  BOTH_BILINEAR(interpolate_bilinear_2d_backward)
  BOTH(grid_sample_2d, SIZES(size), NULL, NULL, NULL)
  BOTH(grid_sample_2d_backward, SIZES(size), NULL, NULL, NULL, NULL, NULL)
  BOTH(affine_grid_2d, size, kOH, kOW, NULL, NULL)
  BOTH(histogram, kSamples, size, kLo, kHi, NULL, NULL)
  BOTH(bincount, kSamples, size, NULL, NULL)
}

static void check_values(void) {
  const Filter filters[] = {{1, 0, 0, 0},      {0, 0, 0, 0},   {0, 1, 0, 0},
                            {0, 0, 0.65, 1.2}, {0, 1, 0.6, 0}, {0, 0, 0, 1.3}};
  require(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  for (Type type = f32; type < kTypes; ++type) {
    for (size_t i = 0; type <= bf16 && i < sizeof filters / sizeof *filters; ++i)
      check_resize(type, filters[i]);
    if (type <= f64) check_grid_sample(type);
    if (type <= f64) check_affine_grid(type);
    if (type <= f64 || type >= i32) check_counts(type);
  }
  require(cudaStreamDestroy(stream));
}

int main(void) {
  for (Type type = f32; type < kTypes; ++type) {
    for (int32_t size = -1; size <= 1; ++size) check_statuses(type, size);
  }
  int devices = 0;
  const cudaError_t error = cudaGetDeviceCount(&devices);
  const char* required = getenv("MILLRACE_REQUIRE_GPU");
  if (required != NULL && strcmp(required, "1") == 0) require(error);
  if (error == cudaSuccess) {
    check_values();
  } else {
    printf("SKIPPED the values, as there is no GPU: %s\n", cudaGetErrorString(error));
  }
  printf("%d of %d checks passed\n", checks - failures, checks);
  if (failures > 0) return EXIT_FAILURE;
  return error == cudaSuccess ? EXIT_SUCCESS : 77;
}
