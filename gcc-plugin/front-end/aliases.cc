// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/aliases.h"

#include "gcc-plugin/front-end/expressions.h"
#include "gcc-plugin/front-end/own-members.h"
#include "gcc-plugin/front-end/stored-pointers.h"
#include "gcc-plugin/gimple/emitter.h"
#include "gcc-plugin/gimple/structures.h"

#include "tree-dfa.h"

namespace gangway::plugin {
namespace {

struct Part {
  HOST_WIDE_INT offset;
  tree alias;
};

// Then they cannot be mapped one by one.
bool overlap(std::vector<Part> parts) {
  std::ranges::sort(parts, {}, &Part::offset);
  return std::ranges::adjacent_find(parts, [](const Part& a, const Part& b) {
           return a.offset + int_size_in_bytes(TREE_TYPE(a.alias)) > b.offset;
         }) != parts.end();
}

// gfortran has other clauses for a dummy pointer than for one in a common block.
bool needs_whole(tree whole, const std::vector<Part>& parts) {
  const auto is_pointer = [](const Part& part) {
    return POINTER_TYPE_P(TREE_TYPE(part.alias)) || is_descriptor(TREE_TYPE(part.alias));
  };
  return is_declared_on_device(whole) || overlap(parts) ||
         (lang_GNU_Fortran() && std::ranges::any_of(parts, is_pointer));
}

class Aliases {
 public:
  // `host_items` are the variables that the host's directives may make private.
  Aliases(tree directive, const VariableSet& host_items)
      : directive_(directive), host_items_(host_items), out_(EXPR_LOCATION(directive)) {
    visit_nodes(directive, [&](tree node) { survey(node); });
    for (auto& [whole, parts] : parts_) {
      if (needs_whole(whole, parts))
        for (const Part& part : parts) kept_.insert(part.alias);
    }
  }

  // Gives what takes the directive's place.
  tree replace() {
    std::erase_if(members_, [&](const auto& entry) { return !is_alias(entry.second); });
    if (lang_GNU_Fortran()) unshare_clauses(directive_);
    if (!members_.empty()) name_members();
    replace_in(&directive_);
    if (variables_.empty()) return directive_;
    out_.run(directive_);
    for (tree statement : copies_back_) out_.run(statement);
    return out_.finish();
  }

  // For an OpenACC region, in which GCC maps each part by itself.
  void map_overlapping_parts() {
    const VariableSet named = named_variables(OMP_CLAUSES(directive_));
    const auto is_named = [&](const Part& part) { return named.contains(part.alias); };
    for (auto& [whole, parts] : parts_) {
      std::erase_if(parts,
                    [](const Part& part) { return is_gimple_reg_type(TREE_TYPE(part.alias)); });
      if (overlap(parts) && !is_declared_on_device(whole) && !std::ranges::all_of(parts, is_named))
        map_implicitly(directive_, opaque(whole), DECL_SIZE_UNIT(whole));
    }
  }

 private:
  void survey(tree node) {
    for (tree variable : declared_by(node))
      if (TREE_CODE(directive_) != OMP_TARGET || !own_member(variable)) kept_.insert(variable);
    if (TREE_CODE(node) == DECL_EXPR) kept_.insert(DECL_EXPR_DECL(node));
    if (is_variable(node) && !kept_.contains(node)) spare_bounds(TREE_TYPE(node));
    if (is_alias(node) && own_member(node)) {
      members_[own_member(node)] = node;
    } else if (is_alias(node)) {
      poly_int64 offset;
      tree whole = get_addr_base_and_unit_offset(DECL_VALUE_EXPR(node), &offset);
      if (whole && VAR_P(whole)) parts_[whole].push_back({offset.to_constant(), node});
    }
    if (TREE_CODE(node) == OMP_CLAUSE && OMP_CLAUSE_CODE(node) == OMP_CLAUSE_MAP) {
      tree item = OMP_CLAUSE_DECL(node);
      if (is_map(node, {GOMP_MAP_FORCE_DEVICEPTR})) copied_.insert(item);
      if (TREE_CODE(item) == COMPONENT_REF) copied_.insert(base_pointer(item));
    }
    for (tree index : indexes_of(node)) copied_.insert(index);
  }

