// libFuzzer's target. An input gives two calls of every op, for the CPU and for a made-up card.
// Each goes through its op's three functions, which are held to the ABI's promises. With
// MILLRACE_FUZZ_SHOW set, each is printed first.
#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <iostream>
#include <map>
#include <string>

#include "cards.h"
#include "rules.h"

namespace millrace::fuzz {
namespace {

// Checks take microseconds. This leaves room for the sanitizers' own pauses.
constexpr clock_t kAtOnce = CLOCKS_PER_SEC / 2;
constexpr size_t kMostWorkspace = 1 << 20;
constexpr size_t kUnset = -1;

// How far the calls of each op got. A long run in which one never got through has proved nothing.
struct Tally {
  struct Counts {
    int64_t refused = 0;
    int64_t planned = 0;
    int64_t run = 0;
  };

  std::map<std::string_view, Counts> ops;
  int64_t calls = 0;

  ~Tally() {
    if (calls < 10'000) return;
    bool is_whole = true;
    for (const Op& op : bench::all_ops()) {
      const auto [refused, planned, run] = ops[op.name];
      std::cerr << op.name << ": " << refused << " refused, " << planned << " planned for a card, "
                << run << " run on the CPU\n";
      is_whole = is_whole && std::min({refused, planned, run}) > 0;
    }
    std::cerr << calls << " calls in all\n";
    if (!is_whole) std::_Exit(EXIT_FAILURE);
  }
} tally;

const Call* current = nullptr;

struct Answer {
  int32_t status;
  std::string message;

  bool operator==(const Answer&) const = default;
};

class Trial {
 public:
  Trial(std::string_view input, const Op& op, bool for_card)
      : dice_(input), call_(draw_call(dice_, op, for_card)) {
    static const bool shows = std::getenv("MILLRACE_FUZZ_SHOW") != nullptr;
    if (shows) std::cerr << call_;
    current = &call_;
    message_bytes_ = dice_.one_in(8) ? dice_.below(24) : 256;
  }

  void hold() {
    ++tally.calls;
    const std::vector<Bytes> before = contents();
    const clock_t start = clock();
    size_t bytes = kUnset;
    const Answer verdict = ask("can_implement");
    require(ask("workspace_size", &bytes) == verdict, "the two checks agree");
    require(clock() - start < kAtOnce, "checks answer at once");
    require(contents() == before, "checks write nothing");

    if (verdict.status != MILLRACE_STATUS_SUCCESS) {
      ++tally.ops[call_.op->name].refused;
      require(bytes == kUnset, "a refusal gives no workspace size");
      const Answer answer = ask("run");
      // A run may come upon NULL data first.
      require(
          answer == verdict || (lacks_data() && answer.status == MILLRACE_STATUS_INVALID_PROBLEM),
          "a run is refused as the checks were");
      require(contents() == before, "a refusal writes nothing");
      return;
    }
    if (const char* rule = broken_rule(call_)) require(false, std::string("refused: ") + rule);
    require(bytes <= workspace_limit(call_),
            "the workspace is within its stated bound, got " + std::to_string(bytes));
    size_t without_data = kUnset;
    require(ask("workspace_size", &without_data, false) == verdict && without_data == bytes,
            "the workspace's size depends on no pointer");
    if (call_.is_on_card() || lacks_data() || can_run_on_cpu()) run(bytes, before);
  }

 private:
  void run(size_t needed, const std::vector<Bytes>& before) {
    const size_t bytes = needed > 0 && dice_.one_in(16) ? needed - 1 : needed;
    const size_t skew = dice_.below(4);
    Bytes workspace(bytes <= kMostWorkspace ? skew + bytes : 0, std::byte{0xff});
    call_.exec.set(offsetof(millrace_exec, workspace_bytes), bytes);
    call_.exec.set(
        offsetof(millrace_exec, workspace),
        workspace.empty() ? kNowhere / 2 : std::bit_cast<uintptr_t>(workspace.data()) + skew);

    const int32_t status = ask("run").status;
    const int32_t expected = expected_status(needed);
    const bool values_are_bad =
        depends_on_values(call_) && status == MILLRACE_STATUS_INVALID_PROBLEM;
    require(status == expected || values_are_bad, "a run does what the checks said");
    if (status == kReachedLaunch) ++tally.ops[call_.op->name].planned;
    if (status != MILLRACE_STATUS_SUCCESS || !has_work()) {
      require(contents() == before, "a refusal writes nothing");
      return;
    }
    ++tally.ops[call_.op->name].run;

    const std::vector<Bytes> after = contents();
    change_outputs([&](size_t tensor, size_t byte) { return before[tensor][byte]; });
    require(contents() == before, "a run writes its outputs' elements alone");
    if (reads_its_outputs(call_)) return;
    change_outputs([&](size_t tensor, size_t byte) { return ~before[tensor][byte]; });
    call_.exec.set<int32_t>(offsetof(millrace_exec, threads), 1);
    require(ask("run").status == status && contents() == after,
            "a run writes every element, and the same bits on one thread");
  }

