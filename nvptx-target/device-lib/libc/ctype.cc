// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// <ctype.h> in the "C" locale: its functions, and the tables that glibc's macros read.
#include <ctype.h>

#pragma omp declare target

namespace {

constexpr bool is_between(int c, int first, int last) { return c >= first && c <= last; }

constexpr unsigned short classes_of(int c) {
  int classes = is_between(c, '!', '~') ? _ISgraph | _ISprint : c == ' ' ? _ISprint : 0;
  if (is_between(c, 0, ' ' - 1) || c == '~' + 1) classes |= _IScntrl;
  if (is_between(c, '\t', '\r') || c == ' ') classes |= _ISspace;
  if (c == '\t' || c == ' ') classes |= _ISblank;
  if (is_between(c, 'A', 'Z')) classes |= _ISupper | _ISalpha | _ISalnum;
  if (is_between(c, 'a', 'z')) classes |= _ISlower | _ISalpha | _ISalnum;
  if (is_between(c, '0', '9')) classes |= _ISdigit | _ISxdigit | _ISalnum;
  if (is_between(c, 'A', 'F') || is_between(c, 'a', 'f')) classes |= _ISxdigit;
  if ((classes & _ISgraph) && !(classes & _ISalnum)) classes |= _ISpunct;
  return classes;
}

constexpr int lower_case(int c) { return is_between(c, 'A', 'Z') ? c - 'A' + 'a' : c; }
constexpr int upper_case(int c) { return is_between(c, 'a', 'z') ? c - 'a' + 'A' : c; }

// An index is any signed or unsigned char.
constexpr int first_index = -128;
constexpr int last_index = 255;

template <typename Entry>
struct Table {
  Entry entries[last_index - first_index + 1];

  constexpr explicit Table(Entry (*entry)(int)) {
    for (int c = first_index; c <= last_index; c++) entries[c - first_index] = entry(c);
  }
};

constexpr Table class_table(classes_of);
constexpr Table lower_table(lower_case);
constexpr Table upper_table(upper_case);
const unsigned short* classes = class_table.entries - first_index;
const int* lower = lower_table.entries - first_index;
const int* upper = upper_table.entries - first_index;

}  // namespace

#define DEFINE_TEST(NAME) \
  int is##NAME(int c) noexcept { return classes[c] & _IS##NAME; }

extern "C" {

const unsigned short** __ctype_b_loc() noexcept { return &classes; }
const int** __ctype_tolower_loc() noexcept { return &lower; }
const int** __ctype_toupper_loc() noexcept { return &upper; }

int tolower(int c) noexcept { return lower_case(c); }
int toupper(int c) noexcept { return upper_case(c); }
DEFINE_TEST(alnum)
DEFINE_TEST(alpha)
DEFINE_TEST(blank)
DEFINE_TEST(cntrl)
DEFINE_TEST(digit)
DEFINE_TEST(graph)
DEFINE_TEST(lower)
DEFINE_TEST(print)
DEFINE_TEST(punct)
DEFINE_TEST(space)
DEFINE_TEST(upper)
DEFINE_TEST(xdigit)

}  // extern "C"

#pragma omp end declare target
