//===- NestBase.td - The nest dialect and its attributes ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_DIALECT_NEST_NESTBASE_TD
#define WEFT_DIALECT_NEST_NESTBASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def Nest_Dialect : Dialect {
  let name = "nest";
  let cppNamespace = "::mlir::weft::nest";
  let summary = "Internal: a schedule's loops and storage";
  let description = [{
    What a graph and its schedule become on the way to upstream dialects. The
    dialect is internal: it may change in any release.

    Ranges are half-open. A *condition* of type `index` holds where it is not
    negative.

    | Attribute | On | Meaning |
    | --- | --- | --- |
    | `nest.role` | An argument | What the caller of an entry passes. In a kernel, `output` marks a buffer that nothing reads before the run ends. |
    | `nest.written` | A kernel's argument | The kernel may write this buffer. |
    | `nest.range` | A kernel's argument | The least and the greatest value of this index. |
    | `nest.overrun` | An access | In a `round_up` loop, this many lanes may run unmasked. |
    | `nest.lasting` | A `memref.alloc` | It was a `nest.alloc` in `lasting` memory. |
    | `nest.state` | A lasting allocation | Each value of this argument, the state, gets a block of its own. |
    | `nest.counters` | An entry | The stage or update of each row of its `counters`. |
    | `nest.profile` | An entry | The stage or update of each row of its profile. |
    | `nest.trace` | An entry | The stage or update of each number in its trace. |
    | `nest.failures` | A module | The `#nest.failure` of each check. |
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect",
    "::mlir::arith::ArithDialect",
    "::mlir::func::FuncDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
  let discardableAttrs = (ins "::mlir::weft::nest::RoleAttr":$role,
                              "::mlir::UnitAttr":$written,
                              "::mlir::DenseI64ArrayAttr":$range,
                              "::mlir::IntegerAttr":$overrun,
                              "::mlir::UnitAttr":$lasting,
                              "::mlir::IntegerAttr":$state,
                              "::mlir::IntegerAttr":$copy_of,
                              "::mlir::ArrayAttr":$counters,
                              "::mlir::ArrayAttr":$profile,
                              "::mlir::ArrayAttr":$trace,
                              "::mlir::ArrayAttr":$failures);
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
}

class Nest_Enum<string name, string summary, list<I32EnumAttrCase> cases>
    : I32EnumAttr<name, summary, cases> {
  let cppNamespace = "::mlir::weft::nest";
}

def Nest_LoopKind : Nest_Enum<"LoopKind", "how a loop runs", [
  I32EnumAttrCase<"Serial", 0, "serial">,
  I32EnumAttrCase<"Parallel", 1, "parallel">,
  I32EnumAttrCase<"Vector", 2, "vector">,
  I32EnumAttrCase<"Unrolled", 3, "unrolled">,
  I32EnumAttrCase<"Blocks", 4, "gpu_blocks">,
  I32EnumAttrCase<"Threads", 5, "gpu_threads">,
  I32EnumAttrCase<"Cores", 6, "tensor_cores">
]>;

def Nest_Memory : Nest_Enum<"Memory", "where storage is allocated", [
  I32EnumAttrCase<"Stack", 0, "stack">,
  I32EnumAttrCase<"Heap", 1, "heap">,
  I32EnumAttrCase<"Registers", 2, "registers">,
  I32EnumAttrCase<"Shared", 3, "shared">,
  I32EnumAttrCase<"Lasting", 4, "lasting">
]>;

def Nest_Role : Nest_Enum<"Role", "what an argument is for", [
  I32EnumAttrCase<"Feed", 0, "feed">,
  I32EnumAttrCase<"Output", 1, "output">,
  I32EnumAttrCase<"State", 2, "state">,
  I32EnumAttrCase<"Extents", 3, "extents">,
  I32EnumAttrCase<"Counters", 4, "counters">,
  I32EnumAttrCase<"Failures", 5, "failures">,
  I32EnumAttrCase<"Frames", 6, "frames">
]> {
  let genSpecializedAttr = 0;
}

def Nest_RoleAttr : EnumAttr<Nest_Dialect, Nest_Role, "role"> {
  let assemblyFormat = "`<` $value `>`";
}

def Nest_FailureAttr : AttrDef<Nest_Dialect, "Failure"> {
  let mnemonic = "failure";
  let summary = "How to report a check that failed";
  let description = [{
    The numbers of the failure record go between the strings of `message`. The
    note is a name location: its text, and what it points at. After a string
    that ends in a mark of `Runtime.h`, the number holds the bits of an `f64`.
  }];
  let parameters = (ins "int32_t":$status,
                        "::mlir::LocationAttr":$loc,
                        "::mlir::ArrayAttr":$message,
                        OptionalParameter<"::mlir::NameLoc">:$note);
  let assemblyFormat = "`<` $status `,` $loc `,` $message (`,` $note^)? `>`";
  let extraClassDeclaration = [{
    std::string format(ArrayRef<int64_t> numbers) const;

    /// Reports the error and its note.
    void emit(ArrayRef<int64_t> numbers) const;
  }];
}

def Nest_BufferType : TypeDef<Nest_Dialect, "Buffer"> {
  let mnemonic = "buffer";
  let summary = "A stage's values, addressed by the stage's coordinates";
  let description = [{
    `!nest.buffer<2, f32, i32>` has two dimensions, and a pair at each point.
  }];
  let parameters = (ins "unsigned":$rank,
                        ArrayRefParameter<"::mlir::Type">:$valueTypes);
  let assemblyFormat = "`<` $rank `,` $valueTypes `>`";
}

#endif // WEFT_DIALECT_NEST_NESTBASE_TD
