// SPDX-License-Identifier: GPL-3.0-or-later
// A chain ends before anything that could show that a region is still running: a clock, output,
// another library, another thread, or a return to a caller that knows nothing of chains.  Plain
// loads and stores cannot, since the runtime chains only regions that leave host memory alone.
#include "gcc-plugin/host/launch-chains.h"

#include "gcc-plugin/host/directive-notes.h"
#include "gcc-plugin/trees.h"

// clang-format off
#include "ipa-utils.h"
#include "tree-eh.h"
#include "tree-into-ssa.h"
// clang-format on

namespace gangway::plugin {
namespace {

// A copy of a larger function would cost more to compile than one wait is worth.
constexpr int most_blocks_to_copy = 1000;

enum class Effect { none, launches, observes };

bool is_quiet_builtin(const gcall* call) {
  if (!gimple_call_builtin_p(call, BUILT_IN_NORMAL)) return false;
  switch (DECL_FUNCTION_CODE(gimple_call_fndecl(call))) {
  CASE_BUILT_IN_ALLOCA:
  case BUILT_IN_STACK_SAVE:
  case BUILT_IN_STACK_RESTORE:
  case BUILT_IN_MALLOC:
  case BUILT_IN_FREE:
  case BUILT_IN_MEMCPY:
  case BUILT_IN_MEMMOVE:
  case BUILT_IN_MEMSET:
    return true;
    // The math functions, which may set errno.
    default:
      return gimple_call_num_args(call) != 0 && SCALAR_FLOAT_TYPE_P(gimple_call_return_type(call));
  }
}

// The callee, if the body that this unit has is the one that will run.
cgraph_node* known_callee(const gimple* statement) {
  tree decl = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
  cgraph_node* node = decl ? cgraph_node::get(decl) : nullptr;
  availability known = AVAIL_NOT_AVAILABLE;
  if (node) node = node->ultimate_alias_target(&known);
  return known >= AVAIL_AVAILABLE && node->has_gimple_body_p() ? node : nullptr;
}

class Chains {
 public:
  void run() {
    classify_functions();
    // The copies are taken from bodies that have no waits yet.
    for (cgraph_node* node : launching_) make_open_ended(*node);
    for (cgraph_node* node : launching_) {
      chain_launches(*node, false);
      if (open_ended_.contains(node)) chain_launches(*open_ended_[node], true);
    }
  }

 private:
  // A function that launches looks after its own waits, and so observes nothing.
  [[nodiscard]] Effect effect_of(gimple* statement) const {
    if (is_launch_note(statement)) return Effect::launches;
    if (cgraph_node* callee = known_callee(statement)) return effects_.at(callee);
    if (const auto* call = dyn_cast<gcall*>(statement)) {
      const bool is_quiet = (gimple_call_flags(call) & (ECF_CONST | ECF_PURE)) != 0 ||
                            is_quiet_builtin(call) || keeps_order_of_launches(call);
      return is_quiet ? Effect::none : Effect::observes;
    }
    const bool observes = is_a<gasm*>(statement) || is_a<gresx*>(statement) ||
                          (gimple_has_volatile_ops(statement) && !gimple_clobber_p(statement)) ||
                          stmt_could_throw_p(cfun, statement);
    return observes ? Effect::observes : Effect::none;
  }

  // Callees come first, and one that is not yet classified is taken to observe.
  void classify_functions() {
    std::vector<cgraph_node*> order(symtab->cgraph_count);
    order.resize(ipa_reverse_postorder(order.data()));
    for (cgraph_node* node : order) effects_[node] = Effect::observes;
    for (auto node = order.rbegin(); node != order.rend(); ++node) {
      if (!(*node)->has_gimple_body_p() || !opt_for_fn((*node)->decl, optimize)) continue;
      const CurrentFunction current((*node)->decl);
      if (cfun->calls_setjmp || cfun->has_nonlocal_label) continue;
      std::set<Effect> found{Effect::none};
      basic_block block = nullptr;
      FOR_EACH_BB_FN(block, cfun) {
        for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
          found.insert(effect_of(gsi_stmt(at)));
      }
      effects_[*node] = found.contains(Effect::launches) ? Effect::launches : *found.rbegin();
      if (found.contains(Effect::launches)) launching_.push_back(*node);
    }
  }

