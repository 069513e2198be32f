//===- Arrays.h - Python's arrays as DLPack's tensors ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_PYTHON_NATIVE_ARRAYS_H
#define WEFT_PYTHON_NATIVE_ARRAYS_H

#include "weft-c/Weft.h"

#include <Python.h>

#include <memory>
#include <vector>

namespace weft::python {

/// Owns a reference, or is null after Python has raised an exception.
using Reference = std::unique_ptr<PyObject, void (*)(PyObject *)>;
inline Reference own(PyObject *object) { return {object, Py_DecRef}; }

/// Holds on to the elements of a number, a buffer or a DLPack array.
class Argument {
public:
  Argument() = default;
  Argument(const Argument &) = delete;
  ~Argument() { PyBuffer_Release(&view); }

  /// Returns null after raising an exception.
  const DLTensor *share(PyObject *value, bool isWritten);

private:
  const DLTensor *shareNumber(PyObject *value);
  const DLTensor *shareBuffer(PyObject *value, bool isWritten);

  DLTensor tensor{nullptr, {kDLCPU, 0}, 0, {}, nullptr, nullptr, 0};
  union {
    bool truth;
    int64_t integer;
    double real;
  } number{};
  Py_buffer view{};
  std::vector<int64_t> strides;
  Reference capsule = own(nullptr);
};

/// Defines the type of results, which on the CPU are buffers.
bool defineResultType();

/// Takes `tensor`, even if it fails.
PyObject *wrapResult(DLManagedTensor *tensor);

/// Makes a result of another library's DLPack capsule.
PyObject *adoptCapsule(PyObject *, PyObject *capsule);

} // namespace weft::python

#endif // WEFT_PYTHON_NATIVE_ARRAYS_H
