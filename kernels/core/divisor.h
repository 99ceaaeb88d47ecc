// Division by a number that is fixed for a launch, as a multiplication and a shift.
#pragma once

#include <bit>

#include "portable.h"

namespace millrace {

// Granlund and Montgomery's round-up method. Exact for dividends below 2^31 and divisors from 1 to
// 2^31.
struct Divisor {
  struct Result {
    uint32_t quotient;
    uint32_t remainder;
  };

  uint32_t value = 1;
  uint32_t shift = 0;
  uint32_t multiplier = 1;

  Divisor() = default;
  explicit Divisor(int64_t divisor)
      : value(static_cast<uint32_t>(divisor)),
        shift(std::bit_width(value - 1)),
        multiplier(static_cast<uint32_t>((((uint64_t{1} << shift) - value) << 32) / value + 1)) {}

  [[nodiscard]] MILLRACE_HOST_DEVICE uint32_t divide(uint32_t n) const {
    return (static_cast<uint32_t>(uint64_t{n} * multiplier >> 32) + n) >> shift;
  }

  [[nodiscard]] MILLRACE_HOST_DEVICE Result divmod(uint32_t n) const {
    const uint32_t quotient = divide(n);
    return {quotient, n - quotient * value};
  }
};

}  // namespace millrace
