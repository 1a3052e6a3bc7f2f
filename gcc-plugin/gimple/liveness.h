// SPDX-License-Identifier: GPL-3.0-or-later
// Which values may still be read, in GIMPLE that has no control-flow graph yet.
#pragma once

#include "gcc-plugin/gimple/statements.h"

namespace gangway::plugin {

// Answers hold for variables whose address is not taken, and for the statements as they were when
// this was made.
class Liveness {
 public:
  // Each jump in `redirected` is taken to lead to the label given there.
  explicit Liveness(gimple_seq sequence,
                    const std::unordered_map<const gimple*, tree>& redirected = {});

  bool is_live_at_start(tree variable) { return is_live(variable, start_); }
  // These two are for a bind or a directive: before it, and after all that it holds.
  bool is_live_before(tree variable, const gimple* statement);

  bool is_live_after(tree variable, const gimple* statement);

 private:
  using Node = int;
  static constexpr Node nowhere = -1;

  struct Variable {
    std::vector<Node> readers;
    std::unordered_set<Node> writers;
    std::optional<std::unordered_set<Node>> live;
  };

  Node add_node(Node predecessor);
  void add_edge(Node from, Node to);
  // These take the node that falls into the code, and give the one that falls out of it.
  Node add_sequence(gimple_seq sequence, Node predecessor);
  Node add_statement(gimple* statement, Node predecessor);
  Node add_try(gimple* statement, Node entry);
  Node add_directive(gimple* statement, Node entry);
  Node node_of_label(tree label);
  void record_accesses(gimple* statement, Node node);
  bool is_live(tree variable, Node node);

  std::unordered_map<const gimple*, tree> redirected_;
  std::vector<std::vector<Node>> predecessors_;
  std::unordered_map<const gimple*, std::pair<Node, Node>> entries_and_exits_;
  std::unordered_map<tree, Node> labels_;
  std::unordered_map<tree, Variable> variables_;
  Node cleanup_ = nowhere;  // of the innermost try statement
  Node computed_goto_;
  Node start_;
};

}  // namespace gangway::plugin
