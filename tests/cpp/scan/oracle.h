// A scan described as data, and checked against a plain loop.
#pragma once

#include <array>

#include "support/harness.h"

namespace millrace::testing::scan {

// Holds every value of every dtype exactly.
using Number = long double;

// A dtype, known at run time.
struct Element {
  const char* name;
  millrace_dtype dtype;
  bool is_float;
  double rounding;
  Number lowest;
  Number highest;
  void (*encode)(Number, void*);  // floats round, and integers wrap
  Number (*decode)(const void*);
};

struct Types {
  Element input;
  Element output;
  Element total;
};

// Every combination that the library offers. The first is f32.
const std::vector<Types>& all_types();

inline constexpr std::array<int32_t, 5> kCombines{MILLRACE_COMBINE_SUM, MILLRACE_COMBINE_PROD,
                                                  MILLRACE_COMBINE_MIN, MILLRACE_COMBINE_MAX,
                                                  MILLRACE_COMBINE_LOGSUMEXP};

struct Case {
  Types types = all_types().front();
  Sizes shape = {};
  int axis = 0;
  int32_t combine = MILLRACE_COMBINE_SUM;
  bool exclusive = false;
  bool reverse = false;
  bool initial = false;
  bool final = false;
  bool indices = false;   // ignored unless the operator has them
  bool in_place = false;  // ignored if the output is wider
  Layout input_layout = {};
  Layout output_layout = {};  // of the indices too
  bool awkward_totals = false;

  // Sets the six switches from the low bits of `bits`.
  [[nodiscard]] Case with_switches(uint64_t bits) const;
  [[nodiscard]] bool is_offered() const;
};

// Runs the case on values for which every order of combining is exact, so that all results but
// logsumexp's must match to the bit.
::testing::AssertionResult matches_oracle(const Case& scan, Where where);

}  // namespace millrace::testing::scan
