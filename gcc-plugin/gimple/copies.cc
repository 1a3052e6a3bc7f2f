// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/gimple/copies.h"

namespace gangway::plugin {
namespace {

bool has_variable_length(tree variable) {
  return DECL_SIZE(variable) && TREE_CODE(DECL_SIZE(variable)) != INTEGER_CST &&
         DECL_HAS_VALUE_EXPR_P(variable);
}

tree new_variable(tree like, tree type) {
  tree variable = create_tmp_var_raw(type);
  DECL_NAME(variable) = DECL_NAME(like);
  DECL_CONTEXT(variable) = current_function_decl;
  DECL_SOURCE_LOCATION(variable) = DECL_SOURCE_LOCATION(like);
  DECL_ARTIFICIAL(variable) = DECL_ARTIFICIAL(like);
  DECL_SEEN_IN_BIND_EXPR_P(variable) = 1;
  TREE_THIS_VOLATILE(variable) = TYPE_VOLATILE(type);
  return variable;
}

}  // namespace

Object::Object(tree variable) : Object(variable, omp_privatize_by_reference(variable)) {}

Object Object::direct(tree variable) { return {variable, false}; }

Object Object::pointee(tree pointer, tree type) {
  Object object = direct(pointer);
  object.type_ = type;
  object.place_ = build2(MEM_REF, type, object.place_, build_zero_cst(TREE_TYPE(pointer)));
  object.indirect_ = true;
  return object;
}

Object::Object(tree variable, bool by_reference)
    : handle_(variable), type_(TREE_TYPE(variable)), place_(variable) {
  if (has_variable_length(variable)) {
    handle_ = TREE_OPERAND(DECL_VALUE_EXPR(variable), 0);
    place_ = build_simple_mem_ref(handle_);
    indirect_ = true;
    return;
  }
  if (DECL_HAS_VALUE_EXPR_P(variable)) place_ = DECL_VALUE_EXPR(variable);
  if (by_reference) {
    type_ = TREE_TYPE(type_);
    place_ = build_simple_mem_ref(place_);
    indirect_ = true;
  }
}

bool Object::has_constant_size() const {
  return TYPE_SIZE_UNIT(type_) && TREE_CODE(TYPE_SIZE_UNIT(type_)) == INTEGER_CST;
}

tree Object::presence() const {
  return may_be_absent() ? compare(NE_EXPR, handle_, null_pointer_node) : boolean_true_node;
}

Access Object::access(const Usage& usage) const {
  const Use use = usage.of(handle_);
  return indirect_ ? use.pointee : use.itself;
}

Copy::Copy(const Object& object, Access access, gimple_seq* statements, location_t location,
           const StatementSet& skipped)
    : original_(object.handle()), location_(location) {
  tree address = NULL_TREE;
  if (object.has_constant_size()) {
    place_ = variable_ = new_variable(original_, object.type());
    TREE_ADDRESSABLE(variable_) = access.addressed || (object.is_indirect() && !object.is_scalar());
    DECL_NOT_GIMPLE_REG_P(variable_) = object.is_scalar() && access.partly_written;
    if (!object.is_indirect() && DECL_USER_ALIGN(original_)) {
      SET_DECL_ALIGN(variable_, DECL_ALIGN(original_));
      DECL_USER_ALIGN(variable_) = 1;
    }
    address = build_fold_addr_expr(variable_);
  } else {
    address = variable_ = new_variable(original_, build_pointer_type(object.type()));
    place_ = build_simple_mem_ref(variable_);
  }

  const auto replacement = [&](tree node) {
    if (node == original_) return object.is_indirect() ? address : place_;
    const bool is_object =
        object.is_indirect() && TREE_CODE(node) == MEM_REF && TREE_OPERAND(node, 0) == original_ &&
        integer_zerop(TREE_OPERAND(node, 1)) && types_compatible_p(TREE_TYPE(node), object.type());
    return is_object ? place_ : NULL_TREE;
  };
  substitute(statements, replacement, skipped);
}

gimple_seq Copy::enclose(gimple_seq statements) const {
  if (place_ == variable_) return make_bind(statements, variable_);
  Emitter out(location_);
  out.with_own_stack([&] {
    out.assign(variable_, out.storage_for(TREE_TYPE(place_), original_));
    out.append(statements);
  });
  return make_bind(out.take(), variable_);
}

PlainVariables::~PlainVariables() {
  for (tree variable : with_value_expression_) DECL_HAS_VALUE_EXPR_P(variable) = 1;
  for (tree variable : constant_) TREE_READONLY(variable) = 1;
  for (tree variable : addressable_) TREE_ADDRESSABLE(variable) = 1;
}

void PlainVariables::hide_definitions(const std::vector<tree>& clauses) {
  for (tree clause : clauses) {
    const omp_clause_code code = OMP_CLAUSE_CODE(clause);
    const bool privatizes = code == OMP_CLAUSE_FIRSTPRIVATE || code == OMP_CLAUSE_LASTPRIVATE ||
                            code == OMP_CLAUSE_REDUCTION || code == OMP_CLAUSE_LINEAR ||
                            code == OMP_CLAUSE_MAP || code == OMP_CLAUSE_IS_DEVICE_PTR ||
                            (code == OMP_CLAUSE_PRIVATE && !OMP_CLAUSE_PRIVATE_DEBUG(clause));
    tree variable = privatizes ? OMP_CLAUSE_DECL(clause) : NULL_TREE;
    if (!variable || !is_variable(variable)) continue;
    if (is_global_var(variable) && TREE_READONLY(variable)) {
      TREE_READONLY(variable) = 0;
      constant_.push_back(variable);
    }
    if (DECL_HAS_VALUE_EXPR_P(variable) && !has_variable_length(variable)) {
      DECL_HAS_VALUE_EXPR_P(variable) = 0;
      with_value_expression_.push_back(variable);
    }
  }
}

void PlainVariables::hide_addressability(tree variable) {
  if (!TREE_ADDRESSABLE(variable)) return;
  TREE_ADDRESSABLE(variable) = 0;
  addressable_.push_back(variable);
}

VariableSet expose_references(gimple_seq* statements) {
  const Usage usage(*statements);
  const VariableSet declared = declared_variables(*statements);
  // For each temporary, the reference that all its assignments load, or null.
  std::unordered_map<tree, tree> sources;
  for_each_statement(*statements, [&](gimple* statement) {
    tree target = gimple_get_lhs(statement);
    if (!target || !POINTER_TYPE_P(TREE_TYPE(target)) || !is_gimple_reg(target)) return;
    if (DECL_P(target) &&
        (!declared.contains(target) || !is_temporary(target) || usage.of(target).in_clause)) {
      return;
    }
    tree source = gimple_assign_single_p(statement) ? gimple_assign_rhs1(statement) : NULL_TREE;
    const bool is_reference = source && is_variable(source) && !is_global_var(source) &&
                              omp_privatize_by_reference(source) &&
                              !usage.of(source).itself.may_change();
    const auto entry = sources.try_emplace(target, source).first;
    if (!is_reference || entry->second != source) entry->second = NULL_TREE;
  });

  VariableSet exposed;
  walk(statements, [&](gimple_stmt_iterator& at) {
    const auto found = sources.find(gimple_get_lhs(gsi_stmt(at)));
    if (found != sources.end() && found->second) {
      exposed.insert(found->second);
      gsi_replace(&at, gimple_build_nop(), false);
    }
    return true;
  });

  walk_stmt_info info{};
  info.info = &sources;
  const walk_tree_fn replace = [](tree* node, int* /*walk_inside*/, void* data) {
    const auto& known = *static_cast<decltype(sources)*>(static_cast<walk_stmt_info*>(data)->info);
    if (const auto found = known.find(*node); found != known.end() && found->second) {
      *node = found->second;
    }
    return NULL_TREE;
  };
  walk_gimple_seq_mod(statements, nullptr, replace, &info);
  return exposed;
}

}  // namespace gangway::plugin
