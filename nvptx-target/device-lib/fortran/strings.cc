// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Fortran's character operations, for kinds 1 and 4.  A string is a length and an address.
#include <cstdarg>

#include "nvptx-target/device-lib/fortran/descriptor.h"

#pragma omp declare target

namespace gangway::fortran {
namespace {

template <typename Char>
struct Text {
  Index length;
  const Char* characters;

  // Every string goes on with blanks.
  Char operator[](Index i) const { return i < length ? characters[i] : ' '; }
};

// A row of the table for a `select case`; a bound that is left out is null.
template <typename Char>
struct Case {
  const Char* low;
  Index low_length;
  const Char* high;
  Index high_length;
  int label;
};

template <typename Char>
[[gnu::noinline]] int compare(Text<Char> a, Text<Char> b) {
  for (Index i = 0; i < a.length || i < b.length; i++)
    if (a[i] != b[i]) return a[i] < b[i] ? -1 : 1;
  return 0;
}

template <typename Char>
void assign(Index length, Char* to, Text<Char> from) {
  for (Index i = 0; i < length; i++) to[i] = from[i];
}

// The caller frees a result unless it is empty.
template <typename Char>
void give(Index length, Text<Char> value, Index* result_length, Char** result) {
  static Char nothing;
  *result_length = length;
  *result = length == 0 ? &nothing : static_cast<Char*>(allocate(length * sizeof(Char)));
  assign(length, *result, value);
}

// The first or last of `count` places where `holds`, counted from 1; or 0.
template <typename Predicate>
Index search(Index count, bool backwards, Predicate holds) {
  for (Index i = 0; i < count; i++)
    if (const Index place = backwards ? count - 1 - i : i; holds(place)) return place + 1;
  return 0;
}

template <typename Char>
Index trimmed_length(Text<Char> text) {
  return search(text.length, true, [&](Index i) { return text[i] != ' '; });
}

template <typename Char>
Index index_of(Text<Char> text, Text<Char> wanted, bool backwards) {
  return search(text.length - wanted.length + 1, backwards, [&](Index i) {
    return compare<Char>({wanted.length, text.characters + i}, wanted) == 0;
  });
}

template <typename Char>
Index scan(Text<Char> text, Text<Char> set, bool backwards, bool is_member) {
  return search(text.length, backwards, [&](Index i) {
    return (search(set.length, false, [&](Index k) { return set[k] == text[i]; }) != 0) ==
           is_member;
  });
}

template <typename Char>
void concatenate(Index length, Char* to, Text<Char> a, Text<Char> b) {
  for (Index i = 0; i < length; i++) to[i] = i < a.length ? a[i] : b[i - a.length];
}

template <typename Char>
void adjust_left(Char* to, Text<Char> text) {
  Index blanks = 0;
  while (blanks < text.length && text[blanks] == ' ') blanks++;
  assign(text.length, to, {text.length - blanks, text.characters + blanks});
}

template <typename Char>
void adjust_right(Char* to, Text<Char> text) {
  const Index blanks = text.length - trimmed_length(text);
  for (Index i = text.length - 1; i >= 0; i--) to[i] = i < blanks ? ' ' : text[i - blanks];
}

template <typename Char>
int select(const Case<Char>* cases, int count, Text<Char> text) {
  int otherwise = -1;
  for (const Case<Char>* row = cases; row != cases + count; row++) {
    if (!row->low && !row->high)
      otherwise = row->label;
    else if ((!row->low || compare<Char>({row->low_length, row->low}, text) <= 0) &&
             (!row->high || compare<Char>(text, {row->high_length, row->high}) <= 0))
      return row->label;
  }
  return otherwise;
}

// `max` if `sign` is 1 and `min` if it is -1; an absent argument is null.
template <typename Char>
void extreme(Index* result_length, Char** result, int sign, int count, std::va_list arguments) {
  Text<Char> best = {0, nullptr};
  Index longest = 0;
  for (int i = 0; i < count; i++) {
    const Text<Char> next = {va_arg(arguments, Index), va_arg(arguments, const Char*)};
    if (!next.characters) continue;
    if (next.length > longest) longest = next.length;
    if (!best.characters || sign * compare(best, next) < 0) best = next;
  }
  give(longest, best, result_length, result);
}

}  // namespace

#define DEFINE_STRINGS(Char, KIND)                                                                \
  int _gfortran_compare_string##KIND(Index m, const Char* a, Index n, const Char* b) {            \
    return compare<Char>({m, a}, {n, b});                                                         \
  }                                                                                               \
  void _gfortran_concat_string##KIND(Index length, Char to[], Index m, const Char* a, Index n,    \
                                     const Char* b) {                                             \
    concatenate<Char>(length, to, {m, a}, {n, b});                                                \
  }                                                                                               \
  Index _gfortran_string_len_trim##KIND(Index n, const Char* text) {                              \
    return trimmed_length<Char>({n, text});                                                       \
  }                                                                                               \
  void _gfortran_string_trim##KIND(Index* length, Char* result[], Index n, const Char* text) {    \
    give<Char>(trimmed_length<Char>({n, text}), {n, text}, length, result);                       \
  }                                                                                               \
  Index _gfortran_string_index##KIND(Index m, const Char* a, Index n, const Char* b, int back) {  \
    return index_of<Char>({m, a}, {n, b}, back);                                                  \
  }                                                                                               \
  Index _gfortran_string_scan##KIND(Index m, const Char* a, Index n, const Char* set, int back) { \
    return scan<Char>({m, a}, {n, set}, back, true);                                              \
  }                                                                                               \
  Index _gfortran_string_verify##KIND(Index m, const Char* a, Index n, const Char* set,           \
                                      int back) {                                                 \
    return scan<Char>({m, a}, {n, set}, back, false);                                             \
  }                                                                                               \
  void _gfortran_adjustl##KIND(Char to[], Index n, const Char* text) {                            \
    adjust_left<Char>(to, {n, text});                                                             \
  }                                                                                               \
  void _gfortran_adjustr##KIND(Char to[], Index n, const Char* text) {                            \
    adjust_right<Char>(to, {n, text});                                                            \
  }                                                                                               \
  int _gfortran_select_string##KIND(const void* cases, int count, const Char* text, Index n) {    \
    return select<Char>(static_cast<const Case<Char>*>(cases), count, {n, text});                 \
  }                                                                                               \
  void _gfortran_string_minmax##KIND(Index* length, Char* result[], int sign, int count, ...) {   \
    std::va_list arguments;                                                                       \
    va_start(arguments, count);                                                                   \
    extreme<Char>(length, result, sign, count, arguments);                                        \
    va_end(arguments);                                                                            \
  }

extern "C" {
DEFINE_STRINGS(unsigned char, )
DEFINE_STRINGS(char32_t, _char4)
}

}  // namespace gangway::fortran

#pragma omp end declare target
