// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/lane/failure.h"

#include "libgomp-plugin/lane/profile.h"
#include "libgomp-plugin/support/messages.h"
#include "libgomp-plugin/support/settings.h"

namespace gangway::runtime {
namespace {

using Cause = DriverError::Cause;

std::string prefix(const std::vector<const Site*>& sites) {
  std::string text;
  for (const Site* site : sites) text += concat(text.empty() ? "" : " or ", Site::name(site));
  return text.empty() ? text : text + ": ";
}

std::string explain(Cause cause, const char* details) {
  switch (cause) {
    case Cause::out_of_memory:
      return concat(
          "the device is out of memory (", details,
          "); map less data at one time, or lower GANGWAY_STACK_SIZE or GANGWAY_HEAP_SIZE");
    case Cause::bad_access:
      return concat("device code used a bad address (", details,
                    "); check its array bounds and that all it points to is mapped; if it recurses "
                    "or has large local arrays, raise GANGWAY_STACK_SIZE");
    case Cause::stack_overflow:
      return concat("device code overflowed its stack (", details, "); raise GANGWAY_STACK_SIZE");
    case Cause::trap:
      return concat(
          "device code trapped (", details,
          "); look for __builtin_trap, undefined behaviour, too deep a recursion, or a call "
          "through a pointer to a function that lacks 'acc routine' or 'declare target'");
    case Cause::too_old:
      return concat("the NVIDIA driver or GPU is too old (", details,
                    "); update it, or set OMP_TARGET_OFFLOAD=disabled to run on the host");
    case Cause::shut_down:
    case Cause::other: break;
  }
  return details;
}

}  // namespace

void report_failure(const std::exception& error, const Site* site,
                    const std::vector<const Site*>& running, const std::optional<Ending>& ending) {
  if (Profile* profile = Profile::instance()) profile->finish();
  if (ending && !ending->is_failure) end_program(ending->status, ending->message);
  if (ending) fatal(prefix(running) + ending->message, ending->status);

  const auto* driver_error = dynamic_cast<const DriverError*>(&error);
  const Cause cause = driver_error == nullptr ? Cause::other : driver_error->cause();
  const bool is_fault =
      cause == Cause::bad_access || cause == Cause::stack_overflow || cause == Cause::trap;
  const bool blame_running = site == nullptr || (is_fault && !running.empty());
  const bool may_be_chained = is_fault && running.size() > 1 && settings().chain;
  fatal(prefix(blame_running ? running : std::vector{site}) + explain(cause, error.what()) +
        (may_be_chained ? "; with GANGWAY_CHAIN=0, synchronous regions run one at a time" : ""));
}

}  // namespace gangway::runtime
