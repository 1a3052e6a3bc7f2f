// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Variants of kernels, compiled again with launch facts.  The compiler's passes run in a process of
// their own, so that the program need not hold them.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "libgomp-plugin/driver.h"
#include "libgomp-plugin/support/code-cache.h"
#include "libgomp-plugin/support/threads.h"

namespace gangway::runtime {

struct Recipe {
  std::string ir;
  std::vector<std::string> facts;
};

struct MachineCode {
  std::string bytes;
  std::size_t environment_words = 0;
};

class Specialiser {
 public:
  struct Order {
    Recipe recipe;
    std::optional<MachineCode> result;  // none if it failed
    std::atomic<bool> ready = false;
    std::atomic<bool> earned = false;  // its kernel has used the time that it costs
  };

  Specialiser(Device& device, CodeCache& cache, const std::string& code_key,
              const std::filesystem::path& support_folder);
  ~Specialiser() { finish(); }

  // Whether the user wants variants, and the compiler is there to make them.
  [[nodiscard]] bool enabled() const { return !key_prefix_.empty(); }
  [[nodiscard]] std::optional<MachineCode> find_in_cache(const Recipe& recipe) const;
  MachineCode make(const Recipe& recipe);
  // An order that its owner drops before it is begun is not made.
  std::shared_ptr<Order> make_in_background(Recipe recipe);
  // Waits for it, out of a small allowance of time for the whole run.
  void wait_for(const Order& order);
  // Gives the earned orders a little time to reach the cache, for the next run, and takes no more.
  void finish();

 private:
  [[nodiscard]] std::string key_of(const Recipe& recipe) const;
  std::string run_compiler(const Recipe& recipe);
  void serve();

  Device& device_;
  CodeCache& cache_;
  const std::filesystem::path compiler_;
  std::string key_prefix_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::shared_ptr<Order>> waiting_;
  std::set<std::shared_ptr<Order>> begun_;
  std::set<pid_t> compilers_;
  std::chrono::nanoseconds time_waited_{};
  bool finished_ = false;
  Helpers helpers_{"gangway-tune", mutex_, changed_};
};

}  // namespace gangway::runtime
