// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/expressions.h"

#include "gcc-plugin/gcc-versions.h"
#include "gcc-plugin/gimple/statements.h"

namespace gangway::plugin {
namespace {

bool is_one_of(tree node, std::initializer_list<tree_code> codes) {
  return std::ranges::count(codes, static_cast<tree_code>(TREE_CODE(node))) != 0;
}

}  // namespace

void walk_nodes(tree* root, std::function<bool(tree&)> visit) {
  const auto step = [](tree* node, int* walk_inside, void* data) {
    *walk_inside = !TYPE_P(*node) && (*static_cast<decltype(visit)*>(data))(*node);
    return NULL_TREE;
  };
  walk_tree_1(root, step, &visit, nullptr, nullptr);
}

void visit_nodes(tree root, const std::function<void(tree)>& visit) {
  hash_set<tree> visited;
  walk_nodes(&root, [&](tree& node) {
    if (visited.add(node)) return false;
    visit(node);
    return true;
  });
}

tree* find_node(tree* root, const std::function<bool(tree)>& is_wanted) {
  tree* found = nullptr;
  hash_set<tree> visited;
  walk_nodes(root, [&](tree& node) {
    if (!found && is_wanted(node)) found = &node;
    return !found && !visited.add(node);
  });
  return found;
}

bool mentions(tree root, tree variable) {
  return find_node(&root, [&](tree node) { return node == variable; });
}

std::vector<tree*> innermost_first(tree* root, const std::function<bool(tree)>& is_wanted) {
  std::vector<tree*> places;
  hash_set<tree> visited;
  walk_nodes(root, [&](tree& node) {
    if (visited.add(node)) return false;
    if (is_wanted(node)) places.push_back(&node);
    return true;
  });
  std::ranges::reverse(places);
  return places;
}

bool is_compute_construct(tree node) {
  return is_one_of(node, {OACC_KERNELS, OACC_PARALLEL, OACC_SERIAL, OMP_TARGET});
}

bool is_device_directive(tree node) {
  return is_openacc(node) || is_one_of(node, {OMP_TARGET, OMP_TARGET_DATA, OMP_TARGET_ENTER_DATA,
                                              OMP_TARGET_EXIT_DATA, OMP_TARGET_UPDATE});
}

bool is_openacc(tree directive) {
  return is_one_of(directive, {OACC_KERNELS, OACC_PARALLEL, OACC_SERIAL, OACC_DATA, OACC_HOST_DATA,
                               OACC_ENTER_DATA, OACC_EXIT_DATA, OACC_UPDATE});
}

std::vector<tree> declared_by(tree node) {
  std::vector<tree> decls;
  if (TREE_CODE(node) == BIND_EXPR)
    for (tree decl = BIND_EXPR_VARS(node); decl; decl = DECL_CHAIN(decl)) decls.push_back(decl);
  return decls;
}

std::vector<tree> indexes_of(tree node) {
  const bool is_loop = TREE_CODE(node) >= OMP_FOR && TREE_CODE(node) <= OACC_LOOP;
  tree starts = is_loop ? OMP_FOR_INIT(node) : NULL_TREE;
  std::vector<tree> indexes;
  for (int i = 0; starts && i < TREE_VEC_LENGTH(starts); i++)
    indexes.push_back(TREE_OPERAND(TREE_VEC_ELT(starts, i), 0));
  return indexes;
}

std::vector<tree*> class_iterators_of(tree node) {
  tree originals = indexes_of(node).empty() ? NULL_TREE : OMP_FOR_ORIG_DECLS(node);
  std::vector<tree*> places;
  for (int i = 0; originals && i < TREE_VEC_LENGTH(originals); i++) {
    if (tree entry = TREE_VEC_ELT(originals, i);
        TREE_CODE(entry) == TREE_LIST && TREE_PURPOSE(entry))
      places.push_back(&TREE_PURPOSE(entry));
  }
  return places;
}

bool is_about_data(tree clause) {
  const omp_clause_code code = OMP_CLAUSE_CODE(clause);
  return code == OMP_CLAUSE_MAP || code == OMP_CLAUSE_TO || code == OMP_CLAUSE_FROM;
}

std::vector<tree> controls_of(tree directive) {
  std::vector<tree> clauses = clauses_in(*clause_chain(directive));
  std::erase_if(clauses, [](tree clause) {
    const omp_clause_code code = OMP_CLAUSE_CODE(clause);
    return std::ranges::count(host_conditions, code) == 0 && code != OMP_CLAUSE_DEVICE &&
           code != OMP_CLAUSE_ASYNC && code != OMP_CLAUSE_WAIT;
  });
  return clauses;
}

void keep_controls(tree directive, Block& before) {
  for (tree clause : controls_of(directive))
    OMP_CLAUSE_OPERAND(clause, 0) = before.value(OMP_CLAUSE_OPERAND(clause, 0));
}

void allow_unnamed_variables(tree directive) {
  remove_clauses(clause_chain(directive), [](tree clause) {
    return OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_DEFAULT &&
           OMP_CLAUSE_DEFAULT_KIND(clause) == OMP_CLAUSE_DEFAULT_NONE;
  });
}

void map_implicitly(tree region, tree object, tree bytes) {
  const bool is_constant = DECL_P(object) && TREE_READONLY(object);
  tree clause = build_map_clause(is_constant ? GOMP_MAP_TO : GOMP_MAP_TOFROM, object, bytes,
                                 EXPR_LOCATION(region));
  OMP_CLAUSE_MAP_RUNTIME_IMPLICIT_P(clause) = 1;
  prepend_clause(clause_chain(region), clause);
}

void unshare_clauses(tree directive) {
  for (tree clause : clauses_in(*clause_chain(directive)))
    if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP)
      for (tree* operand : {&OMP_CLAUSE_DECL(clause), &OMP_CLAUSE_SIZE(clause)})
        *operand = unshare_expr(*operand);
}

