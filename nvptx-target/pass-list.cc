// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/pass-list.h"

#include <algorithm>
#include <variant>

#include "nvptx-target/ir/diagnostic.h"
#include "nvptx-target/openmp/passes.h"
#include "nvptx-target/passes/passes.h"
#include "nvptx-target/polyhedral/polyhedral.h"
#include "nvptx-target/reorg/reorg.h"

namespace gangway {
namespace {

using FunctionPass = void (*)(ir::Function&);
using UnitPass = void (*)(Unit&);

enum class Need { required, optional };

struct Pass {
  std::string_view name;
  std::variant<FunctionPass, UnitPass> run;
  Need need = Need::required;
};

constexpr Pass all_passes[] = {
    {"assign-levels", reorg::assign_levels},
    {"batch-divisions", passes::batch_divisions, Need::optional},
    {"bind-library", openmp::bind_library},
    {"check-calls", passes::check_calls},
    {"clauses", passes::form_clauses, Need::optional},
    {"collapse", reorg::collapse_nests, Need::optional},
    {"constant-divisors", passes::multiply_by_reciprocals, Need::optional},
    {"constant-powers", passes::multiply_out_powers, Need::optional},
    {"contract", passes::contract, Need::optional},
    {"expand-copies", passes::expand_copies},
    {"expand-short-copies", passes::expand_short_copies},
    {"flatten-branches", passes::flatten_branches, Need::optional},
    {"fold-constant-loads", passes::fold_constant_loads, Need::optional},
    {"fold-ranges", passes::fold_ranges, Need::optional},
    {"forward-loads", passes::forward_loads, Need::optional},
    {"forward-shared", openmp::forward_shared, Need::optional},
    {"hoist", passes::hoist, Need::optional},
    {"infer-spaces", passes::infer_spaces},
    {"inline", passes::inline_calls},
    {"join-reductions", openmp::join_reductions},
    {"launch-teams", openmp::launch_teams},
    {"legalize", passes::legalize},
    {"lower-loops", passes::lower_loops},
    {"merge-latches", passes::merge_latches, Need::optional},
    {"order-hazards", polyhedral::order_hazards},
    {"pair-sines", passes::pair_sines, Need::optional},
    {"polyhedral", polyhedral::parallelize, Need::optional},
    {"predicate-branches", passes::predicate_branches, Need::optional},
    {"promote-accumulators", passes::promote_accumulators, Need::optional},
    {"promote-slots", passes::promote_slots},
    {"raise-loops", passes::raise_loops, Need::optional},
    {"read-only", passes::mark_read_only, Need::optional},
    {"reorg", reorg::reorganize},
    {"resolve-calls", passes::resolve_calls},
    {"share-addresses", passes::share_addresses, Need::optional},
    {"share-stacks", openmp::share_stacks},
    {"simplify", passes::simplify},
    {"spill-allocas", passes::spill_allocas},
    {"split-wide-integers", passes::split_wide_integers},
    {"stack-atomics", passes::avoid_stack_atomics},
    {"transpose-writes", reorg::transpose_writes, Need::optional},
    {"unpack-arguments", passes::unpack_arguments},
    {"unroll", passes::unroll, Need::optional},
    {"unroll-completely", passes::unroll_completely, Need::optional},
    {"variable-divisors", passes::cheapen_variable_divisions, Need::optional},
};

// What runs inside a pass or between two, and can be dumped or turned off by itself.
constexpr std::string_view dump_points[] = {
    "prepare",  "transfers", "nests",         "placement", "gain", "split",   "link",
    "model",    "schedule",  "groups",        "code",      "axes", "storage", "neuter",
    "combines", "partition", "place-symbols", "ir",        "ptx"};
constexpr std::string_view optional_steps[] = {"jam",        "tile", "mma", "private-atomics",
                                               "reschedule", "turn"};

}  // namespace

void check_pass_names(const Options& options) {
  const auto refuse = [](const std::string& name, const char* what) {
    throw CompileError(ir::Location{},
                       "'" + name + "' is not " + what + "; gangway-opt --list gives the names");
  };
  for (const std::string& name : options.dumps)
    if (!std::ranges::count(dump_points, name) &&
        !std::ranges::count(all_passes, name, &Pass::name))
      refuse(name, "a stage that can be dumped");
  for (const std::string& name : options.disabled) {
    const auto is_it = [&](const Pass& pass) {
      return pass.name == name && pass.need == Need::optional;
    };
    if (!std::ranges::count(optional_steps, name) && std::ranges::none_of(all_passes, is_it))
      refuse(name, "an optional pass");
  }
}

void run_pass(Unit& unit, std::string_view name) {
  const Pass* pass = std::ranges::find(all_passes, name, &Pass::name);
  if (pass == std::end(all_passes))
    throw CompileError(ir::Location{}, "there is no pass named '" + std::string(name) + "'");
  if (pass->need == Need::optional && !unit.is_enabled(name)) return;
  if (const auto* whole = std::get_if<UnitPass>(&pass->run)) return unit.run(name, *whole);
  for (ir::Function* function : unit.functions())
    unit.run(name, std::get<FunctionPass>(pass->run), *function);
}

std::string list_passes() {
  std::string text;
  const auto add = [&](std::string_view name, std::string_view note) {
    ((text += name) += note) += '\n';
  };
  for (const Pass& pass : all_passes)
    add(pass.name, pass.need == Need::optional ? " (optional)" : "");
  for (const std::string_view name : optional_steps) add(name, " (only to disable)");
  for (const std::string_view name : dump_points) add(name, " (only to dump)");
  return text;
}

}  // namespace gangway
