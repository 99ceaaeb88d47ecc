// The parts of the CUDA plan: plan_gather.cpp has the kernels that read images, plan_tiles.cpp the
// one that writes their gradient.
#pragma once

#include "plan.h"

namespace millrace::sample {

// Lanes that share a channels-last pixel: up to a cache line's worth, of which few are idle.
int lane_bits_for(const Problem& problem, const View& images);

// Small planes that are read many times over, as in deformable attention, whose grids are
// scattered.
bool is_oversampled(const Problem& problem, const View& images);

Status plan_forward_patches(const Problem& problem, const View& input, bool is_affine,
                            const Device& device, Patches& patches);
Status plan_backward_patches(const Problem& problem, const View& input, const Device& device,
                             Patches& patches);

// `blocks_per_group` says whether groups of channels run side by side, or one after another.
Residence plan_residence(const Problem& problem, const View& input, const Device& device,
                         bool blocks_per_group);

Status plan_tiles(const Problem& problem, const View& grad_output, const Device& device,
                  Tiles& tiles);
Status plan_lists(const View& grad_input, const Device& device, GridSampleBackwardPlan& plan);

}  // namespace millrace::sample
