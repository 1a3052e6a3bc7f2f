// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/lower/sharing.h"

#include "gcc-plugin/gimple/liveness.h"
#include "gcc-plugin/gimple/usage.h"

namespace gangway::plugin {
namespace {

bool is_independent(const Loop& loop) { return loop.attributes.order == Order::independent; }

// Iterations of an independent loop do not follow one another.
Liveness liveness_without_carry(gimple_seq body, const std::deque<Loop>& loops) {
  std::unordered_map<const gimple*, tree> exits;
  for (const Loop& loop : loops) {
    if (is_independent(loop)) exits[loop.back_edge()] = loop.exit_label();
  }
  return Liveness(body, exits);
}

// Each iteration keeps the variable in a register, and every assignment also goes to storage, from
// where it is read after the loop.  So a value that an iteration wrote for itself is never lost to
// another's, though the program forgot to make the variable private.
void write_through(Loop& loop, tree variable, bool carries) {
  Emitter out(loop.location);
  tree place = build_simple_mem_ref(out.storage_for(TREE_TYPE(variable), variable));
  out.assign(place, variable);
  tree initial = carries ? place : out.value(variable);
  gimple_bind_add_seq(loop.before, out.take());

  repeat_assignments(gimple_bind_body_ptr(loop.body), variable, place);
  out.assign(variable, initial);
  prepend(loop.body, out.take());
  out.assign(variable, place);
  prepend(loop.after, out.take());
}

void restart_each_iteration(Loop& loop, tree variable) {
  Emitter out(loop.location);
  tree initial = out.value(variable);
  gimple_bind_add_seq(loop.before, out.take());
  out.assign(variable, initial);
  prepend(loop.body, out.take());
}

bool share_registers(gimple_seq body, std::deque<Loop>& loops) {
  Liveness liveness = liveness_without_carry(body, loops);
  for (auto loop = loops.rbegin(); loop != loops.rend(); ++loop) {
    if (!is_independent(*loop)) continue;
    const Usage usage(gimple_bind_body(loop->body));
    std::optional<Liveness> inside;
    // Asking about each of these would take quadratic time in a long body.
    const VariableSet own = declared_variables(gimple_bind_body(loop->body));
    for (const auto& [variable, use] : usage.all()) {
      if (!use.itself.written || !is_gimple_reg(variable) || own.contains(variable)) continue;
      const bool outlives = liveness.is_live_before(variable, loop->after);
      if (!outlives && !liveness.is_live_before(variable, loop->body)) continue;
      if (outlives && loop->thread_private.contains(variable)) return false;
      // A gang runs its iterations in turn, so its variable may pass from one to the next.
      const bool gang_carries =
          loop->attributes.levels == ir::level(ir::gang) && !DECL_ARTIFICIAL(variable);
      if (outlives || gang_carries) {
        if (!inside) inside.emplace(gimple_bind_body(loop->body));
        write_through(*loop, variable, gang_carries || inside->is_live_at_start(variable));
      } else {
        restart_each_iteration(*loop, variable);
      }
    }
  }
  return true;
}

// Finds, for each variable in memory, where its scope begins and whether threads share it.
class MemorySurvey {
 public:
  struct Variable {
    gbind* declared_in = nullptr;
    size_t declared_depth = 0;
    // The loops with markers that hold all its mentions.
    std::optional<std::vector<const Loop*>> common_loops;
    bool escapes = false;
    size_t deepest_change = 0;  // the depth of the innermost independent loop that may change it
    bool passed_to_routine = false;
  };

  MemorySurvey(gimple_seq body, const std::deque<Loop>& loops) {
    for (const Loop& loop : loops) {
      if (loop.has_markers()) loop_of_body_[loop.body] = &loop;
    }
    survey(body);
  }

  // The bind at whose start the variable needs storage; null if it needs none.
  [[nodiscard]] gbind* scope_if_shared(tree name, const Variable& variable) const {
    if (!variable.declared_in || !variable.common_loops) return nullptr;
    if (!is_temporary(name)) {
      const bool shared = variable.deepest_change > variable.declared_depth ||
                          (variable.escapes && forking_.contains(variable.declared_in));
      return shared ? variable.declared_in : nullptr;
    }
    // A temporary is declared far outside the statement that it serves.
    const size_t depth = variable.common_loops->size();
    if (!variable.passed_to_routine && variable.deepest_change <= depth) return nullptr;
    return depth > variable.declared_depth ? variable.common_loops->back()->body
                                           : variable.declared_in;
  }

