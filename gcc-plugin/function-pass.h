// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// Runs `work` on each function, unless there has been an error.  It returns GCC's TODO flags.
class FunctionPass final : public gimple_opt_pass {
 public:
  FunctionPass(const char* name, std::function<unsigned(function*)> work)
      : gimple_opt_pass({GIMPLE_PASS, name, OPTGROUP_OMP, TV_NONE, 0, 0, 0, 0, 0}, g),
        work_(std::move(work)) {}

  bool gate(function* /*unused*/) override { return !seen_error(); }
  unsigned execute(function* body) override { return work_(body); }

 private:
  std::function<unsigned(function*)> work_;
};

}  // namespace gangway::plugin
