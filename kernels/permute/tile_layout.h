// Where the elements of a tile lie in the input, in shared memory and in the output.
//
// Shared memory holds the input's runs as they are, one after another. The step from one run to the
// next equals the input's stride modulo 16, so an aligned word of the input is an aligned word
// there too, and still an element's place is a linear function of its indices.
#pragma once

#include "../core/divisor.h"
#include "box.h"
#include "tuning.h"

namespace millrace::permute {

// The widest access to global memory.
inline constexpr int kWordBytes = 16;

// Up to this many elements, a Walk's reciprocals divide exactly: 2^32 / (its longest period).
inline constexpr int kMaxTileElements = 92000;
inline constexpr int kMaxTileAxes = 16;
static_assert(kStretchedTileBytes + kStretchedTileBytes / kLeastExtentPerHalo <= kMaxTileElements);

// The body_mask of runs that are too short for a word, or have gaps: longer than any run.
inline constexpr int kNoBody = (1 << 20) - 1;

// Offsets in bytes from a tile's first element.
struct Place {
  int64_t global;
  int shared;
};

// Turns a flat index over some axes of a tile into a Place, with no remainders and no chain of
// divisions: it adds a step for every index, and a correction for every time that an axis wrapped.
// Axes that continue each other in both memories need no correction.
struct Walk {
  struct Wrap {
    int64_t global;
    int shared;
    uint32_t reciprocal;  // of the indices between two wraps, times 2^32 and rounded up
  };

  Place step{};
  int depth = 0;
  Wrap wraps[kMaxTileAxes - 1]{};
};

// The sizes that differ in a tile at the far edge of the tensor.
struct Reach {
  int below;  // the bytes of an input run before its first element, if it goes backwards
  int above;  // and from that element on
  int input_runs;
  int output_runs;
  int output_length;  // in elements
  int end_mask;       // an output run goes on until these bits of its address are zero
};

// How a block shares out a tile's runs. A team is a few neighbouring threads that work along one
// run. Neighbouring teams take neighbouring runs, and a long run gets several teams.
struct Teams {
  Divisor runs;
  int count = 0;
  int shift;  // log2 of the threads in a team
  int lanes;  // the threads on one run
};

// Spreads the words that neighbouring threads read over the banks of shared memory.
struct Swizzle {
  int shift = 0;
  int mask = 0;

  MILLRACE_HOST_DEVICE int operator()(int offset) const {
    return offset ^ (offset >> shift & mask);
  }
};

struct TileLayout {
  const std::byte* input_begin;  // the bytes that may be read
  const std::byte* input_end;
  int64_t lowest;  // and those that a tile may touch, from its first element
  int64_t highest;
  int shared_bytes;
  int shared_origin;  // of the tile's first element, if that starts a word
  Swizzle swizzle;
  bool staggers;  // the teams of a warp gather the quarters of a word of bytes in different orders
  Teams loaders;
  Teams body_storers;
  Teams fringe_storers;
  int begin_mask;  // the end_mask of the tile before
  int body_mask;   // a body starts and ends where these bits of the address are zero
  Walk input_runs;
  Walk output_runs;
  Walk along_output_run;
};

// Where the tiles of a copy are, by their number. The offsets add up as those of a Walk do.
struct TileGrid {
  struct Wrap {
    int64_t from;
    int64_t to;
    Divisor period;
  };
  // An axis whose first or last tiles differ from the others.
  struct Cut {
    Divisor period;  // after which the numbers come back to the first
    uint32_t first_end = 0;
    uint32_t last_begin = 1;
  };

  int64_t count = 1;
  uint32_t stream_bursts = 0;  // in each stream, if the blocks take turns at several
  Cut cuts[2];       // the first of them is the one that cuts the output's runs, if any does
  Reach reaches[4];  // bit i of the index says that the tile is the last along cuts[i]
  int depth = 0;
  Wrap wraps[kMaxLaunchAxes];
};

struct Tiling {
  TileLayout layout;
  TileGrid grid;
};

// A write of part of a sector costs as much as moving two whole ones. So where tiles would meet
// inside a sector of the output, each holds a halo of a few more input runs, and writes on to the
// sector's end; the next tile starts there.
Tiling lay_out_tiles(const Transfer& transfer, Box box);

}  // namespace millrace::permute
