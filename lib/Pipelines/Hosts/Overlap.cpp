//===- Overlap.cpp - Test whether memrefs share memory --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Parts.h"

#include "Transforms/Utils/Buffers.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::weft;

using Predicate = arith::CmpIPredicate;

namespace {
/// Where a memref lies. Addresses and strides count bytes.
struct Layout {
  Value begin, end, element;
  SmallVector<Value> extents, strides;
};

class Tester {
public:
  explicit Tester(ImplicitLocOpBuilder &builder) : b(builder) {}

  void requireNoRepeats(Value memref);
  void requireApart(Value first, Value second);

  /// Null while nothing is required.
  Value all;

private:
  template <typename OpT>
  Value make(Value lhs, Value rhs) {
    return b.createOrFold<OpT>(lhs, rhs);
  }
  Value compare(Predicate predicate, Value lhs, Value rhs) {
    return b.createOrFold<arith::CmpIOp>(predicate, lhs, rhs);
  }
  Value get(int64_t value) { return arith::ConstantIndexOp::create(b, value); }
  void require(Value condition) {
    all = all ? make<arith::AndIOp>(all, condition) : condition;
  }
  Layout getLayout(Value memref);
  Value areSideBySide(const Layout &left, const Layout &right);

  ImplicitLocOpBuilder &b;
  DenseMap<Value, Layout> layouts;
};
} // namespace

Layout Tester::getLayout(Value memref) {
  Layout &layout = layouts[memref];
  if (layout.begin)
    return layout;
  auto metadata = memref::ExtractStridedMetadataOp::create(b, memref);
  layout.element = get(getElementBytes(getElementTypeOrSelf(memref)));
  layout.begin = make<arith::AddIOp>(
      memref::ExtractAlignedPointerAsIndexOp::create(b, memref),
      make<arith::MulIOp>(metadata.getOffset(), layout.element));
  layout.end = make<arith::AddIOp>(layout.begin, layout.element);
  for (auto [extent, step] :
       llvm::zip(metadata.getSizes(), metadata.getStrides())) {
    Value stride = make<arith::MulIOp>(step, layout.element);
    Value span =
        make<arith::MulIOp>(make<arith::SubIOp>(extent, get(1)), stride);
    layout.begin =
        make<arith::AddIOp>(layout.begin, make<arith::MinSIOp>(span, get(0)));
    layout.end =
        make<arith::AddIOp>(layout.end, make<arith::MaxSIOp>(span, get(0)));
    layout.extents.push_back(extent);
    layout.strides.push_back(
        make<arith::MaxSIOp>(stride, make<arith::SubIOp>(get(0), stride)));
  }
  return layout;
}

/// Of any two dimensions, one must fit within a step of the other.
void Tester::requireNoRepeats(Value memref) {
  Layout layout = getLayout(memref);
  auto isSingle = [&](size_t dim) {
    return compare(Predicate::sle, layout.extents[dim], get(1));
  };
  auto fits = [&](size_t inner, size_t outer) {
    Value length =
        make<arith::MulIOp>(layout.extents[inner], layout.strides[inner]);
    return make<arith::OrIOp>(isSingle(inner), compare(Predicate::sle, length,
                                                       layout.strides[outer]));
  };
  for (size_t dim : llvm::seq(layout.extents.size())) {
    require(make<arith::OrIOp>(
        isSingle(dim), compare(Predicate::ne, layout.strides[dim], get(0))));
    for (size_t other : llvm::seq(dim)) {
      Value isInner = fits(dim, other);
      require(make<arith::OrIOp>(isInner, fits(other, dim)));
    }
  }
}

/// Whether two blocks of one matrix have no column in common.
Value Tester::areSideBySide(const Layout &left, const Layout &right) {
  Value pitch = make<arith::MaxSIOp>(left.strides[0], get(1));
  Value shift =
      make<arith::RemSIOp>(make<arith::SubIOp>(right.begin, left.begin), pitch);
  shift = make<arith::RemSIOp>(make<arith::AddIOp>(shift, pitch), pitch);
  Value leftEnd = make<arith::MulIOp>(left.extents[1], left.strides[1]);
  Value rightEnd = make<arith::AddIOp>(
      shift, make<arith::MulIOp>(right.extents[1], right.strides[1]));
  Value holds = compare(Predicate::eq, pitch, right.strides[0]);
  for (auto [less, more] : {std::pair(leftEnd, shift),
                            {rightEnd, pitch},
                            {left.element, left.strides[1]},
                            {right.element, right.strides[1]}})
    holds = make<arith::AndIOp>(holds, compare(Predicate::sle, less, more));
  return holds;
}

void Tester::requireApart(Value first, Value second) {
  Layout left = getLayout(first), right = getLayout(second);
  Value isBelow = compare(Predicate::ule, left.end, right.begin);
  Value holds = make<arith::OrIOp>(
      isBelow, compare(Predicate::ule, right.end, left.begin));
  if (left.extents.size() == 2 && right.extents.size() == 2)
    holds = make<arith::OrIOp>(holds, areSideBySide(left, right));
  require(holds);
}

/// Whether `fresh` is an allocation that `other` cannot be a view of.
static bool isNewTo(Value fresh, Value other) {
  return isa_and_present<memref::AllocOp, memref::AllocaOp>(
             fresh.getDefiningOp()) &&
         fresh != other &&
         (isa<BlockArgument>(other)
              ? other.getParentBlock()->isEntryBlock() &&
                    isa<func::FuncOp>(other.getParentBlock()->getParentOp())
              : isa<memref::AllocOp, memref::AllocaOp, memref::GetGlobalOp>(
                    other.getDefiningOp()));
}

Value weft::emitAreApart(const Part &part, ValueRange arguments,
                         ImplicitLocOpBuilder &builder) {
  Tester tester(builder);
  DenseSet<Value> done;
  for (auto [result, destination] :
       llvm::zip(part.results, part.destinations)) {
    Value own = arguments[destination->input];
    if (!cast<MemRefType>(own.getType()).getLayout().isIdentity())
      tester.requireNoRepeats(own);
    done.insert(result);
    for (auto [input, other] : llvm::zip(part.inputs, arguments))
      if (isa<MemRefType>(input.getType()) && !done.contains(input) &&
          !isNewTo(getBuffer(result), getBuffer(input)) &&
          !isNewTo(getBuffer(input), getBuffer(result)))
        tester.requireApart(own, other);
  }
  return tester.all;
}
