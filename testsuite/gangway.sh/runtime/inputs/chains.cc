// SPDX-License-Identifier: GPL-3.0-or-later
// Runs each case twice, and marks the second run in the mock's log.
#include <cstdio>
#include <ctime>
#include <thread>

#include "check.h"

#ifdef _OPENACC
#define LOOP _Pragma("acc parallel loop")
#else
#define LOOP _Pragma("omp target teams distribute parallel for")
#endif

// So many blocks that a launch waits through the driver.
constexpr int n = 1 << 22;
static char storage[n];
static char* data = storage;
static int expected;
static volatile int three = 3;

[[gnu::noinline]] void add(char* a, int amount) {
  LOOP for (int i = 0; i < n; i++) a[i] = static_cast<char>(a[i] + amount);
  expected += amount;
}

static void loop() {
  const int steps = three;
  for (int step = 0; step < steps; step++) add(data, 1);
}

static void clock_between() {
  add(data, 1);
  CHECK(std::time(nullptr) > 0);
  add(data, 1);
}

static void unknown_caller() {
  void (*volatile call)(char*, int) = add;
  call(data, 1);
  call(data, 1);
}

static void thrown() {
  const auto work = [](int steps) {
    for (int step = 0;; step++) {
      add(data, 1);
      if (step == steps - 2) throw step + 1;
    }
  };
  try {
    work(three);
  } catch (int count) {
    CHECK(count == 2);
  }
}

static void loaded_pointer() {
  static char* table[2];
  char** rows = table;
  char* a = data;
#pragma acc enter data create(rows [0:2])
#pragma omp target enter data map(alloc : rows [0:2])
  LOOP for (int i = 0; i < n; i++) if (i == 0) rows[0] = rows[1] = a;
  LOOP for (int i = 0; i < n; i++) rows[i % 2][i]++;
  LOOP for (int i = 0; i < n; i++) rows[i % 2][i]--;
}

struct Mesh {
  float* values;
  float* other;  // stays the host's
};
static float values[n];
static Mesh mesh{values, values};

template <bool names_other>
static void members() {
  const Mesh* m = &mesh;
  const int steps = three;
  for (int step = 0; step < steps; step++) {
    LOOP for (int i = 0; i < n; i++) m->values[i] += names_other && steps < 2 ? m->other[i] : 1;
  }
}

static void copy_back() {
  static char other[n];
  char* b = other;
#pragma acc data copyout(b [0:n])
#pragma omp target data map(from : b [0:n])
  {
    LOOP for (int i = 0; i < n; i++) b[i] = 1;
    add(b, 0);
  }
  const char last = other[n - 1];
  add(data, last);
  CHECK(last == 1);
}

static void last_on_host() {
  char* a = data;
  const bool offloads = three == 0;
  add(a, 1);
#pragma acc parallel if (offloads)
#pragma omp target if (offloads)
  a[1] = 0;
}

static void second_thread() {
  std::thread(add, data, 0).join();
  loop();
}

static void twice(const char* name, void (*run)()) {
  run();
  std::fprintf(stderr, "== %s\n", name);
  run();
  std::fprintf(stderr, "==\n");
}

int main() {
#pragma acc enter data copyin(mesh)
#pragma acc enter data copyin(mesh.values [0:n])
#pragma omp target enter data map(to : mesh, mesh.values [0:n])
#pragma acc data copy(storage)
#pragma omp target data map(storage)
  {
    twice("loop", loop);
    twice("clock_between", clock_between);
    twice("unknown_caller", unknown_caller);
    twice("thrown", thrown);
    twice("loaded_pointer", loaded_pointer);
    twice("device_members", members<false>);
    twice("host_member", members<true>);
    twice("copy_back", copy_back);
    twice("last_on_host", last_on_host);
    twice("second_thread", second_thread);
  }
  CHECK(storage[0] == expected && storage[n - 1] == expected);
}
