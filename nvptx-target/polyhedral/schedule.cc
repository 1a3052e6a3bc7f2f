// SPDX-License-Identifier: GPL-3.0-or-later
// The tree is built from the root.  At each level the statements are distributed into the strongly
// connected components of the dependences that remain.  A component gets all the parallel loops
// that it has, where each statement may give a different counter to a loop.  If it has none, every
// legal sequential loop is tried, a wavefront too, and an estimate of the time picks one.
#include "nvptx-target/polyhedral/schedule.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "nvptx-target/polyhedral/tuning.h"

namespace gangway::polyhedral {
namespace {

using Kind = Node::Kind;
using Group = std::vector<std::size_t>;

// Some statements, with what the loops around them leave to decide.
struct Problem {
  Group statements;
  std::vector<Dependence> dependences;
  std::map<std::size_t, std::vector<std::size_t>> free_counters;

  [[nodiscard]] Problem inside(const Member& member) const {
    Problem result{statements, polyhedral::inside(dependences, member), free_counters};
    for (const auto& [statement, row] : member.rows)
      std::erase(result.free_counters[statement], row.solved);
    return result;
  }

  [[nodiscard]] Problem only(const Group& group) const {
    Problem result{group, dependences, free_counters};
    std::erase_if(result.dependences, [&](const Dependence& dependence) {
      return !std::ranges::count(group, dependence.from) ||
             !std::ranges::count(group, dependence.to);
    });
    return result;
  }
};

// In an order that respects the dependences, and otherwise that of the text.
std::vector<Group> components(const Problem& problem) {
  const std::size_t count = problem.statements.back() + 1;
  std::vector<std::vector<bool>> reaches(count, std::vector<bool>(count));
  for (const Dependence& dependence : problem.dependences)
    reaches[dependence.from][dependence.to] = true;
  for (const std::size_t via : problem.statements)
    for (const std::size_t from : problem.statements)
      for (const std::size_t to : problem.statements)
        if (reaches[from][via] && reaches[via][to]) reaches[from][to] = true;

  std::vector<Group> result;
  for (Group left = problem.statements; !left.empty();) {
    const std::size_t next = *std::ranges::find_if(left, [&](std::size_t candidate) {
      return std::ranges::none_of(left, [&](std::size_t other) {
        return reaches[other][candidate] && !reaches[candidate][other];
      });
    });
    const auto is_with_it = [&](std::size_t other) {
      return other == next || (reaches[next][other] && reaches[other][next]);
    };
    std::ranges::copy_if(left, std::back_inserter(result.emplace_back()), is_with_it);
    std::erase_if(left, is_with_it);
  }
  return result;
}

// Microseconds, if each loop whose length is not a constant has cost::nominal_trips iterations.
struct Time {
  double serial = 0;  // on one thread
  double span = 0;    // on one gang, or with a thread for each iteration of the outermost band
  double work = 0;    // of the whole device, if it is kept busy
  double plan = 0;    // where the plan may launch kernels for it
};

class Scheduler {
 public:
  Scheduler(const Model& model, const Statements& statements)
      : model_(model), statements_(statements) {
    for (const Statement& statement : statements.all) {
      std::vector<double>& lengths = lengths_.emplace_back();
      for (std::size_t d = 0; d < statement.depth; d++) {
        const auto least = statement.domain.least({Family::counter, d});
        const auto greatest = statement.domain.greatest({Family::counter, d});
        lengths.push_back(least && greatest ? static_cast<double>(*greatest - *least + 1)
                                            : cost::nominal_trips);
      }
    }
  }

  std::optional<std::vector<Node>> run(const std::vector<Dependence>& dependences) {
    Problem problem{Group(statements_.all.size()), dependences, {}};
    std::iota(problem.statements.begin(), problem.statements.end(), 0);
    for (const std::size_t statement : problem.statements)
      for (std::size_t d = 0; d < statements_.all[statement].depth; d++)
        problem.free_counters[statement].push_back(d);
    tries_left_ = cost::max_tried_loops;
    return sequence(problem);
  }

  [[nodiscard]] Time time(const std::vector<Node>& nodes) const {
    Time total;
    for (const Node& node : nodes) {
      const Time part = time(node);
      total = {total.serial + part.serial, total.span + part.span, total.work + part.work,
               total.plan + part.plan};
    }
    return total;
  }

 private:
  [[nodiscard]] double length(const Member& member) const {
    double longest = 0;
    for (const auto& [statement, row] : member.rows)
      longest =
          std::max(longest, std::inner_product(row.coefficients.begin(), row.coefficients.end(),
                                               lengths_[statement].begin(), 0.0));
    return longest;
  }

