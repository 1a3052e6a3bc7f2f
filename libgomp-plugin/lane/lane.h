// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// A stream, with the memory that plans need while they run on it.  Each host thread has a lane on
// each device that it uses, and so has each queue.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "libgomp-plugin/lane/profile.h"
#include "libgomp-plugin/program/plan.h"
#include "libgomp-plugin/program/program.h"
#include "libgomp-plugin/resources/resources.h"

namespace gangway::runtime {

// One thread at a time gives a lane work; any thread may wait for it.
class Lane {
 public:
  explicit Lane(Resources& resources);

  Resources& resources() { return resources_; }
  [[nodiscard]] unsigned number() const { return number_; }
  Stream& stream() { return *stream_; }
  // The lane must be idle.
  void replace_stream(std::unique_ptr<Stream> stream) { stream_ = std::move(stream); }

  // Queues a copy.  Pageable memory has been read or written when this returns.
  void start_copy(const Transfer& transfer, const Site* site);
  // Returns once the copy is complete.
  void copy(const Transfer& transfer, const Site* site);
  // Only a kernel that writes no host memory may be awaited.  With `later`, nothing may count on
  // its progress before the lane is waited for.
  enum class Await { no, later, yes };
  void launch(Region& region, const Launch& launch, Await await);

  // Once the work is complete, these two print its output.
  void wait();
  bool idle();
  // What they do then, for a caller that knows by other means.
  void completed();
  void print_output();

  // A plan's scratch area of this number, and its `index`th counter.
  DeviceAddress scratch(std::size_t index, std::size_t bytes);
  DeviceAddress counter(std::size_t index);
  // Gives up scratch memory that is too large to keep.  The lane must be idle.
  void trim_scratch();
  PlanRegisters& plan_registers() { return plan_registers_; }

  // The last few regions that were launched and may not be complete.
  [[nodiscard]] std::vector<const Site*> unfinished_regions() const;
  [[nodiscard]] bool can_name_one_more_region() const {
    return next_unfinished_ + 1 < unfinished_.size();
  }

 private:
  // Work whose time is measured on the device, for the profile.
  struct Timing {
    std::unique_ptr<Event> start;
    std::unique_ptr<Event> end;
    Profile::Span span;
    std::function<void(Profile&, const Profile::Span&)> report;
  };

  template <class Work, class Report>
  void timed(const Site* site, Work work, Report report);
  void report_timings();
  void start_counting(RegionKernel& kernel);
  void share_out_time();
  void trace(const Transfer& transfer, const Site* site) const;

  Resources& resources_;
  const unsigned number_;
  std::vector<std::unique_ptr<DeviceBuffer>> scratch_;
  std::vector<std::unique_ptr<DeviceBuffer>> outgrown_scratch_;
  std::optional<DeviceBuffer> counters_;
  PlanRegisters plan_registers_;
  bool went_backward_ = true;  // the last launch
  std::array<std::atomic<const Site*>, 16> unfinished_{};
  std::atomic<std::size_t> next_unfinished_ = 0;
  Profile* const profile_ = Profile::instance();
  std::mutex timings_mutex_;
  std::vector<Timing> timings_;
  // The launches since the last wait of the kernels that count their time, and when they began.
  std::mutex counting_mutex_;
  std::vector<RegionKernel*> counting_;
  std::atomic<bool> any_counting_ = false;
  std::chrono::steady_clock::time_point counting_since_;
  std::unique_ptr<Stream> stream_;
};

}  // namespace gangway::runtime
