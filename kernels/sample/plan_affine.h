// How affine_grid and its gradient cut up their work.
#pragma once

#include "../core/context.h"
#include "numbering.h"
#include "tuning.h"

namespace millrace::sample {

// How a grid is dealt to blocks, each of which takes a part of a group of images.
struct AffineTeams {
  Numbering numbering;
  Index extent{};
  Index stride{};  // from one of a thread's points to the next
  int batch = 0;
  u32 points = 0;  // of an image
  u32 part_points = 0;
  Divisor parts;
  int lane_bits = 0;  // of the threads that share an image
  bool is_dense = false;

  [[nodiscard]] MILLRACE_HOST_DEVICE int per_block() const {
    return tuning::kAffineThreads >> lane_bits;
  }
  [[nodiscard]] i64 blocks() const { return ceil_div(i64{batch}, per_block()) * parts.value; }
};

struct AffineGridPlan {
  Workspace workspace;
  Problem problem;
  Numbering numbering;
  AffineTeams teams;
};

struct AffineGridBackwardPlan {
  Workspace workspace;
  Problem problem;
  Numbering numbering;
  int parts = 1;  // of an image
  AffineTeams teams;
  Slot<f64> partial_sums;
};

Status make_plan(const AffineGridArgs& args, const Device& device, AffineGridPlan& plan);
Status make_plan(const AffineGridBackwardArgs& args, const Device& device,
                 AffineGridBackwardPlan& plan);

}  // namespace millrace::sample
