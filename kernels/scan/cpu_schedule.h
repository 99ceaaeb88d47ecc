// How the CPU path shares a scan among threads, whatever the operator.
//
// Lines are cut into chunks of about the square root of their length, and a result is its chunk's
// prefix combined with a running value that starts afresh in each chunk. That keeps rounding errors
// small, and lets threads share a long line without changing a bit: they first find the chunks'
// totals, then scan the chunks. When there are lines enough, each thread makes one pass over its
// own.
#pragma once

#include "../core/context.h"
#include "engine/problem.h"

namespace millrace::scan {

// One chunk of some neighbouring lines.
struct Panel {
  // A page of f32 in each row, while the running values stay in the first-level cache.
  static constexpr int kMaxWidth = 1024;

  Offsets origin;    // of the first line's first visited element
  Offsets across;    // from one line to the next
  Offsets along;     // from one visited element to the next
  int64_t position;  // of the first visited element
  int64_t direction;
  int64_t length;
  int width;
  bool in_lockstep;  // whether the lines advance together, because their memory interleaves
  bool exclusive;
};

// An operator's loops. `carries` and `totals` hold one of its Values for each line of the panel.
class PanelLoops {
 public:
  // Sets `carries` to `initial`.
  virtual void start(const Panel& panel, void* carries) const = 0;
  // Writes the results, and moves `carries` past the chunk.
  virtual void scan(const Panel& panel, void* carries) const = 0;
  virtual void reduce(const Panel& panel, void* totals) const = 0;
  // Moves `carries` past a chunk with these totals, and leaves their old values in `totals`.
  virtual void skip(const Panel& panel, void* carries, void* totals) const = 0;
  // Writes `final`.
  virtual void finish(const Panel& panel, const void* carries) const = 0;

 protected:
  ~PanelLoops() = default;
};

void run_panels(const Problem& problem, const PanelLoops& loops, int value_bytes,
                const Context& context);

}  // namespace millrace::scan
