// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/mapping/declared-allocatables.h"

#include "gcc-plugin/gimple/device-queries.h"
#include "gcc-plugin/gimple/structures.h"
#include "gcc-plugin/gimple/usage.h"
#include "nvptx-target/image/registration.h"

namespace gangway::plugin {
namespace {

bool is_declared_allocatable(tree variable) {
  return variable && is_global_var(variable) && is_declared_on_device(variable) &&
         !has_attribute(variable, "omp declare target link") && is_allocatable(variable);
}

tree watching(tree descriptor) {
  return library_call(GANGWAY_ALLOCATABLE_HOOK, void_type_node,
                      {build_fold_addr_expr(descriptor), DECL_SIZE_UNIT(descriptor)});
}

// No directive need name an array that only routines use.
void watch_at_start(gbind* body) {
  const Usage usage(body);
  const Temporaries temporaries(body);
  Emitter out(DECL_SOURCE_LOCATION(current_function_decl));
  for (const auto& [variable, use] : usage.all())
    if (use.itself.may_change() && is_declared_allocatable(variable)) out.run(watching(variable));
  prepend(body, out.take());
}

void watch(Emitter& out, gomp_target* directive, tree clause) {
  out.when(is_offloading(gimple_omp_target_clauses(directive)),
           [&] { out.run(watching(named_variable(clause))); });
  // libgomp 12 aborts if asked to enter such a descriptor.
  tree pointer = OMP_CLAUSE_CHAIN(clause);
  if (gimple_omp_target_kind(directive) == GF_OMP_TARGET_KIND_OACC_ENTER_DATA &&
      is_map(pointer, {GOMP_MAP_POINTER}))
    remove_clauses(clause_chain(directive),
                   [&](tree other) { return other == clause || other == pointer; });
}

}  // namespace

void watch_declared_allocatables(gimple_seq* body) {
  if (!lang_GNU_Fortran() || !flag_openacc) return;
  if (!has_attribute(current_function_decl, "omp declare target"))
    watch_at_start(gimple_seq_first_stmt_as_a_bind(*body));
  emit_before_directives(body, [](Emitter& out, gomp_target* directive) {
    if (!is_gimple_omp_oacc(directive)) return;
    for (tree clause : clauses_of(directive))
      if (is_map(clause, {GOMP_MAP_TO_PSET}) && is_declared_allocatable(named_variable(clause)))
        watch(out, directive, clause);
  });
}

}  // namespace gangway::plugin
