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

// Each of these is the same directive in either model.
#define PARALLEL_LOOP ACC(parallel loop) OMP(target teams distribute parallel for)
#define PARALLEL_LOOP_COPYING(...) \
  ACC(parallel loop copy(__VA_ARGS__)) OMP(target teams distribute parallel for map(__VA_ARGS__))
#define DATA_COPY(...) ACC(data copy(__VA_ARGS__)) OMP(target data map(__VA_ARGS__))
#define ENTER(...) ACC(enter data copyin(__VA_ARGS__)) OMP(target enter data map(to : __VA_ARGS__))
#define LEAVE(...) ACC(exit data copyout(__VA_ARGS__)) OMP(target exit data map(from : __VA_ARGS__))
