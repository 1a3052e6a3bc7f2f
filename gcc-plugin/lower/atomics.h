// SPDX-License-Identifier: GPL-3.0-or-later
// The `atomic` directive, which GIMPLE holds as a load, a computation and a store.
#pragma once

#include "gcc-plugin/gimple/emitter.h"

#include "memmodel.h"

namespace gangway::plugin {

// What joins two values of an integer or floating type as `code` does, if anything does.
std::optional<ir::Op> combiner_for(tree_code code, tree type);

bool has_atomic_marker(tree type);
// Gives the old value.
tree emit_atomic_marker(Emitter& out, ir::Op combiner, memmodel order, tree address, tree operand);

// Atomically replaces *address, of this type, with `compute` of it.
void emit_atomic_update(Emitter& out, tree address, tree type, memmodel order,
                        const std::function<tree(tree)>& compute);

// Replaces every atomic directive in device code.
void lower_atomics(gimple_seq* statements);

// For code that may run on either side: gives the directive that starts at `load` a device half,
// if one marker can do its work.
void guard_atomic(gimple_stmt_iterator& load);

}  // namespace gangway::plugin
