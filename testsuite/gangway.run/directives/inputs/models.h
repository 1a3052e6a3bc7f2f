// SPDX-License-Identifier: GPL-3.0-or-later
// For tests that are built once as OpenACC and once as OpenMP.
#pragma once

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#ifdef _OPENACC
#define ACC(...) PRAGMA(acc __VA_ARGS__)
#define OMP(...)
#else
#define ACC(...)
#define OMP(...) PRAGMA(omp __VA_ARGS__)
#endif
