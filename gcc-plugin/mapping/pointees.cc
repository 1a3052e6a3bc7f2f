// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/mapping/pointees.h"

#include "gcc-plugin/gimple/array-accesses.h"
#include "gcc-plugin/gimple/structures.h"
#include "gcc-plugin/lower/arguments/argument-block.h"
#include "gcc-plugin/mapping/frame-variables.h"
#include "gcc-plugin/mapping/implicit-clauses.h"

#include "tree-dfa.h"

namespace gangway::plugin {
namespace {

bool sets_pointer(tree clause) {
  return is_map(clause, {GOMP_MAP_FIRSTPRIVATE_POINTER, GOMP_MAP_FIRSTPRIVATE_REFERENCE});
}

// What a clause of kind `struct` may have before its members, to set the pointer to the structure.
tree pointer_clause_of(tree structure) {
  return sets_pointer(OMP_CLAUSE_CHAIN(structure)) ? OMP_CLAUSE_CHAIN(structure) : NULL_TREE;
}

std::vector<tree> members_of(tree structure) {
  std::vector<tree> members;
  tree member = pointer_clause_of(structure) ?: structure;
  while (members.size() < tree_to_uhwi(OMP_CLAUSE_SIZE(structure)))
    members.push_back(member = OMP_CLAUSE_CHAIN(member));
  return members;
}

// libgomp needs them in the order of their addresses, which GCC 12 may miss behind a pointer.
void sort_members(tree structure) {
  std::multimap<HOST_WIDE_INT, tree> by_offset;
  const std::vector<tree> members = members_of(structure);
  for (tree member : members) {
    poly_int64 offset = 0;
    if (!get_addr_base_and_unit_offset(OMP_CLAUSE_DECL(member), &offset)) return;
    by_offset.emplace(offset.to_constant(), member);
  }
  tree last = pointer_clause_of(structure) ?: structure;
  OMP_CLAUSE_CHAIN(last) = OMP_CLAUSE_CHAIN(members.back());
  for (const auto& [offset, member] : by_offset)
    insert_clause_after(std::exchange(last, member), member);
}

// libgomp crashes if it leaves one out for `no_create`.  A region cannot tell the difference.
void give_members_room(tree structure) {
  for (tree member : members_of(structure))
    if (is_map(member, {GOMP_MAP_IF_PRESENT})) OMP_CLAUSE_SET_MAP_KIND(member, GOMP_MAP_ALLOC);
}

// For a clause of kind `struct`, where a frame holds its structure or the pointer to that; or null.
tree place_in_frame(tree clause) {
  if (!lang_GNU_Fortran() || !is_map(clause, {GOMP_MAP_STRUCT}) || pointer_clause_of(clause))
    return NULL_TREE;
  tree structure = OMP_CLAUSE_DECL(clause);
  if (is_in_frame(structure)) return structure;
  tree pointer = root_of(structure);
  if (!pointer || !VAR_P(pointer) || !is_temporary(pointer)) return NULL_TREE;
  tree place = NULL_TREE;
  for_each_statement(gimple_body(current_function_decl), [&](gimple* statement) {
    if (gimple_assign_single_p(statement) && gimple_assign_lhs(statement) == pointer &&
        is_in_frame(gimple_assign_rhs1(statement)))
      place = gimple_assign_rhs1(statement);
  });
  return place;
}

class Pointees {
 public:
  explicit Pointees(gomp_target* directive)
      : directive_(directive), body_(gimple_omp_body(directive)) {}

  void map() {
    if (!lang_GNU_Fortran() && is_offloaded(directive_)) {
      for (tree clause : clauses_of(directive_))
        if (is_map(clause, {GOMP_MAP_STRUCT})) point_at_members(clause);
    }
    for (tree clause : clauses_of(directive_)) {
      if (!is_map(clause, {GOMP_MAP_STRUCT})) continue;
      if (lang_GNU_Fortran()) point_at_structure(clause);
      sort_members(clause);
      if (is_offloaded(directive_)) give_members_room(clause);
    }
    const bool is_openacc_region = is_offloaded(directive_) && is_gimple_omp_oacc(directive_);
    if (is_openacc_region) forget_this_beside_members();
    tree previous = NULL_TREE;
    for (tree clause : clauses_of(directive_)) {
      tree variable = named_variable(clause);
      if (variable && is_associate_name(variable)) {
        map_selector(clause, variable);
      } else if (is_openacc_region && is_map(clause, {GOMP_MAP_STRUCT})) {
        if (!place_in_frame(clause)) map_structure(clause);
      } else if (is_openacc_region && variable && is_unnamed_pointer(previous, clause) &&
                 leads_to_aggregate(variable)) {
        if (is_map(clause, {GOMP_MAP_FIRSTPRIVATE_POINTER})) remove(previous);
        remove(clause);
        map_implicitly(build_simple_mem_ref(variable));
      }
      previous = clause;
    }
  }

