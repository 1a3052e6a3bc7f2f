// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Takes the registration object's place in a link with -foffload=disable, so that objects that
// were compiled to offload link too, and run on the host.

#include "nvptx-target/driver/object-format.h"
#include "nvptx-target/image/registration.h"

#pragma GCC visibility push(hidden)

[[gnu::weak]] extern const char guard asm(GANGWAY_LINK_GUARD) = 0;

[[gnu::weak]] void note_directive(...) asm(GANGWAY_DIRECTIVE_HOOK);
void note_directive(...) {}

[[gnu::weak]] void end_directive() asm(GANGWAY_END_HOOK);
void end_directive() {}

[[gnu::weak]] const void* kinds_to_map(const char*, unsigned, unsigned, std::size_t, const void*,
                                       const void*, const void* kinds) asm(GANGWAY_MAP_HOOK);
const void* kinds_to_map(const char* /*file*/, unsigned /*line*/, unsigned /*flags*/,
                         std::size_t /*count*/, const void* /*hosts*/, const void* /*sizes*/,
                         const void* kinds) {
  return kinds;
}

[[gnu::weak]] void before_reading(...) asm(GANGWAY_READ_HOOK);
void before_reading(...) {}

[[gnu::weak]] void before_naming(...) asm(GANGWAY_ALLOCATABLE_HOOK);
void before_naming(...) {}

[[gnu::weak]] void before_attaching(...) asm(GANGWAY_REFRESH_HOOK);
void before_attaching(...) {}

[[gnu::weak]] int can_detach(...) asm(GANGWAY_ATTACHED_HOOK);
int can_detach(...) { return 0; }

[[gnu::weak]] void* section_of(...) asm(GANGWAY_SECTION_HOOK);
void* section_of(...) { return nullptr; }

[[gnu::weak]] int is_on_device(...) asm(GANGWAY_DEVICE_ADDRESS_HOOK);
int is_on_device(...) { return 0; }

[[gnu::weak]] int starts_later(...) asm(GANGWAY_INNER_PART_HOOK);
int starts_later(...) { return 0; }

[[gnu::weak]] void* place_for(void* start, ...) asm(GANGWAY_STAND_IN_HOOK);
void* place_for(void* start, ...) { return start; }

#pragma GCC visibility pop
