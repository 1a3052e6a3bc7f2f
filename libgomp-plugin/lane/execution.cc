// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/lane/execution.h"

#include <array>

#include "libgomp-plugin/lane/acc-events.h"
#include "libgomp-plugin/support/libgomp.h"
#include "libgomp-plugin/support/messages.h"

namespace gangway::runtime {

void Execution::run(const Arguments& arguments) {
  region_.plan().evaluate(arguments, this, lane_.plan_registers());
}

Word Execution::default_size(unsigned axis) { return libgomp::GOMP_PLUGIN_acc_default_dim(axis); }

void Execution::adjusted(unsigned axis, Word asked, Word given) {
  constexpr std::array axes{"number of gangs", "number of workers", "vector length"};
  if (region_.warned_of_size.exchange(true)) return;
  say(concat("warning: ", Site::name(&region_.site()), ": the ", axes.at(axis), " is ", given,
             ", not the ", static_cast<std::int64_t>(asked), " that was asked for"));
}

Word Execution::load(const Extent& from) {
  Word value = 0;
  lane_.start_copy({Direction::to_host, from, reinterpret_cast<std::byte*>(&value)},
                   &region_.site());
  return value;
}

void Execution::start(const Launch& launch, Lane::Await await) {
  const image::Region& description = region_.description();
  const char* name = description.name.c_str();
  acc_events::launch(acc_ev_enqueue_launch_start, name, launch.geometry);
  if (description.has_local_atomics) {
    lane_.resources().atomic_turns.take(&region_.program(), lane_.stream(),
                                        [&] { lane_.launch(region_, launch, Lane::Await::no); });
    if (await == Lane::Await::yes) lane_.stream().synchronize();
  } else {
    lane_.launch(region_, launch, await);
  }
  acc_events::launch(acc_ev_enqueue_launch_end, name, launch.geometry);
}

}  // namespace gangway::runtime
