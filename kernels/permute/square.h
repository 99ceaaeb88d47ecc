// How a square matrix is cut up to be transposed in place, on either device.
#pragma once

#include "../core/portable.h"
#include "tuning.h"

namespace millrace::permute {

// The side of the largest tile that fits `budget` bytes. It is a power of two.
inline int square_side(int budget, int element_bytes) {
  int side = 1;
  while (4 * side * side * element_bytes <= budget) side *= 2;
  return side;
}

// Numbers the unordered pairs {row, col} of tile positions, as col = row + distance around a
// circle. Neighbouring numbers go down a band of rows, so that tiles and their mirrors both come in
// patches.
struct TilePairs {
  struct Pair {
    int64_t row;
    int64_t col;
    bool exists;  // a few numbers are left over
  };

  int64_t tiles;  // along each side

  [[nodiscard]] MILLRACE_HOST_DEVICE int64_t distances() const { return tiles / 2 + 1; }
  [[nodiscard]] int64_t count() const { return round_up(tiles, kBandTiles) * distances(); }

  MILLRACE_HOST_DEVICE Pair operator[](int64_t number) const {
    const int64_t band = number / kBandTiles / distances();
    const int64_t distance = number / kBandTiles - band * distances();
    const int64_t row = band * kBandTiles + number % kBandTiles;
    const bool wraps = row + distance >= tiles;
    const bool is_repeat = wraps && 2 * distance == tiles;
    return {row, row + distance - (wraps ? tiles : 0), row < tiles && !is_repeat};
  }
};

}  // namespace millrace::permute
