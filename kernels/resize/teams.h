// How the general kernel shares the targets' windows among threads and blocks.
#pragma once

#include "../core/context.h"
#include "problem.h"

namespace millrace::resize {

struct Teams {
  // A thread's index, from its fastest digit to its slowest. All are powers of two.
  int channels;
  int columns;
  int rows;
  int per_block;

  int64_t chunks;  // of `channels` channels
  int64_t count;   // target pixels times chunks

  // Where teams are too few to fill the device, each window is cut into parts along one axis.
  int parts;
  int cut_axis;
  Slot<double> partial_sums;  // [team][channel][part]
};

Teams form_teams(const Problem& problem, const Device& device, Workspace& workspace);

}  // namespace millrace::resize
