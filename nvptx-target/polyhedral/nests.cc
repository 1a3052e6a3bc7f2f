// SPDX-License-Identifier: GPL-3.0-or-later
// A nest gets a new schedule if it can be cut into statements.  Failing that it keeps its shape,
// and those of its loops that carry no dependence become independent.  If the outermost is not one
// of them, each loop inside is a nest of its own.
//
// Changing one nest leaves the blocks of the others as they are, so one analysis of the loops
// serves a whole round.  The copies that a round makes wait for the next.
#include <algorithm>
#include <utility>

#include "nvptx-target/ir/edit.h"
#include "nvptx-target/passes/passes.h"
#include "nvptx-target/polyhedral/codegen.h"
#include "nvptx-target/polyhedral/editing.h"
#include "nvptx-target/polyhedral/extremes.h"
#include "nvptx-target/polyhedral/polyhedral.h"
#include "nvptx-target/polyhedral/tuning.h"
#include "nvptx-target/remarks.h"

namespace gangway::polyhedral {
namespace {

using namespace ir;
using analysis::Loop;

// What a nest may still try, after the guard of an earlier attempt has failed.
enum class Attempt { first, without_work_arrays, in_its_shape };

struct Task {
  Block* header;
  Attempt attempt;
  bool is_for_inner_loops = false;
};

// The directive by which a user promises that a loop is independent.
std::string promise_for(const Loop& loop) {
  const Construct construct = loop.header->function.construct;
  const std::string directive = construct == Construct::target      ? "omp simd"
                                : construct == Construct::automatic ? "acc parallel loop"
                                                                    : "acc loop independent";
  return directive + (loop.header->phis().empty() ? "" : " reduction(...)");
}

// What one nest leaves for later.
struct Agenda {
  std::vector<Task> tasks;  // the next one last
  std::vector<Task> next_round;
  std::vector<Value*> reductions;
  std::vector<Value*> extremes;
};

class Nest {
 public:
  Nest(Unit& unit, const Task& task, const analysis::Loops& loops, Regrouping regrouping,
       Agenda& agenda)
      : unit_(unit),
        attempt_(task.attempt),
        is_for_inner_loops_(task.is_for_inner_loops),
        regrouping_(regrouping),
        agenda_(agenda),
        loops_(loops),
        nest_(*loops_.around(task.header)) {}

  void run() {
    if (is_for_inner_loops_) return descend();
    if (loops_.is_irreducible())
      return remark(nest_, "loop stays sequential: the region jumps into a loop");
    if (!nest_.counted()) {
      remark(nest_, "loop stays sequential: its trip count is not known when it starts");
      return descend();
    }
    if (nest_.is_parallel() && !has_open_loop()) return;
    if (!within_limit(cost::max_isl_operations, [&] { examine(); })) {
      remark(nest_, "the nest is too complex to analyze as a whole");
      if (!nest_.is_parallel()) descend();
      return;
    }
    if (may_reschedule() && !within_limit(cost::max_isl_operations, [&] { find_order(); })) {
      remark(nest_, "the nest is too complex to reschedule");
      schedule_.reset();
    }
    dump();
    if (schedule_) return reschedule();
    if (is_parallel(nest_)) return mark();
    report(nest_);
    descend();
  }

 private:
  void remark(const Loop& loop, const std::string& message) const {
    if (attempt_ == Attempt::first) unit_.remark(loop.header->last()->location, message);
  }

  void descend() {
    for (const Loop* child : std::vector(nest_.children.rbegin(), nest_.children.rend()))
      agenda_.tasks.push_back({child->header, attempt_});
  }

  // Two levels that the user has made parallel are enough.
  [[nodiscard]] bool has_open_loop() const {
    return dimensions_of(*nest_.counted()).size() == 1 &&
           std::ranges::any_of(nest_.children, [](const Loop* child) {
             return child->counted() && !child->is_parallel();
           });
  }

  [[nodiscard]] bool is_parallel(const Loop& loop) const {
    const auto verdict = verdicts_.find(&loop);
    return verdict == verdicts_.end() ? loop.is_parallel() : verdict->second.obstacle.empty();
  }

