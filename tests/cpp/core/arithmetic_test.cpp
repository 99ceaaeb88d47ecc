// The small pieces of arithmetic that every family relies on.
#include <cmath>
#include <limits>

#include "kernels/core/axes.h"
#include "kernels/core/divisor.h"
#include "support/harness.h"

namespace millrace::testing {
namespace {

// A positive half's value, from the definition of its format.
double value_of(int bits, int mantissa_bits) {
  const int bias = (1 << (14 - mantissa_bits)) - 1;
  const int exponent = bits >> mantissa_bits;
  const int mantissa = bits % (1 << mantissa_bits) + (exponent > 0 ? 1 << mantissa_bits : 0);
  return std::ldexp(mantissa, std::max(exponent, 1) - bias - mantissa_bits);
}

template <class Half>
void check_every_half(int mantissa_bits) {
  const int infinity = 0x7fff >> mantissa_bits << mantissa_bits;
  for (int bits = 0; bits < infinity; ++bits) {
    const double value = value_of(bits, mantissa_bits);
    ASSERT_EQ(widen(Half{static_cast<u16>(bits)}), value);
    ASSERT_EQ(widen(Half{static_cast<u16>(bits | 0x8000)}), -value);
    ASSERT_EQ(narrow<Half>(static_cast<f32>(-value)).bits, bits | 0x8000);
    const auto tie = static_cast<f32>((value + value_of(bits + 1, mantissa_bits)) / 2);
    ASSERT_EQ(narrow<Half>(std::nextafter(tie, 0.0F)).bits, bits);
    ASSERT_EQ(narrow<Half>(tie).bits, bits + bits % 2);
    ASSERT_EQ(narrow<Half>(std::nextafter(tie, HUGE_VALF)).bits, bits + 1);
  }
  EXPECT_EQ(widen(Half{static_cast<u16>(infinity)}), HUGE_VALF);
  EXPECT_EQ(narrow<Half>(std::numeric_limits<f32>::max()).bits, infinity);
  EXPECT_TRUE(std::isnan(widen(narrow<Half>(bit_cast<f32>(0x7f800001U)))));
}

TEST(Elements, EveryF16WidensExactlyAndRoundsToEven) { check_every_half<f16>(10); }

TEST(Elements, EveryBf16WidensExactlyAndRoundsToEven) { check_every_half<bf16>(7); }

TEST(Elements, BytesRoundToEvenAndSaturate) {
  const std::vector<std::pair<f32, int>> cases{{-3, 0},       {0.5F, 0},   {1.5F, 2}, {2.5F, 2},
                                               {254.6F, 255}, {1e9F, 255}, {NAN, 0}};
  for (const auto& [value, rounded] : cases) EXPECT_EQ(narrow<u8>(value), rounded) << value;
}

TEST(Divisor, IsExactAroundMultiplesUpToItsLimits) {
  constexpr int64_t kLimit = int64_t{1} << 31;
  for (const int64_t value : Sizes{1, 2, 3, 7, 641, 65535, 65536, 65537, kLimit - 1, kLimit}) {
    const Divisor divisor(value);
    const int64_t last = (kLimit - 1) / value * value;
    for (const int64_t n :
         Sizes{0, 1, value - 1, std::max<int64_t>(last - 1, 0), last, kLimit - 1}) {
      EXPECT_EQ(divisor.divmod(n).quotient, n / value) << n << " / " << value;
      EXPECT_EQ(divisor.divmod(n).remainder, n % value) << n << " % " << value;
    }
  }
}

TEST(Axes, MergeOnlyWhereEveryOperandIsCompact) {
  Axes<2> axes;
  axes.push(2, {12, 100});
  axes.push(1, {5, 5});
  axes.push(3, {4, 4});
  axes.push(4, {1, 1});
  EXPECT_EQ(axes.rank, 2);
  EXPECT_EQ(axes.count(), 24);
  EXPECT_EQ(axes.offsets(17), (Axes<2>::Offsets{17, 105}));
}

}  // namespace
}  // namespace millrace::testing
