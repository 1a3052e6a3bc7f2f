// SPDX-License-Identifier: GPL-3.0-or-later
// The plain loops that may be worth offloading.  The polyhedral stage judges them at link time.
#pragma once

#include "gcc-plugin/trees.h"

namespace gangway::plugin {

struct Candidate {
  edge entry;
  basic_block end;  // all ways out but exceptions lead here, and nothing else does
  location_t location;
  std::vector<basic_block> blocks = {};
  // Arithmetic from outside, which shows how bounds and strides are related.
  std::vector<gimple*> preamble = {};
  std::vector<tree> inputs = {};     // SSA names from outside
  std::vector<tree> variables = {};  // in memory, and seen outside too
  std::vector<tree> locals = {};     // in memory, and dead outside
  std::vector<tree> results = {};    // SSA names of the end's phis

  // The argument block has the inputs, then the addresses of the variables and of the results.
  [[nodiscard]] std::size_t slots() const {
    return inputs.size() + variables.size() + results.size();
  }
};

class CandidateFinder {
 public:
  // A single loop moves more data than it computes, so only `every_loop` takes one.
  explicit CandidateFinder(bool every_loop) : every_loop_(every_loop) {}

  // In the current function, whose loops it puts into closed SSA form if it finds any.
  std::vector<Candidate> find();

 private:
  struct Callee {
    bool is_harmless = false;  // it does nothing but compute
    bool has_loop = false;
  };
  Callee examine(const gcall* call);
  // Nothing unless all statements are harmless; else whether they call a function with a loop.
  std::optional<bool> examine(basic_block block);

  bool every_loop_;
  std::map<const cgraph_node*, Callee> callees_;
};

}  // namespace gangway::plugin
