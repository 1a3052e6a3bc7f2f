// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/mapping/constructed-variables.h"

#include "gcc-plugin/gimple/emitter.h"
#include "gcc-plugin/gimple/usage.h"
#include "nvptx-target/image/registration.h"

#include "output.h"

namespace gangway::plugin {
namespace {

// The addresses in a constant initializer are right for the device, and the host's are not.
bool may_be_constructed(tree variable, const Use& use) {
  if (!VAR_P(variable) || !TREE_STATIC(variable) || DECL_EXTERNAL(variable) ||
      TREE_READONLY(variable) || !has_attribute(variable, "omp declare target"))
    return false;
  tree initial = DECL_INITIAL(variable);
  return use.itself.written ||
         (use.itself.escapes && (!initial || compute_reloc_for_constant(initial) == 0));
}

// A unit that only defines variables may be linked without the registration object.
void announce(Emitter& out, tree variable) {
  tree call = library_call(GANGWAY_CONSTRUCTED_HOOK, void_type_node,
                           {build_fold_addr_expr(variable), DECL_SIZE_UNIT(variable)});
  tree hook = get_callee_fndecl(call);
  DECL_WEAK(hook) = 1;
  out.when(compare(NE_EXPR, out.value(build_fold_addr_expr(hook)), null_pointer_node),
           [&] { out.run(call); });
}

}  // namespace

void announce_constructed_variables(gimple_seq body) {
  if (!lang_GNU_CXX() ||
      !name_in_source(current_function_decl).starts_with("__static_initialization_and_destruction"))
    return;
  gbind* outermost = gimple_seq_first_stmt_as_a_bind(body);
  const Usage usage(body);
  const Temporaries temporaries(outermost);
  Emitter out(DECL_SOURCE_LOCATION(current_function_decl));
  for (const auto& [variable, use] : usage.all())
    if (may_be_constructed(variable, use)) announce(out, variable);
  gimple_bind_add_seq(outermost, out.take());
}

}  // namespace gangway::plugin