  // The copy returns with its chain still open, to callers that carry it on.
  void make_open_ended(cgraph_node& node) {
    const bool is_small = n_basic_blocks_for_fn(node.get_fun()) <= most_blocks_to_copy;
    if (!node.callers || !is_small || node.calls_comdat_local || node.has_aliases_p()) return;
    if (cgraph_node* copy = node.create_version_clone_with_body(vNULL, nullptr, nullptr, nullptr,
                                                                nullptr, "chain")) {
      open_ended_[&node] = copy;
      effects_[copy] = Effect::launches;
    }
  }

  // Goes through a block backwards.  `goes_on` tells whether a launch may come next, before
  // anything that observes; the result tells that for the block's start.
  bool scan(basic_block block, bool goes_on, const std::function<void(gcall*)>& chain) const {
    for (auto at = gsi_last_bb(block); !gsi_end_p(at); gsi_prev(&at)) {
      const Effect effect = effect_of(gsi_stmt(at));
      if (effect == Effect::launches && goes_on) chain(as_a<gcall*>(gsi_stmt(at)));
      if (effect != Effect::none) goes_on = effect == Effect::launches;
    }
    return goes_on;
  }

  void chain_launches(cgraph_node& node, bool is_open_ended) {
    const CurrentFunction current(node.decl);
    // Whether a chain goes on at each block's start, and at its end.
    std::vector<bool> at_start(last_basic_block_for_fn(cfun));
    std::vector<bool> at_end(at_start);
    std::vector<basic_block> pending;
    const auto update = [&](basic_block block) {
      if (at_start[block->index] || !scan(block, at_end[block->index], [](gcall*) {})) return;
      at_start[block->index] = true;
      for (edge in : block->preds)
        if (!at_end[in->src->index]) {
          at_end[in->src->index] = true;
          pending.push_back(in->src);
        }
    };
    at_end[EXIT_BLOCK] = is_open_ended;
    basic_block block = nullptr;
    FOR_ALL_BB_FN(block, cfun) pending.push_back(block);
    while (!pending.empty()) {
      block = pending.back();
      pending.pop_back();
      update(block);
    }

    at_end[ENTRY_BLOCK] = true;  // the caller may have one open
    FOR_EACH_BB_FN(block, cfun) {
      scan(block, at_end[block->index], [&](gcall* call) { leave_open(call); });
      const auto brings_chain = [&](edge in) -> bool { return at_end[in->src->index]; };
      if (at_start[block->index] ||
          std::none_of(begin(block->preds), end(block->preds), brings_chain))
        continue;
      gimple_stmt_iterator at = gsi_after_labels(block);
      gsi_insert_before(&at, build_end_of_chain(), GSI_SAME_STMT);
    }
    mark_virtual_operands_for_renaming(cfun);
    update_ssa(TODO_update_ssa_only_virtuals);
    cgraph_edge::rebuild_edges();
    free_dominance_info(CDI_DOMINATORS);
  }

  void leave_open(gcall* call) {
    if (is_launch_note(call)) return allow_chain(call);
    if (const auto copy = open_ended_.find(known_callee(call)); copy != open_ended_.end()) {
      gimple_call_set_fndecl(call, copy->second->decl);
      update_stmt(call);
    }
  }

  std::unordered_map<const cgraph_node*, Effect> effects_;
  std::vector<cgraph_node*> launching_;
  std::unordered_map<const cgraph_node*, cgraph_node*> open_ended_;
};

const pass_data description = {
    SIMPLE_IPA_PASS, "gangway_chains", OPTGROUP_OMP, TV_NONE, 0, 0, 0, 0, 0};

class LaunchChainsPass final : public simple_ipa_opt_pass {
 public:
  explicit LaunchChainsPass(gcc::context* context) : simple_ipa_opt_pass(description, context) {}

  bool gate(function* /*unused*/) override { return !seen_error() && has_noted_launch(); }

  unsigned execute(function* /*unused*/) override {
    Chains().run();
    return TODO_remove_functions;
  }
};

}  // namespace

opt_pass* make_launch_chains_pass(gcc::context* context) { return new LaunchChainsPass(context); }

}  // namespace gangway::plugin
