// How a square matrix is cut up to be transposed in place, on either device.
#pragma once

#include "../core/portable.h"
#include "tuning.h"

namespace millrace::permute {

// Numbers the unordered pairs {row, col} of tile positions, as col = row + distance around a
// circle. Neighbouring numbers go down a band of rows, so that tiles and their mirrors both come in
// patches.
template <class Index>
struct TilePairs {
  struct Pair {
    Index row;
    Index col;
    bool exists;  // a few numbers are left over
  };

  Index tiles;  // along each side

  [[nodiscard]] MILLRACE_HOST_DEVICE Index distances() const { return tiles / 2 + 1; }
  [[nodiscard]] int64_t count() const { return round_up(int64_t{tiles}, kBandTiles) * distances(); }

  MILLRACE_HOST_DEVICE Pair operator[](Index number) const {
    const Index band = number / kBandTiles / distances();
    const Index distance = number / kBandTiles - band * distances();
    const Index row = band * kBandTiles + number % kBandTiles;
    const bool wraps = row + distance >= tiles;
    const bool is_repeat = wraps && 2 * distance == tiles;
    return {row, row + distance - (wraps ? tiles : 0), row < tiles && !is_repeat};
  }
};

}  // namespace millrace::permute
