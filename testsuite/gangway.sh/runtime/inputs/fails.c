// SPDX-License-Identifier: GPL-3.0-or-later
// Fails in the way that its argument names, after printing on the host and on the device.
#include <assert.h>
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#pragma acc routine seq
static int recurse(int depth, volatile char* above) {
  volatile char frame[200];
  frame[depth % 200] = *above;
  return depth == 0 ? 0 : recurse(depth - 1, &frame[depth % 200]) + *above;
}

enum { succeeds, aborts, asserts, exits, strays };

static void region(int what, int queue) {
  int* nowhere = (int*)8;
#line 100
#pragma acc parallel loop deviceptr(nowhere) async(queue)
  for (int i = 0; i < 500; i++) {
    if (i != 77 && what != asserts) continue;
    printf("device was here\n");
    if (what == aborts) abort();
#line 110
    assert(what != asserts);
    if (what == exits) exit(42);
    if (what == strays) *nowhere = i;
  }
}

static void overflow(int depth) {
  char start = 1;
#line 150
#pragma acc serial copy(start)
  start = recurse(depth, &start);
}

static int in_child(int offloads) {
  fflush(stdout);
  if (fork() == 0) {
    if (offloads) region(succeeds, acc_async_sync);
    exit(0);
  }
  int status;
  wait(&status);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 99;
}

int main(int argc, char** argv) {
  const char* how = argv[argc - 1];
  printf("host was here\n");
  if (!strcmp(how, "abort")) region(aborts, acc_async_sync);
  if (!strcmp(how, "assert")) region(asserts, acc_async_sync);
  if (!strcmp(how, "exit")) region(exits, acc_async_sync);
  if (!strcmp(how, "stray")) region(strays, acc_async_sync);
  if (!strcmp(how, "unwaited")) region(strays, 1);
  if (!strcmp(how, "stack")) overflow(100000);
  if (!strcmp(how, "deep")) overflow(200);
  if (!strcmp(how, "memory")) {
#line 200
#pragma acc enter data create(how [0:1L << 45])
  }
  if (!strcmp(how, "fork")) {
    region(succeeds, 1);
    printf("children: %d %d\n", in_child(0), in_child(1));
  }
}
