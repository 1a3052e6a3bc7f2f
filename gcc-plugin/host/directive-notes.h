// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// Brackets each call of libgomp for a device directive with calls of image::DirectiveHook.  libgomp
// tells its plugins neither where a directive is nor that a launch is about to come.
opt_pass* make_directive_notes_pass();

// An OpenACC region has a firstprivate array or structure.  libgomp takes that for `copyin`, which
// an asynchronous region may read later.
void note_firstprivate_copy(location_t directive);

// For launch chains.  The note of a launch is the call ahead of libgomp's.
bool has_noted_launch();
bool is_launch_note(const gimple* statement);
void allow_chain(gcall* launch_note);
gcall* build_end_of_chain();
// Whether the runtime itself keeps what this call does in order with chained launches.
bool keeps_order_of_launches(const gcall* call);

}  // namespace gangway::plugin
