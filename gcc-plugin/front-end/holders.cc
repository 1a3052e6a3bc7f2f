// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/holders.h"

#include "gcc-plugin/gimple/device-queries.h"
#include "gcc-plugin/gimple/emitter.h"
#include "gcc-plugin/gimple/structures.h"

namespace gangway::plugin {
namespace {

bool is_same(tree a, tree b) { return operand_equal_p(a, b, OEP_MATCH_SIDE_EFFECTS); }

// The clauses for the members of a structure that a directive maps by themselves.
std::vector<std::vector<tree>> members_named(tree directive, tree holder) {
  std::vector<std::vector<tree>> groups = groups_of(*clause_chain(directive));
  std::erase_if(groups, [&](const std::vector<tree>& group) {
    if (OMP_CLAUSE_CODE(group.front()) != OMP_CLAUSE_MAP) return true;
    tree item = OMP_CLAUSE_DECL(group.front());
    while (TREE_CODE(item) == ARRAY_REF) item = TREE_OPERAND(item, 0);
    return TREE_CODE(item) != COMPONENT_REF || !is_same(holder_of(item), holder);
  });
  return groups;
}

// The variable that a pointer is, or that refers to it; else null.
tree variable_of(tree pointer) { return is_variable(pointer) ? pointer : reference_of(pointer); }

VariableSet used_variables(tree region) {
  VariableSet variables;
  hash_set<tree> visited;
  walk_nodes(&OMP_BODY(region), [&](tree& node) {
    if (is_variable(node)) variables.insert(node);
    return !visited.add(node);
  });
  return variables;
}

tree dereference(tree pointer) {
  return build1(INDIRECT_REF, TREE_TYPE(TREE_TYPE(pointer)), pointer);
}

// gfortran has its own way to map arrays, `class` variables and optional arguments.
bool is_left_to_gcc(tree holder) {
  if (!lang_GNU_Fortran()) return false;
  tree pointer = base_pointer(holder);
  if (!pointer) return TREE_CODE(TREE_TYPE(holder)) != RECORD_TYPE;
  if (member_with(pointer)) return false;
  return !is_variable(pointer) || is_optional(pointer) || TREE_CODE(holder) != INDIRECT_REF ||
         TREE_OPERAND(holder, 0) != pointer;
}

}  // namespace

Holders::Holders(tree region, std::span<const StoredPointer> items, Block& out, tree is_offloading,
                 tree device)
    : region_(region),
      items_(items),
      out_(out),
      is_offloading_(is_offloading),
      device_(device),
      used_(used_variables(region)),
      named_(named_variables(OMP_CLAUSES(region))) {}

bool Holders::map_way_to(tree member) {
  tree root = root_variable(member);
  if (!used_.contains(root) && !named_.contains(root)) return false;
  tree holder = holder_of(member);
  std::unordered_set<tree> siblings;
  for (const std::vector<tree>& group : members_named(region_, holder)) {
    if (GOMP_MAP_ALWAYS_P(OMP_CLAUSE_MAP_KIND(group.front()))) {
      map_with_siblings(region_, member);
      return true;
    }
    siblings.insert(group.begin(), group.end());
  }
  if (!siblings.empty()) {
    remove_clauses(clause_chain(region_), [&](tree clause) { return siblings.contains(clause); });
    named_ = named_variables(OMP_CLAUSES(region_));
  }
  map_holder(holder);
  return true;
}

void Holders::map_holder(tree holder) {
  tree pointer = base_pointer(holder);
  if (is_left_to_gcc(holder)) {
    allow_unnamed_variables(region_);
  } else if (!pointer) {
    if (!named_.contains(holder) && !is_declared_on_device(holder)) variables_.insert(holder);
  } else if (tree variable = variable_of(pointer)) {
    if (!named_.contains(variable) && !is_declared_on_device(variable))
      add_to_range(pointer, holder);
  } else if (tree member = member_with(pointer)) {
    const auto is_its = [&](const StoredPointer& item) { return is_same(item.pointer, pointer); };
    if (std::ranges::any_of(items_, is_its)) return;
    map_holder(holder_of(member));
    add_to_range(pointer, holder);
  }
}

void Holders::add_to_range(tree pointer, tree holder) {
  const auto range =
      std::ranges::find_if(ranges_, [&](const Range& r) { return is_same(r.pointer, pointer); });
  if (range != ranges_.end() && is_same(range->first, holder)) return;
  tree bias = out_.value(in_long(MINUS_EXPR, build_fold_addr_expr(holder), pointer));
  tree bytes = TYPE_SIZE_UNIT(TREE_TYPE(holder));
  if (range == ranges_.end()) return ranges_.push_back({pointer, holder, bias, bytes});
  tree end = in_long(MAX_EXPR, in_long(PLUS_EXPR, bias, bytes),
                     in_long(PLUS_EXPR, range->bias, range->bytes));
  range->bias = out_.value(in_long(MIN_EXPR, bias, range->bias));
  range->bytes = out_.value(fold_convert(sizetype, in_long(MINUS_EXPR, end, range->bias)));
}

void Holders::finish() {
  const location_t location = EXPR_LOCATION(region_);
  for (const auto& [pointer, first, distance, bytes] : ranges_) {
    tree bias = out_.value(fold_convert(sizetype, distance));
    tree start = out_.value(
        fold_build_pointer_plus(fold_convert(build_pointer_type(TREE_TYPE(first)), pointer), bias));
    if (tree variable = variable_of(pointer)) {
      prepend_clause(clause_chain(region_), build_pointer_clause(variable, bias, location));
    } else {
      // Where both ends are present, the pointer stays as the program has set it.
      tree slot = out_.value(build_fold_addr_expr(pointer));
      tree is_needed =
          both(is_offloading_,
               invert_truthvalue(both(is_present(start, device_), is_present(slot, device_))));
      append_clause(clause_chain(region_),
                    build_optional_map(GOMP_MAP_ATTACH, out_.value(null_unless(is_needed, slot)),
                                       bias, location));
    }
    map_implicitly(region_, dereference(start), bytes);
  }
  for (tree variable : variables_) map_implicitly(region_, variable, NULL_TREE);
}

bool map_with_siblings(tree directive, tree member) {
  const std::vector<std::vector<tree>> siblings = members_named(directive, holder_of(member));
  const auto holds_it = [&](const std::vector<tree>& group) {
    for (tree part = member; handled_component_p(part); part = TREE_OPERAND(part, 0))
      if (is_same(OMP_CLAUSE_DECL(group.front()), part)) return true;
    return false;
  };
  if (siblings.empty() || std::ranges::any_of(siblings, holds_it)) return false;
  insert_clause_after(siblings.back().back(), build_map_clause(GOMP_MAP_TO, unshare_expr(member),
                                                               TYPE_SIZE_UNIT(TREE_TYPE(member)),
                                                               EXPR_LOCATION(directive)));
  return true;
}

tree pointer_to_parent(tree member) {
  tree holder = holder_of(member);
  tree pointer = base_pointer(holder);
  const bool is_plain = !lang_GNU_Fortran() && pointer && is_variable(pointer) &&
                        TREE_CODE(TREE_TYPE(pointer)) == POINTER_TYPE && !is_this(pointer) &&
                        !DECL_HAS_VALUE_EXPR_P(pointer) && !is_declared_on_device(pointer);
  return is_plain && holder != member && TREE_CODE(holder) == INDIRECT_REF &&
                 tree_strip_any_location_wrapper(TREE_OPERAND(holder, 0)) == pointer
             ? pointer
             : NULL_TREE;
}

void map_parents(tree region, const VariableSet& pointers) {
  if (pointers.empty()) return;
  VariableSet named = named_variables(OMP_CLAUSES(region));
  walk_nodes(&OMP_BODY(region), [&](tree& node) {
    if (is_variable(node) && pointers.contains(node) && named.insert(node).second &&
        members_named(region, dereference(node)).empty()) {
      prepend_clause(clause_chain(region),
                     build_pointer_clause(node, size_zero_node, EXPR_LOCATION(region)));
      map_implicitly(region, dereference(node), TYPE_SIZE_UNIT(TREE_TYPE(TREE_TYPE(node))));
    }
    return true;
  });
}

}  // namespace gangway::plugin
