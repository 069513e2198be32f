//===- Module.cpp - The module weft._native -------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The C API, for Python 3.11 and all later versions. `_native.pyi` has its
// types.
//
//===----------------------------------------------------------------------===//

#include "Calls.h"
#include "Request.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <future>
#include <string>
#include <utility>

using namespace weft::python;

namespace {
struct Session {
  WeftSession *handle = nullptr;
  std::atomic<bool> isBusy = false;
};

struct Graph {
  PyObject base;
  WeftGraph *handle;
  /// A call takes the first that is free, so calls that take turns share
  /// their variables.
  std::deque<Session> *sessions;
};
} // namespace

static PyObject *failureType;

/// The remarks and the warnings of this thread's calls.
static thread_local std::vector<std::pair<bool, std::string>> messages;

static Graph &toGraph(PyObject *self) {
  return *reinterpret_cast<Graph *>(self);
}

static PyObject *decode(std::string_view text) {
  return PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()),
                              "backslashreplace");
}

static PyObject *raiseFailure(WeftError *error) {
  Reference arguments = own(Py_BuildValue("iN", weftErrorGetCode(error),
                                          decode(weftErrorGetMessage(error))));
  weftErrorDestroy(error);
  if (arguments)
    PyErr_SetObject(failureType, arguments.get());
  return nullptr;
}

/// Returns None for a run that lacks its code.
static PyObject *raiseUnlessUncompiled(WeftError *error) {
  if (weftErrorGetCode(error) != WeftErrorNotCompiled)
    return raiseFailure(error);
  weftErrorDestroy(error);
  Py_RETURN_NONE;
}

/// A tuple of what `build` makes of each position.
template <typename Builder>
static PyObject *buildTuple(size_t size, Builder build) {
  Reference tuple = own(PyTuple_New(static_cast<Py_ssize_t>(size)));
  for (size_t position = 0; tuple && position < size; ++position) {
    PyObject *item = build(position);
    if (!item)
      return nullptr;
    PyTuple_SetItem(tuple.get(), static_cast<Py_ssize_t>(position), item);
  }
  return tuple.release();
}

static int parseAddress(PyObject *number, void **address) {
  *address = PyLong_AsVoidPtr(number);
  return !PyErr_Occurred();
}

static PyObject *buildNames(const char *const *names, size_t count) {
  return buildTuple(count,
                    [&](size_t at) { return PyBytes_FromString(names[at]); });
}

//===----------------------------------------------------------------------===//
// Graphs
//===----------------------------------------------------------------------===//

static PyObject *createGraph(PyTypeObject *type, PyObject *given, PyObject *) {
  PyObject *source = nullptr, *functions = nullptr;
  const char *name = nullptr;
  int strict = 0, explain = 0, profile = 0;
  WeftOptions options{};
  if (!PyArg_ParseTuple(given, "OssssIpppO!", &source, &name, &options.graph,
                        &options.schedule, &options.target, &options.threads,
                        &strict, &explain, &profile, &PyTuple_Type, &functions))
    return nullptr;
  std::vector<WeftExtern> externs;
  for (Py_ssize_t at = 0; at < PyTuple_Size(functions); ++at) {
    const char *symbol = nullptr;
    PyObject *address = nullptr;
    if (!PyArg_ParseTuple(PyTuple_GetItem(functions, at), "sO!", &symbol,
                          &PyLong_Type, &address))
      return nullptr;
    externs.push_back(
        {symbol, reinterpret_cast<weft_extern *>(PyLong_AsVoidPtr(address))});
  }
  options.externs = externs.data();
  options.numExterns = externs.size();
  options.size = sizeof(options);
  options.strict = strict;
  options.explain = explain;
  options.profile = profile;
  options.compilesOnRequest = true;
  options.onMessage = [](WeftSeverity severity, const char *text, void *) {
    messages.emplace_back(severity == WeftSeverityWarning, text);
  };

  std::vector<const char *> paths;
  char *bytes = nullptr;
  Py_ssize_t size = 0;
  if (PyBytes_Check(source))
    PyBytes_AsStringAndSize(source, &bytes, &size);
  else if (!parseNames(source, paths))
    return nullptr;
  WeftGraph *handle = nullptr;
  WeftError *error = nullptr;
  {
    Call call;
    error =
        bytes ? weftGraphCreateFromBuffer(bytes, size, name, &options, &handle)
              : weftGraphCreateFromFiles(paths.data(), paths.size(), &options,
                                         &handle);
  }
  if (error)
    return raiseFailure(error);
  auto *graph = PyObject_New(Graph, type);
  if (!graph) {
    weftGraphDestroy(handle);
    return nullptr;
  }
  graph->handle = handle;
  graph->sessions = new std::deque<Session>();
  return &graph->base;
}

