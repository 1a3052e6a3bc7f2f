// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// Brackets each call of libgomp for a device directive with calls of image::DirectiveHook.  libgomp
// tells its plugins neither where a directive is nor that a launch is about to come.
opt_pass* make_directive_notes_pass(gcc::context* context);

// An OpenACC region has a firstprivate array or structure.  libgomp takes that for `copyin`, which
// an asynchronous region may read later.
void note_firstprivate_copy(location_t directive);

}  // namespace gangway::plugin