  void examine() {
    Dependences& dependences = dependences_.emplace(model_.emplace(nest_, loops_));
    for (const Loop* loop : loops_.within(nest_)) {
      if (!loop->counted() || loop->is_parallel()) continue;
      // Copies serve only a band of parallel loops that starts at the top.
      const bool may_copy = attempt_ == Attempt::first && !loop->children.empty() &&
                            (loop == &nest_ || has_work_arrays());
      if (const Value* phi = find_recurrence(*loop, loops_, regrouping_)) {
        const unsigned line = phi->incoming(loop->latches.front())->location.line;
        verdicts_[loop].obstacle = "each iteration needs a value from the one before" +
                                   (line ? ", at line " + std::to_string(line) : "");
      } else {
        verdicts_[loop] = dependences.examine(*loop, may_copy);
      }
    }
  }

  [[nodiscard]] bool has_work_arrays() const {
    const auto verdict = verdicts_.find(&nest_);
    return verdict != verdicts_.end() && !verdict->second.work_arrays.empty();
  }

  [[nodiscard]] bool may_reschedule() const {
    return attempt_ != Attempt::in_its_shape && !nest_.is_parallel() && !has_work_arrays() &&
           unit_.is_enabled("reschedule") && std::ranges::all_of(verdicts_, [](const auto& entry) {
             return entry.second.privates.empty();
           });
  }

  void find_order() {
    statements_ = find_statements(*model_, *dependences_, regrouping_);
    if (statements_) schedule_ = find_schedule(*model_, *statements_, !nest_.parent);
  }

  void dump() const {
    if (attempt_ != Attempt::first) return;
    const std::string title =
        "nest at line " + std::to_string(nest_.counted()->location.line) + "\n";
    if (unit_.dumps("model"))
      Unit::dump("model",
                 title + model_->text() + (statements_ ? statements_text(*statements_) : ""));
    if (schedule_ && unit_.dumps("schedule"))
      Unit::dump("schedule", title + schedule_text(*schedule_));
    if (schedule_ && unit_.dumps("code")) Unit::dump("code", title + code_text(*schedule_));
  }

  void report(const Loop& loop) const {
    const std::string& obstacle = verdicts_.at(&loop).obstacle;
    // No directive would make such a loop right.
    const bool is_certain = find_recurrence(loop, loops_, Regrouping::allowed) != nullptr;
    const std::string advice = is_certain ? "" : advise(promise_for(loop));
    remark(loop, !obstacle.empty()             ? "loop stays sequential: " + obstacle + advice
                 : loop.header->phis().empty() ? "loop is parallel"
                                               : "loop is parallel, with a reduction");
  }

  struct Guarded {
    Block* twin;   // the header of the copy that runs if the guard fails, or null
    Value* entry;  // the jump into the nest
  };

  Guarded add_guard(Guard& guard, Value* entry) {
    Value* passes = guard.build();
    if (!passes) return {nullptr, entry};
    const Block* fork = entry->block();
    Block* twin = add_twin(nest_, entry, passes);
    return {twin, fork->successors()[0]->last()};
  }

  // `loops` has the outer ones first.
  void copy_work_array(const Array& array, std::vector<const Loop*> loops, Guard& guard) {
    std::erase_if(loops, [&](const Loop* loop) {
      return !std::ranges::count(verdicts_[loop].work_arrays, &array);
    });
    if (loops.empty()) return;
    const Guard::Interval bytes = guard.bytes_of(array);
    Builder builder(loops.back()->header->successors()[0]->first_ordinary());
    Value* is_last = builder.constant(Type::i1, 1);
    for (const Loop* loop : loops)
      is_last = builder.binary(Op::bit_and, is_last, is_last_iteration(*loop->counted(), builder));
    const ArrayCopy copy = allocate_copy(builder, Op::dynamic_alloca, array.base, bytes.least,
                                         Guard::length(builder, bytes));
    copy.memory->flags = scoped;
    Value* base = builder.select(is_last, array.base, copy.base);
    move_accesses(array, base);
  }

