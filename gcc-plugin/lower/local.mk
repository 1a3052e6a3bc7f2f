# The pass that lowers directives to markers.

gcc_plugin_gangway_so_SOURCES += \
  gcc-plugin/lower/arguments.cc \
  gcc-plugin/lower/arguments.h \
  gcc-plugin/lower/array-accesses.cc \
  gcc-plugin/lower/array-accesses.h \
  gcc-plugin/lower/atomics.cc \
  gcc-plugin/lower/atomics.h \
  gcc-plugin/lower/constructs.cc \
  gcc-plugin/lower/constructs.h \
  gcc-plugin/lower/copies.cc \
  gcc-plugin/lower/copies.h \
  gcc-plugin/lower/emitter.cc \
  gcc-plugin/lower/emitter.h \
  gcc-plugin/lower/front-end-repairs.cc \
  gcc-plugin/lower/front-end-repairs.h \
  gcc-plugin/lower/host-function.cc \
  gcc-plugin/lower/host-function.h \
  gcc-plugin/lower/liveness.cc \
  gcc-plugin/lower/liveness.h \
  gcc-plugin/lower/loop.cc \
  gcc-plugin/lower/loop.h \
  gcc-plugin/lower/lowering.cc \
  gcc-plugin/lower/lowering.h \
  gcc-plugin/lower/map-kinds.cc \
  gcc-plugin/lower/map-kinds.h \
  gcc-plugin/lower/privatization.cc \
  gcc-plugin/lower/privatization.h \
  gcc-plugin/lower/reduction-operator.cc \
  gcc-plugin/lower/reduction-operator.h \
  gcc-plugin/lower/reduction.cc \
  gcc-plugin/lower/reduction.h \
  gcc-plugin/lower/region.cc \
  gcc-plugin/lower/region.h \
  gcc-plugin/lower/schedules.cc \
  gcc-plugin/lower/schedules.h \
  gcc-plugin/lower/sharing.cc \
  gcc-plugin/lower/sharing.h \
  gcc-plugin/lower/statements.cc \
  gcc-plugin/lower/statements.h \
  gcc-plugin/lower/usage.cc \
  gcc-plugin/lower/usage.h \
  gcc-plugin/lower/whitelist.cc \
  gcc-plugin/lower/whitelist.h
