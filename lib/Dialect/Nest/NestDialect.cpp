//===- NestDialect.cpp - The nest dialect and its attributes --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Nest/NestOps.h"

#include "Runtime/Runtime.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/Format.h"

using namespace mlir;
using namespace mlir::weft::nest;

#include "Dialect/Nest/NestDialect.cpp.inc"
#include "Dialect/Nest/NestEnums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "Dialect/Nest/NestAttrs.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "Dialect/Nest/NestTypes.cpp.inc"

void NestDialect::initialize() {
  addAttributes<FailureAttr, RoleAttr>();
  addTypes<BufferType>();
  addOperations<
#define GET_OP_LIST
#include "Dialect/Nest/NestOps.cpp.inc"
      >();
}

template <typename T>
static bool isArrayOf(Attribute attr) {
  auto array = dyn_cast<ArrayAttr>(attr);
  return array && llvm::all_of(array, llvm::IsaPred<T>);
}

LogicalResult NestDialect::verifyOperationAttribute(Operation *op,
                                                    NamedAttribute attr) {
  StringAttr name = attr.getName();
  Attribute value = attr.getValue();
  bool namesRows = name == getCountersAttrHelper().getName() ||
                   name == getProfileAttrHelper().getName() ||
                   name == getTraceAttrHelper().getName();
  if ((namesRows && isArrayOf<StringAttr>(value)) ||
      (name == getFailuresAttrHelper().getName() &&
       isArrayOf<FailureAttr>(value)) ||
      (name == getLastingAttrHelper().getName() && isa<UnitAttr>(value)) ||
      ((name == getOverrunAttrHelper().getName() ||
        name == getCopyOfAttrHelper().getName() ||
        name == getStateAttrHelper().getName()) &&
       isa<IntegerAttr>(value)))
    return success();
  return op->emitOpError("has an unknown or malformed attribute ") << name;
}

LogicalResult NestDialect::verifyRegionArgAttribute(Operation *op, unsigned,
                                                    unsigned position,
                                                    NamedAttribute attr) {
  StringAttr name = attr.getName();
  Attribute value = attr.getValue();
  auto range = dyn_cast<DenseI64ArrayAttr>(value);
  if ((name == getRoleAttrHelper().getName() && isa<RoleAttr>(value)) ||
      (name == getWrittenAttrHelper().getName() && isa<UnitAttr>(value)) ||
      (name == getRangeAttrHelper().getName() && range && range.size() == 2))
    return success();
  return op->emitOpError("has an unknown or malformed attribute ")
         << name << " on argument " << position;
}

std::string FailureAttr::format(ArrayRef<int64_t> numbers) const {
  std::string text;
  for (auto [position, piece] :
       llvm::enumerate(getMessage().getAsValueRange<StringAttr>())) {
    if (position > 0 && position <= numbers.size()) {
      int64_t number = numbers[position - 1];
      int digits = text.empty() ? 0 : weftGetMarkedDigits(text.back());
      if (digits)
        text.pop_back();
      llvm::raw_string_ostream os(text);
      if (digits)
        os << llvm::format("%.*g", digits, llvm::bit_cast<double>(number));
      else
        os << number;
    }
    text += piece;
  }
  return text;
}

void FailureAttr::emit(ArrayRef<int64_t> numbers) const {
  InFlightDiagnostic error = mlir::emitError(getLoc(), format(numbers));
  if (NameLoc note = getNote())
    error.attachNote(note.getChildLoc()) << note.getName().getValue();
}