  void mark() {
    std::vector<const Loop*> found;
    for (const Loop* loop : loops_.within(nest_))
      if (verdicts_.contains(loop)) {
        report(*loop);
        if (is_parallel(*loop)) found.push_back(loop);
      }
    if (found.empty()) return;
    Builder builder(add_preheader(nest_));
    Guard guard(*model_, builder);
    const bool is_separate = separates_all_arrays(*model_);
    for (const Loop* loop : found)
      for (const Array* array : verdicts_[loop].work_arrays)
        guard.demand(builder.binary_constant(
            Op::ule, Guard::length(builder, guard.bytes_of(*array)), cost::max_work_array_bytes));
    Block* twin = add_guard(guard, builder.before()).twin;
    if (has_work_arrays()) agenda_.next_round.push_back({twin, Attempt::without_work_arrays});
    for (const Array& array : model_->arrays) copy_work_array(array, found, guard);
    // The innermost loop that may own a variable takes it.
    std::set<const Value*> taken;
    for (const Loop* loop : std::vector(found.rbegin(), found.rend()))
      for (Value* slot : verdicts_[loop].privates)
        if (taken.insert(slot).second) make_private(slot, *loop->counted(), loops_);
    for (const Loop* loop : found) make_independent(*loop, loops_, agenda_.extremes);
    for (const Block* block : nest_.blocks)
      if (is_separate && block->last()->op == Op::loop) block->last()->flags |= has_separate_arrays;
  }

  void reschedule() {
    remark(nest_, "nest is rescheduled: " + summary(*schedule_));
    Builder builder(add_preheader(nest_));
    Guard guard(*model_, builder);
    std::vector<Guard::Interval> snapshot_bytes;
    for (const Array* array : schedule_->snapshots)
      snapshot_bytes.push_back(guard.bytes_of(*array));
    const bool is_separate = separates_all_arrays(*model_);
    const auto [twin, entry] = add_guard(guard, builder.before());
    entry->blocks = {nest_.header->successors()[1]};
    builder = Builder(entry);
    const GeneratedLoops generated =
        generate(*model_, *statements_, *schedule_, snapshot_bytes, builder);
    for (Value* loop : generated.all)
      if (is_separate) loop->flags |= has_separate_arrays;
    std::ranges::copy(generated.reductions, std::back_inserter(agenda_.reductions));
    for (const auto& [original, copy] : generated.copied)
      if (is_parallel(*loops_.around(original->block()))) agenda_.reductions.push_back(copy);

    // Nests that see one array in different shapes fail a common guard, and pass their own.
    if (twin && !is_parallel(nest_) && nest_.children.size() > 1)
      agenda_.next_round.push_back({twin, Attempt::in_its_shape, true});
  }

  Unit& unit_;
  const Attempt attempt_;
  const bool is_for_inner_loops_;
  const Regrouping regrouping_;
  Agenda& agenda_;
  const analysis::Loops& loops_;
  const Loop& nest_;
  std::optional<Model> model_;
  std::optional<Dependences> dependences_;
  std::map<const Loop*, Dependences::Verdict> verdicts_;
  std::optional<Statements> statements_;
  std::optional<Schedule> schedule_;
};

}  // namespace

void transform_nests(Unit& unit, Function& function, Regrouping regrouping) {
  Agenda agenda;
  {
    const analysis::Loops loops(function);
    for (const Loop* loop : loops.all())
      if (!loop->parent) agenda.next_round.push_back({loop->header, Attempt::first});
  }
  while (!agenda.next_round.empty()) {
    const analysis::Loops loops(function);
    agenda.tasks.assign(agenda.next_round.rbegin(), agenda.next_round.rend());
    agenda.next_round.clear();
    while (!agenda.tasks.empty()) {
      const Task task = agenda.tasks.back();
      agenda.tasks.pop_back();
      Nest(unit, task, loops, regrouping, agenda).run();
    }
    remove_unreachable_blocks(function);
  }

  make_extremes_exact(unit, function, std::exchange(agenda.extremes, {}));
  passes::promote_slots(function);
  passes::flatten_branches(function);
  const analysis::Loops loops(function);
  std::set<const Loop*> candidates;
  for (const Value* instruction : agenda.reductions)
    candidates.insert(loops.around(instruction->block()));
  for (const Loop* loop : loops.all())
    if (candidates.contains(loop) && !find_recurrence(*loop, loops, regrouping))
      make_independent(*loop, loops, agenda.extremes);
  for (const Loop* loop : loops.all())
    if (loop->counted() && !loop->is_parallel()) make_sequential(*loop->counted());
  make_extremes_exact(unit, function, agenda.extremes);
}

}  // namespace gangway::polyhedral
