// SPDX-License-Identifier: GPL-3.0-or-later
// Each loop spans the instances of all of its statements, and guards pick out those that exist.
// Unlike loops that are split into cases, this keeps a band a perfect nest.
#include "nvptx-target/polyhedral/schedule.h"
#include "nvptx-target/polyhedral/tuning.h"

namespace gangway::polyhedral {
namespace {

class Bounder {
 public:
  explicit Bounder(const Statements& statements) : statements_(statements) {}

  // `context` holds wherever the nodes run.
  bool bound(std::vector<Node>& nodes, const Path& outer, const Set& context) const {
    for (Node& node : nodes) {
      if (node.kind == Node::Kind::accumulation)
        for (const std::size_t statement : node.statements)
          node.accumulates.push_back(place(statements_, statement, outer).given(context));
      Path path = outer;
      Set known = context;
      for (Member& member : node.members) {
        path.push_back(&member);
        if (!bound(member, place(statements_, node, path).relaxed(), node, outer.size(),
                   path.size() - 1, known))
          return false;
      }
      const Set instances = place(statements_, node, path);
      // Loops inside have no iterations where it fails, so a band's guard need not be exact.
      node.guard = (node.members.empty() ? instances : instances.relaxed()).given(known);
      if (!bound(node.children, path, known & instances.hull())) return false;
    }
    return true;
  }

 private:
  // Whether the instances fill about half of the rectangle or more, as those of a triangle do.
  static bool spans(const std::pair<Quantity, Quantity>& exact,
                    const std::pair<Quantity, Quantity>& rectangle, const Set& where,
                    std::size_t band_depth) {
    const Set reaches_both_ends = (exact.first <= rectangle.first + cost::max_fused_overhang) &
                                  (rectangle.second <= exact.second + cost::max_fused_overhang);
    return where.is_within(reaches_both_ends.without(Family::position, band_depth));
  }

  static bool bound(Member& member, Set instances, const Node& node, std::size_t band_depth,
                    std::size_t depth, Set& known) {
    const Name position{Family::position, depth};
    auto range = instances.range(position);
    if (!range) return false;
    if (node.kind == Node::Kind::parallel && depth > band_depth) {
      const Set shadow = instances.without(Family::position, band_depth, depth).relaxed();
      const auto rectangle = shadow.range(position);
      if (rectangle &&
          spans(*range, *rectangle, shadow.without(Family::position, depth), band_depth)) {
        instances = shadow;
        range = rectangle;
      }
    }
    const Set runs = instances.without(Family::position, depth).relaxed();
    member.runs = runs.given(known);
    member.first = range->first.given(known & runs);
    member.last = range->second.given(known & runs);
    known &= instances.hull();
    return true;
  }

  const Statements& statements_;
};

}  // namespace

Set place(const Statements& statements, std::size_t statement, const Path& path) {
  Set instances = statements.all[statement].domain;
  for (std::size_t depth = 0; depth < path.size(); depth++)
    instances &=
        path[depth]->rows.at(statement).over(Family::counter).equals(Name{Family::position, depth});
  return instances.without(Family::counter);
}

Set place(const Statements& statements, const Node& node, const Path& path) {
  Set instances = Set::nothing();
  for (const std::size_t statement : node.statements)
    instances |= place(statements, statement, path);
  return instances;
}

bool find_bounds(const Statements& statements, Schedule& schedule) {
  return Bounder(statements).bound(schedule.roots, {}, Set());
}

}  // namespace gangway::polyhedral