  [[nodiscard]] Time time(const Node& node) const {
    if (node.kind == Kind::statement)
      return {cost::update_latency, cost::update_latency, cost::update_throughput,
              cost::update_latency};
    double trips = 1;
    for (const Member& member : node.members) trips *= length(member);
    Time body = time(node.children);
    const bool is_reduction =
        node.kind == Kind::accumulation && statements_.all[node.statements.front()].is_reduction;
    if (node.kind == Kind::accumulation) {
      body.span = body.plan = body.serial /= cost::accumulation_gain;
      body.work /= cost::accumulation_gain;
    }
    if (node.kind == Kind::parallel && node.members.size() > 1 &&
        std::ranges::count(node.children, Kind::accumulation, &Node::kind))
      body.work /= cost::tiling_gain;
    Time result{trips * body.serial, trips * body.span, trips * body.work, trips * body.plan};
    if (node.kind == Kind::parallel || is_reduction) {
      result.span = std::ceil(trips / cost::lone_gang_threads) * body.span + cost::barrier_time;
      result.plan = cost::launch_time + std::max(body.span, result.work);
    } else if (node.members.front().rows.begin()->second.is_skewed()) {
      // A wavefront has more steps, but no more instances.
      const double steps = trips / length_before_skewing(node.members.front());
      result = {result.serial / steps, result.span, result.work / steps,
                std::max(trips * cost::launch_time, result.plan / steps)};
    }
    result.plan = std::min(result.plan, result.span);
    return result;
  }

  [[nodiscard]] double length_before_skewing(const Member& member) const {
    const auto& [statement, row] = *member.rows.begin();
    return lengths_[statement][row.solved];
  }

  [[nodiscard]] Row unit_row(std::size_t statement, std::size_t counter) const {
    Row row{std::vector<std::int64_t>(statements_.all[statement].depth), counter};
    row.coefficients[counter] = 1;
    return row;
  }

  // Whether the dependences between one statement and the others of a member allow its row.
  static bool allows(const Problem& problem, const Member& member, std::size_t statement,
                     Kind kind) {
    return std::ranges::all_of(problem.dependences, [&](const Dependence& dependence) {
      const auto from = member.rows.find(dependence.from);
      const auto to = member.rows.find(dependence.to);
      if (from == member.rows.end() || to == member.rows.end() ||
          (dependence.from != statement && dependence.to != statement))
        return true;
      const auto has_none = [&](Distance distance) {
        return at_distance(dependence, from->second, to->second, distance).is_empty();
      };
      return (kind != Kind::parallel || has_none(Distance::positive)) &&
             has_none(Distance::negative);
    });
  }

  // Adds to `found` the legal ways to give a counter of each remaining statement to a loop.
  void select_loops(const Problem& problem, Kind kind, Member& partial, std::size_t wanted,
                    std::vector<Member>& found) const {
    if (partial.rows.size() == problem.statements.size()) return found.push_back(partial);
    const std::size_t statement = problem.statements[partial.rows.size()];
    for (const std::size_t counter : problem.free_counters.at(statement)) {
      if (found.size() == wanted) break;
      partial.rows[statement] = unit_row(statement, counter);
      if (allows(problem, partial, statement, kind))
        select_loops(problem, kind, partial, wanted, found);
      partial.rows.erase(statement);
    }
  }

  [[nodiscard]] std::vector<Member> select_loops(const Problem& problem, Kind kind,
                                                 std::size_t wanted) const {
    std::vector<Member> found;
    Member partial;
    select_loops(problem, kind, partial, wanted, found);
    return found;
  }

  // The smallest combination of the outer free counters, two or three, that leaves them parallel.
  [[nodiscard]] std::optional<Member> find_wavefront(const Problem& problem) const {
    std::size_t rank = 3;
    for (const std::size_t statement : problem.statements)
      rank = std::min(rank, problem.free_counters.at(statement).size());
    if (rank < 2) return std::nullopt;
    for (std::int64_t middle = 1; middle <= (rank == 3 ? cost::max_skew / 2 : 1); middle++)
      for (std::int64_t outer = 1; outer <= cost::max_skew; outer++) {
        Member member;
        for (const std::size_t statement : problem.statements) {
          const std::vector<std::size_t>& counters = problem.free_counters.at(statement);
          Row& row = member.rows[statement] = unit_row(statement, counters[rank - 1]);
          row.coefficients[counters[rank - 2]] = middle;
          row.coefficients[counters.front()] = outer;
        }
        const auto is_respected = [&](const Dependence& dependence) {
          const Row& from = member.rows[dependence.from];
          const Row& to = member.rows[dependence.to];
          return at_distance(dependence, from, to, Distance::negative).is_empty() &&
                 (dependence.from != dependence.to ||
                  at_distance(dependence, from, to, Distance::zero)
                      .is_within(same_iteration(from.solved + 1)));
        };
        if (std::ranges::all_of(problem.dependences, is_respected)) return member;
      }
    return std::nullopt;
  }

  std::optional<Node> band(Kind kind, std::vector<Member> members, const Problem& inner) {
    std::optional<std::vector<Node>> children = sequence(inner);
    if (!children) return std::nullopt;
    return Node{kind, inner.statements, std::move(members), std::move(*children)};
  }

