// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/references.h"

#include "gcc-plugin/front-end/expressions.h"
#include "gcc-plugin/front-end/own-members.h"
#include "gcc-plugin/front-end/stored-pointers.h"
#include "gcc-plugin/gimple/emitter.h"

namespace gangway::plugin {
namespace {

using Group = std::vector<tree>;

void remove_group(tree* chain, const Group& group) {
  remove_clauses(chain, [&](tree clause) { return std::ranges::count(group, clause) != 0; });
}

// For a reference to a pointer, or for that pointer, the reference; else null.
tree reference_to_pointer(tree node) {
  if (TREE_CODE(node) == INDIRECT_REF || TREE_CODE(node) == MEM_REF)
    node = tree_strip_any_location_wrapper(TREE_OPERAND(node, 0));
  return is_variable(node) && refers_to_pointer(node) ? node : NULL_TREE;
}

// The reference whose pointer the clauses map.
tree wholly_mapped(const Group& group) {
  const bool maps =
      OMP_CLAUSE_CODE(group.front()) == OMP_CLAUSE_MAP && !named_variable(group.front());
  return maps ? reference_to_pointer(OMP_CLAUSE_DECL(group.front())) : NULL_TREE;
}

// The reference through whose pointer the clauses reach a section.
tree base_of_section(const Group& group) {
  return group.size() == 2 && !wholly_mapped(group) && !named_variable(group.front())
             ? reference_to_pointer(OMP_CLAUSE_DECL(group.back()))
             : NULL_TREE;
}

class Rewriter {
 public:
  explicit Rewriter(tree directive) : directive_(directive) {}

  void rewrite() {
    std::vector<Group> groups = groups_of(*clause_chain(directive_));
    std::erase_if(groups, [&](const Group& group) {
      tree reference = wholly_mapped(group);
      if (reference) map_pointer(group.front(), reference);
      return reference != NULL_TREE;
    });
    for (const Group& group : groups) {
      tree first = group.front();
      tree named = OMP_CLAUSE_CODE(first) == OMP_CLAUSE_MAP ? named_variable(first) : NULL_TREE;
      // GCC 14 maps the reference as well.
      if (named && pointers_.contains(named)) continue;
      if (tree reference = base_of_section(group)) set_base(group.back(), reference);
      clauses_.insert(clauses_.end(), group.begin(), group.end());
    }
    *clause_chain(directive_) = chain_of(clauses_);
    if (has_dropped_) allow_unnamed_variables(directive_);
  }

 private:
  // These go first.  Else GCC would move a pointer ahead of its section, but not the next clause.
  void map_pointer(tree data, tree reference) {
    pointers_.insert(reference);
    // As for any pointer, that is as good as no clause.
    if (is_map(data, {GOMP_MAP_FORCE_PRESENT}) && is_openacc(directive_)) {
      has_dropped_ = true;
      return;
    }
    if (!is_openacc(directive_)) OMP_CLAUSE_DECL(data) = opaque(OMP_CLAUSE_DECL(data));
    clauses_.push_back(data);
    if (is_compute_construct(directive_)) {
      clauses_.push_back(
          build_map_clause(GOMP_MAP_POINTER, reference, size_zero_node, OMP_CLAUSE_LOCATION(data)));
    }
  }

  // In OpenMP, a section attaches its pointer if that is mapped too.  In OpenACC it never does.
  void set_base(tree base, tree reference) const {
    const bool attaches = is_map(base, {GOMP_MAP_ATTACH_DETACH});
    if (is_openacc(directive_)) {
      if (!attaches) return;
      OMP_CLAUSE_DECL(base) = reference;
      OMP_CLAUSE_SET_MAP_KIND(base, GOMP_MAP_FIRSTPRIVATE_POINTER);
    } else if (attaches || pointers_.contains(reference)) {
      OMP_CLAUSE_DECL(base) = build1(INDIRECT_REF, TREE_TYPE(TREE_TYPE(reference)), reference);
      OMP_CLAUSE_SET_MAP_KIND(
          base, TREE_CODE(directive_) == OMP_TARGET_EXIT_DATA ? GOMP_MAP_DETACH : GOMP_MAP_ATTACH);
    }
  }

