// SPDX-License-Identifier: GPL-3.0-or-later
// The entries that a region is launched with, as the clauses from which GCC makes them.
#pragma once

#include "gcc-plugin/gimple/copies.h"

namespace gangway::plugin {

class ArgumentBlock {
 public:
  // `host` gets what has to run before the launch.
  ArgumentBlock(gomp_target* region, Emitter& host) : region_(region), host_(host) {}

  static bool fits_one_slot(tree type);
  // Whether pass() takes it.  A complex number needs two.
  static bool fits_slots(tree type);

  void add(tree clause) { clauses_.push_back(clause); }
  void remove_private(tree variable);
  // Maps memory of the host's, and sets `pointer`, in the region, to where it is there.
  void map(gomp_map_kind kind, tree address, tree bytes, tree pointer);
  // The same for a structure that other clauses may attach members of.
  void map_parent(gomp_map_kind kind, tree address, tree bytes, tree pointer, bool may_be_partial);

  // Passes a scalar by value, and gives it as an expression for the region.  With `translated`, a
  // pointer to mapped data becomes one to the device's copy.
  tree pass(tree value, bool translated = false);
  // The same, to become the value of the region's own `object`.
  void pass_as(const Object& object, tree value, bool translated);

  // Gives the region its own `object`, for deliver() to fill, and returns its place.
  tree rebuild(const Object& object);
  tree add_local(tree type);
  void deliver(tree place, tree value) { deliveries_.push_back({place, value}); }

  // Replaces the region's clauses.
  void finish();
  // What has to run first in the region.
  void emit_prologue(Emitter& out) const;

 private:
  void pass_integer(tree variable, tree value, bool translated);

  gomp_target* region_;
  Emitter& host_;
  // GCC sets variables up in the order of their clauses, and sizes and biases have to be first.
  // libgomp translates pointers only until it meets data that it has to allocate.
  std::vector<tree> slots_;
  std::vector<tree> clauses_;
  std::vector<tree> locals_;
  std::vector<std::pair<tree, tree>> deliveries_;
};

}  // namespace gangway::plugin
