// SPDX-License-Identifier: GPL-3.0-or-later
// The forms of `atomic`, with one instruction and with a compare-and-swap loop.
// { dg-option-sets "-O2 -fopenacc" "-O0 -fopenmp" }
#include "check.h"
#include "inputs/models.h"

#define ATOMIC(form) ACC(atomic form) OMP(atomic form)
#define EACH(...) ACC(parallel loop copy(__VA_ARGS__)) OMP(target teams distribute parallel for map(__VA_ARGS__))

enum { n = 200 };

ACC(routine seq)
static void deposit(double* account, double amount) {
  ATOMIC(update)
  *account += amount;
}

static void updates(void) {
  struct {
    signed char tiny;
    short narrow;
    unsigned bits, shifted;
    long wide, reversed;
    float single, mixed;
    double real, product, quotient;
    char* pointer;
  } v = {.bits = ~0U, .shifted = 1, .reversed = 5, .product = 1, .quotient = 1024};
  EACH(v)
  for (int i = 0; i < n; i++) {
    ATOMIC(update) v.tiny++;
    ATOMIC(update) v.narrow -= i;
    ATOMIC(update) v.bits &= ~(1U << i % 8);
    ATOMIC(update) v.shifted <<= i % 20 == 0;
    ATOMIC(update) v.wide ^= 1L << i % 41;
    ATOMIC(update) v.reversed = 7 - v.reversed;
    ATOMIC(update) v.single = 0.5F + v.single;
    ATOMIC(update) v.mixed += 0.25;
    ATOMIC(update) v.product *= i % 20 == 0 ? 2 : 1;
    ATOMIC(update) v.quotient /= i % 20 == 0 ? 2 : 1;
    ATOMIC(update) v.pointer += 2;
    deposit(&v.real, i);
  }
  CHECK(v.tiny == (signed char)n && v.narrow == -19900 && v.bits == ~0xffU && v.shifted == 1024);
  CHECK(v.wide == (1L << 36) - 1 && v.reversed == 5 && v.single == 100 && v.mixed == 50);
  CHECK(v.product == 1024 && v.quotient == 1 && v.real == 19900 && v.pointer == (char*)400);
}

static void captures(void) {
  int counter = 0, token = n, before[n] = {0}, after[n] = {0}, passed[n + 1] = {0};
  float level = 0;
  double stored = 1, loaded[n];
  EACH(counter, token, level, stored, before, after, passed, loaded)
  for (int i = 0; i < n; i++) {
    int old;
    float raised;
    ATOMIC(capture) old = counter++;
    before[old]++;
    ATOMIC(capture) {
      level += 1;
      raised = level;
    }
    after[(int)raised - 1]++;
    ATOMIC(capture) {
      old = token;
      token = i;
    }
    passed[old]++;
    ATOMIC(write) stored = 2.5;
    ATOMIC(read) loaded[i] = stored;
  }
  passed[token]++;
  for (int i = 0; i < n; i++)
    CHECK(before[i] == 1 && after[i] == 1 && passed[i] == 1 && loaded[i] == 2.5);
}

// The lanes of one gang share a variable that belongs to it.
static void gang_private(void) {
  int totals[4];
  ACC(parallel loop gang copyout(totals))
  OMP(target teams distribute map(from : totals))
  for (int g = 0; g < 4; g++) {
    int total = g;
    ACC(loop worker vector)
    OMP(parallel for)
    for (int i = 0; i < n; i++) {
      int own = 0;
      ATOMIC(update) own += i;
      ATOMIC(update) total += own;
    }
    totals[g] = total;
  }
  for (int g = 0; g < 4; g++) CHECK(totals[g] == g + 19900);
}

#ifdef _OPENMP
static void comparisons(void) {
  int largest = -1, owner = -1, winners = 0, next = 0, order[n] = {0};
  double smallest = 1e9;
#pragma omp target teams distribute parallel for map(largest, smallest, owner, winners, order)
  for (int i = 0; i < n; i++) {
    int won, ticket;
#pragma omp atomic compare
    largest = largest < i ? i : largest;
#pragma omp atomic compare seq_cst
    if (smallest > i - 3.5) {
      smallest = i - 3.5;
    }
#pragma omp atomic compare capture
    {
      won = owner == -1;
      if (won) {
        owner = i;
      }
    }
#pragma omp atomic
    winners += won;
    // `next` is firstprivate to the region, and so shared by its teams.
#pragma omp atomic capture
    ticket = next++;
    order[ticket]++;
  }
  CHECK(largest == n - 1 && smallest == -3.5 && winners == 1 && owner >= 0 && next == 0);
  for (int i = 0; i < n; i++) CHECK(order[i] == 1);
}
#endif

int main(void) {
  updates();
  captures();
  gang_private();
#ifdef _OPENMP
  comparisons();
#endif
}
