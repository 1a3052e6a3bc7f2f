// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/mapping/constructed-variables.h"

#include "gcc-plugin/gimple/emitter.h"
#include "gcc-plugin/gimple/statements.h"
#include "gcc-plugin/gimple/usage.h"
#include "nvptx-target/image/registration.h"

namespace gangway::plugin {
namespace {

bool is_declared_here(tree variable) {
  return VAR_P(variable) && TREE_STATIC(variable) && !DECL_EXTERNAL(variable) &&
         !TREE_READONLY(variable) && has_attribute(variable, "omp declare target");
}

// A unit that only defines variables may be linked without the registration object.
void announce(Emitter& out, tree variable) {
  mark_addressable(variable);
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
  const auto may_be_constructed = [](const auto& entry) {
    const Access& access = entry.second.itself;
    return is_declared_here(entry.first) && (access.written || access.escapes);
  };
  const auto calls_device_function = [](gimple* statement) {
    tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
    return callee && has_attribute(callee, "omp declare target block");
  };
  if (const Usage usage(body); std::ranges::none_of(usage.all(), may_be_constructed) &&
                               !any_statement(body, calls_device_function))
    return;

  // A constructor may set other variables too.
  const Temporaries temporaries(outermost);
  const auto announcements = [] {
    Emitter out(DECL_SOURCE_LOCATION(current_function_decl));
    varpool_node* node = nullptr;
    FOR_EACH_DEFINED_VARIABLE(node) {
      if (is_declared_here(node->decl)) announce(out, node->decl);
    }
    return out.take();
  };
  prepend(outermost, announcements());
  gimple_bind_add_seq(outermost, announcements());
}

}  // namespace gangway::plugin
