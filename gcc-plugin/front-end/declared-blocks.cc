// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/declared-blocks.h"

#include "gcc-plugin/front-end/directive-text.h"
#include "gcc-plugin/gimple/statements.h"

#include "varasm.h"

namespace gangway::plugin {
namespace {

// gfortran has this flag on the members too, and on an `equivalence`.
bool is_block(tree node) { return VAR_P(node) && DECL_LANG_FLAG_3(node) && TREE_PUBLIC(node); }

// Null unless the variable is a member of one.
tree block_of(tree variable) {
  if (!lang_GNU_Fortran() || !VAR_P(variable) || !DECL_HAS_VALUE_EXPR_P(variable)) return NULL_TREE;
  tree whole = get_base_address(DECL_VALUE_EXPR(variable));
  return is_block(whole) ? whole : NULL_TREE;
}

class DeclareDirectives {
 public:
  DeclareDirectives() : scope_ends_(module_ends().begin(), module_ends().end()) {
    for (const DirectiveText& directive : directive_texts())
      if (directive.text.starts_with("declare")) all_.push_back(&directive);
    scope_ends_.insert(MAX_LOCATION_T);
    cgraph_node* node = nullptr;
    FOR_EACH_FUNCTION(node) {
      if (DECL_SAVED_TREE(node->decl)) scope_ends_.insert(place_of(node->decl));
    }
  }

  // In any clause, by default.
  [[nodiscard]] bool name_block(tree block, std::string_view clause = "") const {
    const std::string item = "/" + name_in_source(block) + "/";
    return std::ranges::any_of(all_, [&](const DirectiveText* directive) {
      return has_item(directive->text, clause, item);
    });
  }

  // Beyond a module's own specifications, the name may be another variable's.
  [[nodiscard]] bool name_member(tree member) const {
    const location_t start = place_of(member);
    const location_t end = *scope_ends_.upper_bound(start);
    const std::string item = name_in_source(member);
    return std::ranges::any_of(all_, [&](const DirectiveText* directive) {
      return start < directive->end && directive->start < end &&
             has_item(directive->text, "", item);
    });
  }

 private:
  static location_t place_of(tree decl) { return get_pure_location(DECL_SOURCE_LOCATION(decl)); }

  std::vector<const DirectiveText*> all_;
  std::set<location_t> scope_ends_;
};

// A symbol that exists if a module declares the member.
std::string mark_of(tree member) {
  return "__gangway_declared." + symbol_name(block_of(member)) + "." + name_in_source(member);
}

tree mark_variable(const std::string& mark) {
  tree name = get_identifier(mark.c_str());
  if (const symtab_node* known = symtab_node::get_for_asmname(name)) return known->decl;
  tree variable = build_decl(UNKNOWN_LOCATION, VAR_DECL, name, char_type_node);
  SET_DECL_ASSEMBLER_NAME(variable, name);
  DECL_ARTIFICIAL(variable) = DECL_IGNORED_P(variable) = TREE_ADDRESSABLE(variable) = 1;
  TREE_PUBLIC(variable) = DECL_EXTERNAL(variable) = 1;
  declare_weak(variable);
  varpool_node::get_create(variable);
  return variable;
}

std::set<std::string> own_marks;

void define_mark(tree member) {
  if (!own_marks.insert(mark_of(member)).second) return;
  tree mark = mark_variable(mark_of(member));
  DECL_EXTERNAL(mark) = 0;
  TREE_STATIC(mark) = DECL_PRESERVE_P(mark) = 1;
  varpool_node::finalize_decl(mark);
}

}  // namespace

void declare_common_blocks() {
  const DeclareDirectives directives;
  for (tree decl = lang_hooks.decls.getdecls(); decl; decl = DECL_CHAIN(decl)) {
    if (is_block(decl) && directives.name_block(decl, "device_resident")) {
      add_attribute(decl, "omp declare target");
      varpool_node::get_create(decl)->offloadable = 1;
      vec_safe_push(offload_vars, decl);
    } else if (tree block = block_of(decl); block && !DECL_IGNORED_P(decl)) {
      // Only a module's members are at this level.
      if (directives.name_block(block) || directives.name_member(decl)) define_mark(decl);
    }
  }
}

void allow_resident_members(tree directive) {
  for (tree clause : clauses_in(*clause_chain(directive))) {
    if (is_map(clause, {GOMP_MAP_FORCE_ALLOC}) && block_of(OMP_CLAUSE_DECL(clause)))
      OMP_CLAUSE_SET_MAP_KIND(clause, GOMP_MAP_ALLOC);
  }
}

bool is_declared_member(tree variable) {
  tree block = block_of(variable);
  return block && (is_declared_on_device(block) || own_marks.contains(mark_of(variable)));
}

tree is_declared_by_module(tree variable) {
  if (!block_of(variable) || !DECL_IGNORED_P(variable)) return NULL_TREE;
  tree address = build_fold_addr_expr(mark_variable(mark_of(variable)));
  return build2(NE_EXPR, boolean_type_node, address, build_zero_cst(TREE_TYPE(address)));
}

}  // namespace gangway::plugin
