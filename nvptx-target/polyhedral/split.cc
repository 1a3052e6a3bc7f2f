// SPDX-License-Identifier: GPL-3.0-or-later
// Each grid loop becomes a kernel, and so does each stretch of other device code between them.  A
// value that one kernel makes and another needs waits in a cell of scratch memory.
#include <algorithm>
#include <utility>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/passes/passes.h"
#include "nvptx-target/polyhedral/polyhedral.h"
#include "nvptx-target/polyhedral/skeleton.h"
#include "nvptx-target/polyhedral/tuning.h"

namespace gangway::polyhedral {
namespace {

using namespace ir;

struct Kernel {
  Kernel(Function& function, Value* dispatch)
      : function(function), dispatch(dispatch), builder(function.add_block()), cloner(function) {}

  Function& function;
  Value* dispatch;  // in no block until the kernel is complete
  Builder builder;
  Cloner cloner;
};

class Splitter {
 public:
  Splitter(Unit& unit, Function& plan)
      : unit_(unit), plan_(plan), skeleton_(plan), roles_(assign_roles(plan, skeleton_)) {}

  void run() {
    for (const Block* block : analysis::reverse_postorder(plan_))
      if (!skeleton_.island_of(block))
        for (Value* value : *block) visit(value);
    for (Kernel& kernel : kernels_) {
      if (!kernel.builder.block()->terminator()) kernel.builder.emit(Op::ret, Type::none);
      passes::simplify(kernel.function);
    }
    for (Value* action : actions_) action->set_operands({});
    for (Value* action : actions_) action->erase();
    for (const auto& [jump, after] : bypasses_) jump->blocks = {after};
    remove_unreachable_blocks(plan_);
    for (Value* value : plan_.instructions())
      if (value->op == Op::select_case) turn_into_branches(value);
  }

 private:
  [[nodiscard]] bool can_repeat(const Value& value) const {
    return skeleton_.holds(&value) && ((value.is(OpInfo::pure) && value.op != Op::extract) ||
                                       roles_.repeatable.contains(&value));
  }

  void visit(Value* value) {
    const Island* island = value->op == Op::jump ? skeleton_.island_of(value->blocks[0]) : nullptr;
    if (island) {
      if (island->grid) finish_kernel(value);
      add(*island, *value);
      if (island->grid) finish_kernel(value);
      Block* after = island->blocks.back()->successors().front();
      bypasses_.emplace_back(value, after);
      if (open_) continued_[after] = std::exchange(open_, nullptr);
    } else if (value->is(OpInfo::terminator)) {
      if (value->op == Op::unreachable) kernel_at(*value).builder.emit(Op::unreachable, Type::none);
      finish_kernel(value);
    } else if (roles_.on_host.contains(value)) {
      if (analysis::reads_memory(*value)) finish_kernel(value);
      if (value->is(OpInfo::pure) && value->type != Type::ptr) note_depth(*value);
    } else {
      actions_.push_back(value);
      if (can_repeat(*value)) return;
      Kernel& kernel = kernel_at(*value);
      for (Value* operand : value->operands()) provide(kernel, operand);
      kernel.cloner.copy(*value, kernel.builder);
      makers_[value] = &kernel;
    }
  }

  void note_depth(const Value& value) {
    unsigned depth = 0;
    for (const Value* operand : value.operands()) depth = std::max(depth, depths_[operand]);
    depths_[&value] = depth + 1;
  }

  // A kernel that is open as an island ends goes on in the block after it.
  void resume(const Block* block) {
    if (const auto waiting = continued_.extract(block)) open_ = waiting.mapped();
  }

  Kernel& kernel_at(const Value& first) {
    resume(first.block());
    if (open_) return *open_;
    Function& function =
        unit_.module.add_function(unit_.module.unused_name(plan_.name + ".part"), Type::none);
    static_cast<FunctionAttributes&>(function) = plan_;
    function.role = Role::parallel;
    open_ = &kernels_.emplace_back(
        function, plan_.create(Op::dispatch, Type::none, {plan_.symbol(function.name)}));
    open_->builder.location = open_->dispatch->location = first.location;
    return *open_;
  }

