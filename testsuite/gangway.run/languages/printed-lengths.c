// SPDX-License-Identifier: GPL-3.0-or-later
// printf's result is the host's.  The other region prints too, and has no code for that.
// { dg-options "-Wno-format" }
// { dg-final { scan-ptx-times {\.func[^;]*gangway_printed_length[^;]*\{} 1 } }
#include <math.h>

#include "check.h"

#define COUNT(array) (int)(sizeof(array) / sizeof *(array))
#define PRINT(...) (lengths[count++] = printf(__VA_ARGS__))

static const char of_ints[][12] = {"%d\n",  "%+5i\n",  "% .0d\n", "%.7u\n", "%#o\n", "%#.0o\n",
                                   "%#X\n", "%-6hd\n", "%hhx\n",  "%3c\n",  "%%%y\n"};
static const char of_reals[][12] = {"%f\n",    "%.0f\n",  "%#+.0f\n", "%9.2F\n", "%e\n",
                                    "%.0E\n",  "%.30e\n", "%g\n",     "%#.3g\n", "%.0G\n",
                                    "%.20g\n", "%a\n",    "%#.0A\n",  "%.3a\n"};
static const int ints[] = {0, 65, -1, 511, 40000, -2147483647 - 1};
static const double reals[] = {0,    -0.0,       0.5,       1,        9.5,     9.9951,       -99.5,
                               1e-4, 9.99996e-5, 100000,    999999.5, 1234567, 9.9999999e99, 5e-324,
                               0.1,  1e22,       -INFINITY, NAN};

#pragma acc routine seq
static int print_all(int* lengths) {
  int count = 0;
  for (int f = 0; f < COUNT(of_ints); f++)
    for (int i = 0; i < COUNT(ints); i++) PRINT(of_ints[f], f == 9 ? 'c' : ints[i]);
  for (int f = 0; f < COUNT(of_reals); f++)
    for (int i = 0; i < COUNT(reals); i++) PRINT(of_reals[f], reals[i]);
  PRINT("%ld %zx %p %p\n", -1L << 63, -1UL, NULL, (void*)4096);
  PRINT("%s|%.2s|%*.*s|%*d|%.*f\n", "text", "text", 6, 3, "text", -4, 1, -1, 2.5);
  return count;
}

int main(void) {
  int host[400], device[400];
  const int count = print_all(host);
#pragma acc serial copyout(device)
  print_all(device);
  for (int i = 0; i < count; i++) CHECK(device[i] == host[i]);
#pragma acc serial
  printf("%d lines\n", count);
}
