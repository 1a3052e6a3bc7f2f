// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/auto/candidates.h"

#include "gcc-plugin/clone/bodies.h"
#include "gcc-plugin/lower/arguments/argument-block.h"

// clang-format off
#include "cfgloop.h"
#include "tree-ssa-loop-manip.h"
// clang-format on

namespace gangway::plugin {
namespace {

bool fits_slot(tree value) { return ArgumentBlock::fits_one_slot(TREE_TYPE(value)); }

// The device always rounds to nearest.
bool follows_rounding_mode(tree function) { return opt_for_fn(function, flag_rounding_math); }

// A constant table goes to the device with the code.
bool is_in_memory(tree node) {
  if (!VAR_P(node)) return TREE_CODE(node) == PARM_DECL || TREE_CODE(node) == RESULT_DECL;
  return !TREE_STATIC(node) || !TREE_READONLY(node) || !DECL_INITIAL(node) ||
         DECL_INITIAL(node) == error_mark_node;
}

void for_each_operand(gimple* statement, std::function<void(tree)> visit) {
  const auto step = [](tree* place, int* descends, void* data) -> tree {
    if (TYPE_P(*place)) *descends = 0;
    if (TREE_CODE(*place) == SSA_NAME || is_in_memory(*place))
      (*static_cast<std::function<void(tree)>*>(data))(*place);
    return NULL_TREE;
  };
  if (auto* phi = dyn_cast<gphi*>(statement)) {
    for (unsigned i = 0; i < gimple_phi_num_args(phi); i++)
      walk_tree(gimple_phi_arg_def_ptr(phi, i), +step, &visit, nullptr);
  } else if (!is_gimple_debug(statement)) {
    for (unsigned i = 0; i < gimple_num_ops(statement); i++)
      walk_tree(gimple_op_ptr(statement, i), +step, &visit, nullptr);
  }
}

std::vector<gimple*> statements_of(basic_block block) {
  std::vector<gimple*> result;
  for (auto at = gsi_start_nonvirtual_phis(block); !gsi_end_p(at); gsi_next_nonvirtual_phi(&at))
    result.push_back(at.phi());
  for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) result.push_back(gsi_stmt(at));
  return result;
}

// For each variable in memory, the innermost loop that holds all of its uses.
std::map<tree, class loop*> find_scopes() {
  std::map<tree, class loop*> scopes;
  basic_block block = nullptr;
  FOR_EACH_BB_FN(block, cfun) {
    for (gimple* statement : statements_of(block))
      if (!gimple_clobber_p(statement))
        for_each_operand(statement, [&](tree node) {
          if (DECL_P(node)) scopes[node] = find_common_loop(scopes[node], block->loop_father);
        });
  }
  return scopes;
}

std::vector<basic_block> blocks_of(const class loop* loop) {
  const std::unique_ptr<basic_block, decltype(&free)> body(get_loop_body_in_dom_order(loop), free);
  return {body.get(), body.get() + loop->num_nodes};
}

// None unless they all lead to one block, just outside the loop.
std::vector<edge> exits_of(const class loop* loop) {
  std::vector<edge> exits;
  for (basic_block block : blocks_of(loop))
    for (edge way : block->succs)
      if (!(way->flags & EDGE_EH) && !flow_bb_inside_loop_p(loop, way->dest)) exits.push_back(way);
  const auto joins = [&](edge way) {
    return way->dest == exits.front()->dest && way->dest->loop_father == loop_outer(loop);
  };
  return std::ranges::all_of(exits, joins) ? exits : std::vector<edge>();
}

// Gives the exits a block of their own.
basic_block add_end(const std::vector<edge>& exits) {
  if (exits.size() == 1) return split_edge(exits.front());
  for (edge way : exits) way->aux = way;
  edge onwards = make_forwarder_block(
      exits.front()->dest, [](edge way) { return way->aux != nullptr; }, nullptr);
  for (edge way : exits) way->aux = nullptr;
  return onwards->src;
}

void add_input(tree name, Candidate& candidate, std::set<tree>& seen, unsigned depth = 0) {
  constexpr unsigned deepest_preamble = 8;
  if (!seen.insert(name).second) return;
  gimple* definition = SSA_NAME_DEF_STMT(name);
  bool is_arithmetic = depth < deepest_preamble && is_gimple_assign(definition);
  for (unsigned i = 0; is_arithmetic && i < gimple_num_ops(definition); i++) {
    tree operand = gimple_op(definition, i);
    is_arithmetic = (TREE_CODE(operand) == SSA_NAME || TREE_CODE(operand) == INTEGER_CST) &&
                    INTEGRAL_TYPE_P(TREE_TYPE(operand)) && fits_slot(operand);
  }
  if (!is_arithmetic) return candidate.inputs.push_back(name);
  for_each_operand(definition,
                   [&](tree operand) { add_input(operand, candidate, seen, depth + 1); });
  candidate.preamble.push_back(definition);
}

// False if a value cannot be passed.
bool find_interface(const class loop* loop, const std::map<tree, class loop*>& scopes,
                    Candidate& candidate) {
  std::set<tree> seen;
  std::set<tree> ended;
  const auto is_inside = [&](tree name) {
    basic_block block = gimple_bb(SSA_NAME_DEF_STMT(name));
    return block && flow_bb_inside_loop_p(loop, block);
  };
  std::vector<tree> in_memory;
  std::vector<basic_block> blocks = candidate.blocks;
  blocks.push_back(candidate.end);
  for (basic_block block : blocks)
    for (gimple* statement : statements_of(block)) {
      if (block == candidate.end && !is_a<gphi*>(statement)) continue;
      if (gimple_clobber_p(statement)) {
        ended.insert(gimple_assign_lhs(statement));
        continue;
      }
      for_each_operand(statement, [&](tree node) {
        if (DECL_P(node) && seen.insert(node).second) in_memory.push_back(node);
        if (!DECL_P(node) && !is_inside(node)) add_input(node, candidate, seen);
      });
    }
  for (tree variable : in_memory) {
    const class loop* scope = scopes.at(variable);
    const bool is_local = VAR_P(variable) && !is_global_var(variable) &&
                          (scope == loop || flow_loop_nested_p(loop, scope)) &&
                          (loop_depth(loop) == 1 || ended.contains(variable));
    (is_local ? candidate.locals : candidate.variables).push_back(variable);
    if (VAR_P(variable) && DECL_HARD_REGISTER(variable)) return false;
  }
  for (gimple* statement : statements_of(candidate.end))
    if (is_a<gphi*>(statement)) candidate.results.push_back(gimple_phi_result(statement));
  return std::ranges::all_of(candidate.inputs, fits_slot) &&
         std::ranges::all_of(candidate.results, fits_slot);
}

}  // namespace

