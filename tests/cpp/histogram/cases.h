// A description of one call of histogram, histogramdd or bincount, and a check of it against a
// plain oracle. Values are held as doubles, so that no test depends on a dtype at compile time.
#pragma once

#include <array>

#include "support/harness.h"

namespace millrace::testing::histogram {

using Values = std::vector<double>;

// How an element type is stored.
struct Type {
  const char* name;
  millrace_dtype dtype;
  void (*encode)(double value, void* to);
  double (*decode)(const void* from);

  template <class T>
  static constexpr Type of(const char* name) {
    return {
        name, dtype_of<T>(),
        [](double value, void* to) {
          if constexpr (kIsFloat<T>) {
            *static_cast<T*>(to) = narrow<T>(static_cast<Real<T>>(value));
          } else {
            *static_cast<T*>(to) = static_cast<T>(static_cast<int64_t>(std::floor(value)));
          }
        },
        [](const void* from) { return static_cast<double>(widen(*static_cast<const T*>(from))); }};
  }

  [[nodiscard]] AnyTensor tensor(const Values& values, Where where, const Sizes& shape,
                                 const Layout& layout = {}) const;
  [[nodiscard]] Values read(const AnyTensor& tensor) const;
  // What is left of values that are stored as this type.
  [[nodiscard]] Values rounded(Values values) const;
};

inline constexpr Type kF16 = Type::of<f16>("f16");
inline constexpr Type kBf16 = Type::of<bf16>("bf16");
inline constexpr Type kF32 = Type::of<f32>("f32");
inline constexpr Type kF64 = Type::of<f64>("f64");
inline constexpr Type kU8 = Type::of<u8>("u8");
inline constexpr Type kU16 = Type::of<u16>("u16");
inline constexpr Type kI16 = Type::of<i16>("i16");
inline constexpr Type kI32 = Type::of<i32>("i32");
inline constexpr Type kU32 = Type::of<u32>("u32");
inline constexpr Type kI64 = Type::of<i64>("i64");

inline constexpr std::array kSampleTypes{kF16, kBf16, kF32, kF64, kU8, kU16, kI16, kI32, kI64};
inline constexpr std::array kIntegerTypes{kU8, kU16, kI32, kU32, kI64};

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// Where the bins come from. Without any, the op is bincount.
enum class Bins : uint8_t { kIntegers, kOptions, kRange, kEdges };

struct Case {
  Type type = kF32;
  Values samples = {};  // [*batch, n, dimensions]
  Sizes batch = {};
  Sizes bins = {};  // of each dimension; histogramdd is called for more than one
  Bins source = Bins::kOptions;
  double lower = 0;
  double upper = 1;
  Values edges = {};  // for Bins::kEdges; if empty, edges that draw apart from lower to upper
  Values weights = {};
  Type weight_type = kF32;
  Type count_type = kI64;
  bool accumulate = false;  // onto threes
  bool awkward = false;     // strides, for every tensor
  int64_t offset = 0;       // of the samples
  bool as_histogramdd = false;
  int threads = 0;
};

// The counts that the library gives.
Values counts_of(const Case& test, Where where);

// Counts must be exact. A sum may err by the rounding of its result, and for each term by what its
// device's method allows: on the CPU, the rounding of an f64 addition; on CUDA, 2^-40 of its bin's
// largest weight, or 2^-50 for f64 results.
::testing::AssertionResult matches_oracle(const Case& test, Where where);

// NumPy's linspace.
Values uniform_edges(double lower, double upper, int64_t bins);

enum class Skew : uint8_t { kUniform, kEqual, kFewValues, kHalfEqual, kZipf, kSorted };
inline constexpr std::array kSkews{Skew::kUniform,   Skew::kEqual, Skew::kFewValues,
                                   Skew::kHalfEqual, Skew::kZipf,  Skew::kSorted};

// Integers around [0, bins), a few of them outside.
Values skewed_keys(Skew skew, int64_t count, int64_t bins);

}  // namespace millrace::testing::histogram
