// SPDX-License-Identifier: GPL-3.0-or-later
// Cuts a nest into statements that a schedule can move.  A statement is a store with all that
// computes it, so no scalar passes between two of them: each repeats the loads and the arithmetic
// that it shares with others, and an inner loop that carries a value is part of it.
#pragma once

#include <set>

#include "nvptx-target/polyhedral/dependences.h"
#include "nvptx-target/polyhedral/reductions.h"

namespace gangway::polyhedral {

struct Statement {
  std::vector<const Access*> stores;  // several if they cannot be parted; the last gives its place
  std::size_t depth = 0;
  Set domain = {};
  // One instance.  The parameters are the counters, then stand for `inputs`.
  std::unique_ptr<ir::Function> code = {};
  std::vector<ir::Value*> inputs = {};
  // Each access that it makes, with its copy in the code.
  std::vector<std::pair<const Access*, ir::Value*>> accesses = {};
  // The same for the `loop`s inside it.
  std::vector<std::pair<const ir::Value*, ir::Value*>> inner_loops = {};
  std::vector<bool> fits_32_bits = {};  // for each counter
  // The load of the element that the one store overwrites, if every instance does both.
  const Access* updated = nullptr;
  bool is_reduction = false;  // and the updates can be regrouped

  [[nodiscard]] const Access& anchor() const { return *stores.back(); }
  [[nodiscard]] ir::Value* copy_of(const Access* access) const;
};

struct Dependence {
  std::size_t from;
  std::size_t to;
  Set pairs;
  bool is_update = false;  // between two updates of one element by one statement
  // If the source only reads what was there before the nest: its array, a copy of which would do.
  const Array* snapshot = nullptr;
};

struct Statements {
  std::vector<Statement> all;  // in the order of the text
  std::vector<Dependence> dependences;
  std::vector<const Access*> reading_old_values;  // the sources of dependences with a `snapshot`
  // Arrays whose boxes surely exist, so that a snapshot can copy all.  For any other it holds only
  // the elements that a rehearsal of the statements reads.
  std::set<const Array*> copied_whole;
};

// Nothing if the nest cannot be cut.
std::optional<Statements> find_statements(Model& model, Dependences& dependences,
                                          Regrouping regrouping);

// The bytes by which an access moves as a counter grows; nothing if that is not simple.
std::optional<analysis::Polynomial> stride_of(const Model& model, const Access& access,
                                              std::size_t counter);

}  // namespace gangway::polyhedral
