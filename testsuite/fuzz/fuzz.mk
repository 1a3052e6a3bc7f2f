# scripts/fuzz runs this in its own folder, with $(source) set.
VPATH = $(source)
CXXFLAGS = -std=c++20 -O1 -g1 -I$(source) -I$(source)/testsuite/lib -MMD -D_GLIBCXX_ASSERTIONS \
  -fsanitize=fuzzer,address
objects = $(patsubst $(source)/%.cc,%.o,$(wildcard $(1:%=$(source)/%.cc)))

ir_objects = $(call objects,nvptx-target/analysis/dominators \
  $(addprefix nvptx-target/ir/,diagnostic ir linker parser printer verifier))

cache: libgomp-plugin/support/code-cache.o
image: nvptx-target/image/image.o
ir: $(ir_objects)
libdevice: nvptx-target/ir/diagnostic.o nvptx-target/ptx/libdevice.o
object: $(ir_objects) nvptx-target/driver/elf-file.o nvptx-target/driver/ir-records.o
ptx: $(call objects,libgomp-plugin/cpu/ptx/* libgomp-plugin/cuda/signalling \
  libgomp-plugin/cuda/early-start)

cache image ir libdevice object ptx: %: testsuite/fuzz/%.o
	$(CXX) $(CXXFLAGS) $^ -o $@ -lelf

%.o: %.cc
	@mkdir -p $(@D)
	$(CXX) $(CXXFLAGS) -c $< -o $@

-include $(shell find . -type f -name '*.d')
