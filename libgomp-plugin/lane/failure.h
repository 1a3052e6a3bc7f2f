// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The one message that a failure gets: where, why, and what to try.
#pragma once

#include <exception>
#include <functional>
#include <optional>
#include <vector>

#include "libgomp-plugin/resources/device-log.h"
#include "libgomp-plugin/support/site.h"

namespace gangway::runtime {

// How the runtime's own threads end the program.
using FailureHandler = std::function<void(const std::exception&)>;

// Ends the program.  `site` is where the host met the error, if that is known.  A fault shows up
// later than it happens, so it is blamed on the regions that were `running` instead.  `ending` is
// what device code gave as its reason for stopping.
[[noreturn]] void report_failure(const std::exception& error, const Site* site,
                                 const std::vector<const Site*>& running = {},
                                 const std::optional<Ending>& ending = {});

}  // namespace gangway::runtime
