#include "sampler.h"

#include <algorithm>
#include <chrono>

namespace millrace::bench {
namespace {

constexpr int kCallsPerGraph = 32;  // enough to hide the replay's own launch
constexpr double kMaxSteps = 1000;
constexpr int kBursts = 9;
constexpr int kCallsPerBurst = 64;  // too few to fill the driver's queue, and so wait for the GPU

}  // namespace

Sampler::Sampler(Machine& machine, const Work& call, bool as_graph, double batch_us)
    : machine_(machine), step_(call) {
  if (as_graph) {
    calls_per_step_ = kCallsPerGraph;
    const Graph graph = machine.capture([call] {
      for (int index = 0; index < kCallsPerGraph; ++index) call();
    });
    step_ = graph.replay;
    launches_ = static_cast<int>(graph.nodes / kCallsPerGraph);
  }
  step_();
  steps_ = static_cast<int>(std::clamp(batch_us / machine.time(step_), 1.0, kMaxSteps));
}

double Sampler::sample() {
  // An untimed step keeps the GPU busy while the host enqueues, which hides the launch's latency.
  if (machine_.is_gpu() && steps_ > 1) step_();
  const double total = machine_.time([this] {
    for (int index = 0; index < steps_; ++index) step_();
  });
  return total / calls_per_sample();
}

double host_microseconds(Machine& machine, const Work& call) {
  std::vector<double> bursts;
  for (int burst = 0; burst < kBursts; ++burst) {
    call();
    const auto start = std::chrono::steady_clock::now();
    for (int index = 0; index < kCallsPerBurst; ++index) call();
    const std::chrono::duration<double, std::micro> spent =
        std::chrono::steady_clock::now() - start;
    bursts.push_back(spent.count() / kCallsPerBurst);
    machine.wait();
  }
  return median(bursts);
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace millrace::bench