tree reference_of(tree node) {
  tree operand = TREE_CODE(node) == INDIRECT_REF ? TREE_OPERAND(node, 0) : NULL_TREE;
  if (operand) STRIP_ANY_LOCATION_WRAPPER(operand);
  return operand && is_variable(operand) && TREE_CODE(TREE_TYPE(operand)) == REFERENCE_TYPE
             ? operand
             : NULL_TREE;
}

tree opaque(tree object) {
  tree address = build_fold_addr_expr(object);
  return build1(INDIRECT_REF, TREE_TYPE(object), build1(SAVE_EXPR, TREE_TYPE(address), address));
}

tree new_variable(tree type) {
  tree variable = create_tmp_var_raw(type);
  DECL_CONTEXT(variable) = current_function_decl;
  return variable;
}

tree assignment(tree place, tree value) {
  return build2(MODIFY_EXPR, void_type_node, place, fold_convert(TREE_TYPE(place), value));
}

tree bind(tree variables, tree body) {
  tree result = build3(BIND_EXPR, void_type_node, variables, body, make_node(BLOCK));
  TREE_SIDE_EFFECTS(result) = 1;
  return result;
}

tree build_directive(tree_code code, const std::vector<tree>& clauses, location_t location) {
  tree directive = make_node(code);
  TREE_TYPE(directive) = void_type_node;
  SET_EXPR_LOCATION(directive, location);
  *clause_chain(directive) = chain_of(clauses);
  return directive;
}

tree* use_local_copy(tree* construct, tree value, tree name,
                     const std::function<bool(tree)>& is_original) {
  tree copy = new_variable(TYPE_MAIN_VARIANT(TREE_TYPE(value)));
  DECL_NAME(copy) = name;
  walk_nodes(construct, [&](tree& node) {
    if (is_original(node)) node = copy;
    return true;
  });
  tree start = build2(MODIFY_EXPR, void_type_node, copy, value);
  tree both = build2(COMPOUND_EXPR, void_type_node, start, *construct);
  *construct = bind(copy, both);
  return &TREE_OPERAND(both, 1);
}

void Block::run(tree statement) {
  if (CAN_HAVE_LOCATION_P(statement) && !EXPR_HAS_LOCATION(statement))
    SET_EXPR_LOCATION(statement, location_);
  append_to_statement_list_force(statement, &statements_);
}

void Block::run_if(tree condition, tree statement) {
  run(build3(COND_EXPR, void_type_node, unshare_expr(condition), statement,
             build_empty_stmt(location_)));
}

tree Block::variable(tree type) {
  tree result = new_variable(TYPE_MAIN_VARIANT(type));
  DECL_CHAIN(result) = std::exchange(variables_, result);
  return result;
}

tree Block::value(tree expression) {
  if (CONSTANT_CLASS_P(expression)) return expression;
  tree copy = variable(TREE_TYPE(expression));
  run(build2(MODIFY_EXPR, void_type_node, copy, unshare_expr(expression)));
  return copy;
}

}  // namespace gangway::plugin
