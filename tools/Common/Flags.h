//===- Flags.h - Command-line flags whose order matters -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// `llvm::cl` has one namespace for the process, in which the LLVM library has
// taken `--stats`, and it cannot express steps that each repeat a set of flags.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_COMMON_FLAGS_H
#define WEFT_TOOLS_COMMON_FLAGS_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

#include <functional>
#include <string>
#include <vector>

namespace mlir::weft {

/// A table of flags, each with a handler that runs when the flag is met.
class Flags {
public:
  using Handler = std::function<llvm::Error(StringRef value)>;

  /// Adds a flag that is written `NAME VALUE` or `NAME=VALUE`, or one that
  /// takes no value if `valueName` is empty. `name` includes the dashes.
  void add(StringRef name, StringRef valueName, StringRef help,
           Handler handler);
  void add(StringRef name, StringRef valueName, StringRef help,
           std::string &value);
  void add(StringRef name, StringRef help, bool &isSet);

  /// Reads the value of a flag as a number from `min` to `max`.
  static llvm::Error parseCount(StringRef text, unsigned min, unsigned max,
                                unsigned &count);

  /// Runs the handlers, and collects the arguments that are not flags.
  llvm::Error parse(ArrayRef<const char *> arguments,
                    std::vector<std::string> &positional) const;

  void printHelp(raw_ostream &os) const;

private:
  struct Flag {
    StringRef name;
    StringRef valueName;
    StringRef help;
    Handler handler;
  };

  llvm::Error reportUnknown(StringRef name) const;

  std::vector<Flag> flags;
};

} // namespace mlir::weft

#endif // WEFT_TOOLS_COMMON_FLAGS_H
