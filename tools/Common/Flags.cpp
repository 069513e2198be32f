//===- Flags.cpp - Command-line flags whose order matters -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Common/Flags.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::weft;
using llvm::createStringError;
using llvm::Error;

void Flags::add(StringRef name, StringRef valueName, StringRef help,
                Handler handler) {
  flags.push_back({name, valueName, help, std::move(handler)});
}

void Flags::add(StringRef name, StringRef valueName, StringRef help,
                std::string &value) {
  add(name, valueName, help, [&value](StringRef text) -> Error {
    if (!value.empty() && value != text)
      return createStringError("already given as '" + value + "'");
    value = text;
    return Error::success();
  });
}

void Flags::add(StringRef name, StringRef help, bool &isSet) {
  add(name, "", help, [&isSet](StringRef) {
    isSet = true;
    return Error::success();
  });
}

Error Flags::parseCount(StringRef text, unsigned min, unsigned max,
                        unsigned &count) {
  if (!text.getAsInteger(10, count) && count >= min && count <= max)
    return Error::success();
  return createStringError(llvm::formatv(
      "expected a number from {0} to {1}, not '{2}'", min, max, text));
}

Error Flags::reportUnknown(StringRef name) const {
  std::string advice = "see --help";
  unsigned best = 3;
  for (const Flag &flag : flags) {
    if (unsigned distance = name.edit_distance(flag.name); distance < best) {
      best = distance;
      advice = ("did you mean '" + flag.name + "'?").str();
    }
  }
  return createStringError("unknown flag '" + name + "'; " + advice);
}

Error Flags::parse(ArrayRef<const char *> arguments,
                   std::vector<std::string> &positional) const {
  while (!arguments.empty()) {
    StringRef argument = arguments.consume_front();
    if (argument == "--") {
      llvm::append_range(positional, arguments);
      break;
    }
    if (argument == "-" || !argument.starts_with("-")) {
      positional.push_back(argument.str());
      continue;
    }

    StringRef name = argument.split('=').first;
    StringRef value = argument.split('=').second;
    auto flag = llvm::find_if(
        flags, [&](const Flag &known) { return known.name == name; });
    if (flag == flags.end())
      return reportUnknown(name);
    bool takesValue = !flag->valueName.empty();
    if (!takesValue && name != argument)
      return createStringError(name + " takes no value");
    if (takesValue && name == argument && !arguments.empty() &&
        !StringRef(arguments.front()).starts_with("--"))
      value = arguments.consume_front();
    if (takesValue && value.empty())
      return createStringError(name + " needs a value: " + flag->valueName);
    if (Error error = flag->handler(value))
      return createStringError(name + ": " + toString(std::move(error)));
  }
  return Error::success();
}

void Flags::printHelp(raw_ostream &os) const {
  for (const Flag &flag : flags)
    os << "  "
       << llvm::left_justify((flag.name + " " + flag.valueName).str(), 26)
       << flag.help << "\n";
}
