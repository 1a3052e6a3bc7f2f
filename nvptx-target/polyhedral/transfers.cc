// SPDX-License-Identifier: GPL-3.0-or-later
// The whole function is modelled as the one iteration of a loop, so that the boxes of its arrays
// say what to move.
#include <algorithm>
#include <set>

#include "nvptx-target/ir/edit.h"
#include "nvptx-target/passes/passes.h"
#include "nvptx-target/polyhedral/automatic.h"
#include "nvptx-target/polyhedral/dependences.h"
#include "nvptx-target/polyhedral/editing.h"
#include "nvptx-target/polyhedral/guard.h"
#include "nvptx-target/polyhedral/tuning.h"

namespace gangway::polyhedral {
namespace {

using namespace ir;

// Bytes of a variable that are read once, in the hope that the function does not change them.
struct Assumed {
  Value* variable;
  std::int64_t offset;
  Type type;
};

// Bounds and descriptors stay inside a loop unless its stores are known to miss them.  They are
// taken out all the same, and the guard tests that.
std::vector<Assumed> assume_invariance(Function& function) {
  std::vector<Assumed> assumed;
  for (Value* variable : function.parameters) {
    if (!variable->has(whole_object)) continue;
    const analysis::PointerUses uses(variable);
    if (uses.escapes || !uses.writes.empty()) continue;
    for (Value* load : uses.accesses) {
      const auto [base, offset] = analysis::Polynomials().address(load->operand(0));
      if (!analysis::is_plain(*load) || base != variable || !offset.as_constant() ||
          is_float(load->type) || load->type == Type::i128)
        continue;
      assumed.push_back({variable, offset.constant_term(), load->type});
      Builder builder(function.entry()->first());
      load->replace_with(
          builder.load(load->type, builder.offset(variable, offset.constant_term())));
    }
  }
  passes::forward_loads(function);
  passes::hoist(function);
  passes::raise_loops(function);
  passes::hoist(function);
  return assumed;
}

// Lets the host make the loads that come first, and returns the instruction after them.
Value* load_on_host(Function& function) {
  for (Value* value : *function.entry()) {
    if (value->is(OpInfo::pure) || value->op == Op::alloca) continue;
    if (value->op != Op::load || !analysis::is_plain(*value) || value->type == Type::i128 ||
        !is_known_to_plan(value->operands()))
      return value;
    Builder builder(value);
    Value* predicate = predicate_of(*value);
    value->replace_with(
        builder.emit(Op::host_load, value->type,
                     {value->operand(0), predicate ? predicate : builder.constant(Type::i1, 1)},
                     bytes_of(value->type)));
  }
  return function.entry()->last();
}

// Returns the loop's header.
Block* wrap_in_loop(Value* first, Value* end) {
  Function& function = end->block()->function;
  Builder header(function.add_block());
  Block* latch = end->block();
  Block* done = split_before(end);
  Builder(latch).jump(header.block());
  Block* body = split_before(first == end ? latch->last() : first);
  Builder(function.entry()).jump(header.block());
  header.emit(Op::loop, Type::none, {header.i32(0), header.i32(1), header.i32(1)})->blocks = {body,
                                                                                              done};
  return header.block();
}

bool is_only_read_or_called(const Value* pointer, std::set<const Value*>& seen) {
  if (!seen.insert(pointer).second) return true;
  return std::ranges::all_of(pointer->users(), [&](const Value* user) {
    if (user->op == Op::offset || user->op == Op::select || user->op == Op::phi)
      return is_only_read_or_called(user, seen);
    return user->op == Op::load ||
           (user->op == Op::call && std::ranges::count(user->operands(), pointer) == 1 &&
            user->operand(0) == pointer && pointer->op == Op::symbol);
  });
}

// A constant or a function has another address on the device, which no result may depend on.
bool uses_device_address(const Unit& unit) {
  const auto& globals = unit.program.module.globals;
  std::set<const Value*> seen;
  for (const Function* function : unit.functions()) {
    if (function == unit.root) continue;
    for (const Value* value : function->instructions())
      for (const Value* operand : value->operands()) {
        if (operand->op != Op::symbol) continue;
        const auto global = globals.find(operand->text);
        if ((global != globals.end() && !global->second.relocations.empty()) ||
            !is_only_read_or_called(operand, seen))
          return true;
      }
  }
  return false;
}

// An array of the host's.
struct Moved {
  const Array* array;
  std::vector<Box> written = {};  // around the elements that it may write
  bool fills_box = false;         // there is one such box, and all of it is surely written
};

void find_written(Moved& moved) {
  const Array& array = *moved.array;
  Set surely = Set::nothing();
  Set possibly = Set::nothing();
  for (const Access* access : array.accesses) {
    if (!access->writes()) continue;
    const Set elements = access->elements.without(Family::counter);
    possibly |= elements;
    if (access->domain.is_exact) surely |= elements;
  }
  const std::optional<Box> box = possibly.pieces() <= cost::max_affine_pieces
                                     ? box_around(possibly, array.strides)
                                     : std::nullopt;
  moved.written = box ? std::vector{*box} : array.boxes;
  moved.fills_box = box && elements_in(*box).is_within(surely);
}

class Mover {
 public:
  Mover(const Unit& unit, Block* header)
      : unit_(unit),
        function_(header->function),
        loops_(function_),
        wrapper_(*loops_.around(header)) {}

