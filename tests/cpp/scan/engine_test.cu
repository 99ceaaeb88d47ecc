// The engine's header as a user includes it, with operators that the library does not have.
#include "examples/custom_scan/recurrence.cuh"
#include "kernels/scan/engine/scan.cuh"
#include "support/harness.h"

namespace millrace::testing {
namespace {

using scan::Scanner;

// Stable names of docs/ops/scan.md that neither the tests below nor the example need.
static_assert(scan::Operator<Recurrence>);
static_assert(requires(scan::Axis along, std::span<scan::Axis> others, Affine* totals) {
  scan::strided_problem(along, others).exclusive;
  scan::Axis{.size = 2, .strides = {}};
  along.strides[scan::kInput] + along.strides[scan::kOutput] + along.strides[scan::kIndices];
  along.strides[scan::kInitial] + along.strides[scan::kFinal];
  scan::Buffers<Recurrence>{.indices = nullptr, .initial = totals, .final = totals};
});
static_assert(std::is_same_v<decltype(Status::code), Code>);

class ScanEngine : public DeviceTest {};
MILLRACE_ON_CUDA(ScanEngine);

template <class Op>
std::vector<typename Op::Output> scanned(const Op& op, const scan::Problem& problem,
                                         const std::vector<typename Op::Input>& values) {
  using Input = typename Op::Input;
  using Output = typename Op::Output;
  Scanner<Op> scanner;
  EXPECT_EQ(scanner.prepare(problem).message, "");
  const Memory input(Where::kCuda, values.size() * sizeof(Input), alignof(Input));
  const Memory output(Where::kCuda, values.size() * sizeof(Output));
  const Memory workspace(Where::kCuda, scanner.workspace_bytes(), 3);
  input.write(0, values.data(), input.size());
  const scan::Buffers<Op> buffers{.input = reinterpret_cast<const Input*>(input.data()),
                                  .output = reinterpret_cast<Output*>(output.data())};
  EXPECT_EQ(scanner.run(op, buffers, workspace.data(), workspace.size(), nullptr).message, "");
  std::vector<Output> results(values.size());
  output.read(0, results.data(), output.size());
  return results;
}

// Calls check(problem, order) for several shapes, both ways. `order` lists the elements as they are
// visited, line after line.
template <class Check>
void for_each_problem(Check check) {
  for (const Sizes& shape : {Sizes{1, 200001, 1}, Sizes{40, 48, 1}, Sizes{2, 9001, 3},
                             Sizes{2, 1500, 45}, Sizes{1, 3, 999}}) {
    for (const bool reverse : {false, true}) {
      SCOPED_TRACE(::testing::PrintToString(shape) + (reverse ? " in reverse" : ""));
      scan::Problem problem = scan::dense_problem(shape[0], shape[1], shape[2]);
      problem.reverse = reverse;
      Sizes order;
      for (int64_t line = 0; line < shape[0] * shape[2]; ++line) {
        for (int64_t visited = 0; visited < shape[1]; ++visited) {
          const int64_t position = reverse ? shape[1] - 1 - visited : visited;
          order.push_back((line / shape[2] * shape[1] + position) * shape[2] + line % shape[2]);
        }
      }
      check(problem, order);
    }
  }
}

TEST_P(ScanEngine, SolvesTheExamplesRecurrence) {
  for_each_problem([](const scan::Problem& problem, const Sizes& order) {
    // With a = 1 or -1 and whole b, no step is ever forgotten and nothing rounds.
    std::vector<Affine> steps;
    for (const i32 draw : random_values<i32>(std::ssize(order), 0, 18)) {
      steps.push_back({draw < 9 ? 1.0F : -1.0F, static_cast<f32>(draw % 9 - 4)});
    }
    const std::vector<f32> states = scanned(Recurrence{.start = 5}, problem, steps);
    f32 h = 0;
    for (size_t i = 0; i < order.size(); ++i) {
      if (i % problem.along.size == 0) h = 5;
      h = steps[order[i]].a * h + steps[order[i]].b;
      ASSERT_EQ(states[order[i]], h) << order[i];
    }
  });
}

// Products of the matrices (1 x z; 0 1 y; 0 0 1), in a type whose size is no power of two.
struct Heisenberg {
  struct Value {
    u32 x;
    u32 y;
    u32 z;

