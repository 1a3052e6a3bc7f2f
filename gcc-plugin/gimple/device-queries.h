// SPDX-License-Identifier: GPL-3.0-or-later
// Expressions by which the host asks about the device of a directive.  Each takes the directive's
// chain of clauses, and evaluates some of their operands.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// Whether no `if` or `self` clause keeps the directive on the host.  Ask nothing else if one does,
// as that would start the device.
tree is_offloading(tree clauses);

// OpenMP's number for the device, or image::openacc_device.
tree device_number(tree clauses, bool is_openacc);

// Whether the byte at an address is mapped.  `device` is a value that device_number() gave.
tree is_present(tree address, tree device);

// Whether the directive offloads, and the address is in its device's memory.
tree is_device_address(tree address, tree clauses, bool is_openacc);

}  // namespace gangway::plugin
