// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Loops, `sections`, `single`, `ordered` and `scope`.
//
// All members meet the same constructs in the same order, so each keeps its own description of the
// current one, and `nowait` lets any be far ahead.  They share two counters, which run on from one
// construct to the next.  A ticket is the right to run one chunk; a member that draws one beyond
// its construct keeps it for a later one.  The turn says whose `ordered` regions may run.
#include <cstdarg>
#include <cstdlib>

#include "nvptx-target/device-lib/openmp/team.h"

namespace gangway::openmp {

#pragma omp declare target

namespace {

// Whether the member has a ticket for its current construct.
bool draw_ticket(Member& member) {
  // The counter has 32 bits, as shared memory has no wider addition.
  if (!member.holds_ticket)
    member.ticket += fetch_add(team.tickets, 1U) - static_cast<unsigned>(member.ticket);
  member.holds_ticket = member.ticket >= member.tickets_end;
  return !member.holds_ticket;
}

void wait_for_turn(const Member& member) {
  const auto turn = static_cast<unsigned>(member.turns_end - member.chunks + member.chunk_number);
  wait_until([&] { return peek(team.turn) == turn; });
}

struct Range {
  Word first;
  Word count;
};

// A guided loop goes in rounds, which each deal half of what is left, a chunk to each member.
Word guided_chunk(const Loop& loop, Word left, unsigned members) {
  const Word share = divided_up(left, Word{2} * members);
  return share > loop.chunk ? share : loop.chunk;
}

Word count_chunks(const Loop& loop, unsigned members) {
  if (loop.chunk == 0) return smaller<Word>(loop.trips, members);
  if (loop.schedule != Schedule::guided) return divided_up(loop.trips, loop.chunk);
  Word count = 0;
  for (Word left = loop.trips;; count += members) {
    const Word chunk = guided_chunk(loop, left, members);
    if (chunk == loop.chunk) return count + divided_up(left, chunk);
    left -= smaller(left, chunk * members);
  }
}

// The last one may reach past the loop's end.
Range chunk_range(const Loop& loop, Word number, unsigned members) {
  if (loop.chunk == 0) {
    const Word share = loop.trips / members;
    const Word longer = loop.trips % members;
    return {number * share + smaller(number, longer), share + (number < longer)};
  }
  if (loop.schedule != Schedule::guided) return {number * loop.chunk, loop.chunk};
  for (Word first = 0;; number -= members) {
    const Word chunk = guided_chunk(loop, loop.trips - first, members);
    if (number < members || chunk == loop.chunk) return {first + number * chunk, chunk};
    first += chunk * members;
  }
}

// The member that a static schedule gives this iteration to.
unsigned owner_of(const Loop& loop, Word iteration, unsigned members) {
  if (loop.chunk != 0) return iteration / loop.chunk % members;
  const Word share = loop.trips / members;
  const Word longer = loop.trips % members;
  return iteration < longer * (share + 1) ? iteration / (share + 1) : (iteration - longer) / share;
}

// GCC calls `schedule(nonmonotonic: runtime)` automatic, and expands `schedule(auto)` itself.
Schedule decoded(long schedule) {
  const auto kind = static_cast<Schedule>(schedule & ~monotonic_modifier);
  return kind == Schedule::automatic ? Schedule::runtime : kind;
}

Loop ordered(Loop loop) {
  loop.is_ordered = true;
  return loop;
}

// What a construct may ask for beside its iterations: task reductions, and *memory zeroed bytes.
void begin_extras(Word* reductions, void** memory) {
  needs(worksharing | barriers);
  if (has(tasking) && reductions) begin_shared_reductions(reductions);
  if (memory)
    *memory = current_member().construct_memory =
        share_memory(reinterpret_cast<std::size_t>(*memory), alignof(std::max_align_t));
}

// With no `from`, GCC's own code deals out the iterations.
bool start_loop(const Loop& loop, Word* from, Word* to) {
  needs(worksharing);
  if (!from) return true;
  begin_loop(current_member(), loop);
  return next_chunk(from, to);
}

// A nest with `depend(sink)` has these words in common: its depth, each level's trip count, then
// for each member how far it has come, as one more than an iteration's place in the whole nest. The
// schedule is static, so that a sink's member can be told.
bool start_doacross(unsigned depth, const Word* counts, Schedule schedule, Word chunk, Word* from,
                    Word* to) {
  needs(worksharing | barriers);
  auto* words = static_cast<Word*>(share_memory((1 + depth + member_count()) * sizeof(Word), 1));
  current_member().doacross = words;
  words[0] = depth;
  for (unsigned i = 0; i < depth; i++) words[1 + i] = counts[i];
  Loop loop = scheduled(unsigned_loop(true, 0, counts[0], 1), schedule, chunk);
  loop.schedule = Schedule::fixed;
  return start_loop(loop, from, to);
}

template <class Next>
Word place_in_nest(const Word* words, Word outermost, Next next_index) {
  Word place = outermost;
  for (Word i = 1; i < words[0]; i++) place = place * words[1 + i] + next_index();
  return place;
}

void post(const Word* indexes) {
  Word* words = current_member().doacross;
  const Word place = place_in_nest(words, *indexes, [&] { return *++indexes; });
  fence<Scope::team>();
  poke(words[1 + words[0] + member_number()], place + 1);
}

void wait_for_sink(Word outermost, std::va_list inner) {
  const Member& member = current_member();
  const Word* words = member.doacross;
  const unsigned owner = owner_of(member.loop, outermost, member_count());
  if (owner == member_number()) return;
  const Word place = place_in_nest(words, outermost, [&] { return va_arg(inner, Word); });
  wait_until([&] { return peek(words[1 + words[0] + owner]) > place; });
}

void end_construct() {
  needs(worksharing);
  if (!has(barriers)) return;  // as share_memory() needs them
  Member& member = current_member();
  if (member.construct_memory) release_shared_memory(member.construct_memory);
  if (member.doacross) release_shared_memory(member.doacross);
  member.construct_memory = member.doacross = nullptr;
}

// It stands just before memory that members share.
struct SharedHeader {
  void* allocation;
  int users;
};

}  // namespace

Loop unsigned_loop(bool is_up, Word start, Word end, Word step) {
  const bool is_empty = is_up ? start >= end : start <= end;
  const Word trips = is_empty ? 0
                     : is_up  ? (end - start - 1) / step + 1
                              : (start - end - 1) / -step + 1;
  return {start, end, step, trips, 0, Schedule::fixed, false};
}

Loop signed_loop(long start, long end, long step) {
  constexpr Word bias = Word{1} << 63;
  Loop loop = unsigned_loop(step > 0, start + bias, end + bias, step);
  loop.start = start;
  loop.end = end;
  return loop;
}

Loop scheduled(Loop loop, Schedule schedule, Word chunk) {
  if (schedule == Schedule::runtime) {
    schedule = static_cast<Schedule>(control(&Controls::schedule) & ~monotonic_modifier);
    chunk = schedule == Schedule::automatic ? 1 : control(&Controls::chunk);
  }
  loop.schedule = schedule == Schedule::automatic ? Schedule::fixed : schedule;
  loop.chunk = chunk == 0 && loop.schedule != Schedule::fixed ? 1 : chunk;
  return loop;
}

Loop sections_loop(unsigned count) {
  return {1, Word{count} + 1, 1, count, 1, Schedule::dynamic, false};
}

[[gnu::noinline]] void begin_loop(Member& member, const Loop& loop) {
  const unsigned members = member_count();
  member.loop = loop;
  if (members == 1) {
    member.loop.schedule = Schedule::fixed;
    member.loop.is_ordered = false;
  }
  member.chunks = count_chunks(member.loop, members);
  member.has_chunk = false;
  if (member.loop.schedule != Schedule::fixed) member.tickets_end += member.chunks;
  if (member.loop.is_ordered) member.turns_end += member.chunks;
}

bool next_chunk(Word* from, Word* to) {
  Member& member = current_member();
  const Loop& loop = member.loop;
  const unsigned members = member_count();
  if (loop.is_ordered && member.has_chunk) {
    wait_for_turn(member);
    fetch_add(team.turn, 1U);
  }
  if (loop.schedule == Schedule::fixed) {
    member.chunk_number = member.has_chunk ? member.chunk_number + members : member_number();
    if (member.chunk_number >= member.chunks) return false;
  } else {
    if (!draw_ticket(member)) return false;
    member.chunk_number = member.ticket - (member.tickets_end - member.chunks);
  }
  member.has_chunk = true;
  const auto [first, count] = chunk_range(loop, member.chunk_number, members);
  *from = loop.start + first * loop.step;
  *to = count >= loop.trips - first ? loop.end : *from + count * loop.step;
  return true;
}

[[gnu::noinline]] void* share_memory(std::size_t bytes, std::size_t alignment) {
  const std::size_t room = alignment > sizeof(SharedHeader) ? alignment : sizeof(SharedHeader);
  const auto make = [&] {
    char* allocation = static_cast<char*>(allocate_zeroed(room + bytes, alignment));
    reinterpret_cast<SharedHeader*>(allocation + room)[-1] = {allocation, 1};
    return allocation + room;
  };
  if (level() != 1) return make();
  // Members that `cancel` has sent ahead are not among the arrivals.
  meet_members();
  const bool is_first = fetch_add(team.arrivals, 1U) == 0;
  if (is_first) team.published = make();
  meet_members();
  void* memory = team.published;
  if (is_first) {
    static_cast<SharedHeader*>(memory)[-1].users = static_cast<int>(team.arrivals);
    team.arrivals = 0;
  }
  meet_members();
  return memory;
}

[[gnu::noinline]] void release_shared_memory(void* memory) {
  SharedHeader& header = static_cast<SharedHeader*>(memory)[-1];
  fence<Scope::team>();
  if (fetch_add(header.users, -1) == 1) std::free(header.allocation);
}

// Each loop has two sets of entry points: one for `long`, and one with `_ull` in its names and a
// direction among its parameters.
#define SIGNED_BOUNDS long start, long end, long step
#define SIGNED_LOOP signed_loop(start, end, step)
#define UNSIGNED_BOUNDS bool is_up, Word start, Word end, Word step
#define UNSIGNED_LOOP unsigned_loop(is_up, start, end, step)

#define NEXT(PREFIX, NAME) \
  bool PREFIX##_##NAME##_next(Word* from, Word* to) { return next_chunk(from, to); }

#define CHUNKED(PREFIX, KIND, NAME, SCHEDULE, ORDER)                                       \
  bool PREFIX##_##NAME##_start(KIND##_BOUNDS, Word chunk, Word* from, Word* to) {          \
    return start_loop(ORDER(scheduled(KIND##_LOOP, Schedule::SCHEDULE, chunk)), from, to); \
  }                                                                                        \
  NEXT(PREFIX, NAME)

#define RUNTIME(PREFIX, KIND, NAME, ORDER)                                            \
  bool PREFIX##_##NAME##_start(KIND##_BOUNDS, Word* from, Word* to) {                 \
    return start_loop(ORDER(scheduled(KIND##_LOOP, Schedule::runtime, 0)), from, to); \
  }                                                                                   \
  NEXT(PREFIX, NAME)

#define WITH_EXTRAS(PREFIX, KIND, NAME, ORDER)                                            \
  bool PREFIX##NAME(KIND##_BOUNDS, long schedule, Word chunk, Word* from, Word* to,       \
                    Word* reductions, void** memory) {                                    \
    begin_extras(reductions, memory);                                                     \
    return start_loop(ORDER(scheduled(KIND##_LOOP, decoded(schedule), chunk)), from, to); \
  }

#define DOACROSS(PREFIX, NAME, SCHEDULE)                                                      \
  bool PREFIX##_doacross_##NAME##_start(unsigned depth, Word* counts, Word chunk, Word* from, \
                                        Word* to) {                                           \
    return start_doacross(depth, counts, Schedule::SCHEDULE, chunk, from, to);                \
  }

#define LOOPS(PREFIX, KIND)                                                                  \
  CHUNKED(PREFIX, KIND, static, fixed, )                                                     \
  CHUNKED(PREFIX, KIND, dynamic, dynamic, )                                                  \
  CHUNKED(PREFIX, KIND, guided, guided, )                                                    \
  CHUNKED(PREFIX, KIND, nonmonotonic_dynamic, dynamic, )                                     \
  CHUNKED(PREFIX, KIND, nonmonotonic_guided, guided, )                                       \
  CHUNKED(PREFIX, KIND, ordered_static, fixed, ordered)                                      \
  CHUNKED(PREFIX, KIND, ordered_dynamic, dynamic, ordered)                                   \
  CHUNKED(PREFIX, KIND, ordered_guided, guided, ordered)                                     \
  RUNTIME(PREFIX, KIND, runtime, )                                                           \
  RUNTIME(PREFIX, KIND, nonmonotonic_runtime, )                                              \
  RUNTIME(PREFIX, KIND, maybe_nonmonotonic_runtime, )                                        \
  RUNTIME(PREFIX, KIND, ordered_runtime, ordered)                                            \
  WITH_EXTRAS(PREFIX, KIND, _start, )                                                        \
  WITH_EXTRAS(PREFIX, KIND, _ordered_start, ordered)                                         \
  DOACROSS(PREFIX, static, fixed)                                                            \
  DOACROSS(PREFIX, dynamic, dynamic)                                                         \
  DOACROSS(PREFIX, guided, guided)                                                           \
  bool PREFIX##_doacross_runtime_start(unsigned depth, Word* counts, Word* from, Word* to) { \
    return start_doacross(depth, counts, Schedule::runtime, 0, from, to);                    \
  }                                                                                          \
  bool PREFIX##_doacross_start(unsigned depth, Word* counts, long schedule, Word chunk,      \
                               Word* from, Word* to, Word* reductions, void** memory) {      \
    begin_extras(reductions, memory);                                                        \
    return start_doacross(depth, counts, decoded(schedule), chunk, from, to);                \
  }

#define DEPENDENCES(PREFIX)                                  \
  void PREFIX##_post(const Word* indexes) { post(indexes); } \
  void PREFIX##_wait(Word outermost, ...) {                  \
    std::va_list inner;                                      \
    va_start(inner, outermost);                              \
    wait_for_sink(outermost, inner);                         \
    va_end(inner);                                           \
  }

#define ENDS(PREFIX)                              \
  void PREFIX##_end_nowait() { end_construct(); } \
  bool PREFIX##_end_cancel() {                    \
    needs(barriers);                              \
    end_construct();                              \
    return barrier();                             \
  }                                               \
  void PREFIX##_end() { PREFIX##_end_cancel(); }

extern "C" {

LOOPS(GOMP_loop, SIGNED)
LOOPS(GOMP_loop_ull, UNSIGNED)
DEPENDENCES(GOMP_doacross)
DEPENDENCES(GOMP_doacross_ull)
ENDS(GOMP_loop)
ENDS(GOMP_sections)

void GOMP_ordered_start() {
  needs(worksharing);
  const Member& member = current_member();
  if (member.loop.is_ordered) wait_for_turn(member);
}

// The turn passes when the member asks for its next chunk.
void GOMP_ordered_end() {}

unsigned GOMP_sections_next() {
  Word section = 0;
  Word end = 0;
  return next_chunk(&section, &end) ? section : 0;
}

unsigned GOMP_sections_start(unsigned count) {
  needs(worksharing);
  begin_loop(current_member(), sections_loop(count));
  return GOMP_sections_next();
}

unsigned GOMP_sections2_start(unsigned count, Word* reductions, void** memory) {
  begin_extras(reductions, memory);
  return GOMP_sections_start(count);
}

void GOMP_scope_start(Word* reductions) { begin_extras(reductions, nullptr); }

bool GOMP_single_start() {
  needs(worksharing);
  if (level() != 1) return true;
  Member& member = current_member();
  member.tickets_end++;
  return draw_ticket(member);
}

// GCC puts a barrier after the copying.
void* GOMP_single_copy_start() {
  needs(barriers);
  if (GOMP_single_start()) return nullptr;
  meet_members();
  return team.published;
}

void GOMP_single_copy_end(void* data) {
  gangway_hook_shares_stack();
  if (level() != 1) return;
  team.published = data;
  meet_members();
}
}

#pragma omp end declare target

}  // namespace gangway::openmp
