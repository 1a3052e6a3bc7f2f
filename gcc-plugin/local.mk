# The plugin that GCC's compilers load, in a folder for each major version of GCC.

gccplugindir = $(supportdir)/plugin/$(GCC_MAJOR)
gccplugin_DATA = lib/gangway/plugin/$(GCC_MAJOR)/gangway.so
CLEANFILES += $(gccplugin_DATA)

# Automake cannot name a program after a variable, so it is linked here and then copied.
noinst_PROGRAMS += gcc-plugin/gangway.so
lib/gangway/plugin/$(GCC_MAJOR)/gangway.so: gcc-plugin/gangway.so
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cp -f $< $@.new && mv -f $@.new $@

gcc_plugin_gangway_so_SOURCES = \
  gcc-plugin/gcc.h \
  gcc-plugin/markers.cc \
  gcc-plugin/markers.h \
  gcc-plugin/object-sections.cc \
  gcc-plugin/object-sections.h \
  gcc-plugin/plugin.cc

gcc_plugin_gangway_so_CPPFLAGS = $(AM_CPPFLAGS) -isystem $(GCC_PLUGIN_INCLUDE)
gcc_plugin_gangway_so_CXXFLAGS = $(AM_CXXFLAGS) -fno-rtti
# cc1 exports a C++ library of its own, which ours must neither use nor replace.
gcc_plugin_gangway_so_LDFLAGS = -shared -static-libstdc++ -Wl,--exclude-libs,ALL
