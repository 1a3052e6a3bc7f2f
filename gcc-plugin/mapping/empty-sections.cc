// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/mapping/empty-sections.h"

#include "gcc-plugin/gimple/device-queries.h"
#include "gcc-plugin/gimple/emitter.h"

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
void skip_if_empty(Emitter& out, tree clause) {
  tree has_bytes = compare(NE_EXPR, OMP_CLAUSE_SIZE(clause), integer_zero_node);
  OMP_CLAUSE_DECL(clause) =
      build_simple_mem_ref(out.value(null_unless(has_bytes, start_of(out, clause))));
  OMP_CLAUSE_MAP_MAYBE_ZERO_LENGTH_ARRAY_SECTION(clause) = 0;
}

// A prime, as addresses are aligned.
constexpr unsigned stand_in_count = 65521;

// Bytes that are mapped in place of empty arrays.  All of a program's files share them.
tree stand_in(tree index, tree type) {
  tree name = get_identifier("__gangway_empty_arrays");
  const symtab_node* node = symtab_node::get_for_asmname(name);
  tree bytes = node ? node->decl : NULL_TREE;
  if (!bytes) {
    bytes = build_decl(UNKNOWN_LOCATION, VAR_DECL, name,
                       build_array_type_nelts(char_type_node, stand_in_count + 1));
    SET_DECL_ASSEMBLER_NAME(bytes, name);
    TREE_STATIC(bytes) = TREE_PUBLIC(bytes) = TREE_ADDRESSABLE(bytes) = DECL_COMMON(bytes) = 1;
    DECL_ARTIFICIAL(bytes) = DECL_IGNORED_P(bytes) = 1;
    varpool_node::finalize_decl(bytes);
  }
  return fold_build_pointer_plus(fold_convert(type, build_fold_addr_expr(bytes)), index);
}

// The byte at an empty array's address is another's, so it has to stay as it is.  A construct may
// only find it, if it is present.
void emit_move(Emitter& out, gomp_target* directive, tree data, tree place) {
  tree device =
      out.value(device_number(gimple_omp_target_clauses(directive), is_gimple_omp_oacc(directive)));
  const bool may_stay = is_structured(directive) && !GOMP_MAP_ALWAYS_P(OMP_CLAUSE_MAP_KIND(data));
  out.when(may_stay ? invert_truthvalue(is_present(place, device)) : boolean_true_node, [&] {
    if (!is_map(data, {GOMP_MAP_FORCE_PRESENT, GOMP_MAP_IF_PRESENT}) ||
        !is_gimple_omp_oacc(directive)) {
      tree index =
          size_binop(TRUNC_MOD_EXPR, fold_convert(sizetype, place), size_int(stand_in_count));
      return out.assign(place, stand_in(index, TREE_TYPE(place)));
    }
    // These clauses map nothing, so they have a byte that stays present.
    out.assign(place, stand_in(size_int(stand_in_count), TREE_TYPE(place)));
    out.when(invert_truthvalue(is_present(place, device)), [&] {
      out.run(library_call("acc_create", ptr_type_node, {place, build_one_cst(size_type_node)}));
    });
  });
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
  out.when(both(may_move, is_offloading(gimple_omp_target_clauses(directive))),
           [&] { emit_move(out, directive, data, place); });
  OMP_CLAUSE_DECL(data) = build_simple_mem_ref(place);
  OMP_CLAUSE_SIZE(data) =
      out.value(fold_build3(COND_EXPR, sizetype, compare(EQ_EXPR, place, start),
                            size_binop(MAX_EXPR, bytes, size_one_node), size_one_node));
  const auto pointer = std::ranges::find_if(group, [](tree clause) {
    return is_map(clause,
                  {GOMP_MAP_POINTER, GOMP_MAP_ALWAYS_POINTER, GOMP_MAP_FIRSTPRIVATE_POINTER});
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
    for (const std::vector<tree>& group : groups_of(gimple_omp_target_clauses(directive))) {
      tree data = group.front();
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
