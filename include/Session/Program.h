//===- Program.h - Loads graphs and schedules from files ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_SESSION_PROGRAM_H
#define WEFT_SESSION_PROGRAM_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/SourceMgr.h"

#include <memory>
#include <string>

namespace mlir::weft {

namespace tensorflow {
class Graph;
struct Entry;
enum class Weights : uint8_t;
} // namespace tensorflow

/// What a list of files holds.
struct Program {
  /// Verified. Beside a TensorFlow graph it holds only schedules, and the names
  /// in those are checked once it is imported.
  OwningOpRef<ModuleOp> module;
  /// Null unless one of the files is a TensorFlow graph.
  std::shared_ptr<const tensorflow::Graph> tensorFlow;
  /// All that was read, with weights.
  std::vector<std::string> files = {};
};

/// Parses the files: MLIR as text or bytecode, and at most one TensorFlow graph
/// or SavedModel folder. Their text is added to `sources`, for diagnostics to
/// quote.
FailureOr<Program> loadProgram(ArrayRef<std::string> paths,
                               llvm::SourceMgr &sources, MLIRContext &context);

/// The same for one file in memory, whose identifier stands for its path.
FailureOr<Program> loadProgram(std::unique_ptr<llvm::MemoryBuffer> file,
                               llvm::SourceMgr &sources, MLIRContext &context);

/// Returns a new, verified module with the part of the program's TensorFlow
/// graph that the entries need, and with the program's schedules. Returns null
/// after reporting an error.
OwningOpRef<ModuleOp> importEntries(const Program &program,
                                    ArrayRef<tensorflow::Entry> entries,
                                    tensorflow::Weights weights);

/// Returns a new module with one of the program's graphs and that graph's
/// schedules. A public function on tensors counts as a graph. An empty `name`
/// stands for the only graph. Returns null after reporting an error.
OwningOpRef<ModuleOp> extractGraph(ModuleOp program, StringRef name);

} // namespace mlir::weft

#endif // WEFT_SESSION_PROGRAM_H
