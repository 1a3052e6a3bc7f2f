noinst_LIBRARIES += libgomp-plugin/cpu/libgangway-cpu.a
# The library exports one function, so the compiler may inline the rest.
libgomp_plugin_cpu_libgangway_cpu_a_CXXFLAGS = $(AM_CXXFLAGS) -fno-semantic-interposition
libgomp_plugin_cpu_libgangway_cpu_a_SOURCES = \
  libgomp-plugin/cpu/arena.cc \
  libgomp-plugin/cpu/arena.h \
  libgomp-plugin/cpu/copy.cc \
  libgomp-plugin/cpu/copy.h \
  libgomp-plugin/cpu/device.cc \
  libgomp-plugin/cpu/machine.cc \
  libgomp-plugin/cpu/machine.h \
  libgomp-plugin/cpu/mapping.cc \
  libgomp-plugin/cpu/mapping.h \
  libgomp-plugin/cpu/queue.cc \
  libgomp-plugin/cpu/queue.h \
  libgomp-plugin/cpu/stream.cc \
  libgomp-plugin/cpu/stream.h \
  libgomp-plugin/cpu/workers.cc \
  libgomp-plugin/cpu/workers.h \
  libgomp-plugin/cpu/ptx/coalesce.cc \
  libgomp-plugin/cpu/ptx/decode-access.cc \
  libgomp-plugin/cpu/ptx/decode-arithmetic.cc \
  libgomp-plugin/cpu/ptx/decode-control.cc \
  libgomp-plugin/cpu/ptx/decode-conversion.cc \
  libgomp-plugin/cpu/ptx/decode-module.cc \
  libgomp-plugin/cpu/ptx/decoder.cc \
  libgomp-plugin/cpu/ptx/decoder.h \
  libgomp-plugin/cpu/ptx/lexer.cc \
  libgomp-plugin/cpu/ptx/lexer.h \
  libgomp-plugin/cpu/ptx/liveness.cc \
  libgomp-plugin/cpu/ptx/liveness.h \
  libgomp-plugin/cpu/ptx/parser.cc \
  libgomp-plugin/cpu/ptx/program.h \
  libgomp-plugin/cpu/ptx/syntax.h \
  libgomp-plugin/cpu/ptx/types.h \
  libgomp-plugin/cpu/ptx/uniforms.cc \
  libgomp-plugin/cpu/engine/access.cc \
  libgomp-plugin/cpu/engine/access.h \
  libgomp-plugin/cpu/engine/arithmetic.cc \
  libgomp-plugin/cpu/engine/block.cc \
  libgomp-plugin/cpu/engine/block.h \
  libgomp-plugin/cpu/engine/collective.cc \
  libgomp-plugin/cpu/engine/collective.h \
  libgomp-plugin/cpu/engine/context.cc \
  libgomp-plugin/cpu/engine/context.h \
  libgomp-plugin/cpu/engine/launch.cc \
  libgomp-plugin/cpu/engine/launch.h \
  libgomp-plugin/cpu/engine/module.cc \
  libgomp-plugin/cpu/engine/module.h \
  libgomp-plugin/cpu/engine/native-tier.cc \
  libgomp-plugin/cpu/engine/native-tier.h \
  libgomp-plugin/cpu/engine/observer.h \
  libgomp-plugin/cpu/engine/thread.cc \
  libgomp-plugin/cpu/engine/traffic.cc \
  libgomp-plugin/cpu/engine/traffic.h \
  libgomp-plugin/cpu/engine/warp.cc \
  libgomp-plugin/cpu/engine/warp.h \
  libgomp-plugin/cpu/check/checker.cc \
  libgomp-plugin/cpu/check/checker.h \
  libgomp-plugin/cpu/check/findings.cc \
  libgomp-plugin/cpu/check/findings.h \
  libgomp-plugin/cpu/check/memory-map.cc \
  libgomp-plugin/cpu/check/memory-map.h \
  libgomp-plugin/cpu/check/ordinary.cc \
  libgomp-plugin/cpu/check/ordinary.h \
  libgomp-plugin/cpu/check/position.cc \
  libgomp-plugin/cpu/check/position.h \
  libgomp-plugin/cpu/check/shadow.cc \
  libgomp-plugin/cpu/check/shadow.h \
  libgomp-plugin/cpu/check/stacks.cc \
  libgomp-plugin/cpu/check/stacks.h \
  libgomp-plugin/cpu/check/timeline.cc \
  libgomp-plugin/cpu/check/timeline.h \
  libgomp-plugin/cpu/check/uses.cc \
  libgomp-plugin/cpu/check/uses.h

support_PROGRAMS += lib/gangway/libgangway-cpu.so
lib_gangway_libgangway_cpu_so_SOURCES = libgomp-plugin/cpu/library.cc
lib_gangway_libgangway_cpu_so_LDFLAGS = $(runtime_library_flags)
lib_gangway_libgangway_cpu_so_LDADD = libgomp-plugin/cpu/libgangway-cpu.a \
  libgomp-plugin/libgangway-platform.a -lgomp -ldl

# Only this program needs libgccjit.
support_PROGRAMS += lib/gangway/gangway-cpu-compile
lib_gangway_gangway_cpu_compile_SOURCES = \
  libgomp-plugin/cpu/native/access.cc \
  libgomp-plugin/cpu/native/access.h \
  libgomp-plugin/cpu/native/analysis.cc \
  libgomp-plugin/cpu/native/analysis.h \
  libgomp-plugin/cpu/native/builder.cc \
  libgomp-plugin/cpu/native/builder.h \
  libgomp-plugin/cpu/native/main.cc \
  libgomp-plugin/cpu/native/operations.cc \
  libgomp-plugin/cpu/native/operations.h \
  libgomp-plugin/cpu/native/simd.cc \
  libgomp-plugin/cpu/native/simd.h \
  libgomp-plugin/cpu/native/translate.cc \
  libgomp-plugin/cpu/native/translate.h
lib_gangway_gangway_cpu_compile_LDADD = libgomp-plugin/cpu/libgangway-cpu.a -lgccjit
