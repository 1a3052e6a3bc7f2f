// SPDX-License-Identifier: GPL-3.0-or-later
// The expansions are known by gfortran's variables, whose names hold a dot as no user's can.
#include "gcc-plugin/front-end/array-statements.h"

#include "gcc-plugin/front-end/expressions.h"
#include "gcc-plugin/front-end/shifts.h"
#include "gcc-plugin/gimple/structures.h"
#include "gcc-plugin/trees.h"

#include "real.h"

namespace gangway::plugin {
namespace {

bool is_named(tree node, std::string_view prefix) {
  return VAR_P(node) && DECL_NAME(node) &&
         std::string_view(IDENTIFIER_POINTER(DECL_NAME(node))).starts_with(prefix);
}

bool assigns(tree statement, std::string_view prefix) {
  return TREE_CODE(statement) == MODIFY_EXPR && is_named(TREE_OPERAND(statement, 0), prefix);
}

tree nothing() { return build_empty_stmt(UNKNOWN_LOCATION); }

// The place of the first node that `is_wanted`, or null.
tree* find_node(tree* root, const std::function<bool(tree)>& is_wanted) {
  tree* found = nullptr;
  walk_nodes(root, [&](tree& node) {
    if (!found && is_wanted(node)) found = &node;
    return !found;
  });
  return found;
}

using Statements = std::vector<tree*>;

Statements statements_of(tree list) {
  Statements result;
  if (TREE_CODE(list) == STATEMENT_LIST)
    for (auto at = tsi_start(list); !tsi_end_p(at); tsi_next(&at))
      result.push_back(tsi_stmt_ptr(at));
  return result;
}

// `if (x >= limit)` for `maxval`, which is how it looks for the first element that is no NaN.
bool looks_for_number(tree node) {
  if (TREE_CODE(node) != COND_EXPR) return false;
  tree test = COND_EXPR_COND(node);
  return (TREE_CODE(test) == GE_EXPR || TREE_CODE(test) == LE_EXPR) &&
         is_named(TREE_OPERAND(test, 1), "limit.");
}

// Makes that `if` two reductions, which serve for all the later elements too.
void reduce_element(tree& search, tree has_number) {
  tree test = COND_EXPR_COND(search);
  tree limit = TREE_OPERAND(test, 1);
  Block block(EXPR_LOCATION(search));
  tree element = block.value(TREE_OPERAND(test, 0));
  block.run_if(build2(EQ_EXPR, TREE_TYPE(test), element, element),
               assignment(has_number, boolean_true_node));
  block.run_if(
      build2(TREE_CODE(test) == GE_EXPR ? GT_EXPR : LT_EXPR, TREE_TYPE(test), element, limit),
      assignment(limit, element));
  search = block.finish();
}

// For several dimensions: `if (fast) compare; else search`, in one nest.
void rewrite_extreme_of_nest(tree& node) {
  if (TREE_CODE(node) != COND_EXPR || !is_named(COND_EXPR_COND(node), "fast.")) return;
  tree* search = find_node(&COND_EXPR_ELSE(node), looks_for_number);
  if (!search) return;
  reduce_element(*search, COND_EXPR_COND(node));
  node = COND_EXPR_ELSE(node);
}

// For one: a loop that searches, `limit = what no number gives`, the label to which the search
// jumps, and a loop that compares.
void rewrite_extreme_of_line(tree& node) {
  const Statements all = statements_of(node);
  const auto fallback = std::ranges::adjacent_find(all, [](const tree* a, const tree* b) {
    return assigns(*a, "limit.") && TREE_CODE(*b) == LABEL_EXPR;
  });
  if (fallback == all.end()) return;
  tree* search = find_node(&node, [&](tree candidate) {
    return looks_for_number(candidate) && TREE_CODE(COND_EXPR_THEN(candidate)) == GOTO_EXPR &&
           GOTO_DESTINATION(COND_EXPR_THEN(candidate)) == LABEL_EXPR_LABEL(*fallback[1]);
  });
  const auto second_loop =
      std::find_if(fallback, all.end(), [](const tree* s) { return TREE_CODE(*s) == LOOP_EXPR; });
  if (!search || second_loop == all.end()) return;
  tree has_number = new_variable(boolean_type_node);
  Block block(EXPR_LOCATION(*search));
  reduce_element(*search, has_number);
  **fallback = build3(COND_EXPR, void_type_node, has_number, nothing(), **fallback);
  **second_loop = nothing();
  block.run(assignment(has_number, boolean_false_node));
  block.run(node);
  node = bind(has_number, block.finish());
}

// `any` and `all` set their result and leave the loop, where they may as well go on.
void remove_early_exit(tree node) {
  const Statements all = statements_of(node);
  if (all.size() == 2 && assigns(*all[0], "test.") && TREE_CODE(*all[1]) == GOTO_EXPR)
    *all[1] = nothing();
}

// In a chain of `.and.` or of `.or.`, all but the operand `flag`; null if that is none of them.
tree without_operand(tree chain, tree_code code, tree flag) {
  if (TREE_CODE(chain) != code) return NULL_TREE;
  tree left = TREE_OPERAND(chain, 0);
  tree right = TREE_OPERAND(chain, 1);
  if (operand_equal_p(left, flag)) return right;
  if (operand_equal_p(right, flag)) return left;
  tree rest = without_operand(left, code, flag);
  return rest ? build2(code, TREE_TYPE(chain), rest, right) : NULL_TREE;
}

// `ok = ok .and. test` becomes `if (.not. test) ok = .false.`, as Fortran may evaluate both sides.
void set_flag_by_test(tree& node) {
  if (TREE_CODE(node) != MODIFY_EXPR) return;
  tree flag = TREE_OPERAND(node, 0);
  tree chain = TREE_OPERAND(node, 1);
  const tree_code code = TREE_CODE(chain);
  const bool is_or = code == TRUTH_OR_EXPR || code == TRUTH_ORIF_EXPR;
  if ((!is_or && code != TRUTH_AND_EXPR && code != TRUTH_ANDIF_EXPR) || TREE_SIDE_EFFECTS(chain) ||
      !DECL_P(INDIRECT_REF_P(flag) ? TREE_OPERAND(flag, 0) : flag))
    return;
  tree test = without_operand(chain, code, flag);
  if (!test) return;
  Block block(EXPR_LOCATION(node));
  block.run_if(is_or ? test : invert_truthvalue(test),
               assignment(flag, constant_boolean_node(is_or, TREE_TYPE(flag))));
  node = block.finish();
}

// `norm2` is `sqrt(sum) * scale`, and rescales its sum at each element that is the largest so far.
// Instead, the elements whose squares might overflow get a second sum, with a fixed scale.
void rewrite_norm(tree scale, tree sum, std::span<tree* const> later) {
  tree* step = nullptr;
  const auto nest = std::ranges::find_if(later, [&](tree* statement) {
    return step = find_node(statement, [&](tree candidate) {
             return TREE_CODE(candidate) == COND_EXPR &&
                    TREE_CODE(COND_EXPR_COND(candidate)) == GT_EXPR &&
                    TREE_OPERAND(COND_EXPR_COND(candidate), 1) == scale;
           });
  });
  if (!step || TREE_CODE(**nest) != BIND_EXPR) return;
  tree type = TREE_TYPE(sum);
  const auto power_of_two = [&](int eighths_of_range) {
    REAL_VALUE_TYPE value;
    real_ldexp(&value, &dconst1, REAL_MODE_FORMAT(TYPE_MODE(type))->emax / 8 * eighths_of_range);
    return build_real(type, value);
  };
  const auto shrunk = [&](tree x) {
    return build1(PAREN_EXPR, type, build2(MULT_EXPR, type, x, power_of_two(-5)));
  };
  const auto add_square = [&](tree total, tree x) {
    return assignment(total,
                      build2(PLUS_EXPR, type, total, build2(MULT_EXPR, type, x, unshare_expr(x))));
  };
  Block block(EXPR_LOCATION(*step));
  tree large = block.variable(type);
  tree element = TREE_OPERAND(COND_EXPR_COND(*step), 0);
  TREE_OPERAND(COND_EXPR_COND(*step), 1) = power_of_two(2);
  COND_EXPR_THEN(*step) = add_square(large, shrunk(element));
  COND_EXPR_ELSE(*step) = add_square(sum, element);
  block.run(assignment(large, build_zero_cst(type)));
  block.run(**nest);
  tree has_large = build2(NE_EXPR, boolean_type_node, large, build_zero_cst(type));
  block.run_if(has_large, assignment(sum, build2(PLUS_EXPR, type, large, shrunk(shrunk(sum)))));
  block.run_if(has_large, assignment(scale, power_of_two(5)));
  **nest = block.finish();
}

void rewrite_norms(tree node) {
  const Statements all = statements_of(node);
  for (std::size_t i = 0; i + 1 < all.size(); i++)
    if (assigns(*all[i], "scale.") && assigns(*all[i + 1], "val."))
      rewrite_norm(TREE_OPERAND(*all[i], 0), TREE_OPERAND(*all[i + 1], 0),
                   std::span(all).subspan(i));
}

bool calls(tree node, built_in_function builtin) {
  tree call = tree_strip_nop_conversions(node);
  tree callee = TREE_CODE(call) == CALL_EXPR ? get_callee_fndecl(call) : NULL_TREE;
  return callee && fndecl_built_in_p(callee, builtin);
}

// The descriptor in `descriptor.data`, or null.
tree owner_of_data(tree node) {
  tree place = tree_strip_nop_conversions(node);
  const bool is_data = TREE_CODE(place) == COMPONENT_REF &&
                       is_descriptor(TREE_TYPE(TREE_OPERAND(place, 0))) &&
                       TREE_OPERAND(place, 1) == TYPE_FIELDS(TREE_TYPE(TREE_OPERAND(place, 0)));
  return is_data ? TREE_OPERAND(place, 0) : NULL_TREE;
}

tree bytes_in(tree descriptor) {
  tree bytes = fold_convert(sizetype, element_bytes_of(descriptor));
  for (const auto& [stride, lower, upper] : dimensions_of(descriptor)) {
    tree type = TREE_TYPE(upper);
    tree extent = fold_build2(PLUS_EXPR, type, fold_build2(MINUS_EXPR, type, upper, lower),
                              build_one_cst(type));
    extent = fold_build2(MAX_EXPR, type, extent, build_zero_cst(type));
    bytes = fold_build2(MULT_EXPR, sizetype, bytes, fold_convert(sizetype, extent));
  }
  return bytes;
}

// `a = cshift(b, 1)` lets the library allocate the result, and goes on with
//
//   differs = a.data == 0; free(a.data); a.data = result.data; if (!differs) compare the shapes
//
// But `a` may be the host's, so a result of the same shape is copied into it.
void keep_storage(tree node) {
  const Statements all = statements_of(node);
  for (std::size_t i = 1; i + 2 < all.size(); i++) {
    tree takes_result = *all[i + 1];
    tree compares = *all[i + 2];
    if (!calls(*all[i], BUILT_IN_FREE) || TREE_CODE(takes_result) != MODIFY_EXPR ||
        TREE_CODE(compares) != COND_EXPR || TREE_CODE(*all[i - 1]) != MODIFY_EXPR ||
        TREE_OPERAND(*all[i - 1], 0) != COND_EXPR_COND(compares))
      continue;
    tree array = owner_of_data(TREE_OPERAND(takes_result, 0));
    tree result = owner_of_data(TREE_OPERAND(takes_result, 1));
    if (!array || !result || !VAR_P(result) || !DECL_ARTIFICIAL(result)) continue;
    Block replace(EXPR_LOCATION(takes_result));
    replace.run(*all[i]);
    replace.run(takes_result);
    Block copy(EXPR_LOCATION(takes_result));
    copy.run(build_call_expr(builtin_decl_explicit(BUILT_IN_MEMCPY), 3,
                             data_of(unshare_expr(array)), data_of(result), bytes_in(result)));
    copy.run(build_call_expr(builtin_decl_explicit(BUILT_IN_FREE), 1, data_of(result)));
    *all[i] = nothing();
    *all[i + 1] = compares;
    *all[i + 2] = build3(COND_EXPR, void_type_node, COND_EXPR_COND(compares), replace.finish(),
                         copy.finish());
  }
}

// The user's variable that holds a descriptor, or null.
tree holder_of(tree place) {
  while (TREE_CODE(place) == COMPONENT_REF || INDIRECT_REF_P(place) || CONVERT_EXPR_P(place))
    place = TREE_OPERAND(place, 0);
  return DECL_P(place) && !DECL_ARTIFICIAL(place) ? place : NULL_TREE;
}

// In `descriptor.data = realloc(...)`, the variable that holds the descriptor.
tree reallocated_variable(tree node) {
  if (TREE_CODE(node) != MODIFY_EXPR || !calls(TREE_OPERAND(node, 1), BUILT_IN_REALLOC))
    return NULL_TREE;
  tree place = owner_of_data(TREE_OPERAND(node, 0));
  return place ? holder_of(place) : NULL_TREE;
}

// The last of the statements that assigns to a place that `is_wanted`, or null.
tree last_assignment(std::span<tree* const> statements,
                     const std::function<bool(tree)>& is_wanted) {
  tree found = NULL_TREE;
  for (const tree* statement : statements)
    if (TREE_CODE(*statement) == MODIFY_EXPR && is_wanted(TREE_OPERAND(*statement, 0)))
      found = *statement;
  return found;
}

// gfortran puts the addresses that it passes into variables first.
std::vector<tree> arguments_of(tree call, std::span<tree* const> earlier) {
  std::vector<tree> arguments;
  for (int i = 0; i < call_expr_nargs(call); i++) {
    tree argument = CALL_EXPR_ARG(call, i);
    tree source = last_assignment(earlier, [&](tree place) { return place == argument; });
    tree address = source ? tree_strip_nop_conversions(TREE_OPERAND(source, 1)) : argument;
    const bool is_fixed = TREE_CODE(address) == PARM_DECL ||
                          (TREE_CODE(address) == ADDR_EXPR && DECL_P(TREE_OPERAND(address, 0)));
    arguments.push_back(is_fixed && source ? TREE_OPERAND(source, 1) : argument);
  }
  return arguments;
}

bool mentions(tree* statement, tree variable) {
  return find_node(statement, [&](tree node) { return node == variable; });
}

// A region that takes a descriptor's address does not get its bounds as arguments.
void remove_unused_arguments(tree call, const Statements& all) {
  for (int i = 0; i < call_expr_nargs(call); i++) {
    tree argument = CALL_EXPR_ARG(call, i);
    if (!VAR_P(argument) || DECL_NAME(argument)) continue;
    Statements users = all;
    std::erase_if(users, [&](tree* statement) { return !mentions(statement, argument); });
    if (users.size() == 1 && TREE_CODE(*users[0]) == MODIFY_EXPR &&
        TREE_OPERAND(*users[0], 0) == argument && !TREE_SIDE_EFFECTS(TREE_OPERAND(*users[0], 1)))
      *users[0] = nothing();
  }
}

bool is_part_of(tree place, tree whole) {
  for (; handled_component_p(place); place = TREE_OPERAND(place, 0))
    if (operand_equal_p(TREE_OPERAND(place, 0), whole)) return true;
  return false;
}

tree runtime_error(location_t location, const std::string& message) {
  const auto literal = [](const std::string& text) {
    return build_string_literal(text.size() + 1, text.c_str());
  };
  tree function = build_fn_decl(
      "_gfortran_runtime_error_at",
      build_varargs_function_type_list(void_type_node, ptr_type_node, ptr_type_node, NULL_TREE));
  TREE_THIS_VOLATILE(function) = 1;
  const std::string place =
      "At line " + std::to_string(LOCATION_LINE(location)) + " of file " + LOCATION_FILE(location);
  return build_call_expr_loc(location, function, 2, literal(place), literal(message));
}

class KernelsRegion {
 public:
  explicit KernelsRegion(tree directive) : directive_(directive) {}

