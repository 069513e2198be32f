//===- Calls.h - Calls into Weft, without the GIL -------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_PYTHON_NATIVE_CALLS_H
#define WEFT_PYTHON_NATIVE_CALLS_H

#include <Python.h>

namespace weft::python {

/// While it lives, its thread has given up the GIL, and no fork can start. A
/// child would inherit the locks that Weft holds.
class Call {
public:
  Call();
  Call(const Call &) = delete;
  ~Call();

  /// Lets Python handle its signals. Returns whether that raised an exception.
  bool checkSignals();

private:
  PyThreadState *thread;
};

/// Python's hooks around a fork.
PyObject *beforeFork(PyObject *, PyObject *);
PyObject *afterForkInParent(PyObject *, PyObject *);
PyObject *afterForkInChild(PyObject *, PyObject *);

/// Lets the process end at once and safely while a call goes on, such as a
/// compilation that Ctrl-C has left behind.
void prepareForExit();

} // namespace weft::python

#endif // WEFT_PYTHON_NATIVE_CALLS_H
