// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/polyhedral/statements.h"

#include <algorithm>

#include "nvptx-target/ir/edit.h"
#include "nvptx-target/passes/passes.h"
#include "nvptx-target/polyhedral/tuning.h"

namespace gangway::polyhedral {
namespace {

using namespace ir;
using analysis::Loop;
using analysis::Polynomial;

// Outermost first.
std::vector<const Loop*> loops_around(const Model& model, const Access& access) {
  std::vector<const Loop*> result;
  for (const Loop* loop = access.loop; loop != model.nest.parent; loop = loop->parent)
    result.insert(result.begin(), loop);
  return result;
}

bool is_computed_without_memory(const Value& value) {
  return value.op == Op::parameter ||
         (value.is(OpInfo::pure) && std::ranges::all_of(value.operands(), [](const Value* operand) {
            return is_computed_without_memory(*operand);
          }));
}

bool can_be_cut(const Model& model) {
  const auto is_in_the_way = [](const Value* value) {
    return value->op == Op::unreachable || value->op == Op::alloca || value->is(OpInfo::effect);
  };
  const auto is_movable = [&](const Access& access) {
    return analysis::is_plain(*access.instruction) &&
           (!access.writes() ||
            std::ranges::all_of(loops_around(model, access), [&](const Loop* loop) {
              return loop->counted() && !loop->is_parallel() && model.domain_in(*loop).is_exact;
            }));
  };
  return model.opaque.empty() && model.nest.header->phis().empty() &&
         std::ranges::none_of(model.nest.instructions(), is_in_the_way) &&
         std::ranges::all_of(model.accesses, is_movable);
}

// Copies the nest with one iteration of each loop around the statement and with no other store,
// and lets simplification remove what is then dead.
class Slicer {
 public:
  Slicer(const Model& model, Statement& statement)
      : model_(model),
        statement_(statement),
        code_(*(statement.code = std::make_unique<Function>("statement", Type::none))),
        cloner_(code_) {}

  // False if the statement needs a value that a loop around it carries.
  bool run() {
    const std::vector<const Loop*> loops = loops_around(model_, statement_.anchor());
    for (const Loop* loop : loops)
      for (const Dimension& dimension : dimensions_of(*loop->counted()))
        code_.add_parameter(dimension.start->type);
    statement_.fits_32_bits.assign(statement_.depth, true);
    add_inputs();
    Builder entry(code_.add_block());
    cloner_.copy(model_.nest.blocks);
    entry.jump(cloner_(model_.nest.header));
    Block* done = code_.add_block();
    Builder(done).emit(Op::ret, Type::none);
    for (const Loop* loop : loops) run_once(*loop, done);
    for (const Access& access : model_.accesses)
      if (access.writes() && !std::ranges::count(statement_.stores, &access))
        cloner_(access.instruction)->erase();
    passes::simplify(code_);

    statement_.accesses.clear();
    for (const Access& access : model_.accesses)
      if (Value* copy = cloner_(access.instruction); copy->block())
        statement_.accesses.emplace_back(&access, copy);
    statement_.inner_loops.clear();
    for (const Block* block : model_.nest.blocks)
      if (Value* end = block->last(); end->op == Op::loop && cloner_(end)->block())
        statement_.inner_loops.emplace_back(end, cloner_(end));
    const auto accesses = std::ranges::count_if(
        code_.instructions(), [](const Value* value) { return analysis::is_access(*value); });
    return accesses == std::ssize(statement_.accesses) &&
           std::ranges::all_of(carried_, [](const Value* v) { return v->users().empty(); });
  }

 private:
  void add_inputs() {
    statement_.inputs.clear();
    for (const Value* value : model_.nest.instructions())
      for (Value* operand : value->operands())
        if (operand->op >= Op::parameter && !model_.reader.varies(operand) &&
            !cloner_.has(operand)) {
          statement_.inputs.push_back(operand);
          cloner_.map(operand, code_.add_parameter(operand->type));
        }
  }

  void run_once(const Loop& loop, Block* done) {
    Block* header = cloner_(loop.header);
    Value* end = header->last();
    Builder builder(end);
    for (Value* phi : header->phis())
      phi->replace_with(carried_.emplace_back(code_.add_parameter(phi->type)));
    for (Value* index = header->first(); index->op == Op::index; index = header->first()) {
      const std::size_t depth = model_.depth_in(loop.parent) + index->immediate;
      const auto [start, step, trips] = dimensions_of(*end)[index->immediate];
      const std::uint32_t flags = index->flags & nsw;
      const bool is_count = model_.reader.is_count(*loop.counted(), index->immediate);
      Value* moved = builder.binary(Op::mul, code_.parameters[depth], step, is_count ? 0 : flags);
      statement_.fits_32_bits[depth] = is_count || flags;
      index->replace_with(is_count ? builder.binary(Op::add, start, moved) : moved);
    }
    std::ranges::replace(cloner_(loop.latches.front())->last()->blocks, header, done);
    builder.jump(end->blocks[0]);
    end->erase();
  }