  void rewrite() {
    walk_nodes(&OMP_BODY(directive_), [&](tree& node) {
      note_own_variables(node);
      remove_early_exit(node);
      set_flag_by_test(node);
      rewrite_norms(node);
      forbid_reallocation(node);
      expand_shifts(node);
      return true;
    });
  }

 private:
  void note_own_variables(tree node) {
    if (TREE_CODE(node) == BIND_EXPR)
      for (tree variable = BIND_EXPR_VARS(node); variable; variable = DECL_CHAIN(variable))
        own_.insert(variable);
    if (TREE_CODE(node) == OACC_LOOP)
      for (tree clause = OMP_FOR_CLAUSES(node); clause; clause = OMP_CLAUSE_CHAIN(clause))
        if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_PRIVATE) own_.insert(OMP_CLAUSE_DECL(clause));
  }

  // An assignment to a whole allocatable array has tests of its shape, then `goto done; differs:
  // reallocate; done:`.  The device cannot do that to an array of the host's, and while it might,
  // no bound or address is known ahead.
  void forbid_reallocation(tree node) const {
    const Statements all = statements_of(node);
    const auto skip = std::ranges::adjacent_find(all, [&](const tree* a, const tree* b) {
      return TREE_CODE(*a) == GOTO_EXPR && TREE_CODE(*b) == LABEL_EXPR &&
             TREE_CODE(*all.back()) == LABEL_EXPR && DECL_ARTIFICIAL(GOTO_DESTINATION(*a)) &&
             GOTO_DESTINATION(*a) == LABEL_EXPR_LABEL(*all.back());
    });
    if (skip == all.end() || skip + 2 == all.end()) return;
    const std::span reallocation(skip + 2, all.end() - 1);
    for (tree* statement : reallocation) {
      const tree* growth = find_node(statement, reallocated_variable);
      if (!growth || own_.contains(reallocated_variable(*growth))) continue;
      tree error = refusal(*growth, reallocated_variable(*growth));
      for (tree* other : reallocation) *other = other == statement ? error : nothing();
      return;
    }
  }

