#include "session.h"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <optional>

#include "check.h"
#include "error.h"
#include "invocation.h"
#include "monitor.h"
#include "sampler.h"
#include "table.h"

namespace millrace::bench {
namespace {

// The size of the copy that sets the floor: far past any cache.
constexpr int64_t kGpuCopyBytes = int64_t{1} << 30;
constexpr int64_t kCpuCopyBytes = int64_t{1} << 26;
constexpr int kCopyWarmUps = 5;  // batches, in which an idle GPU's clocks rise

class Session final : public benchmark::BenchmarkReporter {
 public:
  Session(const Library& library, Machine& machine, const std::vector<Problem>& problems,
          const Flags& flags)
      : library_(library), machine_(machine), problems_(problems), flags_(flags), table_(problems) {
    record_.started = std::time(nullptr);
    record_.source = flags.source;
    record_.library_version = library.version();
    record_.is_gpu = machine.is_gpu();
    record_.hardware = machine.hardware();
    if (!flags.out.empty()) record_.driver = monitor_.emplace(record_.hardware.pci_bus_id).driver();
  }

  Record run() {
    const auto start = std::chrono::steady_clock::now();
    const int64_t copy_bytes = std::min(machine_.is_gpu() ? kGpuCopyBytes : kCpuCopyBytes,
                                        record_.hardware.memory_bytes / 8);
    allocate(flags_.once ? 0 : 2 * copy_bytes);
    if (!flags_.once) measure_copy(copy_bytes);
    for (const Problem& problem : problems_) {
      benchmark::RegisterBenchmark(
          problem.workload.name,
          [this, &problem](benchmark::State& state) { repeat(problem, state); })
          ->UseManualTime()
          ->Unit(benchmark::kMicrosecond)
          ->Iterations(1)
          ->Repetitions(flags_.once ? 1 : flags_.samples);
    }
    benchmark::RunSpecifiedBenchmarks(this, "all");
    record_.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    Table::print_foot(record_);
    return record_;
  }

  bool ReportContext(const Context& /*context*/) override {
    table_.print_head(record_);
    return true;
  }

  // Called with a case's repetitions, and once more with their aggregates.
  void ReportRuns(const std::vector<Run>& runs) override {
    if (runs.front().run_type != Run::RT_Iteration) return;
    if (sampler_ && current_.error.empty()) {
      for (const Run& run : runs) current_.samples_us.push_back(run.GetAdjustedRealTime());
      current_.calls_per_sample = sampler_->calls_per_sample();
      current_.sm_mhz = monitor_ ? monitor_->sm_mhz() : 0;
      summarise(current_);
    }
    sampler_.reset();
    invocation_.reset();
    table_.print_row(record_.results.emplace_back(std::move(current_)));
    current_ = {};
  }

 private:
  // One block serves every case: allocating for each would take longer than timing it.
  void allocate(int64_t least_bytes) {
    int64_t bytes = least_bytes;
    int64_t host_bytes = 0;
    for (const Problem& problem : problems_) {
      bytes = std::max(bytes, problem.footprint);
      host_bytes = std::max(host_bytes, check_footprint(problem));
    }
    memory_ = machine_.allocate(bytes);
    if (flags_.check) host_ = machine_.allocate_host(host_bytes);
  }

  void measure_copy(int64_t bytes) {
    std::byte* from = memory_.get();
    machine_.generate({.code = kUnsignedCode, .bits = 64}, from, bytes / 8);
    Sampler sampler(
        machine_, [&] { machine_.copy(from + bytes, from, bytes); }, false, 1e3 * flags_.batch_ms);
    for (int index = 0; index < kCopyWarmUps; ++index) sampler.sample();
    CopyRate& copy = record_.copy;
    for (int index = 0; index < flags_.samples; ++index)
      copy.samples_us.push_back(sampler.sample());
    copy.bytes = 2 * bytes;
    copy.gb_per_s = static_cast<double>(copy.bytes) / median(copy.samples_us) / 1e3;
  }

  void prepare(const Problem& problem) {
    current_.problem = &problem;
    Invocation& invocation = invocation_.emplace(library_, problem, machine_, memory_.get());
    current_.workspace_bytes = invocation.workspace_bytes();
    for (const Operand& operand : problem.operands) {
      if (operand.is_read())
        machine_.generate(operand.fill, memory_.get() + operand.place, operand.count);
    }
    if (flags_.check) {
      check(library_, problem, machine_, invocation, memory_.get(), host_.get());
      current_.checked = true;
    } else {
      invocation.run();
      machine_.wait();
    }
    if (flags_.once) return;
    current_.as_graph = problem.workload.graph && machine_.is_gpu();
    const Work call = [&invocation] { invocation.run(); };
    current_.launches =
        sampler_.emplace(machine_, call, current_.as_graph, 1e3 * flags_.batch_ms).launches();
    if (!current_.as_graph) return;
    current_.host_us = host_microseconds(machine_, call);
    current_.empty_launch_us = host_microseconds(machine_, [this] { machine_.launch_nothing(); });
  }

  void repeat(const Problem& problem, benchmark::State& state) {
    for ([[maybe_unused]] const auto iteration : state) {
      try {
        if (current_.problem == nullptr) prepare(problem);
        if (sampler_) state.SetIterationTime(1e-6 * sampler_->sample());
      } catch (const Error& error) {
        current_.error = error.what();
        sampler_.reset();
      }
    }
  }

  void summarise(Result& result) const {
    const Problem& problem = *result.problem;
    result.time_us = median(result.samples_us);
    result.floor_us = static_cast<double>(problem.bytes) / record_.copy.gb_per_s / 1e3;
    // Goals are set for a GPU, at full size.
    const std::optional<Goal>& goal = problem.workload.goal;
    if (!goal || !machine_.is_gpu() || flags_.max_bytes) return;
    if (goal->versus.empty()) result.standing = {*goal, result.floors()};
    for (const Result& pair : record_.results) {
      if (pair.problem->workload.name == goal->versus && pair.error.empty()) {
        result.standing = {*goal, result.floors() / pair.floors()};
      }
    }
  }

  const Library& library_;
  Machine& machine_;
  const std::vector<Problem>& problems_;
  const Flags& flags_;
  Table table_;
  Record record_;
  std::optional<Monitor> monitor_;
  Memory memory_;
  Memory host_;

  // The case in progress.
  Result current_;
  std::optional<Invocation> invocation_;
  std::optional<Sampler> sampler_;
};

}  // namespace

Record measure(const Library& library, Machine& machine, const std::vector<Problem>& problems,
               const Flags& flags) {
  return Session(library, machine, problems, flags).run();
}

}  // namespace millrace::bench
