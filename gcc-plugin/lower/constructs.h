// SPDX-License-Identifier: GPL-3.0-or-later
// Lowering the directives inside a region or routine, innermost first.
#pragma once

#include "gcc-plugin/lower/privatization.h"
#include "gcc-plugin/lower/reduction.h"

namespace gangway::plugin {

class ConstructLowering {
 public:
  struct Surroundings {
    std::optional<ir::Construct> construct;  // none for a routine
    // Variables that belong to one gang, but that no bind in the body declares.
    VariableSet gang_private;
    bool one_thread_per_team = false;
    bool parallel_spans_gangs = false;
  };

  // Leaves no directive in `body`, and applies the region's own `reductions` to it.
  ConstructLowering(gimple_seq* body, Surroundings surroundings,
                    const std::vector<Reduction>& reductions);

  // If not, the body is of no use.  Only for OpenACC is that an error.
  [[nodiscard]] bool succeeded() const { return succeeded_; }
  // Each comes after those inside it.
  [[nodiscard]] std::deque<Loop>& loops() { return loops_; }

 private:
  struct Scope {
    int depth = 0;                       // loops around
    ir::Levels taken = 0;                // by those
    ir::Levels combined = 0;             // by the outer parts of a composite loop
    std::vector<Loop*>* team = nullptr;  // collects a `parallel` construct's loops
  };
  class Clauses;

  void lower(gimple_seq* statements, const Scope& scope);
  gimple_seq lower_loop(gomp_for* directive, const Scope& scope);
  gimple_seq lower_parallel(gimple* directive, const Scope& scope);
  gimple_seq lower_block(gimple* directive, const Scope& scope);
  [[nodiscard]] ir::LoopAttributes openacc_attributes(const gomp_for* directive) const;
  [[nodiscard]] std::vector<tree> shared_temporaries(const gomp_for* directive) const;
  void lower_iterations(gomp_for* directive, const Scope& scope, bool is_independent);
  // An OpenMP region that fails here runs on OpenMP's own threads.
  [[nodiscard]] bool has_other_way() const {
    return surroundings_.construct == ir::Construct::target;
  }
  void split_among_loops(const std::vector<Reduction>& reductions, size_t first_loop, int depth);
  void finish_reductions(const std::vector<Reduction>& reductions, gimple_seq* construct,
                         bool only_loops);
  [[nodiscard]] bool is_shared(const Object& object) const;

  Surroundings surroundings_;
  std::multiset<tree> privatized_;
  // Later variables are the lowering's own, and not mapped.
  const unsigned first_own_uid_ = allocate_decl_uid();
  std::deque<Loop> loops_;
  std::vector<int> depths_;  // of loops_
  bool succeeded_ = true;
};

}  // namespace gangway::plugin
