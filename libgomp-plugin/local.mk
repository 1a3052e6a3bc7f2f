# The runtime: libgomp's plugin, the CPU device's library and gangway-info.

noinst_LIBRARIES += libgomp-plugin/libgangway-platform.a
libgomp_plugin_libgangway_platform_a_SOURCES = \
  libgomp-plugin/cuda/api.cc libgomp-plugin/cuda/api.def libgomp-plugin/cuda/api.h \
  libgomp-plugin/cuda/compiler.cc libgomp-plugin/cuda/compiler.h \
  libgomp-plugin/cuda/context.h \
  libgomp-plugin/cuda/driver.cc \
  libgomp-plugin/cuda/early-start.cc libgomp-plugin/cuda/early-start.h \
  libgomp-plugin/cuda/launch-call.cc libgomp-plugin/cuda/launch-call.h \
  libgomp-plugin/cuda/ptx-text.h \
  libgomp-plugin/cuda/replays.cc libgomp-plugin/cuda/replays.h \
  libgomp-plugin/cuda/signalling.cc libgomp-plugin/cuda/signalling.h \
  libgomp-plugin/driver.h \
  libgomp-plugin/support/code-cache.cc libgomp-plugin/support/code-cache.h \
  libgomp-plugin/support/messages.cc libgomp-plugin/support/messages.h \
  libgomp-plugin/support/platform.cc libgomp-plugin/support/platform.h \
  libgomp-plugin/support/settings.cc libgomp-plugin/support/settings.h \
  libgomp-plugin/support/threads.cc libgomp-plugin/support/threads.h \
  libgomp-plugin/support/time-limit.h
libgomp_plugin_libgangway_platform_a_CPPFLAGS = $(AM_CPPFLAGS) -idirafter $(CUDA_INCLUDE)

# Threads and exit handlers outlive a dlclose, so these libraries are never unloaded.
runtime_library_flags = -shared -pthread -Wl,-z,nodelete \
  -Wl,--version-script=$(srcdir)/libgomp-plugin/exports.map
EXTRA_DIST += libgomp-plugin/exports.map

support_PROGRAMS += lib/gangway/libgomp-plugin-nvptx.so.1
lib_gangway_libgomp_plugin_nvptx_so_1_SOURCES = \
  libgomp-plugin/async/feeder.cc libgomp-plugin/async/feeder.h \
  libgomp-plugin/async/pending-copies.cc libgomp-plugin/async/pending-copies.h \
  libgomp-plugin/async/queue.cc libgomp-plugin/async/queue.h \
  libgomp-plugin/async/queues.cc libgomp-plugin/async/queues.h \
  libgomp-plugin/async/tasks.cc libgomp-plugin/async/tasks.h \
  libgomp-plugin/entry/accelerator.cc libgomp-plugin/entry/accelerator.h \
  libgomp-plugin/entry/allocatables.cc libgomp-plugin/entry/allocatables.h \
  libgomp-plugin/entry/directive.cc libgomp-plugin/entry/directive.h \
  libgomp-plugin/entry/entry-points.cc \
  libgomp-plugin/entry/initializers.cc libgomp-plugin/entry/initializers.h \
  libgomp-plugin/entry/layout.cc libgomp-plugin/entry/layout.h \
  libgomp-plugin/entry/plain-loops.cc \
  libgomp-plugin/entry/pointers.cc libgomp-plugin/entry/pointers.h \
  libgomp-plugin/entry/process.cc libgomp-plugin/entry/process.h \
  libgomp-plugin/entry/repeated-items.cc libgomp-plugin/entry/repeated-items.h \
  libgomp-plugin/entry/variable-claims.cc \
  libgomp-plugin/lane/acc-events.cc libgomp-plugin/lane/acc-events.h \
  libgomp-plugin/lane/execution.cc libgomp-plugin/lane/execution.h \
  libgomp-plugin/lane/failure.cc libgomp-plugin/lane/failure.h \
  libgomp-plugin/lane/lane.cc libgomp-plugin/lane/lane.h \
  libgomp-plugin/lane/profile.cc libgomp-plugin/lane/profile.h \
  libgomp-plugin/launch/chain.h \
  libgomp-plugin/launch/followed-pointers.cc libgomp-plugin/launch/followed-pointers.h \
  libgomp-plugin/launch/launcher.cc libgomp-plugin/launch/launcher.h \
  libgomp-plugin/launch/shadow.cc libgomp-plugin/launch/shadow.h \
  libgomp-plugin/program/launch-facts.cc libgomp-plugin/program/launch-facts.h \
  libgomp-plugin/program/plan.cc libgomp-plugin/program/plan.h \
  libgomp-plugin/program/program.cc libgomp-plugin/program/program.h \
  libgomp-plugin/program/region-kernel.cc libgomp-plugin/program/region-kernel.h \
  libgomp-plugin/program/static-data.cc libgomp-plugin/program/static-data.h \
  libgomp-plugin/resources/atomic-turns.h \
  libgomp-plugin/resources/device-log.cc libgomp-plugin/resources/device-log.h \
  libgomp-plugin/resources/memory-pool.cc libgomp-plugin/resources/memory-pool.h \
  libgomp-plugin/resources/resources.h \
  libgomp-plugin/resources/services.cc libgomp-plugin/resources/services.h \
  libgomp-plugin/resources/specialiser.cc libgomp-plugin/resources/specialiser.h \
  libgomp-plugin/resources/staging.cc libgomp-plugin/resources/staging.h \
  libgomp-plugin/resources/transfer.h \
  libgomp-plugin/support/brief-lock.h \
  libgomp-plugin/support/libgomp.h \
  libgomp-plugin/support/site.cc libgomp-plugin/support/site.h
# Nothing but the entry points is exported, so the compiler may inline the rest.
lib_gangway_libgomp_plugin_nvptx_so_1_CXXFLAGS = $(AM_CXXFLAGS) -fno-semantic-interposition
lib_gangway_libgomp_plugin_nvptx_so_1_LDFLAGS = $(runtime_library_flags) \
  -Wl,-soname,libgomp-plugin-nvptx.so.1
lib_gangway_libgomp_plugin_nvptx_so_1_LDADD = libgomp-plugin/libgangway-platform.a \
  nvptx-target/image/libgangway-image.a -lgomp -ldl

bin_PROGRAMS += bin/gangway-info
bin_gangway_info_SOURCES = libgomp-plugin/info.cc
bin_gangway_info_CPPFLAGS = $(AM_CPPFLAGS) -DGANGWAY_GCC_MAJOR=$(GCC_MAJOR)
bin_gangway_info_LDFLAGS = -pthread -Wl,--no-as-needed
bin_gangway_info_LDADD = libgomp-plugin/libgangway-platform.a -lgomp -ldl
