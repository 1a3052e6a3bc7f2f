# `make bench` runs the programs that have CUDA twins, and `make bench-runtime` launches and
# transfers.  docs/benchmarks.md describes them.

EXTRA_DIST += bench/build bench/chart bench/compare bench/growth bench/run \
  bench/affine bench/applications bench/cpu bench/fortran bench/programs bench/runtime \
  bench/simulations

bench-runtime: bench_suites = $(srcdir)/bench/runtime

bench bench-runtime: all
	rm -rf bench-programs
	$(srcdir)/bench/run bench-programs bin/gangway-gcc $(HOST_GCC) $(NVCC) $(bench_suites)

.PHONY: bench bench-runtime

bench-cpu: all
	rm -rf bench-programs
	$(srcdir)/bench/cpu/run bench-programs . $(HOST_GCC) $(NVCC)

.PHONY: bench-cpu
