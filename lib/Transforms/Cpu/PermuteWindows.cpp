//===- PermuteWindows.cpp - Lookups in registers --------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// LLVM has no generic shuffle with variable indices, so this uses x86's. Each
// takes the index modulo the size of its registers; the index's higher bits
// then select among the results.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Cpu/Passes.h"

#include "Support/Processor.h"
#include "Transforms/Utils/Shuffles.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::weft {
#define GEN_PASS_DEF_PERMUTEWINDOWSPASS
#include "Transforms/Cpu/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

namespace {
/// An intrinsic that picks integers from one or two registers.
struct Permute {
  StringRef name;
  int64_t numSources;
  /// With more of them in a row, a gather is faster.
  int64_t maxRepeats;
};
} // namespace

static std::optional<Permute> findPermute(const Processor &processor,
                                          unsigned bits, int64_t size) {
  if (processor.getVectorBits() == 256 && bits == 32)
    return Permute{"llvm.x86.avx2.permd", 1, 4};
  if (processor.getVectorBits() != 512 ||
      (bits == 8 && !processor.has("avx512vbmi")))
    return std::nullopt;
  static constexpr StringLiteral names[][2] = {
      {"llvm.x86.avx512.permvar.qi.512", "llvm.x86.avx512.vpermi2var.qi.512"},
      {"llvm.x86.avx512.permvar.hi.512", "llvm.x86.avx512.vpermi2var.hi.512"},
      {"llvm.x86.avx512.permvar.si.512", "llvm.x86.avx512.vpermi2var.d.512"},
      {"llvm.x86.avx512.permvar.di.512", "llvm.x86.avx512.vpermi2var.q.512"}};
  int64_t numSources = size * bits <= 512 ? 1 : 2;
  // An index has as many bits as an element.
  int64_t maxRepeats = bits == 8 ? 2 : bits == 64 ? 4 : 8;
  return Permute{names[llvm::Log2_32(bits / 8)][numSources - 1], numSources,
                 maxRepeats};
}

/// A constant bound on the size of the row that `gather` reads from its start.
static std::optional<int64_t> getWindowSize(vector::GatherOp gather) {
  auto type = dyn_cast<MemRefType>(gather.getBase().getType());
  if (!type || type.getRank() != 1 || gather.getVectorType().getRank() != 1 ||
      !isZeroInteger(gather.getOffsets().front()))
    return std::nullopt;
  if (type.hasStaticShape())
    return type.getNumElements();
  auto view = gather.getBase().getDefiningOp<memref::ReinterpretCastOp>();
  auto limit = view && !view.getSizes().empty()
                   ? view.getSizes().front().getDefiningOp<arith::MinSIOp>()
                   : nullptr;
  return limit ? getConstantIntValue(limit.getRhs()) : std::nullopt;
}

/// Loads `count` registers of type `integers`, with zeros past the row's end.
static SmallVector<Value> loadWindow(ImplicitLocOpBuilder &builder, Value row,
                                     VectorType integers, int64_t count) {
  VectorType type = integers.clone(getElementTypeOrSelf(row));
  int64_t lanes = type.getNumElements();
  Value size = builder.createOrFold<memref::DimOp>(row, 0);
  Value zeros = arith::ConstantOp::create(builder, builder.getZeroAttr(type));
  SmallVector<Value> registers;
  for (int64_t index : llvm::seq(count)) {
    Value start = arith::ConstantIndexOp::create(builder, index * lanes);
    Value left = builder.createOrFold<arith::SubIOp>(size, start);
    Value mask = vector::CreateMaskOp::create(
        builder, type.clone(builder.getI1Type()), left);
    Value values =
        vector::MaskedLoadOp::create(builder, type, row, start, mask, zeros);
    registers.push_back(
        builder.createOrFold<arith::BitcastOp>(integers, values));
  }
  return registers;
}

