// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Compiled code's questions about pointers, chiefly to attach and detach them as the standards ask.
// libgomp keeps only a count for each, tells it to no one, and ends the program if it would go
// below zero.
#pragma once

namespace gangway::runtime::pointers {

// For each upload that libgomp asks of this thread.
void note_upload();

}  // namespace gangway::runtime::pointers
