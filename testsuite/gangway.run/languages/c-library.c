// SPDX-License-Identifier: GPL-3.0-or-later
// <string.h> and its like, as builtins, as plain calls and behind _FORTIFY_SOURCE.
// { dg-option-sets "-O0 -fno-builtin -fopenacc" "-O2 -D_FORTIFY_SOURCE=2 -fopenmp" }
#include <assert.h>
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "inputs/same-as-host.h"

static int sign(int n) { return (n > 0) - (n < 0); }

static void keep_text(struct Results* results, const char* text, size_t length) {
  for (size_t i = 0; i < length; i++) KEEP(text[i]);
}

static void compute(struct Results* results) {
  const char* const words[] = {"", "gangway to the ship", "gang\xe9"};
  const char* phrase = words[ONE];
  char buffer[48];
  memset(buffer, '.', sizeof buffer * ONE);
  memcpy(buffer + 1, phrase, 16);
  memmove(buffer + 3, buffer, 12 * ONE);
  memmove(buffer + 8, buffer + 10, 12 * ONE);
  strncpy(buffer + 24, words[2 * ONE], 8 * ONE);
  strcat(strcpy(buffer + 33, words[2 * ONE]), "ab");
  strncat(buffer + 33, phrase, 3 * ONE);
  keep_text(results, buffer, sizeof buffer);

  for (int i = 0; i < 3 * ONE; i++) {
    KEEP(strlen(words[i]) + 100 * strnlen(words[i], 6));
    KEEP(sign(strcmp(words[i], phrase)));
    KEEP(sign(strncmp(words[i], phrase, 4)));
    KEEP(sign(strcasecmp(words[i], "Gangway TO the ship")));
    KEEP(sign(strncasecmp(words[i], "GANGS", 4)));
    KEEP(strspn(words[i], "nag") + 100 * strcspn(words[i], " w"));
    KEEP(strstr(phrase, words[i]) != NULL);
  }
  KEEP(sign(memcmp(phrase, words[2 * ONE], 5 * ONE)));
  KEEP((char*)memchr(phrase, 'w', 9) - phrase);
  KEEP(strchr(phrase, 't') - phrase);
  KEEP(strrchr(phrase, 't') - phrase);
  KEEP(strchr(phrase, 0) - phrase);
  KEEP(strstr(phrase, "the") - phrase);
  KEEP(strpbrk(phrase, "ys") - phrase);
  KEEP(abs(-3 * ONE) + labs(-4L * ONE));
  KEEP(div(-7, 2 * ONE).rem + ldiv(9, 2L * ONE).quot);
  for (int c = 0; c < 256 * ONE; c++) {
    KEEP(!isalnum(c) | !isalpha(c) << 1 | !isblank(c) << 2 | !iscntrl(c) << 3 | !isdigit(c) << 4 |
         !isgraph(c) << 5);
    KEEP(!islower(c) | !isprint(c) << 1 | !ispunct(c) << 2 | !isspace(c) << 3 | !(isupper)(c) << 4 |
         !isxdigit(c) << 5);
    KEEP(tolower(c) + 1000 * toupper(c));
  }

  char* copy = strdup(phrase);
  assert(copy != NULL);
  keep_text(results, copy, 20);
  free(copy);
}
