// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/entry/initializers.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <unordered_map>
#include <utility>
#include <variant>

#include "libgomp-plugin/entry/directive.h"

namespace gangway::runtime {
namespace {

// A variable's bytes without the zeros at their end, which are all that many large ones have.
std::string contents_of(const void* variable, std::size_t bytes) {
  const std::string_view all(static_cast<const char*>(variable), bytes);
  return std::string(all.substr(0, all.find_last_not_of('\0') + 1));
}

struct Change {
  std::uintptr_t variable;  // on the host
  std::string before;
  std::string after;
};

struct Call {
  std::size_t index;  // in the host table
};

struct History {
  std::mutex mutex;
  std::map<const image::Registration*, std::vector<std::variant<Change, Call>>> steps;
  std::unordered_map<const void*, std::string> watched;
};

// Never destroyed, since images unregister after exit handlers have run.
History& history() {
  static History& instance = *new History;
  return instance;
}

Word word_at(std::string_view bytes, std::size_t offset) {
  Word word = 0;
  if (offset < bytes.size()) bytes.copy(reinterpret_cast<char*>(&word), sizeof word, offset);
  return word;
}

// A word keeps what the constructor's own directives have put there, such as an attached pointer.
void repeat(const Change& change, Accelerator& device, const Program& /*program*/) {
  const Extent place{device.home_of(change.variable),
                     std::max(change.before.size(), change.after.size())};
  std::string bytes(place.bytes, '\0');
  auto* const buffer = reinterpret_cast<std::byte*>(bytes.data());
  device.launcher().copy({Direction::to_host, place, buffer}, nullptr);
  for (std::size_t offset = 0; offset < place.bytes; offset += sizeof(Word)) {
    if (word_at(bytes, offset) != word_at(change.before, offset)) continue;
    const Word word = word_at(change.after, offset);
    std::memcpy(&bytes[offset], &word, std::min(sizeof word, place.bytes - offset));
  }
  device.launcher().copy({Direction::to_device, place, buffer}, nullptr);
}

void repeat(const Call& call, Accelerator& device, const Program& program) {
  Region& region = *static_cast<Region*>(as_pointer(program.table().at(call.index).address));
  device.launcher().run({region, {}, {}, {}, {}}, false);
}

// A device is open if an earlier initializer has used it, or if the image is a library's.
void record(const image::Registration& registration, std::variant<Change, Call> step) {
  {
    const std::lock_guard lock(history().mutex);
    history().steps[&registration].push_back(std::move(step));
  }
  if (!Process::has_opened_any()) return;
  const Process& process = Process::instance();
  for (unsigned ordinal = 0; ordinal < process.device_count(); ++ordinal) {
    if (process.is_open(ordinal) && !process.is_leaving(ordinal))
      on_device(ordinal, [&](Accelerator& device) { load_and_initialize(device, registration); });
  }
}

}  // namespace

const Program& load_and_initialize(Accelerator& device, const image::Registration& registration) {
  Program& program = device.load(registration);
  const std::lock_guard lock(history().mutex);
  const auto& steps = history().steps[&registration];
  for (std::size_t& done = program.initializer_steps; done < steps.size(); ++done)
    std::visit([&](const auto& step) { repeat(step, device, program); }, steps[done]);
  return program;
}

#pragma GCC visibility push(default)
extern "C" {

void gangway_add_initializer(const image::Registration* registration, std::size_t index) {
  record(*registration, Call{index});
}

// Only constructors come here, so the dynamic loader's lock guards what is watched.
void gangway_watch_variable(const image::Registration* registration, void* variable,
                            std::size_t bytes, image::Watch stage) {
  auto& watched = history().watched;
  if (stage == image::Watch::begin) {
    watched[variable] = contents_of(variable, bytes);
    return;
  }
  const auto seen = watched.find(variable);
  if (seen == watched.end()) return;
  if (std::string now = contents_of(variable, bytes); now != seen->second)
    record(*registration, Change{as_address(variable), std::exchange(seen->second, now), now});
  if (stage == image::Watch::end) watched.erase(seen);
}

void gangway_forget_initializers(const image::Registration* registration) {
  const std::lock_guard lock(history().mutex);
  history().steps.erase(registration);
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace gangway::runtime
