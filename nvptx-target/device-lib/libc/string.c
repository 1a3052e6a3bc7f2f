// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// <string.h>, the integer arithmetic of <stdlib.h>, and errno.
#include <stddef.h>

#pragma omp declare target

void* malloc(size_t bytes);
int tolower(int c);

// The compiler turns these two builtins into instructions.
void* memcpy(void* to, const void* from, size_t count) { return __builtin_memcpy(to, from, count); }
void* memset(void* to, int byte, size_t count) { return __builtin_memset(to, byte, count); }

void* mempcpy(void* to, const void* from, size_t count) {
  return (char*)memcpy(to, from, count) + count;
}

void* memmove(void* to, const void* from, size_t count) {
  char* target = to;
  const char* source = from;
  if (target < source) {
    for (size_t i = 0; i < count; i++) target[i] = source[i];
  } else {
    while (count-- > 0) target[count] = source[count];
  }
  return to;
}

int memcmp(const void* a, const void* b, size_t count) {
  const unsigned char* left = a;
  const unsigned char* right = b;
  for (size_t i = 0; i < count; i++)
    if (left[i] != right[i]) return left[i] - right[i];
  return 0;
}

void* memchr(const void* memory, int byte, size_t count) {
  const unsigned char* at = memory;
  for (; count > 0; count--, at++)
    if (*at == (unsigned char)byte) return (void*)at;
  return NULL;
}

size_t strnlen(const char* text, size_t most) {
  size_t length = 0;
  while (length < most && text[length]) length++;
  return length;
}

size_t strlen(const char* text) { return strnlen(text, (size_t)-1); }

int strncmp(const char* a, const char* b, size_t most) {
  for (size_t i = 0; i < most; i++)
    if (a[i] != b[i] || !a[i]) return (unsigned char)a[i] - (unsigned char)b[i];
  return 0;
}

int strcmp(const char* a, const char* b) { return strncmp(a, b, (size_t)-1); }

int strncasecmp(const char* a, const char* b, size_t most) {
  for (size_t i = 0; i < most; i++) {
    const int difference = tolower((unsigned char)a[i]) - tolower((unsigned char)b[i]);
    if (difference != 0 || !a[i]) return difference;
  }
  return 0;
}

int strcasecmp(const char* a, const char* b) { return strncasecmp(a, b, (size_t)-1); }

char* stpcpy(char* to, const char* from) {
  while ((*to = *from++)) to++;
  return to;
}

char* strcpy(char* to, const char* from) {
  stpcpy(to, from);
  return to;
}

char* strncpy(char* to, const char* from, size_t count) {
  const size_t length = strnlen(from, count);
  memset(mempcpy(to, from, length), 0, count - length);
  return to;
}

char* strncat(char* to, const char* from, size_t most) {
  *(char*)mempcpy(to + strlen(to), from, strnlen(from, most)) = 0;
  return to;
}

char* strcat(char* to, const char* from) { return strncat(to, from, (size_t)-1); }

char* strdup(const char* text) {
  const size_t bytes = strlen(text) + 1;
  char* copy = malloc(bytes);
  return copy ? memcpy(copy, text, bytes) : NULL;
}

char* strchr(const char* text, int wanted) {
  for (; *text != (char)wanted; text++)
    if (!*text) return NULL;
  return (char*)text;
}

char* strrchr(const char* text, int wanted) {
  const char* last = NULL;
  do {
    if (*text == (char)wanted) last = text;
  } while (*text++);
  return (char*)last;
}

char* strstr(const char* text, const char* wanted) {
  const size_t length = strlen(wanted);
  for (; strncmp(text, wanted, length) != 0; text++)
    if (!*text) return NULL;
  return (char*)text;
}

size_t strspn(const char* text, const char* set) {
  size_t length = 0;
  while (text[length] && strchr(set, text[length])) length++;
  return length;
}

// strchr finds the final null in any set.
size_t strcspn(const char* text, const char* set) {
  size_t length = 0;
  while (!strchr(set, text[length])) length++;
  return length;
}

char* strpbrk(const char* text, const char* set) {
  text += strcspn(text, set);
  return *text ? (char*)text : NULL;
}

int abs(int n) { return __builtin_abs(n); }
long labs(long n) { return __builtin_labs(n); }
long long llabs(long long n) { return __builtin_llabs(n); }

typedef struct {
  int quotient, remainder;
} Division;
typedef struct {
  long quotient, remainder;
} LongDivision;

Division div(int a, int b) { return (Division){a / b, a % b}; }
LongDivision ldiv(long a, long b) { return (LongDivision){a / b, a % b}; }
LongDivision lldiv(long a, long b) { return ldiv(a, b); }

// No function of the device sets errno, so all threads share one.
int* __errno_location(void) {
  static int error;
  return &error;
}

#pragma omp end declare target
