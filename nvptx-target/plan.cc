// SPDX-License-Identifier: GPL-3.0-or-later
// A register holds an i1 as 0 or 1, and anything else sign-extended, which keeps both the signed
// and the unsigned order.
#include "nvptx-target/plan.h"

#include <algorithm>
#include <optional>

#include "nvptx-target/ir/diagnostic.h"
#include "nvptx-target/ir/edit.h"

namespace gangway {
namespace {

using image::PlanOp;
using ir::Op;
using ir::Type;
using ir::Value;
using Register = std::uint32_t;

// The instructions that are one step with the same operands and immediate.
std::optional<PlanOp> same_step(Op op) {
  switch (op) {
    case Op::add: return PlanOp::add;
    case Op::sub: return PlanOp::sub;
    case Op::mul: return PlanOp::mul;
    case Op::sdiv: return PlanOp::sdiv;
    case Op::udiv: return PlanOp::udiv;
    case Op::srem: return PlanOp::srem;
    case Op::urem: return PlanOp::urem;
    case Op::bit_and: return PlanOp::bit_and;
    case Op::bit_or: return PlanOp::bit_or;
    case Op::bit_xor: return PlanOp::bit_xor;
    case Op::shl: return PlanOp::shl;
    case Op::lshr: return PlanOp::lshr;
    case Op::ashr: return PlanOp::ashr;
    case Op::smin: return PlanOp::smin;
    case Op::smax: return PlanOp::smax;
    case Op::umin: return PlanOp::umin;
    case Op::umax: return PlanOp::umax;
    case Op::eq: return PlanOp::eq;
    case Op::ne: return PlanOp::ne;
    case Op::slt: return PlanOp::slt;
    case Op::sle: return PlanOp::sle;
    case Op::ult: return PlanOp::ult;
    case Op::ule: return PlanOp::ule;
    case Op::select: return PlanOp::select;
    case Op::requested: return PlanOp::requested;
    case Op::default_size: return PlanOp::default_size;
    case Op::adjusted: return PlanOp::adjusted;
    case Op::multiprocessors: return PlanOp::multiprocessors;
    case Op::compute_capability: return PlanOp::compute_capability;
    case Op::counter: return PlanOp::counter;
    case Op::host_load: return PlanOp::host_load;
    case Op::accept: return PlanOp::accept;
    case Op::upload: return PlanOp::upload;
    case Op::download: return PlanOp::download;
    case Op::offset: return PlanOp::add;
    case Op::trunc:
    case Op::zext:
    case Op::bitcast: return PlanOp::move;
    default: return std::nullopt;
  }
}

class Encoder {
 public:
  Encoder(const ir::Function& function, const std::vector<std::string>& kernels)
      : function_(function), kernels_(kernels) {}

  image::Plan run() {
    for (const Value* parameter : function_.parameters)
      if (!parameter->users().empty())
        set(*parameter, canonical(step(PlanOp::slot, {}, parameter->immediate), parameter->type));
    // Constants are loaded once, ahead of any branch.
    for (const Value* value : function_.instructions())
      for (const Value* operand : value->operands())
        if ((operand->is_constant() || operand->op == Op::undefined) &&
            !registers_.contains(operand))
          registers_[operand] =
              step(PlanOp::constant, {},
                   operand->type == Type::i1 ? -operand->immediate : operand->immediate);

    std::map<const ir::Block*, std::int64_t> starts;
    for (const ir::Block* block : function_.blocks) {
      starts[block] = std::ssize(plan_.steps);
      for (const Value* value : *block) encode(*value);
    }
    for (const auto& [at, target] : jumps_) plan_.steps[at].immediate = starts[target];
    return std::move(plan_);
  }

 private:
  Register step(PlanOp op, std::vector<Register> operands, std::int64_t immediate = 0) {
    plan_.steps.push_back({op, plan_.registers, immediate, std::move(operands)});
    return plan_.registers++;
  }

  Register of(const Value* value, std::map<const Value*, Register>& table) {
    const auto [entry, is_new] = table.try_emplace(value, plan_.registers);
    plan_.registers += is_new;
    return entry->second;
  }
  Register of(const Value* value) { return of(value, registers_); }

  // Makes the last step, which computed `result`, write the value's register instead.
  void set(const Value& value, Register result) {
    if (!registers_.try_emplace(&value, result).second) plan_.steps.back().result = of(&value);
  }