  [[nodiscard]] int32_t expected_status(size_t needed) const {
    if (lacks_data()) return MILLRACE_STATUS_INVALID_PROBLEM;
    if (call_.exec.get<size_t>(offsetof(millrace_exec, workspace_bytes)) < needed)
      return MILLRACE_STATUS_WORKSPACE_TOO_SMALL;
    return call_.is_on_card() && has_work() ? kReachedLaunch : MILLRACE_STATUS_SUCCESS;
  }

  // Calls one of the op's functions, and checks its message.
  Answer ask(const char* verb, size_t* bytes = nullptr, bool with_data = true) {
    const Op& op = *call_.op;
    std::vector<char> message(message_bytes_, '?');
    call_.exec.set(offsetof(millrace_exec, message), message.data());
    call_.exec.set(offsetof(millrace_exec, message_bytes), message.size());
    const Bytes options = call_.options.given();
    const Bytes exec = call_.exec.given();
    bench::Call arguments{.options = options.data(),
                          .exec = reinterpret_cast<const millrace_exec*>(exec.data())};
    std::array<millrace_tensor, bench::kMaxTensors> descriptors{};
    for (const Tensor& tensor : call_.tensors) {
      const size_t index = tensor.parameter - op.parameters.data();
      arguments.tensors[index] = &(descriptors[index] = tensor.descriptor);
      if (!with_data) descriptors[index].data = nullptr;
    }

    void* function = find("millrace_" + std::string(op.name) + "_" + verb);
    const int32_t status = bytes != nullptr ? op.workspace_size(function, arguments, bytes)
                                            : op.run(function, arguments);
    const auto end = std::ranges::find(message, '\0');
    last_ = {status, {message.begin(), end}};
    require(status != MILLRACE_STATUS_LAUNCH_FAILURE, "no exception is thrown");
    // The size of an exec that ends within its last field is wrong too.
    const uint32_t exec_size = call_.exec.size.value_or(0);
    if (!message.empty() && exec_size >= offsetof(millrace_exec, device) &&
        exec_size != sizeof(millrace_exec) - 4 && !is_unreadable(call_.exec)) {
      require(end != message.end(), "the message ends within its buffer");
      check_message();
    }
    return last_;
  }

  void check_message() const {
    if (last_.status == MILLRACE_STATUS_SUCCESS)
      return require(last_.message.empty(), "success has no message");
    const std::string start = std::string(call_.op->name) + ": ";
    require(last_.message.starts_with(start.substr(0, message_bytes_ - 1)) &&
                last_.message.size() >= std::min(message_bytes_ - 1, start.size() + 10),
            "a refusal names its op and its cause");
  }

  void* find(const std::string& name) const {
    static std::map<std::string, void*> functions;
    void*& function = functions[name];
    if (function == nullptr) function = dlsym(RTLD_DEFAULT, name.c_str());
    require(function != nullptr, name + " exists");
    return function;
  }

  [[nodiscard]] bool lacks_data() const {
    return std::ranges::any_of(call_.tensors, [](const Tensor& tensor) {
      return tensor.count() > 0 && tensor.descriptor.data == nullptr;
    });
  }

  // That an output does not overlap itself is the caller's promise, which no check can always test.
  [[nodiscard]] bool can_run_on_cpu() const {
    return std::ranges::all_of(call_.tensors, [](const Tensor& tensor) {
      if (tensor.memory == nullptr) return tensor.count() == 0;
      if (!tensor.is_written() || tensor.strides.empty()) return true;
      std::vector<size_t> offsets = tensor.offsets();
      std::ranges::sort(offsets);
      return std::ranges::adjacent_find(offsets) == offsets.end();
    });
  }

  [[nodiscard]] bool has_work() const {
    return std::ranges::any_of(call_.tensors, [](const Tensor& tensor) {
      return tensor.count() > 0 && tensor.is_written();
    });
  }

  [[nodiscard]] std::vector<Bytes> contents() const {
    std::vector<Bytes> result;
    result.reserve(call_.tensors.size());
    for (const Tensor& tensor : call_.tensors)
      result.push_back(tensor.memory ? *tensor.memory : Bytes());
    return result;
  }

  template <class Value>
  void change_outputs(Value value) {
    for (size_t i = 0; i < call_.tensors.size(); ++i) {
      const Tensor& tensor = call_.tensors[i];
      if (!tensor.is_written()) continue;
      const size_t width = tensor.element_bytes();
      for (const size_t offset : tensor.offsets()) {
        for (size_t byte = offset; byte < offset + width; ++byte)
          (*tensor.memory)[byte] = value(i, byte);
      }
    }
  }

  void require(bool holds, std::string_view promise) const {
    if (holds) return;
    std::cerr << "Broken promise: " << promise << "\nThe last answer was " << last_.status << ", \""
              << last_.message << "\", to " << call_;
    std::abort();
  }

  Dice dice_;
  Call call_;
  size_t message_bytes_;
  Answer last_{};
};

}  // namespace
}  // namespace millrace::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  for (const millrace::bench::Op& op : millrace::bench::all_ops()) {
    for (const bool for_card : {false, true}) millrace::fuzz::Trial(input, op, for_card).hold();
  }
  return 0;
}

// The sanitizers call these before they report.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" void __asan_on_error() { std::cerr << *millrace::fuzz::current; }
extern "C" void __ubsan_on_report() { std::cerr << *millrace::fuzz::current; }
// NOLINTEND(bugprone-reserved-identifier)
