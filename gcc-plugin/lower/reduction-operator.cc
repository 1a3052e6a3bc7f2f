// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/lower/reduction-operator.h"

#include "gcc-plugin/lower/atomics.h"

#include "omp-low.h"

namespace gangway::plugin {
namespace {

// Logical operators come out as TRUTH_AND_EXPR, TRUTH_OR_EXPR, NE_EXPR or EQ_EXPR.
tree_code normalized(tree_code code, tree type) {
  const bool is_boolean = TREE_CODE(type) == BOOLEAN_TYPE;
  switch (code) {
    case TRUTH_ANDIF_EXPR: return TRUTH_AND_EXPR;
    case TRUTH_ORIF_EXPR: return TRUTH_OR_EXPR;
    case PLUS_EXPR:
    case MINUS_EXPR: return is_boolean ? TRUTH_OR_EXPR : PLUS_EXPR;
    case MAX_EXPR:
    case BIT_IOR_EXPR: return is_boolean ? TRUTH_OR_EXPR : code;
    case MULT_EXPR:
    case MIN_EXPR:
    case BIT_AND_EXPR: return is_boolean ? TRUTH_AND_EXPR : code;
    case BIT_XOR_EXPR: return is_boolean ? NE_EXPR : code;
    default: return code;
  }
}

tree is_true(tree value) { return compare(NE_EXPR, value, build_zero_cst(TREE_TYPE(value))); }

}  // namespace

bool ReductionOperator::is_supported(tree_code code, tree type) {
  if (POINTER_TYPE_P(type)) return code == MIN_EXPR || code == MAX_EXPR;
  const bool is_user_defined = code == ERROR_MARK;
  return !is_user_defined &&
         (INTEGRAL_TYPE_P(type) || SCALAR_FLOAT_TYPE_P(type) || TREE_CODE(type) == COMPLEX_TYPE);
}

ReductionOperator::ReductionOperator(tree_code code, tree type)
    : type_(TYPE_MAIN_VARIANT(type)), code_(normalized(code, type)) {}

tree ReductionOperator::identity() const {
  return fold_convert(type_, omp_reduction_init_op(UNKNOWN_LOCATION, code_, type_));
}

tree ReductionOperator::joined(tree left, tree right) const {
  if (!is_logical()) return fold_build2(code_, type_, left, right);
  return fold_convert(type_, fold_build2(code_, boolean_type_node, is_true(left), is_true(right)));
}

ir::Op ReductionOperator::combiner() const {
  if (code_ == TRUTH_AND_EXPR) return ir::Op::bit_and;
  if (code_ == TRUTH_OR_EXPR) return ir::Op::bit_or;
  if (is_logical()) return ir::Op::bit_xor;
  return *combiner_for(code_, TREE_TYPE(parts_of(identity()).front()));
}

// Equivalence is exclusive or between the negated values.
std::vector<tree> ReductionOperator::parts_of(tree value) const {
  if (is_logical()) {
    tree truth = compare(code_ == EQ_EXPR ? EQ_EXPR : NE_EXPR, value, build_zero_cst(type_));
    const bool is_boolean = TREE_CODE(type_) == BOOLEAN_TYPE;
    return {fold_convert(is_boolean ? bits_type(type_) : unsigned_type_node, truth)};
  }
  if (POINTER_TYPE_P(type_)) return {to_bits(value)};
  if (TREE_CODE(type_) != COMPLEX_TYPE) return {value};
  return {fold_build1(REALPART_EXPR, TREE_TYPE(type_), value),
          fold_build1(IMAGPART_EXPR, TREE_TYPE(type_), value)};
}

tree ReductionOperator::value_of(const std::vector<tree>& parts) const {
  if (parts.size() == 2) return fold_build2(COMPLEX_EXPR, type_, parts[0], parts[1]);
  if (code_ != EQ_EXPR) return fold_convert(type_, parts[0]);
  return fold_convert(type_, compare(EQ_EXPR, parts[0], integer_zero_node));
}

bool ReductionOperator::is_complex_product() const {
  return code_ == MULT_EXPR && TREE_CODE(type_) == COMPLEX_TYPE;
}

bool ReductionOperator::works_in_memory() const {
  return !is_logical() || TREE_CODE(type_) == BOOLEAN_TYPE;
}

void ReductionOperator::for_each_part(tree address, tree value,
                                      const std::function<void(tree, tree)>& emit) const {
  for (tree part : parts_of(value)) {
    emit(address, part);
    address = fold_build_pointer_plus(address, TYPE_SIZE_UNIT(TREE_TYPE(part)));
  }
}

void ReductionOperator::combine(Emitter& out, tree address, tree value) const {
  tree operation = int_constant(combiner());
  if (!works_in_memory()) {
    join_atomically(out, address, value);
  } else if (is_complex_product()) {
    const std::vector<tree> parts = parts_of(value);
    out.marker(Marker::combine, void_type_node, {operation, address, parts[0], parts[1]});
  } else {
    for_each_part(address, value, [&](tree where, tree part) {
      out.marker(Marker::combine, void_type_node, {operation, where, part});
    });
  }
}

void ReductionOperator::join_atomically(Emitter& out, tree address, tree value) const {
  if (works_in_memory() && !is_complex_product() &&
      has_atomic_marker(TREE_TYPE(parts_of(value)[0]))) {
    for_each_part(address, value, [&](tree where, tree part) {
      emit_atomic_marker(out, combiner(), MEMMODEL_RELAXED, where, part);
    });
  } else {
    emit_atomic_update(out, address, type_, MEMMODEL_RELAXED,
                       [&](tree old) { return joined(old, value); });
  }
}

}  // namespace gangway::plugin
