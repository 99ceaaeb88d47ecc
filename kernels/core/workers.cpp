#include "workers.h"

#include <pthread.h>

#include <array>
#include <atomic>
#include <cfenv>
#include <chrono>
#include <csignal>
#include <memory>
#include <thread>
#include <vector>

namespace millrace {
namespace {

// Waking a thread can take tens of microseconds, so one that waits stays awake for this long.
constexpr std::chrono::microseconds kWakefulness{200};

struct Job {
  const std::function<void(int)>& run;
  std::fenv_t environment;  // the caller's, since its rounding must hold for every part
};

// Belongs to one caller at a time, from hire() to release().
class alignas(64) Worker {
 public:
  bool hire() {
    if (is_hired_.exchange(true)) return false;
    if (has_thread_ || start()) return true;
    release();  // the process may have no more threads
    return false;
  }

  void offer(const Job& job, int part) {
    job_ = &job;
    part_ = part;
    announce(State::kOffered);
  }

  // Whether the offer was still open, and is now the caller's to carry out.
  bool withdraw() { return change(State::kOffered, State::kWithdrawn); }

  void release() {
    wait_while(State::kBusy);
    is_hired_ = false;
  }

  // For good. One that is hired is left alone: the process is exiting in the middle of a call.
  void dismiss() {
    if (is_hired_.exchange(true) || !has_thread_) return;
    announce(State::kDismissed);
    pthread_join(thread_, nullptr);
  }

 private:
  enum class State { kIdle, kOffered, kWithdrawn, kBusy, kDismissed };

  // The thread blocks all signals but those of its own faults: the others are the program's.
  bool start() {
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

  void serve() {
    while (state_ != State::kDismissed) {
      wait_while(State::kIdle);
      change(State::kWithdrawn, State::kIdle);  // it woke too late, and stays up for the next call
      if (!change(State::kOffered, State::kBusy)) continue;
      std::fesetenv(&job_->environment);
      job_->run(part_);
      announce(State::kIdle);
    }
  }

  bool change(State from, State to) { return state_.compare_exchange_strong(from, to); }

  void announce(State state) {
    state_ = state;
    state_.notify_all();
  }

  void wait_while(State state) const {
    const auto bedtime = std::chrono::steady_clock::now() + kWakefulness;
    while (state_ == state && std::chrono::steady_clock::now() < bedtime) std::this_thread::yield();
    state_.wait(state);
  }

  std::atomic<bool> is_hired_ = false;
  std::atomic<State> state_ = State::kIdle;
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
    if (!worker.hire()) continue;
    worker.offer(job, part);
    hired.push_back(&worker);
  }

  const int offered = static_cast<int>(hired.size());
  for (int part = offered; part < parts; ++part) run(part);
  for (int part = 0; part < offered; ++part) {
    if (hired[part]->withdraw()) run(part);
  }
  for (Worker* worker : hired) worker->release();
}

}  // namespace millrace
