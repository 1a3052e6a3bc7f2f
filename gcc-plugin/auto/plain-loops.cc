// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/auto/plain-loops.h"

#include "gcc-plugin/auto/region-copy.h"
#include "gcc-plugin/clone/scalar-passes.h"
#include "nvptx-target/image/registration.h"

// clang-format off
#include "cfgloop.h"
#include "gimplify-me.h"
#include "tree-into-ssa.h"
// clang-format on

namespace gangway::plugin {
namespace {

// Code that directives have parallelised, or that may run on a device, is left as it is.
bool is_plain_host_code(const cgraph_node& node) {
  tree decl = node.decl;
  return !is_region(decl) && !node.parallelized_function && !DECL_EXTERNAL(decl) &&
         !has_attribute(decl, "omp declare target") && !oacc_get_fn_attrib(decl) &&
         gimple_in_ssa_p(DECL_STRUCT_FUNCTION(decl));
}

// An image::LoopSite.
tree define_site(tree region) {
  tree type = build_array_type_nelts(ptr_type_node, sizeof(image::LoopSite) / sizeof(void*));
  tree site = build_decl(UNKNOWN_LOCATION, VAR_DECL, clone_function_name(region, "site"), type);
  SET_DECL_ASSEMBLER_NAME(site, DECL_NAME(site));
  TREE_STATIC(site) = TREE_ADDRESSABLE(site) = DECL_ARTIFICIAL(site) = DECL_IGNORED_P(site) = 1;
  varpool_node::add(site);
  return site;
}

tree addressable(tree variable) {
  TREE_ADDRESSABLE(variable) = 1;
  return build_fold_addr_expr(variable);
}

void append(basic_block block, gimple* statement, location_t location) {
  gimple_set_location(statement, location);
  suppress_warning(statement);
  gimple_stmt_iterator at = gsi_last_bb(block);
  gsi_insert_after(&at, statement, GSI_NEW_STMT);
  gimple_regimplify_operands(statement, &at);
}

// if (offload (site, arguments, always)) take the results; else the loop.
void add_attempt(const Candidate& candidate, tree site, bool always) {
  const location_t location = candidate.location;
  basic_block attempt = split_edge(candidate.entry);
  basic_block success = create_empty_bb(attempt);
  add_bb_to_loop(success, attempt->loop_father);

  std::vector<tree> arguments;
  for (tree input : candidate.inputs) {
    const bool is_undefined = SSA_NAME_IS_DEFAULT_DEF(input) && VAR_P(SSA_NAME_VAR(input));
    arguments.push_back(is_undefined ? build_zero_cst(TREE_TYPE(input)) : input);
  }
  for (tree variable : candidate.variables) arguments.push_back(addressable(variable));
  std::map<tree, tree> results;
  for (tree result : candidate.results) {
    tree variable = create_tmp_var(TYPE_MAIN_VARIANT(TREE_TYPE(result)));
    arguments.push_back(addressable(variable));
    results[result] = make_ssa_name(TREE_TYPE(variable));
    append(success, gimple_build_assign(results[result], variable), location);
  }
  tree block = create_tmp_var(build_array_type_nelts(ptr_type_node, arguments.size() + 1));
  for (std::size_t slot = 0; tree argument : arguments)
    append(attempt,
           gimple_build_assign(slot_reference(addressable(block), slot++, TREE_TYPE(argument)),
                               argument),
           location);

  tree type = build_function_type_list(boolean_type_node, ptr_type_node, ptr_type_node,
                                       boolean_type_node, NULL_TREE);
  gcall* call = gimple_build_call(registration_function(GANGWAY_LOOP_HOOK, type), 3,
                                  build_fold_addr_expr(site), addressable(block),
                                  always ? boolean_true_node : boolean_false_node);
  gimple_call_set_lhs(call, make_ssa_name(boolean_type_node));
  append(attempt, call, location);
  append(
      attempt,
      gimple_build_cond(NE_EXPR, gimple_call_lhs(call), boolean_false_node, NULL_TREE, NULL_TREE),
      location);
  single_succ_edge(attempt)->flags = EDGE_FALSE_VALUE;
  make_edge(attempt, success, EDGE_TRUE_VALUE);
  edge join = make_edge(success, candidate.end, EDGE_FALLTHRU);
  for (auto at = gsi_start_phis(join->dest); !gsi_end_p(at); gsi_next(&at)) {
    tree result = gimple_phi_result(at.phi());
    add_phi_arg(at.phi(), virtual_operand_p(result) ? gimple_vop(cfun) : results.at(result), join,
                UNKNOWN_LOCATION);
  }
}

// Debug statements after a loop may name values that it no longer always computes.
void forget_debug_uses(const Candidate& candidate) {
  const std::set<basic_block> inside(candidate.blocks.begin(), candidate.blocks.end());
  basic_block block = nullptr;
  FOR_EACH_BB_FN(block, cfun) {
    if (inside.contains(block)) continue;
    for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
      if (!gimple_debug_bind_p(gsi_stmt(at))) continue;
      tree name = NULL_TREE;
      ssa_op_iter uses;
      bool is_stale = false;
      FOR_EACH_SSA_TREE_OPERAND(name, gsi_stmt(at), uses, SSA_OP_USE) {
        is_stale |= inside.contains(gimple_bb(SSA_NAME_DEF_STMT(name)));
      }
      if (!is_stale) continue;
      gimple_debug_bind_reset_value(gsi_stmt(at));
      update_stmt(gsi_stmt(at));
    }
  }
}

}  // namespace

PlainLoops::PlainLoops(AutoMode mode, Unit& unit) : mode_(mode) {
  if (mode == AutoMode::off) return;
  std::vector<tree> functions;
  cgraph_node* node = nullptr;
  FOR_EACH_FUNCTION_WITH_GIMPLE_BODY(node) {
    if (is_plain_host_code(*node)) functions.push_back(node->decl);
  }
  CandidateFinder finder(mode == AutoMode::always);
  for (tree function : functions) {
    const CurrentFunction scope(function);
    for (Candidate& candidate : finder.find())
      offloads_.push_back({function, std::move(candidate), nullptr});
  }
  for (unsigned number = 0; Offload & offload : offloads_) {
    offload.region = &copy_to_region(offload.candidate, offload.host_function, number++);
    unit.require(offload.region->decl);
  }
}

void PlainLoops::finish(ir::Module& module, std::vector<HostEntry>& regions) {
  for (auto offload = offloads_.begin(); offload != offloads_.end();) {
    tree host = offload->host_function;
    const CurrentFunction scope(host);
    run_as_pass([&] {
      for (; offload != offloads_.end() && offload->host_function == host; ++offload) {
        tree decl = offload->region->decl;
        ir::Function& region = *module.function(symbol_name(decl));
        region.role = ir::Role::region;
        region.construct = ir::Construct::automatic;
        region.source_name = lang_hooks.decl_printable_name(host, 1);
        region.host_key = host_key(decl);
        region.slots = offload->candidate.slots();
        regions.push_back({define_site(decl), region.host_key});
        forget_debug_uses(offload->candidate);
        add_attempt(offload->candidate, regions.back().decl, mode_ == AutoMode::always);
        offload->region->remove();
      }
      free_dominance_info(CDI_DOMINATORS);
      loops_state_set(LOOPS_NEED_FIXUP);
      mark_virtual_operands_for_renaming(cfun);
      return TODO_update_ssa | TODO_cleanup_cfg;
    });
    cgraph_edge::rebuild_edges();
    free_dominance_info(CDI_DOMINATORS);
  }
}

}  // namespace gangway::plugin
