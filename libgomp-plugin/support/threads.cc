// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/support/threads.h"

#include <omp.h>
#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <csignal>
#include <utility>

namespace gangway::runtime {
namespace {

class ThreadNumbers {
 public:
  ThreadNumbers() { pthread_key_create(&at_thread_exit_, give_back); }

  static ThreadNumbers& instance() {
    static ThreadNumbers& numbers = *new ThreadNumbers;
    return numbers;
  }

  unsigned own() {
    if (own_ != 0) return own_;
    const std::lock_guard lock(mutex_);
    if (unused_.empty()) unused_.push_back(++highest_);
    own_ = unused_.back();
    unused_.pop_back();
    pthread_setspecific(at_thread_exit_, this);
    return own_;
  }

 private:
  static void give_back(void* numbers) {
    auto& self = *static_cast<ThreadNumbers*>(numbers);
    const std::lock_guard lock(self.mutex_);
    self.unused_.push_back(own_);
    own_ = 0;
  }

  // With a destructor of its own, this would be gone before the exit handlers that use it.
  static inline thread_local unsigned own_ = 0;
  pthread_key_t at_thread_exit_{};
  std::mutex mutex_;
  std::vector<unsigned> unused_;
  unsigned highest_ = 0;
};

// OMP_PROC_BIND narrows each thread's own mask to one place, so the places are added back.
const cpu_set_t& process_cpus() {
  static const cpu_set_t cpus = [] {
    cpu_set_t set{};
    sched_getaffinity(0, sizeof set, &set);
    for (int place = 0; place < omp_get_num_places(); ++place) {
      std::vector<int> ids(omp_get_place_num_procs(place));
      omp_get_place_proc_ids(place, ids.data());
      for (const int id : ids) CPU_SET(id, &set);
    }
    return set;
  }();
  return cpus;
}

}  // namespace

unsigned thread_number() { return ThreadNumbers::instance().own(); }

unsigned usable_cpus() { return std::max(1, CPU_COUNT(&process_cpus())); }

void Helpers::add(std::function<void()> body) {
  threads_.emplace_back([name = name_, &cpus = process_cpus(), body = std::move(body)] {
    sigset_t signals{};
    sigfillset(&signals);
    for (const int fault : {SIGSEGV, SIGBUS}) sigdelset(&signals, fault);
    pthread_sigmask(SIG_SETMASK, &signals, nullptr);
    pthread_setname_np(pthread_self(), name);
    sched_setaffinity(0, sizeof cpus, &cpus);
    body();
  });
}

void Helpers::stop() {
  std::unique_lock lock(mutex_);
  should_stop_ = true;
  std::vector<std::thread> threads = std::exchange(threads_, {});
  lock.unlock();
  woken_.notify_all();
  for (std::thread& thread : threads) thread.join();
}

}  // namespace gangway::runtime
