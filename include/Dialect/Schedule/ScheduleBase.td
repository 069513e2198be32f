//===- ScheduleBase.td - The schedule dialect and its attributes ----------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_DIALECT_SCHEDULE_SCHEDULEBASE_TD
#define WEFT_DIALECT_SCHEDULE_SCHEDULEBASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def Schedule_Dialect : Dialect {
  let name = "schedule";
  let cppNamespace = "::mlir::weft::schedule";
  let summary = "How a graph is computed";
  let description = [{
    A schedule orders loops, and says where each stage is computed and stored.
    It changes the speed of a graph, never its results. Every list of loops
    reads outermost first.

    The verifiers check only what an op shows by itself. Names are resolved, and
    legality is judged, once a schedule is selected.
  }];
  let dependentDialects = ["::mlir::weft::graph::GraphDialect"];
  let useDefaultAttributePrinterParser = 1;
}

class Schedule_Enum<string name, string summary, list<I32EnumAttrCase> cases>
    : I32EnumAttr<name, summary, cases> {
  let cppNamespace = "::mlir::weft::schedule";
}

def Schedule_Tail : Schedule_Enum<"Tail", "how a split ends", [
  I32EnumAttrCase<"Guard", 0, "guard">,
  I32EnumAttrCase<"Shift", 1, "shift">,
  I32EnumAttrCase<"RoundUp", 2, "round_up">
]>;

def Schedule_Alignment : Schedule_Enum<"Alignment", "how fused loops line up", [
  I32EnumAttrCase<"None", 0, "none">,
  I32EnumAttrCase<"Start", 1, "start">,
  I32EnumAttrCase<"End", 2, "end">
]>;

def Schedule_Memory : Schedule_Enum<"Memory", "where storage is allocated", [
  I32EnumAttrCase<"Stack", 0, "stack">,
  I32EnumAttrCase<"Heap", 1, "heap">,
  I32EnumAttrCase<"Registers", 2, "registers">
]>;

def Schedule_Comparison : Schedule_Enum<"Comparison", "a signed comparison", [
  I32EnumAttrCase<"Equal", 0, "eq">,
  I32EnumAttrCase<"NotEqual", 1, "ne">,
  I32EnumAttrCase<"Less", 2, "lt">,
  I32EnumAttrCase<"LessEqual", 3, "le">,
  I32EnumAttrCase<"Greater", 4, "gt">,
  I32EnumAttrCase<"GreaterEqual", 5, "ge">
]>;

class Schedule_Attr<string name, string attrMnemonic>
    : AttrDef<Schedule_Dialect, name> {
  let mnemonic = attrMnemonic;
}

def Schedule_FactorAttr : Schedule_Attr<"Factor", "factor"> {
  let summary = "An integer from 1 to 2^30, or `native`";
  let description = [{
    `native` is the target's number of vector lanes for the stage's first result
    type, and has no `value`.

    ```mlir
    #schedule.factor<native>
    ```
  }];
  let parameters = (ins "std::optional<int64_t>":$value);
  let hasCustomAssemblyFormat = 1;
  let extraClassDeclaration = [{
    static constexpr int64_t maxValue = int64_t{1} << 30;

    static FactorAttr getNative(MLIRContext *context) {
      return get(context, std::nullopt);
    }
    bool isNative() const { return !getValue(); }
    int64_t resolve(int64_t nativeLanes) const {
      return getValue().value_or(nativeLanes);
    }
  }];
}

def Schedule_ConditionAttr : Schedule_Attr<"Condition", "condition"> {
  let summary = "A comparison of two extents";
  let description = [{
    ```mlir
    #schedule.condition<<dim(@input, 1)> ge <16>>
    ```
  }];
  let parameters = (ins "::mlir::weft::graph::ExtentAttr":$lhs,
                        EnumParameter<Schedule_Comparison>:$comparison,
                        "::mlir::weft::graph::ExtentAttr":$rhs);
  let assemblyFormat = "`<` $lhs $comparison $rhs `>`";
}

def Schedule_FactorArrayAttr
    : TypedArrayAttrBase<Schedule_FactorAttr, "array of factors">;

def Schedule_ConditionArrayAttr
    : TypedArrayAttrBase<Schedule_ConditionAttr, "array of conditions">;

#endif // WEFT_DIALECT_SCHEDULE_SCHEDULEBASE_TD
