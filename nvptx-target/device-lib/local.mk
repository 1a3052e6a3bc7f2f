# What device code calls.  Gangway compiles these C and C++ sources itself, and mkoffload links
# their IR by need.  Definitions stand under `#pragma omp declare target`.

device_lib_sources =
device_lib_headers =

device_lib_sources += nvptx-target/device-lib/counterparts.c nvptx-target/device-lib/services.c
device_lib_headers += \
  nvptx-target/device-lib/decimal.h \
  nvptx-target/device-lib/hardware.h \
  nvptx-target/device-lib/services.h \
  nvptx-target/device-lib/services-internal.h \
  nvptx-target/image/counterparts.h \
  nvptx-target/image/services-block.h

# The run-time libraries of C, C++ and Fortran.
device_lib_sources += \
  nvptx-target/device-lib/fortran/descriptor.cc \
  nvptx-target/device-lib/fortran/ieee.cc \
  nvptx-target/device-lib/fortran/numeric.cc \
  nvptx-target/device-lib/fortran/print.cc \
  nvptx-target/device-lib/fortran/rearrange.cc \
  nvptx-target/device-lib/fortran/reduce.cc \
  nvptx-target/device-lib/fortran/stop.c \
  nvptx-target/device-lib/fortran/strings.cc \
  nvptx-target/device-lib/libc/atomic128.c \
  nvptx-target/device-lib/libc/complex.cc \
  nvptx-target/device-lib/libc/ctype.cc \
  nvptx-target/device-lib/libc/cxx-runtime.cc \
  nvptx-target/device-lib/libc/heap-frame.c \
  nvptx-target/device-lib/libc/heap.cc \
  nvptx-target/device-lib/libc/int128.c \
  nvptx-target/device-lib/libc/printed-length.cc \
  nvptx-target/device-lib/libc/real.c \
  nvptx-target/device-lib/libc/stdio.c \
  nvptx-target/device-lib/libc/string.c
device_lib_headers += \
  nvptx-target/device-lib/fortran/descriptor.h \
  nvptx-target/device-lib/libc/complex.h

# OpenMP's routines, and the GOMP_* calls of the regions that GCC expands.
device_lib_sources += \
  nvptx-target/device-lib/openmp/affinity.cc \
  nvptx-target/device-lib/openmp/device.cc \
  nvptx-target/device-lib/openmp/locks.cc \
  nvptx-target/device-lib/openmp/memory.cc \
  nvptx-target/device-lib/openmp/routines.cc \
  nvptx-target/device-lib/openmp/task-reductions.cc \
  nvptx-target/device-lib/openmp/tasks.cc \
  nvptx-target/device-lib/openmp/team.cc \
  nvptx-target/device-lib/openmp/worksharing.cc
device_lib_headers += \
  nvptx-target/device-lib/openmp/fortran.h \
  nvptx-target/device-lib/openmp/team.h \
  nvptx-target/openmp/hooks.h

EXTRA_DIST += $(device_lib_sources) $(device_lib_headers)

device_lib_units = $(device_lib_sources:=.ir)
# With -flto there is no host code, in which the assembler would meet inline PTX.
device_lib_flags = $(AM_CPPFLAGS) -O2 -flto -fopenmp -fno-builtin -fno-exceptions -U_FORTIFY_SOURCE \
  -fno-stack-protector -ffile-prefix-map=$(top_srcdir)/= -Wall -Wextra $(WERROR)
device_lib_needs = $(device_lib_headers) $(wrappers) lib/gangway/options.specs $(gccplugin_DATA)
compile_device_unit = $(device_lib_flags) -c $< -o $@.o && \
  $(OBJCOPY) --dump-section .gangway.ir=$@ $@.o && rm $@.o

%.c.ir: %.c $(device_lib_needs)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && bin/gangway-gcc $(compile_device_unit)

%.cc.ir: %.cc $(device_lib_needs)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && bin/gangway-g++ -std=c++20 -fno-rtti $(compile_device_unit)

support_DATA += lib/gangway/device-lib.ir
lib/gangway/device-lib.ir: $(device_lib_units) $(srcdir)/nvptx-target/device-lib/local.mk
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat /dev/null $(device_lib_units) >$@

CLEANFILES += $(device_lib_units) lib/gangway/device-lib.ir
