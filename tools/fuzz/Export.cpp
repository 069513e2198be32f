//===- Export.cpp - Programs for another machine --------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Export.h"

#include "Automatic.h"
#include "Printer.h"
#include "Support/OutputFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

namespace json = llvm::json;

namespace mlir::weft::fuzz {

static json::Object describe(const Graph &graph, const Arrays &arrays) {
  json::Object tensors;
  for (const auto &[name, array] : arrays) {
    Tensor tensor = toTensor(graph.get(name), array);
    tensors[name] = json::Object{{"type", tensor.getElementType().str()},
                                 {"shape", json::Array(array.shape)},
                                 {"hex", llvm::toHex(tensor.getBytes())}};
  }
  return tensors;
}

llvm::Error exportProgram(const Trial &trial, const Schedule &schedule,
                          ArrayRef<RunResult> results,
                          const std::string &stem) {
  json::Array runs;
  for (auto [feeds, result] : llvm::zip(trial.feeds, results))
    runs.push_back(json::Object{
        {"feeds", describe(trial.graph, feeds)},
        {"fast_math", trial.graph.hasFastMath},
        {"status", llvm::to_underlying(result.status)},
        {"outputs", describe(trial.graph, result.outputs.value_or(Arrays()))}});

  if (llvm::Error error = writeOutputFile(stem + ".json", [&](raw_ostream &os) {
        os << json::Value(std::move(runs)) << "\n";
        return llvm::Error::success();
      }))
    return error;
  return writeOutputFile(stem + ".mlir", [&](raw_ostream &os) {
    os << printGraph(trial.graph) << printCompleted(trial.graph, schedule);
    return llvm::Error::success();
  });
}

} // namespace mlir::weft::fuzz
