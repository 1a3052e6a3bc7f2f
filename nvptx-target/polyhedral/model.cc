// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/polyhedral/model.h"

#include <algorithm>
#include <unordered_set>

#include "nvptx-target/ir/edit.h"
#include "nvptx-target/polyhedral/editing.h"
#include "nvptx-target/polyhedral/tuning.h"

namespace gangway::polyhedral {

using namespace ir;
using analysis::Loop;

namespace {

// Whether accesses with different bases may overlap does not depend on their subscripts.
std::vector<Value*> one_of_each_kind(const Array& array) {
  std::vector<Value*> result;
  for (const Access* access : array.accesses) {
    const Value& it = *access->instruction;
    const auto is_alike = [&](const Value* other) {
      return other->alias == it.alias && other->space == it.space && other->flags == it.flags;
    };
    if (std::ranges::none_of(result, is_alike)) result.push_back(access->instruction);
  }
  return result;
}

}  // namespace

Model::Model(const Loop& nest, const analysis::Loops& loops)
    : nest(nest), loops(loops), reader(nest, loops), aliasing_(nest.header->function) {
  const std::unordered_set<const Block*> going_on =
      loops.dominators().leading_to(nest.latches, nest.header);
  for (const Block* block : nest.blocks) {
    // What a program does on its way to a trap needs no order.
    if (!going_on.contains(block)) continue;
    const Domain& domain = domains_[block] = domain_of(block);
    const Loop* loop = loops.around(block);
    if (loop->header == block) {
      Domain inside{domain.points, domain.is_exact && loop->counted()};
      const std::size_t outer = depth_in(loop->parent);
      for (std::size_t depth = outer; depth < depth_in(loop); depth++)
        inside = reader.enter(*loop->counted(), depth - outer, depth, inside);
      bodies_[loop] = inside;
      if (!loop->counted()) domains_[block] = inside;
    }
    for (Value* instruction : *block)
      if (analysis::reads_memory(*instruction) || analysis::writes_memory(*instruction) ||
          instruction->op == Op::position)
        add(instruction, domain);
  }
  find_arrays(*this);
  const std::size_t written = std::ranges::count_if(arrays, &Array::is_written);
  if (written * arrays.size() > cost::max_array_pairs) give_up();
  for (Array& array : arrays) find_reach(array);
}

// It adds to what the guard requires, so it is only for reads that would otherwise be in the way.
void Model::find_reach(Array& array) {
  const auto may_overlap = [&](const Array& other) {
    return other.is_written && other.is_bounded && other.base != array.base &&
           !are_apart(array, other);
  };
  if (array.is_bounded || array.is_written || reader.varies(array.base) ||
      std::ranges::none_of(arrays, may_overlap))
    return;
  for (const Access* access : array.accesses) {
    std::optional<Box> box = reader.reach_of(*access->instruction, access->domain.points);
    if (!box) return array.reach.clear();
    array.reach.push_back(std::move(*box));
  }
}

Domain Model::domain_of_edge(const Block* from, const Block* to) {
  const Value* end = from->last();
  const Domain& domain = domains_.at(from);
  if (end->op == Op::loop && to == end->blocks[0]) return bodies_.at(loops.around(from));
  if (end->op == Op::branch && end->blocks[0] != end->blocks[1])
    return reader.where(end->operand(0), to == end->blocks[0], domain);
  return {domain.points, domain.is_exact && end->op != Op::select_case};
}

// A counted loop's header has the domain in which the loop starts.
Domain Model::domain_of(const Block* block) {
  if (block == nest.header) return {};
  const analysis::Dominators& dominators = loops.dominators();
  const Loop* around = loops.around(block);
  const Loop* loop = around->header == block ? around->parent : around;
  if (loop->counted() && dominators.dominates(block, loop->latches.front()))
    return bodies_.at(loop);

  const analysis::Blocks sources =
      around->header == block ? around->entries : dominators.predecessors(block);
  Domain result{Set::nothing()};
  for (const Block* source : sources) {
    const Domain edge = domain_of_edge(source, block);
    result = {result.points | edge.points, result.is_exact && edge.is_exact};
  }
  if (result.points.pieces() <= cost::max_affine_pieces) return result;
  return {bodies_.at(loop).points, false};
}

void Model::add(Value* instruction, const Domain& domain) {
  const bool is_unordered_update =
      instruction->op == Op::atomic && instruction->users().empty() && !instruction->has(ordered);
  if (!analysis::is_plain(*instruction) && !is_unordered_update && instruction->op != Op::combine)
    return opaque.push_back(instruction);
  const Loop* loop = loops.around(instruction->block());
  Value* predicate = predicate_of(*instruction);
  Access access{instruction,
                loop,
                depth_in(loop),
                accesses.size(),
                predicate ? reader.where(predicate, true, domain) : domain,
                instruction->operand(0),
                std::nullopt};
  access.domain.is_exact &= loop->counted() != nullptr;
  while (access.base->op == Op::offset) access.base = access.base->operand(0);
  if (!reader.varies(access.base) || access.base->op == Op::alloca)
    access.offset = reader.offset_of(instruction->operand(0), access.domain.points);
  else
    access.base = analysis::origin(access.base);
  accesses.push_back(std::move(access));
}

std::size_t Model::depth_in(const Loop* loop) const {
  std::size_t depth = 0;
  for (; loop != nest.parent; loop = loop->parent)
    if (loop->counted()) depth += dimensions_of(*loop->counted()).size();
  return depth;
}

std::size_t Model::common_depth(const Loop* a, const Loop* b) const {
  while (!a->encloses(b)) a = a->parent;
  return depth_in(a);
}

bool Model::are_apart(const Array& a, const Array& b) {
  const auto [entry, is_new] = apart_.try_emplace({&a, &b}, true);
  if (!is_new) return entry->second;
  const std::vector<Value*> others = one_of_each_kind(b);
  for (Value* first : one_of_each_kind(a))
    for (Value* second : others)
      if (a.base == b.base || aliasing_.may_overlap(first, second, true))
        return entry->second = false;
  return true;
}

std::string Model::text() const {
  std::string result;
  for (const Array& array : arrays)
    result += "array " + array.name + ": " + std::to_string(array.strides.size()) +
              " dimensions, " + (array.is_written ? "written" : "read only") + "\n";
  for (const Access& access : accesses) {
    const std::string name = "R" + std::to_string(access.place);
    const char* kind = !access.writes()                          ? "read"
                       : access.domain.is_exact && access.offset ? "must-write"
                                                                 : "may-write";
    result += std::string(kind) + " at line " + std::to_string(access.instruction->location.line) +
              ": " +
              (access.offset ? access.elements.text(name, access.depth, access.array->name,
                                                    Family::element, access.array->strides.size())
                             : access.domain.points.text(name, access.depth) + " anywhere in " +
                                   access.array->name) +
              "\n";
  }
  return result;
}

void move_accesses(const Array& array, Value* base) {
  for (const Access* access : array.accesses) {
    Builder at(access->instruction);
    access->instruction->set_operand(0, rebased(at, access->instruction->operand(0), base));
  }
}

}  // namespace gangway::polyhedral
