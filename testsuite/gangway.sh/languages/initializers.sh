# SPDX-License-Identifier: GPL-3.0-or-later
# Declared C++ variables are constructed once on each device, in the host's order, whether their
# files' initializers run there or only on the host.
source "$TESTSUITE/lib/test.sh"

cat >ticket.h <<'END'
#pragma omp declare target
inline int issued;
struct Ticket {
  long number = ++issued;
};
inline Ticket first;
#pragma omp end declare target
END
cat >plain.cc <<'END'
#include "ticket.h"
#pragma omp declare target
Ticket plain;
#pragma omp end declare target
END
cat >main.cc <<'END'
#include "ticket.h"
#include <dlfcn.h>
#include <omp.h>
#include "check.h"
#pragma omp declare target
extern Ticket plain;
Ticket* on_heap = new Ticket;
#pragma omp end declare target
int main() {
  for (int device = 0; device < omp_get_num_devices(); device++) {
    long digits = 0;
#pragma omp target device(device) map(digits)
    digits = 1000 * first.number + 100 * plain.number + 10 * on_heap->number + issued++;
    CHECK(digits == 1000 + 100 * plain.number + 10 * on_heap->number + 3);
  }
  void* library = dlopen("./late.so", RTLD_NOW);
  CHECK(library && reinterpret_cast<long (*)()>(dlsym(library, "late_digits"))() == 15);
}
END
cat >late.cc <<'END'
#include "ticket.h"
#pragma omp declare target
static Ticket* late = new Ticket;
#pragma omp end declare target
extern "C" long late_digits() {
  long digits = 0;
#pragma omp target map(digits)
  digits = 10 * first.number + late->number;
  return digits;
}
END
flags=(-O2 -fopenmp -fPIC -I"$TESTSUITE/lib")
silent gangway-g++ "${flags[@]}" -x c++-header ticket.h
silent gangway-g++ "${flags[@]}" -Winvalid-pch -c plain.cc main.cc
silent gangway-g++ "${flags[@]}" -shared late.cc -o late.so
for order in 'plain.o main.o' 'main.o plain.o'; do
  # shellcheck disable=SC2086
  silent gangway-g++ -fopenmp -rdynamic $order
  GANGWAY_CPU_DEVICES=2 silent ./a.out
done

cat >host-only.cc <<'END'
#include <cstdlib>
#include "check.h"
#pragma omp declare target
int length = std::atoi(std::getenv("LENGTH"));
int* cells = new int[length]{5, 6};
#pragma omp end declare target
int main() {
  int sum = 0;
#pragma omp target map(sum) map(to : cells[0 : length])
  sum = cells[1] + length;
  CHECK(sum == 26);
}
END
prints "warning: only the host can initialize" gangway-g++ "${flags[@]}" host-only.cc
output_has "host-only.cc:4:[0-9]+: note: '(getenv|strtol)' has no code for the device"
LENGTH=20 launches 1 ./a.out
