// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/gimple/usage.h"

#include "gcc-plugin/gimple/structures.h"

namespace gangway::plugin {
namespace {

constexpr Access reading{.read = true};
constexpr Access writing{.written = true};
constexpr Access escaping{.addressed = true, .escapes = true};

void merge(Access& into, Access access) {
  into.read |= access.read;
  into.written |= access.written;
  into.partly_written |= access.partly_written;
  into.addressed |= access.addressed;
  into.escapes |= access.escapes;
}

Access to_a_part(Access access) {
  access.read |= access.written;
  access.partly_written = access.written;
  return access;
}

// The `this` argument in a call of a lambda that is not mutable; null for another statement.
const tree* constant_closure_called_by(gimple* statement) {
  tree type = is_gimple_call(statement) ? gimple_call_fntype(statement) : NULL_TREE;
  if (!type || TREE_CODE(type) != METHOD_TYPE) return nullptr;
  tree object = TREE_TYPE(TREE_VALUE(TYPE_ARG_TYPES(type)));
  return is_closure(object) && TYPE_READONLY(object) ? gimple_call_arg_ptr(statement, 0) : nullptr;
}

tree target_of(tree pointer) {
  return TREE_CODE(pointer) == ADDR_EXPR ? TREE_OPERAND(pointer, 0) : build_simple_mem_ref(pointer);
}

}  // namespace

bool is_whole_pointee(tree reference) {
  tree pointee = TREE_TYPE(TREE_TYPE(TREE_OPERAND(reference, 0)));
  return (TREE_CODE(reference) == INDIRECT_REF || integer_zerop(TREE_OPERAND(reference, 1))) &&
         types_compatible_p(TREE_TYPE(reference), pointee);
}

Usage::Usage(gimple_seq sequence, const StatementSet& skipped) {
  for_each_statement(
      sequence, [this](gimple* statement) { add(statement); }, skipped);
}

Use Usage::of(tree variable) const {
  const auto found = uses_.find(variable);
  return found == uses_.end() ? Use{} : found->second;
}

void Usage::add(gimple* statement) {
  if (gimple_clobber_p(statement) || is_gimple_debug(statement)) return;
  for (tree clause : clauses_of(statement)) add_clause(clause);
  if (const auto* loop = dyn_cast<gomp_for*>(statement)) {
    for (size_t i = 0; i < gimple_omp_for_collapse(loop); ++i) {
      add_operand(gimple_omp_for_index(loop, i), writing);
      add_operand(gimple_omp_for_initial(loop, i), reading);
      add_operand(gimple_omp_for_final(loop, i), reading);
      add_operand(TREE_OPERAND(gimple_omp_for_incr(loop, i), 1), reading);
    }
  } else if (const auto* load = dyn_cast<gomp_atomic_load*>(statement)) {
    add_operand(gimple_omp_atomic_load_lhs(load), writing);
    add_operand(gimple_omp_atomic_load_rhs(load), reading);
  } else if (const auto* store = dyn_cast<gomp_atomic_store*>(statement)) {
    add_operand(gimple_omp_atomic_store_val(store), reading);
  } else if (const auto* assembly = dyn_cast<gasm*>(statement)) {
    for (unsigned i = 0; i < gimple_asm_noutputs(assembly) + gimple_asm_ninputs(assembly); ++i) {
      tree operand = TREE_VALUE(gimple_op(assembly, i));
      add_operand(operand, i < gimple_asm_noutputs(assembly) ? writing : reading);
      if (!is_gimple_val(operand)) add_operand(operand, escaping);
    }
  } else {
    const bool assigns = is_gimple_assign(statement) || is_gimple_call(statement);
    const tree* closure = constant_closure_called_by(statement);
    for (unsigned i = 0; i < gimple_num_ops(statement); ++i) {
      if (gimple_op_ptr(statement, i) == closure) {
        add_operand(target_of(*closure), {.read = true, .addressed = true});
      } else {
        add_operand(gimple_op(statement, i), assigns && i == 0 ? writing : reading);
      }
    }
  }
}

void Usage::add_operand(tree operand, Access access) {
  if (!operand) return;
  const tree_code code = TREE_CODE(operand);
  if (is_variable(operand)) {
    Use& use = uses_[operand];
    merge(use.itself, access);
    if (access.read || access.addressed) merge(use.pointee, escaping);
  } else if (code == MEM_REF || code == INDIRECT_REF) {
    add_dereference(operand, access);
  } else if (code == ADDR_EXPR) {
    add_operand(TREE_OPERAND(operand, 0), escaping);
  } else if (code == CONSTRUCTOR) {
    for (unsigned i = 0; i < CONSTRUCTOR_NELTS(operand); ++i) {
      add_operand(CONSTRUCTOR_ELT(operand, i)->value, reading);
    }
  } else if (code == TREE_VEC) {
    for (int i = 0; i < TREE_VEC_LENGTH(operand); ++i) {
      add_operand(TREE_VEC_ELT(operand, i), reading);
    }
  } else if (EXPR_P(operand)) {
    const bool part = handled_component_p(operand) || code == WITH_SIZE_EXPR;
    for (int i = 0; i < TREE_OPERAND_LENGTH(operand); ++i) {
      add_operand(TREE_OPERAND(operand, i), part && i == 0 ? to_a_part(access) : reading);
    }
  }
}

void Usage::add_dereference(tree reference, Access access) {
  tree pointer = TREE_OPERAND(reference, 0);
  if (!is_variable(pointer)) {
    add_operand(pointer, reading);
    return;
  }
  Use& use = uses_[pointer];
  use.itself.read = true;
  merge(use.pointee, access);
  if (!is_whole_pointee(reference)) merge(use.pointee, escaping);
}

void Usage::add_clause(tree clause) {
  const omp_clause_code code = OMP_CLAUSE_CODE(clause);
  if (code == OMP_CLAUSE_SHARED || (code == OMP_CLAUSE_PRIVATE && OMP_CLAUSE_PRIVATE_DEBUG(clause)))
    return;
  const bool names_variable = code != OMP_CLAUSE_DEPEND && named_variable(clause);
  for (int i = names_variable ? 1 : 0; i < omp_clause_num_ops[code]; ++i) {
    add_operand(OMP_CLAUSE_OPERAND(clause, i), reading);
  }
  if (!names_variable) return;

  const bool reduces = code >= OMP_CLAUSE_REDUCTION && code <= OMP_CLAUSE_IN_REDUCTION;
  const bool linear = code == OMP_CLAUSE_LINEAR;
  const Access access{.read = reduces || (linear && !OMP_CLAUSE_LINEAR_NO_COPYIN(clause)),
                      .written = reduces || linear || code == OMP_CLAUSE_LASTPRIVATE};
  Use& use = uses_[OMP_CLAUSE_DECL(clause)];
  use.in_clause = true;
  merge(omp_privatize_by_reference(OMP_CLAUSE_DECL(clause)) ? use.pointee : use.itself, access);
}

}  // namespace gangway::plugin
