// SPDX-License-Identifier: GPL-3.0-or-later
// Loads, runs and unloads library.c twice, with no offloading of its own.
#include <dlfcn.h>

#include "check.h"

int main(void) {
  // libgomp can't be unloaded once it has threads.
  CHECK(dlopen("libgomp.so.1", RTLD_NOW));
  for (int x = 0; x < 2; x++) {
    void* library = dlopen("./libshared.so", RTLD_NOW);
    CHECK(library);
    int (*from_library)(int) = dlsym(library, "from_library");
    CHECK(from_library(x) == 5 * x + 200);
    CHECK(dlclose(library) == 0);
  }
}
