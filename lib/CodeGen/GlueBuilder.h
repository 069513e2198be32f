//===- GlueBuilder.h - Structured code in LLVM IR ---------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What a library has around its entries is built as LLVM IR, so that it needs
// no C compiler and no run-time library, for any target.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CODEGEN_GLUEBUILDER_H
#define WEFT_LIB_CODEGEN_GLUEBUILDER_H

#include "Transforms/EntryABI.h"
#include "mlir/Support/LLVM.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

namespace mlir::weft::glue {

// These hide MLIR's classes of the same names.
using llvm::Function;
using llvm::Type;
using llvm::Value;

/// Builds one function. A *word* is 64 bits: an integer or a pointer.
class GlueBuilder : public llvm::IRBuilder<> {
public:
  /// Starts an internal function. `signature` has a letter for the result, and
  /// then one for each parameter: `v`oid, `b`ool, `i`32, `w`ord or `p`ointer.
  GlueBuilder(llvm::Module &module, const Twine &name, StringRef signature);
  GlueBuilder(llvm::Module &module, const Twine &name,
              llvm::FunctionType *type);

  /// Makes the function visible, under a name that no other visible symbol has.
  void exportAs(StringRef name);

  Function *getFunction() const { return function; }
  Value *getArgument(size_t position) const {
    return function->getArg(position);
  }
  SmallVector<Value *> getArguments() const;
  Value *getWord(int64_t value) { return getInt64(value); }
  Value *getStatus(Status status) { return getInt32(uint32_t(status)); }
  llvm::Constant *getNull() { return llvm::Constant::getNullValue(getPtrTy()); }
  /// A C string. A zero byte in `text` is spelled out.
  llvm::Constant *getText(const Twine &text);
  llvm::Constant *getTable(Type *element, ArrayRef<llvm::Constant *> elements);

  Value *allocateWords(int64_t count);
  /// One word on the stack, which starts as `value`.
  Value *createVariable(Value *value);
  Value *getWordAddress(Value *words, Value *index);
  Value *loadWord(Value *words, Value *index);
  Value *loadWord(Value *words, int64_t index = 0);
  Value *loadPointer(Value *words, Value *index);
  Value *loadPointer(Value *words, int64_t index = 0);
  /// Stores `values` one after the other.
  void storeWords(Value *words, ArrayRef<Value *> values, int64_t first = 0);

  Value *createMin(Value *lhs, Value *rhs);
  Value *createMax(Value *lhs, Value *rhs);

  /// Bodies may end in a return.
  void when(Value *condition, function_ref<void()> body);
  void forEach(Value *begin, Value *end, function_ref<void(Value *)> body);
  void returnIf(Value *condition, Value *result);
  void returnIfFailed(Value *status);
  /// Prints to the `weft_error` at `error`, unless that is null, and returns.
  void fail(Value *status, Value *error, Value *format,
            ArrayRef<Value *> values);
  void failIf(Value *condition, Status status, Value *error,
              const Twine &format, ArrayRef<Value *> values = {});

  /// Calls one of `systemFunctions`.
  Value *callSystem(StringRef name, Type *result, ArrayRef<Value *> arguments);

private:
  llvm::BasicBlock *addBlock();

  llvm::Module &module;
  Function *function;
};

/// What glue calls, and a program therefore cannot define.
constexpr StringLiteral systemFunctions[] = {"GOMP_parallel",
                                             "aligned_alloc",
                                             "free",
                                             "getauxval",
                                             "omp_get_max_threads",
                                             "omp_get_num_threads",
                                             "omp_get_thread_num",
                                             "snprintf",
                                             "strcmp"};

/// Returns a `printf` format that prints `text`.
std::string escapeFormat(StringRef text);

} // namespace mlir::weft::glue

#endif // WEFT_LIB_CODEGEN_GLUEBUILDER_H