  void finish_kernel(Value* before) {
    resume(before->block());
    if (open_) std::exchange(open_, nullptr)->dispatch->move_before(before);
  }

  void add(const Island& island, const Value& jump) {
    Kernel& kernel = kernel_at(jump);
    for (const Block* block : island.blocks)
      for (const Value* value : *block) {
        makers_[value] = &kernel;
        for (Value* operand : value->operands())
          if (skeleton_.island_of(operand->block()) != &island) provide(kernel, operand);
      }
    kernel.cloner.copy(island.blocks);
    kernel.builder.jump(kernel.cloner(island.blocks.front()));
    kernel.builder.move_to(kernel.cloner(island.blocks.back()));
    kernel.builder.block()->last()->erase();
    if (!island.grid) return;
    kernel.function.construct = Construct::parallel;
    if (!island.grid->has(has_separate_arrays)) return;
    for (Value* parameter : kernel.function.parameters)
      if (parameter->type == Type::ptr) parameter->flags |= is_restrict;
  }

  static Value* pass(Kernel& kernel, Value* value) {
    if (kernel.cloner.has(value)) return kernel.cloner(value);
    Value* parameter = kernel.function.add_parameter(value->type);
    if (value->op != Op::load) parameter->flags = value->flags & (is_restrict | whole_object);
    kernel.dispatch->add_operand(value);
    kernel.cloner.map(value, parameter);
    return parameter;
  }

  // Arithmetic is repeated even if the host has it, so that the kernel sees how values are related.
  void provide(Kernel& kernel, Value* value) {
    if (value->op < Op::parameter || kernel.cloner.has(value)) return;
    if (can_repeat(*value) && !roles_.is_cell(value) &&
        depths_[value] <= cost::max_repeated_depth) {
      for (Value* operand : value->operands()) provide(kernel, operand);
      kernel.cloner.copy(*value, kernel.builder);
    } else if (value->op == Op::parameter || roles_.on_host.contains(value)) {
      pass(kernel, value);
    } else {
      Value*& cell = cells_[value];
      if (!cell) {
        cell = roles_.add_cell(plan_);
        Kernel& maker = *makers_.at(value);
        maker.builder.store(pass(maker, cell), maker.cloner(value));
      }
      kernel.cloner.map(value, kernel.builder.load(value->type, pass(kernel, cell)));
    }
  }

  static void turn_into_branches(Value* choice) {
    Block* block = choice->block();
    const std::vector<Block*> targets = choice->blocks;
    for (Block* target : targets)
      if (std::ranges::count(choice->blocks, target)) split_edge(block, target);
    Builder builder(block);
    const std::vector<Value*> operands = choice->operands();
    const std::vector<Block*> cases = choice->blocks;
    choice->erase();
    for (std::size_t i = 1; i < cases.size(); i++) {
      Block* next = block->function.add_block();
      builder.branch(builder.binary(Op::eq, operands[0], operands[i]), cases[i], next);
      builder.move_to(next);
    }
    builder.jump(cases.front());
  }

  Unit& unit_;
  Function& plan_;
  const Skeleton skeleton_;
  Roles roles_;
  std::deque<Kernel> kernels_;
  Kernel* open_ = nullptr;
  std::unordered_map<const Block*, Kernel*> continued_;
  std::unordered_map<const Value*, Kernel*> makers_;
  std::unordered_map<const Value*, Value*> cells_;
  std::unordered_map<const Value*, unsigned> depths_;  // of the host's arithmetic
  std::vector<Value*> actions_;  // the skeleton's instructions that leave the plan
  std::vector<std::pair<Value*, Block*>> bypasses_;
};

}  // namespace

void split_into_kernels(Unit& unit, Function& plan) {
  Splitter(unit, plan).run();
  passes::simplify(plan);
}

}  // namespace gangway::polyhedral
