// SPDX-License-Identifier: GPL-3.0-or-later
// Runs after legalize, which leaves no i128 in memory, in a division or in a conversion to float.
// A function takes an i128 as two parameters, and gives the high half of one through a last
// pointer.
#include <algorithm>
#include <unordered_map>
#include <utility>

#include "nvptx-target/analysis/dominators.h"
#include "nvptx-target/ir/builder.h"
#include "nvptx-target/ir/diagnostic.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::passes {
namespace {

using namespace ir;

bool is_wide(const Value* value) { return value->type == Type::i128; }

struct Halves {
  Value* low;
  Value* high;
};

class Splitter {
 public:
  explicit Splitter(Function& function) : function_(function), b_(function.entry()) {}

  void run() {
    split_signature();
    std::vector<Value*> replaced;
    for (const Block* block : analysis::reverse_postorder(function_))
      for (Value* value : *block) {
        if (!is_wide(value) && std::ranges::none_of(value->operands(), is_wide)) continue;
        b_ = Builder(value);
        if (is_wide(value))
          halves_[value] = split(*value);
        else
          value->replace_uses_with(narrow(*value));
        replaced.push_back(value);
      }
    for (Value* phi : replaced)
      for (std::size_t i = 0; phi->is_phi() && i < phi->blocks.size(); i++) {
        of(phi).low->add_incoming(of(phi->operand(i)).low, phi->blocks[i]);
        of(phi).high->add_incoming(of(phi->operand(i)).high, phi->blocks[i]);
      }
    for (Value* value : replaced) value->erase();
  }

 private:
  void split_signature() {
    for (Value* parameter : std::exchange(function_.parameters, {})) {
      if (is_wide(parameter)) {
        halves_[parameter] = {function_.add_parameter(Type::i64),
                              function_.add_parameter(Type::i64)};
      } else {
        parameter->immediate = std::ssize(function_.parameters);
        function_.parameters.push_back(parameter);
      }
    }
    if (function_.result != Type::i128) return;
    function_.result = Type::i64;
    function_.add_parameter(Type::ptr);
  }

  Halves of(const Value* value) {
    if (value->block() || value->op == Op::parameter) return halves_.at(value);
    return {b_.i64(value->immediate), b_.i64(value->immediate >> 63)};
  }

  Value* op(Op code, Value* a, Value* b) { return b_.binary(code, a, b); }
  Value* carry(Value* a, Value* b) { return b_.resize(op(Op::ult, a, b), Type::i64, false); }
  Halves choose(Value* condition, Halves a, Halves b) {
    return {b_.select(condition, a.low, b.low), b_.select(condition, a.high, b.high)};
  }
  Halves subtract(Halves a, Halves b) {
    return {op(Op::sub, a.low, b.low),
            op(Op::sub, op(Op::sub, a.high, b.high), carry(a.low, b.low))};
  }

  Value* compare(Op code, Halves a, Halves b) {
    if (code == Op::ne) return b_.logical_not(compare(Op::eq, a, b));
    Value* same_high = op(Op::eq, a.high, b.high);
    if (code == Op::eq) return op(Op::bit_and, same_high, op(Op::eq, a.low, b.low));
    const Op on_low = code == Op::slt ? Op::ult : code == Op::sle ? Op::ule : code;
    return b_.select(same_high, op(on_low, a.low, b.low), op(code, a.high, b.high));
  }

  Value* shift_count(Value* count) {
    return b_.resize(is_wide(count) ? of(count).low : count, Type::i32, false);
  }

  Halves shift(Op code, Halves a, Value* count) {
    Value* within = b_.binary_constant(Op::bit_and, count, 63);
    Value* is_far = op(Op::ult, b_.i32(63), count);
    // In two steps, as a shift by 64 is not defined.
    const auto spill = [&](Op direction, Value* half) {
      return op(direction, op(direction, half, b_.i32(1)),
                b_.binary_constant(Op::bit_xor, within, 63));
    };
    if (code == Op::shl) {
      Value* low = op(Op::shl, a.low, within);
      return choose(is_far, {b_.i64(0), low},
                    {low, op(Op::bit_or, op(Op::shl, a.high, within), spill(Op::lshr, a.low))});
    }
    Value* high = op(code, a.high, within);
    return choose(is_far, {high, code == Op::ashr ? op(Op::ashr, a.high, b_.i32(63)) : b_.i64(0)},
                  {op(Op::bit_or, op(Op::lshr, a.low, within), spill(Op::shl, a.high)), high});
  }

