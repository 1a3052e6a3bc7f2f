! SPDX-License-Identifier: GPL-3.0-or-later
! The OpenMP library's constructs, and the Fortran spellings of its routines.
! { dg-option-sets "-O0" "-O2" }
module kernels
  implicit none
contains
  ! The automatic array is shared by the members.
  subroutine smooth(values, total)
    !$omp declare target
    real(8), intent(inout) :: values(:)
    real(8), intent(out) :: total
    real(8) :: old(size(values))
    integer :: i
    total = 0
    !$omp parallel num_threads(33)
    !$omp workshare
    old = values
    !$omp end workshare
    !$omp do reduction(+:total) schedule(guided)
    do i = 2, size(values)
      values(i) = old(i) + old(i - 1)
      total = total + values(i)
    end do
    !$omp end parallel
  end subroutine
end module

program library
  use iso_c_binding
  use omp_lib
  use kernels
  implicit none
  call test_callee
  call test_combined
  call test_constructs
  call test_routines
contains
  subroutine test_callee
    real(8) :: grid(100, 4), totals(4)
    integer :: column
    grid = 1
    !$omp target teams distribute map(grid, totals)
    do column = 1, 4
      call smooth(grid(:, column), totals(column))
    end do
    if (any(totals /= 198) .or. any(grid(2:, :) /= 2)) stop 1
  end subroutine

  subroutine test_combined
    integer, allocatable :: bins(:), weights(:)
    integer :: last(2), i
    bins = [0, 0, 0]
    weights = [1, 2]
    !$omp target parallel do reduction(+:bins) firstprivate(weights) lastprivate(last) map(bins, last)
    do i = 1, 90
      bins(mod(i, 3) + 1) = bins(mod(i, 3) + 1) + weights(2) * omp_get_level()
      last = i
    end do
    if (any(bins /= 60) .or. any(last /= 90)) stop 10
  end subroutine

  subroutine test_constructs
    integer :: order(40), filled, bins(3), chosen, chain, looped, locked, i
    integer(omp_lock_kind) :: lock
    integer(omp_nest_lock_kind) :: nest
    filled = 0; bins = 0; chain = 1; looped = 0; locked = 0
    !$omp target map(order, filled, bins, chain, looped, locked)
    call omp_init_lock(lock)
    call omp_init_nest_lock(nest)
    !$omp parallel num_threads(35) private(chosen)
    !$omp do ordered schedule(dynamic, 2) reduction(+:bins)
    do i = 40, 1, -1
      bins(mod(i, 3) + 1) = bins(mod(i, 3) + 1) + 1
      !$omp ordered
      filled = filled + 1
      order(filled) = i
      !$omp end ordered
    end do
    !$omp single
    chosen = 6
    !$omp end single copyprivate(chosen)
    !$omp sections
    !$omp task depend(out: chain)
    chain = chain + 2
    !$omp end task
    !$omp task depend(inout: chain)
    chain = chain * chosen
    !$omp end task
    !$omp section
    !$omp taskloop reduction(+:looped)
    do i = 1, 50
      looped = looped + i
    end do
    !$omp end sections
    call omp_set_nest_lock(nest)
    if (omp_test_nest_lock(nest) /= 2 .or. .not. omp_test_lock(lock)) stop 2
    locked = locked + 1
    call omp_unset_lock(lock)
    call omp_unset_nest_lock(nest)
    call omp_unset_nest_lock(nest)
    !$omp end parallel
    call omp_destroy_lock(lock)
    call omp_destroy_nest_lock(nest)
    !$omp end target
    if (any(order /= [(i, i = 40, 1, -1)]) .or. any(bins /= [13, 14, 13])) stop 3
    if (chain /= 18 .or. looped /= 1275 .or. locked /= 35) stop 4
  end subroutine

  subroutine test_routines
    integer(omp_sched_kind) :: schedule
    integer(8) :: chunk
    integer(omp_allocator_handle_kind) :: allocator
    type(omp_alloctrait) :: traits(1)
    type(c_ptr) :: memory
    character(8) :: text
    traits(1) = omp_alloctrait(omp_atk_alignment, 256)
    !$omp target private(schedule, chunk, allocator, memory, text)
    call omp_set_num_threads(5_8)
    call omp_set_schedule(omp_sched_dynamic, 9)
    call omp_get_schedule(schedule, chunk)
    if (schedule /= omp_sched_dynamic .or. chunk /= 9 .or. omp_in_parallel()) stop 5
    !$omp parallel
    if (omp_get_team_size(1) /= 5 .or. omp_get_ancestor_thread_num(1_8) /= omp_get_thread_num()) stop 6
    if (.not. omp_in_parallel() .or. omp_is_initial_device() .or. omp_get_level() /= 1) stop 7
    !$omp end parallel
    allocator = omp_init_allocator(omp_default_mem_space, 1, traits)
    memory = omp_alloc(8_c_size_t, allocator)
    if (mod(transfer(memory, 0_c_intptr_t), 256_c_intptr_t) /= 0) stop 8
    call omp_free(memory, allocator)
    call omp_destroy_allocator(allocator)
    if (omp_capture_affinity(text, 'L=%L') /= 3 .or. text /= 'L=0') stop 9
    !$omp end target
  end subroutine
end program