  // What is mapped for want of a clause is not copied back if the region only reads it.
  void omit_copies_back() const {
    std::optional<Usage> usage;
    for (tree clause : clauses_of(directive_)) {
      if (!is_map(clause, {GOMP_MAP_TOFROM}) || !is_implicit(clause) || implicit_variable(clause))
        continue;
      tree variable = named_variable(clause);
      tree next = OMP_CLAUSE_CHAIN(clause);
      tree pointer = sets_pointer(next) ? named_variable(next) : NULL_TREE;
      // For a reference to a pointer, what is mapped is a step further on.
      if (pointer && refers_to_pointer(pointer)) continue;
      if (variable && !usage) usage.emplace(body_);
      if (variable
              ? !is_global_var(variable) && !usage->of(variable).itself.may_change()
              : pointer && !DECL_HAS_VALUE_EXPR_P(pointer) && only_loads_through(body_, pointer))
        OMP_CLAUSE_SET_MAP_KIND(clause, GOMP_MAP_TO);
    }
  }

  // A structure in a frame has no variable in the region if clauses name only its members.  This
  // gives it a pointer, which `host` sets.
  void map_structures_in_frames(Emitter& host) const {
    for (tree clause : clauses_of(directive_)) {
      tree place = place_in_frame(clause);
      if (!place) continue;
      const bool is_argument = POINTER_TYPE_P(TREE_TYPE(place));
      tree pointer = host.value(is_argument ? place : build_fold_addr_expr(place));
      replace_in_frame(body_, place, is_argument ? pointer : build_simple_mem_ref(pointer));
      map_whole(clause, build_simple_mem_ref(pointer));
    }
  }

 private:
  void remove(tree clause) const { replace_clause(directive_, clause, {}); }

  // It goes first, since other clauses may attach its members.
  tree map_first(gomp_map_kind kind, tree object) const {
    const location_t location = gimple_location(directive_);
    if (is_offloaded(directive_) && !DECL_P(object))
      prepend_clause(directive_, build_pointer_clause(root_of(object), size_zero_node, location));
    tree clause = build_map_clause(kind, object, TYPE_SIZE_UNIT(TREE_TYPE(object)), location);
    prepend_clause(directive_, clause);
    return clause;
  }

  // As for any structure that no clause names, except that a part of it may be present.
  void map_implicitly(tree object) const {
    OMP_CLAUSE_MAP_RUNTIME_IMPLICIT_P(map_first(GOMP_MAP_TOFROM, object)) = 1;
  }

  [[nodiscard]] bool any_clause(const std::function<bool(tree)>& test) const {
    return std::ranges::any_of(clauses_of(directive_), test);
  }

  // Whether other clauses decide which of its members are on the device.
  [[nodiscard]] bool maps_members(tree pointer) const {
    return any_clause([&](tree clause) {
      return is_map(clause, {GOMP_MAP_STRUCT}) && root_of(OMP_CLAUSE_DECL(clause)) == pointer;
    });
  }

  void map_selector(tree clause, tree name) const {
    const bool maps_pointer =
        maps_data(clause) || is_map(clause, {GOMP_MAP_RELEASE, GOMP_MAP_DELETE});
    const auto can_stay_private = [&] {
      return ArgumentBlock::fits_slots(TREE_TYPE(TREE_TYPE(name))) &&
             !Usage(body_).of(name).pointee.written;
    };
    if (maps_members(name) || (!maps_pointer && (!is_implicit(clause) || can_stay_private())))
      return;
    remove(clause);
    if (is_implicit(clause) || implicit_variable(clause))
      map_implicitly(build_simple_mem_ref(name));
    else
      map_first(static_cast<gomp_map_kind>(OMP_CLAUSE_MAP_KIND(clause)),
                build_simple_mem_ref(name));
  }

  // In place of a clause of kind `struct` and its members.
  void map_whole(tree clause, tree object) const {
    for (tree member : members_of(clause)) remove(member);
    remove(pointer_clause_of(clause));
    remove(clause);
    map_implicitly(object);
  }

  // Where clauses name its members, GCC passes the host's `this`.
  void forget_this_beside_members() const {
    for (tree clause : clauses_of(directive_)) {
      tree variable = named_variable(clause);
      if (variable && is_this(variable) && is_unnamed_pointer(NULL_TREE, clause) &&
          maps_members(variable))
        remove(clause);
    }
  }

  // For members of a dummy argument, GCC does not map the way to them.  All of `*this` is mapped.
  void map_structure(tree clause) const {
    tree structure = OMP_CLAUSE_DECL(clause);
    tree variable = root_of(structure);
    tree setting = pointer_clause_of(clause);
    const auto names_it = [&](tree other) {
      return other != clause && other != setting && named_variable(other) == variable;
    };
    if (!variable || !is_variable(variable) || any_clause(names_it) ||
        (setting && named_variable(setting) != variable) ||
        (structure != variable &&
         tree_strip_nop_conversions(TREE_OPERAND(structure, 0)) != variable))
      return;
    if (is_this(variable)) {
      map_whole(clause, structure == variable ? variable : build_simple_mem_ref(variable));
    } else if (structure != variable && !setting) {
      tree pointer = build_pointer_clause(variable, size_zero_node, OMP_CLAUSE_LOCATION(clause));
      insert_clause_after(clause, pointer);
    }
  }

