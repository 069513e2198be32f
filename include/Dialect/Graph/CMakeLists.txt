weft_add_dialect(Graph graph)

set(LLVM_TARGET_DEFINITIONS GraphInterfaces.td)
mlir_tablegen(GraphInterfaces.h.inc -gen-op-interface-decls)
mlir_tablegen(GraphInterfaces.cpp.inc -gen-op-interface-defs)
weft_add_generated_headers(WeftGraphInterfacesIncGen)
