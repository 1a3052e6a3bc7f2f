AC_PREREQ([2.69])
AC_INIT([Gangway], [0.1], [], [gangway])
AC_CONFIG_SRCDIR([nvptx-target/ir/ir.h])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_ARG_VAR([WERROR], [-Werror, to stop at a warning])
AC_PROG_CC
AC_PROG_CXX
AM_PROG_AR
AC_PROG_RANLIB

AC_SUBST([GCC_PLUGIN_INCLUDE], [$($CC -print-file-name=plugin)/include])
AC_SUBST([GCC_MAJOR], [$($CC -dumpversion)])
AC_PATH_PROG([NVCC], [nvcc], [], [$PATH:/usr/local/cuda/bin])
AC_SUBST([CUDA_INCLUDE], [$(dirname "$NVCC")/../include])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
