// SPDX-License-Identifier: GPL-3.0-or-later
// Bands fuse whole or not at all: with only its outer loop fused, a nest is no longer perfect, and
// can no longer be spread over the grid.
#include <algorithm>
#include <numeric>

#include "nvptx-target/polyhedral/schedule.h"
#include "nvptx-target/polyhedral/tuning.h"

namespace gangway::polyhedral {
namespace {

using analysis::Polynomial;
using Kind = Node::Kind;

class Fuser {
 public:
  Fuser(const Statements& statements, const std::vector<Dependence>& dependences, const Path& path)
      : statements_(statements), dependences_(dependences), path_(path) {}

  // Moves `node` up past the nodes that it does not depend on, into the first that takes it.
  bool merge_into(std::vector<Node>& earlier, const Node& node) const {
    for (auto other = earlier.rbegin(); other != earlier.rend(); ++other) {
      const std::vector<const Dependence*> between = dependences_between(*other, node);
      if (merge(*other, node, between)) return true;
      if (!between.empty()) break;
    }
    return false;
  }

 private:
  [[nodiscard]] std::vector<const Dependence*> dependences_between(const Node& a,
                                                                   const Node& b) const {
    std::vector<const Dependence*> result;
    for (const Dependence& dependence : dependences_)
      if (std::ranges::count(a.statements, dependence.from) &&
          std::ranges::count(b.statements, dependence.to))
        result.push_back(&dependence);
    return result;
  }

  [[nodiscard]] std::optional<std::pair<Quantity, Quantity>> range(const Node& node,
                                                                   const Member& member) const {
    Path path = path_;
    path.push_back(&member);
    return place(statements_, node, path).range({Family::position, path_.size()});
  }

  // Otherwise many iterations of the fused loop would have nothing to do.
  [[nodiscard]] bool have_like_ranges(const Node& a, const Member& x, const Node& b,
                                      const Member& y) const {
    const auto first = range(a, x);
    const auto second = range(b, y);
    const auto is_near = [](const Quantity& p, const Quantity& q) {
      return ((p + cost::max_fused_overhang < q) | (q + cost::max_fused_overhang < p)).is_empty();
    };
    return first && second && is_near(first->first, second->first) &&
           is_near(first->second, second->second);
  }

  [[nodiscard]] bool can_share(const Node& a, const Member& x, const Node& b, const Member& y,
                               const std::vector<const Dependence*>& between) const {
    const auto is_respected = [&](const Dependence* dependence) {
      const auto has_none = [&](Distance distance) {
        return at_distance(*dependence, x.rows.at(dependence->from), y.rows.at(dependence->to),
                           distance)
            .is_empty();
      };
      return a.kind != Kind::accumulation && has_none(Distance::negative) &&
             (a.kind == Kind::sequential || has_none(Distance::positive));
    };
    return std::ranges::all_of(between, is_respected) && have_like_ranges(a, x, b, y);
  }

  [[nodiscard]] bool are_alike(const Node& a, const Node& b) const {
    if (a.kind != b.kind || a.kind == Kind::statement || a.members.size() != b.members.size())
      return false;
    const auto is_reduction = [&](const Node& node) {
      return statements_.all[node.statements.front()].is_reduction;
    };
    const auto is_flat = [](const Node& node) {
      return std::ranges::all_of(node.children,
                                 [](const Node& child) { return child.kind == Kind::statement; });
    };
    if (a.kind == Kind::accumulation) return is_reduction(a) == is_reduction(b);
    return a.kind == Kind::parallel || is_flat(a) == is_flat(b);
  }

  bool merge(Node& a, const Node& b, const std::vector<const Dependence*>& between) const {
    if (!are_alike(a, b)) return false;
    std::vector<const Member*> partners;
    for (std::size_t m = 0; m < a.members.size(); m++) {
      const auto partner = std::ranges::find_if(b.members, [&](const Member& member) {
        const bool is_free = a.kind == Kind::parallel ? !std::ranges::count(partners, &member)
                                                      : &member == &b.members[m];
        return is_free && can_share(a, a.members[m], b, member, between);
      });
      if (partner == b.members.end()) return false;
      partners.push_back(&*partner);
    }
    for (std::size_t m = 0; m < a.members.size(); m++)
      a.members[m].rows.insert(partners[m]->rows.begin(), partners[m]->rows.end());
    std::ranges::copy(b.statements, std::back_inserter(a.statements));
    std::ranges::copy(b.children, std::back_inserter(a.children));
    return true;
  }

  const Statements& statements_;
  const std::vector<Dependence>& dependences_;
  const Path& path_;
};

// The bytes between the addresses of neighbours in a member, with the loops of `path` fixed.
std::optional<Polynomial> stride_along(const Model& model, const Access& access,
                                       std::size_t statement, const Row& row, const Path& path) {
  std::optional<Polynomial> stride = stride_of(model, access, row.solved);
  for (const Member* outer : path) {
    const Row& fixed = outer->rows.at(statement);
    const std::optional<Polynomial> back = stride_of(model, access, fixed.solved);
    if (!stride || !back) return std::nullopt;
    stride = *stride - *back * Polynomial(fixed.coefficients[row.solved]);
  }
  return stride;
}

// Lower is better.  Fortran's innermost stride may be a parameter, so a tie keeps the order.
int scatter(const Model& model, const Statements& statements, const Member& member,
            const Path& path) {
  int sum = 0;
  for (const auto& [statement, row] : member.rows)
    for (const auto& [access, copy] : statements.all[statement].accesses) {
      const auto stride = stride_along(model, *access, statement, row, path);
      const std::int64_t bytes = stride ? std::abs(stride->as_constant().value_or(0)) : 0;
      if (bytes != 0 && bytes <= cost::max_neighbour_bytes) sum--;
    }
  return sum;
}

}  // namespace

void fuse(const Model& model, const Statements& statements,
          const std::vector<Dependence>& dependences, const Path& path, std::vector<Node>& nodes) {
  const Fuser fuser(statements, dependences, path);
  std::vector<Node> fused;
  for (Node& node : nodes)
    if (!fuser.merge_into(fused, node)) fused.push_back(std::move(node));
  nodes = std::move(fused);

  for (Node& node : nodes) {
    if (node.kind == Kind::parallel)
      std::ranges::stable_sort(node.members, std::greater(), [&](const Member& member) {
        return scatter(model, statements, member, path);
      });
    Path inner = path;
    std::vector<Dependence> left = dependences;
    for (const Member& member : node.members) {
      inner.push_back(&member);
      left = inside(left, member);
    }
    fuse(model, statements, left, inner, node.children);
  }
}

}  // namespace gangway::polyhedral
