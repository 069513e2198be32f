//===- weft-test-sabotage.cpp - Remove an op ------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Runs a graph from `@in : tensor<?xi32>` to `@out` on the simulator: first
// whole, and then without each op of a given name in turn. Prints what became
// of it.
//
//===----------------------------------------------------------------------===//

#include "Session/Session.h"
#include "Transforms/Dialects.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassInstrumentation.h"

using namespace mlir;
using namespace mlir::weft;

namespace {
/// Counts `remaining` down at each op of that name, and erases the one at 0.
struct Saboteur final : PassInstrumentation {
  Saboteur(StringRef name, int &remaining) : name(name), remaining(remaining) {}

  void runAfterPass(Pass *pass, Operation *root) override {
    if (pass->getArgument() != "weft-place-buffers")
      return;
    root->walk([&](Operation *op) {
      if (op->getName().getStringRef() == name && remaining-- == 0)
        op->erase();
    });
  }

  StringRef name;
  int &remaining;
};
} // namespace

int main(int argc, char **argv) {
  if (argc != 3) {
    llvm::errs() << "usage: weft-test-sabotage FILE OP\n";
    return 1;
  }
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  auto program = parseSourceFile<ModuleOp>(argv[1], &context);
  if (!program)
    return 1;
  std::string error;
  ScopedDiagnosticHandler handler(
      &context, [&](Diagnostic &diagnostic) { error = diagnostic.str(); });

  Tensor in = llvm::cantFail(
      Tensor::allocate(*ElementType::get(ElementType::Kind::Signed, 4), {40}));
  SessionOptions plain;
  plain.schedule = "none";
  std::unique_ptr<Session> reference = Session::create(*program, plain);
  for (int victim = -1;; ++victim) {
    int remaining = victim;
    SessionOptions options;
    options.target = "gpu-sim";
    options.instrument = [&](PassManager &passes) {
      passes.addInstrumentation(std::make_unique<Saboteur>(argv[2], remaining));
    };
    // New values each time, so that no stale memory holds the right result.
    for (int64_t i = 0; i < in.getNumElements(); ++i)
      in.setBits(i, i * i + victim + 1);
    error.clear();
    std::unique_ptr<Session> session = Session::create(*program, options);
    if (!session || !reference)
      return 1;
    FailureOr<Fetched> fetched = session->run({{"in", &in}}, {"out"});
    if (remaining >= 0)
      return 0;
    llvm::outs() << (victim < 0 ? "whole" : "without " + std::to_string(victim))
                 << ": ";
    if (failed(fetched)) {
      llvm::outs() << error << "\n";
      continue;
    }
    FailureOr<Fetched> expected = reference->run({{"in", &in}}, {"out"});
    bool isRight = succeeded(expected) && expected->front()->getBytes() ==
                                              fetched->front()->getBytes();
    llvm::outs() << (isRight ? "runs" : "wrong result") << "\n";
  }
}
