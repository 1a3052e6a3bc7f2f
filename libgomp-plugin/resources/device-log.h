// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The host's end of the log that device code writes its output and its last words to.
#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>

#include "libgomp-plugin/resources/memory-pool.h"
#include "libgomp-plugin/support/threads.h"

struct GangwayLog;

namespace gangway::runtime {

// Why device code ended the program.
struct Ending {
  bool is_failure = false;
  int status = 0;
  std::string message;
};

class DeviceLog {
 public:
  // A thread reads the log from now on, since a kernel that fills it has to wait.
  explicit DeviceLog(Device& device);

  [[nodiscard]] DeviceAddress address() const;
  // Prints the records that are complete, and says whether there were any.
  bool print();
  // After a fault: also prints the records beyond those that will never be complete.
  std::optional<Ending> salvage();

 private:
  [[nodiscard]] std::size_t record_words(std::uint64_t position) const;
  void consume(std::uint64_t position, std::size_t words);
  void watch();

  PinnedBuffer memory_;
  GangwayLog& log_;
  std::mutex mutex_;
  std::condition_variable stop_requested_;
  std::optional<Ending> ending_;
  Helpers helpers_{"gangway-log", mutex_, stop_requested_};
};

}  // namespace gangway::runtime
