// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The host threads: the program's, and the runtime's own.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

namespace gangway::runtime {

// A small number that no other living thread has.  Those of finished threads are used again.
unsigned thread_number();

// The calling thread's.  It is never destroyed, since a program may offload while it exits.
template <class T>
T& of_this_thread() {
  static std::mutex mutex;
  static auto& by_thread = *new std::map<unsigned, T>;
  const std::lock_guard lock(mutex);
  return by_thread[thread_number()];
}

// How many CPUs the process may use.
unsigned usable_cpus();
inline bool has_spare_cpu() { return usable_cpus() > 1; }

// The threads that serve some object, and sleep on its condition variable.  They may use all those
// CPUs, and take none of the program's signals.  Declare this after all that they use.
class Helpers {
 public:
  Helpers(const char* name, std::mutex& mutex, std::condition_variable& woken)
      : name_(name), mutex_(mutex), woken_(woken) {}
  Helpers(const Helpers&) = delete;
  Helpers& operator=(const Helpers&) = delete;
  ~Helpers() { stop(); }

  // These two need the mutex held.  The first starts threads until there are `count`.
  template <class Body>
  void start(std::size_t count, Body body) {
    while (threads_.size() < count) add(body);
  }
  [[nodiscard]] bool should_stop() const { return should_stop_; }

  // Wakes them, and waits until they have returned.
  void stop();

 private:
  void add(std::function<void()> body);

  const char* const name_;
  std::mutex& mutex_;
  std::condition_variable& woken_;
  bool should_stop_ = false;
  std::vector<std::thread> threads_;
};

// Polls for about as long as waking a sleeping thread would take, and says whether `ready` came
// true.
template <class Predicate>
bool spin_briefly(Predicate ready) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
  while (!ready()) {
    if (std::chrono::steady_clock::now() > end) return false;
    std::this_thread::yield();
  }
  return true;
}

}  // namespace gangway::runtime