static void destroyGraph(PyObject *self) {
  Graph &graph = toGraph(self);
  Reference type = own(reinterpret_cast<PyObject *>(Py_TYPE(self)));
  for (Session &session : *graph.sessions)
    weftSessionDestroy(session.handle);
  delete graph.sessions;
  weftGraphDestroy(graph.handle);
  PyObject_Free(self);
}

static PyObject *compile(PyObject *self, PyObject *given) {
  PyObject *feeds = nullptr, *fetches = nullptr, *values = nullptr,
           *boxes = nullptr;
  Request request;
  if (!PyArg_UnpackTuple(given, "compile", 3, 4, &feeds, &fetches, &values,
                         &boxes) ||
      !request.parse(feeds, fetches, values, boxes))
    return nullptr;
  WeftGraph *graph = toGraph(self).handle;
  WeftError *error = nullptr;
  {
    Call call;
    error = request.windows.empty()
                ? weftGraphCompileFor(
                      graph, request.feeds.data(), request.feeds.size(),
                      request.fetches.data(), request.fetches.size())
                : weftGraphCompileForWindows(
                      graph, request.parts.data(), request.parts.size(),
                      request.windows.data(), request.windows.size());
  }
  return error ? raiseFailure(error) : Py_NewRef(Py_None);
}

/// The GIL keeps other threads from taking it too.
static Session &takeSession(Graph &graph) {
  for (Session &session : *graph.sessions)
    if (!session.isBusy.exchange(true))
      return session;
  Session &session = graph.sessions->emplace_back();
  session.isBusy = true;
  weftErrorDestroy(weftSessionCreate(graph.handle, &session.handle));
  return session;
}

static PyObject *run(PyObject *self, PyObject *given) {
  PyObject *feeds = nullptr, *fetches = nullptr, *values = nullptr,
           *places = nullptr, *boxes = nullptr, *where = Py_None;
  Request request;
  if (!PyArg_UnpackTuple(given, "run", 4, 6, &feeds, &fetches, &values, &places,
                         &boxes, &where) ||
      !request.parse(feeds, fetches, values, boxes))
    return nullptr;
  size_t count = request.fetches.size();
  if (places != Py_None && !checkSize(places, count))
    return nullptr;
  std::vector<Argument> written(places == Py_None ? 0 : count);
  std::vector<const DLTensor *> outputs(written.size());
  for (size_t at = 0; at < written.size(); ++at) {
    PyObject *place = PyTuple_GetItem(places, static_cast<Py_ssize_t>(at));
    if (place == Py_None)
      continue;
    outputs[at] = written[at].share(place, /*isWritten=*/true);
    if (!outputs[at])
      return nullptr;
  }

  weft_stream stream{};
  if (where != Py_None && !PyArg_ParseTuple(where, "iO&", &stream.device,
                                            parseAddress, &stream.handle))
    return nullptr;

  std::vector<DLManagedTensor *> results(count);
  Session &session = takeSession(toGraph(self));
  weftSessionSetStream(session.handle, where == Py_None ? nullptr : &stream);
  WeftError *error = nullptr;
  auto work = [&] {
    const DLTensor *const *into = outputs.empty() ? nullptr : outputs.data();
    error =
        request.windows.empty()
            ? weftSessionRunInto(session.handle, request.feeds.data(),
                                 request.feeds.size(), request.fetches.data(),
                                 count, into, results.data())
            : weftSessionRunWindows(
                  session.handle, request.parts.data(), request.parts.size(),
                  request.windows.data(), count, into, results.data());
  };
  bool hasRaised = false;
  {
    Call call;
    if (weftGraphHasLoops(toGraph(self).handle)) {
      // Only Python's own thread can tell whether a signal should end the run.
      std::future<void> done = std::async(std::launch::async, work);
      while (done.wait_for(std::chrono::milliseconds(50)) !=
             std::future_status::ready) {
        hasRaised = hasRaised || call.checkSignals();
        if (hasRaised)
          weftSessionInterrupt(session.handle);
      }
    } else {
      work();
    }
    session.isBusy = false;
  }
  auto freeResults = [&] {
    for (DLManagedTensor *left : results)
      if (left)
        left->deleter(left);
  };
  if (hasRaised) {
    weftErrorDestroy(error);
    freeResults();
    return nullptr;
  }
  if (error)
    return raiseUnlessUncompiled(error);
  PyObject *tuple = buildTuple(count, [&](size_t at) {
    return results[at] ? wrapResult(std::exchange(results[at], nullptr))
                       : Py_NewRef(Py_None);
  });
  freeResults();
  return tuple;
}

