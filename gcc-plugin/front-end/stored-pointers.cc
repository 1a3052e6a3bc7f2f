// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/stored-pointers.h"

#include "gcc-plugin/front-end/expressions.h"
#include "gcc-plugin/gimple/statements.h"
#include "gcc-plugin/gimple/structures.h"

namespace gangway::plugin {
namespace {

bool is_dereference(tree node) {
  return TREE_CODE(node) == INDIRECT_REF || TREE_CODE(node) == MEM_REF;
}

// Without what only converts a pointer, moves it, or says when it is evaluated.
tree bare(tree node) {
  for (;;) {
    const tree_code code = TREE_CODE(node);
    if (code == COMPOUND_EXPR || code == C_MAYBE_CONST_EXPR) {
      node = TREE_OPERAND(node, 1);
    } else if (CONVERT_EXPR_CODE_P(code) || code == NON_LVALUE_EXPR || code == SAVE_EXPR ||
               code == POINTER_PLUS_EXPR || location_wrapper_p(node)) {
      node = TREE_OPERAND(node, 0);
    } else {
      return node;
    }
  }
}

bool only_attaches(tree clause) { return is_map(clause, {GOMP_MAP_ATTACH, GOMP_MAP_DETACH}); }

// Null unless the clauses are about a pointer.
tree pointer_of(std::span<const tree> group) {
  tree item = OMP_CLAUSE_DECL(group.front());
  if (group.size() == 1 && only_attaches(group.front()))
    return is_descriptor(TREE_TYPE(item)) ? data_of(item) : bare(item);
  // A member's siblings have to be mapped along with it, which GCC sees to.
  tree whole = item;
  while (TREE_CODE(whole) == ARRAY_REF) whole = TREE_OPERAND(whole, 0);
  if (!is_dereference(bare(whole))) return NULL_TREE;
  if (!lang_GNU_Fortran()) return base_pointer(item);
  // A section has a descriptor of its own, which its item goes through.
  return is_map(group.back(), {GOMP_MAP_ATTACH_DETACH, GOMP_MAP_ALWAYS_POINTER})
             ? bare(OMP_CLAUSE_DECL(group.back()))
             : NULL_TREE;
}

}  // namespace

bool StoredPointer::has_section() const { return !only_attaches(clause); }

std::vector<StoredPointer> take_stored_pointers(
    tree directive, const std::function<bool(const StoredPointer&)>& stays) {
  std::vector<StoredPointer> found;
  std::unordered_set<tree> taken;
  tree previous = NULL_TREE;
  for (const std::vector<tree>& group : groups_of(*clause_chain(directive))) {
    tree first = group.front();
    tree before = std::exchange(previous, first);
    tree pointer = OMP_CLAUSE_CODE(first) == OMP_CLAUSE_MAP ? pointer_of(group) : NULL_TREE;
    tree member = pointer ? member_with(pointer) : NULL_TREE;
    if (!member || stays({pointer, member, first})) continue;
    taken.insert(group.begin(), group.end());
    // GCC 12 maps a descriptor ahead of its data for OpenMP, and GCC 14 attaches a row after it.
    if (is_map(before, {GOMP_MAP_TO, GOMP_MAP_ALWAYS_TO, GOMP_MAP_ALLOC, GOMP_MAP_RELEASE,
                        GOMP_MAP_DELETE}) &&
        member != pointer && operand_equal_p(OMP_CLAUSE_DECL(before), member))
      taken.insert(before);
    const bool repeats = only_attaches(first) && !found.empty() && found.back().clause == before &&
                         found.back().has_section() &&
                         operand_equal_p(found.back().pointer, pointer, OEP_MATCH_SIDE_EFFECTS);
    if (!repeats) found.push_back({pointer, member, first});
  }
  remove_clauses(clause_chain(directive), [&](tree clause) { return taken.contains(clause); });
  return found;
}

tree holder_of(tree place) {
  while (handled_component_p(place)) {
    tree outer = TREE_OPERAND(place, 0);
    if (is_dereference(outer) && int_size_in_bytes(TREE_TYPE(outer)) < 0) break;
    place = outer;
  }
  return place;
}

tree base_pointer(tree place) {
  for (;;) {
    while (handled_component_p(place) || TREE_CODE(place) == NON_LVALUE_EXPR)
      place = TREE_OPERAND(place, 0);
    if (!is_dereference(place)) return NULL_TREE;
    tree pointer = bare(TREE_OPERAND(place, 0));
    if (TREE_CODE(pointer) != ADDR_EXPR) return pointer;
    place = TREE_OPERAND(pointer, 0);
  }
}

tree member_with(tree pointer) {
  if (!POINTER_TYPE_P(TREE_TYPE(pointer))) return NULL_TREE;
  const auto wraps = [](tree type) { return is_descriptor(type) || is_class_container(type); };
  tree member = pointer;
  while (TREE_CODE(member) == COMPONENT_REF && wraps(TREE_TYPE(TREE_OPERAND(member, 0))))
    member = TREE_OPERAND(member, 0);
  if (TREE_CODE(member) == COMPONENT_REF || TREE_CODE(member) == ARRAY_REF) return member;
  // A reference to a pointer counts as a variable.
  return !lang_GNU_Fortran() && is_dereference(member) && !reference_of(member) ? member
                                                                                : NULL_TREE;
}

tree root_variable(tree place) {
  while (tree pointer = base_pointer(place)) place = pointer;
  place = holder_of(place);
  return is_variable(place) ? place : NULL_TREE;
}

}  // namespace gangway::plugin
