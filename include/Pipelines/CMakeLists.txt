weft_add_passes(Pipeline)

set(LLVM_TARGET_DEFINITIONS TransformOps.td)
mlir_tablegen(TransformOps.h.inc -gen-op-decls)
mlir_tablegen(TransformOps.cpp.inc -gen-op-defs)
weft_add_generated_headers(WeftTransformOpsIncGen)
