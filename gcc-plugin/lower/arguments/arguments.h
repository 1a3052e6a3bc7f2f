// SPDX-License-Identifier: GPL-3.0-or-later
// How a region's variables reach it.  GCC maps scalars, pointers, Fortran descriptors and C++
// closures, which costs an allocation and a copy in each launch; most can travel by value instead.
#pragma once

#include "gcc-plugin/lower/arguments/argument-block.h"
#include "gcc-plugin/lower/arguments/host-function.h"

namespace gangway::plugin {

class Arguments {
 public:
  // Rewrites the region's clauses, emits into `host` what they need beforehand, and adjusts `copy`,
  // the copy of the body that the device is to run.
  Arguments(gomp_target* region, gimple_seq copy, HostFunction& function, Emitter& host);

  // Gives both halves of the region the variables that no longer arrive by themselves.
  void emit_prologue(Emitter& out) const { block_.emit_prologue(out); }
  // For either half: the private copies that GCC does not make for OpenACC.
  void emit_host_copies(Emitter& out) const;
  void emit_device_copies(Emitter& out) const;

  // What the variables mean in the body, as clauses.  Those that it only reads may be missing.
  [[nodiscard]] const std::vector<tree>& meanings() const { return meanings_; }
  // For a pointer that stands for the data of a descriptor, the descriptor; else the pointer.
  [[nodiscard]] tree origin_of(tree pointer) const;
  // The `class` scalars that it copies, as objects of their declared types.
  [[nodiscard]] const std::vector<tree>& polymorphic_objects() const {
    return polymorphic_objects_;
  }

 private:
  // The clauses of one item.
  using Group = std::span<const tree>;

  void survey_body(gimple_seq copy);
  void survey_clauses();
  void pass(Group group);
  void keep(Group group);
  // The variable, if the clauses map all of it and no more: for a reference, its target and itself.
  static tree wholly_mapped(Group group);
  [[nodiscard]] bool is_named_once(tree variable) const;
  [[nodiscard]] bool is_read_only(const Object& object) const;

  // In arguments.cc.
  void pass_private(tree clause);
  void pass_firstprivate(tree clause);
  bool pass_mapped_scalar(Group group);
  bool pass_structure(Group group);
  void pass_scalars(const std::vector<tree>& scalars, tree destination);
  tree pass_captured_reference(tree reference);
  void map_original(const Object& object, gomp_map_kind kind);
  tree value_on_device(const Object& object);

  // In descriptors.cc.
  bool note_descriptor_read(gimple* statement);
  gimple* note_lent_descriptors(gimple* statement);
  bool pass_descriptor_members(Group group);
  void refresh_descriptor(Group group, tree descriptor);

  // In fortran-arguments.cc.
  bool pass_array_base(Group group);
  bool pass_polymorphic(Group group);
  void pass_wrapper(tree original, tree place, tree data);
  bool pass_declared_member(tree clause);
  bool pass_argument_target(tree clause);
  void pass_presence(const Object& argument);
  tree pass_allocated_data(tree descriptor, bool is_firstprivate);
  bool pass_private_allocatable(tree clause);
  void pass_private_scalar(tree pointer, tree place, bool is_firstprivate);
  void pass_private_array(tree descriptor, tree place, tree clause);

  gomp_target* region_;
  HostFunction& function_;
  Emitter& host_;
  const bool is_openacc_;
  ArgumentBlock block_;

  Usage usage_;  // in the body, but for the next two
  std::unordered_map<tree, std::vector<gimple*>> descriptor_reads_;
  VariableSet lent_descriptors_;
  VariableSet atomic_variables_;
  std::unordered_map<tree, int> times_named_;  // as a whole
  std::unordered_map<tree, int> parts_named_;  // as the base of a member or section
  std::unordered_set<tree> unpacked_closures_;
  bool maps_other_data_ = false;

  std::vector<tree> meanings_;
  std::unordered_map<tree, tree> origins_;
  std::vector<tree> polymorphic_objects_;
  std::vector<tree> host_copies_;   // clauses on references
  std::vector<tree> allocatables_;  // clauses
};

}  // namespace gangway::plugin
