// The parts of the CUDA plan: plan_patches.cpp and plan_residence.cpp have the kernels that read
// images, plan_tiles.cpp and plan_lists.cpp those that write their gradient.
#pragma once

#include "plan.h"

namespace millrace::sample {

inline bool has_adjacent_channels(const View& images) {
  return images.shape[1] > 1 && images.strides[1] == 1;
}

// Lanes that share a channels-last pixel: up to a cache line's worth, of which few are idle.
int lane_bits_for(const Problem& problem, const View& images);

// Small planes that are read many times over, as in deformable attention, whose grids are
// scattered.
bool is_oversampled(const Problem& problem, const View& images);

Runs plan_runs(const Problem& problem, const View& input, const View& output, const Device& device);
Status plan_forward_patches(const View& input, const Device& device, GridSamplePlan& plan);
Status plan_backward_patches(const Problem& problem, const View& input, const Device& device,
                             Patches& patches);

Residence plan_forward_residence(const Problem& problem, const View& input, const View& output,
                                 const Device& device);
Residence plan_backward_residence(const Problem& problem, const View& input, const Device& device);

Status plan_tiles(const Problem& problem, const View& grad_output, const Device& device,
                  Tiles& tiles);
// For the lanes and the depth that `tiles` comes with, and so many on a multiprocessor.
Status plan_listed_tiles(const Problem& problem, const View& grad_output, int sharing,
                         const Device& device, Tiles& tiles);
void widen_blocks(const Problem& problem, int least_threads, Tiles& tiles);
Status plan_lists(const GridSampleBackwardArgs& args, const Device& device,
                  GridSampleBackwardPlan& plan);

}  // namespace millrace::sample