  tree directive_;
  VariableSet pointers_;
  std::vector<tree> clauses_;
  bool has_dropped_ = false;
};

// Takes out the program's clauses for what a member refers to, and gives them.
Group take_own_clauses(tree* chain, tree member) {
  for (const Group& group : groups_of(*chain)) {
    tree base = maps_data(group.front()) ? base_pointer(OMP_CLAUSE_DECL(group.front())) : NULL_TREE;
    if (!base || !operand_equal_p(base, member)) continue;
    remove_group(chain, group);
    return group;
  }
  return {};
}

bool has_member_in_it(tree item) {
  while (TREE_CODE(item) == ARRAY_REF) item = TREE_OPERAND(item, 0);
  return handled_component_p(item);
}

bool is_reference_member(tree node) {
  return !VAR_P(node) && own_member(node) && TREE_CODE(TREE_TYPE(node)) == REFERENCE_TYPE &&
         !refers_to_pointer(node);
}

// From a base that is not virtual.  Such a base is an artificial member.
bool is_inherited(tree member) {
  tree object = TREE_OPERAND(member, 0);
  while (TREE_CODE(object) == COMPONENT_REF && DECL_ARTIFICIAL(TREE_OPERAND(object, 1)))
    object = TREE_OPERAND(object, 0);
  return object != TREE_OPERAND(member, 0) && INDIRECT_REF_P(object) &&
         is_variable(tree_strip_nop_conversions(TREE_OPERAND(object, 0)));
}

// C++ has these clauses for a reference member only if the region itself uses it, and not for the
// sake of a function or a lambda; nor if it is inherited.
void look_up_reference_members(tree region) {
  VariableSet found;
  std::vector<tree> members;
  for (tree clause : clauses_in(OMP_CLAUSES(region))) {
    if (is_map(clause, {GOMP_MAP_ATTACH}) && own_member(OMP_CLAUSE_DECL(clause)))
      found.insert(own_member(OMP_CLAUSE_DECL(clause)));
    tree member = maps_data(clause) ? base_pointer(OMP_CLAUSE_DECL(clause)) : NULL_TREE;
    if (member && is_reference_member(member)) members.push_back(member);
  }
  visit_nodes(OMP_BODY(region), [&](tree node) {
    if (is_reference_member(node) && is_inherited(node)) members.push_back(node);
  });
  for (tree member : members) {
    if (!found.insert(own_member(member)).second) continue;
    const auto add = [&](gomp_map_kind kind, tree item) {
      append_clause(clause_chain(region), build_map_clause(kind, unshare_expr(item), size_zero_node,
                                                           EXPR_LOCATION(region)));
    };
    tree object = build1(INDIRECT_REF, TREE_TYPE(TREE_TYPE(member)), member);
    add(GOMP_MAP_ALLOC, build1(INDIRECT_REF, char_type_node, object));
    add(GOMP_MAP_POINTER_TO_ZERO_LENGTH_ARRAY_SECTION, object);
    add(GOMP_MAP_ATTACH, member);
  }
}

// C++ takes each reference member that a region uses for a reference to a pointer, and then
// crashes.  What the others refer to is mapped as a whole, unless a clause names a section of it.
void map_reference_members(tree* chain) {
  for (const Group& group : groups_of(*chain)) {
    if (!is_map(group.back(), {GOMP_MAP_POINTER_TO_ZERO_LENGTH_ARRAY_SECTION})) continue;
    tree object = OMP_CLAUSE_DECL(group.back());
    tree type = TREE_TYPE(object);
    if (POINTER_TYPE_P(type)) continue;
    tree attachment = OMP_CLAUSE_CHAIN(group.back());
    remove_group(chain, group);
    const Group own = take_own_clauses(chain, TREE_OPERAND(object, 0));
    tree data = own.empty() ? NULL_TREE : own.front();
    if (data && !has_member_in_it(OMP_CLAUSE_DECL(data))) {
      tree first = build_fold_addr_expr(OMP_CLAUSE_DECL(data));
      OMP_CLAUSE_SIZE(attachment) =
          fold_convert(sizetype, in_long(MINUS_EXPR, first, TREE_OPERAND(object, 0)));
      if (!OMP_CLAUSE_SIZE(data)) OMP_CLAUSE_SIZE(data) = TYPE_SIZE_UNIT(type);
      OMP_CLAUSE_DECL(data) = opaque(OMP_CLAUSE_DECL(data));
    } else {
      data = build_map_clause(TYPE_READONLY(type) ? GOMP_MAP_TO : GOMP_MAP_TOFROM, opaque(object),
                              TYPE_SIZE_UNIT(type) ?: size_zero_node,
                              OMP_CLAUSE_LOCATION(group.front()));
      OMP_CLAUSE_MAP_RUNTIME_IMPLICIT_P(data) = 1;
      OMP_CLAUSE_SET_MAP_KIND(attachment, GOMP_MAP_ATTACH_ZERO_LENGTH_ARRAY_SECTION);
    }
    prepend_clause(chain, data);
  }
}

}  // namespace

void repair_references(tree directive) {
  if (!lang_GNU_CXX()) return;
  if (TREE_CODE(directive) == OMP_TARGET) {
    if (clause_for_this(directive)) look_up_reference_members(directive);
    map_reference_members(clause_chain(directive));
  }
  Rewriter(directive).rewrite();
}

}  // namespace gangway::plugin