    bool operator==(const Value&) const = default;
  };
  using Input = Value;
  using Output = Value;

  __host__ __device__ Value identity() const { return {0, 0, 0}; }
  __host__ __device__ Value combine(Value a, Value b) const {
    return {a.x + b.x, a.y + b.y, a.z + b.z + a.x * b.y};
  }
  __host__ __device__ Value load(Value input) const { return {input.x, input.y, ~input.z}; }
  __host__ __device__ Value store(Value value) const { return value; }
};

TEST_P(ScanEngine, TakesElementsOfAnySizeAndALoadThatTransforms) {
  for_each_problem([](scan::Problem problem, const Sizes& order) {
    problem.exclusive = true;
    std::vector<Heisenberg::Value> values;
    for (const u32 draw : random_values<u32>(std::ssize(order), 0, 0x1p32)) {
      values.push_back({draw, draw >> 7, draw * draw});
    }
    const Heisenberg op;
    const auto results = scanned(op, problem, values);
    Heisenberg::Value product{};
    for (size_t i = 0; i < order.size(); ++i) {
      if (i % problem.along.size == 0) product = op.identity();
      ASSERT_TRUE(results[order[i]] == product) << order[i];
      product = op.combine(product, op.load(values[order[i]]));
    }
  });
}

TEST_P(ScanEngine, RunsTheTilesOfACardWithLittleSharedMemory) {
  constexpr Device kSmall{.is_cuda = true,
                          .multiprocessors = 2,
                          .shared_bytes_per_block = 64 << 10,
                          .shared_bytes_per_multiprocessor = 64 << 10,
                          .l2_bytes = 4 << 20};
  for_each_problem([&](const scan::Problem& problem, const Sizes& order) {
    scan::CudaPlan plan;
    ASSERT_TRUE(scan::Planner(problem, scan::kSizesOf<Recurrence>, kSmall).plan(plan).ok());
    const std::vector<Affine> counting(order.size(), {1, 1});
    const Memory input(where(), counting.size() * sizeof(Affine));
    const Memory workspace(where(), plan.workspace.bytes());
    const Tensor<f32> output(where(), {std::ssize(order)});
    input.write(0, counting.data(), input.size());
    const scan::Buffers<Recurrence> buffers{
        .input = reinterpret_cast<const Affine*>(input.data()),
        .output = reinterpret_cast<f32*>(output.memory().data())};
    ASSERT_EQ(launch_scan(Recurrence{}, buffers, plan, {kSmall, nullptr, workspace.data()}).message,
              "");
    const std::vector<f32> counts = output.read();
    for (size_t i = 0; i < order.size(); ++i) {
      ASSERT_EQ(counts[order[i]], static_cast<f32>(i % problem.along.size + 1)) << order[i];
    }
  });
}

TEST_P(ScanEngine, RefusesBadCalls) {
  Scanner<Recurrence> scanner;
  EXPECT_EQ(scanner.run({}, {}, nullptr, 0, nullptr).message, "prepare must succeed before run");
  EXPECT_EQ(scanner.prepare(scan::dense_problem(2, -1, 2)).code, Code::kInvalidProblem);
  EXPECT_EQ(scanner.prepare(scan::dense_problem(1 << 20, 1 << 20, 1 << 20)).code,
            Code::kInvalidProblem);

  constexpr int64_t kLength = 100000;
  ASSERT_TRUE(scanner.prepare(scan::dense_problem(1, kLength, 1)).ok());
  EXPECT_EQ(scanner.run({}, {}, nullptr, 0, nullptr).message, "input must not be NULL");
  const Memory input(where(), kLength * sizeof(Affine));
  const Memory output(where(), kLength * sizeof(f32));
  const Memory workspace(where(), scanner.workspace_bytes() - 1);
  const scan::Buffers<Recurrence> buffers{.input = reinterpret_cast<const Affine*>(input.data()),
                                          .output = reinterpret_cast<f32*>(output.data())};
  EXPECT_EQ(scanner.run({}, buffers, workspace.data(), workspace.size(), nullptr).code,
            Code::kWorkspaceTooSmall);
  EXPECT_TRUE(output.untouched());
}

}  // namespace
}  // namespace millrace::testing
