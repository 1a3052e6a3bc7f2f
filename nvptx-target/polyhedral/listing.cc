// SPDX-License-Identifier: GPL-3.0-or-later
// The dumps of statements, schedules and code.
#include "nvptx-target/polyhedral/codegen.h"

namespace gangway::polyhedral {
namespace {

using Kind = Node::Kind;

std::string name_of(std::size_t statement) { return "S" + std::to_string(statement); }

class Lister {
 public:
  std::string text;

  void list_snapshots(const Schedule& schedule) {
    for (const Array* array : schedule.snapshots) line(0, "snapshot of " + array->name);
  }

  void list_tree(const std::vector<Node>& nodes, unsigned indent, bool is_in_kernel) {
    if (nodes.size() > 1) line(indent++, "sequence");
    for (const Node& node : nodes) {
      unsigned at = indent;
      const bool starts_kernel = !is_in_kernel && node.kind == Kind::parallel;
      if (starts_kernel) line(at++, "mark: kernel");
      if (node.kind == Kind::statement) {
        line(at, name_of(node.statements.front()));
        continue;
      }
      std::string members;
      std::string coincident;
      for (const Member& member : node.members) {
        std::string rows;
        for (const auto& [statement, row] : member.rows)
          append(rows, "; ", name_of(statement) + " -> " + row.over(Family::counter).as_c());
        append(members, ", ", "{ " + rows + " }");
        append(coincident, ", ", node.kind == Kind::parallel ? "1" : "0");
      }
      line(at, "band: [" + members + "]" + (node.kind == Kind::parallel ? " permutable" : "") +
                   (node.kind == Kind::accumulation ? " accumulation" : "") + " coincident: [" +
                   coincident + "]");
      list_tree(node.children, at + 1, is_in_kernel || starts_kernel);
    }
  }

  void list_code(const std::vector<Node>& nodes, unsigned indent, std::size_t outer_depth,
                 bool is_in_kernel) {
    for (const Node& node : nodes) {
      unsigned at = indent;
      std::size_t depth = outer_depth;
      const bool starts_kernel = !is_in_kernel && node.kind == Kind::parallel;
      if (starts_kernel) line(at++, "launch");
      for (const Member& member : node.members) {
        if (!member.runs.is_plainly_everything()) line(at++, "if (" + member.runs.as_c() + ")");
        const char* keyword = node.kind == Kind::parallel     ? "parallel for"
                              : node.kind == Kind::sequential ? "for"
                                                              : "accumulate for";
        line(at++, std::string(keyword) + " c" + std::to_string(depth++) + " = " +
                       member.first.as_c() + " to " + member.last.as_c());
      }
      if (!node.guard.is_plainly_everything()) line(at++, "if (" + node.guard.as_c() + ")");
      if (node.kind == Kind::statement) line(at, name_of(node.statements.front()));
      list_code(node.children, at, depth, is_in_kernel || starts_kernel);
    }
  }

 private:
  static void append(std::string& list, const char* separator, const std::string& item) {
    list += (list.empty() ? "" : separator) + item;
  }

  void line(unsigned indent, const std::string& content) {
    text += std::string(std::size_t{2} * indent, ' ') + content + "\n";
  }
};

std::string summary(const std::vector<Node>& nodes) {
  std::string text;
  for (const Node& node : nodes) {
    if (node.kind == Kind::statement) continue;
    const std::size_t count = node.members.size();
    const std::string inner = summary(node.children);
    text += (text.empty() ? "" : ", ") + std::to_string(count) +
            (node.kind == Kind::parallel                             ? " parallel"
             : node.kind == Kind::accumulation                       ? " accumulating"
             : node.members.front().rows.begin()->second.is_skewed() ? " wavefront"
                                                                     : " sequential") +
            (count == 1 ? " loop" : " loops") + (inner.empty() ? "" : " around (" + inner + ")");
  }
  return text;
}

}  // namespace

std::string summary(const Schedule& schedule) {
  return (schedule.snapshots.empty() ? "" : "a copy of old values, then ") +
         summary(schedule.roots);
}

std::string statements_text(const Statements& statements) {
  std::string text;
  for (std::size_t i = 0; i < statements.all.size(); i++) {
    const Statement& statement = statements.all[i];
    text += "statement: " + statement.domain.text(name_of(i), statement.depth) + " makes";
    for (const auto& [access, copy] : statement.accesses)
      text += " R" + std::to_string(access->place);
    text += "\n";
  }
  for (const Dependence& dependence : statements.dependences)
    text += "dependence: " +
            dependence.pairs.text(name_of(dependence.from), statements.all[dependence.from].depth,
                                  name_of(dependence.to), Family::other,
                                  statements.all[dependence.to].depth) +
            "\n";
  return text;
}

std::string schedule_text(const Schedule& schedule) {
  Lister lister;
  lister.list_snapshots(schedule);
  lister.list_tree(schedule.roots, 0, false);
  return lister.text;
}

std::string code_text(const Schedule& schedule) {
  Lister lister;
  lister.list_snapshots(schedule);
  lister.list_code(schedule.roots, 0, 0, false);
  return lister.text;
}

}  // namespace gangway::polyhedral
