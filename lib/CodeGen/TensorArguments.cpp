//===- TensorArguments.cpp - Checks of a weft_tensor ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TensorArguments.h"

namespace mlir::weft::glue {

llvm::Constant *getExpected(GlueBuilder &b, StringRef role,
                            const TensorSignature &tensor) {
  llvm::Constant *name = b.getText("the " + role + " '" + tensor.name + "'");
  return b.getTable(b.getInt64Ty(),
                    {llvm::ConstantExpr::getPtrToInt(name, b.getInt64Ty()),
                     b.getInt64(tensor.getTypeCode()),
                     b.getInt64(tensor.type.getRank()),
                     b.getInt64(tensor.getElementBytes())});
}

//===----------------------------------------------------------------------===//
// Descriptors
//===----------------------------------------------------------------------===//

namespace {
/// A `weft_tensor`, with its integers widened.
struct Tensor {
  Value *data, *type, *rank, *shape, *strides;
};
} // namespace

static Tensor loadTensor(GlueBuilder &b, Value *address) {
  Type *pointer = b.getPtrTy(), *i32 = b.getInt32Ty();
  Value *whole = b.CreateLoad(
      llvm::StructType::get(pointer, i32, i32, pointer, pointer), address);
  auto get = [&](unsigned field) { return b.CreateExtractValue(whole, field); };
  return {get(0), b.CreateSExt(get(1), b.getInt64Ty()),
          b.CreateSExt(get(2), b.getInt64Ty()), get(3), get(4)};
}

static Value *getTypeName(GlueBuilder &b, Value *code) {
  SmallVector<llvm::Constant *> names = {b.getText("no known type")};
  for (StringRef name : elementTypeNames)
    names.push_back(b.getText(name));
  Value *isKnown = b.CreateICmpULT(code, b.getWord(names.size()));
  return b.loadPointer(b.getTable(b.getPtrTy(), names),
                       b.CreateSelect(isKnown, code, b.getWord(0)));
}

Function *defineDescribe(llvm::Module &module) {
  GlueBuilder b(module, "weft.describe", "ippbpp");
  b.getFunction()->addFnAttr(llvm::Attribute::NoInline);
  Value *expected = b.getArgument(1), *needsData = b.getArgument(2);
  Value *descriptor = b.getArgument(3), *error = b.getArgument(4);
  Value *name = b.loadPointer(expected, ExpectedName);
  Value *type = b.loadWord(expected, ExpectedType);
  Value *rank = b.loadWord(expected, ExpectedRank);
  Value *elementBytes = b.loadWord(expected, ExpectedElementBytes);
  Value *zero = b.getWord(0), *one = b.getWord(1);

  b.failIf(b.CreateIsNull(b.getArgument(0)), badArgumentStatus, error,
           "%s is null", name);
  Tensor tensor = loadTensor(b, b.getArgument(0));
  b.failIf(b.CreateICmpNE(tensor.type, type), badArgumentStatus, error,
           "%s has elements of %s, but needs %s",
           {name, getTypeName(b, tensor.type), getTypeName(b, type)});
  b.failIf(b.CreateICmpNE(tensor.rank, rank), Status::WrongShape, error,
           "%s has rank %lld, but needs rank %lld", {name, tensor.rank, rank});

  b.storeWords(descriptor, {tensor.data, tensor.data, /*offset=*/zero});
  Value *extents = b.getWordAddress(descriptor, b.getWord(DescriptorExtents));
  Value *strides = b.getWordAddress(extents, rank);
  Value *count = b.createVariable(one);
  b.forEach(zero, rank, [&](Value *depth) {
    b.failIf(b.CreateIsNull(tensor.shape), badArgumentStatus, error,
             "the shape of %s is null", name);
    Value *dim = b.CreateSub(b.CreateSub(rank, one), depth);
    Value *extent = b.loadWord(tensor.shape, dim);
    b.failIf(b.CreateIsNeg(extent), Status::WrongShape, error,
             "%s has the extent %lld in dimension %lld", {name, extent, dim});
    b.CreateStore(extent, b.getWordAddress(extents, dim));
    Value *stride = b.CreateSelect(b.CreateIsNull(tensor.strides), count,
                                   b.getWordAddress(tensor.strides, dim));
    b.CreateStore(b.loadWord(stride), b.getWordAddress(strides, dim));
    // Saturating, since an extent further out may yet be zero.
    b.CreateStore(b.CreateIntrinsic(llvm::Intrinsic::smul_fix_sat,
                                    b.getInt64Ty(),
                                    {b.loadWord(count), extent, b.getInt32(0)}),
                  count);
  });

  b.when(b.CreateAnd(needsData, b.CreateIsNotNull(b.loadWord(count))), [&] {
    Value *limit = b.CreateUDiv(b.getWord(INT64_MAX), elementBytes);
    b.failIf(b.CreateICmpUGE(b.loadWord(count), limit), Status::TooLarge, error,
             "%s is too large: its size overflows", name);
    b.failIf(b.CreateIsNull(tensor.data), badArgumentStatus, error,
             "the data of %s is null", name);
    Value *address = b.CreatePtrToInt(tensor.data, b.getInt64Ty());
    b.failIf(b.CreateIsNotNull(b.CreateURem(address, elementBytes)),
             badArgumentStatus, error,
             "the data of %s is not aligned to %lld bytes",
             {name, elementBytes});
  });
  b.CreateRet(b.getStatus(Status::Success));
  return b.getFunction();
}

//===----------------------------------------------------------------------===//
// Overlap
//===----------------------------------------------------------------------===//

namespace {
/// Bytes that certainly belong to a tensor: `rows` runs of `run` bytes, which
/// lie `pitch` apart. An empty tensor has a `run` of zero.
struct Footprint {
  Value *name, *start, *run, *rows, *pitch;
};
} // namespace

static Footprint findFootprint(GlueBuilder &b, Value *tensors, Value *index) {
  Value *zero = b.getWord(0), *one = b.getWord(1);
  Value *pair = b.getWordAddress(tensors, b.CreateShl(index, 1));
  Value *expected = b.loadPointer(pair), *descriptor = b.loadPointer(pair, 1);
  Value *rank = b.loadWord(expected, ExpectedRank);
  Value *elementBytes = b.loadWord(expected, ExpectedElementBytes);
  Value *extents = b.getWordAddress(descriptor, b.getWord(DescriptorExtents));

  Value *run = b.createVariable(elementBytes), *rows = b.createVariable(one);
  Value *pitch = b.createVariable(zero);
  auto multiply = [&](Value *variable, Value *factor) {
    b.CreateStore(b.CreateMul(b.loadWord(variable), factor), variable);
  };
  b.forEach(zero, rank, [&](Value *depth) {
    Value *dim = b.CreateSub(b.CreateSub(rank, one), depth);
    Value *extent = b.loadWord(extents, dim);
    Value *step =
        b.CreateMul(b.loadWord(extents, b.CreateAdd(rank, dim)), elementBytes);
    Value *isOneRow = b.CreateICmpEQ(b.loadWord(rows), one);
    Value *extendsRun = b.CreateOr(
        b.CreateIsNull(extent),
        b.CreateAnd(isOneRow, b.CreateICmpEQ(step, b.loadWord(run))));
    b.when(extendsRun, [&] { multiply(run, extent); });
    b.when(b.CreateNot(extendsRun), [&] {
      b.when(isOneRow, [&] { b.CreateStore(step, pitch); });
      Value *plane = b.CreateMul(b.loadWord(rows), b.loadWord(pitch));
      b.when(b.CreateICmpEQ(step, plane), [&] { multiply(rows, extent); });
    });
  });

  // Rows that go backwards cover the same bytes from the other end.
  Value *span =
      b.CreateMul(b.CreateSub(b.loadWord(rows), one), b.loadWord(pitch));
  return {b.loadPointer(expected, ExpectedName),
          b.CreateAdd(b.loadWord(descriptor, DescriptorData),
                      b.createMin(span, zero)),
          b.loadWord(run), b.loadWord(rows),
          b.createMax(b.loadWord(pitch), b.CreateNeg(b.loadWord(pitch)))};
}

/// Whether the first row of `other` meets a row of `tensor`. Under one pitch,
/// its further rows count as rows before the first of `tensor`.
static Value *meets(GlueBuilder &b, const Footprint &tensor,
                    const Footprint &other) {
  Value *zero = b.getWord(0), *one = b.getWord(1);
  Value *distance = b.CreateSub(other.start, tensor.start);
  Value *pitch = b.createMax(tensor.pitch, one);
  Value *firstRow = b.CreateSelect(b.CreateICmpEQ(other.pitch, pitch),
                                   b.CreateSub(one, other.rows), zero);
  // The first row that ends behind the start of `other`.
  Value *gap = b.CreateSub(b.CreateSub(distance, tensor.run),
                           b.CreateMul(firstRow, pitch));
  Value *row = b.CreateAdd(
      firstRow, b.CreateSelect(b.CreateIsNeg(gap), zero,
                               b.CreateAdd(b.CreateSDiv(gap, pitch), one)));
  return b.CreateAnd(
      {b.CreateIsNotNull(tensor.run), b.CreateIsNotNull(other.run),
       b.CreateICmpSLT(row, tensor.rows),
       b.CreateOr(b.CreateIsNotNull(tensor.pitch), b.CreateICmpSLE(row, zero)),
       b.CreateICmpSLT(b.CreateMul(row, pitch),
                       b.CreateAdd(distance, other.run))});
}

Function *defineCheckOverlap(llvm::Module &module) {
  GlueBuilder b(module, "weft.overlap", "ipwwp");
  b.getFunction()->addFnAttr(llvm::Attribute::NoInline);
  Value *tensors = b.getArgument(0), *error = b.getArgument(3);
  b.forEach(b.getArgument(1), b.getArgument(2), [&](Value *position) {
    Footprint output = findFootprint(b, tensors, position);
    b.failIf(b.CreateAnd(b.CreateICmpSGT(output.rows, b.getWord(1)),
                         b.CreateICmpULT(output.pitch, output.run)),
             badArgumentStatus, error, "the rows of %s overlap", output.name);
    b.forEach(b.getWord(0), position, [&](Value *earlier) {
      Footprint other = findFootprint(b, tensors, earlier);
      Value *forwards = meets(b, output, other);
      b.failIf(b.CreateOr(forwards, meets(b, other, output)), badArgumentStatus,
               error, "%s overlaps %s", {output.name, other.name});
    });
  });
  b.CreateRet(b.getStatus(Status::Success));
  return b.getFunction();
}

} // namespace mlir::weft::glue
