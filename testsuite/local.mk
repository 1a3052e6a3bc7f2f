# The suite finds its tests by itself; only the programs of gangway.unit are listed, at the end.

EXTRA_DIST += testsuite/config testsuite/lib \
  testsuite/gangway.dg testsuite/gangway.ir testsuite/gangway.libgomp testsuite/gangway.run \
  testsuite/gangway.sh testsuite/fuzz testsuite/generator

# As many tests at a time as make -j allows.
test_jobs = $(or $(filter-out -j,$(filter -j%,$(MAKEFLAGS))),-j1)

check-local: $(check_PROGRAMS) run-tests
	@set -f; ./run-tests $(test_jobs) $(TESTFLAGS)

check-libgomp: all run-tests
	@set -f; ./run-tests $(test_jobs) --libgomp $(or $(TESTFLAGS),--all)

distclean-local:
	rm -rf bench-programs libgomp-source test-results

.PHONY: check-libgomp

EXTRA_DIST += testsuite/gangway.unit/unit.exp

EXTRA_DIST += testsuite/gangway.unit/inputs

check_PROGRAMS += testsuite/gangway.unit/device-kernels
testsuite_gangway_unit_device_kernels_SOURCES = testsuite/gangway.unit/device-kernels.cc
testsuite_gangway_unit_device_kernels_LDADD = libgomp-plugin/libgangway-platform.a -ldl

check_PROGRAMS += testsuite/gangway.unit/cpu-faults
testsuite_gangway_unit_cpu_faults_SOURCES = testsuite/gangway.unit/cpu-faults.cc
testsuite_gangway_unit_cpu_faults_LDADD = libgomp-plugin/libgangway-platform.a -ldl

check_PROGRAMS += testsuite/gangway.unit/damaged-input
testsuite_gangway_unit_damaged_input_SOURCES = testsuite/gangway.unit/damaged-input.cc
testsuite_gangway_unit_damaged_input_LDADD = libgomp-plugin/libgangway-platform.a \
  nvptx-target/image/libgangway-image.a nvptx-target/libgangway-target.a nvptx-target/libgangway-ir.a

# A libcuda that runs on the CPU device.
check_PROGRAMS += testsuite/mock-cuda/libcuda.so.1
testsuite_mock_cuda_libcuda_so_1_SOURCES = testsuite/mock-cuda/mock-cuda.cc
testsuite_mock_cuda_libcuda_so_1_CPPFLAGS = $(AM_CPPFLAGS) -idirafter $(CUDA_INCLUDE)
testsuite_mock_cuda_libcuda_so_1_LDFLAGS = -shared -Llib/gangway -Wl,-rpath,'$$ORIGIN/../../lib/gangway'
testsuite_mock_cuda_libcuda_so_1_LDADD = -lgangway-cpu
testsuite_mock_cuda_libcuda_so_1_DEPENDENCIES = lib/gangway/libgangway-cpu.so
