// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/entry/directive.h"

#include <openacc.h>
#include <strings.h>

#include <atomic>
#include <cstdlib>
#include <optional>
#include <utility>

#include "libgomp-plugin/entry/allocatables.h"
#include "libgomp-plugin/entry/repeated-items.h"
#include "libgomp-plugin/support/libgomp.h"
#include "libgomp-plugin/support/messages.h"

namespace gangway::runtime {
namespace {

bool known_to_libgomp = false;
std::atomic<bool> openacc_has_started = false;
// The device on which this thread may have left regions running.
thread_local std::optional<unsigned> chained_device;

void check_that_libgomp_uses_plugin() {
  libgomp::omp_get_num_devices();  // makes it look for plugins, if it has yet to
  const char* policy = std::getenv("OMP_TARGET_OFFLOAD");
  if (known_to_libgomp || (policy != nullptr && strcasecmp(policy, "disabled") == 0)) return;
  const std::string_view problem =
      "nothing is offloaded: libgomp has not loaded Gangway's runtime. Use the distribution's "
      "libgomp, as others may load no plugins; and if the program asks for devices before it "
      "opens this library, put Gangway's lib/gangway in LD_LIBRARY_PATH";
  if (settings().device != DeviceChoice::automatic || settings().offload_mandatory) fatal(problem);
  say(concat("warning: ", problem));
}

void end_chain() {
  if (const std::optional<unsigned> ordinal = std::exchange(chained_device, std::nullopt))
    on_device(*ordinal, [](Accelerator& device) { device.launcher().end_chain(); });
}

}  // namespace

constinit thread_local Directive directive;

void Directive::end_mapping() {
  launches = false;
  if (layout != nullptr) std::exchange(layout, nullptr)->tell_device();
}

void note_that_libgomp_uses_plugin() { known_to_libgomp = true; }

void prepare_openacc() {
  // A thread that is known to OpenACC by now has chosen the host.
  if (!openacc_has_started && Process::has_opened_any() &&
      libgomp::GOMP_PLUGIN_goacc_thread() == nullptr)
    acc_set_device_type(acc_device_default);
}

void note_that_openacc_has_started() { openacc_has_started = true; }

void run_synchronously(Accelerator& device, const LaunchRequest& request) {
  const unsigned ordinal = device.resources().ordinal;
  if (chained_device != ordinal) end_chain();
  const bool chained = device.launcher().run(request, directive.chains);
  directive.has_launched = directive.is_region;
  chained_device = chained ? std::optional(ordinal) : std::nullopt;
}

#pragma GCC visibility push(default)
extern "C" {

void gangway_note_directive(const char* file, unsigned line, unsigned flags,
                            const std::size_t* sizes, const std::uint16_t* kinds) {
  const auto has = [flags](image::DirectiveFlags flag) { return (flags & flag) != 0; };
  if (has(image::directive_ends_chain)) return end_chain();
  if (has(image::directive_is_routine)) return prepare_openacc();
  // A region that ran on the host was to have ended the chain.
  if (directive.is_region && !directive.has_launched) end_chain();
  [[maybe_unused]] static const bool checked = (check_that_libgomp_uses_plugin(), true);
  if (has(image::directive_is_openacc)) prepare_openacc();
  if (file == nullptr) directive.end_mapping();
  if (file != nullptr) allocatables::follow();
  follow_data_constructs(flags);
  directive = {.file = file,
               .line = line,
               .is_region = has(image::directive_launches),
               .is_structured = has(image::directive_launches) || has(image::directive_opens_data),
               .launches = has(image::directive_launches),
               .captures = has(image::directive_captures),
               .chains = has(image::directive_chains),
               .shapes = {sizes, kinds}};
}

const std::uint16_t* gangway_note_map(const image::MapTables& tables) {
  directive.shapes.hosts = tables.hosts;
  image::MapTables merged = tables;
  if (directive.is_structured) merged.kinds = merge_repeated_items(tables);
  if (!settings().check) return merged.kinds;
  directive.layout = &Layout::begin(merged, directive.site());
  return directive.layout->kinds();
}

void gangway_await_downloads(void* host, std::size_t bytes) {
  PendingCopies::instance().wait_for_turn(
      {Direction::to_device, {0, bytes}, static_cast<std::byte*>(host)});
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace gangway::runtime
