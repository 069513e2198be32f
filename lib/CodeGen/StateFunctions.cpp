//===- StateFunctions.cpp - A graph's variables, from C -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A handle points at the state's bytes themselves.
//
//===----------------------------------------------------------------------===//

#include "CFunctions.h"

#include "GpuGlue.h"
#include "TensorArguments.h"

namespace mlir::weft::glue {

static void defineCreate(llvm::Module &module, const GraphSignature &graph) {
  GlueBuilder b(module, "", "p");
  b.exportAs(graph.getCName("state", "_create"));
  Value *bytes = b.getWord(graph.stateBytes);
  Value *state = b.callSystem("aligned_alloc", b.getPtrTy(),
                              {b.getWord(stateAlignment), bytes});
  b.when(b.CreateIsNotNull(state), [&] {
    b.CreateMemSet(state, b.getInt8(0), bytes, llvm::Align(stateAlignment));
  });
  b.CreateRet(state);
}

static void defineDestroy(llvm::Module &module, const GraphSignature &graph) {
  GlueBuilder b(module, "", "vp");
  b.exportAs(graph.getCName("state", "_destroy"));
  Value *state = b.getArgument(0);
  if (graph.usesGpu) {
    b.when(b.CreateIsNotNull(state), [&] {
      for (const VariableSignature &variable : graph.variables)
        callRuntime(
            b, "weftGpuForget", b.getVoidTy(),
            b.CreatePtrAdd(state, b.getWord(variable.offset + stateAlignment)));
    });
  }
  b.callSystem("free", b.getVoidTy(), state);
  b.CreateRetVoid();
}

namespace {
/// A row of the table of a graph's variables.
enum VariableWord : uint8_t {
  Name,
  Expected,
  Shape,
  Offset,
  Bytes,
  VariableWords
};
} // namespace

static Value *getVariables(GlueBuilder &b, const GraphSignature &graph) {
  Type *word = b.getInt64Ty();
  SmallVector<llvm::Constant *> words;
  for (const VariableSignature &variable : graph.variables) {
    SmallVector<llvm::Constant *> extents;
    for (int64_t extent : variable.type.getShape())
      extents.push_back(b.getInt64(extent));
    for (llvm::Constant *pointer :
         {b.getText(variable.name), getExpected(b, "value of", variable),
          b.getTable(word, extents)})
      words.push_back(llvm::ConstantExpr::getPtrToInt(pointer, word));
    words.push_back(b.getInt64(variable.offset));
    words.push_back(b.getInt64(variable.type.getNumElements() *
                               variable.getElementBytes()));
  }
  return b.getTable(word, words);
}

/// Checks the tensor in `descriptor` against `variable`, and copies each of its
/// rows from or to the dense `elements`.
static void copyRows(GlueBuilder &b, Value *variable, Value *descriptor,
                     Value *elements, Value *isSet, Value *error) {
  Value *zero = b.getWord(0), *one = b.getWord(1);
  Value *expected = b.loadPointer(variable, Expected);
  Value *name = b.loadPointer(expected, ExpectedName);
  Value *rank = b.loadWord(expected, ExpectedRank);
  Value *elementBytes = b.loadWord(expected, ExpectedElementBytes);
  Value *extents = b.getWordAddress(descriptor, b.getWord(DescriptorExtents));
  Value *strides = b.getWordAddress(extents, rank);

  Value *count = b.createVariable(one), *width = b.createVariable(one);
  b.forEach(zero, rank, [&](Value *dim) {
    Value *extent = b.loadWord(extents, dim);
    Value *needed = b.loadWord(b.loadPointer(variable, Shape), dim);
    b.failIf(b.CreateICmpNE(extent, needed), Status::WrongShape, error,
             "%s has the extent %lld in dimension %lld, but needs %lld",
             {name, extent, dim, needed});
    b.CreateStore(b.CreateMul(b.loadWord(count), extent), count);
    b.CreateStore(extent, width);
  });

  b.when(b.CreateIsNotNull(b.loadWord(count)), [&] {
    Value *last = b.CreateSub(rank, one);
    b.when(b.CreateICmpSGT(b.loadWord(width), one), [&] {
      b.failIf(b.CreateICmpNE(b.loadWord(strides, last), one),
               Status::WrongShape, error, "%s needs an innermost stride of 1",
               name);
    });
    Value *rowBytes = b.CreateMul(b.loadWord(width), elementBytes);
    Value *rows = b.CreateUDiv(b.loadWord(count), b.loadWord(width));
    b.forEach(zero, rows, [&](Value *row) {
      Value *rest = b.createVariable(row), *offset = b.createVariable(zero);
      b.forEach(one, rank, [&](Value *depth) {
        Value *dim = b.CreateSub(last, depth);
        Value *extent = b.loadWord(extents, dim);
        Value *subscript = b.CreateURem(b.loadWord(rest), extent);
        Value *step = b.CreateMul(subscript, b.loadWord(strides, dim));
        b.CreateStore(b.CreateAdd(b.loadWord(offset), step), offset);
        b.CreateStore(b.CreateUDiv(b.loadWord(rest), extent), rest);
      });
      Value *inside = b.CreatePtrAdd(elements, b.CreateMul(row, rowBytes));
      Value *outside =
          b.CreatePtrAdd(b.loadPointer(descriptor, DescriptorData),
                         b.CreateMul(b.loadWord(offset), elementBytes));
      b.CreateMemCpy(b.CreateSelect(isSet, inside, outside), llvm::Align(1),
                     b.CreateSelect(isSet, outside, inside), llvm::Align(1),
                     rowBytes);
    });
  });
}

/// Brings the `elements` of `variable` up to date, or returns why it cannot.
static void readBack(GlueBuilder &b, Value *variable, Value *elements,
                     Value *error) {
  Value *status = callRuntime(b, "weftGpuReadBack", b.getInt32Ty(),
                              {elements, b.loadWord(variable, Bytes)});
  b.when(b.CreateIsNotNull(status),
         [&] { b.fail(status, error, b.getText("%s"), getGpuMessage(b)); });
}

/// `status access(state, name, weft_tensor *, weft_error *, bool isSet)`
static Function *defineAccess(llvm::Module &module, const GraphSignature &graph,
                              Function *describe) {
  GlueBuilder b(module, "weft.access", "ippppb");
  Value *state = b.getArgument(0), *name = b.getArgument(1);
  Value *error = b.getArgument(3), *isSet = b.getArgument(4);
  b.failIf(b.CreateIsNull(state), badArgumentStatus, error,
           "the state is null");
  b.failIf(b.CreateIsNull(name), badArgumentStatus, error,
           "the variable's name is null");

  int64_t maxRank = 0;
  for (const VariableSignature &variable : graph.variables)
    maxRank = std::max(maxRank, variable.type.getRank());
  Value *descriptor = b.allocateWords(getDescriptorWords(maxRank));
  Value *variables = getVariables(b, graph);
  b.forEach(b.getWord(0), b.getWord(graph.variables.size()), [&](Value *index) {
    Value *variable = b.getWordAddress(
        variables, b.CreateMul(index, b.getWord(VariableWords)));
    Value *order = b.callSystem("strcmp", b.getInt32Ty(),
                                {name, b.loadPointer(variable, Name)});
    b.when(b.CreateIsNull(order), [&] {
      b.returnIfFailed(b.CreateCall(
          describe, {b.getArgument(2), b.loadPointer(variable, Expected),
                     /*needsData=*/b.getTrue(), descriptor, error}));
      Value *flag = b.CreatePtrAdd(state, b.loadWord(variable, Offset));
      b.failIf(b.CreateAnd(b.CreateNot(isSet),
                           b.CreateIsNull(b.CreateLoad(b.getInt8Ty(), flag))),
               Status::Uninitialized, error,
               "the variable '%s' is uninitialized", name);
      Value *elements = b.CreatePtrAdd(flag, b.getWord(stateAlignment));
      if (graph.usesGpu)
        b.when(b.CreateNot(isSet),
               [&] { readBack(b, variable, elements, error); });
      copyRows(b, variable, descriptor, elements, isSet, error);
      b.when(isSet, [&] {
        b.CreateStore(b.getInt8(1), flag);
        if (graph.usesGpu)
          callRuntime(b, "weftGpuForget", b.getVoidTy(), elements);
      });
      b.CreateRet(b.getStatus(Status::Success));
    });
  });
  b.fail(b.getStatus(badArgumentStatus), error,
         b.getText("the graph '%s' has no variable '%s'"),
         {b.getText(graph.name), name});
  return b.getFunction();
}

void defineStateFunctions(llvm::Module &module, const GraphSignature &graph,
                          Function *describe) {
  defineCreate(module, graph);
  defineDestroy(module, graph);
  Function *access = defineAccess(module, graph, describe);
  for (bool isSet : {false, true}) {
    GlueBuilder b(module, "", "ipppp");
    b.exportAs(graph.getCName("state", isSet ? "_set" : "_get"));
    SmallVector<Value *> arguments = b.getArguments();
    arguments.push_back(b.getInt1(isSet));
    b.CreateRet(b.CreateCall(access, arguments));
  }
}

} // namespace mlir::weft::glue
