// SPDX-License-Identifier: GPL-3.0-or-later
// An archive member that no link needs, with a region that no link could compile.
void host_only(void);

void unused(void) {
#pragma omp target
  host_only();
}
