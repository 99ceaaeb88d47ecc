// Generated from spec/ by `./run generate`. Do not edit.
//
// The arguments of the scan family's ops, after the entry has checked them against the spec.
#pragma once

#include "../../kernels/core/view.h"

namespace millrace::scan {

enum class Combine : std::int32_t {
  kSum = 0,
  kProd = 1,
  kMin = 2,
  kMax = 3,
  kLogsumexp = 4,
};

constexpr const char* name_of(Combine value) {
  switch (value) {
    case Combine::kSum:
      return "sum";
    case Combine::kProd:
      return "prod";
    case Combine::kMin:
      return "min";
    case Combine::kMax:
      return "max";
    case Combine::kLogsumexp:
      return "logsumexp";
  }
  return "unknown";
}

constexpr auto values_of(Combine /*tag*/) {
  return std::array{Combine::kSum, Combine::kProd, Combine::kMin, Combine::kMax,
                    Combine::kLogsumexp};
}

// Writes the running sum, product, minimum, maximum or logsumexp along one axis.
struct ScanArgs {
  View input;    // [*outer, B, *inner]
  View initial;  // [*outer, *inner], optional
  View output;   // [*outer, B, *inner]
  View indices;  // [*outer, B, *inner], optional
  View final;    // [*outer, *inner], optional
  int axis{};
  Combine combine{};
  bool exclusive{};
  bool reverse{};
};

}  // namespace millrace::scan
