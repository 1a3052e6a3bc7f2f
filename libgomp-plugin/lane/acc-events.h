// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The events of OpenACC's profiling interface that only a plugin can see.
#pragma once

#include <acc_prof.h>

#include "libgomp-plugin/driver.h"

namespace gangway::runtime::acc_events {

// Whether a tool is listening to the construct or routine that this thread is in.
bool wanted();

// These do nothing unless one is.
void data(acc_event_t type, const Extent& device, const void* host = nullptr);
void launch(acc_event_t type, const char* kernel_name, const Geometry& geometry);

}  // namespace gangway::runtime::acc_events
