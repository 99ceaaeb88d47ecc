// The tuned constants of the CUDA scan, measured on an H100.
#pragma once

namespace millrace::scan {

inline constexpr int kMaxThreads = 256;

struct Tuning {
  // A tile that waits for its predecessors is large, which spreads the wait over many bytes...
  int chained_tile_bytes = 68 << 10;
  // ...but leaves room for other blocks to keep memory busy meanwhile.
  int resident_blocks = 3;
  // A tile of whole lines waits for nobody, and smaller blocks overlap their phases better.
  int whole_tile_bytes = 24 << 10;
  // Small problems are cut finer to reach every multiprocessor, down to this.
  int smallest_tile_bytes = 8 << 10;
  // The width of a strip of columns: wide enough for DRAM, yet tall enough that its totals are few.
  int strip_bytes = 256;
  int strip_lines = 64;
  // From this width on, a warp's own stores fill whole sectors, and results skip shared memory.
  int direct_store_bytes = 128;
  // A shorter run would spend more on finding its prefix than on its elements.
  int shortest_run = 16;
  int threads = kMaxThreads;
};

}  // namespace millrace::scan