  // The bounds of a variable-length array are computed where it is declared.
  void spare_bounds(tree type) {
    for (; POINTER_TYPE_P(type) || TREE_CODE(type) == ARRAY_TYPE; type = TREE_TYPE(type)) {
      if (TREE_CODE(type) != ARRAY_TYPE) continue;
      visit_nodes(TYPE_SIZE_UNIT(type), [&](tree part) {
        if (TREE_CODE(part) == SAVE_EXPR) visited_.add(part);
      });
    }
  }

  // A clause that makes a member private names such a variable, while the region's map clauses, and
  // the body of a lone `target`, go on naming the member.
  void name_members() {
    for (const std::vector<tree>& group : groups_of(*clause_chain(directive_))) {
      tree member =
          maps_data(group.front()) ? base_pointer(OMP_CLAUSE_DECL(group.front())) : NULL_TREE;
      tree pointer = member;
      if (member && INDIRECT_REF_P(member) && refers_to_pointer(TREE_OPERAND(member, 0)))
        member = TREE_OPERAND(member, 0);
      if (!member || !members_.contains(own_member(member))) continue;
      if (group.size() > 1 && member == pointer &&
          !is_map(group.back(), {GOMP_MAP_ATTACH_DETACH, GOMP_MAP_ALWAYS_POINTER}))
        continue;
      tree bias =
          in_long(MINUS_EXPR, build_fold_addr_expr(OMP_CLAUSE_DECL(group.front())), pointer);
      OMP_CLAUSE_CHAIN(group.front()) = OMP_CLAUSE_CHAIN(group.back());
      insert_clause_after(group.front(), build_pointer_clause(member, unshare_expr(bias),
                                                              EXPR_LOCATION(directive_)));
    }
    walk_nodes(&directive_, [&](tree& node) {
      // In a template, they may name the variable of an earlier directive.
      const bool may_stand_for_member = is_alias(node) || !VAR_P(node);
      if (const auto found = members_.find(may_stand_for_member ? own_member(node) : NULL_TREE);
          found != members_.end())
        node = found->second;
      return true;
    });
  }

  [[nodiscard]] bool is_alias(tree node) const {
    if (!VAR_P(node) || !DECL_HAS_VALUE_EXPR_P(node) || kept_.contains(node)) return false;
    if (lang_GNU_Fortran()) return TREE_CODE(DECL_VALUE_EXPR(node)) == COMPONENT_REF;
    if (own_member(node)) return !is_openacc(directive_);
    return !is_global_var(node) && int_size_in_bytes(TREE_TYPE(node)) >= 0;
  }

  // Whether it is to be an object, and not a pointer or reference that can just be copied.
  [[nodiscard]] bool is_object(tree node) const {
    return is_alias(node) && TREE_CODE(TREE_TYPE(node)) != REFERENCE_TYPE && !is_this(node);
  }

  [[nodiscard]] bool needs_reference(tree node) const {
    return is_object(node) && !copied_.contains(node) &&
           !contains_bitfld_component_ref_p(DECL_VALUE_EXPR(node));
  }

  tree variable_for(tree alias) {
    tree& variable = variables_[alias];
    if (variable) return variable;
    const bool refers = needs_reference(alias);
    variable = out_.variable(refers ? build_reference_type(TREE_TYPE(alias)) : TREE_TYPE(alias));
    DECL_NAME(variable) = is_this(alias) ? get_identifier(captured_this) : DECL_NAME(alias);
    DECL_SOURCE_LOCATION(variable) = DECL_SOURCE_LOCATION(alias);
    DECL_ARTIFICIAL(variable) = is_this(alias);
    // Inside `parallel`, GCC gives such an alias no way to `this`.
    const bool is_unbound = own_member(alias) && !host_items_.contains(alias);
    tree object = is_unbound ? unshare_expr(DECL_VALUE_EXPR(alias)) : alias;
    if (refers) {
      TREE_ADDRESSABLE(alias) = 1;
      mark_addressable(DECL_VALUE_EXPR(alias));
    } else if (is_object(alias)) {
      TREE_ADDRESSABLE(variable) = TREE_ADDRESSABLE(alias);
      if (!TYPE_READONLY(TREE_TYPE(alias)))
        copies_back_.push_back(assignment(unshare_expr(object), variable));
    }
    out_.run(assignment(variable, refers ? build_fold_addr_expr(object) : object));
    return variable;
  }