  Value* call(const Value& old, Value* high_slot) {
    Value* result = b_.emit(Op::call, high_slot ? Type::i64 : old.type);
    for (Value* operand : old.operands()) {
      result->add_operand(is_wide(operand) ? of(operand).low : operand);
      if (is_wide(operand)) result->add_operand(of(operand).high);
    }
    if (high_slot) result->add_operand(high_slot);
    return result;
  }

  Halves split(const Value& value) {
    switch (value.op) {
      case Op::phi: return {b_.phi(Type::i64), b_.phi(Type::i64)};
      case Op::select: return choose(value.operand(0), of(value.operand(1)), of(value.operand(2)));
      case Op::bitcast: return of(value.operand(0));
      case Op::zext: return {b_.resize(value.operand(0), Type::i64, false), b_.i64(0)};
      case Op::sext: {
        Value* low = b_.resize(value.operand(0), Type::i64, true);
        return {low, op(Op::ashr, low, b_.i32(63))};
      }
      case Op::call: {
        Value* slot = b_.stack_slot(8, 8);
        return {call(value, slot), b_.load(Type::i64, slot)};
      }
      case Op::shl:
      case Op::lshr:
      case Op::ashr: return shift(value.op, of(value.operand(0)), shift_count(value.operand(1)));
      case Op::abs: {
        const Halves a = of(value.operand(0));
        return choose(op(Op::slt, a.high, b_.i64(0)), subtract({b_.i64(0), b_.i64(0)}, a), a);
      }
      default: break;
    }
    if (value.operands().size() != 2 || !is_wide(value.operand(0))) refuse(value);
    return split_binary(value, of(value.operand(0)), of(value.operand(1)));
  }

  Halves split_binary(const Value& value, Halves a, Halves b) {
    switch (value.op) {
      case Op::add: {
        Value* low = op(Op::add, a.low, b.low);
        return {low, op(Op::add, op(Op::add, a.high, b.high), carry(low, a.low))};
      }
      case Op::sub: return subtract(a, b);
      case Op::mul: {
        Value* cross = op(Op::add, op(Op::mul, a.low, b.high), op(Op::mul, a.high, b.low));
        return {op(Op::mul, a.low, b.low), op(Op::add, op(Op::umul_high, a.low, b.low), cross)};
      }
      case Op::bit_and:
      case Op::bit_or:
      case Op::bit_xor: return {op(value.op, a.low, b.low), op(value.op, a.high, b.high)};
      case Op::smin: return choose(compare(Op::slt, a, b), a, b);
      case Op::smax: return choose(compare(Op::slt, a, b), b, a);
      case Op::umin: return choose(compare(Op::ult, a, b), a, b);
      case Op::umax: return choose(compare(Op::ult, a, b), b, a);
      default: refuse(value);
    }
  }

  // Redoes an instruction that has an i128 operand and another result.
  Value* narrow(const Value& value) {
    switch (value.op) {
      case Op::trunc: return b_.resize(of(value.operand(0)).low, value.type, false);
      case Op::call: return call(value, nullptr);
      case Op::shl:
      case Op::lshr:
      case Op::ashr: return op(value.op, value.operand(0), shift_count(value.operand(1)));
      case Op::ret:
        b_.store(function_.parameters.back(), of(value.operand(0)).high);
        return b_.emit(Op::ret, Type::none, {of(value.operand(0)).low});
      default:
        if (value.op < Op::eq || value.op > Op::ule) refuse(value);
        return compare(value.op, of(value.operand(0)), of(value.operand(1)));
    }
  }

  [[noreturn]] static void refuse(const Value& value) {
    throw CompileError(value.location, "the device has no '" + std::string(info(value.op).text) +
                                           "' on 128-bit integers");
  }

  Function& function_;
  Builder b_;
  std::unordered_map<const Value*, Halves> halves_;
};

}  // namespace

void split_wide_integers(Unit& unit) {
  for (Function* function : unit.functions()) {
    simplify(*function);
    Splitter(*function).run();
  }
}

}  // namespace gangway::passes
