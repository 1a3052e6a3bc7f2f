// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/mapping/empty-sections.h"

#include "gcc-plugin/gimple/device-queries.h"
#include "gcc-plugin/gimple/structures.h"

namespace gangway::plugin {
namespace {

bool may_be_empty(tree clause) {
  return (maps_data(clause) || is_map(clause, {GOMP_MAP_RELEASE, GOMP_MAP_DELETE})) &&
         !DECL_P(OMP_CLAUSE_DECL(clause)) && OMP_CLAUSE_SIZE(clause) &&
         !integer_nonzerop(OMP_CLAUSE_SIZE(clause));
}

bool is_structured(gomp_target* directive) {
  return is_offloaded(directive) || gimple_omp_body(directive) != nullptr;
}

tree start_of(Emitter& out, tree clause) {
  return out.value(build_fold_addr_expr(unshare_expr(OMP_CLAUSE_DECL(clause))));
}

// OpenACC's other directives do not know the kind of entry that C and C++ have for this.
void skip_if_empty(Emitter& out, tree clause) {
  tree has_bytes = compare(NE_EXPR, OMP_CLAUSE_SIZE(clause), integer_zero_node);
  OMP_CLAUSE_DECL(clause) =
      build_simple_mem_ref(out.value(null_unless(has_bytes, start_of(out, clause))));
  OMP_CLAUSE_MAP_MAYBE_ZERO_LENGTH_ARRAY_SECTION(clause) = 0;
}

// Gives the clause one byte in place of none, if `condition` holds.
void take_one_byte(Emitter& out, tree clause, tree condition) {
  tree bytes = fold_convert(sizetype, OMP_CLAUSE_SIZE(clause));
  OMP_CLAUSE_SIZE(clause) = out.value(
      fold_build3(COND_EXPR, sizetype, both(compare(EQ_EXPR, bytes, size_zero_node), condition),
                  size_one_node, bytes));
}

void repair_array(Emitter& out, gomp_target* directive, const std::vector<tree>& group) {
  tree data = group.front();
  tree last = group.back();
  const auto names_allocatable = [](tree clause) {
    return named_variable(clause) && is_allocatable(named_variable(clause));
  };
  tree pointer =
      group.size() == 2 && is_map(last, {GOMP_MAP_POINTER}) ? named_variable(last) : NULL_TREE;
  if (std::ranges::any_of(group, names_allocatable)) {
    take_one_byte(out, data, boolean_true_node);
  } else if (is_structured(directive) && pointer && POINTER_TYPE_P(TREE_TYPE(pointer)) &&
             !is_optional(pointer)) {
    // No one can tell that its pointer is null.
    OMP_CLAUSE_MAP_MAYBE_ZERO_LENGTH_ARRAY_SECTION(data) = 1;
    OMP_CLAUSE_SET_MAP_KIND(last, GOMP_MAP_POINTER_TO_ZERO_LENGTH_ARRAY_SECTION);
  } else if (!is_structured(directive) || group.size() > 1) {
    // It may be such an allocatable by another name.
    tree clauses = gimple_omp_target_clauses(directive);
    tree start = start_of(out, data);
    tree is_there = both(is_offloading(clauses),
                         is_present(start, device_number(clauses, is_gimple_omp_oacc(directive))));
    take_one_byte(out, data, either(compare(EQ_EXPR, start, null_pointer_node), is_there));
  }
}

}  // namespace

void repair_empty_sections(gimple_seq* body) {
  emit_before_directives(body, [](Emitter& out, gomp_target* directive) {
    if (gimple_omp_target_kind(directive) == GF_OMP_TARGET_KIND_OACC_DECLARE) return;
    for (const std::vector<tree>& group : groups_of(gimple_omp_target_clauses(directive))) {
      tree data = group.front();
      if (!may_be_empty(data)) continue;
      if (!OMP_CLAUSE_MAP_MAYBE_ZERO_LENGTH_ARRAY_SECTION(data)) {
        if (lang_GNU_Fortran()) repair_array(out, directive, group);
      } else if (is_gimple_omp_oacc(directive) && !is_structured(directive)) {
        skip_if_empty(out, data);
      }
    }
  });
}

}  // namespace gangway::plugin