  const Model& model_;
  Statement& statement_;
  Function& code_;
  Cloner cloner_;
  std::vector<Value*> carried_;
};

void find_update(Statement& statement, Regrouping regrouping) {
  statement.updated = nullptr;
  const Access& write = statement.anchor();
  const Value* store = statement.copy_of(&write);
  if (statement.stores.size() > 1 || !store || !write.domain.is_exact || !write.offset ||
      predicate_of(*store) || !is_computed_without_memory(*store->operand(0)))
    return;
  for (const auto& [access, load] : statement.accesses)
    if (load->op == Op::load && load->operand(0) == store->operand(0) && !predicate_of(*load) &&
        load->type == store->operand(1)->type && load->block() == store->block()) {
      statement.updated = access;
      statement.is_reduction =
          combiner_between(
              load, store->operand(1), [&](const Value* user) { return user != store; }, regrouping)
              .has_value();
      return;
    }
}

// Whether the first and the last byte of the boxes are accessed, whatever the data and the signs of
// the strides.  All between them is then part of the array.
bool surely_spans_boxes(const Array& array) {
  Set touched = Set::nothing();
  for (const Access* access : array.accesses) {
    if (!access->domain.is_exact) return false;
    if (array.strides.size() > 1) touched |= access->elements.without(Family::counter);
  }
  return array.strides.size() == 1 ||
         (array.boxes.size() == 1 && elements_in(array.boxes.front()).is_within(touched));
}

class Cutter {
 public:
  Cutter(Model& model, Dependences& dependences, Regrouping regrouping)
      : model_(model), dependences_(dependences), regrouping_(regrouping) {}

  std::optional<Statements> run() {
    for (const Access& access : model_.accesses)
      if (access.writes()) result_.all.push_back({{&access}, access.depth, access.domain.points});
    if (result_.all.empty() || result_.all.size() > cost::max_scheduled_statements)
      return std::nullopt;
    for (Statement& statement : result_.all)
      if (!slice(statement)) return std::nullopt;
    while (true) {
      const Pair sharing = find_shared_loop();
      const Pair clash = sharing ? sharing : find_dependences();
      if (!clash) return std::move(result_);
      const auto [first, last] = std::minmax(clash->first, clash->second);
      Statement& kept = result_.all[last];
      const Statement& merged = result_.all[first];
      if (first == last || kept.anchor().loop != merged.anchor().loop) return std::nullopt;
      kept.stores.insert(kept.stores.begin(), merged.stores.begin(), merged.stores.end());
      kept.domain |= merged.domain;
      if (!slice(kept)) return std::nullopt;
      result_.all.erase(result_.all.begin() + static_cast<std::ptrdiff_t>(first));
    }
  }

 private:
  using Pair = std::optional<std::pair<std::size_t, std::size_t>>;

  // Two statements that would each run the same inner loop.
  [[nodiscard]] Pair find_shared_loop() const {
    std::map<const Value*, std::size_t> owners;
    for (std::size_t i = 0; i < result_.all.size(); i++)
      for (const auto& [loop, copy] : result_.all[i].inner_loops)
        if (const auto [owner, is_new] = owners.emplace(loop, i); !is_new)
          return std::pair(owner->second, i);
    return std::nullopt;
  }

  bool slice(Statement& statement) {
    if (!Slicer(model_, statement).run()) return false;
    find_update(statement, regrouping_);
    return true;
  }

  // The conflicts in which `a` runs first, in the original order.
  std::optional<Set> ordered_conflict(const Access& a, const Access& b) {
    const Set* pairs = dependences_.conflict(a, b);
    if (!pairs) return std::nullopt;
    Set ordered = *pairs & runs_before(model_.common_depth(a.loop, b.loop), a.place < b.place);
    return ordered.is_empty() ? std::nullopt : std::optional(std::move(ordered));
  }

