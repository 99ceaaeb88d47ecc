// The C++ type of each dtype, and conversions to and from the type that it computes in.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "portable.h"

namespace millrace {

using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;
using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using f32 = float;
using f64 = double;

// Storage only: see widen and narrow. CUDA's own half types would keep the CPU path from building
// without the toolkit, and their headers double the time that a small unit takes to compile.
struct f16 {
  u16 bits;
};
struct bf16 {
  u16 bits;
};

// A byte in which anything but zero is true, which C++'s bool does not allow.
enum class boolean : u8 {};

// Elements that are moved and never looked at.
using any8 = u8;
using any16 = u16;
using any32 = u32;
using any64 = u64;
struct alignas(16) any128 {
  u64 words[2];
};

template <class T>
inline constexpr bool kIsHalf = std::is_same_v<T, f16> || std::is_same_v<T, bf16>;

template <class T>
inline constexpr bool kIsFloat = kIsHalf<T> || std::is_floating_point_v<T>;

// The float type in which elements of type T are interpolated and summed.
template <class T>
using Real = std::conditional_t<std::is_same_v<T, f64>, f64, f32>;

// The value of an element in a type that has arithmetic. Exact.
template <class T>
MILLRACE_HOST_DEVICE T widen(T x) {
  return x;
}

MILLRACE_HOST_DEVICE u8 widen(boolean x) { return x == boolean{} ? 0 : 1; }

MILLRACE_HOST_DEVICE f32 widen(bf16 x) { return bit_cast<f32>(u32{x.bits} << 16); }

MILLRACE_HOST_DEVICE f32 widen(f16 x) {
#ifdef __CUDA_ARCH__
  f32 wide;
  asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x.bits));
  return wide;
#else
  // Selects rather than branches, so that loops over it vectorise.
  const u32 magnitude = x.bits & 0x7fffU;
  const u32 rebias = (magnitude >= 0x7c00 ? 255 - 31 : 127 - 15) << 23;
  const u32 normal = (magnitude << 13) + rebias;
  const u32 subnormal = bit_cast<u32>(static_cast<f32>(static_cast<i32>(magnitude)) * 0x1p-24F);
  return bit_cast<f32>((magnitude < 0x400 ? subnormal : normal) | (x.bits & 0x8000U) << 16);
#endif
}

MILLRACE_HOST_DEVICE f16 round_to_f16(f32 x) {
#ifdef __CUDA_ARCH__
  f16 rounded;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(rounded.bits) : "f"(x));
  return rounded;
#else
  const u32 magnitude = bit_cast<u32>(x) & 0x7fffffffU;
  const u32 normal = (magnitude - ((127 - 15) << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
  // Floats in [0.5, 1) are 2^-24 apart, as subnormal halves are, so the addition rounds.
  const u32 subnormal = bit_cast<u32>(bit_cast<f32>(magnitude) + 0.5F) - bit_cast<u32>(0.5F);
  const u32 finite = magnitude < bit_cast<u32>(0x1p-14F) ? subnormal : normal;
  const u32 huge = magnitude > 0x7f800000 ? 0x7e00 : 0x7c00;
  const u32 rounded = magnitude < bit_cast<u32>(0x1p16F) ? finite : huge;
  return {static_cast<u16>(rounded | (bit_cast<u32>(x) >> 16 & 0x8000))};
#endif
}

MILLRACE_HOST_DEVICE bf16 round_to_bf16(f32 x) {
#if __CUDA_ARCH__ >= 800
  bf16 rounded;
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(rounded.bits) : "f"(x));
  return rounded;
#else
  const u32 bits = bit_cast<u32>(x);
  const bool is_nan = (bits & 0x7fffffffU) > 0x7f800000;
  return {static_cast<u16>(is_nan ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16)};
#endif
}

// Saturates, and takes NaN to 0.
MILLRACE_HOST_DEVICE u8 round_to_u8(f32 x) {
#ifdef __CUDA_ARCH__
  u32 rounded;
  asm("cvt.rni.sat.u8.f32 %0, %1;" : "=r"(rounded) : "f"(x));
  return static_cast<u8>(rounded);
#else
  const f32 positive = x > 0 ? x : 0;
  // Floats from 2^23 on are whole numbers, so the addition rounds into the low bits.
  return static_cast<u8>(bit_cast<u32>((positive < 255 ? positive : 255) + 0x1p23F));
#endif
}

// A computed value as an element of type T, rounded once, to nearest even.
template <class T, class Wide>
MILLRACE_HOST_DEVICE T narrow(Wide x) {
  if constexpr (std::is_same_v<T, f16>) {
    return round_to_f16(x);
  } else if constexpr (std::is_same_v<T, bf16>) {
    return round_to_bf16(x);
  } else if constexpr (std::is_same_v<T, u8> && std::is_floating_point_v<Wide>) {
    return round_to_u8(x);
  } else {
    return static_cast<T>(x);
  }
}

}  // namespace millrace