  [[nodiscard]] bool only_accumulates(const Problem& problem) const {
    const Statement& statement = statements_.all[problem.statements.front()];
    return problem.statements.size() == 1 && statement.updated &&
           std::ranges::all_of(problem.dependences, &Dependence::is_update) &&
           std::ranges::all_of(
               problem.free_counters.at(problem.statements.front()), [&](std::size_t counter) {
                 return stride_of(model_, statement.anchor(), counter) == analysis::Polynomial();
               });
  }

  std::optional<Node> component(Problem problem) {
    const std::size_t first = problem.statements.front();
    if (problem.statements.size() == 1 && problem.free_counters[first].empty())
      return Node{Kind::statement, problem.statements};

    std::vector<Member> members;
    for (std::vector<Member> found; !(found = select_loops(problem, Kind::parallel, 1)).empty();) {
      members.push_back(found.front());
      for (const auto& [statement, row] : found.front().rows)
        std::erase(problem.free_counters[statement], row.solved);
    }
    if (!members.empty()) return band(Kind::parallel, members, problem);
    if (only_accumulates(problem)) {
      for (const std::size_t counter : problem.free_counters[first])
        members.push_back({{{first, unit_row(first, counter)}}});
      return Node{Kind::accumulation, {first}, members, {{Kind::statement, {first}}}};
    }

    std::optional<Node> best;
    const auto consider = [&](const Member& member) {
      if (best && tries_left_-- <= 0) return;
      std::optional<Node> node = band(Kind::sequential, {member}, problem.inside(member));
      if (node && (!best || time(*node).plan * cost::least_gain < time(*best).plan))
        best = std::move(node);
    };
    std::ranges::for_each(select_loops(problem, Kind::sequential, cost::max_loop_choices),
                          consider);
    if (best && time(*best).plan <
                    cost::max_skew * cost::nominal_trips * cost::launch_time + time(*best).work)
      return best;
    if (const std::optional<Member> wavefront = find_wavefront(problem)) consider(*wavefront);
    return best;
  }

  std::optional<std::vector<Node>> sequence(const Problem& problem) {
    std::vector<Node> nodes;
    for (const Group& group : components(problem)) {
      std::optional<Node> node = component(problem.only(group));
      if (!node) return std::nullopt;
      nodes.push_back(std::move(*node));
    }
    return nodes;
  }

  const Model& model_;
  const Statements& statements_;
  std::vector<std::vector<double>> lengths_;  // by statement and counter
  int tries_left_ = 0;
};

}  // namespace

Quantity Row::over(Family family) const {
  Quantity sum(Name{family, solved});
  for (std::size_t d = 0; d < coefficients.size(); d++)
    if (d != solved && coefficients[d]) sum = sum + Quantity(Name{family, d}) * coefficients[d];
  return sum;
}

bool Row::is_skewed() const {
  return std::ranges::count(coefficients, 0) + 1 != std::ssize(coefficients);
}

Set at_distance(const Dependence& dependence, const Row& from, const Row& to, Distance distance) {
  const Quantity source = from.over(Family::counter);
  const Quantity sink = to.over(Family::other);
  if (distance == Distance::zero) return dependence.pairs & source.equals(sink);
  return dependence.pairs & (distance == Distance::positive ? source < sink : sink < source);
}

std::vector<Dependence> inside(const std::vector<Dependence>& dependences, const Member& member) {
  std::vector<Dependence> result;
  for (Dependence dependence : dependences) {
    if (!member.rows.contains(dependence.from) || !member.rows.contains(dependence.to)) continue;
    dependence.pairs = at_distance(dependence, member.rows.at(dependence.from),
                                   member.rows.at(dependence.to), Distance::zero);
    if (!dependence.pairs.is_empty()) result.push_back(std::move(dependence));
  }
  return result;
}

std::optional<Schedule> find_schedule(const Model& model, const Statements& statements,
                                      bool may_copy_arrays) {
  Scheduler scheduler(model, statements);
  std::vector<Dependence> dependences = statements.dependences;
  std::optional<std::vector<Node>> roots = scheduler.run(dependences);
  if (!roots) return std::nullopt;
  Schedule schedule{std::move(*roots), {}};

  std::vector<Dependence> fewer = dependences;
  if (may_copy_arrays &&
      std::erase_if(fewer, [](const Dependence& dependence) { return dependence.snapshot; })) {
    roots = scheduler.run(fewer);
    if (roots && (scheduler.time(*roots).plan + cost::launch_time) * cost::least_gain <
                     scheduler.time(schedule.roots).plan) {
      schedule.roots = std::move(*roots);
      dependences = std::move(fewer);
      for (const Access* access : statements.reading_old_values)
        if (!std::ranges::count(schedule.snapshots, access->array))
          schedule.snapshots.push_back(access->array);
    }
  }
  const Time time = scheduler.time(schedule.roots);
  if (time.plan * cost::least_gain > time.serial) return std::nullopt;
  fuse(model, statements, dependences, {}, schedule.roots);
  if (!find_bounds(statements, schedule)) return std::nullopt;
  return schedule;
}

}  // namespace gangway::polyhedral
