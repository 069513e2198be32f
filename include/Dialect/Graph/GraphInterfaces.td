//===- GraphInterfaces.td - What several nodes share ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_DIALECT_GRAPH_GRAPHINTERFACES_TD
#define WEFT_DIALECT_GRAPH_GRAPHINTERFACES_TD

include "mlir/IR/OpBase.td"

def Graph_DefinitionOpInterface : OpInterface<"DefinitionOpInterface"> {
  let cppNamespace = "::mlir::weft::graph";
  let description = [{
    A stage or an update: a body that runs in a nest of named loops. The body's
    arguments are the pure variables, then the reduction variables.
  }];
  let methods = [
    InterfaceMethod<"The node's name.", "::mlir::StringAttr", "getSymNameAttr">,
    InterfaceMethod<"The body.", "::mlir::Block *", "getBody">,
    InterfaceMethod<"One string for each argument of the body.",
                    "::mlir::ArrayAttr", "getLoopNames">,
    InterfaceMethod<"How many of the body's arguments are pure.", "unsigned",
                    "getNumPureVariables">
  ];
  let extraSharedClassDeclaration = [{
    ::mlir::Block::BlockArgListType getPureVariables() {
      return $_op.getBody()->getArguments().take_front(
          $_op.getNumPureVariables());
    }
    ::mlir::Block::BlockArgListType getReductionVariables() {
      return $_op.getBody()->getArguments().drop_front(
          $_op.getNumPureVariables());
    }
  }];
}

def Graph_AssignOpInterface : OpInterface<"AssignOpInterface"> {
  let cppNamespace = "::mlir::weft::graph";
  let description = [{
    A node that changes a variable.
  }];
  let methods = [
    InterfaceMethod<"The node's name.", "::mlir::StringAttr", "getSymNameAttr">,
    InterfaceMethod<"The variable that changes.", "::mlir::FlatSymbolRefAttr",
                    "getVariableAttr">,
    InterfaceMethod<"The tensor node that is assigned, added or subtracted.",
                    "::mlir::FlatSymbolRefAttr", "getValueAttr">
  ];
}

#endif // WEFT_DIALECT_GRAPH_GRAPHINTERFACES_TD
