// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// GCC links a file of this name after every mkoffload's object.  Gangway has no use for the table,
// but GCC's other offload targets do.  Its bounds are weak because only a link with -fopenacc or
// -fopenmp defines them, and CMake links without.

#pragma GCC visibility push(hidden)
__attribute__((weak)) extern const char __offload_func_table[], __offload_funcs_end[],
    __offload_var_table[], __offload_vars_end[];

__attribute__((weak)) const void* const __OFFLOAD_TABLE__[] = {
    __offload_func_table, __offload_funcs_end, __offload_var_table, __offload_vars_end};
#pragma GCC visibility pop
