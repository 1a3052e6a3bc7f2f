// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/lower/loop.h"

namespace gangway::plugin {
namespace {

using Dimension = Loop::Dimension;

// A non-rectangular bound is a vector: an outer variable, a factor and an offset.
tree bound_value(tree bound, tree type) {
  if (TREE_CODE(bound) != TREE_VEC) return fold_convert(type, bound);
  tree outer = fold_convert(type, TREE_VEC_ELT(bound, 0));
  if (POINTER_TYPE_P(type)) return fold_build_pointer_plus(outer, TREE_VEC_ELT(bound, 2));
  tree scaled = fold_build2(MULT_EXPR, type, outer, fold_convert(type, TREE_VEC_ELT(bound, 1)));
  return fold_build2(PLUS_EXPR, type, scaled, fold_convert(type, TREE_VEC_ELT(bound, 2)));
}

// The type that holds a variable's values for arithmetic.
tree arithmetic_type(tree type) {
  if (POINTER_TYPE_P(type)) return long_integer_type_node;
  if (TYPE_PRECISION(type) < TYPE_PRECISION(integer_type_node)) return integer_type_node;
  return build_nonstandard_integer_type(TYPE_PRECISION(type), TYPE_UNSIGNED(type));
}

tree unsigned_difference(tree left, tree right) {
  tree type = unsigned_type_for(TREE_TYPE(left));
  return fold_build2(MINUS_EXPR, type, fold_convert(type, left), fold_convert(type, right));
}

void count_trips(Emitter& out, Dimension& d) {
  tree low = d.descends ? d.end : d.start;
  tree high = d.descends ? d.start : d.end;
  if (d.comparison != NE_EXPR) high = fold_build2(MAX_EXPR, TREE_TYPE(high), high, low);
  tree span = out.value(unsigned_difference(high, low));
  tree type = TREE_TYPE(span);
  tree rounding = fold_build2(MINUS_EXPR, type, d.step_size, build_one_cst(type));
  tree rounded = fold_build2(PLUS_EXPR, type, span, out.value(rounding));
  d.trips = out.value(fold_build2(TRUNC_DIV_EXPR, type, rounded, d.step_size));
}

// Makes the index count from zero, for a variable that it cannot stand for.
void normalize(Emitter& out, Dimension& d) {
  tree type = long_integer_type_node;
  d.origin = d.start;
  d.stride = d.step;
  d.trips = out.value(fold_convert(long_unsigned_type_node, d.trips));
  d.start = build_zero_cst(type);
  d.end = out.value(fold_convert(type, d.trips));
  d.step = build_one_cst(type);
  d.step_size = build_one_cst(long_unsigned_type_node);
  d.comparison = LT_EXPR;
  d.descends = false;
  d.no_wrap = ir::nsw;
}

// Evaluates the bounds of one dimension.
Dimension measure(Emitter& out, const gomp_for* directive, size_t number) {
  Dimension d{};
  d.variable = gimple_omp_for_index(directive, number);
  tree declared = TREE_TYPE(d.variable);
  tree type = arithmetic_type(declared);
  tree first = out.value(bound_value(gimple_omp_for_initial(directive, number), declared));
  d.start = out.value(fold_convert(type, first));
  tree end = fold_convert(type, bound_value(gimple_omp_for_final(directive, number), declared));

  // A step is modular in the variable's own width: an unsigned char goes down by adding 255.
  tree increment = gimple_omp_for_incr(directive, number);
  tree step = fold_convert(bits_type(declared), TREE_OPERAND(increment, 1));
  const tree_code condition = gimple_omp_for_cond(directive, number);
  const bool subtracts = TREE_CODE(increment) == MINUS_EXPR;
  d.descends = condition == NE_EXPR
                   ? subtracts != (TREE_CODE(step) == INTEGER_CST && tree_int_cst_sign_bit(step))
                   : condition == GT_EXPR || condition == GE_EXPR;
  if (subtracts != d.descends) step = fold_build1(NEGATE_EXPR, TREE_TYPE(step), step);
  d.step_size = out.value(fold_convert(unsigned_type_for(type), step));
  step = d.descends ? fold_build1(NEGATE_EXPR, TREE_TYPE(d.step_size), d.step_size) : d.step_size;
  d.step = out.value(fold_convert(type, step));

  if (condition == LE_EXPR || condition == GE_EXPR) {
    end = fold_build2(d.descends ? MINUS_EXPR : PLUS_EXPR, type, end, build_one_cst(type));
  }
  d.end = out.value(end);
  const bool may_wrap = condition == NE_EXPR && TYPE_UNSIGNED(type);
  d.comparison = d.descends ? GT_EXPR : LT_EXPR;
  if (may_wrap) d.comparison = NE_EXPR;
  if (!TYPE_UNSIGNED(type)) {
    d.no_wrap = ir::nsw;
  } else if (!may_wrap && !d.descends) {
    d.no_wrap = ir::nuw;
  }
  count_trips(out, d);

  if (POINTER_TYPE_P(declared) || TYPE_PRECISION(type) > TYPE_PRECISION(long_integer_type_node)) {
    normalize(out, d);
    d.origin = first;
  }
  d.index = create_tmp_var(TREE_TYPE(d.start));
  return d;
}

tree variable_at(const Dimension& d, tree index) {
  tree type = TREE_TYPE(d.variable);
  if (!d.origin) return fold_convert(type, index);
  tree wide = TREE_TYPE(d.stride);
  tree offset = fold_build2(MULT_EXPR, wide, fold_convert(wide, index), d.stride);
  if (POINTER_TYPE_P(type)) return fold_build_pointer_plus(d.origin, offset);
  return fold_build2(PLUS_EXPR, type, d.origin, fold_convert(type, offset));
}

tree next_index(const Dimension& d) {
  return fold_build2(PLUS_EXPR, TREE_TYPE(d.index), d.index, d.step);
}

gimple_seq ordinary_loop(const Dimension& d, gimple_seq body, location_t location) {
  Emitter out(location);
  tree test = out.new_label();
  out.assign(d.index, d.start);
  if (integer_onep(d.trips)) {
    out.append(body);
    return out.take();
  }
  out.label(test);
  out.when(compare(d.comparison, d.index, d.end), [&] {
    out.append(body);
    out.assign(d.index, next_index(d));
    out.jump(test);
  });
  return out.take();
}

}  // namespace

size_t rectangular_depth(const gomp_for* directive) {
  size_t depth = 0;
  while (depth < gimple_omp_for_collapse(directive) &&
         TREE_CODE(gimple_omp_for_initial(directive, depth)) != TREE_VEC &&
         TREE_CODE(gimple_omp_for_final(directive, depth)) != TREE_VEC) {
    ++depth;
  }
  return depth;
}

Loop::Loop(const gomp_for* directive, gimple_seq contents, ir::LoopAttributes attributes)
    : attributes(std::move(attributes)), location(gimple_location(directive)) {
  Emitter out(location);
  Emitter inside(location);
  const size_t depth = rectangular_depth(directive);
  for (size_t i = gimple_omp_for_collapse(directive); i-- > depth;) {
    const Dimension d = measure(out, directive, i);
    inside.assign(d.variable, variable_at(d, d.index));
    inside.append(contents);
    out.append(ordinary_loop(d, inside.take(), location));
    contents = out.take();
  }

  for (size_t i = 0; i < depth; ++i) {
    const Dimension& d = dimensions_.emplace_back(measure(out, directive, i));
    inside.assign(d.variable, variable_at(d, d.index));
  }
  inside.append(contents);
  gimple_bind_set_body(body, inside.take());

  out.add(before);
  if (has_markers()) {
    out.append(with_markers());
  } else {
    gimple_seq nest = body;
    for (size_t i = depth; i-- > 0;) nest = ordinary_loop(dimensions_[i], nest, location);
    out.append(nest);
  }
  out.add(after);
  statements_ = out.take();
}

gimple_seq Loop::with_markers() {
  Emitter out(location);
  std::vector<tree> arguments{int_constant(attributes.order), int_constant(attributes.levels),
                              long_constant(attributes.gang_chunk)};
  for (size_t i = 0; i < dimensions_.size(); ++i) {
    const Dimension& d = dimensions_[i];
    const std::int64_t tile = i < attributes.tile.size() ? attributes.tile[i] : -1;
    arguments.insert(arguments.end(), {d.start, d.step, d.trips, long_constant(tile)});
  }
  token_ = out.marker(Marker::loop_begin, integer_type_node, arguments);
  out.add(setup);

  tree header = out.new_label();
  tree iteration = out.new_label();
  exit_label_ = out.new_label();
  out.label(header);
  out.branch(out.marker(Marker::loop_more, boolean_type_node, {token_}), iteration, exit_label_);
  out.label(iteration);
  for (size_t i = 0; i < dimensions_.size(); ++i) {
    const Dimension& d = dimensions_[i];
    out.assign(d.index, out.marker(Marker::loop_index, TREE_TYPE(d.index),
                                   {token_, int_constant(i), int_constant(d.no_wrap)}));
  }
  out.add(body);
  out.marker(Marker::loop_next, void_type_node, {token_});
  back_edge_ = out.jump(header);
  out.label(exit_label_);
  return out.take();
}

tree Loop::is_last_iteration() const {
  tree all = boolean_true_node;
  for (const Dimension& d : dimensions_) {
    tree left = d.descends ? unsigned_difference(d.index, d.end)  //
                           : unsigned_difference(d.end, d.index);
    all = fold_build2(TRUTH_AND_EXPR, boolean_type_node, all, compare(LE_EXPR, left, d.step_size));
  }
  return all;
}

tree Loop::iteration_number() const {
  tree type = long_unsigned_type_node;
  tree number = build_zero_cst(type);
  for (const Dimension& d : dimensions_) {
    tree done = d.descends ? unsigned_difference(d.start, d.index)  //
                           : unsigned_difference(d.index, d.start);
    done = fold_build2(TRUNC_DIV_EXPR, TREE_TYPE(done), done, d.step_size);
    number = fold_build2(MULT_EXPR, type, number, fold_convert(type, d.trips));
    number = fold_build2(PLUS_EXPR, type, number, fold_convert(type, done));
  }
  return number;
}

tree Loop::next_value(tree variable) const {
  const auto found = std::ranges::find(dimensions_, variable, &Dimension::variable);
  return found == dimensions_.end() ? NULL_TREE : variable_at(*found, next_index(*found));
}

}  // namespace gangway::plugin
