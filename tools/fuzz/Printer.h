//===- Printer.h - From the model to .mlir text ---------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_FUZZ_PRINTER_H
#define WEFT_TOOLS_FUZZ_PRINTER_H

#include "Program.h"

namespace mlir::weft::fuzz {

/// The name of every printed schedule.
constexpr StringLiteral scheduleName = "fuzzed";

std::string printGraph(const Graph &graph);
std::string printSchedule(const Schedule &schedule);

std::string printType(ScalarType type);
std::string printTensorType(const Node &node);
std::string printScalar(ScalarType type, Bits bits, bool isUnsigned = false);

/// Prints what goes inside `dense<>`.
std::string printLiteral(const Node &node, const Array &array);

} // namespace mlir::weft::fuzz

#endif // WEFT_TOOLS_FUZZ_PRINTER_H
