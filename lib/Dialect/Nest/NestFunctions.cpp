//===- NestFunctions.cpp - Entries, kernels and calls ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Nest/NestOps.h"

#include "mlir/Interfaces/FunctionImplementation.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::nest;

LogicalResult
nest::forEachFunction(Operation *root,
                      function_ref<LogicalResult(FunctionOpInterface)> visit) {
  if (isa<EntryOp, KernelOp>(root))
    return visit(cast<FunctionOpInterface>(root));
  for (Region &region : root->getRegions())
    for (Operation &op : region.getOps())
      if (isa<EntryOp, KernelOp>(op) &&
          failed(visit(cast<FunctionOpInterface>(op))))
        return failure();
  return success();
}

std::optional<Role> nest::getRole(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument)
    return std::nullopt;
  auto function =
      dyn_cast<FunctionOpInterface>(argument.getOwner()->getParentOp());
  if (!function)
    return std::nullopt;
  auto role = function.getArgAttrOfType<RoleAttr>(
      argument.getArgNumber(), NestDialect::RoleAttrHelper::getNameStr());
  return role ? std::optional(role.getValue()) : std::nullopt;
}

template <typename OpT>
static ParseResult parseFunction(OpAsmParser &parser, OperationState &state) {
  auto buildType = [](Builder &builder, ArrayRef<Type> inputs,
                      ArrayRef<Type> results,
                      function_interface_impl::VariadicFlag, std::string &) {
    return builder.getFunctionType(inputs, results);
  };
  return function_interface_impl::parseFunctionOp(
      parser, state, /*allowVariadic=*/false,
      OpT::getFunctionTypeAttrName(state.name), buildType,
      OpT::getArgAttrsAttrName(state.name),
      OpT::getResAttrsAttrName(state.name));
}

template <typename OpT>
static void printFunction(OpAsmPrinter &printer, OpT op) {
  function_interface_impl::printFunctionOp(
      printer, op, /*isVariadic=*/false, op.getFunctionTypeAttrName(),
      op.getArgAttrsAttrName(), op.getResAttrsAttrName());
}

template <typename OpT>
static LogicalResult verifyNoResults(OpT op) {
  if (op.getFunctionType().getNumResults() != 0)
    return op.emitOpError("cannot have results");
  return success();
}

//===----------------------------------------------------------------------===//
// Entries
//===----------------------------------------------------------------------===//

ParseResult EntryOp::parse(OpAsmParser &parser, OperationState &state) {
  return parseFunction<EntryOp>(parser, state);
}

void EntryOp::print(OpAsmPrinter &printer) { printFunction(printer, *this); }

LogicalResult EntryOp::verify() { return verifyNoResults(*this); }

BlockArgument EntryOp::findArgument(Role role) {
  for (BlockArgument argument : llvm::reverse(getArguments()))
    if (getRole(argument) == role)
      return argument;
  return nullptr;
}

void EntryOp::appendArguments(TypeRange types, Role role) {
  Builder builder(getContext());
  DictionaryAttr attrs = builder.getDictionaryAttr(
      builder.getNamedAttr(NestDialect::RoleAttrHelper::getNameStr(),
                           builder.getAttr<RoleAttr>(role)));
  // A `FunctionType` can take any argument, so this cannot fail.
  std::ignore =
      insertArguments(SmallVector<unsigned>(types.size(), getNumArguments()),
                      types, SmallVector<DictionaryAttr>(types.size(), attrs),
                      SmallVector<Location>(types.size(), getLoc()));
}

//===----------------------------------------------------------------------===//
// Kernels
//===----------------------------------------------------------------------===//

ParseResult KernelOp::parse(OpAsmParser &parser, OperationState &state) {
  return parseFunction<KernelOp>(parser, state);
}

void KernelOp::print(OpAsmPrinter &printer) { printFunction(printer, *this); }

LogicalResult KernelOp::verify() { return verifyNoResults(*this); }

bool KernelOp::isWritten(unsigned position) {
  return bool(
      getArgAttr(position, NestDialect::WrittenAttrHelper::getNameStr()));
}

LogicalResult CallOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto kernel =
      symbols.lookupNearestSymbolFrom<KernelOp>(*this, getKernelAttr());
  if (!kernel)
    return emitOpError("names no kernel");
  if (!llvm::equal(getOperandTypes(), kernel.getArgumentTypes()))
    return emitOpError("does not pass the types that the kernel takes");
  unsigned firstWritten = getNumOperands() - getWrites().size();
  for (unsigned position : llvm::seq(getNumOperands()))
    if (kernel.isWritten(position) != (position >= firstWritten))
      return emitOpError("and its kernel disagree on whether argument ")
             << position << " is written";
  return success();
}
