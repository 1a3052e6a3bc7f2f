// SPDX-License-Identifier: GPL-3.0-or-later
// Chooses a new order for a nest's statements, as a schedule tree.
#pragma once

#include "nvptx-target/polyhedral/statements.h"

namespace gangway::polyhedral {

// Where a statement's instances stand in one loop: a combination of the counters that the loops
// around it leave free.  It fixes the counter `solved`, whose coefficient is one.
struct Row {
  std::vector<std::int64_t> coefficients;
  std::size_t solved;

  [[nodiscard]] Quantity over(Family family) const;
  [[nodiscard]] bool is_skewed() const;
  bool operator==(const Row&) const = default;
};

// One loop of a band.  Its variable is a `position`, numbered by its depth in the tree.
struct Member {
  std::map<std::size_t, Row> rows;  // by statement
  // The rest is filled in by find_bounds.
  Set runs = {};
  Quantity first = {};
  Quantity last = {};
};

struct Node {
  enum class Kind {
    statement,
    parallel,      // a permutable band of coincident members
    sequential,    // one member
    accumulation,  // each statement below updates one element throughout
  };
  Kind kind;
  std::vector<std::size_t> statements;  // those below it
  std::vector<Member> members = {};
  std::vector<Node> children = {};  // a sequence
  // Filled in by find_bounds: where the statement or the band's body runs, and for each statement
  // of an accumulation, where it has an instance.
  Set guard = {};
  std::vector<Set> accumulates = {};
};

struct Schedule {
  std::vector<Node> roots;
  // Arrays that are copied first, for the accesses that read only their old values.
  std::vector<const Array*> snapshots;
};

// Nothing if no order has parallelism that is worth its launches.
std::optional<Schedule> find_schedule(const Model& model, const Statements& statements,
                                      bool may_copy_arrays);

// The instances of a statement, over the positions of the loops around it.
using Path = std::vector<const Member*>;
Set place(const Statements& statements, std::size_t statement, const Path& path);
// The same for all statements below a node, which `path` leads into.
Set place(const Statements& statements, const Node& node, const Path& path);

// Merges neighbouring bands where that saves a launch or a pass over memory, and puts the most
// contiguous member of each parallel band innermost.  `dependences` are those that `path` leaves.
void fuse(const Model& model, const Statements& statements,
          const std::vector<Dependence>& dependences, const Path& path, std::vector<Node>& nodes);

// False if a loop has no bound.
bool find_bounds(const Statements& statements, Schedule& schedule);

// The pairs of a dependence whose source comes earlier in a member, at the same place, or later.
enum class Distance { positive, zero, negative };
Set at_distance(const Dependence& dependence, const Row& from, const Row& to, Distance distance);
// What is left of the dependences among a member's statements, inside one of its iterations.
std::vector<Dependence> inside(const std::vector<Dependence>& dependences, const Member& member);

}  // namespace gangway::polyhedral
