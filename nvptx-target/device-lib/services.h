// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// What the runtime does for device code.  The same services stand behind printf, fprintf, puts,
// putchar, fputs, fputc, fwrite, abort, exit, assert and the malloc family.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

enum GangwayStream { gangway_standard_output = 1, gangway_standard_error = 2 };
enum { gangway_aborted = 134 };  // the status that a shell shows after SIGABRT

#pragma omp declare target

// The text of one call is never mixed with another thread's, and survives a later fault.
void gangway_write(enum GangwayStream stream, const char* text, __SIZE_TYPE__ length);
// The host does the formatting, so this costs little code.
__attribute__((format(printf, 2, 3))) void gangway_print(enum GangwayStream stream,
                                                         const char* format, ...);
void gangway_vprint(enum GangwayStream stream, const char* format, __builtin_va_list arguments);

// These end the program with `status`, once all earlier output is written.  Only the first
// thread to call one is heard.  gangway_fail's message is one line without a newline, to which
// the runtime adds the region's place; gangway_stop's goes to standard error as it is.
__attribute__((noreturn, format(printf, 2, 3))) void gangway_fail(int status, const char* format,
                                                                  ...);
__attribute__((noreturn, format(printf, 2, 3))) void gangway_stop(int status, const char* format,
                                                                  ...);
__attribute__((noreturn)) void gangway_vstop(int status, const char* format,
                                             __builtin_va_list arguments);

// As OpenMP numbers and counts the devices.
int gangway_device_number(void);
int gangway_device_count(void);
// Whether OMP_CANCELLATION is true.
int gangway_cancellation(void);
// Since some fixed time in the past.
unsigned long long gangway_nanoseconds(void);

#pragma omp end declare target

#ifdef __cplusplus
}
#endif
