// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The threads that help with a launch or a large copy, one for each further core.
#pragma once

#include <xmmintrin.h>

#include <atomic>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <vector>

#include "libgomp-plugin/support/threads.h"

namespace gangway::runtime::cpu {

// While it lives, this thread rounds to nearest, keeps subnormals and never traps, whatever the
// host program has chosen.  The program's exception flags stay as they were.
class DefaultArithmetic {
 public:
  DefaultArithmetic() { _mm_setcsr(_MM_MASK_MASK); }
  DefaultArithmetic(const DefaultArithmetic&) = delete;
  DefaultArithmetic& operator=(const DefaultArithmetic&) = delete;
  ~DefaultArithmetic() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
};

class Workers {
 public:
  // A function that takes pieces of some work until none is left.
  class Job {
   public:
    // Asks the idle helpers to run the function too.  Short jobs do without, and wake nobody.
    void recruit();
    [[nodiscard]] bool failed() const { return failed_; }

   private:
    friend class Workers;
    Job(Workers& workers, const std::function<void(Job&)>& function)
        : workers_(workers), function_(function) {}
    void take_part();

    Workers& workers_;
    const std::function<void(Job&)>& function_;
    std::atomic<bool> recruited_ = false;
    std::atomic<bool> failed_ = false;
    std::exception_ptr error_;
    unsigned helpers_ = 0;
  };

  [[nodiscard]] unsigned cores() const { return cores_; }
  // Runs the function on this thread, and waits for its helpers.  Raises the first exception.
  void run(const std::function<void(Job&)>& function);

 private:
  void help();

  const unsigned cores_ = usable_cpus();
  std::mutex mutex_;
  std::condition_variable posted_;
  std::condition_variable left_;
  std::vector<Job*> open_;
  Helpers helpers_{"gangway-core", mutex_, posted_};
};

}  // namespace gangway::runtime::cpu
