//===- PartCompiler.h - Compile parts of a host's module ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PIPELINES_HOSTS_PARTCOMPILER_H
#define WEFT_LIB_PIPELINES_HOSTS_PARTCOMPILER_H

#include "Parts.h"

#include "Dialect/Schedule/ScheduleOps.h"
#include "Support/Processor.h"
#include "Transforms/Pipelines.h"

namespace mlir::weft {

/// The passes from graphs to loops that a host can lower.
OpPassManager getHostLowering(const PipelineOptions &options);
void registerHostDialects(const PipelineOptions &options,
                          DialectRegistry &registry);

/// The stage, update or loop that a block or a rewrite is about, or nothing.
StringRef getSubject(Operation &directive);

/// The longest key that is `name`, or that `name` extends after an underscore,
/// as the names of updates and of the stages of rewrites do.
const llvm::StringMapEntry<size_t> *
findBase(const llvm::StringMap<size_t> &names, StringRef name);

/// Gives each derived stage the value of the block that derives it.
void addDerivedNames(Block &directives, llvm::StringMap<size_t> &names);

/// Compiles parts in a module of their own, and changes the host only once all
/// of that has succeeded.
class PartCompiler {
public:
  PartCompiler(ModuleOp module, const PipelineOptions &options);

  /// Adds the parts of `function`, and returns them.
  SmallVector<Part *> addParts(func::FuncOp function, OpFilter isChosen);
  /// Adds all of `function` as one part, or returns null.
  Part *addFunction(func::FuncOp function);

  /// Gives each of `among` the directives of `schedule` that are about its
  /// stages. `values` has other names for inputs and results of ops.
  LogicalResult addSchedule(schedule::ScheduleOp schedule,
                            ArrayRef<Part *> among,
                            const llvm::StringMap<Value> &values);
  void addAsItIs(schedule::ScheduleOp schedule) {
    scratch->push_back(schedule->clone());
  }

  LogicalResult
  compile(function_ref<LogicalResult(OpPassManager &, ModuleOp)> run);
  /// Replaces each part by its call, and returns those.
  SmallVector<Operation *> commit(RewriterBase &rewriter);
  /// Says why ops were left.
  void emitRemarks() const;

  SymbolTable symbols;
  PartImporter importer;

private:
  void name(Part &part);
  LogicalResult checkOptions();
  void prepareForHost(const Processor &processor);

  ModuleOp module;
  const PipelineOptions &options;
  OwningOpRef<ModuleOp> scratch;
  std::deque<Part> parts;
  llvm::StringMap<unsigned> graphNames;
  /// The two functions of each part's entry.
  SmallVector<std::pair<func::FuncOp, func::FuncOp>> entries;
};

/// The type of the function that `on-failure` names.
FunctionType getHandlerType(MLIRContext *context);

struct CallContext {
  SymbolTable &symbols;
  /// The function that `on-failure` names.
  StringRef handler;
  /// For each result of a part, that part's position.
  DenseMap<Value, Operation *> positions;
};

/// What calls stand in for, beyond the ops of their parts.
struct Replacements {
  SmallVector<std::pair<Value, Value>> values;
  SmallVector<Operation *> ops;
};

/// Emits the call of `part`, and the functions between it and Weft's own.
func::CallOp emitCall(const Part &part, func::FuncOp run, func::FuncOp shapes,
                      const CallContext &context, Replacements &replacements);

} // namespace mlir::weft

#endif // WEFT_LIB_PIPELINES_HOSTS_PARTCOMPILER_H
