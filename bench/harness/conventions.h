// What the spec's tables cannot say about the ops, keyed by the names that the spec gives to sizes,
// tensors and options. An op that uses none of those names needs nothing here.
#pragma once

#include "problem.h"

namespace millrace::bench {

// Adds the sizes, and the axis option, that follow from those that are given.
void imply_sizes(Workload& workload);

// Halves the batch, or once that is 1 the largest sizes. False if every size is 1.
bool shrink(Workload& workload);

// Chooses each input's data, and the bounds of the bins that go with it.
void choose_data(Problem& problem);

// Whether the tensor's shape begins with a batch and channels.
bool is_image(const Parameter& parameter);

int64_t bytes_moved(const Problem& problem);

}  // namespace millrace::bench
