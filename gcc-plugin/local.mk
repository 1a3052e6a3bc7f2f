# The plugin that GCC's compilers load, in a folder for each major version of GCC.

gccplugindir = $(supportdir)/plugin/$(GCC_MAJOR)
gccplugin_DATA = lib/gangway/plugin/$(GCC_MAJOR)/gangway.so
CLEANFILES += $(gccplugin_DATA)

# Automake cannot name a program after a variable, so it is linked here and then copied.
noinst_PROGRAMS += gcc-plugin/gangway.so
lib/gangway/plugin/$(GCC_MAJOR)/gangway.so: gcc-plugin/gangway.so
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cp -f $< $@.new && mv -f $@.new $@

gcc_plugin_gangway_so_SOURCES = \
  gcc-plugin/auto/candidates.cc gcc-plugin/auto/candidates.h \
  gcc-plugin/auto/plain-loops.cc gcc-plugin/auto/plain-loops.h \
  gcc-plugin/auto/region-copy.cc gcc-plugin/auto/region-copy.h \
  gcc-plugin/clone/bodies.cc gcc-plugin/clone/bodies.h \
  gcc-plugin/clone/expansion-repairs.cc gcc-plugin/clone/expansion-repairs.h \
  gcc-plugin/clone/host-pointers.cc gcc-plugin/clone/host-pointers.h \
  gcc-plugin/clone/long-double.cc gcc-plugin/clone/long-double.h \
  gcc-plugin/clone/preparation.cc gcc-plugin/clone/preparation.h \
  gcc-plugin/clone/scalar-passes.cc gcc-plugin/clone/scalar-passes.h \
  gcc-plugin/clone/variants.cc gcc-plugin/clone/variants.h \
  gcc-plugin/front-end/aliases.cc gcc-plugin/front-end/aliases.h \
  gcc-plugin/front-end/array-destructors.cc gcc-plugin/front-end/array-destructors.h \
  gcc-plugin/front-end/array-reductions.cc gcc-plugin/front-end/array-reductions.h \
  gcc-plugin/front-end/array-statements.cc gcc-plugin/front-end/array-statements.h \
  gcc-plugin/front-end/array-storage.cc gcc-plugin/front-end/array-storage.h \
  gcc-plugin/front-end/attachments.cc gcc-plugin/front-end/attachments.h \
  gcc-plugin/front-end/c-items.cc gcc-plugin/front-end/c-items.h \
  gcc-plugin/front-end/captures.cc gcc-plugin/front-end/captures.h \
  gcc-plugin/front-end/cray-pointees.cc gcc-plugin/front-end/cray-pointees.h \
  gcc-plugin/front-end/declared-blocks.cc gcc-plugin/front-end/declared-blocks.h \
  gcc-plugin/front-end/directive-text.cc gcc-plugin/front-end/directive-text.h \
  gcc-plugin/front-end/dropped-clauses.cc gcc-plugin/front-end/dropped-clauses.h \
  gcc-plugin/front-end/expansions.h \
  gcc-plugin/front-end/expressions.cc gcc-plugin/front-end/expressions.h \
  gcc-plugin/front-end/folded-atomics.cc gcc-plugin/front-end/folded-atomics.h \
  gcc-plugin/front-end/fortran-items.cc gcc-plugin/front-end/fortran-items.h \
  gcc-plugin/front-end/holders.cc gcc-plugin/front-end/holders.h \
  gcc-plugin/front-end/initializers.cc gcc-plugin/front-end/initializers.h \
  gcc-plugin/front-end/iterators.cc gcc-plugin/front-end/iterators.h \
  gcc-plugin/front-end/outer-sections.cc gcc-plugin/front-end/outer-sections.h \
  gcc-plugin/front-end/own-members.cc gcc-plugin/front-end/own-members.h \
  gcc-plugin/front-end/polymorphic-items.cc gcc-plugin/front-end/polymorphic-items.h \
  gcc-plugin/front-end/references.cc gcc-plugin/front-end/references.h \
  gcc-plugin/front-end/refusals.cc gcc-plugin/front-end/refusals.h \
  gcc-plugin/front-end/repairs.cc gcc-plugin/front-end/repairs.h \
  gcc-plugin/front-end/repeated-variables.cc gcc-plugin/front-end/repeated-variables.h \
  gcc-plugin/front-end/routine-constants.cc gcc-plugin/front-end/routine-constants.h \
  gcc-plugin/front-end/section-reductions.cc gcc-plugin/front-end/section-reductions.h \
  gcc-plugin/front-end/shifts.cc gcc-plugin/front-end/shifts.h \
  gcc-plugin/front-end/stored-pointers.cc gcc-plugin/front-end/stored-pointers.h \
  gcc-plugin/front-end/templates.cc gcc-plugin/front-end/templates.h \
  gcc-plugin/function-pass.h \
  gcc-plugin/gcc-versions.h \
  gcc-plugin/gcc.h \
  gcc-plugin/gimple/array-accesses.cc gcc-plugin/gimple/array-accesses.h \
  gcc-plugin/gimple/clauses.cc gcc-plugin/gimple/clauses.h \
  gcc-plugin/gimple/copies.cc gcc-plugin/gimple/copies.h \
  gcc-plugin/gimple/device-queries.cc gcc-plugin/gimple/device-queries.h \
  gcc-plugin/gimple/emitter.cc gcc-plugin/gimple/emitter.h \
  gcc-plugin/gimple/liveness.cc gcc-plugin/gimple/liveness.h \
  gcc-plugin/gimple/statements.cc gcc-plugin/gimple/statements.h \
  gcc-plugin/gimple/structures.cc gcc-plugin/gimple/structures.h \
  gcc-plugin/gimple/usage.cc gcc-plugin/gimple/usage.h \
  gcc-plugin/host/directive-notes.cc gcc-plugin/host/directive-notes.h \
  gcc-plugin/host/entry-names.cc gcc-plugin/host/entry-names.h \
  gcc-plugin/host/launch-chains.cc gcc-plugin/host/launch-chains.h \
  gcc-plugin/lower/arguments/argument-block.cc gcc-plugin/lower/arguments/argument-block.h \
  gcc-plugin/lower/arguments/arguments.cc gcc-plugin/lower/arguments/arguments.h \
  gcc-plugin/lower/arguments/descriptors.cc \
  gcc-plugin/lower/arguments/fortran-arguments.cc \
  gcc-plugin/lower/arguments/host-function.cc gcc-plugin/lower/arguments/host-function.h \
  gcc-plugin/lower/arguments/map-kinds.cc gcc-plugin/lower/arguments/map-kinds.h \
  gcc-plugin/lower/arguments/region-variables.cc gcc-plugin/lower/arguments/region-variables.h \
  gcc-plugin/lower/atomics.cc gcc-plugin/lower/atomics.h \
  gcc-plugin/lower/constructs.cc gcc-plugin/lower/constructs.h \
  gcc-plugin/lower/loop.cc gcc-plugin/lower/loop.h \
  gcc-plugin/lower/lowering.cc gcc-plugin/lower/lowering.h \
  gcc-plugin/lower/privatization.cc gcc-plugin/lower/privatization.h \
  gcc-plugin/lower/reduction-operator.cc gcc-plugin/lower/reduction-operator.h \
  gcc-plugin/lower/reduction.cc gcc-plugin/lower/reduction.h \
  gcc-plugin/lower/region.cc gcc-plugin/lower/region.h \
  gcc-plugin/lower/remarks.cc gcc-plugin/lower/remarks.h \
  gcc-plugin/lower/schedules.cc gcc-plugin/lower/schedules.h \
  gcc-plugin/lower/sharing.cc gcc-plugin/lower/sharing.h \
  gcc-plugin/lower/whitelist.cc gcc-plugin/lower/whitelist.h \
  gcc-plugin/lower/wide-indexes.cc gcc-plugin/lower/wide-indexes.h \
  gcc-plugin/mapping/clause-repairs.cc gcc-plugin/mapping/clause-repairs.h \
  gcc-plugin/mapping/declared-allocatables.cc gcc-plugin/mapping/declared-allocatables.h \
  gcc-plugin/mapping/decomposition.cc gcc-plugin/mapping/decomposition.h \
  gcc-plugin/mapping/empty-sections.cc gcc-plugin/mapping/empty-sections.h \
  gcc-plugin/mapping/frame-variables.cc gcc-plugin/mapping/frame-variables.h \
  gcc-plugin/mapping/frames.cc gcc-plugin/mapping/frames.h \
  gcc-plugin/mapping/implicit-clauses.cc gcc-plugin/mapping/implicit-clauses.h \
  gcc-plugin/mapping/lasting-data.cc gcc-plugin/mapping/lasting-data.h \
  gcc-plugin/mapping/pointees.cc gcc-plugin/mapping/pointees.h \
  gcc-plugin/mapping/present-members.cc gcc-plugin/mapping/present-members.h \
  gcc-plugin/mapping/strided-arrays.cc gcc-plugin/mapping/strided-arrays.h \
  gcc-plugin/markers.cc gcc-plugin/markers.h \
  gcc-plugin/object-sections.cc gcc-plugin/object-sections.h \
  gcc-plugin/offload-pass.cc gcc-plugin/offload-pass.h \
  gcc-plugin/plugin.cc \
  gcc-plugin/requirements.cc gcc-plugin/requirements.h \
  gcc-plugin/translate/arithmetic.cc \
  gcc-plugin/translate/assembly.cc \
  gcc-plugin/translate/atomics.cc \
  gcc-plugin/translate/builtins.cc \
  gcc-plugin/translate/calls.cc \
  gcc-plugin/translate/context.h \
  gcc-plugin/translate/function.cc \
  gcc-plugin/translate/initializer.cc gcc-plugin/translate/initializer.h \
  gcc-plugin/translate/locations.cc gcc-plugin/translate/locations.h \
  gcc-plugin/translate/marker-calls.cc gcc-plugin/translate/marker-calls.h \
  gcc-plugin/translate/memory.cc \
  gcc-plugin/translate/operands.cc \
  gcc-plugin/translate/temporaries.cc gcc-plugin/translate/temporaries.h \
  gcc-plugin/translate/types.cc gcc-plugin/translate/types.h \
  gcc-plugin/translate/unit.cc gcc-plugin/translate/unit.h \
  gcc-plugin/trees.h

gcc_plugin_gangway_so_CPPFLAGS = $(AM_CPPFLAGS) -isystem $(GCC_PLUGIN_INCLUDE)
gcc_plugin_gangway_so_CXXFLAGS = $(AM_CXXFLAGS) -fno-rtti
# cc1 exports a C++ library of its own, which ours must neither use nor replace.
gcc_plugin_gangway_so_LDFLAGS = -shared -static-libstdc++ -Wl,--exclude-libs,ALL
gcc_plugin_gangway_so_LDADD = nvptx-target/libgangway-ir.a
