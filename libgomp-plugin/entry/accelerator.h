// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// A device from its initialisation to its shutdown.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "libgomp-plugin/async/queues.h"
#include "libgomp-plugin/launch/launcher.h"
#include "libgomp-plugin/launch/shadow.h"
#include "libgomp-plugin/program/program.h"
#include "libgomp-plugin/resources/resources.h"

namespace gangway::runtime {

class Accelerator {
 public:
  Accelerator(Driver& driver, unsigned ordinal, const std::filesystem::path& support_folder);

  Resources& resources() { return resources_; }
  Queues& queues() { return queues_; }
  Tasks& tasks() { return tasks_; }
  // The calling thread's.
  Launcher& launcher();

  Program& load(const image::Registration& registration);
  void unload(const image::Registration& registration);
  // Of a `declare` variable of a loaded image.
  DeviceAddress home_of(std::uintptr_t host_address);

  // False if no block begins at `address`.
  bool release(DeviceAddress address);
  // The allocation that holds `address`: ours, or one that the program made with CUDA.
  std::optional<Extent> allocation_at(DeviceAddress address);
  void copy_on_device(const Extent& to, DeviceAddress from);

  void wait_for_all();
  // Gives queued work a little time, so that its faults are seen, and variants too.  If the program
  // `succeeds`, work that may print or has copies left gets all that it needs.
  void prepare_exit(bool succeeds);

  // Ends the program with the one message that explains `error`, which arose at `site`.
  [[noreturn]] void fail(const std::exception& error, const Site* site);

 private:
  FailureHandler failure_in_background();
  std::vector<const Site*> unfinished_regions();

  const std::uint64_t identity_;  // no other accelerator, past or future, has the same
  Resources resources_;
  Shadows shadows_;
  Chain chain_;
  std::mutex mutex_;
  VariableHomes variable_homes_;
  std::map<const image::Registration*, Program> programs_;
  std::map<unsigned, Launcher> launchers_;  // by thread number
  Queues queues_;
  Tasks tasks_;
};

}  // namespace gangway::runtime
