// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Task reductions.  Each member has a block with a copy of every variable; GCC's code initializes
// and joins the copies, and asks here where they are.
#include <cstdlib>

#include "nvptx-target/device-lib/openmp/team.h"
#include "nvptx-target/device-lib/services.h"

namespace gangway::openmp {

#pragma omp declare target

namespace {

// How GCC describes a construct's reductions.
struct Reductions {
  struct Variable {
    Word original;
    Word offset;  // in a block
    Word unused;
  };

  Word count;
  Word block_bytes;
  Word blocks;  // their alignment, until they are allocated
  Word unused[3];
  Word blocks_end;

  [[nodiscard]] const Variable* begin() const {
    return reinterpret_cast<const Variable*>(this + 1);
  }
  [[nodiscard]] const Variable* end() const { return begin() + count; }

  void place(const void* memory, unsigned members) {
    blocks = reinterpret_cast<Word>(memory);
    blocks_end = blocks + block_bytes * members;
  }
};

Reductions& described_by(Word* words) { return *reinterpret_cast<Reductions*>(words); }

struct Found {
  Word copy;
  Word original;
};

// `address` is that of a variable, or of any member's copy of it.
Found find(Word address) {
  for (const Taskgroup* group = current_task()->group; group; group = group->outer) {
    if (!group->reductions) continue;
    const Reductions& all = described_by(group->reductions);
    const Word block = all.blocks + member_number() * all.block_bytes;
    const bool is_copy = address >= all.blocks && address < all.blocks_end;
    const Word offset = is_copy ? (address - all.blocks) % all.block_bytes : 0;
    for (const Reductions::Variable& variable : all)
      if (is_copy ? variable.offset == offset : variable.original == address)
        return {block + variable.offset, variable.original};
    if (is_copy) return {block + offset, 0};
  }
  gangway_fail(1, "a variable of an 'in_reduction' clause is in no enclosing task reduction");
}

}  // namespace

void allocate_reductions(Word* reductions, unsigned members) {
  Reductions& all = described_by(reductions);
  all.place(allocate_zeroed(all.block_bytes * members, all.blocks), members);
}

void begin_shared_reductions(Word* reductions) {
  Reductions& all = described_by(reductions);
  all.place(share_memory(all.block_bytes * member_count(), all.blocks), member_count());
  begin_taskgroup(true);
  current_task()->group->reductions = reductions;
}

extern "C" {

void GOMP_taskgroup_reduction_register(Word* reductions) {
  allocate_reductions(reductions, member_count());
  current_task()->group->reductions = reductions;
}

void GOMP_taskgroup_reduction_unregister(Word* reductions) {
  std::free(reinterpret_cast<void*>(described_by(reductions).blocks));
}

void GOMP_workshare_task_reduction_unregister(bool is_cancelled) {
  needs(tasking | barriers);
  void* blocks = reinterpret_cast<void*>(described_by(current_task()->group->reductions).blocks);
  end_taskgroup();
  release_shared_memory(blocks);
  if (!is_cancelled) barrier();
}

// Replaces each address by that of this member's copy.  The originals of the first few follow.
void GOMP_task_reduction_remap(std::size_t count, std::size_t originals, Word* addresses) {
  needs(tasking);
  for (std::size_t i = 0; i < count; i++) {
    const Found found = find(addresses[i]);
    addresses[i] = found.copy;
    if (i < originals) addresses[count + i] = found.original;
  }
}
}

#pragma omp end declare target

}  // namespace gangway::openmp
