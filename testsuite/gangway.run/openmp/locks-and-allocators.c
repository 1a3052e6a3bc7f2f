// SPDX-License-Identifier: GPL-3.0-or-later
#include <assert.h>
#include <omp.h>
#include <stdint.h>

#include "check.h"

static void test_locks(void) {
  omp_lock_t lock;
  omp_nest_lock_t nest;
  int plain = 0;
  int nested = 0;
#pragma omp target data map(alloc : lock, nest)
  {
#pragma omp target
    {
      omp_init_lock(&lock);
      omp_init_nest_lock(&nest);
      assert(omp_test_lock(&lock) && omp_test_nest_lock(&nest) == 1);
#pragma omp task shared(lock, nest)
      assert(!omp_test_lock(&lock) && omp_test_nest_lock(&nest) == 0);
#pragma omp taskwait
      omp_unset_lock(&lock);
      omp_unset_nest_lock(&nest);
    }
#pragma omp target teams num_teams(3) map(plain, nested)
#pragma omp parallel num_threads(40)
    {
      omp_set_lock(&lock);
      plain++;
      omp_unset_lock(&lock);
      omp_set_nest_lock(&nest);
      assert(omp_test_nest_lock(&nest) == 2);
      omp_unset_nest_lock(&nest);
      nested++;
      omp_unset_nest_lock(&nest);
    }
  }
  CHECK(plain == 120 && nested == 120);
}

static void test_allocators(void) {
#pragma omp target
  {
    const omp_alloctrait_t traits[] = {
        {omp_atk_alignment, 512}, {omp_atk_pool_size, 1000}, {omp_atk_fallback, omp_atv_null_fb}};
    const omp_alloctrait_t odd = {omp_atk_alignment, 24};
    assert(omp_init_allocator(omp_default_mem_space, 1, &odd) == omp_null_allocator);
    const omp_allocator_handle_t strict = omp_init_allocator(omp_default_mem_space, 3, traits);
    const omp_allocator_handle_t lenient = omp_init_allocator(omp_low_lat_mem_space, 2, traits);

    int* first = omp_calloc(150, sizeof(int), strict);
    assert(first && (uintptr_t)first % 512 == 0 && first[149] == 0);
    assert(!omp_alloc(600, strict) && !omp_alloc(0, strict));
    first[149] = 7;
    first = omp_realloc(first, 900, omp_null_allocator, omp_null_allocator);
    assert(first && first[149] == 7 && !omp_alloc(200, strict));
    omp_free(first, strict);

    omp_set_default_allocator(strict);
    assert(omp_get_default_allocator() == strict && !omp_alloc(1001, omp_null_allocator));
    void* beyond_pool = omp_aligned_alloc(2048, 4096, lenient);
    assert(beyond_pool && (uintptr_t)beyond_pool % 2048 == 0);
    omp_free(beyond_pool, omp_null_allocator);

    int own = 5;
#pragma omp parallel num_threads(8) firstprivate(own) allocate(strict : own)
    {
      volatile uintptr_t address = (uintptr_t)&own;
      assert(own == 5 && address % 512 == 0);
    }
    omp_destroy_allocator(strict);
    omp_destroy_allocator(lenient);
  }
}

int main(void) {
  test_locks();
  test_allocators();
}
