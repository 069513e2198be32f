//===- CFunctions.cpp - A library's C interface ---------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CFunctions.h"
#include "CodeGen/Compile.h"
#include "GlueBuilder.h"
#include "Runtime/Library.h"

namespace mlir::weft::glue {

namespace {
class InterfaceBuilder {
public:
  explicit InterfaceBuilder(const Variants &variants)
      : code(*variants.code), variants(variants.table), b(code) {}

  void define(const GraphSignature &graph);

private:
  void defineExport(StringRef name, Type *result, size_t numParameters,
                    StringRef callee, Constant *table);
  void addParameter(SmallVectorImpl<Constant *> &words, StringRef role,
                    const TensorSignature &tensor);
  Constant *describe(const GraphSignature &graph);
  Function *hideRecord(const std::string &name, bool takesDescriptors);
  Function *adopt(const std::string &name);
  void define(const GraphSignature &graph, Constant *graphTable,
              const EntrySignature &entry);

  llvm::Module &code;
  Constant *variants;
  GlueBuilder b;
};
} // namespace

/// Defines a function on pointers that passes them to the runtime's `callee`.
void InterfaceBuilder::defineExport(StringRef name, Type *result,
                                    size_t numParameters, StringRef callee,
                                    Constant *table) {
  Type *pointer = b.getPtrTy();
  b.startExport(name, llvm::FunctionType::get(
                          result, SmallVector<Type *>(numParameters, pointer),
                          /*isVarArg=*/false));
  Value *array = b.CreateAlloca(llvm::ArrayType::get(pointer, numParameters));
  for (auto [position, argument] : llvm::enumerate(b.getArguments()))
    b.CreateStore(argument, b.CreateConstGEP1_64(pointer, array, position));
  Value *returned = b.callRuntime(callee, result, {table, array});
  b.CreateRet(result->isVoidTy() ? nullptr : returned);
}

/// Adds a `WeftParameter`.
void InterfaceBuilder::addParameter(SmallVectorImpl<Constant *> &words,
                                    StringRef role,
                                    const TensorSignature &tensor) {
  words.append({b.getText("the " + role + " '" + tensor.name + "'"),
                b.getInt64(tensor.getTypeCode()),
                b.getInt64(tensor.type.getRank())});
}

/// Returns a `WeftGraphTable`.
Constant *InterfaceBuilder::describe(const GraphSignature &graph) {
  SmallVector<Constant *> variables;
  for (const VariableSignature &variable : graph.variables) {
    variables.push_back(b.getText(variable.name));
    addParameter(variables, "value of", variable);
    SmallVector<Constant *> extents;
    for (int64_t extent : variable.type.getShape())
      extents.push_back(b.getInt64(extent));
    variables.append({b.getTable(extents), b.getInt64(variable.offset)});
  }
  return b.getTable({b.getText(graph.name), variants,
                     graph.usesGpu
                         ? code.getOrInsertGlobal("weftGpuHooks", b.getInt8Ty())
                         : b.getNull(),
                     b.getTable(variables), b.getInt64(graph.variables.size()),
                     b.getInt64(graph.stateBytes)});
}

/// Gives the name of an entry to a function without its last argument, the
/// failure record. Returns the entry.
Function *InterfaceBuilder::hideRecord(const std::string &name,
                                       bool takesDescriptors) {
  Function *entry = code.getFunction(name);
  entry->setLinkage(Function::InternalLinkage);
  constexpr size_t descriptorWords = WeftMemRefSizes + 2;
  ArrayRef<Type *> parameters = entry->getFunctionType()->params().drop_back(
      takesDescriptors ? 1 : descriptorWords);
  b.startExport(name,
                llvm::FunctionType::get(entry->getReturnType(), parameters,
                                        /*isVarArg=*/false));
  Type *word = b.getInt64Ty();
  Value *record = b.CreateAlloca(llvm::ArrayType::get(word, WeftFailureWords));
  b.CreateMemSet(record, b.getInt8(0), WeftFailureWords * sizeof(int64_t),
                 llvm::Align::Of<int64_t>());
  Value *fields[descriptorWords] = {record, record, b.getInt64(0),
                                    b.getInt64(WeftFailureWords),
                                    b.getInt64(1)};
  SmallVector<Value *> arguments = b.getArguments();
  if (takesDescriptors) {
    Value *descriptor =
        b.CreateAlloca(llvm::ArrayType::get(word, descriptorWords));
    for (auto [position, field] : llvm::enumerate(fields))
      b.CreateStore(field, b.CreateConstGEP1_64(word, descriptor, position));
    arguments.push_back(descriptor);
  } else {
    llvm::append_range(arguments, fields);
  }
  b.CreateRet(b.CreateCall(entry, arguments));
  return entry;
}

/// Returns the form of a lowered function that the runtime calls.
Function *InterfaceBuilder::adopt(const std::string &name) {
  hideRecord(name, /*takesDescriptors=*/false);
  return definePackedCall(
      *hideRecord("_mlir_ciface_" + name, /*takesDescriptors=*/true));
}

void InterfaceBuilder::define(const GraphSignature &graph, Constant *graphTable,
                              const EntrySignature &entry) {
  SmallVector<Constant *> tensors;
  size_t numShapes = 0;
  for (const TensorSignature &feed : entry.feeds)
    addParameter(tensors, "feed", feed);
  for (const TensorSignature &output : entry.outputs) {
    addParameter(tensors, "output", output);
    numShapes += output.type.getRank() > 0;
  }
  size_t numFeeds = entry.feeds.size(), numOutputs = entry.outputs.size();
  Constant *table =
      b.getTable({graphTable, b.getTable(tensors), b.getInt64(numFeeds),
                  b.getInt64(numOutputs), adopt(graph.getLoweredName(entry)),
                  adopt(graph.getLoweredName(entry, "_shapes"))});
  defineExport(graph.getCName(entry.name), b.getInt32Ty(),
               numFeeds + numOutputs + !graph.variables.empty() + 1,
               entry.windows ? "weftRunWindows" : "weftRunEntry", table);
  if (&entry == graph.findPresetEntry())
    defineExport(graph.getCName("state_create"), b.getPtrTy(), 0,
                 "weftCreatePresetState", table);
  defineExport(graph.getCName(entry.name, "_shapes"), b.getInt32Ty(),
               numFeeds + numShapes + 1,
               entry.windows ? "weftFindWholeShapes" : "weftFindShapes", table);
  size_t numBoxes =
      llvm::count_if(entry.feeds, [](const TensorSignature &feed) {
        return feed.type.getRank() > 0;
      });
  if (entry.windows)
    defineExport(graph.getCName(entry.name, "_needs"), b.getInt32Ty(),
                 numFeeds + numOutputs + 2 * numBoxes + 1, "weftFindNeeds",
                 table);
}

void InterfaceBuilder::define(const GraphSignature &graph) {
  Constant *table = describe(graph);
  Type *nothing = b.getVoidTy(), *pointer = b.getPtrTy();
  defineExport(graph.getCName("cpu"), pointer, 0, "weftGetCpu", table);
  defineExport(graph.getCName("set_host"), nothing, 1, "weftSetHost", table);
  if (graph.usesGpu) {
    defineExport(graph.getCName("time_kernels"), nothing, 1,
                 "weftGpuTimeKernels", table);
    defineExport(graph.getCName("use_stream"), nothing, 1, "weftGpuUseStream",
                 table);
  }
  if (!graph.variables.empty()) {
    std::string state = graph.getCName("state");
    if (!graph.findPresetEntry())
      defineExport(state + "_create", pointer, 0, "weftCreateState", table);
    defineExport(state + "_destroy", nothing, 1, "weftDestroyState", table);
    defineExport(state + "_get", b.getInt32Ty(), 4, "weftGetVariable", table);
    defineExport(state + "_set", b.getInt32Ty(), 4, "weftSetVariable", table);
  }
  for (const EntrySignature &entry : graph.entries)
    define(graph, table, entry);
}

LogicalResult defineCFunctions(const Variants &variants,
                               const Interface &interface) {
  if (failed(checkInterface(interface, [&](StringRef name) {
        llvm::GlobalValue *holder = variants.code->getNamedValue(name);
        return holder && !holder->hasLocalLinkage();
      })))
    return failure();
  InterfaceBuilder builder(variants);
  for (const GraphSignature &graph : interface)
    builder.define(graph);
  return success();
}

} // namespace mlir::weft::glue
