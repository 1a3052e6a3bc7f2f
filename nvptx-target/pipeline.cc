// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/pipeline.h"

#include <algorithm>

#include "nvptx-target/data-segment.h"
#include "nvptx-target/ir/linker.h"
#include "nvptx-target/ir/text.h"
#include "nvptx-target/pass-list.h"
#include "nvptx-target/plan.h"
#include "nvptx-target/ptx/emitter.h"

namespace gangway {
namespace {

// The compiler's order of work, for one region.
void run_passes(Unit& unit, DataSegment& data) {
  const auto run = [&](std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) run_pass(unit, name);
  };
  // Gather the region's code, as far as possible into one function.
  run({"simplify", "resolve-calls", "bind-library", "check-calls", "expand-short-copies",
       "promote-slots", "share-stacks", "assign-levels", "inline", "unpack-arguments",
       "join-reductions", "launch-teams"});
  // Expose its loops.
  run({"flatten-branches", "hoist", "raise-loops", "contract", "unroll-completely", "forward-loads",
       "hoist"});
  // Assign threads.
  run({"reorg", "promote-slots"});
  // Tune what each thread runs.
  run({"expand-copies", "unroll-completely", "unroll", "forward-loads", "share-addresses",
       "lower-loops", "hoist"});
  // Fit it to PTX.
  run({"legalize", "lower-loops", "split-wide-integers"});
  unit.run("place-symbols", [&](Unit&) { data.place_symbols(unit); });
  run({"simplify", "infer-spaces"});
}

image::Region compile_region(const Program& program, const ir::Function& source, DataSegment& data,
                             const Options& options) {
  Unit unit(program, options);
  unit.root = unit.import(source.name);
  unit.run("link", [](Unit&) {});
  run_passes(unit, data);
  if (unit.dumps("ir")) Unit::dump("all passes", ir::print(unit.module));

  image::Region region;
  region.name = source.name;
  region.function = source.source_name;
  region.file = source.location.file ? *source.location.file : "";
  region.line = source.location.line;
  region.slots = std::max<std::uint32_t>(source.slots, unit.root->parameters.size());
  region.results = unit.results;
  region.plan = encode_plan(*unit.root, ptx::emit(unit, region));
  if (unit.dumps("ptx")) Unit::dump("emission", region.ptx);
  return region;
}

}  // namespace

CompiledProgram compile_program(std::vector<ir::Module> objects, std::vector<ir::Module> library,
                                const Options& options) {
  const Program program(ir::link(std::move(objects), std::move(library)), options.libdevice);
  DataSegment data(program.module);
  CompiledProgram result;
  for (const auto& [name, function] : program.module.functions) {
    if (function->role != ir::Role::region) continue;
    result.image.regions.push_back(compile_region(program, *function, data, options));
    result.region_keys.push_back(function->host_key);
  }
  result.image.data = data.finish(result.variable_keys);
  return result;
}

}  // namespace gangway
