# The IR alone, which is all that the GCC plugin needs.
noinst_LIBRARIES += nvptx-target/libgangway-ir.a
nvptx_target_libgangway_ir_a_SOURCES = \
  nvptx-target/analysis/dominators.cc nvptx-target/analysis/dominators.h \
  nvptx-target/ir/builder.cc nvptx-target/ir/builder.h \
  nvptx-target/ir/diagnostic.cc nvptx-target/ir/diagnostic.h \
  nvptx-target/ir/ir.cc nvptx-target/ir/ir.h nvptx-target/ir/opcodes.def \
  nvptx-target/ir/parser.cc nvptx-target/ir/printer.cc nvptx-target/ir/syntax.h \
  nvptx-target/ir/size-limit.h nvptx-target/ir/text.h \
  nvptx-target/ir/use-list.h \
  nvptx-target/ir/verifier.cc nvptx-target/ir/verifier.h

# The compiler, from linked IR to an image.
noinst_LIBRARIES += nvptx-target/libgangway-target.a
nvptx_target_libgangway_target_a_SOURCES = \
  nvptx-target/analysis/aliasing.cc nvptx-target/analysis/aliasing.h \
  nvptx-target/analysis/alignment.cc nvptx-target/analysis/alignment.h \
  nvptx-target/analysis/call-graph.cc nvptx-target/analysis/call-graph.h \
  nvptx-target/analysis/loop-traffic.cc nvptx-target/analysis/loop-traffic.h \
  nvptx-target/analysis/loops.cc nvptx-target/analysis/loops.h \
  nvptx-target/analysis/neighbours.cc nvptx-target/analysis/neighbours.h \
  nvptx-target/analysis/polynomial.cc nvptx-target/analysis/polynomial.h \
  nvptx-target/analysis/ranges.cc nvptx-target/analysis/ranges.h \
  nvptx-target/analysis/reach.cc nvptx-target/analysis/reach.h \
  nvptx-target/cost-model.h \
  nvptx-target/counterparts.cc nvptx-target/counterparts.h \
  nvptx-target/data-segment.cc nvptx-target/data-segment.h \
  nvptx-target/ir/edit.cc nvptx-target/ir/edit.h \
  nvptx-target/ir/linker.cc nvptx-target/ir/linker.h \
  nvptx-target/ir/recompute.h \
  nvptx-target/ir/structure.cc nvptx-target/ir/structure.h \
  nvptx-target/openmp/bind-library.cc \
  nvptx-target/openmp/forward-shared.cc \
  nvptx-target/openmp/hooks.h \
  nvptx-target/openmp/join-reductions.cc \
  nvptx-target/openmp/launch-teams.cc \
  nvptx-target/openmp/library.cc nvptx-target/openmp/library.h \
  nvptx-target/openmp/passes.h \
  nvptx-target/openmp/share-stacks.cc \
  nvptx-target/library-calls.h \
  nvptx-target/pass-list.cc nvptx-target/pass-list.h \
  nvptx-target/passes/atomics.cc nvptx-target/passes/atomics.h \
  nvptx-target/passes/batch-divisions.cc \
  nvptx-target/passes/check-calls.cc nvptx-target/passes/check-calls.h \
  nvptx-target/passes/clauses.cc \
  nvptx-target/passes/constant-divisors.cc \
  nvptx-target/passes/constant-powers.cc \
  nvptx-target/passes/complex-atomics.cc nvptx-target/passes/complex-atomics.h \
  nvptx-target/ir/complex-atomics.h nvptx-target/ir/counterpart-call.h \
  nvptx-target/passes/contract.cc \
  nvptx-target/passes/expand-copies.cc \
  nvptx-target/passes/flatten-branches.cc \
  nvptx-target/passes/fold-constant-loads.cc \
  nvptx-target/passes/fold-ranges.cc \
  nvptx-target/passes/folding.cc nvptx-target/passes/folding.h \
  nvptx-target/passes/forward-loads.cc \
  nvptx-target/passes/heap-frame.cc nvptx-target/passes/heap-frame.h \
  nvptx-target/passes/gatherer.cc nvptx-target/passes/gatherer.h \
  nvptx-target/passes/hoist.cc \
  nvptx-target/passes/infer-spaces.cc \
  nvptx-target/passes/inline.cc \
  nvptx-target/passes/legalize.cc \
  nvptx-target/passes/loop-body.cc nvptx-target/passes/loop-body.h \
  nvptx-target/passes/lower-loops.cc \
  nvptx-target/passes/math-calls.h \
  nvptx-target/passes/merge-latches.cc \
  nvptx-target/passes/pair-sines.cc \
  nvptx-target/passes/passes.h \
  nvptx-target/passes/promote-accumulators.cc \
  nvptx-target/passes/promote-slots.cc \
  nvptx-target/passes/raise-loops.cc \
  nvptx-target/passes/read-only.cc \
  nvptx-target/passes/resolve-calls.cc \
  nvptx-target/passes/share-addresses.cc \
  nvptx-target/passes/simplify.cc \
  nvptx-target/passes/split-slots.cc nvptx-target/passes/split-slots.h \
  nvptx-target/passes/split-wide-integers.cc \
  nvptx-target/passes/unpack-arguments.cc \
  nvptx-target/passes/unroll.cc \
  nvptx-target/passes/variable-divisors.cc \
  nvptx-target/pipeline.cc nvptx-target/pipeline.h \
  nvptx-target/plan.cc nvptx-target/plan.h \
  nvptx-target/polyhedral/affine.cc nvptx-target/polyhedral/affine.h \
  nvptx-target/polyhedral/arrays.cc \
  nvptx-target/polyhedral/auto-loops.cc \
  nvptx-target/polyhedral/automatic.h \
  nvptx-target/polyhedral/bounds.cc \
  nvptx-target/polyhedral/carried-values.cc nvptx-target/polyhedral/carried-values.h \
  nvptx-target/polyhedral/codegen.cc nvptx-target/polyhedral/codegen.h \
  nvptx-target/polyhedral/dependences.cc nvptx-target/polyhedral/dependences.h \
  nvptx-target/polyhedral/editing.cc nvptx-target/polyhedral/editing.h \
  nvptx-target/polyhedral/extremes.cc nvptx-target/polyhedral/extremes.h \
  nvptx-target/polyhedral/fusion.cc \
  nvptx-target/polyhedral/gain.cc \
  nvptx-target/polyhedral/guard.cc nvptx-target/polyhedral/guard.h \
  nvptx-target/polyhedral/hazards.cc \
  nvptx-target/polyhedral/keys.cc nvptx-target/polyhedral/keys.h \
  nvptx-target/polyhedral/listing.cc \
  nvptx-target/polyhedral/mapping.cc \
  nvptx-target/polyhedral/model.cc nvptx-target/polyhedral/model.h \
  nvptx-target/polyhedral/nests.cc \
  nvptx-target/polyhedral/placement.cc \
  nvptx-target/polyhedral/polyhedral.cc nvptx-target/polyhedral/polyhedral.h \
  nvptx-target/polyhedral/prepare.cc \
  nvptx-target/polyhedral/presburger.cc nvptx-target/polyhedral/presburger.h \
  nvptx-target/polyhedral/reductions.cc nvptx-target/polyhedral/reductions.h \
  nvptx-target/polyhedral/roles.cc \
  nvptx-target/polyhedral/schedule.cc nvptx-target/polyhedral/schedule.h \
  nvptx-target/polyhedral/skeleton.cc nvptx-target/polyhedral/skeleton.h \
  nvptx-target/polyhedral/split.cc \
  nvptx-target/polyhedral/statements.cc nvptx-target/polyhedral/statements.h \
  nvptx-target/polyhedral/temporaries.cc \
  nvptx-target/polyhedral/transfers.cc \
  nvptx-target/polyhedral/tuning.h \
  nvptx-target/ptx/arithmetic.cc \
  nvptx-target/ptx/calls.cc \
  nvptx-target/ptx/emitter.cc nvptx-target/ptx/emitter.h \
  nvptx-target/ptx/libdevice.cc nvptx-target/ptx/libdevice.h \
  nvptx-target/ptx/memory.cc \
  nvptx-target/ptx/writer.cc nvptx-target/ptx/writer.h \
  nvptx-target/remarks.cc \
  nvptx-target/remarks.h \
  nvptx-target/reorg/axes.cc \
  nvptx-target/reorg/collapse.cc \
  nvptx-target/reorg/combines.cc \
  nvptx-target/reorg/describe.cc \
  nvptx-target/reorg/describe.h \
  nvptx-target/reorg/grid.cc \
  nvptx-target/reorg/interleave.cc nvptx-target/reorg/interleave.h \
  nvptx-target/reorg/launch.cc nvptx-target/reorg/launch.h \
  nvptx-target/reorg/layout.cc nvptx-target/reorg/layout.h \
  nvptx-target/reorg/levels.cc \
  nvptx-target/reorg/nest.cc nvptx-target/reorg/nest.h \
  nvptx-target/reorg/neuter.cc \
  nvptx-target/reorg/partition.cc nvptx-target/reorg/partition.h \
  nvptx-target/reorg/private-atomics.cc nvptx-target/reorg/private-atomics.h \
  nvptx-target/reorg/reference-groups.cc nvptx-target/reorg/reference-groups.h \
  nvptx-target/reorg/reorg.cc nvptx-target/reorg/reorg.h \
  nvptx-target/reorg/shape.cc nvptx-target/reorg/shape.h \
  nvptx-target/reorg/storage.cc \
  nvptx-target/reorg/threads.cc nvptx-target/reorg/threads.h \
  nvptx-target/reorg/tile-shape.cc nvptx-target/reorg/tile-shape.h \
  nvptx-target/reorg/tiles.cc nvptx-target/reorg/tiles.h \
  nvptx-target/reorg/transpose-writes.cc \
  nvptx-target/specialise.cc nvptx-target/specialise.h \
  nvptx-target/unit.cc nvptx-target/unit.h

bin_PROGRAMS += bin/gangway-opt
bin_gangway_opt_SOURCES = nvptx-target/driver/gangway-opt.cc
bin_gangway_opt_LDADD = nvptx-target/libgangway-target.a nvptx-target/libgangway-ir.a \
  -lisl -lgmp -ldl

support_PROGRAMS += lib/gangway/specialise
lib_gangway_specialise_SOURCES = nvptx-target/driver/specialise.cc
lib_gangway_specialise_LDADD = nvptx-target/libgangway-target.a nvptx-target/libgangway-ir.a \
  -lisl -lgmp -ldl

# NVIDIA's code, so it is made here and never distributed with the source.  sm_75 is the oldest
# target that every current toolkit has; the result needs nothing that sm_70 lacks.
EXTRA_DIST += nvptx-target/ptx/libdevice.cu
support_DATA += lib/gangway/libdevice.ptx
CLEANFILES += lib/gangway/libdevice.ptx
lib/gangway/libdevice.ptx: $(srcdir)/nvptx-target/ptx/libdevice.cu
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(NVCC) -arch=compute_75 -rdc=true -ptx $< -o $@
