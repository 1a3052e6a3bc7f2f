// SPDX-License-Identifier: GPL-3.0-or-later
// Loads, runs and unloads library.c twice, with no offloading of its own.  An argument names a
// function of libgomp to call first.
#include <dlfcn.h>

#include "check.h"

int main(int argc, char** argv) {
  // libgomp can't be unloaded once it has threads.
  void* libgomp = dlopen("libgomp.so.1", RTLD_NOW);
  CHECK(libgomp);
  if (argc > 1) ((int (*)(void))dlsym(libgomp, argv[1]))();
  for (int x = 0; x < 2; x++) {
    void* library = dlopen("./libshared.so", RTLD_NOW);
    CHECK(library);
    int (*from_library)(int) = dlsym(library, "from_library");
    CHECK(from_library(x) == 5 * x + 200);
    CHECK(dlclose(library) == 0);
  }
}
