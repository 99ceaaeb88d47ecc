#include "workers.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cfenv>
#include <chrono>
#include <climits>
#include <csignal>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

namespace millrace {
namespace {

// Waking a thread can take tens of microseconds, so one that waits stays awake for this long.
constexpr std::chrono::microseconds kWakefulness{200};
// An idle worker ends after this long, or it would keep alive a process whose own threads have
// ended.
constexpr timespec kPatience{.tv_sec = 3, .tv_nsec = 0};

struct Job {
  const std::function<void(int)>& run;
  std::fenv_t environment;  // the caller's, since its rounding must hold for every part
};

// Belongs to one caller at a time, from hire() to release().
class alignas(64) Worker {
 public:
  // Offers it a part, if it is free.
  bool hire(const Job& job, int part) {
    if (is_hired_.exchange(true)) return false;
    job_ = &job;
    part_ = part;
    if (announce(State::kOffered) != State::kRetired || start()) return true;
    state_ = State::kRetired;  // the process may have no more threads
    is_hired_ = false;
    return false;
  }

  // Whether the offer was still open, and is now the caller's to carry out.
  bool withdraw() { return change(State::kOffered, State::kWithdrawn); }

  void release() {
    while (state_ == State::kBusy) wait_while(State::kBusy);
    is_hired_ = false;
  }

  // For good. One that is hired is left alone: the process is exiting in the middle of a call.
  void dismiss() {
    if (is_hired_.exchange(true)) return;
    announce(State::kDismissed);
    join();
  }

 private:
  enum class State : int { kRetired, kIdle, kOffered, kWithdrawn, kBusy, kDismissed };

  // The thread blocks all signals but those of its own faults: the others are the program's.
  bool start() {
    join();
    sigset_t blocked;
    sigset_t callers;
    sigfillset(&blocked);
    for (const int fault : {SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS}) sigdelset(&blocked, fault);
    pthread_sigmask(SIG_BLOCK, &blocked, &callers);
    const auto enter = [](void* worker) -> void* {
      static_cast<Worker*>(worker)->serve();
      return nullptr;
    };
    has_thread_ = pthread_create(&thread_, nullptr, enter, this) == 0;
    pthread_sigmask(SIG_SETMASK, &callers, nullptr);
    return has_thread_;
  }

  void join() {
    if (std::exchange(has_thread_, false)) pthread_join(thread_, nullptr);
  }

  void serve() {
    while (state_ != State::kDismissed) {
      if (!wait_while(State::kIdle) && change(State::kIdle, State::kRetired)) return;
      change(State::kWithdrawn, State::kIdle);  // it woke too late, and stays up for the next call
      if (!change(State::kOffered, State::kBusy)) continue;
      std::fesetenv(&job_->environment);
      job_->run(part_);
      announce(State::kIdle);
    }
  }

  bool change(State from, State to) { return state_.compare_exchange_strong(from, to); }

  // Returns the state before.
  State announce(State state) {
    const State before = state_.exchange(state);
    if (sleepers_ > 0) syscall(SYS_futex, &state_, FUTEX_WAKE_PRIVATE, INT_MAX);
    return before;
  }

  // May return early. Returns false if its patience ran out, which std::atomic's wait() cannot.
  bool wait_while(State state) {
    const auto bedtime = std::chrono::steady_clock::now() + kWakefulness;
    while (state_ == state && std::chrono::steady_clock::now() < bedtime) std::this_thread::yield();
    if (state_ != state) return true;
    ++sleepers_;
    const long outcome = syscall(SYS_futex, &state_, FUTEX_WAIT_PRIVATE, state, &kPatience);
    --sleepers_;
    return outcome == 0 || errno != ETIMEDOUT;
  }

  std::atomic<bool> is_hired_ = false;
  std::atomic<State> state_ = State::kRetired;
  std::atomic<int> sleepers_ = 0;
  bool has_thread_ = false;
  pthread_t thread_{};
  const Job* job_ = nullptr;
  int part_ = 0;
};

// With no lock to inherit and no destructor, these are safe to use after fork() and during exit().
constinit std::array<Worker, kMaxWorkers> workers;

const struct Lifetime {
  Lifetime() noexcept {
    pthread_atfork(nullptr, nullptr, [] { std::construct_at(&workers); });
  }
  ~Lifetime() {
    for (Worker& worker : workers) worker.dismiss();
  }
} kLifetime;

}  // namespace

void run_on_workers(int parts, const std::function<void(int)>& run) {
  Job job{run, {}};
  std::fegetenv(&job.environment);

  // In order, so that a part of a repeated call finds its memory in the same core's cache.
  std::vector<Worker*> hired;
  hired.reserve(parts);
  for (Worker& worker : workers) {
    const int part = static_cast<int>(hired.size());
    if (part == parts - 1) break;
    if (worker.hire(job, part)) hired.push_back(&worker);
  }

  const int offered = static_cast<int>(hired.size());
  for (int part = offered; part < parts; ++part) run(part);
  for (int part = 0; part < offered; ++part) {
    if (hired[part]->withdraw()) run(part);
  }
  for (Worker* worker : hired) worker->release();
}

}  // namespace millrace
