// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/lane/acc-events.h"

#include <cstddef>

#include "libgomp-plugin/support/libgomp.h"

namespace gangway::runtime::acc_events {
namespace {

// libgomp doesn't tell a plugin which construct it is in.
template <class Details>
void begin(Details& details, acc_event_t type, int valid_bytes) {
  details.event_type = type;
  details.valid_bytes = valid_bytes;
  details.parent_construct = acc_construct_parallel;
  details.implicit = 1;
}

void dispatch(acc_event_info& event) {
  const libgomp::Thread& thread = *libgomp::GOMP_PLUGIN_goacc_thread();
  thread.prof_info->event_type = event.event_type;
  thread.api_info->device_api = acc_device_api_cuda;
  libgomp::GOMP_PLUGIN_goacc_profiling_dispatch(thread.prof_info, &event, thread.api_info);
}

}  // namespace

bool wanted() {
  const libgomp::Thread* thread = libgomp::GOMP_PLUGIN_goacc_thread();
  return thread != nullptr && thread->prof_info != nullptr;
}

void data(acc_event_t type, const Extent& device, const void* host) {
  if (!wanted()) return;
  acc_event_info event{.data_event = {}};
  begin(event.data_event, type, _ACC_DATA_EVENT_INFO_VALID_BYTES);
  event.data_event.bytes = device.bytes;
  event.data_event.host_ptr = host;
  event.data_event.device_ptr = as_pointer(device.address);
  dispatch(event);
}

void launch(acc_event_t type, const char* kernel_name, const Geometry& geometry) {
  if (!wanted()) return;
  // What a tool leaves in the start event, it finds again in the end event.
  thread_local void* tool_info = nullptr;
  acc_event_info event{.launch_event = {}};
  begin(event.launch_event, type, _ACC_LAUNCH_EVENT_INFO_VALID_BYTES);
  if (type == acc_ev_enqueue_launch_end) event.launch_event.tool_info = tool_info;
  event.launch_event.kernel_name = kernel_name;
  event.launch_event.num_gangs = geometry.gangs();
  event.launch_event.num_workers = geometry.workers();
  event.launch_event.vector_length = geometry.vector_length();
  dispatch(event);
  tool_info = event.launch_event.tool_info;
}

}  // namespace gangway::runtime::acc_events
