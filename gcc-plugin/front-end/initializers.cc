// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/initializers.h"

#include "gcc-plugin/front-end/expressions.h"
#include "gcc-plugin/gimple/emitter.h"
#include "nvptx-target/image/registration.h"

// The C++ front end's list of initializers and their variables, the latest first.
[[gnu::weak]] extern tree static_aggregates;

namespace gangway::plugin {
namespace {

using image::Watch;

// With a space in it, no user can write this attribute.
constexpr const char* initializer_attribute = "gangway initializer";

bool is_declared_here(tree variable) {
  return TREE_STATIC(variable) && !DECL_EXTERNAL(variable) && !TREE_READONLY(variable) &&
         has_attribute(variable, "omp declare target");
}

std::vector<tree> declared_globals() {
  std::vector<tree> variables;
  varpool_node* node = nullptr;
  FOR_EACH_DEFINED_VARIABLE(node) {
    if (is_declared_here(node->decl)) variables.push_back(node->decl);
  }
  return variables;
}

bool holds_address(tree type) {
  type = strip_array_types(type);
  if (!RECORD_OR_UNION_TYPE_P(type)) return POINTER_TYPE_P(type);
  for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field))
    if (TREE_CODE(field) == FIELD_DECL && holds_address(TREE_TYPE(field))) return true;
  return false;
}

tree first_variable(tree expression) {
  return *find_node(&expression, [](tree node) { return VAR_P(node); });
}

// It does nothing, since a precompiled header may take it to a compiler without the plugin.
tree make_label(tree variable) {
  tree address = build1(ADDR_EXPR, build_pointer_type(TREE_TYPE(variable)), variable);
  return build_call_expr_internal_loc(UNKNOWN_LOCATION, IFN_LAUNDER, TREE_TYPE(address), 1,
                                      address);
}

bool is_label(tree node) {
  return TREE_CODE(node) == CALL_EXPR && !CALL_EXPR_FN(node) &&
         CALL_EXPR_IFN(node) == IFN_LAUNDER && !EXPR_HAS_LOCATION(node);
}

// Gives the variable that the statement's label names, or null.
tree remove_label(tree* statement) {
  tree variable = NULL_TREE;
  walk_nodes(statement, [&](tree& node) {
    if (!variable && is_label(node)) {
      variable = first_variable(node);
      node = void_node;
    }
    return !variable;
  });
  return variable;
}

// A statement of the functions that initialize the unit's variables.
struct Step {
  tree* statement;
  tree variable;  // null if it is no initializer

  [[nodiscard]] bool is_shared() const { return variable && is_declared_here(variable); }
};

// GCC 12 passes the priority, and whether to destroy, to a function that serves them all.
bool tests_parameter(tree statement) {
  return TREE_CODE(statement) == COND_EXPR && find_node(&COND_EXPR_COND(statement), [](tree node) {
           return TREE_CODE(node) == PARM_DECL;
         });
}

void find_steps(tree* code, std::vector<Step>& steps) {
  if (TREE_CODE(*code) == STATEMENT_LIST) {
    for (tree& statement : tsi_range(*code)) find_steps(&statement, steps);
  } else if (TREE_CODE(*code) == BIND_EXPR) {
    find_steps(&BIND_EXPR_BODY(*code), steps);
  } else if (tests_parameter(*code)) {
    find_steps(&COND_EXPR_THEN(*code), steps);
  } else if (TREE_SIDE_EFFECTS(*code)) {
    steps.push_back({code, remove_label(code)});
  }
}

// An inline variable, or a template's, is initialized by the first unit that finds its guard clear.
void declare_guard(tree statement) {
  if (TREE_CODE(statement) != COND_EXPR) return;
  add_attribute(first_variable(COND_EXPR_COND(statement)), "omp declare target");
}

tree sequence(const std::vector<tree>& statements) {
  tree list = alloc_stmt_list();
  for (tree statement : statements) append_to_statement_list_force(statement, &list);
  return list;
}

