# The runtime: libgomp's plugin, the CPU device's library and gangway-info.

noinst_LIBRARIES += libgomp-plugin/libgangway-platform.a
libgomp_plugin_libgangway_platform_a_SOURCES = \
  libgomp-plugin/code-cache.cc libgomp-plugin/code-cache.h \
  libgomp-plugin/cuda/api.cc libgomp-plugin/cuda/api.def libgomp-plugin/cuda/api.h \
  libgomp-plugin/cuda/driver.cc \
  libgomp-plugin/cuda/compiler.cc libgomp-plugin/cuda/compiler.h \
  libgomp-plugin/cuda/context.h \
  libgomp-plugin/cuda/early-start.cc libgomp-plugin/cuda/early-start.h \
  libgomp-plugin/cuda/launch-call.cc libgomp-plugin/cuda/launch-call.h \
  libgomp-plugin/cuda/ptx-text.h \
  libgomp-plugin/cuda/replays.cc libgomp-plugin/cuda/replays.h \
  libgomp-plugin/cuda/signalling.cc libgomp-plugin/cuda/signalling.h \
  libgomp-plugin/driver.h \
  libgomp-plugin/messages.cc libgomp-plugin/messages.h \
  libgomp-plugin/platform.cc libgomp-plugin/platform.h \
  libgomp-plugin/settings.cc libgomp-plugin/settings.h \
  libgomp-plugin/threads.cc libgomp-plugin/threads.h
libgomp_plugin_libgangway_platform_a_CPPFLAGS = $(AM_CPPFLAGS) -idirafter $(CUDA_INCLUDE)

# Threads and exit handlers outlive a dlclose, so these libraries are never unloaded.
runtime_library_flags = -shared -pthread -Wl,-z,nodelete \
  -Wl,--version-script=$(srcdir)/libgomp-plugin/exports.map
EXTRA_DIST += libgomp-plugin/exports.map

support_PROGRAMS += lib/gangway/libgomp-plugin-nvptx.so.1
lib_gangway_libgomp_plugin_nvptx_so_1_SOURCES = \
  libgomp-plugin/acc-events.cc libgomp-plugin/acc-events.h \
  libgomp-plugin/accelerator.cc libgomp-plugin/accelerator.h \
  libgomp-plugin/allocatables.cc libgomp-plugin/allocatables.h \
  libgomp-plugin/brief-lock.h \
  libgomp-plugin/chain.h \
  libgomp-plugin/device-log.cc libgomp-plugin/device-log.h \
  libgomp-plugin/directive.cc libgomp-plugin/directive.h \
  libgomp-plugin/entry-points.cc \
  libgomp-plugin/execution.cc libgomp-plugin/execution.h \
  libgomp-plugin/failure.cc libgomp-plugin/failure.h \
  libgomp-plugin/feeder.cc libgomp-plugin/feeder.h \
  libgomp-plugin/followed-pointers.cc libgomp-plugin/followed-pointers.h \
  libgomp-plugin/lane.cc libgomp-plugin/lane.h \
  libgomp-plugin/launch-facts.cc libgomp-plugin/launch-facts.h \
  libgomp-plugin/launcher.cc libgomp-plugin/launcher.h \
  libgomp-plugin/layout.cc libgomp-plugin/layout.h \
  libgomp-plugin/libgomp.h \
  libgomp-plugin/memory-pool.cc libgomp-plugin/memory-pool.h \
  libgomp-plugin/pending-copies.cc libgomp-plugin/pending-copies.h \
  libgomp-plugin/plain-loops.cc \
  libgomp-plugin/plan.cc libgomp-plugin/plan.h \
  libgomp-plugin/process.cc libgomp-plugin/process.h \
  libgomp-plugin/profile.cc libgomp-plugin/profile.h \
  libgomp-plugin/program.cc libgomp-plugin/program.h \
  libgomp-plugin/queue.cc libgomp-plugin/queue.h \
  libgomp-plugin/queues.cc libgomp-plugin/queues.h \
  libgomp-plugin/region-kernel.cc libgomp-plugin/region-kernel.h \
  libgomp-plugin/resources.h \
  libgomp-plugin/repeated-items.cc libgomp-plugin/repeated-items.h \
  libgomp-plugin/services.cc libgomp-plugin/services.h \
  libgomp-plugin/shadow.cc libgomp-plugin/shadow.h \
  libgomp-plugin/site.cc libgomp-plugin/site.h \
  libgomp-plugin/specialiser.cc libgomp-plugin/specialiser.h \
  libgomp-plugin/staging.cc libgomp-plugin/staging.h \
  libgomp-plugin/static-data.cc libgomp-plugin/static-data.h \
  libgomp-plugin/tasks.cc libgomp-plugin/tasks.h \
  libgomp-plugin/variable-claims.cc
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
