// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/reorg/describe.h"

#include <algorithm>

#include "nvptx-target/remarks.h"
#include "nvptx-target/reorg/shape.h"

namespace gangway::reorg {
namespace {

using namespace ir;
using analysis::Loop;

std::string describe_levels(Levels levels, const AxisDimensions& axes, std::int64_t gang_count) {
  std::string text;
  if (levels & gangs)
    text += gang_count > 1 ? ", " + std::to_string(gang_count) + " gangs" : ", gangs";
  if (levels & workers && axes.max_workers > 1)
    text += ", " + std::to_string(axes.max_workers) + " workers";
  if (levels & lanes)
    text += axes.vector_length_varies ? ", vector lanes"
                                      : ", " + std::to_string(axes.vector_length) + " vector lanes";
  return text.empty() ? "one thread" : text.substr(2);
}

std::string other_vector_lengths(std::span<const Layout> layouts) {
  std::set<unsigned> lengths;
  for (const Layout& layout : layouts)
    if (!layout.is_tiled && !layout.is_flat) lengths.insert(layout.axes.vector_length);
  lengths.erase(layouts.back().axes.vector_length);
  std::string text;
  for (const unsigned length : lengths) text += " or " + std::to_string(length);
  return text.empty() ? "" : " (" + text.substr(1) + ", by the trip counts)";
}

std::string_view operator_name(Op combiner) {
  switch (combiner) {
    case Op::add:
    case Op::fadd: return "+";
    case Op::mul:
    case Op::fmul: return "*";
    case Op::bit_and: return "&";
    case Op::bit_or: return "|";
    case Op::bit_xor: return "^";
    default: return info(combiner).text.ends_with("min") ? "min" : "max";
  }
}

// The elements of an array, or the parts of a complex number, make one clause.
std::string describe_reductions(const Loop& loop) {
  std::set<std::string> clauses;
  for (const Value* phi : loop.header->phis()) {
    if (phi->op != Op::reduce) continue;
    clauses.insert(std::string(operator_name(phi->combiner)) +
                   (phi->text.empty() ? "" : ":" + phi->text));
  }
  std::string text;
  for (const std::string& clause : clauses) text += ", reduction(" + clause + ")";
  return text;
}

std::string_view directive_for(const Loop& loop, Construct construct) {
  if (construct != Construct::target) return "acc loop";
  const Loop* outer = analysis::nearest_parallel(loop.parent);
  if (!outer) return "omp teams loop";
  return outer->counted()->loop.levels == gangs ? "omp parallel loop" : "omp simd";
}

std::string why_sequential(const Loop& loop, Construct construct) {
  if (loop.is_parallel())
    return "loop runs in order in each thread, since the threads serve the loops around it better";
  if (construct == Construct::serial)
    return "loop stays sequential: the region is 'serial'" + advise("acc parallel loop");
  return "loop stays sequential: no directive makes it parallel" +
         advise(directive_for(loop, construct)) +
         (loop.header->phis().empty() ? "" : ", with 'reduction' for what it accumulates");
}

void describe_strides(const Unit& unit, const Loop& loop, const analysis::Loops& loops,
                      bool is_flat) {
  const analysis::LoopTraffic traffic(loop, loops);
  const std::size_t dimension =
      is_flat ? lane_dimension(loop, traffic) : dimensions_of(*loop.counted()).size() - 1;
  for (const analysis::LoopTraffic::Access& access : traffic.accesses()) {
    const Value& instruction = *access.instruction;
    if (!access.varies_in(dimension)) continue;
    const std::optional<analysis::Polynomial>& stride = access.strides[dimension];
    const std::optional<std::int64_t> bytes = stride ? stride->as_constant() : std::nullopt;
    if (bytes && std::abs(*bytes) <= analysis::bytes_accessed(instruction)) continue;
    const std::string size = bytes    ? std::to_string(*bytes) + " bytes"
                             : stride ? "known only at run time"
                                      : "irregular";
    unit.remark(instruction.location, "this " + std::string(info(instruction.op).text) +
                                          "'s stride from lane to lane is " + size);
  }
}

}  // namespace

void describe_layouts(const Unit& unit, std::span<const Layout> layouts) {
  const Layout& layout = layouts.back();
  const Function& source = *layout.source;
  const analysis::Loops loops(source);
  const bool is_examined = source.construct == Construct::kernels ||
                           (unit.root && unit.root->construct == Construct::kernels);
  for (std::size_t i = 0; const Loop* loop : loops.all()) {
    const Levels levels = layout.levels.at(i++);
    if (!loop->counted()) continue;
    const Location& location = loop->counted()->location;
    if (!levels) {
      // The polyhedral pass gives the reasons for what it examines, and libraries' loops are not
      // the user's to change.
      if (!is_examined && location.file == source.location.file &&
          !unit.options.remarks->explains(location))
        unit.remark(location, why_sequential(*loop, source.construct));
      continue;
    }
    const std::size_t depth = dimensions_of(*loop->counted()).size();
    unit.remark(location, (depth > 1 ? "nest of " + std::to_string(depth) + " loops" : "loop") +
                              " runs on " +
                              describe_levels(levels, layout.axes, source.sizes[gang]) +
                              (levels & lanes ? other_vector_lengths(layouts) : "") +
                              describe_reductions(*loop));
    if (levels & lanes) describe_strides(unit, *loop, loops, layout.is_flat);
  }
}

}  // namespace gangway::reorg
