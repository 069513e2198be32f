weft_add_dialect(Nest nest)

set(LLVM_TARGET_DEFINITIONS NestBase.td)
mlir_tablegen(NestTypes.h.inc -gen-typedef-decls -typedefs-dialect=nest)
mlir_tablegen(NestTypes.cpp.inc -gen-typedef-defs -typedefs-dialect=nest)
weft_add_generated_headers(WeftNestTypesIncGen)
