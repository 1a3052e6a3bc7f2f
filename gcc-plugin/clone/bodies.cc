// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/clone/bodies.h"

#include "gcc-plugin/clone/host-pointers.h"
#include "gcc-plugin/clone/scalar-passes.h"
#include "gcc-plugin/gcc-versions.h"
#include "gcc-plugin/markers.h"

namespace gangway::plugin {
namespace {

// Inlining here lets GCC turn closures, iterators and descriptors into registers.  Larger functions
// are left to the IR's inliner, which sees the whole program.  The sizes are GCC's estimates.
constexpr int largest_inlined_callee = 300;
constexpr int largest_growth = 6000;
// Optimisation finds the targets of indirect calls, which the next round inlines.
constexpr int inlining_rounds = 3;

cgraph_node* clone(cgraph_node& original) {
  // A region's attributes forbid copies, and would send the copy through GCC's offload passes.
  const Override attributes(DECL_ATTRIBUTES(original.decl), NULL_TREE);
  cgraph_node* node =
      original.create_version_clone_with_body(vNULL, nullptr, nullptr, nullptr, nullptr, "gangway");
  if (!node) return nullptr;
  set_decl_built_in_function(node->decl, NOT_BUILT_IN, 0);
  DECL_FUNCTION_SPECIFIC_OPTIMIZATION(node->decl) = device_options(original.decl);
  return node;
}

int current_size() {
  int size = 0;
  basic_block block = nullptr;
  FOR_EACH_BB_FN(block, cfun) size += estimate_num_insns_seq(bb_seq(block), &eni_size_weights);
  return size;
}

// The levels that a routine's loops may use, and who shares its storage, belong to the function.
bool has_parallel_structure() {
  return std::ranges::any_of(calls_in(cfun), [](const gcall* call) {
    const std::optional<Marker> marker = marker_of(call);
    return marker == Marker::loop_begin || marker == Marker::storage;
  });
}

bool is_replaceable(tree decl) { return DECL_WEAK(decl) && !DECL_COMDAT(decl); }

void inline_calls(const std::vector<std::pair<gcall*, cgraph_node*>>& calls) {
  run_as_pass([&] {
    for (const auto& [call, callee] : calls) {
      gimple_call_set_fndecl(call, callee->decl);
      update_stmt(call);
    }
    cgraph_edge::rebuild_edges();
    cgraph_node* caller = cgraph_node::get(current_function_decl);
    caller->remove_all_references();  // the inliner does not keep them up
    for (const auto& [call, callee] : calls) {
      cgraph_edge* edge = caller->get_edge(call);
      edge->inline_failed = CIF_OK;
      copy_inlined_callee(edge);
    }
    return optimize_inline_calls(current_function_decl);
  });
}

}  // namespace

cgraph_node* definition_of(tree decl) {
  cgraph_node* node = cgraph_node::get(decl);
  // An ifunc is an alias of its resolver, which chooses among the host's processors.
  if (node) node = node->ifunc_resolver ? nullptr : node->ultimate_alias_target();
  if (!node || !(node->has_gimple_body_p() || node->thunk)) return nullptr;
  // The C library's inline versions of its functions, _FORTIFY_SOURCE's too, use its internals.
  if (DECL_EXTERNAL(node->decl) && fndecl_built_in_p(node->decl)) return nullptr;
  return has_attribute(node->decl, "omp declare target host") ? nullptr : node;
}

DeviceBodies::~DeviceBodies() {
  for (const auto& [key, copy] : copies_)
    if (copy.node) copy.node->remove();
}

tree DeviceBodies::body(cgraph_node& original, Expansion expansion) {
  const cgraph_node* node = copy(original, expansion).node;
  return node ? node->decl : NULL_TREE;
}

bool DeviceBodies::has_copy(const cgraph_node& original) const {
  return copies_.contains({DECL_UID(original.decl), Expansion::lowered});
}

const DeviceBodies::Copy& DeviceBodies::copy(cgraph_node& original, Expansion expansion) {
  const auto [entry, is_new] = copies_.try_emplace({DECL_UID(original.decl), expansion});
  Copy& copy = entry->second;
  if (!is_new) return copy;
  // The host's copy gets the warnings.
  const Override quiet(warnings_are_inhibited(), true);
  copy.node = clone(original);
  if (!copy.node) return copy;

  const CurrentFunction scope(copy.node->decl);
  prepare_for_device(expansion);
  for (int round = 0; round < inlining_rounds; round++) {
    const auto calls = choose_calls_to_inline();
    if (calls.empty() && round > 0) break;
    if (!calls.empty()) inline_calls(calls);
    do run_scalar_passes();
    while (unmark_known_pointers());
  }
  cgraph_edge::rebuild_edges();
  free_dominance_info(CDI_DOMINATORS);
  free_dominance_info(CDI_POST_DOMINATORS);
  copy.size = has_attribute(original.decl, "always_inline") ? 0 : current_size();
  copy.may_be_inlined = !has_attribute(original.decl, "noinline") &&
                        !is_replaceable(original.decl) && !has_parallel_structure() &&
                        tree_inlinable_function_p(copy.node->decl);
  return copy;
}

std::vector<std::pair<gcall*, cgraph_node*>> DeviceBodies::choose_calls_to_inline() {
  std::vector<std::pair<gcall*, cgraph_node*>> chosen;
  int growth = 0;
  for (gcall* call : calls_in(cfun)) {
    tree named = gimple_call_fndecl(call);
    cgraph_node* original = named ? definition_of(named) : nullptr;
    if (!original || original->thunk) continue;
    const Copy& callee = copy(*original, Expansion::lowered);
    if (!callee.may_be_inlined || callee.size > largest_inlined_callee ||
        opts_for_fn(callee.node->decl) != opts_for_fn(current_function_decl))
      continue;
    const int added = callee.size - estimate_num_insns(call, &eni_size_weights);
    if (added > 0 && growth + added > largest_growth) continue;
    growth += std::max(added, 0);
    chosen.emplace_back(call, callee.node);
  }
  return chosen;
}

}  // namespace gangway::plugin