static PyObject *query(PyObject *self, PyObject *given) {
  PyObject *feeds = nullptr, *fetches = nullptr, *values = nullptr,
           *boxes = nullptr;
  Request request;
  if (!PyArg_UnpackTuple(given, "query", 4, 4, &feeds, &fetches, &values,
                         &boxes) ||
      !request.parse(feeds, fetches, values, boxes))
    return nullptr;
  size_t numFeeds = request.parts.size();
  std::vector<WeftWindow> answers(numFeeds + request.windows.size());
  Session &session = takeSession(toGraph(self));
  weftSessionSetStream(session.handle, nullptr);
  WeftError *error = nullptr;
  {
    Call call;
    error = weftSessionQuery(session.handle, request.parts.data(), numFeeds,
                             request.windows.data(), request.windows.size(),
                             answers.data(), answers.data() + numFeeds);
  }
  auto buildBox = [&](size_t at) {
    auto buildNumbers = [&](const int64_t *numbers) {
      return buildTuple(answers[at].ndim, [&](size_t dim) {
        return PyLong_FromLongLong(numbers[dim]);
      });
    };
    return Py_BuildValue("NN", buildNumbers(answers[at].origin),
                         buildNumbers(answers[at].shape));
  };
  PyObject *result = error ? raiseUnlessUncompiled(error)
                           : buildTuple(answers.size(), buildBox);
  session.isBusy = false;
  return result;
}

static PyObject *listNodes(PyObject *self, PyObject *) {
  const WeftGraph *graph = toGraph(self).handle;
  return buildTuple(weftGraphGetNumNodes(graph), [&](size_t at) {
    const WeftNode &node = *weftGraphGetNode(graph, at);
    return Py_BuildValue("yiN", node.name, node.kind,
                         PyBool_FromLong(node.isOutput));
  });
}

static PyObject *listEntries(PyObject *self, PyObject *) {
  const WeftGraph *graph = toGraph(self).handle;
  size_t count = 0;
  while (weftGraphGetEntry(graph, count))
    ++count;
  return buildTuple(count, [&](size_t at) {
    const WeftEntry &entry = *weftGraphGetEntry(graph, at);
    return Py_BuildValue("yNNN", entry.name,
                         buildNames(entry.feeds, entry.numFeeds),
                         buildNames(entry.fetches, entry.numFetches),
                         PyBool_FromLong(entry.isDefault));
  });
}

static PyObject *listStages(PyObject *self, PyObject *) {
  Session &session = takeSession(toGraph(self));
  size_t count = 0;
  while (weftSessionGetStage(session.handle, count))
    ++count;
  PyObject *stages = buildTuple(count, [&](size_t at) {
    const WeftStage &stage = *weftSessionGetStage(session.handle, at);
    return Py_BuildValue("Ndlll", decode(stage.name), stage.seconds,
                         stage.points, stage.pointsAtRoot, stage.bytes);
  });
  session.isBusy = false;
  return stages;
}