tree when(tree condition, tree statement) {
  return build3(COND_EXPR, void_type_node, condition, statement, void_node);
}

tree on_host(tree statement) {
  tree on_device = build_call_expr(marker_function(Marker::on_device, boolean_type_node), 0);
  return when(invert_truthvalue(on_device), statement);
}

// A unit that only defines variables may be linked without the registration object.
tree if_registered(tree call, tree statement) {
  tree hook = get_callee_fndecl(call);
  DECL_WEAK(hook) = 1;
  return on_host(when(compare(NE_EXPR, build_fold_addr_expr(hook), null_pointer_node), statement));
}

tree watch(Watch stage, const std::vector<tree>& variables) {
  std::vector<tree> calls;
  for (tree variable : variables) {
    mark_addressable(variable);
    calls.push_back(library_call(GANGWAY_WATCH_HOOK, void_type_node,
                                 {fold_convert(ptr_type_node, build_fold_addr_expr(variable)),
                                  DECL_SIZE_UNIT(variable), int_constant(stage)}));
  }
  return if_registered(calls.front(), sequence(calls));
}

// A constructor may set any of `variables`, and not only its own.
void announce(tree function, const std::vector<tree>& variables) {
  tree offer = library_call(GANGWAY_INITIALIZER_HOOK, boolean_type_node,
                            {build_fold_addr_expr_with_type(function, ptr_type_node)});
  DECL_SAVED_TREE(function) = sequence(
      {if_registered(offer, when(invert_truthvalue(offer), watch(Watch::begin, variables))),
       DECL_SAVED_TREE(function), watch(Watch::end, variables)});
}

std::vector<tree> functions_named(std::string_view prefix) {
  std::vector<tree> functions;
  cgraph_node* node = nullptr;
  FOR_EACH_DEFINED_FUNCTION(node) {
    if (name_in_source(node->decl).starts_with(prefix)) functions.push_back(node->decl);
  }
  return functions;
}

}  // namespace

void label_initializer(tree declaration) {
  if (!lang_GNU_CXX() || !static_aggregates || TREE_VALUE(static_aggregates) != declaration) return;
  if (tree& code = TREE_PURPOSE(static_aggregates); code && code != error_mark_node)
    code = build2(COMPOUND_EXPR, TREE_TYPE(code) ? TREE_TYPE(code) : void_type_node,
                  make_label(declaration), code);
}

void share_initializers() {
  if (!lang_GNU_CXX()) return;
  std::vector<Step> steps;
  for (tree function : functions_named("__static_initialization_and_destruction"))
    find_steps(&DECL_SAVED_TREE(function), steps);
  // That declares the variables whose addresses are the constant values of declared ones.
  if (flag_openmp && !steps.empty()) omp_discover_implicit_declare_target();
  const auto first_shared = std::ranges::find_if(steps, &Step::is_shared);
  if (first_shared == steps.end()) return;

  for (const Step& step : steps) {
    tree& code = *step.statement;
    if (step.is_shared()) declare_guard(code);
    // A later initializer may run a region that uses the variable.
    code = step.is_shared() ? sequence({code, watch(Watch::look, {step.variable})}) : on_host(code);
  }
  const std::vector<tree> variables = declared_globals();
  const bool runs_on_device = flag_openmp && std::ranges::any_of(variables, [](tree variable) {
                                return holds_address(TREE_TYPE(variable));
                              });
  for (tree function : functions_named("_GLOBAL__")) {
    if (!DECL_STATIC_CONSTRUCTOR(function)) continue;
    DECL_SOURCE_LOCATION(function) = DECL_SOURCE_LOCATION(first_shared->variable);
    announce(function, variables);
    if (runs_on_device) add_attribute(function, initializer_attribute);
  }
}

bool is_device_initializer(tree function) { return has_attribute(function, initializer_attribute); }

}  // namespace gangway::plugin
