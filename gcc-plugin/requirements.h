// SPDX-License-Identifier: GPL-3.0-or-later
// What a unit may ask of a device that Gangway's devices lack.
#pragma once

namespace gangway::plugin {

// The clauses of `omp requires` that no device meets, in libgomp's bits, with a warning if there
// are any.  OpenMP then leaves the whole program to the host.
unsigned check_requirements();

}  // namespace gangway::plugin