  tree refusal(tree statement, tree variable) const {
    return runtime_error(EXPR_LOC_OR_LOC(statement, EXPR_LOCATION(directive_)),
                         std::string("An assignment in a kernels region cannot allocate '") +
                             IDENTIFIER_POINTER(DECL_NAME(variable)) + "' or change its shape");
  }

  void expand_shifts(tree node) const {
    const Statements all = statements_of(node);
    for (std::size_t i = 0; i < all.size(); i++)
      if (TREE_CODE(*all[i]) == CALL_EXPR) expand_shift(all, i);
  }

  // The result is a section, a temporary with or without storage, or a copy of the descriptor of
  // an allocatable array, which then takes the storage as `keep_storage` describes.
  void expand_shift(const Statements& all, std::size_t position) const {
    tree call = *all[position];
    const auto earlier = std::span(all).first(position);
    const std::optional<Shift> shift = Shift::of(call, arguments_of(call, earlier));
    if (!shift) return;
    tree result = shift->result();
    tree storage =
        last_assignment(earlier, [&](tree place) { return owner_of_data(place) == result; });
    if (!storage) return;
    Block block(EXPR_LOC_OR_LOC(storage, EXPR_LOCATION(directive_)));
    if (is_named(result, "atmp.") || is_named(result, "parm.")) {
      if (integer_zerop(TREE_OPERAND(storage, 1))) shift->allocate_result(block);
      shift->store_in(result, block);
    } else {
      tree copy = last_assignment(earlier, [&](tree place) { return place == result; });
      tree array = copy ? TREE_OPERAND(copy, 1) : NULL_TREE;
      tree variable = array ? holder_of(array) : NULL_TREE;
      const auto frees_array = [&](const tree* statement) {
        tree freed = calls(*statement, BUILT_IN_FREE)
                         ? owner_of_data(CALL_EXPR_ARG(tree_strip_nop_conversions(*statement), 0))
                         : NULL_TREE;
        return freed && operand_equal_p(freed, array);
      };
      if (!variable || own_.contains(variable) || std::ranges::none_of(all, frees_array)) return;
      for (tree* statement : all) {
        const bool changes_descriptor =
            TREE_CODE(*statement) == MODIFY_EXPR && is_part_of(TREE_OPERAND(*statement, 0), array);
        if (changes_descriptor || mentions(statement, result) || frees_array(statement))
          *statement = nothing();
      }
      block.run_if(shift->does_not_fit(array), refusal(storage, variable));
      shift->store_in(array, block);
    }
    *all[position] = block.finish();
    remove_unused_arguments(call, all);
  }

  tree directive_;
  std::set<tree> own_;
};

void rewrite_extremes(tree* root) {
  walk_nodes(root, [](tree& node) {
    rewrite_extreme_of_nest(node);
    rewrite_extreme_of_line(node);
    return true;
  });
}

}  // namespace

void rewrite_array_statements(tree* body, bool has_plain_loops) {
  if (has_plain_loops) rewrite_extremes(body);
  const auto keep_all_storage = [](tree* root) {
    walk_nodes(root, [](tree& node) { return keep_storage(node), true; });
  };
  if (has_attribute(current_function_decl, "omp declare target")) keep_all_storage(body);
  walk_nodes(body, [&](tree& node) {
    const tree_code code = TREE_CODE(node);
    if (code == OACC_KERNELS) {
      rewrite_extremes(&OMP_BODY(node));
      KernelsRegion(node).rewrite();
    }
    if (code == OACC_PARALLEL || code == OACC_SERIAL || code == OACC_KERNELS || code == OMP_TARGET)
      keep_all_storage(&OMP_BODY(node));
    return code != OACC_KERNELS;
  });
}

}  // namespace gangway::plugin
