// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The memory through which device code reaches the runtime's services.  This is C, as the device's
// half of them is.
#pragma once

#include <stdint.h>

// The runtime sets a service up when it first loads PTX that holds its marker.
#define GANGWAY_LOG_MARKER "// gangway: uses the log"
#define GANGWAY_HEAP_MARKER "// gangway: uses the heap"

enum {
  gangway_log_words = 1 << 17,
  gangway_heap_unit = 16,
  // The heap begins with the heads of its free lists, one for each size in each shard.
  gangway_heap_sizes = 32,
  gangway_heap_shards = 1024,
  gangway_heap_list_bytes = gangway_heap_sizes * gangway_heap_shards * 8,
};

// A ring in pinned memory, where the host can read it even after a fault.  A position counts words
// from the very first, and what has been read is zero again.
//
// A record is its header, which is written last; the stream or the exit status; a text; and for
// the formatted kinds, each argument, as a text or as one word.  A text is its length in bytes, and
// the bytes, padded to whole words.
struct GangwayLog {
  uint64_t read_position;
  uint64_t words[gangway_log_words];
};

enum GangwayRecord {
  gangway_record_write = 1,
  gangway_record_print,
  gangway_record_stop,
  gangway_record_fail,
};

// The runtime sets the first three.  Places and lengths in the heap count in units.
struct GangwayHeap {
  uint64_t address;
  uint64_t bytes;
  uint64_t used;  // the place where the unused end starts
  // In the low half, a bit for each size of which some list may hold a block; in the high half, for
  // each size that has been freed since free blocks were last joined.
  uint64_t hints;
  uint32_t lock[2];        // of the next two
  uint32_t spare;          // the first in a list of joined blocks
  uint32_t least_missing;  // a length that none of those has, or 0
};

// In device memory, at the address in image::EnvironmentWord::services.
struct GangwayServices {
  int32_t device_number;
  int32_t device_count;
  int32_t cancellation;  // OMP_CANCELLATION
  uint64_t log_address;
  uint64_t write_position;
  uint32_t ending;  // a thread is reporting the end of the program
  uint32_t ended;   // its report is complete
  struct GangwayHeap heap;
};

// The position lets a reader find the records beyond one that a fault left unfinished.
static inline uint64_t gangway_record_header(uint64_t position, uint64_t words, unsigned kind) {
  return ~position << 32 | words << 8 | kind;
}

enum GangwayArgument {
  gangway_argument_none,  // %%, or a conversion that isn't supported
  gangway_argument_int,
  gangway_argument_long,
  gangway_argument_double,
  gangway_argument_string,
  gangway_argument_unused,  // a pointer that the host cannot follow
};

struct GangwayConversion {
  const char* end;
  enum GangwayArgument argument;
  int stars;      // how many ints come before the argument
  int precision;  // -1 if there is none; -2 if it is the last of those ints
};

static inline int gangway_is_digit(char c) { return c >= '0' && c <= '9'; }

// Reads the printf conversion whose % is at `text`.
static inline struct GangwayConversion gangway_read_conversion(const char* text) {
  struct GangwayConversion conversion = {text, gangway_argument_none, 0, -1};
  const char* at = text + 1;
  while (*at == '-' || *at == '+' || *at == ' ' || *at == '#' || *at == '\'' ||
         gangway_is_digit(*at))
    ++at;
  if (*at == '*') {
    ++conversion.stars;
    ++at;
  }
  if (*at == '.' && *++at == '*') {
    ++conversion.stars;
    conversion.precision = -2;
    ++at;
  } else if (at[-1] == '.') {
    for (conversion.precision = 0; gangway_is_digit(*at); ++at)
      if (conversion.precision < INT32_MAX / 10)
        conversion.precision = conversion.precision * 10 + (*at - '0');
  }
  int wide = 0;
  for (; *at == 'h' || *at == 'l' || *at == 'j' || *at == 'z' || *at == 't'; ++at)
    wide = *at != 'h';

  const char c = *at;
  const char lower = (char)(c | 0x20);
  if (c == 'c')
    conversion.argument = gangway_argument_int;
  else if (c == 'd' || c == 'i' || c == 'o' || c == 'u' || lower == 'x')
    conversion.argument = wide ? gangway_argument_long : gangway_argument_int;
  else if (c == 'p')
    conversion.argument = gangway_argument_long;
  else if (lower == 'a' || lower == 'e' || lower == 'f' || lower == 'g')
    conversion.argument = gangway_argument_double;
  else if (c == 's' || c == 'n')
    conversion.argument = c == 's' && !wide ? gangway_argument_string : gangway_argument_unused;
  conversion.end = c == 0 ? at : at + 1;
  return conversion;
}
