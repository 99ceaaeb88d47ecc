// The family's tuned constants.
#pragma once

namespace millrace::permute {

// The least that memory moves. A shorter gap in the input is read along with its neighbours.
inline constexpr int kSectorBytes = 32;

// A CPU tile's input stays in the first-level cache while its output streams past.
inline constexpr int kCpuTileBytes = 24 << 10;
inline constexpr int kCpuLineBytes = 64;

// Below this many elements, a CPU loop or a call to memcpy costs more to start than to run.
inline constexpr int kCpuShortLoop = 8;

// The rows of tiles that an in-place transpose works on together.
inline constexpr int kBandTiles = 8;

}  // namespace millrace::permute
