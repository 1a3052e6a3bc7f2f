// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/lower/reduction.h"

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

bool Reduction::is_supported(tree clause) {
  tree variable = OMP_CLAUSE_DECL(clause);
  if (!is_variable(variable) || OMP_CLAUSE_REDUCTION_PLACEHOLDER(clause) ||
      OMP_CLAUSE_REDUCTION_INSCAN(clause) || OMP_CLAUSE_REDUCTION_TASK(clause)) {
    return false;
  }
  tree type = Object(variable).type();
  const tree_code code = OMP_CLAUSE_REDUCTION_CODE(clause);
  if (POINTER_TYPE_P(type)) return code == MIN_EXPR || code == MAX_EXPR;
  return INTEGRAL_TYPE_P(type) || SCALAR_FLOAT_TYPE_P(type) || TREE_CODE(type) == COMPLEX_TYPE;
}

Reduction::Reduction(tree clause)
    : object_(OMP_CLAUSE_DECL(clause)),
      type_(TYPE_MAIN_VARIANT(object_.type())),
      code_(normalized(OMP_CLAUSE_REDUCTION_CODE(clause), type_)),
      location_(OMP_CLAUSE_LOCATION(clause)) {}

bool Reduction::is_logical() const { return truth_value_p(code_); }

tree Reduction::identity() const {
  return fold_convert(type_, omp_reduction_init_op(location_, code_, type_));
}

tree Reduction::joined(tree left, tree right) const {
  if (!is_logical()) return fold_build2(code_, type_, left, right);
  return fold_convert(type_, fold_build2(code_, boolean_type_node, is_true(left), is_true(right)));
}

ir::Op Reduction::combiner() const {
  if (code_ == TRUTH_AND_EXPR) return ir::Op::bit_and;
  if (code_ == TRUTH_OR_EXPR) return ir::Op::bit_or;
  if (is_logical()) return ir::Op::bit_xor;
  return *combiner_for(code_, TREE_TYPE(parts_of(identity()).front()));
}

// Equivalence is exclusive or between the negated values.
std::vector<tree> Reduction::parts_of(tree value) const {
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

tree Reduction::value_of(const std::vector<tree>& parts) const {
  if (parts.size() == 2) return fold_build2(COMPLEX_EXPR, type_, parts[0], parts[1]);
  if (code_ != EQ_EXPR) return fold_convert(type_, parts[0]);
  return fold_convert(type_, compare(EQ_EXPR, parts[0], integer_zero_node));
}

void Reduction::add_to(Loop& loop, Access access) const {
  Emitter setup(loop.location);
  Emitter iteration(loop.location);
  Emitter after(loop.location);
  std::vector<tree> tokens;
  std::vector<tree> partials;
  std::vector<tree> results;
  std::vector<tree> initial = parts_of(setup.value(object_.place()));
  for (tree& part : initial) part = setup.value(part);
  const bool is_product = initial.size() == 2 && code_ == MULT_EXPR;
  for (tree part : initial) {
    const ir::Flag which = tokens.empty() ? ir::real : ir::imaginary;
    tree token = setup.marker(
        Marker::reduction_begin, integer_type_node,
        {loop.token(), int_constant(combiner()), int_constant(is_product ? +which : 0), part});
    tokens.push_back(token);
    partials.push_back(iteration.marker(Marker::reduction_partial, TREE_TYPE(part), {token}));
    results.push_back(after.marker(Marker::reduction_result, TREE_TYPE(part), {token}));
  }
  after.assign(object_.place(), value_of(results));

  gimple_seq body = gimple_bind_body(loop.body);
  const Copy copy(object_, access, &body, loop.location);
  iteration.assign(copy.place(), value_of(partials));
  iteration.append(body);
  const std::vector<tree> updated = parts_of(iteration.value(copy.place()));
  for (size_t i = 0; i < tokens.size(); ++i) {
    iteration.marker(Marker::reduction_update, void_type_node, {tokens[i], updated[i]});
  }

  gimple_bind_add_seq(loop.setup, setup.take());
  gimple_bind_set_body(loop.body, copy.enclose(iteration.take()));
  gimple_bind_add_seq(loop.after, after.take());
}

void Reduction::combine(Emitter& out, tree value) const {
  tree address = out.address(object_.place());
  // Any number but zero is true, so no bitwise operation on the variable would do.
  if (is_logical() && TREE_CODE(type_) != BOOLEAN_TYPE) {
    emit_atomic_update(out, address, type_, MEMMODEL_RELAXED,
                       [&](tree old) { return joined(old, value); });
    return;
  }
  const std::vector<tree> parts = parts_of(value);
  tree operation = int_constant(combiner());
  if (parts.size() == 2 && code_ == MULT_EXPR) {
    out.marker(Marker::combine, void_type_node, {operation, address, parts[0], parts[1]});
    return;
  }
  for (tree part : parts) {
    out.marker(Marker::combine, void_type_node, {operation, address, part});
    address = fold_build_pointer_plus(address, TYPE_SIZE_UNIT(TREE_TYPE(part)));
  }
}

void Reduction::enclose(gimple_seq* construct, bool shared) const {
  const Copy copy(object_, object_.access(Usage(*construct)), construct, location_);
  Emitter out(location_);
  out.assign(copy.place(), identity());
  out.append(*construct);
  tree result = out.value(copy.place());
  if (shared) {
    combine(out, result);
  } else {
    out.assign(object_.place(), joined(object_.place(), result));
  }
  *construct = copy.enclose(out.take());
}

void Reduction::enclose_in_place(gimple_seq* construct) const {
  Emitter out(location_);
  tree before = out.value(object_.place());
  out.assign(object_.place(), identity());
  out.append(*construct);
  out.assign(object_.place(), joined(before, object_.place()));
  *construct = out.take();
}

std::vector<Reduction> reductions_of(const gimple* directive) {
  std::vector<Reduction> reductions;
  for (tree clause : clauses_of(directive)) {
    if (OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_REDUCTION) continue;
    if (Reduction::is_supported(clause)) {
      reductions.emplace_back(clause);
    } else {
      sorry_at(OMP_CLAUSE_LOCATION(clause), "this kind of reduction on the device");
    }
  }
  return reductions;
}

}  // namespace gangway::plugin
