// SPDX-License-Identifier: GPL-3.0-or-later
// How a region's variables reach it.  GCC maps scalars, pointers and Fortran descriptors, which
// costs an allocation and a copy in each launch; most can travel in the argument block instead.
#pragma once

#include "gcc-plugin/lower/copies.h"
#include "gcc-plugin/lower/host-function.h"

namespace gangway::plugin {

class Arguments {
 public:
  // Rewrites the region's clauses, emits into `host` what they need beforehand, and adjusts `copy`,
  // the copy of the body that the device is to run.
  Arguments(gomp_target* region, gimple_seq copy, HostFunction& function, Emitter& host);

  // Gives the original body the variables that no longer arrive by themselves.
  void emit_prologue(Emitter& out) const;

  // Wraps the original body in the private copies that GCC does not make for OpenACC.
  void add_host_copies(gimple_seq* original) const;

  // The clauses as they would be without any packing: what the variables mean in the body.
  [[nodiscard]] const std::vector<tree>& clauses() const { return clauses_; }
  // For a pointer that stands for the data of a descriptor, the descriptor; else the pointer.
  [[nodiscard]] tree origin_of(tree pointer) const;

 private:
  // The clauses of one item, as a range of clauses_.
  using Group = std::span<tree>;
  struct Delivery {
    tree place;
    tree value;
    tree reference = NULL_TREE;  // if set, it has to point to `place` first
  };

  void find_descriptor_reads(gimple_seq copy);
  void simplify(Group group);
  bool pass_descriptor_by_value(Group group);
  bool pass_scalar_by_value(Group group);
  void pass_pointer_by_value(Group group, tree pointer_clause, tree pointee_clause);
  void simplify_firstprivate(tree clause);
  tree value_on_device(const Object& object);
  tree by_value(tree value);
  void pack(tree clause);
  void pack_scalar(tree clause);
  void map_original(tree clause);
  void map_pointee(const Object& object, gomp_map_kind kind, std::vector<tree>& clauses);
  void pass_in_slot(tree variable, gomp_map_kind kind, tree value);
  [[nodiscard]] bool is_named_once(tree variable) const;

  gomp_target* region_;
  HostFunction& function_;
  Emitter& host_;
  const bool is_openacc_;
  const location_t location_;
  Usage usage_;  // in the body, but for reads of the members of descriptors
  VariableSet atomic_variables_;
  VariableSet variable_length_;  // pointers to such arrays, no longer private but passed
  std::unordered_map<tree, std::vector<gimple*>> descriptor_reads_;
  std::unordered_map<tree, int> times_named_;

  std::vector<tree> clauses_;
  // GCC sets up variables in the order of their clauses, and sizes and biases have to be first.
  std::vector<tree> leading_;
  std::vector<tree> trailing_;
  std::unordered_map<tree, tree> values_;   // for a firstprivate variable, if not its own
  std::unordered_map<tree, tree> origins_;  // see origin_of
  std::vector<Delivery> deliveries_;
  std::vector<tree> host_copies_;  // clauses
};

}  // namespace gangway::plugin
