// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/mapping/enclosing-closure.h"

#include "gcc-plugin/gimple/structures.h"
#include "gcc-plugin/gimple/usage.h"

namespace gangway::plugin {
namespace {

class EnclosingClosure {
 public:
  EnclosingClosure(gomp_target* region, tree closure) : region_(region), closure_(closure) {
    name_captured_pointers();
    for (tree clause : clauses_of(region)) {
      tree variable = named_variable(clause);
      if (!variable || !DECL_HAS_VALUE_EXPR_P(variable)) continue;
      if (tree field = field_of(DECL_VALUE_EXPR(variable))) variables_[field] = variable;
    }
  }

  void bypass() {
    if (!can_be_bypassed()) return;
    point_this_at_its_object();
    gimple_seq body = gimple_omp_body(region_);
    for_each_statement(body, [&](gimple* statement) {
      for (unsigned i = 0; i < gimple_num_ops(statement); ++i) {
        if (tree* capture = capture_in(gimple_op_ptr(statement, i))) {
          *capture = variables_.at(field_of(*capture));
          refresh_rhs_code(statement);
        }
      }
      drop_closure_clauses(statement);
    });
    drop_closure_clauses(region_);

    const Usage usage(body);
    for (tree clause : clauses_of(region_)) {
      tree variable = named_variable(clause);
      if (!is_implicitly_private(clause) || !DECL_HAS_VALUE_EXPR_P(variable) ||
          !omp_privatize_by_reference(variable) || !usage.of(variable).pointee.written) {
        continue;
      }
      // What is captured by reference is to be mapped.
      const location_t location = OMP_CLAUSE_LOCATION(clause);
      tree target = build_simple_mem_ref(variable);
      replace_clause(
          region_, clause,
          {build_map_clause(GOMP_MAP_TOFROM, target, TYPE_SIZE_UNIT(TREE_TYPE(target)), location),
           build_map_clause(GOMP_MAP_FIRSTPRIVATE_REFERENCE, variable, size_zero_node, location)});
    }
  }

 private:
  // GCC crashes if the base of an array section is the closure's field, and not its variable.
  void name_captured_pointers() const {
    for (tree clause : clauses_of(region_)) {
      if (!is_map(clause, {GOMP_MAP_FIRSTPRIVATE_POINTER, GOMP_MAP_FIRSTPRIVATE_REFERENCE}))
        continue;
      tree field = field_of(OMP_CLAUSE_DECL(clause));
      if (!field) continue;
      for (tree variable : declared_variables(gimple_body(current_function_decl))) {
        if (!DECL_HAS_VALUE_EXPR_P(variable) || field_of(DECL_VALUE_EXPR(variable)) != field)
          continue;
        OMP_CLAUSE_DECL(clause) = variable;
        OMP_CLAUSE_SET_MAP_KIND(clause, GOMP_MAP_FIRSTPRIVATE_POINTER);
      }
    }
  }

  // For closure->field, the field.
  [[nodiscard]] tree field_of(tree reference) const {
    const bool is_capture = TREE_CODE(reference) == COMPONENT_REF &&
                            !handled_component_p(TREE_OPERAND(reference, 0)) &&
                            root_of(reference) == closure_;
    return is_capture ? TREE_OPERAND(reference, 1) : NULL_TREE;
  }

  [[nodiscard]] tree* capture_in(tree* operand) const {
    while (*operand && EXPR_P(*operand) && !field_of(*operand))
      operand = &TREE_OPERAND(*operand, 0);
    return *operand && field_of(*operand) ? operand : nullptr;
  }

  [[nodiscard]] bool can_be_bypassed() const {
    const auto attaches = [&](tree clause) {
      return is_map(clause, {GOMP_MAP_ATTACH, GOMP_MAP_ATTACH_ZERO_LENGTH_ARRAY_SECTION}) &&
             root_of(OMP_CLAUSE_DECL(clause)) == closure_;
    };
    const auto needs_closure = [&](gimple* statement) {
      for (unsigned i = 0; i < gimple_num_ops(statement); ++i) {
        if (root_of(gimple_op(statement, i)) != closure_) continue;
        const tree* capture = capture_in(gimple_op_ptr(statement, i));
        if (!capture || !variables_.contains(field_of(*capture))) return true;
      }
      return false;
    };
    return std::ranges::none_of(clauses_of(region_), attaches) &&
           !any_statement(gimple_omp_body(region_), needs_closure);
  }

  // GCC ties a mapped *this to the closure's pointer.  The variable `this` only looks it up, which
  // libgomp does before it maps anything.
  void point_this_at_its_object() const {
    for (tree clause : clauses_of(region_)) {
      if (!is_map(clause, {GOMP_MAP_ALWAYS_POINTER})) continue;
      const auto found = variables_.find(field_of(OMP_CLAUSE_DECL(clause)));
      if (found == variables_.end() || !is_this(found->second)) continue;
      const auto names_it = [&](tree other) {
        return other && named_variable(other) == found->second;
      };
      std::unordered_set<tree> lookup;
      for (tree other : clauses_of(region_)) {
        if (names_it(other) || (is_lookup(other) && names_it(OMP_CLAUSE_CHAIN(other))))
          lookup.insert(other);
      }
      remove_clauses(gimple_omp_target_clauses_ptr(region_),
                     [&](tree other) { return lookup.contains(other); });
      OMP_CLAUSE_SET_MAP_KIND(clause, GOMP_MAP_FIRSTPRIVATE_POINTER);
      OMP_CLAUSE_DECL(clause) = found->second;
    }
  }

  void drop_closure_clauses(gimple* directive) const {
    tree* chain = clause_chain(directive);
    if (!chain) return;
    remove_clauses(chain, [&](tree clause) {
      tree item = OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP ? root_of(OMP_CLAUSE_DECL(clause))
                                                            : named_variable(clause);
      return item == closure_;
    });
  }

  gomp_target* region_;
  tree closure_;
  std::unordered_map<tree, tree> variables_;  // by field
};

}  // namespace

void bypass_closure(gomp_target* region, tree closure) {
  EnclosingClosure(region, closure).bypass();
}

}  // namespace gangway::plugin
