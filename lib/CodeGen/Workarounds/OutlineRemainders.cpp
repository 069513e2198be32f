//===- OutlineRemainders.cpp - Divisions that may leave a loop ------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Workarounds.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

static Function *defineRemainder(Module &module, Type *type) {
  auto *function = Function::Create(
      FunctionType::get(type, {type, type}, /*isVarArg=*/false),
      Function::InternalLinkage, "weft.remainder", module);
  for (Attribute::AttrKind kind : {Attribute::Speculatable, Attribute::NoInline,
                                   Attribute::NoUnwind, Attribute::WillReturn})
    function->addFnAttr(kind);
  function->setDoesNotAccessMemory();
  IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", function));
  Value *divisor = builder.CreateFreeze(function->getArg(1)),
        *one = ConstantInt::get(type, 1);
  Value *traps = builder.CreateICmpULE(builder.CreateAdd(divisor, one), one);
  builder.CreateRet(builder.CreateSRem(
      function->getArg(0), builder.CreateSelect(traps, one, divisor)));
  return function;
}

void mlir::weft::outlineRemainders(Module &module) {
  SmallVector<Instruction *> remainders;
  for (Function &function : module)
    for (Instruction &op : instructions(function))
      if (op.getOpcode() == Instruction::SRem && op.getType()->isVectorTy() &&
          op.getType()->isIntOrIntVectorTy(64) &&
          !isa<Constant>(op.getOperand(1)))
        remainders.push_back(&op);

  // Caller and callee must agree on the registers that hold a vector.
  DenseMap<std::pair<Function *, llvm::Type *>, Function *> callees;
  for (Instruction *op : remainders) {
    Function *caller = op->getFunction(),
             *&callee = callees[{caller, op->getType()}];
    if (!callee) {
      callee = defineRemainder(module, op->getType());
      for (StringRef key : {"target-cpu", "target-features",
                            "prefer-vector-width", "min-legal-vector-width"})
        if (caller->hasFnAttribute(key))
          callee->addFnAttr(caller->getFnAttribute(key));
    }
    op->replaceAllUsesWith(IRBuilder<>(op).CreateCall(
        callee, {op->getOperand(0), op->getOperand(1)}));
    op->eraseFromParent();
  }
}
