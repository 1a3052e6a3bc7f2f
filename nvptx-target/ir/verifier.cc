// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/ir/verifier.h"

#include <algorithm>
#include <bit>

#include "nvptx-target/analysis/dominators.h"
#include "nvptx-target/ir/diagnostic.h"
#include "nvptx-target/ir/text.h"

namespace gangway::ir {
namespace {

bool fits(char letter, Type type, const Value& instruction) {
  switch (letter) {
    case '-': return type == Type::none;
    case 'b': return type == Type::i1;
    case 'w': return type == Type::i32;
    case 'q': return type == Type::i64;
    case 'p': return type == Type::ptr;
    case 't': return type == Type::tuple;
    case 'i': return is_integer(type);
    case 'f': return is_float(type);
    case 'x': return type != Type::none && type != Type::tuple;
    case '=': return type == instruction.type;
    case '~': return type == instruction.operand(0)->type;
    default: return true;
  }
}

bool fits_signature(const Value& instruction) {
  std::string_view letters = info(instruction.op).signature;
  if (!fits(letters.front(), instruction.type, instruction)) return false;
  letters.remove_prefix(2);
  const auto repeats = [&] { return letters.size() == 2 && letters.back() == '*'; };
  for (const Value* operand : instruction.operands()) {
    if (letters.empty() || !fits(letters.front(), operand->type, instruction)) return false;
    if (!repeats()) letters.remove_prefix(1);
  }
  return letters.empty() || repeats();
}

std::size_t block_operands(const Value& instruction) {
  switch (instruction.op) {
    case Op::jump: return 1;
    case Op::branch:
    case Op::loop: return 2;
    case Op::select_case:
    case Op::phi:
    case Op::reduce: return instruction.operands().size();
    default: return 0;
  }
}

bool are_same_set(analysis::Blocks a, analysis::Blocks b) {
  if (a.size() <= 2) return std::ranges::is_permutation(a, b);
  const auto sorted = [](analysis::Blocks given) {
    std::vector<Block*> blocks(given.begin(), given.end());
    std::ranges::sort(blocks);
    return blocks;
  };
  return sorted(a) == sorted(b);
}

class Verifier {
 public:
  Verifier(const Function& function, std::string_view stage)
      : function_(function), stage_(stage), places_(function.value_count()) {}

  void run() {
    require(!function_.blocks.empty(), nullptr, "there is no entry block");
    std::vector<bool> listed(function_.block_count());
    for (const Block* block : function_.blocks) listed[block->id] = true;
    for (const Block* block : function_.blocks) {
      require(block->terminator(), block->last(), "a block has no terminator");
      unsigned place = 0;
      for (const Value* instruction : *block) {
        places_[instruction->id] = place++;
        check_form(*instruction);
        for (const Block* named : instruction->blocks)
          require(&named->function == &function_ && listed[named->id], instruction,
                  "it names a block that is not in the function");
      }
    }
    const analysis::Dominators dominators(function_);
    require(dominators.predecessors(function_.entry()).empty(), nullptr,
            "the entry block has a predecessor");
    for (const Block* block : dominators.order())
      for (const Value* instruction : *block) {
        check_uses(*instruction, dominators);
        if (instruction->op == Op::loop) check_loop(*instruction, dominators);
      }
    check_axes();
  }

 private:
  void require(bool holds, const Value* instruction, const char* rule) const {
    if (!holds) fail(instruction, rule);
  }

  [[noreturn]] void fail(const Value* instruction, const char* rule) const {
    std::string message = "bad IR after " + std::string(stage_) + ", in @" + function_.name + ": ";
    if (instruction) {
      const auto block = std::ranges::find(function_.blocks, instruction->block());
      message += std::string(info(instruction->op).text) + " at place " +
                 std::to_string(places_[instruction->id]) + " of b" +
                 std::to_string(block - function_.blocks.begin()) + ": ";
    }
    throw InternalError(message + rule + "\n" + print(function_));
  }

  void check_form(const Value& it) const {
    require(fits_signature(it), &it, "its types do not fit the opcode");
    require(it.blocks.size() == block_operands(it), &it, "it names the wrong number of blocks");
    require(!it.is(OpInfo::terminator) || !it.next(), &it, "a terminator stands inside a block");
    require(!it.is(OpInfo::merges) || !it.previous() || it.previous()->is(OpInfo::merges), &it,
            "it must stand at the head of its block");
    const unsigned from = it.operands().empty() ? 0 : bits_of(it.operand(0)->type);
    const Value* end = it.block()->last();
    const auto is_at_most = [&](auto last) {
      return static_cast<std::uint64_t>(it.immediate) <= static_cast<std::uint64_t>(last);
    };
    switch (it.op) {
      case Op::trunc: require(bits_of(it.type) < from, &it, "it must narrow"); break;
      case Op::sext:
      case Op::zext: require(bits_of(it.type) > from, &it, "it must widen"); break;
      case Op::bitcast: require(bits_of(it.type) == from, &it, "the sizes differ"); break;
      case Op::alloca:
        require(it.has(scoped) || it.block() == function_.entry(), &it,
                "it is neither scoped nor in the entry block");
        [[fallthrough]];
      case Op::load:
      case Op::store:
        require(std::has_single_bit(it.align), &it, "its alignment is no power of two");
        break;
      case Op::ret:
        require(function_.result == Type::none
                    ? it.operands().empty()
                    : it.operands().size() == 1 && it.operand(0)->type == function_.result,
                &it, "it does not give the function's result");
        break;
      case Op::select_case:
        for (std::size_t i = 1; i < it.operands().size(); i++)
          require(it.operand(i)->is_constant() && it.operand(i)->type == it.operand(0)->type, &it,
                  "a case is no constant of the value's type");
        break;
      case Op::index:
        require(end->op == Op::loop && it.immediate >= 0 &&
                    static_cast<std::size_t>(it.immediate) < end->operands().size() / 3 &&
                    end->operand(3 * it.immediate)->type == it.type,
                &it, "its block's loop has no such dimension");
        break;
      case Op::special:
        require(is_at_most(Special::laneid), &it, "there is no such register");
        break;
      case Op::position:
      case Op::extent: require(is_at_most(vector), &it, "there is no such axis"); break;
      case Op::reduce: require(end->op == Op::loop, &it, "it stands outside a loop header"); break;
      default: break;
    }
  }