  Transfers run() {
    if (loops_.is_irreducible()) return {"it jumps into a loop"};
    std::string obstacle;
    if (!within_limit(cost::max_isl_operations, [&] { obstacle = examine(); }))
      return {"it is too complex to analyze"};
    if (!obstacle.empty()) return {obstacle};

    Builder builder(function_.entry()->last());
    Guard guard(*model_, builder);
    std::vector<Extents> extents;
    std::vector<Value*> needed;
    Value* bytes = builder.i64(0);
    for (const Moved& moved : moved_) {
      const Extents& found = extents.emplace_back(measure(moved, guard, builder));
      needed.insert(needed.end(), {moved.array->base, found.first, found.first_written});
      bytes =
          builder.binary(Op::add, bytes, builder.binary(Op::add, found.uploaded, found.written));
    }
    Value* passes = guard.build_for_extents();
    if (!passes) passes = builder.constant(Type::i1, 1);
    needed.insert(needed.end(), {passes, bytes});
    if (!is_known_to_plan(needed)) return {"its bounds need floating-point arithmetic"};

    Block* body = wrapper_.header->successors()[0];
    Block* done = wrapper_.header->successors()[1];
    Builder ask(function_.add_block());
    Builder before(function_.add_block());
    Builder after(function_.add_block());
    builder.branch(passes, ask.block(), done);
    builder.before()->erase();
    Value* accept = ask.emit(Op::accept, Type::i1, {bytes});
    ask.branch(accept, before.block(), done);
    for (std::size_t i = 0; i < moved_.size(); i++)
      move(*moved_[i].array, extents[i], before, after);
    before.jump(body);
    after.jump(done);
    std::ranges::replace(wrapper_.latches.front()->last()->blocks, wrapper_.header, after.block());
    passes::simplify(function_);
    return {"", accept->block() ? accept : nullptr};
  }

 private:
  // In bytes, from the array's base.
  struct Extents {
    Value* first;
    Value* size;
    Value* uploaded;
    Value* first_written;
    Value* written;
    Value* has_gaps;  // between the written bytes there may be others
  };

  std::string examine() {
    Model& model = model_.emplace(wrapper_, loops_);
    if (!model.opaque.empty())
      return "what line " + std::to_string(model.opaque.front()->location.line) +
             " does to memory is not known";
    if (uses_device_address(unit_))
      return "it uses the address of a constant or a function, which differs on the device";
    for (const Array& array : model.arrays) {
      const Value* base = array.base;
      const auto is_unused = [](const Access* access) {
        return !access->writes() && access->instruction->users().empty();
      };
      if (base->is_slot() || std::ranges::all_of(array.accesses, is_unused)) continue;
      const auto global = unit_.program.module.globals.find(base->text);
      if (base->op == Op::symbol && global != unit_.program.module.globals.end() &&
          global->second.read_only)
        continue;
      if (!array.is_bounded || base->op == Op::symbol)
        return "the extent of the access at line " +
               std::to_string(array.accesses.front()->instruction->location.line) + " is not known";
      moved_.push_back({&array});
      if (array.is_written) find_written(moved_.back());
    }
    return "";
  }

