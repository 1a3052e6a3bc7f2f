# The build folder has the layout of an installed tree (bin/ and lib/gangway/), so the commands
# run in place.  Each part lists its files in its own local.mk.

AM_CPPFLAGS = -I$(top_srcdir)
AM_CXXFLAGS = -std=c++20 -fPIC -Wall -Wextra $(WERROR)

ARFLAGS = cr

# The commands find this folder from their own place, so that the tree can be moved.
supportdir = $(dir $(bindir:/=))lib/gangway

bin_PROGRAMS =
noinst_LIBRARIES =
noinst_PROGRAMS =
support_PROGRAMS =
support_DATA =
check_PROGRAMS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = COPYING.RUNTIME debian docs examples scripts

include nvptx-target/local.mk
include nvptx-target/image/local.mk
include nvptx-target/driver/local.mk
include gcc-plugin/local.mk
include nvptx-target/device-lib/local.mk
include libgomp-plugin/local.mk
include libgomp-plugin/cpu/local.mk
include testsuite/local.mk
include bench/local.mk

dist_man1_MANS = man/gangway-g++.1 man/gangway-gcc.1 man/gangway-gfortran.1 man/gangway-info.1 \
  man/gangway-opt.1
