//===- Ptx.cpp - Kernels in NVIDIA's assembly language --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Ptx.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Target/LLVM/NVVM/Target.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"

using namespace mlir;

/// LLVM takes `a < b ? a : b` for a minimum, which on a GPU prefers -0 to +0.
/// It cannot see that through a fence.
static void keepSignsOfZeros(gpu::GPUModuleOp kernels) {
  kernels.walk([](LLVM::FCmpOp compare) {
    auto isHarmless = [](Value operand) {
      APFloat constant(0.0);
      return matchPattern(operand, m_ConstantFloat(&constant)) &&
             !constant.isZero();
    };
    auto choosesFloats = [](Operation *user) {
      return isa<LLVM::SelectOp>(user) &&
             getElementTypeOrSelf(user->getResult(0)).isFloat();
    };
    if (llvm::any_of(compare->getOperands(), isHarmless) ||
        llvm::none_of(compare->getUsers(), choosesFloats))
      return;
    OpBuilder builder(compare);
    OpOperand &operand =
        compare->getOpOperand(matchPattern(compare.getLhs(), m_Constant()));
    operand.set(LLVM::CallIntrinsicOp::create(
                    builder, compare.getLoc(), operand.get().getType(),
                    builder.getStringAttr("llvm.arithmetic.fence"),
                    operand.get())
                    .getResult(0));
  });
}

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

  keepSignsOfZeros(kernels);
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