CandidateFinder::Callee CandidateFinder::examine(const gcall* call) {
  tree decl = gimple_call_fndecl(call);
  if (!decl) return {gimple_call_internal_p(call, IFN_BUILTIN_EXPECT), false};
  if (fndecl_built_in_p(decl, BUILT_IN_NORMAL)) {
    // The math library's only effect is on errno.
    const built_in_function code = DECL_FUNCTION_CODE(decl);
    return {FLOAT_TYPE_P(TREE_TYPE(TREE_TYPE(decl))) ||
                (gimple_call_flags(call) & ECF_CONST) != 0 || code == BUILT_IN_MEMSET ||
                code == BUILT_IN_MEMCPY,
            false};
  }
  cgraph_node* node = definition_of(decl);
  if (!node || node->thunk || gimple_call_chain(call) ||
      node->get_availability() <= AVAIL_INTERPOSABLE || follows_rounding_mode(node->decl))
    return {};
  const auto [entry, is_new] = callees_.try_emplace(node);
  if (!is_new) return entry->second;
  function* body = DECL_STRUCT_FUNCTION(node->decl);
  Callee callee{true, number_of_loops(body) > 1};
  basic_block block = nullptr;
  FOR_EACH_BB_FN(block, body) {
    const std::optional<bool> calls_loop = examine(block);
    if (!calls_loop) return {};
    callee.has_loop |= *calls_loop;
  }
  return entry->second = callee;
}

std::optional<bool> CandidateFinder::examine(basic_block block) {
  bool calls_loop = false;
  for (gimple* statement : statements_of(block)) {
    if (is_a<gasm*>(statement) ||
        (gimple_has_volatile_ops(statement) && !gimple_clobber_p(statement)))
      return std::nullopt;
    if (const auto* call = dyn_cast<gcall*>(statement)) {
      const Callee callee = examine(call);
      if (!callee.is_harmless) return std::nullopt;
      calls_loop |= callee.has_loop;
    }
  }
  return calls_loop;
}

std::vector<Candidate> CandidateFinder::find() {
  if (number_of_loops(cfun) <= 1 || cfun->calls_setjmp || cfun->has_nonlocal_label ||
      follows_rounding_mode(cfun->decl))
    return {};
  loop_optimizer_init(LOOPS_NORMAL);
  std::vector<class loop*> chosen;
  for (class loop* loop : loops_list(cfun, 0)) {
    bool is_nest = loop->inner != nullptr;
    const auto can_be_copied = [&](basic_block block) {
      const std::optional<bool> calls_loop = examine(block);
      is_nest |= calls_loop.value_or(false);
      return calls_loop && !bb_has_eh_pred(block) && !bb_has_abnormal_pred(block) &&
             std::ranges::none_of(statements_of(block), [](gimple* statement) {
               return is_a<gswitch*>(statement) || is_a<ggoto*>(statement);
             });
    };
    if (!exits_of(loop).empty() && std::ranges::all_of(blocks_of(loop), can_be_copied) &&
        (is_nest || (every_loop_ && loop_depth(loop) == 1)))
      chosen.push_back(loop);
  }

  std::vector<Candidate> candidates;
  if (!chosen.empty()) {
    std::map<const class loop*, basic_block> ends;
    for (class loop* loop : chosen) ends[loop] = add_end(exits_of(loop));
    rewrite_into_loop_closed_ssa(nullptr, TODO_update_ssa);
    const std::map<tree, class loop*> scopes = find_scopes();
    for (class loop* loop : chosen) {
      const location_t location =
          gimple_location(gsi_stmt(gsi_last_bb(exits_of(loop).front()->src)));
      Candidate candidate{loop_preheader_edge(loop), ends.at(loop), location, blocks_of(loop)};
      if (find_interface(loop, scopes, candidate)) candidates.push_back(std::move(candidate));
    }
  }
  loop_optimizer_finalize();
  free_dominance_info(CDI_DOMINATORS);
  return candidates;
}

}  // namespace gangway::plugin
