//===- GraphInterfaces.td - What several nodes share ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_DIALECT_GRAPH_GRAPHINTERFACES_TD
#define WEFT_DIALECT_GRAPH_GRAPHINTERFACES_TD

include "mlir/IR/OpBase.td"

def Graph_TensorOpInterface : OpInterface<"TensorOpInterface"> {
  let cppNamespace = "::mlir::weft::graph";
  let description = [{
    A node whose value has a shape, and so can be fed and fetched.
  }];
  let methods = [
    InterfaceMethod<"The value's type, which may be that of another node.",
                    "::mlir::Type", "getTensorType",
                    (ins "const ::mlir::weft::graph::Nodes &":$nodes)>
  ];
}

def Graph_OrderedOpInterface : OpInterface<"OrderedOpInterface"> {
  let cppNamespace = "::mlir::weft::graph";
  let description = [{
    A node that can be made to run after others.
  }];
  let methods = [
    InterfaceMethod<"Those others, or null.", "::mlir::ArrayAttr",
                    "getAfterAttr">,
    InterfaceMethod<"Replaces them.", "void", "setAfterAttr",
                    (ins "::mlir::ArrayAttr":$after)>
  ];
}

def Graph_TupleOpInterface : OpInterface<"TupleOpInterface"> {
  let cppNamespace = "::mlir::weft::graph";
  let description = [{
    A node with several results, which `graph.result` names.
  }];
  let methods = [
    InterfaceMethod<"Their types.", "::mlir::ArrayAttr", "getValueTypes">
  ];
  let extraSharedClassDeclaration = [{
    ::mlir::RankedTensorType getValueType(unsigned position) {
      return ::llvm::cast<::mlir::RankedTensorType>(
          ::llvm::cast<::mlir::TypeAttr>($_op.getValueTypes()[position])
              .getValue());
    }
  }];
}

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
