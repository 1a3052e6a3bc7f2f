// SPDX-License-Identifier: GPL-3.0-or-later
// The host gets what follows from the arguments alone, and what its branches need.  Only the second
// makes it wait for the device.
#include <algorithm>
#include <utility>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/plan.h"
#include "nvptx-target/polyhedral/editing.h"
#include "nvptx-target/polyhedral/skeleton.h"
#include "nvptx-target/polyhedral/tuning.h"
#include "nvptx-target/reorg/threads.h"

namespace gangway::polyhedral {
namespace {

using namespace ir;
using analysis::Loop;

constexpr std::int64_t cell_bytes = 16;

class Assigner {
 public:
  Assigner(Function& plan, const Skeleton& skeleton)
      : plan_(plan), skeleton_(skeleton), loops_(plan) {}

  Roles run() {
    move_variables_to_scratch();
    find_host_values();
    for (Value* value : skeleton_instructions())
      if (value->is(OpInfo::terminator) || is_for_host(*value)) need_operands(value);
    while (!needy_.empty()) {
      Value* user = needy_.back();
      needy_.pop_back();
      need_operands(user);
    }
    move_phis_to_cells();
    for (const Island& island : skeleton_.islands())
      if (island.grid) combine_reductions(island);
    find_repeatable_loads();
    return std::move(roles_);
  }

 private:
  [[nodiscard]] std::vector<Value*> skeleton_instructions() const {
    std::vector<Value*> result;
    for (const Block* block : loops_.dominators().order())
      if (!skeleton_.island_of(block))
        for (Value* value : *block) result.push_back(value);
    return result;
  }

  void move_variables_to_scratch() {
    for (Value* value : plan_.instructions()) {
      const bool is_fixed = value->op == Op::alloca && !loops_.parallel_around(value->block());
      if (is_fixed || (value->op == Op::dynamic_alloca && skeleton_.holds(value))) {
        Builder builder(is_fixed ? plan_.entry()->first() : value);
        Value* memory = builder.emit(
            Op::scratch, Type::ptr, {is_fixed ? builder.i64(value->immediate) : value->operand(0)});
        memory->flags = whole_object;
        value->replace_with(memory);
      } else if (value->op == Op::stack_restore && skeleton_.holds(value->operand(0))) {
        value->erase();
      }
    }
    for (Value* value : skeleton_instructions())
      if (value->op == Op::stack_save) value->replace_with(plan_.undefined(Type::i64));
  }

  [[nodiscard]] bool is_on_host(const Value* value) const {
    if (value->block()) return roles_.on_host.contains(value);
    return value->op != Op::symbol && value->type != Type::i128;
  }

  [[nodiscard]] bool host_can_run(const Value& value) const {
    return skeleton_.holds(&value) && value.type != Type::i128 &&
           (plan_can_compute(value) || value.op == Op::phi);
  }

  void find_host_values() {
    std::vector<Value*> work = skeleton_instructions();
    for (const Value* value : work)
      if (host_can_run(*value) || value->op == Op::index || is_for_host(*value))
        roles_.on_host.insert(value);
    while (!work.empty()) {
      const Value* value = work.back();
      work.pop_back();
      const auto is_there = [&](const Value* operand) { return is_on_host(operand); };
      if (!is_for_host(*value) && !std::ranges::all_of(value->operands(), is_there) &&
          roles_.on_host.erase(value))
        std::ranges::copy(value->users(), std::back_inserter(work));
    }
  }

  void need_operands(Value* user) {
    for (std::size_t i = 0; i < user->operands().size(); i++) {
      Value* value = user->operand(i);
      if (is_on_host(value)) continue;
      const bool can_load = skeleton_.holds(value) && value->op == Op::load &&
                            analysis::is_plain(*value) && value->type != Type::i128 &&
                            analysis::origin(value->operand(0))->op != Op::symbol;
      if (host_can_run(*value) || can_load) {
        roles_.on_host.insert(value);
        needy_.push_back(value);
      } else {
        user->set_operand(i, fetch(value));
      }
    }
  }

  // A kernel stores the value as soon as it exists, and the plan reads it.
  Value* fetch(Value* value) {
    Value*& fetched = fetched_[value];
    if (fetched) return fetched;
    const Island* island = skeleton_.island_of(value->block());
    Value* cell = roles_.add_cell(plan_);
    Value* place = island ? island->blocks.back()->successors().front()->first()
                          : (value->block() ? value : cell)->next();
    while (place->op == Op::extract) place = place->next();
    Builder builder(place);
    builder.store(cell, value);
    fetched = builder.load(value->type, cell);
    roles_.on_host.insert(fetched);
    return fetched;
  }

  void move_phis_to_cells() {
    std::vector<std::pair<Value*, Value*>> cells;
    for (Value* phi : skeleton_instructions()) {
      if (phi->op != Op::phi || is_on_host(phi)) continue;
      Value* cell = cells.emplace_back(phi, roles_.add_cell(plan_)).second;
      for (std::size_t i = 0; i < phi->blocks.size(); i++)
        if (phi->operand(i)->op != Op::undefined)
          Builder(phi->blocks[i]->last()).store(cell, phi->operand(i));
      phi->set_operands({});
    }
    for (const auto& [phi, cell] : cells) {
      const Block* block = phi->block();
      const auto load_in = [&, type = phi->type, from = cell](const Block* at) {
        return Builder(at->first_ordinary()).load(type, from);
      };
      if (block->last()->op != Op::loop) {
        phi->replace_with(load_in(block));
        continue;
      }
      Value* inside = load_in(block->successors()[0]);
      Value* after = load_in(block->successors()[1]);
      for (Value* user : std::vector<Value*>(phi->users()))
        replace_operand(user, phi, loops_.contains(*loops_.around(block), user) ? inside : after);
      phi->erase();
    }
  }

