// Smooths a noisy signal with an exponential moving average, forward and in reverse, by scanning
// with an operator of its own. It checks both results against a plain loop.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include <millrace/kernels/scan/engine/scan.cuh>

#include "recurrence.cuh"

namespace {

constexpr int kSteps = 1'000'000;
constexpr float kDecay = 0.99F;

void require(const millrace::Status& status) {
  if (status.ok()) return;
  std::fprintf(stderr, "%s\n", status.message.c_str());
  std::exit(EXIT_FAILURE);
}

void require(cudaError_t error) { require(millrace::check(error)); }

std::vector<float> solve(const std::vector<Affine>& steps, bool reverse, cudaStream_t stream) {
  auto problem = millrace::scan::dense_problem(1, std::ssize(steps), 1);
  problem.reverse = reverse;
  millrace::scan::Scanner<Recurrence> scanner;
  require(scanner.prepare(problem));

  Affine* input = nullptr;
  float* output = nullptr;
  void* workspace = nullptr;
  require(cudaMalloc(&input, steps.size() * sizeof(Affine)));
  require(cudaMalloc(&output, steps.size() * sizeof(float)));
  require(cudaMalloc(&workspace, scanner.workspace_bytes()));

  std::vector<float> states(steps.size());
  require(cudaMemcpyAsync(input, steps.data(), steps.size() * sizeof(Affine), cudaMemcpyDefault,
                          stream));
  require(scanner.run(Recurrence{}, {.input = input, .output = output}, workspace,
                      scanner.workspace_bytes(), stream));
  require(cudaMemcpyAsync(states.data(), output, states.size() * sizeof(float), cudaMemcpyDefault,
                          stream));
  require(cudaStreamSynchronize(stream));

  require(cudaFree(workspace));
  require(cudaFree(output));
  require(cudaFree(input));
  return states;
}

double largest_error(const std::vector<Affine>& steps, const std::vector<float>& states,
                     bool reverse) {
  double h = 0;
  double largest = 0;
  for (size_t visited = 0; visited < steps.size(); ++visited) {
    const size_t i = reverse ? steps.size() - 1 - visited : visited;
    h = steps[i].a * h + steps[i].b;
    largest = std::max(largest, std::isnan(states[i]) ? HUGE_VAL : std::abs(states[i] - h));
  }
  return largest;
}

}  // namespace

int main() {
  std::mt19937 engine;
  std::normal_distribution<float> noise;
  std::vector<Affine> steps(kSteps);
  for (int i = 0; i < kSteps; ++i) {
    const float sample = std::sin(static_cast<float>(i) * 1e-4F) + noise(engine);
    steps[i] = {kDecay, (1 - kDecay) * sample};
  }

  cudaStream_t stream = nullptr;
  require(cudaStreamCreate(&stream));
  bool agrees = true;
  for (const bool reverse : {false, true}) {
    const double error = largest_error(steps, solve(steps, reverse, stream), reverse);
    std::printf("%s: %d steps, largest error %.1e\n", reverse ? "reverse" : "forward", kSteps,
                error);
    agrees = agrees && error < 1e-5;
  }
  require(cudaStreamDestroy(stream));
  return agrees ? EXIT_SUCCESS : EXIT_FAILURE;
}
