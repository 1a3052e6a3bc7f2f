// SPDX-License-Identifier: GPL-3.0-or-later
// GCC keeps the candidates and their scores to itself, so it makes the choice, while the target
// hook that describes the machine answers for the device.
#include "gcc-plugin/clone/variants.h"

#include "gcc-plugin/function-pass.h"
#include "gcc-plugin/gcc-versions.h"

namespace gangway::plugin {
namespace {

// GCC answers for kind(host) and kind(nohost) without the hook, so they are respelled.
constexpr std::string_view respelled = "gangway ";

int device_has(omp_device_kind_arch_isa trait, const char* property) {
  const std::string_view name = property;
  switch (trait) {
    case omp_device_kind: return name == "gpu" || name == std::string(respelled) + "nohost";
    case omp_device_arch: return name == "nvptx" || name == "nvptx64";
    case omp_device_isa: return name == "sm_70";
  }
  return 0;
}

void respell_kinds(tree selector, std::deque<Override<tree>>& changes) {
  for (tree kind = device_kinds(selector); kind; kind = TREE_CHAIN(kind)) {
    tree& written = kind_name(kind);
    const bool is_string = TREE_CODE(written) == STRING_CST;
    const std::string name = is_string ? TREE_STRING_POINTER(written) : IDENTIFIER_POINTER(written);
    if (name != "host" && name != "nohost") continue;
    const std::string other = std::string(respelled) + name;
    const unsigned length = other.size() + (lang_GNU_Fortran() ? 0 : 1);
    changes.emplace_back(
        written, is_string ? build_string(length, other.c_str()) : get_identifier(other.c_str()));
  }
}

// Its references are the base function and then the candidates.
cgraph_node* placeholder_node(tree callee) {
  cgraph_node* node = callee ? cgraph_node::get(callee) : nullptr;
  return node && is_variant_placeholder(*node) ? node : nullptr;
}

tree refer_to_candidates(gimple_stmt_iterator* at, bool* /*handled*/, walk_stmt_info* /*walk*/) {
  const auto* call = dyn_cast<gcall*>(gsi_stmt(*at));
  cgraph_node* placeholder = call ? placeholder_node(gimple_call_fndecl(call)) : nullptr;
  ipa_ref* candidate = nullptr;
  for (unsigned i = 0; placeholder && placeholder->iterate_reference(i, candidate); i++) {
    auto* function = as_a<cgraph_node*>(candidate->referred);
    cgraph_node::get(current_function_decl)->create_reference(function, IPA_REF_ADDR);
    function->mark_address_taken();  // or GCC would think that it knows all the callers
  }
  return NULL_TREE;
}

}  // namespace

opt_pass* make_variant_keeping_pass() {
  return new FunctionPass("*gangway_variants", [](function* body) {
    walk_stmt_info walk{};
    if (flag_openmp) walk_gimple_seq(gimple_body(body->decl), refer_to_candidates, nullptr, &walk);
    return 0;
  });
}

tree device_variant(tree callee) {
  cgraph_node* placeholder = placeholder_node(callee);
  if (!placeholder) return callee;
  ipa_ref* first = nullptr;
  tree base = placeholder->iterate_reference(0, first)->referred->decl;

  std::deque<Override<tree>> changes;
  for (tree attribute = DECL_ATTRIBUTES(base);
       (attribute = lookup_attribute("omp declare variant base", attribute));
       attribute = TREE_CHAIN(attribute))
    respell_kinds(TREE_VALUE(TREE_VALUE(attribute)), changes);
  const Override machine(targetm.omp.device_kind_arch_isa, device_has);
  cfun->after_inlining = true;
  tree chosen = resolve_variant(callee);
  cfun->after_inlining = false;
  return chosen == callee ? base : chosen;
}

}  // namespace gangway::plugin