/// Picks a register's worth of `indices` from the concatenated `registers`.
static Value lookUp(ImplicitLocOpBuilder &builder, const Permute &permute,
                    ArrayRef<Value> registers, Value indices) {
  auto type = cast<VectorType>(indices.getType());
  SmallVector<Value> results;
  for (; !registers.empty();
       registers = registers.drop_front(permute.numSources)) {
    SmallVector<Value> operands = {registers[0], indices};
    if (permute.numSources == 2)
      operands.push_back(registers[1]);
    results.push_back(
        LLVM::CallIntrinsicOp::create(
            builder, type, builder.getStringAttr(permute.name), operands)
            .getResult(0));
  }

  auto splat = [&](int64_t value) -> Value {
    return arith::ConstantOp::create(
        builder, DenseElementsAttr::get(
                     type, APInt(type.getElementTypeBitWidth(), value)));
  };
  for (int64_t bit = type.getNumElements() * permute.numSources;
       results.size() > 1; bit *= 2) {
    Value isSet = arith::CmpIOp::create(
        builder, arith::CmpIPredicate::ne,
        arith::AndIOp::create(builder, indices, splat(bit)), splat(0));
    SmallVector<Value> halved;
    for (size_t i = 0; i < results.size(); i += 2)
      halved.push_back(i + 1 == results.size()
                           ? results[i]
                           : arith::SelectOp::create(
                                 builder, isSet, results[i + 1], results[i]));
    results = std::move(halved);
  }
  return results.front();
}

static void permuteWindow(vector::GatherOp gather, const Processor &processor) {
  VectorType type = gather.getVectorType();
  std::optional<int64_t> size = getWindowSize(gather);
  if (!size || *size < 1 || !type.getElementType().isIntOrFloat() ||
      !gather.getIndexVectorType().getElementType().isInteger(32))
    return;
  unsigned bits = type.getElementTypeBitWidth();
  std::optional<Permute> permute = llvm::is_contained({8U, 16U, 32U, 64U}, bits)
                                       ? findPermute(processor, bits, *size)
                                       : std::nullopt;
  int64_t lanes = processor.getVectorBits() / bits;
  int64_t repeats =
      permute ? llvm::divideCeilSigned(*size, lanes * permute->numSources) : 0;
  // A gather's cost grows with its lanes, and a permute's does not.
  int64_t count = type.getNumElements();
  if (!permute || repeats > std::min(permute->maxRepeats, count / 2))
    return;

  ImplicitLocOpBuilder builder(gather.getLoc(), gather);
  auto integers = VectorType::get(lanes, builder.getIntegerType(bits));
  SmallVector<Value> registers = loadWindow(builder, gather.getBase(), integers,
                                            repeats * permute->numSources);
  VectorType indexType = type.clone(integers.getElementType());
  Value indices = gather.getIndices();
  if (bits < 32)
    indices = arith::TruncIOp::create(builder, indexType, indices);
  if (bits > 32)
    indices = arith::ExtUIOp::create(builder, indexType, indices);

  SmallVector<Value> parts;
  for (int64_t first = 0; first < count; first += lanes) {
    auto picks =
        llvm::to_vector(llvm::seq(first, std::min(first + lanes, count)));
    picks.resize(lanes, -1);
    parts.push_back(lookUp(builder, *permute, registers,
                           rearrange(builder, indices, picks)));
  }
  Value values = builder.createOrFold<arith::BitcastOp>(
      type, slice(builder, concatenate(builder, parts), 0, count));
  gather.replaceAllUsesWith(builder.createOrFold<arith::SelectOp>(
      gather.getMask(), values, gather.getPassThru()));
  gather.erase();
}

namespace {
struct PermuteWindowsPass final
    : weft::impl::PermuteWindowsPassBase<PermuteWindowsPass> {
  void runOnOperation() override {
    FailureOr<Processor> processor = Processor::of(getOperation());
    if (failed(processor))
      return signalPassFailure();
    getOperation()->walk(
        [&](vector::GatherOp gather) { permuteWindow(gather, *processor); });
  }
};
} // namespace
