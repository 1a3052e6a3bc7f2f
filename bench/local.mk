# `make bench` times OpenACC and OpenMP against hand-written CUDA on a GPU, and `make bench-runtime`
# does so for launches and transfers.  With no GPU they check small problems on the CPU device
# against the serial programs.

EXTRA_DIST += bench/build bench/compare bench/programs bench/runtime

bench: bench_sources = $(srcdir)/bench/programs/*.c
bench-runtime: bench_sources = $(srcdir)/bench/runtime/*.c
bench_build = $(srcdir)/bench/build bench-programs
bench_compare = $(PYTHON) $(srcdir)/bench/compare bench-programs

bench bench-runtime: all
	rm -rf bench-programs
	$(bench_build) acc 'bin/gangway-gcc -O2 -fopenacc' $(bench_sources)
	$(bench_build) omp 'bin/gangway-gcc -O2 -fopenmp' $(bench_sources)
	@if test -e /dev/nvidiactl; then \
	  $(bench_build) cuda '$(NVCC) -O3 -w -arch=native -x cu' $(bench_sources) && \
	  GANGWAY_DEVICE=gpu $(bench_compare) cuda; \
	else \
	  $(bench_build) serial '$(HOST_GCC) -O2' $(bench_sources) && \
	  GANGWAY_DEVICE=cpu $(bench_compare) serial small; \
	fi

.PHONY: bench bench-runtime
