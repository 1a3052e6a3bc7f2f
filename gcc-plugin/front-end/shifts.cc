// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/shifts.h"

#include "gcc-plugin/gimple/structures.h"

namespace gangway::plugin {
namespace {

tree as_index(tree value) { return fold_convert(long_integer_type_node, unshare_expr(value)); }

tree choice(tree test, tree yes, tree no) {
  return fold_build3(COND_EXPR, TREE_TYPE(no), test, yes, no);
}

// `positions` count from zero.  What does not depend on them is computed in `block`.
tree element_of(tree descriptor, tree type, const std::vector<tree>& positions, Block& block) {
  const std::vector<ArrayDimension> dimensions = dimensions_of(descriptor);
  tree index = long_constant(0);
  for (std::size_t d = 0; d < positions.size(); d++)
    index = in_long(PLUS_EXPR, index,
                    in_long(MULT_EXPR, positions[d], block.value(dimensions[d].stride)));
  tree data = block.value(fold_convert(build_pointer_type(type), data_of(descriptor)));
  return build_fold_indirect_ref(
      fold_build_pointer_plus(data, in_long(MULT_EXPR, index, TYPE_SIZE_UNIT(type))));
}

tree counted_loop(tree counter, tree count, tree statement, location_t location) {
  Block body(location);
  body.run(build1(EXIT_EXPR, void_type_node, in_long(GE_EXPR, counter, count)));
  body.run(statement);
  body.run(assignment(counter, in_long(PLUS_EXPR, counter, long_constant(1))));
  Block loop(location);
  loop.run(assignment(counter, long_constant(0)));
  loop.run(build1(LOOP_EXPR, void_type_node, body.finish()));
  return loop.finish();
}

}  // namespace

std::optional<Shift> Shift::of(tree call, const std::vector<tree>& arguments) {
  tree callee = get_callee_fndecl(call);
  const std::string_view name = callee ? IDENTIFIER_POINTER(DECL_NAME(callee)) : "";
  const bool is_circular = name == "_gfortran_cshift0_4" || name == "_gfortran_cshift0_8";
  if (!is_circular && name != "_gfortran_eoshift0_4" && name != "_gfortran_eoshift0_8")
    return std::nullopt;
  Shift shift;
  shift.result_ = build_fold_indirect_ref(arguments[0]);
  shift.source_ = build_fold_indirect_ref(arguments[1]);
  shift.distance_ = build_fold_indirect_ref(arguments[2]);
  if (!is_descriptor(TREE_TYPE(shift.source_))) return std::nullopt;
  tree element = shift.element_type_ = TYPE_MAIN_VARIANT(element_type_of(shift.source_));
  if (!(INTEGRAL_TYPE_P(element) || FLOAT_TYPE_P(element)) ||
      !INTEGRAL_TYPE_P(TREE_TYPE(shift.distance_)))
    return std::nullopt;
  if (!integer_zerop(arguments.back())) {
    tree given = build_fold_indirect_ref(arguments.back());
    if (VAR_P(given) && TREE_READONLY(given) && DECL_INITIAL(given)) given = DECL_INITIAL(given);
    if (!tree_fits_uhwi_p(given)) return std::nullopt;
    shift.dimension_ = tree_to_uhwi(given) - 1;
  }
  if (shift.dimension_ >= dimensions_of(shift.source_).size()) return std::nullopt;
  if (is_circular) return shift;
  // The boundary may be an absent optional argument.
  tree pointer = fold_convert(build_pointer_type(shift.element_type_), arguments[3]);
  shift.boundary_ =
      choice(fold_build2(NE_EXPR, boolean_type_node, pointer, build_zero_cst(TREE_TYPE(pointer))),
             build_fold_indirect_ref(unshare_expr(pointer)), build_zero_cst(shift.element_type_));
  return shift;
}

void Shift::allocate_result(Block& block) const {
  const std::vector<ArrayDimension> from = dimensions_of(source_);
  const std::vector<ArrayDimension> to = dimensions_of(result_);
  tree count = long_constant(1);
  for (std::size_t d = 0; d < from.size(); d++) {
    tree extent = block.value(extent_of(from[d]));
    block.run(assignment(to[d].stride, count));
    block.run(assignment(to[d].lower, long_constant(0)));
    block.run(assignment(to[d].upper, in_long(MINUS_EXPR, extent, long_constant(1))));
    count = block.value(in_long(MULT_EXPR, count, extent));
  }
  tree bytes =
      in_long(MAX_EXPR, in_long(MULT_EXPR, count, TYPE_SIZE_UNIT(element_type_)), long_constant(1));
  block.run(assignment(data_of(result_), build_call_expr(builtin_decl_explicit(BUILT_IN_MALLOC), 1,
                                                         fold_convert(size_type_node, bytes))));
}

tree Shift::does_not_fit(tree descriptor) const {
  const std::vector<ArrayDimension> from = dimensions_of(source_);
  const std::vector<ArrayDimension> to = dimensions_of(descriptor);
  tree test = in_long(EQ_EXPR, data_of(descriptor), long_constant(0));
  for (std::size_t d = 0; d < from.size(); d++)
    test = build2(TRUTH_ORIF_EXPR, boolean_type_node, test,
                  in_long(NE_EXPR, extent_of(from[d]), extent_of(to[d])));
  return test;
}

void Shift::store_in(tree descriptor, Block& block) const {
  std::vector<tree> extents;
  std::vector<tree> counters;
  for (const ArrayDimension& dimension : dimensions_of(source_)) {
    extents.push_back(block.value(extent_of(dimension)));
    counters.push_back(block.variable(long_integer_type_node));
  }
  tree extent = extents[dimension_];
  tree distance = block.value(as_index(distance_));
  std::vector<tree> positions = counters;
  tree& position = positions[dimension_];
  tree value = NULL_TREE;
  if (boundary_) {
    distance = in_long(MAX_EXPR, distance, in_long(MINUS_EXPR, long_constant(0), extent));
    position = in_long(PLUS_EXPR, position, block.value(in_long(MIN_EXPR, distance, extent)));
    tree is_inside =
        build2(TRUTH_AND_EXPR, boolean_type_node, in_long(GE_EXPR, position, long_constant(0)),
               in_long(LT_EXPR, position, extent));
    value = choice(is_inside, element_of(source_, element_type_, positions, block),
                   block.value(boundary_));
  } else {
    tree rest =
        block.value(in_long(TRUNC_MOD_EXPR, distance, in_long(MAX_EXPR, extent, long_constant(1))));
    distance = choice(in_long(LT_EXPR, rest, long_constant(0)), in_long(PLUS_EXPR, rest, extent),
                      as_index(rest));
    position = in_long(PLUS_EXPR, position, block.value(distance));
    position =
        in_long(MINUS_EXPR, position,
                choice(in_long(LT_EXPR, position, extent), long_constant(0), as_index(extent)));
    value = element_of(source_, element_type_, positions, block);
  }
  tree nest = assignment(element_of(descriptor, element_type_, counters, block), value);
  for (std::size_t d = 0; d < counters.size(); d++)
    nest = counted_loop(counters[d], extents[d], nest, block.location());
  block.run(nest);
}

}  // namespace gangway::plugin