  Register masked(Register bits, Type type) {
    if (ir::bits_of(type) == 64) return bits;
    return step(PlanOp::bit_and,
                {bits, step(PlanOp::constant, {}, (std::int64_t{1} << ir::bits_of(type)) - 1)});
  }

  Register canonical(Register bits, Type type) {
    if (type == Type::i1 || ir::bits_of(type) == 64) return masked(bits, type);
    return step(PlanOp::sign_extend, {bits}, ir::bits_of(type));
  }

  [[nodiscard]] std::int64_t kernel_number(const Value& value) const {
    return std::ranges::find(kernels_, value.operand(0)->text) - kernels_.begin();
  }

  void jump(PlanOp op, std::vector<Register> operands, const ir::Block* target) {
    jumps_.emplace_back(plan_.steps.size(), target);
    step(op, std::move(operands));
  }

  // Each phi has a second register, which its predecessors write.
  void leave(const ir::Block* block) {
    for (const ir::Block* successor : block->successors())
      for (const Value* phi : successor->phis()) {
        const Register inbox = of(phi, inboxes_);
        step(PlanOp::move, {of(phi->incoming(block))});
        plan_.steps.back().result = inbox;
      }
  }

  // A predicated load reads nothing when its predicate is false.
  void load(const Value& value) {
    const std::size_t skip = plan_.steps.size() + 2;
    const Value* predicate = ir::predicate_of(value);
    if (predicate)
      step(PlanOp::branch, {step(PlanOp::eq, {of(predicate), step(PlanOp::constant, {})})});
    set(value, canonical(step(PlanOp::load, {of(value.operand(0))}, ir::bytes_of(value.type)),
                         value.type));
    if (predicate) plan_.steps[skip].immediate = std::ssize(plan_.steps);
  }

  void encode(const Value& value) {
    const bool reads_unsigned = value.op == Op::udiv || value.op == Op::urem ||
                                value.op == Op::lshr || value.op == Op::zext;
    std::vector<Register> operands;
    for (const Value* operand : value.operands())
      if (operand->op != Op::symbol)
        operands.push_back(reads_unsigned ? masked(of(operand), operand->type) : of(operand));
    if (value.is(ir::OpInfo::terminator)) leave(value.block());
    switch (value.op) {
      case Op::phi: return set(value, step(PlanOp::move, {of(&value, inboxes_)}));
      case Op::load: return load(value);
      case Op::sext:
        return set(value, step(PlanOp::sign_extend, operands, ir::bits_of(value.operand(0)->type)));
      case Op::abs:
        return set(value, step(PlanOp::smax,
                               {operands[0],
                                step(PlanOp::sub, {step(PlanOp::constant, {}), operands[0]})}));
      case Op::scratch: return set(value, step(PlanOp::scratch, operands, scratch_areas_++));
      case Op::launch: step(PlanOp::launch, operands, kernel_number(value)); return;
      case Op::branch: jump(PlanOp::branch, operands, value.blocks[0]); [[fallthrough]];
      case Op::jump: return jump(PlanOp::jump, {}, value.blocks.back());
      case Op::ret:
      case Op::unreachable: step(PlanOp::finish, {}); return;
      default: break;
    }
    const std::optional<PlanOp> op = same_step(value.op);
    if (!op)
      throw InternalError("a launch plan cannot run '" + std::string(ir::info(value.op).text) +
                          "'");
    const Register result = step(*op, operands, value.immediate);
    const bool may_spill =
        value.op <= Op::ashr || value.op == Op::trunc || value.op == Op::host_load;
    set(value, may_spill ? canonical(result, value.type) : result);
  }

  const ir::Function& function_;
  const std::vector<std::string>& kernels_;
  image::Plan plan_;
  std::int64_t scratch_areas_ = 0;
  std::map<const Value*, Register> registers_;
  std::map<const Value*, Register> inboxes_;
  std::vector<std::pair<std::size_t, const ir::Block*>> jumps_;
};

}  // namespace

bool plan_can_compute(const Value& instruction) {
  const auto is_wide = [](const Value* value) { return value->type == Type::i128; };
  return instruction.is(ir::OpInfo::pure) && !is_wide(&instruction) &&
         std::ranges::none_of(instruction.operands(), is_wide) &&
         (same_step(instruction.op) || instruction.op == Op::sext || instruction.op == Op::abs);
}

image::Plan encode_plan(const ir::Function& plan, const std::vector<std::string>& kernels) {
  return Encoder(plan, kernels).run();
}

}  // namespace gangway