  // For `p%n`, where `p` is in memory, GCC has the pointer lead to the last member.
  void point_at_structure(tree clause) const {
    tree setting = OMP_CLAUSE_CHAIN(members_of(clause).back());
    if (pointer_clause_of(clause) || !is_map(setting, {GOMP_MAP_FIRSTPRIVATE_POINTER})) return;
    remove(setting);
    insert_clause_after(clause, setting);
  }

  // For `p->n`, GCC only looks `p` up, which libgomp does before it maps anything.
  void point_at_members(tree clause) const {
    tree pointer = root_of(OMP_CLAUSE_DECL(clause));
    // A pointer that is in memory has been loaded into a temporary.
    if (pointer && TREE_CODE(pointer) == SSA_NAME &&
        gimple_assign_single_p(SSA_NAME_DEF_STMT(pointer)))
      pointer = gimple_assign_rhs1(SSA_NAME_DEF_STMT(pointer));
    if (!pointer || !is_variable(pointer) || !points_to_object(pointer)) return;
    const auto leads_pointer = [&](tree data) {
      tree next = OMP_CLAUSE_CHAIN(data);
      return maps_data(data) && is_map(next, {GOMP_MAP_FIRSTPRIVATE_POINTER}) &&
             named_variable(next) == pointer;
    };
    // In one order of the clauses, the last member has taken the place of the lookup.
    if (tree last = members_of(clause).back(); leads_pointer(last)) {
      tree lookup = build_map_clause(GOMP_MAP_ALLOC, build_simple_mem_ref(pointer), size_zero_node,
                                     OMP_CLAUSE_LOCATION(clause));
      insert_clause_after(last, lookup);
    }
    const bool is_looked_up =
        any_clause([&](tree data) { return leads_pointer(data) && is_lookup(data); });
    const bool is_mapped =
        any_clause([&](tree data) { return leads_pointer(data) && !is_lookup(data); });
    const bool has_whole =
        is_mapped || (is_looked_up && is_gimple_omp_oacc(directive_) && is_this(pointer));
    const auto always_copies = [](tree member) {
      return GOMP_MAP_ALWAYS_P(OMP_CLAUSE_MAP_KIND(member));
    };
    if (has_whole) {
      if (std::ranges::any_of(members_of(clause), always_copies)) return;
      for (tree member : members_of(clause)) remove(member);
      return remove(clause);
    }
    if (!is_looked_up) return;
    for (tree data : clauses_of(directive_)) {
      if (!leads_pointer(data)) continue;
      tree setting = OMP_CLAUSE_CHAIN(data);
      remove(data);
      remove(setting);
      insert_clause_after(clause, setting);
      return;
    }
  }

  static bool is_unnamed_pointer(tree previous, tree clause) {
    if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_FIRSTPRIVATE) return is_implicit(clause);
    if (is_map(clause, {GOMP_MAP_FIRSTPRIVATE_POINTER})) return previous && is_lookup(previous);
    return is_map(clause, {GOMP_MAP_FORCE_TOFROM}) ||
           (is_map(clause, {GOMP_MAP_TOFROM}) && is_this(named_variable(clause)));
  }

  // OpenACC counts Fortran's pointers and allocatables as aggregates.  Any assignment to the latter
  // has code to allocate it.
  [[nodiscard]] bool leads_to_aggregate(tree pointer) const {
    if (!points_to_object(pointer) || maps_members(pointer)) return false;
    if (lang_GNU_Fortran()) {
      return !DECL_ARTIFICIAL(pointer) && !is_member(pointer) &&
             !omp_privatize_by_reference(pointer) && !is_declared_on_device(pointer) &&
             (lang_hooks.decls.omp_allocatable_p(pointer) ||
              !Usage(body_).of(pointer).itself.may_change());
    }
    return is_gimple_reg(pointer) && is_this(pointer);
  }

  gomp_target* directive_;
  gimple_seq body_;
};

}  // namespace

// Dummy procedures are the only other variables that gfortran makes firstprivate.
bool is_associate_name(tree variable) {
  return lang_GNU_Fortran() && points_to_object(variable) &&
         lang_hooks.decls.omp_predetermined_sharing(variable) == OMP_CLAUSE_DEFAULT_FIRSTPRIVATE;
}

void map_pointees(gimple_seq* body) {
  emit_before_directives(body, [](Emitter& host, gomp_target* directive) {
    Pointees pointees(directive);
    pointees.map();
    if (!is_offloaded(directive)) return;
    if (is_gimple_omp_oacc(directive)) pointees.map_structures_in_frames(host);
    pointees.omit_copies_back();
  });
}

}  // namespace gangway::plugin
