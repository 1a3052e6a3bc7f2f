// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/repairs.h"

#include "gcc-plugin/front-end/aliases.h"
#include "gcc-plugin/front-end/array-statements.h"
#include "gcc-plugin/front-end/attachments.h"
#include "gcc-plugin/front-end/captures.h"
#include "gcc-plugin/front-end/expressions.h"
#include "gcc-plugin/front-end/initializers.h"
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

// C++ takes each reference member that a region uses for a reference to a pointer, and then
// crashes.  What the others refer to is mapped as if no clause named it.
void map_reference_members(tree target) {
  for (tree data : clauses_in(OMP_TARGET_CLAUSES(target))) {
    tree pointer = OMP_CLAUSE_CHAIN(data);
    if (!lang_GNU_CXX() || !is_map(pointer, {GOMP_MAP_POINTER_TO_ZERO_LENGTH_ARRAY_SECTION}))
      continue;
    tree object = OMP_CLAUSE_DECL(pointer);
    tree type = TREE_TYPE(object);
    if (POINTER_TYPE_P(type)) continue;
    OMP_CLAUSE_CHAIN(data) = OMP_CLAUSE_CHAIN(pointer);
    // Without the wrapper, the gimplifier takes it for a part of *this.
    tree address = build_fold_addr_expr(object);
    OMP_CLAUSE_DECL(data) =
        build1(INDIRECT_REF, type, build1(NON_LVALUE_EXPR, TREE_TYPE(address), address));
    OMP_CLAUSE_SIZE(data) = TYPE_SIZE_UNIT(type) ?: size_zero_node;
    OMP_CLAUSE_SET_MAP_KIND(data, TYPE_READONLY(type) ? GOMP_MAP_TO : GOMP_MAP_TOFROM);
    OMP_CLAUSE_MAP_MAYBE_ZERO_LENGTH_ARRAY_SECTION(data) = 0;
    OMP_CLAUSE_MAP_RUNTIME_IMPLICIT_P(data) = 1;
  }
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

// In OpenMP, `p[0:n]` attaches the pointer if that is mapped too.  If `p` is a reference, GCC
// attaches the reference in a data directive, and crashes on a region.
void attach_through_references(tree directive) {
  tree* chain = clause_chain(directive);
  const std::vector<tree> clauses = clauses_in(*chain);
  for (tree base : clauses) {
    const bool attaches = is_map(base, {GOMP_MAP_ATTACH_DETACH});
    tree reference = attaches || is_map(base, {GOMP_MAP_FIRSTPRIVATE_POINTER})
                         ? named_variable(base)
                         : NULL_TREE;
    if (!reference || TREE_CODE(TREE_TYPE(reference)) != REFERENCE_TYPE ||
        !POINTER_TYPE_P(TREE_TYPE(TREE_TYPE(reference))))
      continue;
    const auto whole = std::ranges::find_if(clauses, [&](tree clause) {
      tree next = OMP_CLAUSE_CHAIN(clause);
      return is_map(next, {GOMP_MAP_FIRSTPRIVATE_REFERENCE}) && OMP_CLAUSE_DECL(next) == reference;
    });
    if (whole != clauses.end()) {
      // GCC would move the pointer ahead of the section, and leave the reference behind.
      const std::array pointer{OMP_CLAUSE_CHAIN(*whole), *whole};
      remove_clauses(chain, [&](tree clause) { return std::ranges::count(pointer, clause) != 0; });
      for (tree clause : pointer) prepend_clause(chain, clause);
    } else if (!attaches) {
      continue;
    }
    OMP_CLAUSE_DECL(base) = build1(INDIRECT_REF, TREE_TYPE(TREE_TYPE(reference)), reference);
    OMP_CLAUSE_SET_MAP_KIND(
        base, TREE_CODE(directive) == OMP_TARGET_EXIT_DATA ? GOMP_MAP_DETACH : GOMP_MAP_ATTACH);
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
  if (code == OMP_TARGET || code == OMP_TARGET_DATA || code == OMP_TARGET_ENTER_DATA ||
      code == OMP_TARGET_EXIT_DATA)
    attach_through_references(*node);
  if (code == OMP_TARGET) repair_target(*node);
  if (code == OMP_TARGET) map_reference_members(*node);
  if (code == OMP_TARGET || code == OACC_KERNELS || code == OACC_PARALLEL || code == OACC_SERIAL)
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
      rewrite_attachments(&DECL_SAVED_TREE(node->decl));
      rewrite_array_statements(&DECL_SAVED_TREE(node->decl), everywhere);
    }
  };
}

}  // namespace gangway::plugin
