// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/outer-sections.h"

#include "gcc-plugin/front-end/expressions.h"
#include "gcc-plugin/front-end/stored-pointers.h"
#include "gcc-plugin/gimple/device-queries.h"
#include "gcc-plugin/gimple/emitter.h"

namespace gangway::plugin {
namespace {

struct Section {
  tree variable;
  tree base;  // the address from which its subscripts count

  [[nodiscard]] bool has_pointer() const {
    return TREE_CODE(TREE_TYPE(variable)) == POINTER_TYPE || refers_to_pointer(variable);
  }
  [[nodiscard]] tree start(tree bias) const {
    return fold_build_pointer_plus(
        fold_convert(build_pointer_type(char_type_node), unshare_expr(base)), bias);
  }
};

// Nothing if GCC knows the section, or if it is a member's.
std::optional<Section> section_of(tree item) {
  tree array = item;
  while (TREE_CODE(array) == ARRAY_REF) array = TREE_OPERAND(array, 0);
  if (VAR_P(array)) {
    const bool is_plain = int_size_in_bytes(TREE_TYPE(array)) >= 0 &&
                          (is_global_var(array) || DECL_CONTEXT(array) == current_function_decl);
    if (array == item || is_plain) return std::nullopt;
    return Section{array, build_fold_addr_expr(array)};
  }
  tree base = handled_component_p(array) ? NULL_TREE : base_pointer(array);
  if (base && reference_of(base)) return Section{reference_of(base), base};
  if (!base || !is_variable(base)) return std::nullopt;
  const bool is_whole = array == item && TREE_CODE(TREE_TYPE(base)) == REFERENCE_TYPE;
  return is_whole ? std::nullopt : std::optional(Section{base, base});
}

// For a pointer with no section, that is as good as no clause.
void drop_present(tree region, tree pointer) {
  remove_clauses(clause_chain(region), [&](tree clause) {
    return is_map(clause, {GOMP_MAP_FORCE_PRESENT}) && named_variable(clause) == pointer;
  });
}

bool has_clause_for(tree region, tree variable) {
  return named_variables(OMP_CLAUSES(region)).contains(variable) ||
         omp_find_clause(OMP_CLAUSES(region), OMP_CLAUSE_DEFAULTMAP);
}

void look_up(tree region, const Section& section, tree bias) {
  const location_t location = EXPR_LOCATION(region);
  tree first = build1(INDIRECT_REF, char_type_node, section.start(bias));
  tree clause = is_openacc(region)
                    ? build_map_clause(GOMP_MAP_IF_PRESENT, first, size_one_node, location)
                    : build_map_clause(GOMP_MAP_ALLOC, first, size_zero_node, location);
  OMP_CLAUSE_MAP_MAYBE_ZERO_LENGTH_ARRAY_SECTION(clause) = !is_openacc(region);
  prepend_clause(clause_chain(region),
                 build_map_clause(GOMP_MAP_FIRSTPRIVATE_POINTER, section.variable, bias, location));
  prepend_clause(clause_chain(region), clause);
}

class Construct {
 public:
  explicit Construct(tree data) : data_(data), out_(EXPR_LOCATION(data)) {}

  // Gives what takes the construct's place.
  tree pass_on() {
    for (tree clause : clauses_in(OMP_CLAUSES(data_))) {
      const auto section = maps_data(clause) ? section_of(OMP_CLAUSE_DECL(clause)) : std::nullopt;
      if (!section) continue;
      tree first = build_fold_addr_expr(OMP_CLAUSE_DECL(clause));
      tree bias = fold_convert(sizetype, in_long(MINUS_EXPR, first, section->base));
      if (section->has_pointer()) {
        // One to the start of a section finds it anyway.
        if (!integer_zerop(bias)) pass_on(*section, bias_at_region(*section, bias));
      } else if (is_openacc(data_) && !omp_find_clause(OMP_CLAUSES(data_), OMP_CLAUSE_IF)) {
        pass_on(*section, out_.value(bias));
      }
    }
    out_.run(data_);
    return out_.finish();
  }

 private:
  // The pointer may have been exchanged for another by then, or moved.
  tree bias_at_region(const Section& section, tree first_bias) {
    keep_controls(data_, out_);
    tree bias = out_.value(fold_build3(COND_EXPR, sizetype, is_offloading(OMP_CLAUSES(data_)),
                                       first_bias, size_zero_node));
    tree device = out_.value(device_number(OMP_CLAUSES(data_), is_openacc(data_)));
    tree is_lost = both(both(compare(NE_EXPR, bias, size_zero_node),
                             compare(NE_EXPR, section.base, out_.value(section.base))),
                        invert_truthvalue(is_present(section.start(bias), device)));
    return build3(COND_EXPR, sizetype, is_lost, size_zero_node, bias);
  }

  void pass_on(const Section& section, tree bias) const {
    for (tree* place : innermost_first(&OMP_BODY(data_), is_compute_construct)) {
      tree region = *place;
      if (is_openacc(region) != is_openacc(data_) || !mentions(OMP_BODY(region), section.variable))
        continue;
      if (section.has_pointer()) drop_present(region, section.variable);
      if (has_clause_for(region, section.variable)) continue;
      Block before(EXPR_LOCATION(region));
      look_up(region, section, before.value(bias));
      before.run(region);
      *place = before.finish();
    }
  }

  tree data_;
  Block out_;
};

}  // namespace

void inherit_sections(tree* body) {
  const auto is_data = [](tree node) {
    return TREE_CODE(node) == OACC_DATA || TREE_CODE(node) == OMP_TARGET_DATA;
  };
  // The innermost clause for a variable holds.
  for (tree* data : innermost_first(body, is_data)) *data = Construct(*data).pass_on();
}

}  // namespace gangway::plugin
