// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The host threads: the program's, and the runtime's own.
#pragma once

#include <chrono>
#include <functional>
#include <thread>

namespace gangway::runtime {

// A small number that no other living thread has.  Those of finished threads are used again.
unsigned thread_number();

// How many CPUs the process may use.
unsigned usable_cpus();
inline bool has_spare_cpu() { return usable_cpus() > 1; }

// Starts a thread that may use all those CPUs, and takes none of the program's signals.
std::thread start_thread(const char* name, std::function<void()> body);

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
