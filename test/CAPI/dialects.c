// A host of MLIR's C API loads the dialects, and runs a pipeline.
// RUN: weft-capi-dialects %root/examples/sharpen.mlir > %t
// RUN: FileCheck %s --implicit-check-not=graph. --implicit-check-not=nest. < %t

#include "weft-c/Dialects.h"
#include "mlir-c/Pass.h"

#include <stdio.h>

#define TEXT mlirStringRefCreateFromCString

static void print(MlirStringRef text, void *file) {
  fwrite(text.data, 1, text.length, file);
}

// CHECK:      graph: before 0, after 1
// CHECK-NEXT: schedule: before 0, after 1
static void loadDialect(MlirDialectHandle handle, const char *op) {
  MlirContext context = mlirContextCreateWithThreading(false);
  bool before = mlirContextIsRegisteredOperation(context, TEXT(op));
  mlirDialectHandleLoadDialect(handle, context);
  print(mlirDialectHandleGetNamespace(handle), stdout);
  printf(": before %d, after %d\n", before,
         mlirContextIsRegisteredOperation(context, TEXT(op)));
  mlirContextDestroy(context);
}

// CHECK: func.func @sharpen_
// CHECK: vector<
static bool lower(MlirModule module) {
  MlirPassManager passes = mlirPassManagerCreate(mlirModuleGetContext(module));
  MlirOperation op = mlirModuleGetOperation(module);
  bool isOk = mlirLogicalResultIsSuccess(mlirParsePassPipeline(
                  mlirPassManagerGetAsOpPassManager(passes),
                  TEXT("builtin.module(weft-to-loops{schedule=hand})"), print,
                  stderr)) &&
              mlirLogicalResultIsSuccess(mlirPassManagerRunOnOp(passes, op));
  mlirOperationPrint(op, print, stdout);
  mlirPassManagerDestroy(passes);
  return isOk;
}

int main(int argc, char **argv) {
  if (argc != 2)
    return 1;
  loadDialect(mlirGetDialectHandle__graph__(), "graph.stage");
  loadDialect(mlirGetDialectHandle__schedule__(), "schedule.split");

  mlirRegisterWeftPasses();
  mlirRegisterWeftPasses();
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirRegisterWeftDialects(registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, true);
  mlirDialectRegistryDestroy(registry);

  MlirModule module = mlirModuleCreateParseFromFile(context, TEXT(argv[1]));
  if (mlirModuleIsNull(module) || !lower(module))
    return 1;
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
  return 0;
}
