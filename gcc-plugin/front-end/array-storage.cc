// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/array-storage.h"

#include "gcc-plugin/front-end/expansions.h"
#include "gcc-plugin/front-end/shifts.h"
#include "gcc-plugin/gimple/structures.h"
#include "gcc-plugin/trees.h"

namespace gangway::plugin {
namespace {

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

// The value that some statements give a place, in terms of what they start from; null unless each
// step of the way is assigned just once.
tree value_given(tree* statements, tree place) {
  tree value = unshare_expr(place);
  bool is_known = true;
  walk_nodes(&value, [&](tree& part) {
    std::vector<tree> sources;
    walk_nodes(statements, [&](tree& node) {
      if (TREE_CODE(node) == MODIFY_EXPR && operand_equal_p(TREE_OPERAND(node, 0), part))
        sources.push_back(TREE_OPERAND(node, 1));
      return true;
    });
    if (sources.empty()) return true;
    tree source = sources.size() == 1 ? value_given(statements, sources.front()) : NULL_TREE;
    is_known &= source != NULL_TREE;
    part = source ?: part;
    return false;
  });
  return is_known ? value : NULL_TREE;
}

// For an `if` that reallocates a vector, has it compare the size with the new one.
bool compare_with_new_size(tree test) {
  if (TREE_CODE(test) != COND_EXPR) return false;
  const tree* growth = find_node(&COND_EXPR_THEN(test), [](tree node) {
    return TREE_CODE(node) == MODIFY_EXPR && calls(TREE_OPERAND(node, 1), BUILT_IN_MALLOC);
  });
  tree array = growth ? owner_of_data(TREE_OPERAND(*growth, 0)) : NULL_TREE;
  if (!array || dimensions_of(array).size() != 1) return false;
  const ArrayDimension bounds = dimensions_of(array).front();
  if (tree size = value_given(&COND_EXPR_THEN(test), bounds.upper))
    COND_EXPR_COND(test) = compare(NE_EXPR, extent_of(bounds), size);
  return true;
}

// `x = matmul(a, v)` is `if (allocated(x)) if (size(x) /= columns) reallocate(x(rows))`, a label,
// `x = 0` and loops.  The test should be of the rows.
void keep_storage_of_product(tree node) {
  const auto is_matmul_loop = [](tree inner) {
    return assigns(inner, "__var_") && name_in_source(TREE_OPERAND(inner, 0)).ends_with("_do");
  };
  const Statements all = statements_of(node);
  for (std::size_t i = 0; i + 3 < all.size(); i++) {
    if (TREE_CODE(*all[i]) != COND_EXPR || TREE_CODE(COND_EXPR_COND(*all[i])) != NE_EXPR ||
        !owner_of_data(TREE_OPERAND(COND_EXPR_COND(*all[i]), 0)) ||
        !find_node(all[i + 3], is_matmul_loop))
      continue;
    find_node(&COND_EXPR_THEN(*all[i]), compare_with_new_size);
  }
}

// The user's variable that holds a descriptor, or null.
tree variable_holding(tree place) {
  while (TREE_CODE(place) == COMPONENT_REF || INDIRECT_REF_P(place) || CONVERT_EXPR_P(place))
    place = TREE_OPERAND(place, 0);
  return DECL_P(place) && !DECL_ARTIFICIAL(place) ? place : NULL_TREE;
}

// In `descriptor.data = realloc(...)`, the variable that holds the descriptor.
tree reallocated_variable(tree node) {
  if (TREE_CODE(node) != MODIFY_EXPR || !calls(TREE_OPERAND(node, 1), BUILT_IN_REALLOC))
    return NULL_TREE;
  tree place = owner_of_data(TREE_OPERAND(node, 0));
  return place ? variable_holding(place) : NULL_TREE;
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

// A region that takes a descriptor's address does not get its bounds as arguments.
void remove_unused_arguments(tree call, const Statements& all) {
  for (int i = 0; i < call_expr_nargs(call); i++) {
    tree argument = CALL_EXPR_ARG(call, i);
    if (!VAR_P(argument) || DECL_NAME(argument)) continue;
    Statements users = all;
    std::erase_if(users, [&](tree* statement) { return !mentions(*statement, argument); });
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

class KernelsRegion {
 public:
  explicit KernelsRegion(tree directive) : directive_(directive) {}

  void rewrite() {
    walk_nodes(&OMP_BODY(directive_), [&](tree& node) {
      note_own_variables(node);
      forbid_reallocation(node);
      if (clears_bounds(node)) node = nothing();
      expand_shifts(node);
      return true;
    });
  }

 private:
  void note_own_variables(tree node) {
    for (tree variable : declared_by(node)) own_.insert(variable);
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

  // Ahead of that, GCC 14 gives the array no elements if it is not allocated.
  [[nodiscard]] bool clears_bounds(tree node) const {
    tree test = TREE_CODE(node) == COND_EXPR ? COND_EXPR_COND(node) : NULL_TREE;
    tree array =
        test && TREE_CODE(test) == EQ_EXPR ? owner_of_data(TREE_OPERAND(test, 0)) : NULL_TREE;
    if (!array || !variable_holding(array) || own_.contains(variable_holding(array))) return false;
    const Statements all = statements_of(COND_EXPR_THEN(node));
    return !all.empty() && std::ranges::all_of(all, [&](const tree* statement) {
      return TREE_CODE(*statement) == MODIFY_EXPR &&
             is_part_of(TREE_OPERAND(*statement, 0), array) &&
             TREE_CODE(TREE_OPERAND(*statement, 1)) == INTEGER_CST;
    });
  }

  tree refusal(tree statement, tree variable) const {
    return fortran_error(EXPR_LOC_OR_LOC(statement, EXPR_LOCATION(directive_)),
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
      tree variable = array ? variable_holding(array) : NULL_TREE;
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
        if (changes_descriptor || mentions(*statement, result) || frees_array(statement))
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

}  // namespace

void keep_array_storage(tree* root) {
  walk_nodes(root, [](tree& node) {
    keep_storage(node);
    keep_storage_of_product(node);
    return true;
  });
}

void forbid_reallocations(tree directive) { KernelsRegion(directive).rewrite(); }

}  // namespace gangway::plugin
