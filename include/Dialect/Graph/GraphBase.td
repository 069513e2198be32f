//===- GraphBase.td - The graph dialect and its attributes ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_DIALECT_GRAPH_GRAPHBASE_TD
#define WEFT_DIALECT_GRAPH_GRAPHBASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def Graph_Dialect : Dialect {
  let name = "graph";
  let cppNamespace = "::mlir::weft::graph";
  let summary = "What is computed";
  let description = [{
    A graph is a table of named nodes. *Tensor nodes* have a shape, with indices
    from 0. *Stages* are defined at every integer coordinate, and the compiler
    infers which region of them a run needs. Every list of dimensions reads
    outermost first.

    On an op inside a `graph.compute` or an imported function,
    `graph.name = "blur"` names the stage that it becomes, and
    `graph.loops = ["y", "x"]` that stage's loops. On an argument of an imported
    function, `graph.estimate = array<i64: 1080, 1920>` gives its likely shape.

    On a variable, `graph.preset = dense<...>` is its value in a new session or
    state, such as a trained weight. `graph.no_preset = "..."` says why it has
    none, for the error of a run that reads it uninitialized.

    Internal: `graph.copy_of = @n` marks an initializer's own copy of the tensor
    node `@n`. Feeding `@n` feeds the copy too. On a checked read,
    `graph.failure = "..."` replaces the error's text, and `graph.optional` lets
    the least `index` as the first subscript skip the read. On an update,
    `graph.independent = ["lane"]` lists reduction loops whose iterations never
    touch one point, while the loops around them stand still. On an entry,
    `graph.in_place` has for each fetched tensor the position of the feed whose
    memory the caller gives it, or -1. On an op in a body, `graph.decides` says
    whether all copies of its operands must have the same bits.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::math::MathDialect",
    "::mlir::scf::SCFDialect"
  ];
  let discardableAttrs = (ins "::mlir::StringAttr":$name,
                              "::mlir::ArrayAttr":$loops,
                              "::mlir::DenseI64ArrayAttr":$estimate,
                              "::mlir::DenseElementsAttr":$preset,
                              "::mlir::StringAttr":$no_preset,
                              "::mlir::FlatSymbolRefAttr":$copy_of,
                              "::mlir::StringAttr":$failure,
                              "::mlir::UnitAttr":$optional,
                              "::mlir::ArrayAttr":$independent,
                              "::mlir::DenseI64ArrayAttr":$in_place,
                              "::mlir::UnitAttr":$windows,
                              "::mlir::BoolAttr":$decides);
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let useDefaultAttributePrinterParser = 1;
  let extraClassDeclaration = [{
  private:
    void registerAttributes();
  }];
}

class Graph_Attr<string name, string attrMnemonic>
    : AttrDef<Graph_Dialect, name> {
  let mnemonic = attrMnemonic;
}

def Graph_ExtentAtomAttr : Graph_Attr<"ExtentAtom", "atom"> {
  let summary = "A number that is fixed for the length of a run";
  let description = [{
    `dim(@t, k)` is the extent of the tensor node `@t` in dimension `k`.
    `value(@p)` is the value of the rank-0 integer placeholder `@p` (or of the
    alias that replaces it), and has no `dimension`. `max(a, b, ...)` and
    `min(a, b, ...)` have extents as `operands`, and no `node`.

    ```mlir
    #graph.atom<dim(@input, 1)>
    ```
  }];
  let parameters = (ins "::mlir::FlatSymbolRefAttr":$node,
                        "std::optional<unsigned>":$dimension,
                        ArrayRefParameter<"::mlir::Attribute">:$operands,
                        "bool":$isMin);
  let builders = [
    AttrBuilderWithInferredContext<(ins "FlatSymbolRefAttr":$node,
                                        "std::optional<unsigned>":$dimension), [{
      return $_get(node.getContext(), node, dimension, ArrayRef<Attribute>(),
                   false);
    }]>
  ];
  let hasCustomAssemblyFormat = 1;
}

def Graph_ExtentAttr : Graph_Attr<"Extent", "extent"> {
  let summary = "An integer expression over tensor extents and parameters";
  let description = [{
    Built from integers and atoms with `+`, `-`, `*`, `floordiv`, `ceildiv` and
    `mod`. Symbol `i` of `expr` stands for `atoms[i]`.

    ```mlir
    #graph.extent<dim(@input, 1) floordiv 2 + value(@margin)>
    ```
  }];
  let parameters = (ins "::mlir::AffineExpr":$expr,
                        ArrayRefParameter<"ExtentAtomAttr">:$atoms);
  let builders = [
    AttrBuilder<(ins "int64_t":$value), [{
      return $_get($_ctxt, getAffineConstantExpr(value, $_ctxt),
                   ArrayRef<ExtentAtomAttr>());
    }]>,
    AttrBuilderWithInferredContext<(ins "ExtentAtomAttr":$atom), [{
      MLIRContext *context = atom.getContext();
      return $_get(context, getAffineSymbolExpr(0, context),
                   ArrayRef<ExtentAtomAttr>(atom));
    }]>
  ];
  let hasCustomAssemblyFormat = 1;
  let extraClassDeclaration = [{
    /// The value, if the expression is an integer.
    std::optional<int64_t> getConstant() const;

    /// The `dim` and `value` atoms, also those inside a `max` or a `min`.
    SmallVector<ExtentAtomAttr> getLeaves() const;

    /// The value for these values of the leaves, unless it is undefined.
    std::optional<int64_t>
    evaluate(function_ref<int64_t(ExtentAtomAttr)> getValue) const;
  }];
}

def Graph_CommitAttr : Graph_Attr<"Commit", "commit"> {
  let summary = "Internal: the value that a run leaves in a variable";
  let description = [{
    If the run succeeds, `variable` takes the value of the tensor node `value`.

    ```mlir
    #graph.commit<@counter = @bump>
    ```
  }];
  let parameters = (ins "::mlir::FlatSymbolRefAttr":$variable,
                        "::mlir::FlatSymbolRefAttr":$value);
  let assemblyFormat = "`<` $variable `=` $value `>`";
}

def Graph_PadMode : I32EnumAttr<"PadMode", "how a pad extends its tensor", [
    I32EnumAttrCase<"Edge", 0, "edge">,
    I32EnumAttrCase<"Reflect", 1, "reflect">,
    I32EnumAttrCase<"Symmetric", 2, "symmetric">,
    I32EnumAttrCase<"Wrap", 3, "wrap">,
    I32EnumAttrCase<"Constant", 4, "constant">]> {
  let cppNamespace = "::mlir::weft::graph";
}

def Graph_ExtentArrayAttr
    : TypedArrayAttrBase<Graph_ExtentAttr, "array of extents">;

def Graph_CommitArrayAttr
    : TypedArrayAttrBase<Graph_CommitAttr, "array of commits">;

def Graph_LoopNameAttr : StringBasedAttr<
    And<[StrAttr.predicate,
         CPred<"::mlir::weft::graph::isLoopName("
               "::llvm::cast<::mlir::StringAttr>($_self))">]>,
    "loop name">;

def Graph_LoopNameArrayAttr
    : TypedArrayAttrBase<Graph_LoopNameAttr, "array of loop names">;

def Graph_TensorTypeAttr : TypeAttrOf<AnyRankedTensor>;

#endif // WEFT_DIALECT_GRAPH_GRAPHBASE_TD
