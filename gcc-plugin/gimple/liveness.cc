// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/gimple/liveness.h"

#include "gcc-plugin/gimple/usage.h"

namespace gangway::plugin {

Liveness::Liveness(gimple_seq sequence, const std::unordered_map<const gimple*, tree>& redirected)
    : redirected_(redirected), computed_goto_(add_node(nowhere)), start_(add_node(nowhere)) {
  add_sequence(sequence, start_);
}

bool Liveness::is_live_before(tree variable, const gimple* statement) {
  return is_live(variable, entries_and_exits_.at(statement).first);
}

bool Liveness::is_live_after(tree variable, const gimple* statement) {
  return is_live(variable, entries_and_exits_.at(statement).second);
}

bool Liveness::is_live(tree variable, Node node) {
  Variable& accesses = variables_[variable];
  if (!accesses.live) {
    auto& live = accesses.live.emplace(accesses.readers.begin(), accesses.readers.end());
    for (std::vector<Node> pending = accesses.readers; !pending.empty();) {
      const Node reached = pending.back();
      pending.pop_back();
      for (const Node before : predecessors_[reached]) {
        if (!accesses.writers.contains(before) && live.insert(before).second) {
          pending.push_back(before);
        }
      }
    }
  }
  return accesses.live->contains(node);
}

Liveness::Node Liveness::add_node(Node predecessor) {
  const auto node = static_cast<Node>(predecessors_.size());
  predecessors_.emplace_back();
  add_edge(predecessor, node);
  return node;
}

void Liveness::add_edge(Node from, Node to) {
  if (from != nowhere && to != nowhere) predecessors_[to].push_back(from);
}

Liveness::Node Liveness::node_of_label(tree label) {
  if (TREE_CODE(label) != LABEL_DECL) return computed_goto_;
  if (!labels_.contains(label)) {
    labels_[label] = add_node(FORCED_LABEL(label) ? computed_goto_ : nowhere);
  }
  return labels_[label];
}

void Liveness::record_accesses(gimple* statement, Node node) {
  Usage usage;
  usage.add(statement);
  for (const auto& [variable, use] : usage.all()) {
    if (use.itself.read || use.itself.addressed) {
      variables_[variable].readers.push_back(node);
    } else if (use.itself.written && !gimple_has_substatements(statement)) {
      variables_[variable].writers.insert(node);
    }
  }
}

Liveness::Node Liveness::add_sequence(gimple_seq sequence, Node predecessor) {
  for (gimple* statement = sequence; statement; statement = statement->next) {
    predecessor = add_statement(statement, predecessor);
  }
  return predecessor;
}

Liveness::Node Liveness::add_statement(gimple* statement, Node predecessor) {
  const Node node = add_node(predecessor);
  add_edge(node, cleanup_);
  record_accesses(statement, node);
  Node last = node;
  const auto jump_to = [&](tree label) {
    add_edge(node, node_of_label(label));
    last = nowhere;
  };

  if (const auto* label = dyn_cast<glabel*>(statement)) {
    add_edge(node_of_label(gimple_label_label(label)), node);
  } else if (is_a<ggoto*>(statement)) {
    jump_to(redirected_.contains(statement) ? redirected_[statement] : gimple_goto_dest(statement));
  } else if (const auto* condition = dyn_cast<gcond*>(statement)) {
    jump_to(gimple_cond_true_label(condition));
    jump_to(gimple_cond_false_label(condition));
  } else if (const auto* choice = dyn_cast<gswitch*>(statement)) {
    for (unsigned i = 0; i < gimple_switch_num_labels(choice); ++i) {
      jump_to(CASE_LABEL(gimple_switch_label(choice, i)));
    }
  } else if (const auto* assembly = dyn_cast<gasm*>(statement)) {
    for (unsigned i = 0; i < gimple_asm_nlabels(assembly); ++i) {
      add_edge(node, node_of_label(TREE_VALUE(gimple_asm_label_op(assembly, i))));
    }
  } else if (is_a<greturn*>(statement)) {
    last = nowhere;
  } else if (const auto* bind = dyn_cast<gbind*>(statement)) {
    for (tree decl = gimple_bind_vars(bind); decl; decl = DECL_CHAIN(decl)) {
      variables_[decl].writers.insert(node);
    }
    last = add_sequence(gimple_bind_body(bind), node);
  } else if (is_a<gtry*>(statement)) {
    last = add_try(statement, node);
  } else if (gimple_has_substatements(statement)) {
    last = add_directive(statement, node);
  }

  if (!gimple_has_substatements(statement)) return last;
  const Node exit = add_node(last);
  entries_and_exits_[statement] = {node, exit};
  return exit;
}

// Any statement of the body may lead to the cleanup.  Only a handler leads on from there: control
// that passes through a finalizer is already shown by the jump that set it off.
Liveness::Node Liveness::add_try(gimple* statement, Node entry) {
  const Node cleanup = add_node(entry);
  const Node outer = std::exchange(cleanup_, cleanup);
  const Node body = add_sequence(gimple_try_eval(statement), entry);
  cleanup_ = outer;
  const Node handled = add_sequence(gimple_try_cleanup(statement), cleanup);
  const Node exit = add_node(body);
  if (gimple_code(gimple_try_cleanup(statement) ?: statement) == GIMPLE_CATCH) {
    add_edge(handled, exit);
  }
  return exit;
}

// Each sequence inside may run any number of times.  As that includes none, what a construct
// writes to its private copy hides no value outside.
Liveness::Node Liveness::add_directive(gimple* statement, Node entry) {
  const auto add_repeated = [&](gimple_seq sequence, Node from) {
    add_edge(add_sequence(sequence, from), entry);
  };
  if (const auto* loop = dyn_cast<gomp_for*>(statement)) {
    const Node iteration = add_node(add_sequence(gimple_omp_for_pre_body(loop), entry));
    for (size_t i = 0; i < gimple_omp_for_collapse(loop); ++i) {
      variables_[gimple_omp_for_index(loop, i)].writers.insert(iteration);
    }
    add_repeated(gimple_omp_body(statement), iteration);
  } else if (auto* handler = dyn_cast<gcatch*>(statement)) {
    add_repeated(gimple_catch_handler(handler), entry);
  } else if (auto* paths = dyn_cast<geh_else*>(statement)) {
    add_repeated(gimple_eh_else_n_body(paths), entry);
    add_repeated(gimple_eh_else_e_body(paths), entry);
  } else if (auto* transaction = dyn_cast<gtransaction*>(statement)) {
    add_repeated(gimple_transaction_body(transaction), entry);
  } else if (is_a<geh_filter*>(statement)) {
    add_repeated(gimple_eh_filter_failure(statement), entry);
  } else if (is_gimple_omp(statement)) {
    add_repeated(gimple_omp_body(statement), entry);
  }
  return entry;
}

}  // namespace gangway::plugin
