// Made-up CUDA devices, on which calls are checked and planned, but never launched.
#pragma once

#include <array>

#include "kernels/core/context.h"

namespace millrace::fuzz {

// The block's shared memory is 64, 99, 163 or 227 KB. One is the smallest slice of an A100.
inline constexpr std::array<Device, 5> kCards{{
    {true, 0, 75, 40, 1024, 64 << 10, 64 << 10, 4 << 20},
    {true, 1, 86, 2, 1536, 99 << 10, 100 << 10, 1 << 20},
    {true, 2, 120, 170, 1536, 99 << 10, 100 << 10, 96 << 20},
    {true, 3, 80, 14, 2048, 163 << 10, 164 << 10, 5 << 20},
    {true, 4, 90, 132, 2048, 227 << 10, 228 << 10, 50 << 20},
}};
inline constexpr const Device& kH100 = kCards.back();

// What a run gives in place of launching.
inline constexpr int kReachedLaunch = 100;

}  // namespace millrace::fuzz
