// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/pipeline.h"

#include <algorithm>
#include <iostream>
#include <regex>

#include "nvptx-target/analysis/reach.h"
#include "nvptx-target/counterparts.h"
#include "nvptx-target/data-segment.h"
#include "nvptx-target/ir/diagnostic.h"
#include "nvptx-target/ir/linker.h"
#include "nvptx-target/ir/text.h"
#include "nvptx-target/ir/verifier.h"
#include "nvptx-target/pass-list.h"
#include "nvptx-target/passes/complex-atomics.h"
#include "nvptx-target/passes/passes.h"
#include "nvptx-target/plan.h"
#include "nvptx-target/ptx/emitter.h"
#include "nvptx-target/specialise.h"

namespace gangway {
namespace {

void run(Unit& unit, std::initializer_list<std::string_view> passes) {
  for (const std::string_view name : passes) run_pass(unit, name);
}

// The compiler's order of work, first from a region to a plan and its kernels...
void make_kernels(Unit& unit, DataSegment& data) {
  // Gather the region's code, as far as possible into one function.
  run(unit, {"simplify", "resolve-calls", "bind-library", "check-calls", "expand-short-copies",
             "promote-slots", "share-stacks", "assign-levels", "inline", "unpack-arguments"});
  // Make a kernel of an OpenMP region that GCC expands.
  run(unit, {"launch-teams", "forward-shared", "join-reductions"});
  // Expose its loops.
  run(unit,
      {"merge-latches", "flatten-branches", "hoist", "raise-loops", "contract", "unroll-completely",
       "fold-constant-loads", "constant-powers", "forward-loads", "hoist"});
  // Find the parallelism that the program leaves to us.
  run(unit, {"order-hazards", "polyhedral", "promote-accumulators"});
  // Assign threads.
  run(unit, {"reorg", "promote-slots"});
  // Leave only what PTX has, and nothing that needs the rest of the program.
  run(unit, {"spill-allocas", "legalize", "split-wide-integers"});
  unit.run("place-symbols", [&](Unit&) { data.place_symbols(unit); });
  unit.run("lower-loops", passes::lower_loops, *unit.root);
}

// ...and then from a kernel to PTX, which a variant repeats with facts about its launch.
image::Kernel finish_kernel(Unit& unit) {
  run(unit, {"simplify",
             "promote-slots",
             "fold-ranges",
             "infer-spaces",
             "read-only",
             "hoist",
             "promote-accumulators",
             "unroll-completely",
             "unroll",
             "forward-loads",
             "share-addresses",
             "clauses",
             "transpose-writes",
             "constant-divisors",
             "batch-divisions",
             "lower-loops",
             "hoist",
             "variable-divisors",
             "pair-sines",
             "infer-spaces",
             "stack-atomics"});
  if (unit.dumps("ir")) Unit::dump("all passes", ir::print(unit.module));
  image::Kernel kernel = ptx::emit(unit);
  if (unit.dumps("ptx")) Unit::dump("emission", kernel.ptx);
  return kernel;
}

image::Kernel compile_kernel(const Program& region, const std::string& name,
                             const Options& options) {
  Unit unit(region, options);
  unit.root = unit.import(name);
  std::vector<image::Tunable> tunables = find_tunables(*unit.root);
  const bool has_variants = std::ranges::any_of(tunables, [](const image::Tunable& tunable) {
    return tunable.kind != image::Tunable::Kind::direction;
  });
  std::string text = has_variants ? ir::print(unit.module) : "";
  image::Kernel kernel = finish_kernel(unit);
  kernel.tunables = std::move(tunables);
  kernel.ir = std::move(text);
  return kernel;
}

image::Region compile_region(const Program& program, const ir::Function& source, DataSegment& data,
                             const Options& options) {
  Unit unit(program, options);
  unit.root = unit.import(source.name);
  unit.run("link", [](Unit&) {});
  make_kernels(unit, data);

  image::Region region;
  region.name = source.name;
  region.function = source.source_name;
  region.file = source.location.file ? *source.location.file : "";
  region.line = source.location.line;
  region.slots = std::max<std::uint32_t>(source.slots, unit.root->parameters.size());
  region.results = unit.results;
  region.variables = unit.variables;
  region.has_local_atomics = unit.has_local_atomics;
  if (!unit.has_local_atomics) region.reach = analysis::reach_of(unit.module, *unit.root);
  if (unit.dumps("ir")) Unit::dump("all passes", ir::print(*unit.root));
  const std::vector<std::string> kernels = ir::references(*unit.root);
  region.plan = encode_plan(*unit.root, kernels);
  const Program lowered(std::move(unit.module), program.libdevice);
  for (const std::string& name : kernels)
    region.kernels.push_back(compile_kernel(lowered, name, options));
  return region;
}

// With no region for it, the runtime copies what the host has computed.
void warn_of_host_initializer(const ir::Function& initializer, const CompileError& cause) {
  std::cerr << diagnostic(initializer.location, "warning",
                          "only the host can initialize this file's 'declare target' variables, so "
                          "addresses in them stay the host's")
            << '\n'
            << std::regex_replace(cause.what(), std::regex(": error: "), ": note: ") << '\n';
}

}  // namespace

std::string compile_variant(ir::Module kernel, const std::vector<std::string>& facts,
                            const Options& options) {
  ir::verify(kernel, "parsing");
  const ptx::Libdevice libdevice(options.libdevice);
  const Program nothing_else({}, libdevice);
  Unit unit(nothing_else, options);
  unit.module = std::move(kernel);
  for (ir::Function* function : unit.functions())
    if (function->role == ir::Role::kernel) unit.root = function;
  if (!unit.root) throw CompileError(ir::Location{}, "there is no kernel to specialise");
  for (const std::string& fact : facts) apply_fact(*unit.root, fact);
  return finish_kernel(unit).ptx;
}

CompiledProgram compile_program(std::vector<ir::Module> objects, std::vector<ir::Module> library,
                                const Options& options) {
  check_pass_names(options);
  const ptx::Libdevice libdevice(options.libdevice);
  ir::Module linked = ir::link(std::move(objects), std::move(library));
  std::set<std::string> with_complex_sums = passes::settle_complex_atomics(linked);
  std::vector<std::string> counterpart_keys = gather_counterparts(linked);
  Program program(std::move(linked), libdevice);
  program.with_local_atomics.merge(with_complex_sums);
  DataSegment data(program.module);
  CompiledProgram result;
  for (const auto& [name, function] : program.module.functions) {
    if (function->role != ir::Role::region) continue;
    try {
      result.image.regions.push_back(compile_region(program, *function, data, options));
    } catch (const CompileError& error) {
      if (function->initializer) {
        warn_of_host_initializer(*function, error);
        continue;
      }
      // No one asked for a plain loop to be offloaded, and an empty plan leaves it to the host.
      if (function->construct != ir::Construct::automatic) throw;
      result.image.regions.emplace_back();
      Unit(program, options)
          .remark(function->location,
                  "loop stays on the host: the device lacks something that it uses");
    }
    result.region_keys.push_back(function->host_key);
  }
  result.image.data = data.finish(result.variable_keys);
  if (result.image.data.counterpart_count > 0)
    result.counterpart_keys = std::move(counterpart_keys);
  return result;
}

}  // namespace gangway
