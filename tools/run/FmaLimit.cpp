//===- FmaLimit.cpp - The peak rate of arithmetic -------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FmaLimit.h"

#include "Session/Session.h"
#include "Support/Processor.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::weft;

/// Enough independent vectors to hide the latency, and few enough for the
/// registers.
constexpr unsigned numVectors = 12, numSteps = 100000, numRuns = 20;

constexpr const char *program = R"(
graph.def @limit fastmath<contract> {{
  graph.stage @sums(%x) -> f32 {{
    %whole = arith.index_cast %x : index to i32
    %real = arith.sitofp %whole : i32 to f32
    graph.yield %real : f32
  }
  graph.update @steps of @sums(%x) over (%k = 0 to {0}) {{
    %old = graph.at @sums[%x] : f32
    %factor = arith.constant 0.9 : f32
    %product = arith.mulf %old, %factor : f32
    %new = arith.addf %product, %factor : f32
    graph.store %new into [%x] : f32
  }
  graph.realize @out = @sums[{1}] : tensor<{1}xf32>
}
schedule.def @fast for @limit {{
  schedule.stage @steps {{
    schedule.reorder k, x
    schedule.vectorize x by native
    schedule.unroll x
  }
})";

FailureOr<double> weft::measureFmaLimit(MLIRContext *context, StringRef cpu) {
  std::optional<Processor> processor =
      Processor::lookup(UnknownLoc::get(context), /*triple=*/"", cpu);
  if (!processor)
    return failure();
  unsigned lanes = numVectors * processor->getVectorBits() / 32;
  auto module = parseSourceString<ModuleOp>(
      llvm::formatv(program, numSteps, lanes).str(), context);
  SessionOptions options;
  options.cpu = cpu;
  std::unique_ptr<Session> session =
      module ? Session::create(*module, options) : nullptr;
  double best = HUGE_VAL;
  for (unsigned run = 0; run < numRuns; ++run) {
    if (!session || failed(session->run({}, {"out"})))
      return failure();
    best = std::min(best, session->getLastRunTime().count());
  }
  return 2.0 * lanes * numSteps / best;
}
