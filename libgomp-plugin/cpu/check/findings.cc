// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cpu/check/findings.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "libgomp-plugin/cpu/check/position.h"
#include "libgomp-plugin/cpu/engine/access.h"
#include "libgomp-plugin/cpu/engine/launch.h"
#include "libgomp-plugin/support/messages.h"

namespace gangway::runtime::cpu {
namespace {

// A line of the user's source, on a line of its own, if the file is at hand.
std::string quotation(const Launch& launch, std::uint32_t index) {
  const Place& place = launch.module.program().places[index];
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(place.file, ignored)) return "";
  std::ifstream file(place.file);
  std::string text;
  for (std::uint32_t line = 0; line < place.line; ++line) {
    if (!std::getline(file, text)) return "";
  }
  text.erase(text.find_last_not_of(" \t\r") + 1);
  text.erase(0, text.find_first_not_of(" \t"));
  return concat("\n    ", place.line, " | ", text);
}

// The compiler adds _shared and numbers to the user's name.
NamedExtent private_object(const Variable& variable, std::uint64_t base, const char* owner) {
  const std::string& name = variable.name;
  return {{base + variable.offset, variable.bytes},
          concat("'", name.substr(0, std::min(name.rfind("_shared"), name.rfind('$'))), "' (",
                 variable.bytes, " bytes, private to the ", owner, ")")};
}

std::vector<NamedExtent> shared_objects(const Context& context) {
  std::vector<NamedExtent> objects;
  for (const Variable& variable : context.launch->module.program().shared_variables) {
    objects.push_back(private_object(variable, shared_window, "gang"));
  }
  if (objects.empty()) return {{{shared_window, context.shared_bytes}, "the gang's shared memory"}};
  return objects;
}

std::vector<NamedExtent> local_objects(const Suspect& suspect) {
  std::vector<NamedExtent> objects;
  for (const auto& [function, base] :
       suspect.stacks.frames(suspect.context.thread_of(suspect.lane))) {
    for (const Variable& variable : function->local_variables) {
      objects.push_back(private_object(variable, local_window + base, "thread"));
    }
  }
  // The rest of the stack holds what alloca has made, which has no name.
  if (objects.empty() || suspect.context.launch->module.stack_is_dynamic()) {
    const std::uint64_t start =
        objects.empty() ? local_window : objects.back().extent.end() + local_gap;
    objects.push_back({{start, local_window + suspect.context.stack_bytes - start},
                       "the thread's arrays of run-time size"});
  }
  return objects;
}

// "a read of 4 bytes at 0x1234 is at offset ..."
std::string describe(const Suspect& suspect) {
  const std::string kind = describe_access(suspect.instruction);
  const Extent access{suspect.address, access_bytes(suspect.instruction)};
  if (const Space space = space_of(suspect.instruction, access.address); space != Space::global) {
    return concat(kind, " ",
                  describe_position(access, space == Space::shared ? shared_objects(suspect.context)
                                                                   : local_objects(suspect)));
  }
  return concat(kind, " at ", hexadecimal(access.address), " ", suspect.memory.describe(access));
}

[[noreturn]] void report(const Suspect& suspect, const std::string& finding,
                         const std::string& more = "") {
  fault(suspect.context, suspect.instruction, suspect.lane, DriverError::Cause::other,
        finding + quotation(*suspect.context.launch, suspect.instruction.place) + more);
}

}  // namespace

void Suspect::report_bad_address() const { report(*this, "bad address: " + describe(*this)); }

void Suspect::report_misaligned() const { report(*this, "misaligned address: " + describe(*this)); }

void Suspect::report_unwritten() const {
  const bool is_private = space_of(instruction, address) != Space::global;
  report(
      *this, concat("uninitialized read: ", describe(*this), ", where nothing has written"),
      is_private
          ? "\n  was it meant to be firstprivate?"
          : "\n  was it mapped with create, copyout, alloc or from, where copyin or to was meant?");
}

void Suspect::report_race(Stamp other, std::uint64_t other_block) const {
  const Launch& launch = *context.launch;
  const char* kind = other.writes == 0   ? "read"
                     : other.atomic == 0 ? "written"
                                         : "updated atomically";
  report(*this, "race: " + describe(*this),
         concat("\n  ", describe_place(launch, other.place), ": ",
                describe_thread(launch, other_block, other.thread), ": it was also ", kind, " here",
                quotation(launch, other.place),
                "\n  is a reduction, private or atomic missing, or do the iterations depend on "
                "each other?"));
}

void Suspect::report_endless_wait() const {
  report(*this,
         "a barrier can never complete, or a lock is never released: every running thread waits "
         "for another");
}

}  // namespace gangway::runtime::cpu
