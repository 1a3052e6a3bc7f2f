// SPDX-License-Identifier: GPL-3.0-or-later
/* The CUDA twin of spectral.f90 is that of its C version.  */
#include "spectral_c.c"