  void check_uses(const Value& it, const analysis::Dominators& dominators) const {
    if (it.is_phi())
      require(are_same_set(it.blocks, dominators.predecessors(it.block())), &it,
              "its blocks are not the predecessors");
    for (std::size_t i = 0; i < it.operands().size(); i++) {
      const Value* used = it.operand(i);
      if (used->op == Op::parameter)
        require(static_cast<std::size_t>(used->immediate) < function_.parameters.size() &&
                    function_.parameters[used->immediate] == used,
                &it, "it uses a parameter that is not the function's");
      if (used->op <= Op::parameter) continue;
      require(used->block() && &used->block()->function == &function_, &it,
              "an operand is not in the function");
      const Block* at = it.is_phi() ? it.blocks[i] : it.block();
      if (!dominators.is_reachable(at)) continue;
      const bool comes_first =
          used->block() == at
              ? it.is_phi() || places_[used->id] < places_[it.id]
              : dominators.is_reachable(used->block()) && dominators.dominates(used->block(), at);
      require(comes_first, &it, "an operand does not dominate it");
      if (used->op == Op::index)
        require(dominators.dominates(used->block()->successors()[0], at), &it,
                "it uses an index outside the loop's body");
    }
  }

  void check_loop(const Value& loop, const analysis::Dominators& dominators) const {
    const Block* header = loop.block();
    const auto& operands = loop.operands();
    require(!operands.empty() && operands.size() % 3 == 0, &loop, "a dimension has three operands");
    for (std::size_t i = 0; i < operands.size(); i++) {
      const Type type = operands[i]->type;
      require(type == operands[i - i % 3]->type && (type == Type::i32 || type == Type::i64), &loop,
              "a dimension is neither all i32 nor all i64");
      require(operands[i]->block() != header, &loop, "an operand is defined in the header");
    }
    require(header->first_ordinary() == &loop, &loop, "its header holds other instructions");
    const analysis::Blocks from = dominators.predecessors(header);
    const auto is_latch = [&](const Block* b) { return dominators.dominates(loop.blocks[0], b); };
    require(from.size() == 2 && is_latch(from[0]) != is_latch(from[1]), &loop,
            "it needs one way in and one latch");
    for (const Block* successor : loop.blocks)
      require(dominators.predecessors(successor).size() == 1, &loop,
              "its body or exit has another predecessor");
    for (std::vector<const Block*> work{loop.blocks[0]}; !work.empty();) {
      const Block* block = work.back();
      work.pop_back();
      for (const Block* successor : block->successors())
        require(successor == header || is_latch(successor), &loop,
                "its body branches to a block that is also reached from outside");
      work.insert(work.end(), dominators.children(block).begin(), dominators.children(block).end());
    }
    if (loop.loop.order == LoopAttributes::Order::independent)
      for (const Value* phi : header->phis())
        require(phi->op == Op::reduce, phi, "an independent loop carries a value");
  }

  void check_axes() const {
    const AxisDimensions& axes = function_.axes;
    if (axes.vector_length == 0) return;
    require(
        axes.max_workers > 0 && axes.vector_length <= axes.max_threads && axes.max_threads <= 1024,
        nullptr, "its axis dimensions do not fit a block");
    // A worker that idles has all of its lanes idle.
    require(!(axes.partitioned & level(vector)) || axes.partitioned & level(worker), nullptr,
            "its workers are neutered and its vectors are not");
  }

  const Function& function_;
  std::string_view stage_;
  std::vector<unsigned> places_;
};

}  // namespace

void verify(const Function& function, std::string_view stage) {
  const std::uint64_t fingerprint = function.fingerprint();
  if (fingerprint != function.verified_as) Verifier(function, stage).run();
  function.verified_as = fingerprint;
}

void verify(const Module& module, std::string_view stage) {
  for (const auto& [name, function] : module.functions) verify(*function, stage);
  for (const auto& [name, global] : module.globals) {
    const auto is_inside = [&size = global.bytes](const Global::Relocation& word) {
      return size >= 8 && word.offset <= size - 8;
    };
    if (!std::has_single_bit(global.align) || global.initial.size() > global.bytes ||
        (global.counterpart && global.relocations.size() != 1) ||
        !std::ranges::all_of(global.relocations, is_inside))
      throw InternalError("bad IR after " + std::string(stage) + ": @" + name +
                          " has a bad alignment, or contents past its end");
  }
}

}  // namespace gangway::ir
