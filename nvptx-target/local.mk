# The IR alone, which is all that the GCC plugin needs.
noinst_LIBRARIES += nvptx-target/libgangway-ir.a
nvptx_target_libgangway_ir_a_SOURCES = \
  nvptx-target/analysis/dominators.cc nvptx-target/analysis/dominators.h \
  nvptx-target/ir/builder.cc nvptx-target/ir/builder.h \
  nvptx-target/ir/diagnostic.cc nvptx-target/ir/diagnostic.h \
  nvptx-target/ir/ir.cc nvptx-target/ir/ir.h nvptx-target/ir/opcodes.def \
  nvptx-target/ir/parser.cc nvptx-target/ir/printer.cc nvptx-target/ir/syntax.h \
  nvptx-target/ir/text.h \
  nvptx-target/ir/verifier.cc nvptx-target/ir/verifier.h