  // Gives a clause the form that the front end has for references.
  void refer_to_item(tree clause) {
    const omp_clause_code code = OMP_CLAUSE_CODE(clause);
    tree alias = named_variable(clause);
    if (!alias || !needs_reference(alias)) return;
    tree reference = variable_for(alias);
    if (!is_about_data(clause) ||
        is_map(clause, {GOMP_MAP_POINTER, GOMP_MAP_FIRSTPRIVATE_POINTER, GOMP_MAP_ATTACH_DETACH})) {
      OMP_CLAUSE_DECL(clause) = reference;
      return;
    }
    OMP_CLAUSE_DECL(clause) = build_simple_mem_ref(reference);
    if (is_map(clause, {GOMP_MAP_ATTACH, GOMP_MAP_DETACH})) return;
    OMP_CLAUSE_SIZE(clause) = TYPE_SIZE_UNIT(TREE_TYPE(alias));
    if (code == OMP_CLAUSE_MAP) {
      const gomp_map_kind kind =
          lang_GNU_Fortran() ? GOMP_MAP_POINTER : GOMP_MAP_FIRSTPRIVATE_REFERENCE;
      insert_clause_after(
          clause, build_map_clause(kind, reference, size_zero_node, OMP_CLAUSE_LOCATION(clause)));
    }
  }

  void replace_in(tree* root) {
    walk_nodes(root, [&](tree& node) {
      // `atomic` knows its variable by the identity of the address.
      if (TREE_CODE(node) == ADDR_EXPR && needs_reference(TREE_OPERAND(node, 0))) {
        node = variable_for(TREE_OPERAND(node, 0));
      } else if (needs_reference(node)) {
        node = build1(INDIRECT_REF, TREE_TYPE(node), variable_for(node));
      } else if (is_alias(node)) {
        node = variable_for(node);
      }
      if (visited_.add(node)) return false;
      if (VAR_P(node) && DECL_HAS_VALUE_EXPR_P(node)) {
        tree value = DECL_VALUE_EXPR(node);
        replace_in(&value);
        SET_DECL_VALUE_EXPR(node, value);
      }
      if (TREE_CODE(node) == OMP_CLAUSE) refer_to_item(node);
      for (tree* iterator : class_iterators_of(node))
        if (is_alias(*iterator)) *iterator = variable_for(*iterator);
      return true;
    });
  }

  tree directive_;
  const VariableSet& host_items_;
  Block out_;
  std::map<tree, std::vector<Part>, ByUid> parts_;  // by whole variable
  std::unordered_map<tree, tree> members_;          // the aliases of members of *this, by field
  std::unordered_set<tree> kept_;                   // such as those that the directive declares
  // GCC takes no reference for a loop's variable, for `deviceptr`, or for the `p` of `map(p->x)`.
  std::unordered_set<tree> copied_;
  std::unordered_map<tree, tree> variables_;  // by alias
  std::vector<tree> copies_back_;
  hash_set<tree> visited_;
};

void replace_under(tree* body, const VariableSet& host_items) {
  hash_set<tree> visited;
  walk_nodes(body, [&](tree& node) {
    if (visited.add(node)) return false;
    if (!(lang_GNU_CXX() ? is_device_directive(node) : is_compute_construct(node))) return true;
    tree directive = node;
    if (lang_GNU_Fortran() && is_openacc(directive)) {
      Aliases(directive, host_items).map_overlapping_parts();
      return false;
    }
    if (lang_GNU_CXX() && TREE_CODE(directive) == OMP_TARGET) {
      map_captured_this(directive);
      drop_needless_lookups(directive);
      lift_member_aliases(directive);
    }
    node = Aliases(directive, host_items).replace();
    if (TREE_OPERAND_LENGTH(directive) > 1) replace_under(&OMP_BODY(directive), host_items);
    return false;
  });
}

}  // namespace

void replace_aliases(tree* body) {
  if (!lang_GNU_CXX() && !lang_GNU_Fortran()) return;
  VariableSet host_items;
  hash_set<tree> visited;
  walk_nodes(body, [&](tree& node) {
    if (TREE_CODE(node) == OMP_CLAUSE && OMP_CLAUSE_CODE(node) <= OMP_CLAUSE_LINEAR &&
        named_variable(node))
      host_items.insert(named_variable(node));
    return !is_compute_construct(node) && !visited.add(node);
  });
  replace_under(body, host_items);
  if (lang_GNU_CXX()) confine_stray_aliases(body);
}

}  // namespace gangway::plugin