  std::map<tree, Variable, ByUid> variables;

 private:
  void survey(gimple_seq statements) {
    walk(&statements, [&](gimple_stmt_iterator& at) {
      auto* bind = dyn_cast<gbind*>(gsi_stmt(at));
      if (bind) {
        survey_bind(bind);
      } else {
        survey_statement(gsi_stmt(at));
      }
      return !bind;
    });
  }

  void survey_bind(gbind* bind) {
    const auto loop = loop_of_body_.find(bind);
    const bool is_loop = loop != loop_of_body_.end();
    if (is_loop && is_independent(*loop->second)) note_fork();
    if (is_loop) open_loops_.push_back(loop->second);
    open_binds_.push_back(bind);
    for (tree name = gimple_bind_vars(bind); name; name = DECL_CHAIN(name)) {
      if (!VAR_P(name) || is_global_var(name) || DECL_HAS_VALUE_EXPR_P(name)) continue;
      variables[name].declared_in = bind;
      variables[name].declared_depth = open_loops_.size();
    }
    survey(gimple_bind_body(bind));
    open_binds_.pop_back();
    if (is_loop) open_loops_.pop_back();
  }

  void survey_statement(gimple* statement) {
    const bool forks = calls_parallel_routine(statement);
    if (forks) note_fork();
    size_t independent_depth = open_loops_.size();
    while (independent_depth > 0 && !is_independent(*open_loops_[independent_depth - 1])) {
      --independent_depth;
    }
    Usage usage;
    usage.add(statement);
    for (const auto& [name, use] : usage.all()) {
      if (is_gimple_reg(name)) continue;
      Variable& variable = variables[name];
      auto& common = variable.common_loops ? *variable.common_loops
                                           : variable.common_loops.emplace(open_loops_);
      common.erase(std::ranges::mismatch(common, open_loops_).in1, common.end());
      variable.escapes |= use.itself.escapes;
      variable.passed_to_routine |= forks && use.itself.escapes;
      if (use.itself.may_change()) {
        variable.deepest_change = std::max(variable.deepest_change, independent_depth);
      }
    }
  }

  void note_fork() { forking_.insert(open_binds_.begin(), open_binds_.end()); }

  std::unordered_map<const gimple*, const Loop*> loop_of_body_;
  std::vector<const Loop*> open_loops_;
  std::vector<const gimple*> open_binds_;
  StatementSet forking_;  // binds that hold an independent loop or a call of a parallel routine
};

void share_memory(gimple_seq* body, const std::deque<Loop>& loops) {
  const MemorySurvey survey(*body, loops);
  std::unordered_map<tree, tree> places;
  for (const auto& [name, variable] : survey.variables) {
    gbind* scope = survey.scope_if_shared(name, variable);
    if (!scope) continue;
    Emitter out(DECL_SOURCE_LOCATION(name));
    places[name] = build_simple_mem_ref(out.storage_for(TREE_TYPE(name), name));
    prepend(scope, out.take());
  }
  substitute(body, [&](tree node) {
    const auto found = places.find(node);
    return found == places.end() ? NULL_TREE : found->second;
  });
}

}  // namespace

void repeat_assignments(gimple_seq* statements, tree variable, tree place) {
  walk(statements, [&](gimple_stmt_iterator& at) {
    Usage usage;
    usage.add(gsi_stmt(at));
    if (!usage.of(variable).itself.written) return true;
    Emitter out(gimple_location(gsi_stmt(at)));
    out.assign(place, variable);
    gsi_insert_seq_after_without_update(&at, out.take(), GSI_CONTINUE_LINKING);
    return false;
  });
}

bool calls_parallel_routine(gimple* statement) {
  tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
  return callee && routine_levels(callee) != 0;
}

bool share_variables(gimple_seq* body, std::deque<Loop>& loops) {
  if (!share_registers(*body, loops)) return false;
  share_memory(body, loops);
  return true;
}

}  // namespace gangway::plugin
