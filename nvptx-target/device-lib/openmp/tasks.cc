// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Explicit tasks, their dependences, `taskgroup` and `taskloop`.
//
// A parallel region has one list of ready tasks, and one lock for that and for all counts.  A
// member at a barrier takes any task.  One that waits inside a task takes only what it waits for,
// so its stack is no deeper than the tree of tasks.
#include <cstdlib>
#include <cstring>

#include "nvptx-target/device-lib/openmp/team.h"

namespace gangway::openmp {

struct Dependence {
  const void* address;  // null for omp_all_memory
  bool is_input;
};

// An explicit task.  Its dependences and its data follow it in memory.
struct Job : Task {
  Task* parent;
  Job* next_ready;
  Job* older_sibling;  // among those with dependences
  unsigned body;
  void* data;
  unsigned dependence_count;
  unsigned blockers;  // older siblings that it waits for
  unsigned steps;     // of running and being fulfilled, how many are still to come
  bool is_deferred;

  Dependence* dependences() { return reinterpret_cast<Dependence*>(this + 1); }
};

#pragma omp declare target

namespace {

using Copier = void (*)(void*, void*);

// The flags that GCC passes.
enum Flag : unsigned {
  is_final = 1U << 1,
  has_dependences = 1U << 3,
  counts_up = 1U << 8,
  has_grainsize = 1U << 9,
  may_defer = 1U << 10,
  has_no_group = 1U << 11,
  has_reductions = 1U << 12,
  is_detached = 1U << 13,
  is_strict = 1U << 14,
};

// Beyond this many unfinished tasks for each member, their maker runs them itself.
constexpr unsigned tasks_for_each_member = 4;
// A task is compared with each unfinished sibling, so their maker waits when there are this many.
constexpr unsigned most_dependent_children = 256;

// GCC's list of dependences has two forms.  The short one is: their number, that of the outputs,
// the outputs, the inputs.  The long one is: 0, their number, those of the outputs, the mutually
// exclusive ones and the inputs, then all these, then pointers to `depobj`s.
class DependenceList {
 public:
  explicit DependenceList(void* const* words) : words_(words) {}

  [[nodiscard]] unsigned size() const { return !words_ ? 0 : number(is_short() ? 0 : 1); }

  Dependence operator[](unsigned i) const {
    if (is_short()) return {words_[2 + i], i >= number(1)};
    const unsigned outputs = number(2) + number(3);
    if (i < outputs + number(4)) return {words_[5 + i], i >= outputs};
    constexpr Word input = 1;
    const auto* object = static_cast<void* const*>(words_[5 + i]);
    return {object[0], reinterpret_cast<Word>(object[1]) == input};
  }

 private:
  [[nodiscard]] unsigned number(unsigned i) const { return reinterpret_cast<Word>(words_[i]); }
  [[nodiscard]] bool is_short() const { return words_[0] != nullptr; }

