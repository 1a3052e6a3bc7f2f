// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/mapping/empty-sections.h"

#include "gcc-plugin/gimple/device-queries.h"
#include "gcc-plugin/gimple/emitter.h"
#include "nvptx-target/image/registration.h"

namespace gangway::plugin {
namespace {

// Those of the current function, by clause.
std::unordered_map<tree, tree> plain_biases;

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
void skip_if_empty(Emitter& out, tree clause, tree bytes = NULL_TREE) {
  tree has_bytes = compare(NE_EXPR, bytes ?: OMP_CLAUSE_SIZE(clause), integer_zero_node);
  OMP_CLAUSE_DECL(clause) =
      build_simple_mem_ref(out.value(null_unless(has_bytes, start_of(out, clause))));
  OMP_CLAUSE_MAP_MAYBE_ZERO_LENGTH_ARRAY_SECTION(clause) = 0;
}

image::StandIn stand_in_for(gomp_target* directive, tree data) {
  if (!is_structured(directive) || GOMP_MAP_ALWAYS_P(OMP_CLAUSE_MAP_KIND(data)))
    return image::StandIn::always;
  const bool only_finds =
      is_gimple_omp_oacc(directive) && is_map(data, {GOMP_MAP_FORCE_PRESENT, GOMP_MAP_IF_PRESENT});
  return only_finds ? image::StandIn::present : image::StandIn::if_absent;
}

// If the array is empty, or absent under `no_create`.  Its pointer stays set, for `allocated`,
// `associated` and `present`.
void map_stand_in(Emitter& out, gomp_target* directive, const std::vector<tree>& group) {
  tree data = group.front();
  tree start = start_of(out, data);
  tree place = create_tmp_var(TREE_TYPE(start));
  out.assign(place, start);
  tree bytes = fold_convert(sizetype, OMP_CLAUSE_SIZE(data));
  tree may_move =
      both(is_map(data, {GOMP_MAP_IF_PRESENT}) ? boolean_true_node
                                               : compare(EQ_EXPR, bytes, size_zero_node),
           compare(NE_EXPR, start, null_pointer_node));
  tree clauses = gimple_omp_target_clauses(directive);
  out.when(both(may_move, is_offloading(clauses)), [&] {
    out.assign(place, library_call(GANGWAY_STAND_IN_HOOK, ptr_type_node,
                                   {fold_convert(ptr_type_node, start),
                                    int_constant(stand_in_for(directive, data)),
                                    device_number(clauses, is_gimple_omp_oacc(directive))}));
  });
  OMP_CLAUSE_DECL(data) = build_simple_mem_ref(place);
  OMP_CLAUSE_SIZE(data) =
      out.value(fold_build3(COND_EXPR, sizetype, compare(EQ_EXPR, place, start),
                            size_binop(MAX_EXPR, bytes, size_one_node), size_one_node));
  const auto pointer = std::ranges::find_if(group, [](tree clause) {
    return is_map(clause, {GOMP_MAP_POINTER, GOMP_MAP_ALWAYS_POINTER});
  });
  if (pointer == group.end()) return;
  tree& bias = OMP_CLAUSE_SIZE(*pointer);
  plain_biases[*pointer] = bias;
  bias = out.value(
      fold_convert(sizetype, in_long(PLUS_EXPR, bias, in_long(MINUS_EXPR, place, start))));
}

void repair_array(Emitter& out, gomp_target* directive, const std::vector<tree>& group) {
  tree data = group.front();
  tree last = group.back();
  tree pointer =
      group.size() == 2 && is_map(last, {GOMP_MAP_POINTER}) ? named_variable(last) : NULL_TREE;
  if (is_directive(directive, GF_OMP_TARGET_KIND_OACC_UPDATE)) {
    skip_if_empty(out, data);
  } else if (is_structured(directive) && pointer && POINTER_TYPE_P(TREE_TYPE(pointer)) &&
             !is_optional(pointer)) {
    // No one can tell that its pointer is null.  With the flag, GCC would forget that an implicit
    // item may be present in part.
    if (is_implicit(data))
      skip_if_empty(out, data);
    else
      OMP_CLAUSE_MAP_MAYBE_ZERO_LENGTH_ARRAY_SECTION(data) = 1;
    OMP_CLAUSE_SET_MAP_KIND(last, GOMP_MAP_POINTER_TO_ZERO_LENGTH_ARRAY_SECTION);
  } else if (!is_structured(directive) || group.size() > 1) {
    map_stand_in(out, directive, group);
  }
}

}  // namespace

tree plain_bias(tree pointer) {
  const auto found = plain_biases.find(pointer);
  return found == plain_biases.end() ? OMP_CLAUSE_SIZE(pointer) : found->second;
}

void repair_empty_sections(gimple_seq* body) {
  plain_biases.clear();
  emit_before_directives(body, [](Emitter& out, gomp_target* directive) {
    if (gimple_omp_target_kind(directive) == GF_OMP_TARGET_KIND_OACC_DECLARE) return;
    HOST_WIDE_INT members_left = 0;
    for (const std::vector<tree>& group : groups_of(gimple_omp_target_clauses(directive))) {
      tree data = group.front();
      if (is_map(data, {GOMP_MAP_STRUCT})) {
        members_left = tree_to_shwi(OMP_CLAUSE_SIZE(data));
        if (members_left == 1 && !is_structured(directive) &&
            may_be_empty(OMP_CLAUSE_CHAIN(data))) {
          skip_if_empty(out, data, OMP_CLAUSE_SIZE(OMP_CLAUSE_CHAIN(data)));
          skip_if_empty(out, OMP_CLAUSE_CHAIN(data));
        }
        continue;
      }
      // libgomp needs the place of each of a structure's members, unless it passes over them all.
      if (members_left > 0) {
        --members_left;
        OMP_CLAUSE_MAP_MAYBE_ZERO_LENGTH_ARRAY_SECTION(data) = 0;
        continue;
      }
      // libgomp can leave out an array and its pointer, but no descriptor.
      if (is_map(data, {GOMP_MAP_IF_PRESENT}) && group.size() > 2 &&
          is_map(group[1], {GOMP_MAP_TO_PSET}))
        map_stand_in(out, directive, group);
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
