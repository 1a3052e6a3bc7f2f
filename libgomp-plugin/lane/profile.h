// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// GANGWAY_PROFILE: a table by source line, or a trace that Perfetto opens.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "libgomp-plugin/driver.h"
#include "libgomp-plugin/resources/transfer.h"
#include "libgomp-plugin/support/site.h"

namespace gangway::runtime {

class Profile {
 public:
  using Clock = std::chrono::steady_clock;
  using Microseconds = std::chrono::duration<double, std::micro>;

  // Where and when something ran.
  struct Span {
    const Site* site = nullptr;
    unsigned device = 0;
    unsigned lane = 0;
    Clock::time_point start;
    Microseconds length{};
  };

  // Null unless the user asked for one.
  static Profile* instance();

  void add_launch(const Span& span, const std::string& function, const Geometry& geometry,
                  unsigned registers);
  void add_transfer(const Span& span, Direction direction, std::size_t bytes);
  // The profile will include the driver's counts.
  void watch(Driver& driver) { driver_ = &driver; }
  // Writes the profile out; whatever is added afterwards is dropped.
  void finish();

 private:
  struct Row {
    std::string function;
    std::uint64_t launches = 0;
    Microseconds kernel_time{};
    Microseconds copy_time{};
    Microseconds longest_launch{};
    Geometry geometry;  // of the longest launch, like the registers
    unsigned registers = 0;
    std::size_t bytes_to_device = 0;
    std::size_t bytes_to_host = 0;
  };

  Profile();
  void add_event(const Span& span, const char* category, const std::string& name,
                 const std::string& arguments);
  void write_events();
  void print_table() const;
  void report_traffic();

  std::mutex mutex_;
  bool finished_ = false;
  Driver* driver_ = nullptr;
  const Clock::time_point origin_ = Clock::now();
  std::map<const Site*, Row> rows_;
  // No stdio buffer holds these, or a forked child would write them again.
  std::string unwritten_events_;
  std::string path_;
  int file_ = -1;
  std::set<unsigned> named_devices_;
};

// "gangs=G workers=W vector_length=V"
std::string describe(const Geometry& geometry);

}  // namespace gangway::runtime