  void* const* words_;
};

bool conflict(Job& a, Job& b) {
  for (unsigned i = 0; i < a.dependence_count; i++)
    for (unsigned j = 0; j < b.dependence_count; j++) {
      const Dependence& first = a.dependences()[i];
      const Dependence& second = b.dependences()[j];
      const bool overlap = first.address == second.address || !first.address || !second.address;
      if (overlap && !(first.is_input && second.is_input)) return true;
    }
  return false;
}

// For the counts that other threads watch without the lock.
void change(unsigned& count, int by) { poke(count, count + by); }

// The next three need the pool's lock.
void make_ready(Job& job) {
  job.next_ready = job.pool->ready;
  poke(job.pool->ready, &job);
  change(job.parent->ready_children, 1);
  if (job.group) change(job.group->ready, 1);
}

void enter_dependences(Job& job) {
  job.older_sibling = job.parent->dependent_children;
  for (Job* older = job.older_sibling; older; older = older->older_sibling)
    job.blockers += conflict(job, *older);
  job.parent->dependent_children = &job;
}

void release_dependents(Job& job) {
  Job** link = &job.parent->dependent_children;
  for (; *link != &job; link = &(*link)->older_sibling) {
    Job& younger = **link;
    if (!conflict(job, younger)) continue;
    change(younger.blockers, -1);
    if (younger.blockers == 0 && younger.is_deferred) make_ready(younger);
  }
  *link = job.older_sibling;
}

// A task's memory lasts until it and its children are complete.
bool is_unused(const Task& task) {
  return task.is_explicit && static_cast<const Job&>(task).steps == 0 && task.children == 0;
}

[[gnu::noinline]] void finish_step(Job& job) {
  Pool& pool = *job.pool;
  Task& parent = *job.parent;
  lock<Scope::team>(pool.lock);
  if (--job.steps != 0) return unlock<Scope::team>(pool.lock);
  if (job.dependence_count != 0) release_dependents(job);
  change(parent.children, -1);
  const bool frees_parent = is_unused(parent);
  const bool frees_itself = is_unused(job);
  if (job.group) change(job.group->unfinished, -1);
  fence<Scope::team>();
  fetch_add(pool.busy, -1U);
  unlock<Scope::team>(pool.lock);
  if (frees_parent) std::free(&parent);
  if (frees_itself) std::free(&job);
}

[[gnu::noinline]] void run(Job& job) {
  Task* const suspended = current_task();
  current_task() = &job;
  gangway_hook_run_task(job.body, job.data);
  current_task() = suspended;
  finish_step(job);
}

// Takes a child of `parent` or a task of `group`; with no parent, any task.
[[gnu::noinline]] Job* take(Pool& pool, const Task* parent, const Taskgroup* group) {
  const bool may_find = parent ? peek(parent->ready_children) != 0 || (group && peek(group->ready))
                               : peek(pool.ready) != nullptr;
  if (!may_find || !try_lock<Scope::team>(pool.lock)) return nullptr;
  Job** link = &pool.ready;
  while (*link && parent && (*link)->parent != parent && !(group && (*link)->group == group))
    link = &(*link)->next_ready;
  Job* job = *link;
  if (job) {
    poke(*link, job->next_ready);
    change(job->parent->ready_children, -1);
    if (job->group) change(job->group->ready, -1);
  }
  unlock<Scope::team>(pool.lock);
  return job;
}

// Runs such tasks as take() finds, until `count` is down to `goal`.
[[gnu::noinline]] void work_until(const unsigned& count, unsigned goal, Pool& pool,
                                  const Task* parent, const Taskgroup* group) {
  for (Backoff backoff; peek(count) > goal;) {
    if (Job* job = take(pool, parent, group))
      run(*job);
    else
      backoff.pause();
  }
  fence<Scope::team>();
}

void run_children_until(const unsigned& count, unsigned goal, const Taskgroup* group = nullptr) {
  const Task& task = *current_task();
  work_until(count, goal, *task.pool, &task, group);
}

[[gnu::noinline]] Job& create(unsigned body, std::size_t bytes, std::size_t alignment,
                              unsigned flags, void* const* dependences) {
  Task& parent = *current_task();
  const DependenceList list((flags & has_dependences) != 0 ? dependences : nullptr);
  const std::size_t head =
      (sizeof(Job) + list.size() * sizeof(Dependence) + alignment - 1) & -alignment;
  Job& job = *static_cast<Job*>(allocate(head + bytes, alignment));
  static_cast<Task&>(job) = {.controls = has(controls) ? parent.controls : Controls{},
                             .level = parent.level,
                             .is_final = parent.is_final || (flags & is_final) != 0,
                             .is_explicit = true,
                             .pool = parent.pool,
                             .group = parent.group,
                             .children = 0,
                             .ready_children = 0,
                             .dependent_children = nullptr};
  job.parent = &parent;
  job.body = body;
  job.data = reinterpret_cast<char*>(&job) + head;
  job.dependence_count = list.size();
  job.blockers = 0;
  job.steps = (flags & is_detached) != 0 ? 2 : 1;
  job.is_deferred = (flags & may_defer) != 0 && !parent.is_final;
  for (unsigned i = 0; i < job.dependence_count; i++) job.dependences()[i] = list[i];
  return job;
}

// Returns false if the task is left for later; otherwise its dependences are met.
[[gnu::noinline]] bool submit(Job& job) {
  Task& parent = *job.parent;
  Pool& pool = *job.pool;
  // A detached task's event may be in this thread's future.
  if (job.dependence_count != 0 && !has(detaching))
    run_children_until(parent.children, most_dependent_children);
  const unsigned members = member_count();
  const bool has_help = members > 1 && peek(pool.busy) < (tasks_for_each_member + 1) * members;

  lock<Scope::team>(pool.lock);
  fetch_add(pool.busy, 1U);
  change(parent.children, 1);
  if (job.group) change(job.group->unfinished, 1);
  if (job.dependence_count != 0) enter_dependences(job);
  const bool is_deferred = job.is_deferred &= has_help || job.blockers != 0;
  if (is_deferred && job.blockers == 0) make_ready(job);
  unlock<Scope::team>(pool.lock);

  if (!is_deferred) run_children_until(job.blockers, 0);
  return !is_deferred;
}

// What GCC passes for a task's code and data.
struct Source {
  Outlined body;
  void* data;
  Copier copier;
  std::size_t bytes;
  std::size_t alignment;
};

[[gnu::always_inline]] inline Job& create_from(const Source& source, unsigned flags,
                                               void* const* dependences) {
  gangway_hook_shares_stack();
  Job& job = create(gangway_hook_post_task(source.body), source.bytes, source.alignment, flags,
                    dependences);
  if (source.copier)
    gangway_hook_copy(source.copier, job.data, source.data);
  else
    std::memcpy(job.data, source.data, source.bytes);
  return job;
}

bool is_cancelled() { return has(cancelling) && is_taskgroup_cancelled(); }

// How a `taskloop` is cut: into `tasks` of `share` iterations, the first `longer` with one more.
struct Division {
  Word tasks;
  Word share;
  Word longer;
};

Division divide(Word trips, unsigned flags, Word clause) {
  if ((flags & has_grainsize) != 0 && (flags & is_strict) != 0)
    return {divided_up(trips, clause), clause, 0};
  Word tasks = (flags & has_grainsize) != 0 ? trips / clause
               : clause != 0                ? clause
                                            : member_count();
  tasks = tasks == 0 ? 1 : smaller(tasks, trips);
  return {tasks, trips / tasks, trips % tasks};
}

// A task's data begins with its bounds.  In the source's, the reductions follow those.
[[gnu::always_inline]] inline void run_taskloop(const Source& source, unsigned flags, Word clause,
                                                const Loop& loop) {
  needs(tasking);
  const bool has_group = (flags & has_no_group) == 0;
  if (has_group) begin_taskgroup(false);
  if (has_group && (flags & has_reductions) != 0) {
    Word* reductions = current_task()->group->reductions = static_cast<Word**>(source.data)[2];
    allocate_reductions(reductions, member_count());
  }
  const Division division = loop.trips == 0 ? Division{} : divide(loop.trips, flags, clause);
  Word from = loop.start;
  for (Word i = 0; i < division.tasks && !is_cancelled(); i++) {
    Job& job = create_from(source, flags, nullptr);
    Word* bounds = static_cast<Word*>(job.data);
    bounds[0] = from;
    from += (division.share + (i < division.longer)) * loop.step;
    bounds[1] = i + 1 == division.tasks ? loop.end : from;
    if (submit(job)) run(job);
  }
  if (has_group) end_taskgroup();
}

}  // namespace

void finish_tasks(Pool& pool) {
  fetch_add(pool.busy, -1U);
  work_until(pool.busy, 0, pool, nullptr, nullptr);
}

void begin_taskgroup(bool is_implicit) {
  Task& task = *current_task();
  auto* group = static_cast<Taskgroup*>(allocate(sizeof(Taskgroup)));
  *group = {task.group, nullptr, 0, 0, false, is_implicit};
  task.group = group;
}

void end_taskgroup() {
  Task& task = *current_task();
  Taskgroup* group = task.group;
  run_children_until(group->unfinished, 0, group);
  task.group = group->outer;
  std::free(group);
}

bool is_taskgroup_cancelled() {
  for (const Taskgroup* group = current_task()->group; group; group = group->outer)
    if (peek(group->is_cancelled)) return true;
  return false;
}

void cancel_taskgroup() {
  Taskgroup* group = current_task()->group;
  while (group && group->is_implicit) group = group->outer;
  if (group) poke(group->is_cancelled, true);
}

extern "C" {

void GOMP_task(Outlined body, void* data, Copier copier, std::size_t bytes, std::size_t alignment,
               bool condition, unsigned flags, void* const* dependences, int /*priority*/,
               Job** event) {
  needs(tasking);
  if (!event && is_cancelled()) return;
  if (condition) flags |= may_defer;
  Job& job = create_from({body, data, copier, bytes, alignment}, flags, dependences);
  if ((flags & is_detached) != 0) {
    needs(detaching);
    *event = &job;
    // The task's own copy of the event comes first in its data.
    if (data) *static_cast<Job**>(job.data) = &job;
  }
  if (submit(job)) run(job);
}

void GOMP_taskloop(Outlined body, void* data, Copier copier, std::size_t bytes,
                   std::size_t alignment, unsigned flags, Word clause, int /*priority*/, long start,
                   long end, long step) {
  run_taskloop({body, data, copier, bytes, alignment}, flags, clause,
               signed_loop(start, end, step));
}

void GOMP_taskloop_ull(Outlined body, void* data, Copier copier, std::size_t bytes,
                       std::size_t alignment, unsigned flags, Word clause, int /*priority*/,
                       Word start, Word end, Word step) {
  run_taskloop({body, data, copier, bytes, alignment}, flags, clause,
               unsigned_loop((flags & counts_up) != 0, start, end, step));
}

void GOMP_taskwait() {
  if (has(tasking)) run_children_until(current_task()->children, 0);
}

// As an undeferred task that has nothing to run.
void GOMP_taskwait_depend(void* const* dependences) {
  if (!has(tasking)) return;
  Job& job = create(0, 0, 1, has_dependences, dependences);
  submit(job);
  finish_step(job);
}

// From GCC 13 on.
void GOMP_taskwait_depend_nowait(void* const* dependences) { GOMP_taskwait_depend(dependences); }

void GOMP_taskyield() {
  const Task* task = has(tasking) ? current_task() : nullptr;
  if (Job* job = task ? take(*task->pool, task, nullptr) : nullptr)
    run(*job);
  else
    Backoff().pause();
}

void GOMP_taskgroup_start() {
  needs(tasking);
  begin_taskgroup(false);
}

void GOMP_taskgroup_end() { end_taskgroup(); }

void omp_fulfill_event(Job* event) {
  needs(tasking);
  finish_step(*event);
}

void omp_fulfill_event_(Job* event) { omp_fulfill_event(event); }
}

#pragma omp end declare target

}  // namespace gangway::openmp
