// Times one piece of work in batches of back-to-back calls.
#pragma once

#include <vector>

#include "machine.h"

namespace millrace::bench {

class Sampler {
 public:
  // Warms the work up, and sizes a batch to last about `batch_us`.
  Sampler(Machine& machine, const Work& call, bool as_graph, double batch_us);

  // One batch's microseconds per call.
  double sample();
  [[nodiscard]] int calls_per_sample() const { return steps_ * calls_per_step_; }
  // Kernels, copies and fills in one call. Only a graph tells.
  [[nodiscard]] int launches() const { return launches_; }

 private:
  Machine& machine_;
  Work step_;  // one call, or one replay of a graph of them
  int calls_per_step_ = 1;
  int steps_ = 1;
  int launches_ = 0;
};

// How long one call keeps the calling thread, which does not wait for the device.
double host_microseconds(Machine& machine, const Work& call);

double median(std::vector<double> values);

}  // namespace millrace::bench
