//===- Ptx.cpp - Kernels in NVIDIA's assembly language --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Ptx.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Target/LLVM/NVVM/Target.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"

using namespace mlir;

FailureOr<std::string> weft::compileToPtx(gpu::GPUModuleOp kernels) {
  DialectRegistry registry;
  NVVM::registerNVVMTargetInterfaceExternalModels(registry);
  registerGPUDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  registerNVVMDialectTranslation(registry);
  kernels.getContext()->appendDialectRegistry(registry);

  ArrayAttr targets = kernels.getTargetsAttr();
  if (!targets || targets.size() != 1 || !isa<NVVM::NVVMTargetAttr>(targets[0]))
    return emitError(kernels.getLoc(), "the kernels need one '#nvvm.target'");
  // Upstream would link libdevice if it found a toolkit, and so the result
  // would depend on the machine.
  for (auto function : kernels.getOps<LLVM::LLVMFuncOp>())
    if (function.isExternal())
      return emitError(function.getLoc())
             << "a kernel cannot call '" << function.getName() << "'";

  gpu::TargetOptions options(/*toolkitPath=*/{}, /*librariesToLink=*/{},
                             /*cmdOptions=*/{}, /*elfSection=*/{},
                             gpu::CompilationTarget::Assembly);
  auto text = cast<gpu::TargetAttrInterface>(targets[0])
                  .serializeToObject(kernels, options);
  if (!text)
    return failure();
  StringRef ptx = StringRef(text->data(), text->size()).rtrim('\0');
  if (size_t missing = ptx.find(".extern .func"); missing != StringRef::npos)
    return emitError(kernels.getLoc(),
                     "internal error: LLVM left a call in the kernels: ")
           << ptx.substr(missing).split('\n').first;
  return ptx.str();
}
