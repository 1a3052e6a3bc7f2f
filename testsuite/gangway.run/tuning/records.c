// SPDX-License-Identifier: GPL-3.0-or-later
// A warp that writes its threads' structures together writes the same as each thread would: in
// ragged and divergent warps, through indirect subscripts, and where the thread reads them back.
// { dg-environments "" "GANGWAY_SPECIALISE=always" }
// { dg-final { scan-ptx {activemask} } }
#include "check.h"

enum { n = 1003, nodes = 37, row = 11 };

struct particle {
  int id;
  float mass;
  double place[3];
  double untouched;
};

static struct particle particles[n];
static double rows[n][row], forces[nodes][3], copies[n];
static int order[n], counts[nodes][2];

int main(void) {
  for (int i = 0; i < n; i++) order[i] = i * 7 % n, particles[i].untouched = -i;

#pragma acc parallel loop copyin(order) copy(particles) copyout(copies)
  for (int i = 0; i < n; i++) {
    struct particle* p = &particles[order[i]];
    p->id = i, p->mass = (float)i / 2;
    for (int d = 0; d < 3; d++) p->place[d] = i + d;
    copies[i] = p->place[order[i] % 3];
  }
  for (int i = 0; i < n; i++) {
    const struct particle* p = &particles[order[i]];
    CHECK(p->id == i && p->mass == (float)i / 2 && p->untouched == -order[i]);
    CHECK(p->place[0] == i && p->place[2] == i + 2 && copies[i] == i + order[i] % 3);
  }

#pragma acc parallel loop copy(rows)
  for (int i = 0; i < n; i++)
    if (i < 100 || i % 50 != 0)
      for (int k = 1; k < row; k++) rows[i][k] = i * row + k;
  for (int i = 0; i < n; i++)
    for (int k = 0; k < row; k++)
      CHECK(rows[i][k] == (k > 0 && (i < 100 || i % 50 != 0) ? i * row + k : 0));

#pragma acc parallel loop gang copyin(order) copy(forces, counts)
  for (int first = 0; first < n; first += 100) {
#pragma acc loop vector
    for (int i = first; i < (first + 100 < n ? first + 100 : n); i++) {
      const int a = order[i] % nodes, b = i % nodes;
      for (int d = 0; d < 3; d++) {
#pragma acc atomic update
        forces[a][d] += i + d;
#pragma acc atomic update
        forces[b][d] -= d;
      }
      for (int d = 0; d < 2; d++) {
#pragma acc atomic update
        counts[a][d] += d + 1;
      }
    }
  }
  for (int i = 0; i < n; i++) {
    for (int d = 0; d < 3; d++) forces[order[i] % nodes][d] -= i + d, forces[i % nodes][d] += d;
    for (int d = 0; d < 2; d++) counts[order[i] % nodes][d] -= d + 1;
  }
  for (int i = 0; i < nodes; i++)
    CHECK(!forces[i][0] && !forces[i][1] && !forces[i][2] && !counts[i][0] && !counts[i][1]);
}
