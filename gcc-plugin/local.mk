# The plugin that GCC's compilers load, in a folder for each major version of GCC.

gccplugindir = $(supportdir)/plugin/$(GCC_MAJOR)
gccplugin_DATA = lib/gangway/plugin/$(GCC_MAJOR)/gangway.so
CLEANFILES += $(gccplugin_DATA)

# Automake cannot name a program after a variable, so it is linked here and then copied.
noinst_PROGRAMS += gcc-plugin/gangway.so
lib/gangway/plugin/$(GCC_MAJOR)/gangway.so: gcc-plugin/gangway.so
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cp -f $< $@.new && mv -f $@.new $@

gcc_plugin_gangway_so_SOURCES = \
  gcc-plugin/auto/candidates.cc \
  gcc-plugin/auto/candidates.h \
  gcc-plugin/auto/plain-loops.cc \
  gcc-plugin/auto/plain-loops.h \
  gcc-plugin/auto/region-copy.cc \
  gcc-plugin/auto/region-copy.h \
  gcc-plugin/clone/bodies.cc \
  gcc-plugin/clone/bodies.h \
  gcc-plugin/clone/long-double.cc \
  gcc-plugin/clone/long-double.h \
  gcc-plugin/clone/preparation.cc \
  gcc-plugin/clone/preparation.h \
  gcc-plugin/clone/scalar-passes.cc \
  gcc-plugin/clone/scalar-passes.h \
  gcc-plugin/clone/variants.cc \
  gcc-plugin/clone/variants.h \
  gcc-plugin/directive-notes.cc \
  gcc-plugin/directive-notes.h \
  gcc-plugin/entry-names.cc \
  gcc-plugin/entry-names.h \
  gcc-plugin/gcc-versions.h \
  gcc-plugin/gcc.h \
  gcc-plugin/launch-chains.cc \
  gcc-plugin/launch-chains.h \
  gcc-plugin/markers.cc \
  gcc-plugin/markers.h \
  gcc-plugin/object-sections.cc \
  gcc-plugin/object-sections.h \
  gcc-plugin/offload-pass.cc \
  gcc-plugin/offload-pass.h \
  gcc-plugin/plugin.cc \
  gcc-plugin/requirements.cc \
  gcc-plugin/requirements.h \
  gcc-plugin/routine-constants.cc \
  gcc-plugin/routine-constants.h \
  gcc-plugin/translate/arithmetic.cc \
  gcc-plugin/translate/assembly.cc \
  gcc-plugin/translate/atomics.cc \
  gcc-plugin/translate/builtins.cc \
  gcc-plugin/translate/calls.cc \
  gcc-plugin/translate/context.h \
  gcc-plugin/translate/function.cc \
  gcc-plugin/translate/initializer.cc \
  gcc-plugin/translate/initializer.h \
  gcc-plugin/translate/locations.cc \
  gcc-plugin/translate/locations.h \
  gcc-plugin/translate/marker-calls.cc \
  gcc-plugin/translate/marker-calls.h \
  gcc-plugin/translate/memory.cc \
  gcc-plugin/translate/operands.cc \
  gcc-plugin/translate/temporaries.cc \
  gcc-plugin/translate/temporaries.h \
  gcc-plugin/translate/types.cc \
  gcc-plugin/translate/types.h \
  gcc-plugin/translate/unit.cc \
  gcc-plugin/translate/unit.h \
  gcc-plugin/trees.h

gcc_plugin_gangway_so_CPPFLAGS = $(AM_CPPFLAGS) -isystem $(GCC_PLUGIN_INCLUDE)
gcc_plugin_gangway_so_CXXFLAGS = $(AM_CXXFLAGS) -fno-rtti
# cc1 exports a C++ library of its own, which ours must neither use nor replace.
gcc_plugin_gangway_so_LDFLAGS = -shared -static-libstdc++ -Wl,--exclude-libs,ALL
gcc_plugin_gangway_so_LDADD = nvptx-target/libgangway-ir.a
