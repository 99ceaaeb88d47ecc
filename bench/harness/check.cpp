#include "check.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>

#include "error.h"

namespace millrace::bench {
namespace {

constexpr uint8_t kPoison = 0xff;  // a NaN in every float type

// Gradients and nearest modes jump at cell boundaries, where a position's last bit picks the side.
constexpr double kOutlierShare = 1e-3;

// An element may be off by `absolute` plus `relative` times its own size and the typical one.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

template <class T>
double root_mean_square(const T* values, int64_t count) {
  const int64_t step = (count >> 16) | 1;  // a sample is enough
  double sum = 0;
  int64_t terms = 0;
  for (int64_t index = 0; index < count; index += step) {
    const double value = widen(values[index]);
    if (!std::isfinite(value)) continue;
    sum += value * value;
    ++terms;
  }
  return terms == 0 ? 0 : std::sqrt(sum / static_cast<double>(terms));
}

template <class T>
void expect_close(const Operand& operand, const std::byte* got_bytes, const std::byte* wanted_bytes,
                  Tolerance tolerance) {
  const auto* got = reinterpret_cast<const T*>(got_bytes);
  const auto* wanted = reinterpret_cast<const T*>(wanted_bytes);
  const double slack =
      tolerance.absolute + tolerance.relative * root_mean_square(wanted, operand.count);
  std::atomic<int64_t> outliers = 0;
  std::atomic<int64_t> stray_nans = 0;
  split_over_threads(operand.count, [&](int64_t begin, int64_t end) {
    int64_t far = 0;
    int64_t nans = 0;
    for (int64_t index = begin; index < end; ++index) {
      const double a = widen(got[index]);
      const double b = widen(wanted[index]);
      far +=
          std::abs(a - b) > slack + tolerance.relative * std::min(std::abs(a), std::abs(b)) ? 1 : 0;
      nans += std::isnan(a) != std::isnan(b) ? 1 : 0;
    }
    outliers += far;
    stray_nans += nans;
  });
  if (stray_nans > 0 ||
      static_cast<double>(outliers) > kOutlierShare * static_cast<double>(operand.count)) {
    throw Error("wrong output: ", outliers + stray_nans, " of the ", operand.count,
                " elements of '", operand.name, "' differ from the CPU path's");
  }
}

bool same_bits(const std::byte* a, const std::byte* b, int64_t bytes) {
  std::atomic<bool> same = true;
  split_over_threads(bytes, [&](int64_t begin, int64_t end) {
    if (std::memcmp(a + begin, b + begin, end - begin) != 0) same = false;
  });
  return same;
}

void expect_equal(const Operand& operand, const std::byte* got, const std::byte* wanted,
                  bool exact) {
  if (same_bits(got, wanted, operand.bytes())) return;
  // A few units in the last place for the halves; for the others, what 2^28 terms summed in
  // another order may differ by. u8 images round either way at a half.
  const std::string_view dtype = exact ? "" : operand.dtype->name;
  if (dtype == "f16") return expect_close<f16>(operand, got, wanted, {.relative = 0x1p-8});
  if (dtype == "bf16") return expect_close<bf16>(operand, got, wanted, {.relative = 0x1p-6});
  if (dtype == "f32") return expect_close<f32>(operand, got, wanted, {.relative = 0x1p-9});
  if (dtype == "f64") return expect_close<f64>(operand, got, wanted, {.relative = 0x1p-30});
  if (dtype == "u8") return expect_close<u8>(operand, got, wanted, {.absolute = 1});
  const int64_t first = std::mismatch(got, got + operand.bytes(), wanted).first - got;
  throw Error("wrong output: element ", first / operand.dtype->bytes(), " of '", operand.name,
              "' differs from the CPU path's");
}

bool is_also_read(const Problem& problem, const Operand& output) {
  return std::ranges::any_of(problem.operands, [&](const Operand& operand) {
    return operand.is_read() && operand.place == output.place;
  });
}

}  // namespace

int64_t check_footprint(const Problem& problem) {
  int64_t largest_output = 0;
  for (const Operand& operand : problem.operands) {
    if (operand.is_written()) largest_output = std::max(largest_output, operand.bytes());
  }
  return problem.footprint + largest_output;
}

void check(const Library& library, const Problem& problem, Machine& machine, Invocation& invocation,
           std::byte* memory, std::byte* host) {
  const std::unique_ptr<Machine> cpu = make_cpu_machine();
  for (const Operand& operand : problem.operands) {
    if (operand.is_read()) {
      machine.copy(host + operand.place, memory + operand.place, operand.bytes());
    } else if (!is_also_read(problem, operand)) {
      // The two start differently, so that an element that neither writes is found too.
      machine.set(memory + operand.place, problem.option("accumulate") != 0 ? 0 : kPoison,
                  operand.bytes());
      cpu->set(host + operand.place, 0, operand.bytes());
    }
  }
  invocation.run();
  machine.wait();
  // The CPU path is held against itself on one thread, which must give the same bits.
  Invocation(library, problem, *cpu, host, machine.is_gpu() ? 0 : 1).run();

  const std::string_view first_dtype = problem.workload.op->combinations.front().front();
  const bool only_moves = named(all_dtypes(), first_dtype, "dtype").code == kAnyCode;
  std::byte* result = host + problem.footprint;
  for (const Operand& operand : problem.operands) {
    if (!operand.is_written()) continue;
    machine.copy(result, memory + operand.place, operand.bytes());
    machine.wait();
    expect_equal(operand, result, host + operand.place, only_moves || !machine.is_gpu());
  }
}

}  // namespace millrace::bench