  static Extents measure(const Moved& moved, Guard& guard, Builder& builder) {
    const Array& array = *moved.array;
    const Guard::Interval all = guard.bytes_of(array);
    Value* size = Guard::length(builder, all);
    if (!array.is_written)
      return {all.least, size, size, all.least, builder.i64(0), builder.constant(Type::i1, 0)};
    Guard::Interval written = guard.bytes_of(array, moved.written);
    // One box around the writes of several loops may have corners that none of their boxes has.
    written.least = builder.binary(Op::smax, written.least, all.least);
    written.greatest = builder.binary(Op::smin, written.greatest, all.greatest);
    Value* length = Guard::length(builder, written);
    Value* has_gaps = builder.constant(Type::i1, 1);
    if (moved.fills_box) {
      // Then it is enough to count them.
      guard.demand_distinct_elements(array.strides, moved.written);
      Value* volume = builder.i64(array.strides.back().constant_term());
      for (const Box::Side& side : moved.written.front().sides)
        volume = builder.binary(
            Op::mul, volume, (side.greatest - side.least + 1).build(builder, guard.parameters()));
      has_gaps = builder.binary(Op::ne, volume, length);
    }
    const bool is_read = std::ranges::any_of(
        array.accesses, [](const Access* access) { return access->instruction->op != Op::store; });
    Value* uploaded = is_read ? size : builder.select(has_gaps, size, builder.i64(0));
    return {all.least, size, uploaded, written.least, length, has_gaps};
  }

  static void move(const Array& array, const Extents& extents, Builder& before, Builder& after) {
    Value* host = before.offset(array.base, extents.first);
    const auto [memory, start, base] = allocate_copy(before, Op::scratch, array.base, extents.first,
                                                     extents.size, cost::kept_alignment);
    memory->flags = whole_object;
    Value* none = before.constant(Type::ptr, 0);
    Value* original = none;
    if (array.is_written)
      original = before.emit(Op::scratch, Type::ptr,
                             {before.select(extents.has_gaps, extents.size, before.i64(0))});
    before.emit(Op::upload, Type::none,
                {start, host, extents.uploaded, before.select(extents.has_gaps, original, none)});
    move_accesses(array, base);
    if (!array.is_written) return;
    Value* skipped = after.binary(Op::sub, extents.first_written, extents.first);
    after.emit(
        Op::download, Type::none,
        {after.offset(base, extents.first_written), after.offset(array.base, extents.first_written),
         extents.written, after.select(extents.has_gaps, after.offset(original, skipped), none)});
  }

  const Unit& unit_;
  Function& function_;
  const analysis::Loops loops_;
  const analysis::Loop& wrapper_;
  std::optional<Model> model_;
  std::vector<Moved> moved_;
};

}  // namespace

Transfers add_transfers(const Unit& unit, Function& function) {
  if (std::ranges::count(function.instructions(), Op::unreachable, &Value::op))
    return {"it may stop the program"};
  const std::vector<Assumed> assumed = assume_invariance(function);
  Value* end = unify_returns(function);
  passes::simplify(function);
  if (!end->block()) return {"it never ends"};
  Block* header = wrap_in_loop(load_on_host(function), end);
  // Loads that nothing uses put these bytes into the model.
  Builder builder(header->successors()[0]->first());
  for (const auto& [variable, offset, type] : assumed)
    builder.load(type, builder.offset(variable, offset));
  Transfers result = Mover(unit, header).run();
  if (result.obstacle.empty() && !result.accept) result.obstacle = "its arrays overlap";
  return result;
}

}  // namespace gangway::polyhedral
