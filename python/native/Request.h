//===- Request.h - The arguments of a run ---------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_PYTHON_NATIVE_REQUEST_H
#define WEFT_PYTHON_NATIVE_REQUEST_H

#include "Arrays.h"

namespace weft::python {

/// The strings live as long as the tuple of bytes.
bool parseNames(PyObject *tuple, std::vector<const char *> &names);

bool checkSize(PyObject *tuple, size_t size);

/// The names and the values of one run.
class Request {
public:
  /// `boxes` is null or None without windows.
  bool parse(PyObject *feedNames, PyObject *fetchNames, PyObject *values,
             PyObject *boxes);

  std::vector<WeftFeed> feeds;
  std::vector<const char *> fetches;
  /// Both are empty without windows.
  std::vector<WeftPart> parts;
  std::vector<WeftWindow> windows;

private:
  bool parseBox(PyObject *box, WeftWindow &window);
  bool parseBoxes(PyObject *boxes);

  std::vector<Argument> arguments;
  std::vector<std::vector<int64_t>> numbers;
};

} // namespace weft::python

#endif // WEFT_PYTHON_NATIVE_REQUEST_H
