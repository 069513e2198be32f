//===- Literal.h - Tensors as text ----------------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_IO_LITERAL_H
#define WEFT_IO_LITERAL_H

#include "IO/Tensor.h"

namespace mlir::weft {

/// Whether `text` is a single value or starts a list, and so is probably not
/// the name of a file.
bool looksLikeLiteral(StringRef text);

/// Reads what goes inside `dense<>`: nested lists, whose shape the result has,
/// or one value or a hexadecimal string, which fills `shape` if that is static.
llvm::Expected<Tensor> parseLiteral(StringRef text, ElementType type,
                                    ArrayRef<int64_t> shape);

/// Prints a literal that `parseLiteral` reads back exactly.
void printLiteral(const Tensor &tensor, raw_ostream &os);

} // namespace mlir::weft

#endif // WEFT_IO_LITERAL_H
