# `make bench` times OpenACC and OpenMP against hand-written CUDA on a GPU.  With no GPU it checks
# small problems on the CPU device against the serial programs.

EXTRA_DIST += bench/build bench/compare bench/programs

bench_build = $(srcdir)/bench/build bench-programs
bench_compare = $(PYTHON) $(srcdir)/bench/compare bench-programs

bench: all
	rm -rf bench-programs
	$(bench_build) acc 'bin/gangway-gcc -O2 -fopenacc'
	$(bench_build) omp 'bin/gangway-gcc -O2 -fopenmp'
	@if test -e /dev/nvidiactl; then \
	  $(bench_build) cuda '$(NVCC) -O3 -w -arch=native -x cu' && \
	  GANGWAY_DEVICE=gpu $(bench_compare) cuda; \
	else \
	  $(bench_build) serial '$(HOST_GCC) -O2' && \
	  GANGWAY_DEVICE=cpu $(bench_compare) serial small; \
	fi

.PHONY: bench