//===----------------------------------------------------------------------===//
// The module
//===----------------------------------------------------------------------===//

static PyObject *takeMessages(PyObject *, PyObject *) {
  auto taken = std::exchange(messages, {});
  return buildTuple(taken.size(), [&](size_t at) {
    return Py_BuildValue("NN", PyBool_FromLong(taken[at].first),
                         decode(taken[at].second));
  });
}

static PyObject *copyTensor(PyObject *, PyObject *given) {
  PyObject *value = nullptr;
  DLDevice device = {kDLCPU, 0};
  void *stream = nullptr;
  if (!PyArg_ParseTuple(given, "O(ii)O&", &value, &device.device_type,
                        &device.device_id, parseAddress, &stream))
    return nullptr;
  Argument argument;
  const DLTensor *tensor = argument.share(value, /*isWritten=*/false);
  if (!tensor)
    return nullptr;
  DLManagedTensor *copy = nullptr;
  WeftError *error = nullptr;
  {
    Call call;
    error = weftTensorCopy(tensor, device, stream, &copy);
  }
  return error ? raiseFailure(error) : wrapResult(copy);
}

static PyObject *waitForDevice(PyObject *, PyObject *given) {
  DLDevice device = {kDLCPU, 0};
  if (!PyArg_ParseTuple(given, "(ii)", &device.device_type, &device.device_id))
    return nullptr;
  WeftError *error = nullptr;
  {
    Call call;
    error = weftDeviceWait(device);
  }
  return error ? raiseFailure(error) : Py_NewRef(Py_None);
}

static PyObject *getVersion(PyObject *, PyObject *) {
  return decode(weftGetVersion());
}

static PyMethodDef graphMethods[] = {
    {"compile", compile, METH_VARARGS, nullptr},
    {"run", run, METH_VARARGS, nullptr},
    {"query", query, METH_VARARGS, nullptr},
    {"nodes", listNodes, METH_NOARGS, nullptr},
    {"entries", listEntries, METH_NOARGS, nullptr},
    {"profile", listStages, METH_NOARGS, nullptr},
    {}};

static PyMethodDef functions[] = {
    {"take_messages", takeMessages, METH_NOARGS, nullptr},
    {"adopt", adoptCapsule, METH_O, nullptr},
    {"copy", copyTensor, METH_VARARGS, nullptr},
    {"wait", waitForDevice, METH_VARARGS, nullptr},
    {"version", getVersion, METH_NOARGS, nullptr},
    {"before_fork", beforeFork, METH_NOARGS, nullptr},
    {"after_fork_in_parent", afterForkInParent, METH_NOARGS, nullptr},
    {"after_fork_in_child", afterForkInChild, METH_NOARGS, nullptr},
    {}};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT,
                                 "weft._native",
                                 nullptr,
                                 -1,
                                 functions,
                                 nullptr,
                                 nullptr,
                                 nullptr,
                                 nullptr};

// NOLINTNEXTLINE(readability-identifier-naming,bugprone-reserved-identifier)
PyMODINIT_FUNC PyInit__native() {
  PyType_Slot slots[] = {
      {Py_tp_new, reinterpret_cast<void *>(createGraph)},
      {Py_tp_dealloc, reinterpret_cast<void *>(destroyGraph)},
      {Py_tp_methods, graphMethods},
      {}};
  PyType_Spec spec = {"weft._native.Graph", sizeof(Graph), 0, 0, slots};
  Reference module = own(PyModule_Create(&definition));
  Reference graphType = own(PyType_FromSpec(&spec));
  failureType = PyErr_NewException("weft._native.Failure", nullptr, nullptr);
  if (!module || !graphType || !failureType || !defineResultType() ||
      PyModule_AddObjectRef(module.get(), "Graph", graphType.get()) ||
      PyModule_AddObjectRef(module.get(), "Failure", failureType))
    return nullptr;
  prepareForExit();
  return module.release();
}