  // Each gang starts from nothing, and joins its part into a cell that holds the initial value.
  void combine_reductions(const Island& island) {
    const Loop& loop = *loops_.around(island.grid->block());
    Block* before = loops_.dominators().parent(island.blocks.front());
    const Block* after = island.blocks.back()->successors().front();
    for (Value* reduce : loop.header->phis()) {
      std::vector<Value*> readers = reduce->users();
      std::erase_if(readers,
                    [&](const Value* v) { return skeleton_.island_of(v->block()) == &island; });
      if (readers.empty()) continue;
      const Value* only = readers.size() == 1 ? readers.front() : nullptr;
      const bool has_cell = only && only->op == Op::store && only->block() == after &&
                            roles_.is_cell(only->operand(0)) && !loop.parent;
      Value* cell = has_cell ? only->operand(0) : roles_.add_cell(plan_);

      Block* entry = loop.entries.front();
      Builder(before->last()).store(cell, reduce->incoming(entry));
      Builder start(entry->last());
      reduce->remove_incoming(entry);
      reduce->add_incoming(reorg::identity_like(start, {reduce->combiner, {reduce}}).parts.front(),
                           entry);
      Builder(island.blocks.back()->last())
          .emit(Op::combine, Type::none, {cell, reduce})
          ->combiner = reduce->combiner;
      if (has_cell) {
        readers.front()->erase();
        continue;
      }
      Value* total = Builder(after->first()).load(reduce->type, cell);
      for (Value* reader : readers) replace_operand(reader, reduce, total);
    }
  }

  // The place after which nothing uses a load, or what is computed from it, until it runs again.
  std::size_t end_of_uses(const Value& load) {
    std::size_t end = 0;
    std::unordered_set<const Value*> seen;
    for (std::vector<const Value*> work{&load}; !work.empty();) {
      const Value* value = work.back();
      work.pop_back();
      const Block* last = nullptr;
      for (const Loop* loop = loops_.around(value->block()); loop && !loops_.contains(*loop, &load);
           loop = loop->parent)
        last = loop->blocks.back();
      if (const Island* island = skeleton_.island_of(value->block()))
        for (const Block* block : island->blocks) end = std::max(end, places_[block->last()]);
      end = std::max(end, places_[last ? last->last() : value]);
      // A load that is repeated takes its address along.
      if (value != &load &&
          !(skeleton_.holds(value) && (value->is(OpInfo::pure) || value->op == Op::load)))
        continue;
      for (const Value* user : value->users())
        if (seen.insert(user).second) work.push_back(user);
    }
    return end;
  }

  void find_repeatable_loads() {
    std::vector<Value*> writes;
    for (const Block* block : loops_.dominators().order())
      for (Value* value : *block) {
        places_.emplace(value, places_.size());
        if (analysis::writes_memory(*value)) writes.push_back(value);
      }
    analysis::Aliasing aliasing(plan_);
    for (Value* load : skeleton_instructions()) {
      if (load->op != Op::load || !analysis::is_plain(*load) || is_on_host(load)) continue;
      const auto place = [&](const Value* value) { return places_[value]; };
      const auto first = std::ranges::upper_bound(writes, places_[load], {}, place);
      const auto last =
          std::ranges::lower_bound(first, writes.end(), end_of_uses(*load), {}, place);
      const auto overwrites = [&](Value* write) {
        Value* target = analysis::is_access(*write) ? write->operand(0) : nullptr;
        if (roles_.is_cell(target) || roles_.is_cell(load->operand(0)))
          return target == load->operand(0);
        return aliasing.may_overlap(load, write, true);
      };
      if (std::cmp_less_equal(last - first, cost::max_compared_accesses) &&
          std::none_of(first, last, overwrites))
        roles_.repeatable.insert(load);
    }
  }

  Function& plan_;
  const Skeleton& skeleton_;
  const analysis::Loops loops_;
  Roles roles_;
  std::vector<Value*> needy_;  // on the host, with operands that may not be
  std::unordered_map<const Value*, Value*> fetched_;
  std::unordered_map<const Value*, std::size_t> places_;
};

}  // namespace

Value* Roles::add_cell(Function& plan) {
  if (!cells_)
    cells_ =
        Builder(plan.entry()->first()).emit(Op::scratch, Type::ptr, {plan.constant(Type::i64, 0)});
  Value* used = cells_->operand(0);
  cells_->set_operand(0, plan.constant(Type::i64, used->immediate + cell_bytes));
  Value* cell = Builder(cells_->next()).offset(cells_, used);
  cell->flags = whole_object;
  on_host.insert({cells_, cell});
  return cell;
}

bool Roles::is_cell(const Value* pointer) const {
  return pointer && pointer->op == Op::offset && pointer->operand(0) == cells_;
}

Roles assign_roles(Function& plan, const Skeleton& skeleton) {
  return Assigner(plan, skeleton).run();
}

}  // namespace gangway::polyhedral
