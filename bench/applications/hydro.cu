// SPDX-License-Identifier: GPL-3.0-or-later
/* The CUDA twin of hydro.f90 is that of its C version.  */
#include "hydro_c.c"
