AC_PREREQ([2.69])
AC_INIT([Gangway], [0.1], [], [gangway])
AC_CONFIG_SRCDIR([nvptx-target/ir/ir.h])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

dnl GANGWAY_MISSING(WHAT, DEBIAN-PACKAGE): notes it, so that one run names all that is missing.
AC_DEFUN([GANGWAY_MISSING], [gangway_missing="$gangway_missing
  $1 (Debian package: $2)"])
dnl GANGWAY_NEED_HEADER(HEADER, DEBIAN-PACKAGE): looks for it without compiling it.
AC_DEFUN([GANGWAY_NEED_HEADER], [
  AC_MSG_CHECKING([for $1])
  AC_PREPROC_IFELSE([AC_LANG_SOURCE([[#if !__has_include(<$1>)
#error
#endif]])], [AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no]); GANGWAY_MISSING([$1], [$2])])])

AC_ARG_VAR([WERROR], [-Werror, to stop at a warning])
AC_PROG_CC
AC_PROG_CXX
AC_PROG_CXXCPP
AM_PROG_AR
AC_PROG_RANLIB
AC_LANG([C++])
AC_CHECK_TOOL([OBJCOPY], [objcopy])
AS_IF([test -z "$OBJCOPY"], [GANGWAY_MISSING([objcopy], [binutils])])

AC_MSG_CHECKING([whether $CXX supports C++20])
gangway_saved_flags=$CXXFLAGS
CXXFLAGS="$CXXFLAGS -std=c++20"
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#include <span>
std::span<int> s;]])], [AC_MSG_RESULT([yes])],
  [AC_MSG_RESULT([no]); GANGWAY_MISSING([a C++20 compiler], [g++])])
CXXFLAGS=$gangway_saved_flags

# The GCC that Gangway extends.  A plugin fits one version, so the wrappers name that version.
AC_ARG_VAR([HOST_GCC], [the gcc to extend (default: that of CC)])
AC_ARG_VAR([HOST_GXX], [the g++ of the same version])
AC_ARG_VAR([HOST_GFORTRAN], [the gfortran of the same version])
GCC_MAJOR=$(${HOST_GCC:-$CC} -dumpversion | cut -d . -f 1)
AC_SUBST([GCC_MAJOR])
AC_PATH_PROGS([HOST_GCC], [gcc-$GCC_MAJOR gcc], [gcc])
AC_PATH_PROGS([HOST_GXX], [g++-$GCC_MAJOR g++], [g++])
AC_PATH_PROGS([HOST_GFORTRAN], [gfortran-$GCC_MAJOR gfortran], [gfortran-$GCC_MAJOR])
AS_IF([test "$GCC_MAJOR" -lt 12], [AC_MSG_ERROR([Gangway needs GCC 12 or later; set CC and CXX])])
AS_IF([test "$($HOST_GFORTRAN -dumpversion 2>/dev/null | cut -d . -f 1)" != "$GCC_MAJOR"],
  [AC_MSG_WARN([gangway-gfortran needs gfortran $GCC_MAJOR (Debian package: gfortran-$GCC_MAJOR)])])

AC_SUBST([GCC_VERSION], [$($HOST_GCC -dumpfullversion)])
AC_SUBST([GCC_TARGET], [$($HOST_GCC -dumpmachine)])
AS_CASE([$GCC_TARGET], [x86_64-*linux*], [],
  [AC_MSG_ERROR([Gangway runs on x86-64 Linux, and $HOST_GCC compiles for $GCC_TARGET])])

AC_MSG_CHECKING([whether $HOST_GCC can offload to nvptx-none])
AS_IF([$HOST_GCC -foffload=nvptx-none -fsyntax-only -x c /dev/null 2>&AS_MESSAGE_LOG_FD],
  [AC_MSG_RESULT([yes])],
  [AC_MSG_RESULT([no])
   AC_MSG_ERROR([$HOST_GCC was built without --enable-offload-targets=nvptx-none.
Use the GCC of Debian, Ubuntu, Fedora or openSUSE, or build GCC with that option.])])

AC_SUBST([GCC_PLUGIN_INCLUDE], [$($HOST_GCC -print-file-name=plugin)/include])
AS_IF([test ! -f "$GCC_PLUGIN_INCLUDE/gcc-plugin.h"],
  [GANGWAY_MISSING([gcc-plugin.h], [gcc-$GCC_MAJOR-plugin-dev])])

GANGWAY_NEED_HEADER([libelf.h], [libelf-dev])
GANGWAY_NEED_HEADER([libgccjit.h], [libgccjit-$GCC_MAJOR-dev])
GANGWAY_NEED_HEADER([isl/cpp.h], [libisl-dev])
GANGWAY_NEED_HEADER([nlohmann/json.hpp], [nlohmann-json3-dev])
GANGWAY_NEED_HEADER([cereal/cereal.hpp], [libcereal-dev])

# The toolkit gives cuda.h and libdevice to the build, and ptxas to the tests.  nvcc knows where
# its files are, whoever packaged it.
AC_ARG_VAR([NVCC], [the CUDA toolkit's compiler])
AC_PATH_PROG([NVCC], [nvcc], [], [$PATH:${CUDA_HOME:-/usr/local/cuda}/bin:/opt/cuda/bin])
AC_PATH_PROG([PTXAS], [ptxas], [], [$(dirname "$NVCC"):$PATH])
AS_IF([test -n "$NVCC"],
  [echo '#include <cuda.h>' >conftest.cc
   cuda_header=$("$NVCC" -M conftest.cc | grep -o -m 1 '[[^ ]]*/cuda\.h')])
AS_IF([test -z "$cuda_header" || test -z "$PTXAS"],
  [GANGWAY_MISSING([the CUDA toolkit; set NVCC if it is installed], [nvidia-cuda-toolkit])])
AC_SUBST([CUDA_INCLUDE], [$(dirname "$cuda_header")])

AS_IF([test -n "$gangway_missing"], [AC_MSG_ERROR([these are missing:$gangway_missing])])

# For the tests only.
AC_CHECK_PROG([DEJAGNU_RUNTEST], [runtest], [runtest])
AS_IF([test -z "$DEJAGNU_RUNTEST"],
  [AC_MSG_WARN([make check needs runtest (Debian package: dejagnu)])])
AM_PATH_PYTHON([3.9], [], [AC_MSG_WARN([make check needs Python 3.9 (Debian package: python3)])])

AC_CONFIG_FILES([Makefile])
AC_CONFIG_FILES([run-tests:testsuite/run-tests.in], [chmod +x run-tests])
AC_OUTPUT
