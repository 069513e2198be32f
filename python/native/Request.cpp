//===- Request.cpp - The arguments of a run -------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Request.h"

#include <algorithm>

using namespace weft::python;

bool weft::python::parseNames(PyObject *tuple,
                              std::vector<const char *> &names) {
  Py_ssize_t size = PyTuple_Size(tuple);
  names.reserve(std::max<Py_ssize_t>(size, 0));
  for (Py_ssize_t at = 0; at < size; ++at) {
    char *name = nullptr;
    if (PyBytes_AsStringAndSize(PyTuple_GetItem(tuple, at), &name, nullptr))
      return false;
    names.push_back(name);
  }
  return size >= 0;
}

bool weft::python::checkSize(PyObject *tuple, size_t size) {
  if (PyTuple_Check(tuple) && static_cast<size_t>(PyTuple_Size(tuple)) == size)
    return true;
  PyErr_SetString(PyExc_TypeError, "each name needs one item of a tuple");
  return false;
}

bool Request::parse(PyObject *feedNames, PyObject *fetchNames, PyObject *values,
                    PyObject *boxes) {
  std::vector<const char *> names;
  if (!parseNames(feedNames, names) || !parseNames(fetchNames, fetches) ||
      !checkSize(values, names.size()))
    return false;
  arguments = std::vector<Argument>(names.size());
  feeds.resize(names.size());
  for (size_t at = 0; at < names.size(); ++at) {
    PyObject *value = PyTuple_GetItem(values, static_cast<Py_ssize_t>(at));
    feeds[at] = {names[at], arguments[at].share(value, /*isWritten=*/false)};
    if (!feeds[at].value)
      return false;
  }
  return !boxes || boxes == Py_None || parseBoxes(boxes);
}

/// Reads None, or two tuples of integers of one length.
bool Request::parseBox(PyObject *box, WeftWindow &window) {
  if (box == Py_None)
    return true;
  PyObject *origin = nullptr, *shape = nullptr;
  if (!PyArg_ParseTuple(box, "O!O!", &PyTuple_Type, &origin, &PyTuple_Type,
                        &shape))
    return false;
  Py_ssize_t rank = PyTuple_Size(origin);
  if (!checkSize(shape, rank))
    return false;
  // The spare one gives even a scalar's box an address.
  std::vector<int64_t> &words = numbers.emplace_back(2 * rank + 1);
  for (Py_ssize_t at = 0; at < 2 * rank; ++at) {
    words[at] = PyLong_AsLongLong(
        PyTuple_GetItem(at < rank ? origin : shape, at % rank));
    if (PyErr_Occurred())
      return false;
  }
  window = {window.name, int32_t(rank), words.data(), words.data() + rank};
  return true;
}

bool Request::parseBoxes(PyObject *boxes) {
  if (!checkSize(boxes, feeds.size() + fetches.size()))
    return false;
  Py_ssize_t next = 0;
  for (const WeftFeed &feed : feeds) {
    WeftWindow frame = {nullptr, feed.value->ndim, nullptr, nullptr};
    if (!parseBox(PyTuple_GetItem(boxes, next++), frame))
      return false;
    if (frame.ndim != feed.value->ndim) {
      PyErr_SetString(PyExc_TypeError, "a part needs a frame of its own rank");
      return false;
    }
    parts.push_back({feed.name, feed.value, frame.origin, frame.shape});
  }
  for (const char *name : fetches)
    if (!parseBox(PyTuple_GetItem(boxes, next++),
                  windows.emplace_back(WeftWindow{name, 0, nullptr, nullptr})))
      return false;
  return true;
}
