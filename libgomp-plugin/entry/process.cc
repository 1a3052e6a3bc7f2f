// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/entry/process.h"

#include <pthread.h>
#include <unistd.h>

#include <cstdlib>

#include "libgomp-plugin/lane/failure.h"
#include "libgomp-plugin/support/messages.h"
#include "libgomp-plugin/support/platform.h"

namespace gangway::runtime {
namespace {

// Found as the plugin is loaded: its name may be relative to a folder that the program then leaves.
const std::filesystem::path& support_folder = *new std::filesystem::path(own_file().parent_path());

std::atomic<bool> any_opened = false;

// The process whose profile is being kept, or 0.
std::atomic<pid_t> profiled_process = 0;

// This runs after the program's own destructors, which may offload.
[[gnu::destructor]] void finish_profile() {
  if (profiled_process == getpid()) Profile::instance()->finish();
}

[[noreturn]] void refuse_forked_child() {
  fatal(
      "a forked child cannot use a device that its parent had opened; fork before the first "
      "directive, or call exec in the child");
}

}  // namespace

// The driver loads its compiler late, so that library's exit handlers run before ours and would
// tear it down under the thread that makes variants.  But `exit` destroys its caller's thread-local
// objects before it runs any handler.
class Process::ExitWatch {
 public:
  // Another thread's end need not be the program's.
  static ExitWatch* start_if_main_thread() {
    if (gettid() != getpid()) return nullptr;
    thread_local ExitWatch watch;
    return &watch;
  }

  ~ExitWatch() {
    if (!any_opened) return;
    for (const Slot& slot : instance().devices_)
      if (slot.accelerator && !slot.inherited) slot.accelerator->resources().specialiser.finish();
  }
};

Process::ExitWatch* const Process::main_thread_watch_ = ExitWatch::start_if_main_thread();

Process& Process::instance() {
  static Process& process = *new Process;
  return process;
}

Process::Process() {
  try {
    driver_ = open_driver(support_folder);
    if (driver_) devices_.resize(driver_->device_count());
    if (driver_ && Profile::instance() != nullptr) Profile::instance()->watch(*driver_);
  } catch (const std::exception& error) {
    report_failure(error, nullptr);
  }
  const bool gpu_demanded = settings().device == DeviceChoice::gpu;
  if (devices_.empty() && (gpu_demanded || settings().offload_mandatory))
    fatal(concat(gpu_demanded ? "GANGWAY_DEVICE is gpu" : "OMP_TARGET_OFFLOAD is mandatory",
                 ", but there is no NVIDIA GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES, or set "
                 "GANGWAY_DEVICE=cpu"));
  pthread_atfork(nullptr, nullptr, after_fork);
}

bool Process::has_opened_any() { return any_opened; }

void Process::open(unsigned ordinal) {
  if (devices_.at(ordinal).inherited) refuse_forked_child();
  if (pid_t none = 0; Profile::instance() != nullptr)
    profiled_process.compare_exchange_strong(none, getpid());
  devices_[ordinal].accelerator = std::make_unique<Accelerator>(*driver_, ordinal, support_folder);
  // Being registered later, this runs before the handlers of libgomp and of the driver.
  if (!any_opened.exchange(true)) on_exit(at_exit, nullptr);
  ExitWatch::start_if_main_thread();
}

void Process::close(unsigned ordinal) { devices_[ordinal].accelerator.reset(); }

Accelerator& Process::device(unsigned ordinal) {
  const Slot& slot = devices_[ordinal];
  if (slot.inherited) refuse_forked_child();
  return *slot.accelerator;
}

bool Process::is_leaving(unsigned ordinal) const { return exiting_ || devices_[ordinal].inherited; }

void Process::at_exit(int status, void* /*unused*/) {
  Process& process = instance();
  process.exiting_ = true;
  for (const Slot& slot : process.devices_) {
    if (!slot.accelerator || slot.inherited) continue;
    try {
      slot.accelerator->prepare_exit(status == EXIT_SUCCESS);
    } catch (const std::exception& error) {
      slot.accelerator->fail(error, nullptr);
    }
  }
}

void Process::after_fork() {
  for (Slot& slot : instance().devices_) slot.inherited = slot.accelerator != nullptr;
}

}  // namespace gangway::runtime
