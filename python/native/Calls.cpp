//===- Calls.cpp - Calls into Weft, without the GIL -----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Calls.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <unistd.h>

using namespace weft::python;

// Unlike a lock, these can be reset in a child.
static std::atomic<int> numCalls, numForks;

static void nap() { usleep(200); }

Call::Call() : thread(PyEval_SaveThread()) {
  for (++numCalls; numForks > 0; ++numCalls) {
    --numCalls;
    nap();
  }
}

Call::~Call() {
  --numCalls;
  PyEval_RestoreThread(thread);
}

bool Call::checkSignals() {
  PyEval_RestoreThread(thread);
  bool hasRaised = PyErr_CheckSignals() != 0;
  thread = PyEval_SaveThread();
  return hasRaised;
}

PyObject *weft::python::beforeFork(PyObject *, PyObject *) {
  PyThreadState *thread = PyEval_SaveThread();
  ++numForks;
  while (numCalls > 0)
    nap();
  PyEval_RestoreThread(thread);
  Py_RETURN_NONE;
}

PyObject *weft::python::afterForkInParent(PyObject *, PyObject *) {
  --numForks;
  Py_RETURN_NONE;
}

PyObject *weft::python::afterForkInChild(PyObject *, PyObject *) {
  numCalls = numForks = 0;
  Py_RETURN_NONE;
}

void weft::python::prepareForExit() {
  // The handler that is added last runs first, and so before LLVM's
  // destructors.
  Py_AtExit([] {
    on_exit(
        [](int status, void *) {
          if (numCalls == 0)
            return;
          std::fflush(nullptr);
          _exit(status);
        },
        nullptr);
  });
}
