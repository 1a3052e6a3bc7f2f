// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/lower/atomics.h"

#include "gcc-plugin/gimple/usage.h"
#include "nvptx-target/ir/complex-atomics.h"

namespace gangway::plugin {
namespace {

struct Directive {
  gomp_atomic_load* load;
  gimple_seq computation;
  gomp_atomic_store* store;

  [[nodiscard]] tree address() const { return gimple_omp_atomic_load_rhs(load); }
  [[nodiscard]] tree loaded() const { return gimple_omp_atomic_load_lhs(load); }
  [[nodiscard]] tree stored() const { return gimple_omp_atomic_store_val(store); }
  [[nodiscard]] tree type() const { return TREE_TYPE(loaded()); }
  [[nodiscard]] bool is_complex() const { return TREE_CODE(type()) == COMPLEX_TYPE; }
  [[nodiscard]] bool captures() const {
    return gimple_omp_atomic_need_value_p(load) || gimple_omp_atomic_need_value_p(store);
  }
  [[nodiscard]] memmodel order() const {
    const auto named = gimple_omp_atomic_memory_order(load) & OMP_MEMORY_ORDER_MASK;
    return named == OMP_MEMORY_ORDER_RELAXED ? MEMMODEL_RELAXED : MEMMODEL_SEQ_CST;
  }
};

// x = x `code` operand, in the type of x.
struct Update {
  tree_code code;
  tree operand;
};

// Takes the directive out of its sequence, and leaves a bind in its place.
Directive extract(gimple_stmt_iterator& at, gbind* place) {
  Directive directive{as_a<gomp_atomic_load*>(gsi_stmt(at)), nullptr, nullptr};
  gsi_replace(&at, place, false);
  gimple_stmt_iterator next = at;
  gsi_next(&next);
  while (!directive.store) {
    gimple* statement = gsi_stmt(next);
    // All that this would finally do is end a temporary's life.
    if (auto* scope = dyn_cast<gtry*>(statement))
      gsi_insert_seq_after_without_update(&next, gimple_try_eval(scope), GSI_SAME_STMT);
    gsi_remove(&next, false);
    if (is_a<gtry*>(statement)) continue;
    directive.store = dyn_cast<gomp_atomic_store*>(statement);
    if (!directive.store) gimple_seq_add_stmt_without_update(&directive.computation, statement);
  }
  return directive;
}

// Finds the one operation of a computation that has nothing else but conversions.
std::optional<Update> match_update(const Directive& directive) {
  tree type = directive.type();
  tree current = directive.loaded();
  std::optional<Update> update;
  for (gimple* statement = directive.computation; statement; statement = statement->next) {
    if (is_gimple_debug(statement) || gimple_nop_p(statement)) continue;
    if (!is_gimple_assign(statement)) return std::nullopt;
    const tree_code code = gimple_assign_rhs_code(statement);
    tree left = gimple_assign_rhs1(statement);
    tree result = TREE_TYPE(gimple_assign_lhs(statement));
    if (gimple_assign_single_p(statement) || CONVERT_EXPR_CODE_P(code)) {
      const bool keeps_low_bits = TREE_CODE(type) == INTEGER_TYPE && INTEGRAL_TYPE_P(result) &&
                                  TYPE_PRECISION(result) >= TYPE_PRECISION(type);
      if (left != current || !(keeps_low_bits || types_compatible_p(result, type))) {
        return std::nullopt;
      }
    } else {
      if (update || gimple_assign_rhs_class(statement) != GIMPLE_BINARY_RHS) return std::nullopt;
      tree right = gimple_assign_rhs2(statement);
      if (right == current && commutative_tree_code(code)) std::swap(left, right);
      const bool is_exact =
          types_compatible_p(result, type) || (code != MIN_EXPR && code != MAX_EXPR);
      if (left != current || right == current || right == directive.loaded() || !is_exact) {
        return std::nullopt;
      }
      update = Update{code, right};
    }
    current = gimple_assign_lhs(statement);
  }
  if (!update || current != directive.stored()) return std::nullopt;

  if (POINTER_TYPE_P(type)) {
    if (update->code != POINTER_PLUS_EXPR) return std::nullopt;
    return Update{PLUS_EXPR, fold_convert(bits_type(type), update->operand)};
  }
  if (TREE_CODE(type) == BOOLEAN_TYPE) {
    if (update->code != BIT_AND_EXPR && update->code != BIT_IOR_EXPR) return std::nullopt;
    return Update{update->code, to_bits(update->operand)};
  }
  update->operand = fold_convert(type, update->operand);
  if (update->code == MINUS_EXPR) {
    tree modular = INTEGRAL_TYPE_P(type) ? bits_type(type) : type;
    update = Update{PLUS_EXPR,
                    fold_build1(NEGATE_EXPR, modular, fold_convert(modular, update->operand))};
  }
  return update;
}

// GCC's own expansion for a complex number takes the same lock.
void update_under_lock(Emitter& out, const Directive& directive,
                       const std::function<tree(tree)>& compute) {
  tree address = out.value(directive.address());
  tree place = build2(MEM_REF, directive.type(), address, build_zero_cst(TREE_TYPE(address)));
  TREE_THIS_VOLATILE(place) = 1;
  out.call(builtin_decl_explicit(BUILT_IN_GOMP_ATOMIC_START), {});
  out.assign(place, compute(out.value(place)));
  out.call(builtin_decl_explicit(BUILT_IN_GOMP_ATOMIC_END), {});
}

// The link answers this call, and takes note of the next.
tree may_split_complex_sums() {
  return library_call(ir::may_split_complex_sums, boolean_type_node, {});
}

tree whole_complex_access() { return library_call(ir::whole_complex_access, void_type_node, {}); }

void emit_complex_sum(Emitter& out, const Directive& directive, tree term) {
  tree part = TREE_TYPE(directive.type());
  tree may_split = out.value(may_split_complex_sums());
  out.when(may_split, [&] {
    tree imaginary = fold_build_pointer_plus(directive.address(), TYPE_SIZE_UNIT(part));
    emit_atomic_marker(out, ir::Op::fadd, directive.order(), directive.address(),
                       fold_build1(REALPART_EXPR, part, term));
    emit_atomic_marker(out, ir::Op::fadd, directive.order(), imaginary,
                       fold_build1(IMAGPART_EXPR, part, term));
  });
  out.when(invert_truthvalue(may_split), [&] {
    update_under_lock(out, directive,
                      [&](tree old) { return build2(PLUS_EXPR, directive.type(), old, term); });
  });
  out.assign(directive.loaded(), build_zero_cst(directive.type()));
}

// Does the directive's update without its computation and sets what it loads, if that is possible.
bool emit_direct_update(Emitter& out, const Directive& directive) {
  const std::optional<Update> update = match_update(directive);
  if (!update) return false;
  tree type = TREE_TYPE(update->operand);
  if (directive.is_complex()) {
    if (update->code != PLUS_EXPR || directive.captures() || !has_atomic_marker(TREE_TYPE(type)))
      return false;
    emit_complex_sum(out, directive, out.value(update->operand));
    return true;
  }
  const std::optional<ir::Op> combiner = combiner_for(update->code, type);
  if (!combiner || !has_atomic_marker(type)) return false;
  tree old =
      emit_atomic_marker(out, *combiner, directive.order(), directive.address(), update->operand);
  out.assign(directive.loaded(), old);
  return true;
}

// `family` is the _N form of an atomic builtin.
tree sized_builtin(built_in_function family, tree type) {
  const int step = exact_log2(int_size_in_bytes(type)) + 1;
  return builtin_decl_explicit(static_cast<built_in_function>(family + step));
}

tree emit_load(Emitter& out, tree address, tree type, memmodel order) {
  return out.call(sized_builtin(BUILT_IN_ATOMIC_LOAD_N, type), {address, int_constant(order)});
}

void emit_directive(Emitter& out, const Directive& directive) {
  tree address = directive.address();
  tree type = directive.type();
  tree order = int_constant(directive.order());
  const auto compute = [&](tree old) {
    out.assign(directive.loaded(), old);
    out.append(directive.computation);
    return directive.stored();
  };
  if (int_size_in_bytes(type) > int_size_in_bytes(complex_double_type_node)) {
    sorry_at(gimple_location(directive.load), "an atomic access to %qT on the device", type);
  } else if (emit_direct_update(out, directive)) {
    out.append(directive.computation);
  } else if (directive.is_complex()) {
    out.run(whole_complex_access());
    update_under_lock(out, directive, compute);
  } else if (directive.stored() == directive.loaded() && !directive.computation) {
    out.assign(directive.loaded(),
               from_bits(type, emit_load(out, address, type, directive.order())));
  } else if (directive.stored() != directive.loaded() &&
             !Usage(directive.computation).of(directive.loaded()).mentioned()) {
    out.append(directive.computation);
    const std::vector<tree> arguments{address, to_bits(directive.stored()), order};
    if (gimple_omp_atomic_need_value_p(directive.load)) {
      tree old = out.call(sized_builtin(BUILT_IN_ATOMIC_EXCHANGE_N, type), arguments);
      out.assign(directive.loaded(), from_bits(type, old));
    } else {
      out.call(sized_builtin(BUILT_IN_ATOMIC_STORE_N, type), arguments);
    }
  } else {
    emit_atomic_update(out, address, type, directive.order(), compute);
  }
}

}  // namespace

std::optional<ir::Op> combiner_for(tree_code code, tree type) {
  using enum ir::Op;
  const bool is_real = SCALAR_FLOAT_TYPE_P(type);
  if (!is_real && !INTEGRAL_TYPE_P(type)) return std::nullopt;
  const auto pick = [&](ir::Op for_real, ir::Op for_unsigned, ir::Op for_signed) {
    if (is_real) return for_real;
    return TYPE_UNSIGNED(type) ? for_unsigned : for_signed;
  };
  switch (code) {
    case PLUS_EXPR: return pick(fadd, add, add);
    case MULT_EXPR: return pick(fmul, mul, mul);
    case MIN_EXPR: return pick(fmin, umin, smin);
    case MAX_EXPR: return pick(fmax, umax, smax);
    case BIT_AND_EXPR: return bit_and;
    case BIT_IOR_EXPR: return bit_or;
    case BIT_XOR_EXPR: return bit_xor;
    default: return std::nullopt;
  }
}

bool has_atomic_marker(tree type) {
  return int_size_in_bytes(type) <= int_size_in_bytes(long_integer_type_node);
}

tree emit_atomic_marker(Emitter& out, ir::Op combiner, memmodel order, tree address, tree operand) {
  return out.marker(
      Marker::atomic, TYPE_MAIN_VARIANT(TREE_TYPE(operand)),
      {int_constant(combiner), int_constant(order != MEMMODEL_RELAXED), address, operand});
}

void emit_atomic_update(Emitter& out, tree address, tree type, memmodel order,
                        const std::function<tree(tree)>& compute) {
  tree bits = bits_type(type);
  tree expected = create_tmp_var(bits);
  tree retry = out.new_label();
  tree attempt = out.new_label();
  tree done = out.new_label();
  out.assign(expected, emit_load(out, address, type, order));
  out.label(retry);
  tree desired = out.value(to_bits(compute(out.value(from_bits(type, expected)))));
  // Most updates of a maximum or a flag change nothing, and then the load was enough.
  out.branch(compare(EQ_EXPR, desired, expected), done, attempt);
  out.label(attempt);
  tree outcome = create_tmp_var(build_complex_type(bits));
  gcall* exchange = gimple_build_call_internal(
      IFN_ATOMIC_COMPARE_EXCHANGE, 6, unshare_expr(address), expected, desired,
      int_constant(int_size_in_bytes(type)), int_constant(order), int_constant(order));
  gimple_call_set_lhs(exchange, outcome);
  gimple_call_set_nothrow(exchange, true);
  out.add(exchange);
  out.assign(expected, build1(REALPART_EXPR, bits, outcome));
  out.branch(compare(NE_EXPR, build1(IMAGPART_EXPR, bits, outcome), integer_zero_node), done,
             retry);
  out.label(done);
}

void lower_atomics(gimple_seq* statements) {
  walk(statements, [](gimple_stmt_iterator& at) {
    if (!is_a<gomp_atomic_load*>(gsi_stmt(at))) return true;
    Emitter out(gimple_location(gsi_stmt(at)));
    gbind* place = make_bind();
    emit_directive(out, extract(at, place));
    gimple_bind_set_body(place, out.take());
    return false;
  });
}

void guard_atomic(gimple_stmt_iterator& load) {
  Emitter out(gimple_location(gsi_stmt(load)));
  gbind* place = make_bind();
  const Temporaries temporaries(place);
  const Directive directive = extract(load, place);
  // The device half would not define the temporaries that a captured result is in.
  const bool has_device_half =
      !gimple_omp_atomic_need_value_p(directive.store) && emit_direct_update(out, directive);
  gimple_seq device = out.take();
  if (!has_device_half && directive.is_complex()) {
    out.run(whole_complex_access());
    out.guard(out.take(), nullptr);
  }

  out.add(directive.load);
  out.append(directive.computation);
  out.add(directive.store);
  if (has_device_half) out.guard(device, out.take());
  gimple_bind_set_body(place, out.take());
}

}  // namespace gangway::plugin
