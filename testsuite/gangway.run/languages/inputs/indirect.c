// SPDX-License-Identifier: GPL-3.0-or-later
int twice(int x) { return 2 * x; }
#pragma omp declare target enter(twice) indirect
