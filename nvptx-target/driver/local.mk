# What GCC's driver needs to use Gangway: wrappers, specs, mkoffload and the registration code.

driver = $(srcdir)/nvptx-target/driver
EXTRA_DIST += \
  nvptx-target/driver/crtoffloadtable.c \
  nvptx-target/driver/default.specs \
  nvptx-target/driver/help.txt \
  nvptx-target/driver/host-only.cc \
  nvptx-target/driver/libgomp.spec \
  nvptx-target/driver/locate.specs \
  nvptx-target/driver/options.specs \
  nvptx-target/driver/registration.cc \
  nvptx-target/driver/wrapper.in

wrappers = bin/gangway-gcc bin/gangway-g++ bin/gangway-gfortran
bin_SCRIPTS = $(wrappers)
bin/gangway-gcc: COMPILER = $(HOST_GCC)
bin/gangway-g++: COMPILER = $(HOST_GXX)
bin/gangway-gfortran: COMPILER = $(HOST_GFORTRAN)
$(wrappers): $(driver)/wrapper.in config.status
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	  sed -e 's|[@]COMPILER@|$(COMPILER)|' -e 's|[@]GCC_MAJOR@|$(GCC_MAJOR)|' \
	    -e 's|[@]GCC_VERSION@|$(GCC_VERSION)|' $< >$@.new && \
	  chmod +x $@.new && mv -f $@.new $@

acceldir = $(supportdir)/accel/nvptx-none
accel_PROGRAMS = lib/gangway/accel/nvptx-none/mkoffload
lib_gangway_accel_nvptx_none_mkoffload_SOURCES = \
  nvptx-target/driver/device-library.cc nvptx-target/driver/device-library.h \
  nvptx-target/driver/elf-file.cc nvptx-target/driver/elf-file.h \
  nvptx-target/driver/files.h \
  nvptx-target/driver/invocation.cc nvptx-target/driver/invocation.h \
  nvptx-target/driver/ir-records.cc nvptx-target/driver/ir-records.h \
  nvptx-target/driver/mkoffload.cc \
  nvptx-target/driver/object-format.h
lib_gangway_accel_nvptx_none_mkoffload_LDADD = nvptx-target/libgangway-target.a \
  nvptx-target/libgangway-ir.a nvptx-target/image/libgangway-image.a -lelf -lisl -lgmp -ldl

driver_data = \
  lib/gangway/default.specs \
  lib/gangway/gangway.specs \
  lib/gangway/help.txt \
  lib/gangway/host-only.o \
  lib/gangway/options.specs \
  lib/gangway/registration.o
support_DATA += $(driver_data)

# These go into users' programs, so the flags that Gangway itself is built with don't apply.
program_object_flags = -O2 -fPIC -fcf-protection -fno-exceptions -Wall -Wextra $(WERROR)

lib/gangway/host-only.o lib/gangway/registration.o: lib/gangway/%.o: $(driver)/%.cc \
  $(driver)/object-format.h $(srcdir)/nvptx-target/image/registration.h
	$(AM_V_CXX)$(MKDIR_P) $(@D) && \
	  $(CXX) $(AM_CPPFLAGS) -std=c++20 $(program_object_flags) -c $< -o $@

# The folder that GCC searches (-B).  It isn't lib/gangway, whose plugin/ would hide GCC's own.
searchdir = $(supportdir)/gangway.specs.d
search_DATA = lib/gangway/gangway.specs.d/crtoffloadtable.o lib/gangway/gangway.specs.d/libgomp.spec
# Debian 13's GCC asks for crtoffloadtableS.o when it links position-independent code.
link_search_folder = \
  ln -sfn crtoffloadtable.o "$$folder/crtoffloadtableS.o" && \
  ln -sfn ../accel "$$folder/accel" && $(MKDIR_P) "$$folder/$(GCC_TARGET)" && \
  ln -sfn ../../plugin/$(GCC_MAJOR) "$$folder/$(GCC_TARGET)/$(GCC_MAJOR)"

lib/gangway/gangway.specs.d/crtoffloadtable.o: $(driver)/crtoffloadtable.c $(driver)/local.mk
	$(AM_V_GEN)folder=$(@D) && $(MKDIR_P) $(@D) && $(link_search_folder) && \
	  $(CC) $(program_object_flags) -c $< -o $@

lib/gangway/gangway.specs: $(driver)/options.specs $(driver)/locate.specs
lib/gangway/help.txt: $(driver)/help.txt
lib/gangway/options.specs: $(driver)/options.specs
lib/gangway/gangway.specs.d/libgomp.spec: $(driver)/libgomp.spec
lib/gangway/default.specs: $(driver)/default.specs
$(filter-out %.o,$(driver_data) $(search_DATA)):
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat $^ >$@

install-data-hook:
	folder="$(DESTDIR)$(searchdir)" && $(link_search_folder)

uninstall-hook:
	folder="$(DESTDIR)$(searchdir)" && \
	  rm -f "$$folder/crtoffloadtableS.o" "$$folder/accel" "$$folder/$(GCC_TARGET)/$(GCC_MAJOR)"

clean-local:
	rm -rf lib/gangway/gangway.specs.d

CLEANFILES += $(wrappers) $(driver_data)
