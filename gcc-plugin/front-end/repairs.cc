// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/repairs.h"

#include "gcc-plugin/front-end/aliases.h"
#include "gcc-plugin/front-end/array-statements.h"
#include "gcc-plugin/front-end/attachments.h"
#include "gcc-plugin/front-end/captures.h"
#include "gcc-plugin/front-end/expressions.h"
#include "gcc-plugin/front-end/initializers.h"
#include "gcc-plugin/front-end/references.h"
#include "gcc-plugin/front-end/routine-constants.h"
#include "gcc-plugin/front-end/section-reductions.h"
#include "gcc-plugin/front-end/stored-pointers.h"
#include "gcc-plugin/gcc-versions.h"
#include "gcc-plugin/gimple/statements.h"
#include "gcc-plugin/gimple/structures.h"

// The C++ front end's.
[[gnu::weak]] void clear_fold_cache();

namespace gangway::plugin {
namespace {

bool is_mapped(tree variable, tree clauses) {
  return std::ranges::any_of(clauses_in(clauses), [&](tree clause) {
    return OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP && OMP_CLAUSE_DECL(clause) == variable;
  });
}

// C++ maps each lambda that a region mentions, to translate the pointers that it has captured, even
// if a clause names it already.  The mapped copy serves as a private one.
void repair_target(tree target) {
  std::map<tree, tree> maps;
  remove_clauses(&OMP_TARGET_CLAUSES(target), [&](tree clause) {
    const omp_clause_code code = OMP_CLAUSE_CODE(clause);
    if (code != OMP_CLAUSE_FIRSTPRIVATE && code != OMP_CLAUSE_MAP) return false;
    tree variable = OMP_CLAUSE_DECL(clause);
    if (!DECL_P(variable) || !RECORD_OR_UNION_TYPE_P(TREE_TYPE(variable))) return false;
    if (code == OMP_CLAUSE_FIRSTPRIVATE) return is_mapped(variable, OMP_TARGET_CLAUSES(target));
    if (!is_closure(TREE_TYPE(variable))) return false;
    const auto [first, is_first] = maps.try_emplace(variable, clause);
    if (!is_first) OMP_CLAUSE_SET_MAP_KIND(first->second, OMP_CLAUSE_MAP_KIND(clause));
    return !is_first;
  });
}

// On a lone `target`, the clause names a stand-in while the body goes on using the member.  This
// gives both a local variable, if the type needs no constructor.
void privatize_members(tree* target) {
  if (!lang_GNU_CXX() || OMP_TARGET_COMBINED(*target)) return;
  tree* body = &OMP_TARGET_BODY(*target);
  for (tree clause : clauses_in(OMP_TARGET_CLAUSES(*target))) {
    const omp_clause_code code = OMP_CLAUSE_CODE(clause);
    if (code != OMP_CLAUSE_PRIVATE && code != OMP_CLAUSE_FIRSTPRIVATE) continue;
    tree stand_in = OMP_CLAUSE_DECL(clause);
    if (!stands_for_own_member(stand_in)) continue;
    tree member = DECL_VALUE_EXPR(stand_in);
    const auto is_member = [&](tree node) {
      return TREE_CODE(node) == COMPONENT_REF && TREE_OPERAND(node, 1) == TREE_OPERAND(member, 1) &&
             root_variable(node) && is_this(root_variable(node)) &&
             base_pointer(node) == root_variable(node);
    };
    tree type = TREE_TYPE(member);
    if (!is_member(member) || TREE_ADDRESSABLE(strip_array_types(type)) ||
        TREE_CODE(type) == REFERENCE_TYPE)
      continue;
    walk_nodes(body, [&](tree& node) {
      if (is_member(node)) node = stand_in;
      return true;
    });
    target = use_local_copy(target, unshare_expr(member), DECL_NAME(stand_in),
                            [&](tree node) { return node == stand_in; });
  }
}

// GCC 14 attaches an array component as if it were a pointer.  And for a section such as
// `p[2:4][0:n]`, whose rows have no constant size, it leaves the first subscript out of the bias.
void repair_bases(tree directive) {
  remove_clauses(clause_chain(directive), [](tree clause) {
    return is_map(clause, {GOMP_MAP_ATTACH_DETACH}) &&
           TREE_CODE(TREE_TYPE(OMP_CLAUSE_DECL(clause))) == ARRAY_TYPE;
  });
  for (tree data : clauses_in(*clause_chain(directive))) {
    tree base = OMP_CLAUSE_CHAIN(data);
    tree pointer = is_map(base, {GOMP_MAP_FIRSTPRIVATE_POINTER}) ? named_variable(base) : NULL_TREE;
    if (!pointer || TREE_CODE(TREE_TYPE(pointer)) != POINTER_TYPE ||
        int_size_in_bytes(TREE_TYPE(TREE_TYPE(pointer))) >= 0 ||
        TREE_CODE(OMP_CLAUSE_DECL(data)) != ARRAY_REF)
      continue;
    OMP_CLAUSE_SIZE(base) = fold_convert(
        sizetype, in_long(MINUS_EXPR, build_fold_addr_expr(OMP_CLAUSE_DECL(data)), pointer));
  }
}

// C wraps some expressions until it folds them, which it forgets to do for an `async` clause.
tree unwrap(tree* node, int* /*walk_inside*/, void* /*data*/) {
  while (TREE_CODE(*node) == C_MAYBE_CONST_EXPR && !TREE_OPERAND(*node, 0))
    *node = TREE_OPERAND(*node, 1);
  return NULL_TREE;
}

// Instantiating a template drops `host_data`, body and all.  It passes through as `data`, which can
// have no use_device clause of its own.
tree disguise_host_data(tree* node, int* /*walk_inside*/, void* /*data*/) {
  if (TREE_CODE(*node) == OACC_HOST_DATA) TREE_SET_CODE(*node, OACC_DATA);
  return NULL_TREE;
}

void restore_host_data(tree data) {
  if (omp_find_clause(OMP_CLAUSES(data), OMP_CLAUSE_USE_DEVICE_PTR))
    TREE_SET_CODE(data, OACC_HOST_DATA);
}

// The device has streams of its own by these names, which a region is to use as a routine does.
tree declare_if_stream(tree* node, int* /*walk_inside*/, void* /*data*/) {
  tree variable = *node;
  if (!VAR_P(variable) || !DECL_EXTERNAL(variable) || !DECL_IN_SYSTEM_HEADER(variable) ||
      has_attribute(variable, "omp declare target"))
    return NULL_TREE;
  if (const std::string name = name_in_source(variable); name == "stdout" || name == "stderr") {
    add_attribute(variable, "omp declare target");
    varpool_node::get_create(variable)->offloadable = 1;
  }
  return NULL_TREE;
}

// The functions that are about to be compiled, and so are no templates.
std::set<unsigned> repaired;

tree repair(tree* node, int* /*walk_inside*/, void* /*data*/) {
  const tree_code code = TREE_CODE(*node);
  if (code == OMP_CLAUSE && OMP_CLAUSE_CODE(*node) == OMP_CLAUSE_ASYNC) {
    walk_tree(&OMP_CLAUSE_ASYNC_EXPR(*node), unwrap, nullptr, nullptr);
  }
  if (code == OACC_DATA) restore_host_data(*node);
  if (code == OACC_DATA) show_clauses_to_lambdas(*node);
  if (is_device_directive(*node)) {
    repair_references(*node);
    repair_bases(*node);
  }
  if (code == OMP_TARGET) repair_target(*node);
  if (is_compute_construct(*node))
    walk_tree_without_duplicates(&OMP_BODY(*node), declare_if_stream, nullptr);
  if (code == OMP_TARGET) privatize_members(node);
  return NULL_TREE;
}

}  // namespace

void repair_template(tree function) {
  if (repaired.erase(DECL_UID(function)) || !flag_openacc || !lang_GNU_CXX()) return;
  hash_set<tree> visited;
  walk_tree_1(&DECL_SAVED_TREE(function), disguise_host_data, nullptr, &visited, nullptr);
}

void repair_directives(tree function) {
  repaired.insert(DECL_UID(function));
  // The variants of a constructor or destructor are copies of a body that has been here.
  if (seen_error() || DECL_ABSTRACT_ORIGIN(function)) return;
  replace_aliases(&DECL_SAVED_TREE(function));
  hash_set<tree> visited;
  walk_tree_1(&DECL_SAVED_TREE(function), repair, nullptr, &visited, nullptr);
  if (flag_openacc) repair_section_reductions(&DECL_SAVED_TREE(function));
  rewrite_attachments(&DECL_SAVED_TREE(function));
  // It remembers what expressions were before their operands were replaced.
  if (lang_GNU_CXX()) clear_fold_cache();
}

// No plugin event falls between parsing and gimplification in every language.
void repair_unit_once_parsed(bool has_plain_loops) {
  static const bool everywhere = has_plain_loops;
  static const auto parse_file = lang_hooks.parse_file;
  lang_hooks.parse_file = [] {
    parse_file();
    if (seen_error()) return;
    share_initializers();
    cgraph_node* node = nullptr;
    FOR_EACH_FUNCTION(node) {
      if (flag_openacc) declare_constants_of_routine(node->decl);
      if (!lang_GNU_Fortran()) continue;
      const Override current(current_function_decl, node->decl);
      replace_aliases(&DECL_SAVED_TREE(node->decl));
      visit_nodes(DECL_SAVED_TREE(node->decl), [](tree part) {
        if (is_device_directive(part)) repair_bases(part);
      });
      rewrite_attachments(&DECL_SAVED_TREE(node->decl));
      rewrite_array_statements(&DECL_SAVED_TREE(node->decl), everywhere);
    }
  };
}

}  // namespace gangway::plugin