  bool reads_old_values(const Access& read) {
    const auto [entry, is_new] = reads_old_values_.try_emplace(&read, false);
    if (!is_new || read.writes()) return entry->second;
    return entry->second = std::ranges::none_of(model_.accesses, [&](const Access& other) {
             return ordered_conflict(other, read).has_value();
           });
  }

  // Whether it takes the same paths before the nest as in its place.
  bool can_be_rehearsed(const Statement& statement) {
    return std::ranges::all_of(statement.accesses, [&](const auto& entry) {
      return entry.first->writes() || reads_old_values(*entry.first);
    });
  }

  bool can_read_snapshot(const Access& read) {
    const Array& array = *read.array;
    if (!array.is_bounded || !reads_old_values(read)) return false;
    if (result_.copied_whole.contains(&array) || surely_spans_boxes(array)) {
      result_.copied_whole.insert(&array);
      return true;
    }
    return std::ranges::all_of(result_.all, [&](const Statement& statement) {
      return !statement.copy_of(&read) || can_be_rehearsed(statement);
    });
  }

  // Returns two statements if their own order would reverse a dependence between them.
  Pair find_dependences() {
    result_.dependences.clear();
    result_.reading_old_values.clear();
    for (std::size_t from = 0; from < result_.all.size(); from++)
      for (std::size_t to = 0; to < result_.all.size(); to++)
        if (!add_dependences(from, to)) return std::pair(from, to);
    return std::nullopt;
  }

  bool add_dependences(std::size_t from, std::size_t to) {
    const Statement& source = result_.all[from];
    const Statement& sink = result_.all[to];
    std::vector<Dependence> found;
    for (const auto& [a, unused] : source.accesses)
      for (const auto& [b, also_unused] : sink.accesses) {
        const std::optional<Set> pairs = ordered_conflict(*a, *b);
        if (!pairs) continue;
        const auto is_update = [&](const Access* access) {
          return source.updated && (access == source.updated || access == &source.anchor());
        };
        Dependence dependence{
            from, to,
            pairs->without(Family::counter, model_.common_depth(a->loop, source.anchor().loop))
                    .without(Family::other, model_.common_depth(b->loop, sink.anchor().loop)) &
                source.domain & sink.domain.renamed(Family::counter, Family::other),
            from == to && is_update(a) && is_update(b)};
        if (from == to) dependence.pairs = dependence.pairs - same_iteration(source.depth);
        if (dependence.pairs.is_empty()) continue;
        if (a != source.updated && can_read_snapshot(*a)) {
          dependence.snapshot = a->array;
          result_.reading_old_values.push_back(a);
        }
        const auto like = std::ranges::find_if(found, [&](const Dependence& other) {
          return other.is_update == dependence.is_update && other.snapshot == dependence.snapshot;
        });
        if (like == found.end())
          found.push_back(dependence);
        else
          like->pairs |= dependence.pairs;
      }
    std::ranges::copy(found, std::back_inserter(result_.dependences));
    return std::ranges::all_of(found, [&](const Dependence& dependence) {
      return dependence.pairs.is_within(
          runs_before(model_.common_depth(source.anchor().loop, sink.anchor().loop), from < to));
    });
  }

  Model& model_;
  Dependences& dependences_;
  Regrouping regrouping_;
  Statements result_;
  std::map<const Access*, bool> reads_old_values_;
};

}  // namespace

Value* Statement::copy_of(const Access* access) const {
  const auto found = std::ranges::find(accesses, access, &std::pair<const Access*, Value*>::first);
  return found == accesses.end() ? nullptr : found->second;
}

std::optional<Statements> find_statements(Model& model, Dependences& dependences,
                                          Regrouping regrouping) {
  if (!can_be_cut(model)) return std::nullopt;
  return Cutter(model, dependences, regrouping).run();
}

std::optional<Polynomial> stride_of(const Model& model, const Access& access, std::size_t counter) {
  if (!access.offset) return std::nullopt;
  Polynomial stride;
  for (const Value* atom : access.offset->atoms()) {
    if (!model.reader.varies(atom)) continue;
    if (atom->op != Op::index) return std::nullopt;
    const Loop* loop = model.loops.around(atom->block());
    const Dimension dimension = dimensions_of(*loop->counted())[atom->immediate];
    if (model.reader.is_count(*loop->counted(), atom->immediate) &&
        model.reader.varies(dimension.start))
      return std::nullopt;
    if (model.depth_in(loop->parent) + atom->immediate == counter)
      stride = access.offset->coefficient_of(atom) * Polynomial(dimension.step->immediate);
  }
  return stride;
}

}  // namespace gangway::polyhedral
